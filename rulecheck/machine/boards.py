"""The geometry of a grid. Cells are numbered by rows from `a1`; directions run clockwise from north."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from rulecheck.machine.words import cell_name

_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))
_WAYS = ((1, 0), (-1, 1), (0, 1), (1, 1))

Placement = tuple[int, dict[str, tuple[int, ...]]]
"""A pattern's facing, and the cells under each of its letters."""


@dataclass(frozen=True)
class Board:
    columns: int
    rows: int

    @property
    def points(self) -> list[tuple[int, int]]:
        return [(x, y) for y in range(self.rows) for x in range(self.columns)]

    @property
    def names(self) -> list[str]:
        return [cell_name(x + 1, y + 1) for x, y in self.points]

    def cell(self, x: int, y: int) -> int | None:
        return y * self.columns + x if 0 <= x < self.columns and 0 <= y < self.rows else None

    def rays(self) -> list[tuple[int, ...]]:
        """For each cell and then each direction, the cells beyond it up to the edge."""
        return self._rays

    @cached_property
    def _rays(self) -> list[tuple[int, ...]]:
        return [self._run(x + dx, y + dy, dx, dy) for x, y in self.points for dx, dy in _STEPS]

    @cached_property
    def neighbours(self) -> list[int | None]:
        """The first cell of each ray."""
        return [self.cell(x + dx, y + dy) for x, y in self.points for dx, dy in _STEPS]

    def cells_in_rays(self) -> int:
        return self.columns * self.rows * (self.columns + self.rows - 2)

    def lines(self, length: int) -> tuple[tuple[int, ...], ...]:
        runs = (
            self._run(x, y, dx, dy, length)
            for x, y in self.points
            for dx, dy in _WAYS
            if self.cell(x + dx * (length - 1), y + dy * (length - 1)) is not None
        )
        return tuple(dict.fromkeys(runs))

    def cells_in_lines(self, length: int) -> int:
        return length * sum(self._fits(abs(dx) * (length - 1), dy * (length - 1)) for dx, dy in _WAYS)

    def placements(self, picture: list[list[str]], turned: bool, mirrored: bool) -> list[Placement]:
        """Each different way that the picture, drawn facing north, fits on the board."""
        found: dict[object, Placement] = {}
        views = []
        for facing, marks in _views(picture, turned, mirrored):
            offsets: dict[str, list[int]] = {}
            for letter, dx, dy in marks:
                offsets.setdefault(letter, []).append(dy * self.columns + dx)
            views.append((facing, _reach(marks), {letter: sorted(each) for letter, each in offsets.items()}))
        for corner, (x, y) in enumerate(self.points):
            for facing, (across, up), offsets in views:
                if self.cell(x + across, y + up) is not None:
                    letters = {letter: tuple(corner + o for o in each) for letter, each in offsets.items()}
                    found.setdefault(frozenset(letters.items()), (facing, letters))
        return list(found.values())

    def cells_in_placements(self, picture: list[list[str]], turned: bool, mirrored: bool) -> int:
        return sum(len(marks) * self._fits(*_reach(marks)) for _, marks in _views(picture, turned, mirrored))

    def _fits(self, across: int, up: int) -> int:
        """From how many cells one can go so far east and north."""
        return max(0, self.columns - across) * max(0, self.rows - up)

    def _run(self, x: int, y: int, dx: int, dy: int, most: int | None = None) -> tuple[int, ...]:
        cells: list[int] = []
        while len(cells) != most and (cell := self.cell(x, y)) is not None:
            cells.append(cell)
            x, y = x + dx, y + dy
        return tuple(cells)


def _reach(marks: list[tuple[str, int, int]]) -> tuple[int, int]:
    return max(x for _, x, _ in marks), max(y for _, _, y in marks)


def _views(
    picture: list[list[str]], turned: bool, mirrored: bool
) -> Iterator[tuple[int, list[tuple[str, int, int]]]]:
    for side in (1, -1) if mirrored else (1,):
        marks = [
            (word, side * x, -y) for y, row in enumerate(picture) for x, word in enumerate(row) if word != "."
        ]
        for facing in range(4 if turned else 1):
            left, bottom = min(x for _, x, _ in marks), min(y for _, _, y in marks)
            yield facing, [(word, x - left, y - bottom) for word, x, y in marks]
            marks = [(word, y, -x) for word, x, y in marks]
