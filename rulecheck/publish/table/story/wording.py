"""Describes each note for a page. A sentence is a list of words, with a number where a value goes."""

import re
from collections.abc import Mapping
from typing import assert_never

from rulecheck.checking.results import Json
from rulecheck.lowering.components import Components
from rulecheck.machine.storage import Table
from rulecheck.meaning.game import Game, Role
from rulecheck.publish.english.grammar import Phrase, capitalised, is_noun, is_plural, one, plural
from rulecheck.publish.english.instructions import Instructions
from rulecheck.publish.english.naming import named, noun_of, piece_noun
from rulecheck.publish.table.kinds import Kinds
from rulecheck.publish.table.story import notes
from rulecheck.publish.table.story.highlights import highlights_of
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, PLAYER, Type, many
from rulecheck.value_types import named as named_type

# `grammar.clean` keeps these private characters out of a designer's text.
_FIRST_GAP = 0xE0F0
_ABOUT_ENDING = re.compile(r"(?i)\b(wins?|winners?|won|loses?|lost|tied?|ends?|is over|victor\w*)\b")
_WANTED = {">": "more than", "<": "less than"}
_GAP = re.compile("([\ue0f0-\ue0ff])")


def _type_of(game: Game, term: n.Expr) -> Type:
    type = game.types.get(term) or game.meanings[term].type
    return game.as_card(type) if term in game.as_cards else type


def _tags(game: Game) -> dict[n.Node | None, str]:
    """State that gives each place's group, by a number that means nothing else, with the name of its type."""
    axes = {axis.span.text for node in game.all(n.State) for axis in node.axes}
    return {
        node: node.type.inner.span.text
        for node in game.all(n.State)
        if isinstance(node.type, n.OptionalType) and node.type.inner.span.text in axes
        if (symbol := game.meanings[node.name]).type.plain == NUMBER
        and any(game.kinds[axis.name].is_board for axis in symbol.axes if axis.name)
    }


class _Filling(Instructions):
    """Words a test with a gap for each of its terms."""

    def __init__(self, game: Game, note: notes.Tested) -> None:
        super().__init__(game)
        self._note, self._gaps = note, dict[n.Expr, Phrase]()
        for place, term in enumerate(note.terms, 1):
            gap, type = chr(_FIRST_GAP + place), _type_of(game, term)
            self._gaps[term] = Phrase(gap, type.form == "many")
            if isinstance(term, n.Name):
                if type == NUMBER and len(term.word) > 1:
                    words = words_of(term.word)
                    self._gaps[term] = Phrase(
                        f"the {words}" + f" ({gap})" * (not note.has_figures), is_plural(words)
                    )
                self.stand_ins[game.meanings[term]] = self._gaps[term]

    def thing(self, expr: n.Expr) -> Phrase:
        return self._gaps.get(expr) or super().thing(expr)

    def clause(self, truth: bool) -> str:
        """An attack that fails is `not more than` the defence, since `at most` would hide what was wanted."""
        if (
            self._note.has_figures
            and isinstance(test := self._note.test, n.Binary)
            and test.operator in _WANTED
        ):
            return (
                f"{self.thing(test.left).does('is', truth)} {_WANTED[test.operator]} {self.thing(test.right)}"
            )
        return self.fact(self._note.test, truth).words


