"""Turns the machine's expressions into formulas: one for the value, and one for each way that it can fault.

After a fault the value means nothing, but it is still well defined, so no lemma can rule the fault out.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial, reduce
from typing import assert_never

from rulecheck.machine import build
from rulecheck.machine.expr import (
    Bag,
    Call,
    Const,
    Expr,
    Let,
    Load,
    Logic,
    Lookup,
    Loop,
    Range,
    Reach,
    Run,
    Select,
    Subsets,
    Var,
    Within,
    fixed_items,
)
from rulecheck.machine.operations import Arithmetic, Comparison
from rulecheck.machine.shapes import Scalar, blank, collection, scalar
from rulecheck.machine.storage import Table, Use, Zone
from rulecheck.smt import combining
from rulecheck.smt import terms as t
from rulecheck.smt.constants import constant, looked_up
from rulecheck.smt.reach import in_waves, reached
from rulecheck.smt.sequences import SHORT, Body, Counted, Seq, Value, alike, either, listed, number, sequence
from rulecheck.smt.state import State, Weights, filled, kinds_of
from rulecheck.smt.subsets import most_groups, subsets
from rulecheck.smt.tabulating import pruned
from rulecheck.smt.terms import FALSE, ONE, TRUE, Term, Tier

Bound = dict[Expr, Value]
Faults = dict[int, Term]
"""For each site, when it is the first to fault."""

_ARITHMETIC: dict[Arithmetic | Comparison, Callable[[Term, Term], Term]] = {
    "add": Term.__add__,
    "sub": Term.__sub__,
    "mul": t.times,
    "div": partial(t.divided, "div"),
    "mod": partial(t.divided, "mod"),
    "min": t.least,
    "max": t.greatest,
    "eq": Term.equals,
    "lt": Term.__lt__,
    "le": Term.__le__,
}
_FEW_VALUES = 16
_MOST_WEIGHED = 400
_VALUES: dict[tuple[object, ...], Value] = {}
_FAULTS: dict[tuple[object, ...], Faults] = {}


def in_turn(first: Faults, second: Faults, test: Term = TRUE) -> Faults:
    """The faults of one reading and then another, which happens only if `test` holds."""
    if not second:
        return first
    found, goes_on = dict(first), test & ~t.some(first.values())
    for site, when in second.items():
        found[site] = found.get(site, FALSE) | pruned(goes_on & when)
    return {site: when for site, when in found.items() if when is not FALSE}


def has_shape(value: Term, shape: Scalar) -> Term:
    is_number = (value >= shape.low) & (value <= shape.high)
    return is_number if shape.none is None else is_number | value.equals(shape.none)


def _slots_counted(loop: Loop) -> tuple[Table, Expr] | None:
    """If a sum counts the slots of a long table that hold some value, the table and that value."""
    variable, items, test = loop.args
    if test.op == "if" and test.args[1:] == (build.ONE, build.ZERO):
        test = test.args[0]
    slot, value = test.args if test.op == "eq" else (test, test)
    if (
        slot.op != "load"
        or slot.args[0] is not variable
        or variable in value.free
        or slot.table.use is Use.COUNTS
    ):
        return None
    is_whole = items.op == "range" and fixed_items(items) == range(slot.table.size)
    return (slot.table, value) if is_whole and slot.table.size > SHORT else None


def _slots_weighed(loop: Loop) -> Table | None:
    """The long table, if a sum runs over its slots and reads nothing in each lap but that lap's slot."""
    variable, items, body = loop.args
    if len(body.reads) != 1 or body.can_fault:
        return None
    (table,) = body.reads
    is_plain = table.use in (Use.STATE, Use.LOCAL) and 0 < scalar(table.shape).count <= _FEW_VALUES
    is_own = all(e.op != "run" and (e.op != "load" or e.args[0] is variable) for e in body.walk())
    is_whole = items.op == "range" and fixed_items(items) == range(table.size)
    return table if is_plain and is_own and is_whole and SHORT < table.size <= _MOST_WEIGHED else None


def _picked(expr: Expr, items: Seq, item: Value) -> Value:
    """`item`, or one fixed value if there is nothing to pick.

    A loop's lemmas read its body on a stand-in, on an example and on each item. If those readings could
    differ where the body faults, the lemmas would clash, and so rule out states that play does reach.
    """
    return either(items.size > 0, item, constant(blank(expr.shape))) if expr.free else item


