"""Counting arguments, ways out and hints. Beside each proof lies a near miss, which must not be proved."""

from pathlib import Path

import pytest
from support import CASES, rules
from test_certificates import answers

from rulecheck.budget import Budget
from rulecheck.checking.games import load_one
from rulecheck.checking.proving import certificates
from rulecheck.goals import Ledger, goals_of
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.proofs.induction.prover import Prover
from rulecheck.proofs.induction.rounds import COUNTING, FIRST_LOOK, INHERITED, LEARNING
from rulecheck.python.engine import Engine
from rulecheck.search.guided_search import GuidedSearch
from rulecheck.search.plays import Explorer

NO_CLOCK = float("inf")


def attempt(path, names, rounds=(COUNTING,), settings=None, **more):
    """No search tells the prover which goals are false."""
    engine = Engine(lower(game := load_one(path), configure(game, settings or {})))
    played = Ledger(goals_of(engine.machine))
    samples = GuidedSearch(engine, played, Explorer(engine, played)).sample(Budget(60, NO_CLOCK))
    ledger = Ledger([goal for goal in played.goals if goal.name in names])
    assert {goal.name for goal in ledger.goals} == set(names)
    prover = Prover(engine, ledger, samples, **more)
    for plan in rounds:
        prover.attempt(plan, set(ledger.open), Budget(40_000, NO_CLOCK))
    return prover, {goal.name for goal in ledger.goals if goal not in ledger.never}, engine.machine


def edited(tmp_path, name, old, new):
    text = (CASES / f"{name}.rules").read_text(encoding="utf-8")
    assert old in text
    (path := tmp_path / "game.rules").write_text(text.replace(old, new), encoding="utf-8")
    return path


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "check", "old", "tight", "too_tight"),
    [
        ("tally", "range", "0..999 =", "0..480 =", "0..479 ="),
        ("draw_up_to_three", "shortage", "size(deck))", "size(deck))", "size(deck) + 1)"),
        ("cut_road", "stuck", "repeat 3", "repeat 3", "repeat 4"),
        ("pig", "trap", "+= total", "+= total", "+= total if banked[p] + total < 100 else 0"),
        ("pig", "trap", "d == 1", "d <= 5", "d <= 6"),
    ],
)
def test_it_is_proved_up_to_the_very_limit(tmp_path, name, check, old, tight, too_tight):
    prover, unproved, machine = attempt(edited(tmp_path, f"counting/{name}", old, tight), [check])
    assert not unproved
    (script,) = certificates(prover, machine).values()
    # cvc5 takes a minute over the pigeonhole argument.
    assert name == "cut_road" or set(answers(script)) == {"unsat"}
    assert attempt(edited(tmp_path, f"counting/{name}", old, too_tight), [check])[1] == {check}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "checks"),
    [
        ("modern/shires/shires", ["stuck", "endless"]),
        ("modern/lanterns/lanterns", ["ambiguous", "endless"]),
        ("modern/tramways/tramways", ["trams_add_up"]),
        ("peers/hearts", ["range", "endless"]),
    ],
)
def test_a_larger_game_leaves_none_of_these_unknown(file, checks):
    rounds = [FIRST_LOOK, LEARNING, COUNTING]
    assert attempt(CASES / f"{file}.rules", checks, rounds)[1] == set()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "unknown"),
    [("peers/connect_four", set()), ("peers/mancala", {"endless", "trap"}), ("counting/pig", set())],
)
def test_just_these_are_left_unknown(cli, file, unknown):
    results = cli("check", CASES / f"{file}.rules", "--defaults", "--json").json["results"]
    assert {result["check"] for result in results if result["status"] == "unknown"} == unknown


def test_another_configuration_starts_from_the_invariant_and_proves_it_afresh(tmp_path):
    limit = "option most: 400..999 = 999\nstate n[Player]: 0..most ="
    path = edited(tmp_path, "counting/tally", "state n[Player]: 0..999 =", limit)
    heritage = attempt(path, ["range"])[0].heritage
    assert attempt(path, ["range"], [INHERITED], {"most": 970}, heritage=heritage)[1] == set()
    assert attempt(path, ["range"], [INHERITED], {"most": 479}, heritage=heritage)[1] == {"range"}


SQUARES = """
    state x: 0..4000 = 4000
    state y: 0..4000 = 4000
    play:
        while x > 0 and y > 0{hint}:
            P1 chooses:
                "Across":
                    roll n in 0..4000
                    x -= 1
                    y = n
                "Down":
                    y -= 1
        tie
"""


@pytest.fixture
def game(tmp_path):
    def write(text):
        (path := tmp_path / "game.rules").write_text(rules(text, players=1), encoding="utf-8")
        return path

    return write


def test_decreasing_finishes_a_proof(game):
    text = """
        state a: 0..3000 = 0
        state b: 0..3000 = 0
        play:
            roll first in 1..3000
            roll second in 1..3000
            a = first
            b = second
            while a != b{hint}:
                P1 chooses n in 1..2
                if a > b:
                    b += 1
                    a -= n - 1 if a > b else 0
                else:
                    b -= 1
                    a += n - 1 if b > a else 0
            tie
    """
    rounds = [FIRST_LOOK, LEARNING, COUNTING]
    assert attempt(game(text.format(hint="")), ["endless"], rounds)[1] == {"endless"}
    hinted = game(text.format(hint=" decreasing max(a - b, b - a)"))
    assert attempt(hinted, ["endless", "decreasing"], rounds)[1] == set()


@pytest.mark.slow
def test_a_wrong_decreasing_is_shown_by_a_play(game, cli):
    run = cli("check", game(SQUARES.format(hint=" decreasing x")), "--json")
    (result,) = (each for each in run.json["results"] if each["check"] == "decreasing")
    assert (result["status"], result["line"], run.code) == ("violated", 6, 1)
    assert [move["pick"] for move in result["trace"]] == ["Down"]
    assert "was 4000 when this lap began, and is 4000" in result["message"]


