"""Rules out goals by induction, in rounds that try ever richer invariants."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from rulecheck.machine.program import Finish, Machine
from rulecheck.proofs import places
from rulecheck.proofs.guesses import Guess, Guesses, parts_of
from rulecheck.proofs.induction import Induction, Materials, Tiers
from rulecheck.proofs.measures import Measures
from rulecheck.proofs.places import START, Place, Places, Splitting
from rulecheck.proofs.ranking import Ranking
from rulecheck.python.compiling import Readings
from rulecheck.search.budget import Budget, Spent
from rulecheck.search.goals import ENDLESS, LEAK, TRAP, Goal, Ledger, Sighting, site_goal
from rulecheck.smt.expressions import Reader
from rulecheck.smt.solver import Solver
from rulecheck.smt.state import Anything
from rulecheck.smt.steps import Happening, Stepper
from rulecheck.smt.terms import Term, Tier, TooLarge

METHOD = "induction"


@dataclass(frozen=True)
class Round:
    splitting: Splitting
    uses_measures: bool
    tiers: Tiers
    effort: int


ROUNDS = (
    Round(places.whole, False, Tiers(Tier.OUTLINE, Tier.LINKS), 1_000_000),
    Round(places.by_seat_dealt, True, Tiers(Tier.LINKS, Tier.EXACT), 4_000_000),
    Round(places.by_seat, True, Tiers(Tier.DETAIL, Tier.EXACT), 12_000_000),
)


def goal_of(machine: Machine, happening: Happening) -> Goal:
    kind, number = happening
    if kind in ("fault", "broken"):
        return site_goal(machine, number, "fault" if kind == "fault" else "broken")
    return Goal(kind, machine.sites[number].check) if kind == "possible" else Goal(kind, number=number)


class Prover:
    def __init__(self, machine: Machine, ledger: Ledger, samples: dict[int, list[Any]]) -> None:
        self._machine, self._ledger = machine, ledger
        self._stepper, self._anything = Stepper(machine, keeps_order=False), Anything(machine)
        self._materials = Materials(Guesses(self._stepper), Measures(machine), Readings(), samples, {})

    def attempt(self, plan: Round, wanted: set[Goal], budget: Budget) -> None:
        """Every open goal is tried, but hard work goes only into those that are wanted."""
        try:
            self._attempt(plan, wanted, lambda: Solver(budget.charge, plan.effort))
        except Spent:
            for goal in self._ledger.open:
                self._ledger.doubts.setdefault(goal, "the time ran out before a proof")
        except TooLarge:
            for goal in self._ledger.open:
                self._ledger.doubts.setdefault(goal, "a collection is too large for the solver")

    def _attempt(self, plan: Round, wanted: set[Goal], new_solver: Callable[[], Solver]) -> None:
        ledger, materials = self._ledger, self._materials
        self._note_truisms(new_solver())
        materials.guesses.forget(ledger)
        spots = Places(self._stepper, self._anything, plan.splitting)
        induction = Induction(spots, materials, wanted, lambda _: plan.uses_measures, plan.tiers)
        solver = induction.run(new_solver)
        ways: dict[Goal, list[tuple[Place, Term]]] = {goal: [] for goal in ledger.goals}
        for place in induction.beliefs:
            step = spots.step(place)
            for happening, when in (*step.before.items(), *step.during.items()):
                ways.setdefault(goal_of(self._machine, happening), []).append((place, when))
        for goal in sorted(ledger.goals, key=lambda goal: goal.kind == "block"):
            if goal not in ledger.never and goal not in (ENDLESS, TRAP, LEAK) and goal.name != "runaway":
                self._judge(goal, ways[goal], induction, solver)
        self._rank(induction, solver)
        for claim in self._machine.claims:
            if claim.kind == "always" and Goal("broken", claim.name) in ledger.never.keys() & wanted:
                for number in self._machine.pauses:
                    materials.proved.setdefault(number, []).extend(map(Guess, parts_of(claim.condition)))
        if plan.splitting is places.whole:
            for place, beliefs in induction.beliefs.items():
                materials.proved.setdefault(place.block, []).extend(beliefs.guesses)

    def _note_truisms(self, solver: Solver) -> None:
        """Some claims follow from the types and the supply of cards alone."""
        reader = Reader(self._anything.state)
        for claim in self._machine.claims:
            goal = Goal("broken", claim.name)
            is_new = (
                claim.kind != "possible" and goal in self._ledger.open and goal not in self._ledger.doubts
            )
            if is_new and solver.refute(~reader.holds(claim.condition), [], Tier.SUPPLY).is_no:
                self._ledger.ruled_out(goal, METHOD)
                self._materials.truisms.update(reader.holds(part) for part in parts_of(claim.condition))

    def _judge(
        self, goal: Goal, ways: list[tuple[Place, Term]], induction: Induction, solver: Solver
    ) -> None:
        """A goal that play has reached is tried too, lightly, since to rule it out would expose a bug."""
        ledger = self._ledger
        if goal in ledger.seen and goal.kind == "block" and ways:
            return
        is_hopeless = goal not in induction.wanted
        top = (
            Tier.OUTLINE
            if is_hopeless
            else induction.tiers.items
            if goal.kind == "block"
            else induction.tiers.wanted
        )
        for place, when in ways:
            if not solver.refute(when, induction.given(place), top).is_no:
                start = induction.breaks[goal][0].source if goal in induction.breaks else place
                ledger.doubts[goal] = f"no invariant was found that rules it out {self._where(start)}"
                return
        ledger.ruled_out(goal, METHOD)

    def _where(self, place: Place) -> str:
        machine = self._machine
        pause, loop = machine.pauses.get(place.block), machine.spinning.get(place.block)
        site = pause.site if pause else loop.runaway if loop else None
        if site is None:
            return "at the start" if place == START else "in a loop" if loop else "at the end"
        return f"after line {machine.sites[site].span.line}"

    def _rank(self, induction: Induction, solver: Solver) -> None:
        ledger, machine = self._ledger, self._machine
        ranking = Ranking(induction, self._materials.measures, solver)
        if runaways := [goal for goal in ledger.open if goal.name == "runaway"]:
            stuck = set(self._runaways(ranking.unranked(lambda place: place.block in machine.spinning)))
            for goal in runaways:
                self._settle(
                    goal, goal not in stuck, "no number was found that falls each time round the loop"
                )
        if ENDLESS in ledger.open:
            ends = not any(place.block in machine.pauses for place in ranking.unranked(lambda _: True))
            self._settle(ENDLESS, ends, "no number was found that falls as play goes on")
        if TRAP in ledger.open:
            self._settle(
                TRAP, ENDLESS in ledger.never, "play may go on for ever, and has too many positions to list"
            )
        blocks = {place.block for place in induction.beliefs if place != START}
        can_end = any(isinstance(machine.blocks[block].exit, Finish) for block in blocks)
        can_fault = any(goal.kind == "fault" and goal not in ledger.never for goal in ledger.goals)
        if not can_end and not can_fault:
            ledger.saw(TRAP, Sighting((), METHOD, shortest=True))

    def _runaways(self, unranked: set[Place]) -> Iterator[Goal]:
        for place in unranked:
            if (site := self._machine.spinning[place.block].runaway) is not None:
                yield site_goal(self._machine, site, "fault")

    def _settle(self, goal: Goal, is_ruled_out: bool, doubt: str) -> None:
        if is_ruled_out:
            self._ledger.ruled_out(goal, METHOD)
        else:
            self._ledger.doubts[goal] = doubt
