"""Writes collections of small numbers as bit masks."""

from functools import lru_cache

from rulecheck.machine import build
from rulecheck.machine.expr import Bag, Expr, Loop, Reach, Var, fixed_items, only_item
from rulecheck.machine.shapes import collection
from rulecheck.optimiser.formulas import conjunction, filter_of
from rulecheck.passes import Pass
from rulecheck.wasm import lanes
from rulecheck.wasm import text as w
from rulecheck.wasm.bits import EMPTY, Bits, BitVariable, bits_of, known, words_in
from rulecheck.wasm.predicates import Predicates, Sieve, domain, function_of, layers, shifts
from rulecheck.wasm.writer import Visit, Writer

Edge = tuple[int, list[Expr], Expr]
"""For some values of a variable, if they pass some tests, a collection has an item."""
_MOST_EDGES = 16


def is_set(items: Expr) -> bool:
    """Whether its members, in rising order, are all that there is to it."""
    shape = collection(items.shape)
    return bool(domain(items)) and shape.copies <= 1 and (shape.ascending or shape.most <= 1)


class Sets:
    def __init__(self, f: Writer) -> None:
        self._f, self._bits, self.predicates = f, f.bits, Predicates(f)
        self.are_used = Pass.BIT_MASKS in f.layout.machine.passes

    def is_quick(self, items: Expr) -> bool:
        """Whether its members are to be had without going through it."""
        if not (self.are_used and domain(items)):
            return False
        match items:
            case Bag():
                return self._f.layout.fields[items.zone.counts].width == 1
            case Loop():
                return only_item(filter_of(items)[1]) is items.variable and self.is_worth_sifting(
                    items.args[1]
                )
        if items.op in ("if", "concat", "let"):
            sides = items.args[2:] if items.op == "let" else items.args[-2:]
            return all(side is build.NO_ITEMS or self.is_quick(side) for side in sides)
        return items.op in ("const", "range", "lookup", "reach") or items in self._f.sets_named

    def is_worth_sifting(self, items: Expr) -> bool:
        """A test of a whole board is wasted on a handful of its cells."""
        most = collection(items.shape).most
        return most > 2 and 32 * most >= domain(items).bit_length() and self.is_quick(items)

    def members(self, items: Expr) -> Bits:
        """It faults as listing the collection would."""
        f, bits, args, bound = self._f, self._bits, items.args, domain(items)
        if (values := fixed_items(items)) is not None:
            return known(bits_of(values))
        if items in f.sets_named:
            return f.sets_named[items]
        match items.op:
            case "range":
                low, high = (bits.held(f.value(end)) for end in args)
                return bits.without(bits.from_on(low, bound), bits.from_on(w.op("add", high, 1), bound))
            case "list" if bound:
                return bits.either(
                    *(bits.single(f.value(item), domain(build.make("list", item))) for item in args)
                )
            case "concat":
                return bits.either(*map(self.members, args))
            case "let":
                bits.code.append(f.let(args[0], args[1]))
                return self.members(args[2])
            case "if":
                test, ways = f.test(args[0]), []
                for arg in args[1:]:
                    with bits.apart(goes_on=True) as code:
                        ways.append((code, [self.members(arg)]))
                (found,) = bits.merged(ways)
                bits.code.append(w.when(test, *("".join(code) for code, _ in ways)))
                return found
        if items.op == "lookup" and bound:
            size = 8 * words_in(bound)
            rows = _rows_of_bits(items.values, bound, size)
            return bits.loaded(f.layout.data(rows), bits.held(w.scaled(f.value(args[0]), size)), bound)
        if isinstance(items, Bag) and self.is_quick(items):
            return self._bag(items)
        if isinstance(items, Reach):
            return self.reach(items)
        if isinstance(items, Loop) and self.is_quick(items) and (is_set(args[1]) or not args[2].can_fault):
            return self.passing(items.variable, self.members(args[1]), filter_of(items)[0])
        found_so_far = BitVariable(f, bound)
        adding = Visit(lambda item: self._added(found_so_far, item), needs_order=False)
        bits.code += [found_so_far.set(EMPTY), f.each(items, adding)]
        return found_so_far.value

    def passing(self, variable: Var, items: Bits, test: Expr) -> Bits:
        return self.settled(variable, self.predicates.sieve(variable, items, test))

    def settled(self, variable: Var, sieve: Sieve) -> Bits:
        """Tests the unsure items one by one."""
        f, bits = self._f, self._bits
        if not sieve.unsure.bound:
            return sieve.possible
        found = BitVariable(f, sieve.possible.bound)
        bits.code.append(found.set(bits.without(sieve.possible, sieve.unsure)))
        bits.code.append(
            bits.each(
                sieve.unsure,
                lambda item: f.bind(variable, item) + w.when(f.test(sieve.rest), self._added(found, item)),
            )
        )
        return found.value

    def _added(self, found: BitVariable, item: str) -> str:
        with self._bits.apart() as code:
            code.append(found.add(self._bits.single(item, found.value.bound)))
        return "".join(code)

    def _bag(self, bag: Bag) -> Bits:
        f, zone = self._f, bag.zone
        rows = (
            [build.const(row) for row in range(zone.rows)] if not bag.args else [build.var(bag.args[0].shape)]
        )
        self._bits.code += [f.bind(rows[0], f.value(row)) for row in bag.args]
        address, width = f.layout.fields[zone.counts].address - zone.kinds.start, build.const(len(zone.kinds))
        counts, *others = (lanes.slots(f, address, build.make("mul", row, width)) for row in rows)
        for other in others:
            counts = lanes.combined("v128.or", counts, other)
        return lanes.as_bits(f, lanes.combined("i8x16.ne", counts, lanes.repeated(w.const(0))), domain(bag))

    def reach(self, reach: Reach, goals: Bits = EMPTY) -> Bits:
        """It may stop once it has found one of the goals."""
        f, bits, (_, starts, body), bound = self._f, self._bits, reach.args, domain(reach)
        found, wave, again = BitVariable(f, bound), BitVariable(f, bound), f.label()
        first = self.members(starts)
        with bits.apart(goes_on=True) as setting:
            moves = None if body.can_fault else self._moves(reach.variable, bound, body)
        bits.code += [found.set(first), wave.set(first)]
        with bits.looping() as before, bits.apart() as lap:
            if moves is None:
                onward = BitVariable(f, bound)

                def spread(item: str) -> str:
                    with bits.apart() as code:
                        code.append(f.bind(reach.variable, item))
                        code.append(onward.add(self.members(body)))
                    return "".join(code)

                lap += [onward.set(EMPTY), bits.each(wave.value, spread)]
                given = onward.value
            else:
                given = bits.either(
                    *(bits.moved(bits.both(wave.value, movers), gap, bound) for gap, movers in moves.items())
                )
            fresh = bits.without(given, found.value)
            lap += [wave.set(fresh), found.add(wave.value)]
            is_lost = f"(i32.eqz {bits.is_filled(bits.both(wave.value, goals))})"
            lap.append(f"(br_if {again} (i32.and {bits.is_filled(wave.value)} {is_lost}))")
        flood = f"{''.join(before)} (loop {again} {''.join(lap)})"
        if not goals.bound:
            bits.code += [*setting, flood]
        else:
            is_there = bits.is_filled(bits.both(first, goals))
            bits.code.append(w.when(f"(i32.eqz {is_there})", "".join(setting) + flood))
        return found.value

    def branches(self, variable: Var, bound: int, items: Expr) -> list[tuple[Bits, Expr]] | None:
        """A collection as a few items, each with the values of the variable for which it is there."""
        bits, found, edges = self._bits, [], _edges(variable, bound, items)
        with bits.apart(goes_on=True) as code:
            for owners, tests, item in edges or ():
                true, unsure = self.predicates.read(variable, known(owners), conjunction(tests))
                if not unsure.bound & owners:
                    found.append((bits.both(true, known(owners)), item))
        if edges is None or len(found) < len(edges):
            return None
        bits.code += code
        return found

    def _moves(self, variable: Var, bound: int, items: Expr) -> dict[int, Bits] | None:
        """For each gap, the values of the variable for which the collection holds the item so far on."""
        bits, moves = self._bits, dict[int, Bits]()
        with bits.apart(goes_on=True) as code:
            branches = self.branches(variable, bound, items)
            targets = [function_of(item, variable, movers.bound) for movers, item in branches or ()]
            gaps = [None if each is None else shifts({k: [at] for k, at in each.items()}) for each in targets]
            for (movers, _), own in zip(branches or (), gaps, strict=True):
                for gap, owners in (own or {}).items():
                    moves[gap] = bits.either(moves.get(gap, EMPTY), bits.both(movers, known(owners)))
        if branches is None or None in gaps:
            return None
        bits.code += code
        return moves


