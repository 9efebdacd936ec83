"""Takes a cube back over one action or exit. It is only a guess, so what is hard to say is left out."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product

from rulecheck.machine import build
from rulecheck.machine.build import TRUE, ZERO, load, make, negate
from rulecheck.machine.expr import Expr, Let, Load, Loop, Reach, Run
from rulecheck.machine.program import Action, Assign, Copy, Exit, Fork, Pause, Transfer
from rulecheck.machine.shapes import Scalar, scalar
from rulecheck.machine.storage import Table
from rulecheck.proofs.induction.cubes import Cube, is_among
from rulecheck.proofs.induction.facts import single_piece
from rulecheck.smt.sweeps import Sweep

Change = Callable[[Expr], Expr]
"""A slot's new value in terms of the old state, given its index."""
_MOST_SPLITS = 2


class _Unsayable(Exception):
    pass


def before_action(cube: Cube, action: Action) -> list[Cube]:
    if not any(literal.reads & action.writes for literal in cube.needs + cube.guards):
        return [cube]
    match action:
        case Assign():
            return _before_assignment(cube, action)
        case Copy():
            return _rewritten(cube, action.table, partial(load, action.original))
        case Transfer():
            return _before_move(cube, action)
    return [cube]


def before_exit(cube: Cube, exit: Exit, target: int) -> list[Cube]:
    if isinstance(exit, Fork) and exit.then != exit.otherwise:
        return cube.guarded(exit.condition if target == exit.then else negate(exit.condition))
    if not isinstance(exit, Pause):
        return [cube]
    declined = cube.guarded(exit.decline.condition) if exit.decline and target == exit.decline.target else []
    return declined + (_before_pick(cube, exit) if target == exit.target else [])


def before_sweep(cube: Cube, sweep: Sweep) -> list[Cube]:
    def swept(assign: Assign, index: Expr) -> Expr:
        value = make("if", sweep.test or TRUE, assign.value, load(assign.table, load(sweep.counter)))
        return _changed(value, sweep.counter, lambda _: index)

    cubes = [cube]
    for assign in reversed(sweep.changes):
        cubes = [case for each in cubes for case in _rewritten(each, assign.table, partial(swept, assign))]
    return cubes


def _before_assignment(cube: Cube, assign: Assign) -> list[Cube]:
    table, value = assign.table, assign.value
    if table.size > 1 and assign.index:
        return _before_write(cube, table, assign.index, lambda _: value)
    # Whoever a loop comes to next is just some seat, which keeps the cube true of any number of them.
    is_worked_out = table.type.form == "named" and value.op not in ("const", "load", "add")
    item = cube.fresh_item(value.shape, table.type) if is_worked_out and _is_needed(cube, table) else None
    found = _rewritten(cube, table, lambda _: item or value, make("eq", item, value) if item else TRUE)
    # A loop begins a lap only if there is an item for it, but the solver has to be told.
    return found + (Cube().where(negate(build.is_filled(value.args[0]))) if value.op == "first" else [])


def _before_pick(cube: Cube, pause: Pause) -> list[Cube]:
    is_read = any(pause.store in literal.reads for literal in cube.needs + cube.guards)
    item = cube.fresh_item(pause.variable.shape, pause.type) if is_read else None
    if item is None:
        return _rewritten(cube, pause.store, _unsayable)
    condition = build.rewrite(pause.condition, {pause.variable: item})
    offer = (condition, is_among(pause.any_order or pause.items, item))
    return _rewritten(cube, pause.store, lambda _: item, guards=offer)


