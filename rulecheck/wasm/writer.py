"""What the writers of loops and sets need of the function that they are in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from rulecheck.machine.expr import Expr
from rulecheck.wasm.bits import Bits, BitWriter
from rulecheck.wasm.layout import Layout


@dataclass(frozen=True)
class Visit:
    """What to do with each item."""

    write: Callable[[str], str]
    weight: int = 1
    is_plain: bool = True
    """Whether it never faults and never stops early, so that it may run before later items are read."""
    needs_order: bool = True
    only_if: Callable[[str, str], str] | None = None
    """A way to do it for an item and a test, without a branch."""


class Writer(Protocol):
    layout: Layout
    bits: BitWriter
    sets_named: dict[Expr, Bits]
    """The variables whose values are held as bits."""

    def local(self) -> str: ...

    def label(self) -> str: ...

    def bind(self, variable: Expr, value: str) -> str: ...

    def let(self, variable: Expr, value: Expr) -> str: ...

    def allocating(self, name: str, *operands: str | int) -> str: ...

    def fail(self, site: int) -> str: ...

    def attempt(self, write: Callable[[], str], otherwise: Callable[[], str]) -> str: ...

    def as_byte(self, value: str) -> str: ...

    def test(self, expr: Expr) -> str: ...

    def value(self, expr: Expr) -> str: ...

    def each(self, items: Expr, visit: Visit) -> str: ...

    def members(self, items: Expr) -> Bits: ...

    def sibling(self) -> "Writer":
        """For a function of its own."""

    def free_pile(self) -> str:
        """What a sibling takes as its parameter `$pile`."""

    def finish(self, name: str, parameters: str, body: str) -> str: ...
