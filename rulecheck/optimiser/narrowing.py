"""Writes light names out, and drops the guards that what is known on the way to them makes needless."""

from collections.abc import Collection, Mapping
from enum import Enum

from rulecheck.diagnostics import Span
from rulecheck.machine import build
from rulecheck.machine.build import const, make, negate
from rulecheck.machine.expr import Binder, Expr, Let, Logic, Loop, Reach, Run, Var, Within
from rulecheck.machine.program import Forecast, Routine
from rulecheck.machine.shapes import Scalar, Shape, collection, scalar
from rulecheck.machine.storage import Table
from rulecheck.optimiser.enumeration import values_of
from rulecheck.optimiser.formulas import combinations, conjunction, conjuncts, cost, inputs
from rulecheck.passes import Pass, optimised_loop

Facts = tuple[Expr, ...]
"""Tests that are known to be true."""
Names = Mapping[Expr, Expr]

_LIGHT = 14
_MOST_CASES = 8_192
_MOST_WORK = 400_000


class Narrowing:
    def __init__(
        self,
        passes: Collection[Enum],
        routines: Mapping[Routine, Routine],
        spans: dict[Expr | Forecast, Span],
    ) -> None:
        self._inlines, self._narrows = Pass.INLINE_NAMES in passes, Pass.NARROW in passes
        self._routines, self._spans, self._passes = routines, spans, passes
        self.holds: dict[Table, Shape] = {}
        """For a local that is set in one place, the shape of what it is set to."""

    def expr(self, expr: Expr, facts: Facts) -> Expr:
        return self._visit(expr, {}, facts)

    def _visit(self, expr: Expr, names: Names, facts: Facts) -> Expr:
        if not expr.args:
            return names.get(expr, expr)
        found = self._node(expr, names, facts)
        if expr in self._spans:
            self._spans.setdefault(found, self._spans[expr])
        return found

    def _node(self, expr: Expr, names: Names, facts: Facts) -> Expr:
        args = expr.args
        match expr:
            case Logic():
                test = self._visit(args[0], names, facts)
                sides = (negate(test),) if expr.op == "or" else (test, negate(test))
                rest = (
                    self._visit(arg, names, self._knowing(facts, side))
                    for arg, side in zip(args[1:], sides, strict=False)
                )
                return make(expr.op, test, *rest)
            case Let():
                value = self._visit(args[1], names, facts)
                if self._is_inlined(expr, value):
                    return self._visit(args[2], {**names, args[0]: value}, facts)
                name = build.var(value.shape, expr.variable.name, expr.variable.type)
                return make("let", name, value, self._visit(args[2], {**names, args[0]: name}, facts))
            case Loop():
                items = self._visit(args[1], names, facts)
                item = build.item_var(items, expr.variable.name, expr.variable.type)
                known = (*facts, *_about_item(item, items)) if self._narrows and args[2].can_fault else facts
                loop = make(expr.op, item, items, self._visit(args[2], {**names, args[0]: item}, known))
                return optimised_loop(loop, self._passes)
            case Reach():
                item = build.var(expr.variable.shape, expr.variable.name, expr.variable.type)
                starts, body = (
                    self._visit(args[1], names, facts),
                    self._visit(args[2], {**names, args[0]: item}, facts),
                )
                return build.reach(item, starts, body)
            case Run():
                routine = self._routines.get(expr.routine, expr.routine)
                lasting = tuple(f for f in facts if f.reads.isdisjoint(routine.writes | routine.locals))
                given = [self._visit(arg, names, facts) for arg in args[:-1]]
                return build.run(routine, given, self._visit(args[-1], names, lasting))
            case Within():
                guard = build.within(self._visit(args[0], names, facts), expr.allowed, expr.site)
                return (
                    _clamped(guard)
                    if isinstance(guard, Within) and self._narrows and self._is_safe(guard, facts)
                    else guard
                )
        new = [self._visit(arg, names, facts) for arg in args]
        return expr if all(a is b for a, b in zip(new, args, strict=True)) else build.rebuilt(expr, new)

    def _is_safe(self, guard: Within, facts: Facts) -> bool:
        # The guard before a `first` must stay, since no clamp makes an empty list safe to read.
        if guard.args[0].op == "size":
            return False
        return scalar(self.shape(guard.args[0])).fits(guard.allowed) or (
            bool(facts) and _is_needless(guard, facts)
        )

    def shape(self, expr: Expr) -> Shape:
        if expr.op == "first":
            return collection(self.shape(expr.args[0])).item
        return self.holds.get(expr.table, expr.shape) if expr.op == "load" else expr.shape

    def _knowing(self, facts: Facts, test: Expr) -> Facts:
        return (*facts, *conjuncts(test)) if self._narrows else ()

    def _is_inlined(self, let: Let, value: Expr) -> bool:
        if not self._inlines or value.can_fault:
            return False
        body = let.args[2]
        if (
            value.reads
            and self._routines
            and any(e.op == "run" and let.variable in e.free for e in body.walk())
        ):
            return False
        is_light = value.op in ("lookup", "bag", "range") or isinstance(value.shape, Scalar)
        return (
            is_light and value.weight <= _LIGHT and not any(isinstance(e, Binder) for e in value.walk())
        ) or _readings(let.variable, body) <= 1


