"""What solving one contest found, before it is put into words."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import get_args

from rulecheck.diagnostics import PastLimit, RulesError
from rulecheck.machine.shapes import Value
from rulecheck.python.stepping import StepTooLong
from rulecheck.solving.limits import Stop
from rulecheck.solving.spots import Spot

_NO_MEMORY = "the system has no more memory to give"
PRECISION = Fraction(1, 10**7)
"""Bounds that are this near make a figure exact."""
TIE = Fraction(1, 10**9)
"""Picks that are this near in worth are as good as each other."""


class NoRoom(Exception):
    """The table of positions is as large as it may be."""


TOO_LARGE = NoRoom, MemoryError, PastLimit, StepTooLong, RulesError
"""What is raised when a game outgrows something. In play, a `RulesError` is always about a size."""


@dataclass
class FirstChoice:
    spot: Spot
    best: list[Value] = field(default_factory=list)
    undecided: list[Value] = field(default_factory=list)
    shares: list[float] | None = None
    """With secrets, how often to make each of the best picks."""


@dataclass
class Findings:
    low: Fraction
    high: Fraction
    forces: tuple[bool | None, bool | None] = (None, None)
    """Whether each camp can make certain of its best result, if that is known."""
    first_choices: list[FirstChoice] = field(default_factory=list)
    has_all_first_choices: bool = False
    line: Spot | None = None
    """The end of a line of best play."""
    stops: set[Stop] = field(default_factory=set)
    obstacle: str | None = None
    """What stopped it for `memory`, if the cap did not."""
    fault: int | None = None
    can_loop: bool = False
    positions: int = 0

    def note_limit(self, limit: Exception) -> None:
        self.stops.add("memory")
        if isinstance(limit, RulesError):
            self.obstacle = f"at {limit.diagnostics[0].span}, {limit.diagnostics[0].message}"
        else:
            self.obstacle = _NO_MEMORY if isinstance(limit, MemoryError) else str(limit) or None

    @property
    def is_exact(self) -> bool:
        return self.high - self.low <= PRECISION

    @property
    def stop(self) -> Stop | None:
        """The main reason why the value or a first pick was left open."""
        if self.is_exact and not any(choice.undecided for choice in self.first_choices):
            return "interrupted" if "interrupted" in self.stops else None
        stops = self.stops if self.fault is None else {*self.stops, "fault"}
        # With no other reason, rounding or slow convergence has kept the bounds apart.
        return next((stop for stop in get_args(Stop) if stop in stops), "work")
