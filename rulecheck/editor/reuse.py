"""Parses only the declarations that an edit changed."""

from dataclasses import replace
from typing import Any

from rulecheck.diagnostics import Diagnostic, Source, Span
from rulecheck.syntax import nodes as n
from rulecheck.syntax.lines import Line, LineReader
from rulecheck.syntax.parser import lex, parse_declaration


class FileParser:
    """For the successive versions of one file."""

    def __init__(self) -> None:
        self._source = Source("")
        self._problems: list[Diagnostic] = []
        self._declarations: list[n.Declaration] = []
        self._by_text: dict[str, n.Declaration] = {}

    def parse(self, source: Source, problems: list[Diagnostic]) -> list[n.Declaration]:
        if (source.path, source.text) != (self._source.path, self._source.text):
            self._read(source)
        problems += self._problems
        # The checker fills in a sheet's rows, which must not outlast the sheet.
        return [replace(d) if isinstance(d, n.Members) and d.sheet else d for d in self._declarations]

    def _read(self, source: Source) -> None:
        problems: list[Diagnostic] = []
        declarations, by_text = [], {}
        for line in LineReader(source, problems).read(lex(source.text)):
            text, known = _text_of(source, line), len(problems)
            if (earlier := self._by_text.get(text)) and not any(inner.faulty for inner in line.walk()):
                declaration = _moved_to(earlier, source, line)
            else:
                declaration = parse_declaration(source, line, problems)
            if len(problems) == known and not isinstance(declaration, n.Unreadable):
                by_text[text] = declaration
            declarations.append(declaration)
        self._source, self._problems, self._declarations = source, problems, declarations
        self._by_text = by_text


def _text_of(source: Source, line: Line) -> str:
    """Whole lines, from the prose to the end of the block."""
    *_, last = line.walk()
    first_line, last_line = (line.prose or line.tokens)[0].line or 1, last.tokens[-1].line or 1
    return source.text[source.line_starts[first_line - 1] : source.line_starts[last_line] - 1]


def _moved_to(declaration: n.Declaration, source: Source, line: Line) -> n.Declaration:
    first = line.tokens[declaration.assumed]
    lines, offset = (first.line or 0) - declaration.span.line, (first.start_pos or 0) - declaration.span.start

    def moved(part: Any) -> Any:
        if isinstance(part, n.Node):
            copy = object.__new__(type(part))
            vars(copy).update({name: moved(value) for name, value in vars(part).items()})
            return copy
        if isinstance(part, Span):
            return Span(source, part.line + lines, part.column, part.start + offset, part.end + offset)
        return [moved(item) for item in part] if isinstance(part, list) else part

    result: n.Declaration = moved(declaration)
    return result
