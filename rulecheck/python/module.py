"""Writes a machine as a Python module that needs only the standard library."""

import inspect
from collections import Counter
from typing import assert_never

from rulecheck.machine import build, runtime
from rulecheck.machine.events import Exposed, VeilDrawn
from rulecheck.machine.expr import Expr, only_item
from rulecheck.machine.limits import MOST_LAPS, MOST_OPTIONS
from rulecheck.machine.program import (
    Action,
    Assign,
    BagRef,
    Check,
    Copy,
    Fail,
    Finish,
    Forecast,
    Fork,
    Jump,
    Machine,
    Mark,
    Observe,
    Pause,
    Transfer,
    Turn,
)
from rulecheck.machine.shapes import Many, blank, collection
from rulecheck.machine.storage import Use
from rulecheck.python import stepping
from rulecheck.python.expressions import IMPORTS, ExpressionWriter, indented

_DEEPEST_BRANCHES = 20
_HEADER = '''"""A game's transition functions, written by rulecheck.

A position is a tuple of slots; slot 0 says where in the rules play stands.

    position = start()
    while not is_over(position):
        position = step(position, options(position)[0])

An option is a number, a tuple of numbers, or None for declining. At a roll or draw an outcome is listed once
for each way that it can come up. A fault raises Fault, whose `site` is an index into SITES.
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
        self._entries = Counter(t for block in machine.blocks.values() for t in block.exit.targets)
        self._functions: dict[int, None] = {}
        self._waiting: list[int] = []

    def write(self) -> list[str]:
        machine, x, parts = self._machine, self._x, []
        for number in [0, *machine.spinning]:
            self._function(number)
        for number, pause in machine.pauses.items():
            parts += [self._options(number, pause), self._resume(number, pause)]
            if pause.who:
                parts.append(f"def who_{number}(s):\n    return {x.value(pause.who)}")
        while self._waiting:
            number = self._waiting.pop()
            parts.append("\n".join([f"def block_{number}(s, log):", *indented(self._body(number, 0))]))
        claims = machine.claims
        parts += [f"def claim_{claim.site}(s):\n    return {x.value(claim.condition)}" for claim in claims]
        listed = {
            "OPTIONS": {number: f"options_{number}" for number in machine.pauses},
            "RESUME": {number: f"resume_{number}" for number in machine.pauses},
            "WHO": {number: f"who_{number}" for number, pause in machine.pauses.items() if pause.who},
            "LOOPS": {number: f"block_{number}" for number in machine.spinning},
            "CLAIMS": {claim.site: f"claim_{claim.site}" for claim in claims},
        }
        tables = [
            f"{name} = {{{', '.join(f'{k}: {v}' for k, v in items.items())}}}"
            for name, items in listed.items()
        ]
        runaways = {
            head: (len(machine.blocks[head].loops), loop.runaway) for head, loop in machine.spinning.items()
        }
        footer = [
            f"RUNAWAYS = {runaways}",
            f"INITIAL = {tuple(machine.initial)}",
            f"METER = Meter({MOST_LAPS}, too_long)",
            "STEPPER = Stepper(INITIAL, block_0, OPTIONS, RESUME, LOOPS, RUNAWAYS, METER)",
            "start, options, step, is_over = STEPPER.start, STEPPER.options, STEPPER.step, STEPPER.is_over",
        ]
        return [IMPORTS, *x.definitions, *parts, "\n".join(tables + footer)]

    def _function(self, number: int) -> str:
        if number not in self._functions:
            self._functions[number] = None
            self._waiting.append(number)
        return f"block_{number}"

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
        lines = ["if pick is None:", *indented(self._go(pause.decline.target, 1))] if pause.decline else []
        lines += [f"s[{pause.store.base}] = pick", *self._go(pause.target, 0)]
        return "\n".join([f"def resume_{number}(s, pick, log):", *indented(lines)])

    def _go(self, number: int, depth: int) -> list[str]:
        if number in self._machine.spinning:
            return [f"return {number}"]
        if self._entries[number] == 1 and depth < _DEEPEST_BRANCHES:
            return self._body(number, depth)
        return [f"return {self._function(number)}(s, log)"]

    def _body(self, number: int, depth: int) -> list[str]:
        block = self._machine.blocks[number]
        lines = [line for action in block.actions for line in self._action(action)]
        match exit := block.exit:
            case Jump():
                return lines + self._go(exit.target, depth)
            case Fork():
                test = f"if {self._x.value(exit.condition)}:"
                return [
                    *lines,
                    test,
                    *indented(self._go(exit.then, depth + 1)),
                    *self._go(exit.otherwise, depth),
                ]
            case Fail():
                return [*lines, f"fail({exit.site})"]
            case Pause() | Finish():
                blanks = [self._fill(table.slots, repr(blank(table.shape))) for table in block.stale]
                return [*blanks, f"return {number}"]
        assert_never(exit)

    def _fill(self, slots: range, value: str) -> str:
        if len(slots) == 1:
            return f"s[{slots.start}] = {value}"
        return f"s[{slots.start}:{slots.stop}] = [{value}] * {len(slots)}"

    def _action(self, action: Action) -> list[str]:
        x = self._x
        match action:
            case Assign():
                if action.index is None:
                    return [self._fill(action.table.slots, x.value(action.value))]
                slot, value = x.slot(action.table.base, action.index), x.value(action.value)
                return (
                    [f"slot = {slot}", f"s[slot] = {value}"]
                    if action.index.can_fault
                    else [f"s[{slot}] = {value}"]
                )
            case Copy():
                copy, original = action.table.slots, action.original.slots
                return [f"s[{copy.start}:{copy.stop}] = s[{original.start}:{original.stop}]"]
            case Transfer():
                return self._transfer(action)
            case Check():
                test = [
                    f"if not {x.value(action.condition)}:",
                    f"    log.broken.append(({action.site}, None, tuple(s)))",
                ]
                handler = [
                    "except Fault as fault:",
                    f"    log.broken.append(({action.site}, fault, tuple(s)))",
                ]
                return ["try:", *indented(test), *handler] if action.condition.can_fault else test
            case Mark():
                return [f"log.ran.add({action.number})"]
            case Turn():
                return [f"log.turns.append({x.value(action.seat)})"]
            case Forecast():
                return [f"METER.spend({x.value(action.laps)}, {x.place(action)})"]
            case Observe():
                return ["if log.shown is not None:", f"    log.shown.append({self._observation(action)})"]
        assert_never(action)

    def _observation(self, action: Observe) -> str:
        values = "".join(f"{self._x.value(value)}, " for value in action.values)
        slots = "tuple(s)" if isinstance(action.event, Exposed | VeilDrawn) else "None"
        return (
            f"({self._machine.events[action.event]}, {self._x.value(action.audience)}, ({values}), {slots})"
        )

    def _row(self, place: BagRef) -> tuple[str, str]:
        """Code for the slot that counts the piece numbered 0, and for the slot of the size."""
        zone = place.zone
        assert place.row
        first = self._x.slot(zone.counts.base - zone.kinds.start, place.row, len(zone.kinds))
        return first, self._x.slot(zone.sizes.base, place.row)

    def _transfer(self, move: Transfer) -> list[str]:
        is_single = only_item(move.pieces) is not None
        lines = [
            f"piece = {self._x.value(move.pieces.args[0])}"
            if is_single
            else f"pieces = {self._x.value(move.pieces)}"
        ]
        if move.origin and move.origin.row and is_single:
            counts, size = self._row(move.origin)
            if move.missing is not None:
                lines += [f"if not s[{counts} + piece]:", f"    fail({move.missing}, (piece,))"]
            lines += [f"s[{counts} + piece] -= 1", f"s[{size}] -= 1"]
        elif move.origin:
            zone = move.origin.zone
            bags = (
                [move.origin] if move.origin.row else [BagRef(zone, build.const(r)) for r in range(zone.rows)]
            )
            rows = "".join("({}, {}), ".format(*self._row(place)) for place in bags)
            lines.append(
                f"take(s, {'(piece,)' if is_single else 'pieces'}, ({rows}), {move.missing}, {move.unclear})"
            )
        if move.target:
            (counts, size), amount = self._row(move.target), "1" if is_single else "len(pieces)"
            if move.full is not None:
                lines += [
                    f"if s[{size}] + {amount} > {move.target.zone.capacity}:",
                    f"    fail({move.full}, s[{size}] + {amount})",
                ]
            put = f"s[{counts} + piece] += 1"
            lines += [
                *([put] if is_single else ["for piece in pieces:", f"    {put}"]),
                f"s[{size}] += {amount}",
            ]
        return lines
