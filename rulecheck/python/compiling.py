"""Runs generated code, and compiles loose expressions to be read in many positions."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from rulecheck.machine import runtime
from rulecheck.machine.expr import Expr
from rulecheck.machine.limits import MOST_LAPS
from rulecheck.python.blocks import define_routines
from rulecheck.python.expressions import IMPORTS, ExpressionWriter
from rulecheck.python.stepping import go_round

Reading = Callable[[Sequence[Any]], Any]


def define(definitions: Iterable[str], module: dict[str, Any]) -> None:
    """One at a time, since compiling a large game's module whole takes several times the memory."""
    for code in definitions:
        exec(compile(code, "<rules>", "exec"), module)


class Readings:
    def __init__(self) -> None:
        self._writer = ExpressionWriter()
        self._module: dict[str, Any] = {
            **vars(runtime),
            "go_round": go_round,
            "METER": runtime.Meter(MOST_LAPS, runtime.fail),
        }
        self._compiled: dict[Expr, Reading] = {}
        define([IMPORTS], self._module)

    def __getitem__(self, expr: Expr) -> Reading:
        """A function of the slots. It raises `Fault` as play would, and where play would give up."""
        if expr not in self._compiled:
            known = len(self._writer.definitions)
            text = self._writer.value(expr)
            define_routines(self._writer)
            reset = "    METER.reset()\n" * bool(self._writer.metered)
            define(
                [*self._writer.definitions[known:], f"def reading(s):\n{reset}    return {text}"],
                self._module,
            )
            self._compiled[expr] = self._module["reading"]
        return self._compiled[expr]
