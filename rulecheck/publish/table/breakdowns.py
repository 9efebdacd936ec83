"""Says, from a check's verdicts, whether the rules are known to break down in a configuration."""

from rulecheck.checking.results import Finding, GameReport
from rulecheck.diagnostics import counted
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import FAULTS, Game
from rulecheck.publish.text.names import without_folders


def breakdown(game: Game, report: GameReport, settings: Settings) -> str | None:
    """Settings that were not checked are judged by those with as many players, if all of those break down."""
    players = int(settings["players"])
    alike = [checked for checked in report.configurations if checked["players"] == players]
    faults = [_fault(report, checked) for checked in alike]
    if faults and all(faults):
        where, fault = f"With {counted(players, 'player')}", faults[0]
    else:
        where, fault = f"With {counted(players, 'player')} and these options", _fault(report, settings)
    if not fault:
        return None
    reason = without_folders(game, fault.message).replace("`", "").rstrip(".")
    return f"{where} the rules can break down: {reason}."


def _fault(report: GameReport, settings: Settings) -> Finding | None:
    results = (result for result in report.results if result.config == settings and result.check in FAULTS)
    return next((finding for result in results for finding in result.findings), None)
