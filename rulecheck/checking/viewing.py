"""Puts what a player sees into the game's words."""

from dataclasses import dataclass, replace
from typing import Any

from rulecheck.checking.narration import tell_move, telling_of
from rulecheck.machine.runtime import copies
from rulecheck.machine.storage import Table, Use
from rulecheck.python.engine import Engine, Position
from rulecheck.search.views import UNSEEN, Outlook, Pick, Sights, Step, Thing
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


def entries(engine: Engine, sights: Sights, values: tuple[Any, ...]) -> list[Entry]:
    words, found = engine.machine.words, []
    seen = {(thing.table, thing.index): value for thing, value in zip(sights.things, values, strict=True)}
    zones = {zone.counts: zone for zone in engine.machine.zones}
    for (table, index), slots in seen.items():
        if zone := zones.get(table):
            name, type, size = (
                words.entry(zone.sizes, index),
                many(zone.piece.type),
                seen[zone.sizes, index][0],
            )
            pieces = None if slots is None else copies(zone.kinds, slots)
            value = [UNSEEN] * size if pieces is None else words.name(pieces, type)
            shown = f"{size} face down" if pieces is None and size else words.show(pieces or (), type)
            found.append(Entry(table, index, name, value, shown))
        elif table.use is Use.STATE:
            value = UNSEEN if slots is None else words.name(slots[0], table.type)
            shown = "hidden" if slots is None else words.show(slots[0], table.type)
            found.append(Entry(table, index, words.entry(table, index), value, shown))
    return found


def everything(things: list[Thing], position: Position) -> tuple[Any, ...]:
    return tuple(position[thing.slots] for thing in things)


class Onlooker:
    """Follows a play from one seat."""

    def __init__(self, engine: Engine, sights: Sights, seat: int) -> None:
        self._engine, self._sights = engine, sights
        self.outlook: Outlook = sights.before_play(seat)
        self.story: list[str] = []
        """A sentence for each thing that this player has noticed."""

    def follow(self, step: Step) -> None:
        self.outlook, noticed = self._sights.follow(self.outlook, step)
        self.story += filter(None, (self._tell(sight, step) for sight in noticed))

    def _tell(self, sight: Any, step: Step) -> str:
        engine, words = self._engine, self._engine.machine.words
        if isinstance(sight, Pick):
            assert sight.step.before
            move = tell_move(engine, sight.step.before, sight.step.pick)
            if sight.value == UNSEEN:
                # The sentence for a real pick would show whether it was a refusal.
                move = replace(move, shown="(hidden)", telling=telling_of(engine, sight.step.before, True))
            told = str(move)
            return told if sight.step is step else f"now shown: {told}"
        if sight[0] != "reveal":
            return ""
        reveal, value, shown = engine.machine.reveals[sight[1]], sight[2], dict(sight[3])
        if not shown:
            is_table = isinstance(value, tuple) and reveal.type.form != "many"
            type = reveal.table.type if reveal.table else reveal.type
            type = many(type) if is_table else type
            return f"revealed: {reveal.label} = {words.show(value, type)}"
        things = self._sights.things
        values = tuple(shown.get(place, step.after[thing.slots]) for place, thing in enumerate(things))
        wanted = {(things[place].table, things[place].index) for place in shown}
        parts = (
            f"{e.name} = {e.shown}"
            for e in entries(engine, self._sights, values)
            if (e.table, e.index) in wanted
        )
        return f"revealed: {', '.join(parts)}"
