"""Tries the quick analysis for each seat, and the thorough one where that leaves a doubt."""

from contextlib import suppress

from rulecheck.budget import Budget, Spent
from rulecheck.knowledge.dependence import Dependence
from rulecheck.knowledge.secrecy.agreement import has_one_order
from rulecheck.knowledge.secrecy.formulas import Formulas
from rulecheck.knowledge.secrecy.outline import Outline
from rulecheck.knowledge.secrecy.product import Doubt, Product
from rulecheck.knowledge.secrecy.runs import RunDomain
from rulecheck.machine.program import Machine


def prove_secrecy(machine: Machine, budget: Budget, share: float) -> Doubt | bool:
    """Gives the first doubt, or whether there is proved to be no leak. Each analysis may spend a `share`."""
    if all(pause.is_open and has_one_order(pause.variable) for pause in machine.pauses.values()):
        return True
    outline, runs, unknown = Outline(machine), RunDomain(Formulas(machine)), Dependence(machine).secret
    for seat in range(machine.players):
        found: Doubt | bool = False
        with suppress(Spent):
            found = Product(outline, runs, seat, None, budget.part(share)).doubt(unknown) or True
        if found is not True:
            with suppress(Spent):
                found = (
                    Product(outline, runs, seat, outline.steering, budget.part(share)).doubt(set()) or True
                )
        if found is not True:
            return found
    return True
