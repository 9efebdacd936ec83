"""What solving a game found, in the game's words."""

from dataclasses import dataclass, field
from typing import Any

from rulecheck.solving.contests import Goal
from rulecheck.solving.limits import Stop


@dataclass(frozen=True)
class Side:
    """A player, or players who play together."""

    name: str
    """Such as `P1` or `P1+P3`."""
    low: float
    high: float
    """Bounds on what it can make sure of."""
    forces_win: bool | None
    """None if that is not known, or if the game was solved for its score."""


@dataclass(frozen=True)
class Opening:
    """A first choice of the game."""

    seat: str
    after: list[str]
    """A sentence for each thing that the seat has noticed before it."""
    best: list[Any]
    """By name, as in a trace."""
    shares: list[float] | None
    """With secrets, how often the strategy that was found makes each of the best picks."""
    undecided: list[Any]
    """The picks that may or may not be among the best."""
    text: str
    """The best picks, for a reader."""


@dataclass(frozen=True)
class Solution:
    goal: Goal
    sides: list[Side]
    value: float | None
    """None if it is not exact, or if there are more than two sides."""
    low: float | None
    high: float | None
    exact: bool
    """Whether the bounds of every side meet."""
    best: list[Any]
    """The picks that are known to be among the best in every opening."""
    openings: list[Opening]
    all_openings: bool
    line: list[dict[str, Any]]
    """A play in which everybody plays best, as the moves of a trace. There is none in a game with secrets."""
    line_text: list[str]
    """A sentence for each of those moves, and one for how it ends."""
    secrets: bool
    stopped: Stop | None
    """Why a value or a first pick was left open."""
    fault: dict[str, Any] | None
    """The `check`, `file` and `line` of one that was met."""
    positions: int
    sentences: list[str] = field(default_factory=list)
    """All of the above but the line, with the main finding first."""

    @property
    def depends_on_chance(self) -> bool:
        """Whether one opening's best picks will not do for all."""
        ways = {(opening.seat, opening.text) for opening in self.openings}
        return len(ways) > 1 or (bool(ways) and not self.all_openings)
