"""What each player sees of a play."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from rulecheck.machine.evaluate import Evaluator
from rulecheck.machine.program import BagRef, Machine, Pause, Veil
from rulecheck.machine.runtime import Items, Log, unordered
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Table, Use
from rulecheck.python.engine import Engine, Position
from rulecheck.syntax.nodes import Visibility
from rulecheck.value_types import PLAYER

UNSEEN = "?"


def has_secrets(machine: Machine) -> bool:
    """Whether anybody ever fails to see a pick. If not, all else can be worked out from the rules."""
    is_veiled = any(isinstance(action, Veil) for block in machine.blocks.values() for action in block.actions)
    return is_veiled or not all(map(is_open, machine.pauses.values()))


def is_open(pause: Pause) -> bool:
    """Whether everybody sees what is picked here, outside a `together` block."""
    shown = [place.zone.sizes.visibility is Visibility.PUBLIC for place in pause.seen_in]
    return not pause.secret and (any(shown) if pause.kind == "draw" else all(shown))


@dataclass(frozen=True)
class Thing:
    """One entry of a table, or one bag of a zone: something that is seen or hidden as a whole."""

    table: Table
    index: int
    slots: slice
    owner: int | None


def _owner(table: Table, index: int) -> int | None:
    """The seat that an entry belongs to: its first index that is a player."""
    axes = table.axes[:-1] if table.use is Use.COUNTS else table.axes
    found = None
    for axis in reversed(axes):
        index, place = divmod(index, axis.shape.count)
        found = place if axis.type == PLAYER else found
    return found


def _may_see(table: Table, owner: int | None, seat: int) -> bool:
    is_own = table.visibility is not Visibility.HIDDEN and owner == seat
    return is_own or table.use is Use.SIZES or table.visibility is Visibility.PUBLIC


@dataclass(frozen=True)
class Step:
    """A step as the referee saw it."""

    before: Position | None
    pick: Value
    events: list[Items]
    after: Position


@dataclass(frozen=True)
class Pick:
    """That a pick was made at some statement, and what it was unless it is unseen."""

    statement: int
    value: Value
    step: Step = field(compare=False)


def watched_step(engine: Engine, position: Position | None, pick: Value) -> Step:
    """With no position, starts the game. Raises `Fault` as play would."""
    log = Log()
    log.shown = []
    after = engine.stepper.step(position, pick, log) if position else engine.stepper.start(log)
    return Step(position, pick, log.shown, after)


@dataclass(frozen=True)
class Outlook:
    """What one player has in view."""

    seat: int
    values: tuple[Any, ...]
    """For each thing, its slots, or None if it is hidden."""
    revealed: frozenset[tuple[int, Any]] = frozenset()
    """Hidden things that are shown for as long as they keep these values."""
    veils: int = 0
    actor: int | None = None
    """Who last chose under the veil. What follows is seen by them alone until it lifts."""
    held_back: tuple[Hashable, ...] = ()


class Sights:
    """Works out how each step looks to each player."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._machine = engine, engine.machine
        self.things = list(self._things())
        self._seen = [
            [_may_see(thing.table, thing.owner, seat) for thing in self.things]
            for seat in range(self._machine.players)
        ]

    def before_play(self, seat: int) -> Outlook:
        return Outlook(seat, (None,) * len(self.things))

    def follow(self, outlook: Outlook, step: Step) -> tuple[Outlook, tuple[Hashable, ...]]:
        """Gives the new outlook, and what was noticed on the way: picks, moved pieces and reveals."""
        noticed: list[Hashable] = []
        earlier = step.before
        if earlier:
            chooser = self._engine.seat(earlier)
            outlook = replace(outlook, actor=chooser) if outlook.veils and chooser is not None else outlook
            pick = unordered(step.pick) if self._sees_pick(outlook.seat, earlier, step.pick) else UNSEEN
            line = self._machine.sites[self._engine.pauses[earlier[0]].site].span.start
            noticed += [Pick(line, UNSEEN, step)] if _is_blind(outlook) and pick != UNSEEN else []
            if pick == UNSEEN:
                noticed.append(Pick(line, pick, step))
            else:
                outlook = _notice(outlook, Pick(line, pick, step), noticed)
        for kind, *details in step.events:
            if kind == "moved":
                pieces, *places = details
                ends = zip(places[::2], places[1::2], strict=True)
                if any(zone is not None and self._sees_bag(outlook.seat, zone, row) for zone, row in ends):
                    outlook = _notice(outlook, ("moved", unordered(pieces), *places), noticed)
            elif kind == "reveal":
                outlook = self._reveal(outlook, details, noticed)
            else:
                drawn, slots = details
                outlook = replace(
                    self._look(outlook, earlier, slots), veils=outlook.veils + (1 if drawn else -1)
                )
                earlier = slots
                if not outlook.veils:
                    noticed += outlook.held_back
                    outlook = replace(outlook, actor=None, held_back=())
        return self._look(outlook, earlier, step.after), tuple(noticed)

    def _things(self) -> Iterator[Thing]:
        for table in self._machine.tables:
            if table.lasting and table.use is not Use.ORDER:
                width = table.axes[-1].shape.count if table.use is Use.COUNTS else 1
                for index, start in enumerate(table.slots[::width]):
                    yield Thing(table, index, slice(start, start + width), _owner(table, index))

    def _sees_bag(self, seat: int, zone: int, row: int | None) -> bool:
        counts = self._machine.zones[zone].counts
        return _may_see(counts, None if row is None else _owner(counts, row), seat)

    def _sees_pick(self, seat: int, position: Position, pick: Value) -> bool:
        pause = self._engine.pauses[position[0]]
        if self._engine.seat(position) == seat or pause.secret:
            return self._engine.seat(position) == seat

        def sees(place: BagRef) -> bool:
            row = Evaluator(position).value(place.row) if place.row and not place.row.can_fault else None
            return _may_see(place.zone.counts, None if row is None else _owner(place.zone.counts, row), seat)

        return pick is None or (any if pause.kind == "draw" else all)(map(sees, pause.seen_in))

    def _reveal(self, outlook: Outlook, details: list[Any], noticed: list[Hashable]) -> Outlook:
        number, index, value, audience, slots = details
        table = self._machine.reveals[number].table
        if outlook.seat not in audience:
            return outlook
        table = next((zone.counts for zone in self._machine.zones if zone.sizes is table), table)
        shown = tuple(
            (place, slots[thing.slots])
            for place, thing in enumerate(self.things)
            if thing.table is table and index in (None, thing.index)
        )
        if table and not table.lasting:
            value = slots[table.base : table.slots.stop] if index is None else slots[table.base + index]
        outlook = replace(outlook, revealed=outlook.revealed.union(shown))
        return _notice(outlook, ("reveal", number, value, shown), noticed)

    def _look(self, outlook: Outlook, earlier: Position | None, slots: Position) -> Outlook:
        """Take in how things now stand. Under a veil, only the changes of one's own making show."""
        if _is_blind(outlook):
            return outlook
        revealed = frozenset(
            (n, value) for n, value in outlook.revealed if slots[self.things[n].slots] == value
        )
        shown = {place for place, _ in revealed}
        values = [
            slots[thing.slots] if is_seen or place in shown else None
            for place, (thing, is_seen) in enumerate(zip(self.things, self._seen[outlook.seat], strict=True))
        ]
        if outlook.veils and earlier:
            for place, thing in enumerate(self.things):
                if slots[thing.slots] == earlier[thing.slots] and place not in shown:
                    values[place] = outlook.values[place]
        return replace(outlook, values=tuple(values), revealed=revealed)


def _is_blind(outlook: Outlook) -> bool:
    return outlook.veils > 0 and outlook.actor not in (None, outlook.seat)


def _notice(outlook: Outlook, sight: Hashable, noticed: list[Hashable]) -> Outlook:
    if _is_blind(outlook):
        return replace(outlook, held_back=(*outlook.held_back, sight))
    noticed.append(sight)
    return outlook
