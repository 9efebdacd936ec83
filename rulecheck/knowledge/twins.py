"""Finds a leak in a large game: takes a play, changes what a seat has not seen, and plays it again."""

import random
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice, zip_longest
from typing import NamedTuple

from rulecheck.budget import Budget, Spent
from rulecheck.goals import Sighting
from rulecheck.knowledge.leaks import step_cost, telltale
from rulecheck.knowledge.observations import ObservationModel
from rulecheck.knowledge.worlds import World, Worlds
from rulecheck.machine.runtime import Fault, unordered
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine
from rulecheck.search.referee import picks_of

_HORIZONS = (20, 40, 80, 160, 40, 80, 400)
_LONGEST_WAIT = 400
_MOST_TARGETS = 4
_TWINS_FOR_A_TARGET = 6
_LOOK_AHEAD = 12
_AFTERMATH = 10
"""How many looks a twin is followed beyond the one that it was made for."""


class Stretch(NamedTuple):
    """From one of the seat's looks at the table to the next."""

    picks: tuple[Value, ...]
    end: World


class Lookalikes(NamedTuple):
    """Two plays that end in a leak. The first stretch of each leads up to the seat's first look."""

    seat: int
    one: list[Stretch]
    other: list[Stretch]
    ends: tuple[World, World]
    """With the telling question first."""

    @property
    def steps(self) -> int:
        return max(end.trail[0] for end in self.ends)

    @property
    def sighting(self) -> Sighting:
        return Sighting(picks_of(self.ends[0].trail), "hypothesis", twin=picks_of(self.ends[1].trail))


class _Cue(NamedTuple):
    """A stretch of both plays, with the pause at which it began."""

    pause: int
    one: tuple[Value, ...]
    other: tuple[Value, ...]


