"""The placements of a pattern."""

from .values import in_order, members

_FACINGS = {
    False: ["north", "east", "south", "west"],
    True: ["northeast", "east", "southeast", "southwest", "west", "northwest"],
}
"""Clockwise, on squares and on hexes."""


def placements(pattern, grid):
    rows = [row.value.split() for row in pattern.rows]
    drawn = [(word, x, -y) for y, row in enumerate(rows) for x, word in enumerate(row) if word != "."]
    letters, found = dict.fromkeys(letter for letter, _, _ in drawn), {}
    points = {point.name: point for point in grid.compass}
    for column, row in grid.box:
        for facing, shape in _shapes(pattern, drawn, grid.has_hexes):
            west, south = min(x for _, x, _ in shape), min(y for _, _, y in shape)
            laid = {grid.around(column + x - west, row + y - south): letter for letter, x, y in shape}
            if None not in laid and len(laid) == len(shape):
                under = {letter: in_order(c for c in laid if laid[c] == letter) for letter in letters}
                name = ", ".join(" ".join(cell.name for cell in group) for group in under.values())
                attributes = {letter: group if group[1:] else group[0] for letter, group in under.items()}
                attributes |= {"cells": in_order(laid), "facing": points[facing]}
                found.setdefault(f"{pattern.name.word}({name})", attributes)
    for placement in (all_of_them := members(found)):
        placement.attributes = found[placement.name]
    return all_of_them


def _shapes(pattern, drawn, on_hexes):
    """A mirror image faces the same way as the drawing."""
    mirrored = [(letter, -x, y + x if on_hexes else y) for letter, x, y in drawn]
    for shape in [drawn, mirrored][: 1 + pattern.mirrored]:
        for facing in _FACINGS[on_hexes][: None if pattern.turned else 1]:
            yield facing, shape
            shape = [(letter, x + y if on_hexes else y, -x) for letter, x, y in shape]
