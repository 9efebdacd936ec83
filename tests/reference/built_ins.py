"""The built-in functions, each under its name in the language."""

from functools import cache
from itertools import combinations

from .values import Fault, TooSlow, in_order, rank, real, without

FUNCTIONS = {}
"""Each takes the values of its arguments, none of which is `none`."""
AGGREGATES = {}
"""Each takes an iterator over the values before `for`, and reads no more of it than it must."""


def _listed_in(table):
    return lambda function: table.setdefault(function.__name__.strip("_"), function)


function, aggregate = _listed_in(FUNCTIONS), _listed_in(AGGREGATES)
FUNCTIONS |= {"size": len, "abs": abs, "min": min, "max": max}


@function
def subsets(items, sizes):
    if sizes and sizes[0] < 0:
        raise Fault("range")
    found = {}
    for size in sizes:
        for tried, some in enumerate(combinations(in_order(items), size)):
            if tried > 50_000:
                raise TooSlow
            found.setdefault(rank(some), some)
    return tuple(found.values())


@function
def most_groups(items, groups):
    @cache
    def most(items, first):
        rests = ((at, without(items, groups[at])) for at in range(first, len(groups)))
        made = (1 + most(rest, at) for at, rest in rests if len(rest) + len(groups[at]) == len(items))
        return max(made, default=0)

    return most(items, 0)


def _round(member, places):
    return member.kin[(member.index + places) % len(member.kin)]


@function
def next_(player):
    return _round(player, 1)


@function
def previous(player):
    return _round(player, -1)


@function
def seats(player):
    return tuple(_round(player, places) for places in range(len(player.kin)))


@function
def others(player):
    return seats(player)[1:]


def _turned(direction, quarters):
    """The four straight directions come clockwise, and then so do the four diagonal ones."""
    return direction.kin[direction.index // 4 * 4 + (direction.index + quarters) % 4]


@function
def left(direction):
    return _turned(direction, -1)


@function
def right(direction):
    return _turned(direction, 1)


@function
def opposite(direction):
    return _turned(direction, 2)


@function
def step(cell, direction):
    return cell.board.beyond(cell, direction.name)


@function
def ray(cell, direction):
    found = [cell]
    while (ahead := step(found[-1], direction)) not in (None, cell):
        found.append(ahead)
    return tuple(found[1:])


@function
@cache
def lines(cells, length):
    grid, found = cells[0].board, {}
    ways = [way for way in ("east", "northwest", "north", "northeast") if way in grid.steps]
    for run in (tuple(grid.beyond(cell, way, n) for n in range(length)) for cell in cells for way in ways):
        if all(run) and len(set(run)) == length:
            found.setdefault(frozenset(run), run)
    return tuple(found.values())


@function
def directions(cells):
    return cells[0].board.directions


def _on_the_dial(direction, cells, by):
    dial = ["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"]
    ring = sorted(cells[0].board.directions, key=lambda point: dial.index(point.name))
    if direction.name not in (names := [point.name for point in ring]):
        raise Fault("range")
    return ring[(names.index(direction.name) + by) % len(ring)]


@function
def clockwise(direction, cells):
    return _on_the_dial(direction, cells, 1)


@function
def anticlockwise(direction, cells):
    return _on_the_dial(direction, cells, -1)


@function
def edge(cells, direction):
    return cells[0].board.edge(direction.name)


@function
def neighbours(place):
    return place.board.neighbours(place)


@function
def distance(place, goal):
    within, moves = {place}, 0
    while goal not in within:
        if (wider := within.union(*map(neighbours, within))) == within:
            return None
        within, moves = wider, moves + 1
    return moves


@function
def links(place):
    return tuple(link for link, ends in place.board.links.items() if place in ends)


@function
def link(place, other):
    return next((link for link, ends in place.board.links.items() if set(ends) == {place, other}), None)


def _some(items):
    if not (items := list(items)):
        raise Fault("range")
    return items


@aggregate
def any_(truths):
    return any(map(real, truths))


@aggregate
def all_(truths):
    return all(map(real, truths))


@aggregate
def count(items):
    return len(list(items))


@aggregate
def sum_(numbers):
    return sum(map(real, numbers))


@aggregate
def min_(numbers):
    return min(_some(map(real, numbers)))


@aggregate
def max_(numbers):
    return max(_some(map(real, numbers)))


@aggregate
def first(items):
    return _some(items)[0]


@aggregate
def the(items):
    if len(items := list(items)) != 1:
        raise Fault("ambiguous")
    return items[0]


@aggregate
def best(scopes, item, keys):
    """The item and each key are functions of a scope, and are read only for those still in the lead."""
    leaders = _some(scopes)
    for key in keys:
        marks = [real(key(scope)) for scope in leaders]
        leaders = [scope for scope, mark in zip(leaders, marks, strict=True) if mark == max(marks)]
    return tuple(map(item, leaders))


@aggregate
def reach(starts, leads_to):
    """`leads_to` gives what is found from one value."""
    wave = found = set(map(real, starts))
    while wave:
        wave = {real(value) for start in in_order(wave) for value in leads_to(start)} - found
        found = found | wave
    return in_order(found)
