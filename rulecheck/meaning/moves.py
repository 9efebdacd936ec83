"""Checks the statements that draw, move and shuffle pieces."""

from rulecheck.diagnostics import Code, error
from rulecheck.meaning.expressions import expect, infer, one_or_many, zone_of
from rulecheck.meaning.game import Role, Symbol
from rulecheck.meaning.mismatches import mismatch
from rulecheck.meaning.scope import Scope
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, UNKNOWN, Type, common


def check_shuffle(scope: Scope, statement: n.Shuffle) -> None:
    infer(scope, statement.pile)
    help = "every draw from it is random already, so shuffle only a pile that it is moved to"
    _expect_ordered(statement.pile, zone_of(scope, statement.pile), help)


def _expect_ordered(expr: n.Expr, zone: Symbol | None, help: str) -> None:
    if zone and isinstance(zone.node, n.Zone) and not zone.node.ordered:
        raise error(
            Code.WRONG_TYPE, expr.span, f"`{zone.name}` has no order", f"{help}; or declare it `ordered`"
        )


def _zones(scope: Scope, statement: n.Draw | n.Move) -> Type:
    """The type of the pieces that pass between the statement's zones."""
    origin, target, found = statement.origin, statement.target, UNKNOWN
    for zone in filter(None, (origin, target)):
        with scope.world.attempt():
            given = scope.world.game.as_card(infer(scope, zone))
            symbol = zone_of(scope, zone, may_be_several=zone is origin and isinstance(statement, n.Move))
            if symbol and isinstance(symbol.node, n.Zone) and symbol.node.ordered:
                zone_of(scope, zone)
            if common(found, given) is None:
                raise mismatch(scope, zone, given, found)
            found = given if symbol else found
            if statement.under and zone is target:
                _expect_ordered(zone, symbol, "write `to`")
    return found.inner


def _copies(scope: Scope, zone: n.Expr | None) -> Type | None:
    """Their type, if the zone has state."""
    game = scope.world.game
    return game.types[zone].inner if zone and game.copies_in(game.types[zone]) else None


def check_draw(scope: Scope, statement: n.Draw) -> None:
    piece = _zones(scope, statement)
    if isinstance(count := statement.count, n.Name) and count.word == "card" and not scope.knows("card"):
        help = "leave it out: `draw from deck to hand[p]` takes one, and `as card` at the end names it"
        with scope.world.attempt():
            raise error(Code.UNKNOWN_NAME, count.span, "nothing here is called `card`", help)
    elif count:
        expect(scope, count, NUMBER)
    if statement.name:
        scope.declare(statement.name, Role.FIXED, _copies(scope, statement.target) or piece)
    if _copies(scope, statement.origin):
        help = f"pick one with `roll u in {statement.origin.span.text}`, and `move` it"
        message = f"`{statement.origin.span.text}` has state on each copy, so it is not drawn from"
        raise error(Code.WRONG_TYPE, statement.origin.span, message, help)
    if statement.count and statement.name:
        help = "leave out the number; to name several cards, draw them one by one"
        raise error(Code.WRONG_COUNT, statement.count.span, "`as` names a single card", help)


def check_move(scope: Scope, statement: n.Move) -> None:
    piece, pieces = _zones(scope, statement), statement.pieces
    game, leaving = scope.world.game, _copies(scope, statement.origin)
    with scope.world.attempt():
        if isinstance(pieces, n.Name) and pieces.word == "all" and not scope.peek("all") and statement.origin:
            scope.find_all(pieces)
        elif leaving and statement.origin:
            _leaving(scope, pieces, statement.origin, leaving)
        else:
            one_or_many(scope, pieces, piece)
    if name := statement.name:
        scope.declare(name, Role.FIXED, (arriving := _copies(scope, statement.target)) or UNKNOWN)
        if not arriving and piece != UNKNOWN:
            message = "`as` names the copy that a piece becomes, but this zone has no state on each copy"
            raise error(Code.MISPLACED, name.span, message, "leave it out, or name the piece with `let`")
        if game.is_built_in(pieces, "all") or game.types.get(pieces, UNKNOWN).form == "many":
            raise error(Code.WRONG_COUNT, pieces.span, "`as` names a single piece", "move them one by one")
    kind = scope.world.game.kinds.get(piece.name)
    if statement.origin is None and kind and kind.is_cards:
        help = "`move` them from another zone; only pieces that are not `cards` can be added"
        raise error(Code.WRONG_TYPE, statement.span, "cards cannot be made during play", help)


def _leaving(scope: Scope, pieces: n.Expr, origin: n.Expr, copies: Type) -> None:
    found = infer(scope, pieces, copies)
    if common(found.inner if found.form == "many" else found, copies) is None:
        help = f"say which copy, as in `first(u for u in {origin.span.text} where u == {pieces.span.text})`"
        if pieces.span.text == "this" and "this" in scope.locals:
            help = f"add `while in {copies.name}` to the effect's first line, which makes `this` the copy"
        raise mismatch(scope, pieces, found, copies, f"a copy in `{copies.name}`", help)
