"""The prover finds these invariants by itself, and never proves the false claim that lies next to each."""

import pytest
from support import CASES, SPEC, rules

from rulecheck.budget import Budget
from rulecheck.checking.games import load_one
from rulecheck.goals import Ledger, goals_of
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.proofs.induction.prover import Prover
from rulecheck.proofs.induction.rounds import COUNTING, FIRST_LOOK, LEARNING, ROUNDS
from rulecheck.python.engine import Engine
from rulecheck.search.guided_search import GuidedSearch
from rulecheck.search.plays import Explorer

NO_CLOCK = float("inf")


def proved(path, *names, rounds=(FIRST_LOOK, LEARNING)):
    """Those of the named checks that induction proves. No search tells it which are false."""
    engine = Engine(lower(game := load_one(path), configure(game, {})))
    goals = goals_of(engine.machine)
    played = Ledger(goals)
    samples = GuidedSearch(engine, played, Explorer(engine, played)).sample(Budget(300, NO_CLOCK))
    ledger = Ledger([goal for goal in goals if goal.name in names])
    assert {goal.name for goal in ledger.goals} == set(names)
    prover = Prover(engine, ledger, samples)
    for plan in rounds:
        prover.attempt(plan, set(ledger.open), Budget(40_000, NO_CLOCK))
    return set(names) - {goal.name for goal in ledger.open}


@pytest.fixture
def game(tmp_path):
    def write(*parts, players=2):
        (tmp_path / "zodiac.csv").write_bytes((CASES / "proofs/zodiac.csv").read_bytes())
        (path := tmp_path / "game.rules").write_text(rules(*parts, players=players), encoding="utf-8")
        return path

    return write


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "claims"),
    [
        ("elemental", ["waves_carry_no_mountain", "mountains_never_change"]),
        ("elements", ["hands_within_limit", "nobody_holds_three_keys", "endless"]),
        ("orbit-master", ["houses_hold_their_own", "objects_belong_to_rivals"]),
    ],
)
def test_a_real_game_at_full_size(folder, claims):
    assert proved(SPEC / folder, *claims, rounds=ROUNDS) == set(claims)


@pytest.mark.slow
def test_a_zone_holds_no_more_cards_than_there_are_of_its_sort(game):
    path = game("""
        cards Card(house: 1..12, value: 1..12) from "zodiac.csv"
        zone deck of Card = all
        zone hand of Card
        zone home of Card
        play:
            while size(deck) > 0:
                draw from deck to hand as card
                if card.house == 3:
                    P1 chooses keeps in [true, false]
                    if keeps:
                        move card from hand to home
            win P1
        always at_most_eleven: size(home) <= 11
        always at_most_ten: size(home) <= 10
        always one_house: all(card.house == 3 for card in home)
    """)
    assert proved(path, "at_most_eleven", "at_most_ten", "one_house") == {"at_most_eleven", "one_house"}


@pytest.mark.slow
@pytest.mark.parametrize(("test", "holds"), [("card.house == p.seat", True), ("card.value == p.seat", False)])
def test_one_card_is_followed_through_two_zones(game, test, holds):
    path = game(
        f"""
        cards Card(house: 1..12, value: 1..12) from "zodiac.csv"
        zone deck of Card = all
        zone table of Card
        zone home[Player] of Card
        zone vault[Player] of Card
        play:
            while size(deck) > 0:
                roll p in Player
                draw from deck to table
                move [card for card in table where {test}] from table to vault[p]
                if size(vault[p]) > 0:
                    p chooses shown in vault[p]
                    move shown from vault[p] to home[p]
            win P1
        always own: all(card.house == p.seat for p in Player for card in home[p] + vault[p])
        """,
        players=5,
    )
    assert proved(path, "own") == ({"own"} if holds else set())


@pytest.mark.parametrize(("seats", "holds"), [("Player", True), ("others(P2)", False)])
def test_seats_that_have_picked_stay_filled(game, seats, holds):
    path = game(
        f"""
        state pick[Player]: 1..9? = none
        state total: 0..99 = 0
        play:
            for p in {seats}:
                p chooses number in 1..9
                pick[p] = number
            roll judged in Player
            total = pick[judged] + 1
            win P1
        """,
        players=6,
    )
    assert proved(path, "range") == ({"range"} if holds else set())


