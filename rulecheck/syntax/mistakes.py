"""Puts a syntax error into a designer's words."""

from lark import Token

from rulecheck.diagnostics import Code, Diagnostic, Source, listing, suggest
from rulecheck.syntax.grammar import spellings
from rulecheck.syntax.lines import Line, indentation_help, span_of
from rulecheck.syntax.words import DECLARATION_WORDS, RESERVED, STATEMENT_WORDS

_DESCRIPTIONS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in double quotes",
    "_END": "the end of the line",
}
# Any value can be continued by these, so listing them would bury the useful ones.
_CONTINUATIONS = {"+", "-", "*", "/", "mod", "and", "or", "not", "in", "if", ".", "..", "(", "[", "?"}
_FORMS = {
    "game": 'game "Title"',
    "players": "players 2..4",
    "option": "option name: bool = false",
    "ruling": 'ruling name "Question?":',
    "let": "let name = value",
    "type": "type Name = 0..9",
    "enum": "enum Name: first, second",
    "die": "die Name: 1, 2, 3",
    "grid": "grid Name: 7 by 6",
    "zone": "zone hand[Player] of Card seen by owner",
    "state": "state name: 0..9 = 0",
    "define": "define name(p: Player) = value",
    "rule": "rule name(p: Player):",
    "repeat": "repeat 3 times:",
    "for": "for x in items where condition:",
    "roll": "roll x in Die",
    "draw": "draw 2 from deck to hand[p]",
    "move": "move card from hand[p] to table",
    "expect": 'expect stuck when condition: "Reason."',
    **{word: f"{word} name: condition" for word in ("always", "finally", "possible", "theorem", "check")},
}


def explain(source: Source, line: Line, token: Token, expected: set[str], as_name: bool) -> Diagnostic:
    """`token` could not be read. `as_name` says that the line would have parsed had it been a name."""
    span, first = span_of(source, token), line.tokens[0]
    if token.type == "_INDENT":
        help = "only the lines under one that ends in `:` are indented further"
        return Diagnostic(
            Code.INDENTATION, span, "this line is indented too far", indentation_help(source, help)
        )
    if expected == {"_INDENT"}:
        help = "indent the lines that belong to it; write `pass` for a block that does nothing"
        help = indentation_help(source, help)
        return Diagnostic(Code.INDENTATION, span, "an indented block must follow this line", help)
    if as_name:
        help = f"choose another name, such as `my_{token}`"
        return Diagnostic(
            Code.RESERVED_WORD, span, f"`{token}` is a reserved word, so it cannot be a name", help
        )
    if token is first and "GAME" in expected:
        otherwise = (
            "statements go inside `play:` or a `rule`; a declaration starts with a word such as `state`"
        )
        help = otherwise if first in RESERVED else suggest(first, DECLARATION_WORDS | {"example"}, otherwise)
        return Diagnostic(Code.SYNTAX, span, f"`{first}` does not start a declaration", help)
    found = "the line ends too soon" if token.type == "_END" else f"`{token}` does not fit here"
    return Diagnostic(Code.SYNTAX, span, found, _help(line, token, expected))


def _help(line: Line, token: Token, expected: set[str]) -> str:
    first, words = line.tokens[0], [str(t) for t in line.tokens]
    if token is first and first in ("elif", "else"):
        return f"`{first}` must line up with an `if` just above it"
    if token is first and first in DECLARATION_WORDS:
        return f"`{first}` declarations start at the left margin"
    if token == "=" and "COMPARE" in expected:
        return "write `==` to compare two values"
    if token.type == "COMPARE" and "AND" in expected:
        return "compare two values at a time: `a < b and b < c`"
    if "ELSE" in expected and "if" in words[1:] and ("for" in words or "chooses" in words):
        return "write `where` to filter a collection, not `if`"
    if token == "if" and first == "else":
        return "write `elif`"
    if token.type == "_END" and "COLON" in expected:
        return (
            "end the line with `:`" if first not in _FORMS else f"a `:` is missing, as in `{_FORMS[first]}`"
        )
    options = _describe(expected)
    general = f"expected {listing(options, 'or')}" + (f", as in `{_FORMS[first]}`" if first in _FORMS else "")
    if token.type == "NAME" and first not in RESERVED and len(words) > 1 and token is line.tokens[1]:
        general = suggest(first, STATEMENT_WORDS, general)
    keywords = [word for name, word in spellings().items() if name in expected and word.isalpha()]
    return suggest(token, keywords, general) if token.type == "NAME" else general


def _describe(expected: set[str]) -> list[str]:
    if "WHILE" in expected:
        return ["a statement"]
    if {"NUMBER", "NAME"} <= expected:
        return ["a value or a name"]
    fixed = {spellings()[name] for name in expected if name in spellings()}
    useful = sorted(fixed - _CONTINUATIONS if len(fixed) > 4 else fixed)
    return [f"`{word}`" for word in useful] + [
        text for name, text in _DESCRIPTIONS.items() if name in expected
    ]
