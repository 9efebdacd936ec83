"""Draws the table as one player sees it."""

from itertools import groupby

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rulecheck.checking.viewing import Entry
from rulecheck.diagnostics import printable
from rulecheck.machine.grids import Grid, cell_name
from rulecheck.machine.program import Machine
from rulecheck.report.printing import say

_MOST_ENTRIES = 12


def show_tabletop(console: Console, machine: Machine, entries: list[Entry]) -> None:
    for table, found in groupby(entries, key=lambda entry: entry.table):
        group = list(found)
        grid = machine.words.grids.get(table.axes[0].type.name) if table.axes else None
        filled = [entry for entry in group if entry.value not in (None, []) and entry.value is not False]
        if grid and len(group) == grid.size and (filled or table is entries[0].table):
            say(console, f"{table.name}:", indent=2)
            console.print(_board(group, grid))
        elif len(group) > _MOST_ENTRIES:
            for entry in filled:
                say(console, f"{entry.name} = {entry.shown}", indent=2)
        elif filled:
            say(console, ";  ".join(f"{entry.name} = {entry.shown}" for entry in group), indent=2)


def _board(cells: list[Entry], grid: Grid) -> Table | Text:
    shown = ("." if cell.value is None or cell.value is False else printable(cell.shown) for cell in cells)
    marks = dict(zip(grid.points, shown, strict=True))
    letters = [cell_name(column + 1, 0)[:-1] for column in range(grid.columns)]
    rows = {y + 1: [marks.get((x, y), "") for x in range(grid.columns)] for y in reversed(range(grid.rows))}
    if not grid.has_hexes:
        board = Table("   ", *letters, box=None)
        for number, row in rows.items():
            board.add_row(f"{number:>3}", *map(Text, row))
        return board
    half = max(map(cell_len, [*marks.values(), *letters])) // 2 + 1
    lines = [
        " " * half * number + f"{number or '':>4} " + "".join(set_cell_size(mark, 2 * half) for mark in row)
        for number, row in (rows | {0: letters}).items()
    ]
    return Text("\n".join(map(str.rstrip, lines)), no_wrap=True)