def is_loop_of_loops(loop: Expr) -> bool:
    """Whether it runs through a long collection for each of a few fixed items, such as the players."""
    variable, items, body = loop.args
    return (
        isinstance(variable.shape, Scalar)
        and not (items.reads or items.free)
        and 1 < collection(items.shape).most <= SHORT
        and any(
            e.op == "any" and e.args[1].reads and collection(e.args[1].shape).most > SHORT
            for e in body.walk()
        )
    )


def _fault_at(faults: Callable[[Value], Faults], site: int, item: Value) -> Term:
    return faults(item).get(site, FALSE)


@cache
def _weights(loop: Loop, table: Table, given: tuple[tuple[Expr, Value], ...]) -> Weights | None:
    found = []
    for value in scalar(table.shape).values:
        reader = Reader({table: filled(table, t.const(value))})
        laps = ({**dict(given), loop.variable: t.const(slot)} for slot in range(table.size))
        row = [reader.number(loop.args[2], bound) for bound in laps]
        if not all(weight.is_const for weight in row):
            return None
        found += [(value, tuple(weight.low for weight in row))] * any(weight.low for weight in row)
    return tuple(found)


class Reader:
    """Reads expressions in one state, which must not change afterwards: lemmas are written much later."""

    def __init__(self, state: State, marks: int = 0) -> None:
        """`marks` are those of any loop variables that the state itself mentions."""
        self.state, self._marks = state, marks

    def number(self, expr: Expr, bound: Bound | None = None) -> Term:
        return number(self.value(expr, bound or {}))

    def items(self, expr: Expr, bound: Bound | None = None) -> Seq:
        return sequence(self.value(expr, bound or {}))

    def holds(self, expr: Expr) -> Term:
        """That it is true, and can be read without a fault."""
        return ~t.some(self.faults(expr, {}).values()) & self.number(expr)

    def bag(self, zone: Zone, row: Term | None) -> Seq:
        rows = [t.const(row) for row in range(zone.rows)] if row is None else [row]
        return combining.tally(
            tuple((1, sequence(self.state[zone.counts].read(r))) for r in rows), zone.kinds
        )

    def value(self, expr: Expr, bound: Bound) -> Value:
        if not expr.args and expr.op != "bag":
            return self._value(expr, bound)
        found = _VALUES.get(key := self._key(expr, bound))
        if found is None:
            t.count_reading()
            found = _VALUES[key] = self._value(expr, bound)
        return found

    def faults(self, expr: Expr, bound: Bound) -> Faults:
        if not expr.can_fault:
            return {}
        if (key := self._key(expr, bound)) not in _FAULTS:
            _FAULTS[key] = self._faults(expr, bound)
        return _FAULTS[key]

    def _key(self, expr: Expr, bound: Bound) -> tuple[object, ...]:
        return (expr, *map(bound.__getitem__, expr.free), *map(self.state.__getitem__, expr.reads))

    def _body(self, loop: Expr, bound: Bound) -> Body:
        variable, _, body = loop.args
        return Body(lambda item: self.value(body, {**bound, variable: item}), self._body_marks(loop, bound))

    def _body_marks(self, expr: Expr, bound: Bound) -> int:
        marks = self._marks
        for name in expr.free:
            marks |= bound[name].marks
        return marks

    def _value(self, expr: Expr, bound: Bound) -> Value:
        args = expr.args
        match expr:
            case Const():
                return constant(expr.value)
            case Var():
                return bound[expr]
            case Load():
                return self._load(expr.table, self.number(args[0], bound))
            case Lookup():
                return looked_up(expr.values, self.number(args[0], bound))
            case Within():
                found = self.number(args[0], bound)
                drops_none = scalar(args[0].shape).none is not None and expr.allowed.none is None
                return t.greatest(found, t.const(scalar(expr.shape).low)) if drops_none else found
            case Select():
                return self._selected(expr, self.items(args[0], bound))
            case Logic():
                return self._logic(expr, bound)
            case Let():
                return self.value(args[2], {**bound, args[0]: self.value(args[1], bound)})
            case Loop():
                return self._folded(expr, bound)
            case Reach():
                return self._reached(expr, bound)
            case Run():
                ahead, _ = self._ahead(expr, bound)
                return self._unless_faulty(expr, bound, ahead.value(args[-1], bound))
            case Range():
                return combining.span(self.number(args[0], bound), self.number(args[1], bound))
            case Subsets():
                return subsets(
                    self.items(args[0], bound), self.number(args[1], bound), self.number(args[2], bound)
                )
            case Bag():
                return self.bag(expr.zone, self.number(args[0], bound) if args else None)
            case Call():
                return self._operation(expr, bound)
        assert_never(expr)

    def _reached(self, expr: Reach, bound: Bound) -> Seq:
        kinds = range(scalar(expr.variable.shape).count)
        return reached(self.items(expr.args[1], bound), self._body(expr, bound), kinds)

    def _ahead(self, expr: Run, bound: Bound) -> tuple["Reader", Faults]:
        """A reader of the state that the routine leaves, and the routine's own faults."""
        marks = self._body_marks(expr, bound)
        given = tuple(self.value(arg, bound) for arg in expr.args[:-1])
        # Routines are made of blocks, which are made of expressions.
        from rulecheck.smt.routines import perform

        state, faults = perform(expr.routine, given, self.state, marks)
        return Reader(state, marks), faults

    def _unless_faulty(self, expr: Expr, bound: Bound, value: Value) -> Value:
        """As in `_picked`. How far a routine is followed depends on what is known, so readings differ."""
        if not expr.free:
            return value
        return either(t.some(self.faults(expr, bound).values()), constant(blank(expr.shape)), value)

    def _selected(self, expr: Select, items: Seq) -> Value:
        match expr.op:
            case "only":
                return _picked(expr, items, items.first)
            case "least" | "greatest":
                return _picked(expr, items, combining.extreme(items, 1 if expr.op == "greatest" else -1))
        assert_never(expr.op)

    def _logic(self, expr: Logic, bound: Bound) -> Value:
        args, first = expr.args, t.truth(self.number(expr.args[0], bound))
        match expr.op:
            case "and" | "or":
                if first is (FALSE if expr.op == "and" else TRUE):
                    return first
                return (t.every if expr.op == "and" else t.some)([first, self.number(args[1], bound)])
            case "if":
                if first.is_const:
                    return self.value(args[1 if first is TRUE else 2], bound)
                return either(first, self.value(args[1], bound), self.value(args[2], bound))
        assert_never(expr.op)

    def _folded(self, loop: Loop, bound: Bound) -> Value:
        if loop.op == "sum" and (counted := _slots_counted(loop)):
            return self.state[counted[0]].cells(self.number(counted[1], bound))
        items, body = self.items(loop.args[1], bound), self._body(loop, bound)
        match loop.op:
            case "any":
                return (
                    items.named_exists(body, lambda: items.exists(body))
                    if is_loop_of_loops(loop)
                    else items.exists(body)
                )
            case "sum":
                return self._summed(loop, bound, items.total(body))
            case "gather":
                return combining.gathered(items, body)
        assert_never(loop.op)

    def _summed(self, loop: Loop, bound: Bound, total: Term) -> Term:
        """Adds that a step which writes one slot changes a sum over the table by that slot's part alone."""
        table, given = _slots_weighed(loop), {name: bound[name] for name in loop.free}
        if not table or total.is_const or not all(isinstance(v, Term) and v.is_const for v in given.values()):
            return total
        if (weights := _weights(loop, table, tuple(given.items()))) is None:
            return total
        weighed = self.state[table].weighed(weights)
        return t.noted(weighed, total.low, total.high, lambda name: [name.equals(total)])

    def _operation(self, expr: Call, bound: Bound) -> Value:
        if expr.op == "most_groups":
            return most_groups(self.items(expr.args[0], bound), tuple(fixed_items(expr.args[1]) or ()))
        given = [self.value(arg, bound) for arg in expr.args]
        match expr.op:
            case "add" | "sub" | "mul" | "div" | "mod" | "min" | "max" | "eq" | "lt" | "le":
                return _ARITHMETIC[expr.op](number(given[0]), number(given[1]))
            case "not":
                return ~number(given[0])
            case "list":
                return listed((ONE, item) for item in given)
            case "concat":
                return combining.joined(list(map(sequence, given)))
            case "minus":
                return combining.remainder(sequence(given[0]), sequence(given[1]))
            case "reverse":
                return combining.backwards(sequence(given[0]))
            case "size":
                return sequence(given[0]).size
            case "has":
                return sequence(given[0]).count(given[1]) > 0
            case "same":
                return alike(sequence(given[0]), given[1])
            case "first":
                return _picked(expr, sequence(given[0]), sequence(given[0]).first)
            case "rest":
                return combining.rest(sequence(given[0]))
        assert_never(expr.op)

    def _load(self, table: Table, index: Term) -> Value:
        if table.use is not Use.COUNTS:
            return self.state[table].read(index)
        kinds = kinds_of(table)
        width, (_, parts) = len(kinds), t.parts_of(index)
        whole = t.linear((weight // width, atom) for weight, atom in parts if weight % width == 0)
        row = whole + t.divided("div", index - whole * width, t.const(width))
        return sequence(self.state[table].read(row)).count(index - row * width + kinds.start)

    def _faults(self, expr: Expr, bound: Bound) -> Faults:
        args = expr.args
        match expr:
            case Logic():
                found, test = self.faults(args[0], bound), t.truth(self.number(args[0], bound))
                for arg, when in zip(args[1:], (~test,) if expr.op == "or" else (test, ~test), strict=False):
                    found = found if when is FALSE else in_turn(found, self.faults(arg, bound), when)
                return found
            case Let():
                inner = {**bound, args[0]: self.value(args[1], bound)}
                return in_turn(self.faults(args[1], bound), self.faults(args[2], inner))
            case Loop():
                return in_turn(self.faults(args[1], bound), self._loop_faults(expr, bound))
            case Reach():
                return in_turn(self.faults(args[1], bound), self._reach_faults(expr, bound))
            case Run():
                ahead, own = self._ahead(expr, bound)
                found = reduce(in_turn, (self.faults(arg, bound) for arg in args[:-1]), {})
                return in_turn(in_turn(found, own), ahead.faults(args[-1], bound))
            case Within():
                found = self.faults(args[0], bound)
                return in_turn(found, {expr.site: ~has_shape(self.number(args[0], bound), expr.allowed)})
            case Select():
                found, size = self.faults(args[0], bound), self.items(args[0], bound).size
                return in_turn(found, {expr.site: ~size.equals(1) if expr.op == "only" else size <= 0})
            case Const() | Var() | Load() | Lookup() | Bag() | Range() | Subsets() | Call():
                found = {}
                for arg in args:
                    found = in_turn(found, self.faults(arg, bound))
                return found
        assert_never(expr)

    def _reach_faults(self, expr: Reach, bound: Bound) -> Faults:
        """Which of several comes first depends on the waves, so unless that is plain, each may."""
        variable, _, inner = expr.args
        if not inner.can_fault:
            return {}
        items, marks = self._reached(expr, bound), self._body_marks(expr, bound)

        def at(item: Value) -> Faults:
            return self.faults(inner, {**bound, variable: item})

        if items.size.is_const and not isinstance(items, Counted):
            body = self._body(expr, bound)
            order = in_waves(self.items(expr.args[1], bound), body)
            return reduce(in_turn, map(at, order), {})
        sites = at(Body(lambda item: item, marks).stand_in(items)) if items.kinds else {}
        return {site: items.exists(Body(partial(_fault_at, at, site), marks)) for site in sites}

    def _loop_faults(self, loop: Expr, bound: Bound) -> Faults:
        variable, source, inner = loop.args
        if not inner.can_fault:
            return {}
        items, body = self.items(source, bound), self._body(loop, bound)

        def at(item: Value) -> Faults:
            return self.faults(inner, {**bound, variable: item})

        def written() -> Faults:
            ways: dict[int, list[Term]] = {}
            goes_on = TRUE
            for count, item in items.entries:
                for site, when in at(item).items():
                    ways.setdefault(site, []).append(goes_on & pruned(count & when))
                stops = t.some([*at(item).values(), body.number(item) if loop.op == "any" else FALSE])
                # Kept as one operand, so that a long loop does not make ever longer conjunctions.
                goes_on = t.sealed(goes_on & ~(count & stops))
            return in_turn({}, {site: t.some(whens) for site, whens in ways.items()})

        def explain(site: int, found: Term, tier: Tier) -> Iterable[Term]:
            if tier is Tier.LINKS:
                is_item, item = items.sample(found, found.marks)
                yield found.implies(is_item & at(item).get(site, FALSE))
            if tier is Tier.DETAIL:
                yield found.equals(written().get(site, FALSE))

        if items.is_short:
            return written()
        probes, marks = at(body.stand_in(items)), body.probe(items)[1]
        for when in probes.values():
            marks |= when.marks & ~body.level(items)
        key = (loop.op, items, body.key(items), *probes.items())
        flags = {site: t.flag((site, key), marks, partial(explain, site)) for site in probes}
        return {site: t.with_item_tier(found, Tier.LINKS) for site, found in flags.items()}
