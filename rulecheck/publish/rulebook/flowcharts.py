"""Draws a chart of the flow of play: boxes joined by arrows, inside frames for loops and tests."""

from dataclasses import dataclass, field

from markupsafe import Markup

from rulecheck.publish.rulebook.figures import (
    LINE,
    PANEL,
    PAPER,
    QUIET,
    WIDTH,
    Figure,
    boxed,
    column,
    element,
    row,
    words,
)
from rulecheck.publish.rulebook.pieces import key

_FILLS = {"choice": "#e1ecfb", "fork": "#e1ecfb", "chance": "#fdf0d2"}
_ARROW = Figure(8, 9, element("path", d="M3 0h2v4h3L4 9L0 4h3Z", fill=QUIET))
_PAD, _NARROWEST_WAY = 5, 88
_FEWEST, _TALLEST = 5, 520


@dataclass
class Shape:
    kind: str
    """`step`, `choice`, `chance` or `end` for a box; `loop`, `rule` or `test` for a frame.

    A menu is a `fork` and any other parting of ways is `branches`. Each has a `way` for each.
    """
    label: Markup
    inner: list["Shape"] = field(default_factory=list)

    @property
    def size(self) -> int:
        return 1 + sum(shape.size for shape in self.inner)

    def has(self, *kinds: str) -> bool:
        return self.kind in kinds or any(shape.has(*kinds) for shape in self.inner)


def flowchart(shapes: list[Shape], tallest: float = _TALLEST) -> Figure:
    """Nothing, if it is too small to add to the steps or too large to take in at a glance."""
    drawn = _flow(shapes, WIDTH)
    if sum(shape.size for shape in shapes) < _FEWEST or drawn.height > tallest:
        return Figure()
    meanings = {("choice", "fork"): "a player decides", ("chance",): "chance decides"}
    signs = [
        (boxed(Figure(), 6, _FILLS[kinds[0]]), meaning)
        for kinds, meaning in meanings.items()
        if any(shape.has(*kinds) for shape in shapes)
    ]
    return column(
        [
            drawn.telling(f"The flow of play: {drawn.told}."),
            key([*signs, (Figure(), "(minor steps are left out)")]),
        ],
        5,
        is_centred=True,
    )


def _flow(shapes: list[Shape], room: float) -> Figure:
    parts = [part for shape in shapes for part in (_ARROW, _drawn(shape, room))][1:]
    return column(parts, 1, is_centred=True, joiner="; ")


def _drawn(shape: Shape, room: float) -> Figure:
    inside = max(room - 2 * _PAD, _NARROWEST_WAY / 2)
    is_heading = shape.kind in ("loop", "rule", "way", "end")
    label = words(shape.label.striptags().removesuffix("."), 11, inside, is_bold=is_heading, is_centred=True)
    if shape.kind in ("fork", "branches"):
        abreast = max(1, min(len(shape.inner), int(room // _NARROWEST_WAY)))
        ways = (_drawn(way, (room + 4) / abreast - 4.01) for way in shape.inner)
        head = boxed(label, 4, _FILLS.get(shape.kind, PAPER))
        return column([head, _ARROW, row(ways, 4, room, joiner="; ")], 1, is_centred=True, joiner=": ")
    if not shape.inner and shape.kind != "way":
        return boxed(label, 4, _FILLS.get(shape.kind, PAPER), rx=10 if shape.kind == "end" else 3)
    framed = column([label, _flow(shape.inner, inside)], 4, is_centred=True, joiner=": ")
    return boxed(
        framed,
        _PAD,
        PANEL if shape.kind == "rule" else PAPER,
        QUIET if shape.kind in ("loop", "test") else LINE,
        (room, 0),
        stroke_dasharray="4 3" * (shape.kind == "test"),
    )
