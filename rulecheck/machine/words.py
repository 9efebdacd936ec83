"""Puts the machine's numbers back into the game's words."""

from dataclasses import dataclass, field
from typing import Any

from rulecheck.machine.boards import Map
from rulecheck.machine.grids import Grid
from rulecheck.machine.shapes import Value, none_of
from rulecheck.machine.storage import Table
from rulecheck.value_types import PLAYER, Type


class InOrder(list[Any]):
    """The name of a pick in parts. Unlike a collection's, its order matters."""


@dataclass
class Vocabulary:
    members: dict[str, list[str]] = field(default_factory=dict)
    """The names of each type's values, as written in the rules and in traces."""
    labels: dict[tuple[str, str], str] = field(default_factory=dict)
    """Display names, by type and name."""
    colours: dict[tuple[str, str], str] = field(default_factory=dict)
    cards: set[str] = field(default_factory=set)
    """The types that are declared with `cards`."""
    grids: dict[str, Grid] = field(default_factory=dict)
    maps: dict[str, Map] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    """For each type whose values are links, the name of its board."""

    def name(self, value: Value, type: Type) -> Any:
        """The value as JSON: a name, number, true or false, null, or list of those."""
        if type.form == "many":
            return [self.name(item, type.inner) for item in value]
        if type.form == "tuple":
            return InOrder(map(self.name, type.unpacked(value), type.parts))
        if type.form == "optional" and value == none_of(type):
            return None
        if type.plain.form == "named":
            members = self.members[type.plain.name]
            return members[value] if value < len(members) else f"P{value + 1}"
        return bool(value) if type.plain.form == "bool" else int(value)

    def show(self, value: Value, type: Type) -> str:
        if type.form == "many":
            return f"[{', '.join(self.show(item, type.inner) for item in value)}]"
        if type.form == "tuple":
            return f"[{', '.join(map(self.show, type.unpacked(value), type.parts))}]"
        name = self.name(value, type)
        # Seats keep their short names, by which traces and flags know them.
        return (type.plain != PLAYER and self.labels.get((type.plain.name, name))) or spell(name)

    def entry(self, table: Table, offset: int) -> str:
        """A slot's name, such as `gold[P2]`."""
        parts = []
        for axis in reversed(table.axes):
            offset, place = divmod(offset, axis.shape.count)
            parts.append(self.show(axis.values[place], axis.type))
        return f"{table.name}[{', '.join(reversed(parts))}]" if parts else table.name


def spell(name: Any) -> str:
    """A value from `Vocabulary.name`, as a designer would write it."""
    if isinstance(name, list | tuple):
        return f"[{', '.join(map(spell, name))}]"
    return str(name).lower() if name is None or isinstance(name, bool) else str(name)
