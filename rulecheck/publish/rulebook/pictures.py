"""Draws pieces as HTML, and dice, boards and patterns as SVG."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from unicodedata import category

from markupsafe import Markup

from rulecheck.lowering.components import Components
from rulecheck.machine.expr import fixed_items
from rulecheck.machine.grids import Grid
from rulecheck.machine.shapes import Value, none_of
from rulecheck.meaning.game import Game, Symbol
from rulecheck.meaning.pictures import picture_words
from rulecheck.publish.drawing.grids import HEX_SIDE, grid_layout
from rulecheck.publish.drawing.layouts import Layout, Point, path
from rulecheck.publish.text.looks import Look, owner_of, piece_look
from rulecheck.publish.text.markup import fill, text
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.variants import tell_value
from rulecheck.syntax import nodes as n
from rulecheck.value_types import COMPASS, DIRECTION, PLAYER, Type

_BLANK = "#ffffff"
_PIPS = {1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568"}
"""Places in a square of nine."""
_SHAPE, _SPECIAL = "#3d5a80", "#f2c14e"
_MOST_TOLD = 120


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


def look(parts: Components, value: Value, type: Type) -> Look | None:
    """None for `none`."""
    if type.form == "optional" and value == none_of(type):
        return None
    if type.plain.form == "named" and value < len(parts.members(type.plain.name)):
        return piece_look(parts, type.plain.name, value)
    return Look(tell_value(parts, value, type), _BLANK)


def chips(parts: Components, value: Value, type: Type) -> Markup:
    """A value, or each item of a collection, in its colour. Copies are counted."""
    if type.form == "tuple":
        return Markup(", ").join(
            chips(parts, *part) for part in zip(type.unpacked(value), type.parts, strict=True)
        )
    if type.form == "many" and type.inner.form != "many" and value:
        runs = [(chips(parts, item, type.inner), len(list(run))) for item, run in groupby(value)]
        return Markup(" ").join(
            Markup('<span class="rb-copies">{} &times;{}</span>').format(*run) if run[1] > 1 else run[0]
            for run in runs
        )
    if (
        type.plain.form == "named"
        and type.plain not in (DIRECTION, COMPASS)
        and (found := look(parts, value, type))
    ):
        return chip(found)
    return text(tell_value(parts, value, type))


def chip(found: Look) -> Markup:
    style = text(f"background:{found.colour};color:{found.ink}")
    return Markup('<span class="rb-chip" style="{}">{}</span>').format(style, text(found.label))


def die_faces(parts: Components, die: Symbol) -> Markup:
    values, faces = fixed_items(parts.constant(die)) or (), []
    has_pips = die.type.form == "number" and all(value in _PIPS for value in values)
    for value in values:
        found = look(parts, value, die.type) or Look("none", _BLANK)
        pips = [divmod(int(place), 3) for place in _PIPS[value]] if has_pips else []
        faces.append({"look": found, "pips": pips, **_lettering(found.label, 56)})
    return _line(fill("rulebook/die.svg", faces=faces))


def square_of(parts: Components, value: Value, type: Type) -> Square:
    if type.form == "bool":
        return Square(Look("", _SHAPE) if value else None, is_disc=True)
    if type.form == "number" and not value:
        return Square()
    found = look(parts, value, type)
    is_owned = found and type.plain.form == "named" and owner_of(parts, type.plain.name, value) is not None
    is_short = found is not None and len(found.label) <= 3
    return Square(found, is_disc=type.plain == PLAYER or bool(is_owned and is_short))


def painted(parts: Components, state: Symbol, picture: n.Expr) -> Markup:
    """A `picture(...)`, which lies in the bottom left corner of its grid."""
    rows, grid = parts.game.pictures[picture][::-1], parts.grid(state.axes[0].name)
    if grid.is_hexagon:
        words = dict(zip(range(grid.size), chain(*rows), strict=False))
    else:
        points = enumerate(grid.points)
        words = {cell: rows[y][x] for cell, (x, y) in points if y < len(rows) and x < len(rows[y])}
    squares = {
        cell: square_of(parts, none_of(state.type) if _is_none(word) else parts.value(word), state.type)
        for cell, word in words.items()
        if not parts.game.meanings.get(word) or not parts.game.meanings[word].reads_state
    }
    return board(grid_layout(grid), grid.names, squares, words_of(state.name))


def pattern(game: Game, node: n.Pattern) -> Markup:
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
    return board(grid_layout(grid, is_ruled=False), grid.names, squares, node.name.word)


def board(
    layout: Layout,
    names: Sequence[str],
    squares: Mapping[int, Square],
    title: str,
    roads: Mapping[int, Road] | None = None,
    is_wordy: bool = False,
) -> Markup:
    """`names` are those of the places, for a reader who cannot see the picture."""
    shown = {place: squares.get(place, Square()) for place in layout.places}
    is_wordy = is_wordy or any(square.is_wordy for square in shown.values())
    side = 60 if is_wordy else 36 if layout.labels else 26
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
    return _line(
        fill(
            "rulebook/board.svg",
            layout=layout,
            cells=cells,
            roads=links,
            side=side,
            outline=_outline(layout, side),
            initials=initials,
            box=[round(length * side) for length in layout.box],
            title=f"{title}: {', '.join(told[:_MOST_TOLD] + more) or 'empty'}",
        )
    )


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


def _initials(labels: Iterable[str]) -> dict[str, str]:
    """Short labels stay whole."""
    return {label: label if len(label) <= 3 else label[:2] for label in labels}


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


def _line(svg: Markup) -> Markup:
    return Markup("".join(line.strip() for line in svg.splitlines()))