class TwinSearch:
    def __init__(self, engine: Engine, suspects: Collection[int] = ()) -> None:
        """Most of the work goes on the moments at which play stands at one of the `suspects`."""
        self._engine, self._suspects, self._chance = engine, suspects, random.Random(0)
        model, self._budget = ObservationModel(engine), Budget(0, 0)
        cost = step_cost(model)
        self._worlds = Worlds(model, lambda: self._budget.charge(cost))

    def find(self, budget: Budget, openings: Sequence[Sequence[Value]] = ()) -> Lookalikes | None:
        """Every other play begins with one of the `openings`, until each has been tried."""
        self._budget = budget
        with suppress(Spent):
            for number in count():
                opening = openings[number // 2] if number % 2 and number // 2 < len(openings) else ()
                horizon = len(opening) + _AFTERMATH if opening else _HORIZONS[number % len(_HORIZONS)]
                if found := self._try_play(opening, horizon, is_guided=bool(opening) or number % 8 != 6):
                    return found
        return None

    def shortened(self, found: Lookalikes, budget: Budget) -> Lookalikes:
        """Cuts stretches out of both plays, and between cuts looks afresh among shorter plays."""
        self._budget = budget
        with suppress(Spent):
            while True:
                trials = (self._follow(found, script) for script in self._edits(found))
                if not (shorter := next(filter(None, trials), None)):
                    break
                found = shorter
            for _ in range(found.steps * _TWINS_FOR_A_TARGET):
                other = self._try_play((), found.steps - 1, is_guided=True)
                if other and other.steps < found.steps:
                    return self.shortened(other, budget)
        return found

    def _try_play(self, opening: Sequence[Value], horizon: int, is_guided: bool) -> Lookalikes | None:
        chance, players = self._chance, self._engine.machine.players
        picks, pauses = self._random_play(opening, horizon)
        targets = list(range(len(pauses)))
        if is_guided and self._suspects:
            # Of two places that may be confused, the rarer is the likelier to need a secret.
            visits = [[step for step, at in enumerate(pauses) if at == place] for place in self._suspects]
            targets = min(visits, key=len)
        if not targets:
            return None
        targets = sorted(chance.sample(targets, min(len(targets), _MOST_TARGETS)))
        for seat in chance.sample(range(players), min(players, 2)):
            play = self._watched(seat, picks[: targets[-1] + _AFTERMATH])
            for target in targets:
                unseen = [place for place in self._unseen(seat, play, pauses) if place[0] < target]
                for _ in range(_TWINS_FOR_A_TARGET if unseen else 0):
                    # What was dealt long ago may matter, but is likelier to have come to light since.
                    recent = unseen[-chance.choice([2, 8, 32, len(unseen)]) :]
                    changes = chance.sample(recent, min(len(recent), chance.choice([1, 1, 1, 2, 3])))
                    if found := self._twin(seat, play, sorted(place[1:] for place in changes), target):
                        return found
        return None

    def _random_play(self, opening: Sequence[Value], horizon: int) -> tuple[list[Value], list[int]]:
        """Its picks, and the place of each position. Nobody watches, which is much faster."""
        stepper, picks, pauses = self._engine.stepper, list[Value](), list[int]()
        self._budget.charge(1)
        with suppress(Fault):
            position = stepper.start()
            pauses.append(position[0])
            while len(picks) < horizon and not stepper.is_over(position):
                self._budget.charge(1)
                options = opening[len(picks) : len(picks) + 1] or stepper.options(position)
                position = stepper.step(position, pick := self._chance.choice(options))
                picks.append(pick)
                pauses.append(position[0])
        return picks, pauses

    def _watched(self, seat: int, picks: Sequence[Value]) -> list[Stretch]:
        play, made, world = list[Stretch](), list[Value](), self._worlds.start(seat)
        for step in range(len(picks) + 1):
            if world and world.asked:
                play.append(Stretch(tuple(made), world))
                made = []
            if world and step < len(picks):
                made.append(picks[step])
                world = self._worlds.step(world, picks[step])
        return play

    def _unseen(self, seat: int, play: list[Stretch], pauses: list[int]) -> Iterator[tuple[int, int, int]]:
        """The picks that the seat may not have seen: each one's step, stretch, and place in that."""
        for number, stretch in enumerate(play):
            first = stretch.end.trail[0] - len(stretch.picks)
            for place in range(len(stretch.picks)):
                is_seen = self._engine.pauses[pauses[first + place]].is_open or (
                    not place and any(getattr(notice, "is_seen", False) for notice in stretch.end.noticed[:1])
                )
                yield from [] if is_seen else [(first + place, number, place)]

    def _twin(
        self, seat: int, play: list[Stretch], changes: list[tuple[int, int]], target: int
    ) -> Lookalikes | None:
        """Whatever takes the place of a pick gives its own place to that pick, as in a swap of two cards."""
        twin, swaps = play[: changes[0][0]], dict[Value, Value]()
        for number in range(len(twin), len(play)):
            real = play[number]
            if real.end.trail[0] - len(real.picks) > target + _AFTERMATH:
                break
            changed = [place for stretch, place in changes if stretch == number]
            hints = [(pick, _swapped(pick, swaps)) for pick in real.picks]
            if not (stretch := self._to_next_look(seat, twin, hints, changed)):
                break
            twin.append(stretch)
            if ends := telltale(self._worlds, real.end, stretch.end):
                return Lookalikes(seat, play[: number + 1], twin, ends)
            if stretch.end.sight != real.end.sight:
                break
            if stretch.end.identity == real.end.identity and number >= changes[-1][0]:
                break
            for old, new in zip(real.picks, stretch.picks, strict=False):
                if old != new and not isinstance(old, tuple) and not isinstance(new, tuple):
                    swaps |= {old: new, new: old}
        return None

    def _to_next_look(
        self, seat: int, play: list[Stretch], hints: Sequence[Sequence[Value]], changed: Collection[int] = ()
    ) -> Stretch | None:
        """Makes the first pick of each hint that is on offer, but at the `changed` places any other."""
        world, made = play[-1].end if play else self._worlds.start(seat), list[Value]()
        while world and (not world.asked or (play and not made)):
            if len(made) >= _LONGEST_WAIT or not (options := self._worlds.options(world)):
                return None
            hint = hints[len(made)] if len(made) < len(hints) else ()
            if len(made) in changed:
                options = [pick for pick in options if pick not in hint[:1]] or options
            else:
                options = [pick for pick in hint if pick in options][:1] or options
            made.append(self._chance.choice(options))
            world = self._worlds.step(world, made[-1])
        return Stretch(tuple(made), world) if world else None

    def _edits(self, found: Lookalikes) -> Iterator[list[_Cue]]:
        """The boldest cuts first. A cut is likeliest to fit if it ends at the pause where it began."""
        pauses = [-1, *(stretch.end.position[0] for stretch in found.one)]
        script = [
            _Cue(at, one.picks, other.picks)
            for at, one, other in zip(pauses, found.one, found.other, strict=False)
        ]
        visits: dict[int, list[int]] = {}
        for place, cue in enumerate(script):
            visits.setdefault(cue.pause, []).append(place)
        gaps = (1, 2, 3, 4, 8, 16, 32, 64, 128)
        cuts = [
            cut
            for places in visits.values()
            for gap in gaps
            for cut in zip(places, places[gap:], strict=False)
        ]
        for start, end in sorted(cuts, key=lambda cut: (-(cut[1] - cut[0]).bit_length(), hash(cut))):
            yield script[:start] + script[end:]
        for place in reversed(range(1, len(script))):
            cue, options = script[place], self._worlds.options(found.one[place - 1].end)
            for pick in dict.fromkeys([*options[-1:], *options[:2]]) if cue.one == cue.other else ():
                if (pick,) != cue.one:
                    yield [*script[:place], _Cue(cue.pause, (pick,), (pick,)), *script[place + 1 :]]

    def _follow(self, best: Lookalikes, script: list[_Cue]) -> Lookalikes | None:
        """Plays a script loosely, skipping what no longer fits. It must end in a leak in fewer steps."""
        one, other, done, cue = list[Stretch](), list[Stretch](), 1, script[0]
        while first := self._to_next_look(best.seat, one, [(pick,) for pick in cue.one]):
            own = cue.other if cue.other != cue.one else first.picks
            second = self._to_next_look(best.seat, other, list(zip_longest(own, first.picks)))
            if not second or max(first.end.trail[0], second.end.trail[0]) >= best.steps:
                break
            one.append(first)
            other.append(second)
            if ends := telltale(self._worlds, first.end, second.end):
                return Lookalikes(best.seat, one, other, ends)
            if first.end.sight != second.end.sight or done == len(script):
                break
            at, options = first.end.position[0], self._worlds.options(first.end)
            ahead = islice(enumerate(script, 1), done, done + _LOOK_AHEAD)
            fitting = ((place, cue) for place, cue in ahead if cue.pause == at and cue.one[0] in options)
            done, cue = next(fitting, (done, _Cue(at, (), ())))
        return None


def _swapped(pick: Value, swaps: dict[Value, Value]) -> Value:
    if isinstance(pick, tuple):
        return unordered(tuple(_swapped(item, swaps) for item in pick))
    return swaps.get(pick, pick)
