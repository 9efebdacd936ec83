"""Settles what each of a game's names is called in a sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from rulecheck.meaning.game import Game, Symbol
from rulecheck.publish.english.grammar import MODALS, YOU, Phrase, is_noun, is_plural, one, plural
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import COMPASS, PLAYER, Type

_PIECES = re.compile(r"(card|tile|token|piece|chip|coin|cube|counter|marker|key|domino|stone|gem|die)$")
_KINDS_OF_PLAYER = ("active", "start", "starting", "acting", "lead", "previous")


@dataclass(frozen=True)
class Local:
    noun: str
    """As in `each player`."""
    again: Phrase
    """As in `that player`."""


def noun_of(game: Game, type: Type) -> str:
    """One value of the type."""
    type = game.as_card(type.plain)
    if type.form == "many":
        return f"group of {plural(noun_of(game, type.inner))}"
    if type.form != "named":
        return {"number": "number", "bool": "answer"}.get(type.form, "item")
    if type == COMPASS:
        return "direction"
    node = game.kinds[type.name].node
    if isinstance(node, n.Die):
        return "face"
    return f"{words_of(type.name)} shape" if isinstance(node, n.Pattern) else words_of(type.name)


def range_of(game: Game, type: Type) -> str:
    """What follows the noun where all the values are meant, if the noun alone would leave that open."""
    node = kind.node if (kind := game.kinds.get(type.name)) else None
    if isinstance(node, n.Links):
        return f" between neighbouring {plural(words_of(node.grid.word))}"
    if isinstance(node, n.Zone):
        return f" in {(one if node.axes else 'the {}'.format)(words_of(type.name))}"
    return " (straight or diagonal)" if type == COMPASS else ""


def piece_noun(game: Game, type: Type) -> str:
    """One of the things in a zone. `cards` are called cards only if the designer's prose calls them so."""
    type = game.as_card(type)
    noun, kind = noun_of(game, type), game.kinds.get(type.name)
    dice = (game.meanings[die.name].type for die in game.all(n.Die))
    if kind and not kind.is_cards and type in dice:
        return "die"
    is_card = kind and kind.is_cards and not _PIECES.search(noun) and _speaks_of_cards(game)
    is_only = sum(other.is_cards for other in game.kinds.values()) == 1
    return noun if not is_card else "card" if is_only else f"{noun} card"


@lru_cache(maxsize=8)
def _speaks_of_cards(game: Game) -> bool:
    described = (declaration.prose for declaration in game.declarations if declaration.prose)
    return any(
        re.search(r"\bcards?\b", str(part))
        for prose in described
        for part in prose.parts
        if isinstance(part, str)
    )


def named(game: Game, name: str, type: Type) -> str:
    """A name as a noun. One that only describes, such as `summoned`, is given the type's noun too."""
    words = words_of(name)
    if is_noun(words) and not (type.plain == PLAYER and words in _KINDS_OF_PLAYER):
        return words
    is_tally = type.plain.form == "number" and not words.endswith(("est", "er"))
    noun = "total" if is_tally else noun_of(game, type)
    noun = plural(noun_of(game, type.inner)) if type.form == "many" else noun
    noun = re.sub(r".* (cards?)$", r"\1", noun)
    if words.partition(" ")[0] in MODALS:
        return f"{noun} that {words}"
    return f"{noun} {words}" if words.startswith(("in ", "on ", "at ")) else f"{words} {noun}"


@lru_cache(maxsize=8)
def locals_of(game: Game) -> dict[Symbol, Local]:
    found: dict[Symbol, Local] = {}
    for declaration in game.declarations:
        for root in declaration.abilities if isinstance(declaration, n.Card) else [declaration]:
            found |= _name_locals(game, root)
        for node in declaration.walk():
            for part in node.prose.parts if isinstance(node, n.Described) and node.prose else []:
                found |= {} if isinstance(part, str) else _name_locals(game, part)
    for ability in (ability for abilities in game.abilities.values() for ability in abilities):
        noun = noun_of(game, ability.this.type)
        found[ability.this] = Local(noun, Phrase(f"this {noun}"))
    return found


