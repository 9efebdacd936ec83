"""What a built-in function may ask of lowering, for one call."""

from typing import NoReturn

from rulecheck.diagnostics import Code, error
from rulecheck.lowering import limits
from rulecheck.lowering.comprehensions import Translating
from rulecheck.machine.boards import Board
from rulecheck.machine.build import const
from rulecheck.machine.expr import Expr, fixed_items
from rulecheck.machine.grids import Grid
from rulecheck.machine.shapes import LARGEST, Scalar, Value, scalar
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER


class CallExpansion:
    def __init__(self, t: Translating, call: n.Apply) -> None:
        self._t, self._call, self._given = t, call, call.arguments
        self.count, self.players, self.result = (
            len(call.arguments),
            t.parts.machine.players,
            t.parts.game.types[call],
        )

    def value(self, place: int) -> Expr:
        return self._t.plain(self._given[place])

    def ends(self, place: int) -> tuple[Expr, Expr]:
        # A range that is surely empty becomes a constant, so its ends are read one by one.
        if isinstance(written := self._given[place], n.Binary):
            return self._t.plain(written.left), self._t.plain(written.right)
        values = fixed_items(self._t.value(written))
        assert values
        return const(values[0]), const(values[-1])

    def at_least(self, place: int, value: Expr, lowest: int, subject: str) -> Expr:
        limit = f"it must be above {lowest - 1}" if lowest else "it cannot be below 0"
        return self._t.guard(value, NUMBER, Scalar(lowest, LARGEST), self._given[place], subject, limit)

    def constant(self, place: int) -> Value:
        return self._t.parts.evaluate(self._t.value(self._given[place]), self._given[place].span)

    def among(self, place: int, value: Expr, allowed: tuple[int, ...], subject: str) -> Expr:
        given, span = self._given[place], Scalar(min(allowed), max(allowed))
        if all(way in allowed for way in scalar(value.shape).values):
            return value
        return self._t.guard(
            value, self._t.parts.game.types[given].plain, span, given, subject, faces=tuple(sorted(allowed))
        )

    def board(self, place: int) -> Board:
        return self._t.parts.board(self._t.parts.game.types[self._given[place]].plain.name)

    def grid(self, place: int) -> Grid:
        type = self._t.parts.game.types[self._given[place]]
        return self._t.parts.grid((type.inner if type.parts else type).name)

    def require_few_cells(self, count: int, what: str) -> None:
        limits.require_few_cells(count, self._call.span, what)

    def refuse(self, place: int, code: Code, message: str, help: str) -> NoReturn:
        raise error(code, self._given[place].span, message, help)
