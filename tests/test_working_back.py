"""Proofs found by working backwards from a fault. Beside each lies a near miss, which must not be proved."""

import pytest
from support import CASES, SPEC, rules
from test_certificates import answers
from test_counting import NO_CLOCK, attempt

from rulecheck.budget import Budget
from rulecheck.checking.games import load_one
from rulecheck.checking.proving import certificates
from rulecheck.goals import Ledger, goals_of
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.proofs.bounded import BoundedSearch
from rulecheck.proofs.induction.rounds import BACKWARD
from rulecheck.python.engine import Engine
from rulecheck.smt.terms import made_so_far

PAYING = """
    enum Coin: gold, silver
    zone purse[Player] of Coin holds 40
    define held(p: Player, c: Coin) = count(x for x in purse[p] where x == c)
    play:
        repeat 9 times:
            for p in Player:
                roll c in Coin
                add [c, c] to purse[p]
                p chooses golds in 0..held(p, gold)
                p chooses silvers in 0..held(p, silver)
                repeat golds times:
                    remove gold from purse[p]
                repeat silvers times:
                    remove silver from purse[p]
        tie
"""
UPKEEP = """
    state troops[Player]: 0..30 = 0
    state farms[Player]: 0..30 = 3
    rule feed(starter: Player):
        for p in seats(starter):
            while troops[p] > farms[p]:
                p chooses lost in 1..troops[p]
                troops[p] -= lost
    play:
        repeat 40 times:
            roll starter in Player
            check all_are_fed: all(troops[q] <= farms[q] for q in Player)
            starter chooses victim in Player
            troops[starter] = min(30, troops[starter] + 4)
            farms[victim] = max(0, farms[victim] - 1)
            feed(starter)
        tie
"""
BADGES = """
    enum Badge(worth: 1..2):
        tin: 1
        brass: 2
    state badge[Player]: Badge? = none
    state total: 0..40 = 0
    play:
        for p in Player:
            p chooses b in Badge
            badge[p] = b
        repeat 40 times:
            roll p in Player
            p chooses n in 0..3
            total = n + sum(badge[q].worth for q in Player where q != p)
        tie
"""


@pytest.mark.parametrize(
    ("text", "players", "check", "sound", "flawed"),
    [
        (PAYING, 2, "shortage", "repeat silvers times", "repeat max(silvers, golds) times"),
        (UPKEEP, 7, "all_are_fed", "for p in seats(starter)", "for p in others(starter)"),
        (BADGES, 9, "range", "badge[p] = b", "badge[p] = b if p.seat < 9 or b == tin else none"),
    ],
    ids=["paying", "upkeep", "badges"],
)
def test_it_is_proved_and_its_near_miss_is_not(tmp_path, text, players, check, sound, flawed):
    assert sound in text
    (path := tmp_path / "game.rules").write_text(rules(text, players=players), encoding="utf-8")
    prover, unproved, machine = attempt(path, [check], [BACKWARD])
    assert not unproved
    assert {answer for script in certificates(prover, machine).values() for answer in answers(script)} == {
        "unsat"
    }
    path.write_text(rules(text.replace(sound, flawed), players=players), encoding="utf-8")
    assert attempt(path, [check], [BACKWARD])[1] == {check}


@pytest.mark.slow
def test_an_extra_turn_in_orbit_master_earns_no_other():
    assert attempt(SPEC / "orbit-master", ["no_third_turn"], [BACKWARD])[1] == set()


def test_a_budget_stops_even_the_first_step_of_a_bounded_search():
    engine = Engine(lower(game := load_one(CASES / "peers/chess.rules"), configure(game, {})))
    ledger, before = Ledger(goals_of(engine.machine)), made_so_far()
    BoundedSearch(engine, ledger).search(
        [goal for goal in ledger.goals if goal.kind == "fault"], Budget(200, NO_CLOCK)
    )
    assert made_so_far() - before < 30_000