def test_seeds_that_are_sown_round_a_long_board_are_not_lost(game):
    path = game("""
        type Pit = 0..13
        state seeds[Pit]: 0..56 = 4
        play:
            repeat 99 times:
                P1 chooses start in Pit
                state at: Pit = start
                state left: 0..56 = seeds[start]
                seeds[start] = 0
                while left > 0:
                    at = (at + 1) mod 14
                    seeds[at] += 1
                    left -= 1
            win P1
        always all_there: sum(seeds[pit] for pit in Pit) == 56
        always spread: all(seeds[pit] < 40 for pit in Pit)
    """)
    assert proved(path, "all_there", "range", "spread") == {"all_there", "range"}


TRICKS = """
    cards Card(house: 1..12, value: 1..12) from "zodiac.csv"
    zone deck of Card = all
    zone hand[Player] of Card
    zone trick[Player] of Card
    zone taken[Player] of Card
    play:
        for p in Player:
            draw 44 from deck to hand[p]
        state leader: Player = P1
        repeat {tricks} times:
            leader chooses lead in hand[leader]
            move lead from hand[leader] to trick[leader]
            for p in others(leader):
                p chooses card in hand[p]
                move card from hand[p] to trick[p]
            roll taker in Player
            leader = taker
            move all from trick to taken[leader]
        win leader
    finally all_points: sum(card.value for card in taken) == sum(card.value for card in Card)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tricks", "holds"), [(43, {"stuck"}), (44, {"stuck", "all_points"}), (45, {"all_points"})]
)
def test_tricks_use_up_the_hands_and_share_out_the_points(game, tricks, holds):
    path = game(TRICKS.format(tricks=tricks), players=3)
    assert proved(path, "stuck", "all_points", rounds=[LEARNING, COUNTING]) == holds


@pytest.mark.parametrize(("fewest", "holds"), [(1, True), (0, False)])
def test_a_loop_that_skips_players_who_are_out_ends_if_one_is_left(game, fewest, holds):
    path = game(
        f"""
        state out[Player]: bool = false
        play:
            state mover: Player = P1
            repeat 99 times:
                mover chooses quits in [false, true]
                out[mover] = quits and count(p for p in Player where not out[p]) > {fewest}
                mover = next(mover)
                while out[mover]:
                    mover = next(mover)
            win mover
        """,
        players=4,
    )
    assert proved(path, "runaway") == ({"runaway"} if holds else set())


@pytest.mark.parametrize(("dealt", "holds"), [(7, True), (4, False)])
def test_a_players_own_deck_never_runs_short(game, dealt, holds):
    path = game(f"""
        cards Card(house: 1..12, value: 1..12) from "zodiac.csv"
        zone market of Card = all
        zone deck[Player] of Card
        zone hand[Player] of Card
        zone discards[Player] of Card
        play:
            for p in Player:
                draw {dealt} from market to deck[p]
            repeat 30 times:
                for p in Player:
                    while size(hand[p]) < 5:
                        if size(deck[p]) == 0:
                            move all from discards[p] to deck[p]
                        draw from deck[p] to hand[p]
                    p chooses bought in market else "Nothing"
                    if bought != none:
                        move bought from market to discards[p]
                    move all from hand[p] to discards[p]
            win P1
    """)
    assert proved(path, "shortage") == ({"shortage"} if holds else set())


@pytest.mark.slow
def test_what_defeats_the_first_of_many_configurations_is_still_tried_in_the_rest(cli, write):
    path = write(
        """
        option stride: 1..9 = 7
        state dial: 0..99999 = 1
        play:
            repeat 500 times:
                P1 chooses turns in 1..50
                dial = (dial + stride * turns) mod 70000
            win P1
        always quiet: dial != 50 + (4950 if stride == 7 else 0)
        """,
        players=1,
    )
    results = cli("check", path, "--effort", "0.1", "--json").json["results"]
    quiet = {result["config"]["stride"]: result for result in results if result["check"] == "quiet"}
    assert [quiet[stride]["status"] for stride in (7, 1, 2)] == ["unknown", "violated", "unknown"]
    assert all("no invariant" in quiet[stride]["evidence"]["reason"] for stride in (7, 2))
