"""Finds the locals that only stand for a formula, so that naming or passing a value counts as no edit."""

from collections import defaultdict
from collections.abc import Iterator

from rulecheck.machine import flow
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import (
    Action,
    Assign,
    Check,
    Copy,
    Exit,
    Fail,
    Finish,
    Fork,
    Jump,
    Machine,
    Mark,
    Pause,
    Reveal,
    Transfer,
    Turn,
    Veil,
)
from rulecheck.machine.storage import Table, Use


def shorthands(machine: Machine) -> dict[Table, Expr]:
    """Locals set in one place, to a formula that cannot fault and keeps its value while they live."""
    setters: dict[Table, list[Action | Exit]] = defaultdict(list)
    upset: dict[Table, set[Table]] = defaultdict(set)
    for part, live in _with_live(machine):
        for table in (changed := _changed(machine, part)):
            setters[table].append(part)
        for table in live if changed else ():
            upset[table] |= changed
    found: dict[Table, Expr] = {}
    sources: dict[Table, set[Table]] = {}
    # A local is made after those that its formula reads.
    for table in machine.tables:
        match setters[table]:
            case [Assign(value=value)] if (
                table.use is Use.FIXED and not table.lasting and not value.can_fault
            ):
                read = set(value.reads).union(*(sources.get(other, ()) for other in value.reads))
                if not read & upset[table] and all(
                    other.base < table.base or other.lasting for other in read
                ):
                    found[table], sources[table] = value, read
    return found


def _with_live(machine: Machine) -> Iterator[tuple[Action | Exit, set[Table]]]:
    """Each part, with the locals that may be read once it has begun to change things."""
    for block in machine.blocks.values():
        live = {table for target in flow.successors(block.exit) for table in machine.blocks[target].live}
        for part in reversed(block.parts):
            read = {table for table in flow.reads(part) if table.use is Use.FIXED and not table.lasting}
            yield part, live if isinstance(part, Assign | Pause) else live | read
            live = (live - {part.table} if isinstance(part, Assign) else live) | read


def _changed(machine: Machine, part: Action | Exit) -> set[Table]:
    match part:
        case Assign() | Copy():
            return {part.table}
        case Pause():
            return {part.store}
        case Transfer():
            zones = [place.zone for place in (part.origin, part.target) if place]
            return {table for zone in zones for table in (zone.counts, zone.sizes)}
        case Check() | Mark() | Turn() | Reveal() | Veil() | Jump() | Fork() | Finish() | Fail():
            return set()
    return set(machine.tables)
