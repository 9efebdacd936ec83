"""The host's side of the kernel's records of what positions are worth."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction

from rulecheck.machine.runtime import unordered
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Position
from rulecheck.solving.contests import Contest
from rulecheck.solving.spots import Spot
from rulecheck.wasm.engine import NativeEngine, Outgrown

RECORD = 24
Guarantees = tuple[int, int]
"""What each camp is sure of, from 0 for its worst to the stake for its best."""


class Scale:
    """Worths as the kernel holds them, in fixed point."""

    def __init__(self, contest: Contest) -> None:
        low, high = contest.limits
        spread = int((high - low) * contest.denominator)
        if spread >= 1 << 60:
            raise Outgrown("the scores can be too large for the fast engine")
        self.per_point = 1 << 61 - spread.bit_length()
        self.unit = self.per_point * contest.denominator
        self.level, self.stake = int(-low * self.unit), spread * self.per_point
        self.slack = max(self.unit >> 36, min(1 << 13, self.unit >> 26))
        """Bounds that are this near count as equal. Rounding loses less along any path that is searched."""

    def fixed(self, worth: Fraction) -> int:
        return int(worth * self.unit) + self.level

    def answers(self, sure: Guarantees, cut: int | None) -> bool:
        """Whether they give the value, or at least say if camp 0 is sure of the cut."""
        low, high = sure[0], self.stake - sure[1]
        return high - low <= self.slack or (cut is not None and not low < cut <= high)

    def bounds(self, sure: Guarantees) -> tuple[Fraction, Fraction]:
        low, high = sure[0], self.stake - sure[1]
        return Fraction(low - self.level, self.unit), Fraction(high - self.level, self.unit)


class Records(ABC):
    def __init__(self, contest: Contest, kernel: Sequence[str]) -> None:
        self.scale = scale = Scale(contest)
        self.engine = engine = NativeEngine(
            contest.machine, kernel=[*kernel, "expand", "number_here", "stand_at"], is_metered=True
        )
        self._nodes: dict[Position, int] = {}
        self._listed: tuple[int, dict[Value, int]] = -1, {}
        terms = []
        for side in (contest.side, *contest.rivals):
            weight = contest.denominator // len(side) if contest.goal == "score" else 0
            terms += [sum(1 << seat for seat in side), weight]
        engine.set(sides=engine.reserve(8 * len(terms) + 16), stake=scale.stake, slack=scale.slack)
        engine.set(scale=scale.per_point, level=scale.level)
        struct.pack_into(f"<{len(terms)}q", engine.bytes, engine["sides"], *terms)

    @property
    def positions(self) -> int:
        return self.engine["count"]

    @property
    def fault(self) -> int | None:
        """The site of the first that was met."""
        return self.engine["met"] - 1 if self.engine["met"] else None

    def guarantees(self, spot: Spot) -> Guarantees:
        node = self._node(spot)
        return (0, 0) if node < 0 else self._guarantees(node)

    def picks(self, spot: Spot) -> list[Value]:
        """The pick by which whoever is asked makes sure of their guarantee, in a list of one, or none."""
        node = self._node(spot)
        noted = 0 if node < 0 else self.engine.numbers(self.engine["records"] + RECORD * node + 20, 1, "I")[0]
        if not noted:
            return []
        place = self._place(node, noted - 1)
        wanted = self._options(node)[place]
        return [pick for pick in spot.weights if unordered(pick) == unordered(wanted)][:1]

    @abstractmethod
    def _place(self, node: int, noted: int) -> int:
        """Of the option that a record names."""

    @abstractmethod
    def _number_here(self) -> int:
        """Of the engine's state, or -1."""

    def _guarantees(self, node: int) -> Guarantees:
        first, second = self.engine.numbers(self.engine["records"] + RECORD * node, 2)
        return first, second

    def _options(self, node: int) -> list[Value]:
        self.engine.call("stand_at", node)
        return self.engine.options()

    def _node(self, spot: Spot) -> int:
        """It goes by the picks, since taking up a position would free the lists that the others hold."""
        way, known = list[Spot](), spot
        while known.position not in self._nodes:
            if known.earlier is None:
                self.engine.call("start")
                self._nodes[known.position] = self._number_here()
            else:
                way.append(known)
                known = known.earlier
        node = self._nodes[known.position]
        for step in reversed(way):
            if node < 0:
                break
            self._step(node, step.pick)
            node = self._nodes[step.position] = self._number_here()
        return node

    def _step(self, node: int, pick: Value) -> None:
        """Every option of a wide choice may be asked about in turn, so they are decoded only once."""
        if self._listed[0] == node:
            self.engine.call("stand_at", node)
            self.engine.call("options")
        else:
            self._listed = (
                node,
                {unordered(option): place for place, option in enumerate(self._options(node))},
            )
        self.engine.step(self._listed[1][unordered(pick)])
