"""What the JUnit and SARIF reports are made from, and the words that they share."""

import io
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from rulecheck.checking.results import Evidence, Finding, GameReport, Result
from rulecheck.diagnostics import Diagnostic, Span, printable
from rulecheck.meaning.game import Game
from rulecheck.report.findings import show_finding
from rulecheck.report.scope import setting_list
from rulecheck.report.summary import show_evidence
from rulecheck.syntax import nodes

_WIDE_ENOUGH = 100_000


@dataclass(frozen=True)
class RunRecord:
    """One run of `check`, whether or not it came to any verdicts."""

    subject: Path
    """The first path that was named. It stands in for the place of whatever has none."""
    exit_code: int
    games: Sequence[tuple[Game, GameReport]] = ()
    is_strict: bool = False
    mistakes: Sequence[Diagnostic] = ()
    mishap: str = ""
    """Why the run is incomplete, if that is not the input's fault."""


def valid(text: str) -> str:
    """Without the characters that XML or UTF-8 cannot hold."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))


def places(game: Game) -> Callable[[str], Span]:
    """Where each check belongs: at its claim, or for a built-in one at the `game` line."""
    claims, title = game.claims, game.all(nodes.Title)[0]
    return lambda check: claims.get(check, title).span


def finding_text(finding: Finding, result: Result | None, game: GameReport) -> str:
    setting = setting_list(result.config, game.defaults) if result and result.config else ""
    return _printed(lambda console: show_finding(console, finding, setting))


def omission_text(game: GameReport) -> str:
    return f"{game.omission}, and the verdicts say nothing of them. Checked {game.covered}."


def evidence_text(evidence: Evidence) -> str:
    return _printed(lambda console: show_evidence(console, evidence))


def _printed(show: Callable[[Console], None]) -> str:
    page = io.StringIO()
    show(Console(file=page, width=_WIDE_ENOUGH, color_system=None, force_terminal=False, force_jupyter=False))
    return textwrap.dedent(page.getvalue()).strip()
