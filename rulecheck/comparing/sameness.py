"""Writes a machine out so that two with the same text play alike and show each seat the same things.

Tables and places are numbered as they are first met. Every field of every part is written unless it is listed
here, so one that is added to the machine later can lose a proof but cannot make a false one.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from hashlib import sha256
from typing import Any

from rulecheck.comparing.copies import shorthands
from rulecheck.machine.events import Announced, Picked
from rulecheck.machine.expr import Binder, Const, Expr, Select, Var, Within
from rulecheck.machine.program import (
    Action,
    Assign,
    Block,
    Check,
    Decline,
    Exit,
    Fail,
    Flowgraph,
    Fork,
    Jump,
    Machine,
    Mark,
    Pause,
    Routine,
    Site,
    Transfer,
    Turn,
)
from rulecheck.machine.storage import Table, Zone
from rulecheck.value_types import PLAYER, Type

SET_ASIDE: dict[type, set[str]] = {
    # Wording, and where things are written.
    Site: {"span", "rule", "prose", "before", "after", "type", "constants"},
    Table: {"name", "base"},
    Zone: {"name"},
    Pause: {"subject"},
    Announced: {"label"},
    # Worked out from the rest, or written where they are used.
    Picked: {"pause"},
    Block: {"actions", "exit", "loops", "live", "stale"},
    Machine: {
        *("title", "claims", "settings", "consulted", "supplies", "spinning"),
        *("words", "initial", "tables", "zones", "sites", "blocks", "spans", "routines", "passes"),
    },
}
_SITES = {(Pause, "site"), (Fail, "site"), (Transfer, "missing"), (Transfer, "unclear"), (Transfer, "full")}
_TARGETS = {(Jump, "target"), (Fork, "then"), (Fork, "otherwise"), (Pause, "target"), (Decline, "target")}

Point = tuple[int, int]
"""A block, and a place among its parts."""


def fingerprint(machine: Machine, open_settings: Mapping[Table, str] | None = None) -> str:
    return _Writer(machine, open_settings or {}, shorthands(machine)).whole()


def changed_blocks(machine: Machine, other: Machine) -> list[int]:
    """The blocks with a part that the other machine has nowhere. This steers a search and proves nothing."""

    def parts(machine: Machine) -> list[tuple[int, Hashable]]:
        initial, copies = list(machine.initial), shorthands(machine)
        return [
            (number, _Writer(machine, {}, copies, initial).alone(part))
            for number, block in machine.blocks.items()
            for part in block.parts
            if not _does_nothing(part, copies)
        ]

    known = {text for _, text in parts(other)}
    return list(dict.fromkeys(number for number, text in parts(machine) if text not in known))


def _does_nothing(part: Action | Exit, copies: Mapping[Table, Expr]) -> bool:
    return isinstance(part, Check | Mark | Turn) or (isinstance(part, Assign) and part.table in copies)


def _digest(value: object) -> str:
    return sha256(repr(value).encode("utf-8", "surrogatepass")).hexdigest()


class _Writer:
    def __init__(
        self,
        machine: Machine,
        open_settings: Mapping[Table, str],
        copies: Mapping[Table, Expr],
        initial: list[Any] | None = None,
    ) -> None:
        self._machine, self._open, self._copies = machine, open_settings, copies
        self._initial = initial or list(machine.initial)
        self._graph: Flowgraph = machine
        self._things: dict[Table | Zone | Routine, str] = {}
        self._exprs: dict[Hashable, str] = {}
        self._bound: dict[Var, int] = {}
        self._points: dict[Point, int] = {}
        self._pending: list[Point] = []

    def whole(self) -> str:
        machine = self._machine
        text: list[Hashable] = [machine.players, self._point(self._after_set_up())]
        text += [*self._parts_ahead(), self._fields(machine)]
        # What no rule touches is still on the table. Any order would be sound, and this one is steady.
        things: list[Table | Zone] = [
            *machine.zones,
            *(t for t in machine.tables if t.lasting and t not in self._open),
        ]
        for thing in sorted((thing for thing in things if thing not in self._things), key=self._order):
            text.append(self._value(thing))
        return _digest(text)

    def alone(self, part: Action | Exit) -> Hashable:
        return self._part(part)

    def _parts_ahead(self) -> Iterator[Hashable]:
        while self._pending:
            number, place = point = self._pending.pop()
            block = self._graph.blocks[number]
            onward = None if block.parts[place] is block.exit else self._point((number, place + 1))
            yield self._points[point], self._fields(block), self._part(block.parts[place]), onward

    def _order(self, thing: Table | Zone) -> tuple[bool, list[str], str]:
        tables = [thing.counts, thing.sizes] if isinstance(thing, Zone) else []
        apart = _Writer(self._machine, self._open, self._copies, self._initial)
        return not tables, [self._things.get(table, "") for table in tables], repr(apart._value(thing))

    def _after_set_up(self) -> Point:
        """Takes the first values of state for granted, so that the order of declarations does not count."""
        first = self._machine.blocks[0]
        for place, action in enumerate(first.actions):
            match action:
                case Assign(table=table, index=None | Const() as index, value=Const() as value) if (
                    table.lasting
                ):
                    for slot in [table.base + index.value] if index else table.slots:
                        self._initial[slot] = value.value
                case _ if not _does_nothing(action, self._copies):
                    return 0, place
        return 0, len(first.actions)

    def _point(self, point: Point) -> int:
        """The number of the first part from here on that does something."""
        point = self._settled(point)
        if point not in self._points:
            self._points[point] = len(self._points)
            self._pending.append(point)
        return self._points[point]

    def _settled(self, point: Point) -> Point:
        passed = set()
        while point not in passed:
            passed.add(point)
            part = self._graph.blocks[point[0]].parts[point[1]]
            if isinstance(part, Jump):
                point = part.target, 0
            elif _does_nothing(part, self._copies):
                point = point[0], point[1] + 1
        return point

    def _part(self, part: Action | Exit) -> Hashable:
        self._bound = {part.variable: 0} if isinstance(part, Pause) else {}
        return self._fields(part)

    def _fields(self, thing: Any) -> Hashable:
        kind, found = type(thing), list[Hashable]()
        for field in fields(thing):
            if field.name not in SET_ASIDE.get(kind, ()):
                value = getattr(thing, field.name)
                if (kind, field.name) in _SITES:
                    value = self._site(value)
                elif (kind, field.name) in _TARGETS:
                    value = self._point((value, 0))
                found.append(self._value(value))
        return kind.__name__, *found

    def _site(self, number: int | None) -> Site | None:
        return None if number is None else self._machine.sites[number]

    def _value(self, value: Any) -> Hashable:
        match value:
            case None | int() | str():
                return value
            case Enum():
                return str(value)
            case tuple() | list():
                return tuple(map(self._value, value))
            case _ if isinstance(value, Expr):
                return self._expr(value, self._bound)
            case Type(form="named"):
                return "named", value == PLAYER, *self._machine.words.members[value.name]
            case Table():
                return self._once(
                    value,
                    lambda: (
                        self._fields(value),
                        self._open.get(value),
                        self._initial[value.base : value.slots.stop],
                    ),
                )
            case Routine():
                return self._once(value, lambda: self._routine(value))
            case Zone():
                return self._once(value, lambda: self._fields(value))
        # Anything else, such as a set, is taken as Python shows it, which at worst loses a proof.
        return self._fields(value) if is_dataclass(value) else repr(value)

    def _routine(self, routine: Routine) -> Hashable:
        outer = self._graph, self._points, self._pending, self._bound
        self._graph, self._points, self._pending = routine, {}, []
        text = self._value(routine.parameters), self._point((0, 0)), *self._parts_ahead()
        self._graph, self._points, self._pending, self._bound = outer
        return text

    def _once(self, thing: Table | Zone | Routine, describe: Callable[[], object]) -> str:
        if thing not in self._things:
            described = describe()
            self._things[thing] = _digest((len(self._things), described))
        return self._things[thing]

    def _expr(self, expr: Expr, bound: dict[Var, int]) -> str:
        if expr.op == "load" and expr.table in self._copies:
            return self._expr(self._copies[expr.table], {})
        bound = {variable: bound[variable] for variable in expr.free}
        if (key := (expr, frozenset(bound.items()))) not in self._exprs:
            details: object = expr.payload
            if isinstance(expr, Var):
                details = bound[expr]
            elif isinstance(expr, Within | Select):
                details = expr.allowed if expr.op == "within" else None, self._site(expr.site)
            if isinstance(expr, Binder):
                details = expr.variable.shape if expr.op == "reach" else details
                bound = bound | {expr.variable: max(bound.values(), default=0) + 1}
            args = [self._expr(arg, bound) for arg in expr.args]
            self._exprs[key] = _digest((expr.op, args, self._value(details), expr.can_fault))
        return self._exprs[key]
