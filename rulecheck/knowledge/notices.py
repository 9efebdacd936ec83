"""What a seat can notice. Two that are equal look the same, whichever lines of the rules they came from."""

from dataclasses import dataclass

from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Zone
from rulecheck.value_types import UNKNOWN, Type

BagSeen = tuple[Zone, int | None]
"""With no row, whichever bag held the pieces."""


@dataclass(frozen=True)
class Pick:
    seat: int | None
    """None for chance."""
    route: tuple[BagSeen, ...]
    """The two ends of a draw."""
    pause: int | None
    """Only where everybody could have worked out that play stood there."""
    is_seen: bool = False
    label: str | None = None
    """For a menu, or for declining."""
    value: Value = None
    """None for `none`."""
    type: Type = UNKNOWN


@dataclass(frozen=True)
class Move:
    pieces: tuple[int, ...]
    origin: BagSeen | None
    target: BagSeen | None


@dataclass(frozen=True)
class Announcement:
    label: str
    value: Value
    type: Type


@dataclass(frozen=True)
class Exposure:
    shown: tuple[tuple[int, Value], ...]
    """Each thing's place in `ObservationModel.things`, with its slots."""


@dataclass(frozen=True)
class Late:
    """From another's part of a `together`, told once that is over."""

    notice: Pick | Move | Announcement | Exposure


Notice = Pick | Move | Announcement | Exposure | Late


@dataclass(frozen=True)
class Asked:
    """Who must choose, or None for nobody. The question and the options are there only for that seat."""

    seat: int | None
    subject: str = ""
    options: frozenset[str] = frozenset()
