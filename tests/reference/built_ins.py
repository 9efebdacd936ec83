"""The built-in functions, each under its name in the language."""

from functools import cache
from itertools import combinations

from .boards import STEPS, beyond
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


@function
def left(direction):
    return _round(direction, -1)


@function
def right(direction):
    return _round(direction, 1)


@function
def opposite(direction):
    return _round(direction, 2)


@function
def step(cell, direction):
    return beyond(cell, *STEPS[direction.name])


@function
def ray(cell, direction):
    ahead = step(cell, direction)
    return (ahead, *ray(ahead, direction)) if ahead else ()


@function
@cache
def lines(cells, length):
    ways = [(1, 0), (-1, 1), (0, 1), (1, 1)]
    runs = (tuple(beyond(cell, x * n, y * n) for n in range(length)) for cell in cells for x, y in ways)
    return tuple(dict.fromkeys(run for run in runs if all(run)))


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
