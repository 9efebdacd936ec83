"""Proves that nothing leaks, by tracing what depends on a pick that somebody did not see.

Whatever does not can be worked out by every player from the rules, even if it lies face down.
"""

from collections.abc import Iterator

from rulecheck.machine import flow
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Action, Assign, Copy, Fork, Machine, Pause, Reveal, Transfer, Veil
from rulecheck.machine.shapes import Scalar, collection
from rulecheck.machine.storage import Table, Use
from rulecheck.search.views import is_open
from rulecheck.syntax.nodes import Visibility
from rulecheck.value_types import PLAYER


def cannot_leak(machine: Machine) -> bool:
    actions = [action for block in machine.blocks.values() for action in block.actions]
    if any(isinstance(action, Veil) for action in actions):
        return False
    unseen = (p for p in machine.pauses.values() if not (is_open(p) or _is_shown_at_once(machine, p)))
    secret = depending_on(machine, {pause.store for pause in unseen})
    for block in machine.blocks.values():
        exit = block.exit
        forks = isinstance(exit, Fork) and exit.condition.reads & secret
        if forks or (isinstance(exit, Pause) and exit.secret and exit.decline):
            later = flow.reachable(flow.successors(exit), lambda n: flow.successors(machine.blocks[n].exit))
            if machine.pauses.keys() & later:
                return False
        if isinstance(exit, Pause) and exit.who:
            asked = [exit.items, exit.condition, *([exit.decline.condition] if exit.decline else [])]
            if exit.who.reads & secret or not all(_is_own(expr, exit.who, secret) for expr in asked):
                return False
    return True


def _is_shown_at_once(machine: Machine, pause: Pause) -> bool:
    """Whether the pick is laid face up, or revealed to everybody, before the rules can take a turn on it."""
    for action in machine.blocks[pause.target].actions:
        shown = None
        if isinstance(action, Transfer) and action.origin and action.target and action.pieces.op == "list":
            # Only a piece that is turned over draws the eye. One that was face up may be put back unnoticed.
            was_up, is_up = (
                p.zone.counts.visibility is Visibility.PUBLIC for p in (action.origin, action.target)
            )
            shown = action.pieces.args[0] if is_up and not was_up and len(action.pieces.args) == 1 else None
        elif isinstance(action, Reveal) and action.audience.is_const:
            shown = action.value if set(action.audience.data) == set(range(machine.players)) else None
        if shown and shown.op == "load" and shown.data is pause.store:
            return isinstance(pause.store.shape, Scalar)
    return False


def depending_on(machine: Machine, sources: set[Table]) -> set[Table]:
    """These tables, and those whose contents may depend on them without everybody seeing how."""
    actions, secret = [action for block in machine.blocks.values() for action in block.actions], set(sources)
    while fresh := {table for action in actions for table in _spoiled(action, secret)} - secret:
        secret |= fresh
    return secret


def _spoiled(action: Action, secret: set[Table]) -> Iterator[Table]:
    if flow.reads(action) & secret and isinstance(action, Assign | Copy):
        yield action.table
    if isinstance(action, Transfer):
        places = list(filter(None, (action.origin, action.target)))
        is_sought = action.origin and not action.origin.row and action.origin.zone.counts in secret
        if is_sought or flow.reads(action) & secret:
            # Everybody sees what comes to or leaves a zone that lies face up.
            hidden = [p.zone for p in places if p.zone.counts.visibility is not Visibility.PUBLIC]
            yield from (zone.counts for zone in hidden)
            # Sizes are seen only at a position, so one that changes and changes back is a secret too.
            shape, rows = collection(action.pieces.shape), [p.row for p in places if p.row]
            is_uneven = shape.fewest != shape.most or is_sought or any(row.reads & secret for row in rows)
            yield from (zone.sizes for zone in hidden if is_uneven and len(hidden) == len(places))


def _is_own(expr: Expr, who: Expr, secret: set[Table]) -> bool:
    """Whether the only secrets that it reads are the chooser's own."""
    if not expr.reads & secret:
        return True
    if expr.op == "bag" or (expr.op == "load" and expr.data in secret):
        table = expr.data.counts if expr.op == "bag" else expr.data
        is_counts = expr.op == "load" and table.use is Use.COUNTS
        axes = [axis.type for axis in (table.axes[:-1] if table.use is Use.COUNTS else table.axes)]
        is_owned = axes == [PLAYER] and table.visibility is not Visibility.HIDDEN and table.lasting
        return is_owned and not is_counts and bool(expr.args) and _is_same(expr.args[0], who)
    return all(_is_own(arg, who, secret) for arg in expr.args)


def _is_same(a: Expr, b: Expr) -> bool:
    is_alike = a.op != "var" and (a.op, a.data, len(a.args)) == (b.op, b.data, len(b.args))
    return a is b or (is_alike and all(map(_is_same, a.args, b.args)))
