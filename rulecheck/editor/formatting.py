"""The standard layout of a rule file. It changes only spaces and empty lines."""

from collections.abc import Iterator
from dataclasses import dataclass

from lark import Token

from rulecheck.diagnostics import Contradiction, Diagnostic, RulesError, Source, Span
from rulecheck.editor.tables import Cell, Row, settle, width
from rulecheck.meaning.load import allow_deep_trees
from rulecheck.syntax import nodes as n
from rulecheck.syntax.lines import whole_words
from rulecheck.syntax.parser import lex, parse

INDENT = 4
_OPENERS, _CLOSERS = ("(", "["), (")", "]")
_VALUE_ENDS = ("NUMBER", "STRING", "RPAR", "RSQB", "_EMPTY", "QMARK", "TRUE", "FALSE", "NONE", "PLAYERS")


def formatted(source: Source) -> str:
    """The text in the standard layout. A syntax error is raised."""
    allow_deep_trees()
    problems: list[Diagnostic] = []
    declarations = parse(source, problems)
    if problems:
        raise RulesError(*problems)
    names = {node.span.start for d in declarations for node in d.walk() if isinstance(node, n.Name)}
    text = _Layout(names).of(source.text)
    if text != source.text:
        again = parse(Source(source.path, text), problems)
        if problems or _shape(again) != _shape(declarations) or _words(text) != _words(source.text):
            raise Contradiction(f"laying out `{source.path}` would change its meaning, so it is left alone")
    return text


def _shape(tree: object) -> object:
    """All of a tree, with its prose, but for the places where things are written."""
    if isinstance(tree, n.Node):
        return type(tree), [_shape(part) for part in vars(tree).values() if not isinstance(part, Span)]
    return [_shape(part) for part in tree] if isinstance(tree, list) else (type(tree), tree)


def _words(text: str) -> list[str]:
    return [_spelling(token) for token in lex(text) if token.type not in ("SPACE", "BREAK_LINE")]


def _spelling(token: Token) -> str:
    return "[]" if token.type == "_EMPTY" else token.rstrip()


def _written_rows(text: str) -> Iterator[list[tuple[Token, int, int]]]:
    """Each line's tokens, with the gap before each and its column."""
    row: list[tuple[Token, int, int]] = []
    column = end = 0
    for token in whole_words(lex(f"{text}\n")):
        if token.type == "BREAK_LINE":
            yield row
            row, column, end = [], 0, 0
        elif token.type == "SPACE":
            column = len((" " * column + token).expandtabs(INDENT))
        else:
            row.append((token, column - end, column))
            column = end = column + width(token)


@dataclass
class _Bracket:
    row: Row
    place: int

    def row_inside(self, first: Token, column: int) -> Row:
        """A line in the brackets goes one step in, or below the first item if the designer put it there."""
        if first in _CLOSERS:
            return Row(self.row.indent, anchor=self.row.anchor)
        for item in self.row.cells[self.place + 1 : self.place + 2]:
            is_picture = (
                item.kind == first.type == "STRING" and self.row.cells[self.place - 1].text == "picture"
            )
            if item.kind != "COMMENT" and (is_picture or item.written_column == column):
                return Row(0, anchor=item)
        return Row(self.row.indent + INDENT, anchor=self.row.anchor)


class _Layout:
    def __init__(self, names: set[int]) -> None:
        """`names` holds the places where a name starts, since most keywords can be names too."""
        self._names = names
        self._levels = [0]
        self._brackets: list[_Bracket] = []
        self._comments: list[Row] = []
        self._after_value = False
        self._opens_block = False

    def of(self, text: str) -> str:
        rows: list[Row] = []
        for written in _written_rows(text):
            if written:
                rows.append(self._row(written))
            elif rows and rows[-1].cells and not (self._opens_block and not self._comments):
                rows.append(Row(0))
        self._place_comments(0)
        if rows and not rows[-1].cells:
            rows.pop()
        settle(rows)
        return "".join(f"{row}\n" for row in rows)

    def _row(self, written: list[tuple[Token, int, int]]) -> Row:
        first, _, column = written[0]
        if self._brackets:
            row = self._brackets[-1].row_inside(first, column)
        elif first.type == "COMMENT":
            self._comments.append(row := Row(0))
        else:
            row = self._start_line(column)
        is_sign = False
        for token, gap, column in written:
            if is_sign and token.type == "NUMBER":
                row.cells[-1].text, row.cells[-1].kind = f"-{token}", "NUMBER"
            else:
                usual = 0 if is_sign and token.type != "COMMENT" else self._usual_gap(row, token)
                may_pad = usual or (token.type == "NUMBER" and [c.text for c in row.cells[-1:]] == ["["])
                kept = max(gap, usual) if may_pad else usual
                row.cells.append(Cell(_spelling(token), token.type, usual, kept, column))
            is_sign = token == "-" and not self._after_value
            self._note(row, token)
        return row

    def _usual_gap(self, row: Row, token: Token) -> int:
        if not row.cells:
            return 0
        if token.type == "COMMENT":
            return 2
        if row.cells[-1].text in (*_OPENERS, ".", "..") or token in (*_CLOSERS, ",", ":", ".", "..", "?"):
            return 0
        return 0 if self._after_value and token[0] in _OPENERS else 1

    def _note(self, row: Row, token: Token) -> None:
        if token in _OPENERS:
            self._brackets.append(_Bracket(row, len(row.cells) - 1))
        elif token in _CLOSERS:
            self._brackets.pop()
        if token.type != "COMMENT":
            self._after_value = token.type in _VALUE_ENDS or token.start_pos in self._names
            self._opens_block = token == ":" and not self._brackets

    def _start_line(self, column: int) -> Row:
        self._place_comments(column)
        if self._opens_block:
            self._levels.append(column)
        while len(self._levels) > 1 and column < self._levels[-1]:
            self._levels.pop()
        if len(self._levels) == 1:
            self._levels = [column]
        self._after_value = False
        return Row(INDENT * (len(self._levels) - 1))

    def _place_comments(self, next_column: int) -> None:
        """A comment goes with the line below it, unless it is indented as the end of the block above."""
        for row in self._comments:
            comment = row.cells[0]
            is_prose = comment.text.startswith("##") and not comment.text.startswith("###")
            column = next_column if is_prose else max(next_column, comment.written_column)
            depth = len(self._levels) if self._opens_block else sum(at <= column for at in self._levels[1:])
            row.indent = INDENT * depth
        self._comments = []
