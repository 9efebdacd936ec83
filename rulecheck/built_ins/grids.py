"""Functions of cells and directions."""

from rulecheck.built_ins.record import BuiltIn, Expansion, Typing
from rulecheck.machine.build import const, lookup, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.grids import CLOCKWISE, WAYS
from rulecheck.machine.shapes import loosest, none_of, scalar
from rulecheck.value_types import DIRECTION, NUMBER, Type, many, optional


def _turning(name: str, quarters: int, english: str) -> BuiltIn:
    def expand(call: Expansion) -> Expr:
        ways = WAYS[: 4 if call.result == DIRECTION else 8]
        return lookup([way // 4 * 4 + (way + quarters) % 4 for way in ways], call.value(0))

    return BuiltIn(f"{name}(x)", lambda call: call.direction(0), expand, english)


def _cell_and_direction(call: Typing) -> Type:
    cell = call.cell(0)
    call.direction(1)
    return cell


def _heading(call: Expansion) -> tuple[int, Expr]:
    """How many ways a table needs for each cell, and the index into it."""
    grid, cell, way = call.grid(0), call.value(0), call.value(1)
    if grid.has_hexes:
        way = call.among(1, way, grid.ways, "on hexes, this direction")
    count = 4 if scalar(way.shape).high < 4 else 8
    return count, make("add", make("mul", cell, const(count)), way)


def _step(call: Expansion) -> Expr:
    grid, (count, index) = call.grid(0), _heading(call)
    cells = (grid.step(cell, way) for cell in range(grid.size) for way in range(count))
    return lookup(
        [none_of(call.result) if cell is None else cell for cell in cells], index, loosest(call.result)
    )


def _ray(call: Expansion) -> Expr:
    grid, (count, index) = call.grid(0), _heading(call)
    call.require_few_cells(grid.cells_in_rays(count), "the rays of this grid")
    return lookup(grid.rays(count), index)


def _grid_and_length(call: Typing) -> Type:
    cell = call.grid(0)
    call.expect(1, NUMBER)
    return many(many(cell))


def _lines(call: Expansion) -> Expr:
    grid, length = call.grid(0), call.at_least(1, call.value(1), 1, "the length")
    too_long, lengths = grid.longest_line + 1, scalar(length.shape)
    cells = sum(grid.cells_in_lines(k) for k in range(too_long) if lengths.holds(k))
    call.require_few_cells(cells, "the lines that this could give")
    lines = [grid.lines(k) if lengths.holds(k) else () for k in range(too_long + 1)]
    return lookup(lines, make("min", length, const(too_long)))


def _grid_and_direction(call: Typing) -> Type:
    cell = call.grid(0)
    call.direction(1)
    return many(cell)


def _edge(call: Expansion) -> Expr:
    sides = call.grid(0).sides
    return lookup(
        [sides.get(way, ()) for way in WAYS], call.among(1, call.value(1), tuple(sides), "this side")
    )


def _only_grid(call: Typing) -> Type:
    call.grid(0)
    return many(call.compass())


def _rotating(name: str, notches: int, english: str) -> BuiltIn:
    def signature(call: Typing) -> Type:
        call.direction(0)
        call.grid(1)
        return call.compass()

    def expand(call: Expansion) -> Expr:
        ring = [way for way in CLOCKWISE if way in call.grid(1).ways]
        onward = {way: ring[(place + notches) % len(ring)] for place, way in enumerate(ring)}
        way = call.among(0, call.value(0), tuple(ring), "on this grid, the direction")
        return lookup([onward.get(way, ring[0]) for way in WAYS], way)

    return BuiltIn(f"{name}(direction, Grid)", signature, expand, english)


BUILT_INS = [
    _rotating("clockwise", 1, "the next direction clockwise from {}"),
    _rotating("anticlockwise", -1, "the next direction anticlockwise from {}"),
    _turning("left", 3, "the direction to the left of {}"),
    _turning("right", 1, "the direction to the right of {}"),
    _turning("opposite", 2, "the opposite of {}"),
    BuiltIn("step(cell, direction)", lambda call: optional(_cell_and_direction(call)), _step, None),
    BuiltIn("ray(cell, direction)", lambda call: many(_cell_and_direction(call)), _ray, None),
    BuiltIn("lines(Grid, 3)", _grid_and_length, _lines, None),
    BuiltIn("edge(Grid, direction)", _grid_and_direction, _edge, None),
    BuiltIn("directions(Grid)", _only_grid, lambda call: const(call.grid(0).ways), None),
]
