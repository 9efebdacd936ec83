"""`rulecheck check`: its report, its JSON, its flags and its exit codes."""

import re
import subprocess
import sys
from itertools import combinations, product
from pathlib import Path

import pytest
from support import CASES, by_check

from rulecheck.checking.configurations import choose
from rulecheck.meaning.load import load_game

SHORT_DEAL = CASES / "faults" / "short_deal.rules"
FAULTS = ["stuck", "shortage", "range", "ambiguous", "no_result", "runaway"]
PER_CONFIGURATION = [*FAULTS, "trap", "endless", "unwinnable", "leak"]


def jamming(condition):
    return f"""
        option quick: bool = false
        play:
            P1 chooses k in 1..2 where not ({condition})
            win Player
    """


def test_a_finding_is_told_in_the_games_words(cli, write):
    game = write("""
        cards Card: Ace
        display Card:
            Ace: "Ace of spades"
        zone deck of Card = all
        zone hand of Card
        let limit = 2
        state gold: 0..limit = 1
        ## [T-01] Nobody holds more than {limit} gold.
        rule earn(amount: 1..2):
            gold += amount
        play:
            draw from deck to hand
            P2 chooses amount in 1..2
            earn(amount)
            win Player
    """)
    run = cli("check", game)
    finding = run.out.split("\n\n")[1]
    assert [" ".join(line.split()) for line in finding.splitlines()] == [
        "error: range",
        "`gold` would be 3, but it must be in 0..2.",
        "game.rules:12, in earn",
        "12 | gold += amount",
        "[T-01] Nobody holds more than 2 gold.",
        "The shortest play (2 players, 2 steps):",
        "1. drawn from deck to hand: Ace of spades (line 14)",
        "2. P2 chooses 2 as amount (line 15)",
        "Values:",
        "amount = 2",
        "gold = 1",
        "Replay it: rulecheck replay .rulecheck/traces/game-range.json",
    ]
    assert "the other verdicts hold only up to that fault" in run.words
    assert run.words.endswith(
        "Failed: 10 proved, 2 violated, 0 expected, 0 unknown. Of those violated, 1 is only a warning."
    )
    assert run.code == 1
    assert cli("replay", ".rulecheck/traces/game-range.json", "--json").json["violated"] == ["range"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("condition", "scope"),
    [
        ("players == 4", "with 4 players only"),
        ("players > 2", "with 3 or 4 players only"),
        ("quick", "with quick = true only"),
        ("quick and players == 3", "with 3 players and quick = true only"),
        ("players > 0", "in every configuration"),
    ],
)
def test_a_finding_is_merged_across_configurations(condition, scope, cli, write):
    out = cli("check", write(jamming(condition), players="2..4")).out
    assert re.findall("^error: .*", out, re.MULTILINE) == [f"error: stuck, {scope}"]


def test_a_sound_game_passes_and_saves_a_win(cli, write):
    run = cli("check", write("play:\n    win Player"), "--strict")
    assert (run.code, run.err) == (0, "")
    assert run.words.endswith("Passed: 11 proved, 0 violated, 0 expected, 0 unknown.")
    assert cli("replay", ".rulecheck/traces/game-win.json", "--json").json["result"] == "P1+P2"


def test_a_warning_does_not_fail_the_run(cli, write):
    run = cli("check", write("play:\n    win P1"), "--strict")
    assert (run.code, "warning: unwinnable P2 can never win." in run.words) == (0, True)


def test_a_stale_expectation_is_shown_with_its_line(cli):
    run = cli("check", CASES / "faults" / "stale_expectation.rules")
    assert run.code == 1
    assert "error: `expect stuck` is stale" in run.out
    assert "stale_expectation.rules:14" in run.out


def test_json_has_a_result_for_each_check_in_each_configuration(cli):
    report = cli("check", SHORT_DEAL, "--json").json
    listed = [(result["check"], result["config"]) for result in report["results"]]
    each = [(name, {"players": count}) for count in (2, 3, 4) for name in PER_CONFIGURATION]
    assert (report["format"], listed) == (1, [*each, ("dead_rule", None)])
    assert report["interrupted"] is False


def test_json_describes_a_violation(cli):
    file = CASES / "faults" / "forced_hint.rules"
    stuck = by_check(cli("check", file, "--set", "eager=true", "--json").json["results"])["stuck"]
    wanted = {
        "file": str(file),
        "config": {"players": 2, "eager": True},
        "status": "violated",
        "level": "error",
        "expected": False,
        "line": 13,
        "trace": [{"by": "P1", "pick": "Hint", "line": 13}],
    }
    assert {key: stuck[key] for key in wanted} == wanted


@pytest.mark.parametrize(
    ("flags", "covered"),
    [
        ("", [(2, False), (2, True), (3, False), (3, True)]),
        ("--set players=3", [(3, False), (3, True)]),
        ("--set quick=true --set players=2", [(2, True)]),
        ("--defaults", [(2, False)]),
        ("--defaults --set quick=true", [(2, True)]),
    ],
)
def test_which_configurations_are_checked(flags, covered, cli, write):
    results = cli("check", write(jamming("false"), players="2..3"), *flags.split(), "--json").json["results"]
    assert sorted(tuple(r["config"].values()) for r in results if r["check"] == "stuck") == covered


def test_a_sample_has_every_pair_of_options(cli, write):
    options = "".join(f"option {name}: bool = false\n" for name in "abcdefghijklmnop")
    checked = choose(load_game(Path(write(options, "play:\n    win Player"))), {}, "covering")[0]
    assert len(checked) < 64
    for one, other in combinations("abcdefghijklmnop", 2):
        assert {(c[one], c[other]) for c in checked} == set(product([False, True], repeat=2))


@pytest.mark.slow
def test_the_number_of_jobs_changes_no_result(cli):
    one, three = (cli("check", SHORT_DEAL, "--json", "--no-cache", "--jobs", jobs) for jobs in (1, 3))
    assert one == three


def test_a_folder_of_games_is_checked_game_by_game(cli, write):
    write(jamming("true"), name="games/bad/bad.rules")
    write(jamming("false"), name="games/good/good.rules")
    run = cli("check", "games", "--defaults", "--json")
    stuck = {r["file"]: r["status"] for r in run.json["results"] if r["check"] == "stuck"}
    assert (run.code, stuck) == (1, {"games/bad/bad.rules": "violated", "games/good/good.rules": "proved"})


def test_strict_exits_with_3_while_something_is_unknown(cli, write, monkeypatch):
    # Any game that is unknown today may be settled by a better prover, so this one's worker gives up.
    monkeypatch.setattr("rulecheck.checking.scheduling.investigate", lambda *_, **__: iter(()))
    game = write("play:\n    win Player")
    lenient, strict = cli("check", game), cli("check", game, "--strict", "--json")
    assert (lenient.code, strict.code) == (0, 3)
    assert "unknown: stuck" in lenient.out
    assert by_check(strict.json["results"])["stuck"]["status"] == "unknown"


@pytest.mark.slow
def test_the_command_runs_as_a_program(tmp_path):
    command = [sys.executable, "-m", "rulecheck", "check", SHORT_DEAL, "--set", "players=4"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (1, "")
    assert "`deck` has nothing left to draw." in done.stdout
