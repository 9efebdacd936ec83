"""The machine's expressions. `build` makes them; `evaluate` says what each one means.

Operands are read left to right, and the first fault stops the reading. Nodes are interned, so two that are
written alike are one object. Only a variable is made afresh each time.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Final, Literal, NamedTuple, Never, cast, final

from rulecheck.machine.operations import Operator
from rulecheck.machine.shapes import Scalar, Shape, Value, collection
from rulecheck.machine.storage import Table, Zone
from rulecheck.value_types import Type

if TYPE_CHECKING:
    from rulecheck.machine.program import Routine

Connective = Literal["and", "or", "if"]
Folding = Literal["any", "sum", "gather"]
Selection = Literal["least", "greatest", "only"]


@dataclass(eq=False, repr=False)
class _Node:
    args: tuple["Expr", ...]
    shape: Shape
    can_fault: bool = field(init=False)
    free: frozenset["Var"] = field(init=False)
    reads: frozenset[Table] = field(init=False)
    weight: int = field(init=False)
    """How many nodes it has, counting shared ones each time."""

    def __post_init__(self) -> None:
        self.can_fault, self.free, self.reads, self.weight = False, _NONE, _NONE, 1
        for arg in self.args:
            self.can_fault |= arg.can_fault
            self.free = self.free | arg.free if self.free else arg.free
            self.reads = self.reads | arg.reads if self.reads else arg.reads
            self.weight += arg.weight

    @property
    def is_const(self) -> bool:
        return isinstance(self, Const)

    @property
    def payload(self) -> tuple[Hashable, ...]:
        """What the node says besides its operator and operands."""
        return ()

    def walk(self) -> Iterator["Expr"]:
        pending = [cast("Expr", self)]
        seen = set(pending)
        while pending:
            yield (expr := pending.pop())
            fresh = [arg for arg in dict.fromkeys(reversed(expr.args)) if arg not in seen]
            seen.update(fresh)
            pending += fresh


_NONE: Final[frozenset[Never]] = frozenset()
_WEIGHT_OF_A_CALL = 40


@final
@dataclass(eq=False, repr=False)
class Const(_Node):
    value: Value
    op: Literal["const"] = "const"

    @property
    def payload(self) -> tuple[Hashable, ...]:
        return (self.value,)


@final
@dataclass(eq=False, repr=False)
class Var(_Node):
    """Bound by a `Binder` or a pause."""

    name: str
    type: Type
    op: Literal["var"] = "var"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.free = frozenset([self])

    @property
    def payload(self) -> tuple[Hashable, ...]:
        return self.name, self.type


@final
@dataclass(eq=False, repr=False)
class Load(_Node):
    """(index)"""

    table: Table
    op: Literal["load"] = "load"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.reads |= {self.table}

    @property
    def payload(self) -> tuple[Hashable, ...]:
        return (self.table,)


@final
@dataclass(eq=False, repr=False)
class Lookup(_Node):
    """(index), into constant values."""

    values: tuple[Value, ...]
    op: Literal["lookup"] = "lookup"

    @property
    def payload(self) -> tuple[Hashable, ...]:
        return (self.values,)


@final
@dataclass(eq=False, repr=False)
class Bag(_Node):
    """(row) for the pieces in one bag of a zone, or () for those in all of them, in rising order."""

    zone: Zone
    op: Literal["bag"] = "bag"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.reads |= {self.zone.counts, self.zone.sizes}

    @property
    def payload(self) -> tuple[Hashable, ...]:
        return (self.zone,)


@final
@dataclass(eq=False, repr=False)
class Within(_Node):
    """(value), which faults unless it is allowed."""

    allowed: Scalar
    site: int
    op: Literal["within"] = "within"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.can_fault = True

    @property
    def payload(self) -> tuple[Hashable, ...]:
        return self.allowed, self.site


@final
@dataclass(eq=False, repr=False)
class Select(_Node):
    """(items): one of them. It faults if there is none, and `only` also if there are several."""

    op: Selection
    site: int

    def __post_init__(self) -> None:
        super().__post_init__()
        items = collection(self.args[0].shape)
        self.can_fault |= items.fewest == 0 or (self.op == "only" and items.most > 1)

    @property
    def payload(self) -> tuple[Hashable, ...]:
        return (self.site,)


@final
@dataclass(eq=False, repr=False)
class Logic(_Node):
    """Reads its later operands only if it needs them."""

    op: Connective


@dataclass(eq=False, repr=False)
class _Binder(_Node):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.free -= {self.variable}

    @property
    def variable(self) -> Var:
        return cast(Var, self.args[0])


@final
@dataclass(eq=False, repr=False)
class Let(_Binder):
    """(variable, value, body)"""

    op: Literal["let"] = "let"


@final
@dataclass(eq=False, repr=False)
class Loop(_Binder):
    """(variable, items, body). `any` stops at the first true body; `gather` joins the bodies."""

    op: Folding


@final
@dataclass(eq=False, repr=False)
class Reach(_Binder):
    """(variable, starts, body): the starts, and whatever the body gives for anything found, in rising order.

    The body is read in waves, each in rising order. All values lie within the variable's shape.
    """

    op: Literal["reach"] = "reach"


@final
@dataclass(eq=False, repr=False)
class Run(_Node):
    """(arguments..., formula): the formula in the state that a routine leaves, which is then taken back."""

    routine: "Routine"
    op: Literal["run"] = "run"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.reads = (self.reads | self.routine.reads) - self.routine.locals
        self.can_fault |= bool(self.routine.sites)
        self.weight += _WEIGHT_OF_A_CALL

    @property
    def payload(self) -> tuple[Hashable, ...]:
        return (self.routine,)


@final
@dataclass(eq=False, repr=False)
class Range(_Node):
    """(low, high)"""

    op: Literal["range"] = "range"


class WeightLimit(NamedTuple):
    """A weight for each item, and a total past which no subset matters."""

    weights: tuple[int, ...]
    most: int


@final
@dataclass(eq=False, repr=False)
class Subsets(_Node):
    """(items, fewest, most)"""

    limit: WeightLimit | None
    op: Literal["subsets"] = "subsets"

    @property
    def payload(self) -> tuple[Hashable, ...]:
        return (self.limit,)


@final
@dataclass(eq=False, repr=False)
class Call(_Node):
    """One of the `OPERATIONS`, which read all of their operands and never fault."""

    op: Operator


Binder = Let | Loop | Reach
Expr = Const | Var | Load | Lookup | Bag | Within | Select | Logic | Binder | Run | Range | Subsets | Call


def fixed_items(items: Expr) -> Sequence[Value] | None:
    """The items, if they are the same in every state."""
    match items:
        case Const():
            values: tuple[Value, ...] = items.value
            return values
        case Range(args=(Const(value=low), Const(value=high))):
            return range(low, high + 1)
    return None


def only_item(items: Expr) -> Expr | None:
    """The `x` of `[x]`, unless that is a constant."""
    return items.args[0] if items.op == "list" and len(items.args) == 1 else None


def form_of(expr: Expr) -> Hashable:
    """Equal for expressions that differ only in having other variables of the same names."""
    return expr.op, expr.payload, *map(form_of, expr.args)
