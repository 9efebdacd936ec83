"""Finds a card's `card` block, its place in the rulebook, and what the designer wrote on it."""

from functools import lru_cache

from markupsafe import Markup

from rulecheck.diagnostics import Span
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game, Symbol
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import anchor
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n


@lru_cache(maxsize=8)
def _blocks(game: Game) -> dict[tuple[str, str], n.Card]:
    cards = ((game.meanings[card], block) for block in game.all(n.Card) for card in block.cards)
    return {(card.type.name, card.name): block for card, block in cards}


def block_of(game: Game, kind: str, name: str) -> n.Card | None:
    return _blocks(game).get((kind, name))


def row_of(game: Game, card: Symbol) -> n.Row:
    members = game.kinds[card.type.name].node
    assert isinstance(members, n.Members)
    return members.rows[card.index]


def card_anchor(game: Game, kind: str, name: str) -> Markup:
    """Reports name a card's effects as they name a rule, so it has a rule's anchor if that is free."""
    first = next((other for other, card in _blocks(game) if card == name), None)
    is_taken = name in game.symbols and isinstance(game.symbols[name].node, n.Rule)
    return anchor("rule", name) if first == kind and not is_taken else anchor("card", f"{kind}.{name}")


def card_named(game: Game, name: str, span: Span) -> Symbol | None:
    """None if a report means a rule by that name. Where several have it, the span decides."""
    cards = [(game.meanings[card], block) for block in game.all(n.Card) for card in block.cards]
    cards = [(card, block) for card, block in cards if card.name == name]
    holding = [card for card, block in cards if any(node.span == span for node in block.walk())]
    is_rule = any(rule.name.word == name for rule in game.all(n.Rule))
    return next(iter(holding if holding or is_rule else (card for card, _ in cards)), None)


def written_on(game: Game, kind: str, row: n.Row, settings: Settings | None = None) -> Markup:
    """Its sheet's text, which is never markup, or else the prose above its block."""
    if lines := [line for line in row.text.splitlines() if line.strip()]:
        return Markup().join(Markup("<p>{}</p>").format(text(line)) for line in lines)
    block = block_of(game, kind, row.name.word)
    return prose_html(game, block.prose if block else None, settings)
