"""Reads the rule files as text: the headings that a designer wrote, and each declaration highlighted."""

import re
from dataclasses import dataclass
from itertools import takewhile

from markupsafe import Markup
from pygments.token import STANDARD_TYPES

from rulecheck.diagnostics import Source
from rulecheck.meaning.game import Game
from rulecheck.publish.text.markup import verbatim
from rulecheck.publish.text.names import place_of
from rulecheck.syntax import nodes as n
from rulecheck.syntax.highlighting import RulesLexer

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
    code = Markup()
    for _, kind, words in RulesLexer().get_tokens_unprocessed(
        "\n".join([*lines[first - 1 : last], *closing])
    ):
        style = next(STANDARD_TYPES[k] for k in reversed(kind.split()) if k in STANDARD_TYPES)
        told = verbatim(words.replace("\t", "    "))
        code += Markup('<span class="{}">{}</span>').format(style, told) if style and words.strip() else told
    return Listing(place_of(game, declaration.span), code)
