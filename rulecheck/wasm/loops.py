"""Writes loops over collections, without listing the collection first where that makes no difference."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from rulecheck.machine import build
from rulecheck.machine.expr import (
    Expr,
    Loop,
    Reach,
    Select,
    Subsets,
    Var,
    WeightLimit,
    fixed_items,
    only_item,
)
from rulecheck.machine.limits import MOST_LAPS, is_metered, place_of
from rulecheck.machine.shapes import Many, Scalar, collection, scalar
from rulecheck.machine.storage import Zone
from rulecheck.optimiser.formulas import conjunction, conjuncts, filter_of, replaced
from rulecheck.wasm import placements
from rulecheck.wasm import text as w
from rulecheck.wasm.bits import known
from rulecheck.wasm.layout import depth_of
from rulecheck.wasm.predicates import domain
from rulecheck.wasm.sets import Sets, is_set
from rulecheck.wasm.writer import Visit, Writer

MOST_METERED = 4 * MOST_LAPS
"""Whatever the Python engine follows must end here, where a step and the claims after it share one count."""
_MOST_CASES = 16
_HEAVIEST_UNROLLED = 400
_SHORT_BODY = 12
_FEW_ITEMS = 5
_FEW_CELLS = 8
_CHEAP = 24
"""Below this weight, working out both sides costs less than a wrongly guessed branch."""
_LOOPING = ("any", "sum", "gather", "subsets", "bag", "minus", "same", "has", "most_groups", "run")


def spend(laps: str, place: int) -> str:
    """Gives up a step whose metered loops have gone round too often."""
    total = w.set_register("metered", w.op("add", w.register("metered"), laps))
    total += w.set_register("metered_at", place)
    return total + w.when(w.op("gt_s", w.register("metered"), MOST_METERED), "(unreachable)")


def is_cheap(expr: Expr) -> bool:
    """Whether it may be read even where the rules would not, because that is quick and harmless."""
    if expr.can_fault or expr.weight > _CHEAP:
        return False
    return not any(e.op in _LOOPING or e.op == "first" or isinstance(e.shape, Many) for e in expr.walk())


@lru_cache(maxsize=4_096)
def _written_out(loop: Expr) -> list[Expr] | None:
    """The body for each item, if the items are known and few, so that addresses become constants."""
    if not isinstance(loop, Loop) or (values := fixed_items(loop.args[1])) is None:
        return None
    variable, body = loop.variable, loop.args[2]
    if len(values) > _MOST_CASES or len(values) * body.weight > _HEAVIEST_UNROLLED:
        return None
    return [build.rewrite(body, {variable: build.const(value, variable.shape)}) for value in values]


class Loops:
    def __init__(self, function: Writer, sets: Sets) -> None:
        self._f, self._at, self._sets, self._bits = function, function.layout.at, sets, function.bits
        self._building: list[tuple[str, int]] = []
        """The lists under way on the pile: where each has got to, and the most that it may hold."""

    def cases(self, loop: Expr) -> list[Expr] | None:
        is_sifted = (
            isinstance(loop, Loop)
            and collection(loop.args[1].shape).most > _FEW_CELLS
            and self._sets.is_worth_sifting(loop.args[1])
            and filter_of(loop)[0].reads
        )
        return None if is_sifted else _written_out(loop)

    def listed(self, items: Expr) -> str:
        start = w.get(self._building[-1][0]) if self._building else w.const(self._at["pile"])
        first, end = self._f.local(), self._f.local()
        most = sum(most for _, most in self._building) + collection(items.shape).most
        self._building.append((end, collection(items.shape).most))
        filling = self.fill(items, end, self._at["pile_end"] if 8 * most >= self._room("pile") else None)
        self._building.pop()
        setting = w.put(first, start) + w.put(end, w.get(first))
        return w.then_value(setting + filling, self._f.allocating("sealed", w.get(first), w.get(end)))

    def fill(self, items: Expr, end: str, limit: int | None) -> str:
        """Adds the items at the local `end`. It gives up at `limit`, if there is one."""
        held = self._f.local()
        guard = w.when(w.op("ge_u", w.get(end), limit - 8), "(unreachable)") if limit else ""

        def add(item: str, step: str | int = 8) -> str:
            return w.put(held, item) + guard + w.store(8, 0, w.get(end), w.get(held)) + w.bump(end, step)

        if _may_be_reused(items):
            return self.each(items, Visit(lambda item: add(self._f.allocating("copied", item))))
        return self.each(
            items, Visit(add, only_if=lambda item, test: add(item, w.op("shl", w.number(test), 3)))
        )

    def all_bags(self, zone: Zone) -> str:
        counts, size = self._f.layout.fields[zone.counts], build.make("size", build.bag(zone))
        shape = (counts.address, counts.width, zone.rows, len(zone.kinds), zone.kinds.start)
        return self._f.allocating("all_bags", *shape, self._f.value(size))

    def reached(self, expr: Reach) -> str:
        f, (variable, starts, body) = self._f, expr.args
        size = (collection(expr.shape).most + 63) // 64 * 8
        found, item, byte = f.layout.scratch(3 * size), f.local(), f.local()

        def note(given: str) -> str:
            bits = w.op(
                "or", w.load(1, found + 2 * size, w.get(byte)), w.op("shl", 1, w.op("and", w.get(item), 7))
            )
            setting = w.put(item, given) + w.put(byte, w.op("shr_u", w.get(item), 3))
            return setting + w.store(1, found + 2 * size, w.get(byte), bits)

        code = "".join(w.store(8, found + offset, None, 0) for offset in range(0, 3 * size, 8))
        code += self.each(starts, Visit(note))
        wave = self._stored(
            f.allocating("listed_bits", found + size, size),
            collection(expr.shape),
            Visit(
                lambda origin: f.bind(variable, origin) + self.each(body, Visit(note)),
                body.weight + _SHORT_BODY,
            ),
        )
        code += w.repeat(f.label(), w.op("ne", w.call("next_wave", found, size), 0), wave)
        return w.then_value(code, f.allocating("listed_bits", found, size))

    def folded(self, expr: Expr) -> str:
        """A number, or one item, from a whole collection."""
        f, op, args = self._f, expr.op, expr.args
        if op == "sum" and (cases := self.cases(expr)) is not None:
            return f.value(build.balanced("add", cases, build.ZERO))
        if found := self._from_bits(expr) or self._among(expr):
            return found
        if op == "size" and args[0].op in ("load", "var", "lookup", "minus", "rest"):
            return w.load(8, 0, f.value(args[0]))
        result, count, done = f.local(), f.local(), f.label()
        found = f"{w.put(result, 1)} (br {done})"
        start, end = w.put(result, 0), ""
        if op in ("any", "sum"):
            is_brief = op == "any" and collection(args[1].shape).most <= _FEW_ITEMS and is_cheap(args[2])

            def visit(body: Expr) -> str:
                if is_brief:
                    return w.put(result, w.op("or", w.get(result), f.value(body)))
                return w.when(f.test(body), found) if op == "any" else w.bump(result, f.value(body))

            assert isinstance(expr, Loop)
            is_safe = not args[2].can_fault
            loop = self._through(
                expr, visit, Visit(str, args[2].weight, is_safe and op == "sum", not is_safe)
            )
        elif op == "has":
            items, wanted = self._settled(args[0]) if args[0].can_fault else (args[0], "")
            start += wanted + w.put(count, f.value(args[1]))
            depth = max(depth_of(args[1].shape), depth_of(collection(args[0].shape).item))

            def is_it(item: str) -> str:
                return (
                    w.op("ne", w.call("alike", item, w.get(count), depth), 0)
                    if depth
                    else w.op("eq", item, w.get(count))
                )

            loop = self.each(items, Visit(lambda item: w.when(is_it(item), found), needs_order=False))
        else:
            start += w.put(count, 0)
            items, reading = (
                self._settled(args[0]) if op == "only" and _may_be_reused(args[0]) else (args[0], "")
            )
            loop = reading + self.each(items, self._picking(op, result, count))
            is_wrong = w.op("ne", w.get(count), 1) if op == "only" else w.op("eqz", w.get(count))
            if isinstance(expr, Select):
                end = w.when(is_wrong, f.fail(expr.site))
        return w.then_value(f"{start} (block {done} {loop}) {end}", w.get(count if op == "size" else result))

    def each(self, items: Expr, visit: Visit) -> str:
        f, op, args = self._f, items.op, items.args
        if collection(items.shape).most == 0 and not items.can_fault:
            return ""
        may_fuse = visit.is_plain or not items.can_fault
        may_repeat = visit.weight <= _SHORT_BODY
        if may_fuse and op == "gather":
            assert isinstance(items, Loop)
            if may_repeat and (cases := self.cases(items)) is not None:
                return " ".join(self.each(case, visit) for case in cases)
            is_safe = not args[2].can_fault
            manner = Visit(
                str,
                visit.weight + args[2].weight,
                visit.is_plain and is_safe,
                visit.needs_order or not is_safe,
            )
            return self._through(items, lambda body: self.each(body, visit), manner)
        if may_fuse and op == "let":
            return f.let(args[0], args[1]) + self.each(args[2], visit)
        if may_fuse and op == "if" and (may_repeat or args[2] is build.NO_ITEMS):
            single = _single(args[1])
            if visit.only_if and single and single.op in ("const", "var") and args[2] is build.NO_ITEMS:
                return w.put(held := f.local(), w.number(f.test(args[0]))) + visit.only_if(
                    f.value(single), f"(i32.wrap_i64 {w.get(held)})"
                )
            return w.when(f.test(args[0]), self.each(args[1], visit), self.each(args[2], visit))
        if may_fuse and op == "concat" and may_repeat:
            return self.each(args[0], visit) + self.each(args[1], visit)
        if may_fuse and op == "list" and (may_repeat or len(args) == 1):
            return " ".join(visit.write(f.value(arg)) for arg in args)
        visit = self._metered(items, visit)
        if op == "range":
            return self._count(f.value(args[0]), f.value(args[1]), visit.write)
        if items.op == "subsets":
            return self._subsets(items, visit, w.const(-1))
        is_any_order = collection(items.shape).copies <= 1 and not visit.needs_order
        if (op in ("bag", "reach", "var") and self._sets.is_quick(items)) and (is_set(items) or is_any_order):
            with self._bits.apart() as code:
                members = self._sets.members(items)
            return "".join(code) + self._bits.each(members, visit.write)
        if items.op == "bag" and (args or not visit.needs_order):
            if args:
                return self._bag(items.zone, f.value(args[0]), visit)
            return self._count(
                w.const(0), w.const(items.zone.rows - 1), lambda r: self._bag(items.zone, r, visit)
            )
        return self._stored(f.value(items), collection(items.shape), visit)

    def _through(self, loop: Loop, write: Callable[[Expr], str], manner: Visit) -> str:
        """`write` gives the code for a body, once the variable is bound. It replaces that of `manner`."""
        f, (variable, items, body) = self._f, loop.args
        test, rest = filter_of(loop)

        def visit(body: Expr) -> Visit:
            return replace(manner, write=lambda item: f.bind(variable, item) + write(body))

        if test is build.TRUE or not self._sets.are_used:
            return self.each(items, visit(body))
        if found := self._by_placement(loop, test, write):
            return found
        if isinstance(items, Subsets) and items.limit:
            return self._subsets(
                items, self._metered(items, visit(body)), self._totals(loop.variable, items.limit, test)
            )
        may_reorder = not manner.needs_order and (loop.op == "any" or collection(items.shape).copies <= 1)
        if not (self._sets.is_worth_sifting(items) and (is_set(items) or may_reorder)):
            return self.each(items, visit(body))
        with self._bits.apart() as code:
            sieve = self._sets.predicates.sieve(loop.variable, self._sets.members(items), test)
        if (
            sieve.rest is not build.TRUE
            and sieve.unsure.is_const
            and sieve.possible.is_const
            and items.op == "range"
            and sieve.unsure.bound == domain(items)
        ):
            return self.each(items, visit(body))
        nothing = build.NO_ITEMS if loop.op == "gather" else build.ZERO
        left = sieve.rest if loop.op == "any" else build.make("if", sieve.rest, rest, nothing)
        return "".join(code) + self._bits.each(sieve.possible, visit(left).write)

    def _by_placement(self, loop: Loop, test: Expr, write: Callable[[Expr], str]) -> str | None:
        f, (variable, items, body) = self._f, loop.args
        number, values = loop.variable, fixed_items(items)
        if (
            values is None
            or len(values) <= _MOST_CASES
            or (items.op != "range" and not isinstance(variable.shape, Many))
        ):
            return None
        if items.op != "range":
            number = build.var(Scalar(0, len(values) - 1))
            test, body = (
                build.rewrite(e, {loop.variable: build.lookup(values, number, variable.shape)})
                for e in (test, body)
            )
        if scalar(number.shape).count != len(values) or not (found := placements.candidates(f, number, test)):
            return None
        (marking, marks, size), place = found, f.local()
        is_more = w.op(
            "lt_u", f"(local.tee {place} {w.call('next_bit', marks, size, w.get(place))})", 8 * size
        )
        lap = f.bind(number, w.get(place)) + write(body) + w.bump(place, 1)
        return w.when(w.op("ne", marking, 0), w.put(place, 0) + w.repeat(f.label(), is_more, lap))

    def _totals(self, subset: Var, limit: WeightLimit, test: Expr) -> str:
        """The weights, as bits, that a subset must have for the test to be true or fault."""
        total = build.var(Scalar(0, limit.most))
        sums: dict[Expr, Expr] = {
            e: total
            for e in test.walk()
            if e.op == "sum" and e.args[1] is subset and e.args[2] is build.lookup(limit.weights, e.args[0])
        }
        if limit.most >= 63 or not sums:
            return w.const(-1)
        with self._bits.apart() as code:
            # What else it reads of the subset is not known yet.
            known_parts = takewhile(lambda part: subset not in part.free, conjuncts(replaced(test, sums)))
            sieve = self._sets.predicates.sieve(
                total, known((2 << limit.most) - 1), conjunction(list(known_parts))
            )
        return w.then_value("".join(code), w.op("or", sieve.possible.word(0), 0))

    def _from_bits(self, expr: Expr) -> str | None:
        """A size, a count or a test, if no item has to be visited."""
        f, bits, sets, args = self._f, self._bits, self._sets, expr.args
        items = args[1] if isinstance(expr, Loop) else args[0]
        if not (sets.is_worth_sifting(items) if isinstance(expr, Loop) else sets.is_quick(items)):
            return None
        is_plain, found = collection(items.shape).copies <= 1, None
        with bits.apart() as code:
            if expr.op == "size" and is_plain and items.op != "lookup":
                found = bits.count(sets.members(items))
            elif expr.op == "has" and isinstance(args[1].shape, Scalar) and items.op != "range":
                found = bits.has(sets.members(items), f.value(args[1]))
            elif isinstance(expr, Loop) and (
                expr.op == "any" or (is_plain and filter_of(expr)[1] is build.ONE)
            ):
                found = self._counted(expr, is_set(items))
        return found and w.then_value("".join(code), found)

    def _counted(self, loop: Loop, is_in_order: bool) -> str | None:
        f, bits, test = self._f, self._bits, filter_of(loop)[0]
        if (test.can_fault and not is_in_order) or (
            loop.args[1].op == "range" and placements.is_about_groups(loop.variable, test)
        ):
            return None
        sieve = self._sets.predicates.sieve(loop.variable, self._sets.members(loop.args[1]), test)
        if loop.op == "sum":
            return bits.count(self._sets.settled(loop.variable, sieve))
        if not sieve.unsure.bound:
            return w.number(bits.is_filled(sieve.possible))
        result, done = f.local(), f.label()
        found = f"{w.put(result, 1)} (br {done})"
        # A fault counts only if it comes before the first item that passes.
        first = (
            ""
            if sieve.rest.can_fault
            else w.when(bits.is_filled(bits.without(sieve.possible, sieve.unsure)), found)
        )
        left = sieve.possible if sieve.rest.can_fault else sieve.unsure
        tests = bits.each(left, lambda item: f.bind(loop.variable, item) + w.when(f.test(sieve.rest), found))
        bits.code.append(f"{w.put(result, 0)} (block {done} {first} {tests})")
        return w.get(result)

    def _among(self, expr: Expr) -> str | None:
        """Whether a list is one of many fixed ones, by a hash that takes no account of order."""
        lists = fixed_items(expr.args[0]) if expr.op == "has" and depth_of(expr.args[0].shape) == 2 else None
        if not lists or len(lists) <= _MOST_CASES or not all(lists) or not self._sets.are_used:
            return None
        layout = self._f.layout
        return w.call("is_among", self._f.value(expr.args[1]), *layout.hashed(tuple(lists)))

    def _metered(self, items: Expr, visit: Visit) -> Visit:
        if not is_metered(items):
            return visit
        place = place_of(self._f.layout.machine, items)
        return replace(visit, write=lambda item: spend(w.const(1), place) + visit.write(item))

    def _room(self, region: str) -> int:
        return self._at[f"{region}_end"] - self._at[region]

    def _settled(self, items: Expr) -> tuple[Expr, str]:
        """A name for the collection, and the code that lists it."""
        variable = build.var(items.shape)
        return variable, self._f.bind(variable, self._f.value(items))

    def _picking(self, op: str, result: str, count: str) -> Visit:
        held = self._f.local()

        def visit(item: str) -> str:
            is_better = w.op("lt_s" if op == "least" else "gt_s", w.get(held), w.get(result))
            better = (
                f"(select {w.get(held)} {w.get(result)} (i32.or {w.op('eqz', w.get(count))} {is_better}))"
            )
            return (
                w.put(held, item) + w.put(result, w.get(held) if op == "only" else better) + w.bump(count, 1)
            )

        found = Visit(visit, needs_order=False)
        return (
            replace(found, only_if=lambda _, test: w.bump(count, w.number(test))) if op == "size" else found
        )

    def _count(self, low: str, high: str, write: Callable[[str], str]) -> str:
        item, last = self._f.local(), self._f.local()
        body = write(w.get(item)) + w.bump(item, 1)
        return (
            w.put(item, low)
            + w.put(last, high)
            + w.repeat(self._f.label(), w.op("le_s", w.get(item), w.get(last)), body)
        )

    def _stored(self, address: str, shape: Many, visit: Visit) -> str:
        place, end = self._f.local(), self._f.local()
        if shape.fewest == shape.most <= 4 and visit.weight <= _SHORT_BODY:
            items = (w.load(8, 8 + 8 * step, w.get(place)) for step in range(shape.most))
            return w.put(place, address) + " ".join(map(visit.write, items))
        start = w.put(place, address) + w.put(
            end, w.op("add", w.get(place), w.scaled(w.load(8, 0, w.get(place)), 8))
        )
        body = w.bump(place, 8) + visit.write(w.load(8, 0, w.get(place)))
        return start + w.repeat(self._f.label(), w.op("lt_u", w.get(place), w.get(end)), body)

    def _subsets(self, items: Subsets, visit: Visit, totals: str) -> str:
        f, (source, fewest, most) = self._f, items.args
        weights, limit = (f.layout.constant(items.limit.weights), items.limit.most) if items.limit else (0, 0)
        depth, walk = depth_of(collection(source.shape).item), f.local()
        pool = f.value(source)
        pool = pool if collection(source.shape).ascending else f.allocating("unordered", pool, depth + 1)
        start = f.allocating("subsets", pool, depth, f.value(fewest), f.value(most), weights, limit, totals)
        subset = w.load(8, 0, w.get(walk))
        body = visit.write(subset)
        return w.put(walk, start) + w.repeat(
            f.label(), w.op("ne", w.call("next_subset", w.get(walk)), 0), body
        )

    def _bag(self, zone: Zone, row: str, visit: Visit) -> str:
        """Its size says when to stop, and empty kinds are skipped eight bytes at a time."""
        f, counts, sizes = self._f, self._f.layout.fields[zone.counts], self._f.layout.fields[zone.sizes]
        start, place, left, word, copies = (f.local() for _ in range(5))
        setting = w.put(start, row) + w.put(
            left, w.load(sizes.width, sizes.address, w.scaled(w.get(start), sizes.width))
        )
        setting += w.put(start, w.scaled(w.get(start), counts.width * len(zone.kinds))) + w.put(
            place, w.get(start)
        )
        skip = f.label()
        zeros = w.op("and", w.op("shr_u", w.op("ctz", w.get(word)), 3), -counts.width)
        seek = w.put(word, w.load(8, counts.address, w.get(place))) + w.bump(place, zeros)
        kind = w.op(
            "add", w.op("shr_u", w.op("sub", w.get(place), w.get(start)), counts.width - 1), zone.kinds.start
        )
        once = visit.write(kind) + w.bump(left, -1)
        if max(zone.copies, default=0) > 1:
            again = w.repeat(f.label(), w.op("gt_s", w.get(copies), 0), once + w.bump(copies, -1))
            once = w.put(copies, w.load(counts.width, counts.address, w.get(place))) + again
        body = f"(loop {skip} {seek} (br_if {skip} {w.op('eqz', w.get(word))}))"
        body += once + w.bump(place, counts.width)
        return setting + w.repeat(f.label(), w.op("gt_s", w.get(left), 0), body)


def _single(items: Expr) -> Expr | None:
    return build.const(items.value[0]) if items.op == "const" and len(items.value) == 1 else only_item(items)


def _may_be_reused(items: Expr) -> bool:
    """Whether an item may be the one list that a walk over subsets fills again and again."""
    is_nested = isinstance(collection(items.shape).item, Many)
    return is_nested and any(
        e.op == "subsets" or (e.op == "var" and isinstance(e.shape, Many)) for e in items.walk()
    )
