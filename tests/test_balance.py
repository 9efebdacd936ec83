"""What `simulate` says of cards, roles, measures, leads and strategies, where the truth is known."""

import tomllib
from collections import Counter
from pathlib import Path

import pytest
from support import CASES

import rulecheck
from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.playtest import effects
from rulecheck.playtest.balance import figures
from rulecheck.playtest.differences import differences
from rulecheck.playtest.matches import Bot, Match, Tally
from rulecheck.playtest.play_loop import PlayLoop
from rulecheck.playtest.significance import rate, trend_test

(TROPHY,) = tomllib.loads((CASES / "balance/expected.toml").read_text(encoding="utf-8"))["simulate"]
LOTTERY = """
    cards Ticket(odds: 0..10):
        Gold: 9
        Silver: 5
        Lead: 1
    zone booth of Ticket = all
    state drawn: 0..10 = 0
    measure is_low: drawn <= 3
    measure number: drawn
    play:
        P1 chooses ticket in booth
        roll number in 1..10
        drawn = number
        win P1 if number <= ticket.odds else P2
"""
# Whoever takes the last stone wins. From a multiple of three the second player can, but random play hides it.
STONES = """
    option pile: 4..6 = 6
    state left: 0..6 = pile
    rule turn(p: Player):
        p chooses n in 1..min(2, left)
        left -= n
        if left == 0:
            win p
    play:
        repeat:
            for p in Player:
                turn(p)
"""
HIGHEST = """
    state bid[Player]: 0..9 = 0
    rule turn(p: Player):
        p chooses n in 0..9
        bid[p] = n
    strategy greedy:
        in turn: prefer n by n
    strategy meek:
        in turn: prefer 0
    play:
        for p in Player:
            turn(p)
        win best(p for p in Player by bid[p])
"""


def by_name(rows):
    return {row["name"]: row for row in rows}


@pytest.mark.slow
def test_a_card_that_only_the_leader_may_take_gets_no_credit_for_the_lead(cli):
    found = cli("simulate", CASES / "balance" / TROPHY["file"], *TROPHY["args"].split(), "--json").json
    cards = by_name(found["cards"])
    assert found["cards"][0]["name"] == TROPHY["strongest"] and found["cards_by"] == "random"
    assert cards["Trophy"]["effect"] < 0.01 and found["skilled"] is None


def test_a_cards_effect_is_its_chance_less_that_of_the_others(cli, write):
    run = cli("simulate", write(LOTTERY), "--plays", 5_000, "--rounds", 60, "--jobs", 1, "--json").json
    assert [card["name"] for card in run["cards"]] == ["Gold", "Silver", "Lead"]
    for card, truth in zip(run["cards"], (0.9 - 0.3, 0.5 - 0.5, 0.1 - 0.7), strict=True):
        assert card["low"] <= truth <= card["high"] and card["high"] - card["low"] < 0.12
    assert (run["cards_by"], run["never_worth_picking"]) == ("search", ["Lead"])


@pytest.mark.slow
def test_the_interval_of_an_effect_covers_the_truth_nineteen_times_in_twenty(write):
    game = load_one(Path(write(LOTTERY)))
    matches = [Match(60, seed, 100, studied=1) for seed in range(200)]
    loop = PlayLoop(lower(game, configure(game, {})), matches)
    rows = [by_name(effects.cards(list(loop.plays(match, range(60)))[-1].study, 0.01)) for match in matches]
    assert sum(row["Gold"]["low"] <= 0.6 <= row["Gold"]["high"] for row in rows) >= 190
    assert sum(row["Silver"]["verdict"] != "unclear" for row in rows) <= 2


def test_each_card_of_a_pick_of_several_is_judged(cli, write):
    game = """
        cards Gem: Ruby, Glass, Coal
        zone mine of Gem = all
        play:
            P1 chooses haul in subsets(mine, 2..2) else "Leave"
            win P1 if Ruby in haul else P2
    """
    found = cli("simulate", write(game), "--plays", 200, "--skill", 0, "--json").json
    assert {card["name"]: card["effect"] for card in found["cards"]} == {"Ruby": 1, "Glass": 0, "Coal": 0}
    assert by_name(found["choices"][0]["options"])["Leave"]["effect"] == pytest.approx(-2 / 3, abs=1e-3)


