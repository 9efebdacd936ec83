"""What is printed on a card: the same in the rulebook, on the table and on paper."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rulecheck.lowering.components import Components
from rulecheck.machine.shapes import none_of
from rulecheck.publish.text.attributes import tell_attribute
from rulecheck.publish.text.cards import written_on
from rulecheck.publish.text.looks import Look, piece_look
from rulecheck.publish.text.markup import plain_lines
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, named

_PRICES = ("cost", "price", "mana", "energy")
_LONGEST_CORNER = 4
_LONGEST_FOOT = 32
# Where a hole shows nothing, the sign that would have parted it from its neighbour goes too.
_NOTHING = "\ue000"
_PARTING = "[,;·•|]"
_IDLE_SIGN = re.compile(rf"{_NOTHING} *{_PARTING}| *{_PARTING}(?=[ {_NOTHING}]*{_NOTHING} *$)|\({_NOTHING}\)")


@dataclass(frozen=True)
class Face:
    """All of it is plain text, never markup."""

    title: str
    corner: str
    body: str
    """It may have line breaks."""
    foot: str
    art: str
    """A path from the game's folder, which may not exist or may lead out of it. Empty if there is none."""
    look: Look
    fields: tuple[tuple[str, str], ...]
    """The label and value of each attribute that it shows."""


def face_of(parts: Components, kind: str, index: int, effects: str = "") -> Face:
    """`effects` stands in for the text of a card that has none. A copy has the face of its card."""
    game = parts.game
    if isinstance(game.kinds[kind].node, n.Zone):
        kind = game.as_card(named(kind)).name
        index %= len(parts.members(kind))
    parts.members(kind)
    node, look = game.kinds[kind].node, piece_look(parts, kind, index)
    if not isinstance(node, n.Members):
        return Face(look.label, "", "", "", "", look, ())
    card, layout = _Card(parts, node, index, effects), game.layout_of(kind)
    return _laid_out(card, layout) if layout else _plain(card)


class _Card:
    """A card, or a value of an enum."""

    def __init__(self, parts: Components, node: n.Members, index: int, effects: str = "") -> None:
        self._parts, self._index, self._effects = parts, index, effects
        self._kind, self._row = parts.game.kinds[node.name.word], node.rows[index]
        parts.members(self._kind.name)
        self.look = piece_look(parts, self._kind.name, index)
        self.types = {each.name.word: self._kind.attributes[each.name.word] for each in node.attributes}

    def text(self) -> str:
        game, settings = self._parts.game, self._parts.machine.settings
        written = written_on(game, self._kind.name, self._row, settings)
        return "\n".join(plain_lines(written or prose_html(game, self._row.prose, settings))) or self._effects

    def shown(self, word: str, *rest: str, is_spelt: bool = False) -> str:
        """Nothing for `false`, `none` or an empty list. `is_spelt` gives names as the rules write them."""
        parts, type = self._parts, self._kind.attributes.get(word)
        if type is None and word != "copies":
            return self.text() if word == "text" else self._row.name.word if is_spelt else self.look.label
        value = parts.attribute(self._kind.name, word)[self._index]
        if type is None:
            return str(value)
        if value == () or (type.form == "optional" and value == none_of(type)):
            return ""
        if rest and isinstance(node := parts.game.kinds[type.plain.name].node, n.Members):
            return _Card(parts, node, value).shown(*rest, is_spelt=is_spelt)
        if type.plain == BOOL:
            return words_of(_without_verb(word)) if value else ""
        told = tell_attribute(parts, self._kind.name, word, value)
        return str(parts.machine.words.name(value, type)) if is_spelt and type.plain.form == "named" else told

    def fields(self, paths: Iterable[tuple[str, ...]]) -> tuple[tuple[str, str], ...]:
        return tuple((_label(path[-1]), told) for path in paths if (told := self.shown(*path)))

    def filled(self, wording: n.Wording) -> str:
        told = [p if isinstance(p, str) else self.shown(*_path(p)) or _NOTHING for p in wording.parts]
        for at in range(len(told) - 2):
            if told[at : at + 3] == ["0", "/", "0"] and "/" not in (*told[:at][-1:], *told[at + 3 :][:1]):
                told[at : at + 3] = _NOTHING, "", ""
        for at, part in enumerate(wording.parts[:-1]):
            if isinstance(part, n.Hole) and told[at] == "1" and isinstance(wording.parts[at + 1], str):
                told[at + 1] = _of_one(told[at + 1], words_of(_path(part)[-1]), len(told) == 2)
        words = "".join(told)
        lines = (_IDLE_SIGN.sub("", line).replace(_NOTHING, "").split() for line in words.split("\n"))
        return "\n".join(" ".join(line) for line in lines if line)

    def file(self, wording: n.Wording) -> str:
        """Files go by the names in the rules, which a new label does not change. A blank means no art."""
        pieces = [p if isinstance(p, str) else self.shown(*_path(p), is_spelt=True) for p in wording.parts]
        return "".join(pieces) if all(pieces) else ""


def _laid_out(card: _Card, layout: n.Display) -> Face:
    slots = {slot.name.word: slot.wording for slot in layout.slots}
    art = card.file(slots.pop("art")) if "art" in slots else ""
    shown = dict.fromkeys(_path(hole) for wording in slots.values() for hole in wording.holes)
    usual = {"title": "name", "body": "text"}
    told = {slot: card.shown(word) for slot, word in usual.items() if (word,) not in shown}
    told |= {slot: card.filled(wording) for slot, wording in slots.items()}
    title, corner, foot = (" ".join(told.get(slot, "").split()) for slot in ("title", "corner", "foot"))
    fields = card.fields(path for path in shown if path[0] in card.types)
    return Face(title, corner, told.get("body", ""), foot, art, card.look, fields)


def _plain(card: _Card) -> Face:
    """A bare number goes in the corner only if it is the price, or the card's only number."""
    numbers = [word for word, type in card.types.items() if type.plain == NUMBER]
    main = numbers if len(numbers) == 1 else [word for word in numbers if word in _PRICES][:1]
    main = [word for word in main if len(card.shown(word)) <= _LONGEST_CORNER]
    rest = [
        _label(word) if type.plain == BOOL else f"{_label(word)}: {told}"
        for word, type in card.types.items()
        if word not in main and (told := card.shown(word))
    ]
    is_short = len(foot := " · ".join(rest)) <= _LONGEST_FOOT
    body = "\n".join(filter(None, [*([] if is_short else rest), card.text()]))
    corner, fields = "".join(map(card.shown, main)), card.fields((word,) for word in card.types)
    return Face(card.look.label, corner, body, foot if is_short else "", "", card.look, fields)


def _of_one(words: str, attribute: str, is_all: bool) -> str:
    """Makes a regular plural singular, if it is plainly what the 1 before it counts."""
    found = re.match(r" ([^\W\d]{2,}?)(ies|(?<![suiavxhzo])(?<![vxhzso]e)s)\b(?!')", words)
    if not found or not (found[0].strip().lower() in attribute.split() or (is_all and found[0] == words)):
        return words
    return f" {found[1]}{'y' * (found[2] == 'ies')}{words[found.end() :]}"


def _path(hole: n.Hole) -> tuple[str, ...]:
    return tuple(name.word for name in hole.names)


def _without_verb(word: str) -> str:
    return word.removeprefix("is_") or word


def _label(word: str) -> str:
    return title_of(_without_verb(word))
