"""Tells a loop over subsets to skip those so heavy that its body surely gives nothing.

A body that asks for a total of exactly 8 needs only the hundreds of subsets that stay within 8, not the
thousands that exist. The limit is found by assuming a heavier subset and normalising the body.
"""

from dataclasses import replace

from rulecheck.machine import build
from rulecheck.machine.expr import Expr, Loop, Subsets, WeightLimit
from rulecheck.machine.shapes import Scalar, collection

_LARGEST_SUBSET = 8


def skip_heavy_subsets(loop: Loop) -> Expr:
    subset, (_, items, body) = loop.variable, loop.args
    shape = collection(subset.shape)
    if (
        not isinstance(items, Subsets)
        or items.limit
        or not isinstance(shape.item, Scalar)
        or shape.most > _LARGEST_SUBSET
    ):
        return loop
    terms = [e.args[2] for e in body.walk() if e.op == "sum" and e.args[2].args[:1] == e.args[:1]]
    for weights in dict.fromkeys(term.values for term in terms if term.op == "lookup"):
        if min(weights) < 0 or not shape.item.fits(Scalar(0, len(weights) - 1)):
            continue
        low, high = 0, max(weights) * shape.most
        while low < high:
            middle = (low + high) // 2
            outcome = build.rewrite(body, {subset: build.var(replace(shape, weighs=(weights, middle + 1)))})
            low, high = (low, middle) if outcome in (build.ZERO, build.NO_ITEMS) else (middle + 1, high)
        if low < max(weights) * shape.most:
            source, fewest, most = items.args
            return build.make(
                loop.op, subset, build.subsets(source, fewest, most, WeightLimit(weights, low)), body
            )
    return loop
