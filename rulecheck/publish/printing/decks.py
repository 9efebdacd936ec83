"""Works out which cards a game needs, and how many of each."""

from collections.abc import Mapping
from dataclasses import dataclass

from rulecheck.diagnostics import Code, RulesError, error
from rulecheck.lowering.components import MOST_PIECES, Components
from rulecheck.lowering.lower import components
from rulecheck.lowering.settings import configure
from rulecheck.meaning.game import Game
from rulecheck.publish.printing.file_names import file_names
from rulecheck.publish.printing.stores import is_rolled, stock_of
from rulecheck.publish.text.faces import Face, face_of
from rulecheck.publish.text.names import title_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import named

PICTURES = "cards"


@dataclass(frozen=True)
class Card:
    name: str
    file: str
    face: Face
    copies: int


@dataclass(frozen=True)
class Deck:
    kind: str
    file: str
    cards: list[Card]
    is_laid_out: bool
    """Whether a `display` line says what goes where."""

    @property
    def title(self) -> str:
        return title_of(self.kind)

    @property
    def size(self) -> int:
        return sum(card.copies for card in self.cards)

    def picture(self, file: str) -> str:
        return f"{PICTURES}/{self.file}/{file}.png"


def seatings(game: Game, pins: Mapping[str, object]) -> list[Components]:
    """The components for each number of players that the pinned settings allow, from the fewest."""
    found, refusals = [], []
    for players in [pins["players"]] if "players" in pins else game.player_counts:
        try:
            found.append(components(game, configure(game, {**pins, "players": players})))
        except RulesError as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    return found


def decks_of(tables: list[Components]) -> list[Deck]:
    """A box has enough of each card for any number of players. The faces are those for the most."""
    game = tables[-1].game
    nodes = [node for node in game.all(n.Members) if _is_a_deck(game, node)]
    kinds, decks = [node.name.word for node in nodes], []
    for node, kind, file in zip(nodes, kinds, file_names(map(title_of, kinds)), strict=True):
        names = [row.name.word for row in node.rows]
        needed = map(max, zip(*(_copies(parts, node) for parts in tables), strict=True))
        cards = [
            Card(name, card_file, face_of(tables[-1], kind, index), copies)
            for index, (name, card_file, copies) in enumerate(
                zip(names, file_names(names, taken=["back"]), needed, strict=True)
            )
            if copies
        ]
        decks += [Deck(kind, file, cards, game.layout_of(kind) is not None)] * bool(cards)
    return decks


def _is_a_deck(game: Game, node: n.Members) -> bool:
    """An enum is one if the designer has laid out faces for it."""
    kind = node.name.word
    is_elsewhere = node.linked_by or game.board_of(kind) or is_rolled(game, named(kind))
    return node.are_cards or (game.layout_of(kind) is not None and not is_elsewhere)


def _copies(parts: Components, node: n.Members) -> list[int]:
    """As declared, or more if the zones start with more, as when each player has a whole deck."""
    stock = stock_of(parts, named(node.name.word))
    copies = [
        max(declared, stock[at]) for at, declared in enumerate(parts.attribute(node.name.word, "copies"))
    ]
    if sum(copies) > MOST_PIECES:
        raise error(Code.TOO_LARGE, node.span, f"this would print over {MOST_PIECES:,} cards", "use fewer")
    return copies
