"""Lays out what one player knows as a flat array, with a name and bounds for each number."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulecheck.knowledge.observations import ObservationModel, Thing, Viewpoint
from rulecheck.machine.program import Machine, Pause
from rulecheck.machine.shapes import LARGEST, Shape, Value, collection, join_all, none_of, scalar
from rulecheck.machine.storage import Use
from rulecheck.pettingzoo.actions import Actions, members
from rulecheck.pettingzoo.history import COLUMNS, Form, History, Row, question
from rulecheck.python.engine import Position
from rulecheck.value_types import NUMBER, Type

Array = NDArray[np.float32]
Writer = Callable[[Array, Any], None]
_MOST_FLAGS = 200


class Observations:
    def __init__(self, model: ObservationModel, actions: Actions, history: History, rows: int) -> None:
        engine = self._engine = model.engine
        self._model, self._machine = model, engine.machine
        self.names: list[str] = []
        self.bounds: list[tuple[int, int]] = []
        machine, seats = engine.machine, [f"P{seat + 1}" for seat in range(engine.machine.players)]
        self._me = self._add(f"I am {seat}" for seat in seats)
        self._asked = self._add(f"{seat} is asked" for seat in seats)
        self._things = [self._thing(thing) for thing in model.things]
        choices = {number: pause for number, pause in machine.pauses.items() if pause.kind == "choice"}
        plain = model.dependence.plain
        asked = {number: _question(machine, pause, number in plain) for number, pause in choices.items()}
        places = {name: self._add([f"asked in {name}"]) for name in sorted(set(asked.values()))}
        self._questions = {number: places[name] for number, name in asked.items()}
        self._locals = self._open_locals([number for number in choices if number in plain])
        spelt = actions.names if actions.has_runs else []
        self._spelt = self._add((f"taken: {name}" for name in spelt), 0, LARGEST)
        self._number = self._add(["taken: number"] if "minus" in spelt else [], 0, LARGEST)
        self._digits = {place: int(name[-1]) for place, name in enumerate(spelt) if name.startswith("digit ")}
        self._minus = spelt.index("minus") if "minus" in spelt else None
        self._parts = [
            (
                self._add((f"part {part}: {name}" for name in spelt), 0, LARGEST),
                self._add([f"part {part}: number"] if self._digits else [], 0, LARGEST),
            )
            for part in range(1, actions.most_parts + 1)
            if actions.most_parts > 1
        ]
        self._history, most = len(self.names), len(history.place_names)
        limits = [(0, len(history.event_names)), (0, most), (0, most), (0, max(Form)), (-LARGEST, LARGEST)]
        for row in range(rows):
            for column, (low, high) in zip(COLUMNS, limits, strict=True):
                self._add([f"history[{row}].{column}"], low, high)

    def of(
        self, view: Viewpoint, noticed: Iterable[Row], position: Position | None, taken: Sequence[int]
    ) -> Array:
        """`position` is that of the choice in hand, if any, and `taken` the actions made towards it."""
        found = np.zeros(len(self.names), np.float32)
        found[self._me + view.seat] = 1
        for write, slots in zip(self._things, view.picture, strict=True):
            if slots is not None:
                write(found, slots)
        numbers = [number for row in noticed for number in row]
        found[self._history : self._history + len(numbers)] = numbers
        if position is None or (asked := self._engine.seat(position)) is None:
            return found
        if view.is_waiting and asked != view.seat:
            return found
        found[self._asked + asked] = 1
        for slot, write in self._locals.get(position[0], ()):
            write(found, position[slot])
        if asked == view.seat:
            found[self._questions[position[0]]] = 1
            number = 0
            for action in taken:
                found[self._spelt + action] += 1
                number = 10 * number + self._digits[action] if action in self._digits else 0
            if number:
                found[self._number] = number
            if self._engine.pauses[position[0]].type.form == "tuple":
                self._write_parts(found, taken)
        return found

    def _write_parts(self, found: Array, taken: Sequence[int]) -> None:
        """Counts alone would not say which action was for which part."""
        part = 0
        for action in taken:
            first, number = self._parts[part]
            found[first + action] += 1
            if action in self._digits:
                found[number] = min(LARGEST, 10 * int(found[number]) + self._digits[action])
            elif action != self._minus:
                part += 1

    def _add(self, names: Iterable[str], low: int = 0, high: int = 1) -> int:
        """Gives the place of the first. Bounds take in 0, which stands for whatever is not seen."""
        first = len(self.names)
        self.names += names
        self.bounds += [(min(low, 0), max(high, 1))] * (len(self.names) - first)
        return first

    def _thing(self, thing: Thing) -> Writer:
        table, zone, words = thing.table, thing.zone, self._machine.words
        if table.use is Use.ORDER:
            return lambda found, order: None
        name = words.entry(zone.sizes if zone else table, thing.index)
        is_private = table.audiences is not None
        seen = self._add([f"{name} is seen"]) if is_private else None
        if zone and table is zone.counts:
            kinds = (f"{name} has {words.name(kind, zone.piece.type)}" for kind in zone.kinds)
            first, write = self._add(kinds, 0, zone.capacity), None
        else:
            first, write = 0, self._value(f"size({name})" if zone else name, table.type, table.shape)

        def write_thing(found: Array, slots: Sequence[Value]) -> None:
            if seen is not None:
                found[seen] = 1
            if write:
                write(found, slots[0])
            else:
                found[first : first + len(slots)] = slots

        return write_thing

    def _value(self, name: str, type: Type, shape: Shape) -> Writer:
        """A number is given as it is. A named value is a flag among those for its type."""
        if type.form == "many":
            return self._collection(name, type.inner, collection(shape).item)
        nothing = none_of(type) if type.form == "optional" else None
        is_none = self._add([f"{name} = none"] if type.form == "optional" else [])
        values, bounds = members(self._machine, type), scalar(shape)
        has_flags = type.plain.form == "named" and len(values) <= _MOST_FLAGS
        first = (
            self._add(f"{name} = {value}" for value in values)
            if has_flags
            else self._add([name], bounds.low, bounds.high)
        )

        def write(found: Array, value: Value) -> None:
            if value == nothing:
                found[is_none] = 1
            elif has_flags:
                found[first + value] = 1
            else:
                found[first] = value

        return write

    def _collection(self, name: str, type: Type, shape: Shape) -> Writer:
        """Its size, and how often it holds each value if those are few enough to list."""
        size, bounds = self._add([f"size({name})"], 0, LARGEST), scalar(shape)
        values: dict[int, object] = dict(enumerate(members(self._machine, type)))
        if type.plain == NUMBER and bounds.count <= _MOST_FLAGS:
            values = {value: value for value in range(bounds.low, bounds.high + 1)}
        places = {value: self._add([f"{name} has {word}"], 0, LARGEST) for value, word in values.items()}

        def write(found: Array, items: Value) -> None:
            found[size] = len(items)
            for item in items if places else ():
                if item in places:
                    found[places[item]] += 1

        return write

    def _open_locals(self, choices: list[int]) -> dict[int, list[tuple[int, Writer]]]:
        """At each choice, the locals that depend on no secret. Those of one name share a place."""
        machine = self._machine
        marked = {table for table in machine.tables if table.audiences}
        secret = self._model.dependence.secret | marked
        uses: dict[tuple[str, Type], list[tuple[int, int, Shape]]] = {}
        for number in choices:
            met = Counter[str]()
            for table in sorted(machine.blocks[number].live - secret, key=lambda table: table.base):
                if table.name and table.use in (Use.LOCAL, Use.FIXED):
                    marks, met[table.name] = "'" * met[table.name], met[table.name] + 1
                    for offset, slot in enumerate(table.slots):
                        name = f"local {machine.words.entry(table, offset)}{marks}"
                        uses.setdefault((name, table.type), []).append((number, slot, table.shape))
        found: dict[int, list[tuple[int, Writer]]] = {}
        for (name, type), places in sorted(uses.items(), key=lambda use: (use[0][0], str(use[0][1]))):
            write = self._value(name, type, join_all(shape for _, _, shape in places))
            for number, slot, _ in places:
                found.setdefault(number, []).append((slot, write))
        return found


def _question(machine: Machine, pause: Pause, is_plain: bool) -> str:
    if not is_plain:
        return f"any rule: choose {pause.subject}".rstrip()
    site = machine.sites[pause.site]
    details = [f"line {site.span.line}", *(f"{name} = {value}" for name, value in site.constants)]
    return ", ".join([question(machine, pause), *details])
