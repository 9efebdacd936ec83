"""Reads a test for all the values of a variable at once, as far as its form allows."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from rulecheck.machine import build
from rulecheck.machine.build import const, make, negate
from rulecheck.machine.expr import Binder, Expr, Load, Var, fixed_items
from rulecheck.machine.shapes import Scalar, Value, collection, scalar
from rulecheck.optimiser.enumeration import values_of
from rulecheck.optimiser.formulas import (
    combinations,
    conjunction,
    conjuncts,
    cost,
    index_of,
    inputs,
    may_take_long,
    outline,
    parts_without,
    replaced,
)
from rulecheck.wasm import lanes
from rulecheck.wasm import text as w
from rulecheck.wasm.bits import EMPTY, MOST_BITS, Bits, BitVariable, bits_of, known, members, words_in
from rulecheck.wasm.layout import fits_a_byte
from rulecheck.wasm.writer import Writer

MOST_SHIFTS = 16
_MOST_ROWS = 16_384
_MOST_CASES = 8
_MOST_CASES_IN_ALL = 64
"""In one function. Loops within loops would otherwise multiply the code, and take minutes to write."""
_MANY_ITEMS = 32
_QUICK_WORK = 20_000
_LIGHT = 12
_HEAVY = 60
"""A test that costs more is skipped when no item depends on it."""


class Verdict(NamedTuple):
    """The test is true of the first, and false of all items in neither. Only for the second can it fault."""

    true: Bits
    unsure: Bits


class Sieve(NamedTuple):
    possible: Bits
    unsure: Bits
    """Those of the possible ones that have still to pass the rest."""
    rest: Expr


def domain(items: Expr) -> int:
    """The values that a collection can hold, as bits, or 0 if they do not fit."""
    item = collection(items.shape).item
    is_fit = isinstance(item, Scalar) and item.none is None and 0 <= item.low <= item.high < MOST_BITS
    return (2 << scalar(item).high) - (1 << scalar(item).low) if is_fit else 0


def function_of(expr: Expr, variable: Var, wanted: int) -> dict[int, Value] | None:
    """Its value for each of those wanted, if it depends on nothing else and faults for none of them."""
    if inputs(expr) not in ((variable,), ()) or cost(expr) * scalar(variable.shape).count > 20 * _QUICK_WORK:
        return None
    is_table = expr.op == "lookup" and expr.args[0] is variable
    values = expr.values if expr.op == "lookup" and is_table else values_of(expr, [variable])
    found = {item: values[item - (0 if is_table else scalar(variable.shape).low)] for item in members(wanted)}
    return None if None in found.values() else found


def shifts(relation: dict[int, Sequence[int]]) -> dict[int, int] | None:
    """For each gap between an item and one that it leads to, the items that have it, if the gaps are few."""
    found: dict[int, int] = {}
    for item, targets in relation.items():
        for target in targets:
            found[target - item] = found.get(target - item, 0) | 1 << item
    return found if len(found) <= MOST_SHIFTS else None


def layers(items: Expr, variable: Var, wanted: int) -> list[tuple[int, Expr]] | None:
    """A collection that depends on the variable alone, as a few items, each with the values that have it."""
    if (
        not domain(items)
        or (rows := function_of(items, variable, wanted)) is None
        or (gaps := shifts(rows)) is None
    ):
        return None
    span, every = scalar(collection(items.shape).item), range(scalar(variable.shape).high + 1)
    return [
        (owners, build.lookup([min(max(item + gap, span.low), span.high) for item in every], variable))
        for gap, owners in gaps.items()
    ]


class Predicates:
    def __init__(self, f: Writer) -> None:
        self._f, self._bits = f, f.bits
        self._cases_written = 0

    def sieve(self, variable: Var, items: Bits, test: Expr) -> Sieve:
        bits, unsure, rest = self._bits, EMPTY, list[Expr]()
        for part in conjuncts(test):
            true, doubt = self._unless_idle(variable, items, part)
            may_fault_first = any(earlier.can_fault for earlier in rest)
            items = bits.both(items, bits.either(true, doubt, unsure if may_fault_first else EMPTY))
            unsure = bits.either(unsure, doubt)
            rest += [part] if doubt.bound or may_fault_first else []
        return Sieve(items, bits.both(unsure, items), conjunction(rest))

    def read(self, variable: Var, care: Bits, test: Expr) -> Verdict:
        """The verdict says nothing of the items that are not in `care`."""
        bits, every, args = self._bits, known(care.bound), test.args
        if not care.bound:
            return Verdict(EMPTY, EMPTY)
        if test.op == "not":
            true, unsure = self.read(variable, care, args[0])
            return Verdict(bits.without(every, bits.either(true, unsure)), unsure)
        if not may_take_long(test) and (found := self._whole(variable, care.bound, test)):
            return found
        match test.op:
            case "and":
                return self._both(variable, care, *args)
            case "or":
                return self.read(variable, care, negate(make("and", *map(negate, args))))
            case "if":
                yes, doubt = self.read(variable, care, args[0])
                no = bits.without(every, bits.either(yes, doubt))
                sides = [
                    (side, self._unless_idle(variable, bits.both(care, side), arg))
                    for side, arg in ((yes, args[1]), (no, args[2]))
                ]
                true, unsure = (bits.either(*(bits.both(side, v[k]) for side, v in sides)) for k in (0, 1))
                return Verdict(true, bits.either(unsure, doubt))
            case "let" if variable not in args[1].free and not may_take_long(args[1]):

                def named() -> Verdict:
                    bits.code.append(self._f.let(args[0], args[1]))
                    return self.read(variable, care, args[2])

                return self._caught([args[1]], care.bound, named)
            case "any" if not test.can_fault and (cases := self._few_cases(test, variable, care.bound)):
                found_in = [(o, self.read(variable, known(o), case)) for o, case in cases]
                true, unsure = (
                    bits.either(*(bits.both(known(o), v[k]) for o, v in found_in)) for k in (0, 1)
                )
                return Verdict(true, bits.without(unsure, true))
        return Verdict(EMPTY, every)

    def _few_cases(self, loop: Expr, variable: Var, bound: int) -> list[tuple[int, Expr]] | None:
        cases = _cases(loop, variable, bound) if self._cases_written < _MOST_CASES_IN_ALL else None
        self._cases_written += len(cases or ())
        return cases

    def _both(self, variable: Var, care: Bits, first: Expr, second: Expr) -> Verdict:
        bits, (true, unsure) = self._bits, self.read(variable, care, first)
        also, doubt = self._unless_idle(variable, bits.both(care, bits.either(true, unsure)), second)
        unsure = unsure if first.can_fault else bits.both(unsure, bits.either(also, doubt))
        return Verdict(bits.both(true, also), bits.either(unsure, bits.both(true, doubt)))

    def _unless_idle(self, variable: Var, care: Bits, test: Expr) -> Verdict:
        bits = self._bits
        if care.is_const or cost(test) <= _HEAVY:
            return self.read(variable, care, test)
        with bits.apart(goes_on=True) as code:
            found = self.read(variable, care, test)
        if not code:
            return found
        idle: list[str] = []
        skipped = [each if each.is_const else EMPTY for each in found]
        merged = bits.merged([(code, found), (idle, skipped)])
        bits.code.append(w.when(bits.is_filled(care), "".join(code), "".join(idle)))
        return Verdict(*merged)

    def _caught(self, read_first: Sequence[Expr], bound: int, write: Callable[[], Verdict]) -> Verdict:
        """The rules might not have read these, so a fault only leaves every item unsure."""
        bits = self._bits
        if not any(each.can_fault for each in read_first):
            return write()
        failed, found = [w.set_register("fault", bits.held(w.register("fault")))], list[Bits]()

        def attempt() -> str:
            with bits.apart(goes_on=True) as code:
                verdict = write()
            found.extend(bits.merged([(code, verdict), (failed, (EMPTY, known(bound)))]))
            return "".join(code)

        bits.code.append(self._f.attempt(attempt, lambda: "".join(failed)))
        return Verdict(*found)

    def _whole(self, variable: Var, bound: int, test: Expr) -> Verdict | None:
        """For a test that need not be taken apart."""
        f, bits = self._f, self._bits
        if variable not in test.free:
            return self._caught([test], bound, lambda: Verdict(bits.everywhere(f.test(test), bound), EMPTY))
        is_about_it = test.op == "has" and test.args[1] is variable and variable not in test.args[0].free
        if is_about_it and domain(items := _without_none(test.args[0])):
            return self._caught([test], bound, lambda: Verdict(f.members(items), EMPTY))
        if (
            test.op == "eq"
            and variable in test.args
            and variable not in (other := test.args[test.args[0] is variable]).free
        ):
            return self._caught([test], bound, lambda: Verdict(self._only(other, bound), EMPTY))
        read = _slots_read(test, variable)
        if read is None:
            return None
        if not read:
            return self._remembered(variable, bound, test)
        if any(
            slot.can_fault or f.layout.fields[slot.table].width > 1 or not fits_a_byte(slot.shape)
            for slot in read
        ):
            return None
        starts = [lanes.start_of(slot.args[0], variable) for slot in read]
        if all(starts):
            return self._in_lanes(variable, bound, test, dict(zip(read, filter(None, starts), strict=True)))
        return self._indirect(variable, bound, test, read[0]) if len(read) == 1 else None

    def _only(self, value: Expr, bound: int) -> Bits:
        item = self._bits.held(self._f.value(value))
        every = (1 << 64 * words_in(bound)) - 1
        is_inside = self._bits.everywhere(w.op("lt_u", item, bound.bit_length()), bound)
        return self._bits.both(self._bits.single(item, every), is_inside)

    def _in_lanes(self, variable: Var, bound: int, test: Expr, starts: dict[Load, Expr]) -> Verdict | None:
        f, bits = self._f, self._bits

        def vector(expr: Expr) -> lanes.Vector:
            if isinstance(expr, Load) and expr in starts:
                return lanes.slots(f, f.layout.fields[expr.table].address, starts[expr])
            return lanes.everywhere(f, expr)

        def kept(make_tests: Callable[[], lanes.Vector]) -> Verdict:
            key = outline(test, [variable, *others]), *others, bound
            is_fixed = not any(each.free or each.can_fault or cost(each) > _LIGHT for each in others)
            return Verdict(bits.once(key, is_fixed, lambda: lanes.as_bits(f, make_tests(), bound)), EMPTY)

        others = list(dict.fromkeys(parts_without(test, variable)))
        if test in starts:
            return kept(lambda: lanes.combined("i8x16.ne", vector(test), lanes.repeated(w.const(0))))
        is_byte = (
            arg in starts or (variable not in arg.free and fits_a_byte(arg.shape)) for arg in test.args
        )
        if test.op in lanes.COMPARISONS and all(is_byte):
            op = lanes.COMPARISONS[test.op]
            return self._caught(
                others, bound, lambda: kept(lambda: lanes.combined(op, *map(vector, test.args)))
            )
        slot, *more = starts
        shape = scalar(slot.shape)
        if more or shape.high - shape.least >= 16 or (given := _inputs_besides(test, slot, variable)) is None:
            return None
        if combinations(given) * shape.count * cost(test) > _QUICK_WORK:
            return None
        values = values_of(test, [*given, slot])
        if None in values:
            return None
        answers = [0] * (16 * combinations(given))
        for place, value in enumerate(values):
            answers[place // shape.count * 16 + shape.values[place % shape.count] - shape.least] = (
                -1 if value else 0
            )
        table = f.layout.array(answers, 1)

        def looked_up() -> lanes.Vector:
            row = lanes.slots(f, table, make("mul", index_of(given), const(16)))
            places = lanes.combined("i8x16.sub", vector(slot), lanes.repeated(w.const(shape.least)))
            return lanes.combined("i8x16.swizzle", lambda _: row(0), places)

        return self._caught(given, bound, lambda: kept(looked_up))

    def _indirect(self, variable: Var, bound: int, test: Expr, slot: Load) -> Verdict | None:
        """For a slot that the item alone decides: tests the whole table, and carries the result over."""
        bits, size = self._bits, slot.table.size
        if size > MOST_BITS or (targets := function_of(slot.args[0], variable, bound)) is None:
            return None
        place = build.var(Scalar(0, size - 1))
        direct = replaced(test, {slot: build.load(slot.table, place)})
        gaps = shifts({item: [at] for item, at in targets.items()})
        if variable in direct.free or (gaps is None and len(targets) < _MANY_ITEMS):
            return None
        found = self.read(place, known((1 << size) - 1), direct)
        if gaps is None:
            key, is_fixed = tuple(targets.items()), bits.is_hoisted(found.true) and not found.unsure.bound
            return Verdict(
                *(bits.once((key, each), is_fixed, partial(self._sources, each, targets)) for each in found)
            )
        return Verdict(
            *(bits.either(*(bits.moved(each, -gap, o) for gap, o in gaps.items())) for each in found)
        )

    def _sources(self, slots: Bits, targets: dict[int, int]) -> Bits:
        """The items whose slots these are."""
        f, bits, bound = self._f, self._bits, bits_of(targets)
        if not slots.bound:
            return EMPTY
        size, rows, found = 8 * words_in(bound), [0] * slots.bound.bit_length(), BitVariable(f, bound)
        for item, slot in targets.items():
            rows[slot : slot + 1] = [row | 1 << item for row in rows[slot : slot + 1]]
        table = f.layout.data(b"".join(row.to_bytes(size, "little") for row in rows))

        def add(slot: str) -> str:
            with bits.apart() as code:
                code.append(found.add(bits.loaded(table, w.scaled(slot, size), bound)))
            return "".join(code)

        wanted = bits.both(slots, known(bits_of(targets.values())))
        bits.code += [found.set(EMPTY), bits.each(wanted, add)]
        return found.value

    def _remembered(self, variable: Var, bound: int, test: Expr) -> Verdict | None:
        """For a test that reads the state only through a few numbers: a row for each of their values."""
        f, bits = self._f, self._bits
        if (given := _inputs_besides(test, variable, variable)) is None or combinations(given) > _MOST_ROWS:
            return None
        shape = scalar(variable.shape)
        if not given and shape.count * cost(test) <= 20 * _QUICK_WORK:
            values = list(zip(shape.values, values_of(test, [variable]), strict=True))
            true, unsure = (bits_of(v for v, value in values if value == wanted) for wanted in (1, None))
            return Verdict(known(true & bound), known(unsure & bound))
        every, size = (2 << shape.high) - (1 << shape.low), 8 * words_in(1 << shape.high)
        stride, key = 8 + size * (1 + test.can_fault), outline(test, [variable, *given])
        if key not in f.layout.remembered:
            f.layout.remembered[key] = (
                len(f.layout.remembered),
                f.layout.scratch(stride * combinations(given)),
            )
            f.layout.functions.append(
                _row_filler(f.sibling(), f"row_{f.layout.remembered[key][0]}", variable, given, test, size)
            )
        number, table = f.layout.remembered[key]

        def row() -> Verdict:
            values = [build.var(each.shape) for each in given]
            bits.code += [f.bind(name, f.value(each)) for name, each in zip(values, given, strict=True)]
            start = bits.held(w.op("add", w.scaled(f.value(index_of(values)), stride), table))
            fill = w.call(f"row_{number}", f.free_pile(), start, *map(f.value, values))
            bits.code.append(w.when(w.op("eqz", w.load(8, 0, start)), f"(drop {fill})"))
            return Verdict(
                bits.loaded(8, start, every), bits.loaded(8 + size, start, every) if test.can_fault else EMPTY
            )

        return self._caught(given, bound, row)


def _without_none(items: Expr) -> Expr:
    item = build.item_var(items)
    if not isinstance(shape := item.shape, Scalar) or shape.none is None:
        return items
    real = make("list", make("max", item, const(shape.low)))
    return make(
        "gather", item, items, make("if", make("eq", item, const(shape.none, shape)), build.NO_ITEMS, real)
    )


def _row_filler(f: Writer, name: str, variable: Var, given: Sequence[Expr], test: Expr, size: int) -> str:
    """A row is a flag, the bits of the items that pass, and those of the items for which the test faults."""
    names, fault, item = [build.var(each.shape) for each in given], f.local(), f.local()
    code = "".join(f.bind(each, w.get(f"$given{place}")) for place, each in enumerate(names))
    code += w.put(fault, w.register("fault")) + w.put(item, scalar(variable.shape).low)

    def note(start: int) -> str:
        return f"(drop {w.call('set_bit', w.op('add', w.get('$row'), start), w.get(item))})"

    own = replaced(test, dict(zip(given, names, strict=True)))
    body = f.bind(variable, w.get(item)) + f.attempt(
        lambda: w.when(f.test(own), note(8)), lambda: note(8 + size)
    )
    code += w.repeat(
        f.label(), w.op("le_s", w.get(item), scalar(variable.shape).high), body + w.bump(item, 1)
    )
    code += w.set_register("fault", w.get(fault)) + w.store(8, 0, w.get("$row"), 1)
    return f.finish(name, " ".join(["pile", "row", *(f"given{place}" for place in range(len(given)))]), code)


@lru_cache(maxsize=1 << 14)
def _slots_read(expr: Expr, variable: Var) -> tuple[Load, ...] | None:
    """Those that depend on the variable. None if it reads the state in some other way that does."""
    if variable not in expr.free or not expr.reads:
        return ()
    if expr.op == "load":
        return (expr,) if isinstance(expr.shape, Scalar) else None
    found = [_slots_read(arg, variable) for arg in expr.args]
    if expr.op in ("bag", "run") or None in found:
        return None
    slots = tuple(dict.fromkeys(slot for own in found for slot in own or ()))
    return None if isinstance(expr, Binder) and any(expr.variable in slot.free for slot in slots) else slots


def _inputs_besides(test: Expr, main: Expr, variable: Var) -> list[Expr] | None:
    """If the variable matters only through `main`, the other numbers of which the test is a function."""
    stand_in = build.var(main.shape)
    parts = list(dict.fromkeys(parts_without(replaced(test, {main: stand_in}), stand_in)))
    names = {part: build.var(part.shape) for part in parts}
    outer = inputs(replaced(test, {main: stand_in, **names}))
    ways = [parts] if outer is not None and set(outer) <= {stand_in, *names.values()} else []
    if (leaves := inputs(test)) is not None:
        ways.append([leaf for leaf in leaves if leaf is not main])
    return min(
        (way for way in ways if not any(variable in each.free for each in way)),
        key=combinations,
        default=None,
    )


def _cases(loop: Expr, variable: Var, bound: int) -> list[tuple[int, Expr]] | None:
    """The body of an inner loop for each of its few items, with the values of the variable that have it."""
    assert isinstance(loop, Binder)
    _, items, body = loop.args
    if (values := fixed_items(items)) is not None and len(values) <= _MOST_CASES and cost(body) <= _HEAVY:
        found: list[tuple[int, Expr]] = [(bound, const(value, loop.variable.shape)) for value in values]
    else:
        found = layers(items, variable, bound) or []
    return [(owners, build.rewrite(body, {loop.variable: item})) for owners, item in found]
