"""Looks for a play on which two versions differ: nearest first, then at random, then for a shorter one."""

import random
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from rulecheck.budget import Budget, Spent
from rulecheck.comparing.lockstep import Key, Lockstep, Pair
from rulecheck.machine.storage import Use
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.plays import LONGEST_PLAY, Habits
from rulecheck.search.referee import picks_of

_MOST_LANDMARKS = 3_000
_LOOK_AHEAD = 12
Script = list[tuple[object, Key]]
"""Picks, each with the pause of the new version that it was made at."""


class Hunt:
    def __init__(self, lockstep: Lockstep, seed: int) -> None:
        self.lockstep, self._chance = lockstep, random.Random(seed)
        self.found: Pair | None = None
        self.depth, self.is_complete = -1, False
        self.plays = self.longest_play = 0
        self._known: set[object] = set()
        self._frontier: deque[Pair] = deque()
        self._landmarks: list[Pair] = []
        self._novelties: set[tuple[int, object]] = set()
        tables = lockstep.sides[1].engine.machine.tables
        self._watched = [
            0,
            *(s for t in tables if t.lasting and t.use in (Use.STATE, Use.SIZES) for s in t.slots),
        ]

    @property
    def positions(self) -> int:
        return len(self._known)

    @property
    def is_shortest(self) -> bool:
        return self.found is not None and self.found.trail[0] <= self.depth + 1

    @property
    def is_settled(self) -> bool:
        return self.is_complete or self.is_shortest

    def may_get_there(self, is_large: bool) -> bool:
        """Whether going on nearest first has a hope of coming to the end, or to the known difference."""
        if self.found and self.found.trail[0] <= self.depth + 3:
            return True
        return len(self._frontier) < self.positions * (0.2 if is_large else 0.75)

    def nearest_first(self, budget: Budget) -> None:
        """Goes on from where it last stopped."""
        self.lockstep.budget = budget
        with suppress(Spent, StepTooLong):
            if not self._known:
                self._meet(self.lockstep.start())
            while self._frontier and not self.is_shortest:
                # All the pairs of one depth have been met by the time that the first of them is left.
                pair = self._frontier[0]
                self.depth = pair.trail[0]
                for key in dict.fromkeys(pair.keys):
                    if not self.is_shortest and (later := self.lockstep.after(pair, key, self._known)):
                        self._meet(later)
                self._frontier.popleft()
            self.is_complete = not self.found

    def wander(self, budget: Budget) -> None:
        """Random plays, some with habits, and some that go on from where the state was last new."""
        self.lockstep.budget, chance = budget, self._chance
        with suppress(Spent, StepTooLong):
            while not self.is_settled:
                pair = self.lockstep.start()
                if self._landmarks and chance.random() < (0.2 if self.found else 0.5):
                    pair = self._landmarks[int(chance.random() ** 0.4 * len(self._landmarks))]
                self._play_on(pair)

    def shrink(self, budget: Budget) -> None:
        with suppress(Spent, StepTooLong):
            while self.found and not self.is_shortest:
                self.lockstep.budget = budget
                if not any(self._follow_loosely(script) for script in self._edits(self.found)):
                    break

    def _meet(self, pair: Pair) -> None:
        self._known.add(pair.identity)
        self._frontier.append(pair)
        self.note(pair)

    def note(self, pair: Pair) -> bool:
        """Gives whether it is the nearest difference so far."""
        if is_better := pair.differs and (not self.found or pair.trail[0] < self.found.trail[0]):
            self.found = pair
        return is_better

    def keep(self, pair: Pair) -> None:
        """A place for later plays to go on from."""
        self._landmarks.append(pair)

    def _play_on(self, pair: Pair) -> None:
        chance = self._chance
        will, luck = (Habits(chance.choice(odds), chance) for odds in ([0, 0, 0.6, 0.9, 1], [0, 0, 0, 0.7]))
        most = min(LONGEST_PLAY, pair.trail[0] + (25 << chance.randrange(9)))
        most = min(most, self.found.trail[0] - 1) if self.found else most
        self.plays += 1
        while not self.note(pair) and (keys := pair.keys) and pair.trail[0] < most:
            position = pair.new.position
            assert isinstance(position, tuple)
            if len(self._landmarks) < _MOST_LANDMARKS:
                known = len(self._novelties)
                self._novelties.update(
                    zip(self._watched, map(position.__getitem__, self._watched), strict=True)
                )
                self._landmarks += [pair] * (len(self._novelties) > known)
            habits = luck if pair.new.scene.mover == "chance" else will
            pair = self.lockstep.step(pair, habits.pick(position[0], keys))
            self.longest_play = max(self.longest_play, pair.trail[0])

    def _edits(self, found: Pair) -> Iterator[Script]:
        """Other plays to try, the boldest cuts first. A cut ends at the pause where it began."""
        keys = picks_of(found.trail)
        pairs = self.lockstep.follow(keys)
        script = [(_pause(pair), key) for pair, key in zip(pairs, keys, strict=False)]
        visits: dict[object, list[int]] = {}
        for place, (pause, _) in enumerate(script):
            visits.setdefault(pause, []).append(place)
        cuts = [
            cut
            for places in visits.values()
            for gap in (1, 2, 3, 4, 8, 16, 32, 64)
            for cut in zip(places, places[gap:], strict=False)
        ]
        self._chance.shuffle(cuts)
        for start, end in sorted(cuts, key=lambda cut: -(cut[1] - cut[0]).bit_length()):
            yield script[:start] + script[end:]
        for place, (pause, key) in reversed(list(enumerate(script))):
            others = [other for other in dict.fromkeys(pairs[place].keys) if other != key]
            for other in self._chance.sample(others, min(3, len(others))):
                yield [*script[:place], (pause, other), *script[place + 1 :]]

    def _follow_loosely(self, script: Script) -> bool:
        """Skips the picks that no longer fit."""
        assert self.found
        pair, done = self.lockstep.start(), 0
        while not pair.differs and (keys := pair.keys) and pair.trail[0] + 1 < self.found.trail[0]:
            ahead = range(done, min(len(script), done + _LOOK_AHEAD))
            place = next((i for i in ahead if script[i][0] == _pause(pair) and script[i][1] in keys), None)
            pair = self.lockstep.step(pair, self._chance.choice(keys) if place is None else script[place][1])
            done = done if place is None else place + 1
        return self.note(pair)


def _pause(pair: Pair) -> object:
    return pair.new.position[0] if isinstance(pair.new.position, tuple) else None
