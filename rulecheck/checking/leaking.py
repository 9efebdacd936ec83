"""Schedules the proof and the searches for `leak` in one configuration, the cheapest first."""

from functools import cached_property

from rulecheck.checking.costs import Meter
from rulecheck.checking.leak_doubts import reason
from rulecheck.goals import LEAK, Ledger, Obstacle, Sighting
from rulecheck.knowledge.leaks import LeakSearch
from rulecheck.knowledge.secrecy.product import Doubt, Precision
from rulecheck.knowledge.secrecy.proof import prove_secrecy
from rulecheck.knowledge.twins import TwinSearch
from rulecheck.machine.shapes import Value
from rulecheck.meaning.game import Game
from rulecheck.python.engine import Engine

_PROOF_WORK = 20_000
"""For one seat and one analysis."""
_PROOF_UNIT = 3
"""How many steps of the engine take as long as one of the analysis."""
_EXHAUSTIVE_WORK = 20_000
_LISTED_FACTOR = 25
_TWIN_WORK = 40_000


class LeakCheck:
    """It may be asked several times as more becomes known, and never does the same work twice."""

    def __init__(self, game: Game, engine: Engine, ledger: Ledger, meter: Meter, effort: float) -> None:
        self._game, self._engine, self._ledger, self._meter = game, engine, ledger, meter
        self._effort, self._exhausted = max(1, effort), 0.0
        self._openings: set[tuple[Value, ...]] | None = None

    @cached_property
    def _proof(self) -> Doubt | bool:
        machine, share = self._engine.machine, _PROOF_WORK * self._effort
        budget = self._meter.budget(len(Precision) * share * machine.players, 60 * self._effort, _PROOF_UNIT)
        return prove_secrecy(machine, budget, share)

    @cached_property
    def _twins(self) -> TwinSearch:
        places, pauses = self._proof.positions if isinstance(self._proof, Doubt) else (), self._engine.pauses
        return TwinSearch(self._engine, [place for place in places if place in pauses and pauses[place].who])

    def settle(self, is_listed: bool) -> None:
        """Where every position has been listed, comparing all the plays is likely to be within reach too."""
        ledger = self._ledger
        if LEAK not in ledger.open:
            return
        if self._proof is True:
            ledger.ruled_out(LEAK, "static")
            return
        ledger.obstacles[LEAK] = Obstacle(reason(self._game, self._engine.machine, self._proof))
        found = self._exhaust(1) or self._hunt() or (is_listed and self._exhaust(_LISTED_FACTOR))
        if isinstance(found, Sighting):
            ledger.saw(LEAK, found)
        elif found:
            ledger.ruled_out(LEAK, "exhaustive")

    def _exhaust(self, factor: float) -> Sighting | bool:
        if factor <= self._exhausted:
            return False
        self._exhausted, scale = factor, factor * self._effort
        return LeakSearch(self._engine, self._meter.budget(_EXHAUSTIVE_WORK * scale, 10 * scale)).exhaust()

    def _hunt(self) -> Sighting | None:
        """The plays that first reached each block lead to places that random play seldom does."""
        known = dict.fromkeys(seen.picks for goal, seen in self._ledger.seen.items() if goal.kind == "block")
        fresh = [picks for picks in known if picks not in (self._openings or ())]
        if self._openings is not None and not fresh:
            return None
        self._openings, work, seconds = set(known), _TWIN_WORK * self._effort, 10 * self._effort
        if not (found := self._twins.find(self._meter.budget(work, seconds), fresh[::-1])):
            return None
        return self._twins.shortened(found, self._meter.budget(work, seconds), work).sighting
