"""Tries ever more precise analyses for each seat, until one leaves no doubt."""

from rulecheck.budget import Budget, Spent
from rulecheck.knowledge.dependence import Dependence
from rulecheck.knowledge.secrecy.agreement import has_one_order
from rulecheck.knowledge.secrecy.formulas import Formulas
from rulecheck.knowledge.secrecy.outline import Outline
from rulecheck.knowledge.secrecy.product import Doubt, Precision, Product
from rulecheck.knowledge.secrecy.runs import RunDomain
from rulecheck.machine.program import Machine


def prove_secrecy(machine: Machine, budget: Budget, share: float) -> Doubt | bool:
    """Gives the first doubt, or whether there is proved to be no leak. Each analysis may spend a `share`."""
    # A notice does not show the order of a collection, but no two options of a choice differ only in that.
    if all(p.is_open and (p.kind == "choice" or has_one_order(p.variable)) for p in machine.pauses.values()):
        return True
    outline, runs, unknown = Outline(machine), RunDomain(Formulas(machine)), Dependence(machine).secret
    for seat in range(machine.players):
        found: Doubt | bool = False
        for precision in Precision:
            product = Product(outline, runs, seat, precision, budget.part(share))
            try:
                found = product.doubt(unknown if precision is Precision.QUICK else set()) or True
            except Spent:
                if precision is not Precision.QUICK:
                    break
            if found is True:
                break
        if found is not True:
            return found
    return True
