"""Lays out squares, and hexes with a corner at the top."""

from collections.abc import Iterator
from functools import lru_cache
from math import hypot, sqrt

from rulecheck.machine.grids import Grid, cell_name
from rulecheck.publish.drawing.layouts import Course, Form, Label, Layout, Point, box_around, path, rounded
from rulecheck.publish.text.names import words_of

HEX_SIDE = 1 / sqrt(3)
_NOTES = {(True, True): "Opposite edges meet", (True, False): "The east and west edges meet"}
_BARRIERS = {"wall", "fence", "hedge", "barrier", "blocked", "border", "door", "gate", "river"}
_WAYS = {"road", "route", "path", "track", "rail", "bridge", "line", "pipe", "canal"}


@lru_cache(maxsize=64)
def grid_layout(grid: Grid, window: tuple[range, range] | None = None, is_ruled: bool = True) -> Layout:
    """`window` has the columns and rows to draw. `is_ruled` adds their letters and numbers."""
    columns, rows = window or (range(grid.columns), range(grid.rows))
    cells = [cell for cell, (x, y) in enumerate(grid.points) if x in columns and y in rows]
    cells.sort(key=lambda cell: -grid.points[cell][1])
    places = {cell: rounded(_centre(grid, *grid.points[cell])) for cell in cells}
    links = {
        number: _course(grid, *ends) for number, ends in enumerate(grid.links) if places.keys() >= {*ends}
    }
    spare = 0.2 if any(grid.wraps) else 0.04
    labels = list(_rulers(grid, cells, 0.72 + spare)) if is_ruled else []
    half = HEX_SIDE if grid.has_hexes else 0.5
    box = box_around(
        [(centre, 0.5 + spare, half + spare) for centre in places.values()]
        + [((label.x, label.y), 0.28, 0.24) for label in labels]
    )
    seams = "".join(_seams(grid, cells))
    form: Form = "hexes" if grid.has_hexes else "squares"
    return Layout(form, box, places, links, labels, seams, _NOTES.get(grid.wraps, ""))


def is_barrier(grid: Grid, *names: str) -> bool:
    """Whether state on links is drawn as a wall or as a road. The first name that gives a hint decides."""
    for name in names:
        words = {word.lower().removesuffix("s") for word in words_of(name).split()}
        if words & (_BARRIERS | _WAYS):
            return bool(words & _BARRIERS)
    return not grid.has_hexes


def _centre(grid: Grid, x: float, y: float) -> Point:
    return (x + y / 2, -y * 1.5 * HEX_SIDE) if grid.has_hexes else (x, -y)


def _rulers(grid: Grid, cells: list[int], gap: float) -> Iterator[Label]:
    points = sorted(grid.points[cell] for cell in cells)
    for x, y in dict(reversed(points)).items():
        below = _centre(grid, x + 0.22, y - gap - 0.17) if grid.has_hexes else _centre(grid, x, y - gap)
        yield Label(cell_name(x + 1, 0)[:-1], *rounded(below))
    # The letters run up a hexagon's west side.
    side = 1 if grid.is_hexagon else -1
    for y, x in {y: x for x, y in points[::side]}.items():
        yield Label(str(y + 1), *rounded(_centre(grid, x + side * gap, y)))


def _course(grid: Grid, one: int, other: int) -> Course:
    """A link that wraps is drawn at both of its ends."""
    (x, y), there = grid.points[one], grid.points[other]
    moves = [grid.moves[way] for way in grid.ways if grid.step(one, way) == other]
    direct = [(dx, dy) for dx, dy in moves if (x + dx, y + dy) == there]
    dx, dy = (direct or moves)[0]
    ends = [((x, y), (dx, dy)), *([] if direct else [(there, (-dx, -dy))])]

    def at(start: Point, move: Point, share: float) -> Point:
        return _centre(grid, start[0] + share * move[0], start[1] + share * move[1])

    # It stops short of the centres, where pieces stand.
    along = "".join(path("L", at(*end, 0.27), at(*end, 0.73 if direct else 0.6)) for end in ends)
    if dx and dy and not grid.has_hexes:
        # Two diagonals cross at each corner, so each is clicked short of it.
        return Course(along, "", rounded(at(*ends[0], 0.33 if dy > 0 or not direct else 0.67)), 0.33)
    across = "".join(_side(grid, *end, 0.5) for end in ends)
    room = 0.5 if grid.has_hexes else 0.36 if grid.has_diagonals else 0.7
    return Course(along, across, rounded(at(*ends[0], 0.5)), room)


def _side(grid: Grid, point: Point, move: Point, away: float) -> str:
    """The side that a cell turns to its neighbour, at some distance from its centre."""
    (x, y), (dx, dy) = _centre(grid, *point), _centre(grid, *move)
    half = HEX_SIDE * away if grid.has_hexes else 0.5
    x, y = x + away * dx, y + away * dy
    return path("L", (x - half * dy, y + half * dx), (x + half * dy, y - half * dx))


def _seams(grid: Grid, cells: list[int]) -> Iterator[str]:
    for cell in cells:
        x, y = grid.points[cell]
        for way, (dx, dy) in grid.moves.items():
            other = grid.step(cell, way)
            has_side = grid.has_hexes or hypot(dx, dy) == 1
            if has_side and other is not None and grid.points[other] != (x + dx, y + dy):
                yield _side(grid, (x, y), (dx, dy), 0.62)
