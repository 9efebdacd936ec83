"""The geometry of a grid. Cells are numbered by rows from `a1`; directions run clockwise from north."""

from collections.abc import Iterator
from dataclasses import dataclass

from rulecheck.machine.words import cell_name

_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))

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
        return [self._run(x + dx, y + dy, dx, dy) for x, y in self.points for dx, dy in _STEPS]

    def lines(self, length: int) -> tuple[tuple[int, ...], ...]:
        ways = ((1, 0), (-1, 1), (0, 1), (1, 1))
        runs = (self._run(x, y, dx, dy)[:length] for x, y in self.points for dx, dy in ways)
        return tuple(dict.fromkeys(run for run in runs if len(run) == length))

    def placements(self, picture: list[list[str]], turned: bool, mirrored: bool) -> list[Placement]:
        """Each different way that the picture, drawn facing north, fits on the board."""
        found: dict[object, Placement] = {}
        views = list(_views(picture, turned, mirrored))
        for x, y in self.points:
            for facing, marks in views:
                cells = [(letter, self.cell(x + dx, y + dy)) for letter, dx, dy in marks]
                if all(cell is not None for _, cell in cells):
                    letters = {
                        letter: tuple(sorted(c for mark, c in cells if mark == letter and c is not None))
                        for letter, _ in cells
                    }
                    found.setdefault(frozenset(letters.items()), (facing, letters))
        return list(found.values())

    def _run(self, x: int, y: int, dx: int, dy: int) -> tuple[int, ...]:
        cells = []
        while (cell := self.cell(x, y)) is not None:
            cells.append(cell)
            x, y = x + dx, y + dy
        return tuple(cells)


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
