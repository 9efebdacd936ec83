"""Works on one configuration, the cheap engines first."""

from collections.abc import Iterator
from contextlib import suppress

from rulecheck.checking.verdicts import Judge, Verdicts
from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.python.engine import Engine
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.budget import Budget
from rulecheck.search.exhaustive import Exhaustive, probe
from rulecheck.search.goals import ENDLESS, TRAP, Ledger, goals_of
from rulecheck.search.plays import Explorer
from rulecheck.search.shrink import shrink


def investigate(game: Game, settings: Settings) -> Iterator[Verdicts]:
    engine = Engine(lower(game, settings))
    ledger = Ledger(goals_of(engine.machine))
    judge = Judge(game, engine, ledger)
    yield judge.verdicts()
    for _ in _stages(engine, ledger, judge):
        yield judge.verdicts()


def _stages(engine: Engine, ledger: Ledger, judge: Judge) -> Iterator[None]:
    whole, explorer = None, Explorer(engine, ledger)
    with suppress(StepTooLong):
        whole = Exhaustive(engine, ledger)
        whole.extend(Budget(4_000, 2))
        if whole.atlas and whole.atlas.looks_small:
            whole.extend(Budget(40_000, 4))
        explorer.explore(100, Budget(30_000, 5))
    yield
    if ledger.open and whole:
        explorer.explore(1_500, Budget(150_000, 8))
        for start in [*explorer.unfinished[:3], *explorer.endgames[:20]]:
            if TRAP in ledger.open or ENDLESS in ledger.open:
                probe(engine, ledger, start, "hypothesis", Budget(2_000, 0.5))
        yield
    for goal, sighting in list(ledger.seen.items()):
        if goal.kind in ("fault", "broken", "possible", "endless") and not sighting.shortest:
            ledger.saw(goal, shrink(engine, goal, sighting, Budget(30_000, 3)))
    yield
