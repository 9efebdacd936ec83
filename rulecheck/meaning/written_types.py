"""Checks types as the designer writes them."""

from rulecheck.diagnostics import Code, error, suggest
from rulecheck.meaning.copies import refuse_copies
from rulecheck.meaning.expressions import check_picture, expect
from rulecheck.meaning.game import Role, Symbol
from rulecheck.meaning.pictures import is_picture
from rulecheck.meaning.scope import Scope
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, PLAYER, UNKNOWN, Type, many, named, optional


def resolve(scope: Scope, written: n.TypeExpr, may_be_many: bool = False) -> Type:
    found = UNKNOWN
    with scope.world.attempt():
        found = _resolve(scope, written)
        if found.form == "many" and not may_be_many:
            found, help = UNKNOWN, "keep a changing collection in a `zone`"
            raise error(
                Code.BAD_DECLARATION, written.span, "only parameters and attributes are collections", help
            )
    scope.world.game.types[written] = found
    return found


def resolve_plain(scope: Scope, written: n.TypeExpr, what: str) -> Type:
    found = resolve(scope, written)
    with scope.world.attempt():
        refuse_copies(scope, written, found, what)
    if found.form == "optional":
        with scope.world.attempt():
            raise error(Code.BAD_DECLARATION, written.span, f"{what} cannot be `none`", "leave out the `?`")
    return found.plain


def check_storage(scope: Scope, node: n.State | n.Zone, symbol: Symbol) -> None:
    """Fill in the symbol of a `state` or `zone`."""
    symbol.axes = [resolve_plain(scope, axis, "an index") for axis in node.axes]
    if isinstance(node, n.Zone):
        symbol.type = many(resolve_plain(scope, node.type, "a piece"))
    else:
        symbol.type = resolve(scope, node.type)
    if node.visibility is n.Visibility.TEAM and not (
        scope.world.game.team or "team" in scope.world.unreadable
    ):
        with scope.world.attempt():
            help = "say who is on which side, as in `team p = p.seat mod 2`"
            raise error(Code.MISSING_DECLARATION, node.name.span, "this game has no teams", help)
    is_owned = node.visibility not in (n.Visibility.PUBLIC, n.Visibility.HIDDEN)
    if is_owned and not {PLAYER, UNKNOWN} & set(symbol.axes):
        help = f"index it by player, as in `{symbol.name}[Player]`, or write `hidden`"
        if node.visibility is n.Visibility.TEAM:
            help = f"write `{symbol.name}[Player]`; a team can share that of its first member"
        raise error(Code.BAD_DECLARATION, node.name.span, f"`{symbol.name}` has no owner", help)


def check_stored_value(scope: Scope, value: n.Expr, symbol: Symbol) -> None:
    if is_picture(scope, value):
        check_picture(scope, value, symbol)
    else:
        expect(scope, value, symbol.type)


def declare_parameters(scope: Scope, parameters: list[n.Parameter]) -> list[Symbol]:
    for parameter in (parameter for parameter in parameters if parameter.axes):
        with scope.world.attempt():
            message, help = (
                "only an attribute can have entries",
                "for a collection, write a type such as `Card[]`",
            )
            raise error(Code.BAD_DECLARATION, parameter.axes[0].span, message, help)
    types = [resolve(scope, parameter.type, may_be_many=not parameter.is_zone) for parameter in parameters]
    return [
        scope.declare(p.name, Role.ZONE if p.is_zone else Role.FIXED, many(kind) if p.is_zone else kind, p)
        for p, kind in zip(parameters, types, strict=True)
    ]


def _resolve(scope: Scope, written: n.TypeExpr) -> Type:
    match written:
        case n.NumberType():
            expect(scope.constant("a range"), written.low, NUMBER)
            expect(scope.constant("a range"), written.high, NUMBER)
            return NUMBER
        case n.OptionalType():
            return optional(resolve(scope, written.inner))
        case n.CollectionType():
            return many(resolve(scope, written.item, may_be_many=True))
    assert isinstance(written, n.NamedType)
    world, word = scope.world, written.name.word
    symbol = world.game.symbols.get(word)
    if symbol is not None and symbol.role in (Role.TYPE, Role.DIE):
        if symbol.type.form == "named":
            # Its attributes may mention the type itself, so they are checked only when one is read.
            world.game.meanings[written.name] = symbol
            return symbol.type
        return scope.use(written.name, symbol).type
    if symbol is not None and isinstance(symbol.node, n.Zone) and symbol.node.fields:
        world.game.meanings[written.name] = symbol
        return named(word)
    if word == "Compass" and word not in world.unreadable:
        return scope.use(written.name, world.built_ins[word]).type
    if word == "bool" or word in world.unreadable:
        return BOOL if word == "bool" else UNKNOWN
    known = [name for name, other in world.game.symbols.items() if other.role in (Role.TYPE, Role.DIE)]
    help = suggest(
        word, [*known, "bool"], "a type is `bool`, a range such as `0..10`, or one that you declared"
    )
    if symbol is not None and symbol.role is Role.ZONE:
        help = "name the type of its pieces; only a zone with state, given after `with`, is a type itself"
    raise error(Code.UNKNOWN_NAME, written.span, f"there is no type called `{word}`", help)
