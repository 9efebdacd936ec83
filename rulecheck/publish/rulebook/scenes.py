"""Pictures the table at moments of an example: its boards, and whatever else has a part in it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from markupsafe import Markup

from rulecheck.lowering.components import Components
from rulecheck.machine.evaluate import contents
from rulecheck.machine.program import LOST, PLAYING, TIED, Machine
from rulecheck.machine.storage import Table, Use, Zone
from rulecheck.meaning.game import Game
from rulecheck.publish.english.grammar import several
from rulecheck.publish.english.naming import piece_noun
from rulecheck.publish.rulebook.board_scenes import BoardScene
from rulecheck.publish.rulebook.pictures import chips
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.publish.text.variants import tell_value, variants
from rulecheck.python.engine import Position
from rulecheck.value_types import BOOL, PLAYER, many

_MOST_PIECES = 14
_MOST_THINGS = 60


@dataclass(frozen=True)
class Thing:
    name: str
    shown: Markup
    is_changed: bool
    seat: int
    """-1 if it belongs to nobody."""
    place: tuple[str, tuple[int, ...]] | None
    """Its zone or state and its indices, if `shown` tells the whole of it."""


@dataclass
class Picture:
    boards: list[Markup]
    seats: dict[Markup, list[Thing]] = field(default_factory=dict)
    """By owner. What belongs to nobody is under the empty name."""
    result: Markup = field(default_factory=Markup)

    def shows(self, name: str, indices: tuple[int, ...]) -> bool:
        return any(thing.place == (name, indices) for things in self.seats.values() for thing in things)


class Scene:
    def __init__(
        self,
        game: Game,
        machine: Machine,
        moments: Sequence[Position],
        start: Position = (),
        topics: Container[str] = (),
        left_out: Container[str] = (),
    ) -> None:
        """Only what differs from `start` at some moment is shown, apart from the boards.

        A board's lesser layers are drawn if the first moment has them, or they are among the `topics`.
        """
        self._game, self._machine, self._moments = game, machine, moments
        self._start = start or moments[0]
        self.parts: Components = variants(game).parts(machine.settings)
        self._states = [
            table for table in machine.tables if table.use is Use.STATE and table.name in game.symbols
        ]
        self._states = [table for table in self._states if table.name not in left_out]
        self._states.sort(key=lambda table: list(game.symbols).index(table.name))
        self.boards = {
            name: BoardScene(self.parts, name, self._states, moments, self._start, topics)
            for name, kind in game.kinds.items()
            if kind.is_board
        }

    def picture(self, moment: int) -> Picture:
        picture = Picture([board.figure(moment) for board in self.boards.values() if board.has_a_part])
        drawn = {table for board in self.boards.values() for table in board.tables}
        for thing in sorted(islice(self._things(moment, drawn), _MOST_THINGS), key=lambda thing: thing.seat):
            owner = chips(self.parts, thing.seat, PLAYER) if thing.seat >= 0 else Markup()
            picture.seats.setdefault(owner, []).append(thing)
        slots = self._moments[moment]
        if (ending := slots[self._machine.ending.base]) != PLAYING:
            winners = Markup("Won by ") + chips(self.parts, slots[self._machine.winners.base], many(PLAYER))
            picture.result = {TIED: text("The game is a tie"), LOST: text("Everybody loses")}.get(
                ending, winners
            )
        return picture

    def _things(self, moment: int, drawn: set[Table]) -> Iterator[Thing]:
        slots, earlier = self._moments[moment], self._moments[max(0, moment - 1)]
        for zone in sorted(self._machine.zones, key=lambda zone: list(self._game.symbols).index(zone.name)):
            for row, index in enumerate(zone.sizes.indices):
                if zone.cards:
                    yield from self._copies(zone, row, slots, earlier)
                elif any(map(self._varies, zone.count_slots(row))):
                    pieces = contents(zone, [row], slots)
                    shown = chips(self.parts, pieces, many(zone.piece.type)) if pieces else text("empty")
                    thing = self._thing(zone.sizes, index, shown, pieces != contents(zone, [row], earlier))
                    if len(pieces) > _MOST_PIECES:
                        count = several(str(len(pieces)), piece_noun(self._game, zone.piece.type))
                        thing = replace(thing, shown=text(count), place=None)
                    yield thing
        for table in (table for table in self._states if table not in drawn):
            for slot, index in zip(table.slots, table.indices, strict=True):
                if self._varies(slot):
                    shown = chips(self.parts, slots[slot], table.type)
                    yield self._thing(table, index, shown, slots[slot] != earlier[slot])

    def _copies(self, zone: Zone, row: int, slots: Position, earlier: Position) -> Iterator[Thing]:
        """Each with its place, and whatever of its state is not blank."""
        assert zone.cards
        room = zone.cards.size // zone.rows
        places = range(row * room, (row + 1) * room)
        own = [table.base + place for table in zone.place_tables for place in places]
        if not any(map(self._varies, own)):
            return
        shown = []
        for number, place in enumerate(places, 1):
            if (card := slots[zone.cards.base + place]) in zone.kinds:
                facts = filter(None, (self._state(table, place, slots) for table in zone.fields))
                told = text(", ".join([f"place {number}", *facts]))
                chip = chips(self.parts, card, zone.piece.type)
                shown.append(Markup('<div>{} <span class="rb-see">{}</span></div>').format(chip, told))
        is_changed = any(slots[slot] != earlier[slot] for slot in own)
        index = list(zone.sizes.indices)[row]
        yield self._thing(zone.sizes, index, Markup().join(shown) or text("empty"), is_changed)

    def _state(self, field: Table, place: int, slots: Position) -> str:
        value, name = slots[field.base + place], words_of(field.name.rpartition(".")[2])
        told = tell_value(self.parts, value, field.type)
        if told in ("0", "no", "none") and value == self._machine.initial[field.base + place]:
            return ""
        return f"{'' if value else 'not '}{name}" if field.type == BOOL else f"{name} {told}"

    def _thing(self, table: Table, index: tuple[int, ...], shown: Markup, is_changed: bool) -> Thing:
        places = [(value, axis.type) for value, axis in zip(index, table.axes, strict=True)]
        seat = places.pop(0)[0] if places and places[0][1] == PLAYER else -1
        which = ", ".join(tell_value(self.parts, *place) for place in places)
        name = title_of(table.name) + (f" ({which})" if which else "")
        return Thing(name, shown, is_changed, seat, (table.name, index))

    def _varies(self, slot: int) -> bool:
        return any(slots[slot] != self._start[slot] for slots in self._moments)
