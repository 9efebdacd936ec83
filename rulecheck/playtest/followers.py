"""A bot for a play that a program makes one pick at a time."""

import random
from collections.abc import Sequence

from rulecheck.playtest.bots import SearchBots
from rulecheck.playtest.matches import Bot
from rulecheck.python.engine import Engine
from rulecheck.python.strategies import preferred


class Follower:
    """It keeps what it has learned while the play that it is shown goes on from the last one."""

    def __init__(self, engine: Engine, bot: Bot, seed: int) -> None:
        self._engine, self._bot, self._seed = engine, bot, seed
        strategy = engine.machine.strategies.get(bot.name)
        may_search = strategy.may_search if strategy else bot.name == "search"
        self._searchers = SearchBots(engine.machine) if may_search else None
        self._restart()

    def _restart(self) -> None:
        self._places, self._position = list[int](), self._engine.stepper.start()
        self._chance = random.Random(f"{self._seed}")
        if self._searchers:
            seats = range(self._engine.machine.players)
            self._searchers.start(dict.fromkeys(seats, self._bot.rounds), self._chance.getrandbits(62))

    def choose(self, places: Sequence[int]) -> int:
        """Each pick, and its own, is given by its place among the options."""
        stepper, name = self._engine.stepper, self._bot.name
        if list(places[: len(self._places)]) != self._places:
            self._restart()
        for place in places[len(self._places) :]:
            self._position = stepper.step(self._position, stepper.options(self._position)[place])
            self._places.append(place)
            if self._searchers:
                self._searchers.follow(place)
        options, strategies = stepper.options(self._position), self._engine.machine.strategies
        wanted = preferred(self._engine, name, self._position) if name in strategies else name
        if self._searchers and wanted == "search":
            return self._searchers.choose()
        return options.index(self._chance.choice(options if isinstance(wanted, str) else wanted))
