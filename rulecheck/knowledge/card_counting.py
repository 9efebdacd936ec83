"""What one seat can tell of the bags that it does not see, from its looks at the table alone."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulecheck.knowledge.evidence import Look, on_time
from rulecheck.knowledge.notices import BagSeen, Exposure, Move, Notice, Pick
from rulecheck.knowledge.observations import ObservationModel
from rulecheck.machine.runtime import Items, copies
from rulecheck.machine.storage import Zone

Pieces = Counter[int]


class Bag(NamedTuple):
    zone: Zone
    row: int

    @property
    def slots(self) -> slice:
        slots = self.zone.count_slots(self.row)
        return slice(slots.start, slots.stop)

    def pieces(self, counts: Iterable[int]) -> Pieces:
        return Counter(copies(self.zone.kinds, counts))


class CardCount(NamedTuple):
    known: dict[Bag, Pieces]
    """What was seen to enter each bag, if nothing has left it unseen since."""
    pools: dict[Bag, tuple[Bag, ...]]
    """For each bag, those that pieces have passed among unseen."""
    sizes: dict[Bag, int]


class Passage(NamedTuple):
    """With no pieces, one that was drawn unseen. An end that is in view is None."""

    pieces: Items | None
    origin: Bag | None
    target: Bag | None


class CardCounter:
    def __init__(self, model: ObservationModel, seat: int) -> None:
        self._model = model
        self.places = {
            Bag(thing.zone, thing.index): place
            for place, thing in enumerate(model.things)
            if thing.zone and thing.table is thing.zone.counts and not thing.is_seen_by(seat)
        }
        """The hidden bags, each with the place of its contents in a picture."""
        self._bags = {place: bag for bag, place in self.places.items()}

    def before_play(self) -> CardCount:
        known = {bag: bag.pieces(self._model.engine.machine.initial[bag.slots]) for bag in self.places}
        return CardCount(known, {bag: (bag,) for bag in known}, {bag: known[bag].total() for bag in known})

    def after(self, count: CardCount, look: Look) -> CardCount:
        known, pools, expected = dict(count.known), dict(count.pools), dict(count.sizes)
        for pieces, origin, target in self.passages(look.noticed):
            amount = 1 if pieces is None else len(pieces)
            if origin:
                known[origin] = Counter() if pieces is None else known[origin] - Counter(pieces)
                expected[origin] -= amount
            if target:
                known[target] = known[target] + Counter(pieces)
                expected[target] += amount
            if origin and target and pieces is None:
                _join(pools, [origin, target])
        sizes = {bag: look.picture[self._model.place(bag.zone.sizes, bag.row)][0] for bag in known}
        stirred = [bag for bag in known if sizes[bag] != expected[bag]]
        for bag in stirred:
            _join(pools, [other for other in stirred if other.zone.piece == bag.zone.piece])
            if sizes[bag] < expected[bag]:
                known[bag] = Counter()
        for bag, place in self.places.items():
            if look.picture[place] is not None:
                known[bag] = bag.pieces(look.picture[place])
        return CardCount(known, pools, sizes)

    def passages(self, notices: Iterable[Notice]) -> Iterator[Passage]:
        """A bag that is shown counts as giving its pieces and taking them back."""
        for notice in on_time(notices):
            match notice:
                case Move():
                    yield Passage(notice.pieces, self._hidden(notice.origin), self._hidden(notice.target))
                case Pick(route=(origin, target)):
                    pieces = (notice.value,) if notice.is_seen else None
                    yield Passage(pieces, self._hidden(origin), self._hidden(target))
                case Exposure():
                    for place, counts in notice.shown:
                        if bag := self._bags.get(place):
                            yield Passage(copies(bag.zone.kinds, counts), bag, bag)

    def needs(self, notices: Iterable[Notice]) -> dict[Bag, Pieces]:
        """What the hidden bags must hold beforehand, for these things to be noticed."""
        needed: dict[Bag, Pieces] = {}
        gained: dict[Bag, Pieces] = {}
        for pieces, origin, target in self.passages(notices):
            if pieces and origin:
                taken, spare = Counter(pieces), gained.get(origin, Counter())
                needed[origin] = needed.get(origin, Counter()) + (taken - spare)
                gained[origin] = spare - taken
            if pieces and target:
                gained[target] = gained.get(target, Counter()) + Counter(pieces)
        return needed

    def _hidden(self, end: BagSeen | None) -> Bag | None:
        bag = Bag(end[0], end[1]) if end and end[1] is not None else None
        return bag if bag in self.places else None


def _join(pools: dict[Bag, tuple[Bag, ...]], bags: list[Bag]) -> None:
    pool = tuple(dict.fromkeys(other for bag in bags for other in pools[bag]))
    pools |= dict.fromkeys(pool, pool)
