"""Lays out rows of words, and tells the padding that lines up a table from spaces that strayed in."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

_FURTHEST_NEIGHBOUR = 3
"""How many rows apart two entries of one column may be, so that an odd row does not split a table."""


@dataclass(eq=False)
class Cell:
    text: str
    kind: str
    usual_gap: int
    gap: int
    written_column: int
    column: int = 0


@dataclass(eq=False)
class Row:
    indent: int
    cells: list[Cell] = field(default_factory=list)
    anchor: Cell | None = None
    """A cell of an earlier row. If there is one, `indent` counts from its column."""

    def __str__(self) -> str:
        margin = " " * self.cells[0].column if self.cells else ""
        return margin + "".join(" " * cell.gap + cell.text for cell in self.cells)


def width(text: str) -> int:
    """How many columns an editor gives the text."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.category(c) in ("Mn", "Cf") else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def settle(rows: list[Row]) -> None:
    """Give each cell its column. Only padding that lines a cell up with those of nearby rows stays."""
    while True:
        _place(rows)
        aligned = set(_aligned([row for row in rows if len(row.cells) > 1]))
        # Closing a gap moves the rest of its row, so the gaps further along are judged afterwards.
        strays = [
            next((cell for cell in row.cells if cell.gap > cell.usual_gap and cell not in aligned), None)
            for row in rows
        ]
        if not any(strays):
            return
        for cell in filter(None, strays):
            cell.gap = cell.usual_gap


def _place(rows: list[Row]) -> None:
    for row in rows:
        column = row.indent + (row.anchor.column if row.anchor else 0)
        for cell in row.cells:
            cell.column = column + cell.gap
            column = cell.column + width(cell.text)


def _aligned(rows: list[Row]) -> Iterator[Cell]:
    columns: dict[object, list[list[tuple[int, Cell]]]] = defaultdict(list)
    for number, row in enumerate(rows):
        for before, cell in zip(row.cells, row.cells[1:], strict=False):
            for key in _columns_of(before, cell):
                runs = columns[key]
                if not runs or number - runs[-1][-1][0] > _FURTHEST_NEIGHBOUR:
                    runs.append([])
                runs[-1].append((number, cell))
    for run in (run for runs in columns.values() for run in runs):
        # The same padding in every row lines up nothing that would not line up without it.
        if len({cell.gap for _, cell in run}) > 1:
            yield from (cell for _, cell in run)


def _columns_of(before: Cell, cell: Cell) -> Iterator[object]:
    yield "same word", "#" if cell.kind == "COMMENT" else cell.text, cell.column
    if before.text in (",", ":", "="):
        yield "after a sign", cell.column
    if cell.kind == "NUMBER":
        yield "last digit", cell.column + len(cell.text)
