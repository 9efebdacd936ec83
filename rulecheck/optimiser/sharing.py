"""Finds the parts of expressions whose value, or whose code, is worth sharing."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

from rulecheck.machine.expr import Expr, Loop, Reach
from rulecheck.machine.shapes import Scalar
from rulecheck.machine.storage import Use
from rulecheck.optimiser.formulas import cost, outline

_COSTLY = 24
_LONG = 60


@lru_cache(maxsize=1 << 14)
def parameters(expr: Expr) -> tuple[Expr, ...] | None:
    """If it is worth a function of its own, the numbers in which one use of that differs from the next.

    Each use has sites of its own, so it must not be able to fault.
    """
    if expr.op not in ("any", "sum") or expr.weight < _LONG or expr.can_fault:
        return None
    if not all(isinstance(variable.shape, Scalar) for variable in expr.free):
        return None
    return tuple(part for part in expr.walk() if part in expr.free or _is_local(part, expr))


def _is_local(part: Expr, whole: Expr) -> bool:
    if part.op != "load" or part.table.use not in (Use.FIXED, Use.COUNTER):
        return False
    # A routine's own locals have values only inside the run.
    return isinstance(part.shape, Scalar) and part.args[0].is_const and part.table in whole.reads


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
