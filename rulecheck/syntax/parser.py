"""Feeds lines to Lark one declaration at a time, and decides which words are keywords."""

from collections.abc import Iterator
from copy import copy
from functools import cache
from typing import cast

from lark import Token, Tree
from lark.exceptions import UnexpectedToken
from lark.lexer import BasicLexer, LexerThread
from lark.parsers.lalr_interactive_parser import InteractiveParser

from rulecheck.diagnostics import Diagnostic, RulesError, Source
from rulecheck.syntax import nodes
from rulecheck.syntax.builder import Builder
from rulecheck.syntax.grammar import grammar, spellings
from rulecheck.syntax.lines import Line, LineReader, span_of
from rulecheck.syntax.mistakes import syntax_error
from rulecheck.syntax.prose import read_prose
from rulecheck.syntax.words import RESERVED


def parse(source: Source, problems: list[Diagnostic]) -> list[nodes.Declaration]:
    """The file's declarations. Syntax errors are added to `problems`."""
    lines = LineReader(source, problems).read(lex(source.text))
    return [parse_declaration(source, line, problems) for line in lines]


def parse_declaration(source: Source, line: Line, problems: list[Diagnostic]) -> nodes.Declaration:
    tree = _Reader(source, problems, "declaration").parse(line)
    if tree is not None:
        prose = {
            inner.tokens[0].line or 0: read_prose(source, inner.prose, parse_formula, problems)
            for inner in line.walk()
            if inner.prose
        }
        try:
            return Builder(source, prose).declaration(tree)
        except RulesError as problem:
            problems += problem.diagnostics
    return nodes.Unreadable(span_of(source, line.tokens[0]), _declared_words(line))


def lex(text: str) -> Iterator[Token]:
    """Every token, with the spaces, line breaks and comments."""
    return cast(Iterator[Token], LexerThread.from_text(_lexer(), text).lex(None))


@cache
def _lexer() -> BasicLexer:
    # `Lark.lex` would build this afresh for each file and each formula in prose.
    settings = copy(grammar().lexer_conf)
    settings.ignore = ()
    return BasicLexer(settings)


def parse_formula(source: Source, start: int, end: int, problems: list[Diagnostic]) -> nodes.Expr | None:
    """The expression in part of one line."""
    origin = source.span(start, end)
    tokens = [
        Token(
            token.type,
            token.value,
            start + (token.start_pos or 0),
            origin.line,
            origin.column + (token.start_pos or 0),
            origin.line,
            origin.column + (token.end_pos or 0),
            start + (token.end_pos or 0),
        )
        for token in lex(source.text[start:end])
    ]
    for line in LineReader(source, problems).read(tokens):
        if tree := _Reader(source, problems, "formula").parse(line):
            return Builder(source, {}).formula(tree)
    return None


def _declared_words(line: Line) -> list[str]:
    words = [str(token) for token in line.tokens]
    if {"enum", "cards", "map", "ruling"} & set(words[:2]):
        return words + [str(row.tokens[0]) for row in line.children]
    return words if "die" in words[:2] else words[:3]


def _marker(kind: str, near: Token) -> Token:
    return Token.new_borrow_pos(kind, "", near)


def _is_first_a_keyword(tokens: list[Token], index: int) -> bool:
    """In `holds 4 hidden` and `match (x):` it is, although `4 wood` is an amount and `f(x):` takes picks."""
    return tokens[index - 1].type == "NUMBER" if index else tokens[0] == "match" and tokens[0].type == "MATCH"


def _is_a_mark_of_a_grid(tokens: list[Token], index: int) -> bool:
    """A side is never an amount, so `8 wrapped` is none even where `wrapped` is out of place."""
    return index > 3 and (tokens[0], tokens[2], tokens[index - 1].type) == ("grid", ":", "NUMBER")


