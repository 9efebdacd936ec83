"""Bounds on measures and equations between them, fitted to the states that have been seen."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import gcd

from rulecheck.machine import build
from rulecheck.machine.build import const, make
from rulecheck.machine.expr import Expr

_MOST_WIDENINGS = 3
_LARGEST_FACTOR = 1_000


@dataclass(frozen=True)
class Bound:
    """`sign` times a measure is at most `limit`."""

    measure: Expr
    sign: int
    ladder: Sequence[int]
    """The limits that are worth trying."""
    limit: int = 0
    widenings: int = -1

    @property
    def expr(self) -> Expr:
        return _at_most(self.measure, self.sign, self.limit)

    def past(self, value: int) -> "Bound | None":
        """The next bound to try that allows this value of `sign` times the measure."""
        # The last hope is the commonest bound of all: that something is not empty.
        ladder = self.ladder if self.widenings < _MOST_WIDENINGS else [-1] * (self.sign < 0)
        rung = bisect_left(ladder, value)
        return replace(self, limit=ladder[rung], widenings=self.widenings + 1) if rung < len(ladder) else None


@cache
def _at_most(measure: Expr, sign: int, limit: int) -> Expr:
    return make("le", measure, const(limit)) if sign > 0 else make("le", const(-limit), measure)


class Hull:
    """Every linear equation that holds at some points, by Karr's method."""

    def __init__(
        self, basic: Sequence[Expr], measures: Sequence[Expr], points: Sequence[Sequence[int]]
    ) -> None:
        self._measures = measures
        places = (place for place, measure in enumerate(measures) if measure in basic)
        self._equations = [{place: 1, -1: -points[0][place]} for place in places]
        """A factor for each measure, and at -1 a constant. The sum is zero."""
        for point in points[1:]:
            self.include(point)

    def include(self, point: Sequence[int]) -> None:
        values = [*point, 1]
        gaps = [sum(factor * values[place] for place, factor in e.items()) for e in self._equations]
        missed = [(equation, gap) for equation, gap in zip(self._equations, gaps, strict=True) if gap]
        if not missed:
            return
        pivot, pivot_gap = min(missed, key=lambda pair: (len(pair[0]), abs(pair[1])))
        self._equations = [equation for equation, gap in zip(self._equations, gaps, strict=True) if not gap]
        for equation, gap in missed:
            mixed = {p: equation.get(p, 0) * pivot_gap - pivot.get(p, 0) * gap for p in equation | pivot}
            if unit := gcd(*mixed.values()):
                self._equations.append({place: factor // unit for place, factor in mixed.items() if factor})

    def equations(self) -> list[Expr]:
        """One with large factors is an accident of having few points."""
        return [
            _equation(tuple((self._measures[p], f) for p, f in sorted(e.items()) if p >= 0), -e.get(-1, 0))
            for e in self._equations
            if all(abs(factor) <= _LARGEST_FACTOR for place, factor in e.items() if place >= 0)
        ]


@cache
def _equation(parts: tuple[tuple[Expr, int], ...], total: int) -> Expr:
    side = build.balanced(
        "add", [make("mul", measure, const(factor)) for measure, factor in parts], build.ZERO
    )
    return make("eq", side, const(total))
