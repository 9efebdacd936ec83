"""Tells the designer which verdicts are unknown because a job was stopped, and why it was."""

from collections.abc import Sequence
from dataclasses import replace

from rulecheck.checking.results import Result
from rulecheck.checking.verdicts import Verdicts
from rulecheck.work.jobs import Outcome, Stop


def why_stopped(outcomes: Sequence[Outcome]) -> str:
    return Stop.MEMORY.value if _lacked_memory(outcomes) else Stop.TIME.value


def blamed(result: Result, outcomes: Sequence[Outcome]) -> Result:
    """A verdict that is still open is worded as if time were all that it lacked."""
    if result.evidence and _lacked_memory(outcomes):
        return replace(result, evidence=replace(result.evidence, reason=Stop.MEMORY.value))
    return result


def verdicts_of(outcome: Outcome) -> Verdicts:
    found: Verdicts = outcome.latest or Verdicts()
    return replace(found, results=[blamed(result, [outcome]) for result in found.results])


def _lacked_memory(outcomes: Sequence[Outcome]) -> bool:
    return any(outcome.stop is Stop.MEMORY for outcome in outcomes)
