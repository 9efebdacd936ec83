"""Statements that might be invariants, taken from the rules themselves. A wrong guess costs only time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from rulecheck.lowering.boards import Board
from rulecheck.machine import build, flow
from rulecheck.machine.build import NO_ITEMS, TRUE, ZERO, const, load, make, negate
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Action, Assign, Branch, Check, Exit, Finish, Machine, Pause, Transfer
from rulecheck.machine.shapes import Many, Scalar, Value, collection
from rulecheck.machine.storage import Table, Use
from rulecheck.search.goals import Goal
from rulecheck.smt.sequences import SHORT
from rulecheck.smt.steps import Stepper

_MOST_CASES = 12
_HEAVIEST = 400


@dataclass(frozen=True)
class Guess:
    expr: Expr
    """The guess is that this can be read without a fault, and is true."""
    is_claimed: bool = False


def parts_of(condition: Expr, truth: bool = True) -> Iterator[Expr]:
    """Smaller statements that follow from the condition's having this truth."""
    op, args = condition.op, condition.args
    if op == "not":
        yield from parts_of(args[0], not truth)
    elif op == ("and" if truth else "or"):
        yield from parts_of(args[0], truth)
        yield from parts_of(args[1], truth)
    elif op == "any" and not truth and (cases := _cases(condition)):
        for case in cases:
            yield from parts_of(case, truth)
    elif not condition.is_const:
        yield condition if truth else negate(condition)


def _cases(loop: Expr) -> list[Expr]:
    variable, items, body = loop.args
    if items.op == "range" and all(end.is_const for end in items.args):
        values: Sequence[Value] = range(items.args[0].data, items.args[1].data + 1)
    else:
        values = items.data if items.is_const else ()
    if len(values) > _MOST_CASES:
        return []
    return [build.rewrite(body, {variable: const(value, variable.shape)}) for value in values]


def is_within(part: Expr, whole: Expr) -> Expr:
    return make("same", make("minus", part, whole), NO_ITEMS)


def is_usable(expr: Expr, live: Iterable[Table]) -> bool:
    """Whether it means something where just these locals are still needed."""
    return all((table.lasting or table in live) and table.use is not Use.ORDER for table in expr.reads)


class Guesses:
    def __init__(self, stepper: Stepper) -> None:
        self._stepper, self._machine = stepper, stepper.machine
        machine = stepper.machine
        self._anywhere: list[Guess] = []
        self._at_the_end: list[Guess] = []
        for claim in (claim for claim in machine.claims if not Goal("possible", claim.name).is_premise):
            parts = list(parts_of(claim.condition, claim.kind != "possible"))
            self._anywhere += (Guess(part, claim.kind == "always") for part in parts)
            self._at_the_end += (Guess(part, True) for part in parts if claim.kind != "always")
        seats = map(const, range(machine.players))
        self._at_the_end += (Guess(negate(make("has", load(machine.winners), seat)), True) for seat in seats)
        self._ways_on = {number: stepper.has_option(number) for number in machine.pauses}
        self._ahead: dict[int, list[Guess]] = {}
        """That what a block reads cannot fault, which matters only on the way to it."""
        for number, block in machine.blocks.items():
            self._anywhere += (guess for part in block.parts for guess in self._suggested(part))
            risky = (e for part in block.parts for e in flow.expressions(part) if e.can_fault and _is_fit(e))
            self._ahead[number] = [Guess(build.after([expr], TRUE)) for expr in risky]
        self._anywhere += (Guess(way) for way in self._ways_on.values() if way.weight <= _HEAVIEST)
        self._anywhere += (Guess(e) for table in machine.tables for e in _about_board(table, machine))

    def at(self, number: int) -> list[Guess]:
        block = self._machine.blocks[number]
        found = [*(self._at_the_end if isinstance(block.exit, Finish) else []), *self._anywhere]
        later = flow.reachable([number], lambda n: flow.successors(self._machine.blocks[n].exit))
        found += (guess for onward in sorted(later) for guess in self._ahead[onward])
        if isinstance(block.exit, Pause):
            found.insert(0, Guess(self._ways_on[number], True))
        return [guess for guess in found if is_usable(guess.expr, block.live)]

    def _suggested(self, part: Action | Exit) -> Iterator[Guess]:
        if isinstance(part, Check):
            yield from (Guess(piece, True) for piece in parts_of(part.condition))
            return
        found: list[Expr] = []
        match part:
            case Branch():
                found += [*parts_of(part.condition), *parts_of(part.condition, False)]
            case Assign() if (
                part.table.use in (Use.FIXED, Use.COUNTER) and part.table not in part.value.reads
            ):
                found += _about_local(part.table, part.value)
            case Transfer() if part.origin and part.missing is not None:
                origin = part.origin
                found.append(
                    is_within(part.pieces, make("bag", *filter(None, [origin.row]), data=origin.zone))
                )
            case Pause():
                found += _about_pick(part)
        yield from map(Guess, filter(_is_fit, found))


