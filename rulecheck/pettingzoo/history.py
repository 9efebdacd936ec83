"""Turns what a player has noticed into rows of numbers."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from rulecheck.machine.program import Machine, Pause
from rulecheck.machine.runtime import copies
from rulecheck.machine.shapes import Value, none_of
from rulecheck.machine.storage import Use
from rulecheck.python.engine import Engine
from rulecheck.search.views import UNSEEN, Pick, Sights
from rulecheck.value_types import Type, many

Row = tuple[int, ...]
COLUMNS = ("event", "source", "target", "form", "value")


class Form(IntEnum):
    VALUE = 1
    HIDDEN = 2
    NONE = 3
    DECLINED = 4
    END = 5


def question(machine: Machine, pause: Pause) -> str:
    """What is being picked. Like questions in one rule get one name, since a secret may say which is put."""
    rule = machine.sites[pause.site].rule
    if pause.labels:
        return f"{rule}: choose {' or '.join(pause.labels)}"
    return f"{rule}: {'choose' if pause.kind == 'choice' else pause.kind} {pause.subject}"


class History:
    def __init__(self, engine: Engine, sights: Sights) -> None:
        self._engine, self._sights, machine = engine, sights, engine.machine
        self._zones = {zone.counts: zone for zone in machine.zones}
        things = [thing for thing in sights.things if thing.table.use is not Use.SIZES]
        self.place_names = ["", *(f"P{seat + 1}" for seat in range(machine.players))]
        self._places = {(t.table, t.index): place for place, t in enumerate(things, len(self.place_names))}
        for thing in things:
            zone = self._zones.get(thing.table)
            self.place_names.append(machine.words.entry(zone.sizes if zone else thing.table, thing.index))
        events = {question(machine, pause) for pause in machine.pauses.values()}
        events |= {f"reveal {reveal.label}" for reveal in machine.reveals}
        self.event_names = ["", "move", *sorted(events)]
        self._events = {name: place for place, name in enumerate(self.event_names)}

    def rows(self, sight: Any) -> Iterator[Row]:
        """`sight` is something that `Sights.follow` says was noticed."""
        if isinstance(sight, Pick):
            yield from self._picked(sight)
        elif sight[0] == "moved":
            _, pieces, origin, origin_row, target, target_row = sight
            head = self._events["move"], self._bag(origin, origin_row), self._bag(target, target_row)
            yield from ((*head, Form.VALUE, piece) for piece in pieces)
        else:
            yield from self._revealed(*sight[1:])

    def _picked(self, sight: Pick) -> Iterator[Row]:
        # The step is the referee's own record. Only the question and who was asked are open to all.
        assert sight.step.before
        pause, seat = self._engine.pauses[sight.step.before[0]], self._engine.seat(sight.step.before)
        head = self._events[question(self._engine.machine, pause)], 0 if seat is None else seat + 1, 0
        if sight.value in (UNSEEN, None):
            yield *head, Form.HIDDEN if sight.value == UNSEEN else Form.DECLINED, 0
        else:
            yield from _values(head, sight.value, pause.type)

    def _revealed(self, number: int, value: Value, shown: tuple[tuple[int, Any], ...]) -> Iterator[Row]:
        reveal = self._engine.machine.reveals[number]
        event = self._events[f"reveal {reveal.label}"]
        if not shown:
            type = reveal.table.type if reveal.table else reveal.type
            is_table = isinstance(value, tuple) and type.form != "many"
            yield from _values((event, 0, 0), value, many(type) if is_table else type)
        for place, slots in shown:
            table = (thing := self._sights.things[place]).table
            head = event, self._places[table, thing.index], 0
            if zone := self._zones.get(table):
                yield from _values(head, copies(zone.kinds, slots), many(zone.piece.type))
            else:
                yield from _values(head, slots[0], table.type)

    def _bag(self, zone: int | None, row: int | None) -> int:
        return (
            0 if zone is None or row is None else self._places[self._engine.machine.zones[zone].counts, row]
        )


def _values(head: Row, value: Value, type: Type) -> Iterator[Row]:
    if isinstance(value, tuple | range):
        for item in value:
            yield from _values(head, item, type.inner)
        yield *head, Form.END, 0
    elif type.form == "optional" and value == none_of(type):
        yield *head, Form.NONE, 0
    else:
        yield *head, Form.VALUE, value
