"""The error for a value of the wrong type."""

from rulecheck.diagnostics import Code, RulesError, error
from rulecheck.meaning import advice
from rulecheck.meaning.scope import Scope
from rulecheck.syntax import nodes as n
from rulecheck.value_types import (
    UNKNOWN,
    Type,
)


def mismatch(
    scope: Scope, expr: n.Expr, found: Type, wanted: Type, in_words: str = "", help: str | None = None
) -> RulesError:
    """`in_words` says what is wanted, where a type alone cannot."""
    what = in_words or wanted
    if not help and wanted != UNKNOWN:
        help = advice.on_mismatch(scope.world.game, expr, found, wanted)
    message = f"this must be {what}, but `{expr.span.text}` is {found}"
    return error(Code.WRONG_TYPE, expr.span, message, help or f"give {what} here")
