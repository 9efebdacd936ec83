"""What is known of two runs together: the relational invariant at one point of each."""

from enum import Enum
from typing import NamedTuple, TypeVar

from rulecheck.knowledge.secrecy.formulas import Rows
from rulecheck.knowledge.secrecy.runs import Run, joined, united
from rulecheck.machine.expr import Expr
from rulecheck.machine.storage import Table

_T = TypeVar("_T")
Movers = tuple[int, ...]
"""Which of the two runs take a step."""
BOTH: Movers = (0, 1)


class Stage(Enum):
    """How far a run has got with an event or a position."""

    NEW = "nothing is settled"
    HEARD = "the seat is in the audience"
    DUE = "the seat notices it, or looks at the table, at once"
    LATE = "the seat is told when the `together` is over"


class Veil(Enum):
    """Whether a leak comes before or after the end of the present `together`. Each case is followed apart."""

    EITHER = "both cases at once"
    BEFORE = "what is held back is of no use, and the end need not be passed"
    AFTER = "what is held back will have been told, and no look until then need be compared"


class Cursor(NamedTuple):
    block: int
    offset: int = 0
    stage: Stage = Stage.NEW
    parts: tuple[bool, ...] = ()
    """For each `together` that is under way, whether it is the seat's own part."""

    @property
    def is_waiting(self) -> bool:
        return bool(self.parts) and not self.parts[-1]


class Parting(NamedTuple):
    """Where a secret sent the runs different ways."""

    block: int
    secret: Table | None


class Detour(NamedTuple):
    """A question that stopped one run, and has been answered while the other run waits."""

    mover: int
    pause: int
    asked: int | None
    """The seat, if it is known."""
    unlike: frozenset[tuple[Table, Rows]]
    """Rows in view of which some differ, for as long as none is written. Empty if none are known."""


class Pair(NamedTuple):
    """Never changed in place. An expression *agrees* if it has one value in both runs, or faults in both."""

    cursors: tuple[Cursor, Cursor]
    runs: tuple[Run, Run]
    secret: dict[Table, Rows]
    """The rows that may differ. All others agree."""
    told: dict[Expr, bool]
    """Canonical expressions that agree, or with False that do so but for the order of their items."""
    gaps: dict[Expr, int]
    """Canonical entries, each with the first run's value less the second's, which is never 0."""
    veil: Veil = Veil.EITHER
    is_aligned: bool = True
    """Whether the two runs have held back equally many notices."""
    detour: Detour | None = None
    parting: Parting | None = None
    """Only for explaining a failure."""

    @property
    def is_apart(self) -> bool:
        return self.cursors[0] != self.cursors[1]

    @property
    def is_symmetric(self) -> bool:
        """Whether it says the same with the runs exchanged, so that a mirror image need not be followed."""
        return not (self.is_apart or self.gaps or self.detour) and self.runs[0] == self.runs[1]

    @property
    def disputes(self) -> list[Expr]:
        """The expressions that are known not to agree."""
        one, other = self.runs
        if one is other:
            return list(self.gaps)
        apart = (
            e for e, values in one.values.items() if e in other.values and values.isdisjoint(other.values[e])
        )
        return [*apart, *self.gaps]

    @property
    def facts(self) -> tuple[object, ...]:
        return self.runs, self.secret, self.told, self.gaps

    def moved(self, movers: Movers, cursor: Cursor) -> "Pair":
        return Pair(put(self.cursors, movers, cursor), *self[1:])

    def joined(self, other: "Pair") -> "Pair":
        """What holds of both, which stand at the same cursors."""
        first = joined(self.runs[0], other.runs[0])
        is_shared = self.runs[0] is self.runs[1] and other.runs[0] is other.runs[1]
        second = first if is_shared else joined(self.runs[1], other.runs[1])
        return self._replace(
            runs=(first, first if first == second else second),
            secret=united(self.secret, other.secret),
            told={e: is_exact and other.told[e] for e, is_exact in self.told.items() if e in other.told},
            gaps={entry: gap for entry, gap in self.gaps.items() if other.gaps.get(entry) == gap},
            parting=self.parting or other.parting,
        )


def put(both: tuple[_T, _T], movers: Movers, new: _T) -> tuple[_T, _T]:
    return new if 0 in movers else both[0], new if 1 in movers else both[1]
