"""What there is to say about a built-in function, and what the checker and lowering offer it in return."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn, Protocol

from rulecheck.diagnostics import Code
from rulecheck.machine.boards import Board
from rulecheck.machine.expr import Expr
from rulecheck.machine.grids import Grid
from rulecheck.machine.shapes import Value
from rulecheck.value_types import UNKNOWN, Type


class Typing(Protocol):
    """A call whose types are being checked. Each method reports a mistake in the argument at `place`."""

    count: int
    hint: Type
    """What the result is expected to be, which may settle a name that several types share."""

    def expect(self, place: int, wanted: Type) -> None: ...

    def expect_constant(self, place: int, wanted: Type, what: str) -> None: ...

    def expect_range(self, place: int, what: str) -> None: ...

    def item(self, place: int, hint: Type = UNKNOWN) -> Type:
        """The type of the items of a collection."""

    def cell(self, place: int) -> Type: ...

    def place(self, place: int) -> Type:
        """That of a cell of a grid or a place on a map."""

    def is_map(self, places: Type) -> bool: ...

    def links_of(self, places: Type) -> Type: ...

    def direction(self, place: int) -> Type:
        """`Direction` or `Compass`."""

    def compass(self) -> Type: ...

    def grid(self, place: int) -> Type:
        """The type of the cells, where the argument names a grid."""


class Expansion(Protocol):
    """A call that is being lowered. Read each argument once, from the left, to keep faults in order."""

    count: int
    players: int
    result: Type

    def value(self, place: int) -> Expr:
        """With a `range` fault if it is `none`."""

    def ends(self, place: int) -> tuple[Expr, Expr]:
        """Those of a range."""

    def at_least(self, place: int, value: Expr, lowest: int, subject: str) -> Expr:
        """`value`, with a `range` fault if it is lower."""

    def among(self, place: int, value: Expr, allowed: tuple[int, ...], subject: str) -> Expr:
        """A direction, with a `range` fault unless it is one of these."""

    def constant(self, place: int) -> Value: ...

    def board(self, place: int) -> Board:
        """That of a place."""

    def grid(self, place: int) -> Grid:
        """That of a cell, or of a grid's name."""

    def require_few_cells(self, count: int, what: str) -> None: ...

    def refuse(self, place: int, code: Code, message: str, help: str) -> NoReturn: ...


@dataclass(frozen=True)
class BuiltIn:
    usage: str
    """A call, for messages. It gives the name, and the number of arguments."""
    signature: Callable[[Typing], Type]
    expand: Callable[[Expansion], Expr]
    """Its meaning, in the machine's operations. Its bounds and all three back ends follow from that."""
    english: str | None
    """With `{}` for each argument. None if the rulebook has to inflect it, in `publish/english/things.py`."""
    takes_more: bool = False
    """Whether it takes any number of further arguments."""
    hands_on: tuple[int, ...] = ()
    """The arguments whose items it gives back as they are, so that a hidden one stays hidden."""
    reads_players: bool = False

    @property
    def name(self) -> str:
        return self.usage.partition("(")[0]

    @property
    def arity(self) -> int:
        return self.usage.count(",") + 1


def taking(*wanted: Type, gives: Type) -> Callable[[Typing], Type]:
    """A signature with fixed types. The last stands for any further arguments too."""

    def signature(call: Typing) -> Type:
        for place in range(call.count):
            call.expect(place, wanted[min(place, len(wanted) - 1)])
        return gives

    return signature
