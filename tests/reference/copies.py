"""The copies in a zone with state. A copy is told by its card and its place, and by nothing else."""

from dataclasses import dataclass, field

from .storage import Entry, listed
from .values import Member


@dataclass(eq=False, kw_only=True)
class Copy(Member):
    card: Member
    zone: Entry = field(repr=False)
    place: dict = field(repr=False)

    def is_there(self, world):
        return world.contents[self.place["card"]] is self.card


def every_copy(components, declaration):
    """All that there could ever be, by index and place."""
    kin, cards = [], components.domain(declaration.type)
    for zone in components.entries(declaration).values():
        for place in zone.places:
            for card in cards:
                name = f"{card.name} ({listed(place['card'].index)})"
                kin.append(Copy(name, kin, len(kin), card=card, zone=zone, place=place))
    return kin


def copies_in(zones, components, world):
    every = components.members(zones[0].declaration.name.word) if zones else ()
    return tuple(copy for copy in every if copy.zone in zones and copy.is_there(world))


def as_card(value):
    if isinstance(value, tuple):
        return tuple(map(as_card, value))
    return value.card if isinstance(value, Copy) else value