def test_a_card_is_judged_where_it_matters_and_not_where_it_is_offered_most(cli, write):
    game = """
        option fee: 1..6 = 6
        cards Ware: Genie * 7, Sand * 7
        zone purse of Ware = all
        zone spent of Ware
        play:
            repeat fee times:
                P1 chooses ware in purse
                move ware from purse to spent
            P1 chooses ware in purse
            win P1 if ware == Genie else P2
    """
    found = cli("simulate", write(game), "--compare", "fee=1,6", "--plays", 200, "--skill", 0, "--json").json
    for report in found["reports"]:
        assert [(card["name"], card["effect"]) for card in report["cards"]] == [("Genie", 1), ("Sand", -1)]


def test_measures_are_shares_and_means(cli, write):
    run = cli("simulate", write(LOTTERY), "--skill", 0, "--csv", "out.csv", "--json")
    low, number = run.json["measures"].values()
    assert (low["kind"], number["kind"], low["plays"]) == ("share", "mean", 10_000)
    assert abs(low["value"] - 0.3) < 0.02 and abs(number["value"] - 5.5) < 0.12
    assert number["high"] - number["low"] == pytest.approx(2 * 1.96 * 2.872 / 100, rel=0.03)
    assert f"measure,number,10000,{number['value']}" in Path("out.csv").read_text(encoding="utf-8")


def test_a_role_is_what_the_set_up_gives_each_seat_to_keep(cli, write):
    game = """
        cards Role: King, Fool, Cook
        zone box of Role hidden = all
        zone role[Player] of Role seen by owner
        state has_played[Player]: bool = false
        rule turn(p: Player):
            has_played[p] = true
            roll luck in 1..4
            if King in role[p] or luck == 1:
                win p
        play:
            for p in Player:
                draw from box to role[p]
            turn(P1)
            win P2
    """
    roles = cli("simulate", write(game), "--json").json["roles"]
    assert list(roles) == ["role"] and sum(share["seats"] for share in roles["role"].values()) == 20_000
    # A King wins as P1, and as P2 three times in four.
    assert (
        abs(roles["role"]["King"]["rate"] - 7 / 8) < 0.02
        and abs(roles["role"]["Fool"]["rate"] - 5 / 16) < 0.03
    )


@pytest.mark.parametrize("sign", ["", "-"])
def test_a_lead_that_always_turns_at_the_end_is_one_change_and_a_comeback(cli, write, sign):
    game = f"""
        state points[Player]: 0..99 = 0
        score p = {sign}points[p]
        play:
            for lap in 1..4:
                for p in Player:
                    p chooses n in 1..2
                    points[p] += (3 if p == P1 else 0) + (20 if lap == 4 and p == P2 else 0)
            win P2
    """
    leads = cli("simulate", write(game), "--skill", 3, "--plays", 3, "--rounds", 2, "--json").json["skilled"][
        "leads"
    ]
    assert (leads["changes"]["counts"], leads["comebacks"]["rate"]) == ({"1": 3}, 1)


def test_fairness_is_judged_by_bots_that_try_to_win(cli, write):
    words = cli("simulate", write(STONES), "--plays", 1_000, "--jobs", 1).words
    assert (
        "Search bots made 100 plays" in words
        and "the 2nd player wins more often than the 1st, 100.0% against 0.0%" in words
    )
    words = cli("simulate", "game.rules", "--plays", 1_000, "--skill", 0).words
    assert "do not show whether the game is fair" in words and "wins more often" not in words


@pytest.mark.slow
def test_a_comparison_says_whom_a_value_helps(cli, write):
    flags = ("--compare", "pile=5, 6", "--plays", 500, "--jobs", 1)
    found = cli("simulate", write(STONES), *flags, "--json").json
    assert [report["config"]["pile"] for report in found["reports"]] == [5, 6]
    assert found["differences"][1] == {"place": 1, "better": 1, "worse": 0, "rates": [1, 0]}
    assert (
        "With pile = 6, the 2nd player wins more often than with pile = 5"
        in cli("simulate", "game.rules", *flags).words
    )


@pytest.mark.parametrize(("wins", "count"), [((180, 200, 215, 232), 2), ((200, 205, 190, 203), 0)])
def test_a_steady_climb_counts_though_no_two_columns_differ(wins, count):
    def column(value, won):
        shares = [rate(500 - won, 500), rate(won, 500)]
        figures = {"plays": 500, "wins": dict.fromkeys("AB"), "wins_by_order": shares}
        return {"config": {"extra": value}, "skilled": figures, "options": None}

    assert len(differences([column(*pair) for pair in enumerate(wins)], "extra")) == count
    assert trend_test([(30, 100), (50, 100), (70, 100)], [0, 1, 2]) == pytest.approx(1.54e-8, rel=0.01)


