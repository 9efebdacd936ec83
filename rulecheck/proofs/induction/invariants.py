"""Lists the invariant that a proof rests on, in the words of the rules."""

from collections.abc import Sequence
from typing import NamedTuple

from rulecheck.machine import build
from rulecheck.proofs.induction.candidates import Candidate
from rulecheck.proofs.induction.cutpoints import Cutpoint
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.proofs.induction.wording import Wording, place_of


class Holding(NamedTuple):
    place: str
    statements: list[str]


def invariant_of(induction: Induction, own: Sequence[Obligation]) -> list[Holding]:
    """A rule is written out at each call, so one line can come several times."""
    machine, wording = induction.cutpoints.machine, Wording(induction.cutpoints.machine)
    used: dict[Cutpoint, dict[Candidate, None]] = {}
    for obligation in induction.closure(own, past_proved=True):
        for candidate in obligation.uses or ():
            used.setdefault(candidate.cutpoint, {})[candidate] = None
    found = []
    for cutpoint in sorted(used):
        fixed = zip(induction.cutpoints.keys[cutpoint.block], cutpoint.values, strict=True)
        case = " and ".join(
            wording.text(build.make("eq", build.load(x), build.const(v, x.shape))) for x, v in fixed
        )
        statements = [
            "play never comes here" if c.expr is build.FALSE else wording.text(c.expr) for c in used[cutpoint]
        ]
        holding = Holding(place_of(machine, cutpoint) + f", when {case}" * bool(case), statements)
        found += [holding] * (holding not in found)
    return found
