"""Takes expressions apart: into the tests that they join, and into a stateless formula and its inputs."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import prod

from rulecheck.machine import build
from rulecheck.machine.expr import Binder, Expr, Let, Loop, Select, Var, Within
from rulecheck.machine.limits import is_metered
from rulecheck.machine.program import Forecast
from rulecheck.machine.shapes import Scalar, collection, scalar

_COST_OF_A_CALL = 100


def conjuncts(test: Expr) -> list[Expr]:
    """In the order in which they are read."""
    if test.op == "and":
        return [*conjuncts(test.args[0]), *conjuncts(test.args[1])]
    if test.op == "not" and test.args[0].op == "or":
        return [part for side in test.args[0].args for part in conjuncts(build.negate(side))]
    return [] if test is build.TRUE else [test]


def conjunction(tests: Sequence[Expr]) -> Expr:
    return build.balanced("and", tests, build.TRUE)


@lru_cache(maxsize=1 << 16)
def cost(expr: Expr) -> int:
    """Roughly how many nodes reading it visits, if every loop is as long as it can be."""
    if isinstance(expr, Binder) and not isinstance(expr, Let):
        laps = collection((expr if expr.op == "reach" else expr.args[1]).shape).most
        return cost(expr.args[1]) + max(1, laps) * (1 + cost(expr.args[2]))
    is_scanned = expr.op in ("has", "same", "minus", "concat", "most_groups", "bag", "subsets")
    longest = max(collection(part.shape).most for part in (expr, *expr.args)) if is_scanned else 0
    return 1 + longest + _COST_OF_A_CALL * (expr.op == "run") + sum(map(cost, expr.args))


@lru_cache(maxsize=1 << 16)
def may_take_long(expr: Expr) -> bool:
    """Whether it is unsafe to read where the rules would not, even if a fault is caught."""
    if expr.op in ("subsets", "most_groups") or is_metered(expr):
        return True
    if expr.op == "run" and (
        any(loop.runaway is not None for loop in expr.routine.spinning.values())
        or any(isinstance(action, Forecast) for action in expr.routine.actions)
        or any(may_take_long(root) for part in expr.routine.parts for root in part.expressions)
    ):
        return True
    return any(map(may_take_long, expr.args))


@lru_cache(maxsize=1 << 16)
def inputs(expr: Expr) -> tuple[Expr, ...] | None:
    """The variables and slots of which it is a function, if they are all numbers that can be read safely."""
    if expr.op in ("var", "load"):
        return (expr,) if isinstance(expr.shape, Scalar) and not expr.can_fault else None
    if expr.op in ("bag", "run"):
        return None
    found: dict[Expr, None] = {}
    for arg in expr.args:
        if (own := inputs(arg)) is None:
            return None
        found |= dict.fromkeys(own)
    if isinstance(expr, Binder):
        found.pop(expr.variable, None)
        if any(expr.variable in given.free for given in found):
            return None
    return tuple(found)


def combinations(given: Sequence[Expr]) -> int:
    return prod(scalar(each.shape).count for each in given)


def index_of(given: Sequence[Expr]) -> Expr:
    """The place of their values in `product` of the values of their shapes."""
    total = build.ZERO
    for each in given:
        shape = scalar(each.shape)
        place = build.make("sub", each, build.const(shape.low - (shape.none is not None)))
        if shape.none is not None:
            is_none = build.make("eq", each, build.const(shape.none, shape))
            place = build.make("if", is_none, build.ZERO, place)
        total = build.make("add", build.make("mul", total, build.const(shape.count)), place)
    return total


def outline(expr: Expr, given: Sequence[Expr]) -> Hashable:
    """Equal for two formulas that are the same function of their inputs, and fault alike."""
    names: dict[Expr, Hashable] = {each: (place, each.shape) for place, each in enumerate(given)}
    nodes: dict[Hashable, int] = {}

    def number(node: Expr) -> int:
        if node not in names:
            is_guard = isinstance(node, Within | Select)
            detail = (getattr(node, "allowed", None),) if is_guard else node.payload
            names[node] = (
                (node.op, len(names), node.shape)
                if node.op == "var"
                else (node.op, detail, *map(number, node.args))
            )
        return nodes.setdefault(names[node], len(nodes))

    number(expr)
    return tuple(nodes)


def replaced(expr: Expr, changes: Mapping[Expr, Expr]) -> Expr:
    """Any parts, by others that have the same values."""
    return changes[expr] if expr in changes else with_args(expr, lambda arg: replaced(arg, changes))


def with_args(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """A variable keeps its shape, so the operands may only become narrower."""
    first = 1 if isinstance(expr, Binder) else 0
    args = (*expr.args[:first], *map(change, expr.args[first:]))
    return (
        expr
        if all(new is old for new, old in zip(args, expr.args, strict=True))
        else build.rebuilt(expr, args)
    )


def parts_without(expr: Expr, variable: Var) -> Iterator[Expr]:
    """Its largest parts that are numbers and have the same value for every value of the variable."""

    def within(node: Expr, bound: frozenset[Expr]) -> Iterator[Expr]:
        if node.free.isdisjoint(bound) and isinstance(node.shape, Scalar):
            yield from () if node.is_const else (node,)
        else:
            for arg in node.args:
                yield from within(arg, bound | {node.variable} if isinstance(node, Binder) else bound)

    return within(expr, frozenset([variable]))


def filter_of(loop: Loop) -> tuple[Expr, Expr]:
    """What an item must meet to matter to the loop, and the body for one that does."""
    tests, body = [], loop.args[2]
    if loop.op == "any":
        return body, build.TRUE
    while body.op == "if" and body.args[2] in (build.ZERO, build.NO_ITEMS):
        tests.append(body.args[0])
        body = body.args[1]
    return conjunction(tests), body
