"""Writes a machine as text for people to read: `rulecheck compile --to machine`."""

from dataclasses import fields
from typing import assert_never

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
from rulecheck.machine.program import (
    Action,
    Assign,
    BagRef,
    Check,
    Copy,
    Exit,
    Fail,
    Finish,
    Flowgraph,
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
from rulecheck.machine.shapes import Many, Shape
from rulecheck.machine.storage import Table, Use, Zone

HEADING = "; A game's machine, written by rulecheck."
_LONGEST_CONSTANT = 60


def machine_text(machine: Machine) -> str:
    return "\n".join(_Printer(machine).lines()) + "\n"


def _shape(shape: Shape) -> str:
    if isinstance(shape, Many):
        return f"[{_shape(shape.item)}]{{{shape.fewest},{shape.most}}}"
    return f"{shape.low}..{shape.high}{'' if shape.none is None else '?'}"


def _table(table: Table) -> str:
    role = f".{table.use.name.lower()}" if table.use in (Use.COUNTS, Use.SIZES, Use.ORDER) else ""
    return f"{table.name}{role}" + ("" if table.lasting else f"%{table.base}")


class _Printer:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._variables: dict[Expr, int] = {}
        self._constants: dict[str, int] = {}

    def lines(self) -> list[str]:
        machine = self._machine
        lines = [HEADING, f"game {machine.title!r} {machine.settings!r}", ""]
        for table in machine.tables:
            audiences = "" if table.audiences is None else f" seen by {self._constant(table.audiences)}"
            lines.append(f"table {_table(table)}[{table.size}]: {_shape(table.shape)}{audiences}")
        graphs: dict[str, Flowgraph] = {"": machine}
        graphs |= {f"routine {place}, ": routine for place, routine in enumerate(machine.routines)}
        for owner, number, block in (
            (owner, *entry) for owner, graph in graphs.items() for entry in graph.blocks.items()
        ):
            needs = ", ".join(map(_table, sorted(block.live, key=lambda table: table.base)))
            lines += ["", f"{owner}block {number}:" + (f"  ; needs {needs}" if needs else "")]
            lines += (f"    {self._part(part)}" for part in block.parts)
        lines += ["", *(f"{c.kind} {c.name!r}: {self._expr(c.condition)}" for c in machine.claims)]
        lines += (f"score {seat}: {self._expr(score)}" for seat, score in enumerate(machine.scores))
        return lines + [f"constant ${number} = {text}" for text, number in self._constants.items()]

    def _part(self, part: Action | Exit) -> str:
        x = self._expr
        match part:
            case Assign():
                return f"{_table(part.table)}[{x(part.index) if part.index else '*'}] = {x(part.value)}"
            case Copy():
                return f"{_table(part.table)} = copy {_table(part.original)}"
            case Transfer():
                faults = "".join(
                    self._site(site) for site in (part.missing, part.unclear, part.full) if site is not None
                )
                return (
                    f"move {x(part.pieces)} from {self._bag(part.origin)} to {self._bag(part.target)}{faults}"
                )
            case Check():
                return f"check {x(part.condition)}{self._site(part.site)}"
            case Mark():
                return f"mark {part.number}"
            case Turn():
                return f"turn {x(part.seat)}"
            case Forecast():
                return f"forecast {x(part.laps)}"
            case Observe():
                details = ", ".join(
                    self._detail(getattr(part.event, field.name)) for field in fields(part.event)
                )
                values = "".join(f" {x(value)}" for value in part.values)
                return f"observe {x(part.audience)}: {type(part.event).__name__}({details}){values}"
            case Jump():
                return f"goto {part.target}"
            case Fork():
                return f"if {x(part.condition)} goto {part.then} else {part.otherwise}"
            case Pause():
                return self._pause(part)
            case Finish():
                return "finish"
            case Fail():
                return f"fail{self._site(part.site)}"
        assert_never(part)

    def _pause(self, pause: Pause) -> str:
        x, decline = self._expr, pause.decline
        words = [pause.kind, *([f"by {x(pause.who)}"] if pause.who else [])]
        words += [
            f"{x(pause.variable)} in {x(pause.items)} where {x(pause.condition)}{self._site(pause.site)}"
        ]
        words += [f"into {_table(pause.store)} goto {pause.target}"]
        words += (
            [f"else {decline.label!r} when {x(decline.condition)} goto {decline.target}"] if decline else []
        )
        return " ".join(words)

    def _expr(self, expr: Expr) -> str:
        args = ", ".join(map(self._expr, expr.args))
        match expr:
            case Const():
                return self._constant(expr.value)
            case Var():
                return f"{expr.name}#{self._variables.setdefault(expr, len(self._variables))}"
            case Load():
                return f"{_table(expr.table)}[{args}]"
            case Lookup():
                return f"{self._constant(expr.values)}[{args}]"
            case Bag():
                return f"{expr.zone.name}[{args or '*'}]"
            case Within():
                return f"within({args}, {_shape(expr.allowed)}){self._site(expr.site)}"
            case Select():
                return f"{expr.op}({args}){self._site(expr.site)}"
            case Subsets():
                limit = f", weighing {self._constant(tuple(expr.limit))}" if expr.limit else ""
                return f"subsets({args}{limit})"
            case Run():
                parameters = ", ".join(map(_table, expr.routine.parameters))
                return f"run(routine {self._machine.routines.index(expr.routine)}({parameters}), {args})"
            case Logic() | Let() | Loop() | Reach() | Range() | Call():
                return f"{expr.op}({args})"
        assert_never(expr)

    def _constant(self, value: object) -> str:
        text = repr(value)
        return (
            text
            if len(text) <= _LONGEST_CONSTANT
            else f"${self._constants.setdefault(text, len(self._constants))}"
        )

    def _bag(self, place: BagRef | None) -> str:
        return f"{place.zone.name}[{self._expr(place.row) if place.row else '*'}]" if place else "outside"

    def _detail(self, value: object) -> str:
        return (
            _table(value)
            if isinstance(value, Table)
            else value.name
            if isinstance(value, Zone)
            else str(value)
        )

    def _site(self, number: int) -> str:
        site = self._machine.sites[number]
        return f" !{site.check}@{site.span.line}"
