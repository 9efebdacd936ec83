"""What `check` says when it can neither prove a claim nor break it."""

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
