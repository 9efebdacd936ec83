"""Matches findings with the `expect` lines that foresee them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rulecheck.checking.results import Finding, Result
from rulecheck.goals import Ledger
from rulecheck.lowering.settings import holds_in
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n


class Expectations:
    """Those that apply in one configuration, by their place in the file."""

    def __init__(self, game: Game, settings: Settings) -> None:
        written = enumerate(game.all(n.Expect))
        self.applying = {place: e for place, e in written if holds_in(game, e.condition, settings)}

    def reason(self, check: str, rules: Sequence[str]) -> str | None:
        fitting = (e for e in self.applying.values() if e.check.word == check)
        return next((e.reason for e in fitting if e.rule is None or e.rule.word in rules), None)

    def mark(self, check: str, findings: Iterable[Finding]) -> list[Finding]:
        """The findings with their reasons: the unexpected first, and then the shorter."""
        marked = [replace(finding, expected=self.reason(check, finding.rules)) for finding in findings]
        return sorted(marked, key=lambda finding: (finding.expected is not None, len(finding.trace or ())))


def refuted(game: Game, results: Sequence[Result], ledger: Ledger | None = None) -> set[int]:
    """The places of those whose finding is proved not to occur, whether or not their `when` holds."""
    statuses, found = {result.check: result.status for result in results}, set()
    for place, expectation in enumerate(game.all(n.Expect)):
        check, rule = expectation.check.word, expectation.rule
        goals = [goal for goal in ledger.goals if goal.name == check] if ledger else []
        if statuses.get(check) == "proved":
            found.add(place)
        elif ledger and rule and goals and all(goal.rule for goal in goals):
            found |= {place} if all(g in ledger.never for g in goals if g.rule == rule.word) else set()
    return found
