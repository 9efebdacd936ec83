"""Undoes what word processors, web pages and other systems do to the text of a rule file."""

import re
import unicodedata

_CURLY = "\u201c\u201d\u201e\u201f"
_QUOTES = f'"{_CURLY}'
_LETTER = rf"(?:[^{_QUOTES}\\\n]|\\.)"
_QUOTED_WORDS = rf'(?<=[ ({_CURLY}])["\u201c\u201e]\w{_LETTER}*+[{_QUOTES}]'
# Straight text comes before curly, so that curly quotes inside it stay as they are.
_PIECES = re.compile(
    r"(?P<comment>#.*)"
    r'|(?P<straight>"(?:[^"\\\n]|\\.)*+")'
    rf"|[{_QUOTES}](?P<curly>(?:{_QUOTED_WORDS}|{_LETTER})*)[{_QUOTES}]"
    rf"|(?P<unclosed>[{_QUOTES}].*)"
    rf"|[^#{_QUOTES}]+"
)
_INNER_QUOTE = re.compile(rf"\\?[{_QUOTES}]|\\.")
_SPACES = str.maketrans(dict.fromkeys("\u00a0\u2007\u202f", " "))
_INVISIBLE = str.maketrans(dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def plain_text(text: str) -> str:
    """One kind of line end, and one spelling of each accented letter."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def plain_rules(text: str) -> str:
    """The rules as they would be typed in a plain editor. Comments and prose keep their typography.

    Every character keeps its line. It keeps its column too, unless an invisible character, a separate
    accent or a straight quote within curly ones comes before it.
    """
    text = plain_text(text)
    return text if text.isascii() else _PIECES.sub(_plain_piece, text)


def _plain_piece(piece: re.Match[str]) -> str:
    if piece["comment"]:
        return piece[0]
    text = piece[0].translate(_SPACES)
    if piece["straight"]:
        return text
    if piece["curly"] is not None:
        return f'"{_INNER_QUOTE.sub(_inner_quote, text[1:-1])}"'
    return f'"{text[1:]}' if piece["unclosed"] else text.translate(_INVISIBLE)


def _inner_quote(found: re.Match[str]) -> str:
    is_escaped_quote = len(found[0]) == 2 and found[0][1] in _QUOTES
    return '\\"' if is_escaped_quote or found[0] == '"' else found[0]
