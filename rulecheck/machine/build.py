"""Makes expressions, each in one normal form. Normalising never adds or loses a fault."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache, reduce
from typing import Literal, TypeVar, assert_never
from weakref import WeakValueDictionary

from rulecheck.machine import bounds
from rulecheck.machine.expr import (
    Bag,
    Call,
    Connective,
    Const,
    Expr,
    Folding,
    Let,
    Load,
    Logic,
    Lookup,
    Loop,
    Range,
    Reach,
    Run,
    Select,
    Selection,
    Subsets,
    Var,
    WeightLimit,
    Within,
)
from rulecheck.machine.operations import OPERATIONS, Operator
from rulecheck.machine.program import Routine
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
from rulecheck.value_types import UNKNOWN, Digit, Type

Plain = Operator | Connective | Folding | Literal["let", "range"]
"""The operators whose nodes are made of their operands alone."""

_N = TypeVar("_N", bound=Expr)
_NODES: WeakValueDictionary[Hashable, Expr] = WeakValueDictionary()


def _interned(node: _N) -> _N:
    known = _NODES.setdefault((node.op, node.args, node.payload, node.shape), node)
    assert isinstance(known, type(node))
    return known


def const(value: Value, within: Shape = NOTHING) -> Const:
    """`within` is needed only where the value holds a `none`."""
    value = int(value) if isinstance(value, bool) else value
    return _interned(Const((), shape_of(value, within), value))


FALSE: Expr = const(0)
TRUE: Expr = const(1)
NO_ITEMS: Expr = const(())
ZERO, ONE = FALSE, TRUE


def var(shape: Shape, name: str = "", type: Type = UNKNOWN) -> Var:
    return Var((), shape, name, type)


def item_var(items: Expr, name: str = "", type: Type = UNKNOWN) -> Var:
    return var(collection(items.shape).item, name, type)


def make(op: Plain, *args: Expr) -> Expr:
    if simpler := _by_identities(op, args):
        return simpler
    match op:
        case "and" | "or" | "if":
            return _settled(Logic(args, bounds.of_logic(op, args), op))
        case "any" | "sum" | "gather":
            return _settled(Loop(args, bounds.of_loop(op, *args), op))
        case "let":
            return _settled(Let(args, args[2].shape))
        case "range":
            return _settled(Range(args, bounds.of_range(scalar(args[0].shape), scalar(args[1].shape))))
    operation = OPERATIONS[op]
    shape, values = operation.bounds(*(arg.shape for arg in args)), [a.value for a in args if a.op == "const"]
    node = _settled(Call(args, shape, op))
    is_known = node.op == op and len(values) == len(args) and shape != NOTHING
    return const(operation.evaluate(*values), shape) if is_known else node


def load(table: Table, index: Expr = ZERO) -> Expr:
    return _settled(Load((index,), table.shape, table))


def lookup(values: Sequence[Value], index: Expr, within: Shape = NOTHING) -> Expr:
    span = scalar(index.shape)
    possible = tuple(values[max(0, span.low) : max(0, span.high + 1)])
    if index.is_const and possible:
        return const(possible[0], within)
    return _settled(Lookup((index,), _shape_of_any(possible, within), tuple(values)))


@lru_cache(maxsize=256)
def _shape_of_any(values: tuple[Value, ...], within: Shape) -> Shape:
    return join_all(shape_of(value, within) for value in set(values))


def bag(zone: Zone, row: Expr | None = None) -> Expr:
    return _settled(Bag((row,) if row else (), bounds.of_bag(zone, 1 if row else zone.rows), zone))


def within(value: Expr, allowed: Scalar, site: int) -> Expr:
    if (given := scalar(value.shape)).fits(allowed):
        return value
    return _settled(Within((value,), bounds.of_within(given, allowed), allowed, site))


def select(op: Selection, items: Expr, site: int) -> Expr:
    return _settled(Select((items,), collection(items.shape).item, op, site))


def subsets(items: Expr, fewest: Expr, most: Expr, limit: WeightLimit | None = None) -> Expr:
    shape = bounds.of_subsets(collection(items.shape), scalar(fewest.shape).low, scalar(most.shape).high)
    return _settled(Subsets((items, fewest, most), shape, limit))


def reach(variable: Var, starts: Expr, body: Expr) -> Expr:
    count = scalar(variable.shape).count
    fewest = min(1, collection(starts.shape).fewest)
    return _settled(Reach((variable, starts, body), Many(variable.shape, fewest, count, 1, ascending=True)))


def run(routine: Routine, arguments: Sequence[Expr], formula: Expr) -> Expr:
    return _settled(Run((*arguments, formula), formula.shape, routine))


def packed(values: Sequence[Expr], digits: Sequence[Digit]) -> Expr:
    """One number for the values, which are cheap to read."""
    total = ZERO
    for value, digit in zip(values, digits, strict=True):
        place = make("sub", value, const(digit.offset))
        if digit.none is not None:
            place = make("if", make("eq", value, const(digit.none, Scalar(0, -1, digit.none))), ZERO, place)
        total = make("add", make("mul", total, const(digit.radix)), place)
    return total


def unpacked(number: Expr, digits: Sequence[Digit]) -> list[Expr]:
    values = []
    for digit in reversed(digits):
        place, number = make("mod", number, const(digit.radix)), make("div", number, const(digit.radix))
        if digit.none is None:
            values.append(make("add", place, const(digit.offset)))
        else:
            value, none = make("add", make("max", place, ONE), const(digit.offset)), Scalar(0, -1, digit.none)
            values.append(make("if", make("eq", place, ZERO), const(digit.none, none), value))
    return values[::-1]


def count_in(zone: Zone, row: Expr, kind: Expr) -> Expr:
    offset = make("sub", kind, const(zone.kinds.start))
    return load(zone.counts, make("add", make("mul", row, const(len(zone.kinds))), offset))


def negate(condition: Expr) -> Expr:
    return make("not", condition)


def balanced(op: Plain, parts: Sequence[Expr], unit: Expr) -> Expr:
    """Combine many operands without building a deep tree."""
    if len(parts) < 2:
        return parts[0] if parts else unit
    return make(
        op, balanced(op, parts[: len(parts) // 2], unit), balanced(op, parts[len(parts) // 2 :], unit)
    )


def nth_of(values: Sequence[Expr], place: Expr, first: int = 0) -> Expr:
    """Reads only the one at that place, which is cheap to read and lies among them."""
    if len(values) == 1:
        return values[0]
    half = len(values) // 2
    is_early = make("lt", place, const(first + half))
    return make(
        "if", is_early, nth_of(values[:half], place, first), nth_of(values[half:], place, first + half)
    )


def clamped(value: Expr, low: int, high: int) -> Expr:
    """For a value that is known to lie between them, so that its bounds say so."""
    shape = scalar(value.shape)
    value = make("max", value, const(low)) if shape.low < low else value
    return make("min", value, const(high)) if shape.high > high else value


def after(read: Sequence[Expr], result: Expr) -> Expr:
    """`result`, once the other expressions have been read for their faults."""
    return reduce(lambda body, value: make("let", var(value.shape), value, body), reversed(read), result)


def named(value: Expr, use: Callable[[Expr], Expr], name: str = "", type: Type = UNKNOWN) -> Expr:
    """Reads `value` once, before anything that `use` makes of it."""
    if _is_cheap(value):
        return use(value)
    variable = var(value.shape, name, type)
    return make("let", variable, value, use(variable))


def _is_cheap(value: Expr) -> bool:
    """Whether to write the value out at each use, where the identities can see it, instead of naming it."""
    is_read = value.op in ("load", "range") or (value.op == "bag" and bool(value.args))
    return not value.can_fault and (
        value.op in ("const", "var") or (is_read and all(map(_is_cheap, value.args)))
    )


def kept(variable: Var, items: Expr, condition: Expr) -> Expr:
    return make("gather", variable, items, make("if", condition, make("list", variable), NO_ITEMS))


def filtered(items: Expr, test: Callable[[Expr], Expr]) -> Expr:
    return kept(item := item_var(items), items, test(item))


def mapped(items: Expr, change: Callable[[Expr], Expr]) -> Expr:
    changed = change(item := item_var(items))
    return items if changed is item else make("gather", item, items, make("list", changed))


def is_filled(items: Expr) -> Expr:
    return make("lt", ZERO, make("size", items))


def rewrite(expr: Expr, changes: Mapping[Var | Table, Expr]) -> Expr:
    """Replace variables, or tables of one slot, and normalise again with what is now known."""
    if expr.free.isdisjoint(changes) and expr.reads.isdisjoint(changes):
        return expr
    if isinstance(expr, Var | Load) and (key := expr.table if isinstance(expr, Load) else expr) in changes:
        return changes[key]
    if isinstance(expr, Reach):
        own = {key: value for key, value in changes.items() if key is not expr.variable}
        return reach(expr.variable, rewrite(expr.args[1], own), rewrite(expr.args[2], own))
    if isinstance(expr, Let | Loop):
        old, source = expr.variable, rewrite(expr.args[1], changes)
        new = var(source.shape if expr.op == "let" else collection(source.shape).item, old.name, old.type)
        return make(expr.op, new, source, rewrite(expr.args[2], {**changes, old: new}))
    if isinstance(expr, Run):
        return _rewritten_run(expr, changes)
    return rebuilt(expr, [rewrite(arg, changes) for arg in expr.args])


def _rewritten_run(expr: Run, changes: Mapping[Var | Table, Expr]) -> Expr:
    """What is put into the formula must be read before the routine changes it."""
    *arguments, formula = expr.args
    assert expr.routine.reads.isdisjoint(changes), "a routine cannot be rewritten"
    early = {
        key: var(value.shape)
        for key, value in changes.items()
        if (key in formula.free or key in formula.reads) and value.reads & expr.routine.writes
    }
    found = run(
        expr.routine, [rewrite(arg, changes) for arg in arguments], rewrite(formula, {**changes, **early})
    )
    return reduce(lambda body, key: make("let", early[key], changes[key], body), early, found)


def rebuilt(expr: Expr, args: Sequence[Expr]) -> Expr:
    """The same node with other operands."""
    match expr:
        case Const() | Var():
            return expr
        case Load():
            return load(expr.table, args[0])
        case Lookup():
            return lookup(expr.values, args[0], expr.shape)
        case Bag():
            return bag(expr.zone, *args)
        case Within():
            return within(args[0], expr.allowed, expr.site)
        case Select():
            return select(expr.op, args[0], expr.site)
        case Subsets():
            return subsets(args[0], args[1], args[2], expr.limit)
        case Reach():
            return reach(expr.variable, args[1], args[2])
        case Run():
            return run(expr.routine, args[:-1], args[-1])
        case Logic() | Let() | Loop() | Range() | Call():
            return make(expr.op, *args)
    assert_never(expr)


def _settled(node: Expr) -> Expr:
    """A node whose shape leaves just one value is that value."""
    if not node.can_fault:
        if isinstance(node.shape, Many) and node.shape.most == 0:
            return NO_ITEMS
        if isinstance(node.shape, Scalar) and node.shape.count == 1:
            return const(node.shape.least, node.shape)
    return _interned(node)


def _by_identities(op: Plain, args: tuple[Expr, ...]) -> Expr | None:
    first, last = (args[0], args[-1]) if args else (ZERO, ZERO)
    match op:
        case "add" | "sub" | "mul" | "div" if last is (ONE if op in ("mul", "div") else ZERO):
            return first
        case "add" if first is ZERO:
            return last
        case "not" if first.op == "not":
            return first.args[0]
        case "and" | "or" if first.op == "const":
            return last if first.value == (op == "and") else first
        case "and" | "or" if last is (TRUE if op == "and" else FALSE):
            return first
        case "if" if first.op == "const":
            return args[1] if first.value else last
        case "let" if first not in last.free and not args[1].can_fault:
            return last
        case "any" | "sum" | "gather" if collection(args[1].shape).most == 0:
            return after([args[1]], NO_ITEMS if op == "gather" else ZERO)
        case "any" if last is TRUE and isinstance(first.shape, Scalar):
            return is_filled(args[1])
        case "sum" if last is ONE:
            return make("size", args[1])
        case "concat" | "minus" if last is NO_ITEMS:
            return first
        case "concat" if first is NO_ITEMS:
            return last
        case "size" if first.op == "bag":
            rows = first.args or [const(row) for row in range(first.zone.rows)]
            return balanced("add", [load(first.zone.sizes, row) for row in rows], ZERO)
        case "size" if first.op == "range":
            low, high = first.args
            return make("max", make("sub", ONE, make("sub", low, high)), ZERO)
        case "has" if first.op == "bag" and first.args and scalar(last.shape).fits(first.zone.piece.shape):
            return make("lt", ZERO, count_in(first.zone, first.args[0], last))
        case "same" if NO_ITEMS in args:
            return negate(is_filled(first if last is NO_ITEMS else last))
    return None
