"""What the assembler provides. Every value is a 64-bit whole number, and memory is addressed by the byte."""

from typing import Protocol


class Memory(Protocol):
    def __getitem__(self, address: int) -> int: ...
    def __setitem__(self, address: int, value: int) -> None: ...


u8: Memory
u16: Memory
u32: Memory
i32: Memory
i64: Memory


class Intrinsics(Protocol):
    def copy(self, target: int, origin: int, length: int) -> None: ...
    def fill(self, target: int, byte: int, length: int) -> None: ...
    def root(self, number: int) -> int: ...
    def quotient(self, number: int, divisor: int) -> int:
        """For numbers of either sign. It rounds toward 0."""

    def leading_zeros(self, number: int) -> int: ...
    def trailing_zeros(self, number: int) -> int: ...
    def ones(self, number: int) -> int: ...
    def give_up(self) -> None:
        """Traps. The host reports that something outgrew its memory."""


cpu: Intrinsics


class Constants(Protocol):
    def __getattr__(self, name: str) -> int: ...


at: Constants
"""Addresses and sizes, from `wasm.layout`."""


class Registers(Protocol):
    def __getattr__(self, name: str) -> int: ...
    def __setattr__(self, name: str, value: int) -> None: ...


g: Registers
"""Variables that last between calls. The host reads and sets them by name."""


class Rules(Protocol):
    """The functions that `wasm.module` writes for one game. A status is a block, or below 0 for a fault."""

    def start(self) -> int: ...
    def options(self) -> int:
        """Lists them from `at.options`, and gives how many: 0 at an ending, or a status below 0."""

    def pick(self, luck: int) -> int:
        """Sets `g.pick` to an option, each being as likely. It gives what `options` would, except that any
        number above 0 may stand for another unless `at.is_counted`."""

    def preferred(self, strategy: int, luck: int) -> int:
        """Only if `at.has_strategies`. For the strategy at that place in `Machine.strategies`, it gives 1
        with `g.pick` set, 0 to pick evenly, or 2 to search. It may list the options, spoiling a pick."""

    def passes(self, test: int, pick: int) -> int: ...
    def step(self, pick: int) -> int: ...
    def mover(self) -> int: ...
    def claims(self) -> None: ...
    def score(self, seat: int) -> int: ...
    def team(self, seat: int) -> int: ...
    def goal_features(self, heading: int) -> int: ...
    def pack(self, target: int) -> None: ...
    def unpack(self, origin: int) -> None: ...


rules: Rules
