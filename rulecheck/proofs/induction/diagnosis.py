"""Works out, for a fault or claim that is left unknown, where the proof stops and what would help."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rulecheck.goals import Goal, Obstacle
from rulecheck.machine import flow
from rulecheck.machine.program import Claim
from rulecheck.machine.shapes import scalar
from rulecheck.machine.storage import Use
from rulecheck.proofs.induction.advice import Adviser
from rulecheck.proofs.induction.candidates import Materials, Status
from rulecheck.proofs.induction.cutpoints import START
from rulecheck.proofs.induction.facts import parts_of
from rulecheck.proofs.induction.houdini import Impatient, Induction
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.proofs.induction.unknowns import explain_breach, explain_unknown, reason_for


def diagnoses(
    induction: Induction,
    materials: Materials,
    goal: Goal,
    own: Sequence[Obligation],
    known: Obstacle,
    unknown_claims: Sequence[Claim],
) -> Iterator[Obstacle]:
    """Each is better than the last, since the work may run out at any point."""
    claim = next((claim for claim in unknown_claims if goal == Goal("broken", claim.name)), None)
    if claim and (breach := explain_breach(induction, claim)):
        yield (known := breach)
    stuck = sorted(
        (each for each in own if not each.is_done), key=lambda each: each not in induction.stubborn
    )
    if stuck and not known.values:
        yield known._replace(reason=reason_for(induction.cutpoints.machine, stuck[0]))
    if not (unproved := [obligation for obligation in own if not _is_proved(induction, [obligation])]):
        return
    if not known.values:
        yield (known := explain_unknown(induction, unproved[0]))
    for other in (other for other in unknown_claims if other.kind == "always" and other is not claim):
        with _assuming(induction, other):
            if _is_proved(induction, unproved):
                yield known._replace(advice=f"this follows from `{other.name}`, so only that needs a proof")
                return
    name = "_".join(filter(None, ["no" if goal.kind == "fault" else "for", goal.name, goal.rule]))
    advice = _wider_range(induction, unproved) or Adviser(induction, materials).advice(unproved, name)
    yield known._replace(advice=advice)


def _is_proved(induction: Induction, obligations: Sequence[Obligation]) -> bool:
    """With little work, and with no audit: no verdict rests on it."""
    induction.patience = 1
    try:
        return induction.prove(obligations)
    except Impatient:
        return False


@contextmanager
def _assuming(induction: Induction, claim: Claim) -> Iterator[None]:
    """Nothing may be audited meanwhile, since the claim passes for proved."""
    blocks = induction.cutpoints.machine.blocks
    positions = (
        at for at in induction.cutpoints.arriving if at != START and flow.is_position(blocks[at.block])
    )
    for at in induction.cutpoints.arriving:
        induction.candidates(at).forgive(even_loose=False)
    parts = list(parts_of(claim.condition))
    assumed = (induction.candidates(at).named(part, is_claimed=True) for at in positions for part in parts)
    statuses = {candidate: candidate.status for candidate in assumed if candidate}
    try:
        for candidate in statuses:
            candidate.status = Status.PROVED
        yield
    finally:
        for candidate, status in statuses.items():
            candidate.status = status


def _wider_range(induction: Induction, unproved: Sequence[Obligation]) -> str:
    for table, at in {each.bounded: each.cutpoint for each in unproved if each.bounded}.items():
        shape = scalar(table.shape)
        if (high := induction.bounding.reach(table, at, 1)) is None:
            continue
        low = induction.bounding.reach(table, at, -1) if shape.low < 0 else None
        low, high = min(shape.low, shape.low if low is None else low), max(shape.high, high)
        if table.name and (low, high) != (shape.low, shape.high):
            wider = f"`holds {high}`" if table.use is Use.SIZES else f"the range {low}..{high}"
            return (
                f"going by the most that each lap can add, `{table.name}` needs {wider}. "
                "Give it that, unless the narrower limit is a rule of the game"
            )
    return ""
