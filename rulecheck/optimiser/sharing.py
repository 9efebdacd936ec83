"""Finds the costly parts that one reading of some expressions may come to more than once."""

from collections.abc import Hashable, Sequence

from rulecheck.machine.expr import Expr, Loop, Reach
from rulecheck.machine.shapes import Scalar
from rulecheck.optimiser.formulas import cost, outline

_COSTLY = 24


def recurring(roots: Sequence[Expr]) -> list[list[Expr]]:
    """Each group has one value, since its parts differ only in the sites of their faults."""
    met: dict[Hashable, list[Expr]] = {}

    def visit(expr: Expr, is_in_loop: bool) -> None:
        if cost(expr) < _COSTLY:
            return
        if not expr.free and isinstance(expr.shape, Scalar) and expr not in roots:
            group = met.setdefault(outline(expr, ()), [])
            group += [expr] * (1 + is_in_loop)
            is_in_loop = False
        # The formula of a run is read in another state.
        for place, arg in enumerate(expr.args[:-1] if expr.op == "run" else expr.args):
            visit(arg, is_in_loop or (place == 2 and isinstance(expr, Loop | Reach)))

    for root in roots:
        visit(root, False)
    return [group for group in met.values() if len(group) > 1]
