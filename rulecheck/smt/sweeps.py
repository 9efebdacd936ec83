"""Finds loops that change each slot of some tables independently, and so can be taken in one step.

`for c in Cell where marked[c]: marked[c] = false` needs no invariant about how far it has got.
"""

from dataclasses import dataclass

from rulecheck.machine import build, flow
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Assign, Fork, Jump, Machine, Mark, Observe, Turn
from rulecheck.machine.shapes import Scalar
from rulecheck.machine.storage import Table, Use


@dataclass(frozen=True)
class Sweep:
    """For each slot of `counter`'s range: if `test` holds of it, make the `changes`."""

    counter: Table
    test: Expr | None
    changes: tuple[Assign, ...]
    marks: tuple[int, ...]
    onward: int


def find_sweep(machine: Machine, head: int) -> Sweep | None:
    """Matches just the blocks that lowering makes for a `for` over a whole type, with a plain body."""
    blocks, loop = machine.blocks, machine.spinning[head]
    inside = {number for number, block in blocks.items() if loop in block.loops}
    first = blocks[head]
    if loop.runaway is not None or not isinstance(first.exit, Fork) or len(inside) > 5:
        return None
    test, body, latch = (
        (None, first, first)
        if first.actions
        else (first.exit.condition, blocks[first.exit.then], blocks[first.exit.otherwise])
    )
    if test and not (isinstance(body.exit, Jump) and blocks[body.exit.target] is latch and not latch.actions):
        return None
    counter = flow.counted_up(machine, head, latch.exit)
    changes = tuple(action for action in body.actions if isinstance(action, Assign))
    marks = tuple(action.number for action in body.actions if isinstance(action, Mark))
    if (
        not counter
        or not all(isinstance(action, Assign | Mark | Turn | Observe) for action in body.actions)
        or not _starts_at_zero(machine, head, inside, counter)
    ):
        return None
    changed = {change.table for change in changes}
    read = [*([test] if test else []), *(change.value for change in changes)]
    is_own_slot = all(c.index and _is_counter(c.index, counter) and _fits(c.table, counter) for c in changes)
    runs_a_rule = any(e.op == "run" for expr in read for e in expr.walk())
    if not is_own_slot or runs_a_rule or any(expr.can_fault for expr in read):
        return None
    loads = (e for expr in read for e in expr.walk() if e.op == "load" and e.table in changed)
    assert isinstance(latch.exit, Fork)
    return (
        Sweep(counter, test, changes, marks, latch.exit.otherwise)
        if all(_is_counter(e.args[0], counter) for e in loads)
        else None
    )


def _is_counter(expr: Expr, counter: Table) -> bool:
    return expr.op == "load" and expr.table is counter


def _fits(table: Table, counter: Table) -> bool:
    is_plain = table.use in (Use.STATE, Use.LOCAL) and isinstance(table.shape, Scalar)
    return is_plain and table.size > 1 and counter.shape == Scalar(0, table.size - 1)


def _starts_at_zero(machine: Machine, head: int, inside: set[int], counter: Table) -> bool:
    entries = [b for n, b in machine.blocks.items() if n not in inside and head in b.exit.targets]
    lasts = [block.actions[-1] if block.actions else None for block in entries]
    return all(isinstance(a, Assign) and a.table is counter and a.value is build.ZERO for a in lasts)
