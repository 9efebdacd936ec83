"""Where the machine keeps things: tables of slots, and zones made of tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import product
from math import prod

from rulecheck.machine.shapes import Scalar, Shape
from rulecheck.value_types import PLAYER, Type


class Use(Enum):
    STATE = "the designer's state"
    COUNTS = "how many of each kind a zone holds"
    SIZES = "how many pieces a zone holds"
    ORDER = "a pile from the top down; an entry that is no kind of piece stands for a shuffled one"
    LOCAL = "a changeable local"
    FIXED = "a local that is set once"
    COUNTER = "how far a loop has got"


@dataclass(frozen=True)
class Axis:
    type: Type
    shape: Scalar
    members: tuple[int, ...] | None = None
    """If the values have gaps between them, as a die's faces may, the one at each place in `shape`."""

    @property
    def values(self) -> Sequence[int]:
        return self.members or range(self.shape.low, self.shape.high + 1)


Seats = tuple[int, ...]


def owners(axes: Sequence[Axis]) -> list[Seats]:
    """For each entry, the player in its first `Player` index, or nobody."""
    place = next((place for place, axis in enumerate(axes) if axis.type == PLAYER), None)
    return [() if place is None else (index[place],) for index in product(*(axis.values for axis in axes))]


@dataclass(eq=False)
class Table:
    """Consecutive slots of one shape. A plain variable is a table with no axes."""

    name: str
    use: Use
    type: Type
    shape: Shape
    base: int
    axes: tuple[Axis, ...] = ()
    audiences: tuple[Seats, ...] | None = None
    """Who sees each entry, or each bag of a zone. None if it lies face up."""
    lasting: bool = False
    """Whether it is part of every position, or only of those where it is still needed."""
    is_shared_with_team: bool = False
    """Whether the teammates of those in `audiences` see it too, and who they are depends on the play."""
    is_lap_start: bool = False
    """Whether it keeps the number of a `decreasing` as it was when the lap began."""
    is_frame: bool = False
    """Whether it is part of the stack of subroutines, and so is blank while none is running."""

    @cached_property
    def size(self) -> int:
        return prod(axis.shape.count for axis in self.axes)

    @property
    def slots(self) -> range:
        return range(self.base, self.base + self.size)

    @property
    def indices(self) -> list[tuple[int, ...]]:
        """The index of each slot, in order."""
        return list(product(*(axis.values for axis in self.axes)))


@dataclass(eq=False)
class Zone:
    """One `zone` declaration: a bag for each row of `sizes`."""

    name: str
    piece: Axis
    counts: Table
    sizes: Table
    order: Table | None
    copies: tuple[int, ...]
    """The most of each kind that one of its bags can hold."""
    shares_cards: bool
    """Whether `copies` also bounds all of its bags together."""
    cards: Table | None = None
    """If its pieces have state, the card in each place of each bag."""
    fields: tuple[Table, ...] = ()
    """That state, laid out like `cards`."""

    @property
    def place_tables(self) -> tuple[Table, ...]:
        return (self.cards, *self.fields) if self.cards else ()

    @property
    def rows(self) -> int:
        return self.sizes.size

    @property
    def kinds(self) -> range:
        return range(self.piece.shape.low, self.piece.shape.high + 1)

    @property
    def capacity(self) -> int:
        assert isinstance(self.sizes.shape, Scalar)
        return self.sizes.shape.high

    def count_slots(self, row: int) -> range:
        start = self.counts.base + row * len(self.kinds)
        return range(start, start + len(self.kinds))


@dataclass(eq=False)
class Supply:
    """The zones that share a set of cards. Cards are never made, and vanish only where `remove` is used."""

    zones: list[Zone]
    copies: tuple[int, ...]
    shrinks: bool = False
