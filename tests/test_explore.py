"""`rulecheck explore`, against known counts and against brute force in the Python engine."""

import tomllib
from collections import Counter
from fractions import Fraction
from math import comb

import pytest
import wasmtime
from support import CASES

import rulecheck

KNOWN = tomllib.loads((CASES / "expected.toml").read_text(encoding="utf-8"))["explore"]

RACE = """
    die Step: 1, 1, 2, 3
    state at: 0..9 = 0
    play:
        repeat:
            for p in Player:
                roll length in Step
                at += length
                if at >= 7:
                    win p
"""
GAMES = {
    "plays of different lengths meet": RACE,
    "repeated faces and copies": """
        die Coin: 0, 0, 1
        cards Card(rank: 1..3):
            Low * 3: 1
            Middle * 2: 2
            High: 3
        zone deck of Card hidden = all
        zone hand[Player] of Card seen by owner
        state power[Player]: 0..4 = 0
        play:
            for p in Player:
                draw 2 from deck to hand[p]
                p chooses card in hand[p]
                roll bonus in Coin
                power[p] = card.rank + bonus
            win best(p for p in Player by power[p])
    """,
    "faults": """
        state coins: 0..3 = 0
        play:
            repeat 2 times:
                P1 chooses gain in 0..2
                coins += gain
            P2 chooses bid in 1..coins else "Pass" when coins > 1:
                lose
            if bid == 1:
                tie
            if bid == 2:
                win P2
    """,
    "faults where lengths meet": RACE.replace("0..9", "0..7"),
    "a fault before the first step": """
        state coins: 0..1 = 1
        play:
            coins += 1
            tie
    """,
    "an ending before the first step": "play:\n    win P2",
    "collections and a pile": """
        cards Card(rank: 1..2):
            Low * 2: 1
            High * 2: 2
        zone hand of Card = all
        zone pile of Card ordered
        zone taken of Card
        play:
            P1 chooses some in subsets(hand, 0..2)
            move some from hand to pile
            shuffle pile
            P2 chooses card in hand
            move card from hand under pile
            draw 2 from pile to taken
            win P1 if sum(c.rank for c in taken) == 3 else P2
    """,
}


def walk(position, chance=Fraction(1), steps=0, most=None):
    """Every play and every beginning of one, with its chance and its length."""
    yield position, chance, steps
    if steps != most:
        for option, weight in zip(position.options, position.weights, strict=True):
            yield from walk(position.apply(option), chance * weight / sum(position.weights), steps + 1, most)


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: case["file"])
def test_the_known_counts(case, cli):
    run = cli("explore", CASES / case["file"], *case.get("args", "").split(), "--json")
    wanted = {key: value for key, value in case.items() if key not in ("file", "args")}
    assert (run.code, {key: run.json[key] for key in wanted}) == (0, wanted)


@pytest.mark.parametrize("name", GAMES)
def test_plays_and_odds_agree_with_brute_force(name, cli, write):
    path, plays, odds = write(GAMES[name]), 0, Counter()
    for position, chance, _ in walk(rulecheck.load(path).start()):
        if position.result:
            plays += 1
            odds[position.result] += chance
    found = cli("explore", path, "--json").json
    assert (found["plays"], found["complete"]) == (plays, True)
    assert found["odds"] == {result: str(chance) for result, chance in odds.items()}


@pytest.mark.parametrize("depth", [0, 1, 3, 7, 8, 10**12])
def test_depth_agrees_with_brute_force(depth, cli, write):
    reached = list(walk(rulecheck.load(write(RACE)).start(), most=depth))
    positions = {(p.state["at"], p.result or steps % 2) for p, _, steps in reached}
    found = cli("explore", "game.rules", "--depth", depth, "--json").json
    assert found["positions"] == len(positions)
    assert found["sequences"] == sum(steps == depth for _, _, steps in reached)


