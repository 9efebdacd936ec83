"""The words of a question: what is to be chosen, from where, and what the pick must satisfy."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from rulecheck.diagnostics import RulesError
from rulecheck.lowering.components import Components
from rulecheck.meaning.game import Game, Role, Symbol
from rulecheck.publish.english.grammar import YOU, Phrase, is_noun, is_plural, one, plural
from rulecheck.publish.english.instructions import Instructions
from rulecheck.publish.english.naming import named, noun_of, piece_noun
from rulecheck.publish.table.pointing import Entry, Line, pointed_at
from rulecheck.publish.text.markup import plain_lines
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, COMPASS, DIRECTION, NUMBER, PLAYER

_LONGEST_CLAUSE = 90
_IT = "\ue000"
"""Stands for the pick, until the sentence has been turned round it."""
_NUMBERS = ("one", "two", "three", "four", "five", "six")
_COMPARATIVES = ("higher", "lower", "larger", "smaller", "bigger", "greater")
_PLACES = ("cell", "square", "hex", "space", "spot", "place", "point")
_COMPARISONS = ("==", "<", "<=", ">", ">=")


@lru_cache(maxsize=1_024)
def asked_for(game: Game, choice: n.Choose, clause: n.Clause) -> str:
    """Words that follow `chooses`. A name that the prose never uses gives way to that of its type."""
    name, type = clause.name.word, game.types[clause].plain
    words, noun = words_of(name), _noun(game, choice, clause)
    if type == BOOL:
        return _whether(game, choice, name)
    if len(name.rstrip("0123456789")) == 1 or words == noun or type in (DIRECTION, COMPASS):
        return one(noun)
    is_told = is_noun(words) and re.search(
        rf"\b(?i:an?|the|any|each|your) {re.escape(words)}\b", _prose_of(game)
    )
    if type == NUMBER and is_plural(words):
        return f"how many {words}"
    if type == NUMBER:
        return one(f"{words} {noun}" if words in _COMPARATIVES else named(game, name, type))
    if type == PLAYER:
        return f"the {named(game, name, type)}"
    if is_told and words not in _NUMBERS:
        return one(words)
    return (
        f"the {words} {noun}"
        if type.name in game.kinds and game.kinds[type.name].is_board and words not in _PLACES
        else one(noun)
    )


def _whether(game: Game, choice: n.Choose, name: str) -> str:
    """The prose above the choice may have put the question already. A name is the last resort."""
    parts = choice.prose.parts if choice.prose and len(choice.clauses) == 1 else ()
    prose = "".join(part if isinstance(part, str) else _IT for part in parts).replace("*", "")
    if found := re.search(
        rf"(?i)\b(?:choose|decide|say)s?\s+(whether\s+to\s[^.,;:!?({_IT}]+)(?=[.;]|$)", prose
    ):
        return " ".join(found[1].split())
    return f"whether {Instructions(game).predicate(None, name, [], True)}"


def _noun(game: Game, choice: n.Choose, clause: n.Clause) -> str:
    type, target = game.types[clause].plain, pointed_at(game, choice, clause)
    if type.form == "many":
        return plural(piece_noun(game, type.inner))
    if type == NUMBER and isinstance(target, Line):
        return target.attribute
    if (
        type == NUMBER
        and isinstance(target, Entry)
        and isinstance(table := game.symbols[target.table].node, n.State | n.Zone)
    ):
        axis = table.axes[target.axis]
        return words_of(axis.name.word) if isinstance(axis, n.NamedType) else "number"
    return (
        piece_noun(game, type)
        if type.name in game.kinds and game.kinds[type.name].is_cards
        else noun_of(game, type)
    )


@lru_cache(maxsize=1_024)
def whence(game: Game, choice: n.Choose, clause: n.Clause) -> str:
    """Such as `from your hand`, if the options lie in the chooser's own zone or in a common one."""
    items = clause.items
    if isinstance(items, n.Apply) and game.is_built_in(items, "subsets"):
        items = items.arguments[0]
    zone, chooser = game.named_by(items), game.meanings.get(choice.who)
    if not zone or zone.role is not Role.ZONE or not isinstance(zone.node, n.Zone):
        return ""
    indices = items.indices if isinstance(items, n.Index) else []
    is_own = chooser is not None and [game.meanings.get(index) for index in indices] == [chooser]
    return f"from {_speaker(game, choice).thing(items)}" if is_own or not zone.axes else ""


def _speaker(game: Game, choice: n.Choose) -> Instructions:
    """To whom the chooser is `you`, and nobody else is."""
    speaker = Instructions(game)
    speaker.stand_ins = {
        s: Phrase("the other player") for s, local in speaker.locals.items() if local.again == YOU
    }
    if chooser := game.meanings.get(choice.who):
        speaker.stand_ins[chooser] = YOU
    return speaker


