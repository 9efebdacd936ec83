"""What values an expression or slot can hold. Guards that a shape rules out are never emitted."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any

from rulecheck.value_types import NUMBER, Type

Value = Any
"""An int (false and true are 0 and 1, a named value is its place in its type), or a tuple of values."""

LARGEST = 2**60
"""No number may be able to pass this, so that every back end can compute exactly."""


def none_of(type: Type) -> int:
    """The int that stands for `none`: one that no value of the type can take."""
    return -2 * LARGEST if type.plain == NUMBER else -1


@dataclass(frozen=True)
class Scalar:
    low: int
    high: int
    none: int | None = None

    @property
    def least(self) -> int:
        return self.low if self.none is None else self.none

    @property
    def values(self) -> list[int]:
        return [*([] if self.none is None else [self.none]), *range(self.low, self.high + 1)]

    @property
    def count(self) -> int:
        return max(0, self.high - self.low + 1) + (self.none is not None)

    def holds(self, value: int) -> bool:
        return self.low <= value <= self.high or value == self.none

    def fits(self, other: "Scalar") -> bool:
        numbers_fit = self.low > self.high or (other.low <= self.low and self.high <= other.high)
        return numbers_fit and self.none in (None, other.none)


@dataclass(frozen=True)
class Many:
    item: "Shape"
    fewest: int
    most: int
    copies: int
    """The most times that one value can occur."""
    ascending: bool = False
    weighs: tuple[tuple[int, ...], int] | None = None
    """Weights for the items, none negative, and a total that they are known to reach."""


Shape = Scalar | Many

NOTHING = Scalar(0, -1)
"""The shape of what is never computed, such as an item of an empty collection."""
TRUTH = Scalar(0, 1)
EMPTY = Many(NOTHING, 0, 0, 0, ascending=True)


def scalar(shape: Shape) -> Scalar:
    return shape if isinstance(shape, Scalar) else NOTHING


def collection(shape: Shape) -> Many:
    return shape if isinstance(shape, Many) else EMPTY


def join(first: Shape, second: Shape) -> Shape:
    if NOTHING in (first, second):
        return second if first == NOTHING else first
    if isinstance(first, Many) and isinstance(second, Many):
        return Many(
            join(first.item, second.item),
            min(first.fewest, second.fewest),
            max(first.most, second.most),
            max(first.copies, second.copies),
            first.ascending and second.ascending,
        )
    assert isinstance(first, Scalar) and isinstance(second, Scalar)
    filled = [side for side in (first, second) if side.low <= side.high] or [NOTHING]
    none = second.none if first.none is None else first.none
    return Scalar(min(side.low for side in filled), max(side.high for side in filled), none)


def join_all(shapes: Iterable[Shape]) -> Shape:
    nothing: Shape = NOTHING
    return reduce(join, shapes, nothing)


def shape_of(value: Value, within: Shape) -> Shape:
    """The exact shape of a value. `within` says which int, if any, stands for `none`."""
    if not isinstance(value, tuple):
        return Scalar(0, -1, value) if value == scalar(within).none else Scalar(value, value)
    return _shape_of_items(value, collection(within).item)


@lru_cache(maxsize=4_096)
def _shape_of_items(value: tuple[Value, ...], inner: Shape) -> Shape:
    """A board's tables come up again at each use, and in each example and configuration."""
    entries = value
    if len(value) > 3 and not isinstance(value[0], tuple):
        # Only the extremes and `none` have a say, and `none` is below every real value.
        lowest, *others = sorted(set(value))
        entries = (lowest, *others[:1], *others[-1:])
    item = join_all(shape_of(entry, inner) for entry in entries)
    if isinstance(item, Many):
        return Many(item, len(value), len(value), len(value))
    rising = all(earlier <= later for earlier, later in pairwise(value))
    return Many(item, len(value), len(value), max(Counter(value).values(), default=0), rising)


def column(rows: tuple[tuple[Value, ...], ...], place: int) -> tuple[Value, ...]:
    """One item of each row. A row that is too short borrows another's."""
    filler = next(row[place] for row in rows if len(row) > place)
    return tuple(row[place] if len(row) > place else filler for row in rows)


def loosest(type: Type) -> Shape:
    """A shape that says no more than where `none` can occur in values of the type."""
    if type.form == "many":
        return Many(loosest(type.inner), 0, 0, 0)
    return Scalar(0, -1, none_of(type) if type.form == "optional" else None)


def blank(shape: Shape) -> Value:
    """What a slot holds while it is not in use."""
    return () if isinstance(shape, Many) else shape.least
