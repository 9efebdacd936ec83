"""How a game's own boards are drawn."""

from rulecheck.lowering.components import Components
from rulecheck.machine.boards import Map
from rulecheck.publish.drawing.grids import grid_layout
from rulecheck.publish.drawing.layouts import Layout
from rulecheck.publish.drawing.maps import map_layout
from rulecheck.publish.text.looks import look_of
from rulecheck.value_types import NUMBER


def layout_of(parts: Components, name: str) -> Layout:
    if isinstance(board := parts.board(name), Map):
        places = range(len(parts.members(name)))
        return map_layout(board, tuple(look_of(parts.machine.words, name, at).label for at in places))
    return grid_layout(parts.grid(name))


def link_figures(parts: Components, links: str) -> tuple[str, tuple[int, ...]]:
    """The attribute that is printed on a map's links, such as their length: the first that is a number."""
    word = next((word for word, type in parts.game.kinds[links].attributes.items() if type == NUMBER), "")
    return word, parts.attribute(links, word) if word else ()
