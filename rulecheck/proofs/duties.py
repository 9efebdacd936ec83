"""The pieces that a proof by induction is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulecheck.machine.expr import Expr
from rulecheck.machine.storage import Table
from rulecheck.proofs.hunches import Hunch, Standing
from rulecheck.proofs.places import Edge, Place
from rulecheck.smt.solver import Answer
from rulecheck.smt.terms import FALSE, TRUE, Term, conjuncts


@dataclass(eq=False)
class Duty:
    """Something that must not happen at one place."""

    place: Place
    bad: Term
    when: Term = TRUE
    """The condition of the step, where that is kept apart from `bad`."""
    serves: Hunch | None = None
    edge: Edge | None = None
    about: frozenset[Table] = frozenset()
    """If it is a goal's own, the tables that the goal is about, where that is known."""
    parts: tuple[Expr, ...] = ()
    """If it is a claim's own, the statements that the claim is made of."""
    uses: tuple[Hunch, ...] | None = None
    """None until it is done."""
    answer: Answer | None = None
    """None if what it uses contradicts it word for word."""

    @property
    def is_done(self) -> bool:
        return self.uses is not None and all(hunch.standing is not Standing.FAILED for hunch in self.uses)

    def is_contradicted_by(self, hunches: Sequence[Hunch]) -> bool:
        """Word for word, with no need of the solver."""
        known = {part for term in (self.when, *(hunch.term for hunch in hunches)) for part in conjuncts(term)}
        return FALSE in known or self.bad & self.when is FALSE or known.issuperset(conjuncts(~self.bad))
