"""Writes a pause's options, and a way to pick evenly among them that need not list them all."""

from functools import partial, reduce

from rulecheck.machine import build
from rulecheck.machine.bounds import digits_of
from rulecheck.machine.build import NO_ITEMS, const, make
from rulecheck.machine.expr import Bag, Expr, Let, Loop, Var, only_item
from rulecheck.machine.program import Pause
from rulecheck.machine.shapes import Scalar, collection
from rulecheck.optimiser.formulas import conjunction, conjuncts, cost, filter_of, may_take_long
from rulecheck.passes import Pass
from rulecheck.wasm import text as w
from rulecheck.wasm.expressions import Function
from rulecheck.wasm.layout import DECLINE, OPTION_ROOM, depth_of
from rulecheck.wasm.sets import is_set
from rulecheck.wasm.writer import Visit

_COSTLY = 50
"""A test that costs more is put off until its option comes up."""
_MOST_TESTS = 250


class Picks:
    def __init__(self) -> None:
        self.tests: list[tuple[Var, Expr]] = []
        """What a candidate has still to pass. The kernel knows each by its place plus 1."""
        self.is_counted = True
        """Whether every way to pick also counts the options."""

    def options(self, f: Function, pause: Pause) -> str:
        at, end, count = f.layout.at, f.local(), f.local()
        limit = at["options_end"] if collection(pause.items.shape).most >= OPTION_ROOM else None
        code = f.sharing(pause.expressions) + _asking(f, pause)
        code += w.put(end, at["options"]) + f.loops.fill(pause.items, end, limit)
        code += w.put(count, w.op("shr_u", w.op("sub", w.get(end), at["options"]), 3))
        if _has_repeats(pause):
            code += w.put(
                count, w.call("distinct", at["options"], w.get(count), depth_of(pause.variable.shape))
            )
        if pause.decline:
            code += w.store(8, at["options"], w.scaled(w.get(count), 8), DECLINE)
            code += w.bump(count, f.value(pause.decline.condition))
        return f"{code} {w.when(w.op('eqz', w.get(count)), f.fail(pause.site))} (return {w.get(count)})"

    def pick(self, f: Function, pause: Pause) -> str | None:
        """Code that sets `g.pick` from `$luck`, and gives the number of options. None to list them."""
        start, items = f.sharing(pause.expressions), pause.items
        is_plain_set = f.sets.is_quick(items) and (
            is_set(items) or (_has_repeats(pause) and not items.can_fault)
        )
        code = (
            _by_branches(f, pause)
            or self._lazily(f, pause)
            or (_from_set(f, pause) if is_plain_set else None)
        )
        if not code and isinstance(items, Bag) and items.args and pause.kind != "choice":
            code = _from_bag(f, pause, items)
        return code and start + code

    def _lazily(self, f: Function, pause: Pause) -> str | None:
        """Nothing may be able to fault, since a fault at any option stops play."""
        items, decline = pause.items, pause.decline
        if Pass.LAZY_PICKS not in f.layout.machine.passes or pause.sites != [pause.site]:
            return None
        if (
            collection(items.shape).most >= OPTION_ROOM
            or len(self.tests) > _MOST_TESTS // 2
            or may_take_long(items)
        ):
            return None
        known, writer = len(self.tests), _Candidates(f, self.tests)
        code = w.put(writer.count, 0) + writer.of(items, [])
        if decline:
            is_put_off = cost(decline.condition) > _COSTLY
            adding = writer.add(
                w.const(DECLINE), writer.test(build.var(Scalar(0, 0)), [decline.condition] * is_put_off)
            )
            code += adding if is_put_off else w.when(f.test(decline.condition), adding)
        depth = depth_of(pause.variable.shape)
        is_worth_it = len(self.tests) > known or (_has_repeats(pause) and depth)
        if not is_worth_it or writer.has_failed or len(self.tests) > _MOST_TESTS or (decline and depth):
            del self.tests[known:]
            return None
        self.is_counted = False
        found = w.call("try_candidates", w.get(writer.count), w.get("$luck"), int(_has_repeats(pause)), depth)
        return f"{code} {w.when(w.op('eqz', found), f.fail(pause.site))} (return {w.const(1)})"


