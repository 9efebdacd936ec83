"""Replaces a formula of a few small inputs by a table of its values."""

from collections.abc import Hashable

from rulecheck.machine import build
from rulecheck.machine.expr import Expr
from rulecheck.machine.limits import MOST_ITEMS
from rulecheck.machine.shapes import Many, collection
from rulecheck.optimiser.enumeration import values_of
from rulecheck.optimiser.formulas import combinations, cost, index_of, inputs, outline, with_args

_MOST_ENTRIES = 8_192
_MOST_WORK = 4_000_000
_ALLOWANCE = 20_000_000
"""In units of `cost`, for one table and for a whole game."""
_LEAST_GAIN = 6


class Tabulation:
    def __init__(self) -> None:
        self._done: dict[Expr, Expr] = {}
        self._paid_for: set[Hashable] = set()
        self._left = _ALLOWANCE

    def expr(self, expr: Expr) -> Expr:
        if expr not in self._done:
            found = self._table(expr) or with_args(expr, self.expr)
            # With its parts made into tables, the whole may have become cheap enough.
            self._done[expr] = found if found is expr else self._table(found) or found
        return self._done[expr]

    def _table(self, expr: Expr) -> Expr | None:
        if not expr.args or expr.op in ("range", "list", "subsets") or (given := inputs(expr)) is None:
            return None
        entries = combinations(given)
        if not 0 < entries <= _MOST_ENTRIES or isinstance(collection(expr.shape).item, Many):
            return None
        index = index_of(given)
        if cost(expr) < cost(index) + _LEAST_GAIN and not (expr.can_fault and expr.op != "within"):
            return None
        if (key := outline(expr, given)) not in self._paid_for:
            if entries * cost(expr) > min(_MOST_WORK, self._left):
                return None
            self._paid_for.add(key)
            self._left -= entries * cost(expr)
        values = values_of(expr, given)
        if None in values or (
            isinstance(expr.shape, Many) and sum(len(v or ()) for v in values) > MOST_ITEMS
        ):
            return None
        return build.lookup(values, index, expr.shape)
