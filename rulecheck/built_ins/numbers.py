"""Functions of numbers."""

from rulecheck.built_ins.record import BuiltIn, Expansion, taking
from rulecheck.machine import build
from rulecheck.machine.build import ZERO, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.operations import Operator
from rulecheck.value_types import NUMBER


def _abs(call: Expansion) -> Expr:
    # The outer `max` changes no value, but gives the bounds their floor.
    return build.named(call.value(0), lambda x: make("max", make("max", x, make("sub", ZERO, x)), ZERO))


def _extreme(op: Operator) -> BuiltIn:
    def expand(call: Expansion) -> Expr:
        return build.balanced(op, list(map(call.value, range(call.count))), ZERO)

    return BuiltIn(f"{op}(a, b)", taking(NUMBER, gives=NUMBER), expand, None, takes_more=True)


BUILT_INS = [
    BuiltIn("abs(x)", taking(NUMBER, gives=NUMBER), _abs, "{} without any minus sign"),
    _extreme("min"),
    _extreme("max"),
]
