"""Numbers that the rules do not name, but that counting arguments about a game need."""

from collections.abc import Iterator

from rulecheck.machine import build
from rulecheck.machine.build import ONE, ZERO, const, load, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Assign, Machine
from rulecheck.machine.shapes import Scalar, collection, scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.value_types import BOOL, NUMBER, PLAYER, Type, many

_MOST_SEATS = 6
_MOST_SUMMED = 200
_MOST_LAPS = 32
_FEW_VALUES = 8
_MOST_PIECES = 13


def is_number(table: Table) -> bool:
    is_counting = table.type in (NUMBER, BOOL) or table.use is Use.COUNTER
    return is_counting and isinstance(table.shape, Scalar) and table.shape.none is None


def passed(assign: Assign, type: Type, item: Expr, or_is_at: bool = False) -> Iterator[Expr]:
    """That a loop over a fixed list, such as the seats from some player on, has already had the item."""
    value = assign.value
    counters = [table for table in value.reads if table.use is Use.COUNTER and table.type == NUMBER]
    if assign.table.type == type and value.op == "lookup" and len(counters) == 1 and not value.can_fault:
        earlier = make("range", ZERO, make("sub", load(counters[0]), ZERO if or_is_at else ONE))
        if collection(earlier.shape).most:
            place = build.item_var(earlier)
            visited = build.lookup(value.values, build.rewrite(value.args[0], {counters[0]: place}))
            yield make("any", place, earlier, make("eq", visited, item))


def seat_marks(machine: Machine) -> Iterator[Expr]:
    """For each seat, whether a name stands for it, and whether a loop round the table has passed it.

    With these, "those who have played hold one card fewer" is a linear equation.
    """
    if not 1 < machine.players <= _MOST_SEATS or not any(map(_is_by_seat, machine.tables)):
        return
    assigns = [action for action in machine.actions if isinstance(action, Assign)]
    for seat in map(const, range(machine.players)):
        for table in machine.tables:
            if table.size == 1 and table.type.plain == PLAYER:
                yield make("eq", load(table), seat)
            elif table.use is Use.COUNTER and table.type == many(PLAYER):
                yield make("has", load(table), seat)
        yield from (mark for assign in assigns for mark in passed(assign, PLAYER, seat))


def _is_by_seat(table: Table) -> bool:
    return table.lasting and is_number(table) and any(axis.type == PLAYER for axis in table.axes)


def further_features(machine: Machine) -> Iterator[Expr]:
    """Too many to fit equations to, so only weighted sums use them."""
    for table in machine.tables:
        if isinstance(table.shape, Scalar) and table.use not in (Use.COUNTS, Use.ORDER):
            yield from _subtotals(table) if table.size > 1 else _cases(table)
            yield from _advances(table, machine)
    yield from _worth(machine)


def _subtotals(table: Table) -> Iterator[Expr]:
    if is_number(table) and table.size <= _MOST_SUMMED:
        slots = [load(table, const(slot)) for slot in range(table.size)]
        yield build.balanced("add", slots, ZERO)
        for place, axis in enumerate(table.axes):
            for seat in axis.values if axis.type == PLAYER and len(table.axes) > 1 else ():
                own = [slot for slot, index in zip(slots, table.indices, strict=True) if index[place] == seat]
                yield build.balanced("add", own, ZERO)


def _cases(table: Table) -> Iterator[Expr]:
    """Which phase it is, or which lap: laps over the values of a type need not all add the same."""
    shape = scalar(table.shape)
    if table.type.plain.form == "named" and table.type.plain != PLAYER:
        most = _MOST_LAPS if table.use is Use.COUNTER else _FEW_VALUES if table.use is not Use.FIXED else 0
        values = shape.values if shape.count <= most else [shape.none] * (shape.none is not None)
        yield from (make("eq", load(table), const(value, shape)) for value in values)


def _advances(table: Table, machine: Machine) -> Iterator[Expr]:
    """How far up, and how far across, the pieces of each kind stand in all."""
    grid = machine.words.grids.get(table.axes[0].type.name) if len(table.axes) == 1 else None
    shape, cells = scalar(table.shape), make("range", ZERO, const(table.size - 1))
    for value in shape.values[1:] if grid and shape.count <= _MOST_PIECES else ():
        for distances in zip(*grid.points, strict=True) if grid else ():
            cell = build.item_var(cells)
            is_there = make("eq", load(table, cell), const(value, shape))
            yield make("sum", cell, cells, make("if", is_there, build.lookup(distances, cell), ZERO))


def _worth(machine: Machine) -> Iterator[Expr]:
    """What the cards in each zone are worth, by each of their numbers that the rules add to something."""
    sums = (a.value for a in machine.actions if isinstance(a, Assign) and is_number(a.table))
    columns = dict.fromkeys(
        e.values for value in sums for e in value.walk() if e.op == "lookup" and scalar(e.shape).count > 1
    )
    for supply in machine.supplies:
        for values in (values for values in columns if len(values) == len(supply.copies)):
            for cards in map(build.bag, supply.zones):
                card = build.item_var(cards)
                yield make("sum", card, cards, build.lookup(values, card))
