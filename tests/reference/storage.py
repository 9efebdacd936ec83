"""State and zones: what each entry is called, how it is marked, and what it holds."""

from dataclasses import dataclass, field
from itertools import product

from rulecheck.syntax import nodes

from .values import named


@dataclass(eq=False)
class Entry:
    """One variable or one zone, or one entry of a table of them."""

    declaration: nodes.State | nodes.Zone | nodes.Field
    name: str
    index: tuple
    owner: object
    """The player in its first `Player` index, if it has one."""
    mark: nodes.Visibility
    is_zone: bool = False
    is_pile: bool = False
    places: list = field(default_factory=list, repr=False)
    """In a zone with state, each place's entries, by `card` and the names of the fields."""

    @property
    def with_places(self):
        return [self, *(entry for place in self.places for entry in place.values())]


def entries(components, declaration):
    """By their indices. `Components.entries` keeps the top-level ones, to be the same in every play."""
    found, word, mark = {}, declaration.name.word, declaration.visibility
    for index in product(*map(components.domain, declaration.axes)):
        owner = next((value for value in index if value in components.players), None)
        name = f"{word}[{listed(index)}]" if index else word
        found[index] = entry = Entry(declaration, name, index, owner, mark)
        if isinstance(declaration, nodes.Zone):
            entry.is_zone, entry.is_pile = True, declaration.ordered
            if declaration.fields:
                entry.places = [_place(entry, n + 1) for n in range(components.value(declaration.capacity))]
    return found


def _place(zone, number):
    word, index = zone.declaration.name.word, (*zone.index, number)
    tables = {"card": zone.declaration} | {table.name.word: table for table in zone.declaration.fields}
    return {
        name: Entry(table, f"{word}.{name}[{listed(index)}]", index, zone.owner, zone.mark)
        for name, table in tables.items()
    }


def listed(index):
    return ", ".join(str(n).lower() if n is None or isinstance(n, bool) else str(named(n)) for n in index)


@dataclass
class World:
    contents: dict = field(default_factory=dict)
    """By `Entry`, those of local state included."""
    ending: str | None = None
    winners: tuple = ()

    def copy(self):
        return World(dict(self.contents), self.ending, self.winners)


@dataclass(frozen=True)
class Local:
    """A name that cannot be assigned: a `let`, a parameter, a pick or the variable of a loop."""

    value: object
    audience: frozenset = frozenset()
