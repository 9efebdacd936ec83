"""Who is on whose side, as formulas that never fault."""

from collections.abc import Callable
from functools import cached_property

from rulecheck.lowering.context import Context
from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, TRUE, const, make, negate
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import loosest, none_of
from rulecheck.machine.totality import is_sound
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n
from rulecheck.value_types import UNKNOWN, optional


class Teams:
    def __init__(self, game: Game, machine: Machine, translate: Callable[[n.Expr, Context], Expr]) -> None:
        self._team, self._machine, self._translate = game.team, machine, translate
        self.type = optional(self._team.type) if self._team else UNKNOWN
        self.can_change = bool(self._team and self._team.reads_state)
        self._none = const(none_of(self.type), loosest(self.type))

    @cached_property
    def of_seats(self) -> list[Expr]:
        if not (self._team and isinstance(node := self._team.node, n.Define)):
            return []
        contexts = (
            Context({self._team.parameters[0]: const(seat)}, "team") for seat in range(self._machine.players)
        )
        values = [self._translate(node.value, context) for context in contexts]
        return [make("if", is_sound(value), value, self._none) for value in values]

    def side_of(self, seat: int) -> Expr:
        """The seat and its teammates."""

        def mates(own: Expr) -> Expr:
            has_team = negate(make("eq", own, self._none))
            tests = (
                TRUE if other == seat else make("and", has_team, make("eq", own, team))
                for other, team in enumerate(self.of_seats)
            )
            return build.balanced(
                "concat",
                [make("if", test, const((other,)), NO_ITEMS) for other, test in enumerate(tests)],
                NO_ITEMS,
            )

        return build.named(self.of_seats[seat], mates)
