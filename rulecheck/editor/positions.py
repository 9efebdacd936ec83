"""Converts between places in the editor's text and places in the tidied text that the parser reads."""

from difflib import SequenceMatcher

from lsprotocol import types as lsp

from rulecheck.diagnostics import Source, Span
from rulecheck.editor.rewriting import LINE_END
from rulecheck.syntax.typography import plain_rules

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Document:
    """A file as the editor has it. Tidying keeps every character on its line, but can change its column."""

    def __init__(self, source: Source, written: str, encoding: str = "utf-16") -> None:
        self.source, self.written = source, written
        self._lines = LINE_END.split(written)
        self._codec, self._unit = _UNITS[encoding]

    @classmethod
    def of(cls, path: str, written: str, encoding: str = "utf-16") -> "Document":
        return cls(Source(path, plain_rules(written)), written, encoding)

    def offset(self, position: lsp.Position) -> int:
        if position.line >= len(self._lines):
            return len(self.source.text)
        written, tidy = self._lines[position.line], self.source.line(position.line + 1)
        before = written.encode(self._codec, "surrogatepass")[: position.character * self._unit]
        column = _moved(len(before.decode(self._codec, "ignore")), written, tidy, is_end=False)
        return self.source.line_starts[position.line] + column

    def position(self, offset: int, is_end: bool = False) -> lsp.Position:
        offset = min(offset, len(self.source.text))
        span = self.source.span(offset, offset)
        written = self._lines[min(span.line, len(self._lines)) - 1]
        column = _moved(span.column - 1, self.source.line(span.line), written, is_end)
        return lsp.Position(
            span.line - 1, len(written[:column].encode(self._codec, "surrogatepass")) // self._unit
        )

    def range(self, start: int, end: int) -> lsp.Range:
        return lsp.Range(self.position(start), self.position(max(start, end), is_end=end > start))

    def range_of(self, span: Span) -> lsp.Range:
        return self.range(span.start, span.end) if span.end > span.start else self.line(span.line)

    def line(self, number: int) -> lsp.Range:
        """A line without its indentation. Lines count from 1, and 0 stands for the file as a whole."""
        number = min(max(number, 1), len(self.source.line_starts) - 1)
        text, start = self.source.line(number), self.source.line_starts[number - 1]
        return self.range(start + len(text) - len(text.lstrip()), start + len(text.rstrip()))

    def everything(self) -> lsp.Range:
        last = len(self._lines[-1].encode(self._codec, "surrogatepass")) // self._unit
        return lsp.Range(lsp.Position(0, 0), lsp.Position(len(self._lines) - 1, last))


def _moved(column: int, line: str, other: str, is_end: bool) -> int:
    """Where a column of `line` is in another spelling of it."""
    if line != other:
        for kind, low, high, other_low, other_high in SequenceMatcher(None, line, other, False).get_opcodes():
            if low < column <= high if is_end else low <= column < high:
                if kind == "equal" or high - low == other_high - other_low:
                    return other_low + column - low
                return other_high if is_end else other_low
        return len(other) if column else 0
    return min(column, len(other))
