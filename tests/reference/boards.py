"""Grids and maps: their places, which of them are neighbours, and the links between them."""

from functools import cached_property
from itertools import product
from string import ascii_lowercase

from .values import Fault, in_order, members

_STRAIGHT = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
_DIAGONAL = {"northeast": (1, 1), "southeast": (1, -1), "southwest": (-1, -1), "northwest": (-1, 1)}
_ON_HEXES = {
    "east": (1, 0),
    "west": (-1, 0),
    "northeast": (0, 1),
    "southeast": (1, -1),
    "southwest": (0, -1),
    "northwest": (-1, 1),
}
_LETTERS = [*ascii_lowercase, *map("".join, product(ascii_lowercase, repeat=2))]


def where(cell):
    return cell.attributes["column"], cell.attributes["row"]


class Grid:
    def __init__(self, node, columns, rows, compass):
        """A hexagon is given the length of its side, and no rows."""
        self.side = None if rows else columns
        self.columns, self.rows = (columns, rows) if rows else (2 * columns - 1,) * 2
        self.wraps, self.has_hexes, self.compass = node.wraps, node.cells == "hexagonal", compass
        self.steps = _ON_HEXES if self.has_hexes else _STRAIGHT | _DIAGONAL
        ways = _STRAIGHT if node.cells == "squares" else self.steps
        self.directions = tuple(point for point in compass if point.name in ways)
        self.box = [(x, y) for y in range(1, self.rows + 1) for x in range(1, self.columns + 1)]
        spots = [(x, y) for x, y in self.box if rows or self.side < x + y < 3 * self.side]
        self.places = members((f"{_LETTERS[x - 1]}{y}" for x, y in spots), self)
        self.at = dict(zip(spots, self.places, strict=True))
        for (x, y), cell in self.at.items():
            cell.attributes = {"column": x, "row": y}

    def around(self, x, y):
        """The cell there, counting on past an edge that wraps. None if there is none."""
        sideways, upright = self.wraps
        return self.at.get(
            ((x - 1) % self.columns + 1 if sideways else x, (y - 1) % self.rows + 1 if upright else y)
        )

    def beyond(self, cell, way, times=1):
        if way not in self.steps:
            raise Fault("range")
        (x, y), (across, up) = where(cell), self.steps[way]
        return self.around(x + across * times, y + up * times)

    def neighbours(self, cell):
        return in_order({self.beyond(cell, way.name) for way in self.directions} - {None, cell})

    def edge(self, way):
        """Each side is where some measure of a cell is greatest."""
        slanted = {"northeast": (1, 1), "southeast": (1, 0), "southwest": (-1, -1), "northwest": (-1, 0)}
        sides = {"north": (0, 1), "south": (0, -1), **slanted} if self.side else _STRAIGHT
        if way not in sides:
            raise Fault("range")
        across, up = sides[way]
        measures = {cell: x * across + y * up for (x, y), cell in self.at.items()}
        return tuple(cell for cell in self.places if measures[cell] == max(measures.values()))

    def drawn(self, rows):
        """The words of a picture by cell. Its rows are given from the bottom up."""
        lines = ([cell for (_, y), cell in self.at.items() if y == row] for row in range(1, self.rows + 1))
        pairs = zip(lines, rows, strict=False)
        return {cell: word for line, row in pairs for cell, word in zip(line, row, strict=False)}

    @cached_property
    def links(self):
        """The two ends of each."""
        pairs = [(a, b) for a in self.places for b in self.neighbours(a) if a.index < b.index]
        return dict(zip(members(f"{a.name}-{b.name}" for a, b in pairs), pairs, strict=True))


class Map:
    def __init__(self, components, node):
        self._components, self._node = components, node
        self.places = members((row.name.word for row in node.rows), self)

    def neighbours(self, place):
        return in_order({end for ends in self.links.values() if place in ends for end in ends} - {place})

    @cached_property
    def links(self):
        """The two ends of each. They are read late, since they name the places."""
        parts, kind = self._components, self._node.linked_by.word
        types = parts.game.kinds[kind].attributes
        words = [
            word for word in types if (types[word].form, types[word].name) == ("named", self._node.name.word)
        ]
        return {link: tuple(parts.attribute(kind, link, w) for w in words) for link in parts.members(kind)}
