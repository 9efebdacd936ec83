"""Checks a proof afresh from the steps, trusting none of the search's bookkeeping."""

from collections.abc import Sequence

from rulecheck.diagnostics import Contradiction
from rulecheck.proofs.duties import Duty
from rulecheck.proofs.hunches import Standing
from rulecheck.proofs.induction import Induction
from rulecheck.smt.solver import Solver


def audit(induction: Induction, own: Sequence[Duty], checker: Solver) -> bool:
    """If the proof is whole, the hunches that it rests on count as proved from now on."""
    duties = list(induction.closure(own))
    invariant = {
        hunch for duty in duties for hunch in duty.uses or () if hunch.standing is not Standing.PROVED
    }
    done = {(duty.place, duty.bad, duty.when) for duty in duties}
    for hunch in invariant:
        for edge in induction.places.arriving[hunch.place]:
            if (edge.source, ~edge.after.holds(hunch.expr), edge.when) not in done:
                raise Contradiction("a proof leaves a step out")
    for duty in duties:
        terms = {hunch.term for hunch in duty.uses or () if hunch.place == duty.place}
        if duty.uses is None or (duty.answer is None and not duty.is_contradicted_by(duty.uses)):
            raise Contradiction("a proof has a gap")
        if duty.answer and not terms.issuperset(duty.answer.used):
            raise Contradiction("a proof assumes what it does not prove")
        if duty.answer and not checker.confirms(duty.answer):
            return False
    for hunch in invariant:
        hunch.standing = Standing.PROVED
    return True
