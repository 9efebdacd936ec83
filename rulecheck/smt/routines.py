"""The state that a routine leaves, as formulas. States are persistent, so nothing has to be taken back."""

from collections.abc import Hashable, Iterable
from functools import reduce
from operator import or_

from rulecheck.machine import flow
from rulecheck.machine.program import Finish, Routine
from rulecheck.machine.shapes import Scalar, scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.smt import terms as t
from rulecheck.smt.expressions import Faults
from rulecheck.smt.sequences import Counted, Value, fresh, select
from rulecheck.smt.state import Contents, State, blanked, filled, kinds_of
from rulecheck.smt.steps import Walk, Way, merge
from rulecheck.smt.terms import FALSE, TRUE, Term, Tier, TooLarge

_MOST_LAPS = 3_000
_OPEN_LAP = 250
"""A lap that may or may not be made counts as this many."""
_DONE: dict[Hashable, tuple[State, Faults]] = {}


def perform(routine: Routine, given: tuple[Value, ...], state: State, marks: int) -> tuple[State, Faults]:
    read = {table: state[table] for table in sorted(routine.reads, key=lambda table: table.base)}
    if (key := (routine, given, marks, *read.values())) not in _DONE:
        start = read | {table: blanked(table) for table in routine.locals}
        start |= {table: filled(table, value) for table, value in zip(routine.parameters, given, strict=True)}
        _DONE[key] = _follow(routine, start, reduce(or_, (value.marks for value in given), marks), key)
    changed, faults = _DONE[key]
    return state | changed, faults


def _follow(routine: Routine, start: State, marks: int, key: Hashable) -> tuple[State, Faults]:
    ranks = flow.ranks(routine)
    walk, ways, ends, laps = Walk(routine, TRUE, start, marks), {0: [(TRUE, start)]}, list[Way](), 0
    unfollowed = FALSE
    while ways:
        # The deepest loop is finished first, so that all the ways out of it meet.
        number = min(ways, key=lambda n: (-len(routine.blocks[n].loops), n in routine.spinning, ranks[n]))
        when, walk.state = merge(ways.pop(number))
        laps += (1 if when is TRUE else _OPEN_LAP) * (number in routine.spinning)
        if isinstance(routine.blocks[number].exit, Finish):
            ends.append((when, walk.state))
        elif number in routine.spinning and laps > _MOST_LAPS:
            unfollowed |= when
        else:
            walk.when, walk.sent = t.sealed(when) if number in routine.spinning else when, []
            walk.block(number)
            for target, way in walk.sent:
                ways.setdefault(target, []).append(way)
    faults = {site: when for (_, site), when in walk.step.during.items()}
    if unfollowed is not FALSE:
        marks |= unfollowed.marks
        ends.append(
            (unfollowed, start | {x: _Anything(x, key, marks) for x in routine.writes | routine.locals})
        )
        for site in routine.sites:
            faults[site] = faults.get(site, FALSE) | (unfollowed & t.flag((key, site), marks, _too_long))
    return merge(ends)[1] if ends else start, faults


def _too_long(_: Term, tier: Tier) -> Iterable[Term]:
    """No answer that rests on the rest of a loop is exact."""
    if tier is Tier.DETAIL:
        raise TooLarge
    return ()


class _Anything(Contents):
    def __init__(self, table: Table, key: Hashable, marks: int) -> None:
        super().__init__(table)
        self._key, self._marks = (key, table), marks

    def _at(self, index: Term) -> Value:
        table, key, marks = self.table, self._key, self._marks
        if table.use is Use.COUNTS:
            kinds, most = kinds_of(table), scalar(table.shape).high
            size = t.unknown((key, "size"), 0, most * len(kinds), marks, _too_long, (index,))
            return Counted(
                kinds,
                size,
                lambda k: t.unknown(key, 0, most, marks, _too_long, (index, k)),
                marks | index.marks,
            )
        if isinstance(table.shape, Scalar):
            return t.unknown(
                key, table.shape.least, max(table.shape.least, table.shape.high), marks, _too_long, (index,)
            )
        return select(index, [fresh(table.shape, (key, slot), marks) for slot in range(table.size)])
