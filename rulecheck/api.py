"""Load a game, and play, check, simulate or solve it from Python."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

from rulecheck.checking.games import load_games, load_one
from rulecheck.checking.narration import tell_move
from rulecheck.checking.results import FORMAT
from rulecheck.checking.run import check_games
from rulecheck.checking.viewing import Onlooker, entries, piles
from rulecheck.diagnostics import listing
from rulecheck.goals import Goal
from rulecheck.knowledge.observations import ObservationModel, watched_step
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.shapes import Value
from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game as Rules
from rulecheck.playtest.bots import BOTS, ROUNDS
from rulecheck.playtest.followers import Follower
from rulecheck.playtest.matches import Bot
from rulecheck.playtest.playtest import MOST_STEPS, Plan, playtest
from rulecheck.python.engine import Engine
from rulecheck.search.referee import START, Referee
from rulecheck.solving import solver
from rulecheck.solving.contests import Goal as Aim
from rulecheck.solving.limits import DEFAULT_MEGABYTES, MOST_MEGABYTES, Limits
from rulecheck.solving.solution import Solution
from rulecheck.work.cluster import Cluster
from rulecheck.work.local import Local

Option = int | bool | str | list["Option"] | None
"""A pick by name, as in a trace: `3`, `"Hold"`, `"b2"`, `["H", "Li"]`."""
Setting = int | bool | str


class Game:
    """One game in one configuration. Make it with `load`."""

    def __init__(self, file: str, engine: Engine, rules: Rules | None = None) -> None:
        self._file, self._engine, self._model = file, engine, ObservationModel(engine)
        self._rules = rules

    @property
    def title(self) -> str:
        return self._engine.machine.title

    @property
    def settings(self) -> dict[str, Setting]:
        return dict(self._engine.machine.settings)

    @property
    def players(self) -> list[str]:
        return [f"P{seat + 1}" for seat in range(self._engine.machine.players)]

    def start(self) -> "Position":
        return Position(self, None, None)

    def bot(
        self, name: str = "search", *, rounds: int = ROUNDS, seed: int = 0
    ) -> Callable[["Position"], Option]:
        """A function that picks for whichever player is asked. Raises `ValueError` for an unknown name."""
        names, engine = [*BOTS, *(self._rules.strategies if self._rules else ())], self._engine
        if name not in names or rounds < 1:
            raise ValueError(f"the bot must be {listing(names, 'or')}, with at least 1 round")
        if self._rules and name not in BOTS:
            engine = Engine(lower(self._rules, engine.machine.settings, strategies=[name]))
        follower = Follower(engine, Bot(name, rounds), seed)

        def pick(position: Position) -> Option:
            if position._game is not self or position.mover in (None, "chance"):
                raise ValueError("a bot picks only where a player of its own game is asked")
            steps = pairwise(position._history)
            return position.options[
                follower.choose([before._picks.index(after._pick) for before, after in steps])
            ]

        return pick


@dataclass(frozen=True)
class View:
    """What one player knows."""

    state: dict[str, Option]
    """As `Position.state`, with `"?"` for each hidden value or piece."""
    story: list[str]
    """A sentence for each pick, move and reveal that they have noticed."""
    options: list[Option]
    """Empty unless it is their choice."""
    piles: dict[str, list[Option]] = field(default_factory=dict)
    """Each ordered zone that they see, from the top down, with `"?"` for each shuffled piece."""


class Position:
    """A moment of a play. It never changes: `apply` gives the next one."""

    def __init__(self, game: Game, earlier: "Position | None", pick: Value) -> None:
        self._game, self._engine, self._earlier, self._pick = game, game._engine, earlier, pick
        goals: list[Goal] = []
        referee = Referee(self._engine, lambda goal, *_: None if goal.is_premise else goals.append(goal))
        self._before = earlier._slots if earlier else None
        reached = referee.advance(self._before, (1, START, pick))
        self._slots: tuple[Any, ...] | None = reached
        self._picks = referee.inspect(reached, START) if reached else []
        found = [goal.name for goal in goals if goal.kind in ("fault", "broken")]
        self._violated: list[str] = list(dict.fromkeys([*(earlier._violated if earlier else []), *found]))
        self._fault = next((goal.name for goal in goals if goal.kind == "fault"), None)

    @property
    def mover(self) -> str | None:
        """`"P1"` and so on, `"chance"`, or None once play has stopped."""
        return self._engine.mover(self._slots) if self._slots and self._picks else None

    @property
    def options(self) -> list[Option]:
        return [self._engine.name(self._slots, pick) for pick in Counter(self._picks)] if self._slots else []

    @property
    def weights(self) -> list[int]:
        """For each option, the number of ways that it can come up. A player's options all have 1."""
        return list(Counter(self._picks).values())

    @property
    def result(self) -> str | None:
        """`"P1"`, `"P1+P3"`, `"tie"`, `"lose"`, a fault such as `"!stuck"`, or None while play goes on."""
        if self._fault or not self._slots:
            return f"!{self._fault}"
        return None if self._picks else self._engine.result(self._slots)

    @property
    def violated(self) -> list[str]:
        """The faults and claims that the play has broken so far."""
        return list(self._violated)

    @property
    def state(self) -> dict[str, Option]:
        """Every state and zone, hidden or not, by names such as `"hand[P1]"`. A bot should use `view`."""
        slots = self._slots or self._before or tuple(self._engine.machine.initial)
        return self._named(self._game._model.everything(slots))

    @property
    def trace(self) -> dict[str, Any]:
        """The play so far. Saved as JSON, it is a file for `rulecheck replay`."""
        moves = [tell_move(self._engine, p._before, p._pick).to_json() for p in self._history if p._before]
        return {"format": FORMAT, "file": self._game._file, "config": self._game.settings, "trace": moves}

    def view(self, player: str) -> View:
        if player not in self._game.players:
            raise ValueError(
                f"there is no player {player!r}; the players are {', '.join(self._game.players)}"
            )
        model = self._game._model
        onlooker = Onlooker(model, self._game.players.index(player))
        steps = [position for position in self._history if position._slots]
        for position in steps:
            onlooker.follow(watched_step(self._engine, position._before, position._pick))
        picture, slots = onlooker.view.picture, self._slots
        offered = model.offered(slots, self._picks) if slots and self.mover == player else []
        options = [self._engine.name(slots, pick) for pick in offered] if slots else []
        return View(self._named(picture) if steps else {}, onlooker.story, options, piles(model, picture))

    def apply(self, option: Option) -> "Position":
        """Raises `ValueError` if it is not one of the options.

        A collection may be in any order. The parts of a choice come in theirs.
        """
        match = self._engine.find(self._slots, self._picks, option) if self._slots and self._picks else []
        if not match:
            raise ValueError(f"{spell(option)} is not an option; the options are {spell(self.options[:20])}")
        return Position(self._game, self, match[0])

    def __repr__(self) -> str:
        return f"<{self._game.title} after {spell([move['pick'] for move in self.trace['trace']])}>"

    @cached_property
    def _history(self) -> list["Position"]:
        found = [self]
        while earlier := found[-1]._earlier:
            found.append(earlier)
        return found[::-1]

    def _named(self, values: tuple[Any, ...]) -> dict[str, Option]:
        return {entry.name: entry.value for entry in entries(self._game._model, values)}


