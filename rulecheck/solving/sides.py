"""Which seats play together, as far as the rules show without being played."""

from collections.abc import Hashable
from contextlib import suppress
from itertools import product
from math import prod

from rulecheck.machine.evaluate import Evaluator, TooLong
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Assign, Machine
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Scalar, Value, none_of
from rulecheck.machine.storage import Table

Side = tuple[int, ...]
_MOST_CASES = 1_000
_DEEPEST = 4


def sides_of(machine: Machine, by_score: bool) -> list[Side]:
    """P1's comes first. Seats are kept apart unless it is certain that they belong together."""
    sides: dict[Hashable, list[int]] = {}
    for seat, mark in enumerate(_fixed_teams(machine) or _fortunes(machine, by_score)):
        sides.setdefault(mark, []).append(seat)
    return [tuple(seats) for seats in sides.values()]


def side_name(side: Side) -> str:
    return "+".join(f"P{seat + 1}" for seat in side)


def _fixed_teams(machine: Machine) -> list[Hashable]:
    teams, none = [team.value for team in machine.teams if team.op == "const"], none_of(machine.team_type)
    if len(teams) < machine.players:
        return []
    return [("alone", seat) if team == none else team for seat, team in enumerate(teams)]


def _fortunes(machine: Machine, by_score: bool) -> list[Hashable]:
    """For each seat, something that is equal for two only if every ending treats them alike."""
    seats, wins = range(machine.players), _assigned(machine, machine.winners, _DEEPEST)
    if wins is None:
        return list(seats)
    return [
        (tuple(seat in winners for winners in wins), machine.scores[seat] if by_score else None)
        for seat in seats
    ]


def _assigned(machine: Machine, local: Table, depth: int) -> set[Value] | None:
    """All the values that a local may be given, and perhaps more. None if they cannot be listed."""
    found: set[Value] = set()
    for part in (part for part in machine.parts if local in part.writes):
        values = _values(machine, part.value, depth) if isinstance(part, Assign) else None
        if values is None:
            return None
        found |= values
    return found


def _held(machine: Machine, table: Table, depth: int) -> set[Value] | None:
    if table.size > 1:
        return None
    shape = table.shape
    if depth and not table.lasting and (values := _assigned(machine, table, depth - 1)):
        return set(filter(shape.holds, values)) if isinstance(shape, Scalar) else values
    return set(shape.values) if isinstance(shape, Scalar) and shape.count <= _MOST_CASES else None


def _values(machine: Machine, expr: Expr, depth: int) -> set[Value] | None:
    if expr.op == "if":
        then, otherwise = (_values(machine, arm, depth) for arm in expr.args[1:])
        return None if then is None or otherwise is None else then | otherwise
    inputs = {table.base: _held(machine, table, depth) or () for table in expr.reads}
    if not 0 < prod(map(len, inputs.values())) <= _MOST_CASES:
        return None
    found, slots = set(), list(machine.initial)
    for case in product(*inputs.values()):
        for slot, value in zip(inputs, case, strict=True):
            slots[slot] = value
        try:
            with suppress(Fault):
                found.add(Evaluator(tuple(slots)).value(expr))
        except (TooLong, IndexError):
            # A case that play cannot reach may take the first of an empty list, which has no guard.
            return None
    return found
