"""Turns what a player has noticed into rows of numbers."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, assert_never

from rulecheck.knowledge import notices
from rulecheck.knowledge.observations import ObservationModel, Thing
from rulecheck.machine.events import Announced, Exposed
from rulecheck.machine.program import Machine, Pause
from rulecheck.machine.runtime import copies
from rulecheck.machine.shapes import Value, none_of
from rulecheck.machine.storage import Use
from rulecheck.value_types import UNKNOWN, Type, many

Row = tuple[int, ...]
COLUMNS = ("event", "source", "target", "form", "value")


class Form(IntEnum):
    VALUE = 1
    HIDDEN = 2
    NONE = 3
    DECLINED = 4
    END = 5


def question(machine: Machine, pause: Pause) -> str:
    """What is being picked, for a pause at which everybody knows that play stands."""
    rule = machine.sites[pause.site].rule
    if pause.labels:
        return f"{rule}: choose {' or '.join(pause.labels)}"
    return f"{rule}: {'choose' if pause.kind == 'choice' else pause.kind} {pause.subject}"


def _verb(kind: str, label: str | None, type: Type) -> str:
    """For a pick that may have come from any of several lines."""
    if type.form == "tuple":
        return f"{kind} in parts"
    return f'{kind} "{label}"' if label is not None else kind if type == UNKNOWN else f"{kind} {type}"


class History:
    def __init__(self, model: ObservationModel) -> None:
        self._model, self._machine = model, (machine := model.engine.machine)
        things = [thing for thing in model.things if thing.table.use in (Use.STATE, Use.COUNTS)]
        self.place_names = ["", *(f"P{seat + 1}" for seat in range(machine.players))]
        self._places = {(t.table, t.index): place for place, t in enumerate(things, len(self.place_names))}
        self.place_names += (
            machine.words.entry(t.zone.sizes if t.zone else t.table, t.index) for t in things
        )
        names = {name for number, pause in machine.pauses.items() for name in self._names(number, pause)}
        names |= {f"reveal {event.label}" for event in machine.events if isinstance(event, Announced)}
        names |= {f"reveal {event.table.name}" for event in machine.events if isinstance(event, Exposed)}
        self.event_names = ["", "move", *sorted(names)]
        self._events = {name: place for place, name in enumerate(self.event_names)}

    def rows(self, notice: notices.Notice) -> Iterator[Row]:
        match notice:
            case notices.Late():
                yield from self.rows(notice.notice)
            case notices.Pick():
                yield from self._picked(notice)
            case notices.Move():
                head = self._events["move"], self._bag(notice.origin), self._bag(notice.target)
                yield from ((*head, Form.VALUE, piece) for piece in notice.pieces)
            case notices.Announcement():
                yield from _values((self._events[f"reveal {notice.label}"], 0, 0), notice.value, notice.type)
            case notices.Exposure():
                for place, slots in notice.shown:
                    yield from self._exposed(self._model.things[place], slots)
            case _:
                assert_never(notice)

    def _names(self, number: int, pause: Pause) -> list[str]:
        if number in self._model.dependence.plain:
            return [question(self._machine, pause)]
        kind = "choose" if pause.kind == "choice" else pause.kind
        labels = [*pause.labels, *([pause.decline.label] if pause.decline else [])]
        parts = pause.type.parts if pause.type.form == "tuple" else ()
        types = [UNKNOWN] if pause.labels else [UNKNOWN, pause.type, *parts]
        return [
            *(_verb(kind, label, UNKNOWN) for label in labels),
            *(_verb(kind, None, notices.seen_type(type, self._machine.words)) for type in types),
        ]

    def _picked(self, pick: notices.Pick) -> Iterator[Row]:
        pause = None if pick.pause is None else self._model.engine.pauses[pick.pause]
        kind = "draw" if pick.route else "roll" if pick.seat is None else "choose"
        name = question(self._machine, pause) if pause else _verb(kind, pick.label, pick.type)
        head = self._events[name], 0 if pick.seat is None else pick.seat + 1, 0
        if not pick.is_seen:
            yield *head, Form.HIDDEN, 0
        elif pick.type.form == "tuple":
            for value, type in zip(pick.value, pick.type.parts, strict=True):
                event = head[0] if pause else self._events[_verb(kind, None, type.plain)]
                yield from _values((event, *head[1:]), value, type)
            yield *head, Form.END, 0
        elif pick.label is None:
            yield from [(*head, Form.NONE, 0)] if pick.value is None else _values(head, pick.value, pick.type)
        elif pause and pause.decline:
            yield *head, Form.DECLINED, 0
        else:
            yield *head, Form.VALUE, pause.labels.index(pick.label) if pause else 0
        if pick.is_seen and any(zone.counts.audiences for zone, _ in pick.route):
            yield from self.rows(notices.Move((pick.value,), *pick.route))

    def _exposed(self, thing: Thing, slots: Any) -> Iterator[Row]:
        head = self._events[f"reveal {thing.table.name}"], self._places[thing.table, thing.index], 0
        if thing.zone:
            return _values(head, copies(thing.zone.kinds, slots), many(thing.zone.piece.type))
        return _values(head, slots[0], thing.table.type)

    def _bag(self, bag: notices.BagSeen | None) -> int:
        return 0 if bag is None or bag[1] is None else self._places[bag[0].counts, bag[1]]


def _values(head: Row, value: Value, type: Type) -> Iterator[Row]:
    if isinstance(value, tuple | range):
        for item in value:
            yield from _values(head, item, type.inner)
        yield *head, Form.END, 0
    elif type.form == "optional" and value == none_of(type):
        yield *head, Form.NONE, 0
    else:
        yield *head, Form.VALUE, value
