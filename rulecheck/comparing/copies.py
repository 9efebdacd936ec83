"""Finds the locals that only stand for a formula, so that naming or passing a value counts as no edit."""

from collections import defaultdict
from collections.abc import Iterator

from rulecheck.machine.expr import Expr
from rulecheck.machine.program import (
    Action,
    Assign,
    Exit,
    Machine,
    Pause,
)
from rulecheck.machine.storage import Table, Use


def shorthands(machine: Machine) -> dict[Table, Expr]:
    """Locals set in one place, to a formula that cannot fault and keeps its value while they live."""
    setters: dict[Table, list[Action | Exit]] = defaultdict(list)
    upset: dict[Table, set[Table]] = defaultdict(set)
    for part, live in _with_live(machine):
        for table in (changed := part.writes):
            setters[table].append(part)
        for table in live if changed else ():
            upset[table] |= changed
    # A formula that looks ahead would read the local's own formula in the state that a routine leaves.
    looked_past = {table for routine in machine.routines for table in routine.writes}
    found: dict[Table, Expr] = {}
    sources: dict[Table, set[Table]] = {}
    # A local is made after those that its formula reads.
    for table in machine.tables:
        match setters[table]:
            case [Assign(value=value)] if (
                table.use is Use.FIXED and not table.lasting and not value.can_fault
            ):
                read = set(value.reads).union(*(sources.get(other, ()) for other in value.reads))
                if not read & (upset[table] | looked_past) and all(
                    other.base < table.base or other.lasting for other in read
                ):
                    found[table], sources[table] = value, read
    return found


def _with_live(machine: Machine) -> Iterator[tuple[Action | Exit, set[Table]]]:
    """Each part, with the locals that may be read once it has begun to change things."""
    for block in machine.blocks.values():
        live = {table for target in block.exit.targets for table in machine.blocks[target].live}
        for part in reversed(block.parts):
            read = {table for table in part.reads if table.use is Use.FIXED and not table.lasting}
            yield part, live if isinstance(part, Assign | Pause) else live | read
            live = (live - {part.table} if isinstance(part, Assign) else live) | read
