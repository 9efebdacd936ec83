"""The games in examples/classics, held to the figures that benchmarks/classics.py records from OpenSpiel."""

import json
import re
from functools import cache
from math import sqrt

import pytest
from support import TESTS

import rulecheck

FOLDER = TESTS.parent / "examples" / "classics"
RECORDS = {
    path.stem: json.loads(path.read_text(encoding="utf-8")) for path in sorted(TESTS.glob("classics/*.json"))
}
PLAYS = {
    "breakthrough": 10_000,
    "chess": 200,
    "connect_four": 100_000,
    "go": 1_000,
    "hearts": 10_000,
    "hex": 5_000,
    "othello": 2_000,
    "quoridor": 100,
}
STANDARD_ERRORS = 4

each_game = pytest.mark.parametrize("name", RECORDS)


@cache
def game(name):
    return rulecheck.load(FOLDER / name)


def text_of(name):
    return (FOLDER / name / f"{name}.rules").read_text(encoding="utf-8")


def test_every_game_is_recorded_and_listed():
    page = (TESTS.parent / "docs" / "games.md").read_text("utf-8")
    listed = re.findall(r"^\| `(\w+)` \|", page.partition("## Classics")[2].partition("\n## ")[0], re.M)
    assert sorted(path.name for path in FOLDER.iterdir()) == sorted(RECORDS) == sorted(listed)


@each_game
def test_the_examples_pass(name, cli):
    run = cli("check", FOLDER / name, "--examples")
    count = text_of(name).count("\nexample ")
    assert (run.code, f"{count} of {count} examples passed" in run.words) == (0, True)


@pytest.mark.parametrize(
    ("name", "depth"), [(name, depth) for name, record in RECORDS.items() for depth in record["sequences"]]
)
def test_the_count_of_move_sequences(name, depth, cli):
    run = cli("explore", FOLDER / name, "--depth", depth, "--json")
    assert (run.code, run.json["sequences"]) == (0, RECORDS[name]["sequences"][depth])


@pytest.mark.slow
@each_game
def test_random_plays_end_alike_and_last_as_long(name, cli):
    plays, sample = PLAYS[name], RECORDS[name]["sample"]
    run = cli("simulate", FOLDER / name, "--plays", plays, "--skill", 0, "--jobs", 1, "--seed", 1, "--json")
    report, slack = run.json, STANDARD_ERRORS * sqrt(1 / plays + 1 / sample["plays"])
    assert (run.code, report["faults"]["count"], report["unfinished"]["count"]) == (0, 0, 0)
    for result in report["results"] | sample["results"]:
        ours, theirs = report["results"].get(result, 0), sample["results"].get(result, 0)
        rate = (ours + theirs) / (plays + sample["plays"])
        # Among rare results, a play or two is many standard errors.
        allowed = slack * sqrt(rate * (1 - rate)) + 2 / plays
        assert ours / plays == pytest.approx(theirs / sample["plays"], abs=allowed), result
    length = sample["length"]
    assert report["length"]["mean"] == pytest.approx(length["mean"], abs=slack * length["deviation"])


@pytest.mark.parametrize(
    ("name", "play"),
    [
        pytest.param(name, play, id=f"{name}-{number}")
        for name, record in RECORDS.items()
        for number, play in enumerate(record["plays"])
    ],
)
def test_a_recorded_play_has_as_many_options_at_each_step(name, play):
    position, counts = game(name).start(), []
    for pick in play["picks"]:
        counts.append(len(position.options))
        position = position.apply(pick)
    assert (counts, position.result, position.violated) == (play["options"], play["result"], []), play[
        "shows"
    ]


def lines_of_logic(text):
    """All but blank lines, comments, prose, pictures, displays, claims and examples."""
    lines, is_logic = [], True
    for line in re.sub(r"picture\([^)]*\)", "picture", text).splitlines():
        if line[:1].isalpha():
            is_logic = line.split()[0] not in {
                "display",
                "always",
                "finally",
                "possible",
                "theorem",
                "example",
            }
        if is_logic and line.strip() and not line.lstrip().startswith("#"):
            lines.append(line)
    return lines


def test_which_lines_are_logic():
    text = (
        '## Prose\nstate b[Cell]: bool = picture(\n    ". ."\n)\n\nalways a: (\n    true\n)\nplay:\n    tie\n'
    )
    assert lines_of_logic(text) == ["state b[Cell]: bool = picture", "play:", "    tie"]


@pytest.mark.parametrize(("name", "most"), [("hex", 15), ("go", 40), ("chess", 80)])
def test_a_game_is_short(name, most):
    assert len(lines_of_logic(text_of(name))) <= most


@each_game
def test_no_line_is_long(name):
    assert [line for line in text_of(name).splitlines() if len(line) > 110] == []


def test_the_games_are_in_the_standard_layout(cli):
    run = cli("fmt", "--check", "--json", FOLDER)
    assert (run.code, len(run.json["unchanged"])) == (0, len(RECORDS))
