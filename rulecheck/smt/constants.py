"""Constant values and tables as formulas."""

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cache
from typing import Any

from rulecheck.machine.shapes import NOTHING, column, shape_of
from rulecheck.smt import tabulating
from rulecheck.smt import terms as t
from rulecheck.smt.sequences import SHORT, Entry, Seq, Value, listed, number
from rulecheck.smt.terms import ONE, ZERO, Term, Tier

_WIDEST_SPREAD = 20_000
_column = cache(column)
_SHRINKAGE = 8
_FEW_RUNS = 3
_SOME_RUNS = 16


class Fixed(Seq):
    def __init__(self, values: tuple[Any, ...]) -> None:
        shape: Any = shape_of(values, NOTHING)
        super().__init__(shape.item, len(values), 0)
        self.size, self._values = t.const(len(values)), values

    def _entries(self) -> Iterable[Entry]:
        return ((ONE, constant(value)) for value in self._values)

    def _count(self, value: Value) -> Term:
        if not isinstance(value, Term) or isinstance(self._values[0], tuple):
            return super()._count(value)
        counts, low, high = Counter(self._values), min(self._values), max(self._values)
        if high - low > _WIDEST_SPREAD:
            return t.total(value.equals(item) * count for item, count in counts.items())
        found = number(looked_up(tuple(counts[item] for item in range(low, high + 1)), value - low))
        return t.choose((value >= low) & (value <= high), found, ZERO)

    def sample(self, key: Hashable, marks: int) -> tuple[Term, Value]:
        if not isinstance(self._values[0], tuple):
            return super().sample(key, marks)
        return ONE, looked_up(self._values, t.unknown(key, 0, self.width - 1, marks))


@cache
def constant(value: Any) -> Value:
    if not isinstance(value, tuple):
        return t.const(value)
    return listed((ONE, constant(item)) for item in value) if len(value) <= SHORT else Fixed(value)


@cache
def looked_up(values: tuple[Any, ...], index: Term) -> Value:
    """The value at `index`, or the nearest one."""
    if not values:
        return ZERO
    last = len(values) - 1
    low, high = min(max(0, index.low), last), max(0, min(last, index.high))
    if low == high:
        return constant(values[low])
    # Few entries may be within reach, as when a table of pairs is read at a cell and its neighbour.
    if ((base := tabulating.base_of(index)).high - base.low) * _SHRINKAGE < high - low:
        reached = tuple(values[min(max(0, place), last)] for place in tabulating.column(index))
        return looked_up(reached, base - base.low)
    if isinstance(values[low], tuple):
        size = number(looked_up(tuple(map(len, values)), index))
        return listed((size > place, looked_up(_column(values, place), index)) for place in range(size.high))
    runs = _runs(values, low, high)
    bounds = min(values[low : high + 1]), max(values[low : high + 1])

    def written() -> Term:
        place = t.least(t.greatest(index, t.const(low)), t.const(high))
        return t.by_cases(place, lambda start: (place - start) * runs[start] + values[start], list(runs))

    def explain(found: Term, tier: Tier) -> Iterable[Term]:
        if tier is (
            Tier.OUTLINE if len(runs) <= _FEW_RUNS else Tier.LINKS if len(runs) <= _SOME_RUNS else Tier.SUPPLY
        ):
            yield found.equals(written())
        if tier is Tier.OUTLINE and len(set(values)) == len(values):
            # No two entries are alike, which would take the solver a case for each pair to see.
            inverse = t.unknown(("inverse", values), 0, last, args=(found,))
            yield ((index >= 0) & (index <= last)).implies(inverse.equals(index))

    if len(runs) <= _FEW_RUNS and (written().low, written().high) == bounds:
        return written()
    return t.with_item_tier(t.unknown(("table", values), *bounds, 0, explain, (index,)), None)


@cache
def _runs(values: tuple[int, ...], low: int, high: int) -> dict[int, int]:
    """The stretches in which the values rise evenly: each one's start and slope."""
    runs, start = {}, low
    while start <= high:
        slope, end = values[start + 1] - values[start] if start < high else 0, start + 1
        while end <= high and values[end] - values[end - 1] == slope:
            end += 1
        runs[start], start = (slope, end) if end - start > 2 or not slope else (0, start + 1)
    return runs
