"""What is believed to hold at one place in the rules. Beliefs only ever weaken, until they are inductive."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import gcd

from rulecheck.proofs.guesses import Guess
from rulecheck.proofs.measures import Measure
from rulecheck.smt import terms as t
from rulecheck.smt.expressions import Reader
from rulecheck.smt.terms import Term

_MOST_WIDENINGS = 3
Equation = dict[int, int]
"""A factor for each measure, by its place in the list, and at -1 a constant. The sum is zero."""


@dataclass(eq=False)
class Bound:
    """`sign` times a measure is at most `limit`."""

    place: int
    sign: int
    limit: int
    ladder: list[int]
    widenings: int = 0


@dataclass(frozen=True, eq=False)
class Statement:
    """One belief, read in some state."""

    holds: Term
    witness: Term
    """The value that says how to weaken it when it fails."""
    source: Guess | Bound | Equation


class Beliefs:
    def __init__(self, guesses: Iterable[Guess], measures: Sequence[Measure]) -> None:
        self.guesses = dict.fromkeys(guesses)
        self.measures = measures
        self._equations: list[Equation] = []
        self._bounds: list[Bound] = []

    def start_from(self, points: Sequence[Sequence[int]], ladders: Sequence[list[int]]) -> None:
        """Believe the most that is true of these values of the measures."""
        basic = [place for place, measure in enumerate(self.measures) if measure.is_basic]
        self._equations = [{place: 1, -1: -points[0][place]} for place in basic]
        for point in points[1:]:
            values = [*point, 1]
            self._absorb([sum(f * values[place] for place, f in e.items()) for e in self._equations])
        for place, column in enumerate(zip(*points, strict=True)):
            for sign in (1, -1):
                bound = Bound(place, sign, 0, sorted(sign * limit for limit in ladders[place]))
                if _widen(bound, max(sign * value for value in column)):
                    self._bounds.append(bound)

    def statements(self, reader: Reader) -> Iterator[Statement]:
        for guess in self.guesses:
            yield Statement(holds := reader.holds(guess.expr), holds, guess)
        values = [*(measure.read(reader) for measure in self.measures), t.ONE]
        for equation in self._equations:
            gap = t.linear((factor, values[place]) for place, factor in equation.items())
            yield Statement(gap.equals(0), gap, equation)
        fixed = {place for e in self._equations if len(e.keys() - {-1}) == 1 for place in e}
        for bound in self._bounds:
            value = values[bound.place] * bound.sign
            # While an equation fixes the measure its bounds follow, and they are widened when it goes.
            yield Statement(t.TRUE if bound.place in fixed else value <= bound.limit, value, bound)

    def weaken(self, failures: Iterable[tuple[Statement, int]]) -> None:
        """Give up enough to allow a state in which these statements' witnesses have these values."""
        gaps: dict[int, int] = {}
        for statement, value in failures:
            source = statement.source
            if isinstance(source, Guess):
                self.guesses.pop(source, None)
            elif not isinstance(source, Bound):
                gaps[id(source)] = value
            elif not _widen(source, value):
                self._bounds.remove(source)
        self._absorb([gaps.get(id(equation), 0) for equation in self._equations])

    def drop(self, statements: Iterable[Statement]) -> None:
        gone = {id(statement.source) for statement in statements}
        self.guesses = {guess: None for guess in self.guesses if id(guess) not in gone}
        self._equations = [equation for equation in self._equations if id(equation) not in gone]
        self._bounds = [bound for bound in self._bounds if id(bound) not in gone]

    def _absorb(self, gaps: list[int]) -> None:
        """Karr's step: keep just those sums of equations that a new point meets, given how it misses each."""
        missed = [(equation, gap) for equation, gap in zip(self._equations, gaps, strict=True) if gap]
        if not missed:
            return
        pivot, pivot_gap = min(missed, key=lambda pair: (len(pair[0]), abs(pair[1])))
        self._equations = [equation for equation, gap in zip(self._equations, gaps, strict=True) if not gap]
        for equation, gap in missed:
            mixed = {p: equation.get(p, 0) * pivot_gap - pivot.get(p, 0) * gap for p in equation | pivot}
            if unit := gcd(*mixed.values()):
                self._equations.append({place: factor // unit for place, factor in mixed.items() if factor})


def _widen(bound: Bound, value: int) -> bool:
    """Gives false if no limit is left to try."""
    rung = bisect_left(bound.ladder, value)
    bound.widenings += 1
    if rung == len(bound.ladder) or bound.widenings > _MOST_WIDENINGS + 1:
        # The last hope is the commonest bound of all: that something is not empty.
        rung = bisect_right(bound.ladder, -1) - 1 if bound.sign < 0 and value <= -1 else len(bound.ladder)
    if not 0 <= rung < len(bound.ladder) or bound.ladder[rung] < value:
        return False
    bound.limit = bound.ladder[rung]
    return True
