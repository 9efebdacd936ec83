"""Describes the effects among which a player chooses at an `ordered by`."""

from rulecheck.checking.results import Json
from rulecheck.lowering.components import Components
from rulecheck.lowering.listeners import Listeners
from rulecheck.meaning.game import CardAbility, Symbol
from rulecheck.publish.table.card_texts import CardTexts
from rulecheck.publish.text.cards import block_of, row_of
from rulecheck.publish.text.looks import piece_look
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.variants import tell_value
from rulecheck.syntax import nodes as n


def ordered_events(parts: Components) -> dict[str, Symbol]:
    """Those whose listeners a player puts in order, by the name of the type of those."""
    game = parts.game
    triggers = (node for rule in game.procedures for node in rule.walk() if isinstance(node, n.Trigger))
    events = dict.fromkeys(event for node in triggers if node.chooser and (event := game.named_by(node.call)))
    return {Listeners(parts, event, False).named().name: event for event in events}


def describe_listeners(parts: Components, texts: CardTexts, kind: str, event: Symbol) -> Json:
    """Most of the type's values are of cards that do not listen, so `values` has only the others."""
    names, values = parts.machine.words.members[kind], dict[int, Json]()
    listening = [ability for ability in parts.game.abilities[event] if ability.zone]
    first = 0
    for node in parts.game.all(n.Zone):
        by_card: dict[int, list[CardAbility]] = {}
        for ability in (ability for ability in listening if ability.zone is node):
            by_card.setdefault(ability.card.index, []).append(ability)
        zone, most = parts.zone(parts.game.meanings[node.name]), max(map(len, by_card.values()), default=0)
        spots = zone.cards or zone.sizes
        for index in spots.indices if most else ():
            where = ", ".join(
                tell_value(parts, at, axis.type) for at, axis in zip(index, spots.axes, strict=True)
            )
            where = f"({where})" if zone.cards else f"in {words_of(zone.name)}{f' of {where}' * bool(where)}"
            for card, own in by_card.items():
                look = piece_look(parts, zone.piece.type.name, card)
                for turn, ability in enumerate(own):
                    number, label = first + card * most + turn, f"{look.label} {where}"
                    values[number] = {"name": names[number], "colour": look.colour, "ink": look.ink}
                    values[number]["label"] = label + f", effect {turn + 1}" * (len(own) > 1)
                    values[number]["effect"] = listening.index(ability)
            first += len(zone.kinds) * most
    effects = [_told(parts, texts, ability) for ability in listening]
    return {"form": "effect", "values": values, "effects": effects}


def _told(parts: Components, texts: CardTexts, ability: CardAbility) -> Json:
    """The text of a card with several lines would not say which of them is meant."""
    kind, block = ability.card.type.name, block_of(parts.game, ability.card.type.name, ability.card.name)
    is_only = block is not None and len(block.abilities) == 1
    return {
        "text": texts.of_card(kind, row_of(parts.game, ability.card))
        if is_only
        else texts.of_line(ability.node)
    }
