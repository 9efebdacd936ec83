"""Compares what a seat has seen of two plays, from a secret pick up to its own next choice."""

from collections.abc import Hashable

from rulecheck.checking.oversights.moments import Moment, Told
from rulecheck.knowledge.observations import Thing, things_of
from rulecheck.machine.events import Announced, Exposed, Moved, Picked
from rulecheck.machine.program import Machine, Pause
from rulecheck.machine.storage import Use


def is_first_answer(start: Moment, moment: Moment) -> bool:
    """Whether another seat is asked here, having looked at the table since the pick at `start`."""
    is_same_loop = bool(start.parts and moment.parts) and moment.veils == start.veils
    return moment.seat not in (None, start.seat) and not is_same_loop


class Sights:
    def __init__(self, machine: Machine) -> None:
        self._pauses = machine.pauses
        self.things = [thing for thing in things_of(machine) if thing.table.name]
        self.face_up = [thing for thing in self.things if thing.table.audiences is None]

    def telltales(self, start: Moment, ends: list[Moment]) -> list[Thing]:
        """What lies face up and differs among these plays. Nothing, if the rules mean to show the pick."""
        seat = ends[0].seat
        if seat is None or any(end.seat != seat for end in ends):
            return []
        if len({tuple(self.told(end.since(start.steps), seat)) for end in ends}) > 1:
            return []
        differing = [t for t in self.things if len({t.read(end.table) for end in ends}) > 1]
        in_view = [thing for thing in differing if thing.is_seen_by(seat)]
        pause = self._pauses[start.position[0]]
        if any(thing.table.audiences or _is_laid(pause, thing, start, ends) for thing in in_view):
            return []
        return in_view

    def told(self, moments: list[Moment], seat: int) -> list[Hashable]:
        """What the rules show a seat on purpose: reveals, open picks, and pieces that come out of hiding."""
        heard = (told for moment in moments for told in moment.told if seat in told.audience)
        return list(filter(None, map(_content, heard)))


def _content(told: Told) -> Hashable:
    match told.event:
        case Announced() | Picked(is_seen=True):
            return told.event, told.values
        case Exposed(table=table):
            return told.event, told.values, told.slots[table.base : table.slots.stop]
        case Moved(origin=origin) if origin and origin.counts.audiences:
            return told.event, told.values
    return None


def _is_laid(pause: Pause, thing: Thing, start: Moment, ends: list[Moment]) -> bool:
    """Whether the pick is a piece, and this is a bag that it has been put into."""
    kind = (pause.type.inner if pause.type.form == "many" else pause.type).plain
    if not (thing.zone and thing.table.use is Use.COUNTS and thing.zone.piece.type in (kind, *kind.parts)):
        return False
    before = thing.read(start.position)
    return any(new > old for end in ends for new, old in zip(thing.read(end.table), before, strict=True))
