"""Describes a game's types and their values, so that a page can draw them."""

from collections import Counter

from rulecheck.checking.results import Json
from rulecheck.lowering.components import Components
from rulecheck.lowering.places import indices_in_words
from rulecheck.machine.shapes import Value, none_of, scalar
from rulecheck.machine.storage import Table
from rulecheck.meaning.game import Kind, Role
from rulecheck.publish.drawing.boards import layout_of, link_figures
from rulecheck.publish.drawing.grids import is_barrier
from rulecheck.publish.table.art import pictures_of
from rulecheck.publish.table.card_texts import CardTexts
from rulecheck.publish.table.listeners import describe_listeners, ordered_events
from rulecheck.publish.text.attributes import tell_attribute
from rulecheck.publish.text.faces import face_of
from rulecheck.publish.text.looks import Look, board_colour, piece_look
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.variants import tell_value
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, COMPASS, DIRECTION, NUMBER, Type

_NARROW_LINE = 16


class Kinds:
    """Only the types that are asked about are described, since a pattern can have thousands of values."""

    def __init__(self, parts: Components) -> None:
        self._parts, self._game, self._words = parts, parts.game, parts.machine.words
        self.described: dict[str, Json] = {}
        self.texts, self._ordered = CardTexts(parts), ordered_events(parts)
        self._on_dice = {
            symbol.type.name for symbol in self._game.symbols.values() if symbol.role is Role.DIE
        }

    def type(self, type: Type, is_die: bool = False) -> Json:
        if type.form == "many":
            return {"item": self.type(type.inner, is_die)}
        if type.form == "tuple":
            digits = [[digit.offset, digit.radix, digit.none is not None] for digit in type.digits]
            return {"parts": [self.type(part) for part in type.parts], "digits": digits}
        found: Json = {"none": float(none_of(type))} if type.form == "optional" else {}
        if name := type.plain.name:
            if name not in self._ordered:
                self._describe(self._game.kinds[name])
            elif name not in self.described:
                self.described[name] = describe_listeners(self._parts, self.texts, name, self._ordered[name])
            found["kind"], is_die = name, is_die or name in self._on_dice
        return found | {
            key: True for key, holds in (("isBool", type.plain == BOOL), ("isDie", is_die)) if holds
        }

    def holds_dice(self, table: Table) -> bool:
        node = self._declaration(table)
        return node is not None and self.names_a_die(node.type)

    def _declaration(self, table: Table) -> n.State | n.Zone | n.Field | None:
        name, _, word = table.name.partition(".")
        node = self._game.symbols[name].node if table.lasting else None
        fields = node.fields if isinstance(node, n.Zone) else []
        node = next((field for field in fields if field.name.word == word), node)
        return node if isinstance(node, n.State | n.Zone | n.Field) else None

    def manner(self, table: Table) -> Json:
        """How it is drawn. Types are named as they are written, since only aliases tell numbers apart."""
        node = self._game.symbols[table.name.partition(".")[0]].node
        assert isinstance(node, n.State | n.Zone)
        starts_at_nought = isinstance(node.initial, n.Literal) and node.initial.value == 0
        held = node.type.inner if isinstance(node.type, n.OptionalType) else node.type
        return {
            "isUnlisted": node.is_unlisted or (self._declaration(table) or node).is_unlisted,
            "isSigned": table.type == NUMBER and scalar(table.shape).low < 0 and starts_at_nought,
            "holds": held.span.text,
            "isIndexedBy": [axis.span.text for axis in node.axes],
        }

    def bars_the_way(self, table: Table) -> bool:
        """Whether it is drawn as walls, if it lies on the links of a grid."""
        types = [*(axis.type for axis in table.axes), table.type.plain]
        links = next((type.name for type in types if type.name in self._words.links), "")
        grid = self._words.grids.get(self._words.links.get(links, ""))
        return grid is not None and is_barrier(grid, table.name, links)

    def is_on_a_board(self, table: Table) -> bool:
        """Whether it lies on places or links, or says where something stands."""
        names = [type.name for type in (*(axis.type for axis in table.axes), table.type.plain)]
        return any(
            name in self._game.kinds and (self._game.kinds[name].is_board or self._game.board_of(name))
            for name in names
        )

    def names_a_die(self, written: n.Node) -> bool:
        meanings = (self._game.meanings.get(node) for node in written.walk())
        return any(symbol and symbol.role is Role.DIE for symbol in meanings)

    def _describe(self, kind: Kind) -> None:
        if kind.name in self.described:
            return
        if isinstance(kind.node, n.Zone):
            self.described[kind.name] = self._copies(kind)
            return
        names = self._parts.members(kind.name)
        looks = [piece_look(self._parts, kind.name, index) for index in range(len(names))]
        values: list[Json] = [
            {"name": name, "label": look.label, "colour": look.colour, "ink": look.ink, "short": short}
            for name, look, short in zip(
                names, looks, _shortened([look.label for look in looks]), strict=True
            )
        ]
        found = self.described[kind.name] = {"values": values}
        if isinstance(kind.node, n.Pattern):
            self._describe(self._game.kinds[kind.node.grid.word])
            found |= {"form": "pattern", "board": kind.node.grid.word}
            for value, cells in zip(values, self._parts.attribute(kind.name, "cells"), strict=True):
                value["cells"] = cells
        elif isinstance(kind.node, n.Members):
            found["form"] = "cards" if kind.is_cards else "word"
            for word, type in self._facts(kind).items():
                for value, fact in zip(values, self._parts.attribute(kind.name, word), strict=True):
                    told = [words_of(word), self._told(kind, word, fact), *self._more_about(fact, type)]
                    value.setdefault("facts", []).append(told)
            found |= self._faces(kind, kind.node, values)
        elif kind.name in (DIRECTION.name, COMPASS.name):
            found["form"] = "direction"
        if kind.is_board:
            found |= self._board(kind)
        elif board := self._game.board_of(kind.name):
            self._describe(self._game.kinds[board])
            found |= self._links(kind, board, values)

    def _faces(self, kind: Kind, node: n.Members, values: list[Json]) -> Json:
        texts = [self.texts.of_card(kind.name, row) for row in node.rows]
        if any(texts):
            texts = [
                own or self.texts.mentioned(value["label"]) for own, value in zip(texts, values, strict=True)
            ]
        for value, lines in zip(values, texts, strict=True):
            value |= {"text": lines} if lines else {}
        if not (kind.is_cards or any(texts) or self._game.layout_of(kind.name)):
            return {"hasText": False}
        for index, (value, lines) in enumerate(zip(values, texts, strict=True)):
            effects = "\n".join("\N{EN DASH} " * bool(depth) + line for depth, line in lines)
            face = face_of(self._parts, kind.name, index, effects)
            value["face"] = {
                "title": face.title,
                "corner": face.corner,
                "body": face.body.splitlines(),
                "foot": face.foot,
            }
            value["face"] |= {"art": pictures_of(self._game).address(face.art)} if face.art else {}
        is_wide = any(len(line) > _NARROW_LINE for value in values for line in value["face"]["body"])
        return {"hasText": any(texts), "hasFaces": True, "isWide": is_wide}

    def _copies(self, kind: Kind) -> Json:
        """The page makes a value for each place and card, since there can be very many."""
        zone = self._parts.zone(self._game.symbols[kind.name])
        assert zone.cards
        self._describe(self._game.kinds[zone.piece.type.name])
        axes = zone.cards.axes
        places = [
            [
                indices_in_words(self._words, axes, index),
                ", ".join(
                    tell_value(self._parts, at, axis.type) for at, axis in zip(index, axes, strict=True)
                ),
            ]
            for index in zone.cards.indices
        ]
        return {"form": "copy", "cards": zone.piece.type.name, "places": places}

    def _board(self, kind: Kind) -> Json:
        layout, links = layout_of(self._parts, kind.name), self._game.links_of(kind.name)
        if kind.is_map and links:
            self._describe(self._game.kinds[links])
        drawing: Json = {"form": layout.form, "box": layout.box, "places": list(layout.places.items())}
        drawing |= {"labels": layout.labels, "seams": layout.seams, "note": layout.note}
        return {"form": "place", "board": kind.name, "links": links, "layout": drawing}

    def _links(self, kind: Kind, board: str, values: list[Json]) -> Json:
        word, figures = link_figures(self._parts, kind.name)
        ends = self._parts.board(board).links
        for link, course in layout_of(self._parts, board).links.items():
            value = values[link]
            colour = board_colour(self._parts, kind.name, link)
            value |= vars(course) | {"ends": ends[link], "isColoured": bool(colour)}
            value |= {"colour": colour, "ink": Look("", colour).ink} if colour else {}
            value |= {"figure": figures[link]} if figures else {}
        return {"form": "link", "board": board, "figures": words_of(word)}

    def _facts(self, kind: Kind) -> dict[str, Type]:
        """Without those that only say where it is drawn."""
        is_link = self._game.board_of(kind.name) is not None
        drawn = ("x", "y") if kind.is_map else ("ends",) if is_link else ()
        return {word: type for word, type in kind.attributes.items() if word not in drawn}

    def _more_about(self, value: Value, type: Type) -> list[str]:
        """An attribute that is itself a card or the like has attributes of its own."""
        kind = self._game.kinds.get(type.name)
        if kind is None or not isinstance(kind.node, n.Members):
            return []
        facts = (
            f"{words_of(word)} {self._told(kind, word, self._parts.attribute(kind.name, word)[value])}"
            for word in self._facts(kind)
        )
        return [", ".join(facts)]

    def _told(self, kind: Kind, word: str, value: Value) -> str:
        return tell_attribute(self._parts, kind.name, word, value)


def _shortened(labels: list[str]) -> list[str]:
    """A sign for each that fits on a square: its initials, with a second letter where those clash."""
    initials = ["".join(word[0] for word in label.split()[:2]).upper() for label in labels]
    uses = Counter(initials)
    return [
        sign if uses[sign] == 1 or len(sign) > 1 else label[:2].capitalize()
        for sign, label in zip(initials, labels, strict=True)
    ]
