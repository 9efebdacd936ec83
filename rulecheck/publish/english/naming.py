"""Settles what each of a game's names is called in a sentence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.publish.english.grammar import MODALS, YOU, Phrase, is_noun, is_plural, one, plural
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import COMPASS, PLAYER, Type

_PIECES = re.compile(r"(card|tile|token|piece|chip|coin|cube|counter|marker|key|domino|stone|gem|die)$")
_NOUNS_IN_ING = re.compile(
    r"\b((r|str|spr|k|th|w|sw|sl)ing|offering|building|holding|clearing|opening|landing|winning|ranking)$"
)
_STAND_INS = {
    **dict.fromkeys(["to", "onto", "dest", "there"], "target"),
    **dict.fromkeys(["at", "here", "now"], "current"),
    **dict.fromkeys(["who", "what", "which", "it"], ""),
    "src": "starting",
    "from": "starting",
    "one": "first",
    "mine": "own",
}
"""Names that are no nouns, and cannot stand before one either."""
_KINDS_OF_PLAYER = ("active", "start", "starting", "acting", "lead", "previous")


@dataclass(frozen=True)
class Local:
    noun: str
    """As in `each player`."""
    again: Phrase
    """As in `that player`."""


ROLLED = Local("number", Phrase("the number rolled"))


def noun_of(game: Game, type: Type) -> str:
    """One value of the type. In a game with one kind of `cards`, that is a card."""
    kind = game.kinds.get(game.as_card(type.plain).name)
    is_card = kind and kind.is_cards and type.plain.form == "named" and piece_noun(game, type.plain) == "card"
    return "card" if is_card else _own_noun(game, type)


def _own_noun(game: Game, type: Type) -> str:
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


@lru_cache(maxsize=8)
def has_one_opponent(game: Game) -> bool:
    """Whether there are always two players, and they never win or lose together."""
    ends = (node for rule in game.procedures for node in rule.walk() if isinstance(node, n.End))
    is_joint = any(end.word == "lose" or (end.winners and end.winners.span.text == "Player") for end in ends)
    return list(game.player_counts) == [2] and not is_joint and game.team is None


def die_noun(name: str) -> str:
    """`Weather` is "weather die". `HomeDie`, `D6` and `Coin` say what they are."""
    words = words_of(name)
    return words if re.search(r"(?i)\b(die|dice|d\d+|coin|spinner|wheel)$", words) else f"{words} die"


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
    noun, kind = _own_noun(game, type), game.kinds.get(type.name)
    dice = (game.meanings[die.name].type for die in game.all(n.Die))
    if kind and not kind.is_cards and type in dice:
        return "die"
    is_card = kind and kind.is_cards and not _PIECES.search(noun) and _speaks_of_cards(game)
    is_only = sum(other.is_cards for other in game.kinds.values()) == 1
    return noun if not is_card else "card" if is_only else f"{noun} card"


@lru_cache(maxsize=8)
def _speaks_of_cards(game: Game) -> bool:
    described = (declaration.prose for declaration in game.declarations if declaration.prose)
    return bool(re.search(r"\bcards?\b", _words_in(described)))


def _words_in(described: Iterable[n.Prose]) -> str:
    return " ".join(
        "".join(part for prose in described for part in prose.parts if isinstance(part, str)).split()
    )


@lru_cache(maxsize=8)
def _all_prose(game: Game) -> str:
    nodes = (node for declaration in game.declarations for node in declaration.walk())
    return _words_in(node.prose for node in nodes if isinstance(node, n.Described) and node.prose)


def is_proper(game: Game, word: str) -> bool:
    """Whether the designer's prose always gives it a capital, even in the middle of a sentence."""
    prose = _all_prose(game)
    return bool(re.search(rf"[a-z,] {re.escape(word.capitalize())}\b", prose)) and word not in re.findall(
        r"\w+", prose
    )


def is_counted(game: Game, words: str) -> bool:
    """Whether it takes `a`: it names a type, or the designer's prose has it after `a`, as a whole phrase."""
    ends = r"[.,;:)]|$| (?:is|and|or|to|in|on|that|for|of|if|has|can|who|with|from)\b"
    is_in_prose = re.search(rf"(?i)\ban? \**{re.escape(words)}\**(?:{ends})", _all_prose(game))
    return bool(is_in_prose) or words in map(words_of, game.kinds)


