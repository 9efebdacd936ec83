"""Checks a proof afresh from the steps, trusting none of the search's bookkeeping."""

from collections.abc import Sequence

from rulecheck.diagnostics import Contradiction
from rulecheck.proofs.induction.candidates import Status
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.smt.solver import Solver


def audit(induction: Induction, own: Sequence[Obligation], checker: Solver) -> bool:
    """If the proof is whole, the candidates that it rests on count as proved from now on."""
    obligations = list(induction.closure(own))
    invariant = {
        candidate
        for obligation in obligations
        for candidate in obligation.uses or ()
        if candidate.status is not Status.PROVED
    }
    done = {(obligation.cutpoint, obligation.bad, obligation.when) for obligation in obligations}
    for candidate in invariant:
        for edge in induction.cutpoints.arriving[candidate.cutpoint]:
            if (edge.source, ~edge.after.holds(candidate.expr), edge.when) not in done:
                raise Contradiction("a proof leaves a step out")
    confirmed: set[int] = set()
    for obligation in obligations:
        terms = {
            candidate.term for candidate in obligation.uses or () if candidate.cutpoint == obligation.cutpoint
        }
        if obligation.uses is None or (
            obligation.answer is None and not obligation.is_contradicted_by(obligation.uses)
        ):
            raise Contradiction("a proof has a gap")
        if obligation.answer and not terms.issuperset(obligation.answer.used):
            raise Contradiction("a proof assumes what it does not prove")
        if obligation.answer and not obligation.is_settled_by(obligation.answer):
            raise Contradiction("a proof answers the wrong question")
        if obligation.answer and id(obligation.answer) not in confirmed:
            confirmed.add(id(obligation.answer))
            if not checker.confirms(obligation.answer):
                return False
    for candidate in invariant:
        candidate.status = Status.PROVED
    return True
