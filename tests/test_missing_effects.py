"""`check` warns of a card that has text, but no effect."""

import json
from pathlib import Path

import pytest
from support import by_check

SHEET = """name,cost,coins,flying,text
Crown,1,0,no,You win.
Curse,1,0,no,You lose.
Old King,2,0,no,Gain 2 coins.
Gull,1,0,yes,Flying
Penny,1,2,no,+2 Coins
Rock,1,0,no,
Spy,1,0,no,The game is a tie.
Hut,1,0,no,Home.
Inn,1,0,no,Rest.
"""
GAME = """
    cards Card(cost: 0..9, coins: 0..9, flying: bool) from "cards.csv"
    event played(p: Player)
    zone spare of Card = [Curse]
    card Crown:
        on played(p):
            win p
    play:
        P1 chooses c in Card where c.coins <= c.cost and c != Spy
        trigger played(P1) on c
        tie
"""
MISSING = ["Curse", "Old King", "Gull", "Hut", "Inn"]


@pytest.fixture
def check(cli, write):
    def run(*more, flags=("--json",), game=GAME):
        Path("cards.csv").write_text(SHEET, encoding="utf-8")
        return cli("check", write(game, *more, players=1), "--jobs", "1", *flags)

    return run


def test_each_card_is_reported_at_its_row(check):
    run = check(flags=("--json", "--sarif", "out.sarif"))
    found = by_check(run.json["results"])["missing_effect"]
    assert (run.code, found["level"], found["source"], found["line"]) == (0, "warning", "cards.csv", 3)
    assert [each["rule"] for each in (found, *found["also"])] == MISSING
    rules = json.loads(Path("out.sarif").read_text(encoding="utf-8"))["runs"][0]["tool"]["driver"]["rules"]
    assert [(rule["id"], rule["defaultConfiguration"]["level"]) for rule in rules] == [
        ("missing_effect", "warning")
    ]
    block = found["help"].split("`")[-2]
    assert by_check(check(f"{block}\n    pass").json["results"])["missing_effect"]["status"] == "proved"


def test_a_long_list_is_cut_short(check):
    words = check(flags=()).words
    assert words.count("warning: missing_effect") == 3 and "The same goes for Hut and Inn." in words


def test_an_expect_covers_one_card_or_all_until_it_is_stale(check):
    run = check('expect missing_effect in "Old King": "Soon."', 'expect missing_effect in Penny: "Soon."')
    found = by_check(run.json["results"])["missing_effect"]
    assert [each["rule"] for each in (found, *found["also"]) if each["expected"]] == ["Old King"]
    assert (run.code, len(run.json["stale"])) == (1, 1)
    assert by_check(check('expect missing_effect: "Soon."').json["results"])["missing_effect"]["expected"]


def test_it_gives_way_to_a_claim(check):
    run = check("always missing_effect: size(spare) == 0")
    assert (run.code, by_check(run.json["results"])["missing_effect"]["level"]) == (1, "error")


def test_a_game_without_effects_has_no_such_check(check):
    game = "cards Card: Crown\ncard Crown:\n    pass\nplay:\n    win P1"
    assert "missing_effect" not in by_check(check(game=game).json["results"])
    assert check('expect missing_effect: "Soon."', game=game).code == 2
