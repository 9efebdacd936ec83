"""Writes a pause's options, and a way to pick evenly among them that need not list them all."""

from functools import partial, reduce

from rulecheck.machine import build
from rulecheck.machine.build import TRUE
from rulecheck.machine.expr import Bag, Expr, Loop, Subsets, Var, only_item
from rulecheck.machine.limits import MOST_OPTIONS
from rulecheck.machine.program import Pause
from rulecheck.machine.shapes import Scalar, collection
from rulecheck.optimiser.formulas import cost, filter_of, may_take_long
from rulecheck.passes import Pass
from rulecheck.wasm import text as w
from rulecheck.wasm.candidates import COSTLY, Candidates
from rulecheck.wasm.expressions import Function
from rulecheck.wasm.layout import DECLINE, OPTION_ROOM, depth_of
from rulecheck.wasm.sets import is_set

_MOST_TESTS = 250
_MANY_SUBSETS = 200
_MOST_TRIES = 12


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
            or self._from_subsets(f, pause)
            or self._lazily(f, pause)
            or (_from_set(f, pause) if is_plain_set else None)
        )
        if not code and isinstance(items, Bag) and items.args and pause.kind != "choice":
            code = _from_bag(f, pause, items)
        return code and start + code

    def _from_subsets(self, f: Function, pause: Pause) -> str | None:
        """Works out the subset at a place. With a test, it tries a few before it lists them after all."""
        items, test, subset = pause.items, TRUE, build.var(pause.variable.shape)
        if isinstance(loop := items, Loop) and only_item(filter_of(loop)[1]) is loop.variable:
            items, test, subset = loop.args[1], filter_of(loop)[0], loop.variable
        if (
            not isinstance(items, Subsets)
            or items.limit
            or depth_of(items.shape) != 2
            or pause.sites != [pause.site]
        ):
            return None
        if Pass.LAZY_PICKS not in f.layout.machine.passes or may_take_long(test):
            return None
        if test is not TRUE and collection(items.shape).most < _MANY_SUBSETS:
            return None
        self.is_counted &= test is TRUE
        (source, fewest, most), record, total, tries = items.args, f.local(), f.local(), f.local()
        pool = (
            f.value(source) if collection(source.shape).ascending else w.call("unordered", f.value(source), 1)
        )
        count, luck = w.load(8, 0, w.get(record)), w.get("$luck")
        code = w.put(record, w.call("count_subsets", pool, f.value(fewest), f.value(most)))
        code += w.put(total, w.op("add", count, f.value(pause.decline.condition) if pause.decline else 0))
        found = f"{w.set_register('pick', DECLINE)} (return {w.get(total)})"
        trial = w.when(w.op("eq", _place(w.get(total)), count), found)
        trial += f.bind(subset, w.call("nth_subset", w.get(record), _place(w.get(total))))
        trial += w.when(f.test(test), f"{w.set_register('pick', f.value(subset))} (return {w.get(total)})")
        trial += w.put("$luck", w.call("stirred", luck, w.get(tries))) + w.bump(tries, 1)
        is_few = w.op("lt_u", w.op("sub", w.get(total), 1), MOST_OPTIONS)
        trials = w.put(tries, 0) + w.repeat(f.label(), w.op("lt_u", w.get(tries), _MOST_TRIES), trial)
        return f"{code} {w.when(is_few, trials)} (return_call $pick_from_list {luck})"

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
        known, writer = len(self.tests), Candidates(f, self.tests)
        code = w.put(writer.count, 0) + writer.of(items, [])
        if decline:
            is_put_off = cost(decline.condition) > COSTLY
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
