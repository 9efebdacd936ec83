"""Draws the table as one player sees it."""

from itertools import groupby

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rulecheck.checking.places import copies_told
from rulecheck.checking.viewing import Entry
from rulecheck.diagnostics import printable
from rulecheck.machine.grids import Grid, cell_name
from rulecheck.machine.program import Machine
from rulecheck.machine.words import Vocabulary
from rulecheck.report.printing import say
from rulecheck.value_types import named

_MOST_ENTRIES = 12


def show_tabletop(console: Console, machine: Machine, entries: list[Entry]) -> None:
    groups = {table: list(found) for table, found in groupby(entries, key=lambda entry: entry.table)}
    places = {table: groups.pop(table) for zone in machine.zones for table in zone.place_tables}
    copies = {
        zone.counts: copies_told(machine.words, zone, lambda table, offset: places[table][offset].number)
        for zone in machine.zones
    }
    for name in machine.words.maps:
        layers = [table for table in groups if [axis.type for axis in table.axes] == [named(name)]]
        say(console, f"{name}:", indent=2)
        console.print(_map(machine.words, name, {table.name: groups.pop(table) for table in layers}))
        for told in (told for table in layers for told in copies.get(table, ())):
            say(console, told, indent=4)
    for table, group in groups.items():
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
        for told in copies.get(table, ()):
            say(console, told, indent=4)


def _mark(entry: Entry) -> str:
    return "." if entry.value is None or entry.value is False else printable(entry.shown)


def _map(words: Vocabulary, name: str, layers: dict[str, list[Entry]]) -> Table:
    """A row for each place, with what is on it and where its links lead."""
    board, links = words.maps[name], next(links for links, home in words.links.items() if home == name)
    rows = Table("", *layers, "leads to", box=None, padding=(0, 0, 0, 3))
    for place, ways in enumerate(board.links_at):
        leads = ", ".join(
            f"{words.show(sum(board.links[way]) - place, named(name))} ({words.show(way, named(links))})"
            for way in ways
        )
        marks = (_mark(layer[place]) for layer in layers.values())
        rows.add_row(*(Text(printable(cell)) for cell in (words.show(place, named(name)), *marks, leads)))
    return rows


def _board(cells: list[Entry], grid: Grid) -> Table | Text:
    marks = dict(zip(grid.points, map(_mark, cells), strict=True))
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
