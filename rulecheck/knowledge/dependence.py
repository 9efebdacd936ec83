"""Traces what depends on a pick that somebody was not told of at once.

Whatever does not can be worked out by every player from the rules, even if it lies face down.
"""

from functools import cached_property

from rulecheck.machine import build, flow
from rulecheck.machine.events import Announced
from rulecheck.machine.expr import Expr, only_item
from rulecheck.machine.program import Action, Fork, Machine, Observe, Pause, Transfer
from rulecheck.machine.shapes import Scalar, collection
from rulecheck.machine.storage import Table


def has_secrets(machine: Machine) -> bool:
    return machine.has_secrets


class Dependence:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    @cached_property
    def secret(self) -> set[Table]:
        """The tables that somebody may not know, for as long as play keeps to `plain` pauses."""
        pauses, actions = self._machine.pauses.values(), self._machine.actions
        found = {pause.store for pause in pauses if not (pause.is_open or self._is_shown_at_once(pause))}
        while fresh := {table for action in actions for table in _spoiled(action, found)} - found:
            found |= fresh
        return found

    @cached_property
    def plain(self) -> set[int]:
        """The pauses that no secret can have steered play to. Everybody knows when play is at one."""
        blocks = self._machine.blocks
        ways = [
            target
            for block in blocks.values()
            if self._is_secret_fork(block.exit)
            for target in block.exit.targets
        ]
        return self._machine.pauses.keys() - flow.reachable(ways, lambda number: blocks[number].exit.targets)

    def _is_secret_fork(self, exit: object) -> bool:
        if isinstance(exit, Fork):
            return not exit.condition.reads.isdisjoint(self.secret)
        if not (isinstance(exit, Pause) and exit.decline):
            return False
        told = next(
            action
            for action in self._machine.blocks[exit.decline.target].actions
            if isinstance(action, Observe)
        )
        return exit.is_veiled or not self._is_everybody(told.audience)

    def _is_shown_at_once(self, pause: Pause) -> bool:
        """Whether the pick is laid face up, or revealed to all, before the rules can branch on it."""
        pick = build.load(pause.store)
        if pause.is_veiled or not isinstance(pause.store.shape, Scalar):
            return False
        return any(
            (isinstance(action, Transfer) and action.is_open and only_item(action.pieces) is pick)
            or (
                isinstance(action, Observe)
                and isinstance(action.event, Announced)
                and action.values == (pick,)
                and self._is_everybody(action.audience)
            )
            for action in self._machine.blocks[pause.target].actions
        )

    def _is_everybody(self, audience: Expr) -> bool:
        return audience.op == "const" and len(set(audience.value)) == self._machine.players


def _spoiled(action: Action, secret: set[Table]) -> set[Table]:
    if not isinstance(action, Transfer):
        return set() if action.reads.isdisjoint(secret) else action.writes
    origin, pieces = action.origin, action.pieces
    is_secret = not action.reads.isdisjoint(secret)
    found: set[Table] = set()
    # Which bag gives a piece depends on where it lies, and nobody is told.
    if origin and not origin.row and (origin.zone.counts in secret or (is_secret and not action.is_open)):
        found |= {origin.zone.counts, origin.zone.sizes}
    if is_secret and not action.is_open:
        # Sizes are seen only at a position, so one that changes and changes back is a secret too.
        shape, rows = collection(pieces.shape), [end.row for end in action.ends if end.row]
        counted = rows if shape.fewest == shape.most else [*rows, build.make("size", pieces)]
        is_even = all(expr.reads.isdisjoint(secret) for expr in counted)
        found |= {end.zone.counts for end in action.ends} if is_even else action.writes
    return found
