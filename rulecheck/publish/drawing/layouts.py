"""A board laid out for drawing. A place is one unit wide, and `y` grows downwards, as in SVG."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Point = tuple[float, float]
Form = Literal["squares", "hexes", "map"]


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Label(NamedTuple):
    text: str
    x: float
    y: float


@dataclass(frozen=True)
class Course:
    """Where a link is drawn."""

    along: str
    """An SVG path from one end towards the other."""
    across: str
    """One that bars the way instead. Only cells that share a side have it."""
    handle: Point
    """Where the link is clicked, and where signs are put on it."""
    room: float
    """The width of a disc there that is clear of the other links' discs."""


@dataclass(frozen=True)
class Layout:
    form: Form
    box: Box
    places: dict[int, Point]
    """Their centres, in reading order."""
    links: dict[int, Course]
    labels: list[Label]
    seams: str = ""
    """An SVG path beside the edges that wrap."""
    note: str = ""


def path(command: str, *points: Point) -> str:
    start, *others = (f"{round(x, 2) + 0:g} {round(y, 2) + 0:g}" for x, y in points)
    return f"M{start}{command}{' '.join(others)}"


def rounded(point: Point) -> Point:
    return round(point[0], 3), round(point[1], 3)


def box_around(things: Iterable[tuple[Point, float, float]]) -> Box:
    """Each thing is its centre, half its width and half its height."""
    corners = [(x + sign * wide, y + sign * high) for (x, y), wide, high in things for sign in (-1, 1)]
    xs, ys = zip(*corners or [(0, 0), (1, 1)], strict=True)
    return Box(*rounded((min(xs), min(ys))), *rounded((max(xs) - min(xs), max(ys) - min(ys))))
