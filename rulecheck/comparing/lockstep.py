"""Plays two versions side by side, by the names of their picks."""

from collections import Counter
from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import gcd
from typing import Any, NamedTuple

from rulecheck.budget import Budget
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value
from rulecheck.python.compiling import Readings
from rulecheck.python.engine import Engine, Position, name_key
from rulecheck.search.referee import START, Trail

Key = tuple[str, int]
"""An option's name, and how many other options before it have that name too: nearly always none."""


class Scene(NamedTuple):
    """All of a position that counts when versions are compared."""

    mover: str | None = None
    weights: dict[Key, int] | None = None
    """In lowest terms."""
    result: str | None = None
    scores: tuple[int | None, ...] = ()


class Spot(NamedTuple):
    """Where one version stands."""

    position: Position | Fault
    scene: Scene
    picks: dict[Key, Value]
    keys: Sequence[Key] = ()
    """One for each entry of the engine's list of options."""


@dataclass(slots=True)
class Pair:
    old: Spot
    new: Spot
    trail: Trail
    identity: Hashable
    differs: bool
    outlooks: Any = None

    @property
    def keys(self) -> Sequence[Key]:
        return self.new.keys if self.old.scene == self.new.scene else ()


class Side:
    def __init__(self, engine: Engine) -> None:
        self.engine, readings = engine, Readings()
        self._scores = [readings[score] for score in engine.machine.scores]
        self._name = cache(self._name_of)
        self._offer = lru_cache(maxsize=2_000)(self._offer_of)

    def step(self, spot: Spot | None, key: Key | None) -> Position | Fault:
        try:
            if spot is None or key is None:
                return self.engine.stepper.start()
            assert isinstance(spot.position, tuple)
            return self.engine.stepper.step(spot.position, spot.picks[key])
        except Fault as fault:
            return fault.with_traceback(None)

    def look(self, position: Position | Fault) -> Spot:
        engine = self.engine
        if isinstance(position, Fault):
            check = engine.machine.sites[position.site].check
            mover = f"P{position.value + 1}" if check == "stuck" and position.value is not None else None
            return Spot(position, Scene(mover, result=f"!{check}"), {})
        if engine.stepper.is_over(position):
            scores = tuple(self._score(seat, position) for seat in range(len(self._scores)))
            return Spot(position, Scene(result=engine.result(position), scores=scores), {})
        try:
            weights, picks, keys = self._offer(position[0], tuple(engine.stepper.options(position)))
        except Fault as fault:
            return self.look(fault.with_traceback(None))
        return Spot(position, Scene(engine.mover(position), weights), picks, keys)

    def _score(self, seat: int, position: Position) -> int | None:
        """Unlike `Engine.scores`, this never gives up on a slow formula, which could hide a difference."""
        try:
            return int(self._scores[seat](position))
        except Fault:
            return None

    def _name_of(self, pause: int, pick: Value) -> str:
        return name_key(self.engine.name((pause,), pick))

    def _offer_of(
        self, pause: int, options: tuple[Value, ...]
    ) -> tuple[dict[Key, int], dict[Key, Value], list[Key]]:
        counts, taken, keys = Counter(options), dict[str, int](), dict[Value, Key]()
        for pick in counts:
            name = self._name(pause, pick)
            keys[pick] = name, taken.get(name, 0)
            taken[name] = keys[pick][1] + 1
        common = gcd(*counts.values())
        weights = {keys[pick]: count // common for pick, count in counts.items()}
        return weights, {key: pick for pick, key in keys.items()}, [keys[pick] for pick in options]


class Lockstep:
    def __init__(self, old: Side, new: Side) -> None:
        self.sides = old, new
        self.budget = Budget(float("inf"), float("inf"))
        self.cost = 1 + sum(len(side.engine.machine.initial) for side in self.sides) / 200

    def start(self) -> Pair:
        return self.step(None, None)

    def step(self, pair: Pair | None, key: Key | None) -> Pair:
        later = self.after(pair, key)
        assert later
        return later

    def follow(self, keys: Sequence[Key]) -> list[Pair]:
        """The pairs along a play, for as long as both versions allow it."""
        pairs = [self.start()]
        for key in keys:
            if key not in pairs[-1].keys:
                break
            pairs.append(self.step(pairs[-1], key))
        return pairs

    def after(self, pair: Pair | None, key: Key | None, known: Container[Hashable] = ()) -> Pair | None:
        """With no pair, starts the game. Gives None for a pair that is known. Raises `Spent`."""
        old, new = self.sides
        laps = old.engine.stepper.laps + new.engine.stepper.laps
        positions = old.step(pair.old if pair else None, key), new.step(pair.new if pair else None, key)
        self.budget.charge(self.cost + (old.engine.stepper.laps + new.engine.stepper.laps - laps) / 8)
        if positions in known:
            return None
        before, after = old.look(positions[0]), new.look(positions[1])
        self.budget.spend(len(after.keys) / 4)
        return Pair(before, after, onward(pair, key), positions, before.scene != after.scene)


def onward(pair: Pair | None, key: Key | None) -> Trail:
    return (pair.trail[0] + 1, pair.trail, key) if pair else START
