"""Draws the table as one player sees it."""

from itertools import groupby

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rulecheck.checking.viewing import Entry
from rulecheck.diagnostics import printable
from rulecheck.machine.program import Machine
from rulecheck.machine.words import cell_name
from rulecheck.report.printing import say

_MOST_ENTRIES = 12


def show_tabletop(console: Console, machine: Machine, entries: list[Entry]) -> None:
    for table, found in groupby(entries, key=lambda entry: entry.table):
        group = list(found)
        grid = machine.words.grids.get(table.axes[0].type.name) if table.axes else None
        filled = [entry for entry in group if entry.value not in (None, []) and entry.value is not False]
        if grid and len(group) == grid[0] * grid[1] and (filled or table is entries[0].table):
            say(console, f"{table.name}:", indent=2)
            console.print(_board(group, *grid))
        elif len(group) > _MOST_ENTRIES:
            for entry in filled:
                say(console, f"{entry.name} = {entry.shown}", indent=2)
        elif filled:
            say(console, ";  ".join(f"{entry.name} = {entry.shown}" for entry in group), indent=2)


def _board(cells: list[Entry], columns: int, rows: int) -> Table:
    board = Table("   ", *(cell_name(column + 1, 0)[:-1] for column in range(columns)), box=None)
    for row in reversed(range(rows)):
        line = cells[row * columns : (row + 1) * columns]
        marks = ("." if cell.value is None or cell.value is False else printable(cell.shown) for cell in line)
        board.add_row(f"{row + 1:>3}", *map(Text, marks))
    return board