def named(game: Game, name: str, type: Type) -> str:
    """A name as a noun. One that only describes, such as `summoned`, is given the type's noun too."""
    words = words_of(name)
    if words in _STAND_INS:
        return f"{_STAND_INS[words]} {noun_of(game, type)}".strip()
    is_state = type.form == "many" and words.endswith("ing") and not _NOUNS_IN_ING.search(words)
    is_count = type.plain.form == "number" and is_plural(words)
    if (
        (is_noun(words) or is_count)
        and not is_state
        and not (type.plain == PLAYER and words in _KINDS_OF_PLAYER)
    ):
        return words
    is_tally = type.plain.form == "number" and not words.endswith(("est", "er"))
    noun = "total" if is_tally else noun_of(game, type)
    noun = plural(noun_of(game, type.inner)) if type.form == "many" else noun
    noun = re.sub(r".* (cards?)$", r"\1", noun)
    if noun.startswith(f"{words} "):
        return noun
    if words.partition(" ")[0] in MODALS:
        return f"{noun} that {words}"
    if words.endswith(" from") and " " in words:
        return f"“{words}” {noun}"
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
    return player if player and (is_letter(player.name) or player.name == "player") else None


def is_letter(name: str) -> bool:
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
        has_twin = is_parameter and sum(_is_lettered_like(o, b, symbol) for o, b in binders.items()) > 1
        candidates = list(_candidates(game, symbol, binder))[-1 if has_twin else 0 :]
        if _is_only_roll(game, symbol, binder, root):
            candidates.insert(0, ROLLED)
        free = (local for local in candidates if local.again.words not in taken)
        found[symbol] = next(free, Local(f"“{symbol.name}”", Phrase(f"“{symbol.name}”")))
    return found


def _is_only_roll(game: Game, symbol: Symbol, binder: n.Node, root: n.Node) -> bool:
    if not (isinstance(binder, n.Roll) and is_letter(symbol.name) and symbol.type.form == "number"):
        return False
    die = game.meanings.get(binder.clause.items)
    return bool(die and die.role is Role.DIE) and sum(isinstance(node, n.Roll) for node in root.walk()) == 1


def _is_lettered_like(other: Symbol, binder: n.Node, symbol: Symbol) -> bool:
    """Two such parameters are "cell A" and "cell B", since "the cell" could be either."""
    is_alike = other.type == symbol.type != PLAYER and is_letter(other.name) and is_letter(symbol.name)
    return is_alike and isinstance(binder, n.Parameter)


def _range_name(game: Game, symbol: Symbol, binder: n.Node) -> str:
    """`slot`, for a number that is declared as a `Slot` or is taken from those."""
    written: n.Node | None = binder.type if isinstance(binder, n.Parameter | n.State) else None
    written = written.name if isinstance(written, n.NamedType) else None
    for clause in (node for node in binder.walk() if isinstance(node, n.Clause)):
        written = clause.items if game.meanings.get(clause.name) is symbol else written
    alias = game.meanings.get(written) if written else None
    words = words_of(alias.name) if alias and isinstance(alias.node, n.TypeAlias) else ""
    return "" if is_plural(words) else words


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
    kind = _range_name(game, symbol, binder) or noun_of(game, symbol.type)
    own = named(game, symbol.name, symbol.type)
    has_letter = is_letter(symbol.name)
    is_looped = isinstance(binder, n.Comprehension | n.For | n.Addition)
    if isinstance(binder, n.Ability) and symbol is _addressee(game, binder):
        yield Local(kind, YOU)
    if isinstance(binder, n.Parameter) and symbol.type == PLAYER and (has_letter or own == "player"):
        yield Local(kind, YOU)
    if has_letter and isinstance(binder, n.State) and symbol.type == PLAYER:
        yield Local("active player", Phrase("the active player"))
    nouns = [kind] if has_letter else [kind, own] if is_looped and symbol.type.form == "named" else [own]
    if has_letter and kind == "number" and isinstance(binder, n.Roll | n.Let | n.State):
        nouns = []
    for noun in nouns:
        is_many = is_plural(noun)
        pointer = "the" if not is_looped or is_many else "that"
        # Beside "this card", "the card" would seem to be the same one.
        pointer = "that" if isinstance(binder, n.Effect) and noun == kind and not is_many else pointer
        pointer = "the chosen" if isinstance(binder, n.Choose) and noun == kind else pointer
        if pointer != "the" or noun not in {
            words_of(name)
            for name, other in game.symbols.items()
            if other.role is not Role.TYPE and name not in game.kinds
        }:
            yield Local(noun, Phrase(f"{pointer} {noun}", is_many))
    lettered = f"{kind} {(symbol.name if has_letter else symbol.name[0]).upper()}"
    yield Local(lettered, Phrase(lettered))
