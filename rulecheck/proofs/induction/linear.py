"""Bounds on measures and equations between them, fitted to the states that have been seen."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations
from math import gcd
from typing import Literal

from rulecheck.machine import build
from rulecheck.machine.build import const, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.storage import Use

_MOST_WIDENINGS = 3
_LARGEST_FACTOR = 1_000
_MOST_SIZES = 13
Equation = dict[int, int]
"""A factor for each measure, and at -1 a constant. The sum is zero."""


@dataclass(frozen=True)
class Bound:
    """`sign` times a measure is at most `limit`."""

    measure: Expr
    sign: int
    ladder: Sequence[int]
    """The limits that are worth trying."""
    seen: int
    """The most that it is in any sample."""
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
        self.include(points[1:])

    def include(self, points: Sequence[Sequence[int]]) -> bool:
        """Says whether that cost an equation."""
        return sum(map(self._include, points)) > 0

    def _include(self, point: Sequence[int]) -> bool:
        values = [*point, 1]
        gaps = [sum(factor * values[place] for place, factor in e.items()) for e in self._equations]
        missed = [(equation, gap) for equation, gap in zip(self._equations, gaps, strict=True) if gap]
        if not missed:
            return False
        pivot, pivot_gap = min(missed, key=lambda pair: (len(pair[0]), abs(pair[1])))
        self._equations = [equation for equation, gap in zip(self._equations, gaps, strict=True) if not gap]
        self._equations += filter(None, (_mixed(equation, gap, pivot, pivot_gap) for equation, gap in missed))
        return True

    def equations(self) -> list[Expr]:
        """Large factors are an accident of having few points, and many zones only restate their supply."""
        self._shorten()
        return [
            _equation(tuple((self._measures[p], f) for p, f in sorted(e.items()) if p >= 0), -e.get(-1, 0))
            for e in self._equations
            if self._sizes_in(e) <= _MOST_SIZES
            and all(abs(factor) <= _LARGEST_FACTOR for place, factor in e.items() if place >= 0)
        ]

    def _sizes_in(self, equation: Equation) -> int:
        return sum(table.use is Use.SIZES for p in equation if p >= 0 for table in self._measures[p].reads)

    def _shorten(self) -> None:
        """A short equation is touched by fewer steps, and is less likely to have an accident mixed in."""
        equations, is_changed = self._equations, True
        while is_changed:
            is_changed = False
            for one, other in permutations(range(len(equations)), 2):
                a, b = equations[one], equations[other]
                shared = sorted((a.keys() & b.keys()) - {-1})
                for place in shared if 2 * len(shared) >= len(b) else ():
                    if len((mixed := _mixed(a, a[place], b, b[place])).keys() - {-1}) < len(a.keys() - {-1}):
                        equations[one], is_changed = mixed, True
                        break


def _mixed(one: Equation, its_gap: int, other: Equation, other_gap: int) -> Equation:
    """The blend of two equations in which their gaps cancel."""
    mixed = {p: one.get(p, 0) * other_gap - other.get(p, 0) * its_gap for p in one | other}
    unit = gcd(*mixed.values())
    return {place: factor // unit for place, factor in mixed.items() if factor}


@cache
def _equation(parts: tuple[tuple[Expr, int], ...], total: int) -> Expr:
    return compared("eq", parts, total)


def compared(op: Literal["eq", "le"], parts: Iterable[tuple[Expr, int]], total: int) -> Expr:
    """Compares a weighted sum with a total. For people to read, it is written with no minus sign."""
    sides: dict[bool, list[Expr]] = {True: [], False: []}
    for measure, factor in (*parts, (build.ONE, -total)):
        sides[factor > 0] += [make("mul", measure, const(abs(factor)))] * bool(factor)
    return make(op, *(build.balanced("add", sides[side], build.ZERO) for side in (True, False)))
