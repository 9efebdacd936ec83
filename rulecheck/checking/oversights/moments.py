"""Plays that can be taken up again at any step, with all that the players were told on the way."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rulecheck.budget import Budget
from rulecheck.checking.narration import tell_play
from rulecheck.checking.results import Move
from rulecheck.machine.events import Event, PartBegun, VeilDrawn, VeilLifted
from rulecheck.machine.runtime import Fault, Items, Log
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position
from rulecheck.search.replay import replayed

_FIRST_LENGTH = 60
_LONGEST_PLAY = 1_000
_MOST_REPEATS = 40


class Told(NamedTuple):
    event: Event
    audience: Items
    values: Items
    slots: Position


@dataclass(frozen=True, eq=False)
class Moment:
    position: Position
    table: Position
    """What there is to look at. Inside `together`, it is how things stood when the loop began."""
    options: list[Value] = field(default_factory=list)
    """Each once. There are none at an ending."""
    seat: int | None = None
    parts: tuple[int | None, ...] = ()
    """For each `together` loop that is under way, whose part it is."""
    veils: int = 0
    """How many `together` loops have begun so far, not counting those inside another."""
    steps: int = -1
    """It is -1 before the rules have begun to run."""
    earlier: "Moment | None" = field(default=None, repr=False)
    pick: Value = None
    told: Sequence[Told] = ()
    ran: frozenset[int] = frozenset()
    """The pick, the events and the blocks of the step that led here."""

    def since(self, steps: int) -> list["Moment"]:
        """The moments after that many steps, up to this one."""
        found, moment = [], self
        while moment.steps > steps and moment.earlier:
            found.append(moment)
            moment = moment.earlier
        return found[::-1]

    @property
    def picks(self) -> tuple[Value, ...]:
        return tuple(moment.pick for moment in self.since(0))


class Walker:
    """Raises `Spent` when its budget runs out."""

    def __init__(self, engine: Engine, budget: Budget) -> None:
        self.engine, self.machine, self.budget = engine, engine.machine, budget
        self.before_play = Moment(engine.stepper.initial, engine.stepper.initial)
        self.faults = 0
        self._events = list(engine.machine.events)
        self._step_cost = 2 + len(engine.machine.initial) / 400

    def step(self, moment: Moment, pick: Value = None) -> Moment | None:
        """Gives None after a fault."""
        stepper, log = self.engine.stepper, Log()
        log.shown, laps = [], stepper.laps
        self.budget.charge(self._step_cost)
        try:
            position = stepper.run(
                list(moment.position), None if moment.steps < 0 else moment.position[0], pick, log
            )
            options = [] if stepper.is_over(position) else stepper.options(position)
            seat = self.engine.seat(position)
        except Fault:
            self.faults += 1
            return None
        self.budget.spend((stepper.laps - laps) / 4 + len(options) / 10 + len(log.shown) / 10)
        told = [Told(self._events[number], *rest) for number, *rest in log.shown]
        parts, veils, table = moment.parts, moment.veils, moment.table
        for event, _, values, slots in told:
            if isinstance(event, VeilDrawn):
                veils, table = (veils, table) if parts else (veils + 1, slots)
                parts = (*parts, None)
            elif isinstance(event, PartBegun):
                parts = (*parts[:-1], values[0])
            elif isinstance(event, VeilLifted):
                parts = parts[:-1]
        return Moment(
            position,
            table if parts else position,
            list(dict.fromkeys(options)),
            seat,
            parts,
            veils,
            moment.steps + 1,
            moment,
            pick,
            told,
            frozenset(log.ran),
        )

    def along(self, picks: Sequence[Value], start: Moment | None = None) -> Moment | None:
        """Gives None if a pick is not on offer, or play faults."""
        moment = start or self.step(self.before_play)
        for pick in picks:
            moment = self.step(moment, pick) if moment and pick in moment.options else None
        return moment

    def wander(self) -> Iterator[Moment]:
        """The moments of random plays, until those show nothing new. Short plays come first."""
        chance, first = random.Random(0), self.step(self.before_play)
        met, repeats, length = set[int](), 0, _FIRST_LENGTH
        while first and repeats < _MOST_REPEATS:
            moment: Moment | None = first
            known = len(met)
            while moment:
                met.add(hash(moment.position))
                yield moment
                if moment.steps >= length or not moment.options:
                    length = min(_LONGEST_PLAY, length * (2 if moment.options else 1))
                    break
                moment = self.step(moment, chance.choice(moment.options))
            repeats = repeats + 1 if len(met) == known else 0

    def trace(self, moment: Moment) -> tuple[Move, ...]:
        play = replayed(self.engine, moment.picks)
        return tell_play(self.engine, play.positions, play.picks)
