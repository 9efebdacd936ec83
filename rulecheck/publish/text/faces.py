"""What is printed on a card: the same in the rulebook, on the table and on paper."""

import re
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
    card, layout = _Card(parts, node, index, look, effects), game.layout_of(kind)
    return card.laid_out(layout) if layout else card.plain()


class _Card:
    def __init__(self, parts: Components, node: n.Members, index: int, look: Look, effects: str) -> None:
        self._parts, self._node, self._index, self._look = parts, node, index, look
        self._kind, row = parts.game.kinds[node.name.word], node.rows[index]
        game, settings = parts.game, parts.machine.settings
        written = written_on(game, self._kind.name, row, settings) or prose_html(game, row.prose, settings)
        self._own = {"name": look.label, "text": "\n".join(plain_lines(written)) or effects}

    def laid_out(self, layout: n.Display) -> Face:
        slots = {slot.name.word: slot.wording for slot in layout.slots}
        art = slots.pop("art", None)
        shown = dict.fromkeys(hole.word for wording in slots.values() for hole in wording.holes)
        usual = {"title": "name", "body": "text"}
        told = {slot: self._own[word] for slot, word in usual.items() if word not in shown}
        told |= {slot: self._filled(wording) for slot, wording in slots.items()}
        title, corner, foot = (" ".join(told.get(slot, "").split()) for slot in ("title", "corner", "foot"))
        fields = self._fields([word for word in shown if word in self._kind.attributes])
        return Face(title, corner, told.get("body", ""), foot, self._path(art), self._look, fields)

    def plain(self) -> Face:
        """A bare number goes in the corner only if it is the price, or the card's only number."""
        types = {each.name.word: self._kind.attributes[each.name.word] for each in self._node.attributes}
        numbers = [word for word, type in types.items() if type.plain == NUMBER]
        main = numbers if len(numbers) == 1 else [word for word in numbers if word in _PRICES][:1]
        main = [word for word in main if len(self._value(word)) <= _LONGEST_CORNER]
        rest = [self._labelled(word) for word in types if word not in main and self._value(word)]
        is_short = len(foot := " · ".join(rest)) <= _LONGEST_FOOT
        body = "\n".join(filter(None, [*([] if is_short else rest), self._own["text"]]))
        corner, fields = "".join(map(self._value, main)), self._fields(list(types))
        return Face(self._look.label, corner, body, foot if is_short else "", "", self._look, fields)

    def _fields(self, words: list[str]) -> tuple[tuple[str, str], ...]:
        return tuple((_label(word), self._value(word)) for word in words if self._value(word))

    def _labelled(self, word: str) -> str:
        is_flag = self._kind.attributes[word].plain == BOOL
        return _label(word) if is_flag else f"{_label(word)}: {self._value(word)}"

    def _value(self, word: str) -> str:
        """Nothing for `false`, `none` or an empty list."""
        kind, type = self._kind, self._kind.attributes.get(word)
        if type is None and word in self._own:
            return self._own[word]
        value = self._parts.attribute(kind.name, word)[self._index]
        if type is None:
            return str(value)
        if value == () or (type.form == "optional" and value == none_of(type)):
            return ""
        if type.plain == BOOL:
            return words_of(_without_verb(word)) if value else ""
        return tell_attribute(self._parts, kind.name, word, value)

    def _filled(self, wording: n.Wording) -> str:
        words = "".join(
            part if isinstance(part, str) else self._value(part.word) or _NOTHING for part in wording.parts
        )
        lines = (_IDLE_SIGN.sub("", line).replace(_NOTHING, "").split() for line in words.split("\n"))
        return "\n".join(" ".join(line) for line in lines if line)

    def _path(self, wording: n.Wording | None) -> str:
        """Files go by the names in the rules, which a new label does not change. A blank means no art."""
        pieces = [
            p if isinstance(p, str) else self._spelt(p.word) for p in (wording.parts if wording else [])
        ]
        return "".join(pieces) if all(pieces) else ""

    def _spelt(self, word: str) -> str:
        type, told = self._kind.attributes.get(word), self._value(word)
        if type is None:
            return self._node.rows[self._index].name.word if word == "name" else told
        if told and type.plain.form == "named":
            value = self._parts.attribute(self._kind.name, word)[self._index]
            return str(self._parts.machine.words.name(value, type))
        return told


def _without_verb(word: str) -> str:
    return word.removeprefix("is_") or word


def _label(word: str) -> str:
    return title_of(_without_verb(word))
