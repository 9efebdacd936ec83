"""How each value is drawn: the same label and colours in the rulebook and on the table."""

from colorsys import hls_to_rgb
from dataclasses import dataclass
from functools import lru_cache

from rulecheck.lowering.components import Components
from rulecheck.machine.shapes import none_of
from rulecheck.machine.words import Vocabulary
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER, named

# Okabe and Ito's colours, which people with the common kinds of colour blindness can tell apart.
_PALETTE = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#f0e442", "#444444")
_TINTS = ("#cfe8c3", "#d3d3d9", "#e6cfae", "#c9e4f2", "#f6eeb4", "#e6d2ec", "#f7d0cb", "#b5e0d8")
"""For ground: a seat's piece stands out on any of them, and they take little ink."""
PLAIN = "#f4efe2"


@dataclass(frozen=True)
class Look:
    label: str
    colour: str

    @property
    def ink(self) -> str:
        """Black or white, whichever stands out more on the colour."""
        parts = [int(self.colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
        light = sum(share * part**2.2 for share, part in zip((0.2126, 0.7152, 0.0722), parts, strict=True))
        return "#000000" if light > 0.179 else "#ffffff"


def look_of(words: Vocabulary, kind: str, index: int) -> Look:
    """Seats and short types get a colour each, unless the designer has coloured some of them."""
    name, count = words.members[kind][index], len(words.members[kind])
    label = words.labels.get((kind, name)) or name.replace("_", " ")
    if colour := words.colours.get((kind, name)):
        return Look(label, colour)
    is_coloured = any(coloured == kind for coloured, _ in words.colours)
    is_on_board = kind in words.grids or kind in words.maps or kind in words.links
    if kind != "Player" and (is_coloured or count > len(_PALETTE) or is_on_board):
        return Look(label, PLAIN)
    if index < len(_PALETTE):
        return Look(label, _PALETTE[index])
    return Look(
        label, "#" + "".join(f"{round(255 * c):02x}" for c in hls_to_rgb(index * 0.382 % 1, 0.4, 0.5))
    )


def owner_of(parts: Components, kind: str, index: int) -> int | None:
    """The seat that a value belongs to, as a chessman does: its only `Player` attribute."""
    if isinstance(parts.game.kinds[kind].node, n.Zone):
        return None
    words = [word for word, type in parts.game.kinds[kind].attributes.items() if type == PLAYER]
    return parts.attribute(kind, words[0])[index] if len(words) == 1 else None


@lru_cache(maxsize=8)
def _grounds(game: Game) -> set[str]:
    """The types of which every place on a board has one, or on which the seats' pieces stand."""
    states = [game.meanings[node.name] for node in game.all(n.State) if not node.is_unlisted]
    found = set()
    for board in (named(name) for name, kind in game.kinds.items() if kind.is_board):
        layers = [state.type for state in states if state.axes == [board]]
        has_pawns = any(state.axes == [PLAYER] and state.type.plain == board for state in states)
        is_stood_on = has_pawns or any(type.plain == PLAYER for type in layers)
        found |= {type.plain.name for type in layers if type.form == "named" or is_stood_on}
    return found - {PLAYER.name}


def piece_look(parts: Components, kind: str, index: int) -> Look:
    """What belongs to a seat has its colour, unless the designer has given it another."""
    words = parts.machine.words
    if isinstance(parts.game.kinds[kind].node, n.Zone):
        cards = parts.game.as_card(named(kind)).name
        colour = piece_look(parts, cards, index % len(parts.members(cards))).colour
        return Look(look_of(words, kind, index).label, colour)
    owner = owner_of(parts, kind, index)
    look = look_of(words, kind, index)
    is_default = look.colour != PLAIN and (kind, words.members[kind][index]) not in words.colours
    if owner is None and is_default and kind in _grounds(parts.game):
        return Look(look.label, _TINTS[index])
    if owner is None or owner >= parts.machine.players or (kind, words.members[kind][index]) in words.colours:
        return look
    return Look(look.label, look_of(words, "Player", owner).colour)


def board_colour(parts: Components, kind: str, index: int) -> str:
    """A place's or link's own, or else that which the designer gave to an attribute, such as its suit."""
    parts.members(kind)
    if (colour := piece_look(parts, kind, index).colour) != PLAIN:
        return colour
    coloured = {name for name, _ in parts.machine.words.colours} - {parts.game.board_of(kind) or kind}
    for word, type in parts.game.kinds[kind].attributes.items():
        if (name := type.plain.name) in coloured:
            value = parts.attribute(kind, word)[index]
            is_none = type.form == "optional" and value == none_of(type)
            if is_none or value >= len(parts.members(name)):
                return ""
            return "" if (colour := piece_look(parts, name, value).colour) == PLAIN else colour
    return ""
