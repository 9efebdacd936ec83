"""Finds claims that hold only because they never apply."""

from collections.abc import Sequence

from rulecheck.checking.expectations import Expectations
from rulecheck.checking.results import Evidence, Finding, GameReport, Result, Status
from rulecheck.checking.verdicts import Verdicts, weakest
from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n


def judge_premises(game: Game, report: GameReport, verdicts: Sequence[Verdicts]) -> Result:
    """A claim is vacuous if it applies in no play of any configuration checked."""
    findings, unsettled = [], []
    expectations = [Expectations(game, settings) for settings in report.configurations]
    reason = next(filter(None, (each.reason("vacuous", ()) for each in expectations)), None)
    for name, claim in game.claims.items():
        ways = [found.premises.get(name) for found in verdicts if name in found.premises or not found.results]
        if not ways or "witness" in ways or not isinstance(claim, n.Claim):
            continue
        if None in ways:
            unsettled.append(f"`{name}`")
        else:
            what = (
                "no ending is reached at which it applies"
                if claim.kind == "finally"
                else "its condition is never met"
            )
            method = weakest([way for way in ways if way])
            findings.append(Finding(f"`{name}` says nothing: {what}", method, claim.span, expected=reason))
    evidence = Evidence(f"no play has yet met the condition of {listing(unsettled)}") if unsettled else None
    status: Status = "violated" if findings else "unknown" if evidence else "proved"
    method_used = findings[0].method if findings else None if evidence else "witness"
    line = findings[0].span.line if findings else None
    return Result(
        report.file, None, "vacuous", status, method_used, "warning", line, tuple(findings), None, evidence
    )
