"""Finds claims that hold only because they never apply."""

from collections.abc import Sequence

from rulecheck.checking.elsewhere import Doubt, Elsewhere
from rulecheck.checking.expectations import Expectations
from rulecheck.checking.results import Evidence, Finding, GameReport, Result, Status
from rulecheck.checking.verdicts import Verdicts, weakest
from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n


class Premises:
    """A claim is vacuous if it applies in no play of any configuration."""

    def __init__(self, game: Game, verdicts: Sequence[Verdicts]) -> None:
        self._game = game
        self._ways = {
            claim: [v.premises.get(name) for v in verdicts if name in v.premises or not v.results]
            for name, claim in game.claims.items()
            if isinstance(claim, n.Claim) and claim.kind in ("always", "finally")
        }
        self.doubts = {
            Doubt("premise", claim.name.word)
            for claim, ways in self._ways.items()
            if ways and "witness" not in ways and None not in ways
        }
        """The claims that are proved never to apply here."""

    def judge(self, report: GameReport, elsewhere: Elsewhere) -> tuple[Result | None, set[int]]:
        """Gives the verdict on `vacuous`, if the game has one, and the expectations that it disproves."""
        findings, unsettled, doubted = [], list[str](), list[str]()
        expectations = (Expectations(self._game, settings) for settings in report.configurations)
        reason = next(filter(None, (each.reason("vacuous", ()) for each in expectations)), None)
        for claim, ways in self._ways.items():
            doubt = Doubt("premise", name := claim.name.word)
            if method := elsewhere.never.get(doubt):
                what = (
                    "no ending is reached at which it applies"
                    if claim.kind == "finally"
                    else "its condition is never met"
                )
                method = weakest([method, *filter(None, ways)])
                findings.append(
                    Finding(f"`{name}` says nothing: {what}", method, claim.span, expected=reason)
                )
            elif ways and "witness" not in ways and doubt not in elsewhere.happens:
                (doubted if doubt in self.doubts else unsettled).append(f"`{name}`")
        reasons = [
            f"{opening} the condition of {listing(names)}"
            for opening, names in (
                ("no play has yet met", unsettled),
                ("only settings that were not checked could meet", doubted),
            )
            if names
        ]
        evidence = Evidence("; ".join(reasons)) if reasons else None
        status: Status = "violated" if findings else "unknown" if evidence else "proved"
        method_used = findings[0].method if findings else None if evidence else "witness"
        line = findings[0].span.line if findings else None
        result = Result(
            report.file,
            None,
            "vacuous",
            status,
            method_used,
            "warning",
            line,
            tuple(findings),
            None,
            evidence,
        )
        # The `expect` may be meant for a claim that is switched off here, or that applies only elsewhere.
        is_met = all("witness" in ways or (elsewhere.is_whole and not ways) for ways in self._ways.values())
        expected = {place for place, e in enumerate(self._game.all(n.Expect)) if e.check.word == "vacuous"}
        return result if self._ways else None, expected if is_met else set()
