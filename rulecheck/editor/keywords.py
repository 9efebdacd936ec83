"""Asks the grammar which words can come next in a half-typed line."""

from contextlib import suppress
from copy import copy
from enum import Enum

from lark import Token
from lark.exceptions import UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from rulecheck.syntax.grammar import grammar, spellings
from rulecheck.syntax.highlighting import UNRESERVED
from rulecheck.syntax.lines import whole_words
from rulecheck.syntax.parser import lex

_BLOCK = "PLAY COLON _END _INDENT"
_MOST_READINGS = 64


class Place(Enum):
    """Where a line stands, as the tokens that could come above it."""

    MARGIN = ("",)
    CARD = ("CARD NAME COLON _END _INDENT",)
    STRATEGY = ("STRATEGY NAME COLON _END _INDENT",)
    MATCH = (f"{_BLOCK} MATCH NAME COLON _END _INDENT",)
    BLOCK = (
        f"{_BLOCK} IF NAME COLON _END _INDENT PASS _END _DEDENT",
        f"{_BLOCK} NAME CHOOSES COLON _END _INDENT",
        f"{_BLOCK} PLAY COLON _END _INDENT",
        "RULING NAME STRING COLON _END _INDENT",
        "ENUM NAME COLON _END _INDENT",
    )
    """Any other indented line: a statement, a branch, picks, a reading or a row."""


def what_can_follow(start_of_line: str, place: Place) -> tuple[set[str], bool]:
    """The keywords, and whether a name can."""
    readings = []
    for above in place.value:
        parser = grammar().parse_interactive(start="declaration")
        parser.parser_state.parse_conf = copy(parser.parser_state.parse_conf)
        parser.parser_state.parse_conf.callbacks = {}
        for kind in above.split():
            parser.feed_token(Token(kind, ""))
        readings.append(parser)
    for token in whole_words(lex(start_of_line)):
        if token.type not in ("SPACE", "BREAK_LINE", "COMMENT"):
            kinds = [token.type, "NAME"] if token in UNRESERVED else [token.type]
            readings = [after for parser in readings for after in _fed(parser, kinds)][:_MOST_READINGS]
    accepted = {kind for parser in readings for kind in parser.accepts()}
    words = {word for kind, word in spellings().items() if kind in accepted and word.isalpha()}
    return words, "NAME" in accepted or not readings


def _fed(parser: InteractiveParser, kinds: list[str]) -> list[InteractiveParser]:
    found = []
    for kind in kinds:
        with suppress(UnexpectedToken):
            (after := parser.copy(deepcopy_values=False)).feed_token(Token(kind, ""))
            found.append(after)
    return found
