"""Follows a play from one seat, by the events that the machine says it is told of."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, assert_never

from rulecheck.knowledge import notices
from rulecheck.knowledge.dependence import Dependence
from rulecheck.knowledge.notices import Asked, BagSeen, Notice
from rulecheck.machine import events
from rulecheck.machine.program import Machine
from rulecheck.machine.runtime import Fault, Items, Log, unordered
from rulecheck.machine.shapes import Value, scalar
from rulecheck.machine.storage import Table, Use, Zone
from rulecheck.python.engine import Engine, Position, name_key

UNSEEN = "?"
Picture = tuple[Any, ...]
"""For each thing, its slots, or None if it is out of view. In an order, a shuffled piece is None."""


@dataclass(frozen=True)
class Thing:
    """What is seen or hidden as a whole: an entry of a table, or the contents, size or order of a bag."""

    table: Table
    index: int
    slots: slice
    zone: Zone | None

    def is_seen_by(self, seat: int, teammates: Items = ()) -> bool:
        viewers = (seat, *teammates) if self.table.is_shared_with_team else (seat,)
        return self.table.audiences is None or any(s in self.table.audiences[self.index] for s in viewers)

    def read(self, position: Position) -> Items:
        if self.table.use is Use.ORDER and self.zone:
            return tuple(entry if entry in self.zone.kinds else None for entry in position[self.slots.start])
        return position[self.slots]


def things_of(machine: Machine) -> Iterator[Thing]:
    zones = {table: zone for zone in machine.zones for table in (zone.counts, zone.sizes, zone.order)}
    for table in (table for table in machine.tables if table.lasting):
        zone = zones.get(table)
        width = len(zone.kinds) if zone and table is zone.counts else 1
        for index in range(zone.rows if zone else table.size):
            start = table.base + index * width
            yield Thing(table, index, slice(start, start + width), zone)


class WatchedStep(NamedTuple):
    """A step as the referee saw it."""

    events: list[Items]
    after: Position


def watched_step(engine: Engine, position: Position | None, pick: Value) -> WatchedStep:
    """With no position, starts the game. Raises `Fault` as play would."""
    log = Log()
    log.shown = []
    return WatchedStep(
        log.shown, engine.stepper.step(position, pick, log) if position else engine.stepper.start(log)
    )


@dataclass(frozen=True)
class Viewpoint:
    """Only `picture` is known to the seat. The rest is the referee's record of what it will be shown."""

    seat: int
    picture: Picture
    revealed: frozenset[int] = frozenset()
    parts: tuple[int | None, ...] = ()
    """For each `together` loop that is under way, whose part it is."""
    held_back: tuple[Notice, ...] = ()
    teammates: Items = ()

    @property
    def is_waiting(self) -> bool:
        """Whether this is another's part."""
        return bool(self.parts) and self.parts[-1] != self.seat


