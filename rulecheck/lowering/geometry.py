"""A game's boards in one configuration, with the links and patterns that lie on them."""

from functools import cache
from itertools import chain
from typing import Protocol

from rulecheck.diagnostics import Code, error
from rulecheck.lowering.limits import require_few_cells
from rulecheck.machine.boards import Board, Map
from rulecheck.machine.grids import Grid, Placement
from rulecheck.machine.shapes import Value
from rulecheck.machine.words import Vocabulary
from rulecheck.meaning.boards import end_attributes
from rulecheck.meaning.game import Game
from rulecheck.meaning.pictures import picture_words
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER

MOST_CELLS = 2_500
_LONGEST_SIDE = 29


class Constants(Protocol):
    def value(self, node: n.Expr, wanted: n.TypeExpr | None = None) -> Value: ...

    def number(self, node: n.Expr, low: int, high: int, what: str) -> int: ...


class Geometry:
    def __init__(self, game: Game, words: Vocabulary, constants: Constants) -> None:
        self._game, self._words, self._constants = game, words, constants
        self._placements = cache(self._place)

    def board(self, name: str) -> Board:
        node = self._game.kinds[name].node
        if not isinstance(node, n.Members):
            return self.grid(name)
        if name not in self._words.maps:
            self._words.maps[name] = self._map(node)
        return self._words.maps[name]

    def grid(self, name: str) -> Grid:
        node = self._game.kinds[name].node
        assert isinstance(node, n.Grid)
        if name not in self._words.grids:
            self._words.grids[name] = self._grid(node)
        return self._words.grids[name]

    def names(self, node: n.Grid | n.Links | n.Pattern) -> list[str]:
        if isinstance(node, n.Grid):
            return self.grid(node.name.word).names
        cells = (grid := self.grid(node.grid.word)).names
        if isinstance(node, n.Links):
            self._words.links[node.name.word] = node.grid.word
            return [f"{cells[one]}-{cells[other]}" for one, other in grid.links]
        return [
            f"{node.name.word}({', '.join(' '.join(cells[c] for c in group) for group in letters.values())})"
            for _, letters in self._placements(node)
        ]

    def attribute(self, node: n.Grid | n.Links | n.Pattern, word: str) -> tuple[Value, ...]:
        if isinstance(node, n.Grid):
            return tuple(point[word == "row"] + 1 for point in self.grid(node.name.word).points)
        if isinstance(node, n.Links):
            return self.grid(node.grid.word).links
        placements = self._placements(node)
        if word == "facing":
            return tuple(facing for facing, _ in placements)
        if word == "cells":
            return tuple(tuple(sorted(chain(*letters.values()))) for _, letters in placements)
        is_single = self._game.kinds[node.name.word].attributes[word].form != "many"
        return tuple(letters[word][0] if is_single else letters[word] for _, letters in placements)

    def _grid(self, node: n.Grid) -> Grid:
        number = self._constants.number
        if node.rows is None:
            width = 2 * number(node.columns, 1, _LONGEST_SIDE, "the side of a hexagon") - 1
            return Grid(width, width, has_hexes=True, is_hexagon=True)
        columns, what = number(node.columns, 1, 500, "the number of columns"), "the number of rows"
        if self._constants.value(node.rows) * columns > MOST_CELLS:
            what = f"a grid has at most {MOST_CELLS:,} cells, so {what}"
        rows = number(node.rows, 1, MOST_CELLS // columns, what)
        return Grid(columns, rows, node.cells == "hexagonal", node.cells == "diagonals", node.wraps)

    def _map(self, node: n.Members) -> Map:
        assert node.linked_by
        links, name = self._game.kinds[node.linked_by.word].node, node.name.word
        assert isinstance(links, n.Members)
        self._words.links[links.name.word], columns, ends = name, end_attributes(links, name), []
        for row in links.rows:
            one, other = (self._constants.value(row.values[c], links.attributes[c].type) for c in columns)
            if one == other:
                message = (
                    f"`{row.name.word}` leads nowhere: both of its ends are `{node.rows[one].name.word}`"
                )
                raise error(Code.BAD_CONSTANT, row.span, message, "name two different places")
            ends.append((one, other))
        return Map(tuple(self._point(node, row) for row in node.rows), tuple(ends))

    def _point(self, node: n.Members, row: n.Row) -> tuple[float, float] | None:
        attributes = self._game.kinds[node.name.word].attributes
        if attributes.get("x") == attributes.get("y") == NUMBER:
            x, y = (self._constants.value(row.values[list(attributes).index(word)]) for word in "xy")
            return x, y
        return row.point

    def _place(self, node: n.Pattern) -> list[Placement]:
        picture = [[word.word for word in row] for row in picture_words(node, node.rows)]
        grid, drawing = self.grid(node.grid.word), (picture, node.turned, node.mirrored)
        what = f"the places where `{node.name.word}` fits"
        require_few_cells(grid.cells_in_placements(*drawing), node.name.span, what)
        return grid.placements(*drawing)
