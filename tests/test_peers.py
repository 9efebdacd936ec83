"""The games in tests/cases/peers, held to OpenSpiel's counts, odds, rates and values."""

import tomllib
from fractions import Fraction
from math import sqrt

import pytest
from support import CASES

FOLDER = CASES / "peers"
EXPECTED = tomllib.loads((FOLDER / "expected.toml").read_text(encoding="utf-8"))


def cases(command):
    def title(case):
        return "-".join([case["file"], *case.get("args", "").split()[1::2]])

    return pytest.mark.parametrize("case", EXPECTED[command], ids=title)


def test_every_game_and_every_kind_of_case_is_run():
    assert EXPECTED.keys() == {"explore", "simulate", "solve"}
    files = {case["file"] for kind in EXPECTED.values() for case in kind if "/" not in case["file"]}
    assert files == {path.name for path in FOLDER.glob("*.rules")}


@cases("explore")
def test_explore(case, cli):
    run = cli("explore", FOLDER / case["file"], *case.get("args", "").split(), "--json")
    assert run.code == 0
    if "sequences" in case:
        assert run.json["sequences"] == case["sequences"]
    else:
        found, wanted = ({result: Fraction(p) for result, p in of["odds"].items()} for of in (run.json, case))
        assert (run.json["plays"], found) == (case["plays"], wanted)


@pytest.mark.slow
@cases("simulate")
def test_simulate(case, cli):
    plays = case["plays"]
    run = cli(
        "simulate", FOLDER / case["file"], *case["args"].split(), "--plays", plays, "--seed", 1, "--json"
    )
    results = run.json["results"]
    assert (run.code, sum(results.values()), run.json["unfinished"]["count"]) == (0, plays, 0)
    for result, rate in case["rates"].items():
        # `slack` allows for OpenSpiel's sample, and the rest for ours.
        slack = case["slack"] + 3 * sqrt(rate * (1 - rate) / plays)
        assert results.get(result, 0) / plays == pytest.approx(rate, abs=slack), result


@cases("solve")
def test_solve(case, cli):
    run = cli("solve", FOLDER / case["file"], *case.get("args", "").split(), "--json")
    assert (run.code, run.json["exact"]) == (0, True)
    assert run.json["value"] == pytest.approx(case["value"], abs=1e-8)
    if "best" in case:
        assert sorted(map(str, run.json["best"])) == sorted(case["best"])
