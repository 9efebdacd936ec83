"""The `leak` check: does the way that play goes give away something hidden?"""

from math import inf

import pytest
from support import CASES, TESTS, by_check, picks_of

from rulecheck.budget import Budget
from rulecheck.checking.costs import Meter
from rulecheck.checking.leaking import LeakCheck
from rulecheck.goals import LEAK, Ledger
from rulecheck.knowledge.leaks import LeakSearch
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.meaning.load import load_game
from rulecheck.python.engine import Engine

TABLE = """
    cards Card: Ace, Queen, King
    zone deck of Card hidden = all
    zone hand[Player] of Card seen by owner
    zone table of Card
    zone aside of Card
    state bid[Player]: 0..2 = 0
"""
DEAL = "draw from deck to hand[P1]"
ASK_IF_ACE = "if Ace in hand[P1]:;     P1 chooses k in 1..2"
LEAKS = {
    "whether a player is asked": f"{DEAL}; {ASK_IF_ACE}",
    "which player is asked": f"{DEAL}; let p = P1 if Ace in hand[P1] else P2; p chooses k in 1..2",
    "options that depend on another's hand": f"{DEAL}; P2 chooses guess in Card where guess not in hand[P1]",
    "options that depend on the deck": f"{DEAL}; P2 chooses k in 1..2 where k == 1 or Ace in deck",
    "a secret pick": "P1 secretly chooses k in 1..2; P2 chooses m in 1..k",
    "a secret pass that steers play": (
        'P1 secretly chooses k in 1..2 else "Pass":;     P2 chooses m in 1..2; P1 chooses n in 1..2'
    ),
    "a simultaneous pick": "together for p in Player:;     p chooses k in bid[P1]..2;     bid[p] = k",
    "a reveal to the wrong player": f"{DEAL}; reveal hand[P1] to P1; {ASK_IF_ACE}",
    "a reveal of too little": f"{DEAL}; reveal King in hand[P1]; {ASK_IF_ACE}",
}
SAFE = {
    "nothing hidden": "roll k in 1..2; if k == 1:;     P1 chooses m in 1..2",
    "one's own hand": f"{DEAL}; P1 chooses card in hand[P1]",
    "the size of a hand": f"{DEAL}; P2 chooses k in 0..size(hand[P1])",
    "a revealed hand": f"{DEAL}; reveal hand[P1]; {ASK_IF_ACE}",
    "a revealed fact": f"{DEAL}; reveal Ace in hand[P1]; {ASK_IF_ACE}",
    "a hand shown to one": f"{DEAL}; reveal hand[P1] to P2; P2 chooses c in Card where c not in hand[P1]",
    "the last hidden zone": f"{DEAL}; move all from deck to hand[P2]; {ASK_IF_ACE}",
    "a secret branch inside together": (
        "together for p in Player:;     p secretly chooses k in 0..1;     if k == 1:; "
        "        p secretly chooses m in 1..2"
    ),
    "one question from two lines": f"{DEAL}; {ASK_IF_ACE}; else:;     P1 chooses k in 1..2",
    "simultaneous picks, afterwards": (
        "together for p in Player:;     p chooses k in 0..2;     bid[p] = k; P2 chooses m in 0..bid[P1]"
    ),
}
LAID = f"{DEAL}; P1 chooses card in hand[P1]"
FOLLOW = "P2 chooses k in 1..2 where k == 1 or card == Ace"
LEAKS |= {
    "a card passed face down": f"{LAID}; move card from hand[P1] to deck; {FOLLOW}",
    "a card laid too late": f"{LAID}; {FOLLOW}; move card from hand[P1] to table",
    "a face-up card that is put back": (
        "move all from deck to table; P1 secretly chooses card in table; "
        f"move card from table to aside; move card from aside to table; {FOLLOW}"
    ),
    "another question": (
        f"{DEAL}; if Ace in hand[P1]:;     P2 chooses k in 1..2; else:;     P2 chooses m in 1..2"
    ),
    "a secret branch that rejoins": (
        f"{DEAL}; state k: 1..2 = 1; if Ace in hand[P1]:;     k = 2;     roll a in 1..2; "
        "else:;     roll b in 1..2; P2 chooses m in 1..k"
    ),
    "a face-up card that is moved and counted": (
        "move all from deck to table; P1 secretly chooses card in table; move card from table to aside; "
        "let is_ace = Ace in aside; move all from aside to table; P2 chooses k in 1..2 where k == 1 or is_ace"
    ),
    "plays of different lengths": (
        "together for p in Player:;     p secretly chooses k in bid[P1]..1;     bid[p] = k; "
        "    repeat k times:;         p secretly chooses m in 1..2"
    ),
    "a card shown to its holder": f"{LAID}; reveal card to P1; {FOLLOW}",
}


