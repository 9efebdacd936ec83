"""Puts what a check found into an editor's terms."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lsprotocol.types import DiagnosticSeverity as Severity

from rulecheck.checking.results import Json
from rulecheck.diagnostics import counted, listing
from rulecheck.editor.project import real
from rulecheck.machine.words import spell

_MOST_STEPS = 12
_MOST_VALUES = 8
_LONGEST_VALUE = 120


@dataclass(frozen=True)
class Remark:
    path: Path
    line: int
    code: str
    severity: Severity
    message: str


def remarks(main: Path, report: Json) -> Iterator[Remark]:
    """A finding that occurs in several configurations is given once."""
    for problem in report.get("errors", []):
        path = real(problem["file"]) if problem["line"] else main
        message = f"{problem['message']}\nhelp: {problem['help']}"
        yield Remark(path, problem["line"] or 0, problem["code"], Severity.Error, message)
    groups: dict[object, list[tuple[Json, Json]]] = defaultdict(list)
    for result, finding in _findings(report):
        key = result["check"], finding.get("source"), finding["line"], finding["expected"]
        groups[key].append((result, finding))
    for group in groups.values():
        result, finding = group[0]
        severity = Severity.Error if result["level"] == "error" else Severity.Warning
        message = _told(finding, result["config"], len(group) - 1)
        if finding["expected"]:
            severity, message = Severity.Information, f"Expected. {message}"
        yield Remark(
            real(finding.get("source") or main), finding["line"] or 0, result["check"], severity, message
        )
    for example in report.get("examples", []):
        if failure := example["failure"]:
            path, line, message = real(failure["source"]), failure["line"] or 0, _told(failure, None, 0)
            if failure["rule"]:
                # The fault is in a rule, which may be sound: it is the example that fails.
                where = f"{Path(failure['source']).name}:{line}"
                path, line, message = real(example["file"]), example["line"], f"At {where}: {message}"
            yield Remark(path, line, "example", Severity.Error, message)
    for stale in report.get("stale", []):
        message = f"`{stale['check']}` is proved not to happen here. Remove this `expect`."
        yield Remark(real(stale["file"]), stale["line"], "stale", Severity.Error, message)


def verdict(report: Json, check: str) -> str:
    results = [result for result in report.get("results", []) if result["check"] == check]
    counts = Counter("violated, as expected," if r["expected"] else r["status"] for r in results)
    if not counts:
        return ""
    if len(counts) == 1:
        methods = list(dict.fromkeys(result["method"] for result in results if result["method"]))
        told = f"**{next(iter(counts)).rstrip(',')}**" + (f" ({', '.join(methods)})" if methods else "")
    else:
        told = listing(
            f"**{status}** in {counted(count, 'configuration')}" for status, count in counts.items()
        )
    reasons = dict.fromkeys(result["evidence"]["reason"] for result in results if "evidence" in result)
    return " ".join([f"Verdict: {told}.", *(f"Unsettled: {reason}." for reason in reasons), _scope(report)])


def verdict_on_rule(report: Json, rule: str) -> str:
    if not report.get("results"):
        return ""
    found = dict.fromkeys(
        f"`{result['check']}`" + " (expected)" * finding["expected"]
        for result, finding in _findings(report)
        if finding.get("rule") == rule
    )
    unknown = dict.fromkeys(f"`{result['check']}`" for result in report["results"] if "evidence" in result)
    told = f"Verdict: **violated** here: {listing(found)}." if found else "Verdict: no finding in this rule."
    return " ".join(
        [told, *([f"Unknown in this game: {listing(unknown)}."] if unknown else []), _scope(report)]
    )


def _scope(report: Json) -> str:
    return " ".join(f"Checked: {game['covered'].rstrip('.')}." for game in report["coverage"])


def _findings(report: Json) -> Iterator[tuple[Json, Json]]:
    for result in report.get("results", []):
        if result["status"] == "violated":
            yield from ((result, finding) for finding in [result, *result.get("also", [])])


def _told(finding: Json, config: Json | None, others: int) -> str:
    message = finding.get("message", "this is violated")
    lines = [f"{message[:1].upper()}{message[1:]}."]
    if config:
        settings = ", ".join(f"{name} = {spell(value)}" for name, value in config.items())
        lines.append(
            f"With {settings}" + (f", and in {counted(others, 'other configuration')}." if others else ".")
        )
    if steps := [f"{move['by']} {spell(move['pick'])}" for move in finding["trace"]]:
        shown = ["...", *steps[-_MOST_STEPS:]] if len(steps) > _MOST_STEPS else steps
        lines.append(f"The play ({counted(len(steps), 'step')}): {', '.join(shown)}")
    for name, value in list(finding.get("values", {}).items())[:_MOST_VALUES]:
        lines.append(f"{name} = {value[:_LONGEST_VALUE]}{'...' * (len(value) > _LONGEST_VALUE)}")
    return "\n".join(lines)
