"""Collections and faults at play time.

A collection is a tuple. Generated Python carries a copy of this file, so it imports nothing of rulecheck's.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, compress, repeat
from math import comb
from operator import mul, sub
from typing import Any, NoReturn

Items = tuple[Any, ...]


class Fault(Exception):
    """Play stopped at a numbered site in the rules, because of `value`."""

    def __init__(self, site: int, value: Any = None) -> None:
        super().__init__(site, value)
        self.site = site
        self.value = value


class Log:
    """What a step did, apart from changing the state."""

    __slots__ = ("broken", "ran", "shown", "turns")

    def __init__(self) -> None:
        self.ran: set[int] = set()
        self.turns: list[int] = []
        self.broken: list[tuple[int, Fault | None, Items]] = []
        self.shown: list[Items] | None = None
        """If somebody is watching: each event's number, audience and values, and the slots or None."""


def fail(site: int, value: Any = None) -> NoReturn:
    raise Fault(site, value)


def too_many(site: int, most: int) -> NoReturn:
    raise OverflowError(f"the choice at site {site} has over {most:,} options")


class Meter:
    """Counts the laps of the loops whose length only the state decides. `place` numbers the loop."""

    def __init__(self, most: int, refuse: Callable[[int], NoReturn]) -> None:
        self._most = self._left = most
        self._refuse = refuse

    def reset(self) -> None:
        self._left = self._most

    def spend(self, laps: int, place: int) -> None:
        self._left -= max(0, laps)
        if self._left < 0:
            self._refuse(place)

    def whole(self, items: range, cost: int, place: int) -> range:
        """For a loop that is sure to take every item."""
        self.spend(len(items) * cost, place)
        return items

    def paced(self, items: Iterable[Any], cost: int, place: int) -> Iterator[Any]:
        for item in items:
            self._left -= cost
            if self._left < 0:
                self._refuse(place)
            yield item


class LoopWatch:
    """Faults when a loop comes round to the same state.

    This is Brent's method: compare with a snapshot that is retaken at doubling intervals.
    """

    def __init__(self, runaways: dict[int, tuple[int, int | None]]) -> None:
        self._runaways, self._passed = runaways, set[int]()
        self.laps, self._due, self._marked, self._snapshot = 0, 64, -1, list[Any]()

    def lap(self, head: int, slots: list[Any]) -> None:
        if head == self._marked and slots == self._snapshot:
            _, site = min(
                self._runaways[each] for each in self._passed if self._runaways[each][1] is not None
            )
            raise Fault(site or 0)
        if self.laps == self._due:
            self._due, self._marked, self._snapshot, self._passed = 2 * self._due, head, slots.copy(), set()
        self._passed.add(head)
        self.laps += 1


def too_long(place: int) -> NoReturn:
    raise OverflowError("one step goes round its loops too often")


def count_subsets(items: Iterable[Any], fewest: int, most: int) -> int:
    """At least this many: it is the number that leave out all repeats."""
    kinds = len(set(items))
    return sum(comb(kinds, min(size, kinds - size, 30)) for size in range(fewest, min(most, kinds) + 1))


def unordered(value: Any) -> Any:
    """One form for all collections that hold the same items equally often."""
    return tuple(sorted(map(unordered, value))) if isinstance(value, tuple | range) else value


def distinct(items: Iterable[Any]) -> list[Any]:
    first: dict[Any, Any] = {}
    for item in items:
        first.setdefault(unordered(item), item)
    return list(first.values())


def copies(kinds: Iterable[int], counts: Iterable[int]) -> Items:
    counts = tuple(counts)
    # Most bags hold few of the kinds.
    return tuple(chain.from_iterable(map(repeat, compress(kinds, counts), filter(None, counts))))


def minus(items: Iterable[Any], taken: Iterable[Any]) -> Items:
    """`items` without the first match for each of `taken`."""
    wanted = Counter(map(unordered, taken))
    kept = []
    for item in items:
        if wanted.get(key := unordered(item) if isinstance(item, tuple) else item):
            wanted[key] -= 1
        else:
            kept.append(item)
    return tuple(kept)


def only(items: Sequence[Any], site: int) -> Any:
    return items[0] if len(items) == 1 else fail(site, tuple(items))


