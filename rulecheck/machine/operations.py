"""The operations that read all of their operands and never fault: what each takes, gives and means.

Proofs rest on the bounds being safe. Each back end translates every operator, and is tested against
`evaluate`.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from rulecheck.machine import runtime
from rulecheck.machine.shapes import (
    NOTHING,
    TRUTH,
    Many,
    Scalar,
    Shape,
    Value,
    collection,
    join,
    join_all,
    scalar,
)

Arithmetic = Literal["add", "sub", "mul", "div", "mod", "min", "max"]
Comparison = Literal["eq", "lt", "le"]
Operator = Literal[
    Arithmetic,
    Comparison,
    "not",
    "list",
    "concat",
    "minus",
    "reverse",
    "size",
    "has",
    "same",
    "first",
    "rest",
    "most_groups",
]
Sort = Literal["number", "items", "any"]


@dataclass(frozen=True)
class Operation:
    operands: tuple[Sort, ...] | None
    """None for any number of any sort."""
    evaluate: Callable[..., Value]
    bounds: Callable[..., Shape]
    """The shape of the result, from those of the operands."""


def _on_numbers(evaluate: Callable[[Any, Any], Any], bounds: Callable[[Scalar, Scalar], Scalar]) -> Operation:
    return Operation(("number", "number"), evaluate, lambda a, b: bounds(scalar(a), scalar(b)))


def _monotone(evaluate: Callable[[Any, Any], Any]) -> Operation:
    """For an operation whose extremes lie at the extremes of its operands."""

    def bounds(a: Scalar, b: Scalar) -> Scalar:
        if a.low > a.high or b.low > b.high:
            return NOTHING
        results = [evaluate(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
        return Scalar(min(results), max(results))

    return _on_numbers(evaluate, bounds)


def _remainder(a: Scalar, b: Scalar) -> Scalar:
    if a.low > a.high or b.low > b.high:
        return NOTHING
    return a if a.low >= 0 and a.high < b.low else Scalar(0, b.high - 1)


def _equal(a: Scalar, b: Scalar) -> Scalar:
    may_meet = max(a.low, b.low) <= min(a.high, b.high) or (a.none is not None and a.none == b.none)
    return Scalar(int(may_meet and a.count == b.count == 1), int(may_meet))


def _below(a: Scalar, b: Scalar, gap: int) -> Scalar:
    surely, possibly = a.high + gap <= b.low, a.low + gap <= b.high
    return Scalar(int(surely and possibly), int(possibly))


def _on_items(count: int, evaluate: Callable[..., Value], bounds: Callable[..., Shape]) -> Operation:
    sort: Sort = "items"
    return Operation((sort,) * count, evaluate, lambda *shapes: bounds(*map(collection, shapes)))


def _listed(*shapes: Shape) -> Many:
    item, count = join_all(shapes), len(shapes)
    return Many(item, count, count, count, count < 2 and isinstance(item, Scalar))


def _joined(a: Many, b: Many) -> Many:
    sizes = a.fewest + b.fewest, a.most + b.most
    return Many(join(a.item, b.item), *sizes, a.copies + b.copies, weighs=a.weighs or b.weighs)


def _groups(items: Many, groups: Many) -> Scalar:
    return Scalar(0, items.most // max(1, collection(groups.item).fewest))


OPERATIONS: dict[Operator, Operation] = {
    "add": _monotone(operator.add),
    "sub": _monotone(operator.sub),
    "mul": _monotone(operator.mul),
    # The divisor of these two is at least 1.
    "div": _monotone(operator.floordiv),
    "mod": _on_numbers(operator.mod, _remainder),
    "min": _monotone(min),
    "max": _monotone(max),
    "eq": _on_numbers(operator.eq, _equal),
    "lt": _on_numbers(operator.lt, lambda a, b: _below(a, b, 1)),
    "le": _on_numbers(operator.le, lambda a, b: _below(a, b, 0)),
    "not": Operation(("number",), operator.not_, lambda a: Scalar(1 - scalar(a).high, 1 - scalar(a).low)),
    "list": Operation(None, lambda *items: items, _listed),
    "concat": _on_items(2, operator.add, _joined),
    "minus": _on_items(
        2, runtime.minus, lambda a, b: replace(a, fewest=max(0, a.fewest - b.most), weighs=None)
    ),
    "reverse": _on_items(1, lambda items: items[::-1], lambda a: replace(a, ascending=False)),
    "size": _on_items(1, len, lambda a: Scalar(a.fewest, a.most)),
    "has": Operation(
        ("items", "any"),
        lambda items, item: runtime.unordered(item) in runtime.unordered(items),
        lambda *_: TRUTH,
    ),
    "same": _on_items(2, lambda a, b: runtime.unordered(a) == runtime.unordered(b), lambda *_: TRUTH),
    # The operand of these two is not empty.
    "first": _on_items(1, lambda items: items[0], lambda a: a.item),
    "rest": _on_items(
        1,
        lambda items: items[1:],
        lambda a: replace(a, fewest=max(0, a.fewest - 1), most=max(0, a.most - 1), weighs=None),
    ),
    # The groups are a constant.
    "most_groups": _on_items(2, runtime.most_groups, _groups),
}
