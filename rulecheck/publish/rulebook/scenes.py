"""Pictures the table at moments of an example: its boards, and whatever else has a part in it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from markupsafe import Markup

from rulecheck.lowering.components import Components
from rulecheck.machine.evaluate import contents
from rulecheck.machine.program import LOST, PLAYING, TIED, Machine
from rulecheck.machine.shapes import Value, none_of
from rulecheck.machine.storage import Table, Use
from rulecheck.meaning.game import Game
from rulecheck.publish.english.grammar import several
from rulecheck.publish.english.naming import piece_noun
from rulecheck.publish.rulebook.pictures import Square, board, chips, look, square_of
from rulecheck.publish.text.looks import Look
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.publish.text.variants import tell_value, variants
from rulecheck.python.engine import Position
from rulecheck.value_types import PLAYER, Type, many

_MOST_PIECES = 14
_MOST_THINGS = 60
_SMALL_BOARD = 7
_SIGNS = "▲◆●■★"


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
    ) -> None:
        """Only what differs from `start` at some moment is shown, apart from the boards.

        A board's lesser layers are drawn if the first moment has them, or they are among the `topics`.
        """
        self._topics = topics
        self._game, self._machine, self._moments = game, machine, moments
        self._start = start or moments[0]
        self.parts: Components = variants(game).parts(machine.settings)
        self._states = [
            table for table in machine.tables if table.use is Use.STATE and table.name in game.symbols
        ]
        self._states.sort(key=lambda table: list(game.symbols).index(table.name))

    def picture(self, moment: int) -> Picture:
        grids = [grid for grid in self._machine.words.grids if self._layers(grid) or self._tokens(grid)]
        picture = Picture([self.board(grid, moment) for grid in grids if self._has_a_part(grid)])
        drawn = {table for grid in grids for table in (*self._layers(grid), *self._tokens(grid))}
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

    def board(self, grid: str, moment: int, is_cropped: bool = True) -> Markup:
        size = self.parts.grid(grid)
        squares, key = self._squares(grid, moment)
        moments = [self._squares(grid, other)[0] for other in range(len(self._moments))]
        for point, earlier in moments[max(0, moment - 1)].items():
            now = squares[point]
            now.is_changed = (earlier.look, earlier.tokens) != (now.look, now.tokens)
        columns, rows = range(size.columns), range(size.rows)
        if is_cropped and max(size.columns, size.rows) > _SMALL_BOARD:
            used = [point for found in moments for point, square in found.items() if not square.is_empty]
            columns, rows = (
                _around([point[axis] for point in used], whole) for axis, whole in enumerate((columns, rows))
            )
            if len(columns) * len(rows) < len(squares):
                key.append("part of the board")
        shown = {(x, y): squares[x, y] for x in columns for y in rows}
        caption = Markup("<figcaption>{}</figcaption>").format(text(" · ".join(key))) if key else ""
        is_wordy = any(square.is_wordy for found in moments for square in found.values())
        drawing = board(columns, rows, shown, "The board", is_wordy=is_wordy)
        return Markup("<figure>{}{}</figure>").format(drawing, caption)

    def _layers(self, grid: str) -> list[Table]:
        """The first is drawn as the pieces on the board, and the others as signs."""
        return [t for t in self._states if [axis.type.name for axis in t.axes] == [grid]][: 1 + len(_SIGNS)]

    def _tokens(self, grid: str) -> list[Table]:
        on_grid = (table for table in self._states if table.type.plain.name == grid)
        return [table for table in on_grid if [axis.type for axis in table.axes] in ([], [PLAYER])]

    def _has_a_part(self, grid: str) -> bool:
        return any(
            s.look or s.signs for m in range(len(self._moments)) for s in self._squares(grid, m)[0].values()
        ) or any(self._varies(slot) for table in self._tokens(grid) for slot in table.slots)

    def _squares(self, grid: str, moment: int) -> tuple[dict[tuple[int, int], Square], list[str]]:
        slots, points, key = self._moments[moment], self.parts.grid(grid).points, []
        squares = {point: Square() for point in points}
        for depth, table in enumerate(self._layers(grid)):
            values = dict(zip(points, slots[table.base : table.base + table.size], strict=True))
            if depth == 0:
                squares = {point: square_of(self.parts, value, table.type) for point, value in values.items()}
                continue
            marked = {point: value for point, value in values.items() if not _is_blank(value, table.type)}
            is_set = any(not _is_blank(self._moments[0][slot], table.type) for slot in table.slots)
            if not marked or not (is_set or table.name in self._topics):
                continue
            told = {point: tell_value(self.parts, value, table.type) for point, value in marked.items()}
            # Numbers that only tell groups apart are no help when there is one group.
            is_counted = table.type.form == "number" or (
                table.type.plain.form == "number" and len({*told.values()}) > 1
            )
            key.append(f"{_SIGNS[depth - 1]} {words_of(table.name)}")
            for point in marked:
                squares[point].signs.append(_SIGNS[depth - 1] + told[point] * is_counted)
        for table in self._tokens(grid):
            for seat, slot in enumerate(table.slots):
                if slots[slot] != none_of(table.type):
                    owner = look(self.parts, seat, PLAYER) if table.axes else None
                    squares[points[slots[slot]]].tokens.append(owner or Look(title_of(table.name), "#444444"))
        return squares, key

    def _things(self, moment: int, drawn: set[Table]) -> Iterator[Thing]:
        slots, earlier = self._moments[moment], self._moments[max(0, moment - 1)]
        for zone in sorted(self._machine.zones, key=lambda zone: list(self._game.symbols).index(zone.name)):
            for row, index in enumerate(zone.sizes.indices):
                if any(map(self._varies, zone.count_slots(row))):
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

    def _thing(self, table: Table, index: tuple[int, ...], shown: Markup, is_changed: bool) -> Thing:
        places = [(value, axis.type) for value, axis in zip(index, table.axes, strict=True)]
        seat = places.pop(0)[0] if places and places[0][1] == PLAYER else -1
        which = ", ".join(tell_value(self.parts, *place) for place in places)
        name = title_of(table.name) + (f" ({which})" if which else "")
        return Thing(name, shown, is_changed, seat, (table.name, index))

    def _varies(self, slot: int) -> bool:
        return any(slots[slot] != self._start[slot] for slots in self._moments)


def _is_blank(value: Value, type: Type) -> bool:
    return bool(value == none_of(type) if type.form == "optional" else type.form != "named" and value == 0)


def _around(used: list[int], whole: range) -> range:
    """The lines that are in use, with one to spare on each side."""
    start = max(0, min(used, default=0) - 1)
    return whole[start : max(max(used, default=0) + 2, start + 4)]
