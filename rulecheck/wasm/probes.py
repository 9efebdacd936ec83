"""Writes `probe`, by which a host reads formulas of its own in the present position."""

from collections.abc import Sequence
from typing import NamedTuple

from rulecheck.machine.expr import Expr, Var
from rulecheck.wasm import text as w
from rulecheck.wasm.expressions import Function
from rulecheck.wasm.layout import Layout


class Probe(NamedTuple):
    formula: Expr
    argument: Var | None = None
    """A number, or the address of a list."""


def probe_functions(layout: Layout, probes: Sequence[Probe]) -> list[str]:
    """A list that a probe gives lasts only until the next call into the module."""
    functions, cases = [], {}
    for number, (formula, argument) in enumerate(probes):
        f = Function(layout)
        binding = f.bind(argument, w.get("$argument")) if argument else ""
        body = f"{binding} {f.sharing([formula])} (return {f.value(formula)})"
        functions.append(f.finish(f"probe_{number}", "argument", body))
        cases[number] = f"(return_call $probe_{number} {w.get('$argument')})"
    functions.append(
        Function(layout).finish("any_probe", "number argument", w.switch(w.get("$number"), cases))
    )
    f = Function(layout)
    top, result = f.local(), f.local()
    body = w.put(top, w.register("top")) + w.set_register("metered", 0)
    body += w.put(result, w.call("any_probe", w.get("$number"), w.get("$argument")))
    body += f"{w.set_register('top', w.get(top))} (return {w.get(result)})"
    return [*functions, f.finish("probe", "number argument", body)]