@lru_cache(maxsize=8)
def _prose_of(game: Game) -> str:
    nodes = (node for declaration in game.declarations for node in declaration.walk())
    proses = (node.prose for node in nodes if isinstance(node, n.Described) and node.prose)
    return " ".join(part for prose in proses for part in prose.parts if isinstance(part, str)).replace(
        "*", ""
    )


@dataclass(frozen=True)
class Written:
    """A formula, with the calls of defines that lead to it from a choice."""

    formula: n.Expr
    calls: tuple[n.Expr, ...] = ()


@dataclass(frozen=True)
class Demand:
    """One thing that a pick must satisfy."""

    test: Written
    words: str
    """A sentence, if there is one."""
    comparisons: tuple[Written, ...]
    """Those of numbers that it comes down to, the likeliest to be its point first."""
    relative: str = ""
    """For a single pick that has no sentence, a clause such as `that is empty`."""


class Demands:
    """Splits conditions into their parts, without those that a configuration's settings make idle."""

    def __init__(self, parts: Components) -> None:
        self._parts, self._game = parts, parts.game
        self.of = cache(self._of)

    def _of(self, choice: n.Choose, clause: n.Clause) -> list[Demand]:
        found = self._split(Written(clause.condition)) if clause.condition else []
        told = [
            (each, "" if each.words else _relative(self._game, choice, clause, each.test)) for each in found
        ]
        if self._game.types[clause].form != "many":
            return [replace(each, relative=relative) for each, relative in told]
        return [
            replace(each, words=f"It must be a selection {words}.") if words else each for each, words in told
        ]

    def about(self, formula: n.Expr) -> str:
        """The opening of the prose of a define that it calls."""
        symbol = self._game.named_by(formula)
        prose = symbol.node.prose if symbol and isinstance(symbol.node, n.Define) else None
        return next(iter(plain_lines(prose_html(self._game, prose, self._parts.machine.settings))), "")

    def _split(self, test: Written) -> list[Demand]:
        formula, define = test.formula, self._game.named_by(test.formula)
        if self._settled(formula) is not None:
            return []
        if isinstance(formula, n.Binary) and formula.operator in ("and", "or"):
            sides = [side for side in (formula.left, formula.right) if self._settled(side) is None]
            inner = [each for side in sides for each in self._split(replace(test, formula=side))]
            if formula.operator == "and" or len(sides) == 1:
                return inner
        elif define and isinstance(define.node, n.Define):
            inner = self._split(Written(define.node.value, (*test.calls, formula)))
            if all(each.words for each in inner):
                return inner
        else:
            is_numeric = isinstance(formula, n.Binary) and self._game.types.get(formula.left) == NUMBER
            is_compared = is_numeric and isinstance(formula, n.Binary) and formula.operator in _COMPARISONS
            return [Demand(test, "", (test,) if is_compared else ())]
        return [Demand(test, self.about(formula), tuple(c for each in inner for c in each.comparisons))]

    def _settled(self, formula: n.Expr) -> bool | None:
        """Whether it holds, if the settings alone decide that."""
        if isinstance(formula, n.Binary) and formula.operator in ("and", "or"):
            sides, decisive = (
                {self._settled(formula.left), self._settled(formula.right)},
                formula.operator == "or",
            )
            return decisive if decisive in sides else None if None in sides else not decisive
        if any(map(_may_vary, filter(None, map(self._game.meanings.get, formula.walk())))):
            return None
        try:
            return bool(self._parts.value(formula))
        except RulesError:
            return None


def _may_vary(symbol: Symbol) -> bool:
    return symbol.reads_state or symbol.role in (
        Role.FIXED,
        Role.STATE,
        Role.ZONE,
        Role.RULE,
        Role.BUILT_IN,
        Role.BONUS,
    )


@lru_cache(maxsize=1_024)
def _relative(game: Game, choice: n.Choose, clause: n.Clause, test: Written) -> str:
    """The test as a relative clause, or nothing if that would read like a formula."""
    speaker, symbol = _speaker(game, choice), game.meanings[clause.name]
    with speaker.calling(symbol, Phrase(_IT)):
        words = speaker.which(clause, test.formula)
    words = re.sub(rf"^for which the ([\w ]+?) (?:of|for|in) {_IT} ", r"whose \1 ", words)
    words = re.sub(rf"^for which (you [\w ]+)(?<! and) {_IT}$", r"that \1", words).replace(_IT, "it")
    is_formula = re.search(r"[(“]|\b[A-Z]\b|given by", words) or len(words) > _LONGEST_CLAUSE
    return "" if is_formula or (words.startswith("for which") and symbol.type.form != "many") else words
