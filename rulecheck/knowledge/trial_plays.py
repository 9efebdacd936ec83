"""Makes plays that nobody watches, which is much faster: random ones, and loose replays of others.

A random play has a taste for some picks and against others, so that a card that it buys is also drawn and
played. The taste that came soonest to a place of interest is bred from.
"""

import random
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

from rulecheck.budget import Budget
from rulecheck.machine.runtime import Fault, unordered
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position

Taste = dict[Hashable, float]
Approach = tuple[int, int, Value]
"""A place, with the pause and the pick that led to it."""
Script = list[tuple[int, Value]]
"""Picks, each with the pause that it was made at."""

_LIKINGS = (0.03, 1.0, 1.0, 1.0, 30.0)
_MOST_WEIGHED = 24
_INHERITED = 0.85
_LOOK_AHEAD = 12


class Play(NamedTuple):
    picks: list[Value]
    positions: list[Position]
    """One more than the picks, unless the game faults at once."""

    @property
    def script(self) -> Script:
        return [(position[0], pick) for position, pick in zip(self.positions, self.picks, strict=False)]

    def until(self, steps: int) -> "Play":
        return Play(self.picks[:steps], self.positions[: steps + 1])

    def approach(self, steps: int) -> Approach:
        return self.positions[steps][0], self.positions[steps - 1][0], self.picks[steps - 1]


class Plays:
    def __init__(self, engine: Engine, lines: Collection[frozenset[int]], chance: random.Random) -> None:
        """Each of the `lines` of interest is given by all the places that it was lowered to."""
        self._lines = {place: line for line in lines for place in line}
        self._engine, self._visits, self._chance = engine, dict.fromkeys(lines, 0), chance
        self._soonest: dict[Approach, tuple[int, Taste]] = {}
        self.budget = Budget(0, 0)

    @property
    def rarest(self) -> frozenset[int]:
        """Of the lines of interest, as far as random play has come to them."""
        return min(self._visits, key=self._visits.__getitem__, default=frozenset())

    def random(self, horizon: int, opening: Sequence[Value] = (), like: Approach | None = None) -> Play:
        if like not in self._soonest:
            rarest = self.rarest
            known = [approach for approach in self._soonest if approach[0] in rarest]
            like = self._chance.choice(known) if known and self._chance.random() < 0.5 else None
        parent = self._soonest[like][1] if like else {}
        taste = {key: liking for key, liking in parent.items() if self._chance.random() < _INHERITED}

        def choose(step: int, place: int, options: list[Value]) -> Value:
            return opening[step] if step < len(opening) else self._by_taste(place, options, taste)

        play = self._extended(Play([], []), horizon, choose)
        for steps in range(1, 0 if opening else len(play.positions)):
            if play.positions[steps][0] in self._lines:
                approach = play.approach(steps)
                self._visits[self._lines[approach[0]]] += 1
                if steps <= self._soonest.get(approach, (steps,))[0]:
                    self._soonest[approach] = steps, taste
        return play

    def replayed(self, start: Play, script: Script, horizon: int, changes: Collection[int] = ()) -> Play:
        """Follows the script, skipping what no longer fits, but picks otherwise at the steps in `changes`.

        A pick that is no longer on offer gives way to the one that took its place, as if two cards had been
        swapped. Half of the time, a pick that has been changed is also shunned afterwards, for its copies.
        """
        done, swaps, shunned = 0, dict[Value, Value](), set[tuple[int, Value]]()
        is_shunning = self._chance.random() < 0.5

        def choose(step: int, place: int, options: list[Value]) -> Value:
            nonlocal done
            ahead = range(done, min(len(script), done + _LOOK_AHEAD))
            cues = [cue for cue in ahead if script[cue][0] == place]
            if not changes:
                cues = [cue for cue in cues if script[cue][1] in options]
            if not cues:
                return self._chance.choice(options)
            done, pick = cues[0] + 1, script[cues[0]][1]
            if step in changes or (place, pick) in shunned:
                other = self._chance.choice([each for each in options if each != pick] or options)
                swaps.update({pick: other, other: pick})
                shunned.update([(place, pick)] * is_shunning)
                return other
            fitting = [each for each in (pick, _swapped(pick, swaps)) if each in options]
            return self._chance.choice(fitting[:1] or options)

        return self._extended(start, horizon, choose)

    def _extended(self, play: Play, horizon: int, choose: Callable[[int, int, list[Value]], Value]) -> Play:
        stepper, (picks, positions) = self._engine.stepper, play
        self.budget.charge(1)
        with suppress(Fault):
            if not positions:
                positions.append(stepper.start())
            while len(picks) < horizon and not stepper.is_over(position := positions[-1]):
                self.budget.charge(1)
                pick = choose(len(picks), position[0], stepper.options(position))
                positions.append(stepper.step(position, pick))
                picks.append(pick)
        return play

    def _by_taste(self, place: int, options: list[Value], taste: Taste) -> Value:
        chance, pause = self._chance, self._engine.pauses[place]
        if len(options) > _MOST_WEIGHED:
            options = chance.sample(options, _MOST_WEIGHED)
        weights = []
        for pick in options:
            key = (place, pick) if pause.labels or pick is None else (pause.type.name, pick)
            weights.append(taste.get(key) or taste.setdefault(key, chance.choice(_LIKINGS)))
        return chance.choices(options, weights)[0]


def _swapped(pick: Value, swaps: dict[Value, Value]) -> Value:
    if pick in swaps or not isinstance(pick, tuple):
        return swaps.get(pick, pick)
    items = tuple(_swapped(item, swaps) for item in pick)
    # A swap may be between picks of other kinds, such as declining.
    return unordered(items) if all(isinstance(item, int) for item in items) else pick