def _is_fit(expr: Expr) -> bool:
    return bool(expr.reads) and not expr.free and expr.weight <= _HEAVIEST


def about_values(tables: Iterable[Table], samples: Sequence[Sequence[Value]]) -> Iterator[Guess]:
    """That a slot always has the one value that it has in the samples, or is never `none`."""
    for table in tables:
        if isinstance(shape := table.shape, Scalar) and table.use in (Use.STATE, Use.LOCAL, Use.FIXED):
            if shape.none is not None:
                yield Guess(_never(table, shape.none))
            columns = [{slots[slot] for slots in samples} for slot in table.slots] if samples else []
            fixed = tuple((slot, *values) for slot, values in enumerate(columns) if len(values) == 1)
            if table.size <= SHORT:
                yield from (Guess(_fixed(table, (entry,))) for entry in fixed)
            elif 2 * len(fixed) > table.size:
                yield Guess(_fixed(table, fixed))


@cache
def _never(table: Table, value: int) -> Expr:
    slots = make("range", ZERO, const(table.size - 1))
    slot = build.item_var(slots)
    return negate(make("any", slot, slots, make("eq", load(table, slot), const(value, table.shape))))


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
        rays = Board(*machine.words.grids[table.axes[0].type.name]).rays()
        cells, empty = make("range", ZERO, const(table.size - 1)), const(table.shape.least, table.shape)
        for way in range(4):
            cell = build.item_var(cells)
            beyond = build.lookup([(*ray, place)[0] for place, ray in enumerate(rays[way::4])], cell)
            hangs = make(
                "and", negate(make("eq", load(table, cell), empty)), make("eq", load(table, beyond), empty)
            )
            yield negate(make("any", cell, cells, hangs))


def _about_local(table: Table, value: Expr) -> Iterator[Expr]:
    local = load(table)
    if value.op == "first":
        yield negate(make("has", value.args[0], local))
        return
    if isinstance(table.shape, Scalar):
        yield make("eq" if table.use is Use.FIXED else "le", local, value)
        if value.op in ("only", "least", "greatest"):
            yield make("has", value.args[0], local)
        return
    yield make("same", local, value) if table.use is Use.FIXED else is_within(local, value)
    if value.op == "gather" and value.args[2].op == "if":
        yield is_within(local, value.args[1])
    for source in (e for e in value.walk() if e.op == "bag" and not e.free and e is not value):
        if source.data.piece.type == table.type.inner:
            yield is_within(local, source)


def _about_pick(pause: Pause) -> Iterator[Expr]:
    if pause.labels:
        for entry in pause.items.walk():
            yield from parts_of(entry.args[0]) if entry.op == "if" and not entry.free else ()
        return
    pick, items = load(pause.store), pause.any_order or pause.items
    if pause.store.shape != pause.variable.shape and isinstance(pause.store.shape, Scalar):
        pick = make("within", pick, data=(pause.variable.shape, pause.site))
    if pause.kind == "draw":
        place = pause.seen_in[1]
        yield make("has", make("bag", place.row or ZERO, data=place.zone), pick)
    elif items.op == "subsets":
        yield is_within(pick, items.args[0])
    elif not isinstance(collection(items.shape).item, Many):
        yield make("has", items, pick)
    if not pause.condition.is_const:
        yield from parts_of(build.rewrite(pause.condition, {pause.variable: pick}))
