"""Copies, effects and their findings in `play`, `replay`, `check` and the API."""

import json
from pathlib import Path

import pytest
from support import after, by_check, start

FIELD = """
    cards Card:
        Ghoul * 4
        "Old King" * 4
    zone field[Player] of Card holds 3 = [Ghoul, "Old King"] with damage: 0..2 = 0, ready: bool = true
    event dawn
    card Ghoul, "Old King":
        on dawn while in field[P2]:
            this.damage += 1
    play:
        P1 chooses target in field
        target.damage += 2
        target.ready = false
        trigger dawn() ordered by P1
        win P1
"""
TRAPS = """
    cards Card: Pit, Net
    zone traps[Player] of Card holds 2 seen by owner with age: 0..3 = 0
    zone deck of Card hidden = all
    play:
        draw from deck to traps[P1] as trap
        trap.age = 2
        P2 chooses n in 1..2
        reveal traps[P1]
        P2 chooses m in 1..2
        win P1
"""


def played(cli, write, typed):
    run = cli("play", write(FIELD), "--save", "saved.json", typed=typed)
    return run, [move["pick"] for move in json.loads(Path("saved.json").read_text(encoding="utf-8"))["trace"]]


@pytest.mark.parametrize("typed", ["Old King (P1, 2)", "old king p1 2", "2", "king p1", "p1 2", "P1 King"])
def test_a_copy_may_be_typed_loosely(typed, cli, write):
    assert played(cli, write, f"{typed}\n")[1] == ["Old King (P1, 2)"]


def test_a_name_that_fits_two_copies_is_asked_again(cli, write):
    run, picks = played(cli, write, "ghoul\n7\n")
    assert picks == [] and "That could be Ghoul (P1, 1) or Ghoul (P2, 1)." in run.words


def test_the_order_of_a_copys_numbers_counts(cli, write):
    game = """
        cards Card:
            Ghoul * 4
        zone lane[1..2] of Card holds 2 = [Ghoul, Ghoul] with hit: bool = false
        play:
            P1 chooses u in lane
            win P1
    """
    for copy in ("Ghoul (1, 2)", "Ghoul (2, 1)"):
        assert f"P1 chooses {copy} as u" in cli("play", write(game), typed=f"{copy}\n").words


def test_a_play_shows_each_copy_and_replays(cli, write):
    run, picks = played(cli, write, "ghoul p1\nking\n")
    assert picks == ["Ghoul (P1, 1)", "Old King (P2, 2)"]
    assert "Ghoul (P1, 1): damage 2 Old King (P1, 2): ready" in run.words and "field.card" not in run.out
    words = cli("replay", "saved.json").words
    assert "field[P1, 1] = Ghoul with damage 2, not ready" in words and "Won by P1." in words


def test_a_finding_in_an_effect_names_the_card_and_the_copy(cli, write, replay):
    path = write(FIELD, 'expect range in "Old King": "He is frail."')
    run = cli("check", path, "--json", "--jobs", "1", "--sarif", "out.sarif", "--junit", "out.xml")
    found = by_check(run.json["results"])["range"]
    assert [(f["rule"], f["expected"]) for f in (found, *found["also"])] == [
        ("Ghoul", False),
        ("Old King", True),
    ]
    assert found["values"]["field[P2, 1]"] == "Ghoul with damage 2"
    assert replay(found)["violated"] == ["range"]
    assert ", in Ghoul" in Path("out.xml").read_text(encoding="utf-8")
    results = json.loads(Path("out.sarif").read_text(encoding="utf-8"))["runs"][0]["results"]
    flows = [r["codeFlows"][0]["threadFlows"][0]["locations"] for r in results if r["ruleId"] == "range"]
    assert [len(flow) for flow in flows] == [2, 2]


def test_a_dead_effect_belongs_to_every_card_of_its_block(cli, write):
    game = """
        cards Card: Ace, King
        event played(n: 1..2)
        card Ace, King:
            on played(n):
                if n > 2:
                    lose
        play:
            P1 chooses c in Card, n in 1..2
            trigger played(n) on c
            win [P1, P2]
        expect dead_rule in King: "Kept for a larger die."
    """
    run = cli("check", write(game), "--json", "--jobs", "1")
    assert (run.code, run.json["stale"], by_check(run.json["results"])["dead_rule"]["expected"]) == (
        0,
        [],
        True,
    )


def test_hidden_copies_keep_their_keys_and_are_revealed_in_one_sentence():
    position = after(start(TRAPS), "Net")
    assert (position.state["traps.card[P1, 1]"], position.state["traps.age[P1, 1]"]) == ("Net", 2)
    assert position.view("P2").state["traps.card[P1, 1]"] == "?"
    assert position.apply(1).view("P2").story[2:] == [
        "revealed: traps[P1] = [Net]",
        "revealed in traps: Net (P1, 1): age 2",
    ]
