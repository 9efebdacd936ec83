"""Evaluates an expression directly. Used for constants and for explaining a finding, never for speed."""

import operator
from collections.abc import Callable, Iterator, Sequence

from rulecheck.machine import runtime
from rulecheck.machine.expr import Expr
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Zone

STRICT: dict[str, Callable[..., Value]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.floordiv,
    "mod": operator.mod,
    "min": min,
    "max": max,
    "eq": operator.eq,
    "lt": operator.lt,
    "le": operator.le,
    "not": operator.not_,
    "list": lambda *items: items,
    "concat": operator.add,
    "minus": runtime.minus,
    "reverse": lambda items: items[::-1],
    "size": len,
    "has": lambda items, item: runtime.unordered(item) in runtime.unordered(items),
    "same": lambda first, second: runtime.unordered(first) == runtime.unordered(second),
    "first": lambda items: items[0],
    "rest": lambda items: items[1:],
}


class TooLong(Exception):
    """The work allowed ran out."""


def contents(zone: Zone, rows: Sequence[int], slots: Sequence[Value]) -> tuple[int, ...]:
    counts = zip(*([slots[slot] for slot in zone.count_slots(row)] for row in rows), strict=True)
    return runtime.copies(zone.kinds, map(sum, counts))


class Evaluator:
    def __init__(self, slots: Sequence[Value] = (), effort: int = 3_000_000) -> None:
        self.bound: dict[Expr, Value] = {}
        self._slots = slots
        self._effort = effort

    def value(self, expr: Expr) -> Value:
        self._spend()
        op, args, data = expr.op, expr.args, expr.data
        match op:
            case "const":
                return data
            case "var":
                return self.bound[expr]
            case "load":
                return self._slots[data.base + self.value(args[0])]
            case "lookup":
                return data[self.value(args[0])]
            case "within":
                found = self.value(args[0])
                return found if data[0].holds(found) else runtime.fail(data[1], found)
            case "and":
                return self.value(args[0]) and self.value(args[1])
            case "or":
                return self.value(args[0]) or self.value(args[1])
            case "if":
                return self.value(args[1] if self.value(args[0]) else args[2])
            case "let":
                self.bound[args[0]] = self.value(args[1])
                return self.value(args[2])
            case "any":
                return any(self._bodies(expr))
            case "sum":
                return sum(self._bodies(expr))
            case "gather":
                return tuple(item for items in self._bodies(expr) for item in items)
            case "range" | "subsets":
                return tuple(self.items(expr))
            case "bag":
                return contents(data, [self.value(args[0])] if args else range(data.rows), self._slots)
            case "least" | "greatest":
                return (min if op == "least" else max)(self.value(args[0]) or runtime.fail(data))
            case "only":
                return runtime.only(self.value(args[0]), data)
            case "most_groups":
                return runtime.most_groups(self.value(args[0]), data)
        return STRICT[op](*[self.value(arg) for arg in args])

    def items(self, expr: Expr) -> Iterator[Value]:
        """A collection's items, without listing a long range or set of subsets beforehand."""
        if expr.op == "range":
            items: Value = range(self.value(expr.args[0]), self.value(expr.args[1]) + 1)
        elif expr.op == "subsets":
            given = [self.value(arg) for arg in expr.args]
            items = runtime.light_subsets(*given, *expr.data) if expr.data else runtime.subsets(*given)
        else:
            items = self.value(expr)
        for item in items:
            self._spend()
            yield item

    def holds(self, items: Expr, item: Value) -> bool:
        """Whether a collection has an item, without listing a long range or set of subsets."""
        if items.op == "range":
            return bool(self.value(items.args[0]) <= item <= self.value(items.args[1]))
        if items.op == "subsets":
            source, fewest, most = map(self.value, items.args)
            is_sorted = item == runtime.unordered(item)
            return is_sorted and fewest <= len(item) <= most and not runtime.minus(item, source)
        return item in self.value(items)

    def _bodies(self, loop: Expr) -> Iterator[Value]:
        variable, items, body = loop.args
        for item in self.items(items):
            self.bound[variable] = item
            yield self.value(body)

    def _spend(self) -> None:
        self._effort -= 1
        if self._effort < 0:
            raise TooLong
