"""The `vacuous` warning: a claim that holds only because it never applies."""

import pytest
from support import by_check

GAME = """
    option bonus: bool = false
    state coins: 0..9 = 0
    play:
        P1 chooses k in 1..3
        coins += k + (4 if bonus else 0)
        win Player
"""
POOR = GAME.replace("4 if", "1 if")
RICH = "always rich: not coins > 5 or coins < 8"
EXPECT = 'expect vacuous: "Kept for the bonus."'
VACUOUS = {
    "an implication": RICH,
    "a nested implication": "always rich: not coins > 1 or (not coins < 2 or false)",
    "several conclusions": "always rich: not coins > 5 or coins == 6 or coins == 7",
    "no item": "always rich: all(n < 8 for n in 6..9 where n <= coins)",
    "at an ending": "finally rich: not coins == 0 or false",
    "switched on by a setting": "always rich: bonus or (not coins > 5 or false)",
}
MEANINGFUL = {
    "a plain claim": "always rich: coins < 8",
    "a condition that is met": "always rich: not coins > 2 or coins == 3",
    "a condition met only at the start": "always rich: not coins == 0 or coins < 1",
    "an item": "always rich: all(n < 8 for n in 3..9 where n <= coins)",
    "an ending": "finally rich: coins > 0",
    "a condition on the last step": "always rich: not coins > before(coins) or coins > 0",
    "switched off by a setting": "always rich: not bonus or coins != 1",
    "switched off further on": "always rich: not coins > 5 or not bonus or coins == 6",
    "switched off, with several conclusions": "always rich: not bonus or coins == 0 or coins > 4",
}


@pytest.fixture
def check(cli, write):
    def run(*parts, flags=("--defaults",)):
        done = cli("check", write(*parts), "--json", *flags)
        (result,) = (result for result in done.json["results"] if result["check"] == "vacuous")
        return done, result

    return run


@pytest.mark.slow
@pytest.mark.parametrize("claim", VACUOUS.values(), ids=VACUOUS)
def test_a_claim_that_never_applies_is_proved_with_a_warning(claim, check):
    run, found = check(POOR, claim)
    assert (run.code, by_check(run.json["results"])["rich"]["status"]) == (0, "proved")
    told = [found[key] for key in ("status", "level", "method", "config", "line", "trace")]
    assert told == ["violated", "warning", "exhaustive", None, 9, []]
    assert found["message"].startswith("`rich` says nothing: ")


@pytest.mark.parametrize("claim", MEANINGFUL.values(), ids=MEANINGFUL)
def test_no_warning(claim, check):
    run, found = check(GAME, claim)
    assert (run.code, found["status"]) == (0, "proved")


@pytest.mark.parametrize("flags", [(), ("--defaults",)])
def test_one_configuration_that_meets_the_condition_is_enough(check, flags):
    assert check(GAME, RICH, flags=flags)[1]["status"] == "proved"


def test_the_expectation_is_not_stale_for_settings_that_were_not_checked(check):
    assert check(GAME, RICH, EXPECT)[0].code == 0


def test_a_finally_in_a_game_with_no_ending(check):
    found = check("play:\n    while true:\n        P1 chooses k in 1..2", "finally fair: false")[1]
    assert found["message"] == "`fair` says nothing: no ending is reached at which it applies"


@pytest.mark.slow
def test_in_a_game_too_large_to_list_it_is_shown_by_induction(check):
    game = POOR.replace("0..9", "0..99999").replace("P1 chooses k in 1..3", "P1 chooses k in 1..9999")
    game = game.replace("        coins += k", "        P1 chooses m in 0..9999\n        coins += m + k")
    found = check(game, "always rich: not coins > 20000 or false")[1]
    assert (found["status"], found["method"]) == ("violated", "induction")


def test_the_report_names_each_claim_and_its_line(cli, write):
    run = cli("check", write(POOR, RICH, RICH.replace("rich", "richer")), "--defaults")
    for name, line in ("rich", 9), ("richer", 10):
        assert f"warning: vacuous `{name}` says nothing: its condition is never met." in run.words
        assert f"game.rules:{line}" in run.words


def test_a_check_line_that_never_runs_is_a_dead_rule(cli, write):
    game = POOR.replace("win Player", "if coins > 5:\n            check rich: false\n        win Player")
    results = by_check(cli("check", write(game), "--defaults", "--json").json["results"])
    assert (results["dead_rule"]["status"], "vacuous" in results) == ("violated", False)


def test_it_can_be_expected(check):
    run, found = check(POOR, RICH, EXPECT)
    assert (run.code, found["status"], found["expected"], run.json["stale"]) == (0, "violated", True, [])


def test_the_expectation_goes_stale_once_the_condition_is_met(check):
    run, found = check(GAME, RICH, EXPECT, flags=())
    assert (run.code, found["status"]) == (1, "proved")
    assert run.json["stale"] == [{"file": "game.rules", "line": 10, "check": "vacuous"}]
