"""The machine's tables as formulas. A change is recorded, and worked out only where it is read.

A zone's table of counts is held as one collection for each of its bags.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

from rulecheck.machine.program import Machine
from rulecheck.machine.runtime import copies
from rulecheck.machine.shapes import TRUTH, Scalar, blank, scalar
from rulecheck.machine.storage import Supply, Table, Use, Zone
from rulecheck.smt import terms as t
from rulecheck.smt.combining import tally
from rulecheck.smt.constants import constant, looked_up
from rulecheck.smt.sequences import (
    SHORT,
    Body,
    Counted,
    Seq,
    Value,
    either,
    fresh,
    number,
    only_if,
    scalar_unknown,
    select,
    sequence,
)
from rulecheck.smt.supplies import supplies_of
from rulecheck.smt.terms import LOOSE, ZERO, Term, Tier
from rulecheck.value_types import BOOL


def kinds_of(counts: Table) -> range:
    return range(counts.axes[-1].shape.low, counts.axes[-1].shape.high + 1)


def length_of(table: Table) -> int:
    return table.size // max(1, len(kinds_of(table))) if table.use is Use.COUNTS else table.size


Weights = tuple[tuple[int, tuple[int, ...]], ...]
"""Some values, each with what it counts for in each slot. Any other value counts for nothing."""


def _weight(weights: Weights, slot: Term, held: Term) -> Term:
    return t.total(t.choose(held.equals(value), number(looked_up(row, slot)), ZERO) for value, row in weights)


def _bounds(weights: Weights) -> tuple[int, int]:
    columns = list(zip(*(row for _, row in weights), strict=True))
    return sum(min(0, *column) for column in columns), sum(max(0, *column) for column in columns)


class Contents:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._read: dict[Term, Value] = {}
        self._cells: dict[Term, Term] = {}
        self._totals: dict[Weights, Term] = {}

    def read(self, index: Term) -> Value:
        if index not in self._read:
            self._read[index] = self._at(index if length_of(self.table) > 1 else ZERO)
        return self._read[index]

    def cells(self, value: Term) -> Term:
        """How many slots hold the value."""
        if value not in self._cells:
            self._cells[value] = self._holding(value)
        return self._cells[value]

    def weighed(self, weights: Weights) -> Term:
        """What all the slots count for together."""
        if weights not in self._totals:
            self._totals[weights] = self._weighed(weights)
        return self._totals[weights]

    def _at(self, index: Term) -> Value:
        raise NotImplementedError

    def _weighed(self, weights: Weights) -> Term:
        def written() -> Term:
            slots = map(t.const, range(self.table.size))
            return t.total(_weight(weights, slot, number(self.read(slot))) for slot in slots)

        def explain(total: Term, tier: Tier) -> Iterable[Term]:
            return [total.equals(written())] if tier is Tier.DETAIL else []

        if isinstance(self, Given | Filled):
            return written()
        marks = self.read(t.unknown("any slot", 0, self.table.size - 1)).marks
        return t.unknown(("weighed", self, weights), *_bounds(weights), marks, explain)

    def _holding(self, value: Term) -> Term:
        return t.total(number(self.read(t.const(slot))).equals(value) for slot in range(self.table.size))


State = dict[Table, Contents]


class Given(Contents):
    def __init__(self, table: Table, values: tuple[Any, ...]) -> None:
        super().__init__(table)
        self._values = values

    def _at(self, index: Term) -> Value:
        if self.table.use is not Use.COUNTS:
            is_flat = isinstance(self.table.shape, Scalar)
            return (
                looked_up(self._values, index)
                if is_flat
                else select(index, list(map(constant, self._values)))
            )
        kinds = kinds_of(self.table)
        rows = (self._values[start : start + len(kinds)] for start in range(0, self.table.size, len(kinds)))
        return select(index, [tally(((1, sequence(constant(copies(kinds, row)))),), kinds) for row in rows])


given = cache(Given)


class Filled(Contents):
    def __init__(self, table: Table, value: Value) -> None:
        super().__init__(table)
        self._value = value

    def _at(self, index: Term) -> Value:
        return self._value

    def _holding(self, value: Term) -> Term:
        return number(self._value).equals(value) * self.table.size


filled = cache(Filled)


class Written(Contents):
    def __init__(self, before: Contents, index: Term, value: Value) -> None:
        super().__init__(before.table)
        self._before, self._index, self._value = before, index, value

    def _at(self, index: Term) -> Value:
        is_here = index.equals(self._index)
        return self._value if is_here is t.TRUE else either(is_here, self._value, self._before.read(index))

    def _holding(self, value: Term) -> Term:
        old, new = number(self._before.read(self._index)), number(self._value)
        is_slot = (self._index >= 0) & (self._index < self.table.size)
        gained, lost = is_slot & new.equals(value), is_slot & old.equals(value)
        count, size = self._before.cells(value) - lost + gained, self.table.size
        return t.noted(count, 0, size, lambda name: [name >= gained, name + is_slot - gained <= size])

    def _weighed(self, weights: Weights) -> Term:
        slot, is_slot = self._index, (self._index >= 0) & (self._index < self.table.size)
        old, new = (_weight(weights, slot, number(held)) for held in (self._before.read(slot), self._value))
        return self._before.weighed(weights) + t.choose(is_slot, new - old, ZERO)


@cache
def written(before: Contents, index: Term, value: Value) -> Contents:
    return filled(before.table, value) if before.table.size == 1 else Written(before, index, value)


class Shifted(Contents):
    """A zone's counts or sizes, after pieces have come to one bag or, with sign -1, have left it."""

    def __init__(self, before: Contents, row: Term, pieces: Seq, sign: int) -> None:
        super().__init__(before.table)
        self._before, self._row, self._pieces, self._sign = before, row, pieces, sign

    def _at(self, index: Term) -> Value:
        old, is_here = self._before.read(index), index.equals(self._row)
        if isinstance(old, Term):
            return old + t.choose(is_here, self._pieces.size * self._sign, ZERO)
        return tally(((1, old), (self._sign, only_if(is_here, self._pieces))), kinds_of(self.table))