class ObservationModel:
    def __init__(self, engine: Engine) -> None:
        self.engine, self._machine = engine, engine.machine
        self.things = list(things_of(engine.machine))
        self.dependence = Dependence(engine.machine)
        self._seen: dict[tuple[int, Items], list[bool]] = {}
        self._events = list(engine.machine.events)
        self._places: dict[Table, list[int]] = {table: [] for table in engine.machine.tables}
        for place, thing in enumerate(self.things):
            self._places[thing.table].append(place)

    def before_play(self, seat: int) -> Viewpoint:
        return Viewpoint(seat, (None,) * len(self.things))

    def everything(self, position: Position) -> Picture:
        return tuple(thing.read(position) for thing in self.things)

    def place(self, table: Table, row: int) -> int:
        return self._places[table][row]

    def follow(self, view: Viewpoint, step: WatchedStep) -> tuple[Viewpoint, tuple[Notice, ...]]:
        """Gives the new viewpoint, and what was noticed on the way."""
        noticed: list[Notice] = []
        for number, audience, values, slots in step.events:
            if view.seat in audience:
                view = self._told(view, self._events[number], values, slots, noticed)
        return view if view.parts else self._look(view, step.after), tuple(noticed)

    def asked(self, view: Viewpoint, position: Position) -> Asked | None:
        """None if the seat cannot tell who is asked."""
        try:
            seat = self.engine.seat(position)
        except Fault:
            seat = None
        if seat != view.seat:
            return None if view.is_waiting else Asked(seat)
        try:
            options = self.engine.stepper.options(position)
        except Fault:
            options = []
        names = frozenset(name_key(self.engine.name(position, pick)) for pick in options)
        return Asked(seat, self.engine.pauses[position[0]].subject, names)

    def offered(self, position: Position, options: list[Value]) -> list[Value]:
        """The options as the chooser is shown them: sorted, if their order might depend on a secret."""
        pause = self.engine.pauses[position[0]]
        is_plain = position[0] in self.dependence.plain
        if is_plain and (pause.labels or pause.items.reads.isdisjoint(self.dependence.secret)):
            return options
        if pause.labels:
            return sorted(options, key=lambda pick: self.labels.index(pause.labels[pick]))
        picks = (unordered(pick) for pick in options if pick is not None)
        ordered = sorted(picks, key=lambda pick: (len(pick) if isinstance(pick, tuple) else 0, pick))
        return ordered + [None] * (None in options)

    @cached_property
    def labels(self) -> list[str]:
        """Those of all the menus, in the order in which they are first written."""
        return list(dict.fromkeys(label for pause in self.engine.pauses.values() for label in pause.labels))

    def _in_view(self, view: Viewpoint) -> list[bool]:
        if (key := (view.seat, view.teammates)) not in self._seen:
            self._seen[key] = [thing.is_seen_by(*key) for thing in self.things]
        return self._seen[key]

    def _look(self, view: Viewpoint, slots: Position) -> Viewpoint:
        picture = [
            thing.read(slots) if is_seen else None
            for thing, is_seen in zip(self.things, self._in_view(view), strict=True)
        ]
        for place in view.revealed:
            picture[place] = slots[self.things[place].slots]
        return Viewpoint(view.seat, tuple(picture), view.revealed, view.parts, view.held_back, view.teammates)

    def _told(
        self, view: Viewpoint, event: events.Event, values: Items, slots: Position, noticed: list[Notice]
    ) -> Viewpoint:
        match event:
            case events.Picked():
                pick = self._pick(event, *values)
                if pick.seat == view.seat:
                    noticed.append(pick)
                    return view
                # How many secret steps another's part took is a secret too.
                return (
                    view
                    if view.is_waiting and not (pick.is_seen or pick.route)
                    else _notice(view, pick, noticed)
                )
            case events.Moved():
                pieces, *rows = values
                ends = (
                    _bag(zone, row) if zone else None
                    for zone, row in zip((event.origin, event.target), rows, strict=True)
                )
                return _notice(view, notices.Move(unordered(pieces), *ends), noticed) if pieces else view
            case events.Announced():
                return _notice(view, notices.Announcement(event.label, values[0], event.type), noticed)
            case events.Exposed():
                shown = {
                    place: slots[self.things[place].slots] for place in self._named(event.table, values[0])
                }
                view = self._patched(replace(view, revealed=view.revealed.union(shown)), shown)
                return _notice(view, notices.Exposure(tuple(shown.items())), noticed)
            case events.Covered():
                places = self._named(event.table, values[0])
                gone = {place: None for place in places if not self._in_view(view)[place]}
                return self._patched(replace(view, revealed=view.revealed.difference(places)), gone)
            case events.Allied():
                # Inside `together` the table stays as it was.
                return view if view.parts else replace(view, teammates=values[0])
            case events.VeilDrawn():
                return replace(view if view.parts else self._look(view, slots), parts=(*view.parts, None))
            case events.PartBegun():
                return replace(view, parts=(*view.parts[:-1], values[0]))
            case events.VeilLifted():
                is_last = len(view.parts) == 1
                noticed += view.held_back if is_last else ()
                return replace(view, parts=view.parts[:-1], held_back=() if is_last else view.held_back)
            case events.Rewritten():
                return self._patched(view, {self.place(event.table, values[0]): (values[1],)})
            case events.Adjusted():
                place, shape = self.place(event.table, values[0]), scalar(event.table.shape)
                (old,) = view.picture[place] or (shape.none,)
                return (
                    view
                    if old == shape.none
                    else self._patched(view, {place: (min(max(old + values[1], shape.low), shape.high),)})
                )
            case events.Restocked():
                return self._restocked(view, event, *values)
            case events.Narrated():
                return view
        assert_never(event)

    def _pick(
        self, event: events.Picked, seat: int, origin: int, target: int, value: Value = None
    ) -> notices.Pick:
        pause = self.engine.pauses[event.pause]
        route = tuple(
            _bag(end.zone, row) for end, row in zip(pause.route or (), (origin, target), strict=False)
        )
        pick = notices.Pick(
            None if seat < 0 else seat, route, event.pause if event.pause in self.dependence.plain else None
        )
        if not event.is_seen:
            return pick
        if event.is_declined and pause.decline:
            return replace(pick, is_seen=True, label=pause.decline.label)
        if pause.labels:
            return replace(pick, is_seen=True, label=pause.labels[value])
        value, type = notices.as_seen(value, pause.type, self._machine.words)
        return replace(pick, is_seen=True, value=value, type=type)

    def _restocked(self, view: Viewpoint, event: events.Restocked, row: int, pieces: Items) -> Viewpoint:
        zone, moved = event.zone, Counter(pieces)
        place = self.place(zone.counts, row)
        if view.picture[place] is None:
            return view
        counts = zip(zone.kinds, view.picture[place], strict=True)
        changes: dict[int, Any] = {
            place: tuple(max(0, count + event.sign * moved[kind]) for kind, count in counts)
        }
        return self._patched(view, changes | ({self.place(zone.order, row): None} if zone.order else {}))

    def _named(self, table: Table, row: int) -> list[int]:
        return self._places[table] if row < 0 else [self._places[table][row]]

    def _patched(self, view: Viewpoint, changes: dict[int, Any]) -> Viewpoint:
        """Shows a player at once what their own part has done."""
        if not view.parts or view.is_waiting:
            return view
        return replace(view, picture=tuple(changes.get(place, old) for place, old in enumerate(view.picture)))


def _bag(zone: Zone, row: int) -> BagSeen:
    return zone, None if row < 0 else row


def _notice(
    view: Viewpoint,
    notice: notices.Pick | notices.Move | notices.Announcement | notices.Exposure,
    noticed: list[Notice],
) -> Viewpoint:
    if view.is_waiting:
        return replace(view, held_back=(*view.held_back, notices.Late(notice)))
    noticed.append(notice)
    return view
