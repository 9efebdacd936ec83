"""Pictures the table at moments of a play: its boards, and whatever else has a part in it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from math import inf

from markupsafe import Markup

from rulecheck.lowering.components import Components
from rulecheck.machine.evaluate import contents
from rulecheck.machine.program import LOST, PLAYING, TIED, Machine
from rulecheck.machine.storage import Table, Use, Zone
from rulecheck.meaning.game import Game
from rulecheck.publish.english.bookkeeping import is_unlisted
from rulecheck.publish.english.grammar import several
from rulecheck.publish.english.naming import piece_noun
from rulecheck.publish.rulebook.board_scenes import BoardScene
from rulecheck.publish.rulebook.figures import (
    CHANGED,
    LINE,
    PANEL,
    QUIET,
    WIDTH,
    Figure,
    boxed,
    column,
    image,
    row,
    words,
)
from rulecheck.publish.rulebook.pieces import chip, pieces, pile
from rulecheck.publish.text.looks import PLAIN, Look, piece_look
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.publish.text.variants import tell_value, variants
from rulecheck.python.engine import Position
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER, many

_MOST_PIECES = 14
_MOST_THINGS = 60
_MOST_ENTRIES = 12
_ROOM = WIDTH - 12
LYING = {
    n.Visibility.PUBLIC: "face up",
    n.Visibility.HIDDEN: "face down",
    n.Visibility.OWNER: "seen only by its owner",
    n.Visibility.TEAM: "seen only by its owner's team",
    n.Visibility.OTHERS: "seen by all but its owner",
}

Place = tuple[str, tuple[int, ...]]
"""A zone or state, and its indices."""


@dataclass(frozen=True)
class Thing:
    name: str
    shown: list[Figure]
    is_changed: bool
    seat: int
    """-1 if it belongs to nobody."""
    places: list[Place]
    """Those of which `shown` tells the whole."""

    @property
    def figure(self) -> Figure:
        name = words(self.name, 10.5, _ROOM, CHANGED if self.is_changed else QUIET, self.is_changed)
        return column([name, row(self.shown, 2, _ROOM, is_centred=True, joiner=", ")], 1, joiner=": ")


@dataclass
class Picture:
    figures: list[Figure]
    places: set[Place] = field(default_factory=set)
    """Those that it shows in full."""

    def images(self, name: str) -> Markup:
        """A wide board is a picture by itself, so that the rest does not shrink with it."""
        runs = groupby(filter(None, self.figures), lambda figure: figure.width > 1.2 * WIDTH)
        return Markup().join(image(column(run, 5), name) for _, run in runs)


class Scene:
    def __init__(
        self,
        game: Game,
        machine: Machine,
        moments: Sequence[Position],
        start: Position = (),
        topics: Container[str] = (),
        left_out: Container[str] = (),
        face_down: Container[str] = (),
    ) -> None:
        """Only what differs from `start` at some moment is shown, apart from the boards.

        A board's lesser layers are drawn if the first moment has them, or they are among the `topics`.
        Hidden things are shown too, apart from the zones that are to stay `face_down`.
        """
        self._game, self._machine, self._moments = game, machine, moments
        self._start, self._topics, self._face_down = start or moments[0], topics, face_down
        self.parts: Components = variants(game).parts(machine.settings)
        order = [name for name in game.symbols if name not in left_out and is_listed(game, name)]
        states = {table.name: table for table in machine.tables if table.use is Use.STATE and table.lasting}
        zones = {zone.name: zone for zone in machine.zones}
        self.states = [states[name] for name in order if name in states]
        self.zones = [zones[name] for name in order if name in zones]
        self.boards = {
            name: BoardScene(self.parts, name, self.states, moments, self._start, topics)
            for name, kind in game.kinds.items()
            if kind.is_board
        }
        self._drawn = {table for board in self.boards.values() for table in board.tables}

    def picture(self, moment: int, title: str, tallest_board: float = inf) -> Picture:
        boards = [board.figure(moment) for board in self.boards.values() if board.has_a_part]
        things = list(islice(self._things(moment), _MOST_THINGS))
        result = words(self.result(self._moments[moment]), 13, WIDTH, is_bold=True)
        figures = [*(board for board in boards if board.height <= tallest_board), self._seats(things)]
        figures = list(filter(None, [*figures, result]))
        figures[:1] = [
            column([words(title, 13, is_bold=True).telling(f"{title}."), f], 3) for f in figures[:1]
        ]
        return Picture(figures, {place for thing in things for place in thing.places})

    def whole_table(self, spent: Container[str]) -> Picture:
        """The first moment, as an onlooker sees it. The `spent` zones have no more use, if they are empty."""
        slots = self._moments[0]
        zones = (z for z in self.zones if z.name not in spent or any(slots[s] for s in z.sizes.slots))
        things = [thing for zone in zones for thing in self._as_they_lie(zone, slots)]
        for table in self.states:
            if table not in self._drawn and table.audiences is None and self._is_on_show(table, slots):
                things += self._values(table, slots, slots, table.slots)
        boards = [board.figure(0, is_cropped=False) for board in self.boards.values()]
        return Picture([*boards, self._seats(things[:_MOST_THINGS])])

    def has_moves(self) -> bool:
        return any(self._varies(slot) for zone in self.zones for slot in zone.counts.slots)

    def is_still(self) -> bool:
        """Whether every moment looks the same, apart from the result."""
        zones = (table for zone in self.zones for table in (zone.counts, *zone.place_tables))
        slots = (slot for table in (*self.states, *zones) for slot in table.slots)
        return all(len({moment[slot] for moment in self._moments}) == 1 for slot in slots)

    def unchanged(self) -> set[str]:
        """The state, other than numbers and boards, that is the same at every moment."""
        marks = (table for table in self.states if table.type.form != "number" and table not in self._drawn)
        return {table.name for table in marks if not any(map(self._varies, table.slots))}

    def _seats(self, things: list[Thing]) -> Figure:
        """Two stand abreast, if every one is narrow enough."""
        panels = []
        for seat, own in groupby(sorted(things, key=lambda thing: thing.seat), lambda thing: thing.seat):
            owner = chip(piece_look(self.parts, PLAYER.name, seat)) if seat >= 0 else Figure()
            laid = row([owner, *(thing.figure for thing in own)], 12, _ROOM, joiner="; ")
            told = laid.told.replace("; ", ". ", bool(owner))
            panels.append(laid.telling(f"{told}."))
        half = WIDTH / 2 - 3
        is_narrow = len(panels) > 1 and all(panel.width + 12 <= half for panel in panels)
        least = (half, max(panel.height for panel in panels) + 12) if is_narrow else (WIDTH, 0)
        return row((boxed(panel, 6, PANEL, least=least, is_centred=False) for panel in panels), 5, WIDTH)

    def result(self, slots: Position) -> str:
        if (ending := slots[self._machine.ending.base]) == PLAYING:
            return ""
        winners = tell_value(self.parts, slots[self._machine.winners.base], many(PLAYER))
        return {TIED: "The game is a tie", LOST: "Everybody loses"}.get(ending, f"Won by {winners}")

    def _as_they_lie(self, zone: Zone, slots: Position) -> Iterator[Thing]:
        """The bags that share an owner stand in a row, each under its index."""
        node, axes = self._game.symbols[zone.name].node, zone.sizes.axes
        assert isinstance(node, n.Zone)
        owners = sum(axis.type == PLAYER for axis in axes[:1])
        for owner, run in groupby(enumerate(zone.sizes.indices), lambda bag: bag[1][:owners]):
            bags = [(index[owners:], contents(zone, [at], slots)) for at, index in run]
            shown = []
            for index, held in (bag for bag in bags if bag[1] or len(bags) <= _MOST_ENTRIES):
                is_open = held and node.visibility is n.Visibility.PUBLIC
                figures = self._held(zone, held) if is_open else [pile(len(held))]
                which = (
                    tell_value(self.parts, at, axis.type)
                    for at, axis in zip(index, axes[owners:], strict=True)
                )
                label, bag = words(", ".join(which), 9, 70, QUIET), row(figures, 2, _ROOM, True, ", ")
                shown += [column([label, bag], 1, True, " has ")] if index else figures
            lying = f", {LYING[node.visibility]}" * any(held for _, held in bags)
            if shown:
                yield Thing(title_of(zone.name) + lying, shown, False, owner[0] if owner else -1, [])

    def _is_on_show(self, table: Table, slots: Position) -> bool:
        """A count of 0, or a mark that nothing has set yet, is nothing to put on the table."""
        if table.type.form == "number":
            return table.size <= _MOST_THINGS and any(slots[slot] for slot in table.slots)
        is_owned = table.type.form == "named" and [axis.type for axis in table.axes] == [PLAYER]
        is_set = any(slots[slot] != self._machine.initial[slot] for slot in table.slots)
        is_assigned = is_owned and table.name in self._topics
        return table.size <= _MOST_ENTRIES and (is_set or is_assigned)

    def _values(
        self, table: Table, slots: Position, earlier: Position, wanted: Sequence[int]
    ) -> Iterator[Thing]:
        """Numbers that share an owner stand in a row, each under its index."""
        entries = [(s, index) for s, index in zip(table.slots, table.indices, strict=True) if s in wanted]
        owners = [axis.type for axis in table.axes[:1]] == [PLAYER]
        if table.type.form != "number" or len(table.axes) != 1 + owners:
            for slot, index in entries:
                shown = list(pieces(self.parts, slots[slot], table.type))
                yield self._thing(table, index, shown, slots[slot] != earlier[slot])
            return
        for owner, run in groupby(entries, lambda entry: entry[1][:-1]):
            own, shown = list(run), []
            for slot, index in own:
                label = words(tell_value(self.parts, index[-1], table.axes[-1].type), 9, 70, QUIET)
                edge = LINE if slots[slot] == earlier[slot] else CHANGED
                count = boxed(words(str(slots[slot]), 12, is_bold=True), 3, stroke=edge, least=(20, 0))
                shown.append(column([label, count], 1, is_centred=True, joiner=" has "))
            is_changed = any(slots[slot] != earlier[slot] for slot, _ in own)
            places = [(table.name, index) for _, index in own]
            yield Thing(title_of(table.name), shown, is_changed, owner[0] if owner else -1, places)

    def _is_spread(self, zone: Zone, held: tuple[int, ...]) -> bool:
        """Whether its pieces are drawn one by one. A deck that nobody sees soon becomes a pile."""
        is_deck = zone.counts.audiences is not None and not any(zone.counts.audiences)
        return zone.name not in self._face_down and len(held if is_deck else set(held)) <= _MOST_PIECES

    def _held(self, zone: Zone, held: tuple[int, ...]) -> list[Figure]:
        if self._is_spread(zone, held):
            return list(pieces(self.parts, held, many(zone.piece.type)))
        count = several(str(len(held)), piece_noun(self._game, zone.piece.type))
        return [pile(len(held), Look("", PLAIN) if zone.counts.audiences is None else None).telling(count)]

    def _things(self, moment: int) -> Iterator[Thing]:
        slots, earlier = self._moments[moment], self._moments[max(0, moment - 1)]
        for zone in self.zones:
            for at, index in enumerate(zone.sizes.indices):
                if zone.cards:
                    yield from self._copies(zone, at, slots, earlier)
                elif any(map(self._varies, zone.count_slots(at))):
                    held = contents(zone, [at], slots)
                    shown = self._held(zone, held) if held else [pile(0)]
                    is_changed = held != contents(zone, [at], earlier)
                    yield self._thing(zone.sizes, index, shown, is_changed, self._is_spread(zone, held))
        for table in (table for table in self.states if table not in self._drawn):
            varying = list(filter(self._varies, table.slots))
            is_row = table.type.form == "number" and len(table.axes) == 1 and table.axes[0].type != PLAYER
            is_whole = varying and is_row and table.size <= 2 * _MOST_ENTRIES
            yield from self._values(table, slots, earlier, table.slots if is_whole else varying)

    def _copies(self, zone: Zone, at: int, slots: Position, earlier: Position) -> Iterator[Thing]:
        """Each with its place, and whatever of its state is not blank."""
        assert zone.cards
        room = zone.cards.size // zone.rows
        places = range(at * room, (at + 1) * room)
        own = [table.base + place for table in zone.place_tables for place in places]
        if not any(map(self._varies, own)):
            return
        shown = []
        for number, place in enumerate(places, 1):
            if (card := slots[zone.cards.base + place]) in zone.kinds:
                facts = filter(None, (self._state(table, place, slots) for table in zone.fields))
                lines = [f"place {number}", *facts]
                told = words("\n".join(lines), 9.5, 90, QUIET).telling(", ".join(lines))
                shown.append(row([*pieces(self.parts, card, zone.piece.type), told], 3))
        is_changed = any(slots[slot] != earlier[slot] for slot in own)
        yield self._thing(zone.sizes, list(zone.sizes.indices)[at], shown or [pile(0)], is_changed)

    def _state(self, field: Table, place: int, slots: Position) -> str:
        value, name = slots[field.base + place], words_of(field.name.rpartition(".")[2])
        told = tell_value(self.parts, value, field.type)
        if told in ("0", "no", "none") and value == self._machine.initial[field.base + place]:
            return ""
        return f"{'' if value else 'not '}{name}" if field.type == BOOL else f"{name} {told}"

    def _thing(
        self,
        table: Table,
        index: tuple[int, ...],
        shown: list[Figure],
        is_changed: bool,
        is_whole: bool = True,
    ) -> Thing:
        places = [(value, axis.type) for value, axis in zip(index, table.axes, strict=True)]
        seat = places.pop(0)[0] if places and places[0][1] == PLAYER else -1
        which = ", ".join(tell_value(self.parts, *place) for place in places)
        name = title_of(table.name.removeprefix("is_") or table.name) + f" ({which})" * bool(which)
        return Thing(name, shown, is_changed, seat, [(table.name, index)] * is_whole)

    def _varies(self, slot: int) -> bool:
        return any(slots[slot] != self._start[slot] for slots in self._moments)


def is_listed(game: Game, name: str) -> bool:
    node = game.symbols[name].node
    return isinstance(node, n.State | n.Zone) and not is_unlisted(game, game.symbols[name])
