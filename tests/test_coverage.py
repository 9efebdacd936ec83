"""Which configurations a check covers, and what it may conclude when it leaves some out."""

import json
from pathlib import Path
from xml.etree.ElementTree import parse

import pytest

import rulecheck
from rulecheck.work.jobs import Executor

COIN = """
    P1 chooses x in 1..2
    if x == 1:
        win P1
    win Player
"""
TARGET = "option target: 1..100 = 10"
ENDLESS_RANGE = "option target: 1..1000000 = 10"


def game(*lines):
    return "state n: 0..1 = 0\nplay:\n" + "".join(f"    {line}\n" for line in lines) + COIN.strip("\n")


def violated(report, check):
    return [r["config"] for r in report["results"] if (r["check"], r["status"]) == (check, "violated")]


def status(report, check):
    (found,) = (result["status"] for result in report["results"] if result["check"] == check)
    return found


@pytest.fixture
def little_work(monkeypatch):
    """Makes a game of a hundred configurations too costly to cover."""
    monkeypatch.setattr("rulecheck.checking.sweep._WORK", 0)
    monkeypatch.setattr("rulecheck.checking.scheduling._WORK_BEYOND", 1)


@pytest.mark.slow
def test_a_cheap_game_is_checked_whole_in_a_few_jobs(cli, write, monkeypatch):
    jobs, run = [], Executor.run
    monkeypatch.setattr(
        Executor,
        "run",
        lambda self, wave, *rest: jobs.extend(wave) or run(self, wave, *rest),
    )
    options = 'option a: 1..15 = 1\noption b: 1..5 = 1\nruling side "Which?":\n    left: "L"\n    right: "R"'
    fault = "if a == 7 and b == 3 and side == right and players == 3:", "    n += 2"
    done = cli("check", write(options, game(*fault), players="2..3"), "--json")
    assert violated(done.json, "range") == [{"players": 3, "a": 7, "b": 3, "side": "right"}]
    (coverage,) = done.json["coverage"]
    assert (done.code, coverage["total"], coverage["left_out"]) == (1, 300, 0)
    assert len({json.dumps(settings) for settings in coverage["configurations"]}) == 300
    assert len(jobs) < 10


@pytest.mark.slow
def test_a_theorem_is_decided_beyond_the_sample(cli, write):
    done = cli("check", write(TARGET, "theorem apart: target != 50", game()), "--json")
    assert violated(done.json, "apart") == [{"players": 2, "target": 50}]
    assert {result["status"] for result in done.json["results"]} == {"proved", "violated"}


@pytest.mark.slow
def test_the_small_end_is_covered_the_same_way_on_every_run(cli, write, monkeypatch):
    monkeypatch.setattr("rulecheck.checking.scheduling._WORK_BEYOND", 1)
    monkeypatch.setattr("rulecheck.checking.sweep._WORK", 200_000)
    lines = "P1 chooses y in 1..(2 + min(1, target / 30) * 20000)", "n = 1 / abs(target - 20)"
    name = write("option target: 1..100 = 90", game(*lines))
    cold, warm = (cli("check", name, "--json", "--jobs", jobs, "--no-cache").json for jobs in (1, 2))
    assert violated(cold, "range") == [{"players": 2, "target": 20}]
    assert {s["target"] for s in cold["coverage"][0]["configurations"]} == {*range(1, 30), 90, 100}
    assert warm["coverage"] == cold["coverage"]


@pytest.mark.slow
def test_a_few_large_configurations_get_all_the_engines(cli, write):
    name = write(TARGET, game("P1 chooses y in 1..(30002 - 30000 * min(1, abs(target - 40)))"))
    done = cli("check", name, "--strict")
    assert (done.code, "Checked all 100 configurations." in done.out) == (0, True)


@pytest.mark.slow
def test_settings_past_a_limit_are_left_out(cli, write):
    size = "state size: 0..1000000000 = 1000000000 - 999999999 * min(1, abs(target - 40))"
    done = cli("check", write(TARGET, size, game("n = min(1, max(i for i in 1..size))")))
    assert (done.code, done.words.endswith("1 of 100 configurations was not checked.")) == (0, True)


@pytest.mark.slow
def test_a_mistake_beyond_the_sample_names_its_settings(cli, write):
    done = cli("check", write(TARGET, "let share = 1 / abs(target - 50)", game("n = share")))
    assert (done.code, "target = 50" in done.err) == (2, True)


