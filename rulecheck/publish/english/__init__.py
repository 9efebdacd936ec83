"""Puts rules into plain English. The results are text, not markup."""

from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n


def tell_expression(game: Game, expr: n.Expr) -> str:
    """A phrase or clause, with no capital and no full stop."""
    return " ".join(expr.span.text.replace("_", " ").split())


def tell_statement(game: Game, statement: n.Statement) -> str:
    """A sentence. For a statement that opens a block, it is the one that leads into the block."""
    return " ".join(statement.span.text.replace("_", " ").split())
