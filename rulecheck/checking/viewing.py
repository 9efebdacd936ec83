"""Puts what a player sees into the game's words."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, assert_never

from rulecheck.checking.narration import bag_name, sentence_for
from rulecheck.checking.places import copies_told
from rulecheck.knowledge import notices
from rulecheck.knowledge.observations import UNSEEN, ObservationModel, Picture, Thing, WatchedStep
from rulecheck.machine.runtime import copies
from rulecheck.machine.storage import Table, Use, Zone
from rulecheck.machine.words import Vocabulary
from rulecheck.value_types import many


@dataclass(frozen=True)
class Entry:
    """One thing on the table."""

    table: Table
    index: int
    name: str
    value: Any
    """As a trace would name it. For a hidden zone, `?` for each piece."""
    shown: str
    number: int | None = None
    """For state that is in view, the value as the machine has it."""


def entries(model: ObservationModel, picture: Picture) -> list[Entry]:
    found = []
    for thing, slots in zip(model.things, picture, strict=True):
        if thing.table.use in (Use.STATE, Use.COUNTS):
            size = picture[model.place(thing.zone.sizes, thing.index)][0] if thing.zone else 0
            found.append(_entry(model.engine.machine.words, thing, slots, size))
    return found


def piles(model: ObservationModel, picture: Picture) -> dict[str, list[Any]]:
    """Each pile whose order is in view, from the top down."""
    words = model.engine.machine.words
    return {
        words.entry(thing.table, thing.index): [
            UNSEEN if piece is None else words.name(piece, thing.zone.piece.type) for piece in order
        ]
        for thing, order in zip(model.things, picture, strict=True)
        if thing.zone and thing.table is thing.zone.order and order is not None
    }


def _entry(words: Vocabulary, thing: Thing, slots: Any, size: int) -> Entry:
    name = words.entry(thing.zone.sizes if thing.zone else thing.table, thing.index)
    if slots is None and thing.zone:
        return Entry(thing.table, thing.index, name, [UNSEEN] * size, f"{size} face down" if size else "[]")
    if slots is None:
        return Entry(thing.table, thing.index, name, UNSEEN, "hidden")
    value, type = (
        (copies(thing.zone.kinds, slots), many(thing.zone.piece.type))
        if thing.zone
        else (slots[0], thing.table.type)
    )
    return Entry(
        thing.table,
        thing.index,
        name,
        words.name(value, type),
        words.show(value, type),
        None if thing.zone else slots[0],
    )


class Onlooker:
    """Follows a play from one seat."""

    def __init__(self, model: ObservationModel, seat: int) -> None:
        self._model, self._machine, self._words = model, model.engine.machine, model.engine.machine.words
        self.view = model.before_play(seat)
        self.story: list[str] = []
        """A sentence for each thing that this player has noticed."""
        self._homes = {table: zone for zone in self._machine.zones for table in zone.place_tables}

    def follow(self, step: WatchedStep) -> None:
        self.view, noticed = self._model.follow(self.view, step)
        for (zone, is_late), run in groupby(noticed, self._places_shown):
            if not zone:
                self.story += map(self._tell, run)
            elif shown := self._copies_shown(zone, notices.on_time(run)):
                self.story.append(f"{'now shown: ' * is_late}revealed in {zone.name}: {shown}")

    def _places_shown(self, notice: notices.Notice) -> tuple[Zone | None, bool]:
        """If it reveals some of a zone's places, which come entry by entry: that zone, and if it is late."""
        (inner,) = notices.on_time([notice])
        shown = inner.shown if isinstance(inner, notices.Exposure) else ()
        zone = self._homes.get(self._model.things[shown[0][0]].table) if shown else None
        return zone, inner is not notice

    def _copies_shown(self, zone: Zone, exposures: list[notices.Notice]) -> str:
        shown = {
            place: slots[0]
            for exposure in exposures
            if isinstance(exposure, notices.Exposure)
            for place, slots in exposure.shown
        }
        told = copies_told(self._words, zone, lambda table, row: shown.get(self._model.place(table, row)))
        return "; ".join(told)

    def _tell(self, notice: notices.Notice) -> str:
        match notice:
            case notices.Late():
                return f"now shown: {self._tell(notice.notice)}"
            case notices.Pick():
                return self._pick(notice)
            case notices.Move():
                return self._move(notice)
            case notices.Announcement():
                return f"revealed: {notice.label} = {self._words.show(notice.value, notice.type)}"
            case notices.Exposure():
                shown = (
                    _entry(self._words, self._model.things[place], slots, 0) for place, slots in notice.shown
                )
                return f"revealed: {', '.join(f'{entry.name} = {entry.shown}' for entry in shown)}"
        assert_never(notice)

    def _pick(self, pick: notices.Pick) -> str:
        subject = (
            ""
            if pick.pause is None or pick.label is not None
            else self._model.engine.pauses[pick.pause].subject
        )
        if pick.label is not None:
            shown = f'"{pick.label}"'
        else:
            shown = (
                "(hidden)"
                if not pick.is_seen
                else "none"
                if pick.value is None
                else self._words.show(pick.value, pick.type)
            )
        ends = [bag_name(self._machine, *end) for end in pick.route]
        return sentence_for(pick.seat, ends, subject).replace("{}", shown, 1)

    def _move(self, move: notices.Move) -> str:
        ends = {word: end for word, end in (("from", move.origin), ("to", move.target)) if end}
        verb = "moved" if len(ends) == 2 else "added" if move.target else "removed"
        way = " ".join(f"{word} {bag_name(self._machine, *end)}" for word, end in ends.items())
        type = next(iter(ends.values()))[0].piece.type
        return f"{verb} {way}: {', '.join(self._words.show(piece, type) for piece in move.pieces)}"