def _before_move(cube: Cube, move: Transfer) -> list[Cube]:
    """Of the cards themselves, only one that moves alone is followed."""
    cubes, piece = [cube], single_piece(move)
    is_whole = move.origin and move.pieces is build.bag(move.origin.zone, move.origin.row)
    size = build.ONE if piece else make("size", move.pieces)
    # The origin comes first, so that a size which the target's change brings in is left as it was.
    for end, is_gain in ((move.origin, False), (move.target, True)):
        if not end:
            continue
        sizes, counts, is_emptied = end.zone.sizes, end.zone.counts, is_whole and not is_gain
        change: Change = (lambda _: ZERO) if is_emptied else partial(_shifted, sizes, is_gain, size)
        if not end.row:
            cubes = [
                c for each in cubes for c in _rewritten(each, sizes, change if is_emptied else _unsayable)
            ]
            continue
        cubes = [case for each in cubes for case in _before_write(each, sizes, end.row, change)]
        if piece and isinstance(slot := build.count_in(end.zone, end.row, piece), Load):
            change = partial(_shifted, counts, is_gain, build.ONE)
            cubes = [case for each in cubes for case in _before_write(each, counts, slot.args[0], change)]
    return cubes


def _shifted(table: Table, is_gain: bool, amount: Expr, index: Expr) -> Expr:
    return make("add" if is_gain else "sub", load(table, index), amount)


def _before_write(cube: Cube, table: Table, written: Expr, change: Change) -> list[Cube]:
    """Each slot that the cube needs is the one that was written, or is not."""
    loads = (e for literal in cube.needs for e in literal.walk() if e.op == "load" and e.table is table)
    indices = [e.args[0] for e in loads if e.free <= cube.items and table not in e.args[0].reads]
    if not any(table in literal.reads for literal in cube.needs + cube.guards):
        return [cube]
    tests = {index: _is_same(index, written) for index in dict.fromkeys(indices)}
    open_tests = [test for test in tests.values() if not test.is_const][:_MOST_SPLITS]

    def after(hits: dict[Expr, bool], index: Expr) -> Expr:
        test = _is_same(index, written)
        return make(
            "if", build.const(hits[test]) if test in hits else test, change(index), load(table, index)
        )

    found = []
    for case in product((False, True), repeat=len(open_tests)):
        hits = dict(zip(open_tests, case, strict=True))
        misses = [negate(test) for test, is_hit in hits.items() if not is_hit]
        found += _rewritten(cube, table, partial(after, hits), *filter(hits.get, hits), guards=misses)
    return found


def _is_same(one: Expr, other: Expr) -> Expr:
    return TRUE if one is other else make("eq", one, other)


def _is_needed(cube: Cube, table: Table) -> bool:
    return any(table in literal.reads for literal in cube.needs)


def _rewritten(
    cube: Cube, table: Table, change: Change, *more: Expr, guards: Iterable[Expr] = ()
) -> list[Cube]:
    def changed(literals: Iterable[Expr]) -> Iterator[Expr]:
        for literal in literals:
            try:
                yield _changed(literal, table, change)
            except _Unsayable:
                continue

    return Cube((), (*changed(cube.guards), *guards)).where(*changed(cube.needs), *more)


def _unsayable(_: Expr) -> Expr:
    raise _Unsayable


def _changed(expr: Expr, table: Table, change: Change, is_compared: bool = True) -> Expr:
    """A new value may seem to leave the slot's range. Only a comparison can be trusted with such a one."""
    if table not in expr.reads:
        return expr
    if isinstance(expr, Run | Reach):
        raise _Unsayable
    is_lenient = expr.op in ("eq", "lt", "le") or (is_compared and expr.op in ("add", "sub"))
    args = [_changed(arg, table, change, is_lenient) for arg in expr.args]
    if isinstance(expr, Load) and expr.table is table:
        value, shape = change(args[0]), table.shape
        if is_compared or not isinstance(shape, Scalar) or scalar(value.shape).fits(shape):
            return value
        if shape.none is not None:
            raise _Unsayable
        return build.clamped(value, shape.low, shape.high)
    return (
        make(expr.op, expr.variable, *args[1:]) if isinstance(expr, Let | Loop) else build.rebuilt(expr, args)
    )