def _readings(variable: Var, expr: Expr) -> int:
    """How often it may be read. Twice stands for any more."""
    if variable not in expr.free or expr is variable:
        return int(expr is variable)
    counts = [_readings(variable, arg) for arg in expr.args]
    return 2 if isinstance(expr, Loop | Reach) and counts[2] else sum(counts)


def _about_item(item: Var, items: Expr) -> list[Expr]:
    if not isinstance(item.shape, Scalar) or items.can_fault:
        return []
    if items.op == "range":
        return [make("le", items.args[0], item), make("le", item, items.args[1])]
    if items.op == "gather":
        tests, body = list[Expr](), items.args[2]
        while body.op == "if" and body.args[2] is build.NO_ITEMS:
            tests, body = tests + conjuncts(body.args[0]), body.args[1]
        if body.op == "list" and body.args == (items.variable,):
            return [
                *(build.rewrite(t, {items.variable: item}) for t in tests),
                *_about_item(item, items.args[1]),
            ]
    return (
        [make("has", items, item)] if items.op in ("const", "lookup") and collection(items.shape).most else []
    )


def _is_needless(guard: Within, facts: Facts) -> bool:
    value, shape = guard.args[0], scalar(guard.args[0].shape)
    if shape.none is not None and Scalar(shape.low, shape.high).fits(guard.allowed):
        is_there = negate(make("eq", value, const(shape.none, shape)))
        if any(fact is is_there for fact in facts):
            return True
    if (given := inputs(guard)) is None:
        return False
    own, used, wanted = set(given), list[Expr](), dict.fromkeys(given)
    # Those that bring in no other input come first, since they add no cases.
    related = [
        (fact, more)
        for fact in facts
        if not fact.can_fault and (more := inputs(fact)) and own.intersection(more)
    ]
    for fact, more in sorted(related, key=lambda entry: combinations(list(set(entry[1]) - own))):
        if combinations(list(wanted | dict.fromkeys(more))) <= _MOST_CASES:
            wanted |= dict.fromkeys(more)
            used.append(fact)
    trial = make("if", conjunction(used), guard, build.ZERO)
    return (
        bool(used)
        and combinations(list(wanted)) * cost(trial) <= _MOST_WORK
        and None not in values_of(trial, list(wanted))
    )


def _clamped(guard: Within) -> Expr:
    """It stays in bounds even if it is read where the facts do not hold, as a back end may."""
    value, given, shape = guard.args[0], scalar(guard.args[0].shape), scalar(guard.shape)
    if shape.none is not None or shape.low > shape.high:
        return guard
    value = make("max", value, const(shape.low)) if given.least < shape.low else value
    return make("min", value, const(shape.high)) if given.high > shape.high else value
