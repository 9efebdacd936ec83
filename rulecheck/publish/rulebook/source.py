"""Reads the rule files as text: the headings that a designer wrote, and each declaration's lines."""

import re
from dataclasses import dataclass
from itertools import takewhile

from markupsafe import Markup

from rulecheck.diagnostics import Source
from rulecheck.meaning.game import Game
from rulecheck.publish.text.markup import verbatim
from rulecheck.publish.text.names import place_of
from rulecheck.syntax import nodes as n

# A short comment with a blank line on either side, a capital and no closing punctuation.
_HEADING = re.compile(r"(?:\A|\n\n)# +(?![A-Z]{3})([^\W\d_a-z][^\n#]{0,58}[^\s.:;,#]) *(?=\n\n)")


@dataclass(frozen=True)
class Listing:
    place: str
    code: Markup


def headings(game: Game) -> dict[n.Declaration, str]:
    """The heading that each declaration stands under in its own file, if there is one."""
    by_file: dict[Source, list[re.Match[str]]] = {}
    found = {}
    for declaration in game.declarations:
        span = declaration.span
        if span.source not in by_file:
            by_file[span.source] = list(_HEADING.finditer(span.source.text))
        above = [heading[1] for heading in by_file[span.source] if heading.start() < span.start]
        found[declaration] = above[-1] if above else ""
    return found


def listing_of(game: Game, declaration: n.Declaration) -> Listing:
    """It begins with the prose, since that is the one place where a reader can find the clause ids."""
    source, first = declaration.span.source, (declaration.prose or declaration).span.line
    last = max(node.span.line for node in declaration.walk() if node.span.source == source)
    lines = source.text.split("\n")
    closing = takewhile(lambda line: line[:1] in (" ", "\t", ")", "]") and line.strip(), lines[last:])
    code = "\n".join([*lines[first - 1 : last], *closing]).replace("\t", "    ").replace("\r", "")
    return Listing(place_of(game, declaration.span), verbatim(code))
