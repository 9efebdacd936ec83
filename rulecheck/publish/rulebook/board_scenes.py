"""Pictures one board at moments of an example, with the state on its places and links."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rulecheck.lowering.components import Components
from rulecheck.machine.grids import Grid
from rulecheck.machine.shapes import Value, none_of
from rulecheck.machine.storage import Table
from rulecheck.publish.drawing.boards import layout_of, link_figures
from rulecheck.publish.drawing.grids import grid_layout, is_barrier
from rulecheck.publish.drawing.layouts import Layout
from rulecheck.publish.english.places import flag_noun
from rulecheck.publish.rulebook.figures import Figure
from rulecheck.publish.rulebook.pictures import Road, Square, board, square_of, swatch
from rulecheck.publish.rulebook.pieces import look
from rulecheck.publish.text.looks import PLAIN, Look, board_colour, piece_look
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.publish.text.variants import tell_value
from rulecheck.python.engine import Position
from rulecheck.value_types import COMPASS, DIRECTION, NUMBER, PLAYER, Type

_SMALL_BOARD = 7
_MOST_COLOURS = 12
_BARE_LINK = "#8b8f99"
_NOBODYS = "#444444"
_SIGNS = "▲◆●■★"
_WINDS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_ARROWS = dict(zip(_WINDS, "↑↗→↘↓↙←↖", strict=True))


@dataclass
class _Moment:
    squares: list[Square]
    roads: dict[int, Road]
    key: list[str]


class BoardScene:
    def __init__(
        self,
        parts: Components,
        name: str,
        states: list[Table],
        moments: Sequence[Position],
        start: Position,
        topics: Container[str],
    ) -> None:
        self._parts, self._name, self._board = parts, name, parts.board(name)
        self._positions, self._start, self._topics = moments, start, topics
        self._meanings: dict[Look, str] = {}
        self._links = parts.game.links_of(name)
        # The first is drawn as the pieces on the board, and the others as signs.
        self._layers = [table for table in states if _axes(table) == [name]][: 1 + len(_SIGNS)]
        self._link_layers = [table for table in states if _axes(table) == [self._links]]
        self._tokens = [t for t in states if t.type.plain.name == name and _axes(t) in ([], [PLAYER.name])]
        self._headings = {
            layer: table for layer in self._layers[1:] for table in states if _gives_a_heading(table, layer)
        }
        self.tables = [*self._layers, *self._link_layers, *self._tokens, *self._headings.values()]

    @property
    def has_a_part(self) -> bool:
        if not self.tables:
            return False
        slots = [slot for table in (*self._tokens, *self._link_layers) for slot in table.slots]
        return (
            any(position[slot] != self._start[slot] for position in self._positions for slot in slots)
            or any(square.look or square.signs for moment in self._moments for square in moment.squares)
            or any(road.is_built for moment in self._moments for road in moment.roads.values())
        )

    def figure(self, moment: int, is_cropped: bool = True) -> Figure:
        now = self._moments[moment]
        layout = self._cropped() if is_cropped else layout_of(self._parts, self._name)
        key = [*now.key, layout.note, "(part of the board)" * (len(layout.places) < self._board.size)]
        legend = [*self._colour_key(), *((Figure(), words) for words in key if words)]
        is_wordy = any(square.is_wordy for found in self._moments for square in found.squares)
        title = "The board" if isinstance(self._board, Grid) else "The map"
        return board(
            layout,
            self._names,
            dict(enumerate(now.squares)),
            title,
            now.roads,
            is_wordy,
            legend,
            self._meanings,
        )

    def _colour_key(self) -> Iterator[tuple[Figure, str]]:
        """The colours of a map's places or links are explained if they follow one of their attributes."""
        parts = self._parts
        for kind in () if isinstance(self._board, Grid) else filter(None, [self._name, self._links]):
            colours = [board_colour(self._parts, kind, index) for index in range(len(parts.members(kind)))]
            for word, type in parts.game.kinds[kind].attributes.items():
                values = [tell_value(parts, value, type) for value in parts.attribute(kind, word)]
                pairs = dict.fromkeys(zip(colours, values, strict=True))
                is_telling = 1 < len(pairs) == len(set(colours)) == len(set(values)) < len(colours)
                if is_telling and len(pairs) <= _MOST_COLOURS and type.plain.name != self._name:
                    for colour, value in pairs:
                        yield (
                            swatch(
                                Look("", colour or (PLAIN if kind == self._name else _BARE_LINK)),
                                kind == self._name,
                            ),
                            f"{words_of(word)}: {value}",
                        )
                    break

    def _cropped(self) -> Layout:
        grid = self._board
        if not isinstance(grid, Grid) or any(grid.wraps) or max(grid.columns, grid.rows) <= _SMALL_BOARD:
            return layout_of(self._parts, self._name)
        used: set[int] = set()
        for moment in self._moments:
            used.update(cell for cell, square in enumerate(moment.squares) if not square.is_empty)
            used.update(cell for link in moment.roads for cell in grid.links[link])
        points = [grid.points[cell] for cell in used or [0]]
        columns = _around([x for x, _ in points], range(grid.columns))
        return grid_layout(grid, (columns, _around([y for _, y in points], range(grid.rows))))

    @cached_property
    def _names(self) -> list[str]:
        if isinstance(self._board, Grid):
            return self._board.names
        return [piece_look(self._parts, self._name, place).label for place in range(self._board.size)]

    @cached_property
    def _moments(self) -> list[_Moment]:
        found: list[_Moment] = []
        for position in self._positions:
            key: list[str] = []
            now = _Moment(self._squares(position, key), self._roads(position, key), key)
            earlier = found[-1] if found else now
            for square, old in zip(now.squares, earlier.squares, strict=True):
                square.is_changed = (old.look, old.tokens, old.signs) != (
                    square.look,
                    square.tokens,
                    square.signs,
                )
            for link in sorted(earlier.roads.keys() | now.roads.keys()):
                was = earlier.roads.get(link, Road(""))
                if was.told != now.roads.get(link, Road("")).told:
                    now.roads.setdefault(link, Road(was.name, is_barrier=was.is_barrier)).is_changed = True
            found.append(now)
        return found

    def _squares(self, slots: Position, key: list[str]) -> list[Square]:
        parts, squares = self._parts, [Square() for _ in range(self._board.size)]
        for table in self._layers[:1]:
            squares = [square_of(parts, slots[slot], table.type) for slot in table.slots]
            # A disc or a number does not say what it is.
            if table.type.plain.form != "named" and any(square.look for square in squares):
                key.append(f"{'discs' if table.type.form == 'bool' else 'numbers'}: {words_of(table.name)}")
        for sign, table in zip(_SIGNS, self._layers[1:], strict=False):
            told = {place: tell_value(parts, value, table.type) for place, value in _entries(table, slots)}
            if told and table in self._headings:
                self._point(table, slots, sign, squares, key)
                continue
            if not told or not (any(_entries(table, self._positions[0])) or table.name in self._topics):
                continue
            if table.type.plain == PLAYER:
                self._place_tokens(table, [(seat, place) for place, seat in _entries(table, slots)], squares)
                continue
            is_covered = any(squares[place].is_disc and squares[place].look for place in told)
            if flag_noun(parts.game, parts.game.symbols[table.name]) and not is_covered:
                for place in told:
                    squares[place].tokens.append(Look(title_of(table.name), _NOBODYS))
                continue
            # Numbers that only tell groups apart are no help when there is one group.
            is_counted = table.type.form == "number" or (
                table.type.plain.form == "number" and len({*told.values()}) > 1
            )
            key.append(f"{sign} {words_of(table.name)}")
            for place, words in told.items():
                squares[place].signs.append(sign + words * is_counted)
                squares[place].told.append(_in_words(table, words))
        for table in self._tokens:
            self._place_tokens(table, list(_entries(table, slots)), squares)
        for place, square in enumerate([] if isinstance(self._board, Grid) else squares):
            square.ground = board_colour(self._parts, self._name, place)
        return squares

    def _point(self, table: Table, slots: Position, sign: str, squares: list[Square], key: list[str]) -> None:
        """A group's number means nothing to a reader, so its pieces show its direction instead."""
        headings, name = self._headings[table], words_of(table.name)
        ways = {headings.indices[row][0]: way for row, way in _entries(headings, slots)}
        for place, group in _entries(table, slots):
            way = tell_value(self._parts, ways[group], headings.type) if group in ways else ""
            arrow = _ARROWS.get(way.replace(" ", ""), sign)
            meaning = name + f", {_in_words(headings, way)}" * bool(way)
            squares[place].signs.append(arrow)
            squares[place].told.append(meaning)
            key += [f"{arrow} {meaning}"] * (f"{arrow} {meaning}" not in key)

    def _place_tokens(
        self, table: Table, seats_and_places: list[tuple[int, int]], squares: list[Square]
    ) -> None:
        for seat, place in seats_and_places:
            owner = look(self._parts, seat, PLAYER) if table.axes else None
            squares[place].tokens.append(token := owner or Look(title_of(table.name), _NOBODYS))
            if owner:
                self._meanings[token] = f"{owner.label} ({words_of(table.name)})"

    def _roads(self, slots: Position, key: list[str]) -> dict[int, Road]:
        """All of a map's links, and those of a grid that something lies on."""
        parts, grid = self._parts, self._board if isinstance(self._board, Grid) else None
        roads = {} if grid else self._ways(key)
        for table in self._link_layers:
            name, is_line = words_of(table.name), table.type.plain.form != "number"
            is_wall = grid is not None and is_barrier(grid, table.name, self._links or "")
            for link, value in _entries(table, slots):
                road = roads.setdefault(
                    link, Road(parts.members(self._links or "")[link], is_barrier=is_wall)
                )
                words = tell_value(parts, value, table.type)
                road.told.append(_in_words(table, words))
                if is_line and not road.is_built:
                    found = look(parts, value, table.type) if table.type.plain.form == "named" else None
                    road.is_built, road.is_barrier = True, is_wall
                    road.colour = found.colour if found and found.colour != PLAIN else ""
                    road.signs += [words] if table.type.form != "bool" else []
                else:
                    road.signs.append(name if table.type.form == "bool" else words)
            if any(_entries(table, slots)):
                drawn = "numbers on links" if not is_line else "bars" if is_wall else "thick lines"
                key.append(f"{drawn}: {name}")
        return roads

    def _ways(self, key: list[str]) -> dict[int, Road]:
        assert self._links
        word, figures = link_figures(self._parts, self._links)
        key += [f"numbers on links: {words_of(word)}"] if figures else []
        roads = {}
        for link, (one, other) in enumerate(self._board.links):
            road = roads[link] = Road(f"{self._names[one]} to {self._names[other]}")
            road.colour = board_colour(self._parts, self._links, link)
            if figures:
                road.name += f" ({words_of(word)} {figures[link]})"
                road.figure = str(figures[link])
        return roads


def _axes(table: Table) -> list[str]:
    return [axis.type.name for axis in table.axes]


def _gives_a_heading(table: Table, layer: Table) -> bool:
    """Whether it has a direction for each number that the layer gives to a group of pieces."""
    is_numbering = layer.type.form == "optional" and layer.type.plain == NUMBER
    is_by_number = [axis.type for axis in table.axes] == [NUMBER]
    return is_numbering and is_by_number and table.type.plain in (DIRECTION, COMPASS)


def _entries(table: Table, slots: Position) -> Iterator[tuple[int, Value]]:
    """Those that hold something."""
    return (
        (row, slots[slot]) for row, slot in enumerate(table.slots) if not _is_blank(slots[slot], table.type)
    )


def _in_words(table: Table, value: str) -> str:
    return words_of(table.name) + ("" if table.type.form == "bool" else f" {value}")


def _is_blank(value: Value, type: Type) -> bool:
    return bool(value == none_of(type) if type.form == "optional" else type.form != "named" and value == 0)


def _around(used: list[int], whole: range) -> range:
    """The lines that are in use, with one to spare on each side."""
    start = max(0, min(min(used) - 1, len(whole) - 4))
    return whole[start : max(max(used) + 2, start + 4)]
