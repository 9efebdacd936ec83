"""Lists what is in the box besides cards, dice and boards: goods, pawns and markers."""

from collections import defaultdict
from collections.abc import Iterator

from markupsafe import Markup

from rulecheck.diagnostics import counted, listing
from rulecheck.meaning.game import Game
from rulecheck.publish.english.grammar import capitalised, plural
from rulecheck.publish.english.places import fixed_supply, flag_noun, is_pawn
from rulecheck.publish.rulebook.entries import Entries
from rulecheck.publish.text.names import title_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER, Type


def loose_pieces(entries: Entries) -> Iterator[tuple[str, Markup]]:
    """The title of each kind in the basic game, and how many there are."""
    for title, words in (*_goods(entries), *_on_boards(entries)):
        yield title, entries.voice.html(capitalised(f"{words}."))


def _goods(entries: Entries) -> Iterator[tuple[str, str]]:
    game, stocks = entries.game, defaultdict[Type, list[str]](list)
    for zone in game.all(n.Zone):
        symbol = game.meanings[zone.name]
        if zone.initial and zone in entries.scope.used and not zone.is_unlisted:
            is_all = game.is_built_in(zone.initial, "all")
            told = "one of each" if is_all else entries.voice.thing(zone.initial).closed
            each = "player" if symbol.axes == [PLAYER] else entries.voice.noun(symbol)
            stocks[symbol.type.inner].append(told + f" for each {each}" * bool(symbol.axes))
    for type, lots in stocks.items():
        kind = game.kinds.get(type.name)
        if kind and isinstance(kind.node, n.Members) and not kind.is_cards:
            more = ", and more as the rules call for them" * _is_added(game, type)
            yield plural(title_of(type.name)), listing(lots, "and also") + more


def _is_added(game: Game, type: Type) -> bool:
    moves = (node for rule in game.procedures for node in rule.walk() if isinstance(node, n.Move))
    targets = (game.named_by(move.target) for move in moves if move.target and not move.origin)
    return any(zone and zone.type.inner == type for zone in targets)


def _on_boards(entries: Entries) -> Iterator[tuple[str, str]]:
    game = entries.game
    for node in (node for node in game.all(n.State) if node in entries.scope.used):
        symbol = game.meanings[node.name]
        if is_pawn(game, symbol):
            yield title_of(symbol.name), "one pawn" + " for each player" * bool(symbol.axes)
        elif flag_noun(game, symbol):
            supply = fixed_supply(game, node)
            yield title_of(symbol.name), counted(supply, "marker") if supply else "a supply of markers"
