"""Lends samples between the copies of one statement, since a rule is written out at each call.

Where play has seldom or never been, nothing else would hold back the wildest templates.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from rulecheck.machine import flow
from rulecheck.machine.program import Machine, Mark, Pause
from rulecheck.machine.shapes import Scalar
from rulecheck.machine.storage import Table, Use

Slots = Sequence[Any]
_MOST_LENT = 150


def borrowed(
    machine: Machine, samples: dict[int, list[Any]], stops: Iterable[int], fewest: int
) -> dict[int, list[Slots]]:
    """For each stop with too few samples, made-up states that look like those of its best-known twin."""
    twins: dict[Hashable, list[int]] = {}
    for stop in sorted(stops):
        twins.setdefault(_statement(machine, stop), []).append(stop)
    found = {}
    for group in twins.values():
        for stop in (stop for stop in group if len(samples.get(stop, ())) < fewest):
            lenders = (twin for twin in group if _may_lend(machine, twin, stop))
            lender = max(lenders, key=lambda twin: len(samples.get(twin, ())))
            if len(lent := samples.get(lender, [])) >= fewest:
                pairs = _paired(locals_by_name(machine, stop), locals_by_name(machine, lender))
                found[stop] = [_dressed(slots, pairs) for slots in lent[:: 1 + len(lent) // _MOST_LENT]]
    return found


def _may_lend(machine: Machine, lender: int, stop: int) -> bool:
    """The set-up is unlike the rest of play. A last round is like the rounds before it."""
    outermost = machine.blocks[lender].loops[:1]
    if outermost == machine.blocks[stop].loops[:1]:
        return True
    is_in_play = any(loop.runaway is not None for loop in outermost)
    return is_in_play and stop in flow.reachable([lender], lambda number: machine.blocks[number].exit.targets)


def _statement(machine: Machine, stop: int) -> Hashable:
    block = machine.blocks[stop]
    if isinstance(block.exit, Pause):
        return machine.sites[block.exit.site].span
    inside = (other for other in machine.blocks.values() if machine.spinning.get(stop) in other.loops[-1:])
    marks = [action.number for other in inside for action in other.actions if isinstance(action, Mark)]
    return frozenset(marks) or stop


def locals_by_name(machine: Machine, stop: int) -> dict[Hashable, Table]:
    """By name and type, and among those that share both, by how far out they are."""
    found, seen = dict[Hashable, Table](), Counter[Hashable]()
    for table in sorted(machine.blocks[stop].live, key=lambda table: -table.base):
        kind = table.name, table.use.name, table.type, table.size
        seen[kind] += 1
        found[(kind, seen[kind])] = table
    return found


def _paired(own: dict[Hashable, Table], others: dict[Hashable, Table]) -> list[tuple[Table, Table]]:
    return [
        (table, others[key]) for key, table in own.items() if key in others and table.use is not Use.ORDER
    ]


def _dressed(slots: Slots, pairs: list[tuple[Table, Table]]) -> Slots:
    made = list(slots)
    for table, original in pairs:
        values = slots[original.base : original.slots.stop]
        if not isinstance(table.shape, Scalar) or all(map(table.shape.holds, values)):
            made[table.base : table.slots.stop] = values
    return made
