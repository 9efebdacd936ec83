"""The cells of a grid and the placements of a pattern."""

from itertools import product
from string import ascii_lowercase

from .values import in_order, members

STEPS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}


def cells(columns, rows):
    letters = [*ascii_lowercase, *map("".join, product(ascii_lowercase, repeat=2))]
    places = [(x, y) for y in range(1, rows + 1) for x in range(1, columns + 1)]
    grid = members(f"{letters[x - 1]}{y}" for x, y in places)
    for cell, (x, y) in zip(grid, places, strict=True):
        cell.attributes = {"column": x, "row": y}
    return grid


def cell_at(grid, column, row):
    """None if that is off the grid."""
    columns, rows = where(grid[-1])
    return grid[(row - 1) * columns + column - 1] if 1 <= column <= columns and 1 <= row <= rows else None


def where(cell):
    return cell.attributes["column"], cell.attributes["row"]


def beyond(cell, across, up):
    column, row = where(cell)
    return cell_at(cell.kin, column + across, row + up)


def placements(pattern, grid, directions):
    rows = [row.value.split() for row in pattern.rows]
    drawn = [(word, x, -y) for y, row in enumerate(rows) for x, word in enumerate(row) if word != "."]
    letters, found = dict.fromkeys(letter for letter, _, _ in drawn), {}
    for corner in grid:
        for facing, shape in _shapes(pattern, drawn, directions):
            west, south = min(x for _, x, _ in shape), min(y for _, _, y in shape)
            laid = [(letter, beyond(corner, x - west, y - south)) for letter, x, y in shape]
            if all(cell for _, cell in laid):
                under = {letter: in_order(c for at, c in laid if at == letter) for letter in letters}
                name = ", ".join(" ".join(cell.name for cell in group) for group in under.values())
                attributes = {letter: group if group[1:] else group[0] for letter, group in under.items()}
                attributes |= {"cells": in_order(cell for _, cell in laid), "facing": facing}
                found.setdefault(f"{pattern.name.word}({name})", attributes)
    for placement in (all_of_them := members(found)):
        placement.attributes = found[placement.name]
    return all_of_them


def _shapes(pattern, drawn, directions):
    for shape in [drawn, [(letter, -x, y) for letter, x, y in drawn]][: 1 + pattern.mirrored]:
        for facing in directions if pattern.turned else directions[:1]:
            yield facing, shape
            shape = [(letter, y, -x) for letter, x, y in shape]
