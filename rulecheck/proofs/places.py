"""The places at which invariants are kept, and the steps between them.

A place is a pause, an ending or the head of a loop, perhaps with fixed values for some locals. Knowing whose
turn it is lets a linear equation say "the players dealt so far hold full hands".
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from rulecheck.machine.program import Block
from rulecheck.machine.shapes import scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.meaning.types import BOOL, PLAYER
from rulecheck.smt import terms as t
from rulecheck.smt.state import Anything, State, blanked, concrete, filled
from rulecheck.smt.steps import ENTRY, Step, Stepper

Splitting = Callable[[Block], list[Table]]
"""The tables whose values tell places apart, the most useful first."""
_MOST_CASES = 64


class Place(NamedTuple):
    block: int
    values: tuple[int, ...] = ()


START = Place(ENTRY)


def whole(block: Block) -> list[Table]:
    return []


def by_seat_dealt(block: Block) -> list[Table]:
    """Loops over the players that run just once, such as a deal."""
    is_repeated = any(loop.runaway is not None for loop in block.loops)
    return [table for table in by_seat(block) if table.use is Use.COUNTER and not is_repeated]


def by_seat(block: Block) -> list[Table]:
    found = (table for table in block.live if table.type.plain in (PLAYER, BOOL) and table.size == 1)
    return sorted(found, key=lambda table: (table.type.plain == BOOL, table.base))


class Places:
    def __init__(self, stepper: Stepper, anything: Anything, splitting: Splitting) -> None:
        self.machine, self._stepper, self._anything = stepper.machine, stepper, anything
        self.keys: dict[int, list[Table]] = {number: [] for number in (ENTRY, *stepper.stops)}
        for number in stepper.stops:
            cases = 1
            for table in splitting(self.machine.blocks[number]):
                if cases * scalar(table.shape).count <= _MOST_CASES:
                    cases *= scalar(table.shape).count
                    self.keys[number].append(table)
        self.state, self.step = cache(self._state), cache(self._step)

    def of(self, block: int, slots: Sequence[Any]) -> Place:
        return Place(block, tuple(slots[table.base] for table in self.keys[block]))

    def settled(self, place: Place, state: State) -> State:
        """`state`, with the values that the place fixes."""
        fixed = zip(self.keys[place.block], place.values, strict=True)
        return state | {table: filled(table, t.const(value)) for table, value in fixed}

    def _state(self, place: Place) -> State:
        if place == START:
            return concrete(self.machine, self.machine.initial)
        live, free = self.machine.blocks[place.block].live, self._anything.state
        return self.settled(place, {x: free[x] if x.lasting or x in live else blanked(x) for x in free})

    def _step(self, place: Place) -> Step:
        return self._stepper.run(place.block, self.state(place), (self._anything, place.block))
