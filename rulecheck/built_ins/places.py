"""Functions of the places of any board, and of the links between them."""

from rulecheck.built_ins.record import BuiltIn, Expansion, Typing
from rulecheck.machine import build
from rulecheck.machine.boards import Board
from rulecheck.machine.build import const, lookup, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.grids import Grid
from rulecheck.machine.shapes import loosest, none_of
from rulecheck.value_types import NUMBER, Type, many, optional


def _two_places(call: Typing) -> Type:
    call.expect(1, place := call.place(0))
    return place


def _by_pair(call: Expansion, board: Board, found: dict[tuple[int, int], int]) -> Expr:
    places, missing = range(board.size), none_of(call.result)
    index = make("add", make("mul", call.value(0), const(board.size)), call.value(1))
    return lookup([found.get((a, b), missing) for a in places for b in places], index, loosest(call.result))


def _distance(call: Expansion) -> Expr:
    board = call.board(0)
    if not isinstance(board, Grid):
        call.require_few_cells(board.size**2, "the pairs of places on this map")
        found = {(a, b): steps for a in range(board.size) for b, steps in board.distances(a).items()}
        return _by_pair(call, board, found)
    # On a grid only the gap matters, which keeps the table short.
    width, height = 2 * board.columns - 1, 2 * board.rows - 1
    table = [board.distance(x - width // 2, y - height // 2) for y in range(height) for x in range(width)]
    spots = [y * width + x for x, y in board.points]
    return build.named(
        lookup(spots, call.value(0)),
        lambda start: lookup(
            table, make("add", make("sub", lookup(spots, call.value(1)), start), const(len(table) // 2))
        ),
    )


def _link(call: Expansion) -> Expr:
    board = call.board(0)
    call.require_few_cells(board.size**2, "the pairs of places on this board")
    numbered = reversed(list(enumerate(board.links)))
    return _by_pair(call, board, {pair: number for number, (a, b) in numbered for pair in ((a, b), (b, a))})


BUILT_INS = [
    BuiltIn(
        "neighbours(place)",
        lambda call: many(call.place(0)),
        lambda call: lookup(call.board(0).neighbours, call.value(0)),
        None,
    ),
    BuiltIn(
        "distance(place, other)",
        lambda call: optional(NUMBER) if call.is_map(_two_places(call)) else NUMBER,
        _distance,
        "the distance from {} to {}",
    ),
    BuiltIn(
        "link(place, other)",
        lambda call: optional(call.links_of(_two_places(call))),
        _link,
        None,
    ),
    BuiltIn(
        "links(place)",
        lambda call: many(call.links_of(call.place(0))),
        lambda call: lookup(call.board(0).links_at, call.value(0)),
        None,
    ),
]
