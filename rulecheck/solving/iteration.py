"""Drives the kernel's interval iteration, which copes with repeating positions but must list them all."""

from rulecheck.budget import Budget
from rulecheck.solving.contests import Contest
from rulecheck.solving.limits import Limits
from rulecheck.solving.records import RECORD, Records
from rulecheck.wasm.engine import most_bytes
from rulecheck.wasm.exhaustive import NativeSearch

_KERNEL = ("begin_listing", "option_to", "label_positions", "visit_position", "settle_graph")
_TABLES = {"records": RECORD, "cells": 8, "frames": 8, "pending": 4}
"""The bytes that each takes for a position."""
_LISTED = 22
"""The bytes that listing takes for a position, apart from its state and its edges."""
_AT_ONCE = 200_000


class Iteration(Records):
    """Positions that there was no room or time to explore count as unknown."""

    def __init__(self, contest: Contest, limits: Limits, budget: Budget) -> None:
        super().__init__(contest, _KERNEL)
        engine, self._budget = self.engine, budget
        memory = min(limits.memory, max(1 << 20, most_bytes() - len(engine.bytes) - (16 << 20)))
        # Listing gives half of its memory to positions, and each of those needs these tables too.
        share = 1 + sum(_TABLES.values()) / (2 * (engine.at["stride"] + _LISTED))
        listing, part = (
            NativeSearch(engine, int(memory / share), keeps_edges=True),
            budget.part(budget.left / 2),
        )

        def goes_on() -> bool:
            limits.progress(listing.positions)
            part.spend(engine.fuel_since_asked())
            return not part.is_spent

        listing.extend(None, goes_on)
        self.is_full, self.is_whole = listing.is_full, listing.is_complete
        engine.set(**{name: engine.reserve(size * self.positions) for name, size in _TABLES.items()})
        self._value_endless_play(contest, self._label())
        self._settle()

    @property
    def can_loop(self) -> bool:
        return bool(self.engine["can_loop"])

    def _label(self) -> int:
        lowest = self.scale.level
        for first in range(0, self.positions, _AT_ONCE):
            lowest = self.engine.call("label_positions", first, min(first + _AT_ONCE, self.positions), lowest)
        return lowest

    def _value_endless_play(self, contest: Contest, lowest: int) -> None:
        """It is worth 0. But one side alone must not dodge a bad score by never finishing."""
        least = most = lowest if contest.is_for_own_score else self.scale.level
        if contest.is_for_own_score and not self.is_whole:
            least = 0
        self.engine.set(endless_for_0=least, endless_for_1=self.scale.stake - most)

    def _settle(self) -> None:
        engine = self.engine
        engine.set(first_member=-1, grain=self.scale.unit >> 50)
        engine.call("visit_position", 0)
        while not engine.call("settle_graph", _AT_ONCE, self._budget.is_spent):
            self._budget.spend(engine.fuel_since_asked())

    def _place(self, node: int, noted: int) -> int:
        return self.engine.call("option_to", node, noted)

    def _number_here(self) -> int:
        return self.engine.call("number_here")
