"""State and zones: what each entry is called, who sees it by its mark, and what it holds."""

from dataclasses import dataclass, field
from itertools import product

from rulecheck.syntax import nodes

from .values import named


@dataclass(eq=False)
class Entry:
    """One variable or one zone, or one entry of a table of them."""

    declaration: nodes.State | nodes.Zone
    name: str
    owner: object
    """The player in its first `Player` index, if it has one."""
    seers: frozenset
    is_zone: bool
    is_pile: bool


def entries(components, declaration):
    """By their indices. `Components.entries` keeps them, so that they are the same in every play."""
    found, word, players = {}, declaration.name.word, components.players
    is_zone = isinstance(declaration, nodes.Zone)
    for index in product(*map(components.domain, declaration.axes)):
        words = (str(n).lower() if n is None or isinstance(n, bool) else str(named(n)) for n in index)
        owner = next((value for value in index if value in players), None)
        seers = {"public": players, "seen by owner": [owner], "hidden": []}[declaration.visibility.value]
        name = f"{word}[{', '.join(words)}]" if index else word
        is_pile = is_zone and declaration.ordered
        found[index] = Entry(declaration, name, owner, frozenset(seers), is_zone, is_pile)
    return found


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
