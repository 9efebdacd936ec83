"""The machine's expressions. `build` makes them; `evaluate` says what each one means."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from rulecheck.machine.shapes import Shape
from rulecheck.machine.storage import Table

# Operands are read left to right, and the first fault stops the reading.
Op = Literal[
    "const",  # data: the value
    "var",  # data: its name and type; bound by let, any, sum, gather or a pause
    "load",  # (index); data: a table
    "lookup",  # (index); data: constant values
    "within",  # (value); data: the shape that it must have, and the site of the fault
    "add",
    "sub",
    "mul",
    "div",
    "mod",
    "min",
    "max",
    "eq",
    "lt",
    "le",
    "not",
    "and",  # reads its second operand only if needed, as do or, if and any
    "or",
    "if",
    "let",  # (var, value, body)
    "any",  # (var, items, body)
    "sum",  # (var, items, body)
    "gather",  # (var, items, body): the body's collections, end to end
    "list",  # (items...)
    "range",  # (low, high)
    "bag",  # (row), or () for all rows together; data: a zone
    "concat",
    "minus",
    "reverse",
    "subsets",  # (items, fewest, most); data: None, or weights and a total past which no subset matters
    "size",
    "has",  # (items, item)
    "same",  # two collections, in any order
    "first",  # of a collection that is not empty, as is rest
    "rest",
    "least",  # (items); data: the site of the fault if there are none, as for greatest
    "greatest",
    "only",  # (items); data: the site of the fault unless there is just one
    "most_groups",  # (items); data: constant groups
]
BINDERS = ("let", "any", "sum", "gather")
_PICKING = ("least", "greatest", "only")


@dataclass(eq=False, slots=True, repr=False)
class Expr:
    op: Op
    args: tuple["Expr", ...]
    data: Any
    shape: Shape
    can_fault: bool
    free: frozenset["Expr"]
    reads: frozenset[Table]
    weight: int
    """How many nodes it has, counting shared ones each time."""

    @property
    def is_const(self) -> bool:
        return self.op == "const"

    @property
    def site(self) -> int | None:
        """The site of the fault that this operation can raise by itself."""
        return self.data[1] if self.op == "within" else self.data if self.op in _PICKING else None

    def walk(self) -> Iterator["Expr"]:
        seen, pending = {self}, [self]
        while pending:
            yield (expr := pending.pop())
            fresh = [arg for arg in dict.fromkeys(reversed(expr.args)) if arg not in seen]
            seen.update(fresh)
            pending += fresh
