"""Groups tokens into logical lines, nested by indentation, each with the prose above it."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from lark import Token

from rulecheck.diagnostics import Code, Diagnostic, Source, Span
from rulecheck.syntax.words import EXPRESSION_WORDS, RESERVED

DEEPEST = 40
LONGEST = 5000
_CLOSERS = {"(": ")", "[": "]"}
_QUOTES_HELP = 'text goes in double quotes, like "this"'
_TAKE_TEXT = ("game", "use", "note", "example", "ruling", "witness")
_STRAY_HELP = {
    "%": "write `mod` for a remainder",
    "&": "write `and`",
    "|": "write `or`",
    "!": "write `not`, or `!=` for 'is not equal to'",
    ";": "put each statement on a line of its own",
    "{": "indent a block instead of bracketing it; a collection goes in [square brackets]",
    **dict.fromkeys("'`\u2018\u2019\u00ab\u00bb", _QUOTES_HELP),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "write a plain `-`, or `..` for a range"),
    "\u2026": "write `..` for a range",
    "\u00d7": "write `*`",
    "\u2260": "write `!=`",
    "\u2264": "write `<=`",
    "\u2265": "write `>=`",
    "\u2192": "write `->`",
}


@dataclass
class Line:
    indent: int
    tokens: list[Token]
    prose: list[Token]
    children: list["Line"] = field(default_factory=list)
    faulty: bool = False

    def walk(self) -> Iterator["Line"]:
        yield self
        for child in self.children:
            yield from child.walk()


def span_of(source: Source, token: Token) -> Span:
    return Span(source, token.line or 0, token.column or 0, token.start_pos or 0, token.end_pos or 0)


@lru_cache(maxsize=1)
def _mixes_tabs(text: str) -> bool:
    return "\n\t" in text and "\n " in text


def indentation_help(source: Source, help: str) -> str:
    """An editor with other tab stops shows such a file as if it were lined up."""
    mixed = "; this file mixes tabs with spaces, and a tab counts as four"
    return help + mixed if _mixes_tabs(source.text) else help


def _joins_letters(character: str) -> bool:
    return unicodedata.category(character).startswith("M") or character in "\u200c\u200d"


def whole_words(tokens: Iterable[Token]) -> Iterator[Token]:
    """Rejoins a name that Lark cut at a vowel sign or other mark, which patterns do not count as letters."""
    parts: list[Token] = []
    for token in tokens:
        if parts and (token[0].isalnum() or token[0] == "_" or _joins_letters(token[0])):
            parts.append(token)
            continue
        yield from _word(parts)
        parts = (
            [token]
            if token.type not in ("NUMBER", "STRAY") and (token[0].isalnum() or token[0] == "_")
            else []
        )
        if not parts:
            yield token
    yield from _word(parts)


def _word(parts: list[Token]) -> list[Token]:
    if len(parts) < 2:
        return parts
    word = Token.new_borrow_pos("NAME", "".join(parts), parts[0])
    word.end_column, word.end_pos = parts[-1].end_column, parts[-1].end_pos
    return [word]


class LineReader:
    def __init__(self, source: Source, problems: list[Diagnostic]) -> None:
        self._source = source
        self._problems = problems
        self._open: list[Token] = []

    def read(self, tokens: Iterable[Token]) -> list[Line]:
        """The top-level lines."""
        root = Line(-1, [], [])
        path = [root]
        for line in self._logical_lines(whole_words(tokens)):
            while line.indent <= path[-1].indent:
                path.pop()
            siblings = path[-1].children
            if path[-1] is not root and siblings and siblings[0].indent != line.indent:
                help = "line it up with the lines of the block that it belongs to"
                help = indentation_help(self._source, help)
                self._fail(line, Code.INDENTATION, line.tokens[0], "this line lines up with no block", help)
            if len(line.tokens) > LONGEST:
                message = f"this line has over {LONGEST:,} words and signs"
                self._fail(line, Code.TOO_LARGE, line.tokens[0], message, "split it up")
            siblings.append(line)
            if len(path) <= DEEPEST:
                path.append(line)
            elif not siblings[0].faulty:
                message = f"blocks are nested more than {DEEPEST} deep"
                self._fail(line, Code.TOO_LARGE, line.tokens[0], message, "move the inner part to a rule")
        return root.children

    def _logical_lines(self, tokens: Iterable[Token]) -> Iterator[Line]:
        line: Line | None = None
        prose: list[Token] = []
        indent, starts_row, last_row = 0, True, 0
        for token in tokens:
            if token.type == "BREAK_LINE":
                indent, starts_row = 0, True
                if line and not self._open:
                    yield line
                    line = None
            elif token.type == "SPACE":
                indent = len(token.expandtabs(4)) if starts_row else indent
            elif token.type == "COMMENT":
                if line is None and token.startswith("##") and not token.startswith("###"):
                    prose.append(token)
            else:
                starts_afresh = token in RESERVED and token not in EXPRESSION_WORDS
                # A word that is not reserved starts afresh only at the margin, below an empty line.
                starts_afresh |= (
                    indent == 0
                    and token.isidentifier()
                    and token not in EXPRESSION_WORDS
                    and (token.line or 0) > last_row + 1
                )
                last_row = token.line or 0
                if line and starts_row and starts_afresh and indent <= line.indent:
                    yield self._unclosed(line)
                    line = None
                if line is None:
                    line, prose = Line(indent, [], prose), []
                starts_row = False
                self._add(line, token)
        if line:
            yield self._unclosed(line) if self._open else line

    def _add(self, line: Line, token: Token) -> None:
        line.tokens.append(token)
        if token.type == "STRAY" and token == '"':
            self._fail(line, Code.UNCLOSED, token, "this text has no closing quote", 'end it with `"`')
        elif token.type == "STRAY" and not line.faulty:
            help = _STRAY_HELP.get(token, "remove it, or start a comment with `#`")
            if line.tokens[0] in _TAKE_TEXT and all(other.type != "STRING" for other in line.tokens):
                help = _QUOTES_HELP if token.isprintable() else help
            shown = f"`{token}`" if token.isprintable() else f"the invisible character U+{ord(token):04X}"
            self._fail(line, Code.STRAY_CHARACTER, token, f"{shown} has no meaning here", help)
        elif token in _CLOSERS:
            self._open.append(token)
            if len(self._open) > DEEPEST:
                message = f"brackets are nested more than {DEEPEST} deep"
                self._fail(line, Code.TOO_LARGE, token, message, "name the inner part with `define`")
        elif token in _CLOSERS.values() and self._open:
            self._open.pop()

    def _unclosed(self, line: Line) -> Line:
        bracket = self._open[-1]
        self._fail(
            line, Code.UNCLOSED, bracket, f"this `{bracket}` is never closed", f"add `{_CLOSERS[bracket]}`"
        )
        self._open.clear()
        return line

    def _fail(self, line: Line, code: Code, token: Token, message: str, help: str) -> None:
        if not line.faulty:
            self._problems.append(Diagnostic(code, span_of(self._source, token), message, help))
        line.faulty = True