shifted = cache(Shifted)


class Swept(Contents):
    """A table after a loop that changes each slot by itself. `lap` gives the state after one slot's turn."""

    def __init__(self, table: Table, lap: Callable[[Term], State]) -> None:
        super().__init__(table)
        self._lap = lap

    def _at(self, index: Term) -> Value:
        slot = t.least(t.greatest(index, ZERO), t.const(self.table.size - 1))
        return self._lap(slot)[self.table].read(slot)

    def _holding(self, value: Term) -> Term:
        def explain(count: Term, tier: Tier) -> Iterable[Term]:
            return [count.equals(Contents._holding(self, value))] if tier is Tier.DETAIL else []

        marks = self.read(t.unknown("any slot", 0, self.table.size - 1)).marks
        return t.unknown(("cells", self), 0, self.table.size, marks, explain, (value,))


class Merged(Contents):
    def __init__(self, test: Term, then: Contents, otherwise: Contents) -> None:
        super().__init__(then.table)
        self._test, self._then, self._otherwise = test, then, otherwise

    def _at(self, index: Term) -> Value:
        return either(self._test, self._then.read(index), self._otherwise.read(index))

    def _holding(self, value: Term) -> Term:
        return t.choose(self._test, self._then.cells(value), self._otherwise.cells(value))

    def _weighed(self, weights: Weights) -> Term:
        return t.choose(self._test, self._then.weighed(weights), self._otherwise.weighed(weights))


merged = cache(Merged)


def concrete(machine: Machine, slots: Sequence[Any]) -> State:
    return {table: given(table, tuple(slots[table.base : table.slots.stop])) for table in machine.tables}


def blanked(table: Table) -> Contents:
    return given(table, (blank(table.shape),) * table.size)


class _Bag(Counted):
    def __init__(self, free: "Free", row: Term, size: Term) -> None:
        def count_of(kind: Term) -> Term:
            def explain(count: Term, tier: Tier) -> Iterable[Term]:
                return [*self.explain_count(count, tier), *free.explain_kind(count, row, kind, tier)]

            most = scalar(free.table.shape).high
            if not self.is_short:
                count = t.unknown(free.table, 0, most, free.mark, explain, (row, kind), is_truth=most == 1)
                return t.with_item_tier(count, None)
            most = free.zone.copies[kind.low - kinds.start] if free.zone else most
            return t.unknown((free.table, kind), 0, most, free.mark, explain, (row,))

        kinds = kinds_of(free.table)
        super().__init__(kinds, size, count_of, free.mark | row.marks)
        self._free, self._row = free, row

    def _total(self, body: Body, each: Term) -> Term:
        return self._unknown_total(body, each, (self._free.table, body.key(self)), (self._row,))

    def _scarcity(self, found: Term, body: Body, tier: Tier) -> list[Term]:
        each, zone, supply = number(body.probe(self)[0]), self._free.zone, self._free.supply
        if not (zone and self.kinds) or each.marks & ~body.level(self):
            return []
        values = (body.number(t.const(kind)) for kind in self.kinds)
        if tier is Tier.OUTLINE and each.is_truth:
            passing = t.linear(zip(zone.copies, values, strict=True))
            return [found <= passing, self.size - found + passing <= sum(zone.copies)]
        if tier is Tier.SUPPLY and supply and (each.low >= 0 or not supply.shrinks):
            held = t.total(bag.total(body) for bag in self._free.anything.bags(supply))
            return [_kept(supply, held, t.linear(zip(supply.copies, values, strict=True)))]
        return []


