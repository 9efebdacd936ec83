"""Draws pieces as HTML, and dice, boards and patterns as SVG."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from markupsafe import Markup

from rulecheck.lowering.components import Components
from rulecheck.machine.expr import fixed_items
from rulecheck.machine.grids import cell_name
from rulecheck.machine.shapes import Value, none_of
from rulecheck.meaning.expressions import picture_words
from rulecheck.meaning.game import Symbol
from rulecheck.publish.text.looks import Look, look_of
from rulecheck.publish.text.markup import fill, text
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.variants import tell_value
from rulecheck.syntax import nodes as n
from rulecheck.value_types import DIRECTION, PLAYER, Type

_BLANK = "#ffffff"
_PIPS = {1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568"}
"""Places in a square of nine."""
_SHAPE, _SPECIAL = "#3d5a80", "#f2c14e"


@dataclass
class Square:
    look: Look | None = None
    is_disc: bool = False
    tokens: list[Look] = field(default_factory=list)
    signs: list[str] = field(default_factory=list)
    is_changed: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.look or self.tokens or self.signs)

    @property
    def is_wordy(self) -> bool:
        return self.look is not None and not self.is_disc and len(self.look.label) > 3


def look(parts: Components, value: Value, type: Type) -> Look | None:
    """None for `none`."""
    if type.form == "optional" and value == none_of(type):
        return None
    if type.plain.form == "named" and value < len(parts.members(type.plain.name)):
        return look_of(parts.machine.words, type.plain.name, value)
    return Look(tell_value(parts, value, type), _BLANK)


def chips(parts: Components, value: Value, type: Type) -> Markup:
    """A value, or each item of a collection, in its colour. Copies are counted."""
    if type.form == "many" and type.inner.form != "many" and value:
        runs = [(chips(parts, item, type.inner), len(list(run))) for item, run in groupby(value)]
        return Markup(" ").join(
            Markup('<span class="rb-copies">{} &times;{}</span>').format(*run) if run[1] > 1 else run[0]
            for run in runs
        )
    if type.plain.form == "named" and type.plain != DIRECTION and (found := look(parts, value, type)):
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
    return Square(look(parts, value, type), is_disc=type.plain == PLAYER)


def painted(parts: Components, state: Symbol, picture: n.Expr) -> Markup:
    """A `picture(...)`, which lies in the bottom left corner of its grid."""
    rows, grid = parts.game.pictures[picture], parts.grid(state.axes[0].name)
    squares = {
        (x, y): square_of(parts, none_of(state.type) if _is_none(word) else parts.value(word), state.type)
        for y, row in enumerate(reversed(rows))
        for x, word in enumerate(row)
        if not parts.game.meanings.get(word) or not parts.game.meanings[word].reads_state
    }
    return board(range(grid.columns), range(grid.rows), squares, words_of(state.name))


def pattern(node: n.Pattern) -> Markup:
    rows = [[word.word for word in row] for row in picture_words(node, node.rows)]
    letters = [letter for row in rows for letter in row if letter != "."]
    usual = max(letters, key=letters.count)
    is_lettered = len(set(letters)) > 1
    squares = {
        (x, y): Square(Look(letter * is_lettered, _SHAPE if letter == usual else _SPECIAL))
        for y, row in enumerate(reversed(rows))
        for x, letter in enumerate(row)
        if letter != "."
    }
    return board(range(len(rows[0])), range(len(rows)), squares, node.name.word, is_ruled=False)


def board(
    columns: range,
    rows: range,
    squares: Mapping[tuple[int, int], Square],
    title: str,
    is_ruled: bool = True,
    is_wordy: bool = False,
) -> Markup:
    """`is_ruled` adds the letters of the columns and the numbers of the rows."""
    is_wordy = is_wordy or any(square.is_wordy for square in squares.values())
    side, margin = 60 if is_wordy else 36 if is_ruled else 26, 18 if is_ruled else 1
    initials = _initials(
        {s.look.label for s in squares.values() if s.look and s.is_disc}
        | {token.label for s in squares.values() for token in s.tokens}
    )
    cells, told = [], []
    for y in reversed(rows):
        for x in columns:
            square = squares.get((x, y), Square())
            label = square.look.label if square.look else ""
            lettering = _lettering(initials[label] if square.look and square.is_disc else label, side - 4)
            place = {"x": margin + (x - columns.start) * side, "y": 1 + (rows[-1] - y) * side}
            cells.append({"square": square, **place, **lettering})
            if things := [*([label or "marked"] if square.look else []), *(t.label for t in square.tokens)]:
                told.append(f"{cell_name(x + 1, y + 1)} {' with '.join(things)}")
    return _line(
        fill(
            "rulebook/board.svg",
            cells=cells,
            side=side,
            margin=margin,
            initials=initials,
            width=margin + len(columns) * side + 1,
            height=margin + len(rows) * side + 1,
            letters=[cell_name(x + 1, 0)[:-1] for x in columns] if is_ruled else [],
            numbers=[y + 1 for y in reversed(rows)] if is_ruled else [],
            title=f"{title}: {', '.join(told[:120]) or 'empty'}",
        )
    )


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
    return {"lines": lines, "size": round(size, 1)}


def _line(svg: Markup) -> Markup:
    return Markup("".join(line.strip() for line in svg.splitlines()))