def _addressee(game: Game, ability: n.Ability) -> Symbol | None:
    """The owner of a card that lies in a zone. Of a card's own effect, the player whom it is resolved for."""
    if ability.presence:
        zone = ability.presence.zone
        indices = (
            zip(zone.indices, game.meanings[zone.name].axes, strict=True) if isinstance(zone, n.Index) else ()
        )
        return next((game.meanings.get(index) for index, axis in indices if axis == PLAYER), None)
    given = (game.meanings[name] for name in ability.parameters if isinstance(ability, n.Effect))
    player = next((symbol for symbol in given if symbol.type == PLAYER), None)
    return player if player and (_is_letter(player.name) or player.name == "player") else None


def _is_letter(name: str) -> bool:
    return len(name.rstrip("0123456789")) == 1


def _name_locals(game: Game, root: n.Node) -> dict[Symbol, Local]:
    """Two locals that are in use at the same time never get the same words."""
    binders, reach = dict(_binders(game, root)), dict[Symbol, tuple[int, int]]()
    for node in root.walk():
        if (symbol := game.meanings.get(node)) in binders and symbol:
            start, end = reach.get(symbol, (node.span.start, node.span.end))
            reach[symbol] = min(start, node.span.start), max(end, node.span.end)
    found: dict[Symbol, Local] = {}
    for symbol, binder in binders.items():
        start, end = reach[symbol]
        is_parameter = isinstance(binder, n.Parameter | n.Ability)
        taken = {
            found[other].again.words
            for other in found
            if is_parameter or (reach[other][0] < end and start < reach[other][1])
        }
        free = (local for local in _candidates(game, symbol, binder) if local.again.words not in taken)
        found[symbol] = next(free, Local(f"“{symbol.name}”", Phrase(f"“{symbol.name}”")))
    return found


def _binders(game: Game, root: n.Node) -> Iterator[tuple[Symbol, n.Node]]:
    """Each local with what declares it, outer ones first."""
    for node in root.walk():
        names: list[n.Name | None] = []
        match node:
            case n.Comprehension() | n.Choose():
                names = [clause.name for clause in node.clauses]
            case n.For() | n.Roll():
                names = [node.clause.name]
            case n.Parameter() | n.Let() | n.State() | n.Draw() | n.Move() if node is not root:
                names = [node.name]
            case n.Ability():
                names = [*node.parameters, *named_indices(game, node)]
        yield from ((game.meanings[name], node) for name in names if name and name in game.meanings)


def named_indices(game: Game, ability: n.Ability) -> list[n.Name]:
    """Those of its zone that are new names, and so stand for any."""
    zone = ability.presence.zone if ability.presence else None
    names = (
        index for index in (zone.indices if isinstance(zone, n.Index) else ()) if isinstance(index, n.Name)
    )
    return [name for name in names if game.meanings[name].node is name]


def _candidates(game: Game, symbol: Symbol, binder: n.Node) -> Iterator[Local]:
    kind, own = noun_of(game, symbol.type), named(game, symbol.name, symbol.type)
    is_letter = _is_letter(symbol.name)
    is_looped = isinstance(binder, n.Comprehension | n.For | n.Addition)
    if isinstance(binder, n.Ability) and symbol is _addressee(game, binder):
        yield Local(kind, YOU)
    if isinstance(binder, n.Parameter) and symbol.type == PLAYER and (is_letter or own == "player"):
        yield Local(kind, YOU)
    if is_letter and isinstance(binder, n.Let | n.State):
        yield Local(symbol.name.upper(), Phrase(symbol.name.upper()))
    nouns = [kind] if is_letter else [kind, own] if is_looped and symbol.type.form == "named" else [own]
    if is_letter and kind == "number" and isinstance(binder, n.Choose | n.Roll):
        nouns = []
    for noun in nouns:
        is_many = is_plural(noun)
        pointer = "the" if not is_looped or is_many else "that"
        # Beside "this card", "the card" would seem to be the same one.
        pointer = "that" if isinstance(binder, n.Effect) and noun == kind and not is_many else pointer
        pointer = "the chosen" if isinstance(binder, n.Choose) and noun == kind else pointer
        if pointer != "the" or noun not in {
            words_of(name) for name in game.symbols if name not in game.kinds
        }:
            yield Local(noun, Phrase(f"{pointer} {noun}", is_many))
    lettered = f"{kind} {symbol.name[0].upper()}"
    yield Local(lettered, Phrase(lettered))