@pytest.mark.slow
def test_the_work_allowed_gives_the_same_plays_on_any_number_of_cores(cli):
    flags = ("simulate", CASES / "peers/leduc_poker.rules", "--effort", 0.02, "--json", "--jobs")
    one, two = (cli(*flags, jobs).json for jobs in (1, 2))
    del one["seconds"], two["seconds"]
    assert one == two and 10 <= one["skilled"]["plays"] < 1_000 and one["ladder"]


def test_too_little_work_for_search_bots_is_said_plainly(cli):
    words = cli(
        "simulate", CASES / "peers/connect_four.rules", "--effort", 0.01, "--rounds", 20_000, "--plays", 200
    ).words
    assert "No bots that try to win have played" in words and "raise `--effort`" in words


@pytest.mark.parametrize("players", [2, 3])
def test_a_tournament_names_a_strategy_that_beats_every_other(cli, write, players):
    flags = (write(HIGHEST, players=players), "--tournament", "--skill", 0, "--jobs", 1)
    found = cli("simulate", *flags, "--json").json["tournament"]
    assert (found["bots"], found["dominant"]) == (["greedy", "meek", "random"], "greedy")
    assert len(found["matches"]) == 3 * (players - 1)
    assert Counter(match["wins"]["rate"] for match in found["matches"] if match["bot"] == "greedy") == {1: 2}
    assert "`greedy` is a dominant strategy" in cli("simulate", *flags).words


def test_a_strategy_that_the_search_bot_matches_is_not_dominant(cli, write):
    found = cli("simulate", write(HIGHEST), "--tournament", "--skill", 60, "--plays", 60, "--json").json
    assert found["tournament"]["dominant"] is None and "search" in found["tournament"]["bots"]


def test_the_api_seats_bots_and_a_seats_own_entry_overrides_all(write):
    found = rulecheck.simulate(
        write(HIGHEST, players=3), plays=50, bots={"P2": "greedy", "all": "meek"}, jobs=1
    )
    assert (found["results"], found["bots"]) == ({"P2": 50}, {"P1": "meek", "P2": "greedy", "P3": "meek"})
    assert found["edges"]["order"] is None
    with pytest.raises(rulecheck.RulesError, match="there is no `bold` bot"):
        rulecheck.simulate("game.rules", bots={"all": "bold"})


def test_the_api_gives_a_bots_pick_at_any_position(write):
    game = rulecheck.load(write(STONES), {"pile": 5})
    search, position = game.bot(), game.start()
    while position.mover:
        position = position.apply(search(position))
    assert position.result == "P1" and position.trace["trace"][0]["pick"] == 2
    # Shown another play, it starts afresh.
    assert search(game.start().apply(1)) == 1
    with pytest.raises(ValueError, match="only where a player"):
        search(position)
    game = rulecheck.load(write(HIGHEST))
    assert [game.bot(name)(game.start().apply(3)) for name in ("greedy", "meek")] == [9, 0]
    with pytest.raises(ValueError, match="random, search, greedy or meek"):
        game.bot("bold")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--tournament", "the game has no strategies"),
        ("--compare pile=4,", "a value is missing"),
        ("--compare pile=4,9", "9"),
    ],
)
def test_a_bad_request_is_refused(cli, write, flags, message):
    run = cli("simulate", write(STONES), *flags.split())
    assert run.code == 2 and message in run.err


SEALED_BIDS = """
    state is_spent[Player, 1..5]: bool seen by owner = false
    state offer[Player]: 0..5 hidden = 0
    state points[Player]: 0..15 = 0
    score p = points[p]
    play:
        for prize in [3, 1, 5, 2, 4]:
            {loop} p in Player:
                p secretly chooses bid in 1..5 where not is_spent[p, bid]
                is_spent[p, bid] = true
                offer[p] = bid
            reveal offer
            for p in Player where offer[p] > offer[next(p)]:
                points[p] += prize
        win best(p for p in Player by score(p))
"""


@pytest.mark.slow
@pytest.mark.parametrize("loop", ["together for", "for"])
def test_whoever_is_asked_first_for_a_sealed_bid_gets_no_edge_from_the_bots(write, loop):
    game = load_one(Path(write(SEALED_BIDS.format(loop=loop))))
    machine, bots = lower(game, configure(game, {})), (Bot("search", 50),) * 2
    matches = [Match(60, seed, 100, bots) for seed in range(20)]
    plays, whole = PlayLoop(machine, matches), Tally()
    tallies = [list(plays.plays(match, range(60)))[-1] for match in matches]
    for tally in tallies:
        whole.add(tally)
    edges = [figures(game, machine, tally, bots, 0.01)["edges"]["order"] for tally in (whole, *tallies)]
    assert edges[0]["verdict"] == "no_edge" and sum(edge["verdict"] == "edge" for edge in edges) <= 1
