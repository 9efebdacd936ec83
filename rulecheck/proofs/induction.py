"""Builds an inductive invariant backwards from a goal.

The solver is offered the hunches for a duty's place and says which it needs. Each of those then gives a duty
to every step that leads there. A hunch whose duty fails is withdrawn, and whatever rested on it looks for
other support. The proof is done when no duty is open.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from rulecheck.proofs.duties import Duty
from rulecheck.proofs.groundwork import SHORT_HUNCH, Groundwork
from rulecheck.proofs.hunches import Hunch, Materials, Standing
from rulecheck.proofs.places import Places
from rulecheck.proofs.support import Support
from rulecheck.search.budget import Spent
from rulecheck.smt.solver import Solver
from rulecheck.smt.terms import FALSE, Tier

_ECHO = 0.25
"""What a setback counts for when a wrong guess only falls at one more place, which is quick."""


class Induction(Groundwork):
    def __init__(self, places: Places, materials: Materials, solver: Solver) -> None:
        super().__init__(places, materials, solver)
        self.duties_of = cache(self._duties_of)
        self.patience = float("inf")
        """How many hunches may fail in one attempt. A proof that will succeed seldom takes much back."""
        self.first_failure: Duty | None = None
        """In the last proof, the first step that broke a claim, or else the goal's own duty."""

    def prove(self, duties: Sequence[Duty]) -> bool:
        self.first_failure, setbacks = None, 0.0
        for duty in duties:
            # Something that has been proved since the last try may now give a shorter way.
            duty.uses = None if duty.parts else duty.uses
        while failed := next((duty for duty in self.closure(duties) if not self._discharge(duty)), None):
            hunch = failed.serves
            if not hunch or hunch.is_claimed:
                self.first_failure = self.first_failure or failed
            if not hunch:
                return False
            setbacks += _ECHO if self.hunches(failed.place).has_failed(hunch.expr) else 1
            self._withdraw(hunch, failed)
            if setbacks > self.patience:
                raise Spent
        return True

    def closure(self, duties: Sequence[Duty], past_proved: bool = False) -> Iterator[Duty]:
        """These duties and those of every hunch that they rest on. One that is not done leads no further."""
        pending, met = list(reversed(duties)), set[Hunch]()
        while pending:
            yield (duty := pending.pop())
            for hunch in duty.uses or () if duty.is_done else ():
                if hunch not in met and (past_proved or hunch.standing is not Standing.PROVED):
                    met.add(hunch)
                    hunch.standing = Standing.NEEDED if hunch.standing is Standing.IDLE else hunch.standing
                    pending += reversed(self.duties_of(hunch))

    def _duties_of(self, hunch: Hunch) -> list[Duty]:
        edges = self.places.arriving[hunch.place]
        return [Duty(edge.source, ~edge.after.holds(hunch.expr), edge.when, hunch, edge) for edge in edges]

    def _discharge(self, duty: Duty) -> bool:
        return duty.is_done or Support(self, duty).find()

    def _withdraw(self, hunch: Hunch, duty: Duty) -> None:
        hunch.standing, hunches, edge = Standing.FAILED, self.hunches(hunch.place), duty.edge
        is_first_visit = hunch.term is FALSE
        if edge and (hunch.bound or hunch.is_equation or is_first_visit):
            values = [edge.after.number(measure) for measure in hunches.measures]
            given = [duty.when, *(other.term for other in self.offered(duty.place, -1))]
            guesses = hunches.guessed(self.places.tables_in(-1)) if is_first_visit else []
            # With no samples to go by, one state that the solver finds rules out most of the wild guesses.
            truths = {
                g: edge.after.holds(g.expr)
                for g in guesses
                if not g.is_claimed and g.expr.weight <= SHORT_HUNCH
            }
            answer = self.solver.ask(duty.bad, given, Tier.OUTLINE, [*values, *truths.values()])
            if answer.verdict == "maybe":
                point = [answer.model[value] for value in values]
                if is_first_visit:
                    hunches.start_from(hunches.samples, point)
                hunches.weaken(hunch, point)
                for guess in (g for g, truth in truths.items() if not answer.model[truth]):
                    guess.standing = Standing.FAILED if guess.standing is Standing.IDLE else guess.standing
