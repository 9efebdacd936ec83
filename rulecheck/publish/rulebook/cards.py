"""Lays out each card that has text or effects, and the events and bonuses that those turn on."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from markupsafe import Markup

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Game, Role
from rulecheck.publish.rulebook.entries import Entries, Entry
from rulecheck.publish.rulebook.instructions import flowing
from rulecheck.publish.text.cards import block_of, card_anchor, written_on
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.publish.text.variants import tell_value, variants
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER


@dataclass
class Listed:
    """A card, or a value with effects, as the rulebook lists it."""

    name: str
    anchor: str
    text: Markup
    effects: Entry | None
    facts: list[tuple[str, Markup]] = field(default_factory=list)
    notes: Markup = field(default_factory=Markup)


def has_text(game: Game, node: n.Members) -> bool:
    return any(row.text or block_of(game, node.name.word, row.name.word) for row in node.rows)


def listed(entries: Entries, kind: str, row: n.Row, name: str) -> Listed:
    game, block = entries.game, block_of(entries.game, kind, row.name.word)
    effects = entries.of_card(block, is_told=bool(row.text or block.prose)) if block else None
    written = text(row.text) or flowing(written_on(game, kind, row))
    card = Listed(name, card_anchor(game, kind, row.name.word), written, effects)
    card.notes = flowing(prose_html(game, block.prose)) if block and row.text else Markup()
    if effects:
        effects.title = name
    return card


def conventions(game: Game) -> Iterator[str]:
    """What a player must know to resolve effects. It leaves out what cannot come up in this game."""
    lines = [each for abilities in game.abilities.values() for each in abilities]
    listeners = [each for each in lines if each.zone and isinstance(each.node, n.Effect)]
    own = any(not each.zone and isinstance(each.node, n.Effect) for each in lines)
    if any(isinstance(each.node, n.Effect) for each in lines):
        yield "An effect on a card is carried out only when the rules, or another effect, say to resolve it."
    if any(each.zone and PLAYER in game.meanings[each.zone.name].axes for each in lines):
        otherwise = ", and otherwise the player whom it is resolved for" * own
        yield f"On a card, “you” is its owner if the line says where the card must be{otherwise}."
    elif own:
        yield "On a card, “you” is the player whom the effect is resolved for."
    triggers = [node for rule in game.procedures for node in rule.walk() if isinstance(node, n.Trigger)]
    heard = {game.meanings[each.node.subject] for each in listeners}
    to_all = [node for node in triggers if not node.card and game.named_by(node.call) in heard]
    if to_all:
        yield (
            "To resolve every effect of an event, take the cards that are in place when it happens. "
            "A card that arrives meanwhile does nothing, and nor does one that has left when its turn comes."
        )
    if in_order := {game.named_by(node.call) for node in to_all if not node.chooser}:
        zones = {each.zone for each in listeners if game.meanings[each.node.subject] in in_order}
        opening = (
            "Unless a player chooses the order, the cards" if any(t.chooser for t in to_all) else "The cards"
        )
        yield f"{opening} go {_order(game, [zone for zone in game.all(n.Zone) if zone in zones])}"


def _order(game: Game, zones: list[n.Zone]) -> str:
    owned = [PLAYER in game.meanings[zone.name].axes for zone in zones]
    ways = []
    if len(zones) > 1:
        ways.append(f"zone by zone ({listing((words_of(zone.name.word) for zone in zones), 'and then')})")
    with_state = [words_of(zone.name.word) for zone in zones if zone.fields]
    by_place, as_listed = "by their numbered places", "in the order in which this rulebook lists the cards"
    mixed = f"{by_place} ({listing(with_state)}) or else {as_listed}"
    ways.append(by_place if len(with_state) == len(zones) else mixed if with_state else as_listed)
    within = f"{', and within a zone '.join(ways)}. The effects on one card go from top to bottom."
    if not any(owned):
        return within
    first = tell_value(variants(game).parts(), 0, PLAYER)
    events = (s for s, lines in game.abilities.items() if s.role is Role.EVENT and any(a.zone for a in lines))
    has_player = {any(parameter.type == PLAYER for parameter in event.parameters) for event in events}
    start = "the first player whom the event is for" if True in has_player else first
    start += f", or with {first} if it is for no player" * (len(has_player) > 1)
    last = " Cards that nobody owns come last." * (not all(owned))
    return f"round the table by owner, starting with {start}.{last} One owner's cards go {within}"
