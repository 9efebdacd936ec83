"""Puts the machine's numbers back into the game's words."""

from dataclasses import dataclass, field
from typing import Any

from rulecheck.machine.shapes import Value, none_of
from rulecheck.machine.storage import Table
from rulecheck.value_types import PLAYER, Type


@dataclass
class Vocabulary:
    members: dict[str, list[str]] = field(default_factory=dict)
    """The names of each type's values, as written in the rules and in traces."""
    labels: dict[tuple[str, str], str] = field(default_factory=dict)
    """Display names, by type and name."""
    colours: dict[tuple[str, str], str] = field(default_factory=dict)
    grids: dict[str, tuple[int, int]] = field(default_factory=dict)

    def name(self, value: Value, type: Type) -> Any:
        """The value as JSON: a name, number, true or false, null, or list of those."""
        if type.form == "many":
            return [self.name(item, type.inner) for item in value]
        if type.form == "optional" and value == none_of(type):
            return None
        if type.plain.form == "named":
            members = self.members[type.plain.name]
            return members[value] if value < len(members) else f"P{value + 1}"
        return bool(value) if type.plain.form == "bool" else int(value)

    def show(self, value: Value, type: Type) -> str:
        if type.form == "many":
            return f"[{', '.join(self.show(item, type.inner) for item in value)}]"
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


def cell_name(column: int, row: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("a") + letter) + letters
    return f"{letters}{row}"