@pytest.fixture
def game(write):
    def write_game(lines):
        body = "".join(f"    {line}\n" for line in lines.split("; "))
        return write(TABLE, f"play:\n{body}    win Player")

    return write_game


@pytest.mark.parametrize("lines", LEAKS.values(), ids=LEAKS)
def test_a_leak_is_a_warning_with_two_plays_that_replay(lines, game, cli, replay):
    run = cli("check", game(lines), "--json")
    leak = by_check(run.json["results"])["leak"]
    assert (run.code, leak["status"], leak["level"]) == (0, "violated", "warning")
    assert leak["trace"] != leak["twin"]
    assert replay(leak)["violated"] == ["leak"]


@pytest.mark.parametrize("lines", SAFE.values(), ids=SAFE)
def test_no_leak_is_proved(lines, game, cli):
    assert by_check(cli("check", game(lines), "--json").json["results"])["leak"]["status"] == "proved"


@pytest.mark.parametrize("showing", ["move card from hand[P1] to table", "reveal card"])
def test_a_pick_that_is_shown_at_once_needs_no_search(showing, game, cli):
    leak = by_check(cli("check", game(f"{LAID}; {showing}; {FOLLOW}"), "--json").json["results"])["leak"]
    assert (leak["status"], leak["method"]) == ("proved", "static")


def test_the_two_plays_differ_in_the_secret(game, cli):
    leak = by_check(cli("check", game(f"{DEAL}; {ASK_IF_ACE}"), "--json").json["results"])["leak"]
    cards = picks_of(leak) + [move["pick"] for move in leak["twin"]]
    assert sorted(cards) in (["Ace", "King"], ["Ace", "Queen"])


def test_replay_does_not_take_a_leak_on_trust(game, cli, replay):
    leak = by_check(cli("check", game(f"{DEAL}; {ASK_IF_ACE}"), "--json").json["results"])["leak"]
    assert replay(leak | {"twin": leak["trace"]})["violated"] == []
    game(f"{DEAL}; reveal hand[P1]; {ASK_IF_ACE}")
    assert replay(leak)["violated"] == []


def test_the_report_tells_both_plays(game, cli):
    words = cli("check", game(f"{DEAL}; {ASK_IF_ACE}")).words
    assert "warning: leak" in words
    assert "The play that looks the same, which first differs at step 1:" in words
    assert cli("replay", ".rulecheck/traces/game-leak.json", "--json").json["violated"] == ["leak"]


RESPONSE = 'if Ace in hand[P1]:;     P1 chooses:;         "Allow":;             pass'


def test_a_question_that_only_the_holder_of_a_card_is_asked_is_a_leak(game, cli, replay):
    lines = f"{DEAL}; {RESPONSE}; bid[P2] = 1; P2 chooses k in 1..2"
    leak = by_check(cli("check", game(lines), "--json").json["results"])["leak"]
    assert (leak["status"], picks_of(leak)) == ("violated", ["Ace"])
    assert replay(leak)["violated"] == ["leak"]


def settled(path):
    """The check by itself, in a game that is too large to search."""
    game = load_game(path)
    engine = Engine(lower(game, configure(game, {})))
    ledger = Ledger([LEAK])
    LeakCheck(game, engine, ledger, Meter(), 1).settle(is_listed=False)
    return engine, ledger


def test_a_response_from_a_hidden_hand_is_found_in_a_large_game_and_shortened():
    engine, ledger = settled(CASES / "modern/duel/duel.rules")
    seen = ledger.seen[LEAK]
    # Seven cards are dealt, P1 ends a turn with mana to spare, and P2 draws and plays a card.
    assert len(seen.picks) == len(seen.twin) == 11
    assert LeakSearch(engine, Budget(inf, inf)).confirm(seen.picks, seen.twin).seat == 1


@pytest.mark.parametrize(
    "path",
    [
        "spec/orbit-master/orbit-master",
        "examples/classics/hearts/hearts",
        "examples/modern/tramways/tramways",
    ],
)
def test_a_large_game_with_hidden_hands_is_proved_without_a_search(path):
    assert settled(TESTS.parent / f"{path}.rules")[1].never == {LEAK: "static"}


@pytest.mark.slow
def test_an_unknown_names_the_line_and_the_secret(write, cli):
    # There are only four of each, but the proof does not count cards.
    path = write(
        """
        cards Card: A * 4, B * 4, C * 4, D * 4, E * 4, F * 4, G * 4, H * 4
        zone deck of Card hidden = all
        zone hand[Player] of Card seen by owner
        play:
            draw 12 from deck to hand[P1]
            if count(c for c in hand[P1] where c == A) + count(c for c in deck where c == A) == 5:
                P1 chooses k in 1..2
            win Player
        """
    )
    words = cli("check", path, "--effort", 0.1).words
    assert "Whether play comes to line 9 may depend on `hand`, which P2 may not have seen" in words
    assert "by way of the branch at line 8" in words
    assert "up to 0 steps" not in words
