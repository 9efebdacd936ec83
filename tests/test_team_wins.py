"""`explore` and `simulate` count wins by team."""

from fractions import Fraction
from pathlib import Path

import pytest

# One of three is the plotter, who wins on a 1.
PLOT = """
    enum Side: loyal, plotter, jester
    state side[Player]: Side hidden = loyal
    team p = side[p]
    play:
        roll villain in Player
        side[villain] = plotter
        roll face in 1..4
        win plotter if face == 1 else loyal
"""
# Plays of different lengths meet. P1 may change sides, and alone wins then; P3 has no team.
TURNCOAT = """
    state side[Player]: 0..9? = none
    team p = side[p]
    play:
        side[P1] = 5
        side[P2] = 5
        roll slow in bool
        if slow:
            roll nothing in 1..1
        P1 chooses:
            "Stay":
                win [P1, P2, P3]
            "Turn":
                side[P1] = 9
                win P1
            "Rest":
                tie
            "Slip":
                side[P1] += 5
                tie
"""


@pytest.mark.parametrize(
    ("game", "odds"),
    [(PLOT, {"loyal": "3/4", "plotter": "1/4"}), (TURNCOAT, {"5": "1/4", "9": "1/4", "none": "1/4"})],
)
def test_the_exact_odds_lie_in_both_bots_intervals(game, odds, cli, write):
    path = write(game, players=3)
    assert list(cli("explore", path, "--json").json["wins_by_team"].items()) == list(odds.items())
    for flags in (["--skill", "0"], ["--plays", "200", "--bot", "P3=search"]):
        shares = cli("simulate", path, "--json", "--jobs", "1", *flags).json["wins_by_team"]
        assert list(shares) == list(odds)
        for team, share in shares.items():
            assert abs(share["rate"] - Fraction(odds[team])) < share["high"] - share["low"] < 0.15


def test_teams_add_no_plays_and_no_results(cli, write):
    found = cli("explore", path := write(PLOT, players=3), "--json").json
    assert (found["plays"], sum(map(Fraction, found["odds"].values()))) == (12, 1)
    assert "Team plotter wins 25.0000% 1/4" in cli("explore", path).words


def test_a_gap_between_teams_is_not_put_down_to_the_turn_order(cli, write):
    game = "team p = p == P1\nplay:\n    P1 chooses n in 1..2\n    win false"
    words = cli("simulate", write(game, players=3), "--skill", "40", "--jobs", "1", "--csv", "out.csv").words
    assert "Team false wins 100.0%" in words and "Team true wins 0.0%" in words
    assert "which team they are on" in words and "matters" not in words and "Shared" not in words
    assert ",wins_by_team,false,10000," in Path("out.csv").read_text(encoding="utf-8")
