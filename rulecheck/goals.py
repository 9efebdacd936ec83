"""The things that might happen in a game, and what is known of each. Every verdict comes from these."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from rulecheck.diagnostics import Contradiction
from rulecheck.machine.program import Check, Machine, premise_name
from rulecheck.machine.shapes import Value


class Goal(NamedTuple):
    kind: Literal["fault", "broken", "possible", "win", "block", "endless", "trap", "leak"]
    name: str = ""
    """The fault or claim."""
    rule: str = ""
    number: int = 0
    """The seat or block."""

    @property
    def check(self) -> str:
        """The check or claim whose verdict it bears on."""
        return {"win": "unwinnable", "block": "dead_rule"}.get(self.kind, self.name)

    @property
    def is_premise(self) -> bool:
        return self.name.endswith(premise_name(""))


ENDLESS, TRAP, LEAK = Goal("endless", "endless"), Goal("trap", "trap"), Goal("leak", "leak")


@dataclass(frozen=True)
class Sighting:
    """A play in which a goal happens."""

    picks: tuple[Value, ...]
    method: str
    shortest: bool = False
    needs: Literal["will", "luck", ""] = ""
    """For an endless play: whether the players can keep it up by themselves, if that is settled."""
    twin: tuple[Value, ...] = ()
    """For a leak: another play that looks the same to some player."""


class Obstacle(NamedTuple):
    """Why a proof failed."""

    reason: str
    values: tuple[tuple[str, str], ...] = ()
    """A state, which play may never reach, from which one step does it."""
    advice: str = ""


def site_goal(machine: Machine, number: int, kind: Literal["fault", "broken"]) -> Goal:
    site = machine.sites[number]
    return Goal(kind, site.check, site.rule)


def goals_of(machine: Machine) -> list[Goal]:
    """A fault or `check` that lowering has ruled out has no goal."""
    goals = [site_goal(machine, site, "fault") for site in machine.fault_sites]
    for block in machine.blocks.values():
        goals += [site_goal(machine, a.site, "broken") for a in block.actions if isinstance(a, Check)]
    for claim in machine.claims:
        if claim.kind == "possible":
            goals.append(Goal("possible", claim.name))
        if claim.kind in ("always", "finally") or (claim.kind == "possible" and claim.condition.can_fault):
            goals.append(Goal("broken", claim.name))
    goals += [Goal("win", number=seat) for seat in range(machine.players)]
    goals += [Goal("block", number=number) for number in sorted(machine.marks)]
    return list(dict.fromkeys([*goals, ENDLESS, TRAP, LEAK]))


@dataclass
class Ledger:
    goals: list[Goal]
    seen: dict[Goal, Sighting] = field(default_factory=dict)
    never: dict[Goal, str] = field(default_factory=dict)
    """The goals proved not to happen, each with its proof's method."""
    obstacles: dict[Goal, Obstacle] = field(default_factory=dict)
    plays: int = 0
    longest_play: int = 0
    depth: int = -1
    """Every play of up to this many steps has been searched."""
    positions: int = 0

    @property
    def open(self) -> list[Goal]:
        return [goal for goal in self.goals if goal not in self.seen and goal not in self.never]

    def improves(self, goal: Goal, steps: int) -> bool:
        return goal not in self.seen or steps < len(self.seen[goal].picks)

    def searched(self, depth: int, positions: int, is_complete: bool) -> None:
        """Every play of up to `depth` steps, or if complete of any length, has been tested."""
        self.depth, self.positions = max(self.depth, depth), max(self.positions, positions)
        for goal in self.goals:
            if goal in (ENDLESS, TRAP, LEAK):
                continue
            if goal not in self.seen and is_complete:
                self.ruled_out(goal, "exhaustive")
            elif goal in self.seen and (is_complete or len(self.seen[goal].picks) <= self.depth + 1):
                self.seen[goal] = replace(self.seen[goal], shortest=True)

    def saw(self, goal: Goal, sighting: Sighting) -> None:
        if goal in self.never or goal not in self.goals:
            raise Contradiction(f"a play reaches what was proved unreachable: {goal}")
        self.seen[goal] = sighting

    def ruled_out(self, goal: Goal, method: str) -> None:
        if goal in self.seen:
            raise Contradiction(f"a proof by {method} rules out what a play reached: {goal}")
        self.never.setdefault(goal, method)
