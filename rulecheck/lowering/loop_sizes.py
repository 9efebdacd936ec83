"""Sizes up loops and events from their text, with the rules that they call."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property

from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.meaning.nesting import depth_of
from rulecheck.meaning.purity import pause_in, really_run
from rulecheck.passes import Pass
from rulecheck.syntax import nodes as n

# A short loop with no pause is written out, so that its variable is a constant in every back end.
_MOST_UNROLLED = 12
_UNROLLED_SIZE = 1_200
# Effects that are written out at each trigger are easier to prove things of, and quicker.
_INLINED_SIZE = 2_000
_SIZE_OF_A_CALL = 20


class LoopSizes:
    def __init__(self, game: Game, passes: Collection[Pass]) -> None:
        self._game, self._passes = game, passes
        for method in ("_size", "_pauses", "runs_through", "is_shared", "ends_of_moves", "_times_written"):
            setattr(self, method, cache(getattr(self, method)))

    def runs_through(self, loop: n.Statement) -> bool:
        """Whether it is sure to make all of its laps within one step."""
        ways_out = n.Break | n.Return | n.End | n.Cancel
        return not (
            self._pauses(loop) or any(isinstance(node, ways_out) for node in really_run(self._game, [loop]))
        )

    def most_unrolled(self, loop: n.Statement) -> int:
        return 0 if self._pauses(loop) else min(_MOST_UNROLLED, _UNROLLED_SIZE // self._size(loop))

    def moves_copies(self, loop: n.Statement) -> bool:
        moves = (node for node in really_run(self._game, [loop]) if isinstance(node, n.Move | n.Draw))
        return any(
            self._game.copies_in(self._game.types[end]) for m in moves for end in (m.origin, m.target) if end
        )

    def ends_of_moves(self, event: Symbol) -> tuple[set[n.Node | None], set[n.Node | None]]:
        """The zones that pieces may leave while its effects run, and those that they may enter."""
        moves = [
            m for m in really_run(self._game, self._game.bodies(event)) if isinstance(m, n.Move | n.Draw)
        ]

        def zones(ends: list[n.Expr | None]) -> set[n.Node | None]:
            nodes = {symbol.node for end in ends if end and (symbol := self._game.named_by(end))}
            has_parameter = not all(isinstance(node, n.Zone) for node in nodes)
            return nodes | {zone for zone in self._game.all(n.Zone) if has_parameter and not zone.fields}

        return zones([move.origin for move in moves]), zones([move.target for move in moves])

    def is_shared(self, symbol: Symbol) -> bool:
        """Whether a rule or event is lowered once, as a subroutine."""
        if self._nests(symbol) or symbol.role is Role.RULE:
            return self._nests(symbol)
        size = sum(self._size(ability.node) for ability in self._game.abilities.get(symbol, ()))
        return Pass.INLINE_EFFECTS not in self._passes or size * self._times_written(symbol) > _INLINED_SIZE

    def _nests(self, symbol: Symbol) -> bool:
        return symbol in self._game.nesting and depth_of(symbol) is not None

    @cached_property
    def _callers(self) -> dict[Symbol, list[Symbol]]:
        found = defaultdict(list)
        for symbol in self._game.symbols.values():
            for body in self._game.bodies(symbol):
                for callee in self._called(body):
                    found[callee].append(symbol)
        return found

    def _times_written(self, symbol: Symbol) -> int:
        return max(
            1,
            sum(
                1 if self._nests(caller) else self._times_written(caller) for caller in self._callers[symbol]
            ),
        )

    def _called(self, root: n.Node) -> list[Symbol]:
        return [symbol for use, symbol in self._game.uses(root) if self._game.is_really_run(use, symbol)]

    def _pauses(self, root: n.Node) -> bool:
        return any(map(pause_in, really_run(self._game, [root])))

    def _size(self, root: n.Node) -> int:
        """Roughly how large it is with its rules written out."""
        size = 0
        for node in root.walk():
            size += 1
            if node is not root and isinstance(node, n.For | n.Repeat):
                size += self._size(node) * self.most_unrolled(node)
        for symbol in self._called(root):
            size += (
                _SIZE_OF_A_CALL if self.is_shared(symbol) else sum(map(self._size, self._game.bodies(symbol)))
            )
        return size