@lru_cache(maxsize=64)
def _rows_of_bits(rows: tuple[tuple[int, ...], ...], bound: int, size: int) -> bytes:
    """A row that the index cannot reach may hold anything."""
    return b"".join(
        (bits_of(item for item in row if 0 <= item < 8 * size) & bound).to_bytes(size, "little")
        for row in rows
    )


def _edges(variable: Var, owners: int, items: Expr) -> list[Edge] | None:
    args = items.args
    ways: list[tuple[int, list[Expr], Expr]]
    if items is build.NO_ITEMS or items.op == "list":
        return [(owners, [], item) for item in args]
    if items.op == "if":
        ways = [(owners, [args[0]], args[1]), (owners, [build.negate(args[0])], args[2])]
    elif items.op == "concat":
        ways = [(owners, [], arg) for arg in args]
    elif (
        isinstance(items, Loop)
        and (values := fixed_items(args[1])) is not None
        and len(values) <= _MOST_EDGES
    ):
        ways = [
            (owners, [], build.rewrite(args[2], {items.variable: build.const(v, args[0].shape)}))
            for v in values
        ]
    elif isinstance(items, Loop) and (inner := _edges(variable, owners, args[1])) is not None:
        ways = [(some, tests, build.rewrite(args[2], {items.variable: item})) for some, tests, item in inner]
    else:
        found = layers(items, variable, owners)
        return None if found is None else [(some, [], item) for some, item in found]
    edges: list[Edge] = []
    for some, tests, rest in ways:
        if (more := _edges(variable, some, rest)) is None or len(edges) + len(more) > _MOST_EDGES:
            return None
        edges += [(fewer, [*tests, *later], item) for fewer, later, item in more]
    return edges
