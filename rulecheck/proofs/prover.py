"""Rules out goals by induction, in rounds that try ever harder."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

from rulecheck.cache import Cache
from rulecheck.machine import flow
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Check, Claim, Copy, Finish, Machine, Transfer
from rulecheck.machine.storage import Table
from rulecheck.proofs import places
from rulecheck.proofs.atoms import Atoms
from rulecheck.proofs.audit import audit
from rulecheck.proofs.doubts import doubt_about
from rulecheck.proofs.duties import Duty
from rulecheck.proofs.facts import parts_of
from rulecheck.proofs.groundwork import Effort
from rulecheck.proofs.guesses import Guesses
from rulecheck.proofs.hunches import Materials
from rulecheck.proofs.induction import Induction
from rulecheck.proofs.measures import Measures
from rulecheck.proofs.places import START, Place, Places, Splitting
from rulecheck.proofs.ranking import Ranking
from rulecheck.search.budget import Budget, Spent
from rulecheck.search.goals import ENDLESS, LEAK, TRAP, Doubt, Goal, Ledger, Sighting, site_goal
from rulecheck.smt.expressions import Reader
from rulecheck.smt.solver import Solver
from rulecheck.smt.state import Anything
from rulecheck.smt.steps import Happening, Stepper
from rulecheck.smt.terms import TRUE, Tier, TooLarge

METHOD = "induction"
_RANKING_TRIES = 4
_LEAST_SHARE = 60
_CHECKING_EFFORT = 100_000_000


@dataclass(frozen=True)
class Round:
    splitting: Splitting
    effort: Effort
    solver_effort: int
    share: int
    """The most work for one goal that is wanted. Any other gets a tenth of that."""
    most_unknowns: int
    patience: int
    is_last_resort: bool = False
    """Whether it is worth its cost only where little is open, or the rules are short."""


_USUAL = Effort(Tier.DETAIL, Tier.EXACT, 6)
ROUNDS = (
    Round(places.by_seat_dealt, Effort(Tier.LINKS, Tier.LINKS, 0), 1_000_000, 300, 500, 3),
    Round(places.by_seat_dealt, _USUAL, 3_000_000, 10_000, 1_000, 8),
    Round(places.by_seat_dealt, _USUAL._replace(doubts_places=True), 12_000_000, 12_000, 4_000, 60, True),
    Round(places.by_seat, _USUAL._replace(doubts_places=True), 12_000_000, 12_000, 4_000, 60, True),
)


def goal_of(machine: Machine, happening: Happening) -> Goal:
    kind, number = happening
    if kind in ("fault", "broken"):
        return site_goal(machine, number, "fault" if kind == "fault" else "broken")
    return Goal(kind, machine.sites[number].check) if kind == "possible" else Goal(kind, number=number)


def _tables_by_site(machine: Machine) -> dict[int, frozenset[Table]]:
    found = {claim.site: claim.condition.reads for claim in machine.claims}
    for part in (part for block in machine.blocks.values() for part in block.parts):
        ends = filter(None, (part.origin, part.target)) if isinstance(part, Transfer) else ()
        tables = frozenset([*flow.reads(part), *(end.zone.counts for end in ends)])
        found |= dict.fromkeys([part.site] if isinstance(part, Check) else flow.sites(part), tables)
    return found


def _parts_by_site(machine: Machine) -> dict[int, tuple[Expr, ...]]:
    """For each claim that is about all of play, as opposed to one line of a rule, what it is made of."""
    actions = [action for block in machine.blocks.values() for action in block.actions]
    copies = {action.table for action in actions if isinstance(action, Copy)}
    checks = (a for a in actions if isinstance(a, Check) and not copies.isdisjoint(a.condition.reads))
    stated: list[Check | Claim] = [*checks, *(claim for claim in machine.claims if claim.kind == "always")]
    return {claim.site: tuple(parts_of(claim.condition, by_cases=False)) for claim in stated}


class Prover:
    def __init__(
        self, machine: Machine, ledger: Ledger, samples: dict[int, list[Any]], store: Cache | None = None
    ) -> None:
        self._machine, self._ledger = machine, ledger
        self._stepper, self._anything = Stepper(machine, is_exact=False), Anything(machine)
        measures = Measures(machine)
        guesses = Guesses(self._stepper, {goal.name for goal in ledger.seen if goal.kind == "broken"})
        self._materials = Materials(guesses, measures, Atoms(machine, measures), samples)
        self._solver, self._checker = Solver(cache=store), Solver(effort=_CHECKING_EFFORT, cache=store)
        self._induction, self._duties = cache(self._new_induction), cache(self._new_duties)
        self.proofs: dict[Goal, tuple[Induction, list[Duty]]] = {}
        """For each goal that is ruled out, its own duties."""
        self.unranked: set[Goal] = set()
        """Those for which no ranking came of a full search, so that more work would be wasted."""

    @property
    def size(self) -> int:
        """At how many points of the rules an invariant is kept."""
        return len(self._stepper.stops)

    def attempt(
        self, plan: Round, wanted: Collection[Goal], budget: Budget, spared: Collection[Goal] = ()
    ) -> None:
        """Every open goal that is not spared is tried, but hard work goes only into those that are wanted."""
        ledger = self._ledger
        goals = [goal for goal in ledger.open if goal not in (TRAP, LEAK, *spared)]
        goals = [goal for goal in goals if goal in wanted or not plan.effort.doubts_places]
        try:
            induction = self._induction(plan.splitting)
        except TooLarge:
            ledger.doubts |= dict.fromkeys(goals, Doubt("a collection is too large for the solver"))
            return
        induction.begin(plan.effort)
        induction.patience = plan.patience
        self._solver.effort, self._solver.most_unknowns = plan.solver_effort, plan.most_unknowns
        # A proved `always` is the best support that any other proof can have.
        always = {claim.name for claim in self._machine.claims if claim.kind == "always"}
        for goal in sorted(
            goals,
            key=lambda goal: (
                goal not in wanted,
                goal.name not in always,
                goal.kind != "fault",
                goal != ENDLESS,
            ),
        ):
            is_ranked = goal == ENDLESS or goal.name == "runaway"
            share = plan.share / (
                30 if goal not in wanted else 3 if is_ranked and not plan.is_last_resort else 1
            )
            self._solver.charge_to(budget.part(max(share, _LEAST_SHARE)).charge)
            try:
                budget.charge(1)
                self._rule_out(goal, induction)
            except (Spent, TooLarge):
                ledger.doubts.setdefault(goal, Doubt("the work allowed ran out before a proof"))
        self._solver.charge_to(lambda work: None)
        self._conclude(induction)

    def _new_induction(self, splitting: Splitting) -> Induction:
        return Induction(Places(self._stepper, self._anything, splitting), self._materials, self._solver)

    def _new_duties(self, induction: Induction) -> dict[Goal, list[Duty]]:
        duties: dict[Goal, list[Duty]] = {}
        about = _tables_by_site(self._machine)
        parts = _parts_by_site(self._machine)
        for place in induction.places.arriving:
            step = induction.places.step(place)
            for happening, when in (*step.before.items(), *step.during.items()):
                site = happening[1] if happening[0] in ("fault", "broken") else -1
                # Apart from the way there, a claim's test often reads just as it did before the step.
                cases = step.checks.get(site) if site in parts else None
                duties.setdefault(goal_of(self._machine, happening), []).extend(
                    Duty(place, bad, way, about=about.get(site, frozenset()), parts=parts.get(site, ()))
                    for way, bad in cases or [(TRUE, when)]
                )
            if place != START and isinstance(self._machine.blocks[place.block].exit, Finish):
                duties.setdefault(TRAP, []).append(Duty(place, step.is_option))
        return duties

    def _rule_out(self, goal: Goal, induction: Induction) -> None:
        machine, spinning = self._machine, self._machine.spinning
        if goal == ENDLESS:
            self._rank(goal, induction, lambda _: True, lambda place: place.block in machine.pauses)
        elif goal.name == "runaway":
            sites = {head: loop.runaway for head, loop in spinning.items() if loop.runaway is not None}
            heads = {head for head, site in sites.items() if site_goal(machine, site, "fault") == goal}
            self._rank(
                goal, induction, lambda place: place.block in spinning, lambda place: place.block in heads
            )
        elif (truism := self._truism(goal)) and self._prove(goal, induction, [truism]):
            return
        elif (
            not self._prove(goal, induction, self._duties(induction).get(goal, []))
            and induction.first_failure
        ):
            self._ledger.doubts[goal] = doubt_about(induction, induction.first_failure)

    def _truism(self, goal: Goal) -> Duty | None:
        """Some claims follow from the types and the supply of cards alone, in any state at all."""
        claims = [c for c in self._machine.claims if goal == Goal("broken", c.name) and c.kind != "possible"]
        if len(claims) != 1:
            return None
        bad = ~Reader(self._anything.state).holds(claims[0].condition)
        answer = self._solver.refute(bad, [], Tier.SUPPLY)
        return Duty(START, bad, uses=(), answer=answer) if answer.is_no else None

    def _prove(self, goal: Goal, induction: Induction, duties: list[Duty]) -> bool:
        if not (induction.prove(duties) and audit(induction, duties, self._checker)):
            return False
        self.proofs[goal] = induction, duties
        self._ledger.ruled_out(goal, METHOD)
        return True

    def _rank(
        self,
        goal: Goal,
        induction: Induction,
        allowed: Callable[[Place], bool],
        matters: Callable[[Place], bool],
    ) -> None:
        self._ledger.doubts[goal] = Doubt("no number was found that falls each time that play comes round")
        for _ in range(_RANKING_TRIES):
            duties = Ranking(induction, self._materials.measures).duties(allowed, matters)
            if duties is None and induction.effort.lessons:
                self.unranked.add(goal)
            if duties is None or self._prove(goal, induction, duties):
                return

    def _conclude(self, induction: Induction) -> None:
        ledger, duties = self._ledger, self._duties(induction)
        if TRAP in ledger.open and ENDLESS in ledger.never:
            ledger.ruled_out(TRAP, METHOD)
        elif TRAP in ledger.open:
            ledger.doubts[TRAP] = Doubt("play may go on for ever, and has too many positions to list")
            is_stuck = all(goal in ledger.never for goal in ledger.goals if goal.kind in ("fault", "win"))
            endings = duties.get(TRAP, [])
            if is_stuck and self._is_proved(induction, endings):
                ledger.saw(TRAP, Sighting((), METHOD, shortest=True))
        # What play has reached must not follow from the invariants. If it does, there is a bug.
        for goal in [
            goal for goal in ledger.seen if goal.kind in ("fault", "broken") and goal.name != "runaway"
        ]:
            if all(self._is_plainly_out(induction, duty) for duty in duties.get(goal, [])):
                ledger.ruled_out(goal, METHOD)

    def _is_proved(self, induction: Induction, duties: list[Duty]) -> bool:
        self._solver.charge_to(Budget(2_000, float("inf")).charge)
        try:
            return induction.prove(duties) and audit(induction, duties, self._checker)
        except (Spent, TooLarge):
            return False
        finally:
            self._solver.charge_to(lambda work: None)

    def _is_plainly_out(self, induction: Induction, duty: Duty) -> bool:
        known = [hunch.term for hunch in induction.hunches(duty.place).proved(self._machine.tables)]
        return self._solver.ask(duty.bad, [duty.when, *known], Tier.OUTLINE).is_no
