"""Speeds up a loop over a constant collection that only wants the items which hold one given value.

`for line in lines where cell in line` becomes a loop over a table of the lines through each cell.
"""

from rulecheck.machine import build
from rulecheck.machine.evaluate import Evaluator, TooLong
from rulecheck.machine.expr import Expr, Loop, Var, fixed_items
from rulecheck.machine.shapes import Many, Scalar, Value, collection

_FEWEST_ITEMS = 6
_MOST_ITEMS = 20_000


def index_loop(loop: Loop) -> Expr:
    variable, (_, items, body) = loop.variable, loop.args
    nothing = (build.ZERO, build.NO_ITEMS)
    is_filter = body.op == "and" if loop.op == "any" else body.op == "if" and body.args[2] in nothing
    if not is_filter or (rows := _rows(variable, items, body.args[0])) is None:
        return loop
    fewer = build.lookup(rows, body.args[0].args[1], items.shape)
    item = build.item_var(fewer, variable.name, variable.type)
    return build.make(loop.op, item, fewer, build.rewrite(body.args[1], {variable: item}))


def _rows(variable: Var, items: Expr, test: Expr) -> list[tuple[Value, ...]] | None:
    """If `test` asks whether an item holds some value, the items that pass for each value from 0 up."""
    if test.op != "has" or test.can_fault or (values := fixed_items(items)) is None:
        return None
    holder, wanted = test.args
    shape = wanted.shape
    is_simple = holder.free == {variable} and not holder.reads and variable not in wanted.free
    if not (is_simple and isinstance(shape, Scalar) and 0 <= shape.least <= shape.high <= _MOST_ITEMS):
        return None
    if not _FEWEST_ITEMS <= len(values) <= _MOST_ITEMS or isinstance(collection(holder.shape).item, Many):
        return None
    rows: list[list[Value]] = [[] for _ in range(shape.high + 1)]
    evaluator = Evaluator(effort=200_000)
    try:
        for item in values:
            evaluator.bound[variable] = item
            for value in set(evaluator.value(holder)):
                if 0 <= value <= shape.high:
                    rows[value].append(item)
    except TooLong:
        return None
    return list(map(tuple, rows))
