"""Tells of a zone with state copy by copy, though the machine keeps it as a table for each field."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rulecheck.machine.shapes import none_of
from rulecheck.machine.storage import Table, Zone
from rulecheck.machine.words import Vocabulary
from rulecheck.value_types import BOOL, named

Read = Callable[[Table, int], int | None]
"""Gives an entry of a table, or None if it is out of view."""


class Field(NamedTuple):
    table: Table
    name: str
    shown: str
    value: int | None

    @property
    def is_blank(self) -> bool:
        type = self.table.type
        return self.value == (none_of(type) if type.form == "optional" else 0) and type.form != "named"

    @property
    def told(self) -> str:
        if self.table.type == BOOL and self.value is not None:
            return self.name if self.value else f"not {self.name}"
        return f"{self.name} {self.shown}"


class Place(NamedTuple):
    name: str
    """Such as `field[P2, 1]`."""
    card: str = ""
    """Empty if the place is."""
    copy: str = ""
    """As a pick is shown: `Ghoul (P2, 1)`."""
    fields: tuple[Field, ...] = ()


def places_in(words: Vocabulary, zone: Zone, read: Read) -> Iterator[Place]:
    """Those whose card is in view. A zone with no state has none."""
    for offset in range(zone.cards.size if zone.cards else 0):
        assert zone.cards
        if (card := read(zone.cards, offset)) is None:
            continue
        name = zone.name + words.entry(zone.cards, offset).removeprefix(zone.cards.name)
        if card == none_of(zone.cards.type):
            yield Place(name)
            continue
        fields = tuple(_field(words, table, read(table, offset)) for table in zone.fields)
        copy = words.show(offset * len(zone.kinds) + card, named(zone.name))
        yield Place(name, words.show(card, zone.piece.type), copy, fields)


def copies_told(words: Vocabulary, zone: Zone, read: Read) -> list[str]:
    """Each copy with its state. What is 0, `false` or `none` goes without saying."""
    found = []
    for place in places_in(words, zone, read):
        state = ", ".join(field.told for field in place.fields if not field.is_blank)
        found += [f"{place.copy}: {state}" if state else place.copy] if place.card else []
    return found


def _field(words: Vocabulary, table: Table, value: int | None) -> Field:
    shown = "hidden" if value is None else words.show(value, table.type)
    return Field(table, table.name.rpartition(".")[2], shown, value)
