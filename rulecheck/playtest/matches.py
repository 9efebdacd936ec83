"""What plays are asked for, and what is counted of them."""

from collections import Counter
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from rulecheck.playtest.bots import ROUNDS
from rulecheck.playtest.effects import Study
from rulecheck.playtest.turn_order import Group, TurnOrders
from rulecheck.wasm.engine import TeamResult


class Bot(NamedTuple):
    name: str = "random"
    """`random`, `search`, or one of the game's strategies."""
    rounds: int = ROUNDS
    """For whenever it searches."""


@dataclass(frozen=True)
class Match:
    plays: int
    seed: int
    most_steps: int
    bots: tuple[Bot, ...] = ()
    """By seat. Seats beyond these pick at random."""
    rotates: bool = False
    """Whether the bots move on one seat with each play."""
    studied: float = 0
    """The share of the choices at which the other options are tried too."""
    work: int | None = None
    """If given, `plays` is only the most to make, and they may take about this much."""


@dataclass
class Tally:
    results: Counter[str] = field(default_factory=Counter)
    teams: Counter[TeamResult] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    """In steps."""
    turns: Counter[int] = field(default_factory=Counter)
    """The lengths in turns, if the game has any."""
    orders: TurnOrders = field(default_factory=TurnOrders)
    widths: Counter[int] = field(default_factory=Counter)
    """How many choices had each number of options."""
    spreads: Counter[int] = field(default_factory=Counter)
    """The gap between the highest and the lowest score at each ending."""
    scores: Counter[tuple[int, int]] = field(default_factory=Counter)
    """By seat and score."""
    uses: Counter[int] = field(default_factory=Counter)
    """How often each block ran."""
    bot_wins: Counter[Group] = field(default_factory=Counter)
    """The winners by their places in `Match.bots`, wherever they sat. It is empty for random play."""
    readings: Counter[tuple[int, int]] = field(default_factory=Counter)
    """By the place of a measure or role among the game's `Readings`, and its value at an ending."""
    leads: Counter[tuple[int, int]] = field(default_factory=Counter)
    """By kind of tally and value."""
    study: Study = field(default_factory=Study)
    work: int = 0
    """The same on any machine. A unit is about a nanosecond."""
    seconds: float = 0

    @property
    def plays(self) -> int:
        return self.results.total()

    def add(self, other: "Tally") -> None:
        for part in fields(self):
            if part.name not in ("work", "seconds"):
                getattr(self, part.name).update(getattr(other, part.name))
        self.work += other.work
        self.seconds += other.seconds


def winners(result: str) -> Group:
    return tuple(int(seat[1:]) - 1 for seat in result.split("+")) if result.startswith("P") else ()
