"""Statements that might be invariants, taken from the rules themselves. A wrong guess costs only time."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from rulecheck.goals import Goal
from rulecheck.machine import build, flow
from rulecheck.machine.build import TRUE, ZERO, const, load, make, negate
from rulecheck.machine.expr import Expr, only_item
from rulecheck.machine.program import (
    Action,
    Assign,
    Check,
    Exit,
    Finish,
    Fork,
    Machine,
    Observe,
    Pause,
    Transfer,
)
from rulecheck.machine.shapes import Scalar, Value, scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.facts import (
    HEAVIEST,
    Guards,
    about_local,
    about_pick,
    is_fit,
    is_usable,
    is_within,
    parts_of,
)
from rulecheck.smt.sequences import SHORT
from rulecheck.smt.steps import TransitionSystem
from rulecheck.value_types import PLAYER


@dataclass(frozen=True)
class Template:
    expr: Expr
    """The guess is that this can be read without a fault, and is true."""
    is_claimed: bool = False
    is_guard: bool = False
    """Whether every way here has made sure of it."""
    is_about_values: bool = False
    is_inherited: bool = False
    """Whether it was proved of another configuration."""


class Templates:
    def __init__(
        self, stepper: TransitionSystem, broken: Container[str], inherited: Callable[[int], Iterable[Expr]]
    ) -> None:
        """`broken` names the claims that some play has broken, which would only mislead."""
        self._machine, self._broken = stepper.machine, broken
        machine, self._inherited = stepper.machine, inherited
        self._anywhere: list[Template] = []
        self._at_the_end: list[Template] = []
        for claim in machine.claims:
            if claim.name in broken or Goal("possible", claim.name).is_premise:
                continue
            parts = list(parts_of(claim.condition, claim.kind != "possible"))
            self._anywhere += (Template(part, claim.kind == "always") for part in parts)
            self._at_the_end += (Template(part, True) for part in parts if claim.kind != "always")
        seats = map(const, range(machine.players))
        self._at_the_end += (
            Template(negate(make("has", load(machine.winners), seat)), True) for seat in seats
        )
        self._ways_on = {number: stepper.has_option(number) for number in machine.pauses}
        self._guards = Guards(machine)
        self._ahead: dict[int, list[Template]] = {}
        """That what a block reads cannot fault, which matters only on the way to it."""
        for number, block in machine.blocks.items():
            self._anywhere += (template for part in block.parts for template in self._suggested(part))
            risky = (
                e
                for part in block.parts
                if not isinstance(part, Observe)
                for e in part.expressions
                if e.can_fault and is_fit(e)
            )
            readable = [build.after([expr], TRUE) for expr in risky]
            self._ahead[number] = [
                Template(e) for each in readable for e in (each, *_for_each_seat(each, machine))
            ]
        self._anywhere += (Template(fact, is_guard=True) for fact in _laps_left(machine))
        for way in (way for way in self._ways_on.values() if way.weight <= HEAVIEST):
            self._anywhere += map(Template, (way, *_for_each_seat(way, machine)))
        self._anywhere += (Template(e) for table in machine.tables for e in _about_board(table, machine))

    def is_guard(self, number: int, expr: Expr) -> bool:
        return expr in self._guards.at[number]

    def at(self, number: int) -> list[Template]:
        block = self._machine.blocks[number]
        found = [Template(fact, is_guard=True) for fact in self._guards.at[number]]
        found += [*(self._at_the_end if isinstance(block.exit, Finish) else []), *self._anywhere]
        found += (Template(expr, is_inherited=True) for expr in self._inherited(number))
        later = flow.reachable([number], lambda n: self._machine.blocks[n].exit.targets)
        found += (template for onward in sorted(later) for template in self._ahead[onward])
        if isinstance(block.exit, Pause):
            found.insert(0, Template(self._ways_on[number], True))
        return [template for template in found if is_usable(template.expr, block.live)]

    def _suggested(self, part: Action | Exit) -> Iterator[Template]:
        if isinstance(part, Check):
            is_broken = self._machine.sites[part.site].check in self._broken
            for piece in () if is_broken else parts_of(part.condition):
                yield from (Template(each, True) for each in (piece, *_for_each_seat(piece, self._machine)))
            return
        found: list[Expr] = []
        match part:
            case Fork():
                found += [*parts_of(part.condition), *parts_of(part.condition, False)]
            case Assign() if (
                part.table.use in (Use.FIXED, Use.COUNTER) and part.table not in part.value.reads
            ):
                found += about_local(part.table, part.value)
            case Assign() if part.table.is_lap_start:
                # The number may fall at any point of the lap.
                found += (make(op, part.value, load(part.table)) for op in ("eq", "le"))
            case Transfer():
                found += _about_move(part)
            case Pause():
                found += about_pick(part)
        yield from map(Template, filter(is_fit, found))


def _laps_left(machine: Machine) -> Iterator[Expr]:
    """A `repeat` counts the lap that is under way."""
    for action in machine.actions:
        if isinstance(action, Assign) and action.table.use is Use.COUNTER and action.value.op == "sub":
            yield from [make("le", build.ONE, load(action.table))] * (action.table in action.value.reads)


def _about_move(move: Transfer) -> Iterator[Expr]:
    """That the pieces are there to be moved, and that a card which was named lies where it was put."""
    if move.origin and move.missing is not None:
        yield is_within(move.pieces, build.bag(move.origin.zone, move.origin.row))
    if move.target and (piece := only_item(move.pieces)):
        yield make("has", build.bag(move.target.zone), piece)


def _for_each_seat(statement: Expr, machine: Machine) -> Iterator[Expr]:
    """What is checked of the player on turn often holds because it is true of every player."""
    locals_read = [table for table in statement.reads if not table.lasting]
    if len(locals_read) == 1 and locals_read[0].type == PLAYER and locals_read[0].size == 1:
        for seat in range(machine.players):
            yield build.rewrite(statement, {locals_read[0]: const(seat)})


def about_values(tables: Iterable[Table], samples: Sequence[Sequence[Value]]) -> Iterator[Template]:
    """That a slot always has the one value that it has in the samples, or is never `none`."""
    return (Template(expr, is_about_values=True) for expr in _about_values(tables, samples))


def _about_values(tables: Iterable[Table], samples: Sequence[Sequence[Value]]) -> Iterator[Expr]:
    for table in tables:
        if isinstance(shape := table.shape, Scalar) and table.use in (Use.STATE, Use.LOCAL, Use.FIXED):
            if shape.none is not None:
                yield _never(table, shape.none)
            columns = [{slots[slot] for slots in samples} for slot in table.slots] if samples else []
            fixed = tuple((slot, *values) for slot, values in enumerate(columns) if len(values) == 1)
            if table.size <= SHORT:
                yield from (_fixed(table, (entry,)) for entry in fixed)
                filled = tuple(slot for slot, values in enumerate(columns) if shape.none not in values)
                yield from [_filled(table, filled)] if 0 < len(filled) < table.size else []
            elif len(fixed) == table.size or 2 * sum(value != shape.least for _, value in fixed) > table.size:
                yield _fixed(table, fixed)
            elif columns and all(len(values) == 1 or shape.least not in values for values in columns):
                # The same slots are empty every time, as when a board is being set up.
                yield _fixed(table, tuple(entry for entry in fixed if entry[1] == shape.least))


@cache
def _never(table: Table, value: int) -> Expr:
    slots = make("range", ZERO, const(table.size - 1))
    slot = build.item_var(slots)
    return negate(make("any", slot, slots, make("eq", load(table, slot), const(value, table.shape))))


@cache
def _filled(table: Table, slots: tuple[int, ...]) -> Expr:
    empty = const(scalar(table.shape).least, table.shape)
    return build.balanced(
        "and", [negate(make("eq", load(table, const(slot)), empty)) for slot in slots], TRUE
    )


@cache
def _fixed(table: Table, entries: tuple[tuple[int, ...], ...]) -> Expr:
    if len(entries) == table.size > SHORT and len({value for _, value in entries}) == 1:
        slots = make("range", ZERO, const(table.size - 1))
        slot = build.item_var(slots)
        differs = negate(make("eq", load(table, slot), const(entries[0][1], table.shape)))
        return negate(make("any", slot, slots, differs))
    tests = [make("eq", load(table, const(slot)), const(value, table.shape)) for slot, value in entries]
    return build.balanced("and", tests, TRUE)


def _about_board(table: Table, machine: Machine) -> Iterator[Expr]:
    """That the filled cells are packed against one edge, as when pieces fall."""
    if (
        len(table.axes) == 1
        and isinstance(table.shape, Scalar)
        and table.axes[0].type.name in machine.words.grids
    ):
        rays = machine.words.grids[table.axes[0].type.name].rays(4)
        cells, empty = make("range", ZERO, const(table.size - 1)), const(table.shape.least, table.shape)
        for way in range(4):
            cell = build.item_var(cells)
            beyond = build.lookup([(*ray, place)[0] for place, ray in enumerate(rays[way::4])], cell)
            hangs = make(
                "and", negate(make("eq", load(table, cell), empty)), make("eq", load(table, beyond), empty)
            )
            yield negate(make("any", cell, cells, hangs))
