"""The shapes of the nodes that are not plain operations. Proofs rest on these being safe."""

from dataclasses import replace
from math import comb
from typing import assert_never

from rulecheck.machine.expr import Call, Connective, Const, Expr, Folding, Var, only_item
from rulecheck.machine.operations import OPERATIONS
from rulecheck.machine.shapes import LARGEST, NOTHING, TRUTH, Many, Scalar, Shape, collection, join, scalar
from rulecheck.machine.storage import Zone


def of_within(given: Scalar, allowed: Scalar) -> Scalar:
    none = given.none if given.none == allowed.none else None
    low, high = max(given.low, allowed.low), min(given.high, allowed.high)
    # Where it always faults, no result is ever read, so any shape will do.
    return Scalar(low, high, none) if low <= high or none is not None else Scalar(allowed.low, allowed.low)


def of_logic(op: Connective, args: tuple[Expr, ...]) -> Shape:
    if op == "if":
        return join(args[1].shape, args[2].shape)
    if not scalar(args[1].shape).count:
        # The second side always faults, so any value comes from the first alone.
        return args[0].shape
    return OPERATIONS["min" if op == "and" else "max"].bounds(args[0].shape, args[1].shape)


def of_loop(op: Folding, variable: Expr, items: Expr, body: Expr) -> Shape:
    match op:
        case "any":
            return Scalar(0, 0) if scalar(body.shape).high == 0 else TRUTH
        case "sum":
            return _total(variable, collection(items.shape), body)
        case "gather":
            return _gathered(variable, collection(items.shape), body)
    assert_never(op)


def of_range(low: Scalar, high: Scalar) -> Many:
    most = max(0, high.high - low.low + 1)
    return Many(
        Scalar(low.low, high.high) if most else NOTHING, max(0, high.low - low.high + 1), most, 1, True
    )


def of_bag(zone: Zone, rows: int) -> Many:
    # Cards are shared out among the rows, whereas each row may hold its fill of other pieces.
    shared = 1 if zone.shares_cards else rows
    most = min(zone.capacity * rows, sum(zone.copies) * shared)
    return Many(zone.piece.shape, 0, most, max(zone.copies, default=0) * shared, ascending=True)


def of_subsets(source: Many, fewest: int, most: int) -> Many:
    most = min(most, source.most)
    if fewest > most:
        return Many(NOTHING, 0, 0, 0)
    kinds = source.item.count if isinstance(source.item, Scalar) else source.most
    count = 0
    for size in range(fewest, most + 1):
        count += min(comb(source.most, size), comb(max(kinds, 1) + size - 1, size))
        if count > LARGEST:
            count = 2**source.most
            break
    item = Many(source.item, fewest, most, min(source.copies, most), isinstance(source.item, Scalar))
    return Many(item, 0, count, 1)


def _total(variable: Expr, source: Many, body: Expr) -> Scalar:
    each = scalar(body.shape)
    low = min(each.low * source.fewest, each.low * source.most)
    high = max(each.high * source.fewest, each.high * source.most)
    if body.op == "lookup" and body.args[0] is variable and source.weighs and source.weighs[0] == body.values:
        low = max(low, source.weighs[1])
    return Scalar(low, max(low, high))


def _gathered(variable: Expr, source: Many, body: Expr) -> Many:
    each = collection(body.shape)
    fewest, most = source.fewest * each.fewest, source.most * each.most
    kept = body.args[1] if body.op == "if" and collection(body.args[2].shape).most == 0 else body
    if only_item(kept) is variable:
        return replace(source, fewest=fewest, weighs=None)
    is_told_apart = each.copies and isinstance(variable.shape, Scalar) and _tells(body, variable)
    return Many(each.item, fewest, most, (source.copies if is_told_apart else source.most) * each.copies)


def _tells(items: Expr, variable: Expr) -> bool:
    """Whether no item can come from two values of the variable."""
    while items.op in ("gather", "let") or (items.op == "if" and collection(items.args[2].shape).most == 0):
        items = items.args[1 if items.op == "if" else 2]
    item = only_item(items)
    return item is not None and item is not variable and variable in digits_of(item)


def digits_of(number: Expr) -> dict[Expr, tuple[int, int | None, int]]:
    """The variables that `build.packed` made it of: each is `number // unit % radix + offset`."""
    match number:
        case Var(shape=Scalar(none=None)):
            return {number: (1, None, 0)}
        case Call(op="sub", args=(Var(shape=Scalar(none=None)) as variable, Const(value=offset))):
            return {variable: (1, None, offset)}
        case Call(op="mul", args=(high, Const(value=radix))) if radix > 0:
            return {v: (unit * radix, own, offset) for v, (unit, own, offset) in digits_of(high).items()}
        case Call(op="add", args=(Call(op="mul", args=(_, Const(value=radix))) as high, low)) if scalar(
            low.shape
        ).fits(Scalar(0, radix - 1)):
            lows = {
                v: (u, radix, offset)
                for v, (u, own, offset) in digits_of(low).items()
                if (u, own) == (1, None)
            }
            return digits_of(high) | lows
    return {}
