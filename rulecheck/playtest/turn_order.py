"""Counts wins by place in the turn order. Place 0 is whoever begins.

A seat that has not come up when a play ends follows on round the table, in the direction of play. Where one
play does not show that direction, or who would have begun, the other plays do.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

Group = tuple[int, ...]
"""Some seats or some places, in rising order."""
_ONWARD, _BACKWARD = 1, -1


@dataclass
class TurnOrders:
    beginners: Counter[int] = field(default_factory=Counter)
    directions: Counter[int] = field(default_factory=Counter)
    """Which way each play went from its beginner, if to a neighbour."""
    in_seat_order: Counter[bool] = field(default_factory=Counter)
    begun: Counter[tuple[Group, Group]] = field(default_factory=Counter)
    """The winners' places if play usually goes onward, and if it usually goes backward."""
    unbegun: Counter[Group] = field(default_factory=Counter)
    """The winning seats of the plays in which no seat came up."""

    def add(self, order: Sequence[int], winners: Group, players: int, count: int = 1) -> None:
        """`order` has the seats that came up, each once."""
        if not order:
            self.unbegun[winners] += count
            return
        self.beginners[order[0]] += count
        self.in_seat_order[list(order) == list(range(len(order)))] += count
        for direction in (_ONWARD, _BACKWARD):
            if len(order) > 1 and order[1] == (order[0] + direction) % players:
                self.directions[direction] += count
        onward, backward = (_places(order, winners, players, usual) for usual in (_ONWARD, _BACKWARD))
        self.begun[onward, backward] += count

    def update(self, other: "TurnOrders") -> None:
        for name, counts in vars(other).items():
            getattr(self, name).update(counts)

    @property
    def is_seating(self) -> bool:
        """Whether the order was always that of the seats, so that counting by either gives the same."""
        return not self.in_seat_order[False]

    def winning_places(self, players: int) -> Counter[Group]:
        """How many plays each group of places won. The plays that nobody won are under the empty group."""
        usual = _BACKWARD if self.directions[_BACKWARD] > self.directions[_ONWARD] else _ONWARD
        beginner, found = max(range(players), key=self.beginners.__getitem__), Counter[Group]()
        for (onward, backward), count in self.begun.items():
            found[onward if usual == _ONWARD else backward] += count
        for winners, count in self.unbegun.items():
            found[_places([beginner], winners, players, usual)] += count
        return found


def _places(order: Sequence[int], winners: Group, players: int, usual: int) -> Group:
    last = order[-1]
    # Play has come from the side where the neighbour has had a turn, and goes on to the other.
    direction = ((last - 1) % players in order) - ((last + 1) % players in order) or usual
    round_the_table = ((last + direction * step) % players for step in range(1, players))
    whole = dict.fromkeys([*order, *round_the_table])
    return tuple(place for place, seat in enumerate(whole) if seat in winners)
