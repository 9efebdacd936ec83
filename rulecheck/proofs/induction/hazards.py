"""The conditions under which reading an expression faults."""

from collections.abc import Iterator

from rulecheck.machine import build
from rulecheck.machine.build import ONE, ZERO, const, make, negate
from rulecheck.machine.expr import Expr, Let, Logic, Loop, Reach, Run, Select, Within, only_item
from rulecheck.machine.shapes import Scalar, scalar


def hazards(expr: Expr) -> Iterator[tuple[int, Expr]]:
    """For each way that it can fault, the site and the condition, with just the tests and loops before it."""
    if not expr.can_fault or isinstance(expr, Run | Reach):
        return
    if isinstance(expr, Let | Loop):
        variable, source, body = expr.args
        yield from hazards(source)
        for site, hazard in hazards(body):
            op: build.Plain = "let" if isinstance(expr, Let) else "any"
            yield site, make(op, variable, source, hazard) if variable in hazard.free else hazard
    elif isinstance(expr, Logic):
        test, *sides = expr.args
        yield from hazards(test)
        for side, way in zip(
            sides, [negate(test)] if expr.op == "or" else [test, negate(test)], strict=False
        ):
            yield from ((site, make("and", way, hazard)) for site, hazard in hazards(side))
    else:
        yield from (hazard for arg in expr.args for hazard in hazards(arg))
        if isinstance(expr, Within):
            yield from ((expr.site, hazard) for hazard in _outside(expr.args[0], expr.allowed))
        elif isinstance(expr, Select):
            items = expr.args[0]
            size = make("size", items.args[1] if items.op == "gather" and only_item(items.args[2]) else items)
            yield expr.site, negate(make("eq", size, ONE) if expr.op == "only" else make("lt", ZERO, size))


def _outside(value: Expr, allowed: Scalar) -> Iterator[Expr]:
    shape = scalar(value.shape)
    if shape.none is not None and allowed.none is None:
        yield make("eq", value, const(shape.none, shape))
    if shape.none is None and shape.low < allowed.low:
        yield make("lt", value, const(allowed.low))
    if shape.none is None and shape.high > allowed.high:
        yield make("lt", const(allowed.high), value)
