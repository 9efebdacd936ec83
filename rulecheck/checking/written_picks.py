"""Finds the options that a pick in an example names."""

from typing import Any

from rulecheck.machine.shapes import Value
from rulecheck.machine.words import InOrder
from rulecheck.meaning.game import COMPASS_POINTS, Game
from rulecheck.meaning.given_plays import pick_name
from rulecheck.python.engine import Engine, Position
from rulecheck.syntax import nodes as n
from rulecheck.value_types import Type


def matching(
    game: Game, engine: Engine, position: Position, options: list[Value], pick: n.Expr
) -> list[Value]:
    """A card stands for any of its copies, so there may be several."""
    name, cards = pick_name(pick), _cards_of_copies(game, engine, engine.pauses[position[0]].type)
    if (exact := engine.find(position, options, name)) or not cards:
        return exact
    return [option for option in dict.fromkeys(options) if _fits(name, engine.name(position, option), cards)]


def misspelt(game: Game, engine: Engine, pick: n.Expr) -> n.Node | None:
    """A name that nothing has is never on offer, so `cannot pick` would pass whatever the rules say."""
    declared = (kind.members for kind in game.kinds.values())
    known = game.labels.union(COMPASS_POINTS, *declared, *engine.machine.words.members.values())
    names = (node for node in pick.walk() if isinstance(node, n.Name | n.Text))
    return next((node for node in names if pick_name(node) not in known), None)


def _cards_of_copies(game: Game, engine: Engine, type: Type) -> dict[str, str]:
    """By name, for the copies that a value of this type can hold."""
    if type.form != "named":
        return {
            copy: card for part in type.parts for copy, card in _cards_of_copies(game, engine, part).items()
        }
    if not game.copies_in(type):
        return {}
    members = engine.machine.words.members
    cards = members[game.as_card(type).name]
    return {copy: cards[number % len(cards)] for number, copy in enumerate(members[type.name])}


def _fits(written: Any, name: Any, cards: dict[str, str]) -> bool:
    if not isinstance(name, list):
        return repr(written) in (repr(name), repr(cards.get(name, name)))
    if not isinstance(written, list) or len(written) != len(name):
        return False
    if isinstance(name, InOrder):
        return all(_fits(one, other, cards) for one, other in zip(written, name, strict=True))
    left = list(name)
    # Copies that are named in full go first, so that a card does not take their place.
    for item in sorted(written, key=lambda item: repr(item) not in map(repr, name)):
        if not (places := [place for place, other in enumerate(left) if _fits(item, other, cards)]):
            return False
        del left[places[0]]
    return True
