"""Works on one configuration, the cheap engines first."""

from collections.abc import Iterator
from contextlib import suppress

from rulecheck.checking.verdicts import Judge, Verdicts
from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.proofs.bounded import BoundedSearch
from rulecheck.proofs.prover import ROUNDS, Prover
from rulecheck.proofs.taint import cannot_leak
from rulecheck.python.engine import Engine
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.budget import Budget
from rulecheck.search.exhaustive import Exhaustive, probe
from rulecheck.search.goals import ENDLESS, LEAK, TRAP, Goal, Ledger, Sighting, goals_of
from rulecheck.search.leaks import LeakSearch
from rulecheck.search.plays import Explorer
from rulecheck.search.shrink import shrink

_SAFETY = ("fault", "broken")


def investigate(game: Game, settings: Settings) -> Iterator[Verdicts]:
    engine = Engine(lower(game, settings))
    ledger = Ledger(goals_of(engine.machine))
    judge = Judge(game, engine, ledger)
    yield judge.verdicts()
    for _ in Investigation(engine, ledger, judge).stages():
        yield judge.verdicts()


class Investigation:
    def __init__(self, engine: Engine, ledger: Ledger, judge: Judge) -> None:
        self._engine, self._ledger, self._judge = engine, ledger, judge
        self._explorer = Explorer(engine, ledger)

    def stages(self) -> Iterator[None]:
        """Pauses whenever there may be something new to report."""
        ledger, explorer = self._ledger, self._explorer
        with suppress(StepTooLong):
            whole = Exhaustive(self._engine, ledger)
            whole.extend(Budget(4_000, 4))
            if whole.atlas and whole.atlas.looks_small:
                whole.extend(Budget(40_000, 8))
        explorer.explore(100, Budget(20_000, 10))
        with suppress(StepTooLong):
            self._settle_leak()
        yield
        if set(ledger.open) - {LEAK}:
            prover = Prover(self._engine.machine, ledger, explorer.samples)
            prover.attempt(ROUNDS[0], self._likely_never(), Budget(30_000, 60))
            yield
            # While parts of the rules have not run, more play is likelier to help than more proof.
            plays_first = bool(self._open("possible", "win", "block"))
            for plan in ROUNDS[1:]:
                if plays_first == (plan is ROUNDS[1]) and self._open(*_SAFETY, "possible", "win", "block"):
                    explorer.explore(1_500, Budget(100_000, 15))
                    yield
                self._probe()
                if self._open(*_SAFETY, "possible", "win", "block", "endless"):
                    wanted = self._likely_never()
                    is_vital = any(goal.kind not in ("block", "endless", "trap", "leak") for goal in wanted)
                    prover.attempt(plan, wanted, Budget(30_000, 60) if is_vital else Budget(4_000, 10))
                    yield
        self._search_bounded()
        yield
        for goal, sighting in list(ledger.seen.items()):
            if goal.kind in (*_SAFETY, "possible", "endless") and not sighting.shortest:
                ledger.saw(goal, shrink(self._engine, goal, sighting, Budget(20_000, 5)))
        yield

    def _open(self, *kinds: str) -> list[Goal]:
        return [goal for goal in self._ledger.open if goal.kind in kinds]

    def _settle_leak(self) -> None:
        engine, ledger = self._engine, self._ledger
        if cannot_leak(engine.machine):
            ledger.ruled_out(LEAK, "static")
            return
        found = (
            LeakSearch(engine, Budget(30_000, 5)).exhaust() or LeakSearch(engine, Budget(40_000, 5)).sample()
        )
        if isinstance(found, Sighting):
            ledger.saw(LEAK, found)
        elif found:
            ledger.ruled_out(LEAK, "exhaustive")
        else:
            ledger.doubts[LEAK] = (
                "the rules act on hidden things, and there are too many plays to compare them all"
            )

    def _likely_never(self) -> set[Goal]:
        """The open goals that the designer believes never happen, and the blocks that have not run."""
        expected = self._judge.is_expected
        return {goal for goal in self._ledger.open if expected(goal) == (goal.kind in ("possible", "win"))}

    def _probe(self) -> None:
        for start in [*self._explorer.unfinished[:3], *self._explorer.endgames[:20]]:
            if ENDLESS in self._ledger.open or (
                TRAP in self._ledger.open and start in self._explorer.unfinished
            ):
                probe(self._engine, self._ledger, start, "hypothesis", Budget(2_000, 1))

    def _search_bounded(self) -> None:
        ledger, search = self._ledger, BoundedSearch(self._engine, self._ledger)
        wanted = self._open(*_SAFETY, "possible")
        long = [
            g for g, s in ledger.seen.items() if g.kind in _SAFETY and not s.shortest and len(s.picks) <= 30
        ]
        others = [*self._open("win", "block"), *(goal for goal in long if not self._judge.is_expected(goal))]
        if wanted or others:
            search.search(wanted + others, Budget(15_000, 25) if wanted else Budget(1_500, 4))
        for start in search.reached[:5]:
            if TRAP in ledger.open or ENDLESS in ledger.open:
                probe(self._engine, ledger, start, "bounded", Budget(2_000, 1))
