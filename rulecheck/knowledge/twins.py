"""Finds a leak in a large game: takes a play, changes what a seat has not seen, and plays it again."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from rulecheck.budget import Budget, Spent
from rulecheck.goals import Sighting
from rulecheck.knowledge.leaks import is_one_question, step_cost, telltale
from rulecheck.knowledge.notices import Asked
from rulecheck.knowledge.observations import ObservationModel
from rulecheck.knowledge.trial_plays import Approach, Play, Plays, Script
from rulecheck.knowledge.worlds import World, Worlds
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine

_HORIZONS = (20, 40, 80, 160, 40, 80, 400)
_GUIDED_PLAYS = 8
_MOST_TARGETS = 4
_TWINS_FOR_A_TARGET = 12
_AFTERMATH = 4
"""How many steps a twin is followed beyond the moment that it was made for."""
_RETRIES = 200


class Twins(NamedTuple):
    """Two plays that end in a leak. The telling question ends the first."""

    one: Play
    other: Play

    @property
    def steps(self) -> int:
        return max(len(play.picks) for play in self)

    @property
    def sighting(self) -> Sighting:
        return Sighting(tuple(self.one.picks), "hypothesis", twin=tuple(self.other.picks))


class TwinSearch:
    def __init__(self, engine: Engine, suspects: Collection[int] = ()) -> None:
        """Most of the work goes on the moments at which play stands at the rarest of the `suspects`."""
        self._engine, self._chance = engine, random.Random(0)
        machine, pauses = engine.machine, engine.pauses
        lines = [
            frozenset(place for place in pauses if is_one_question(machine, pauses[place], pauses[suspect]))
            for suspect in suspects
        ]
        self._plays, self._tries = Plays(engine, lines, self._chance), Counter[Approach]()
        self._model = ObservationModel(engine)
        cost = step_cost(self._model)
        self._worlds = Worlds(self._model, lambda: self._plays.budget.charge(cost))

    def find(self, budget: Budget, openings: Sequence[Sequence[Value]] = ()) -> Twins | None:
        """Every other play begins with one of the `openings`, until each has been tried."""
        self._plays.budget = budget
        with suppress(Spent):
            for number in count():
                opening = openings[number // 2] if number % 2 and number // 2 < len(openings) else ()
                horizon = len(opening) + _HORIZONS[0 if opening else number % len(_HORIZONS)]
                play = self._plays.random(horizon, opening)
                # The place at which a proof first failed need not be one that leaks.
                places = () if number % _GUIDED_PLAYS == _GUIDED_PLAYS - 2 else self._plays.rarest
                for target in self._targets(play, places):
                    if found := self._twins_at(play, target):
                        return found
        return None

    def shortened(self, found: Twins, budget: Budget, work: float) -> Twins:
        """Tries other plays that end the same way but sooner: first fresh ones, and then cuts of the best."""
        self._plays.budget = budget.part(work / 3)
        with suppress(Spent):
            for _ in range(_RETRIES):
                like = found.one.approach(len(found.one.picks))
                found = self._sooner(found, self._plays.random(found.steps - 1, like=like)) or found
        self._plays.budget = budget
        with suppress(Spent):
            while True:
                cuts = self._edits(found.one)
                plays = (
                    self._plays.replayed(found.one.until(at), script, found.steps - 1) for at, script in cuts
                )
                if not (shorter := next(filter(None, (self._sooner(found, play) for play in plays)), None)):
                    break
                found = shorter
        return found

    def _sooner(self, best: Twins, play: Play) -> Twins | None:
        like = best.one.approach(len(best.one.picks))
        target = next(
            (steps for steps in range(1, len(play.positions)) if play.approach(steps) == like), None
        )
        found = self._twins_at(play, target) if target else None
        return found if found and found.steps < best.steps else None

    def _edits(self, play: Play) -> Iterator[tuple[int, Script]]:
        """Steps, each with another way on. A cut fits best if it ends at the pause where it began."""
        script, visits = play.script, dict[int, list[int]]()
        for step, (pause, _) in enumerate(script):
            visits.setdefault(pause, []).append(step)
        gaps = (1, 2, 3, 4, 8, 16, 32, 64, 128)
        cuts = [
            cut for steps in visits.values() for gap in gaps for cut in zip(steps, steps[gap:], strict=False)
        ]
        for start, end in sorted(cuts, key=lambda cut: (-(cut[1] - cut[0]).bit_length(), hash(cut))):
            yield start, script[end:]
        for step, (pause, pick) in reversed(list(enumerate(script))):
            options = self._engine.stepper.options(play.positions[step])
            for other in dict.fromkeys([options[-1], *options[:2]]):
                if other != pick:
                    yield step, [(pause, other), *script[step + 1 :]]

    def _targets(self, play: Play, places: Collection[int]) -> list[int]:
        """The numbers of steps after which to hope for a leak. An approach is tried ever more seldom."""
        targets: list[int] = []
        choices = {number for number, pause in self._engine.pauses.items() if pause.who}
        steps = [step for step in range(1, len(play.positions)) if play.positions[step][0] in choices]
        for step in steps if places else self._chance.sample(steps, len(steps)):
            if len(targets) < _MOST_TARGETS and (not places or play.positions[step][0] in places):
                approach = play.approach(step)
                if self._chance.random() * (1 + self._tries[approach]) < 1:
                    self._tries[approach] += 1
                    targets.append(step)
        return targets

    def _twins_at(self, play: Play, target: int) -> Twins | None:
        chance, pauses, play = self._chance, self._engine.pauses, play.until(target + _AFTERMATH)
        script, question = play.script, self._question(play, target)
        unseen = [step for step in range(target) if not pauses[script[step][0]].is_open]
        for _ in range(min(_TWINS_FOR_A_TARGET, 3 * len(unseen))):
            # What was dealt long ago may matter, but is likelier to have come to light since.
            recent = unseen[-chance.choice([2, 6, 6, 20, 20, len(unseen)]) :]
            changes = chance.sample(recent, min(len(recent), chance.choice([1, 1, 1, 2, 3])))
            first = min(changes)
            twin = self._plays.replayed(play.until(first), script[first:], target + _AFTERMATH, changes)
            is_telling = self._question(twin, target) != question
            if is_telling and (found := self._compared(play, twin, first)):
                return found
        return None

    def _question(self, play: Play, steps: int) -> object:
        """What is asked at a position. Unless that changes, a twin is not worth watching."""
        if steps >= len(play.positions) or self._engine.stepper.is_over(position := play.positions[steps]):
            return None
        with suppress(Fault):
            seat = self._engine.seat(position)
            return position[0], seat, seat is not None and self._engine.stepper.options(position)
        return position[0]

    def _compared(self, one: Play, other: Play, first: int) -> Twins | None:
        """The plays part after `first` steps. Most are told apart without watching what came before."""
        pauses, start = self._engine.pauses, first
        while start >= 0 and pauses[one.positions[start][0]].is_veiled:
            start -= 1
        for seat in range(self._engine.machine.players):
            if start > 0:
                view, trail = self._model.before_play(seat), (start, None, None)
                if not self._leak(World(one.positions[start], view, (), Asked(None), trail), one, other):
                    continue
            if found := self._leak(self._worlds.start(seat), one, other):
                return found
        return None

    def _leak(self, start: World | None, one: Play, other: Play) -> Twins | None:
        for first, second in zip(self._looks(start, one), self._looks(start, other), strict=False):
            if ends := telltale(self._worlds, first, second):
                found = Twins(one.until(first.trail[0]), other.until(second.trail[0]))
                return found if ends[0] is first else Twins(found.other, found.one)
            if first.sight != second.sight:
                break
        return None

    def _looks(self, world: World | None, play: Play) -> Iterator[World]:
        while world:
            if world.asked:
                yield world
            steps = world.trail[0]
            world = self._worlds.step(world, play.picks[steps]) if steps < len(play.picks) else None
