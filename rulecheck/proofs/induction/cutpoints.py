"""The cutpoints at which invariants are kept, and the steps between them.

A cutpoint is a pause, an ending or the head of a loop, perhaps with fixed values for some locals. Knowing
who is being dealt to lets a linear equation say "the players dealt so far hold full hands".
"""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from rulecheck.machine.program import Assign, Block, Fork, Transfer
from rulecheck.machine.shapes import Scalar, scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.smt import terms as t
from rulecheck.smt.expressions import Reader
from rulecheck.smt.lemmas import Slice
from rulecheck.smt.sequences import number
from rulecheck.smt.state import Anything, State, blanked, concrete, filled
from rulecheck.smt.steps import ENTRY, Forced, Transition, TransitionSystem, Way, merge

_MOST_CASES = 128
_FEW_CASES = 4
_MOST_LAPS = 12


class Cutpoint(NamedTuple):
    block: int
    values: tuple[int, ...] = ()


START = Cutpoint(ENTRY)


@dataclass(frozen=True, eq=False)
class Edge:
    source: Cutpoint
    target: Cutpoint
    when: t.Term
    after: Reader


def _splitting(block: Block, indices: Container[Table]) -> list[Table]:
    """What tells cutpoints apart: the laps of short loops that run just once, such as a deal."""
    if any(loop.runaway is not None for loop in block.loops):
        return []
    counters = (x for x in block.live if x.use is Use.COUNTER and isinstance(x.shape, Scalar))
    # Numbered laps are mostly rounds, which are alike, unless the number says where a deal has got to.
    counters = (x for x in counters if x.type.form == "named" or x in indices)
    found = [x for x in counters if scalar(x.shape).count <= _MOST_LAPS]
    if found and isinstance(block.exit, Fork):
        # What each lap does may turn on something settled before, such as which way the cards are passed.
        settled = (x for x in block.exit.condition.reads if x.use is Use.FIXED and x.size == 1)
        found += (x for x in settled if isinstance(x.shape, Scalar) and x.shape.count <= _FEW_CASES)
    return sorted(found, key=lambda table: (table.use is not Use.COUNTER, table.base))


class Cutpoints:
    def __init__(self, stepper: TransitionSystem, anything: Anything, opening: Transition | None) -> None:
        """`opening` stands for the first step, if that has been played."""
        self._opening = opening
        self.machine, self._stepper, self._anything = stepper.machine, stepper, anything
        self.keys: dict[int, list[Table]] = {block: [] for block in (ENTRY, *stepper.stops)}
        moves = (action for action in self.machine.actions if isinstance(action, Transfer))
        indices = {table for move in moves for end in move.ends if end.row for table in end.row.reads}
        kept = (a for a in self.machine.actions if isinstance(a, Assign) and a.table.use is Use.FIXED)
        for assign in reversed(list(kept)):
            indices |= assign.value.reads if assign.table in indices else set()
        for block in stepper.stops:
            cases = 1
            for table in _splitting(self.machine.blocks[block], indices):
                if cases * scalar(table.shape).count <= _MOST_CASES:
                    cases *= scalar(table.shape).count
                    self.keys[block].append(table)
        self.state, self.step, self.tables_in = cache(self._state), cache(self._step), cache(self._tables_in)
        self.arriving: dict[Cutpoint, list[Edge]] = {START: []}
        """For each cutpoint that the steps might reach, those that lead to it."""
        self.leaving: dict[Cutpoint, list[Edge]] = {}
        pending = [START]
        for cutpoint in pending:
            self.leaving[cutpoint] = list(self._edges(cutpoint, self.step(cutpoint)))
            for edge in self.leaving[cutpoint]:
                pending += [] if edge.target in self.arriving else [edge.target]
                self.arriving.setdefault(edge.target, []).append(edge)

    def of(self, block: int, slots: Sequence[Any]) -> Cutpoint:
        return Cutpoint(block, tuple(slots[table.base] for table in self.keys[block]))

    def settled(self, cutpoint: Cutpoint, state: State) -> State:
        """`state`, with the values that the cutpoint fixes."""
        fixed = zip(self.keys[cutpoint.block], cutpoint.values, strict=True)
        return state | {table: filled(table, t.const(value)) for table, value in fixed}

    def stays(self, cutpoint: Cutpoint, blocks: Container[int], steps: int) -> t.Term:
        """That play from the cutpoint keeps to these heads of loops for so many steps."""
        reached: dict[int, Way] = {cutpoint.block: (t.TRUE, self.state(cutpoint))}
        for _ in range(steps):
            onward: dict[int, list[Way]] = {}
            for block, (when, state) in reached.items():
                assert block in self.machine.spinning, "a step with a pick would reuse that pick on each lap"
                for target, way in self._stepper.run(block, state, None, when).arrivals.items():
                    if target in blocks:
                        onward.setdefault(target, []).append(way)
            reached = {block: merge(ways) for block, ways in onward.items()}
        return t.some(when for when, _ in reached.values())

    def marks_of(self, tables: Iterable[Table]) -> int:
        return sum((t.LOOSE + 1) << self._anything.places[table] for table in set(tables))

    def sizes_beside(self, tables: Collection[Table]) -> list[Table]:
        """Of the zones that share cards with these: a card must be in one that is not empty."""
        supplies = (supply for zone, supply in self._anything.supplies.items() if zone.counts in tables)
        return [zone.sizes for supply in supplies for zone in supply.zones]

    def slice_for(self, tables: Iterable[Table]) -> Slice:
        """Leaves free every test on state other than these tables, and the zones that they belong to."""
        zones = self._anything.zones
        near = {
            y
            for x in tables
            if x.lasting
            for y in ((zones[x].counts, zones[x].sizes) if x in zones else (x,))
        }
        return Slice(
            self.marks_of(near), self.marks_of(x for x in self.machine.tables if x.lasting and x not in near)
        )

    def _tables_in(self, marks: int) -> set[Table]:
        found, zones = (
            {table for table, place in self._anything.places.items() if marks & (t.LOOSE + 1) << place},
            self._anything.zones,
        )
        return found | {zones[table].sizes for table in found if table in zones}

    def forced(self, cutpoint: Cutpoint, pick: Forced) -> tuple[t.Term, list[Edge]]:
        """When the pick is an option, and where it leads."""
        step = self._stepper.run(
            cutpoint.block, self.state(cutpoint), (self._anything, cutpoint.block), forced=pick
        )
        return step.is_option, list(self._edges(cutpoint, step))

    def _edges(self, cutpoint: Cutpoint, step: Transition) -> Iterator[Edge]:
        for block, (when, state) in step.arrivals.items():
            keys = [number(state[table].read(t.ZERO)) for table in self.keys[block]]
            for values in product(*(scalar(table.shape).values for table in self.keys[block])):
                leads_there = when & t.every(
                    key.equals(value) for key, value in zip(keys, values, strict=True)
                )
                if leads_there is not t.FALSE:
                    target = Cutpoint(block, values)
                    yield Edge(cutpoint, target, leads_there, Reader(self.settled(target, state)))

    def _state(self, cutpoint: Cutpoint) -> State:
        if cutpoint == START:
            return concrete(self.machine, self.machine.initial)
        live, free = self.machine.blocks[cutpoint.block].live, self._anything.state
        return self.settled(cutpoint, {x: free[x] if x.lasting or x in live else blanked(x) for x in free})

    def _step(self, cutpoint: Cutpoint) -> Transition:
        if cutpoint == START and self._opening:
            return self._opening
        return self._stepper.run(cutpoint.block, self.state(cutpoint), (self._anything, cutpoint.block))
