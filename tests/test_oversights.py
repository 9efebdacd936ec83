"""The warnings `idle_seat`, `ignored_pick`, `exposed` and `order_matters`."""

import json
import tomllib
from pathlib import Path

import pytest
from support import TESTS, by_check

from rulecheck.checking.games import load_one
from rulecheck.checking.oversights.review import review
from rulecheck.checking.result_cache import Options
from rulecheck.checking.run import check_games
from rulecheck.explanations import explanations
from rulecheck.lowering.settings import configure
from rulecheck.meaning.game import OVERSIGHTS
from rulecheck.publish.reports import proofs, rulings

GAMES = tomllib.loads((TESTS / "oversights.toml").read_text(encoding="utf-8"))
BLIND_GUESS = """
    option fair: bool = false
    rule turn:
        P1 chooses guess in 1..2
        if fair and guess == 2:
            lose
    play:
        turn()
        win P1
"""


def reviewed(path):
    game = load_one(Path(path))
    (found,) = review(game, [configure(game, {})], Options())
    return found.results


def flawed(check, more=""):
    Path("game.rules").write_text(explanations()[check].wrong.files["game.rules"] + more, encoding="utf-8")
    return "game.rules"


@pytest.mark.parametrize("title", GAMES)
def test_just_the_flaws_are_found_and_each_replays(title, write, replay):
    case = GAMES[title]
    results = reviewed(write(case["rules"], players=case.get("players", 2)))
    assert [result.check for result in results] == case["found"]
    for result in results:
        assert replay(result.to_json())["violated"] == [result.check]
        assert "too large" not in title or result.method == "static"


def test_a_sound_game_of_secret_votes_has_none():
    assert reviewed(TESTS.parent / "examples" / "modern" / "wreckers") == []


@pytest.mark.parametrize("check", ["idle_seat", "exposed"])
def test_a_warning_is_told_in_every_format_and_fails_nothing(check, cli):
    # A file of the designer's that has the trace's name must neither be lost nor stop the run.
    Path(f"game-{check}.json").write_text("mine", encoding="utf-8")
    flags = "--strict", "--jobs", "1", "--sarif", "out.sarif", "--junit", "out.xml", "--traces", "."
    run = cli("check", flawed(check), *flags)
    assert run.code == 0 and f"warning: {check}" in run.out and "1 is only a warning" in run.words
    assert Path(f"game-{check}.json").read_text(encoding="utf-8") == "mine"
    (alert,) = json.loads(Path("out.sarif").read_text(encoding="utf-8"))["runs"][0]["results"]
    assert (alert["ruleId"], alert["level"]) == (check, "warning")
    assert '<skipped type="warning"' in Path("out.xml").read_text(encoding="utf-8")
    if check != "idle_seat":
        again = cli("replay", f"game-{check}-2.json")
        assert again.code == 0 and f"warning: {check}" in again.out


@pytest.mark.parametrize("check", OVERSIGHTS)
def test_a_trace_no_longer_shows_a_flaw_that_is_mended(check, cli, replay):
    (result,) = reviewed(flawed(check))
    Path("game.rules").write_text(explanations()[check].right.files["game.rules"], encoding="utf-8")
    assert replay(result.to_json())["violated"] == []


@pytest.mark.parametrize(
    ("limit", "is_covered"), [("in turn when not fair", True), ("in play", False), ("when fair", False)]
)
def test_an_expect_covers_it_within_its_limits(limit, is_covered, cli, write):
    run = cli("check", write(BLIND_GUESS, f'expect ignored_pick {limit}: "Blind."', players=1), "--json")
    found = [(r["config"]["fair"], r["expected"]) for r in run.json["results"] if r["check"] in OVERSIGHTS]
    assert (run.code, found) == (0, [(False, is_covered)])


def test_a_claim_keeps_its_name(cli):
    run = cli("check", flawed("exposed", "always exposed: purse == 3\n"), "--json", "--traces", "plays")
    found = by_check(run.json["results"])["exposed"]
    assert (run.code, found["level"], found["message"]) == (1, "error", "`exposed` is false")
    assert cli("replay", "plays/game-exposed.json").code == 1
    run = cli("check", flawed("exposed", 'always exposed: purse <= 3\nexpect exposed: "Old."\n'), "--json")
    assert [stale["check"] for stale in run.json["stale"]] == ["exposed"]


def test_the_site_tells_a_warning_from_a_claim(write):
    ruling = 'ruling late "Is it late?":\n    no: "No."\n    yes: "Yes."'
    more = "always exposed: true", ruling, "let is_fair = late == yes"
    game = load_one(Path(write(BLIND_GUESS.replace("if fair", "if is_fair"), *more, players=1)))
    (report,) = check_games([game], {}).games
    page = proofs.pages(game, report)["proofs.md"]
    assert "Does every choice count?" in page and "“Exposed”" in page and "secret picks" not in page
    # That nothing is found with the other reading is no proof that it removes a flaw.
    assert "Removes a flaw" not in rulings.pages(game, report, {})["rulings.md"]
