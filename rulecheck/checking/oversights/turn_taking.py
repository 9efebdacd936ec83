"""Works out who may ever be asked, by running only the few small tables that decide it."""

from collections.abc import Iterator
from contextlib import suppress

from rulecheck.budget import Budget
from rulecheck.machine import build
from rulecheck.machine.evaluate import Evaluator, TooLong
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Action, Assign, Copy, Exit, Fork, Machine, Pause
from rulecheck.machine.runtime import Fault, Items
from rulecheck.machine.shapes import Scalar, Value
from rulecheck.machine.storage import Table, Use

_FEW = 16
_EFFORT = 500
Known = dict[Table, Items]
"""The slots of each table whose value is known."""


def slices(machine: Machine) -> list[set[Table]]:
    """The tables to follow: those that name who is asked, and then also the small ones that steer play."""
    naming = {table for pause in machine.pauses.values() if pause.who for table in pause.who.reads}
    tests = (block.exit.condition for block in machine.blocks.values() if isinstance(block.exit, Fork))
    steering = {table for test in tests if all(map(_is_small, test.reads)) for table in test.reads}
    first, second = _with_sources(machine, naming), _with_sources(machine, naming | steering)
    return [first] if first == second else [first, second]


def _with_sources(machine: Machine, wanted: set[Table]) -> set[Table]:
    sources: dict[Table, set[Table]] = {}
    for part in machine.parts:
        for table in part.writes:
            sources.setdefault(table, set()).update(part.reads)
    found, fresh = set[Table](), wanted
    while fresh := set(filter(_can_follow, fresh)) - found:
        found |= fresh
        fresh = set[Table]().union(*(sources.get(table, ()) for table in fresh))
    return found


def _can_follow(table: Table) -> bool:
    return table.size <= _FEW and table.use not in (Use.COUNTS, Use.SIZES, Use.ORDER)


def _is_small(table: Table) -> bool:
    return (
        _can_follow(table) and isinstance(table.shape, Scalar) and table.shape.count**table.size <= 4 * _FEW
    )


class TurnTaking:
    """Whatever is not followed may be anything, and a test of it goes both ways. So it misses no play."""

    def __init__(self, machine: Machine, followed: set[Table], budget: Budget) -> None:
        self._machine, self._budget = machine, budget
        self._followed = sorted(followed, key=lambda table: table.base)
        self._slots = list(machine.initial)

    def never_asked(self, seats: set[int]) -> set[int]:
        """Which of these are proved to be. Raises `Spent`."""
        blocks, left, met = self._machine.blocks, set(seats), set[object]()
        pending = [(0, {t: tuple(self._slots[t.base : t.slots.stop]) for t in self._followed})]
        while pending and left:
            number, known = pending.pop()
            block = blocks[number]
            known = {table: slots for table, slots in known.items() if table.lasting or table in block.live}
            if (key := (number, *map(known.get, self._followed))) in met:
                continue
            met.add(key)
            self._budget.charge(1 + len(block.actions) / 10 + len(known) / 10)
            for action in block.actions:
                self._do(action, known)
            if isinstance(block.exit, Pause) and block.exit.who:
                left -= set(self._values(block.exit.who, known) or left)
            pending += self._onward(block.exit, known)
        return left

    def _do(self, action: Action, known: Known) -> None:
        if not isinstance(action, Assign | Copy) or action.table not in self._followed:
            return
        table = action.table
        slots = known.get(action.original) if isinstance(action, Copy) else self._assigned(action, known)
        if slots is None:
            known.pop(table, None)
        else:
            known[table] = slots

    def _assigned(self, action: Assign, known: Known) -> Items | None:
        table, value = action.table, self._value(action.value, known)
        # Only a way that no play takes can lead outside a table's bounds.
        if value is None or (isinstance(table.shape, Scalar) and not table.shape.holds(value)):
            return None
        if action.index is None or table.size == 1:
            return (value,) * table.size
        index, old = self._value(action.index, known), known.get(table)
        if old is None or index not in range(table.size):
            return None
        return (*old[:index], value, *old[index + 1 :])

    def _onward(self, exit: Exit, known: Known) -> Iterator[tuple[int, Known]]:
        if isinstance(exit, Fork):
            truths = self._values(exit.condition, known) or [0, 1]
            yield from ((exit.then if truth else exit.otherwise, known) for truth in truths)
        elif isinstance(exit, Pause) and exit.store in self._followed:
            picks = self._value(build.kept(exit.variable, exit.items, exit.condition), known)
            picks = self._value(exit.items, known) if picks is None else picks
            if picks is None or len(picks) > _FEW:
                yield exit.target, {table: slots for table, slots in known.items() if table is not exit.store}
            else:
                yield from ((exit.target, known | {exit.store: (pick,)}) for pick in picks)
            yield from ((target, known) for target in exit.targets[1:])
        else:
            yield from ((target, known) for target in exit.targets)

    def _values(self, expr: Expr, known: Known) -> list[Value] | None:
        """All that a number may be, or None for too many."""
        if (value := self._value(expr, known)) is not None:
            return [value]
        if expr.op in ("and", "or", "if"):
            first, *others = expr.args
            if expr.op != "if":
                others = [others[0], build.FALSE] if expr.op == "and" else [build.TRUE, others[0]]
            truths = self._values(first, known) or [0, 1]
            ways = [self._values(others[not truth], known) for truth in truths]
            return None if None in ways else sorted({value for way in ways for value in way or ()})
        return expr.shape.values if isinstance(expr.shape, Scalar) and expr.shape.count <= _FEW else None

    def _value(self, expr: Expr, known: Known) -> Value:
        """None if it is not known."""
        if expr.reads <= known.keys():
            for table in expr.reads:
                self._slots[table.base : table.slots.stop] = known[table]
            self._budget.spend(min(expr.weight, _EFFORT) / 10)
            with suppress(Fault, TooLong):
                return Evaluator(self._slots, _EFFORT).value(expr)
        return None