class _Reader:
    """Settles every token's type on a parser that builds nothing, so that it can back up and try again."""

    def __init__(self, source: Source, problems: list[Diagnostic], start: str) -> None:
        self._source, self._problems, self._start = source, problems, start
        self._trial = grammar().parse_interactive(start=start)
        settings = copy(self._trial.parser_state.parse_conf)
        settings.callbacks = {}
        self._trial.parser_state.parse_conf = settings
        self._tokens: list[Token] = []
        self._sound = True
        self._furthest: tuple[int, InteractiveParser] = (-1, self._trial)

    def parse(self, line: Line) -> Tree[Token] | None:
        self._read(line)
        if not self._sound:
            return None
        parser = grammar().parse_interactive(start=self._start)
        for token in self._tokens:
            parser.feed_token(token)
        return cast(Tree[Token], parser.feed_eof(self._tokens[-1]))

    def _read(self, line: Line) -> bool:
        last = line.tokens[-1]
        tokens = [*line.tokens, _marker("_END", last)]
        if line.children:
            tokens.append(_marker("_INDENT", line.children[0].tokens[0]))
        if tokens[0] == "match" and line.children and {"picks", "cannot"} & set(line.children[0].tokens[1:2]):
            # In an example, picks follow the call of a rule of that name.
            tokens[0] = tokens[0].update("NAME")
        if line.faulty or not self._feed(line, tokens):
            self._sound = False
            return False
        if line.children:
            self._read_block(line.children)
        return True

    def _read_block(self, lines: list[Line]) -> None:
        results: list[bool] = []
        for line in lines:
            follows_mistake = results and not results[-1] and line.tokens[0] in ("elif", "else")
            results.append(not follows_mistake and self._read(line))
        if not any(results):
            self._fill_block(lines[0].tokens[0])
        dedent = _marker("_DEDENT", lines[-1].tokens[-1])
        self._trial.feed_token(dedent)
        self._tokens.append(dedent)

    def _fill_block(self, near: Token) -> None:
        """Stand in for a block's faulty lines, so that the lines after the block still get read."""
        fillers = ["PASS", "NAME", "STRING", "NAME COLON STRING", "NAME PICKS NAME", "OTHERWISE COLON RANDOM"]
        for filler in [*fillers, "STRING COLON _END _INDENT PASS _END _DEDENT"]:
            kinds = filler.split() if filler.endswith("_DEDENT") else [*filler.split(), "_END"]
            for parser, _ in self._readings(self._trial, [_marker(kind, near) for kind in kinds], 0):
                self._trial = parser
                return

    def _feed(self, line: Line, tokens: list[Token]) -> bool:
        self._furthest = (-1, self._trial)
        for parser, settled in self._readings(self._trial, tokens, 0):
            if "_INDENT" in parser.choices():
                self._problems.append(
                    syntax_error(self._source, line, tokens[-1], {"_INDENT"}, as_name=False)
                )
                return False
            self._trial = parser
            self._tokens += settled
            return True
        index, parser = self._furthest
        reserved = self._reserved_name(tokens, index)
        culprit = tokens[index] if reserved is None else reserved
        self._problems.append(
            syntax_error(self._source, line, culprit, parser.accepts(), reserved is not None)
        )
        return False

    def _reserved_name(self, tokens: list[Token], failed: int) -> Token | None:
        """The reserved word, at or just before the failure, that the designer meant as a name."""
        if [*map(str, tokens[:3])] == ["else", ":", ""]:
            return None
        for word in reversed(tokens[max(0, failed - 1) : failed + 1]):
            # A `win` alone lacks its winner, and a `players` that was read as a value is no new name.
            was_keyword = word is not tokens[failed] and (word == "players" or tokens[1].type == "_END")
            if word in RESERVED and not was_keyword:
                renamed = [t.update("NAME", "name") if t == word else t for t in tokens]
                if any(self._readings(self._trial, renamed, 0)):
                    return word
        return None

    def _readings(
        self, start: InteractiveParser, tokens: list[Token], offset: int
    ) -> Iterator[tuple[InteractiveParser, list[Token]]]:
        """Each way to read `tokens[offset:]`, trying an unreserved keyword as a name first."""
        parser, settled = start.copy(deepcopy_values=False), list[Token]()
        for index in range(offset, len(tokens)):
            token = tokens[index]
            may_be_name = token.isalpha() and token.type in spellings() and token not in RESERVED
            if may_be_name and not _is_a_mark_of_a_grid(tokens, index):
                as_name, choices = token.update("NAME"), parser.choices()
                if token.type not in choices:
                    token = as_name
                elif _is_first_a_keyword(tokens, index):
                    if self._accept(fork := parser.copy(False), token, index):
                        for end, rest in self._readings(fork, tokens, index + 1):
                            yield end, [*settled, token, *rest]
                        as_keyword = self._furthest
                        if self._accept(parser, as_name, index):
                            for end, rest in self._readings(parser, tokens, index + 1):
                                yield end, [*settled, as_name, *rest]
                        # If both get equally far, the mistake is more likely in the keyword's reading.
                        self._furthest = max(as_keyword, self._furthest, key=lambda failure: failure[0])
                        return
                    token = as_name
                elif "NAME" in choices and self._accept(fork := parser.copy(False), as_name, index):
                    for end, rest in self._readings(fork, tokens, index + 1):
                        yield end, [*settled, as_name, *rest]
            if not self._accept(parser, token, index):
                return
            settled.append(token)
        yield parser, settled

    def _accept(self, parser: InteractiveParser, token: Token, index: int) -> bool:
        try:
            parser.feed_token(token)
        except UnexpectedToken:
            if index >= self._furthest[0]:
                self._furthest = (index, parser)
            return False
        return True
