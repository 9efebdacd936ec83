"""Puts a syntax error into a designer's words."""

from lark import Token

from rulecheck.diagnostics import Code, Diagnostic, Source, listing, suggest
from rulecheck.syntax.common_mistakes import advice_on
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
_CONTINUATIONS = {"+", "-", "*", "/", "mod", "and", "or", "not", "in", "has", "if", ".", "..", "(", "[", "?"}
_FORMS = {
    "game": 'game "Title"',
    "players": "players 2..4",
    "option": "option name: bool = false",
    "ruling": 'ruling name "Question?":',
    "let": "let name = value",
    "type": "type Name = 0..9",
    "enum": "enum Name: first, second",
    "die": "die Name: 1, 2, 3",
    "cards": 'cards Name(cost: 0..9) from "cards.csv"',
    "use": 'use "more.rules"',
    "score": "score p = value",
    "team": "team p = p.seat mod 2",
    "event": "event played(p: Player)",
    "bonus": "bonus extra_power(p: Player)",
    "card": "card Name:",
    "on": "on played(p) while in hand[p] where condition:",
    "adds": "adds 1 to extra_power(p) while in field where condition",
    "trigger": "trigger played(p) on card",
    "match": "match value:",
    "example": 'example "Title" with players = 3:',
    "witness": 'witness "plays/win.json"',
    "measure": "measure name: value",
    "strategy": "strategy name:",
    "otherwise": "otherwise: search",
    "grid": "grid Name: 7 by 6",
    "map": 'map Town from "towns.csv" linked by Route',
    "links": "links Gap of Cell",
    "zone": "zone hand[Player] of Card seen by owner",
    "state": "state name: 0..9 = 0",
    "define": "define name(p: Player) = value",
    "rule": "rule name(p: Player):",
    "repeat": "repeat 3 times:",
    "for": "for x in items where condition:",
    "roll": "roll x in Die",
    "draw": "draw 2 from deck to hand[p]",
    "move": "move card from hand[p] to table",
    "chooses": "p chooses card in hand[p] where condition",
    "win": "win p",
    "reveal": "reveal hand[p] to q",
    "expect": 'expect stuck when condition: "Reason."',
    **{word: f"{word} name: condition" for word in ("always", "finally", "possible", "theorem", "check")},
}
_UNRESERVED_DECLARATIONS = {"example", "witness", "map", "links", "team", "event", "bonus", "card"}
_UNRESERVED_DECLARATIONS |= {"measure", "strategy"}
_TACTICS = (
    'write `in my_rule: prefer first, "Second"`, `in my_rule when condition: prefer x where test by number`, '
    "or `otherwise: search`, each on one line"
)
_STATEMENTS = (
    "a statement starts with a word such as `draw`, `move`, `if`, `let` or `win`, "
    "or is like `x = 1`, `p chooses ...` or `my_rule(p)`"
)


def syntax_error(source: Source, line: Line, token: Token, expected: set[str], as_name: bool) -> Diagnostic:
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
    failed = next((i for i, other in enumerate(line.tokens) if other is token), len(line.tokens))
    if as_name and _follows_number(line.tokens, failed):
        # It would parse as the piece of an amount, but no piece can have this name.
        if "MOD" not in expected:
            token = [*line.tokens, Token.new_borrow_pos("_END", "", token)][failed + 1]
        return syntax_error(source, line, token, expected, as_name=False)
    if as_name:
        help = f"choose another name, such as `my_{token}`"
        return Diagnostic(
            Code.RESERVED_WORD, span, f"`{token}` is a reserved word, so it cannot be a name", help
        )
    if filtering := _filtering_if(line.tokens[:failed], expected):
        help = "write `where` to filter a collection, not `if`"
        return Diagnostic(Code.SYNTAX, span_of(source, filtering), "`if` does not fit here", help)
    advice = advice_on(line.tokens, failed, expected)
    if not advice and "MOD" in expected and (advice := misread_as_piece(line.tokens, failed - 1, expected)):
        token = line.tokens[failed - 1]
        span = span_of(source, token)
    help = advice or _help(line.tokens, failed, token, expected)
    if token is first and "GAME" in expected:
        return Diagnostic(Code.SYNTAX, span, f"`{first}` does not start a declaration", help)
    found = "the line ends too soon" if token.type == "_END" else f"`{token}` does not fit here"
    return Diagnostic(Code.SYNTAX, span, found, help)


