"""Rearranges what a seat cannot see of an imagined position."""

import random
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from rulecheck.knowledge.card_counting import Bag, CardCount, Pieces
from rulecheck.knowledge.observations import ObservationModel, Picture, Thing
from rulecheck.knowledge.places import match_places, named_copies
from rulecheck.machine.runtime import Items, copies
from rulecheck.machine.shapes import collection, scalar
from rulecheck.machine.storage import Supply, Use, Zone
from rulecheck.python.engine import Position


class Deal:
    """Changes `slots`. No card is made or lost, and none is moved from where the seat knows it to be."""

    def __init__(
        self, model: ObservationModel, position: Position, count: CardCount, chance: random.Random
    ) -> None:
        self.slots: list[Any] = list(position)
        self._model, self._machine, self._count, self._chance = model, model.engine.machine, count, chance
        self._kept: dict[Bag, Pieces] = {}

    def stock(self, bag: Bag, pieces: Pieces) -> None:
        """Swaps these into the bag, as far as it has others to give for them."""
        self._kept[bag] = pieces
        for piece, wanted in pieces.items():
            for _ in range(wanted - self._held(bag, piece) if piece in bag.zone.kinds else 0):
                if loose := self._loose(bag):
                    self._fetch(bag, piece, self._chance.choice(loose))

    def rid(self, bag: Bag, kinds: Collection[int]) -> None:
        """Swaps these out of the bag, as far as its pool has others."""
        if unwanted := [piece for piece in self._loose(bag) if piece in kinds]:
            others = (other for other in self._count.pools[bag] if other != bag)
            offers = [(other, p) for other in others for p in self._loose(other) if p not in kinds]
            chosen = self._chance.sample(offers, min(len(offers), len(unwanted)))
            for piece, (other, offer) in zip(unwanted, chosen, strict=False):
                self._swap(bag, piece, other, offer)

    def lift(self, bag: Bag, piece: int) -> None:
        """Brings a piece that lies in a pile to its top."""
        if bag.zone.order and self._held(bag, piece):
            order = list(self.slots[bag.zone.order.base + bag.row])
            place = self._place(bag, piece)
            order[0], order[place] = order[place], order[0]
            self.slots[bag.zone.order.base + bag.row] = tuple(order)

    def shuffle(self) -> None:
        """Deals each pool afresh."""
        for pool in dict.fromkeys(self._count.pools.values()):
            loose = [(bag, piece) for bag in pool for piece in self._loose(bag)] if len(pool) > 1 else []
            for place, (bag, piece) in enumerate(loose):
                chosen = self._chance.randrange(place + 1)
                other, offer = loose[chosen]
                if other != bag and self._swap(bag, piece, other, offer):
                    loose[place], loose[chosen] = (bag, offer), (other, piece)

    def conform(self, picture: Picture) -> None:
        """Lays the table as in the picture, and fills the hidden bags to their sizes from what is left."""
        model, slots = self._model, self.slots
        for thing, value in zip(model.things, picture, strict=True):
            if value is not None and thing.table.use is not Use.ORDER:
                slots[thing.slots] = value
        for supply in self._machine.supplies:
            self._refill([bag for zone in supply.zones for bag in _bags(zone)], picture, supply)
        for zone in self._machine.zones:
            if not self._supply(zone):
                self._refill(_bags(zone), picture, None)
            for bag in _bags(zone):
                slots[zone.sizes.base + bag.row] = sum(slots[bag.slots])
                if zone.order:
                    listed = picture[model.place(zone.order, bag.row)]
                    slots[zone.order.base + bag.row] = self._pile(bag, listed or ())
                match_places(self._machine, slots, bag, self._chance)

    def show(self, shown: Iterable[tuple[Thing, Items]]) -> None:
        """Sets hidden state as it is about to be shown. A zone with state first gets the cards."""
        entries = []
        for thing, slots in shown:
            if thing.table.use is Use.STATE:
                entries.append((thing, slots))
            elif thing.zone and thing.zone.cards:
                bag = Bag(thing.zone, thing.index)
                self.stock(bag, bag.pieces(slots))
        for thing, slots in entries:
            self.slots[thing.slots] = slots
        for zone in self._machine.zones:
            for bag in _bags(zone) if zone.cards else ():
                match_places(self._machine, self.slots, bag, self._chance)

    def _refill(self, bags: list[Bag], picture: Picture, supply: Supply | None) -> None:
        slots = self.slots
        hidden = [bag for bag in bags if picture[self._model.place(bag.zone.counts, bag.row)] is None]
        if not hidden:
            return
        spare = bags[0].pieces(supply.copies if supply else [n * len(bags) for n in bags[0].zone.copies])
        for bag in bags:
            spare -= Counter() if bag in hidden else bag.pieces(slots[bag.slots])
        had = {bag: bag.pieces(slots[bag.slots]) for bag in hidden}
        has = {bag: Counter[int]() for bag in hidden}
        for source in (self._count.known, had, None):
            for bag in hidden:
                if (room := slots[bag.zone.sizes.base + bag.row] - has[bag].total()) > 0:
                    wanted = source[bag] if source else bag.pieces(bag.zone.copies)
                    offers = list(((wanted - has[bag]) & spare).elements())
                    taken = Counter(self._chance.sample(offers, min(room, len(offers))))
                    has[bag] += taken
                    spare -= taken
        for bag in hidden:
            slots[bag.slots] = [has[bag][kind] for kind in bag.zone.kinds]

    def _pile(self, bag: Bag, listed: tuple[int | None, ...]) -> tuple[int, ...]:
        """The places that are listed, with the other pieces as one shuffled batch."""
        held = bag.pieces(self.slots[bag.slots])
        placed = Counter(piece for piece in listed if piece is not None)
        if len(listed) != held.total() or placed - held:
            listed, placed = (None,) * held.total(), Counter()
        blank, rest = _blank(bag.zone), (held - placed).elements()
        return tuple(
            piece if piece is not None else next(rest) + len(bag.zone.kinds) if blank is None else blank
            for piece in listed
        )

    def _supply(self, zone: Zone) -> Supply | None:
        return next((supply for supply in self._machine.supplies if zone in supply.zones), None)

    def _held(self, bag: Bag, piece: int) -> int:
        held: int = self.slots[bag.slots.start + piece - bag.zone.kinds.start]
        return held

    def _loose(self, bag: Bag) -> list[int]:
        """The pieces that might as well be others. One that a local names is still to be used."""
        counts, kinds = self.slots[bag.slots], bag.zone.kinds
        fixed = [*self._count.known[bag].items(), *self._kept.get(bag, {}).items()]
        for table in self._machine.blocks[self.slots[0]].live:
            if table.type.plain == bag.zone.piece.type and not table.lasting:
                fixed += [(self.slots[slot], 1) for slot in table.slots]
        fixed += Counter(named_copies(self._machine, self.slots, bag).values()).items()
        free = counts.copy()
        for piece, least in fixed:
            if piece in kinds:
                place = piece - kinds.start
                free[place] = min(free[place], counts[place] - least)
        return list(copies(kinds, free))

    def _fetch(self, bag: Bag, piece: int, spare: int) -> None:
        supply, known = self._supply(bag.zone), self._count.known
        # In a `together`, pieces pass unseen before the count hears of it, so look beyond the pool too.
        for others in (
            self._count.pools[bag],
            [other for other in known if supply and other.zone in supply.zones],
        ):
            weights = [
                0 if other == bag or other.zone.piece != bag.zone.piece else self._surplus(other, piece)
                for other in others
            ]
            if any(weights):
                self._swap(bag, spare, self._chance.choices(others, weights)[0], piece)
                return
        if supply:
            in_play = sum(self._held(each, piece) for zone in supply.zones for each in _bags(zone))
            if in_play >= supply.copies[piece - bag.zone.kinds.start]:
                return
        if self._has_room(bag, piece):
            self._replace(bag, spare, piece)

    def _surplus(self, bag: Bag, piece: int) -> int:
        fixed = max(self._count.known[bag][piece], self._kept[bag][piece] if bag in self._kept else 0)
        return max(0, self._held(bag, piece) - fixed)

    def _has_room(self, bag: Bag, piece: int) -> bool:
        kinds = bag.zone.kinds
        return piece in kinds and self._held(bag, piece) < bag.zone.copies[piece - kinds.start]

    def _swap(self, bag: Bag, piece: int, other: Bag, offer: int) -> bool:
        if is_possible := piece != offer and self._has_room(bag, offer) and self._has_room(other, piece):
            self._replace(bag, piece, offer)
            self._replace(other, offer, piece)
        return is_possible

    def _replace(self, bag: Bag, old: int, new: int) -> None:
        slots, zone = self.slots, bag.zone
        if zone.order:
            order, place = list(slots[zone.order.base + bag.row]), self._place(bag, old)
            if order[place] != _blank(zone):
                order[place] += new - old
                slots[zone.order.base + bag.row] = tuple(order)
        first = bag.slots.start - zone.kinds.start
        slots[first + old] -= 1
        slots[first + new] += 1
        match_places(self._machine, slots, bag, self._chance)

    def _place(self, bag: Bag, piece: int) -> int:
        """Where in its pile a copy of the piece may lie."""
        assert bag.zone.order
        order, blank = self.slots[bag.zone.order.base + bag.row], _blank(bag.zone)
        if blank is not None:
            place: int = order.index(blank if order.count(piece) < self._held(bag, piece) else piece)
            return place
        kinds = len(bag.zone.kinds)
        return self._chance.choice([at for at, entry in enumerate(order) if (entry - piece) % kinds == 0])


def _bags(zone: Zone) -> list[Bag]:
    return [Bag(zone, row) for row in range(zone.rows)]


def _blank(zone: Zone) -> int | None:
    """How the pile lists a shuffled piece, or None if it lists each with its batch."""
    return scalar(collection(zone.order.shape).item).none if zone.order else None
