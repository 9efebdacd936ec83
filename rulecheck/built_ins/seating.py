"""Functions of the seats, which form a circle."""

from collections.abc import Callable

from rulecheck.built_ins.record import BuiltIn, Expansion, taking
from rulecheck.machine.build import lookup
from rulecheck.machine.expr import Expr
from rulecheck.machine.shapes import Value
from rulecheck.value_types import PLAYER, Type, many


def _of_circle(name: str, gives: Type, pick: Callable[[tuple[int, ...]], Value], english: str) -> BuiltIn:
    """`pick` gets all the seats in turn, starting with the argument."""

    def expand(call: Expansion) -> Expr:
        seats = range(call.players)
        return lookup([pick((*seats[seat:], *seats[:seat])) for seat in seats], call.value(0))

    return BuiltIn(f"{name}(p)", taking(PLAYER, gives=gives), expand, english, reads_players=True)


BUILT_INS = [
    _of_circle("next", PLAYER, lambda seats: seats[1 % len(seats)], "the player after {}"),
    _of_circle("previous", PLAYER, lambda seats: seats[-1], "the player before {}"),
    _of_circle("seats", many(PLAYER), lambda seats: seats, "the players in turn from {}"),
    _of_circle("others", many(PLAYER), lambda seats: seats[1:], "the players other than {}"),
]
