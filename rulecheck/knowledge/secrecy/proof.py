"""Tries the quick analysis for each seat, and the thorough one where that leaves a doubt."""

from rulecheck.budget import Budget, Spent
from rulecheck.knowledge.dependence import Dependence
from rulecheck.knowledge.secrecy.formulas import Formulas
from rulecheck.knowledge.secrecy.outline import Outline
from rulecheck.knowledge.secrecy.product import Doubt, Product
from rulecheck.machine.program import Machine


def prove_secrecy(machine: Machine, budget: Budget) -> Doubt | bool:
    """Gives the first doubt, or whether there is proved to be no leak."""
    outline, formulas, unknown = Outline(machine), Formulas(machine), Dependence(machine).secret
    for seat in range(machine.players):
        doubt = None
        try:
            if doubt := Product(outline, formulas, seat, None, budget).doubt(unknown):
                doubt = Product(outline, formulas, seat, outline.steering(), budget).doubt(set())
        except Spent:
            return doubt or False
        if doubt:
            return doubt
    return True
