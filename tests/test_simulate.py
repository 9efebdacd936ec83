"""`rulecheck simulate`."""

import csv
import os
import tomllib
from collections import Counter
from math import sqrt
from pathlib import Path

import pytest
from support import CASES

from rulecheck.playtest import simulation
from rulecheck.playtest.balance import distribution, rate

KNOWN = tomllib.loads((CASES / "expected.toml").read_text(encoding="utf-8"))["simulate"]
KUHN = CASES / "classics/kuhn_poker.rules"

# Each ending has its own length and scores, so every figure follows from the results.
ENDINGS = """
    state points[Player]: 0..9 = 0
    score p = points[p]
    rule bonus:
        P2 chooses extra in 1..2
        points[P2] = 7
    play:
        P1 chooses k in 1..5
        points[P1] = 2
        if k == 1:
            tie
        if k == 2:
            bonus()
            win P2
        if k == 3:
            win Player
        if k == 4:
            points[P1] += 8
        repeat:
            roll face in 1..3
"""
HANDICAP = """
    option head_start: -1..1 = 0
    play:
        roll face in 0..0
        if face + head_start == 0:
            tie
        win P1 if head_start > 0 else P2
"""


def untimed(report):
    return report | {"seconds": None}


@pytest.mark.slow
@pytest.mark.parametrize("case", KNOWN, ids=lambda case: case["file"])
def test_the_known_rates(case, cli):
    plays, settings = case["plays"], case.get("args", "").split()
    found = cli("simulate", CASES / case["file"], *settings, "--plays", plays, "--skill", 0, "--json").json
    assert found["plays"] == sum(found["results"].values()) == plays
    for result, share in case["rates"].items():
        margin = 4 * sqrt(share * (1 - share) / plays) + case.get("slack", 0)
        assert found["results"][result] / plays == pytest.approx(share, abs=margin)


@pytest.mark.parametrize("bots", [[], ["--bot", "P2=search", "--rounds", 2]], ids=["random", "search"])
def test_every_figure_follows_from_the_results(bots, cli, write):
    flags = ["--plays", 500, "--max-steps", 6, "--skill", 0, "--json"]
    found = cli("simulate", write(ENDINGS), *flags, *bots).json
    assert list(found["results"]) == ["!range", "P1+P2", "P2", "tie", "unfinished"]
    faults, shared, second, ties, unfinished = found["results"].values()
    assert all(65 < count < 135 for count in found["results"].values())
    assert found["wins"] == {"P1": rate(shared, 500), "P2": rate(shared + second, 500)}
    assert [found[key] for key in ("shared", "ties", "losses", "faults", "unfinished")] == [
        rate(count, 500) for count in (shared, ties, 0, faults, unfinished)
    ]
    assert found["length"]["counts"] == {"1": ties + shared + faults, "2": second, "6": unfinished}
    assert found["options"]["counts"] == {"2": second, "5": 500}
    assert found["scores"]["P1"]["counts"] == {"2": ties + shared + second}
    assert found["scores"]["P2"]["counts"] == {"0": ties + shared, "7": second}
    assert found["score_spread"]["counts"] == {"2": ties + shared, "5": second}
    assert {use["text"]: use["count"] for use in found["uses"]} == {
        "rule bonus:": second,
        "play:": 500,
        "if k == 1:": ties,
        "if k == 2:": second,
        "if k == 3:": shared,
        "if k == 4:": faults,
        "repeat:": 6 * unfinished,
    }


@pytest.mark.parametrize(
    ("count", "total", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (20, 20, 0.8389, 1)]
)
def test_intervals_are_wilsons(count, total, low, high):
    assert [round(rate(count, total)[end], 4) for end in ("low", "high")] == [low, high]


def test_a_distribution():
    counts = {"-1": 1, "2": 3, "10": 1}
    wanted = {"mean": 3, "median": 2, "least": -1, "most": 10, "counts": counts}
    assert distribution(Counter({10: 1, -1: 1, 2: 3})) == wanted


def test_a_play_that_ends_on_its_last_allowed_step_is_finished(cli, write):
    runs = [cli("simulate", write(HANDICAP), "--plays", 9, "--max-steps", most, "--json") for most in (0, 1)]
    assert [run.json["results"] for run in runs] == [{"unfinished": 9}, {"tie": 9}]


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [["--plays", 1001, "--skill", 7], ["--plays", 31, "--bot", "P1=search", "--bot", "P2=search"]],
    ids=["random", "search"],
)
def test_the_seed_alone_decides(flags, cli):
    one, three, other = (
        untimed(cli("simulate", KUHN, *flags, "--seed", seed, "--jobs", jobs, "--json").json) | {"seed": None}
        for seed, jobs in ((5, 1), (5, 3), (-6, 1))
    )
    assert one == three != other


def test_compare_sets_the_values_side_by_side(cli, write):
    flags = [write(HANDICAP, players="2..3"), "--plays", 10, "--skill", 0, "--compare"]
    reports = cli("simulate", *flags, "head_start", "--json").json["reports"]
    assert [(report["config"]["head_start"], report["results"]) for report in reports] == [
        (-1, {"P2": 10}),
        (0, {"tie": 10}),
        (1, {"P1": 10}),
    ]
    words = cli("simulate", *flags, "players", "--set", "head_start=1").words
    assert "players = 2 players = 3" in words
    assert "P1 wins 100.0% (72.2% to 100.0%) 100.0% (72.2% to 100.0%)" in words
    assert "P3 wins - 0.0% (0.0% to 27.8%)" in words


def test_the_csv_holds_the_figures_and_no_formula(cli, write):
    write(HANDICAP, "score p = -3")
    for plays in (5, 10):
        assert cli("simulate", "game.rules", "--plays", plays, "--csv", "report.csv").code == 0
    rows = list(csv.reader(Path("report.csv").read_text().splitlines()))
    assert rows[:4] == [
        ["configuration", "measure", "name", "count", "value", "low", "high"],
        ["", "plays", "", "10", "", "", ""],
        ["", "result", "tie", "10", "", "", ""],
        ["", "wins", "P1", "0", "0.0", "0.0", "0.277533"],
    ]
    cli("simulate", write(HANDICAP, "score p = -3", name="=1+1.rules"), "--plays", 5, "--csv", "report.csv")
    cells = {cell for row in csv.reader(Path("report.csv").read_text().splitlines()) for cell in row}
    assert "play, =1+1.rules:4" in cells
    assert {cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))} == {"-3"}


def test_the_csv_never_replaces_a_card_sheet(cli, write):
    Path("cards.csv").write_text("name,copies\nScout,3\n")
    run = cli("simulate", write(HANDICAP), "--csv", "cards.csv")
    assert (run.code, run.out, Path("cards.csv").read_text()) == (2, "", "name,copies\nScout,3\n")
    assert "E403: this file exists, and is not an earlier balance report" in run.err


def test_a_csv_that_cannot_be_written_leaves_one_json_object(cli, write):
    run = cli("simulate", write(HANDICAP), "--plays", 5, "--csv", "game.rules/report.csv", "--json")
    assert (run.code, run.json["errors"][0]["code"]) == (2, "E403")


def test_a_lost_process_is_not_passed_off_as_fewer_plays(cli, write, monkeypatch):
    monkeypatch.setattr(simulation, "PlayLoop", lambda *_: os._exit(1))
    run = cli("simulate", write(HANDICAP))
    assert (run.code, run.out) == (4, "")
    assert "a worker process crashed (exit code 1)" in run.err
