"""Checks a zone whose pieces have state of their own, and lets such a copy stand for its card."""

from rulecheck.diagnostics import Code, error
from rulecheck.meaning.scope import Scope
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER, UNKNOWN, Type, common


def fitted(scope: Scope, expr: n.Expr, found: Type, wanted: Type) -> Type:
    """The type that it has where `wanted` is wanted."""
    game = scope.world.game
    if common(found, wanted) is None and common(card := game.as_card(found), wanted) is not None:
        game.as_cards.add(expr)
        return card
    return found


def refuse_copies(scope: Scope, written: n.TypeExpr, type: Type, what: str) -> None:
    if zone := scope.world.game.copies_in(type):
        message = f"{what} cannot be a copy in `{zone.name.word}`, since those come and go"
        help = "give each copy more state after `with`, or name the type of the cards"
        raise error(Code.BAD_DECLARATION, written.span, message, help)


def declare_attributes(scope: Scope, node: n.Zone) -> None:
    """Those of its copies. The types of its fields are already resolved."""
    game, zone = scope.world.game, scope.owner
    piece = zone.type.inner
    kind = game.kinds.get(piece.name)
    if piece != UNKNOWN and not (kind and isinstance(kind.node, n.Members)):
        message = "only cards and the values of an enum can have state of their own"
        raise error(Code.BAD_DECLARATION, node.type.span, message, "declare them with `cards` or `enum`")
    if kind:
        scope.world.settle(game.symbols[kind.name], node.type)
    own = game.kinds[zone.name]
    own.attributes = {"card": piece} | ({"owner": PLAYER} if PLAYER in zone.axes else {})
    own.attributes |= kind.attributes if kind else {}
    own.indexed_by = dict(kind.indexed_by) if kind else {}
    for field in node.fields:
        with scope.world.attempt():
            if field.name.word in own.attributes:
                message = f"a copy in `{zone.name}` already has `{field.name.word}`"
                raise error(Code.DUPLICATE_NAME, field.name.span, message, "choose another name")
            own.attributes[field.name.word] = game.types[field.type]
    if node.ordered or not node.capacity:
        message = f"a zone with state {'cannot be `ordered`' if node.ordered else 'needs a capacity'}"
        help = (
            f"its pieces lie in places, so write `of {node.type.span.text} holds 4`, with the most that fit"
        )
        raise error(Code.BAD_DECLARATION, node.name.span, message, help)
