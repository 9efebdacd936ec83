"""Compiles loose expressions, to be read in many positions."""

from collections.abc import Callable, Sequence
from typing import Any

from rulecheck.machine import runtime
from rulecheck.machine.expr import Expr
from rulecheck.python.expressions import ExpressionWriter

Reading = Callable[[Sequence[Any]], Any]


class Readings:
    def __init__(self) -> None:
        self._writer = ExpressionWriter()
        self._module: dict[str, Any] = dict(vars(runtime))
        self._compiled: dict[Expr, Reading] = {}
        self._run("from itertools import compress")

    def __getitem__(self, expr: Expr) -> Reading:
        """A function of the slots. It raises `Fault` as play would."""
        if expr not in self._compiled:
            known = len(self._writer.definitions)
            text = self._writer.value(expr)
            self._run("\n".join([*self._writer.definitions[known:], f"def reading(s):\n    return {text}"]))
            self._compiled[expr] = self._module["reading"]
        return self._compiled[expr]

    def _run(self, code: str) -> None:
        exec(compile(code, "<rules>", "exec"), self._module)
