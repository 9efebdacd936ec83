"""The positions that a seat thinks play may be in.

A belief is given the seat's looks at the table and a source of chance, and nothing else of the true play.
While few worlds agree with those looks it keeps them all, with their odds. After that it keeps a sample.
"""

import random
from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from rulecheck.knowledge.evidence import Look, matching
from rulecheck.knowledge.observations import ObservationModel
from rulecheck.knowledge.repairs import Repairer, Sample
from rulecheck.knowledge.worlds import Worlds
from rulecheck.python.engine import Position

_DRAWS = 8
_SAMPLES = 4
"""Fewer than are drawn from a list, since each has to be carried through every step of play."""
_LISTING_STEPS, _LISTING_STEPS_A_LOOK = 600, 8
_REPAIR_STEPS, _REPAIR_STEPS_A_LOOK = 600, 12
"""The imagined steps that each kind of work may use: a stock, which each look tops up."""
_REPAIRS = 3
"""The rounds of repair that a sample gets while others have come through."""
_SHORT_WALK, _LONG_WALK = 6, 300
_NEGLIGIBLE = 1e-4


class _Weighted(NamedTuple):
    sample: Sample
    weight: float


class Belief:
    def __init__(self, model: ObservationModel, seat: int, chance: random.Random) -> None:
        self._pauses, self._ways, self._chance = model.engine.pauses, Worlds(model), chance
        self._seat, self._looks = seat, list[Look]()
        self._repairer = Repairer(model, seat, self._looks, chance)
        self._done = 0
        self._listed: list[_Weighted] | None = []
        """Every world that agrees with the looks that are done, or None once there were too many."""
        self._samples: list[Sample] = []
        self._listing_steps, self._repair_steps = _LISTING_STEPS, _REPAIR_STEPS

    def observe(self, look: Look) -> None:
        self._looks.append(look)

    def positions(self) -> list[Position]:
        """A few of them, the likelier more often. Empty if it finds none that gives the last look."""
        for number in range(self._done, len(self._looks)):
            if self._listed is not None:
                if not (listed := self._list(self._listed, number)):
                    self._samples = self._drawn(self._listed, _SAMPLES)
                self._listed = listed or None
            if self._listed is None and self._samples:
                self._samples = self._carried(number) or self._rebuilt(number) or self._samples
        self._done = len(self._looks)
        samples = self._samples if self._listed is None else self._drawn(self._listed, _DRAWS)
        return [sample.world.position for sample in samples if sample.looks == self._done]

    def _list(self, listed: list[_Weighted], number: int) -> list[_Weighted]:
        """The worlds after this look, if every pick is made evenly. Empty if they are too many to list."""
        look, found = self._looks[number], dict[object, _Weighted]()
        self._listing_steps = min(_LISTING_STEPS, self._listing_steps + _LISTING_STEPS_A_LOOK)
        if not number:
            start = self._ways.start(self._seat)
            listed = [_Weighted(Sample(start, 0), 1)] if start else []
            if not start or start.asked:
                return [_Weighted(sample._replace(looks=1), 1) for sample, _ in listed]
            self._listed = listed
        # A loop in another's part can go round any number of times, each less likely than the last.
        while _total(listed) > _NEGLIGIBLE * _total(found.values()):
            tries = []
            for sample, weight in listed:
                options, seen = self._ways.options(sample.world), look.seen_pick(sample.world)
                pause = self._pauses.get(sample.world.position[0])
                picks = matching(pause, options, seen) if pause and seen else options
                forks = sample.forks
                if sample.looks == number and not seen:
                    forks = (*forks, sample._replace(forks=()))
                tries += [
                    (sample.world, pick, forks, weight * copies / len(options))
                    for pick, copies in Counter(picks).items()
                ]
                if len(tries) > self._listing_steps:
                    return []
            self._listing_steps -= len(tries)
            waiting: dict[object, _Weighted] = {}
            for world, pick, forks, weight in tries:
                if (after := self._ways.step(world, pick)) and look.allows(after):
                    _add(found if after.asked else waiting, Sample(after, number + 1, forks), weight)
            listed = list(waiting.values())
        total = _total(found.values())
        return [_Weighted(sample, weight / total) for sample, weight in found.values()]

    def _drawn(self, listed: list[_Weighted], count: int) -> list[Sample]:
        """By systematic resampling, which strays less from the odds than separate draws do."""
        if not listed:
            return []
        listed = self._chance.sample(listed, len(listed))
        ends, offset = list(accumulate(weight for _, weight in listed)), self._chance.random()
        marks = ((place + offset) / count * ends[-1] for place in range(count))
        return [listed[bisect(ends, mark, hi=len(ends) - 1)].sample for mark in marks]

    def _carried(self, number: int) -> list[Sample]:
        """The samples after this look. One that cannot be repaired gives way to a copy of another."""
        repairer, found = self._repairer, list[Sample]()
        failed, sound = list[Sample](), list[Sample]()
        for sample in self._samples:
            if sample.looks == number:
                after = repairer.carried(sample)
                found += [after] if after else []
                (sound if after else failed).append(sample)
        self._repair_steps = min(_REPAIR_STEPS, self._repair_steps + _REPAIR_STEPS_A_LOOK)
        rounds = 0
        while failed and self._repair_steps > 0 and (rounds < _REPAIRS or not found):
            rounds, pending, failed = rounds + 1, failed, []
            for sample in pending:
                before, after = repairer.steps, None
                if self._repair_steps > 0:
                    after = repairer.carried(sample, is_shaken=True) or repairer.rechosen(
                        sample, self._repair_steps // _SAMPLES
                    )
                    self._repair_steps -= max(1, repairer.steps - before)
                (found if after else failed).append(after or sample)
        while found and len(found) < _SAMPLES:
            fresh = repairer.carried(self._chance.choice(sound), is_shaken=True) if sound else None
            found.append(fresh or self._chance.choice(found))
        return found

    def _rebuilt(self, number: int) -> list[Sample]:
        """The last resort: samples that give this look, though perhaps not the earlier ones."""
        walk = _LONG_WALK if number == len(self._looks) - 1 else _SHORT_WALK
        found = (self._repairer.rebuilt(sample, number, walk) for sample in self._samples)
        samples = list(filter(None, found))
        return (samples * _SAMPLES)[:_SAMPLES]


def _total(listed: Iterable[_Weighted]) -> float:
    return sum(weight for _, weight in listed)


def _add(listed: dict[object, _Weighted], sample: Sample, weight: float) -> None:
    earlier = listed.get(key := sample.world.identity)
    listed[key] = _Weighted(sample, weight + (earlier.weight if earlier else 0))
