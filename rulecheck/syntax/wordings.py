"""Reads the text of a `reads` or of a card's layout, which has names in {braces}."""

import re

from rulecheck.diagnostics import Code, Span, error
from rulecheck.syntax import nodes as n

_PIECE = re.compile(r"(?P<sign>\{\{|\}\}|\\[\"\\n])|\{ *(?P<name>[^{}\s]+) *\}|(?P<stray>\{[^{}]*\}|[{}])")
_SIGNS = {"{{": "{", "}}": "}", '\\"': '"', "\\\\": "\\", "\\n": "\n"}
_HELP = "put one name between `{` and `}`, or write `{{` and `}}` for plain braces"


def read_wording(written: n.Text | n.Hole) -> n.Wording:
    """A name alone is short for that name in braces."""
    if isinstance(written, n.Hole):
        return n.Wording(written.span, [written])
    source, done, end = written.span.source, written.span.start + 1, written.span.end - 1
    parts: list[str | n.Hole] = []
    words = ""
    for piece in _PIECE.finditer(source.text, done, end):
        words += source.text[done : piece.start()] + _SIGNS.get(piece[0], "")
        done = piece.end()
        if piece["stray"] or (piece["name"] and not all(map(str.isidentifier, piece["name"].split(".")))):
            raise _bad_braces(source.span(*piece.span()))
        if piece["name"]:
            parts += [words, _hole(source.span(*piece.span("name")))]
            words = ""
    return n.Wording(written.span, [part for part in [*parts, words + source.text[done:end]] if part])


def _hole(span: Span) -> n.Hole:
    words = re.compile("[^.]+").finditer(span.source.text, span.start, span.end)
    return n.Hole(span, [n.Name(span.source.span(*word.span()), word[0]) for word in words])


def _bad_braces(span: Span) -> Exception:
    message = "this brace has no partner" if len(span.text) == 1 else "only a name can go in these braces"
    return error(Code.BAD_WORDING, span, message, _HELP)
