"""Makes a clause of a name that is true or false, such as `is_free`, `owns` or `stirred`."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from rulecheck.meaning.game import Role, Symbol
from rulecheck.publish.english.grammar import (
    MODALS,
    YOU,
    Phrase,
    bare_form,
    is_adjective,
    is_participle,
    is_plural,
    one,
    plural,
    unmarked,
)
from rulecheck.publish.english.loops import Loops
from rulecheck.publish.english.naming import is_counted
from rulecheck.publish.english.places import flag_noun, some
from rulecheck.publish.english.wordings import sentence_of, worded
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, COMPASS, DIRECTION, PLAYER

QUESTIONS = ("is", "are", "was", "has", "have", *MODALS)
_TAKES_AN_OBJECT = re.compile(
    r"\b(all|of|to|with|from|in|at|by|for|than|between|beside|near|onto|into|over|on)$"
)
_STATES = ("full", "empty", "open", "closed", "due", "ready", "clear", "complete", "active")
_SAID_OF_THINGS = (
    "open",
    "closed",
    "available",
    "visible",
    "known",
    "legal",
    "safe",
    "owned",
    "held",
    "useful",
)
_MOVING = ("go", "move", "step", "walk", "slide", "jump", "travel", "fly", "sail", "run", "retreat")
_NO_SUBJECTS = (
    "just",
    "already",
    "still",
    "not",
    "got",
    "once",
    "newly",
    "never",
    "fully",
    "all",
    "face",
    "in",
    "on",
)
_LINKS = {
    **dict.fromkeys(["allied", "aligned", "level", "friendly", "compatible"], "with"),
    **dict.fromkeys(
        ["adjacent", "connected", "linked", "joined", "close", "equal", "hostile", "loyal"], "to"
    ),
    "ahead": "of",
}
"""The word that goes between an adjective and a second thing of the same type."""
_LONGEST_FORMULA = 6
"""In operations and literals."""

Marker = Callable[[str], str]


def arguments_of(expr: n.Expr) -> list[n.Expr]:
    return expr.indices if isinstance(expr, n.Index) else expr.arguments if isinstance(expr, n.Apply) else []


class Predicates(Loops):
    def predicate(self, symbol: Symbol | None, name: str, given: list[n.Expr], truth: bool) -> Phrase:
        if symbol and (own := worded(self, symbol, given, truth)):
            return own
        marked = partial(self.mark, symbol) if symbol else str
        # With no symbol, the name is that of a state which is spoken of in general.
        state = symbol or self.game.symbols.get(name)
        noun = flag_noun(self.game, state)
        if noun and state and [self.type(part).plain for part in given] == state.axes:
            held = (some(noun) if truth else f"no {noun}").removesuffix(noun) + marked(noun)
            return Phrase(f"{self.place(given[0]).does('has')} {held}")
        if words := self._clause(symbol, words_of(name), given, truth, marked):
            return Phrase(words)
        label = f"“{marked(words_of(name.removeprefix('is_') or name))}”"
        if len(given) == 1 and self.type(given[0]) != BOOL:
            return Phrase(f"{self._subject(symbol, given[0]).does('counts', truth)} as {label}")
        applies = f"{label} {'applies' if truth else 'does not apply'}"
        return Phrase(f"{applies} to {self.given(given)}" if given else applies)

    def _subject(self, symbol: Symbol | None, given: n.Expr) -> Phrase:
        """A state that is looked up by a pawn is about the place under it."""
        return self.place(given) if symbol and symbol.role is Role.STATE else self.thing(given)

    def formula_for(self, expr: n.Expr) -> n.Expr | None:
        symbol = self.symbol(expr) if expr in self.game.types else None
        if not symbol or not isinstance(symbol.node, n.Define) or symbol.type != BOOL or sentence_of(symbol):
            return None
        formula, given = self.settled(symbol.node.value), arguments_of(expr)
        parts = [part for part in self.in_force(formula) if not isinstance(part, n.Name)]
        is_short = len(parts) <= _LONGEST_FORMULA and not any(isinstance(part, n.Clause) for part in parts)
        is_plain = len(given) == len(symbol.parameters) and all(self.type(part) != BOOL for part in given)
        # One with prose is a term of the game, which a reader can look up.
        if not (is_short and is_plain) or symbol.node.prose or len(given) == 1:
            return None
        return None if self._clause(symbol, words_of(symbol.name), given, True, str) else formula

    @contextmanager
    def given_to(self, call: n.Expr) -> Iterator[None]:
        """While it lasts, the parameters of a define are called what the call gives it."""
        symbol, phrases = self.symbol(call), [self.operand(argument) for argument in arguments_of(call)]
        with ExitStack() as stack:
            for parameter, phrase in zip(symbol.parameters if symbol else [], phrases, strict=True):
                stack.enter_context(self.calling(parameter, phrase))
            yield

    def _clause(
        self, symbol: Symbol | None, words: str, given: list[n.Expr], truth: bool, marked: Marker
    ) -> str:
        """Empty if the name makes none."""
        verb, _, rest = words.partition(" ")
        if verb not in QUESTIONS and (whole := _whole_clause(words, truth, bool(given))):
            return marked(whole) + (f" for {self.given(given)}" if given else "")
        if not given:
            return (
                f"it is {'' if truth else 'not '}possible to {marked(rest)}" if verb == "can" and rest else ""
            )
        if self.type(given[0]) == BOOL:
            return ""
        if is_participle(verb) and rest.startswith(("the ", "a ", "an ")):
            verb, rest = "has", words
        if verb == "is" and rest in ("a", "an") and len(given) == 2:
            kind, subject = map(self.thing, given[:: -1 if self._is_individual(given[0]) else 1])
            sort = kind.closed if " " in unmarked(kind.words) else one(kind.words)
            return f"{subject.does('counts', truth)} {marked('as')} {sort}"
        if (verb not in QUESTIONS and is_adjective(words) and not is_plural(verb)) or (
            verb not in QUESTIONS and not given[1:] and not is_plural(words) and is_counted(self.game, words)
        ):
            verb, rest = "is", words
        if verb in QUESTIONS and rest:
            verb, subject = {"are": "is", "have": "has"}.get(verb, verb), self._subject(symbol, given[0])
            return self._asked(subject, verb, rest, given, truth, marked)
        is_always = verb == "always" and is_plural(rest.partition(" ")[0])
        if is_always or (
            is_plural(verb) and symbol and symbol.role in (Role.DEFINE, Role.RULE) and not given[2:]
        ):
            action, space, more = (rest if is_always else words).partition(" ")
            opening, _, agreed = self.thing(given[0]).does(action, truth).rpartition(" ")
            told = marked(f"{'always ' * is_always}{agreed}{space}{more}")
            return f"{opening} {told}{self._objects(agreed, more, given[1:])}"
        return ""

    def _asked(
        self, subject: Phrase, verb: str, rest: str, given: list[n.Expr], truth: bool, marked: Marker
    ) -> str:
        """For a name that opens as a question does."""
        others = given[1:]
        action, _, more = rest.partition(" ")
        if (
            verb == "is"
            and rest in _LINKS
            and [self.type(other) for other in others] == [self.type(given[0])]
        ):
            rest = f"{rest} {_LINKS[rest]}"
        is_linking = _TAKES_AN_OBJECT.search(rest) and action not in _SAID_OF_THINGS
        if (
            verb == "is"
            and others
            and self.type(given[0]) == PLAYER != self.type(others[0])
            and not is_linking
        ):
            thing = Phrase(self.given(others), True) if others[1:] else self.thing(others[0])
            if rest == "own":
                return f"{thing.does('belongs', truth)} {marked('to')} {subject.closed}"
            link = "" if _TAKES_AN_OBJECT.search(rest) else " for"
            return f"{thing.does('is', truth)} {marked(rest)}{link} {subject.closed}"
        if verb == "has" and is_participle(action):
            opening = f"{subject.does('has')}{'' if truth else ' not'}"
            return f"{opening} {marked(rest)}{self._objects(action, more, others)}"
        if verb in MODALS:
            return f"{subject.does(verb, truth)} {marked(rest)}{self._objects(action, more, others)}"
        if not is_plural(rest) and is_counted(self.game, rest) and not (verb == "is" and is_adjective(rest)):
            rest = plural(rest) if verb == "is" and subject.is_plural and subject != YOU else one(rest)
        opening = f"{subject.does(verb, truth)} {marked(rest)}"
        if len(others) == 1 and _TAKES_AN_OBJECT.search(rest):
            return f"{opening} {self.given(others)}"
        if [self.type(other) for other in others] == [PLAYER] != [self.type(given[0])]:
            return f"{opening} for {self.given(others)}"
        return f"{opening} (given {self.given(others)})" if others else opening

    def _objects(self, verb: str, rest: str, given: list[n.Expr]) -> str:
        """What follows a verb. Several arguments are only named, since nothing says which part each plays."""
        if not given:
            return ""
        told, type = self.given(given), self.type(given[0]).plain
        if given[1:] or (rest and not _TAKES_AN_OBJECT.search(rest)):
            return f" (given {told})"
        if rest:
            return f" {told}"
        if type in (DIRECTION, COMPASS) and self.role(given[0]) is not Role.MEMBER:
            return f" {'in' if told.endswith('direction') else 'along'} {told}"
        kind, verb = self.game.kinds.get(type.name), bare_form(verb)
        if verb in _MOVING and kind and kind.is_board:
            return f" to {told}"
        return f" for {told}" if verb == "pay" and type.form == "named" else f" {told}"

    def _is_individual(self, expr: n.Expr) -> bool:
        kind = self.game.kinds.get(self.type(expr).plain.name)
        return kind is not None and (kind.is_board or kind.is_cards or kind.name == PLAYER.name)


def _whole_clause(words: str, truth: bool, has_arguments: bool) -> str:
    """For a name with a subject of its own, such as `deck_is_empty`, `game_over` or `cards_remain`."""
    denial = "" if truth else " not"
    if found := re.fullmatch(rf"(?:the )?(.+?) ({'|'.join(QUESTIONS)}) (.+)", words):
        subject, verb, rest = found.groups()
        is_perfect = verb in ("has", "have") and is_participle(rest.partition(" ")[0])
        opening = (
            f"{subject} {verb}{denial}"
            if is_perfect
            else Phrase(subject, verb in ("are", "have")).does(
                {"are": "is", "have": "has"}.get(verb, verb), truth
            )
        )
        return f"the {opening} {rest}"
    subject, _, last = words.rpartition(" ")
    if not subject or subject.partition(" ")[0] in _NO_SUBJECTS or is_adjective(subject.rpartition(" ")[2]):
        return ""
    if last == "remain" and is_plural(subject):
        return words if truth else f"no {words}"
    is_state = last in _STATES or (not has_arguments and (last == "over" or last.endswith("ed")))
    is_state = is_state and not (has_arguments and is_plural(subject)) and not last.endswith("eed")
    return f"the {Phrase(subject, is_plural(subject)).does('is', truth)} {last}" if is_state else ""
