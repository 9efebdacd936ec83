"""Speeds up a loop over a constant collection that only wants the items which hold one given value.

`for line in lines where cell in line` becomes a loop over a table of the lines through each cell.
"""

from typing import Any

from rulecheck.machine.evaluate import Evaluator, TooLong
from rulecheck.machine.expr import Expr
from rulecheck.machine.shapes import Many, Scalar, collection

_FEWEST_ITEMS = 6
_MOST_ITEMS = 20_000


def index_for(variable: Expr, items: Expr, test: Expr) -> tuple[Expr, list[tuple[Any, ...]]] | None:
    """If `test` asks whether an item holds some value: that value, and the items that pass for each from 0
    up.
    """
    is_fixed = items.is_const or (items.op == "range" and all(end.is_const for end in items.args))
    if test.op != "has" or test.can_fault or not is_fixed:
        return None
    holder, wanted = test.args
    shape = wanted.shape
    is_simple = holder.free == {variable} and not holder.reads and variable not in wanted.free
    if not (is_simple and isinstance(shape, Scalar) and 0 <= shape.least <= shape.high <= _MOST_ITEMS):
        return None
    if not _FEWEST_ITEMS <= collection(items.shape).most <= _MOST_ITEMS or isinstance(
        collection(holder.shape).item, Many
    ):
        return None
    rows: list[list[Any]] = [[] for _ in range(shape.high + 1)]
    evaluator = Evaluator(effort=200_000)
    try:
        for item in evaluator.items(items):
            evaluator.bound[variable] = item
            for value in set(evaluator.value(holder)):
                if 0 <= value <= shape.high:
                    rows[value].append(item)
    except TooLong:
        return None
    return wanted, list(map(tuple, rows))
