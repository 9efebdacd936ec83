"""What a seat can notice. Two that are equal look the same, whichever lines of the rules they came from."""

from collections.abc import Iterable
from dataclasses import dataclass

from rulecheck.machine.runtime import unordered
from rulecheck.machine.shapes import Value, none_of
from rulecheck.machine.storage import Zone
from rulecheck.machine.words import Vocabulary
from rulecheck.value_types import COMPASS, DIRECTION, UNKNOWN, Type, many, optional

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
    """None for `none`. For a choice in parts, a tuple of them."""
    type: Type = UNKNOWN


def as_seen(value: Value, type: Type, words: Vocabulary) -> tuple[Value, Type]:
    """A pick, without what its type would give away of the line that offered it."""
    if type.form == "tuple":
        parts = [
            as_seen(part, kind, words) for part, kind in zip(type.unpacked(value), type.parts, strict=True)
        ]
        values = tuple(none_of(UNKNOWN) if part is None else part for part, _ in parts)
        return values, Type("tuple", parts=tuple(optional(k) if part is None else k for part, k in parts))
    if type.form == "optional" and value == none_of(type):
        return None, UNKNOWN
    return unordered(value), seen_type(type, words)


def seen_type(type: Type, words: Vocabulary) -> Type:
    """`north` looks the same whether it is a `Direction` or a `Compass`."""
    if type.form == "many" and type.inner == DIRECTION:
        return many(seen_type(DIRECTION, words))
    return COMPASS if type.plain == DIRECTION and COMPASS.name in words.members else type.plain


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


def on_time(notices: Iterable[Notice]) -> list[Notice]:
    return [notice.notice if isinstance(notice, Late) else notice for notice in notices]


@dataclass(frozen=True)
class Asked:
    """Who must choose, or None for nobody. The question and the options are there only for that seat."""

    seat: int | None
    subject: str = ""
    options: frozenset[str] = frozenset()
