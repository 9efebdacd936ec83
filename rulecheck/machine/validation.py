"""Checks what the back ends take for granted of a machine. The tests run it around each pass."""

from collections.abc import Iterator

from rulecheck.machine import flow
from rulecheck.machine.events import MOST_VALUES
from rulecheck.machine.expr import Call, Expr
from rulecheck.machine.operations import OPERATIONS, Sort
from rulecheck.machine.program import (
    Action,
    Assign,
    Exit,
    Fail,
    Finish,
    Flowgraph,
    Forecast,
    Fork,
    Jump,
    Machine,
    Observe,
    Pause,
    Transfer,
    Turn,
)
from rulecheck.machine.shapes import NOTHING, Many, Scalar, Shape, collection, scalar
from rulecheck.machine.storage import Use


def problems(machine: Machine) -> list[str]:
    found = [
        f"block {number}: {problem}"
        for graph in (machine, *machine.routines)
        for number in graph.blocks
        for problem in _of_block(machine, graph, number)
    ]
    for part in (part for routine in machine.routines for part in routine.parts):
        if not isinstance(part, Assign | Transfer | Forecast | Jump | Fork | Fail | Finish):
            found.append(f"a routine has a {type(part).__name__}")
    for root in [*(claim.condition for claim in machine.claims), *machine.scores]:
        found += (f"a claim or score: {problem}" for problem in _of_root(root, set()))
    for name, measure in machine.measures.items():
        found += (f"measure {name}: {problem}" for problem in _of_root(measure.value, set()))
    return found


def _of_block(machine: Machine, graph: Flowgraph, number: int) -> Iterator[str]:
    block = graph.blocks[number]
    if flow.is_position(block) and block.actions:
        yield "a position has actions"
    yield from (f"there is no block {target}" for target in block.exit.targets if target not in graph.blocks)
    for part in block.parts:
        yield from _of_part(machine, part)
        for root in part.expressions:
            is_test = isinstance(part, Pause) and root is part.condition
            yield from _of_root(root, {part.variable} if is_test and isinstance(part, Pause) else set())


def _of_part(machine: Machine, part: Action | Exit) -> Iterator[str]:
    yield from (f"there is no site {site}" for site in part.sites if not 0 <= site < len(machine.sites))
    if isinstance(part, Assign):
        table, shape = part.table, part.value.shape
        if part.index and not scalar(part.index.shape).fits(Scalar(0, max(0, table.size - 1))):
            yield f"an index may lie outside `{table.name}`"
        # A counter is kept in range by its loop's test, and a pile's order by the move before it.
        if table.use not in (Use.COUNTER, Use.ORDER) and not _fits(shape, table.shape):
            yield f"a value may not fit `{table.name}`"
    elif isinstance(part, Transfer):
        if any(end.row and end.row.can_fault for end in part.ends):
            yield "the row of a bag can fault"
        if part.target and not (
            part.target.row and _fits(collection(part.pieces.shape).item, part.target.zone.piece.shape)
        ):
            yield f"a piece may not fit `{part.target.zone.name}`"
    elif isinstance(part, Pause):
        for preference in (one for each in part.preferences.values() for one in each):
            for root in preference.expressions:
                yield from _of_root(root, set() if root is preference.when else {preference.option})
    elif isinstance(part, Turn) and part.seat.can_fault:
        yield "the seat of a turn can fault"
    elif isinstance(part, Observe) and (
        len(part.values) > MOST_VALUES or isinstance(part.audience.shape, Scalar)
    ):
        yield "an observation is malformed"


def _of_root(root: Expr, bound: set[Expr]) -> Iterator[str]:
    if not root.free <= bound:
        yield "a variable is not bound"
    for expr in root.walk():
        if expr.op == "load" and not scalar(expr.args[0].shape).fits(Scalar(0, max(0, expr.table.size - 1))):
            yield f"an index may lie outside `{expr.table.name}`"
        if expr.op == "lookup" and not scalar(expr.args[0].shape).fits(
            Scalar(0, max(0, len(expr.values) - 1))
        ):
            yield "an index may lie outside a constant"
        if expr.op == "run" and not all(
            _fits(given.shape, parameter.shape)
            for given, parameter in zip(expr.args, expr.routine.parameters, strict=False)
        ):
            yield "an argument may not fit its routine"
        if expr.op == "reach" and not all(
            _fits(collection(items.shape).item, expr.variable.shape) for items in expr.args[1:]
        ):
            yield "`reach` may leave its type"
        if isinstance(expr, Call) and (sorts := OPERATIONS[expr.op].operands) is not None:
            shapes = [arg.shape for arg in expr.args]
            if len(sorts) != len(shapes) or not all(map(_is_of_sort, shapes, sorts)):
                yield f"`{expr.op}` has the wrong operands"


def _is_of_sort(shape: Shape, sort: Sort) -> bool:
    return sort == "any" or shape == NOTHING or isinstance(shape, Many) == (sort == "items")


def _fits(shape: Shape, room: Shape) -> bool:
    if isinstance(shape, Many) and isinstance(room, Many):
        return shape.most <= room.most and _fits(shape.item, room.item)
    return shape == NOTHING or (isinstance(shape, Scalar) and isinstance(room, Scalar) and shape.fits(room))
