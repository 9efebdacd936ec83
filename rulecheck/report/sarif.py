"""Writes a check as SARIF 2.1.0.

GitHub makes an alert of every result, so proofs are left out; and it refuses a result that has no file.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from rulecheck.checking.results import Finding, GameReport, Json
from rulecheck.diagnostics import Diagnostic, Source, Span
from rulecheck.meaning.game import WARNINGS, Game
from rulecheck.report.run_record import RunRecord, evidence_text, finding_text, omission_text, places, valid
from rulecheck.report.scope import scope
from rulecheck.report.summary import STALE_ADVICE, by_check, merged_findings, scope_of
from rulecheck.syntax import nodes as n

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LONGEST_FLOW = 1_000
# No claim's name has a hyphen, so none can clash with the last three.
_DEMANDS = {
    "stuck": "A player who is asked must have an option",
    "shortage": "A piece that is drawn or moved must be there",
    "range": "Every value must fit its range",
    "ambiguous": "The rules must single out one match",
    "no_result": "The game must end with a result",
    "runaway": "A loop without a pause must end, and nothing may nest too deep",
    "trap": "It must stay possible to end the game",
    "endless": "No play should go on for ever",
    "unwinnable": "Every seat should be able to win",
    "dead_rule": "Every rule should run in some play",
    "leak": "The rules should not give a secret away",
    "vacuous": "A claim should apply in some play",
    "failed-example": "An example must play out as written",
    "stale-expect": "An expected finding must still happen",
    "unchecked-configurations": "Every configuration should be checked",
}
# A claim may have one of these names, and is then an error.
_UNRESERVED = {
    "missing_effect": "A card that has text should have an effect",
    "idle_seat": "Every seat should be asked something",
    "ignored_pick": "A pick should make a difference",
    "exposed": "A secret pick should not show on the table",
    "order_matters": "A simultaneous turn should not depend on the order of the seats",
}


def sarif_json(record: RunRecord) -> str:
    from importlib.metadata import version

    log = _Log(record)
    results = [log.mistake(mistake) for mistake in record.mistakes]
    results += (result for game, report in record.games for result in log.game(game, report))
    # GitHub drops the results of an unsuccessful run, and a run that found mistakes has done its job.
    invocation: Json = {"executionSuccessful": not record.mishap, "exitCode": int(record.exit_code)}
    if record.mishap:
        invocation["toolExecutionNotifications"] = [{"level": "error", "message": _message(record.mishap)}]
    run = {
        "tool": {"driver": {"name": "rulecheck", "version": version("rulecheck"), "rules": log.rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "originalUriBaseIds": {"%SRCROOT%": {"uri": log.root.as_uri().removesuffix("/") + "/"}},
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _message(text: str) -> Json:
    """In SARIF, braces mark an argument and `[words](place)` is a link."""
    return {"text": valid(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")}


class _Log:
    def __init__(self, record: RunRecord) -> None:
        self._record, here = record, Path.cwd()
        self.root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
        self.rules: list[Json] = []

    def mistake(self, mistake: Diagnostic) -> Json:
        span, text = mistake.span, f"{mistake.message}\nhelp: {mistake.help}"
        if not span.line and not os.path.isfile(span.source.path):
            span, text = Span(Source(str(self._record.subject))), f"{span}: {text}"
        title = f"Bad input: {mistake.code.name.lower().replace('_', ' ')}"
        return self._result(mistake.code.value, "error", text, span, title)

    def game(self, game: Game, report: GameReport) -> Iterator[Json]:
        place_of, pauses = places(game), _pauses(game)
        for example in report.examples:
            if failure := example.failure:
                text = f'The {example.kind} "{example.title}" fails. {finding_text(failure, None, report)}'
                span = failure.span if failure.span.line else example.span
                yield self._result("failed-example", "error", text, span) | self._flows(failure, pauses)
        for stale in report.stale:
            text = f"`expect {stale.check}` is stale. {STALE_ADVICE}"
            yield self._result("stale-expect", "error", text, stale.span)
        if report.left_out:
            level = "note" if not report.is_sample else "error" if self._record.is_strict else "warning"
            found = self._result("unchecked-configurations", level, omission_text(report), place_of(""))
            yield found | {"properties": {"total": report.total, "left_out": report.left_out}}
        for group in merged_findings(report):
            (result, finding), configs = group[0], [r.config for r, _ in group if r.config]
            text = finding_text(finding, result, report)
            if where := scope_of(group, report):
                text += f"\nThis happens {where}."
            level = result.level if finding.expected is None else "note"
            span = finding.span if finding.span.line else place_of(result.check)
            found = self._result(result.check, level, text, span, is_warning=result.level == "warning")
            found |= self._flows(finding, pauses)
            if finding.expected is not None:
                found["suppressions"] = [{"kind": "inSource", "justification": valid(finding.expected)}]
            yield found | {"properties": {"status": "violated", "configurations": configs}}
        for check, results in by_check(report).items():
            unsettled = [result for result in results if result.evidence]
            if unsettled and (evidence := unsettled[0].evidence):
                configs = [result.config for result in unsettled if result.config]
                where = scope(configs, report.configurations) if configs else ""
                text = f"`{check}` is unknown{f' {where}' * bool(where)}. {evidence_text(evidence)}"
                found = self._result(
                    check, "error" if self._record.is_strict else "warning", text, place_of(check)
                )
                yield found | {"properties": {"status": "unknown", "configurations": configs}}

    def _result(
        self, rule: str, level: str, text: str, span: Span, title: str = "", is_warning: bool = False
    ) -> Json:
        names = [known["id"] for known in self.rules]
        if rule not in names:
            names.append(rule)
            title = _UNRESERVED.get(rule, title) if is_warning else title
            title = title or _DEMANDS.get(rule, f"The claim {rule} must hold")
            self.rules.append(
                {
                    "id": rule,
                    "shortDescription": {"text": title},
                    "fullDescription": {"text": f"{title}."},
                    "help": {
                        "text": "Run `rulecheck check` on the game for the whole report, and plays to replay."
                    },
                    "defaultConfiguration": {
                        "level": "warning" if is_warning or rule in WARNINGS else "error"
                    },
                }
            )
        found = {"ruleId": rule, "ruleIndex": names.index(rule), "level": level, "message": _message(text)}
        return found | {"locations": [self._location(span)]}

    def _location(self, span: Span) -> Json:
        path = Path(os.path.realpath(span.source.path.replace("\0", "")))
        file = (
            {"uri": quote(os.fsencode(path.relative_to(self.root).as_posix())), "uriBaseId": "%SRCROOT%"}
            if path.is_relative_to(self.root)
            else {"uri": path.as_uri()}
        )
        region = {"startLine": span.line or 1, "startColumn": span.column or 1}
        return {"physicalLocation": {"artifactLocation": file, "region": region}}

    def _flows(self, finding: Finding, pauses: dict[int, list[Span]]) -> Json:
        """Each play, step by step. A move knows only its line, so one that two files fit rules this out."""
        flows = []
        for play in filter(None, (finding.trace, finding.twin)):
            if len(play) <= _LONGEST_FLOW and all(len(pauses.get(move.line, ())) == 1 for move in play):
                steps = (self._location(pauses[m.line][0]) | {"message": _message(str(m))} for m in play)
                flows.append({"threadFlows": [{"locations": [{"location": step} for step in steps]}]})
        return {"codeFlows": flows} if flows else {}


def _pauses(game: Game) -> dict[int, list[Span]]:
    """The statements at which a move is made, by line."""
    found: dict[int, list[Span]] = {}
    for declaration in game.declarations:
        for node in declaration.walk():
            if isinstance(node, n.Choose | n.Menu | n.Roll | n.Draw) or (
                isinstance(node, n.Trigger) and node.chooser
            ):
                found.setdefault(node.span.line, []).append(node.span)
    return found
