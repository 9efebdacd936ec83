"""What an `Observe` can tell a player, each with the values that come with it. Row -1 is every row."""

from collections.abc import Hashable
from dataclasses import dataclass

from rulecheck.machine.storage import Table, Zone
from rulecheck.value_types import Type

MOST_VALUES = 6


@dataclass(frozen=True)
class Picked:
    """(chooser or -1, origin's row, target's row), and then the pick unless it is unseen or declined."""

    pause: int
    """The block that paused."""
    is_seen: bool
    is_declined: bool = False


@dataclass(frozen=True)
class Moved:
    """(pieces, origin's row, target's row)"""

    origin: Zone | None
    target: Zone | None


@dataclass(frozen=True)
class Announced:
    """(value)"""

    label: str
    type: Type


@dataclass(frozen=True)
class Exposed:
    """(row): state or a zone's counts come into view, as they now stand."""

    table: Table


@dataclass(frozen=True)
class Covered:
    """(row): a reveal of it is over."""

    table: Table


@dataclass(frozen=True)
class Allied:
    """(seats): the player's teammates, just before a look at the table. Only for teams that can change."""


@dataclass(frozen=True)
class VeilDrawn:
    """(): a `together` loop begins, and each player's table stays as it now stands."""


@dataclass(frozen=True)
class PartBegun:
    """(seat): until the next part, only this player notices things at once."""


@dataclass(frozen=True)
class VeilLifted:
    """()"""


@dataclass(frozen=True)
class Narrated:
    """Only in the table's module. It is no observation: the page decides what each seat is told of it."""

    note: Hashable


# The last three change the table of the player whose part it is, without showing what others have done.


@dataclass(frozen=True)
class Rewritten:
    """(row, value)"""

    table: Table


@dataclass(frozen=True)
class Adjusted:
    """(row, amount), added to state or to a zone's size."""

    table: Table


@dataclass(frozen=True)
class Restocked:
    """(row, pieces), put in or taken out."""

    zone: Zone
    sign: int


Event = (
    Picked
    | Moved
    | Announced
    | Exposed
    | Covered
    | Allied
    | VeilDrawn
    | PartBegun
    | VeilLifted
    | Narrated
    | Rewritten
    | Adjusted
    | Restocked
)
