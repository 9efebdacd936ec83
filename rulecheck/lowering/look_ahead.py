"""Lowers a rule that is run inside a formula: for its result, or by `after`."""

from functools import reduce
from typing import Protocol

from rulecheck.lowering.comprehensions import Translating
from rulecheck.machine import build
from rulecheck.machine.build import load, make
from rulecheck.machine.expr import Expr, Var
from rulecheck.machine.program import BagRef
from rulecheck.machine.storage import Zone
from rulecheck.meaning.game import Role, Symbol
from rulecheck.syntax import nodes as n


class Calling(Translating, Protocol):
    def place(self, node: n.Expr) -> BagRef: ...

    def argument(self, node: n.Expr, parameter: Symbol) -> Expr: ...


def run_rule(t: Calling, call: n.Apply, formula: n.Expr | None) -> Expr:
    """With no formula, the rule's result."""
    rule, given = t.parts.game.meanings[call.name], list[tuple[Expr, Zone | None]]()
    for argument, parameter in zip(call.arguments, rule.parameters, strict=True):
        if parameter.role is Role.ZONE:
            place = t.place(argument)
            assert place.row
            given.append((place.row, place.zone))
        else:
            given.append((t.argument(argument, parameter), None))
    signature = tuple((value.shape, zone) for value, zone in given)
    routine, result = t.parts.routines(rule, signature, t.context.looking_back)
    arguments = [value for value, _ in given]
    if formula is None:
        assert result
        return build.run(routine, arguments, load(result))
    # A name may stand for a plain read, which has to be made before the routine changes what it reads.
    early: dict[Var, Expr] = {}
    for symbol, value in t.context.names.items():
        if isinstance(value, Expr) and value.reads & routine.writes:
            early[variable := build.var(value.shape, symbol.name, symbol.type)] = value
            t = t.binding(symbol, variable)
    ahead = build.run(routine, arguments, t.value(formula))
    return reduce(lambda body, variable: make("let", variable, early[variable], body), early, ahead)
