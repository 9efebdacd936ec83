"""Plays given picks from the start, and says exactly what happened."""

from collections.abc import Container
from dataclasses import dataclass

from rulecheck.budget import Budget
from rulecheck.diagnostics import Contradiction
from rulecheck.goals import ENDLESS, TRAP, Goal
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position
from rulecheck.search.exhaustive import Atlas
from rulecheck.search.referee import START, Referee, Trail


@dataclass(frozen=True)
class Event:
    """The first time that a goal happens in a play."""

    steps: int
    site: int | None
    fault: Fault | None
    slots: Position


class Playback:
    def __init__(self, engine: Engine, claims: Container[str] | None = None) -> None:
        """With `claims`, it reads only those, and looks for a loop only if `endless` is among them."""
        self.engine, self._claims = engine, claims
        self.positions: list[Position] = []
        """One more than there are picks, unless the last step faulted."""
        self.picks: list[Value] = []
        self.options: list[Value] = []
        self.events: dict[Goal, Event] = {}
        self.loop_from: int | None = None
        """If the last position came up before, after how many steps."""
        self.referee = Referee(engine, self._note)
        self._trail = START
        self._visited: dict[Position, int] = {}
        self._arrive(self.referee.advance(None, START))

    @property
    def fault(self) -> tuple[Goal, Event] | None:
        return next(((goal, event) for goal, event in self.events.items() if goal.kind == "fault"), None)

    def step(self, pick: Value) -> None:
        self.picks.append(pick)
        self._trail = (len(self.picks), self._trail, pick)
        self._arrive(self.referee.advance(self.positions[-1], self._trail))

    def is_trapped(self, budget: Budget) -> bool:
        """Whether a search from here shows that no ending or fault can be reached any more."""
        if not self.options:
            return False
        atlas = Atlas(Referee(self.engine, lambda *_: None), self.positions[-1], self._trail)
        atlas.extend(budget, until_way_out=True)
        return atlas.is_complete and not atlas.has_way_out

    def _arrive(self, position: Position | None) -> None:
        self.options, self.loop_from = [], None
        if position is not None:
            self.positions.append(position)
            self.options = self.referee.inspect(position, self._trail, self._claims)
            if self._claims is None or ENDLESS.name in self._claims:
                self.loop_from, self._visited[position] = self._visited.get(position), len(self.picks)
            if self.loop_from is not None:
                self._note(ENDLESS, self._trail, None, None, position)

    def _note(self, goal: Goal, trail: Trail, site: int | None, fault: Fault | None, slots: Position) -> None:
        if not goal.is_premise:
            self.events.setdefault(goal, Event(trail[0], site, fault, slots))


def replayed(engine: Engine, picks: tuple[Value, ...], claims: Container[str] = ()) -> Playback:
    """Replay by the names of its picks, as a saved trace would be."""
    playback = Playback(engine, claims)
    for pick in picks:
        position, options = playback.positions[-1], playback.options
        if pick not in options or engine.find(position, options, engine.name(position, pick)) != [pick]:
            raise Contradiction(f"step {len(playback.picks) + 1} of a reported play cannot be made")
        playback.step(pick)
    return playback


def confirm(engine: Engine, goal: Goal, picks: tuple[Value, ...]) -> Playback:
    playback = replayed(engine, picks, [goal.name])
    if goal == TRAP and playback.options:
        # A trap is a position. That nothing ends from it was shown by the search or proof that named it.
        playback.events[TRAP] = Event(len(picks), None, None, playback.positions[-1])
    if goal not in playback.events:
        raise Contradiction(f"the play for {goal} does not replay")
    return playback
