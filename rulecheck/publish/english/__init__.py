"""Puts rules into plain English. The results are text, not markup."""

from rulecheck.meaning.game import Game
from rulecheck.publish.english.instructions import Instructions
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL


def tell_expression(game: Game, expr: n.Expr) -> str:
    """A clause for a condition, and otherwise a noun phrase. It has no capital and no full stop."""
    speaker = Instructions(game)
    return (speaker.claim(expr) if game.types[expr] == BOOL else speaker.thing(expr)).words


def tell_statement(game: Game, statement: n.Statement) -> str:
    """A sentence. For a statement that opens a block, it is the one that leads into the block."""
    return Instructions(game).step(statement)