def _follows_number(tokens: list[Token], place: int) -> bool:
    return place > 0 and tokens[place - 1].type == "NUMBER"


def misread_as_piece(tokens: list[Token], place: int, expected: set[str]) -> str | None:
    """Any word after a number parses, as in `2 wood`. This is the help if it was meant as something else."""
    if not (_follows_number(tokens, place) and tokens[place].isidentifier()):
        return None
    keywords = set(_keywords(expected)) - _CONTINUATIONS
    if tokens[place] in keywords:
        return None
    return advice_on(tokens, place, expected) or suggest(tokens[place], sorted(keywords), "") or None


def _keywords(expected: set[str]) -> list[str]:
    return [word for name, word in spellings().items() if name in expected and word.isalpha()]


def _filtering_if(read: list[Token], expected: set[str]) -> Token | None:
    """An `if` after `for x in xs` starts an `a if c else b`, so reading fails only where `else` is due."""
    ifs = [token for token in read[1:] if token == "if"]
    has_items = any(token in ("for", "chooses", "roll", "prefer") for token in read)
    return ifs[-1] if "ELSE" in expected and "_END" not in expected and ifs and has_items else None


def _help(tokens: list[Token], failed: int, token: Token, expected: set[str]) -> str:
    first = tokens[0]
    if failed == 0 and "GAME" in expected:
        help = "statements go inside `play:` or a `rule`; a declaration starts with a word such as `state`"
        return (
            help
            if first in RESERVED
            else suggest(
                first,
                DECLARATION_WORDS | _UNRESERVED_DECLARATIONS,
                help,
            )
        )
    if expected & {"OTHERWISE", "PREFER"}:
        return suggest(token, set(_keywords(expected)) - {str(token)}, _TACTICS)
    if failed == 0 and first in DECLARATION_WORDS:
        return f"`{first}` declarations start at the left margin"
    if failed and tokens[failed - 1] == ":" and expected == {"_END"}:
        return "what follows the `:` goes on a line of its own, indented"
    if {"NAME", "STRING"} <= expected and "NUMBER" not in expected and token.type == "NUMBER":
        return f'a name that is a number goes in quotes: `"{token}"`'
    form = _FORMS.get("chooses" if "chooses" in tokens[:failed] else first)
    if first == "in" and "prefer" in tokens:
        form = "in my_rule when condition: prefer x where test by number"
    if token.type == "_END" and "COLON" in expected:
        return f"a `:` is missing, as in `{form}`" if first in _FORMS else "end the line with `:`"
    general = f"expected {listing(_describe(expected), 'or')}" + (f", as in `{form}`" if form else "")
    if "CHOOSES" in expected and "EQUAL" in expected:
        general = suggest(first, STATEMENT_WORDS, _STATEMENTS) if failed == 1 else _STATEMENTS
    elif token.type != "_END" and token.isidentifier() and expected == {"STAR", "COLON", "_END"}:
        return f'a name with spaces goes in quotes: `"{tokens[failed - 1]} {token}"`'
    return suggest(token, _keywords(expected), general) if token.type == "NAME" else general


def _describe(expected: set[str]) -> list[str]:
    if "REPEAT" in expected:
        return ["a statement"]
    if {"NUMBER", "NAME"} <= expected:
        return ["a value or a name"]
    fixed = {spellings()[name] for name in expected if name in spellings()}
    useful = sorted(fixed - _CONTINUATIONS if len(fixed) > 4 else fixed)
    return [f"`{word}`" for word in useful] + [
        text for name, text in _DESCRIPTIONS.items() if name in expected
    ]
