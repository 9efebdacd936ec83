"""Evaluates an expression directly. Used for constants and for explaining a finding, never for speed."""

from collections.abc import Iterator, Sequence
from typing import assert_never

from rulecheck.machine import runtime
from rulecheck.machine.expr import (
    Bag,
    Call,
    Const,
    Expr,
    Let,
    Load,
    Logic,
    Lookup,
    Loop,
    Range,
    Reach,
    Run,
    Select,
    Subsets,
    Var,
    Within,
)
from rulecheck.machine.operations import OPERATIONS
from rulecheck.machine.performing import perform
from rulecheck.machine.program import Routine
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Zone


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
        args = expr.args
        match expr:
            case Const():
                return expr.value
            case Var():
                return self.bound[expr]
            case Call():
                return OPERATIONS[expr.op].evaluate(*[self.value(arg) for arg in args])
            case Load():
                return self._slots[expr.table.base + self.value(args[0])]
            case Lookup():
                return expr.values[self.value(args[0])]
            case Bag():
                rows = [self.value(args[0])] if args else range(expr.zone.rows)
                return contents(expr.zone, rows, self._slots)
            case Within():
                found = self.value(args[0])
                return found if expr.allowed.holds(found) else runtime.fail(expr.site, found)
            case Select():
                return self._selected(expr, self.value(args[0]))
            case Logic():
                return self._logic(expr, self.value(args[0]))
            case Let():
                self.bound[args[0]] = self.value(args[1])
                return self.value(args[2])
            case Loop():
                return self._folded(expr)
            case Reach():
                return runtime.reach(self.value(args[1]), lambda item: self._body(expr, item))
            case Run():
                return self._ahead(expr)
            case Range() | Subsets():
                return tuple(self.items(expr))
        assert_never(expr)

    def items(self, expr: Expr) -> Iterator[Value]:
        """A collection's items, without listing a long range or set of subsets beforehand."""
        if expr.op == "range":
            items: Value = range(self.value(expr.args[0]), self.value(expr.args[1]) + 1)
        elif expr.op == "subsets":
            source, fewest, most = map(self.value, expr.args)
            given = source, fewest, most
            items = runtime.light_subsets(*given, *expr.limit) if expr.limit else runtime.subsets(*given)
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

    def _selected(self, expr: Select, items: tuple[Value, ...]) -> Value:
        match expr.op:
            case "least" | "greatest":
                return (min if expr.op == "least" else max)(items or runtime.fail(expr.site))
            case "only":
                return runtime.only(items, expr.site)
        assert_never(expr.op)

    def _logic(self, expr: Logic, first: Value) -> Value:
        match expr.op:
            case "and":
                return first and self.value(expr.args[1])
            case "or":
                return first or self.value(expr.args[1])
            case "if":
                return self.value(expr.args[1 if first else 2])
        assert_never(expr.op)

    def _folded(self, loop: Loop) -> Value:
        match loop.op:
            case "any":
                return any(self._bodies(loop))
            case "sum":
                return sum(self._bodies(loop))
            case "gather":
                return tuple(item for items in self._bodies(loop) for item in items)
        assert_never(loop.op)

    def _bodies(self, loop: Loop) -> Iterator[Value]:
        return (self._body(loop, item) for item in self.items(loop.args[1]))

    def _body(self, loop: Loop | Reach, item: Value) -> Value:
        self.bound[loop.variable] = item
        return self.value(loop.args[2])

    def _ahead(self, expr: Run) -> Value:
        before, slots = self._slots, list(self._slots)
        # A routine that reads no state may be evaluated without any.
        slots += [0] * (max((table.slots.stop for table in expr.routine.locals), default=0) - len(slots))
        for parameter, argument in zip(expr.routine.parameters, expr.args, strict=False):
            slots[parameter.base] = self.value(argument)
        self._slots = slots
        try:
            return self.performed(expr.routine, slots, expr.args[-1])
        finally:
            self._slots = before

    def performed(self, routine: Routine, slots: list[Value], formula: Expr) -> Value:
        perform(routine, slots, self.value)
        return self.value(formula)

    def _spend(self) -> None:
        self._effort -= 1
        if self._effort < 0:
            raise TooLong
