"""Turns a designer's prose into HTML that is safe to publish."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.publish.text.clauses import without_references, without_tags
from rulecheck.publish.text.markup import text, verbatim
from rulecheck.publish.text.variants import Variation, tell_constant, tell_variation, variants
from rulecheck.syntax import nodes as n

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# A constant goes through Markdown as a number between two private characters, so its value is never markup.
_OPEN, _CLOSE = "\ue000", "\ue001"
_CONSTANT = re.compile(f"{_OPEN}([0-9]+){_CLOSE}")
_CONSTANT_IN_LINK = re.compile(f"{quote(_OPEN)}([0-9]+){quote(_CLOSE)}")
_SAFE_LINK = re.compile(r"https?://|mailto:|[^:]*$|[^:]*[/?#]", re.IGNORECASE)
_SHORTEST_SUMMARY = 45
_SIGNS = "†‡§¶"


def prose_html(
    game: Game, prose: n.Prose | None, settings: Settings | None = None, is_noted: bool = True
) -> Markup:
    """Paragraphs on one line, without the clause ids.

    Constants take their values from `settings`. With none, one that varies is given for the defaults, and if
    `is_noted` a line below gives the rest.
    """
    if prose is None:
        return Markup()
    writer = _Writer(_constants(game, prose, settings))
    html = Markup().join(writer.write(_MARKDOWN.parse(_source(game, prose))))
    for variation, sign in writer.signs.items() if is_noted else ():
        html += Markup('<p class="rb-varies">{} {}.</p>').format(sign, text(tell_variation(game, variation)))
    return html


def summary(game: Game, prose: n.Prose | None, is_noted: bool = True) -> Markup:
    """The opening sentence or two, as inline HTML.

    With `is_noted`, a constant that varies is followed by its other values.
    """
    if prose is None:
        return Markup()
    writer = _Writer(_constants(game, prose, None))
    told = sentences(_opening(game, prose))
    html = writer.marked(" ".join(told[: 1 + (len(told[0]) < _SHORTEST_SUMMARY)]))
    for variation, sign in writer.signs.items() if is_noted else ():
        others = text(tell_variation(game, variation))
        html += Markup(' <small class="rb-varies">{} {}.</small>').format(sign, others)
    return html


def sentences(words: str) -> list[str]:
    return re.split(r"(?<=[.!?]) +(?![a-z])", words)


def varying(variation: Variation, sign: str = "") -> Markup:
    """The usual value, with the others at hand for the rulebook's script."""
    if not variation.names:
        return verbatim(variation.usual)
    return Markup('<span class="rb-value" data-cases="{}">{}</span>{}').format(
        cases_of(variation), text(variation.usual), Markup("<sup>{}</sup>").format(sign) if sign else ""
    )


def cases_of(variation: Variation) -> Markup:
    return text(json.dumps([variation.names, [[*key, told] for key, told in variation.cases.items()]]))


def _constants(game: Game, prose: n.Prose, settings: Settings | None) -> list[Variation]:
    known, formulas = variants(game), [part for part in prose.parts if isinstance(part, n.Expr)]
    if settings is None:
        return [known.of(formula) for formula in formulas]
    return [Variation((), {(): tell_constant(known.parts(settings), formula)}) for formula in formulas]


def _opening(game: Game, prose: n.Prose) -> str:
    """The words of the first paragraph."""
    opening = next((token for token in _MARKDOWN.parse(_source(game, prose)) if token.type == "inline"), None)
    return "".join(
        " " if t.type.endswith("break") else t.content for t in (opening and opening.children) or []
    )


def _source(game: Game, prose: n.Prose) -> str:
    numbers = iter(range(len(prose.parts)))
    source = "".join(
        part.replace(_OPEN, "") if isinstance(part, str) else f"{_OPEN}{next(numbers)}{_CLOSE}"
        for part in prose.parts
    )
    return without_references(game, without_tags(prose, source))


class _Writer:
    """Writes Markdown's tokens itself, so that nothing in them can be read as Markdown a second time."""

    def __init__(self, constants: list[Variation]) -> None:
        self._constants = constants
        self.signs: dict[Variation, str] = {}

    def write(self, tokens: Iterable[Token]) -> Iterator[Markup]:
        for token in tokens:
            # A heading of the designer's would upset the page's own outline.
            tag = "h6" if token.type.startswith("heading") else token.tag
            if token.type == "inline":
                yield from self.write(token.children or [])
            elif token.type == "image":
                yield self.marked(token.content)
            elif token.type in ("fence", "code_block"):
                yield Markup("<pre><code>{}</code></pre>").format(self.marked(token.content))
            elif token.type == "code_inline":
                yield Markup("<code>{}</code>").format(self.marked(token.content))
            elif token.type == "softbreak" or token.hidden:
                yield Markup(" ")
            elif token.type == "link_open":
                yield self._link(str(token.attrs["href"]))
            elif "start" in token.attrs:
                yield Markup('<ol start="{}">').format(token.attrs["start"])
            elif tag:
                yield Markup("</{}>" if token.nesting < 0 else "<{}>").format(tag)
            else:
                yield self.marked(token.content)

    def marked(self, content: str) -> Markup:
        html = Markup()
        for place, piece in enumerate(_CONSTANT.split(content)):
            html += self._value(self._constant(piece)) if place % 2 else verbatim(piece)
        return html

    def _constant(self, number: str) -> Variation:
        is_real = len(number) < 9 and int(number) < len(self._constants)
        return self._constants[int(number)] if is_real else Variation((), {})

    def _value(self, variation: Variation) -> Markup:
        if variation.names and variation not in self.signs:
            repeats, sign = divmod(len(self.signs), len(_SIGNS))
            self.signs[variation] = _SIGNS[sign] * (repeats + 1)
        return varying(variation, self.signs.get(variation, ""))

    def _link(self, address: str) -> Markup:
        address = _CONSTANT_IN_LINK.sub(lambda found: quote(self._constant(found[1]).usual), address)
        return Markup('<a href="{}">').format(text(address)) if _SAFE_LINK.match(address) else Markup("<a>")
