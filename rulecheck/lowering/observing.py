"""Emits what the players notice. With `audiences`, this is all that decides who sees what."""

from collections.abc import Iterator
from contextlib import contextmanager

from rulecheck.lowering.audiences import Audiences
from rulecheck.lowering.copies import Copies
from rulecheck.lowering.graph import Graph
from rulecheck.machine import build, events
from rulecheck.machine.build import NO_ITEMS, const, lookup, make
from rulecheck.machine.expr import Expr, fixed_items
from rulecheck.machine.program import BagRef, Observe, Pause
from rulecheck.machine.storage import Table, owners
from rulecheck.value_types import Type

_EVERY_ROW = _CHANCE = const(-1)


class Observer:
    """Each method about a change is called just before the change is made."""

    def __init__(self, graph: Graph, audiences: Audiences) -> None:
        self._graph, self.audiences, self._everybody = graph, audiences, audiences.everybody
        self.veils = 0
        """How many `together` loops are around."""
        self.before_looking: list[Observe] = []

    def is_open(self, audience: Expr) -> bool:
        return audience is self._everybody and not self.veils

    def picked(self, block: int, pause: Pause, audience: Expr, pick: Expr | None) -> None:
        """No pick is declining."""
        about = (pause.who or _CHANCE, *(map(_row, pause.route or (None, None))))
        self._tell(events.Picked(block, True, pick is None), audience, *about, *([pick] if pick else []))
        self._tell(events.Picked(block, False), self.audiences.all_but(audience), *about)

    def drawn(self, card: Expr, origin: BagRef, target: BagRef) -> None:
        self._shifted(card, origin, target)

    def moved(self, pieces: Expr, origin: BagRef | None, target: BagRef | None) -> bool:
        """Gives whether everybody is told at once."""
        audience = NO_ITEMS
        if any(end.zone.counts.audiences for end in (origin, target) if end):
            event = events.Moved(origin.zone if origin else None, target.zone if target else None)
            audience = self.audiences.either(self.audiences.of_bag(origin), self.audiences.of_bag(target))
            self._tell(event, audience, pieces, _row(origin), _row(target))
            for seat, own in self._own_bags(origin).items():
                share = make("minus", pieces, make("minus", pieces, own))
                self._tell(event, make("minus", const((seat,)), audience), share, _EVERY_ROW, _row(target))
        self._shifted(pieces, origin, target)
        return self.is_open(audience)

    def shuffled(self, pile: BagRef) -> None:
        if self.veils:
            self._tell(events.Restocked(pile.zone, 1), self.audiences.of_bag(pile), _row(pile), NO_ITEMS)

    def assigned(self, table: Table, index: Expr | None, value: Expr) -> None:
        self._covered(table, index)
        if self.veils and table.lasting and index:
            audience = self.audiences.both(
                [lookup(owners(table.axes), index), self.audiences.of_entry(table, index)]
            )
            self._tell(events.Rewritten(table), audience, index, value)

    def adjusted(self, table: Table, index: Expr, amount: Expr) -> None:
        self._covered(table, index)
        if self.veils and table.lasting:
            self._tell(events.Adjusted(table), self.audiences.of_entry(table, index), index, amount)

    def exposed(self, table: Table, row: Expr | None, audience: Expr | None) -> None:
        self._tell(events.Exposed(table), audience or self._everybody, row or _EVERY_ROW)

    def announced(self, label: str, value: Expr, type: Type, audience: Expr | None) -> None:
        self._tell(events.Announced(label, type), audience or self._everybody, value)

    @contextmanager
    def together(self) -> Iterator[None]:
        for action in self.before_looking:
            self._graph.do(action)
        self._tell(events.VeilDrawn(), self._everybody)
        self.veils += 1
        yield
        self.lift_to(self.veils - 1)
        self.veils -= 1

    def part(self, seat: Expr) -> None:
        self._tell(events.PartBegun(), self._everybody, seat)

    def lift_to(self, veils: int) -> None:
        """Before a jump to a place that has this many loops around it."""
        for _ in range(self.veils - veils):
            self._tell(events.VeilLifted(), self._everybody)

    def _shifted(self, pieces: Expr, origin: BagRef | None, target: BagRef | None) -> None:
        for end, sign in ((origin, -1), (target, 1)):
            if end:
                for table, row in entries_of(end) if end.zone.counts.audiences else ():
                    self._covered(table, row)
            if end and end.row and self.veils:
                amount = make("mul", make("size", pieces), const(sign))
                self._tell(events.Adjusted(end.zone.sizes), self._everybody, end.row, amount)
                self._tell(events.Restocked(end.zone, sign), self.audiences.of_bag(end), end.row, pieces)

    def _own_bags(self, origin: BagRef | None) -> dict[int, Expr]:
        """If the pieces come from whichever bag has them, all that each seat sees there."""
        if not origin or origin.row or not origin.zone.counts.audiences:
            return {}
        bags: dict[int, list[Expr]] = {}
        for row in map(const, range(origin.zone.rows)):
            audience = self.audiences.of_entry(origin.zone.counts, row)
            for seat in fixed_items(self._everybody) or ():
                if (sees := make("has", audience, const(seat))) is not build.FALSE:
                    bags.setdefault(seat, []).append(make("if", sees, build.bag(origin.zone, row), NO_ITEMS))
        return {seat: build.balanced("concat", own, NO_ITEMS) for seat, own in bags.items()}

    def _covered(self, table: Table, row: Expr | None) -> None:
        if table.lasting and table.audiences:
            self._tell(events.Covered(table), self._everybody, row or _EVERY_ROW)

    def _tell(self, event: events.Event, audience: Expr, *values: Expr) -> None:
        if audience is not NO_ITEMS:
            self._graph.do(Observe(event, audience, values))


def _row(place: BagRef | None) -> Expr:
    return place.row if place and place.row else _EVERY_ROW


def entries_of(bag: BagRef) -> list[tuple[Table, Expr | None]]:
    """Its counts, and the entries of its places."""
    found: list[tuple[Table, Expr | None]] = [(bag.zone.counts, bag.row)]
    for table in bag.zone.place_tables:
        copies = Copies(bag.zone)
        found += (
            [(table, copies.place_in(bag.row, const(n))) for n in range(copies.room)]
            if bag.row
            else [(table, None)]
        )
    return found
