"""Carries the invariants of one configuration over to another, by source position and by name.

They arrive as guesses, which are tried first and must be proved afresh.
"""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from rulecheck.goals import Goal
from rulecheck.machine import build
from rulecheck.machine.expr import Bag, Const, Expr, Load, Lookup, Reach, Run, Select, Subsets, Var, Within
from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import collection, scalar
from rulecheck.machine.storage import Table
from rulecheck.proofs.induction.candidates import Candidate
from rulecheck.proofs.induction.sample_sharing import locals_by_name

Form = tuple[Any, ...]
"""An expression as plain data: its operator, what else the node says, and its operands."""


class Precedent(NamedTuple):
    check: str
    rule: str
    round: str
    """The name of the one that found the proof."""
    work: int


@dataclass(frozen=True)
class Heritage:
    statements: tuple[tuple[Hashable, Form], ...] = ()
    """Each with its place."""
    proved: tuple[Precedent, ...] = ()
    unproved: tuple[tuple[str, str], ...] = ()
    """Checks, each with its rule."""

    def precedent(self, goal: Goal) -> Precedent | None:
        return next((each for each in self.proved if each[:2] == (goal.check, goal.rule)), None)

    def at(self, machine: Machine, block: int) -> Iterator[Expr]:
        place, tables = _place(machine, block), _tables(machine, block)
        for form in (form for where, form in self.statements if where == place):
            with suppress(KeyError):
                yield _thawed(form, machine, tables, {})


NO_HERITAGE = Heritage()


def statements_of(machine: Machine, candidates: Iterable[Candidate]) -> tuple[tuple[Hashable, Form], ...]:
    found: dict[tuple[Hashable, Form], None] = {}
    for candidate in candidates:
        block = candidate.cutpoint.block
        names = {table: name for name, table in _tables(machine, block).items()}
        if candidate.expr.reads and not any(isinstance(part, Run | Reach) for part in candidate.expr.walk()):
            found[_place(machine, block), _frozen(candidate.expr, names, {})] = None
    return tuple(found)


def _place(machine: Machine, block: int) -> Hashable:
    spans = [loop.span for loop in machine.blocks[block].loops]
    spans += [machine.sites[pause.site].span] if (pause := machine.pauses.get(block)) else []
    return tuple((span.source.path, span.start) for span in spans if span)


def _tables(machine: Machine, block: int) -> dict[Hashable, Table]:
    found: dict[Hashable, Table] = {
        (x.name, x.use.name, x.size): x for x in reversed(machine.tables) if x.lasting
    }
    return {**found, **locals_by_name(machine, block)}


def _frozen(expr: Expr, names: dict[Table, Hashable], variables: dict[Var, int]) -> Form:
    detail: object = None
    match expr:
        case Const():
            detail = expr.value, expr.shape
        case Var():
            detail = variables.setdefault(expr, len(variables)), expr.name, expr.type
        case Load():
            detail = names.get(expr.table)
        case Lookup():
            detail = expr.values, expr.shape
        case Bag():
            detail = names.get(expr.zone.sizes)
        case Within() | Select() | Subsets():
            detail = expr.payload
    return expr.op, detail, *(_frozen(arg, names, variables) for arg in expr.args)


def _thawed(form: Form, machine: Machine, tables: dict[Hashable, Table], variables: dict[int, Var]) -> Expr:
    """Raises `KeyError` if it speaks of something that this configuration lacks."""
    op, detail, *operands = form
    if op == "var":
        return variables[detail[0]]
    if op in ("let", "any", "sum", "gather"):
        (_, (number, name, type)), source, body = operands
        value = _thawed(source, machine, tables, variables)
        variable = build.var(value.shape if op == "let" else collection(value.shape).item, name, type)
        return build.make(op, variable, value, _thawed(body, machine, tables, variables | {number: variable}))
    args = [_thawed(operand, machine, tables, variables) for operand in operands]
    match op:
        case "const":
            return build.const(*detail)
        case "load":
            return build.load(tables[detail], *args)
        case "lookup":
            return build.lookup(detail[0], args[0], detail[1])
        case "bag":
            return build.bag({zone.sizes: zone for zone in machine.zones}[tables[detail]], *args)
        case "within":
            return build.within(args[0], scalar(detail[0]), detail[1])
        case "least" | "greatest" | "only":
            return build.select(op, args[0], *detail)
        case "subsets":
            return build.subsets(args[0], args[1], args[2], *detail)
    return build.make(op, *args)
