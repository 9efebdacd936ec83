"""The geometry of a grid. Cells are numbered by rows from the bottom left, and ways as in `Compass`.

Hexes have axial coordinates, so that a step is the same change of column and row everywhere.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from rulecheck.machine.boards import Board, Link

NORTH, EAST, SOUTH, WEST, NORTHEAST, SOUTHEAST, SOUTHWEST, NORTHWEST = WAYS = range(8)
CLOCKWISE = (NORTH, NORTHEAST, EAST, SOUTHEAST, SOUTH, SOUTHWEST, WEST, NORTHWEST)
Point = tuple[int, int]
Placement = tuple[int, dict[str, tuple[int, ...]]]
"""A pattern's facing, and the cells under each of its letters."""
Marks = list[tuple[str, int, int]]

_ON_SQUARES = dict(enumerate([(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)]))
_ON_HEXES = {
    EAST: (1, 0),
    WEST: (-1, 0),
    NORTHEAST: (0, 1),
    SOUTHEAST: (1, -1),
    SOUTHWEST: (0, -1),
    NORTHWEST: (-1, 1),
}
_HEXAGON_SIDES = {
    NORTH: (0, 1),
    SOUTH: (0, -1),
    NORTHEAST: (1, 1),
    SOUTHEAST: (1, 0),
    SOUTHWEST: (-1, -1),
    NORTHWEST: (-1, 0),
}
"""A side's cells are those with the highest such mix of column and row."""


def cell_name(column: int, row: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("a") + letter) + letters
    return f"{letters}{row}"


