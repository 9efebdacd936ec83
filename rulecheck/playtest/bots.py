"""The search bot. It deals out what it cannot see, and runs Monte Carlo tree search on each such deal."""

import random
from collections import Counter
from itertools import islice
from typing import Any

from rulecheck.knowledge.dependence import has_secrets
from rulecheck.knowledge.notices import Notice
from rulecheck.knowledge.observations import ObservationModel, WatchedStep
from rulecheck.knowledge.worlds import World, Worlds
from rulecheck.machine.runtime import unordered
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position, name_key
from rulecheck.wasm.engine import NativeEngine

BOTS = ("random", "search")
ROUNDS = 200
_DEALS = 8
_WORLDS = 16
_LONGEST_ROLLOUT = 2_000
_TREE_BYTES = 64 << 20
_ROUNDS_AT_ONCE = 5_000


class Thinker:
    """The compiled search, which the search bots of one table share."""

    def __init__(self, engine: Engine, rounds: int = ROUNDS) -> None:
        self.engine, self.model, self.rounds = engine, ObservationModel(engine), rounds
        self.has_secrets = has_secrets(engine.machine)
        self._native = NativeEngine(engine.machine, kernel=["search"])
        self._tree = self._native.reserve(_TREE_BYTES)

    def visits(self, position: list[Any], seed: int, rounds: int) -> dict[Value, int]:
        """How often the search tries each option. The best is tried most."""
        native = self._native
        native.take_up(position)
        options = native.options()
        native.call("search", seed, rounds, _LONGEST_ROLLOUT, self._tree, self._tree + _TREE_BYTES)
        children = native.numbers(self._tree + 8, 1, "I")[0]
        counts = native.numbers(children, 4 * len(options), "I")[::4]
        return dict(zip(map(unordered, options), counts, strict=True))


class SearchBot:
    def __init__(self, thinker: Thinker, seat: int, chance: random.Random) -> None:
        self._thinker, self._chance, self._ways = thinker, chance, Worlds(thinker.model)
        self._view, self._noticed = thinker.model.before_play(seat), tuple[Notice, ...]()
        self._worlds: list[World] | None = None
        """Plays that agree with all that it has seen."""

    def follow(self, step: WatchedStep) -> None:
        if not self._thinker.has_secrets:
            return
        model, ways = self._thinker.model, self._ways
        self._view, noticed = model.follow(self._view, step)
        self._noticed += noticed
        if asked := model.asked(self._view, step.after):
            onward = (
                [ways.start(self._view.seat)]
                if self._worlds is None
                else [
                    ways.step(world, pick) for world in self._worlds for pick in ways.options(world)[:_WORLDS]
                ]
            )
            sight, self._noticed = (self._noticed, self._view.picture), ()
            found = [
                w for w in islice(ways.looks(onward), _WORLDS**2) if w.sight == sight and w.asked == asked
            ]
            self._worlds = self._chance.sample(found, min(len(found), _WORLDS))

    def pick(self, position: Position, options: list[Value]) -> Value:
        engine, rounds, visits = self._thinker.engine, self._thinker.rounds, Counter[str]()
        deals = (
            [world.position for world in self._worlds[:_DEALS]] if self._worlds is not None else [position]
        )
        for deal in deals * max(1, rounds // _ROUNDS_AT_ONCE) if len(options) > 1 else ():
            share = max(1, min(rounds, _ROUNDS_AT_ONCE) // len(deals))
            for pick, count in self._thinker.visits(list(deal), self._chance.getrandbits(62), share).items():
                visits[name_key(engine.name(deal, pick))] += count
        options = self._thinker.model.offered(position, options)
        return max(
            self._chance.sample(options, len(options)),
            key=lambda pick: visits[name_key(engine.name(position, pick))],
        )
