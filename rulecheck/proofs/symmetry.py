"""Finds the items that a formula cannot tell apart, such as cards that differ only in name.

Values that can flow into one another form a sort. If a sort is only compared for equality, counted and
looked up in tables, then swapping two of its values throughout changes nothing, provided that every table
and constant treats the two alike.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field

from rulecheck.machine.expr import Expr, Loop, Subsets, fixed_items
from rulecheck.machine.shapes import Scalar, Value, collection

_NUMERIC = ("add", "sub", "mul", "div", "mod", "min", "max", "lt", "le", "not", "and", "or", "range")
_HEAVIEST = 20_000


class _Ordered(Exception):
    """The formula may depend on the order of a collection, which a swap changes."""


@dataclass(eq=False)
class _Sort:
    is_opaque: bool = True
    """Whether its values are mere names."""
    tables: list[tuple[Value, ...]] = field(default_factory=list)
    constants: list[tuple[Value, ...]] = field(default_factory=list)
    merged: "_Sort | None" = None

    @property
    def root(self) -> "_Sort":
        return self.merged.root if self.merged else self


def unlike_items(loop: Loop) -> list[Value]:
    """The first of each class of its fixed items, where the body is the same throughout a class."""
    items = list(dict.fromkeys(fixed_items(loop.args[1]) or ()))
    if loop.free or loop.can_fault or loop.weight > _HEAVIEST:
        return items
    sorts: dict[Expr, _Sort] = {}
    try:
        _sort_of(loop, sorts)
    except _Ordered:
        return items
    if not (sort := sorts[loop.variable].root).is_opaque:
        return items
    classes: dict[Hashable, Value] = {}
    for item in items:
        entries = (table[item] if 0 <= item < len(table) else ("beyond", item) for table in sort.tables)
        classes.setdefault((*entries, *(constant.count(item) for constant in sort.constants)), item)
    return list(classes.values())


def _joined(*sorts: _Sort) -> _Sort:
    first, *others = dict.fromkeys(sort.root for sort in sorts)
    for other in others:
        first.is_opaque &= other.is_opaque
        first.tables += other.tables
        first.constants += other.constants
        other.merged = first
    return first


def _numeric(*sorts: _Sort) -> _Sort:
    for sort in sorts:
        sort.root.is_opaque = False
    return _Sort(is_opaque=False)


def _sort_of(expr: Expr, variables: dict[Expr, _Sort]) -> _Sort:
    """Of its value, or of the innermost items of a collection."""
    is_flat = isinstance(collection(expr.shape).item, Scalar)
    if expr.op == "var":
        return variables[expr]
    if expr.op == "const" and isinstance(expr.shape, Scalar):
        return _Sort(constants=[(expr.value,)])
    if (items := fixed_items(expr)) is not None:
        return _Sort(constants=[tuple(items)]) if is_flat and len(items) <= _HEAVIEST else _numeric()
    if expr.op in ("let", "any", "sum", "gather"):
        variable, source, body = expr.args
        # A formula that is written out twice binds the same variable twice.
        variables[variable] = _joined(_sort_of(source, variables), variables.get(variable, _Sort()))
        result = _sort_of(body, variables)
        return result if expr.op in ("let", "gather") else _numeric(result)
    operands = [_sort_of(arg, variables) for arg in expr.args]
    if expr.op == "lookup":
        operands[0].root.tables.append(expr.values)
        return _numeric()
    if isinstance(expr, Subsets) and isinstance(collection(expr.args[0].shape).item, Scalar):
        operands[0].root.tables += [expr.limit.weights] if expr.limit else []
        _numeric(*operands[1:])
        return operands[0]
    if expr.op == "if":
        _numeric(operands[0])
        return _joined(*operands[1:])
    if expr.op in ("list", "concat") or (expr.op == "minus" and is_flat):
        return _joined(_Sort(), *operands)
    if expr.op in ("has", "same", "size") or (expr.op == "eq" and isinstance(expr.args[0].shape, Scalar)):
        _joined(*operands)
        return _numeric()
    if expr.op in _NUMERIC:
        return _numeric(*operands)
    raise _Ordered