@dataclass(frozen=True)
class Report:
    passed: bool
    """Whether `rulecheck check` would exit with 0."""
    results: list[dict[str, Any]]
    """The `results` of `rulecheck check --json`."""
    left_out: int = 0
    """How many configurations were not checked. Neither `passed` nor `results` says anything of them."""


def load(path: str | PathLike[str], settings: Mapping[str, Setting] | None = None) -> Game:
    """Settings left out take their defaults, and the fewest players. Raises `RulesError` for bad input."""
    game = load_one(Path(path))
    return Game(game.source.path, Engine(lower(game, configure(game, settings or {}))), game)


def check(path: str | PathLike[str], settings: Mapping[str, Setting] | None = None) -> Report:
    """Does what `rulecheck check` does, with these settings pinned. Raises `RulesError` for bad input."""
    report = check_games(load_games([Path(path)]), settings or {})
    results = [result.to_json() for result in report.results]
    return Report(report.passed, results, sum(game.left_out for game in report.games))


def simulate(
    path: str | PathLike[str],
    settings: Mapping[str, Setting] | None = None,
    *,
    plays: int | None = None,
    seed: int = 0,
    bots: Mapping[str, str] | None = None,
    skill: int | None = None,
    rounds: int | None = None,
    effort: float = 1,
    tournament: bool = False,
    max_steps: int = MOST_STEPS,
    jobs: int | None = None,
    cluster: str | None = None,
) -> dict[str, Any]:
    """The report that `rulecheck simulate --json` gives. Raises `RulesError` for bad input."""
    if any(count is not None and count < 1 for count in (plays, rounds, jobs)) or not 0 < effort <= 1_000:
        raise ValueError("plays, rounds and jobs must be at least 1, and effort above 0 and at most 1,000")
    if min(skill or 0, max_steps) < 0:
        raise ValueError("skill and max_steps cannot be negative")
    game, executor = load_one(Path(path)), Local(jobs) if cluster is None else Cluster(cluster)
    plan = Plan(plays, seed, max_steps, dict(bots or {}), skill, rounds, effort, tournament)
    (report,) = playtest(game, [configure(game, settings or {})], plan, executor)
    if executor.was_interrupted:
        raise KeyboardInterrupt
    return report


def solve(
    path: str | PathLike[str],
    settings: Mapping[str, Setting] | None = None,
    *,
    goal: Aim = "win",
    effort: float = 1,
    memory: int = DEFAULT_MEGABYTES,
) -> Solution:
    """Does what `rulecheck solve` does, with `memory` in megabytes. Raises `RulesError` for bad input."""
    if goal not in ("win", "score"):
        raise ValueError(f"the goal must be 'win' or 'score', not {goal!r}")
    if not (0 < effort <= 1_000 and 1 <= memory <= MOST_MEGABYTES):
        raise ValueError(f"effort must be above 0 and at most 1,000, and memory from 1 to {MOST_MEGABYTES:,}")
    game = load_one(Path(path))
    machine = lower(game, configure(game, settings or {}))
    solver.require_goal(game, machine, goal)
    return solver.uninterrupted(solver.solve(machine, goal, Limits(effort, int(memory) << 20)))
