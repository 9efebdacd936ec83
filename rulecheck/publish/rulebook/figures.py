"""Lays out SVG pictures from words and boxes. Each needs no style sheet, and says in words what it shows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from math import ceil, inf
from unicodedata import combining, east_asian_width

from markupsafe import Markup

from rulecheck.publish.text.markup import text

INK, QUIET, LINE, PAPER, PANEL, CHANGED = "#1f2328", "#555a63", "#b4b8c0", "#ffffff", "#f6f4ee", "#c2185b"
WIDTH = 344
"""What fits a phone, or one of two columns on paper."""
_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_LEADING = 1.22


@dataclass(frozen=True)
class Figure:
    width: float = 0
    height: float = 0
    svg: Markup = field(default_factory=Markup)
    told: str = ""

    def __bool__(self) -> bool:
        return self.height > 0

    def at(self, x: float, y: float) -> Markup:
        return element("g", self.svg, transform=f"translate({x:.1f} {y:.1f})") if x or y else self.svg

    def telling(self, told: str) -> "Figure":
        return replace(self, told=told)


def element(tag: str, inner: Markup | str = "", /, **attributes: object) -> Markup:
    pairs = (
        Markup(' {}="{}"').format(name.replace("_", "-"), round(value, 1) if type(value) is float else value)
        for name, value in attributes.items()
        if value != ""
    )
    return Markup("<{0}{1}>{2}</{0}>").format(tag, Markup().join(pairs), inner)


def breadth(line: str, size: float) -> float:
    """A generous guess, since the reader's font is not known."""
    return size * sum(map(_advance, line))


def _advance(letter: str) -> float:
    if combining(letter):
        return 0
    if east_asian_width(letter) in "WF" or letter in "MWmw…—":
        return 1
    return 0.32 if letter in " .,:;'!|()ijlftrI" else 0.74 if letter.isupper() or letter > "\u2100" else 0.6


def _wrapped(content: str, size: float, room: float) -> Iterator[str]:
    line = ""
    for word in content.split():
        if line and breadth(f"{line} {word}", size) > room:
            yield line
            line = ""
        line += " " * bool(line)
        for letter in word:
            if line and breadth(line + letter, size) > room:
                yield line
                line = ""
            line += letter
    yield from filter(None, [line])


def words(
    content: str,
    size: float = 12,
    room: float = inf,
    ink: str = INK,
    is_bold: bool = False,
    is_centred: bool = False,
) -> Figure:
    lines = [line for part in content.splitlines() for line in _wrapped(part, size, room)]
    width = max((breadth(line, size) for line in lines), default=0)
    rows = (
        element("text", text(line), x=width / 2 * is_centred, y=size * (_LEADING * at + 0.95))
        for at, line in enumerate(lines)
    )
    svg = element(
        "g",
        Markup().join(rows),
        font_size=size,
        fill=ink,
        font_weight="bold" * is_bold,
        text_anchor="middle" * is_centred,
    )
    return Figure(width, size * _LEADING * len(lines), svg, " ".join(content.split()))


def column(figures: Iterable[Figure], gap: float = 0, is_centred: bool = False, joiner: str = " ") -> Figure:
    shown = list(filter(None, figures))
    width, y, svg = max((figure.width for figure in shown), default=0), 0.0, Markup()
    for figure in shown:
        svg += figure.at((width - figure.width) / 2 * is_centred, y)
        y += figure.height + gap
    return Figure(width, y - gap * bool(shown), svg, joiner.join(f.told for f in shown if f.told))


def row(
    figures: Iterable[Figure], gap: float = 4, room: float = inf, is_centred: bool = False, joiner: str = " "
) -> Figure:
    """It goes on below when it runs out of room. `is_centred` is from top to bottom."""
    lines: list[list[Figure]] = [[]]
    for figure in filter(None, figures):
        if lines[-1] and sum(other.width + gap for other in lines[-1]) + figure.width > room:
            lines.append([])
        lines[-1].append(figure)

    def joined(line: list[Figure]) -> Figure:
        height, x, svg = max((figure.height for figure in line), default=0), 0.0, Markup()
        for figure in line:
            svg += figure.at(x, (height - figure.height) / 2 * is_centred)
            x += figure.width + gap
        return Figure(x - gap, height, svg, joiner.join(figure.told for figure in line if figure.told))

    return column(map(joined, lines), min(gap, 6), joiner=joiner)


def boxed(
    figure: Figure,
    pad: float = 6,
    fill: str = PAPER,
    stroke: str = LINE,
    least: tuple[float, float] = (0, 0),
    is_centred: bool = True,
    **style: object,
) -> Figure:
    width, height = max(least[0], figure.width + 2 * pad), max(least[1], figure.height + 2 * pad)
    size = {"x": 0.5, "y": 0.5, "width": width - 1, "height": height - 1}
    box = element("rect", **{"rx": 4} | size | style, fill=fill, stroke=stroke)
    x, y = ((width - figure.width) / 2, (height - figure.height) / 2) if is_centred else (pad, pad)
    return Figure(width, height, box + figure.at(x, y), figure.told)


def image(figure: Figure, name: str) -> Markup:
    """It carries its own SVG, which is put in a file when the page becomes Markdown."""
    if not figure:
        return Markup()
    # The ground keeps it legible on a dark page.
    figure = boxed(figure, 4, stroke="none")
    width, height = ceil(figure.width), ceil(figure.height)
    svg = element(
        "svg",
        figure.svg,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family=_FONTS,
    )
    name += "-wide" * (width > 2 * WIDTH)
    return Markup('<img alt="{}" data-name="{}" data-svg="{}">').format(text(figure.told), name, str(svg))
