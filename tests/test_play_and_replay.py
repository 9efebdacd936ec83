"""`rulecheck play` with piped input, and `rulecheck replay`."""

import json
from pathlib import Path

import pytest
from support import CASES, picks_of

TIC_TAC_TOE = CASES / "classics" / "tic_tac_toe.rules"
POKER = CASES / "classics" / "kuhn_poker.rules"
BOTS = ("--bot", "P1", "--bot", "P2")
PURSE = """
    state gold[Player]: 0..3 = 0
    score p = gold[p] * 10
    play:
        for p in Player:
            p chooses amount in 2..4
            gold[p] = amount
        win best(p for p in Player by score(p))
    possible both_rich: gold[P1] + gold[P2] == 6
"""


def saved(name="play.json"):
    return json.loads(Path(name).read_text(encoding="utf-8"))


def test_a_play_is_typed_saved_and_replayed(cli):
    run = cli("play", TIC_TAC_TOE, "--save", "play.json", typed="a1\nB1\nb1\na2\n1\na3\n")
    assert run.code == 0
    assert run.out.count("That is not an option.") == 1
    assert "a b c 3 P1 . . 2 P1 . . 1 P1 P2 P2 Won by P1." in run.words
    assert picks_of(saved()) == ["a1", "b1", "a2", "c1", "a3"]
    report = cli("replay", "play.json", "--json").json
    assert (report["violated"], report["steps"], report["result"]) == ([], 5, "P1")


@pytest.mark.parametrize("typed", ["b2\nquit\na1\n", "b2\n"], ids=["quit", "end of input"])
def test_an_unfinished_play_is_saved(typed, cli):
    run = cli("play", TIC_TAC_TOE, "--save", "play.json", typed=typed)
    assert (run.code, picks_of(saved())) == (0, ["b2"])
    assert "The game is not over: P2 is to pick." in run.out


def test_a_typed_number_is_the_number_itself_when_options_are_numbers(cli, write):
    run = cli("play", write(PURSE), typed="2\n3\n")
    assert run.words.endswith("Won by P2. Scores: P1 20, P2 30.")


def test_a_collection_is_typed_in_any_order(cli, write):
    game = write("enum Gem: ruby, pearl, jet\nplay:\n    P1 chooses pair in subsets(Gem, 2..2)\n    tie")
    cli("play", game, "--save", "play.json", typed="jet, ruby\n")
    assert picks_of(saved()) == [["ruby", "jet"]]


def test_a_fault_in_play_exits_with_1(cli, write):
    run = cli("play", write(PURSE), typed="4\n")
    assert run.code == 1
    assert "`gold[p]` would be 4, but it must be in 0..3." in run.out


def test_a_seed_repeats_the_bots(cli):
    plays = [cli("play", TIC_TAC_TOE, *BOTS, "--seed", seed).out for seed in (1, 1, 2)]
    assert plays[0] == plays[1] != plays[2]
    assert plays[0].endswith(("Won by P1.\n", "Won by P2.\n", "The game is a tie.\n"))


def test_bots_stop_at_the_step_limit(cli):
    cli("play", TIC_TAC_TOE, *BOTS, "--max-steps", 3, "--save", "play.json")
    assert [move["by"] for move in saved()["trace"]] == ["P1", "P2", "P1"]


def test_a_bots_card_is_never_shown(cli):
    run = cli("play", POKER, "--bot", "P2", "--seed", 1, "--save", "play.json", typed="quit\n")
    own, other = picks_of(saved())
    assert (own in run.out, other in run.out, "Hand the screen" in run.out) == (True, False, False)


def test_the_screen_is_handed_over_before_each_players_secrets(cli):
    run = cli("play", POKER, "--seed", 1, "--save", "play.json", typed="\nbet\n\nfold\n")
    cards = picks_of(saved())[:2]
    screens = run.out.split("Hand the screen to ")
    assert [screen[:2] for screen in screens[1:]] == ["P1", "P2"]
    assert [[card for card in cards if card in screen] for screen in screens] == [[], cards[:1], cards[1:]]
    assert "Won by P1." in screens[-1]


def test_replay_tells_each_move_and_what_it_changed(cli, write):
    cli("play", write(PURSE), "--save", "play.json", typed="3\n3\n")
    run = cli("replay", "play.json")
    assert run.code == 0
    assert [line.strip() for line in run.out.splitlines() if line] == [
        "Test: 2 players",
        "1. P1 chooses 3 as amount (line 7)",
        "gold[P1] = 3",
        "2. P2 chooses 3 as amount (line 7)",
        "gold[P2] = 3",
        "`both_rich` is true after step 2.",
        "Won by P1 and P2.",
        "Scores: P1 30, P2 30.",
    ]
    assert cli("replay", "play.json", "--step", typed="\n") == run


def test_a_trace_outlives_a_mend_to_the_rules(cli, write):
    cli("check", write(PURSE), "--traces", "found")
    assert cli("replay", "found/game-range.json").code == 1
    write(PURSE.replace("0..3", "0..4").replace("2..4", "[4, 3, 2]"), name="mended.rules")
    run = cli("replay", "found/game-range.json", "--rules", "mended.rules", "--json")
    assert (run.code, run.json["violated"], run.json["steps"]) == (0, [], 1)


def test_a_trace_finds_its_game_from_another_folder(cli, write, monkeypatch):
    cli("check", write(PURSE))
    monkeypatch.chdir(".rulecheck/traces")
    assert cli("replay", "game-range.json", "--json").json["violated"] == ["range"]