def test_a_game_that_can_loop_has_no_count_of_plays(cli, write):
    write("""
        state at: 0..2 = 0
        play:
            while at < 2:
                P1 chooses to in 0..at + 1
                at = to
            win P1
    """)
    found = cli("explore", "game.rules", "--json").json
    assert (found["positions"], found["plays"], found["odds"], found["complete"]) == (3, None, None, True)
    assert "A play can loop" in cli("explore", "game.rules").words
    # Steps lead from 0 to 0 or 1, and from 1 to 0, 1 or the end.
    assert cli("explore", "game.rules", "--depth", 80, "--json").json["sequences"] == 2**80 + 2**78


def test_numbers_past_64_bits_are_exact(cli, write):
    write("""
        die Coin: 0, 0, 1
        state heads: 0..150 = 0
        play:
            repeat 150 times:
                roll side in Coin
                heads += side
            win P1 if heads > 50 else P2
    """)
    high = sum(Fraction(comb(150, heads) * 2 ** (150 - heads), 3**150) for heads in range(51, 151))
    found = cli("explore", "game.rules", "--json").json
    assert (found["positions"], found["plays"]) == (comb(152, 2), 2**150)
    assert found["odds"] == {"P1": str(high), "P2": str(1 - high)}
    assert cli("explore", "game.rules", "--depth", 100, "--json").json["sequences"] == 2**100


def test_a_step_with_many_different_numbers_of_options_is_exact(cli, write):
    write("""
        play:
            P1 chooses most in 1..40
            P2 chooses guess in 1..most
            win P1 if guess == 1 else P2
    """)
    first = sum(Fraction(1, 40 * most) for most in range(1, 41))
    found = cli("explore", "game.rules", "--json").json
    assert (found["plays"], found["odds"]) == (820, {"P1": str(first), "P2": str(1 - first)})


def test_the_memory_cap_stops_it_clearly(cli):
    game = CASES / "classics/connect_four.rules"
    run = cli("explore", game, "--memory", 1, "--json")
    found = run.json
    assert (run.code, found["stopped"], found["complete"], found["odds"]) == (3, "memory", False, None)
    within = [1, 8, 57, 295, 1415, 5678, 22100, 76959, 261234]
    assert within[found["depth"]] <= found["positions"] < within[found["depth"] + 1]
    assert found["bytes"] <= 2**20
    assert "Stopped at the cap of 1 MB. Raise it with `--memory`" in cli("explore", game, "--memory", 1).words


def test_the_table_of_odds(cli):
    words = cli("explore", CASES / "classics/tic_tac_toe.rules").words
    assert "5,478 positions in all. 255,168 different plays." in words
    assert "P1 58.4921% 737/1260 P2 28.8095% 121/420 tie 12.6984% 8/63" in words


def test_the_compiled_module_plays_by_itself(cli, write):
    write("""
        state total: 0..5 = 0
        score p = total * p.seat
        play:
            P2 chooses first_pick in 1..3
            roll face in [2, 2, 4]
            total = first_pick + face
            win P2 if total == 5 else P1
    """)
    assert cli("compile", "game.rules", "--to", "wasm", "--out", "game.wasm").code == 0
    store = wasmtime.Store()
    module = wasmtime.Module.from_file(store.engine, "game.wasm")
    exports = wasmtime.Instance(store, module, []).exports(store)

    def call(name, *numbers):
        return exports[name](store, *numbers)

    def play(*picks):
        status = call("start")
        for pick in picks:
            call("options")
            status = call("step", pick)
        return status

    play()
    assert (call("mover"), call("options")) == (1, 3)
    assert [call("option", place) for place in range(3)] == [1, 2, 3]
    assert call("outcome", play(1)) == 5
    assert (call("mover"), call("options")) == (-1, 3)
    assert [call("option", place) for place in range(3)] == [2, 2, 4]
    assert call("outcome", play(3, 2)) == 0b10_001
    assert (call("options"), call("score", 0), call("score", 1)) == (0, 5, 10)
    assert call("outcome", play(1, 2)) == 0b01_001
    assert play(3, 4) == -1
    assert call("outcome", -1) & 7 == 4
