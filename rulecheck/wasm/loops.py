"""Writes loops over collections, without listing the collection first where that makes no difference."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from rulecheck.machine import build
from rulecheck.machine.expr import (
    Expr,
    Loop,
    Reach,
    Select,
    Subsets,
    fixed_items,
    only_item,
)
from rulecheck.machine.limits import MOST_LAPS, is_metered, place_of
from rulecheck.machine.shapes import Many, collection
from rulecheck.machine.storage import Zone
from rulecheck.optimiser.formulas import filter_of
from rulecheck.wasm import text as w
from rulecheck.wasm.layout import depth_of
from rulecheck.wasm.sets import Sets, is_set
from rulecheck.wasm.sifting import Sifter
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
    def __init__(self, function: Writer, sets: Sets, is_called: bool) -> None:
        self._f, self._at, self._sets, self._bits = function, function.layout.at, sets, function.bits
        self._sifter, self._is_called = Sifter(function, sets, self._subsets), is_called
        self._building: list[tuple[str, int]] = []
        """The lists under way on the pile: where each has got to, and the most that it may hold."""

    @property
    def free_pile(self) -> str:
        if self._building:
            return w.get(self._building[-1][0])
        return w.get("$pile") if self._is_called else w.const(self._at["pile"])

    def cases(self, loop: Expr) -> list[Expr] | None:
        is_sifted = (
            isinstance(loop, Loop)
            and collection(loop.args[1].shape).most > _FEW_CELLS
            and self._sets.is_worth_sifting(loop.args[1])
            and filter_of(loop)[0].reads
        )
        return None if is_sifted else _written_out(loop)

    def listed(self, items: Expr) -> str:
        start, first, end = self.free_pile, self._f.local(), self._f.local()
        most = sum(most for _, most in self._building) + collection(items.shape).most
        self._building.append((end, collection(items.shape).most))
        filling = self.fill(
            items, end, self._at["pile_end"] if self._is_called or 8 * most >= self._room("pile") else None
        )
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
        if found := self._sifter.folded(expr):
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
            loop = self._sifter.through(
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
            return self._sifter.through(items, lambda body: self.each(body, visit), manner)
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
        if op == "range":
            return self._count(f.value(args[0]), f.value(args[1]), self._metered(items, visit).write)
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
        body = self._metered(items, visit).write(subset)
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
