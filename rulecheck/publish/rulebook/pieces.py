"""Draws cards, dice and other pieces."""

from collections.abc import Iterator
from itertools import groupby

from markupsafe import Markup

from rulecheck.lowering.components import Components
from rulecheck.machine.expr import fixed_items
from rulecheck.machine.shapes import Value, none_of
from rulecheck.meaning.game import Symbol
from rulecheck.publish.rulebook.card_figures import figures_of
from rulecheck.publish.rulebook.figures import (
    INK,
    LINE,
    PAPER,
    QUIET,
    WIDTH,
    Figure,
    boxed,
    breadth,
    column,
    element,
    row,
    words,
)
from rulecheck.publish.text.faces import face_of
from rulecheck.publish.text.looks import Look, piece_look
from rulecheck.publish.text.variants import tell_value
from rulecheck.value_types import COMPASS, DIRECTION, Type

_PIPS = {1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568"}
"""Places in a square of nine."""
_EDGE, _BACK = "#6b7078", "#3d5a80"
_CARD, _DIE = (30, 40), 52
_LONGEST_CORNER = 6


def look(parts: Components, value: Value, type: Type) -> Look | None:
    """None for `none`."""
    if type.form == "optional" and value == none_of(type):
        return None
    if type.plain.form == "named" and value < len(parts.members(type.plain.name)):
        return piece_look(parts, type.plain.name, value)
    return Look(tell_value(parts, value, type), PAPER)


def chip(found: Look, size: float = 11) -> Figure:
    return boxed(words(found.label, size, WIDTH / 2, found.ink, is_centred=True), 3, found.colour, _EDGE)


def _label(found: Look, size: float, room: float) -> Figure:
    """The room grows for a long word, rather than break it."""
    longest = max((breadth(word, size) for word in found.label.split()), default=0)
    return words(found.label, size, min(max(room, longest + 1), 110), found.ink, True, True)


def card(parts: Components, kind: str, index: int) -> Figure:
    """A small one, with its name and the figures that it is known by."""
    face = face_of(parts, kind, index)
    title = _label(Look(face.title, face.look.colour), 12 if len(face.title) <= 3 else 9.5, 44)
    named = [" ".join(figure) for figure in figures_of(parts.game, kind, face)]
    # Above a name that is more than a symbol, a bare number would be taken for how many there are.
    is_misread = face.corner.isdecimal() and named and len(face.title) > 3 and face.corner not in face.title
    is_shown = len(face.corner) <= _LONGEST_CORNER and not is_misread
    corner = words(face.corner * is_shown, 10, ink=face.look.ink, is_bold=True)
    lines = [] if corner else named
    foot = words("\n".join(lines), 8.5, 70, face.look.ink, is_centred=True)
    width = max(title.width, corner.width, foot.width, _CARD[0] - 6)
    inner = column([Figure(width, corner.height, corner.svg), title, foot], 1, is_centred=True)
    figures = corner.told or ", ".join(lines)
    told = face.title + f" ({figures})" * bool(figures)
    return boxed(inner, 3, face.look.colour, _EDGE, _CARD).telling(told)


def pile(count: int, found: Look | None = None) -> Figure:
    """Face down, unless it has a look. With no pieces it is an empty place."""
    if not count:
        return boxed(Figure(), 0, "none", least=_CARD, stroke_dasharray="3 2").telling("empty")
    found = found or Look("", _BACK)
    top = boxed(words(str(count), 12, ink=found.ink, is_bold=True), 3, found.colour, LINE, _CARD)
    steps = range(min(count, 3) - 1, -1, -1)
    svg = Markup().join(top.at(2 * step, 2 * step) for step in steps)
    return Figure(top.width + 2 * steps[0], top.height + 2 * steps[0], svg, str(count))


def pieces(parts: Components, value: Value, type: Type) -> Iterator[Figure]:
    """A value, or each item of a collection. Copies are counted."""
    kind = parts.game.kinds.get(type.plain.name)
    if type.form == "many" and type.inner.form != "many" and value:
        for item, run in groupby(value):
            one, count = row(pieces(parts, item, type.inner)), len(list(run))
            yield row([one, words(f"\u00d7{count}", 11)], 1, is_centred=True) if count > 1 else one
    elif not kind or type.plain in (DIRECTION, COMPASS) or not (found := look(parts, value, type)):
        yield words(tell_value(parts, value, type), 13, WIDTH - 40, is_bold=True)
    else:
        yield card(parts, kind.name, value) if kind.is_cards else chip(found)


def die_faces(parts: Components, die: Symbol) -> Figure:
    values = fixed_items(parts.constant(die)) or ()
    has_pips = die.type.form == "number" and all(value in _PIPS for value in values)
    faces = []
    for value in values:
        found = look(parts, value, die.type) or Look("none", PAPER)
        face = _label(found, 18 if len(found.label) <= 3 else 8, _DIE - 6)
        if has_pips:
            places = (divmod(int(place), 3) for place in _PIPS[value])
            dots = (element("circle", cx=5 + 12 * x, cy=5 + 12 * y, r=4.5, fill=INK) for y, x in places)
            face = Figure(34, 34, Markup().join(dots), found.label)
        faces.append(boxed(face, 2, found.colour, _EDGE, (_DIE, _DIE), rx=8))
    return row(faces, 3, WIDTH, joiner=", ")


def key(entries: list[tuple[Figure, str]], room: float = WIDTH) -> Figure:
    """Each sign beside its meaning."""
    lines = (
        row([sign, words(meaning, 10.5, room - sign.width - 4, QUIET)], 4, is_centred=True)
        for sign, meaning in entries
    )
    found = row(lines, 10, room, is_centred=True, joiner=", ")
    return found.telling(f"Key: {found.told}.") if found else found
