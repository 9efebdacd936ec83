"""What can be worked out about an expression without a state. Each answer is remembered."""

from collections.abc import Callable, Hashable
from functools import cache, reduce
from itertools import product
from math import prod
from operator import or_

from rulecheck.machine import build
from rulecheck.machine.build import FALSE, const, make
from rulecheck.machine.expr import (
    Call,
    Const,
    Expr,
    Let,
    Load,
    Logic,
    Lookup,
    Loop,
    Reach,
    Var,
    Within,
    only_item,
)
from rulecheck.machine.operations import OPERATIONS
from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import Scalar, Shape, Value, collection, scalar
from rulecheck.machine.storage import Table, Use

Values = frozenset[Value]
Rows = int
"""A set of the bags of a zone, or of the entries of another table, as bits."""

MOST_VALUES = 64
_MOST_COMBINATIONS = 400


class Formulas:
    """The caches belong to one machine, so that they do not keep it alive."""

    def __init__(self, machine: Machine) -> None:
        self._widths = {zone.counts: max(1, len(zone.kinds)) for zone in machine.zones}
        self._representatives: dict[Hashable, Expr] = {}
        self.every_row: Callable[[Table], Rows] = cache(self._every_row)
        self.canonical: Callable[[Expr], Expr] = cache(self._canonical)
        self.footprint: Callable[[Expr, Table], Rows] = cache(self._footprint)
        self.row_of: Callable[[Load], Expr] = cache(self._row_of)
        self.member: Callable[[Expr, int], Expr] = cache(self._member)
        self.equals: Callable[[Expr, int], Expr] = cache(lambda expr, value: make("eq", expr, const(value)))
        self.size: Callable[[Expr], Expr] = cache(lambda items: make("size", items))
        self.is_filled: Callable[[Expr], Expr] = cache(build.is_filled)
        self.overflows: Callable[[Expr, Expr], Expr] = cache(
            lambda part, whole: build.is_filled(make("minus", part, whole))
        )
        self.instance: Callable[[Loop, Expr], Expr] = cache(
            lambda loop, item: build.rewrite(loop.args[2], {loop.variable: item})
        )
        self.inlined: Callable[[Let], Expr | None] = cache(_inlined)
        self.rewritten: Callable[[Expr, frozenset[tuple[Table, Expr]]], Expr] = cache(_rewritten)
        self.graph: Callable[[Expr, tuple[Values, ...]], dict[Value, list[Values]] | None] = cache(_graph)
        self.allowed: Callable[[Shape], Values | None] = cache(_allowed)

    def _every_row(self, table: Table) -> Rows:
        return (1 << table.size // self._widths.get(table, 1)) - 1

    def rows(self, table: Table, index: Expr | None, values: Values | None = None) -> Rows:
        """Those that an index may name, by its shape unless its values are given."""
        every = self.every_row(table)
        if index is None:
            return every
        if values is not None:
            return sum(1 << value for value in values if 0 <= value < every.bit_length())
        shape = scalar(index.shape)
        low, high = max(0, shape.low), min(shape.high, every.bit_length() - 1)
        return (1 << high + 1) - (1 << low) if low <= high else 0

    def _canonical(self, expr: Expr) -> Expr:
        """One of the closed expressions that differ only in their variables and their sites."""
        return self._representatives.setdefault(self._form(expr, ()), expr)

    def _form(self, expr: Expr, scope: tuple[Var, ...]) -> Hashable:
        if isinstance(expr, Var):
            return scope.index(expr) if expr in scope else expr
        args, scopes = expr.args, [scope] * len(expr.args)
        if isinstance(expr, Let | Loop | Reach):
            args, scopes = args[1:], [scope, (expr.variable, *scope)]
        payload = expr.allowed if expr.op == "within" else expr.payload
        parts = (self._form(a, s) if a.free else self.canonical(a) for a, s in zip(args, scopes, strict=True))
        return expr.op, None if expr.op in ("least", "greatest", "only") else payload, *parts

    def _row_of(self, load: Load) -> Expr:
        index, width = load.args[0], self._widths.get(load.table, 1)
        if load.table.use is not Use.COUNTS or width == 1:
            return index
        match index:
            case Call(op="mul", args=(row, Const(value=step))) if step == width:
                return row
            case Call(op="add", args=(start, offset)) if scalar(offset.shape).fits(Scalar(0, width - 1)):
                match start:
                    case Call(op="mul", args=(row, Const(value=step))) if step == width:
                        return row
        return make("div", index, const(width))

    def _footprint(self, expr: Expr, table: Table) -> Rows:
        """The rows of the table that it may read."""
        if table not in expr.reads:
            return 0
        own = 0
        if expr.op == "load" and expr.table is table:
            own = self.rows(table, self.row_of(expr))
        elif expr.op == "bag" and table in (expr.zone.counts, expr.zone.sizes):
            own = self.rows(table, expr.args[0] if expr.args else None)
        elif expr.op == "run" and table in expr.routine.reads:
            own = self.every_row(table)
        return reduce(or_, (self.footprint(arg, table) for arg in expr.args), own)

    def _member(self, items: Expr, value: int) -> Expr:
        """Whether the items, if they can be read, include the number. It is split up as far as may be."""
        item = collection(items.shape).item
        if isinstance(item, Scalar) and not item.holds(value):
            return FALSE
        match items:
            case Const():
                return const(value in items.value)
            case Lookup():
                return build.lookup([int(value in row) for row in items.values], items.args[0])
            case Call(op="list"):
                return build.balanced("or", [self.equals(arg, value) for arg in items.args], FALSE)
            case Call(op="concat", args=(first, second)):
                return make("or", self.member(first, value), self.member(second, value))
            case Call(op="minus", args=(whole, taken)) if collection(whole.shape).copies <= 1:
                return make("and", self.member(whole, value), build.negate(self.member(taken, value)))
            case Logic(op="if", args=(test, one, other)):
                return make("if", test, self.member(one, value), self.member(other, value))
            case Let() if body := self.inlined(items):
                return self.member(body, value)
            case Loop(op="gather", args=(variable, source, body)) if only_item(body) is variable:
                return self.member(source, value)
            case Loop(op="gather", args=(variable, source, Logic(op="if", args=(test, kept, dropped)))) if (
                only_item(kept) is variable and dropped is build.NO_ITEMS
            ):
                passes = build.rewrite(test, {items.variable: const(value, item)})
                return make("and", self.member(source, value), passes)
        return make("has", items, const(value))


def _inlined(let: Let) -> Expr | None:
    """None if a routine would change what the value reads, so that it still needs a name."""
    _, value, body = let.args
    if any(node.op == "run" and node.routine.writes & value.reads for node in body.walk()):
        return None
    return build.rewrite(body, {let.variable: value})


def _rewritten(expr: Expr, changes: frozenset[tuple[Table, Expr]]) -> Expr:
    in_routines = {table for node in expr.walk() if node.op == "run" for table in node.routine.reads}
    return build.rewrite(expr, {table: value for table, value in changes if table not in in_routines})


def _allowed(shape: Shape) -> Values | None:
    return frozenset(shape.values) if isinstance(shape, Scalar) and shape.count <= MOST_VALUES else None


def is_arithmetic(expr: Expr) -> bool:
    """Whether its value is a function of a few numbers."""
    return isinstance(expr, Call | Lookup | Within) and all(
        isinstance(part.shape, Scalar) for part in (expr, *expr.args)
    )


def _graph(expr: Expr, operands: tuple[Values, ...]) -> dict[Value, list[Values]] | None:
    """Each value that an arithmetic node can have, with the values of each operand that can give it."""
    if prod(map(len, operands)) > _MOST_COMBINATIONS:
        return None
    found: dict[Value, list[tuple[Value, ...]]] = {}
    for given in product(*operands):
        if isinstance(expr, Call):
            found.setdefault(int(OPERATIONS[expr.op].evaluate(*given)), []).append(given)
        elif isinstance(expr, Lookup) and 0 <= given[0] < len(expr.values):
            found.setdefault(expr.values[given[0]], []).append(given)
        elif isinstance(expr, Within) and expr.allowed.holds(given[0]):
            found.setdefault(given[0], []).append(given)
    return {value: [frozenset(column) for column in zip(*rows, strict=True)] for value, rows in found.items()}
