"""Runs a machine's module with wasmtime."""

import atexit
import ctypes
import struct
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from rulecheck.budget import tells_of_no_memory
from rulecheck.diagnostics import PastLimit
from rulecheck.machine.expr import Expr
from rulecheck.machine.limits import MOST_ITEMS, MOST_OPTIONS
from rulecheck.machine.program import LOST, TIED, Machine
from rulecheck.machine.runtime import Fault, Items
from rulecheck.machine.shapes import Many, Value, collection
from rulecheck.machine.storage import Table
from rulecheck.wasm.assembler import registers
from rulecheck.wasm.layout import DECLINE, FAULTED, FORMATS, STATE, STEP_WORK, TEAM_WON, Layout, depth_of
from rulecheck.wasm.module import PAGE, module_text
from rulecheck.wasm.steps import Records

_FUEL = 2**62
MOST_PLAYERS = 58
MOST_BYTES = 2**32 - PAGE
TOO_MANY_LAPS = "one step goes round its loops too often to follow"


class Outgrown(PastLimit):
    """A collection, a step or a search is too large for the module."""


class TeamResult(NamedTuple):
    """How one team fared at an ending."""

    team: int
    has_won: bool


def most_bytes() -> int:
    """How large one engine's memory may grow. Under `ulimit -v`, a few engines must fit side by side."""
    if sys.platform == "win32":
        return MOST_BYTES
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return min(MOST_BYTES, cap // 5 // PAGE * PAGE) if cap > 0 else MOST_BYTES


@cache
def _wasmtime(is_metered: bool = False) -> tuple[Any, Any]:
    import wasmtime

    config = wasmtime.Config()
    # Its pool of compiler threads would not survive a fork.
    config.parallel_compilation = False
    config.consume_fuel = is_metered
    if most_bytes() < MOST_BYTES:
        # By default each memory sets aside over 4 GB of addresses.
        config.memory_reservation, config.memory_reservation_for_growth = most_bytes(), 0
        config.memory_guard_size = PAGE
    engine = wasmtime.Engine(config)
    atexit.register(engine.close)
    return wasmtime, engine


def binary(machine: Machine) -> bytes:
    """A module that stands alone, for `rulecheck compile`."""
    return assembled(module_text(Layout(machine), Records.NOTHING, ["option", "outcome", "forget_kept"], []))


def require_seats(machine: Machine) -> None:
    if machine.players > MOST_PLAYERS:
        raise Outgrown(f"the fast engine seats at most {MOST_PLAYERS} players")


def assembled(text: str) -> bytes:
    import wasmtime

    return bytes(wasmtime.wat2wasm(text))


class NativeEngine:
    """Holds one state, which its calls change."""

    def __init__(
        self,
        machine: Machine,
        records: Records = Records.NOTHING,
        kernel: Sequence[str] = (),
        headings: Sequence[Sequence[Expr]] = (),
        is_metered: bool = False,
        step_work: int = STEP_WORK,
    ) -> None:
        """A metered engine counts its instructions, which gives the same measure of work on any machine."""
        require_seats(machine)
        self.machine, self.layout = machine, Layout(machine, is_compact=True)
        self.at = self.layout.at
        self.at["step_work"] = step_work
        text = module_text(
            self.layout, records, list(dict.fromkeys([*kernel, "kept", "forget_kept"])), headings
        )
        self._wasmtime, engine = _wasmtime(is_metered)
        self._store, self._fuel_asked = self._wasmtime.Store(engine), 0
        if is_metered:
            self._store.set_fuel(_FUEL)
        try:
            module = self._wasmtime.Module(engine, text)
        except self._wasmtime.WasmtimeError as problem:
            if "too many" not in str(problem) and "too large" not in str(problem):
                raise
            raise Outgrown("the rules are too large for the fast engine") from None
        try:
            self._exports = self._wasmtime.Instance(self._store, module, []).exports(self._store)
        except self._wasmtime.WasmtimeError as problem:
            raise (MemoryError() if tells_of_no_memory(str(problem)) else problem) from None
        self._memory = self._exports["memory"]
        self.bytes = self._view()

    def call(self, name: str, *numbers: int) -> int:
        try:
            found: int = self._exports[name](self._store, *numbers)
        except self._wasmtime.Trap as trap:
            if "unreachable" not in str(trap) and "call stack" not in str(trap):
                raise
            raise Outgrown(f"a collection is too large for the fast engine{self._suspect()}") from None
        return found

    def _suspect(self) -> str:
        sizes = {pause.site: collection(pause.items.shape).most for pause in self.machine.pauses.values()}
        ranked = sorted(sizes, key=sizes.__getitem__, reverse=True)
        choices = [self.machine.sites[site].span for site in ranked if sizes[site] > MOST_OPTIONS]
        if self["metered"] > MOST_ITEMS:
            loop = list(self.layout.machine.spans.values())[self["metered_at"]]
            choices = [span for span in choices if (span.source, span.line) == (loop.source, loop.line)]
            if not choices:
                return f"; in play, there are too many items at {loop}"
        return f"; the choice at {choices[0]} may have over {MOST_OPTIONS:,} options" if choices else ""

    @property
    def fuel_used(self) -> int:
        return _FUEL - int(self._store.get_fuel())

    def fuel_since_asked(self) -> int:
        earlier, self._fuel_asked = self._fuel_asked, self.fuel_used
        return self._fuel_asked - earlier

    def __getitem__(self, register: str) -> int:
        return self.numbers(registers()[register], 1)[0]

    def set(self, **values: int) -> None:
        for register, value in values.items():
            struct.pack_into("<q", self.bytes, registers()[register], value)

    def numbers(self, address: int, count: int, format: str = "q") -> tuple[int, ...]:
        return struct.unpack_from(f"<{count}{format}", self.bytes, address)

    def clear(self, address: int, size: int) -> None:
        ctypes.memset(ctypes.addressof(ctypes.c_char.from_buffer(self.bytes, address)), 0, size)

    def reserve(self, size: int) -> int:
        """Zeroed memory at the end. Windows and `ulimit -d` count it at once, so ask only for what is due.

        Raises `MemoryError` if the system refuses.
        """
        address, pages = len(self.bytes), size // PAGE + 1
        if address + pages * PAGE > MOST_BYTES:
            raise Outgrown("the fast engine has no more room")
        try:
            self._memory.grow(self._store, pages)
        except self._wasmtime.WasmtimeError:
            raise MemoryError from None
        self.bytes = self._view()
        return address

    def take_tallies(self) -> list[tuple[int, ...]]:
        """What `simulate` has counted since this was last asked: each count, with its kind and key."""
        found = []
        for entry in self.numbers(self.at["tallied"], self["tallied"]):
            found.append(self.numbers(entry, 3))
            self.clear(entry, 8)
        self.set(tallied=0)
        return found

    def result(self, code: int) -> str:
        """The name of an outcome from the kernel: `P1`, `P1+P3`, `tie`, `lose`, `!stuck` or `unfinished`."""
        if code & 7 == 4:
            return f"!{self.machine.sites[code >> 3].check}"
        winners = "+".join(f"P{seat + 1}" for seat in range(self.machine.players) if code >> 3 + seat & 1)
        return {TIED: "tie", LOST: "lose", 5: "unfinished"}.get(code, winners)

    def team_result(self, code: int) -> TeamResult:
        number = code % 2**64 >> 3
        team = number - 1 + self.at["lowest_team"] if number else self.at["no_team"]
        return TeamResult(team, code & 7 == TEAM_WON)

    # One step at a time, in the Python engine's terms.

    def start(self) -> None:
        self.call("forget_kept", 0)
        self._require(self.call("start"))

    def options(self) -> list[Value]:
        return self.decoded(self.numbers(self.at["options"], self._require(self.call("options"))))

    def decoded(self, picks: Sequence[int]) -> list[Value]:
        """Picks for the present pause. One that is a collection is an address until the next call."""
        pause = self.machine.pauses.get(self.numbers(STATE, 1, "i")[0])
        depth = depth_of(pause.variable.shape) if pause else 0
        return [None if pick == DECLINE else self._value(pick, depth) for pick in picks]

    def step(self, index: int) -> None:
        """Picks by its place among the options that were last listed."""
        self._require(self.call("step", self.numbers(self.at["options"] + 8 * index, 1)[0]))

    def position(self) -> Items:
        return self.state_at(STATE, self.numbers(STATE, 1, "i")[0], self.layout.in_positions)

    def state_at(self, address: int, block: int, tables: Sequence[Table]) -> Items:
        """The slots of a state that lies at an address. Other tables than these are left as they start."""
        slots = [block, *self.machine.initial[1:]]
        for table in tables:
            field, depth = self.layout.fields[table], depth_of(table.shape)
            numbers = self.numbers(field.address - STATE + address, table.size, FORMATS[field.width])
            slots[table.base : table.slots.stop] = (
                [self._value(n, depth) for n in numbers] if depth else field.decoded(numbers)
            )
        return tuple(slots)

    def take_up(self, position: Sequence[Value]) -> None:
        self.call("forget_kept", 0)
        self.bytes[STATE : STATE + self.at["state_size"]] = self.layout.numbers(position)
        for table in self.layout.in_positions:
            for place, slot in enumerate(table.slots if isinstance(table.shape, Many) else ()):
                struct.pack_into(
                    "<i",
                    self.bytes,
                    self.layout.fields[table].address + 4 * place,
                    self._kept(position[slot]),
                )

    def _kept(self, value: Value) -> int:
        if not isinstance(value, tuple):
            return int(value)
        numbers = [len(value), *map(self._kept, value)]
        struct.pack_into(f"<{len(numbers)}q", self.bytes, self.at["pile"], *numbers)
        return self.call("kept", self.at["pile"], 0) if value else 0

    def _value(self, number: int, depth: int) -> Value:
        if not depth:
            return number
        if depth == 1:
            return self.numbers(number + 8, self.numbers(number, 1)[0])
        return tuple(
            self._value(item, depth - 1) for item in self.numbers(number + 8, self.numbers(number, 1)[0])
        )

    def _require(self, status: int) -> int:
        if status == FAULTED:
            raise Fault(self["fault"])
        if status < 0:
            raise Outgrown(TOO_MANY_LAPS)
        return status

    def _view(self) -> memoryview:
        return memoryview(self._memory.get_buffer_ptr(self._store)).cast("B")
