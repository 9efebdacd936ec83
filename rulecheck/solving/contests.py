"""Puts each question about a game as a zero-sum contest between two camps."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Literal

from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import scalar
from rulecheck.python.engine import Engine, Position
from rulecheck.solving.sides import Side, sides_of

Goal = Literal["win", "score"]


@dataclass(frozen=True)
class Contest:
    """Camp 0 is `side`, which wants its points less its best rival's to be high. Camp 1 is all the rest."""

    machine: Machine
    goal: Goal
    side: Side
    rivals: tuple[Side, ...]
    """Those whose points count against it."""
    is_against_all: bool = False
    """Whether camp 1 is several sides, who are supposed to join forces."""

    def camp(self, seat: int) -> int:
        return int(seat not in self.side)

    @cached_property
    def denominator(self) -> int:
        """Of any worth. A side's score is the mean of its players'."""
        return lcm(*map(len, (self.side, *self.rivals))) if self.goal == "score" else 1

    @cached_property
    def limits(self) -> tuple[Fraction, Fraction]:
        """No play is worth less, or more, whether or not it ends."""
        (low, high), rivals = self._range(self.side), [self._range(rival) for rival in self.rivals]
        low -= max((most for _, most in rivals), default=0)
        high -= max((least for least, _ in rivals), default=0)
        return min(low, Fraction(0)), max(high, Fraction(0))

    @property
    def is_for_own_score(self) -> bool:
        return self.goal == "score" and not self.rivals

    def worth(self, engine: Engine, ending: Position) -> Fraction:
        winners, scores = engine.winners(ending), engine.scores(ending) if self.goal == "score" else []

        def points(side: Side) -> Fraction:
            if self.goal == "win":
                return Fraction(any(seat in winners for seat in side))
            # A score that is `none` makes the play end in a fault, so there is no such ending.
            return Fraction(sum(scores[seat] or 0 for seat in side), len(side))

        return points(self.side) - max(map(points, self.rivals), default=0)

    def _range(self, side: Side) -> tuple[Fraction, Fraction]:
        if self.goal == "win":
            return Fraction(0), Fraction(1)
        shapes = [scalar(self.machine.scores[seat].shape) for seat in side]
        low, high = sum(shape.low for shape in shapes), sum(shape.high for shape in shapes)
        return Fraction(low, len(side)), Fraction(high, len(side))


def contests_of(machine: Machine, goal: Goal) -> list[Contest]:
    """One for a game of one or two sides. Otherwise one for each side, against all the others."""
    sides = sides_of(machine, by_score=goal == "score")
    if len(sides) <= 2:
        return [Contest(machine, goal, sides[0], tuple(sides[1:]))]
    return [
        Contest(machine, goal, side, tuple(o for o in sides if o != side and goal == "score"), True)
        for side in sides
    ]


def has_chance(machine: Machine) -> bool:
    return any(pause.kind != "choice" for pause in machine.pauses.values())
