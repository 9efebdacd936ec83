"""Functions of cells and directions."""

from rulecheck.built_ins.record import BuiltIn, Expansion, Typing, taking
from rulecheck.machine.build import const, lookup, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.shapes import loosest, none_of, scalar
from rulecheck.value_types import DIRECTION, NUMBER, Type, many, optional


def _turning(name: str, quarters: int, english: str) -> BuiltIn:
    def expand(call: Expansion) -> Expr:
        return lookup([(way + quarters) % 4 for way in range(4)], call.value(0))

    return BuiltIn(f"{name}(x)", taking(DIRECTION, gives=DIRECTION), expand, english)


def _cell_and_direction(call: Typing) -> Type:
    cell = call.cell(0)
    call.expect(1, DIRECTION)
    return cell


def _way(call: Expansion) -> Expr:
    return make("add", make("mul", call.value(0), const(4)), call.value(1))


def _step(call: Expansion) -> Expr:
    cells = [none_of(call.result) if cell is None else cell for cell in call.board(0).neighbours]
    return lookup(cells, _way(call), loosest(call.result))


def _ray(call: Expansion) -> Expr:
    call.require_few_cells(call.board(0).cells_in_rays(), "the rays of this grid")
    return lookup(call.board(0).rays(), _way(call))


def _grid_and_length(call: Typing) -> Type:
    cell = call.grid(0)
    call.expect(1, NUMBER)
    return many(many(cell))


def _lines(call: Expansion) -> Expr:
    board, length = call.board(0), call.at_least(1, call.value(1), 1, "the length")
    too_long, lengths = max(board.columns, board.rows) + 1, scalar(length.shape)
    cells = sum(board.cells_in_lines(k) for k in range(too_long) if lengths.holds(k))
    call.require_few_cells(cells, "the lines that this could give")
    lines = [board.lines(k) if lengths.holds(k) else () for k in range(too_long + 1)]
    return lookup(lines, make("min", length, const(too_long)))


BUILT_INS = [
    _turning("left", 3, "the direction to the left of {}"),
    _turning("right", 1, "the direction to the right of {}"),
    _turning("opposite", 2, "the opposite of {}"),
    BuiltIn("step(cell, direction)", lambda call: optional(_cell_and_direction(call)), _step, None),
    BuiltIn("ray(cell, direction)", lambda call: many(_cell_and_direction(call)), _ray, None),
    BuiltIn("lines(Grid, 3)", _grid_and_length, _lines, None),
]
