"""What the Rulings page says that a reading does to a flaw."""

import pytest

from rulecheck.checking.results import Evidence, Finding, GameReport, Result
from rulecheck.diagnostics import Span
from rulecheck.meaning.load import load_game
from rulecheck.publish.reports import proofs, rulings


def result(config, check, status):
    findings = (Finding("it goes wrong", "exhaustive", Span(None), ("play",)),) * (status == "violated")
    evidence = Evidence("no proof") if status == "unknown" else None
    return Result("", config, check, status, "exhaustive", "error", findings=findings, evidence=evidence)


@pytest.fixture
def game(write, tmp_path):
    ruling = 'ruling side "Which?":\n    left: "L"\n    right: "R"'
    return load_game(tmp_path / write(ruling, "play:\n    win Player"))


@pytest.mark.parametrize(
    ("fault_before", "fault_after", "flaw_after", "words"),
    [
        ("proved", "proved", "proved", "Removes a flaw"),
        ("proved", "proved", "unknown", "May remove a flaw"),
        ("proved", "violated", "proved", "Swaps this flaw for another"),
        ("unknown", "violated", "proved", "Swaps this flaw for another"),
        ("proved", "unknown", "proved", "May swap this flaw for another"),
        ("violated", "violated", "proved", "May only hide a flaw"),
        ("unknown", "unknown", "proved", "May only hide a flaw"),
    ],
)
def test_a_flaw_is_removed_only_if_nothing_takes_its_place(
    game, fault_before, fault_after, flaw_after, words
):
    left, right = ({"players": 2, "side": side} for side in ("left", "right"))
    results = [result(left, "stuck", fault_before), result(left, "trap", "violated")]
    results += [result(right, "stuck", fault_after), result(right, "trap", flaw_after)]
    page = rulings.pages(game, GameReport("", "", [left, right], left, "", results), {})["rulings.md"]
    assert f'data-check="trap"><strong>{words}</strong>' in page
    assert ("Removes a flaw" in page) == (words == "Removes a flaw")


def test_the_proofs_page_says_what_was_left_out(game):
    left = {"players": 2, "side": "left"}
    report = GameReport("", "", [left], left, "", [result(left, "stuck", "proved")], total=2)
    page = proofs.pages(game, report)["proofs.md"]
    assert "1 of 2 configurations was not checked" in page
    assert "in the one configuration checked, by exhaustive search" in page