def reach(starts: Iterable[int], onward: Callable[[int], Iterable[int]]) -> Items:
    found, wave = set[int](), set(starts)
    while wave:
        found |= wave
        wave = {item for origin in sorted(wave) for item in onward(origin)} - found
    return tuple(sorted(found))


def subsets(items: Iterable[Any], fewest: int, most: int) -> Iterator[Items]:
    """Each distinct sub-bag: the smaller first, then by the order of their items."""
    pool = unordered(tuple(items))
    all_differ = len(set(pool)) == len(pool)
    for size in range(fewest, min(most, len(pool)) + 1):
        yield from combinations(pool, size) if all_differ else _sub_bags(pool, size, 0)


def _sub_bags(pool: Items, size: int, start: int) -> Iterator[Items]:
    if size == 0:
        yield ()
        return
    for index in range(start, len(pool) - size + 1):
        if index == start or pool[index] != pool[index - 1]:
            for others in _sub_bags(pool, size - 1, index + 1):
                yield (pool[index], *others)


def light_subsets(
    items: Iterable[int], fewest: int, most: int, weights: Items, limit: int
) -> Iterator[Items]:
    """Those of `subsets` whose weights add up to at most `limit`."""
    pool = sorted(item for item in items if weights[item] <= limit)
    level: list[tuple[Items, int, int]] = [((), 0, limit)]
    for size in range(most + 1):
        if size:
            level = [
                ((*taken, item), index + 1, room - weights[item])
                for taken, start, room in level
                for index, item in enumerate(pool[start:], start)
                if weights[item] <= room and (index == start or item != pool[index - 1])
            ]
        if size >= fewest:
            yield from (taken for taken, _, _ in level)


def most_groups(items: Iterable[Any], groups: Items) -> int:
    """How many of `groups` can be made at once from `items`, making each as often as wished."""
    (kinds, needs, weights), held = describe_groups(groups), Counter(map(unordered, items))
    return most_groups_by_count(tuple(held[kind] for kind in kinds), needs, weights)


@lru_cache(maxsize=64)
def describe_groups(groups: Items) -> tuple[Items, Items, Items]:
    """The kinds, how many of each a group needs, and a weight for each kind and last for the lightest group.

    Any weights give a ceiling on the answer. The items' own values give a tight one where groups make a
    total.
    """
    kinds = tuple(sorted({item for group in groups for item in unordered(group)}))
    needs = tuple(dict.fromkeys(tuple(unordered(group).count(kind) for kind in kinds) for group in groups))
    are_values = all(isinstance(kind, int) and 0 < kind < 2**30 for kind in kinds)
    weights = kinds if are_values else (1,) * len(kinds)
    return kinds, needs, (*weights, min((sum(map(mul, need, weights)) for need in needs), default=1))


@lru_cache(maxsize=100_000)
def most_groups_by_count(held: Items, needs: Items, weights: Items) -> int:
    # A piece of the last kind held is either in one of the groups that use its kind, or left over.
    best, ceiling = 0, sum(map(mul, held, weights)) // weights[-1]
    last = max((kind for kind, count in enumerate(held) if count), default=0)
    for need in needs:
        if best < ceiling and need[last] and min(left := tuple(map(sub, held, need))) >= 0:
            best = max(best, 1 + most_groups_by_count(left, needs, weights))
    if best < ceiling:
        best = max(best, most_groups_by_count((*held[:last], 0, *held[last + 1 :]), needs, weights))
    return best


def take(slots: list[Any], pieces: Iterable[int], rows: Items, short: int, unclear: int) -> None:
    """Take pieces out of one or more zones. A row is where a zone's counts start, and its size's slot."""
    wanted = Counter(pieces)
    held = {piece: [slots[counts + piece] for counts, _ in rows] for piece in wanted}
    if missing := [piece for piece in wanted for _ in range(wanted[piece] - sum(held[piece]))]:
        fail(short, tuple(missing))
    for piece, counts in held.items():
        if len(counts) - counts.count(0) > 1 and wanted[piece] < sum(counts):
            fail(unclear, (piece,))
    for piece, counts in held.items():
        for (start, size), count in zip(rows, counts, strict=True):
            slots[start + piece] -= min(count, wanted[piece])
            slots[size] -= min(count, wanted[piece])
