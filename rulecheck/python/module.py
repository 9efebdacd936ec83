"""Writes a machine as a Python module that needs only the standard library."""

import inspect

from rulecheck.machine import build, runtime
from rulecheck.machine.expr import Expr
from rulecheck.machine.limits import MOST_LAPS, MOST_OPTIONS
from rulecheck.machine.program import (
    Forecast,
    Machine,
    Pause,
)
from rulecheck.machine.shapes import Many, collection
from rulecheck.machine.storage import Use
from rulecheck.python import stepping
from rulecheck.python.blocks import BlockWriter, define_routines
from rulecheck.python.expressions import IMPORTS, ExpressionWriter, indented

_HEADER = '''"""A game's transition functions, written by rulecheck.

A position is a tuple of slots; slot 0 says where in the rules play stands.

    position = start()
    while not is_over(position):
        position = step(position, options(position)[0])

An option is a number, a tuple of numbers, or None for declining. A pick in parts is one number. At a roll or
draw an outcome is listed once for each way that it can come up.
A fault raises Fault, whose `site` is an index into SITES.
"""
'''


def standalone_source(machine: Machine) -> str:
    """The module together with the support code that it calls, and the names of its slots and sites."""
    support = [inspect.getsource(module).split('"""', 2)[2] for module in (runtime, stepping)]
    lines = "".join(support).splitlines()
    imports = sorted({line for line in lines if line.startswith("from ") and "rulecheck" not in line})
    body = "\n".join(line for line in lines if not line.startswith("from "))
    words = machine.words
    slots = {
        slot: f"size({name})" if table.use is Use.SIZES else name
        for table in machine.tables
        if table.name
        for slot in table.slots
        for name in [words.entry(table, slot - table.base)]
    }
    sites = [(site.check, site.span.line) for site in machine.sites]
    facts = {
        "TITLE": machine.title,
        "SETTINGS": machine.settings,
        "NAMES": words.members,
        "SLOTS": slots,
        "SITES": sites,
    }
    tables = "\n".join(f"{name} = {value!a}" for name, value in facts.items())
    rules = "\n\n\n".join(definitions(machine)[0]) + "\n"
    return "\n\n".join([_HEADER + "\n" + "\n".join(imports), body.strip(), tables, rules])


def definitions(machine: Machine) -> tuple[list[str], list[Expr | Forecast]]:
    """The module's functions and tables, each of which compiles by itself, and the loops that they meter."""
    expressions = ExpressionWriter()
    return _ModuleWriter(machine, expressions).write(), expressions.metered


class _ModuleWriter:
    def __init__(self, machine: Machine, expressions: ExpressionWriter) -> None:
        self._machine, self._x = machine, expressions
        self._blocks = BlockWriter(machine, "block", expressions, machine.events)

    def write(self) -> list[str]:
        machine, x, parts = self._machine, self._x, []
        for number, pause in machine.pauses.items():
            parts += [self._options(number, pause), self._resume(number, pause)]
            if pause.who:
                parts.append(f"def who_{number}(s):\n    return {x.value(pause.who)}")
        parts += self._blocks.functions()
        claims = machine.claims
        parts += [f"def claim_{claim.site}(s):\n    return {x.value(claim.condition)}" for claim in claims]
        define_routines(x)
        listed = {
            "OPTIONS": {number: f"options_{number}" for number in machine.pauses},
            "RESUME": {number: f"resume_{number}" for number in machine.pauses},
            "WHO": {number: f"who_{number}" for number, pause in machine.pauses.items() if pause.who},
            "CLAIMS": {claim.site: f"claim_{claim.site}" for claim in claims},
        }
        tables = [
            f"{name} = {{{', '.join(f'{k}: {v}' for k, v in items.items())}}}"
            for name, items in listed.items()
        ]
        footer = [
            f"LOOPS = {self._blocks.loops}",
            f"RUNAWAYS = {machine.runaways}",
            f"INITIAL = {tuple(machine.initial)}",
            f"METER = Meter({MOST_LAPS}, too_long)",
            "STEPPER = Stepper(INITIAL, block_0, OPTIONS, RESUME, LOOPS, RUNAWAYS, METER)",
            "start, options, step, is_over = STEPPER.start, STEPPER.options, STEPPER.step, STEPPER.is_over",
        ]
        return [IMPORTS, *x.definitions, *parts, "\n".join(tables + footer)]

    def _options(self, number: int, pause: Pause) -> str:
        x = self._x
        lines = [f"who = {x.value(pause.who)}"] if pause.who else ["who = None"]
        offered = pause.items if pause.condition is build.TRUE else None
        lines += self._refusal(pause, MOST_OPTIONS if offered else MOST_LAPS)
        lines += [
            "found = []",
            *x.collect(offered or build.kept(pause.variable, pause.items, pause.condition)),
        ]
        if pause.kind == "choice" and collection(pause.items.shape).copies > 1 and not pause.labels:
            is_nested = isinstance(pause.variable.shape, Many)
            lines.append("found = distinct(found)" if is_nested else "found = list(dict.fromkeys(found))")
        if pause.decline:
            lines += [f"if {x.value(pause.decline.condition)}:", "    found.append(None)"]
        lines.append(f"return found or fail({pause.site}, who)")
        comment = f"# line {self._machine.sites[pause.site].span.line}"
        return "\n".join([f"def options_{number}(s):  {comment}", *indented(lines)])

    def _refusal(self, pause: Pause, most: int) -> list[str]:
        """Stops before a choice fills the memory. What can fault is left to be read in its turn."""
        items, x = pause.items, self._x
        is_countable = items.op == "range" or (items.op == "subsets" and not items.limit)
        if not is_countable or items.can_fault or collection(items.shape).most <= most:
            return []
        ends = ", ".join(map(x.value, items.args))
        count = f"len({x.span(items)})" if items.op == "range" else f"count_subsets({ends})"
        return [f"if {count} > {most}:", f"    too_many({pause.site}, {most})"]

    def _resume(self, number: int, pause: Pause) -> str:
        lines = (
            ["if pick is None:", *indented(self._blocks.go(pause.decline.target, 1))] if pause.decline else []
        )
        lines += [f"s[{pause.store.base}] = pick", *self._blocks.go(pause.target, 0)]
        return "\n".join([f"def resume_{number}(s, pick, log):", *indented(lines)])