class Free(Contents):
    """Any contents that the table's shape allows. A zone's are also true to its sizes and its supply."""

    def __init__(self, table: Table, anything: "Anything") -> None:
        super().__init__(table)
        self.anything = anything
        self.mark = (LOOSE + 1) << anything.places[table]
        self.zone = anything.zones.get(table)
        self.supply = anything.supplies.get(self.zone) if self.zone else None

    def _at(self, index: Term) -> Value:
        table, shape = self.table, self.table.shape
        if table.use is Use.COUNTS:
            # Lowering makes each table of sizes just after its table of counts, also for `before`.
            sizes = self.anything.state[self.anything.machine.tables[self.anything.places[table] + 1]]
            row = t.least(t.greatest(index, ZERO), t.const(length_of(table) - 1))
            return _Bag(self, row, number(sizes.read(row)))
        is_flag = table.type == BOOL and shape == TRUTH
        if isinstance(shape, Scalar) and table.size > SHORT and not self.supply:
            if is_flag:
                return t.unknown(table, 0, 1, self.mark, args=(index,), is_truth=True)
            return scalar_unknown(shape, table, self.mark, (index,))
        if not (index.is_const and 0 <= index.low < table.size):
            return select(index, [self.read(t.const(slot)) for slot in range(table.size)])
        if self.zone and table.use is Use.SIZES:
            size = t.unknown((table, index), 0, self.zone.capacity, self.mark, self._explain_size)
            return t.with_item_tier(size, None)
        return t.flag((table, index), self.mark) if is_flag else fresh(shape, (table, index), self.mark)

    def _holding(self, value: Term) -> Term:
        def explain(count: Term, tier: Tier) -> Iterable[Term]:
            return [count.equals(Contents._holding(self, value))] if tier is Tier.DETAIL else []

        return t.unknown(("cells", self.table), 0, self.table.size, self.mark, explain, (value,))

    def _explain_size(self, size: Term, tier: Tier) -> Iterable[Term]:
        if self.supply and tier is Tier.OUTLINE:
            sizes = [bag.size for bag in self.anything.bags(self.supply)]
            yield _kept(self.supply, t.total(sizes), t.const(sum(self.supply.copies)))

    def explain_kind(self, count: Term, row: Term, kind: Term, tier: Tier) -> Iterable[Term]:
        if not (self.supply and self.zone):
            return
        there = number(looked_up(self.supply.copies, kind))
        if tier is Tier.OUTLINE:
            yield count <= there
        if set(self.supply.copies) == {1}:
            # Where no two cards are alike, one number says where each is, and the solver need not add.
            zones = self.supply.zones
            last = sum(zone.rows for zone in zones) - (not self.supply.shrinks)
            place = t.unknown(self.supply, 0, last, self.mark, args=(kind,))
            first = sum(zone.rows for zone in zones[: zones.index(self.zone)])
            yield from [count.equals(place.equals(row + first))] if tier is Tier.OUTLINE else []
            if isinstance(place, t.Unknown):
                place.together = partial(self.anything.room_for, self.supply)
        elif tier is (Tier.EXACT if kind.is_const and len(self.supply.copies) > SHORT else Tier.SUPPLY):
            is_card = (kind >= 0) & (kind < len(self.supply.copies))
            held = t.total(bag.count(kind) for bag in self.anything.bags(self.supply))
            yield is_card.implies(_kept(self.supply, held, there))


def _kept(supply: Supply, held: Term, there: Term) -> Term:
    return held <= there if supply.shrinks else held.equals(there)


class Anything:
    """A state in which every table is free."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.places = {table: place for place, table in enumerate(machine.tables)}
        self.zones: dict[Table, Zone] = {t: zone for zone in machine.zones for t in (zone.counts, zone.sizes)}
        self.supplies = {zone: supply for supply in supplies_of(machine) for zone in supply.zones}
        self.state: State = {table: Free(table, self) for table in machine.tables}

    def bags(self, supply: Supply) -> list[Seq]:
        rows = ((zone, t.const(row)) for zone in supply.zones for row in range(zone.rows))
        return [sequence(self.state[zone.counts].read(row)) for zone, row in rows]

    def room_for(self, supply: Supply, places: Sequence[Term]) -> Iterable[Term]:
        """That each bag is large enough for those of these cards that lie in it."""
        kinds = [place.args[0] for place in places]
        counted = [
            (kind >= 0) & (kind < len(supply.copies)) & ~t.some(map(kind.equals, kinds[:earlier]))
            for earlier, kind in enumerate(kinds)
        ]
        for row, bag in enumerate(self.bags(supply)):
            yield t.total(new & at.equals(row) for new, at in zip(counted, places, strict=True)) <= bag.size
