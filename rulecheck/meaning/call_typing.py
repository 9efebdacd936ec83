"""What the signature of a built-in function may ask about its arguments."""

from collections.abc import Callable
from typing import NamedTuple

from rulecheck.diagnostics import Code, RulesError, error
from rulecheck.meaning import advice
from rulecheck.meaning.game import COMPASS_POINTS, DIRECTIONS
from rulecheck.meaning.mismatches import mismatch
from rulecheck.meaning.scope import Scope
from rulecheck.syntax import nodes as n
from rulecheck.value_types import (
    COMPASS,
    DIRECTION,
    NUMBER,
    UNKNOWN,
    Type,
    many,
    named,
)

Check = Callable[[Scope, n.Expr, Type], Type]


class Checks(NamedTuple):
    """Those of `expressions`, which needs this module in turn."""

    infer: Check
    expect: Check
    items_of: Check


class CallTyping:
    def __init__(self, scope: Scope, given: list[n.Expr], hint: Type, checks: Checks) -> None:
        self._checks = checks
        self._scope, self._game, self._given = scope, scope.world.game, given
        self.count, self.hint = len(given), hint

    def expect(self, place: int, wanted: Type) -> None:
        self._checks.expect(self._scope, self._given[place], wanted)

    def expect_constant(self, place: int, wanted: Type, what: str) -> None:
        self._checks.expect(self._scope.constant(what), self._given[place], wanted)

    def expect_range(self, place: int, what: str) -> None:
        self.expect(place, many(NUMBER))
        given = self._given[place]
        symbol = self._game.meanings.get(given)
        is_named = symbol is not None and isinstance(symbol.node, n.TypeAlias)
        if not (is_named or (isinstance(given, n.Binary) and given.operator == "..")):
            raise error(
                Code.WRONG_TYPE, given.span, f"{what} must be a range", "write `2..2` for exactly two"
            )

    def item(self, place: int, hint: Type = UNKNOWN) -> Type:
        return self._checks.items_of(self._scope, self._given[place], hint)

    def cell(self, place: int) -> Type:
        found = self._checks.infer(self._scope, self._given[place], UNKNOWN).plain
        is_cell = found.form == "named" and isinstance(self._game.kinds[found.name].node, n.Grid)
        if found != UNKNOWN and not is_cell:
            raise self._misfit(place, found, "a cell of a grid")
        return found

    def place(self, place: int) -> Type:
        found = self._checks.infer(self._scope, self._given[place], UNKNOWN).plain
        if found != UNKNOWN and not (found.form == "named" and self._game.kinds[found.name].is_board):
            raise self._misfit(place, found, "a cell of a grid or a place on a map")
        return found

    def _misfit(self, place: int, found: Type, wanted: str, wants_name: bool = False) -> RulesError:
        help = advice.on_board(self._game, self._given[place], found, wants_name)
        return mismatch(self._scope, self._given[place], found, UNKNOWN, wanted, help)

    def is_map(self, places: Type) -> bool:
        return places != UNKNOWN and self._game.kinds[places.name].is_map

    def links_of(self, places: Type) -> Type:
        name = self._game.links_of(places.name) if places != UNKNOWN else ""
        if name is None:
            help = f"declare them, as in `links Gap of {places.name}`"
            raise error(Code.MISSING_DECLARATION, self._given[0].span, f"`{places.name}` has no links", help)
        return named(name) if name in self._game.kinds else UNKNOWN

    def direction(self, place: int) -> Type:
        given = self._given[place]
        is_diagonal = isinstance(given, n.Name) and given.word in COMPASS_POINTS[len(DIRECTIONS) :]
        return (
            COMPASS
            if self._checks.expect(self._scope, given, COMPASS if is_diagonal else DIRECTION).plain == COMPASS
            else DIRECTION
        )

    def compass(self) -> Type:
        return self._scope.world.compass()

    def grid(self, place: int) -> Type:
        found = self._checks.infer(self._scope, self._given[place], UNKNOWN).plain
        symbol = self._game.meanings.get(self._given[place])
        if found != UNKNOWN and (symbol is None or not isinstance(symbol.node, n.Grid)):
            raise self._misfit(place, found, "the name of a grid", wants_name=True)
        return found.inner
