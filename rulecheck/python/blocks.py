"""Writes the blocks of a machine or a routine as Python functions. Each gives the block where it stops."""

from collections import Counter
from typing import assert_never

from rulecheck.machine import build
from rulecheck.machine.events import Event, Exposed, VeilDrawn
from rulecheck.machine.expr import only_item
from rulecheck.machine.program import (
    Action,
    Assign,
    BagRef,
    Check,
    Copy,
    Fail,
    Finish,
    Flowgraph,
    Forecast,
    Fork,
    Jump,
    Mark,
    Observe,
    Pause,
    Transfer,
    Turn,
)
from rulecheck.machine.shapes import blank
from rulecheck.python.expressions import ExpressionWriter, indented

_DEEPEST_BRANCHES = 20


def define_routines(x: ExpressionWriter) -> None:
    while x.undefined:
        routine = x.undefined.pop()
        name, slots = x.routine(routine), [parameter.base for parameter in routine.parameters]
        blocks = BlockWriter(routine, name, x, {})
        lines = ["s = list(s)", *(f"s[{slot}] = p{slot}" for slot in slots), f"at = {name}_0(s, None)"]
        lines += [f"go_round(s, at, None, {blocks.loops}, LoopWatch({routine.runaways}))"] * bool(
            routine.spinning
        )
        heading = f"def {name}({', '.join(['s', *(f'p{slot}' for slot in slots)])}):"
        functions = blocks.functions()
        x.definitions += [*functions, "\n".join([heading, *indented([*lines, "return s"])])]


class BlockWriter:
    def __init__(
        self, graph: Flowgraph, prefix: str, expressions: ExpressionWriter, events: dict[Event, int]
    ) -> None:
        self._graph, self._prefix, self._x, self._events = graph, prefix, expressions, events
        self._entries = Counter(t for block in graph.blocks.values() for t in block.exit.targets)
        self._wanted = list(dict.fromkeys([0, *graph.spinning]))

    @property
    def loops(self) -> str:
        return f"{{{', '.join(f'{head}: {self._prefix}_{head}' for head in self._graph.spinning)}}}"

    def functions(self) -> list[str]:
        """For the entry, the heads of loops, and whatever `go` has called for."""
        return [
            "\n".join([f"def {self._prefix}_{number}(s, log):", *indented(self._body(number, 0))])
            for number in self._wanted
        ]

    def go(self, number: int, depth: int) -> list[str]:
        if number in self._graph.spinning:
            return [f"return {number}"]
        if self._entries[number] == 1 and depth < _DEEPEST_BRANCHES:
            return self._body(number, depth)
        if number not in self._wanted:
            self._wanted.append(number)
        return [f"return {self._prefix}_{number}(s, log)"]

    def _body(self, number: int, depth: int) -> list[str]:
        block = self._graph.blocks[number]
        lines = [line for action in block.actions for line in self._action(action)]
        match exit := block.exit:
            case Jump():
                return lines + self.go(exit.target, depth)
            case Fork():
                test = f"if {self._x.value(exit.condition)}:"
                return [
                    *lines,
                    test,
                    *indented(self.go(exit.then, depth + 1)),
                    *self.go(exit.otherwise, depth),
                ]
            case Fail():
                return [*lines, f"fail({exit.site}, {self._x.value(exit.value) if exit.value else None})"]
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
        return f"({self._events[action.event]}, {self._x.value(action.audience)}, ({values}), {slots})"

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