class _Candidates:
    """Lists a superset of the options, each with the number of the test that it has still to pass."""

    def __init__(self, f: Function, tests: list[tuple[Var, Expr]]) -> None:
        self._f, self._tests = f, tests
        self.count, self.has_failed = f.local(), False

    def of(self, items: Expr, owed: list[Expr]) -> str:
        f, args = self._f, items.args
        if items.op == "concat":
            return self.of(args[0], owed) + self.of(args[1], owed)
        if items.op == "if" and args[2] is NO_ITEMS:
            later, now = self._split(args[0], args[1])
            return w.when(f.test(conjunction(now)), self.of(args[1], owed + later))
        if items.op == "if":
            return w.when(f.test(args[0]), self.of(args[1], owed), self.of(args[2], owed))
        if isinstance(items, Let):
            return f.let(args[0], args[1]) + self.of(args[2], owed)
        if isinstance(items, Loop):
            return self._loop(items, owed)
        if item := only_item(items):
            return self.add(f.value(item), self._owed(item, owed))
        self.has_failed |= bool(owed) and items is not NO_ITEMS
        return f.each(items, Visit(lambda item: self.add(item, 0)))

    def add(self, item: str, test: int) -> str:
        at, count, held = self._f.layout.at, w.get(self.count), self._f.local()
        tag = w.store(4, at["weights"], w.scaled(count, 4), w.op("or", w.op("shl", count, 8), test))
        return (
            w.put(held, item)
            + w.store(8, at["options"], w.scaled(count, 8), w.get(held))
            + tag
            + w.bump(self.count, 1)
        )

    def test(self, pick: Var, owed: list[Expr]) -> int:
        self._tests += [(pick, conjunction(owed))] * bool(owed)
        return len(self._tests) if owed else 0

    def _loop(self, loop: Loop, owed: list[Expr]) -> str:
        f, (variable, items, body) = self._f, loop.args
        if (flat := _flattened(loop)) is not None:
            return self.of(flat, owed)
        test, rest = filter_of(loop)
        if not (is_set(items) and f.sets.is_worth_sifting(items)):
            return f.each(
                items, Visit(lambda item: f.bind(variable, item) + self.of(body, owed), 99, needs_order=False)
            )
        # A test that is the same for every item is worth making first.
        first = [part for part in conjuncts(test) if variable not in part.free]
        with f.bits.apart() as code:
            others = conjunction([part for part in conjuncts(test) if part not in first])
            sieve = f.sets.predicates.sieve(loop.variable, f.members(items), others)
        left = make("if", sieve.rest, rest, NO_ITEMS)
        code.append(f.bits.each(sieve.possible, lambda item: f.bind(variable, item) + self.of(left, owed)))
        return w.when(f.test(conjunction(first)), "".join(code))

    def _split(self, test: Expr, rest: Expr) -> tuple[list[Expr], list[Expr]]:
        """The parts to put off, and the others."""
        told, parts = _told_by(rest), conjuncts(test)
        later = [p for p in parts if cost(p) > max(_COSTLY, cost(rest) // 4) and p.free and p.free <= told]
        return later, [part for part in parts if part not in later]

    def _owed(self, item: Expr, owed: list[Expr]) -> int:
        pick, parts = build.var(item.shape), digits_of(item)
        for variable, (unit, radix, offset) in parts.items() if owed else ():
            digit = make("div", pick, const(unit))
            value = make("add", make("mod", digit, const(radix)) if radix else digit, const(offset))
            owed = [make("let", variable, value, conjunction(owed))]
        self.has_failed |= any(test.free - {pick} for test in owed)
        return self.test(pick, owed)


def _told_by(items: Expr) -> frozenset[Expr]:
    """The variables that can be worked out from any one item."""
    if items.op in ("gather", "let") or (items.op == "if" and items.args[2] is NO_ITEMS):
        return _told_by(items.args[1 if items.op == "if" else 2])
    return frozenset(digits_of(item) if (item := only_item(items)) else ())


def _flattened(loop: Loop) -> Expr | None:
    """A loop over a loop as nested loops, which brings the inner one's tests into view."""
    variable, items, body = loop.variable, loop.args[1], loop.args[2]

    def over(source: Expr) -> Expr:
        return make("gather", variable, source, body)

    if not any(isinstance(e, Loop) and cost(filter_of(e)[0]) > _COSTLY for e in items.walk()):
        return None
    if items.op == "if":
        return make("if", items.args[0], over(items.args[1]), over(items.args[2]))
    if items.op == "concat":
        return make("concat", *map(over, items.args))
    if isinstance(items, Loop):
        test, rest = filter_of(items)
        if only_item(rest) is items.variable:
            inner = make("if", test, build.rewrite(body, {variable: items.variable}), NO_ITEMS)
            return make("gather", items.variable, items.args[1], inner)
    return make("let", items.args[0], items.args[1], over(items.args[2])) if items.op == "let" else None


def _has_repeats(pause: Pause) -> bool:
    return pause.kind == "choice" and collection(pause.items.shape).copies > 1 and not pause.labels


def _asking(f: Function, pause: Pause) -> str:
    return f"(drop {f.value(pause.who)})" if pause.who and pause.who.can_fault else ""


def _place(count: str) -> str:
    return w.op("shr_u", w.op("mul", w.op("shr_u", w.get("$luck"), 32), count), 32)


def _from_set(f: Function, pause: Pause) -> str:
    bits = f.bits
    with bits.apart() as code:
        code.append(_asking(f, pause))
        members = f.members(pause.items)
        count = total = bits.held(bits.count(members))
        if pause.decline:
            total = bits.held(w.op("add", count, f.value(pause.decline.condition)))
        code.append(w.when(w.op("eqz", total), f.fail(pause.site)))
        place = bits.held(_place(total))
        if pause.decline:
            code.append(
                w.when(w.op("eq", place, count), f"{w.set_register('pick', DECLINE)} (return {total})")
            )
        pick = bits.nth(members, place)
    return f"{''.join(code)} {w.set_register('pick', pick)} (return {total})"


def _by_branches(f: Function, pause: Pause) -> str | None:
    """For moves that are each one of a few steps from some place: a set of places for each step."""
    bits, items = f.bits, pause.items
    if not (isinstance(items, Loop) and is_set(items.args[1]) and f.sets.is_worth_sifting(items.args[1])):
        return None
    if is_set(items) or pause.sites != [pause.site] or collection(items.shape).copies > 1 or pause.decline:
        return None
    with bits.apart() as code:
        places = f.members(items.args[1])
        branches = f.sets.branches(items.variable, places.bound, items.args[2])
        sets = [bits.both(places, movers) for movers, _ in branches or ()]
        counts = [bits.held(bits.count(each)) for each in sets]
        total = bits.held(reduce(partial(w.op, "add"), counts, w.const(0)))
        code.append(w.when(w.op("eqz", total), f.fail(pause.site)) + w.put(left := f.local(), _place(total)))
    for (_, item), movers, count in zip(branches or (), sets, counts, strict=True):
        with bits.apart() as picking:
            picking.append(f.bind(items.variable, bits.nth(movers, w.get(left))))
        picked = f"{''.join(picking)} {w.set_register('pick', f.value(item))} (return {total})"
        code.append(
            w.when(w.op("lt_u", w.get(left), count), picked) + w.put(left, w.op("sub", w.get(left), count))
        )
    return "".join(code) if branches else None


def _from_bag(f: Function, pause: Pause, bag: Bag) -> str | None:
    zone, row, size = bag.zone, build.var(bag.args[0].shape), f.local()
    if (counts := f.layout.fields[zone.counts]).width > 1:
        return None
    code = f.bind(row, f.value(bag.args[0])) + w.put(size, f.value(build.load(zone.sizes, row)))
    start = w.op("add", w.scaled(f.value(row), len(zone.kinds)), counts.address)
    pick = w.op("add", w.call("nth_piece", start, _place(w.get(size))), zone.kinds.start)
    code += w.when(w.op("eqz", w.get(size)), f.fail(pause.site))
    return f"{code} {w.set_register('pick', pick)} (return {w.get(size)})"
