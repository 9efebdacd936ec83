"""Draws boards and the shapes on them, each with its key."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from unicodedata import category

from markupsafe import Markup

from rulecheck.lowering.components import Components
from rulecheck.machine.grids import Grid
from rulecheck.machine.shapes import Value, none_of
from rulecheck.meaning.game import Game, Symbol
from rulecheck.meaning.pictures import picture_words
from rulecheck.publish.drawing.grids import HEX_SIDE, grid_layout
from rulecheck.publish.drawing.layouts import Layout, Point, path
from rulecheck.publish.rulebook.figures import CHANGED, WIDTH, Figure, boxed, column, row, words
from rulecheck.publish.rulebook.pieces import key, look
from rulecheck.publish.text.looks import Look, owner_of
from rulecheck.publish.text.markup import fill
from rulecheck.publish.text.names import title_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER, Type

_SHAPE, _SPECIAL = "#3d5a80", "#f2c14e"
_MOST_TOLD = 120
_MOST_GROUPS = 3


@dataclass
class Square:
    look: Look | None = None
    is_disc: bool = False
    tokens: list[Look] = field(default_factory=list)
    signs: list[str] = field(default_factory=list)
    is_changed: bool = False
    ground: str = ""
    """The colour that the designer gave the place itself."""
    told: list[str] = field(default_factory=list)
    """The signs in words."""

    @property
    def is_empty(self) -> bool:
        return not (self.look or self.tokens or self.signs)

    @property
    def is_wordy(self) -> bool:
        return self.look is not None and not self.is_disc and len(self.look.label) > 3


@dataclass
class Road:
    """A link, and what lies on it."""

    name: str
    colour: str = ""
    figure: str = ""
    """What is printed on it until something is built there."""
    is_built: bool = False
    is_barrier: bool = False
    signs: list[str] = field(default_factory=list)
    told: list[str] = field(default_factory=list)
    is_changed: bool = False


def square_of(parts: Components, value: Value, type: Type) -> Square:
    if type.form == "bool":
        return Square(Look("", _SHAPE) if value else None, is_disc=True)
    if type.form == "number" and not value:
        return Square()
    found = look(parts, value, type)
    is_owned = found and type.plain.form == "named" and owner_of(parts, type.plain.name, value) is not None
    is_short = found is not None and len(found.label) <= 3
    return Square(found, is_disc=type.plain == PLAYER or bool(is_owned and is_short))


def painted(parts: Components, state: Symbol, picture: n.Expr) -> Figure:
    """A `picture(...)`, which lies in the bottom left corner of its grid."""
    rows, grid = parts.game.pictures[picture][::-1], parts.grid(state.axes[0].name)
    if grid.is_hexagon:
        written = dict(zip(range(grid.size), chain(*rows), strict=False))
    else:
        points = enumerate(grid.points)
        written = {cell: rows[y][x] for cell, (x, y) in points if y < len(rows) and x < len(rows[y])}
    squares = {
        cell: square_of(parts, none_of(state.type) if _is_none(word) else parts.value(word), state.type)
        for cell, word in written.items()
        if not parts.game.meanings.get(word) or not parts.game.meanings[word].reads_state
    }
    return board(grid_layout(grid), grid.names, squares, title_of(state.name))


def pattern(game: Game, node: n.Pattern) -> Figure:
    rows = [[word.word for word in row] for row in picture_words(node, node.rows)]
    letters = [letter for row in rows for letter in row if letter != "."]
    usual = max(letters, key=letters.count)
    is_lettered = len(set(letters)) > 1
    squares = {
        cell: Square(Look(letter * is_lettered, _SHAPE if letter == usual else _SPECIAL))
        for cell, letter in enumerate(chain(*reversed(rows)))
        if letter != "."
    }
    whole = game.kinds[node.grid.word].node
    grid = Grid(len(rows[0]), len(rows), has_hexes=isinstance(whole, n.Grid) and whole.cells == "hexagonal")
    layout, legend = (
        grid_layout(grid, is_ruled=False),
        _shape_key(squares.values(), grid, len(squares) < grid.size),
    )
    drawn = board(layout, grid.names, squares, title_of(node.name.word))
    return row([drawn, key(legend, 130)], 12, WIDTH, is_centred=True)


def groups(parts: Components, constant: n.Let) -> Figure:
    """The cells that a constant names, or the first few shapes if it lists groups of cells."""
    game, title = parts.game, title_of(constant.name.word)
    type = game.meanings[constant.name].type
    is_nested = type.form == "many" and type.inner.form == "many"
    group = type.inner if is_nested else type
    kind = game.kinds.get(group.inner.name) if group.form == "many" else None
    if not kind or not isinstance(kind.node, n.Grid):
        return Figure()
    grid, value, mark = parts.grid(kind.name), parts.value(constant.name), Square(Look("", _SHAPE))
    if not is_nested:
        legend = [(swatch(Look("", _SHAPE), False), title)]
        return board(grid_layout(grid), grid.names, dict.fromkeys(value, mark), title, legend=legend)
    shapes: dict[tuple[tuple[int, int], ...], None] = {}
    for cells in filter(None, value):
        xs, ys = zip(*(grid.points[cell] for cell in cells), strict=True)
        shapes[tuple(sorted((x - min(xs), y - min(ys)) for x, y in zip(xs, ys, strict=True)))] = None
    found = []
    # The flat ones take the least room.
    for shape in sorted(shapes, key=lambda shape: (max(y for _, y in shape), shape[-1]))[:_MOST_GROUPS]:
        columns, rows = (max(line) + 1 for line in zip(*shape, strict=True))
        small = Grid(columns, rows, has_hexes=grid.has_hexes)
        squares = {y * columns + x: mark for x, y in shape}
        found.append(board(grid_layout(small, is_ruled=False), small.names, squares, title))
    more = [(Figure(), "there are other ways to make it")] * (len(shapes) > len(found))
    return (
        column([row(found, 14, WIDTH), key([*_shape_key([mark], grid, True), *more])], 4)
        if found
        else Figure()
    )


def _shape_key(squares: Iterable[Square], grid: Grid, has_gaps: bool) -> list[tuple[Figure, str]]:
    noun = "hex" if grid.has_hexes else "square"
    looks = sorted({square.look for square in squares if square.look}, key=lambda found: found.label)
    legend = [
        (swatch(found, False), f"{noun} {found.label}" if found.label else "part of the shape")
        for found in looks
    ]
    return legend + [(swatch(Look("", "#fbf9f2"), False), "not part of it")] * has_gaps


def board(
    layout: Layout,
    names: Sequence[str],
    squares: Mapping[int, Square],
    title: str,
    roads: Mapping[int, Road] | None = None,
    is_wordy: bool = False,
    legend: Sequence[tuple[Figure, str]] = (),
    meanings: Mapping[Look, str] | None = None,
) -> Figure:
    """`names` are those of the places, for a reader who cannot see it.

    Its key has the discs, by their `meanings` or else their names, and then the `legend`.
    """
    shown = {place: squares.get(place, Square()) for place in layout.places}
    is_wordy = is_wordy or any(square.is_wordy for square in shown.values())
    side = 60 if is_wordy else 36 if layout.form == "map" else 30 if layout.labels else 24
    initials = _initials(
        {s.look.label for s in shown.values() if s.look and s.is_disc}
        | {token.label for s in shown.values() for token in s.tokens}
    )

    def scaled(point: Point) -> dict[str, float]:
        return {"x": round(point[0] * side, 1), "y": round(point[1] * side, 1)}

    cells, links, told = [], [], []
    for place, square in shown.items():
        label = square.look.label if square.look else ""
        room = side - (10 if layout.form == "map" and is_wordy else 4)
        lettering = _lettering(initials[label] if square.look and square.is_disc else label, room)
        cells.append({"square": square, **scaled(layout.places[place]), **lettering})
        things = [*([label or "marked"] if square.look else []), *(t.label for t in square.tokens)]
        if things := things + square.told:
            told.append(f"{names[place]} {' with '.join(things)}")
    for link, road in (roads or {}).items():
        if course := layout.links.get(link):
            line = (road.is_barrier and course.across) or course.along
            signs = " · ".join(filter(None, ["" if road.is_built else road.figure, *road.signs]))
            links.append({"road": road, "signs": signs, "path": line, **scaled(course.handle)})
            if road.told or layout.form == "map":
                told.append(f"{road.name} {' with '.join(road.told)}".rstrip())
    more = [f"and {len(told) - _MOST_TOLD} more"] * (len(told) > _MOST_TOLD)
    left, top, width, height = (round(length * side) for length in layout.box)
    svg = fill(
        "rulebook/board.svg",
        layout=layout,
        cells=cells,
        roads=links,
        side=side,
        outline=_outline(layout, side),
        initials=initials,
        corner=(-left, -top),
    )
    drawn = Figure(
        width,
        height,
        Markup("".join(line.strip() for line in svg.splitlines())),
        f"{title}: {', '.join(told[:_MOST_TOLD] + more) or 'empty'}.",
    )
    discs = {s.look: None for s in shown.values() if s.look and s.is_disc and s.look.label}
    discs |= {token: None for square in shown.values() for token in square.tokens}
    entries = [
        (swatch(Look(initials[disc.label], disc.colour), True), (meanings or {}).get(disc, disc.label))
        for disc in discs
    ]
    entries = [(sign, meaning) for sign, meaning in entries if len(meaning) > 1]
    if any(s.is_changed for s in shown.values()) or any(r.is_changed for r in (roads or {}).values()):
        entries.append((boxed(Figure(), 7, "none", CHANGED, stroke_width=2), "changed"))
    return column([drawn, key([*entries, *legend], max(width, WIDTH - 24))], 4)


def swatch(found: Look, is_disc: bool) -> Figure:
    label = words(found.label, 8, ink=found.ink, is_bold=True, is_centred=True)
    return boxed(label, 1, found.colour, "#6b7078", (17, 17), rx=8.5 * is_disc).telling("")


def _outline(layout: Layout, side: int) -> str:
    """Of a place, about its centre."""
    half, tip = side // 2, side * HEX_SIDE
    if layout.form == "map":
        return f"M{half} 0A{half} {half} 0 0 1 {-half} 0A{half} {half} 0 0 1 {half} 0Z"
    east = (
        [(0, -tip), (half, -tip / 2), (half, tip / 2)]
        if layout.form == "hexes"
        else [(half, -half), (half, half)]
    )
    return path("L", *east, *((-x, -y) for x, y in east)) + "Z"


def _is_none(word: n.Expr) -> bool:
    return isinstance(word, n.Literal) and word.value is None


def _initials(labels: set[str]) -> dict[str, str]:
    """Short labels stay whole, and no two of the others are cut to the same letters."""
    found = {label: label for label in labels if len(label) <= 3}
    for number, label in enumerate(sorted(labels - found.keys()), 1):
        firsts = "".join(word[0] for word in label.split())[:3]
        tries = [firsts] * (len(firsts) > 1) + [label[0] + letter for letter in label[1:] if letter != " "]
        found[label] = next((short for short in tries if short not in found.values()), str(number))
    return found


def _lettering(label: str, room: int) -> dict[str, Sequence[str] | float]:
    """The lines of a label, and a size of type at which they fit a square."""
    lines = textwrap.wrap(
        label, max(8, min(14, max(map(len, label.split()), default=0))), max_lines=4, placeholder="…"
    )
    widest = max(map(len, lines), default=1)
    size = min(room * (0.42 if widest <= 2 else 0.3 if widest <= 3 else 0.21), room * 1.7 / widest)
    if len(label) == 1 and category(label) == "So":
        size = room * 0.7
    return {"lines": lines, "size": round(size, 1)}
