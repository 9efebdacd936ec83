"""Writes a check as JUnit XML. Only a proof or an example that works is shown as a pass."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rulecheck.checking.results import GameReport, Result
from rulecheck.diagnostics import Source, Span
from rulecheck.meaning.game import Game
from rulecheck.report.run_record import RunRecord, evidence_text, finding_text, omission_text, places, valid
from rulecheck.report.scope import setting_list
from rulecheck.report.summary import STALE_ADVICE

_TALLIES = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_xml(record: RunRecord) -> str:
    root = Element("testsuites", name="rulecheck")
    for game, report in record.games:
        suite = _suite(root, report.title, report.file, _game_cases(game, report, record.is_strict))
        suite.insert(0, properties := Element("properties"))
        SubElement(properties, "property", name="covered", value=valid(report.covered))
    if record.mistakes or record.mishap:
        _suite(root, "rulecheck", str(record.subject), _trouble_cases(record))
    _tally(root)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(root: Element, title: str, file: str, cases: Iterable[Element]) -> Element:
    suite, names = SubElement(root, "testsuite", name=valid(title), file=valid(file)), dict[str, int]()
    for case in cases:
        # Readers take two cases of one name for two tries at one test, and may show only the last.
        name = case.attrib["name"]
        names[name] = names.get(name, 0) + 1
        case.attrib |= {"name": name + f" ({names[name]})" * (names[name] > 1), "classname": valid(file)}
        suite.append(case)
    _tally(suite)
    return suite


def _tally(group: Element) -> None:
    group.set("tests", str(len(group.findall(".//testcase"))))
    for name, tag in _TALLIES.items():
        group.set(name, str(len(group.findall(f".//testcase/{tag}"))))


def _case(name: str, span: Span, tag: str = "", kind: str = "", text: str = "") -> Element:
    case = Element("testcase", name=valid(name), file=valid(span.source.path))
    if span.line:
        case.set("line", str(span.line))
    if tag:
        message = f"{kind}: {text}" if tag == "skipped" else text
        outcome = SubElement(case, tag, type=kind, message=valid(message.partition("\n")[0]))
        outcome.text = valid(text)
    return case


def _game_cases(game: Game, report: GameReport, is_strict: bool) -> Iterator[Element]:
    for example in report.examples:
        name = f'{example.kind} "{example.title}"'
        if failure := example.failure:
            span = failure.span if failure.span.line else example.span
            yield _case(name, span, "failure", "example", finding_text(failure, None, report))
        else:
            yield _case(name, example.span)
    for stale in report.stale:
        text = f"`expect {stale.check}` is stale. {STALE_ADVICE}"
        yield _case(f"expect {stale.check}", stale.span, "failure", "stale", text)
    place_of = places(game)
    if report.left_out:
        tag = "failure" if is_strict and report.is_sample else "skipped"
        yield _case("other configurations", place_of(""), tag, "unchecked", omission_text(report))
    for result in report.results:
        yield _verdict_case(result, report, place_of(result.check), is_strict)


def _verdict_case(result: Result, report: GameReport, place: Span, is_strict: bool) -> Element:
    name = result.check + (f" ({setting_list(result.config, report.defaults)})" if result.config else "")
    if result.status == "proved":
        return _case(name, place)
    texts = [finding_text(finding, result, report) for finding in result.findings]
    doubts = [evidence_text(result.evidence)] if result.evidence else []
    place = next((finding.span for finding in result.findings if finding.span.line), place)
    if result.fails:
        return _case(name, place, "failure", "violated", "\n\n".join(texts + doubts))
    if result.evidence or result.status == "unknown":
        tag = "failure" if is_strict else "skipped"
        return _case(name, place, tag, "unknown", "\n\n".join(doubts + texts))
    return _case(name, place, "skipped", "expected" if result.expected else "warning", "\n\n".join(texts))


def _trouble_cases(record: RunRecord) -> Iterator[Element]:
    for mistake in record.mistakes:
        code = mistake.code.value
        yield _case(f"{code} at {mistake.span}", mistake.span, "error", code, str(mistake))
    if record.mishap:
        yield _case(
            "the whole check", Span(Source(str(record.subject))), "error", "unfinished", record.mishap
        )