class Wording:
    def __init__(self, parts: Components, kinds: Kinds, numbers: Mapping[Table, int]) -> None:
        self._game, self._settings = parts.game, parts.machine.settings
        self._kinds, self._numbers = kinds, numbers
        self._tags = _tags(self._game)

    def table(self, name: str, type: Type) -> Json:
        """How to speak of state or a zone."""
        symbol, word = self._game.symbols[name.partition(".")[0]], name.rpartition(".")[2]
        is_zone = symbol.role is Role.ZONE and word == name
        fields = symbol.node.fields if isinstance(symbol.node, n.Zone) else []
        nodes = [symbol.node, *(field for field in fields if field.name.word == word)]
        noun, words = named(self._game, word, many(type) if is_zone else type), words_of(word)
        return {
            "noun": noun,
            "nouns": plural(noun),
            "oneOf": one(noun),
            "isPlural": is_plural(noun),
            "isAdjective": not is_noun(words) or words.endswith("ing"),
            "isTag": symbol.node in self._tags,
            "isUntold": self._is_about_a_tag(symbol.node)
            or any(isinstance(node, n.State | n.Zone | n.Field) and node.is_unlisted for node in nodes),
        }

    def _is_about_a_tag(self, node: n.Node | None) -> bool:
        return isinstance(node, n.State) and any(axis.span.text in self._tags.values() for axis in node.axes)

    def add_nouns(self, kinds: dict[str, Json]) -> None:
        """What one and several pieces of each kind are called."""
        for name in kinds.keys() & self._game.kinds.keys():
            noun = piece_noun(self._game, named_type(name))
            kinds[name]["nouns"] = [one(noun), plural(noun)]

    def endings(self) -> str:
        """What the prose of `play` says of them, for when a seat cannot be told which rule ended the game."""
        return self._reason(notes.Ended(self._game.play.prose, is_own_prose=False))

    def revealed(self, value: n.Expr) -> str:
        """A short name for what a `reveal` announces."""
        symbol = self._game.named_by(value)
        if symbol and symbol.role is not Role.BUILT_IN and len(symbol.name) > 1:
            return words_of(symbol.name).removesuffix(" of")
        if isinstance(value, n.Comprehension) and not value.function and isinstance(value.body, n.Name):
            name = value.body.word
            return plural(
                words_of(name) if len(name) > 1 else noun_of(self._game, self._game.types[value].inner)
            )
        speaker = Instructions(self._game)
        for local in highlights_of(self._game).names_in(value):
            speaker.stand_ins |= {local: Phrase("the player")} if local.type == PLAYER else {}
        return (speaker.fact(value) if self._game.types[value] == BOOL else speaker.thing(value)).words

    def note(self, note: notes.Note) -> Json:
        """`types` has one for each of its values."""
        return {"note": type(note).__name__} | self._details(note)

    def _details(self, note: notes.Note) -> Json:
        number, type = Json(), self._kinds.type
        match note:
            case notes.Cause():
                return self._cause(note)
            case notes.Tested():
                types = [
                    number,
                    *(type(_type_of(self._game, term)) for term in note.terms),
                    *[number] * 2 * note.has_figures,
                ]
                sentences = [self._sentence(note, truth) for truth in (True, False)]
                return {
                    "types": types,
                    "sentences": sentences,
                    "hasFigures": note.has_figures,
                    "isReason": note.is_reason,
                }
            case notes.Ranked():
                return {
                    "types": [type(many(PLAYER)), type(many(NUMBER))],
                    "label": self._key(note.ranking),
                    "isReversed": isinstance(note.ranking.keys[0], n.Unary),
                }
            case notes.Named():
                noun = named(self._game, note.symbol.name, note.symbol.type)
                words = Phrase(f"the {noun}", is_plural(noun)).does("is")
                return {
                    "types": [type(note.symbol.type)],
                    "words": f"{words} {'now ' * (note.symbol.type != PLAYER)}",
                }
            case notes.Ended():
                return {"types": [type(note.places)] if note.places else [], "prose": self._reason(note)}
            case notes.TurnBegun() | notes.Reached():
                return {"types": [number]}
            case notes.Scored():
                return {"types": [type(many(NUMBER))]}
            case notes.Wrote():
                return {"types": [number, type(note.table.type)], "table": self._numbers[note.table]}
            case notes.Shifted():
                ends = [zone and self._numbers.get(zone.sizes) for zone in (note.origin, note.target)]
                return {"types": [type(many(NUMBER)), number, number], "ends": ends}
        assert_never(note)

    def _cause(self, note: notes.Cause) -> Json:
        found: Json = {"types": [self._kinds.type(note.subject)] if note.subject else []}
        if isinstance(note.source, n.Rule):
            return found | {
                "form": "rule",
                "title": title_of(note.source.name.word),
                "prose": self._text(note.source.prose),
            }
        if isinstance(note.source, n.Effect):
            return found | {"form": "card"}
        if note.source:
            return found | {
                "form": "pattern",
                "title": title_of(note.source.name),
                "prose": self._text(note.prose),
            }
        return found

    def _text(self, prose: n.Prose | None) -> str:
        return prose_html(self._game, prose, self._settings).striptags()

    def _reason(self, note: notes.Ended) -> str:
        """Prose that was written for more than the ending is quoted only where it speaks of that."""
        sentences = re.split(r"(?<=[.!?]) +", self._text(note.prose))
        return " ".join(each for each in sentences if note.is_own_prose or _ABOUT_ENDING.search(each))

    def _sentence(self, note: notes.Tested, truth: bool) -> list[str | int]:
        if (rule := self._game.called_rule(note.test)) and not rule.parameters:
            return [f"{title_of(rule.name)}: {'yes' if truth else 'no'}"]
        clause = _Filling(self._game, note).clause(truth)
        pieces = _GAP.split(capitalised(clause).replace("'", "\u2019"))
        return [ord(piece) - _FIRST_GAP if at % 2 else piece for at, piece in enumerate(pieces) if piece]

    def _key(self, ranking: n.Comprehension) -> str:
        key = ranking.keys[0].operand if isinstance(ranking.keys[0], n.Unary) else ranking.keys[0]
        symbol = self._game.named_by(key)
        if isinstance(key, n.Attribute):
            return words_of(key.name.word)
        if symbol and symbol.role in (Role.DEFINE, Role.STATE, Role.BONUS):
            return words_of(symbol.name)
        speaker = Instructions(self._game)
        with speaker.calling(self._game.meanings[ranking.clauses[0].name], Phrase("each player")):
            return speaker.thing(key).words
