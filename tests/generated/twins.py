"""Finds twins: two plays of a game that differ only in what one seat has not seen."""

import random
from collections import defaultdict
from typing import NamedTuple

from reference.components import Components
from reference.exploration import Tree


class Twins(NamedTuple):
    seat: str
    one: list
    """The picks of a play, by name as in a trace."""
    other: list
    is_asked: bool
    """Whether it is then the seat's choice."""


def twins(game, seed, settings=None, most_positions=150):
    """Pairs among a seeded sample of a checked game's plays, the longest first. Neither ends in a fault.

    The reference interpreter is the judge of what a seat has seen. Inside a `together` the two may differ in
    length, since a seat cannot count the steps of another's part.
    """
    tree = Tree(Components(game, settings), random.Random(seed), most_positions)
    alike = defaultdict(list)
    for position in tree.positions.values():
        for seat, known in position.knowledge.items():
            alike[seat, known].append(position)
    found = [
        Twins(seat, tree.names(first), tree.names(other), first.mover == seat)
        for (seat, _), (first, *others) in alike.items()
        for other in others
    ]
    return sorted(found, key=lambda pair: -len(pair.one))
