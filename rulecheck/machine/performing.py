"""Carries a routine out directly, for `evaluate`."""

from collections.abc import Callable

from rulecheck.machine import runtime
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Assign, Fail, Finish, Forecast, Fork, Jump, Routine, Transfer
from rulecheck.machine.shapes import Value

Reading = Callable[[Expr], Value]


def perform(routine: Routine, slots: list[Value], value: Reading) -> None:
    """`value` must read `slots`, which are changed in place."""
    watch, number = runtime.LoopWatch(routine.runaways), 0
    while True:
        if number in routine.spinning:
            watch.lap(number, slots)
        for part in routine.blocks[number].parts:
            match part:
                case Assign():
                    places = [part.table.base + value(part.index)] if part.index else part.table.slots
                    given = value(part.value)
                    for slot in places:
                        slots[slot] = given
                case Transfer():
                    _move(part, slots, value)
                case Forecast():
                    value(part.laps)
                case Jump():
                    number = part.target
                case Fork():
                    number = part.then if value(part.condition) else part.otherwise
                case Fail():
                    runtime.fail(part.site, value(part.value) if part.value else None)
                case Finish():
                    return
                case _:
                    raise AssertionError(f"a routine has a {type(part).__name__}")


def _move(move: Transfer, slots: list[Value], value: Reading) -> None:
    pieces = value(move.pieces)
    if move.origin:
        zone, row = move.origin.zone, move.origin.row
        rows = [value(row)] if row else range(zone.rows)
        bags = tuple((zone.count_slots(r).start - zone.kinds.start, zone.sizes.base + r) for r in rows)
        runtime.take(slots, pieces, bags, move.missing or 0, move.unclear or 0)
    if move.target and move.target.row:
        zone, place = move.target.zone, value(move.target.row)
        slots[zone.sizes.base + place] += len(pieces)
        if move.full is not None and slots[zone.sizes.base + place] > zone.capacity:
            runtime.fail(move.full, slots[zone.sizes.base + place])
        for piece in pieces:
            slots[zone.count_slots(place)[piece - zone.kinds.start]] += 1
