"""A value is a number, a `bool`, `None`, a `Member`, or a tuple of values, which is a collection."""

import json
from dataclasses import dataclass, field


class Fault(Exception):
    """The rules cannot go on. Its text is the name of the check."""


class TooSlow(Exception):
    """The game needs more work than this interpreter is willing to do."""


@dataclass(eq=False)
class Member:
    """A named value: a player, a direction, a card, a cell, a placement and so on."""

    name: str
    kin: list = field(repr=False)
    """All the values of its type, in order."""
    index: int
    attributes: dict = field(default_factory=dict, repr=False)
    board: object = field(default=None, repr=False)
    """The `Grid` or `Map` of which it is a place."""


class Parts(tuple):
    """The pick of a choice in parts. Unlike a collection's, its order matters."""


class NamedParts(list):
    """The same, as in a trace."""


def members(names, board=None):
    kin = []
    kin += [Member(name, kin, index, board=board) for index, name in enumerate(names)]
    return kin


def real(value):
    if value is None:
        raise Fault("range")
    return value


def rank(value):
    """Sorts values into the order of their declaration. Equal values have equal ranks."""
    if isinstance(value, Member):
        return (1, value.index)
    if isinstance(value, tuple):
        return (2, tuple(sorted(map(rank, value))))
    return (0, 0) if value is None else (1, value)


def in_order(items):
    return tuple(sorted(items, key=rank))


def without(items, unwanted):
    """Takes out one copy for each unwanted one, where there is a copy to take."""
    left = list(items)
    for item in unwanted:
        ranks = list(map(rank, left))
        if rank(item) in ranks:
            del left[ranks.index(rank(item))]
    return tuple(left)


def named(value):
    """As in a trace."""
    if isinstance(value, tuple):
        return (NamedParts if isinstance(value, Parts) else list)(map(named, value))
    return value.name if isinstance(value, Member) else value


def spelled(name):
    """A text that is the same for the names of equal values, and that tells `true` from 1."""
    if not isinstance(name, list):
        return json.dumps(name)
    items = map(spelled, name)
    return f"[{', '.join(items if isinstance(name, NamedParts) else sorted(items))}]"


def spelled_among(options, name):
    """The spelling of a name from outside. Only the options, as values or names, say what a list is."""
    is_in_parts = isinstance(name, list) and any(isinstance(o, Parts | NamedParts) for o in options)
    return spelled(NamedParts(name) if is_in_parts else name)
