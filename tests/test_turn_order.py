"""Wins by turn order and lengths in turns, in `simulate`."""

import csv
from collections import Counter
from math import sqrt
from pathlib import Path

import pytest
from support import SPEC

from rulecheck.checking.games import load_games
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.playtest.matches import Match
from rulecheck.playtest.play_loop import make_plays
from rulecheck.playtest.turn_order import TurnOrders
from rulecheck.report.edges import ordinal

BOTS = pytest.mark.parametrize("bots", [[], ["--bot", "P2=search", "--rounds", 1]], ids=["random", "search"])
GRAB = """
    rule turn(p: Player):
        p chooses:
            "Grab":
                win p
            "Wait":
                pass
    play:
        roll starter in Player
        repeat:
            for p in seats(starter):
                turn(p)
"""
# Play ends after `last` turns, with `mover` next to go.
CUT_SHORT = """
    rule turn(p: Player):
        p chooses k in 1..2
    play:
        roll starter in Player
        roll last in {lasts}
        state mover: Player = starter
        repeat last times:
            turn(mover)
            mover = {onward}(mover)
        win {winner}
"""


def counts(report):
    return [share["count"] for share in report["wins_by_order"]]


@pytest.fixture
def simulate(cli, write):
    def run(text, *flags, players=2, plays=200):
        game = write(text, players=players)
        return cli("simulate", game, "--plays", plays, "--skill", 0, "--json", *flags).json

    return run


def test_a_random_starter_hides_nothing(simulate, cli):
    found = simulate(GRAB, players=3, plays=20_000)
    for share, wanted in zip(found["wins_by_order"], (4 / 7, 2 / 7, 1 / 7), strict=True):
        assert share["rate"] == pytest.approx(wanted, abs=4 * sqrt(0.25 / 20_000))
    assert found["order_by"] == "turn" and found["turns"]["mean"] == pytest.approx(2, abs=0.05)
    assert found["edges"]["order"] == {"verdict": "edge", "ahead": 0, "behind": 2}
    assert found["edges"]["seats"]["verdict"] == "no_edge"
    words = cli("simulate", "game.rules", "--rounds", 2, "--csv", "report.csv").words
    assert words.index("1st player wins") < words.index("P1 wins") < words.index("Turns in a play")
    assert "Turn order matters: the 1st player wins more often than the" in words
    assert "first asked" not in words
    measures = {tuple(row[1:3]) for row in csv.reader(Path("report.csv").read_text().splitlines())}
    assert {("wins_by_order", "3rd"), ("turns", "1"), ("wins", "P3")} <= measures


@BOTS
@pytest.mark.parametrize("onward", ["next", "previous"])
def test_seats_that_get_no_turn_follow_on_in_the_direction_of_play(onward, bots, simulate):
    text = CUT_SHORT.format(lasts="1..3", onward=onward, winner=f"{onward}(mover)")
    found = simulate(text, *bots, players=6)
    turns = found["turns"]["counts"]
    assert counts(found) == [0, 0, turns["1"], turns["2"], turns["3"], 0]


@BOTS
def test_each_play_may_go_its_own_way(bots, simulate):
    text = """
        rule turn(p: Player):
            p chooses k in 1..2
        play:
            roll first in Player
            roll second in [next(first), previous(first)]
            turn(first)
            turn(second)
            win next(second) if second == next(first) else previous(second)
    """
    assert counts(simulate(text, *bots, players=5)) == [0, 0, 200, 0, 0]


def test_the_order_follows_a_change_of_direction():
    orders = TurnOrders()
    orders.add([0, 1, 4], (3,), players=5)
    assert orders.winning_places(5) == {(3,): 1}


@BOTS
def test_a_play_without_a_turn_takes_the_usual_order(bots, simulate, cli):
    text = """
        rule turn(p: Player):
            p chooses k in 1..2
        play:
            roll turns in [0, 2]
            if turns > 0:
                turn(P3)
                turn(P2)
            win P2
    """
    found = simulate(text, *bots, players=4)
    assert counts(found) == [0, 200, 0, 0] and 70 < found["unbegun"]["count"] < 130
    assert found["unbegun"]["count"] == found["turns"]["counts"]["0"]
    assert (
        "plays nobody took a turn, and the usual order" in cli("simulate", "game.rules", "--skill", 0).words
    )


