"""Checks that the branches of a `match` name each value once."""

from rulecheck.diagnostics import Code, error, listing
from rulecheck.meaning.expressions import expect, infer
from rulecheck.meaning.game import COMPASS_POINTS, Game, Role
from rulecheck.meaning.scope import Scope
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, COMPASS, UNKNOWN, Type

_MOST_NAMED = 6
_CATCH_ALLS = ("_", "default", "otherwise")


def check_cases(scope: Scope, node: n.Match) -> None:
    game, known = scope.world.game, len(scope.world.problems)
    type = infer(scope, node.value)
    if type.form == "many":
        message = f"`{node.value.span.text}` is a collection, but `match` takes a single value"
        raise error(Code.WRONG_TYPE, node.value.span, message, "take its items one by one with `for`")
    if game.copies_in(type):
        game.as_cards.add(node.value)
    type, named = game.as_card(type), dict[str, n.Expr]()
    for case in node.cases:
        with scope.world.attempt():
            if not case.values and case is not node.cases[-1]:
                raise error(Code.MISPLACED, case.span, "`else` is not the last branch", "move it to the end")
        for value in case.values:
            with scope.world.attempt():
                _require_one_value(scope, value)
                if expect(scope, value, type) == UNKNOWN:
                    continue
                if (first := named.setdefault(word := _word(game, value), value)) is not value:
                    message = f"`{word}` already has a branch (line {first.span.line})"
                    raise error(Code.DUPLICATE_NAME, value.span, message, "keep one")
    if node.cases[-1].values and type != UNKNOWN and len(scope.world.problems) == known:
        if not (values := values_of(game, type)):
            message = f"a `match` on {type.plain} needs `else`"
            raise error(Code.BAD_DECLARATION, node.span, message, "end it with an `else:` branch")
        if missed := [f"`{word}`" for word in values if word not in named]:
            missed[_MOST_NAMED:] = [f"{len(missed) - _MOST_NAMED} more"] * (len(missed) > _MOST_NAMED)
            help = "give each value a branch, or end with `else:`"
            raise error(Code.BAD_DECLARATION, node.span, f"this `match` misses {listing(missed)}", help)


def _require_one_value(scope: Scope, value: n.Expr) -> None:
    if isinstance(value, n.Name) and value.word in _CATCH_ALLS and not scope.knows(value.word):
        raise error(Code.UNKNOWN_NAME, value.span, f"nothing here is called `{value.word}`", "write `else:`")
    if isinstance(value, n.Binary | n.Listed):
        help = "name each value, with commas between, or use `if` and `elif`"
        raise error(
            Code.NOT_CONSTANT, value.span, f"`{value.span.text}` is not a value as it is written", help
        )


def values_of(game: Game, type: Type) -> list[str]:
    """Those that a `match` must name, or nothing if it needs `else`."""
    kind = game.kinds.get(type.plain.name)
    words = (
        ["true", "false"]
        if type.plain == BOOL
        else [*COMPASS_POINTS]
        if type.plain == COMPASS
        else kind.members
        if kind
        else []
    )
    return [*words, "none"] if words and type.form == "optional" else words


def _word(game: Game, value: n.Expr) -> str:
    match value:
        case n.Literal():
            return str(value.value).lower()
        case n.Unary(operator="-", operand=n.Literal(value=int(number))):
            return str(-number)
    if (symbol := game.meanings.get(value)) and symbol.role in (Role.MEMBER, Role.CELL):
        return symbol.name
    help = "write the value itself, or use `if` and `elif`"
    raise error(Code.NOT_CONSTANT, value.span, f"`{value.span.text}` is not a value as it is written", help)
