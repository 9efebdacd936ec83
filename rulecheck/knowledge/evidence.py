"""One look at the table, as evidence for or against an imagined world."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from rulecheck.knowledge.notices import Asked, Late, Notice, Pick
from rulecheck.knowledge.observations import Picture
from rulecheck.knowledge.worlds import World
from rulecheck.machine.program import Pause
from rulecheck.machine.runtime import unordered
from rulecheck.machine.shapes import Value, none_of
from rulecheck.value_types import Type


@dataclass(frozen=True)
class Look:
    """All that a seat takes in when it looks at the table."""

    noticed: tuple[Notice, ...]
    """Since the look before."""
    picture: Picture
    asked: Asked

    @cached_property
    def late(self) -> tuple[Notice, ...]:
        return tuple(notice for notice in self.noticed if isinstance(notice, Late))

    def allows(self, world: World) -> bool:
        """Whether the world gives this look, or is still waiting in a `together` and may yet give it."""
        if world.asked:
            return world.asked == self.asked and world.sight == (self.noticed, self.picture)
        if world.noticed != self.noticed[: len(world.noticed)]:
            return False
        held, due = world.view.held_back, self.late[_count_late(world.noticed) :]
        return not due or held == due[: len(held)]

    def bears_out(self, world: World) -> bool:
        """Whether what a world held back before this look is what the seat is now told."""
        held = world.view.held_back
        return not self.late or held == self.late[: len(held)]

    def ahead_of(self, world: World) -> list[Notice]:
        """What is still to happen, for a world on its way to this look."""
        done = () if world.asked else world.noticed
        rest, held = list[Notice](), len(world.view.held_back)
        for notice in self.noticed[len(done) :]:
            if isinstance(notice, Late) and held:
                held -= 1
            else:
                rest.append(notice)
        return rest

    def seen_pick(self, world: World) -> Pick | None:
        """The pick that the world must make next, if the seat saw it at once."""
        first = self.noticed[0] if world.asked and self.noticed else None
        return first if isinstance(first, Pick) and first.is_seen else None


def on_time(notices: Iterable[Notice]) -> list[Notice]:
    return [notice.notice if isinstance(notice, Late) else notice for notice in notices]


def matching(pause: Pause, options: list[Value], seen: Pick) -> list[Value]:
    """Those of the options that would be seen as this pick."""
    if pause.decline and seen.label == pause.decline.label and None in options:
        return [None]
    if pause.labels:
        return [pick for pick in options if pause.labels[pick] == seen.label]
    if pause.type.form == "tuple":
        return [pick] * options.count(pick) if (pick := _packed(pause.type, seen)) is not None else []
    value = none_of(pause.type) if seen.value is None else seen.value
    if isinstance(value, tuple):
        return [pick for pick in options if unordered(pick) == value]
    return [value] * options.count(value)


def _packed(type: Type, seen: Pick) -> int | None:
    """The number that these parts have at a choice of this type, if they can be picked there."""
    if seen.type.form != "tuple" or len(seen.value) != len(type.digits):
        return None
    number = 0
    for value, kind, digit in zip(seen.value, seen.type.parts, type.digits, strict=True):
        is_none = kind.form == "optional"
        place = 0 if is_none else value - digit.offset
        if not (digit.none is not None if is_none else (digit.none is not None) <= place < digit.radix):
            return None
        number = number * digit.radix + place
    return number


def _count_late(notices: tuple[Notice, ...]) -> int:
    return sum(isinstance(notice, Late) for notice in notices)
