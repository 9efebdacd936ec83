"""Lays out a map: bends its links round places and each other, and finds room for the names."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import ceil
from textwrap import shorten
from typing import NamedTuple

from rulecheck.machine.boards import Map
from rulecheck.publish.drawing.layouts import Course, Label, Layout, Point, box_around, path, rounded
from rulecheck.publish.drawing.placement import place

_LANE = 0.66
"""How far apart parallel links lie, half way along."""
_BENDS = (0, 0.6, -0.6, 1, -1, 1.5, -1.5)
_SHARES = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74)
_SIDES = (1j, -1j, 1, -1, 0.75 + 0.75j, -0.75 + 0.75j, 0.75 - 0.75j, -0.75 - 0.75j)
_GRAIN = 0.2
_LETTER = 0.23
_LONGEST_NAME = 22


class _Curve(NamedTuple):
    start: complex
    control: complex
    end: complex

    def at(self, share: float) -> complex:
        return (1 - share) ** 2 * self.start + 2 * share * (1 - share) * self.control + share**2 * self.end

    def samples(self, gap: float) -> list[complex]:
        count = min(200, ceil(abs(self.end - self.start) / gap))
        return [self.at(step / count) for step in range(1, count)]


class _Scatter:
    """Points, kept so that those near any spot are quick to find."""

    def __init__(self, points: list[complex]) -> None:
        self._buckets: dict[Point, list[complex]] = defaultdict(list)
        for point in points:
            self.add(point)

    def add(self, point: complex) -> None:
        self._buckets[point.real // 1, point.imag // 1].append(point)

    def gap(self, spot: complex, *ignored: complex) -> float:
        """To the nearest, and at most 1."""
        x, y = spot.real // 1, spot.imag // 1
        near = (self._buckets.get(key, ()) for key in product((x - 1, x, x + 1), (y - 1, y, y + 1)))
        return min([1, *(abs(point - spot) for points in near for point in points if point not in ignored)])


@lru_cache(maxsize=16)
def map_layout(board: Map, names: tuple[str, ...]) -> Layout:
    points = place(board)
    curves = _curves(board, points)
    handles = _handles(curves, points)
    scatter = _Scatter(handles)
    links = {
        number: Course(
            path("Q", *map(_point, curve)),
            "",
            _point(handle),
            round(max(0.3, scatter.gap(handle, handle)), 2),
        )
        for number, (curve, handle) in enumerate(zip(curves, handles, strict=True))
    }
    labels = list(_labels(names, points, curves, handles))
    box = box_around(
        [(_point(point), 0.65, 0.65) for point in points]
        + [(_point(point), 0.4, 0.4) for curve in curves for point in curve.samples(1)]
        + [(course.handle, 0.5, 0.5) for course in links.values()]
        + [((label.x, label.y), _half_width(label.text) + 0.1, 0.3) for label in labels]
    )
    order = sorted(range(board.size), key=lambda at: (round(points[at].imag), points[at].real))
    return Layout("map", box, {at: _point(points[at]) for at in order}, links, labels)


def _point(point: complex) -> Point:
    return rounded((point.real, point.imag))


def _curves(board: Map, points: list[complex]) -> list[_Curve]:
    parallel: dict[tuple[int, int], list[int]] = defaultdict(list)
    for number, ends in enumerate(board.links):
        parallel[min(ends), max(ends)].append(number)
    places = _Scatter(points)
    found: dict[int, _Curve] = {}
    for (one, other), numbers in parallel.items():
        lanes = _lanes(points[one], points[other], len(numbers), places)
        found |= dict(zip(numbers, lanes, strict=True))
    return [found[number] for number in range(len(board.links))]


def _lanes(start: complex, end: complex, count: int, places: _Scatter) -> list[_Curve]:
    """The least bent that keep clear of other places, or else those that come nearest to it."""
    aside, tried = (end - start) / (abs(end - start) or 1) * 1j, []
    for bend in _BENDS:
        offsets = (bend + _LANE * (lane - (count - 1) / 2) for lane in range(count))
        lanes = [_Curve(start, (start + end) / 2 + 2 * offset * aside, end) for offset in offsets]
        clearance = min((places.gap(p, start, end) for lane in lanes for p in lane.samples(0.4)), default=1)
        if clearance >= 0.72:
            return lanes
        tried.append((round(clearance, 2), lanes))
    return max(tried, key=lambda attempt: attempt[0])[1]


def _handles(curves: list[_Curve], points: list[complex]) -> list[complex]:
    """Near the middle of each link, but not where another crosses it."""
    lines = [curve.samples(_GRAIN) for curve in curves]
    places, taken, found = _Scatter(points), _Scatter([]), []
    drawn = Counter(spot for line in lines for spot in {s for p in line for s in _spots(p, 0, 0)})
    for curve, line in zip(curves, lines, strict=True):
        own = {spot for point in line for spot in _spots(point, 0, 0)}
        spots = [curve.at(share) for share in _SHARES]
        merits = [
            (
                round(min(0.6, taken.gap(spot), 2 * (places.gap(spot) - 0.5)), 2),
                not any(drawn[near] > (near in own) for near in _spots(spot, 0.2, 0.2)),
            )
            for spot in spots
        ]
        found.append(spots[merits.index(max(merits))])
        taken.add(found[-1])
    return found


def _labels(
    names: tuple[str, ...], points: list[complex], curves: list[_Curve], handles: list[complex]
) -> Iterator[Label]:
    """Each goes on the side of its place where it covers least."""
    ink = Counter(spot for curve in curves for point in curve.samples(_GRAIN) for spot in _spots(point, 0, 0))
    for centres, half in ((points, 0.4), (handles, 0.2)):
        ink.update({spot: 3 for centre in centres for spot in _spots(centre, half, half)})
    for name, point in zip(names, points, strict=True):
        text = shorten(name, _LONGEST_NAME, placeholder="…")
        text = text if text != "…" else name[: _LONGEST_NAME - 1] + "…"
        half = _half_width(text)
        centres = [point + complex(side.real * (0.6 + half), side.imag * 0.8) for side in _SIDES]
        centre = min(centres, key=lambda at: sum(ink[spot] for spot in _spots(at, half, 0.2)))
        ink.update(dict.fromkeys(_spots(centre, half, 0.2), 5))
        yield Label(text, *_point(centre))


def _half_width(text: str) -> float:
    return _LETTER * len(text) / 2


def _spots(centre: complex, wide: float, high: float) -> Iterator[tuple[int, ...]]:
    """The squares of a fine raster that a box touches."""
    spans = ((centre.real, wide), (centre.imag, high))
    return product(*(range(round((at - by) / _GRAIN), round((at + by) / _GRAIN) + 1) for at, by in spans))
