"""Makes expressions, simplifying as it goes. A simplification never adds or loses a fault."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from typing import Any

from rulecheck.machine.bounds import shape_for
from rulecheck.machine.evaluate import STRICT
from rulecheck.machine.expr import BINDERS, Expr, Op
from rulecheck.machine.indexing import index_for
from rulecheck.machine.shapes import (
    NOTHING,
    Many,
    Scalar,
    Shape,
    Value,
    collection,
    join_all,
    scalar,
    shape_of,
)
from rulecheck.machine.storage import Table, Zone
from rulecheck.value_types import UNKNOWN, Type


def const(value: Value, within: Shape = NOTHING) -> Expr:
    """`within` is needed only where the value holds a `none`."""
    value = int(value) if isinstance(value, bool) else value
    return Expr("const", (), value, shape_of(value, within), False, frozenset(), frozenset(), 1)


FALSE, TRUE, NO_ITEMS = const(0), const(1), const(())
ZERO, ONE = FALSE, TRUE


def var(shape: Shape, name: str = "", type: Type = UNKNOWN) -> Expr:
    variable = Expr("var", (), (name, type), shape, False, frozenset(), frozenset(), 1)
    variable.free = frozenset([variable])
    return variable


def item_var(items: Expr, name: str = "", type: Type = UNKNOWN) -> Expr:
    return var(collection(items.shape).item, name, type)


def make(op: Op, *args: Expr, data: Any = None) -> Expr:
    simpler = _simpler(op, args, data)
    if simpler is not None:
        return simpler
    return _node(op, args, data, shape_for(op, args, data))


def load(table: Table, index: Expr = ZERO) -> Expr:
    return make("load", index, data=table)


def lookup(values: Sequence[Value], index: Expr, within: Shape = NOTHING) -> Expr:
    span = scalar(index.shape)
    possible = tuple(values[max(0, span.low) : max(0, span.high + 1)])
    if index.is_const and possible:
        return const(possible[0], within)
    return _node("lookup", (index,), tuple(values), _shape_of_any(possible, within))


@lru_cache(maxsize=256)
def _shape_of_any(values: tuple[Value, ...], within: Shape) -> Shape:
    return join_all(shape_of(value, within) for value in set(values))


def count_in(zone: Zone, row: Expr, kind: Expr) -> Expr:
    offset = make("sub", kind, const(zone.kinds.start))
    return load(zone.counts, make("add", make("mul", row, const(len(zone.kinds))), offset))


def negate(condition: Expr) -> Expr:
    return make("not", condition)


def balanced(op: Op, parts: Sequence[Expr], unit: Expr) -> Expr:
    """Combine many operands without building a deep tree."""
    if len(parts) < 2:
        return parts[0] if parts else unit
    return make(
        op, balanced(op, parts[: len(parts) // 2], unit), balanced(op, parts[len(parts) // 2 :], unit)
    )


def after(read: Sequence[Expr], result: Expr) -> Expr:
    """`result`, once the other expressions have been read for their faults."""
    return reduce(lambda body, value: make("let", var(value.shape), value, body), reversed(read), result)


def kept(variable: Expr, items: Expr, condition: Expr) -> Expr:
    return make("gather", variable, items, make("if", condition, make("list", variable), NO_ITEMS))


def is_filled(items: Expr) -> Expr:
    return make("lt", ZERO, make("size", items))


def rewrite(expr: Expr, changes: dict[Expr | Table, Expr]) -> Expr:
    """Replace variables, or tables of one slot, and simplify again with what is now known."""
    if (key := expr.data if expr.op == "load" else expr) in changes:
        return changes[key]
    if expr.free.isdisjoint(changes) and expr.reads.isdisjoint(changes):
        return expr
    if expr.op in BINDERS:
        old, source = expr.args[0], rewrite(expr.args[1], changes)
        new = var(source.shape, *old.data) if expr.op == "let" else item_var(source, *old.data)
        return make(expr.op, new, source, rewrite(expr.args[2], {**changes, old: new}))
    args = [rewrite(arg, changes) for arg in expr.args]
    return (
        lookup(expr.data, args[0], expr.shape)
        if expr.op == "lookup"
        else make(expr.op, *args, data=expr.data)
    )


def _node(op: Op, args: tuple[Expr, ...], data: Any, shape: Shape) -> Expr:
    can_fault = any(arg.can_fault for arg in args) or _faults_itself(op, args)
    if not can_fault:
        if isinstance(shape, Many) and shape.most == 0:
            return NO_ITEMS
        if isinstance(shape, Scalar) and shape.count == 1:
            return const(shape.least, shape)
        if op in STRICT and all(arg.is_const for arg in args) and shape != NOTHING:
            return const(STRICT[op](*(arg.data for arg in args)), shape)
    free = frozenset[Expr]().union(*(arg.free for arg in args))
    reads = frozenset[Table]().union(*(arg.reads for arg in args))
    if op in ("load", "bag"):
        reads |= {data} if op == "load" else {data.counts, data.sizes}
    weight = 1 + sum(arg.weight for arg in args)
    return Expr(op, args, data, shape, can_fault, free - {args[0]} if op in BINDERS else free, reads, weight)


def _faults_itself(op: Op, args: tuple[Expr, ...]) -> bool:
    if op in ("least", "greatest", "only"):
        items = collection(args[0].shape)
        return items.fewest == 0 or (op == "only" and items.most > 1)
    return op == "within"


def _simpler(op: Op, args: tuple[Expr, ...], data: Any) -> Expr | None:
    first, last = (args[0], args[-1]) if args else (ZERO, ZERO)
    match op:
        case "within" if scalar(first.shape).fits(data[0]):
            return first
        case "add" | "sub" | "mul" | "div" if last.is_const and last.data == (op in ("mul", "div")):
            return first
        case "add" if first.is_const and first.data == 0:
            return last
        case "not" if first.op == "not":
            return first.args[0]
        case "and" | "or" if first.is_const:
            return last if first.data == (op == "and") else first
        case "and" | "or" if last.is_const and last.data == (op == "and"):
            return first
        case "if" if first.is_const:
            return args[1] if first.data else last
        case "let" if first not in last.free and not args[1].can_fault:
            return last
        case "any" | "sum" | "gather" if collection(args[1].shape).most == 0:
            return after([args[1]], NO_ITEMS if op == "gather" else ZERO)
        case "any" | "sum" | "gather" if args[1].op == "subsets" and args[1].data is None:
            pruned = without_heavy(first, args[1], last)
            return None if pruned is args[1] else make(op, first, pruned, last)
        case "any" | "sum" | "gather" if indexed := _indexed(op, first, args[1], last):
            return indexed
        case "any" if last.is_const and last.data and first.shape == scalar(first.shape):
            return is_filled(args[1])
        case "sum" if last.is_const and last.data == 1:
            return make("size", args[1])
        case "concat" | "minus" if last.is_const and last.data == ():
            return first
        case "concat" if first.is_const and first.data == ():
            return last
        case "size" if first.op == "bag":
            rows = first.args or [const(row) for row in range(first.data.rows)]
            return balanced("add", [load(first.data.sizes, row) for row in rows], ZERO)
        case "has" if first.op == "bag" and first.args and scalar(last.shape).fits(first.data.piece.shape):
            return make("lt", ZERO, count_in(first.data, first.args[0], last))
        case "same" if NO_ITEMS in args:
            return negate(is_filled(first if last is NO_ITEMS else last))
    return None


def _indexed(op: Op, variable: Expr, items: Expr, body: Expr) -> Expr | None:
    is_filter = (
        body.op == "and"
        if op == "any"
        else body.op == "if" and body.args[2].is_const and not body.args[2].data
    )
    if not is_filter or not (found := index_for(variable, items, body.args[0])):
        return None
    fewer = lookup(found[1], found[0], items.shape)
    item = item_var(fewer, *variable.data)
    return make(op, item, fewer, rewrite(body.args[1], {variable: item}))


def without_heavy(subset: Expr, subsets: Expr, body: Expr) -> Expr:
    """Tell a loop over subsets to skip those so heavy that its body surely gives nothing.

    A body that asks for a total of exactly 8 needs only the hundreds of subsets that stay within 8, not the
    thousands that exist. The limit is found by assuming a heavier subset and simplifying the body.
    """
    shape = collection(subset.shape)
    if subsets.op != "subsets" or not isinstance(shape.item, Scalar) or shape.most > 8:
        return subsets
    sums = [e.args[2] for e in body.walk() if e.op == "sum" and e.args[2].args[:1] == e.args[:1]]
    for weights in dict.fromkeys(term.data for term in sums if term.op == "lookup"):
        if min(weights) < 0 or not shape.item.fits(Scalar(0, len(weights) - 1)):
            continue
        low, high = 0, max(weights) * shape.most
        while low < high:
            middle = (low + high) // 2
            outcome = rewrite(body, {subset: var(replace(shape, weighs=(weights, middle + 1)))})
            low, high = (low, middle) if outcome.is_const and not outcome.data else (middle + 1, high)
        if low < max(weights) * shape.most:
            return make("subsets", *subsets.args, data=(weights, low))
    return subsets