@dataclass(frozen=True)
class Grid(Board):
    columns: int
    rows: int
    has_hexes: bool = False
    has_diagonals: bool = False
    wraps: tuple[bool, bool] = (False, False)
    is_hexagon: bool = False

    @cached_property
    def points(self) -> list[Point]:
        middle = self.columns // 2
        return [(x, y) for x, y in self._box if not self.is_hexagon or middle <= x + y <= 3 * middle]

    @property
    def size(self) -> int:
        return len(self.points)

    @property
    def names(self) -> list[str]:
        return [cell_name(x + 1, y + 1) for x, y in self.points]

    @property
    def moves(self) -> dict[int, Point]:
        """For each way that one can step, the change of column and row."""
        return _ON_HEXES if self.has_hexes else _ON_SQUARES

    @property
    def ways(self) -> tuple[int, ...]:
        """Those in which neighbours lie."""
        return tuple(self.moves)[: None if self.has_hexes or self.has_diagonals else 4]

    @cached_property
    def links(self) -> tuple[Link, ...]:
        pairs = ((cell, self.step(cell, way)) for cell in range(self.size) for way in self.ways)
        return tuple(sorted({(cell, other) for cell, other in pairs if other is not None and cell < other}))

    def cell(self, x: int, y: int) -> int | None:
        across, up = self.wraps
        return self._numbers.get((x % self.columns if across else x, y % self.rows if up else y))

    def step(self, cell: int, way: int) -> int | None:
        (x, y), move = self.points[cell], self.moves.get(way)
        return self.cell(x + move[0], y + move[1]) if move else None

    def rays(self, ways: int) -> list[tuple[int, ...]]:
        """For each cell and then each of the first few ways, the cells beyond it."""
        if ways not in self._rays:
            self._rays[ways] = [self._run(cell, way)[1:] for cell in range(self.size) for way in range(ways)]
        return self._rays[ways]

    def cells_in_rays(self, ways: int) -> int:
        """At most."""
        if not any(self.wraps):
            return self.size * (self.columns + self.rows - 2) * ways // 4
        return self.size * sum(max(len(self._run(0, way)), self.rows) for way in range(ways))

    def distance(self, across: int, up: int) -> int:
        return min(
            max(abs(x), abs(y), abs(x + y) * self.has_hexes) if len(self.ways) > 4 else abs(x) + abs(y)
            for x in _images(across, self.columns, self.wraps[0], self.rows)
            for y in _images(up, self.rows, self.wraps[1], self.columns)
        )

    @cached_property
    def sides(self) -> dict[int, tuple[int, ...]]:
        found = {}
        for way, (dx, dy) in _HEXAGON_SIDES.items() if self.is_hexagon else list(_ON_SQUARES.items())[:4]:
            furthest = max(heights := [x * dx + y * dy for x, y in self.points])
            found[way] = tuple(cell for cell, height in enumerate(heights) if height == furthest)
        return found

    def lines(self, length: int) -> tuple[tuple[int, ...], ...]:
        found: dict[frozenset[int], tuple[int, ...]] = {}
        for cell, (x, y) in enumerate(self.points):
            for way, (dx, dy) in self._line_moves:
                has_end = self.cell(x + dx * (length - 1), y + dy * (length - 1)) is not None
                if has_end and len(run := self._run(cell, way, length)) == length:
                    found.setdefault(frozenset(run), run)
        return tuple(found.values())

    @property
    def longest_line(self) -> int:
        """At most."""
        longest = max(len(self._run(0, way)) for way in self.moves) if all(self.wraps) else 0
        return max(self.columns, self.rows, longest)

    def cells_in_lines(self, length: int) -> int:
        spans = ((abs(dx) * (length - 1), dy * (length - 1)) for _, (dx, dy) in self._line_moves)
        return length * sum(self._fits(*span) for span in spans)

    def placements(self, picture: list[list[str]], turned: bool, mirrored: bool) -> list[Placement]:
        """Each different way that the picture fits on the board."""
        found: dict[object, Placement] = {}
        views = list(self._views(picture, turned, mirrored))
        for x, y in self._box:
            for facing, marks in views:
                if letters := self._laid(marks, x, y):
                    found.setdefault(frozenset(letters.items()), (facing, letters))
        return list(found.values())

    def cells_in_placements(self, picture: list[list[str]], turned: bool, mirrored: bool) -> int:
        return sum(
            len(marks) * self._fits(max(x for _, x, _ in marks), max(y for _, _, y in marks))
            for _, marks in self._views(picture, turned, mirrored)
        )

    @property
    def _box(self) -> list[Point]:
        return [(x, y) for y in range(self.rows) for x in range(self.columns)]

    @cached_property
    def _rays(self) -> dict[int, list[tuple[int, ...]]]:
        return {}

    @cached_property
    def _numbers(self) -> dict[Point, int]:
        return {point: number for number, point in enumerate(self.points)}

    @cached_property
    def _line_moves(self) -> list[tuple[int, Point]]:
        return [(way, self.moves[way]) for way in (EAST, NORTHWEST, NORTH, NORTHEAST) if way in self.moves]

    def _laid(self, marks: Marks, x: int, y: int) -> dict[str, tuple[int, ...]] | None:
        under: dict[int, str] = {}
        for letter, dx, dy in marks:
            if (cell := self.cell(x + dx, y + dy)) is None or cell in under:
                return None
            under[cell] = letter
        letters: dict[str, list[int]] = {letter: [] for letter, _, _ in marks}
        for cell in sorted(under):
            letters[under[cell]].append(cell)
        return {letter: tuple(cells) for letter, cells in letters.items()}

    def _fits(self, across: int, up: int) -> int:
        """From how many cells, at most, one can go so far east and north."""
        return max(0, self.columns - across * (not self.wraps[0])) * max(
            0, self.rows - up * (not self.wraps[1])
        )

    def _run(self, start: int, way: int, most: int | None = None) -> tuple[int, ...]:
        cells = [start]
        while len(cells) != most and (cell := self.step(cells[-1], way)) is not None and cell != start:
            cells.append(cell)
        return tuple(cells)

    def _views(self, picture: list[list[str]], turned: bool, mirrored: bool) -> Iterator[tuple[int, Marks]]:
        facings = (NORTHEAST, EAST, SOUTHEAST, SOUTHWEST, WEST, NORTHWEST) if self.has_hexes else range(4)
        drawn = [(word, x, -y) for y, row in enumerate(picture) for x, word in enumerate(row) if word != "."]
        flipped = [(word, -x, y + x * self.has_hexes) for word, x, y in drawn]
        for marks in (drawn, flipped) if mirrored else (drawn,):
            for facing in facings[: None if turned else 1]:
                left, bottom = min(x for _, x, _ in marks), min(y for _, _, y in marks)
                yield facing, [(word, x - left, y - bottom) for word, x, y in marks]
                marks = [(word, y + x * self.has_hexes, -x) for word, x, y in marks]


def _images(gap: int, length: int, wraps: bool, other_length: int) -> range:
    """The gaps that lead to the same column or row. On hexes a long gap can be part of a short way."""
    if not wraps:
        return range(gap, gap + 1)
    laps = other_length // length + 1
    return range(gap % length - laps * length, gap % length + laps * length, length)
