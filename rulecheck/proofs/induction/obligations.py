"""The pieces that a proof by induction is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulecheck.machine.expr import Expr
from rulecheck.machine.storage import Table
from rulecheck.proofs.induction.candidates import Candidate, Status
from rulecheck.proofs.induction.cutpoints import Cutpoint, Edge
from rulecheck.smt.solver import Answer
from rulecheck.smt.terms import FALSE, TRUE, Term, conjuncts, truth


@dataclass(eq=False)
class Obligation:
    """Something that must not happen at one cutpoint."""

    cutpoint: Cutpoint
    bad: Term
    when: Term = TRUE
    """The condition of the step, where that is kept apart from `bad`."""
    serves: Candidate | None = None
    edge: Edge | None = None
    about: frozenset[Table] = frozenset()
    """If it is a goal's own, the tables that the goal is about, where that is known."""
    parts: tuple[Expr, ...] = ()
    """If it is a claim's own, the statements that the claim is made of."""
    site: int | None = None
    """If it is a goal's own, where in the rules the event would happen."""
    bounded: Table | None = None
    """If the event is that a stored number or a zone's size leaves its range, the table of that number."""
    uses: tuple[Candidate, ...] | None = None
    """None until it is done."""
    answer: Answer | None = None
    """None if what it uses contradicts it word for word."""

    @property
    def is_done(self) -> bool:
        return self.uses is not None and all(candidate.status is not Status.FAILED for candidate in self.uses)

    def is_settled_by(self, answer: Answer) -> bool:
        """Whether what was refuted is this event, or a choice of events that includes it."""
        refuted = next(iter(answer.question.assertions))
        is_among = set(conjuncts(~refuted)).issuperset(conjuncts(~self.bad))
        # Among many events, two may be opposites.
        return answer.is_no and (is_among or refuted is TRUE or refuted is truth(self.when))

    def is_contradicted_by(self, candidates: Sequence[Candidate]) -> bool:
        """Word for word, with no need of the solver."""
        known = {
            part
            for term in (self.when, *(candidate.term for candidate in candidates))
            for part in conjuncts(term)
        }
        return FALSE in known or self.bad & self.when is FALSE or known.issuperset(conjuncts(~self.bad))
