"""Builds an inductive invariant backwards from a goal.

The solver is offered the candidates for an obligation's cutpoint and says which it needs. Each of those then
gives an obligation to every step that leads there. A candidate whose obligation fails is withdrawn, and
whatever rested on it looks for other support. The proof is done when no obligation is open.
"""

from collections.abc import Iterator, Sequence

from rulecheck.budget import Spent
from rulecheck.proofs.induction.bounding import Bounding
from rulecheck.proofs.induction.candidates import Candidate, Materials, Status
from rulecheck.proofs.induction.context import SHORT_CANDIDATE, ProofContext
from rulecheck.proofs.induction.cutpoints import Cutpoints
from rulecheck.proofs.induction.discharge import Discharge
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.proofs.induction.potentials import Potentials
from rulecheck.smt.solver import Solver
from rulecheck.smt.terms import FALSE, Tier

_ECHO = 0.25
"""What a setback counts for when a wrong guess only falls at one more cutpoint, which is quick."""


class Impatient(Spent):
    """Too many guesses have failed."""


class Induction(ProofContext):
    def __init__(self, cutpoints: Cutpoints, materials: Materials, solver: Solver) -> None:
        super().__init__(cutpoints, materials, solver)
        self._obligations: dict[Candidate, list[Obligation]] = {}
        self.stubborn: set[Obligation] = set()
        """The goals' own obligations on which some attempt has failed."""
        self.potentials = Potentials(self, materials)
        self.bounding = Bounding(self, self.potentials)
        self.patience = float("inf")
        """How many candidates may fail in one attempt. A proof that will succeed seldom takes much back."""
        self.first_failure: Obligation | None = None
        """In the last proof, the first step that broke a claim, or else the goal's own obligation."""

    def prove(self, obligations: Sequence[Obligation]) -> bool:
        self.first_failure, setbacks = None, 0.0
        if self.effort.works_back:
            self._forget_unproved(obligations)
        for obligation in obligations:
            # Something that has been proved since the last try may now give a shorter way.
            obligation.uses = None if obligation.parts else obligation.uses
        # What could not be shown last time is the likeliest to end this attempt too.
        obligations = sorted(obligations, key=lambda obligation: obligation not in self.stubborn)
        while failed := next(
            (obligation for obligation in self.closure(obligations) if not self._discharge(obligation)), None
        ):
            candidate = failed.serves
            if not candidate or (candidate.is_claimed and any(own.parts for own in obligations)):
                self.first_failure = self.first_failure or failed
            if not candidate:
                self.stubborn.add(failed)
                return False
            setbacks += _ECHO if self.candidates(failed.cutpoint).has_failed(candidate.expr) else 1
            self._withdraw(candidate, failed)
            if setbacks > self.patience:
                raise Impatient
        return True

    def closure(self, obligations: Sequence[Obligation], past_proved: bool = False) -> Iterator[Obligation]:
        """These and those of every candidate that they rest on. One that is not done leads no further."""
        pending, met = list(reversed(obligations)), set[Candidate]()
        while pending:
            yield (obligation := pending.pop())
            for candidate in obligation.uses or () if obligation.is_done else ():
                if candidate not in met and (past_proved or candidate.status is not Status.PROVED):
                    met.add(candidate)
                    candidate.status = Status.NEEDED if candidate.status is Status.IDLE else candidate.status
                    pending += reversed(self.obligations_of(candidate))

    def obligations_of(self, candidate: Candidate) -> list[Obligation]:
        if candidate not in self._obligations:
            self._obligations[candidate] = [
                Obligation(edge.source, ~edge.after.holds(candidate.expr), edge.when, candidate, edge)
                for edge in self.cutpoints.arriving[candidate.cutpoint]
            ]
        return self._obligations[candidate]

    def _forget_unproved(self, own: Sequence[Obligation]) -> None:
        """The guesses of an attempt that failed would lead this one the same way."""
        unproved = [candidate for candidate in self._obligations if candidate.status is not Status.PROVED]
        for candidate in unproved:
            candidate.status = Status.IDLE
        for obligation in (*own, *(each for candidate in unproved for each in self._obligations[candidate])):
            obligation.uses = obligation.answer = None

    def _discharge(self, obligation: Obligation) -> bool:
        return obligation.is_done or Discharge(self, self.bounding, obligation).find()

    def _withdraw(self, candidate: Candidate, obligation: Obligation) -> None:
        candidate.status, candidates, edge = (
            Status.FAILED,
            self.candidates(candidate.cutpoint),
            obligation.edge,
        )
        is_first_visit = candidate.term is FALSE
        if edge and (candidate.bound or candidate.is_equation or is_first_visit):
            values = [edge.after.number(measure) for measure in candidates.measures]
            given = [obligation.when, *(other.term for other in self.offered(obligation.cutpoint, -1))]
            templates = candidates.guessed(self.cutpoints.tables_in(-1)) if is_first_visit else []
            # With no samples to go by, one state that the solver finds rules out most of the wild templates.
            truths = {
                g: edge.after.holds(g.expr)
                for g in templates
                if not g.is_claimed and g.expr.weight <= SHORT_CANDIDATE
            }
            answer = self.solver.ask(obligation.bad, given, Tier.OUTLINE, [*values, *truths.values()])
            if answer.verdict == "maybe":
                point = [answer.model[value] for value in values]
                candidates.give_up(candidate, [point])
                for template in (g for g, truth in truths.items() if not answer.model[truth]):
                    template.status = Status.FAILED if template.status is Status.IDLE else template.status
