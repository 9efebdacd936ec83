"""Tells which state stands for pieces on a board: pawns, and flags that are named for a thing."""

import re

from rulecheck.meaning.game import Game, Symbol
from rulecheck.publish.english.bookkeeping import is_unlisted
from rulecheck.publish.english.grammar import MASS_NOUNS, is_adjective, is_participle, is_plural, one
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER

_QUALITY = re.compile(
    r"\w+(ddy|nny|ggy|cky|ndy|owy|ssy|lly|shy)|icy|stony|dark|deep|steep|high|low|shallow|rough|holy|clean"
    r"|inside|outside|home|start|goal|finish|exit|corner|edge|centre|center|border|land|sea"
)
"""A place is one of these, and does not have one."""
_STUFF = {*MASS_NOUNS, "fog", "snow", "ice", "mud", "smoke", "lava", "grass", "sand", "rubble", "treasure"}


def _is_listed_state(game: Game, symbol: Symbol) -> bool:
    is_state = isinstance(symbol.node, n.State) and game.symbols.get(symbol.name) is symbol
    return is_state and not is_unlisted(game, symbol)


def is_pawn(game: Game, symbol: Symbol) -> bool:
    """Whether its value is the place where something stands, as that of `goat[Player]: Cell` is."""
    kind = game.kinds.get(symbol.type.plain.name)
    if not (kind and kind.is_board and _is_listed_state(game, symbol)):
        return False
    words = words_of(symbol.name)
    is_a_place = {words_of(kind.name), "position", "place", "location", "at", "spot"} & set(words.split())
    is_single = not symbol.axes and symbol.type.form == "named"
    return (symbol.axes == [PLAYER] or is_single) and not (is_a_place or _is_a_quality(words))


def flag_noun(game: Game, symbol: Symbol | None) -> str:
    """`cabbage`, for `cabbage[Cell]: bool`. Empty for any other state, and for `flooded[Cell]`."""
    if not (symbol and symbol.type == BOOL and len(symbol.axes) == 1 and _is_listed_state(game, symbol)):
        return ""
    kind, words = game.kinds.get(symbol.axes[0].name), words_of(symbol.name)
    # A flag that is named after a type, such as a shape, says what the place is part of.
    is_thing = " " not in words and not _is_a_quality(words) and words not in map(words_of, game.kinds)
    return words if kind and kind.is_board and is_thing else ""


def _is_a_quality(words: str) -> bool:
    return is_adjective(words) or is_participle(words) or bool(_QUALITY.fullmatch(words))


def some(noun: str) -> str:
    """Such as `a cabbage` or `fog`."""
    return noun if noun in _STUFF or is_plural(noun) else one(noun)


def fixed_supply(game: Game, node: n.State) -> int | None:
    """How many places start with the flag, if a picture shows them and no rule sets another."""
    symbol = game.meanings[node.name]
    if symbol.type != BOOL or node.initial not in game.pictures:
        return None
    for write in (each for rule in game.procedures for each in rule.walk() if isinstance(each, n.Assign)):
        target = write.target.name if isinstance(write.target, n.Index) else write.target
        is_cleared = isinstance(write.value, n.Literal) and not write.value.value
        if game.meanings.get(target) is symbol and not is_cleared:
            return None
    words = [word for row in game.pictures[node.initial] for word in row]
    values = [bool(word.value) for word in words if isinstance(word, n.Literal)]
    return sum(values) if len(values) == len(words) else None
