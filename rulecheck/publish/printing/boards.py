"""Draws each board, large enough to play on, over as few pages as that takes."""

import re
from dataclasses import dataclass
from math import ceil

from rulecheck.lowering.components import Components
from rulecheck.machine.shapes import Value, none_of
from rulecheck.publish.drawing.boards import layout_of, link_figures
from rulecheck.publish.drawing.layouts import Box, Layout
from rulecheck.publish.printing.orders import Paper
from rulecheck.publish.printing.stores import board_under, changing, terrain
from rulecheck.publish.printing.typesetting import Data
from rulecheck.publish.text.attributes import tell_attribute
from rulecheck.publish.text.looks import PLAIN, Look, piece_look
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.publish.text.variants import tell_setting, tell_value
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER, Type

_MARGIN, _CAPTION = 10, 8
"""In millimetres, as are the widths of a place below."""
_NARROWEST = {"squares": 16, "hexes": 16, "map": 30}
_NARROWEST_STOP = 13
"""On a map where nothing stands in the places."""
_WIDEST = 36


@dataclass(frozen=True)
class Board:
    name: str
    caption: str
    box: Box
    narrowest: float
    drawing: Data


def boards_of(tables: list[Components]) -> list[Board]:
    """One for each way that a board looks, with any number of players."""
    game, found = tables[0].game, []
    names = [name for name, kind in game.kinds.items() if kind.is_board]
    for name in names:
        looks: list[tuple[Data, list[Components]]] = []
        for parts in tables:
            drawing = _drawing(parts, name)
            if looks and looks[-1][0] == drawing:
                looks[-1][1].append(parts)
            else:
                looks.append((drawing, [parts]))
        for drawing, seatings in looks:
            parts, layout = seatings[-1], layout_of(seatings[-1], name)
            counts = tell_setting(game, "players", [each.machine.players for each in seatings])
            about = [f"{title_of(name)} board"] * (len(names) > 1) + [f"for {counts}"] * (len(looks) > 1)
            on_it = [table for _, table in changing(parts) if board_under(game, table)[0] == name]
            is_stood_on = any(board_under(game, table)[1] == name for table in on_it)
            narrowest = _NARROWEST[layout.form] if is_stood_on or layout.form != "map" else _NARROWEST_STOP
            is_shared = layout.form == "map" or not any(a.type == PLAYER for t in on_it for a in t.axes)
            seats = [piece_look(parts, "Player", seat).label for seat in range(parts.machine.players)]
            for owner in [""] if is_shared else seats:
                caption = " · ".join(filter(None, [game.title, *about, owner, *_key(parts, name, layout)]))
                found.append(Board(name, caption, layout.box, narrowest, drawing))
    return found


def place_widths(boards: list[Board], paper: Paper) -> dict[str, float]:
    """In millimetres. It is the same for any number of players, so that one set of tokens fits."""
    widths: dict[str, float] = {}
    for board in boards:
        plans = [(_pages(board, board.narrowest, room), room) for room in _rooms(paper)]
        fewest = min(across * down for (across, down), _ in plans)
        widest = max(
            min(across * room[0] / board.box.width, down * room[1] / board.box.height)
            for (across, down), room in plans
            if across * down == fewest
        )
        widths[board.name] = min(widths.get(board.name, _WIDEST), widest // 0.1 / 10)
    return widths


def board_pages(boards: list[Board], paper: Paper) -> Data:
    widths, laid = place_widths(boards, paper), []
    for board in boards:
        plans = [_pages(board, widths[board.name], room) for room in _rooms(paper)]
        across, down = min(plans, key=lambda plan: plan[0] * plan[1])
        plan = {"across": across, "down": down, "turned": (across, down) != plans[0]}
        laid.append(board.drawing | plan | {"caption": board.caption, "unit": widths[board.name]})
    return {"margin": _MARGIN, "boards": laid}


def _rooms(paper: Paper) -> list[tuple[float, float]]:
    """What a page has for a board, upright and on its side."""
    return [(w - 2 * _MARGIN, h - 2 * _MARGIN - _CAPTION) for w, h in (paper.size, paper.size[::-1])]


def _pages(board: Board, unit: float, room: tuple[float, float]) -> tuple[int, int]:
    return ceil(board.box.width * unit / room[0] - 1e-6), ceil(board.box.height * unit / room[1] - 1e-6)


def _drawing(parts: Components, name: str) -> Data:
    layout, links = layout_of(parts, name), parts.game.links_of(name)
    is_map, fixed = layout.form == "map", terrain(parts, name)
    places = []
    for place, centre in layout.places.items():
        looks = [_look(parts, values[place], table.type, table.name) for table, values in fixed]
        looks = (
            [piece_look(parts, name, place), *_attributes(parts, name, place), *looks] if is_map else looks
        )
        shown = list(filter(None, looks))
        ground = _ground(shown)
        words = "\n".join(look.label for look in shown[is_map:])
        places.append({"at": centre, "colour": ground.colour, "ink": ground.ink, "words": words})
    lines = []
    if is_map and links:
        parts.members(links)
        _, figures = link_figures(parts, links)
        for link, course in layout.links.items():
            colour = _ground([piece_look(parts, links, link), *_attributes(parts, links, link)])
            figure = str(figures[link]) if figures else ""
            line = {"curve": _points(course.along), "at": course.handle, "figure": figure}
            lines.append(line | {"colour": "" if colour.colour == PLAIN else colour.colour})
    seams = [_points(seam) for seam in layout.seams.split("M")[1:]]
    shapes = {"form": layout.form, "box": layout.box, "labels": layout.labels}
    return shapes | {"places": places, "links": lines, "seams": seams}


def _key(parts: Components, name: str, layout: Layout) -> list[str]:
    numbers = [words_of(table.name) for table, _ in terrain(parts, name) if table.type.plain.form == "number"]
    links = parts.game.links_of(name)
    word = link_figures(parts, links)[0] if links and layout.form == "map" else ""
    on_places = f"numbers in places: {', '.join(numbers)}" * bool(numbers)
    return [on_places, f"numbers on links: {words_of(word)}" * bool(word), layout.note]


def _attributes(parts: Components, kind: str, index: int) -> list[Look]:
    """Those of a map's place or link that say more than where it lies."""
    about, found = parts.game.kinds[kind], []
    assert isinstance(about.node, n.Members)
    for word in (each.name.word for each in about.node.attributes if each.name.word not in ("x", "y")):
        type, value = about.attributes[word], parts.attribute(kind, word)[index]
        if type.plain.name in parts.game.kinds and parts.game.kinds[type.plain.name].is_board:
            continue
        if type.plain.form in ("number", "many"):
            is_blank = value == () or (type.form == "optional" and value == none_of(type))
            told = "" if is_blank else f"{title_of(word)}: {tell_attribute(parts, kind, word, value)}"
            found += [Look(told, PLAIN)] * bool(told)
        elif look := _look(parts, value, type, word):
            found.append(look)
    return found


def _look(parts: Components, value: Value, type: Type, name: str) -> Look | None:
    if value == none_of(type) if type.form == "optional" else type.form != "named" and not value:
        return None
    if type.plain.form == "named" and value < len(parts.members(type.plain.name)):
        return piece_look(parts, type.plain.name, value)
    return Look(title_of(name) if type.plain == BOOL else tell_value(parts, value, type), PLAIN)


def _ground(looks: list[Look]) -> Look:
    return next((look for look in looks if look.colour != PLAIN), Look("", PLAIN))


def _points(path: str) -> list[tuple[float, float]]:
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", path)]
    return list(zip(numbers[::2], numbers[1::2], strict=True))