@pytest.mark.slow
@pytest.mark.usefixtures("little_work")
@pytest.mark.parametrize(
    ("flags", "code", "left_out", "total", "tag", "level"),
    [
        ([], 0, 194, 200, "skipped", "warning"),
        (["--strict"], 3, 194, 200, "failure", "error"),
        (["--strict", "--set", "other=true"], 3, 97, 100, "failure", "error"),
        (["--strict", "--defaults"], 0, 199, 200, "skipped", "note"),
    ],
)
def test_every_report_says_what_was_left_out(cli, write, flags, code, left_out, total, tag, level):
    name = write(TARGET, "option other: bool = false", game("P2 chooses seat in [P2]"))
    done = cli("check", name, *flags, "--junit", "out.xml", "--sarif", "out.sarif")
    words = f"{left_out} of {total} configurations were not checked"
    assert (done.code, done.words.endswith(f"0 unknown. {words}.")) == (code, True)
    (coverage,) = cli("check", name, *flags, "--json").json["coverage"]
    assert (coverage["left_out"], coverage["total"]) == (left_out, total)
    assert words in parse("out.xml").find(f".//{tag}[@type='unchecked']").text
    (result,) = json.loads(Path("out.sarif").read_text())["runs"][0]["results"]
    assert (result["level"], words in result["message"]["text"]) == (level, True)


@pytest.mark.slow
@pytest.mark.usefixtures("little_work")
def test_python_is_told_what_was_left_out_and_set_can_close_the_gap(cli, write):
    name = write(TARGET, game())
    assert [rulecheck.check(name, pins).left_out for pins in ({}, {"target": 4})] == [97, 0]
    assert cli("check", name, "--strict", "--set", "target=4").code == 0


NARROWINGS = pytest.mark.parametrize("flags", [[], ["--defaults"], ["--set", "target=3"]], ids=str)
AT_FIFTY = {
    "switched on": ("if target == 50:", "    n = 1"),
    "reached": ("P1 chooses y in 1..2", "if y * 100 + target == 250:", "    n = 1"),
}


@pytest.mark.slow
@pytest.mark.usefixtures("little_work")
@NARROWINGS
@pytest.mark.parametrize("lines", AT_FIFTY.values(), ids=AT_FIFTY)
def test_what_unchecked_settings_bear_out_is_not_reported(cli, write, flags, lines):
    claims = 'always quiet: n == 0\nalways one: not n == 1 or n > 0\nexpect quiet: "At fifty."'
    done = cli("check", write(TARGET, claims, game(*lines)), *flags, "--json")
    assert (done.code, done.json["stale"]) == (0, [])
    assert [status(done.json, check) for check in ("dead_rule", "vacuous")] == ["proved"] * 2


@pytest.mark.slow
@pytest.mark.usefixtures("little_work")
@NARROWINGS
@pytest.mark.parametrize("option", [TARGET, ENDLESS_RANGE])
def test_what_no_setting_bears_out_is_still_reported(cli, write, flags, option):
    claims = 'always one: not n == 1 or n > 0\nexpect range: "Never."'
    condition = "if n > target:" if option == TARGET else "if n == 1:"
    done = cli("check", write(option, claims, game(condition, "    n = 0")), *flags, "--json")
    assert [stale["check"] for stale in done.json["stale"]] == ["range"]
    assert [status(done.json, check) for check in ("dead_rule", "vacuous")] == ["violated"] * 2


@pytest.mark.parametrize("condition", ["target == 654321", "n + target == 654321"])
def test_what_is_too_far_to_look_for_is_unknown(cli, write, monkeypatch, condition):
    monkeypatch.setattr("rulecheck.checking.elsewhere._WORK_IF_QUICK", 10_000)
    claims = 'always quiet: n == 0\nalways one: not n == 1 or n > 0\nexpect quiet: "Far off."'
    name = write(ENDLESS_RANGE, claims, game(f"if {condition}:", "    n = 1"))
    report = cli("check", name, "--defaults", "--json").json
    assert report["stale"] == []
    assert [status(report, check) for check in ("dead_rule", "vacuous")] == ["unknown"] * 2


@pytest.mark.parametrize(("when", "is_stale"), [("", False), ("when target < 50", True)])
def test_an_expected_theorem_is_stale_only_if_it_holds_wherever_it_is_expected(cli, write, when, is_stale):
    claims = f'theorem apart: target != 50\nexpect apart {when}: "At fifty."'
    report = cli("check", write(TARGET, claims, game()), "--defaults", "--json").json
    assert bool(report["stale"]) == is_stale


@pytest.mark.slow
@pytest.mark.parametrize(("option", "target", "codes"), [(TARGET, 50, {1}), (ENDLESS_RANGE, 654321, {1, 3})])
@pytest.mark.parametrize("condition", ["target == {}", "n + target == {}"])
def test_diff_does_not_take_a_sample_for_a_proof(cli, write, option, target, codes, condition):
    new = write(option, game(f"if {condition.format(target)}:", "    win P2"), name="new.rules")
    done = cli("diff", write(option, game()), new, "--verdicts", "skip", "--plays", "0", "--json")
    assert (done.code in codes, done.json["verdict"] != "equivalent") == (True, True)
