"""Numbers worth watching: invariants bound them and relate them, and rankings show that they fall."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from rulecheck.machine import build
from rulecheck.machine.build import ZERO, const, load, make
from rulecheck.machine.expr import Expr, form_of
from rulecheck.machine.program import Action, Assign, Check, Exit, Fork, Machine, Observe, Pause, Transfer
from rulecheck.machine.shapes import Many
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.facts import is_usable, parts_of, single_piece
from rulecheck.proofs.induction.features import further_features, is_number, seat_marks
from rulecheck.smt.sequences import SHORT
from rulecheck.value_types import NUMBER, PLAYER

_MOST_SLOTS = 24
_MOST_COUNTED = 2_000
_MOST_VALUES = 6
_MOST_ZONES = 5
_HEAVIEST = 60


class Measures:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.basic: set[Expr] = set()
        """Those that equations may use. The others are sums of these."""
        self._limits: dict[Table, set[int]] = {table: {0, 1} for table in machine.tables}
        self.everywhere = [measure for table in machine.tables for measure in self._of_table(table)]
        parts = [part for part in machine.parts if not isinstance(part, Observe)]
        tests = [part.condition for part in parts if isinstance(part, Check | Fork | Pause)]
        tests += [claim.condition for claim in machine.claims]
        self._gaps: list[Expr] = []
        roots = [*tests, *(expr for part in parts for expr in part.expressions)]
        roots += [piece for test in tests for piece in parts_of(test)]
        seen: set[object] = set()
        for expr in dict.fromkeys(e for root in roots for e in root.walk()):
            self._note(expr, seen)
        self.everywhere += self._tallies(parts)
        self.everywhere += (measure for measure in self._of_moves() if _is_new(measure, seen))
        self.everywhere += map(self._basic, seat_marks(machine))
        self.features = [
            m for m in self.everywhere if m in self.basic and (m.op != "load" or m.args[0].is_const)
        ] + list(further_features(machine))
        """What weighted sums are made of."""
        self.holdings = list(self._holdings())
        """How many cards each player has in all their zones. It often never falls below the deal."""
        self.everywhere += self.holdings
        self.totals = list(self._zone_totals())
        """Sums over several zones, for rankings only."""
        # Only a `repeat` or a `draw` whose number of times depends on the state can make up for a gap.
        starts = (part for part in parts if isinstance(part, Assign) and part.table.use is Use.COUNTER)
        counters = [
            a.table
            for a in starts
            if a.table.type == NUMBER and a.value.reads - {a.table} and not a.table.name
        ]
        self._nudged = {
            counter: [make(op, gap, load(counter)) for gap in self._gaps for op in ("add", "sub")]
            for counter in counters
        }

    def at(self, number: int) -> list[Expr]:
        live = self._machine.blocks[number].live
        # A loop that puts pieces back one at a time keeps an inequality true only together with its counter.
        nudged = [measure for counter in self._nudged if counter in live for measure in self._nudged[counter]]
        return [measure for measure in (*self.everywhere, *nudged) if is_usable(measure, live)]

    def limits(self, measure: Expr) -> list[int]:
        """The bounds to try: the numbers that the rules compare these tables with, and their neighbours."""
        found = set[int]().union(*(self._limits[table] for table in measure.reads))
        return sorted(found if measure in self.basic or measure.op == "add" else {-2, -1, 0, 1, 2})

    def _basic(self, measure: Expr) -> Expr:
        self.basic.add(measure)
        return measure

    def _tallies(self, parts: Sequence[Action | Exit]) -> Iterator[Expr]:
        """A count that might overflow is often held down by a zone that grows along with it."""
        guarded = (part.table for part in parts if isinstance(part, Assign) and part.value.op == "within")
        for table in dict.fromkeys(guarded):
            for zone in self._machine.zones:
                if (
                    is_number(table)
                    and table.lasting
                    and table.axes == zone.sizes.axes
                    and table.size <= _MOST_SLOTS
                ):
                    slots = map(const, range(table.size))
                    yield from (make("sub", load(table, slot), load(zone.sizes, slot)) for slot in slots)

    def _of_moves(self) -> Iterator[Expr]:
        """What a move takes from and adds to, and whether the bag will last for the laps that are left."""
        for block in self._machine.blocks.values():
            counters = (x for x in block.live if x.use is Use.COUNTER and x.type == NUMBER and not x.name)
            left = max(counters, key=lambda table: table.base, default=None)
            for move in (action for action in block.actions if isinstance(action, Transfer)):
                yield from (load(end.zone.sizes, end.row) for end in move.ends if end.row)
                if left and move.origin and move.origin.row:
                    stocks = [load(move.origin.zone.sizes, move.origin.row)]
                    if (piece := single_piece(move)) and move.missing is not None and not piece.can_fault:
                        stocks.append(build.count_in(move.origin.zone, move.origin.row, piece))
                    yield from (
                        make("sub", stock, load(left)) for stock in stocks if stock.weight <= _HEAVIEST
                    )

    def _holdings(self) -> Iterator[Expr]:
        for supply in self._machine.supplies:
            own = [
                zone.sizes
                for zone in supply.zones
                if [axis.type for axis in zone.sizes.axes] == [PLAYER] and zone.rows == self._machine.players
            ]
            for seat in range(self._machine.players) if 1 < len(own) <= _MOST_ZONES else ():
                yield build.balanced("add", [load(sizes, const(seat)) for sizes in own], ZERO)

    def _zone_totals(self) -> Iterator[Expr]:
        """Cards pass from zone to zone, so what falls is often the number in two or three of them."""
        for supply in self._machine.supplies:
            sizes = [make("size", build.bag(zone)) for zone in supply.zones]
            for count in (2, 3) if len(sizes) <= 8 else (2,):
                for group in combinations(sizes, count) if count < len(sizes) else ():
                    yield build.balanced("add", group, ZERO)

    def _of_table(self, table: Table) -> Iterator[Expr]:
        if table.use in (Use.COUNTS, Use.ORDER) or table in (self._machine.ending, self._machine.winners):
            return
        slots = [load(table, const(slot)) for slot in range(min(table.size, 4 * _MOST_SLOTS))]
        if isinstance(table.shape, Many):
            yield from (self._basic(make("size", slot)) for slot in slots)
        elif is_number(table) and (table.size <= _MOST_SLOTS or table.use is Use.SIZES):
            yield from (self._basic(slot) for slot in slots)
            if 1 < table.size == len(slots):
                yield build.balanced("add", slots, ZERO)
        elif 1 < table.size <= _MOST_COUNTED and (table.lasting or table.size > SHORT):
            shape, places = table.shape, make("range", ZERO, const(table.size - 1))
            values = shape.values if shape.count <= _MOST_VALUES else [shape.least]
            for value in values[1:] if shape.count == 2 else values:
                place = build.item_var(places)
                count = make("sum", place, places, make("eq", load(table, place), const(value, shape)))
                yield self._basic(count)

    def _note(self, expr: Expr, seen: set[object]) -> None:
        if expr.op in ("eq", "lt", "le"):
            numbers = [
                e.value
                for side in expr.args
                for e in side.walk()
                if e.op == "const" and isinstance(e.value, int)
            ]
            for table in expr.reads if expr.weight <= _HEAVIEST else ():
                self._limits[table].update(number + step for number in numbers for step in (-1, 0, 1))
        if expr.free or expr.can_fault or not expr.reads or expr.weight > _HEAVIEST:
            return
        if (
            expr.op == "load"
            and is_number(expr.table)
            and expr.table.use is not Use.COUNTS
            and expr.table.size <= _MOST_SLOTS
        ):
            if not expr.args[0].is_const and _is_new(expr, seen):
                self.everywhere.append(self._basic(expr))
        elif expr.op in ("lt", "le") and all(side.reads for side in expr.args) and _is_new(expr, seen):
            self._gaps.append(make("sub", *expr.args))
            self.everywhere.append(self._gaps[-1])
        elif expr.op in ("eq", "lt", "le"):
            sums = (side for side in expr.args if side.op in ("add", "sub") and len(side.reads) > 1)
            self.everywhere += (side for side in sums if _is_new(side, seen))


def _is_new(expr: Expr, seen: set[object]) -> bool:
    form = form_of(expr)
    is_new = form not in seen
    seen.add(form)
    return is_new
