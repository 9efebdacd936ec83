"""What `diff` says of an edit's effect on wins, cards and measures, and of the cells that it changed."""

import random
from functools import cache
from pathlib import Path

import pytest

from rulecheck.checking.games import load_one
from rulecheck.comparing import paired_plays, shift
from rulecheck.comparing.cells import changed_cells
from rulecheck.comparing.paired_plays import Side
from rulecheck.comparing.paired_tests import Figure
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.playtest.play_loop import PlayLoop
from rulecheck.work.jobs import Executor

SHOP = """
    cards Card(cost: 0..9, worth: 0..9) from "cards.csv"
    zone market of Card = all
    zone kept[Player] of Card
    rule turn(p: Player):
        roll purse in 1..6
        p chooses c in market where c.cost <= purse
        move c from market to kept[p]
    play:
        roll first in Player
        repeat 2 times:
            for p in seats(first):
                turn(p)
        win best(p for p in Player by sum(c.worth for c in kept[p]))
    measure dragons: count(c for c in market where c == Dragon)
    measure first_seat_wins: P1 in winners
"""
SHEET = "name,copies,cost,worth,text\nDud,4,0,0,\nImp,4,0,1,Small\nDragon,4,2,5,\n"
QUICK = "--verdicts", "skip", "--jobs", 1


@pytest.fixture
def shops(write):
    def make(sheet, text=SHOP, old=SHEET):
        for folder, own in (("old", old), ("new", sheet)):
            write(text, name=f"{folder}/game.rules")
            Path(folder, "cards.csv").write_text(own)
        return "old", "new"

    return make


class Here(Executor):
    """Too many runs are wanted for a process each."""

    parts = 1

    def _run(self, work, most_seconds, on_done):
        for job, outcome in work:
            for result in job():
                outcome.receive(result)


@pytest.mark.slow
def test_a_dearer_card_is_named_with_its_cell_though_the_wins_stay_put(cli, shops):
    versions = shops(SHEET.replace("Dragon,4,2", "Dragon,4,6"))
    found = cli("diff", *versions, *QUICK, "--plays", 500, "--skill", 50, "--json").json
    cell = {"sheet": "cards.csv", "row": "Dragon", "change": "changed", "column": "cost"}
    assert found["cells"] == [cell | {"old": "2", "new": "6"}] and found["judged_by"] == "search"
    cards = {card["name"]: card for card in found["cards"]}
    # Each of the four turns can afford it five times in six, and then once in six.
    picks = cards["Dragon"]["picks"]
    assert cards["Dragon"]["moved"] and picks["low"] < 4 / 6 - 20 / 6 < picks["high"] < picks["low"] + 0.9
    assert [(m["name"], m["moved"]) for m in found["measures"]] == [
        ("dragons", True),
        ("first_seat_wins", False),
    ]
    assert found["measures"][0]["change"] == pytest.approx(-picks["change"])
    words = cli("diff", *versions, *QUICK, "--plays", 500, "--skill", 0).words
    assert "cards.csv, row Dragon: `cost` was 2, and is now 6." in words
    assert "Cards that moved in random play: Dragon" in words and "No bots that try to win" in words
    assert "Measures that moved in random play: `dragons`." in words


@pytest.mark.slow
def test_a_card_whose_worth_changed_has_moved_though_it_is_picked_as_often(cli, shops):
    found = cli(
        "diff", *shops(SHEET.replace("2,5,", "2,0,")), *QUICK, "--plays", 500, "--skill", 0, "--json"
    ).json
    (dragon,) = (card for card in found["cards"] if card["name"] == "Dragon")
    assert dragon["moved"] and dragon["picks"]["change"] == 0
    assert dragon["effect"]["old"] > 0 > dragon["effect"]["new"]


@pytest.mark.slow
def test_fairness_goes_by_bots_that_try_to_win(cli, write):
    """The edit takes the winning pick from P1, and gives it picks that are better for a random bot."""
    text = "play:\n    P1 chooses k in 1..4\n    roll x in 1..2\n    win P1 if {} else P2"
    old, new = write(text.format("k == 1"), name="old.rules"), write(text.format("x == 1"))
    found = cli("diff", old, new, *QUICK, "--plays", 400, "--json").json["shift"]
    assert found["wins"]["P1"]["low"] > 0.1 and found["skilled"]["wins"]["P1"]["high"] < -0.2
    assert found["skilled"]["plays"] == {"old": 40, "new": 40} and found["fairness"] == "moved"
    few = cli("diff", old, new, *QUICK, "--plays", 400, "--skill", 6).words
    assert "too few plays to tell whether the edit changes who wins" in few
    assert cli("diff", old, new, "--plays", 0, "--skill", 5).code == 2


