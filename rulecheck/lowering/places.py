"""Lays out the places of a zone whose pieces have state, and names the copies that can lie in them."""

from collections.abc import Sequence
from typing import Protocol

from rulecheck.diagnostics import Code, error
from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import Scalar, Shape, Value
from rulecheck.machine.storage import Axis, Table, Use, Zone
from rulecheck.machine.words import Vocabulary, spell
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, Type, optional

_MOST_COPIES = 200_000


class Building(Protocol):
    """What this needs of `components.Components`, which needs this in turn."""

    game: Game
    machine: Machine

    def value(self, node: n.Expr, wanted: n.TypeExpr | None = None) -> Value: ...

    def number(self, node: n.Expr, low: int, high: int, what: str) -> int: ...

    def whole(self, type: Type) -> Scalar: ...

    def bounds(self, written: n.TypeExpr) -> Scalar: ...

    def table(
        self,
        name: str,
        use: Use,
        type: Type,
        shape: Shape,
        axes: tuple[Axis, ...] = (),
        node: n.Node | None = None,
    ) -> Table: ...


def add_places(parts: Building, zone: Zone, node: n.Zone, pieces: Sequence[int]) -> None:
    """`pieces` are those that each bag starts with."""
    assert node.capacity
    room = parts.number(node.capacity, 1, _MOST_COPIES, "the capacity of a zone with state")
    if zone.rows * room * len(zone.kinds) > _MOST_COPIES:
        message = f"this zone's places times its kinds of piece are over {_MOST_COPIES:,}"
        raise error(Code.TOO_LARGE, node.capacity.span, message, "lower its capacity")
    axes, slots, audiences = (
        (*zone.sizes.axes, Axis(NUMBER, Scalar(1, room))),
        parts.machine.initial,
        zone.counts.audiences,
    )

    def table(name: str, type: Type, shape: Scalar) -> Table:
        made = parts.table(f"{zone.name}.{name}", Use.STATE, type, shape, axes, node)
        made.lasting, made.is_shared_with_team = True, zone.counts.is_shared_with_team
        made.audiences = audiences and tuple(seats for seats in audiences for _ in range(room))
        return made

    zone.cards = table("card", optional(zone.piece.type), parts.whole(optional(zone.piece.type)))
    for start in zone.cards.slots[::room]:
        slots[start : start + len(pieces)] = pieces
    zone.fields = tuple(
        table(f.name.word, parts.game.types[f.type], parts.bounds(f.type)) for f in node.fields
    )
    for made, field in zip(zone.fields, node.fields, strict=True):
        slots[made.base : made.slots.stop] = [parts.value(field.initial, field.type)] * made.size


def indices_in_words(words: Vocabulary, axes: Sequence[Axis], index: Sequence[int]) -> str:
    return ", ".join(spell(words.name(value, axis.type)) for axis, value in zip(axes, index, strict=True))


def name_copies(words: Vocabulary, zone: Zone) -> list[str]:
    assert zone.cards
    names, kind = [], zone.piece.type.name
    for index in zone.cards.indices:
        place = f" ({indices_in_words(words, zone.cards.axes, index)})"
        for card in words.members[kind]:
            names.append(card + place)
            if label := words.labels.get((kind, card)):
                words.labels[zone.name, card + place] = label + place
            if colour := words.colours.get((kind, card)):
                words.colours[zone.name, card + place] = colour
    return names
