"""Schedules the proof and the searches for `leak` in one configuration, the cheapest first."""

from functools import cached_property
from pathlib import PurePath

from rulecheck.checking.costs import Meter
from rulecheck.diagnostics import Span
from rulecheck.goals import LEAK, Ledger, Obstacle, Sighting
from rulecheck.knowledge.leaks import LeakSearch
from rulecheck.knowledge.secrecy.product import Doubt, Precision
from rulecheck.knowledge.secrecy.proof import prove_secrecy
from rulecheck.knowledge.twins import TwinSearch
from rulecheck.machine.program import Mark, Pause
from rulecheck.machine.shapes import Value
from rulecheck.machine.storage import Table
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
        ledger.obstacles[LEAK] = Obstacle(self._reason())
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

    def _reason(self) -> str:
        doubt = self._proof
        if not isinstance(doubt, Doubt):
            return "secrets send play so many ways that the work ran out before a proof"
        machine, seat = self._engine.machine, f"P{doubt.seat + 1}"
        pauses = [machine.pauses[place] for place in doubt.positions if place in machine.pauses]
        asked = self._line(next(pause for pause in pauses if pause.who))
        what = {
            "who": f"who is asked at {asked}"
            if len(set(doubt.positions)) == 1
            else f"whether play comes to {asked}",
            "question": f"whether {seat} is asked at {asked} or at {self._line(pauses[-1])}",
            "options": f"what {seat} may pick at {asked}",
        }[doubt.kind]
        branch = self._branch(doubt.parting)
        way = f", by way of the branch at {branch}" if branch and branch != asked else ""
        secret = self._secret(doubt.secret)
        return f"{what} may depend on {secret}, which {seat} may not have seen{way}"

    def _secret(self, table: Table | None) -> str:
        machine = self._engine.machine
        if pause := next((pause for pause in machine.pauses.values() if pause.store is table), None):
            named = f"`{table.name}`" if table and table.name else "the pick"
            return f"{named} from {self._line(pause)}"
        return f"`{table.name}`" if table and table.name else "a secret"

    def _line(self, pause: Pause) -> str:
        span = self._engine.machine.sites[pause.site].span
        return self._at(span)

    def _branch(self, number: int | None) -> str | None:
        """A fork has no line of its own, but a block that it leads into has."""
        if number is None:
            return None
        blocks, written = self._engine.machine.blocks, self._game.blocks
        if isinstance(exit := blocks[number].exit, Pause):
            return self._line(exit)
        for target in exit.targets:
            for action in blocks[target].actions[:1]:
                if isinstance(action, Mark):
                    block = list(written)[action.number]
                    owners = (n for n in written[block].walk() if any(v is block for v in vars(n).values()))
                    return self._at(next(owners, block).span)
        return None

    def _at(self, span: Span) -> str:
        is_main = span.source.path == self._game.source.path
        return f"line {span.line}" if is_main else f"line {span.line} of {PurePath(span.source.path).name}"