def test_a_shift_that_the_seats_hide_is_measured(cli, write):
    text = "rule turn(p: Player):\n    pass\nplay:\n    roll p in Player\n    turn(p)\n    "
    old, new = write(f"{text}win p", name="old.rules"), write(f"{text}turn(p)\n    win next(p)")
    found = cli("diff", old, new, *QUICK, "--plays", 300, "--json").json["shift"]
    assert [(row["change"], row["noise"]) for row in found["wins_by_order"]] == [(-1, False), (1, False)]
    assert (found["turns"]["change"], found["turns"]["noise"]) == (1, False)
    assert found["wins"]["P1"]["noise"] and found["length"]["noise"]
    words = cli("diff", old, new, *QUICK, "--plays", 300).words
    assert "The 1st player wins less often: 100.0% (old), 0.0% (new)." in words
    assert "1st player wins 100.0% 0.0% -100.0 points" in words and "Turns in a play 1.0 2.0 +1.0" in words
    write(f"{text}win next(p)".replace("turn", "go"))
    found = cli("diff", old, new, *QUICK, "--plays", 300, "--json").json["shift"]
    assert (found["wins_by_order"], found["turns"]) == (None, None)


def test_shared_luck_shows_a_shift_that_independent_plays_would_hide(cli, write):
    text = "play:\n    roll x in 1..50\n    win P1 if x <= {} else P2"
    old, new = write(text.format(25), name="old.rules"), write(text.format(26))
    flags = "--verdicts", "skip", "--plays", 2_000, "--json", "--jobs"
    alone, shared = (cli("diff", old, new, *flags, jobs).json["shift"] for jobs in (1, 2))
    first = alone["wins"]["P1"]
    assert alone == shared and not first["noise"]
    assert first["low"] < 0.02 < first["high"] < first["low"] + 0.02


@pytest.mark.slow
def test_versions_that_play_alike_get_a_shift_in_at_most_one_report_in_twenty(write, monkeypatch):
    """With the same luck they differ in most plays: the faces are renumbered, and the cards change places."""
    text = """
        cards Card: {cards}
        zone market of Card = all
        state face: 0..39 = 0
        play:
            roll x in 0..39
            face = (x + {turned}) mod 40
            P1 chooses c in market
            win P1 if (face mod 2 == 0) == (c == Sun) else P2
        measure final_face: face
    """
    texts = text.format(cards="Sun, Moon", turned=0), text.format(cards="Moon, Sun", turned=1)
    games = [load_one(Path(write(own, name=f"{place}.rules"))) for place, own in enumerate(texts)]
    loops, lowered = {}, cache(lambda game: lower(game, configure(game, {})))

    def compiled_once(machine, matches):
        key = id(machine), matches[0].studied
        return loops.get(key) or loops.setdefault(key, PlayLoop(machine, matches))

    monkeypatch.setattr(paired_plays, "PlayLoop", compiled_once)
    for module in (paired_plays, shift):
        monkeypatch.setattr(module, "lower", lambda game, _: lowered(game))
    sides, alarms = [Side(game, configure(game, {})) for game in games], 0
    for seed in range(20):
        found = shift.measure_shifts(sides, shift.Wanted(25, 0, seed), Here())
        rows = [*found.shift["wins_by_order"], *found.shift["wins"].values(), found.shift["length"]]
        assert len(found.cards) == 2 and len(found.measures) == 1
        alarms += any(row["moved"] for row in found.cards + found.measures) or not all(
            r["noise"] for r in rows
        )
    assert alarms <= 1


@pytest.mark.parametrize("plays", [5, 20, 200])
def test_intervals_hold_the_true_shift_and_luck_is_seldom_a_finding(plays):
    luck, held, alarms = random.Random(plays), 0, 0
    for _ in range(300):
        old, same, new = ([(luck.random() < rate, 1) for _ in range(plays)] for rate in (0.3, 0.3, 0.4))
        moved = Figure(old, new).shift(0.05)
        held += moved["low"] <= 0.1 <= moved["high"]
        alarms += not Figure(old, same).shift(0.05)["noise"]
    assert held >= 0.92 * 300 and alarms <= 0.05 * 300


def test_a_cell_is_named_even_if_the_versions_play_alike(cli, shops):
    run = cli("diff", *shops(SHEET.replace("Small", "Tiny")), *QUICK)
    assert run.code == 0 and 'cards.csv, row Imp: `text` was "Small", and is now "Tiny".' in run.words


def test_rows_are_matched_by_name_and_cells_by_meaning(shops):
    text = 'enum Gem: red, blue\ncards Card(cost[Gem]: 0..9, rare: bool) from "cards.csv"\nplay:\n    tie'
    old = "name,qty,red,blue,rare,note\nA,1,1,,yes,x\nB,2,0,2,no,\nC,1,0,0,no,\n"
    new = "name,rare,blue,red,copies,note\nD,no,0,0,1,\nB,no,3,0,5,\nA,true,0,1,,y\n"
    changes = changed_cells(*(load_one(Path(folder)) for folder in shops(new, text, old)))
    assert [(c.row, c.change, c.column, c.old, c.new) for c in changes] == [
        ("D", "added", None, None, None),
        ("B", "changed", "copies", "2", "5"),
        ("B", "changed", "cost[blue]", "2", "3"),
        ("C", "removed", None, None, None),
    ]
