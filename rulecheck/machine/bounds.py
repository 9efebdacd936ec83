"""The shape of each operation's result, from the shapes of its operands. Proofs rest on these being safe."""

from dataclasses import replace
from math import comb
from typing import Any

from rulecheck.machine.expr import Expr, Op
from rulecheck.machine.shapes import (
    LARGEST,
    NOTHING,
    TRUTH,
    Many,
    Scalar,
    Shape,
    collection,
    join,
    join_all,
    scalar,
)
from rulecheck.machine.storage import Zone


def shape_for(op: Op, args: tuple[Expr, ...], data: Any) -> Shape:
    match op:
        case "load":
            table_shape: Shape = data.shape
            return table_shape
        case "within":
            given, wanted = scalar(args[0].shape), data[0]
            none = given.none if given.none == wanted.none else None
            low, high = max(given.low, wanted.low), min(given.high, wanted.high)
            # Where it always faults, no result is ever read, so any shape will do.
            return (
                Scalar(low, high, none) if low <= high or none is not None else Scalar(wanted.low, wanted.low)
            )
        case "add" | "sub" | "mul" | "div" | "mod" | "min" | "max":
            return _arithmetic(op, scalar(args[0].shape), scalar(args[1].shape))
        case "eq" | "lt" | "le":
            return _comparison(op, scalar(args[0].shape), scalar(args[1].shape))
        case "not":
            return Scalar(1 - scalar(args[0].shape).high, 1 - scalar(args[0].shape).low)
        case "and" | "or" if not scalar(args[1].shape).count:
            # The second side always faults, so any value comes from the first alone.
            return args[0].shape
        case "and" | "or":
            return _arithmetic("min" if op == "and" else "max", scalar(args[0].shape), scalar(args[1].shape))
        case "if":
            return join(args[1].shape, args[2].shape)
        case "let":
            return args[2].shape
        case "any":
            return Scalar(0, 0) if scalar(args[2].shape).high == 0 else TRUTH
        case "has" | "same":
            return TRUTH
        case "sum":
            return _total(*args)
        case "size":
            return Scalar(collection(args[0].shape).fewest, collection(args[0].shape).most)
        case "first" | "least" | "greatest" | "only":
            return collection(args[0].shape).item
        case "most_groups":
            return Scalar(0, collection(args[0].shape).most // min(map(len, data), default=1))
    return _collection(op, args, data)


def _arithmetic(op: str, a: Scalar, b: Scalar) -> Scalar:
    if a.low > a.high or b.low > b.high:
        return NOTHING
    if op == "mod":
        return a if a.low >= 0 and a.high < b.low else Scalar(0, b.high - 1)
    corners = [(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    match op:
        case "add" | "sub":
            results = [x + y if op == "add" else x - y for x, y in corners]
        case "mul" | "div":
            results = [x * y if op == "mul" else x // y for x, y in corners]
        case _:
            results = [min(x, y) if op == "min" else max(x, y) for x, y in corners]
    return Scalar(min(results), max(results))


def _comparison(op: str, a: Scalar, b: Scalar) -> Scalar:
    if op == "eq":
        may_meet = max(a.low, b.low) <= min(a.high, b.high) or (a.none is not None and a.none == b.none)
        return Scalar(int(may_meet and a.count == b.count == 1), int(may_meet))
    gap = int(op == "lt")
    surely, possibly = a.high + gap <= b.low, a.low + gap <= b.high
    return Scalar(int(surely and possibly), int(possibly))


def _total(variable: Expr, items: Expr, body: Expr) -> Scalar:
    source, each = collection(items.shape), scalar(body.shape)
    low = min(each.low * source.fewest, each.low * source.most)
    high = max(each.high * source.fewest, each.high * source.most)
    if body.op == "lookup" and body.args[0] is variable and source.weighs and source.weighs[0] == body.data:
        low = max(low, source.weighs[1])
    return Scalar(low, max(low, high))


def _collection(op: str, args: tuple[Expr, ...], data: Any) -> Many:
    if op == "list":
        item = join_all(arg.shape for arg in args)
        return Many(item, len(args), len(args), len(args), len(args) < 2 and isinstance(item, Scalar))
    if op == "range":
        low, high = scalar(args[0].shape), scalar(args[1].shape)
        most = max(0, high.high - low.low + 1)
        return Many(
            Scalar(low.low, high.high) if most else NOTHING, max(0, high.low - low.high + 1), most, 1, True
        )
    if op == "bag":
        return _bag(data, 1 if args else data.rows)
    if op == "gather":
        return _gathered(*args)
    first = collection(args[0].shape)
    if op == "subsets":
        return _subsets(first, scalar(args[1].shape).low, min(scalar(args[2].shape).high, first.most))
    if op == "reverse":
        return replace(first, ascending=False)
    if op == "rest":
        return replace(first, fewest=max(0, first.fewest - 1), most=max(0, first.most - 1), weighs=None)
    second = collection(args[1].shape)
    if op == "minus":
        return replace(first, fewest=max(0, first.fewest - second.most), weighs=None)
    assert op == "concat"
    return Many(
        join(first.item, second.item),
        first.fewest + second.fewest,
        first.most + second.most,
        first.copies + second.copies,
        weighs=first.weighs or second.weighs,
    )


def _bag(zone: Zone, rows: int) -> Many:
    # Cards are shared out among the rows, whereas each row may hold its fill of other pieces.
    shared = 1 if zone.shares_cards else rows
    most = min(zone.capacity * rows, sum(zone.copies) * shared)
    return Many(zone.piece.shape, 0, most, max(zone.copies, default=0) * shared, ascending=True)


def _gathered(variable: Expr, items: Expr, body: Expr) -> Many:
    source, each = collection(items.shape), collection(body.shape)
    fewest, most = source.fewest * each.fewest, source.most * each.most
    kept = body.args[1] if body.op == "if" and collection(body.args[2].shape).most == 0 else body
    if kept.op == "list" and kept.args == (variable,):
        return replace(source, fewest=fewest, weighs=None)
    return Many(each.item, fewest, most, source.most * each.copies)


def _subsets(source: Many, fewest: int, most: int) -> Many:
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
