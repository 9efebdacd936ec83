"""Works on one check in one configuration, in this process, and keeps what a designer may want to see."""

from dataclasses import dataclass

from rulecheck.budget import STOPWATCH, Lap
from rulecheck.checking.investigation import Investigation
from rulecheck.checking.result_cache import Options
from rulecheck.checking.results import Result
from rulecheck.diagnostics import Code, Source, Span, error, listing
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.proofs.induction.invariants import Holding, invariant_of


@dataclass
class Attempt:
    result: Result
    invariants: dict[str, list[Holding]]
    """For each rule in which induction has ruled the check out. A claim about all of play has no rule."""
    laps: dict[str, Lap]


def attempt(game: Game, settings: Settings, check: str, effort: float) -> Attempt:
    STOPWATCH.laps.clear()
    with STOPWATCH.timing("everything else"):
        investigation = Investigation(game, settings, Options(effort=effort, only=check))
        results = {result.check: result for result in investigation.verdicts().results}
        if check not in results:
            message = f"`{check}` is not a check or claim that is settled by playing one configuration"
            raise error(Code.BAD_SETTING, Span(Source(check)), message, f"give {listing(results, 'or')}")
        for _ in investigation.stages():
            (result,) = (each for each in investigation.verdicts().results if each.check == check)
            if not result.evidence and not result.findings:
                break
    proofs = investigation.prover.proofs.items() if investigation.prover else ()
    invariants = {goal.rule: invariant_of(*proof) for goal, proof in proofs if goal.check == check}
    return Attempt(result, invariants, dict(STOPWATCH.laps))
