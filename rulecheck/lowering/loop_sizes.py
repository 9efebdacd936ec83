"""Sizes up a loop from its text, with the rules that it calls."""

from functools import cache

from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n

# A short loop with no pause is written out, so that its variable is a constant in every back end.
_MOST_UNROLLED = 12
_UNROLLED_SIZE = 1_200


class LoopSizes:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._measure, self._may_leave = cache(self._size_and_pausing), cache(self._has_way_out)

    def runs_through(self, loop: n.Statement) -> bool:
        """Whether it is sure to make all of its laps within one step."""
        return not (self._measure(loop)[1] or self._may_leave(loop))

    def most_unrolled(self, loop: n.Statement) -> int:
        size, pauses = self._measure(loop)
        return 0 if pauses else min(_MOST_UNROLLED, _UNROLLED_SIZE // size)

    def _called(self, node: n.Node) -> n.Node | None:
        rule = (
            self._game.called_rule(node)
            if isinstance(node, n.Apply) and node not in self._game.formula_calls
            else None
        )
        return rule.node if rule else None

    def _has_way_out(self, root: n.Node) -> bool:
        return any(
            isinstance(node, n.Break | n.Return | n.End)
            or ((rule := self._called(node)) and self._may_leave(rule))
            for node in root.walk()
        )

    def _size_and_pausing(self, root: n.Node) -> tuple[int, bool]:
        """Roughly how large the statement is with its rules written out, and whether it can pause."""
        size, pauses = 0, False
        for node in root.walk():
            size += 1
            pauses |= isinstance(node, n.Choose | n.Menu | n.Roll | n.Draw)
            if node is not root and isinstance(node, n.For | n.Repeat):
                size += self._measure(node)[0] * self.most_unrolled(node)
            elif rule := self._called(node):
                inner = self._measure(rule)
                size, pauses = size + inner[0], pauses or inner[1]
        return size, pauses
