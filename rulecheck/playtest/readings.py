"""What is read at each ending: the designer's measures, and the role that each seat was given."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

from rulecheck.machine import build, flow
from rulecheck.machine.build import const, load, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Machine, Pause, Turn
from rulecheck.machine.shapes import Scalar, none_of
from rulecheck.machine.storage import Table, Use
from rulecheck.machine.words import spell
from rulecheck.playtest.effects import Json
from rulecheck.playtest.significance import Z_95, mean, rate
from rulecheck.value_types import BOOL, PLAYER, Type

_MOST_ROLES = 24
_NO_ROLE = -1


class Role(NamedTuple):
    name: str
    type: Type
    of_seats: list[Expr]


class Readings:
    def __init__(self, machine: Machine) -> None:
        self._machine, self._roles = machine, list(_roles(machine))
        self.numbers = [measure.value for measure in machine.measures.values()]
        for role in self._roles:
            wins = (make("has", load(machine.winners), const(seat)) for seat in range(machine.players))
            doubled = (make("mul", make("add", value, build.ONE), const(2)) for value in role.of_seats)
            self.numbers += (make("add", *parts) for parts in zip(doubled, wins, strict=True))

    def measures(self, counts: Counter[tuple[int, int]]) -> dict[str, Json]:
        found = {}
        for place, (name, measure) in enumerate(self._machine.measures.items()):
            none = none_of(measure.type) if measure.type.form == "optional" else None
            values = Counter({value: n for (at, value), n in counts.items() if at == place and value != none})
            found[name] = {"text": measure.text, "plays": values.total(), **_summary(values, measure.type)}
        return found

    def roles(self, counts: Counter[tuple[int, int]]) -> dict[str, dict[str, Json]]:
        """For each value, the share of the seats that had it which won."""
        found, players = {}, self._machine.players
        for number, role in enumerate(self._roles):
            first, seats, wins = (
                len(self._machine.measures) + number * players,
                Counter[int](),
                Counter[int](),
            )
            for (at, code), count in counts.items():
                if first <= at < first + players:
                    seats[code // 2 - 1] += count
                    wins[code // 2 - 1] += count * (code % 2)
            if len(seats) > 1 and _NO_ROLE not in seats:
                names = {value: spell(self._machine.words.name(value, role.type)) for value in sorted(seats)}
                found[role.name] = {
                    name: rate(wins[v], seats[v]) | {"seats": seats[v]} for v, name in names.items()
                }
        return found


def _summary(values: Counter[int], type: Type) -> Json:
    plays = values.total()
    if type.plain == BOOL:
        share = rate(values[1], plays)
        return {"kind": "share", "value": share["rate"], "low": share["low"], "high": share["high"]}
    if plays < 2:
        return {"kind": "mean", "value": mean(values) if plays else None, "low": None, "high": None}
    middle = mean(values)
    margin = Z_95 * sqrt(
        sum(n * (value - middle) ** 2 for value, n in sorted(values.items())) / (plays - 1) / plays
    )
    return {
        "kind": "mean",
        "value": round(middle, 6),
        "low": round(middle - margin, 6),
        "high": round(middle + margin, 6),
    }


def _roles(machine: Machine) -> Iterator[Role]:
    """Each seat's one card, or named value, that the set-up gives it and that play leaves alone."""
    seats, changing = list(map(const, range(machine.players))), _written_in_play(machine)
    written = {table for part in machine.parts for table in part.writes} - changing
    for table in machine.tables:
        if table in written and table.use is Use.STATE and _is_by_seat(table) and _has_few_values(table):
            yield Role(table.name, table.type.plain, [load(table, seat) for seat in seats])
    for zone in machine.zones:
        if (
            zone.sizes in written
            and _is_by_seat(zone.sizes)
            and zone.piece.type.form == "named"
            and len(zone.kinds) <= _MOST_ROLES
        ):
            yield Role(zone.name, zone.piece.type, [_only_piece(build.bag(zone, seat)) for seat in seats])


def _is_by_seat(table: Table) -> bool:
    return table.lasting and [axis.type for axis in table.axes] == [PLAYER]


def _has_few_values(table: Table) -> bool:
    is_named = table.type.plain == BOOL or (table.type.plain.form == "named" and table.type.plain != PLAYER)
    return is_named and isinstance(table.shape, Scalar) and table.shape.count <= _MOST_ROLES


def _only_piece(bag: Expr) -> Expr:
    piece = build.item_var(bag)
    return make(
        "if", make("eq", make("size", bag), build.ONE), make("sum", piece, bag, piece), const(_NO_ROLE)
    )


def _written_in_play(machine: Machine) -> set[Table]:
    """Play begins with the first turn. Without turns, it begins with the first choice that can come round."""
    blocks = machine.blocks
    starts = [n for n, block in blocks.items() if any(isinstance(action, Turn) for action in block.actions)]
    starts = starts or [
        n
        for n, block in blocks.items()
        if isinstance(block.exit, Pause) and block.exit.kind == "choice"
        if len(block.loops) > 1 or any(loop.runaway is not None for loop in block.loops)
    ]
    starts = starts or [n for n, pause in machine.pauses.items() if pause.kind == "choice"]
    later = flow.reachable(starts, lambda number: blocks[number].exit.targets)
    return {table for number in later for part in blocks[number].parts for table in part.writes}