@BOTS
def test_every_ending_counts_its_turns_and_only_wins_count_as_wins(bots, simulate):
    text = """
        state points: 0..1 = 0
        rule turn(p: Player):
            roll k in 1..2
        play:
            roll first in Player
            roll ending in 1..5
            repeat ending times:
                turn(first)
            if ending == 1:
                tie
            if ending == 2:
                win [first, previous(first)]
            if ending == 3:
                points += ending
            if ending == 4:
                lose
            repeat:
                turn(next(first))
    """
    found = simulate(text, *bots, "--max-steps", 10, players=3)
    ties, shared, faults, losses, unfinished = (
        found[key]["count"] for key in ("ties", "shared", "faults", "losses", "unfinished")
    )
    assert found["turns"]["counts"] == {"1": ties, "2": shared, "3": faults, "4": losses, "9": unfinished}
    assert counts(found) == [shared, 0, shared] and found["wins_by_order"][0]["rate"] == shared / 200


@BOTS
def test_turns_decide_and_not_who_is_asked(bots, simulate):
    text = """
        rule turn(p: Player):
            next(p) chooses k in 1..2
        play:
            P1 chooses first in Player
            turn(first)
            win first
    """
    assert counts(simulate(text, *bots, players=3)) == [200, 0, 0]


@BOTS
def test_without_turns_the_order_is_that_of_asking(bots, simulate, cli):
    text = """
        play:
            roll a in Player
            a chooses b in Player where b != a
            b chooses k in 1..2
            win b
    """
    found = simulate(text, *bots, players=4)
    assert (counts(found), found["order_by"], found["turns"]) == ([0, 200, 0, 0], "asking", None)
    words = cli("simulate", "game.rules", "--skill", 0).words
    assert "the seats are first asked" in words and "Turns in a play" not in words


def test_a_simultaneous_game_goes_by_its_seats(simulate):
    text = """
        state bid[Player]: 0..2 = 0
        play:
            together for p in Player:
                p secretly chooses amount in 0..2
                bid[p] = amount
            win best(p for p in Player by bid[p])
    """
    found = simulate(text, players=3)
    assert found["order_is_seating"] and found["wins_by_order"] == list(found["wins"].values())


def test_one_player_and_several_side_by_side(cli, write):
    flags = [write(GRAB, players="1..4"), "--compare", "players", "--plays", 50, "--skill", 0]
    reports = cli("simulate", *flags, "--json").json["reports"]
    assert [(len(counts(report)), sum(counts(report))) for report in reports] == [
        (n, 50) for n in range(1, 5)
    ]
    assert reports[0]["edges"]["order"] is None
    assert "players = 1: The bot won 100.0% of its plays." in cli("simulate", *flags).words


def test_more_orders_than_the_engine_holds_at_once(simulate):
    text = """
        state waits[Player]: bool = true
        state last: Player = P1
        rule turn(p: Player):
            waits[p] = false
            last = p
        play:
            repeat players times:
                roll p in Player where waits[p]
                turn(p)
            win last
    """
    assert counts(simulate(text, "--jobs", 1, players=58, plays=6_000)) == [0] * 57 + [6_000]


def test_the_figures_do_not_depend_on_how_the_plays_are_shared_out(simulate):
    text = CUT_SHORT.format(lasts="[0, 1, 1, 1, 2]", onward="previous", winner="mover")
    one, three = (simulate(text, "--jobs", jobs, players=4, plays=900) | {"seconds": 0} for jobs in (1, 3))
    assert one == three


@pytest.mark.parametrize("name", ["elemasters", "elemental", "elements", "orbit-master", "planet-masters"])
def test_each_of_the_five_games_goes_round_the_table(name):
    (game,) = load_games([SPEC / name])
    machine = lower(game, configure(game, {"players": 3}))
    *_, tally = make_plays(machine, Match(20, 0, 2_000), range(20))
    assert tally.turns.total() == 20 and min(tally.turns) >= 2
    assert tally.orders.directions == Counter({1: 20})


def test_ordinals():
    numbers = (1, 2, 3, 4, 11, 12, 13, 21, 22, 53)
    assert " ".join(ordinal(n - 1) for n in numbers) == "1st 2nd 3rd 4th 11th 12th 13th 21st 22nd 53rd"
