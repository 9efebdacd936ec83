"""Follows a value through the machine, to see whether anything can come to depend on it."""

from collections.abc import Hashable, Iterable
from enum import IntEnum
from functools import cached_property

from rulecheck.machine import flow
from rulecheck.machine.events import Announced, Exposed
from rulecheck.machine.expr import Expr, Select, Within
from rulecheck.machine.program import (
    Action,
    Assign,
    Check,
    Copy,
    Fork,
    Jump,
    Machine,
    Mark,
    Observe,
    Pause,
    Transfer,
)
from rulecheck.machine.storage import Table

_MOST_WAYS = 200
_HEAVIEST_FORM = 500


class Effect(IntEnum):
    NONE = 0
    LABEL = 1
    """It comes to lie where somebody sees it, in state that nothing ever reads."""
    SHOWN = 2
    """It comes to lie where somebody sees it, but is not read from there."""
    ACTS = 3
    """It may change what happens, who wins, a score, a claim or what is revealed."""


class Influence:
    """It errs toward a greater effect, so a small one is proved."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        watched = (*(claim.condition for claim in machine.claims), *machine.scores, *machine.teams)
        self._watched = {machine.ending, machine.winners}.union(*(expr.reads for expr in watched))

    def effect(self, start: int, tables: Iterable[Table], after: Action | None = None) -> Effect:
        """Of what these tables hold on entry to a block, or just after one of its actions."""
        blocks, found = self._machine.blocks, Effect.NONE
        entering: dict[int, set[Table]] = {}
        pending = [(start, set(tables), blocks[start].actions.index(after) + 1 if after else 0)]
        while pending:
            number, holders, skipped = pending.pop()
            block = blocks[number]
            if any(_acts(action, holders) for action in block.actions[skipped:]):
                return Effect.ACTS
            if flow.is_position(block):
                if not holders.isdisjoint(self._watched):
                    return Effect.ACTS
                for table in filter(_is_in_view, holders):
                    found = max(found, Effect.SHOWN if table in self._read else Effect.LABEL)
            is_read = not holders.isdisjoint(block.exit.reads)
            if is_read and not (isinstance(block.exit, Fork) and self._goes_alike(number, holders)):
                return Effect.ACTS
            for target in block.exit.targets:
                is_picked = isinstance(block.exit, Pause) and target == block.exit.target
                kept = holders - block.exit.writes if is_picked else holders
                kept = {table for table in kept if table.lasting or table in blocks[target].live}
                if not kept <= entering.setdefault(target, set()):
                    entering[target] |= kept
                    pending.append((target, set(entering[target]), 0))
        return found

    @cached_property
    def _read(self) -> set[Table]:
        parts = (part for part in self._machine.parts if not isinstance(part, Observe))
        return set[Table]().union(*(part.reads for part in parts))

    def _goes_alike(self, fork: int, holders: set[Table]) -> bool:
        """Whether every way on from a test of the value does the same things, and comes to the same place."""
        blocks, ways = self._machine.blocks, set[Hashable]()
        exit = blocks[fork].exit
        if not isinstance(exit, Fork) or exit.condition.can_fault:
            return False
        pending: list[tuple[int, tuple[Hashable, ...]]] = [(target, ()) for target in exit.targets]
        for _ in range(_MOST_WAYS):
            if len(ways) > 1 or not pending:
                return len(ways) == 1
            number, done = pending.pop()
            block = blocks[number]
            done += tuple(_deed(action) for action in block.actions if not isinstance(action, Mark))
            match block.exit:
                case Jump(target=target) if target not in self._machine.spinning:
                    pending.append((target, done))
                case Jump(target=target):
                    ways.add((done, "round", target))
                case Fork(condition=test) if not (done or test.can_fault or holders.isdisjoint(test.reads)):
                    pending += [(target, ()) for target in block.exit.targets]
                case _:
                    ways.add((done, number))
        return False


def step_from(machine: Machine, start: int) -> list[int]:
    """The blocks that play can come to from this one without a further pick."""
    blocks = machine.blocks
    return flow.reachable([start], lambda n: [] if flow.is_position(blocks[n]) else blocks[n].exit.targets)


def _acts(action: Action, holders: set[Table]) -> bool:
    """If not, it updates `holders`."""
    is_read = not holders.isdisjoint(action.reads)
    match action:
        case Assign() | Copy() if is_read:
            holders.add(action.table)
            return bool(action.sites)
        case Assign(table=table) if action.index is None or table.size == 1:
            holders.discard(table)
        case Copy(table=table):
            holders.discard(table)
        case Transfer() | Check() | Observe(event=Announced()):
            return is_read
        case Observe(event=Exposed(table=table)):
            return is_read or table in holders
    return False


def _is_in_view(table: Table) -> bool:
    return table.lasting and (table.audiences is None or any(table.audiences))


def _deed(action: Action) -> Hashable:
    """Equal for two actions only if they do the same, wherever they are written."""
    match action:
        case Assign():
            return action.table, action.index and _form(action.index), _form(action.value)
        case Transfer():
            ends = (end and (end.zone, end.row and _form(end.row)) for end in (action.origin, action.target))
            return _form(action.pieces), *ends
        case Observe():
            return action.event, *map(_form, action.expressions)
    return action


def _form(expr: Expr) -> Hashable:
    if not expr.can_fault or expr.weight > _HEAVIEST_FORM:
        return expr
    own = expr.allowed if isinstance(expr, Within) else () if isinstance(expr, Select) else expr.payload
    return expr.op, own, *map(_form, expr.args)
