"""What an editor shows about a name: its declaration, type, prose and verdict."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress

from rulecheck.checking.results import Json
from rulecheck.diagnostics import PastLimit, RulesError, listing
from rulecheck.editor.findings import verdict, verdict_on_rule
from rulecheck.editor.mentions import Mention, Thing
from rulecheck.editor.project import Analysis, real
from rulecheck.lowering.lower import components, render
from rulecheck.lowering.settings import configure
from rulecheck.meaning.game import BUILT_IN_CHECKS, OVERSIGHTS, Game, Role, Symbol
from rulecheck.meaning.signatures import USAGE
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, UNKNOWN, Type, named

_MOST_LINES = 8
_MOST_CARDS = 12
_LONGEST_VALUE = 200
_MARKUP = re.compile(r"[][\\`*_<>#|~&]")


def describe(analysis: Analysis, mention: Mention, report: Json | None) -> str:
    """Markdown. `report` is from a check of the game just as it is now."""
    game, thing = analysis.game, mention.thing
    assert game
    declared = mention if mention.declared_by else analysis.mentions.declaration(thing)
    node = declared.declared_by if declared else None
    is_in_rules = node is not None and real(node.span.source.path) in analysis.sources
    parts = [_code(_heading(node)) if node and is_in_rules else "", _what(game, thing)]
    if isinstance(node, n.Row):
        parts += [_attributes(game, thing, node), *_card(analysis, thing, node)]
    if thing.symbol and thing.symbol.role in (Role.EVENT, Role.BONUS):
        parts.append(_cards_with(game, thing.symbol))
    if isinstance(node, n.Let) and game.symbols.get(thing.name) is thing.symbol and not analysis.problems:
        parts.append(_value(game, node))
    if isinstance(node, n.Described) and node.prose:
        parts.append(_prose(analysis, node.prose))
    is_check = thing.sort == "claim" or (
        thing.name in (*BUILT_IN_CHECKS, *OVERSIGHTS) and thing == Thing("built in", thing.name)
    )
    if (is_check and not thing.symbol) or isinstance(node, n.Rule):
        told = (verdict if is_check else verdict_on_rule)(report, thing.name) if report else ""
        if report and thing.sort == "built in" and thing.name in OVERSIGHTS:
            told = told or "Not found, which is no proof that it cannot happen."
        parts.append(told or "No verdict yet on the rules as they are now. Saving starts a check.")
    return "\n\n".join(filter(None, parts))


def summary(symbol: Symbol) -> str:
    """What a symbol is, in a few words."""
    if symbol.role is Role.BUILT_IN and symbol.name in USAGE:
        return f"built in: `{USAGE[symbol.name]}`"
    if symbol.type == UNKNOWN or symbol.role is Role.TYPE:
        return symbol.role.value
    gives = " that gives" if symbol.role in (Role.DEFINE, Role.RULE, Role.DIE, Role.BONUS) else ":"
    each = (
        f", for each {' and '.join(axis.written or axis.form for axis in symbol.axes)}" if symbol.axes else ""
    )
    return f"{symbol.role.value}{gives} {symbol.type}{each}"


def attributes_of(game: Game, type: Type) -> dict[str, Type]:
    kind = game.kinds.get(type.plain.name)
    return ({"copies": NUMBER} if kind.is_cards else {}) | kind.attributes if kind else {}


def _what(game: Game, thing: Thing) -> str:
    if thing.symbol and thing.symbol.role is Role.FIXED and not thing.symbol.node:
        zone = game.copies_in(thing.symbol.type)
        told = f"the copy in `{zone.name.word}` that has this line" if zone else "the card that has this line"
    elif thing.symbol:
        told = summary(thing.symbol)
    elif thing.sort == "attribute":
        type = attributes_of(game, named(str(thing.home))).get(thing.name, UNKNOWN)
        home = game.kinds.get(str(thing.home))
        if home and (axis := home.indexed_by.get(thing.name)):
            told = f"an attribute of `{thing.home}`: {type.inner}, for each {axis.written}"
        elif home and isinstance(home.node, n.Zone):
            is_state = any(state.name.word == thing.name for state in home.node.fields)
            told = f"{'state on' if is_state else 'an attribute of'} each copy in `{thing.home}`: {type}"
        else:
            told = f"an attribute of `{thing.home}`: {type}"
    elif thing.home:
        told = f"{Role.MEMBER.value}: {named(str(thing.home))}"
    else:
        told = "a built-in check" if thing.sort == "built in" else f"a {thing.sort}"
    return f"`{thing.name}` is {told}."


def _heading(node: n.Node) -> str:
    span = node.span
    if isinstance(node, n.Parameter | n.Clause | n.Field):
        return span.text
    last = span.source.span(span.end, span.end).line
    if isinstance(node, n.Rule):
        last = max(span.line, *(part.span.line for part in [node.name, *node.parameters]))
    if isinstance(node, n.Card | n.Strategy):
        end = max(inner.span.end for inner in node.walk())
        last = span.source.span(end, end).line
    lines = [span.source.line(number) for number in range(span.line, last + 1)]
    return textwrap.dedent("\n".join(lines[:_MOST_LINES] + ["    ..."] * (len(lines) > _MOST_LINES)))


def _code(text: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}rules\n{text}\n{fence}"


def _attributes(game: Game, thing: Thing, row: n.Row) -> str:
    cells = zip(game.kinds[str(thing.home)].attributes, row.values, strict=False)
    return ", ".join(f"{name}: {_written(value)}" for name, value in cells)


def _card(analysis: Analysis, thing: Thing, row: n.Row) -> Iterator[str]:
    """Its text, and its block."""
    game = analysis.game
    assert game
    # A designer's text must not turn into links or pictures.
    yield _MARKUP.sub(r"\\\g<0>", row.text)
    for block in game.all(n.Card):
        cards = filter(None, map(game.meanings.get, block.cards))
        if any((card.name, card.type.name) == (thing.name, thing.home) for card in cards):
            yield _prose(analysis, block.prose) if block.prose and not row.text else ""
            yield _code(_heading(block))


def _cards_with(game: Game, subject: Symbol) -> str:
    names = list(dict.fromkeys(f"`{ability.card.name}`" for ability in game.abilities.get(subject, [])))
    names[_MOST_CARDS:] = [f"{len(names) - _MOST_CARDS} more"] * (len(names) > _MOST_CARDS)
    heading = "Effects" if subject.role is Role.EVENT else "Added to by"
    return f"{heading}: {listing(names) if names else 'no card'}."


def _written(value: n.Expr) -> str:
    # The items of a sheet's list have no places of their own.
    match value:
        case n.Literal():
            return str(value.value).lower()
        case n.Listed():
            return f"[{', '.join(map(_written, value.items))}]"
        case n.Name():
            return value.word
        case n.Text():
            return value.value
    return value.span.text


def _value(game: Game, constant: n.Let) -> str:
    with suppress(RulesError, PastLimit):
        parts = components(game, configure(game, {}))
        shown = parts.show(parts.value(constant.value), game.types[constant.value])
        when = " under the default settings" if game.meanings[constant.name].reads_settings else ""
        return f"Its value{when} is `{textwrap.shorten(shown, _LONGEST_VALUE, placeholder=' ...')}`."
    return ""


def _prose(analysis: Analysis, prose: n.Prose) -> str:
    """A formula is filled in, unless it varies with the settings or cannot be worked out."""
    game = analysis.game
    assert game
    formulas = (game.meanings.get(node) for node in prose.walk())
    if not analysis.problems and not any(symbol and symbol.reads_settings for symbol in formulas):
        with suppress(RulesError, PastLimit):
            return render(components(game, configure(game, {})), prose)
    return "".join(
        part if isinstance(part, str) else f"`{{{part.span.text}}}`" for part in prose.parts
    ).strip()
