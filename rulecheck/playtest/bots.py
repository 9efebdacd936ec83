"""The search bot. It runs Monte Carlo tree search on positions that agree with what its seat has seen."""

import random
from collections import Counter
from typing import Any

from rulecheck.knowledge.beliefs import Belief
from rulecheck.knowledge.dependence import has_secrets
from rulecheck.knowledge.evidence import Look
from rulecheck.knowledge.notices import Notice
from rulecheck.knowledge.observations import ObservationModel, WatchedStep
from rulecheck.machine.runtime import unordered
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position, name_key
from rulecheck.wasm.engine import NativeEngine

BOTS = ("random", "search")
ROUNDS = 200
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

    def best(self, deals: list[Position], names: list[str], chance: random.Random) -> str:
        """The name of the option that is tried most, with the rounds shared among the deals."""
        visits, deals = Counter[str](), deals[: self.rounds]
        for deal, copies in Counter(deals).items():
            rounds = self.rounds * copies // len(deals)
            searches = max(1, rounds // _ROUNDS_AT_ONCE)
            for _ in range(searches):
                for pick, count in self.visits(
                    list(deal), chance.getrandbits(62), rounds // searches
                ).items():
                    if count:
                        visits[name_key(self.engine.name(deal, pick))] += count
        return max(chance.sample(names, len(names)), key=visits.__getitem__)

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
    """The referee's side of a bot. Of a game with secrets, it passes on only what the seat observes."""

    def __init__(self, thinker: Thinker, seat: int, chance: random.Random) -> None:
        self._thinker, self._chance = thinker, chance
        self._view, self._noticed = thinker.model.before_play(seat), list[Notice]()
        self.belief = Belief(thinker.model, seat, chance)

    def follow(self, step: WatchedStep) -> None:
        if not self._thinker.has_secrets:
            return
        model = self._thinker.model
        self._view, noticed = model.follow(self._view, step)
        self._noticed += noticed
        if asked := model.asked(self._view, step.after):
            self.belief.observe(Look(tuple(self._noticed), self._view.picture, asked))
            self._noticed = []

    def pick(self, position: Position, options: list[Value]) -> Value:
        thinker = self._thinker
        named = {name_key(thinker.engine.name(position, pick)): pick for pick in options}
        if len(named) == 1:
            return options[0]
        deals = self.belief.positions() if thinker.has_secrets else [position]
        # Sorted, since the order of the options may depend on a secret.
        return named[thinker.best(deals, sorted(named), self._chance)]
