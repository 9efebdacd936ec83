"""Decides where a map's places lie: as the designer says, or else by stress minimisation.

Points are complex numbers. The only chance comes from a fixed seed, so a map always looks the same.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from random import Random
from statistics import median

from rulecheck.machine.boards import Map

_USUAL_GAP = 2.5
_LEAST_GAP = 1.7
_ROUNDS = 30
_MOST_PAIRS = 12_000
_MOST_TRIES = 8
Pair = tuple[int, int, float]
"""Two places, and how far apart they should be."""


def place(board: Map) -> list[complex]:
    given = {at: complex(point[0], -point[1]) for at, point in enumerate(board.points) if point}
    if len(given) == board.size:
        return _separated(_scaled(list(given.values())))
    pinned = dict(zip(given, _scaled(list(given.values())), strict=True))
    chance = Random(0)
    pairs = _pairs(board, chance)
    tries = max(1, min(_MOST_TRIES, _MOST_PAIRS // max(1, len(pairs), len(board.links) ** 2 // 20)))
    found = [_relaxed(board.size, pairs, pinned, chance) for _ in range(tries)]
    if tries > 1:
        found.sort(key=lambda points: (_crossings(board, points), round(_stress(pairs, points), 6)))
    return _separated(found[0] if pinned else _scaled(_level(found[0])))


def _pairs(board: Map, chance: Random) -> list[Pair]:
    """On a large map, the links and each place's distance from a few pivots."""
    count = max(4, _MOST_PAIRS // max(1, board.size))
    pivots = sorted(range(board.size), key=lambda _: chance.random())[:count]
    reached = {pivot: board.distances(pivot) for pivot in pivots}
    # Islands are kept near, but apart.
    far = max((max(found.values()) for found in reached.values()), default=0) * 0.6 + 1.2
    hops: dict[tuple[int, int], float] = {(min(ends), max(ends)): 1 for ends in board.links}
    for pivot, other in product(pivots, range(board.size)):
        if pivot != other:
            hops[min(pivot, other), max(pivot, other)] = reached[pivot].get(other, far)
    return [(one, other, _USUAL_GAP * apart) for (one, other), apart in hops.items()]


def _relaxed(size: int, pairs: list[Pair], pinned: dict[int, complex], chance: Random) -> list[complex]:
    """Stochastic gradient descent: each pair in turn moves towards its distance, by less in each round."""
    middle = sum(pinned.values()) / max(1, len(pinned))
    points = [pinned.get(at, middle + complex(chance.random(), chance.random())) for at in range(size)]
    pairs = sorted(pairs, key=lambda _: chance.random())
    first, last = max((apart for _, _, apart in pairs), default=1) ** 2, 0.05 * _USUAL_GAP**2
    for done in range(_ROUNDS):
        rate = first * (last / first) ** (done / (_ROUNDS - 1))
        pairs.reverse()
        for one, other, apart in pairs:
            gap = points[one] - points[other] or 0.01
            move = gap * (1 - apart / abs(gap)) * min(1, rate / apart**2) / 2
            if one not in pinned:
                points[one] -= move
            if other not in pinned:
                points[other] += move
    return points


def _stress(pairs: list[Pair], points: list[complex]) -> float:
    return sum((abs(points[one] - points[other]) / apart - 1) ** 2 for one, other, apart in pairs)


def _crossings(board: Map, points: list[complex]) -> int:
    def parts(a: int, b: int, c: int, d: int) -> bool:
        turn = (points[b] - points[a]).conjugate()
        return ((points[c] - points[a]) * turn).imag * ((points[d] - points[a]) * turn).imag < 0

    apart = ((one, other) for one, other in combinations(board.links, 2) if not {*one} & {*other})
    return sum(parts(*one, *other) and parts(*other, *one) for one, other in apart)


def _level(points: list[complex]) -> list[complex]:
    """Turned so that its longest axis runs from left to right, with the first place on the left."""
    middle = sum(points) / len(points)
    axis = (sum((point - middle) ** 2 for point in points) or 1) ** 0.5
    turned = [(point - middle) * abs(axis) / axis for point in points]
    return [-point for point in turned] if turned[0].real > 0 else turned


def _scaled(points: list[complex]) -> list[complex]:
    """To the usual gap. One close pair may not blow the whole map up."""
    distinct = set(points)
    if len(distinct) < 2:
        return [0j] * len(points)
    gaps = [min(abs(point - other) for other in distinct if other != point) for point in distinct]
    usual = _USUAL_GAP / median(gaps)
    scale = max(usual, min(_LEAST_GAP / min(gaps), 1.4 * usual))
    return [(point - points[0]) * scale for point in points]


def _separated(points: list[complex]) -> list[complex]:
    for _ in range(10 * _ROUNDS):
        if not (close := list(_close_pairs(points))):
            break
        for one, other in close:
            gap = points[one] - points[other] or 0.01 * (0.6 + 0.8j) ** (one + other)
            move = gap / abs(gap) * max(0, 1.02 * _LEAST_GAP - abs(gap)) / 2
            points[one], points[other] = points[one] + move, points[other] - move
    return points


def _close_pairs(points: list[complex]) -> Iterator[tuple[int, int]]:
    buckets: dict[tuple[float, float], list[int]] = defaultdict(list)
    for at, point in enumerate(points):
        x, y = point.real // _LEAST_GAP, point.imag // _LEAST_GAP
        for near in product((x - 1, x, x + 1), (y - 1, y, y + 1)):
            yield from ((o, at) for o in buckets[near] if abs(points[o] - point) < 0.99 * _LEAST_GAP)
        buckets[x, y].append(at)
