"""Turns a graph of blocks into WebAssembly's nested `block`s and `loop`s, by its tree of dominators.

Play enters the graph at its start and after each pause. A block that several such entries lead to is a
function, reached by a tail call. The method is Ramsey's, in "Beyond Relooper" (2022).
"""

from collections import Counter
from collections.abc import Callable

from rulecheck.machine import flow
from rulecheck.machine.program import Fail, Flowgraph, Pause

Go = Callable[[int], str]
"""The code that goes on at a block. It never falls through."""
_OUTSIDE = -1


class Structure:
    def __init__(self, graph: Flowgraph, prefix: str) -> None:
        self._blocks = graph.blocks
        self._leap: Go = lambda target: f"(return_call ${prefix}_{target})"
        pauses = (block.exit for block in graph.blocks.values() if isinstance(block.exit, Pause))
        self._entries = Counter(
            target for pause in pauses for target in pause.targets if not self._is_leaf(target)
        )
        # The start is counted twice, so that it is a function.
        self._entries[0] += 2
        while tangled := self._find_dominators():
            self._entries.update(2 * tangled)
        self._ways_in = self._entries + Counter(
            target
            for number in self._ranks
            for target in self._onward(number)
            if not self._dominates(target, number)
        )
        self._heads = {
            t for number in self._ranks for t in self._onward(number) if self._dominates(t, number)
        }
        self._joins: dict[int, list[int]] = {}
        for number, parent in self._parents.items():
            if self._ways_in[number] > 1:
                self._joins.setdefault(parent, []).append(number)

    @property
    def functions(self) -> list[int]:
        return self._joins[_OUTSIDE]

    def entered(self, number: int, write: Callable[[int, Go], str]) -> str:
        """The code that goes on at a block from outside. `write` gives the code of a block."""
        return self._go(_OUTSIDE, number, write)

    def as_one_function(self, write: Callable[[int, Go], str], place: str) -> str:
        """For a routine, whose blocks share locals. A leap sets the local `place` and goes round."""
        if len(self.functions) == 1:
            return self.tree(0, write)
        settings = {n: f"(local.set {place} (i64.const {index}))" for index, n in enumerate(self.functions)}
        self._leap = lambda target: f"{settings[target]} (br $leap)"
        labels = [f"$part{number}" for number in self.functions]
        opening = "".join(f"block {label} " for label in reversed(labels))
        parts = "".join(f"end\n{self.tree(number, write)} " for number in self.functions)
        choice = f"(br_table {' '.join(labels)} (i32.wrap_i64 (local.get {place})))"
        return f"{settings[0]} loop $leap {opening}{choice} {parts}end"

    def tree(self, number: int, write: Callable[[int, Go], str]) -> str:
        """The code of a block and of all that only it leads to."""
        joins = sorted(self._joins.get(number, ()), key=self._ranks.__getitem__)
        parts = [f"loop $round{number}"] * (number in self._heads)
        parts += (f"block $join{join}" for join in reversed(joins))
        parts.append(write(number, lambda target: self._go(number, target, write)))
        parts += (f"end\n{self.tree(join, write)}" for join in joins)
        return " ".join(parts + ["end"] * (number in self._heads))

    def _go(self, source: int, target: int, write: Callable[[int, Go], str]) -> str:
        if self._is_leaf(target) or (self._ways_in[target] == 1 and not self._dominates(target, source)):
            return self.tree(target, write)
        if self._dominates(target, source):
            return f"(br $round{target})"
        is_function = self._parents[target] == _OUTSIDE
        return self._leap(target) if is_function else f"(br $join{target})"

    def _is_leaf(self, number: int) -> bool:
        """It is short and leads nowhere, so it is written out at each use."""
        block = self._blocks[number]
        return number != 0 and (
            flow.is_position(block) or (isinstance(block.exit, Fail) and not block.actions)
        )

    def _onward(self, number: int) -> list[int]:
        if number == _OUTSIDE:
            return list(self._entries)
        exit = self._blocks[number].exit
        return (
            []
            if isinstance(exit, Pause)
            else [target for target in exit.targets if not self._is_leaf(target)]
        )

    def _dominates(self, first: int, second: int) -> bool:
        while self._ranks[second] > self._ranks[first]:
            second = self._parents[second]
        return first == second

    def _find_dominators(self) -> list[int]:
        """Gives the blocks at which a loop can be entered other than by its head."""
        order = flow.in_flow_order(_OUTSIDE, self._onward)
        self._ranks = ranks = {number: rank for rank, number in enumerate(order)}
        self._parents: dict[int, int] = {}
        parents, is_changing = self._parents, True
        while is_changing:
            before = dict(parents)
            for number in order:
                for target in self._onward(number):
                    one, other = number, parents.get(target, number)
                    while one != other:
                        one, other = (
                            (parents[one], other) if ranks[one] > ranks[other] else (one, parents[other])
                        )
                    parents[target] = one
            is_changing = parents != before
        return [
            target
            for number in order
            for target in self._onward(number)
            if ranks[target] <= ranks[number]
            and parents[target] != _OUTSIDE
            and not self._dominates(target, number)
        ]
