"""Explores a game with plays that Hypothesis draws."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rulecheck.budget import Budget
from rulecheck.diagnostics import Contradiction
from rulecheck.goals import ENDLESS, Ledger, Sighting
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Use
from rulecheck.python.engine import Engine, Position
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.referee import START, Referee, Trail, picks_of, recorder

LONGEST_PLAY = 6_000
_MOST_REPEATS = 300
_MOST_SAMPLES = 400
_SAMPLED_SLOTS = 15_000_000
_MOST_LANDMARKS = 3_000


class _Enough(BaseException):
    """Stops Hypothesis, which would take an ordinary exception for a failure and try to shrink it."""


@dataclass
class Habits:
    """How one play leans. Even picks rarely repeat a move often enough to reach a limit or close a loop."""

    strength: float
    chance: random.Random
    favourites: dict[int, float] = field(default_factory=dict)

    def pick(self, place: int, options: Sequence[Value]) -> Value:
        if self.chance.random() >= self.strength:
            return self.chance.choice(options)
        if place not in self.favourites:
            self.favourites[place] = self.chance.choice([0, 0.999999, self.chance.random()])
        return options[int(self.favourites[place] * len(options))]


class Explorer:
    def __init__(self, engine: Engine, ledger: Ledger) -> None:
        self.samples: dict[int, list[Position]] = {}
        """A fair sample of the states met at each pause, ending and loop head."""
        self.unfinished: list[tuple[Position, Trail]] = []
        """Where plays stood when they had gone on too long."""
        self.endgames: list[tuple[Position, Trail]] = []
        self._engine, self._ledger = engine, ledger
        self._referee = Referee(engine, recorder(ledger, "hypothesis"))
        self._sampler, self._met = random.Random(0), dict[int, int]()
        stops = len(engine.machine.pauses) + len(engine.machine.spinning) + 1
        self._most_samples = max(
            40, min(_MOST_SAMPLES, _SAMPLED_SLOTS // stops // len(engine.machine.initial))
        )
        self._landmarks: list[tuple[Position, Trail]] = []
        self._novelties: set[tuple[int, Value]] = set()
        tables = [t for t in engine.machine.tables if t.lasting and t.use in (Use.STATE, Use.SIZES)]
        self._watched = [0, *(slot for table in tables for slot in table.slots)]
        self._rounds = 0

    def explore(self, most_plays: int, budget: Budget) -> None:
        # Hypothesis takes a while to import, and only this stage needs it.
        import hypothesis
        from hypothesis import strategies as st

        self._referee.budget, self._rounds = budget, self._rounds + 1

        # Among the integers that it draws, Hypothesis mixes constants from whatever source files are loaded,
        # and keeps a list of them in the current folder. Truth values are left alone.
        def number(bits: int) -> st.SearchStrategy[int]:
            digits = st.tuples(*[st.booleans()] * bits)
            return digits.map(lambda drawn: sum(digit << place for place, digit in enumerate(drawn)))

        # Hypothesis can draw only so much for one test, so it draws the opening and a seed draws the rest.
        @hypothesis.seed(self._rounds)
        @hypothesis.settings(
            backend="hypothesis",
            max_examples=most_plays,
            deadline=None,
            database=None,
            derandomize=False,
            print_blob=False,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(st.lists(number(8), max_size=12), number(12))
        def one_play(opening: list[int], seed: int) -> None:
            if budget.is_spent:
                raise _Enough
            # Hypothesis favours small and repeated numbers, so the count of plays keeps each one different.
            chance = random.Random(f"{seed} {self._ledger.plays}")
            reached = self._play(opening if chance.random() < 0.3 else [], chance)
            hypothesis.target(reached, label="pauses reached")

        self._engine.stepper.watcher = self._sample
        try:
            one_play()
        except _Enough:
            pass
        finally:
            self._engine.stepper.watcher = None

    def follow(
        self, indices: Sequence[int], moments: set[int], method: str, seeks_loop: bool
    ) -> tuple[Position, Trail] | None:
        """Makes a play that is given by the places of its options.

        Claims are read only after `moments` steps.
        """
        engine, referee = self._engine, Referee(self._engine, recorder(self._ledger, method))
        visited: dict[Position, int] = {}
        trail, last_luck = START, -1
        engine.stepper.watcher = self._sample
        try:
            position = referee.advance(None, trail)
            while position is not None:
                options = referee.inspect(position, trail, None if trail[0] in moments else ())
                self._sample(position[0], position)
                if seeks_loop and (earlier := visited.setdefault(position, trail[0])) < trail[0]:
                    self._note_loop(trail, last_luck < earlier, method)
                if trail[0] == len(indices):
                    return position, trail
                if indices[trail[0]] >= len(options):
                    raise Contradiction("the fast engine offers an option that the Python engine does not")
                is_luck = engine.pauses[position[0]].kind != "choice" and len(set(options)) > 1
                last_luck, trail = (
                    trail[0] if is_luck else last_luck,
                    (trail[0] + 1, trail, options[indices[trail[0]]]),
                )
                position = referee.advance(position, trail)
        finally:
            engine.stepper.watcher = None
        return None

    def _play(self, opening: list[int], chance: random.Random) -> int:
        """Gives the number of different pauses that it came to."""
        referee, ledger, engine = self._referee, self._ledger, self._engine
        will, luck = (Habits(chance.choice(odds), chance) for odds in ([0, 0, 0.6, 0.9, 1], [0, 0, 0, 0.7]))
        visited: dict[Position, int] = {}
        history: list[tuple[Position, Trail]] = []
        position: Position | None = None
        trail, last_luck, repeats = START, -1, 0
        try:
            if self._landmarks and not opening and chance.random() < 0.5:
                # Later landmarks were harder to come by, so they are favoured.
                position, trail = self._landmarks[int(chance.random() ** 0.4 * len(self._landmarks))]
            position = position or referee.advance(None, START)
            while position is not None:
                options = referee.inspect(position, trail)
                self._sample(position[0], position)
                if not options or referee.budget.is_spent:
                    self.endgames += history[-6:][: len(self.endgames) < _MOST_SAMPLES]
                    break
                if len(history) >= LONGEST_PLAY or repeats > _MOST_REPEATS:
                    self.unfinished.append((position, trail))
                    break
                self._note_novelty(position, trail)
                if (earlier := visited.get(position)) is not None:
                    self._note_loop(trail, last_luck < earlier, "hypothesis")
                    repeats += 1
                    will.strength *= 0.8
                visited[position] = trail[0]
                history.append((position, trail))
                pause = engine.pauses[position[0]]
                habits = will if pause.kind == "choice" else luck
                last_luck = trail[0] if habits is luck and len(set(options)) > 1 else last_luck
                if trail[0] < len(opening):
                    pick = options[opening[trail[0]] % len(options)]
                else:
                    pick = habits.pick(engine.machine.sites[pause.site].span.start, options)
                trail = (trail[0] + 1, trail, pick)
                position = referee.advance(position, trail)
        except StepTooLong:
            referee.budget.spend(float("inf"))
        ledger.plays, ledger.longest_play = ledger.plays + 1, max(ledger.longest_play, trail[0])
        return len({position[0] for position, _ in history})

    def _note_loop(self, trail: Trail, is_willed: bool, method: str) -> None:
        known = self._ledger.seen.get(ENDLESS)
        if known is None or (not is_willed, trail[0]) < (not known.needs, len(known.picks)):
            loop = Sighting(picks_of(trail), method, needs="will" if is_willed else "")
            self._ledger.saw(ENDLESS, loop)

    def _note_novelty(self, position: Position, trail: Trail) -> None:
        """Keep a position in which part of the state has a value never seen before, to play on from."""
        if len(self._landmarks) < _MOST_LANDMARKS:
            known = len(self._novelties)
            self._novelties.update(zip(self._watched, map(position.__getitem__, self._watched), strict=True))
            if len(self._novelties) > known:
                self._landmarks.append((position, trail))

    def _sample(self, block: int, slots: Sequence[Any]) -> None:
        self._met[block] = met = self._met.get(block, 0) + 1
        if met <= self._most_samples:
            self.samples.setdefault(block, []).append(tuple(slots))
        elif (place := int(self._sampler.random() * met)) < self._most_samples:
            self.samples[block][place] = tuple(slots)
