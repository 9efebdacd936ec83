"""Works a stateless formula out for every value of its inputs, as Python code."""

from collections.abc import Hashable, Sequence
from itertools import product
from typing import Any

from rulecheck.machine import runtime
from rulecheck.machine.expr import Expr
from rulecheck.machine.shapes import Value, scalar
from rulecheck.optimiser.formulas import outline
from rulecheck.python.expressions import IMPORTS, ExpressionWriter

_REMEMBERED = 512
_KNOWN: dict[Hashable, tuple[Value | None, ...]] = {}


def values_of(formula: Expr, given: Sequence[Expr]) -> tuple[Value | None, ...]:
    """In the order of `formulas.index_of`, with None where it faults."""
    key = outline(formula, given), tuple(each.shape for each in given)
    if key not in _KNOWN:
        if len(_KNOWN) == _REMEMBERED:
            _KNOWN.clear()
        _KNOWN[key] = _enumerated(formula, given)
    return _KNOWN[key]


def _enumerated(formula: Expr, given: Sequence[Expr]) -> tuple[Value | None, ...]:
    writer = _Writer(given)
    code = f"formula = lambda s: {writer.value(formula)}"
    exec("\n".join([IMPORTS, *writer.definitions, code]), writer.names)
    found, read = [], writer.names["formula"]
    for values in product(*(scalar(each.shape).values for each in given)):
        try:
            found.append(_plain(read(values)))
        except runtime.Fault:
            found.append(None)
    return tuple(found)


def _plain(value: Value) -> Value:
    return tuple(map(_plain, value)) if isinstance(value, tuple) else int(value)


class _Writer(ExpressionWriter):
    """The inputs take the place of the slots."""

    def __init__(self, given: Sequence[Expr]) -> None:
        super().__init__()
        self._places = {each: place for place, each in enumerate(given)}
        self._outer = {variable for each in given for variable in each.free}
        self.names: dict[str, Any] = {**vars(runtime), "METER": runtime.Meter(2**62, runtime.too_long)}

    def value(self, expr: Expr) -> str:
        return f"s[{self._places[expr]}]" if expr in self._places else super().value(expr)

    def arguments(self, expr: Expr) -> list[str]:
        return sorted(self.name(variable) for variable in expr.free if variable not in self._outer)

    def constant(self, value: Value) -> str:
        if not isinstance(value, tuple):
            return str(int(value))
        self.names[name := self.fresh("TABLE_")] = value
        return name
