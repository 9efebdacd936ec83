"""What `check` says when it can neither prove a claim nor break it."""

import re

import pytest
from support import by_check

# `dial mod 7` stays 1, so the dial never shows 5000. The prover does not guess facts about remainders.
DIAL = """
    state dial: 0..99999 = 1
    state rung: bool = false
    play:
        repeat 500 times:
            P1 chooses turns in 1..50
            rung = dial == 5000 and turns == 7
            dial = (dial + 7 * turns) mod 70000
        win P1
    always quiet: not rung
"""


@pytest.mark.slow
def test_an_unknown_shows_the_step_that_would_break_it(cli, write):
    game = write(DIAL, players=1)
    run = cli("check", game, "--effort", "0.1")
    assert run.code == 0
    assert (
        "unknown: quiet No invariant was found that rules it out for the step "
        "from the choice at game.rules:7. "
        "It would break from a position like this one, which no play is known to reach: "
        "dial = 5000, the pick = 7 Tried"
    ) in run.words
    quiet = by_check(cli("check", game, "--effort", "0.1", "--json").json["results"])["quiet"]
    assert (quiet["status"], quiet["method"], quiet["trace"]) == ("unknown", None, [])
    assert quiet["evidence"]["values"] == {"dial": "5000", "the pick": "7"}


@pytest.mark.slow
def test_the_always_that_it_asks_for_completes_the_proof(cli, write):
    game = write(DIAL, "always notched: dial mod 7 == 1", players=1)
    quiet = by_check(cli("check", game, "--json").json["results"])["quiet"]
    assert (quiet["status"], quiet["method"]) == ("proved", "induction")


@pytest.mark.parametrize("effort", ["0", "1001", "much"])
def test_an_effort_out_of_range_is_refused(effort, cli, write):
    assert cli("check", write(DIAL), "--effort", effort).code == 2


# Three sales bring at most 4 + 3 + 2, since the price falls. Going by the laps alone, they bring 12.
SALES = """
    state gold: 0..{most} = 0
    state price: 1..4 = 4
    state noise: 0..99999 = 0
    play:
        repeat 40 times:
            price = 4
            repeat 3 times:
                P1 chooses haggling in 0..99
                noise = (noise * 100 + haggling) mod 99991
                gold += price * price / 4
                price = max(1, price - 1)
        win P1
"""


def evidence(cli, game, check):
    return by_check(cli("check", game, "--effort", "0.3", "--json").json["results"])[check].get("evidence")


@pytest.mark.slow
def test_the_wider_range_that_it_offers_is_then_proved(cli, write):
    found = evidence(cli, write(SALES.format(most=280), players=1), "range")
    assert found["reason"] == "no invariant was found that keeps `gold` within 0..280 at game.rules:12"
    assert "<laps left at line 7>" in found["values"] and "noise" not in found["values"]
    most = re.search(r"`gold` needs the range 0\.\.(\d+)\.", found["help"])[1]
    assert not evidence(cli, write(SALES.format(most=most), players=1), "range")


@pytest.mark.slow
def test_it_says_when_one_unknown_claim_is_all_that_another_needs(cli, write):
    game = write(DIAL, "always never_5000: dial != 5000", players=1)
    assert "follows from `never_5000`" in evidence(cli, game, "quiet")["help"]
    found = evidence(cli, game, "never_5000")
    dial, turns = int(found["values"]["dial"]), int(found["values"]["the pick"])
    assert dial != 5000 and (dial + 7 * turns) % 70000 == 5000


ODD = """
    state dial: 0..99999 = 1
    state odd: bool = true
    play:
        repeat 500 times:
            P1 chooses turns in 1..50 where odd
            odd = dial != 5000
            dial = (dial + 7 * turns) mod 70000
        win P1
"""


@pytest.mark.slow
def test_the_line_that_it_offers_leaves_only_that_line_to_prove(cli, write):
    line = re.match(r"add `(always .*?)`", evidence(cli, write(ODD, players=1), "stuck")["help"])[1]
    assert line == "always no_stuck_play: odd"
    assert "follows from `no_stuck_play`" in evidence(cli, write(ODD, line, players=1), "stuck")["help"]


# A second Snake or Spider ends it, so there are at most 17 draws. No bound on the deck alone survives a draw.
SNAKES = """
    cards Card(is_hazard: bool):
        Gem * 14: false
        Snake * 9: true
        Spider * 9: true
    zone deck of Card hidden = all
    zone path of Card
    state noise: 0..99999 = 0
    play:
        repeat:
            draw from deck to path as card
            if card.is_hazard and count(c for c in path where c == card) == 2:
                break
            P1 chooses step in 0..99
            noise = (noise * 100 + step) mod 99991
        win P1
"""


@pytest.mark.slow
def test_it_offers_no_bound_that_would_only_call_for_the_next(cli, write):
    found = evidence(cli, write(SNAKES, players=1), "shortage")
    assert not re.search(r"\d+ <= size\(deck\)", found.get("help", ""))