def test_decreasing_is_still_a_name(game, cli):
    path = game("""
        state decreasing: 0..2 = 2
        play:
            while decreasing > 0 decreasing decreasing:
                decreasing -= 1
            win P1
    """)
    statuses = {each["check"]: each["status"] for each in cli("check", path, "--json").json["results"]}
    assert statuses["decreasing"] == "proved"


def test_a_fault_in_the_number_breaks_the_hint_and_not_the_play(game, cli):
    run = cli(
        "check", game(SQUARES.format(hint=" decreasing x * 5000 + y + 0 / y")), "--json", "--effort", "0.1"
    )
    assert [
        each["check"]
        for each in run.json["results"]
        if each["status"] == "violated" and each["level"] == "error"
    ] == ["decreasing"]


@pytest.mark.slow
def test_prove_prints_the_invariant_and_the_time(cli):
    run = cli("prove", CASES / "counting/draw_up_to_three.rules", "shortage", "--json")
    assert (run.code, run.json["result"]["status"]) == (0, "proved")
    holding = next(each for each in run.json["invariant"] if "the draw at" in each["place"])
    assert any("size(deck)" in line and "<laps left at line 14>" in line for line in holding["statements"])
    assert sum(stage["questions"] for stage in run.json["stages"]) > 0
    assert "give" in cli("prove", CASES / "counting/tally.rules", "ranges").err


@pytest.mark.slow
def test_an_unknown_names_its_line_and_offers_a_line_that_completes_the_proof(game, cli):
    text = """
        state n: 0..100000 = 1
        state odd: bool = true
        play:
            repeat 30 times:
                P1 chooses k in 0..40 where odd
                n = (n * (2 * k + 1) * n * n) mod 65536
                odd = n * n * n mod 2 == 1
            win P1
    """
    run = cli("prove", game(text), "stuck", "--json", "--effort", "0.1")
    evidence = run.json["result"]["evidence"]
    assert run.code == 3
    assert "game.rules:7" in evidence["reason"]
    assert evidence["values"]["odd"] == "false"
    assert "odd" in evidence["help"]


SCORES = """
    state points[Player]: {low}..{high} = 0
    state made[Player]: 0..5 = 0
    play:
        repeat 4 times:
            for p in Player:
                p chooses tricks in 0..5
                made[p] = tricks
            for p in Player:
                points[p] += 5 + made[p] if made[p] mod 2 == 1 else -made[p]
        win best(p for p in Player by points[p])
"""


@pytest.mark.parametrize(
    ("low", "high", "unknown"), [(-16, 40, set()), (-15, 40, {"range"}), (-16, 39, {"range"})]
)
def test_the_laps_alone_give_the_exact_range_of_each_score(low, high, unknown, write):
    game = Path(write(SCORES.format(low=low, high=high), players=4))
    assert attempt(game, ["range"], [LEARNING])[1] == unknown


VETOES = """
    state vetoes: 0..900 = 900
    state laws: 0..900 = 0
    state vetoed: bool = false
    play:
        while laws < 900:
            P1 chooses bill in 1..50
            {reset}
            P2 chooses:
                "Veto" when vetoes > 0:
                    vetoes -= 1
                    vetoed = true
                "Allow":
                    pass
            P1 chooses speech in 1..50
            if not vetoed:
                laws += 1
        tie
"""


@pytest.mark.parametrize(("reset", "unknown"), [("vetoed = false", set()), ("pass", {"endless"})])
def test_a_flag_that_stays_the_same_round_a_loop_is_taken_by_cases(reset, unknown, write):
    assert (
        attempt(Path(write(VETOES.format(reset=reset), players=2)), ["endless"], [FIRST_LOOK])[1] == unknown
    )


SITES = """
    enum Site: field, barracks
    state grain: 0..9 = 0
    state troops[0..3]: 0..12 = 0
    define army = sum(troops[n] for n in 0..3)
    play:
        repeat 100 times:
            P1 chooses site in Site where (grain > 0 and army <= {most} if site == barracks else true)
            if site == barracks:
                grain -= 1
                P1 chooses n in 0..3
                troops[n] += 3
            else:
                grain = min(9, grain + 1)
        tie
    always small: army <= 12
"""


@pytest.mark.parametrize(("most", "unknown"), [(9, set()), (12, {"small"})])
def test_what_a_choice_asked_of_one_option_is_known_in_its_branch(most, unknown, write):
    assert attempt(Path(write(SITES.format(most=most), players=1)), ["small"], [INHERITED])[1] == unknown


DRAW_AND_DISCARD = """
    cards Card(rank: 1..3):
        Low * 10: 1
        Middle * 10: 2
        High * 10: 3
    zone stock of Card hidden = all
    zone hand[Player] of Card
    zone laid of Card
    play:
        for p in Player:
            draw 6 from stock to hand[p]
        repeat 50 times:
            for p in Player where size(stock) > 0:
                draw from stock to hand[p]
                p chooses high in hand[p] where high == High else "Keep"
                if high != none:
                    move high from hand[p] to laid
                p chooses card in hand[p] else "Hold" when size(hand[p]) <= {held}
                if card != none:
                    move card from hand[p] to stock
        tie
    always small: all(size(hand[p]) <= 7 for p in Player)
"""


@pytest.mark.parametrize(("held", "unknown"), [(0, set()), (7, {"small"})])
def test_only_the_mover_may_hold_a_card_over(held, unknown, write):
    game = Path(write(DRAW_AND_DISCARD.format(held=held), players=3))
    assert attempt(game, ["small"], [LEARNING])[1] == unknown
