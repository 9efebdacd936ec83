"""The games in tests/cases/wrong, on which a wrong answer is easy to give."""

import tomllib
from fractions import Fraction
from math import sqrt

import pytest
from support import CASES, after
from test_cases import assert_known_verdicts

import rulecheck
from rulecheck.diagnostics import Code

FOLDER = CASES / "wrong"
EXPECTED = tomllib.loads((FOLDER / "expected.toml").read_text(encoding="utf-8"))


def cases(command):
    return pytest.mark.parametrize("case", EXPECTED[command], ids=lambda case: case["file"])


def test_every_kind_of_case_is_run():
    assert EXPECTED.keys() == {"check", "explore", "diff", "view", "simulate"}


@pytest.mark.slow
@cases("check")
def test_check(case, cli, replay):
    assert_known_verdicts(case, FOLDER, cli, replay)


@cases("explore")
def test_explore(case, cli):
    run = cli("explore", FOLDER / case["file"], "--json")
    found, wanted = ({result: Fraction(p) for result, p in of["odds"].items()} for of in (run.json, case))
    assert (run.code, found) == (0, wanted)


@pytest.mark.slow
@cases("diff")
def test_diff(case, cli):
    assert (
        cli("diff", FOLDER / case["file"], FOLDER / case["other"], "--skill", 0, "--json").code
        == case["exit"]
    )


@cases("view")
def test_a_seat_cannot_tell_the_plays_apart(case):
    start = rulecheck.load(FOLDER / case["file"]).start()
    first, *others = (after(start, *picks).view(case["seat"]) for picks in case["alike"])
    assert others == [first] * len(others)


@cases("simulate")
def test_simulate(case, cli):
    plays = case["plays"]
    run = cli(
        "simulate", FOLDER / case["file"], *case["args"].split(), "--plays", plays, "--seed", 1, "--json"
    )
    report = run.json
    assert (run.code, report["plays"], sum(report["results"].values())) == (0, plays, plays)
    rates = [
        (report["results"].get(result, 0) / plays, rate) for result, rate in case.get("rates", {}).items()
    ]
    for place, rate in enumerate(case.get("by_order", [])):
        rates.append((report["wins_by_order"][place]["rate"], rate))
    assert rates
    for found, rate in rates:
        assert found == pytest.approx(rate, abs=4.5 * sqrt(rate * (1 - rate) / plays))


@pytest.mark.parametrize("name", ["count_from_state.rules", "list_from_state.rules"])
def test_a_huge_range_from_the_state_is_refused_at_its_line_or_settled(name, cli):
    run = cli("check", FOLDER / name, "--strict", "--json")
    if run.code == 2:
        (mistake,) = run.json["errors"]
        assert (mistake["code"], mistake["line"]) == (Code.TOO_LARGE.value, 7)
    else:
        assert (run.code, {result["status"] for result in run.json["results"]}) == (0, {"proved"})
