"""`rulecheck solve`, the `best` bots and `rulecheck.solve`, on games whose values are known."""

import random
import sys
from collections import Counter
from dataclasses import asdict

import pytest
from support import CASES

import rulecheck
from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.python.engine import Engine
from rulecheck.solving.bot import BestBots
from rulecheck.solving.contests import contests_of
from rulecheck.solving.iteration import Iteration
from rulecheck.solving.limits import Limits
from rulecheck.solving.solver import solve, solve_briefly
from rulecheck.solving.spots import Spot
from rulecheck.wasm.assembler import registers
from rulecheck.wasm.layout import STATE

PEERS, CLASSICS = CASES / "peers", CASES / "classics"
NIM = """
    state heap: 0..20 = {heap}
    play:
        repeat:
            for p in Player:
                p chooses taken in 1..min(2, heap)
                heap -= taken
                if heap == 0:
                    win {winner}
"""
THROWS = """
    state sign[Player]: 0..2 hidden = 0
    play:
        repeat:
            together for p in Player:
                p chooses thrown in 0..2
                sign[p] = thrown
            reveal sign
            if sign[P1] != sign[P2]:
                win P1 if (sign[P2] + 1) mod 3 == sign[P1] else P2
"""
FORK = """
    state purse: 0..1 = 0
    play:
        P1 chooses:
            "Safe":
                {safe}
            "Broken":
                purse += 2
                win P2
"""


def machine_of(path, **settings):
    game = load_one(path)
    return lower(game, configure(game, settings))


def test_a_forced_win_comes_with_its_picks_and_a_line_that_replays(cli, write, replay):
    path = write(NIM.format(heap=7, winner="p"))
    run, report = cli("solve", path), cli("solve", path, "--json").json
    assert run.code == 0
    assert (
        "P1 can force a win. The best first picks for P1: 1. A line of best play: 1. P1 chooses 1"
        in run.words
    )
    assert (report["value"], report["best"], report["exact"]) == (1, [1], True)
    assert [side["forces_win"] for side in report["sides"]] == [True, False]
    assert replay({"file": path, "trace": report["line"]})["result"] == "P1"
    assert {"format": 1, "file": path, "config": {"players": 2}} | asdict(rulecheck.solve(path)) == report


def test_pig_agrees_with_plain_value_iteration():
    states = [(own, other, pot) for own in range(10) for other in range(10) for pot in range(10 - own)]
    wins = dict.fromkeys(states, 0.0)
    for _ in range(40):
        for own, other, pot in reversed(states):
            rolls = (
                sum(wins.get((own, other, pot + face), 1) for face in range(2, 7)) + 1 - wins[other, own, 0]
            )
            wins[own, other, pot] = max(rolls / 6, 1 - wins[other, own + pot, 0] if pot else 0)
    found = rulecheck.solve(CLASSICS / "pig.rules")
    assert (found.value, found.best) == (pytest.approx(2 * wins[0, 0, 0] - 1, abs=1e-8), ["Roll"])
    assert "A play that never ends counts as no win for anybody." in " ".join(found.sentences)


@pytest.mark.parametrize("players", [1, 3])
def test_players_who_win_together_get_their_best_chance_and_score(write, players):
    path = write(
        """
        state got: 0..6 = 0
        score p = got
        play:
            roll first in 1..6
            got = first
            P1 chooses:
                "Keep":
                    pass
                "Again":
                    roll second in 1..6
                    got = second
            if got == 6:
                win Player
            lose
        """,
        players=players,
    )
    to_win, to_score = rulecheck.solve(path), rulecheck.solve(path, goal="score")
    assert (to_win.value, to_score.value, len(to_win.sides)) == (pytest.approx(11 / 36), 4.25, 1)
    assert [opening.best for opening in to_score.openings] == [["Again"]] * 3 + [["Keep"]] * 3
    assert (to_score.best, to_score.all_openings) == ([], True)


@pytest.mark.parametrize(
    ("team", "winner"),
    [
        ("team p = p.seat mod 2", "team(p)"),
        ("", "[p, next(next(p))]"),
        ("", "[P1, P3] if p == P1 or p == P3 else [P2, P4]"),
    ],
)
def test_teams_play_as_two_sides(write, team, winner):
    path = write(team, NIM.format(heap=6, winner=winner), players=4)
    found = rulecheck.solve(path)
    assert (found.value, [side.name for side in found.sides]) == (-1, ["P1+P3", "P2+P4"])
    assert found.sentences[0] == "P2 and P4 can force a win."


@pytest.mark.parametrize(("heap", "forcing"), [(2, [True, False, False]), (5, [False, False, False])])
def test_with_three_sides_it_says_who_can_force_a_win(write, heap, forcing):
    found = rulecheck.solve(write(NIM.format(heap=heap, winner="p"), players=3))
    assert (found.value, found.exact, [side.forces_win for side in found.sides]) == (None, True, forcing)


def test_a_win_that_is_all_but_certain_is_not_called_forced(write):
    path = write("""
        play:
            repeat 70 times:
                roll coin in 0..1
                if coin == 1:
                    win P1
            win P2
    """)
    found = rulecheck.solve(path)
    assert (found.value, found.sides[0].forces_win) == (1, None)
    assert "force" not in found.sentences[0]


def test_a_fault_is_no_result(cli, write):
    run = cli("solve", write(FORK.format(safe="tie")), "--json")
    assert (run.code, run.json["value"], run.json["low"], run.json["high"]) == (1, None, 0, 1)
    assert (run.json["stopped"], run.json["fault"]) == (
        "fault",
        {"check": "range", "file": "game.rules", "line": 9},
    )
    found = rulecheck.solve(write(FORK.format(safe="win P1")))
    assert (found.value, found.best, found.openings[0].undecided) == (1, ["Safe"], ["Broken"])
    assert "the fault `range`" in " ".join(found.sentences)


def test_a_game_may_end_before_anybody_picks(write):
    found = rulecheck.solve(write("play:\n    win P2"))
    assert (found.value, found.best, found.line) == (-1, [], [])


def test_simultaneous_picks_are_mixed(write):
    found = rulecheck.solve(write(THROWS + "            tie"))
    assert (found.value, found.secrets, found.best) == (0, True, [0, 1, 2])
    assert found.openings[0].shares == pytest.approx([1 / 3] * 3)


def test_secrets_with_endless_play_get_bounds(cli, write):
    run = cli("solve", write(THROWS), "--effort", 0.002, "--json")
    assert (run.code, run.json["exact"], run.json["value"]) == (3, False, None)
    assert -0.2 < run.json["low"] < 0 < run.json["high"] < 0.2
    assert "only up to some length" in " ".join(run.json["sentences"])


def test_teammates_are_not_supposed_to_know_each_others_secrets(write):
    path = write("""
        zone faces[Player] of 0..1 holds 2 seen by owner = all
        play:
            roll coin in faces[P1]
            P2 chooses guess in 0..1
            if guess == coin:
                win Player
            lose
    """)
    found = rulecheck.solve(path)
    assert (found.exact, found.low, found.high, found.stopped) == (False, 0.5, 1, "team_secrets")


def test_a_roll_that_is_put_away_is_a_secret():
    found = rulecheck.solve(PEERS / "liars_dice.rules", {"sides": 3})
    assert (found.value, found.secrets) == (pytest.approx(1 / 9), True)


@pytest.mark.parametrize(("flag", "amount", "stop"), [("--memory", 1, "memory"), ("--effort", 0.001, "work")])
def test_a_game_that_is_too_large_gets_the_same_bounds_each_time(cli, flag, amount, stop):
    first, second = (cli("solve", PEERS / "connect_four.rules", flag, amount, "--json") for _ in range(2))
    assert (first.code, first.json["stopped"], first.json["value"], first.json["best"]) == (3, stop, None, [])
    assert (first.json["low"], first.json["high"], first.json) == (-1, 1, second.json)


def test_bounds_hold_however_early_solving_stops():
    machine = machine_of(CLASSICS / "pig.rules")
    value = solve(machine, "win", Limits()).value
    parts = [solve(machine, "win", Limits(effort)) for effort in (1e-6, 2e-5, 6e-5)]
    parts += [solve(machine, "win", Limits(memory=memory)) for memory in (20_000, 90_000)]
    assert all(part.low <= value + 1e-9 and value - 1e-9 <= part.high for part in parts)
    assert any(0.001 < part.high - part.low < 2 for part in parts)


def test_a_quick_win_is_found_in_a_game_too_large_to_list():
    found = solve(machine_of(PEERS / "gomoku.rules", side=7, run=3), "win", Limits(effort=0.002))
    assert (found.value, found.sentences[0]) == (1, "P1 can force a win.")
    assert (found.stopped, bool(found.best), bool(found.openings[0].undecided)) == ("work", True, True)


def test_iteration_alone_agrees_with_a_known_value():
    machine = machine_of(PEERS / "mancala.rules", houses=3, seeds=3)
    iteration = Iteration(contests_of(machine, "score")[0], Limits(), Limits().budget())
    assert iteration.scale.bounds(iteration.guarantees(Spot(Engine(machine)))) == (2, 2)


def test_a_brief_solution_has_sentences_and_a_line():
    found = solve_briefly(machine_of(PEERS / "hex.rules", side=3))
    assert (found.sentences[0], found.line_text[-1]) == ("P1 can force a win.", "It is won by P1.")


@pytest.mark.parametrize("game", ["connect_four", "leduc_poker"])
def test_ctrl_c_gives_what_is_known(game):
    def interrupt(_):
        raise KeyboardInterrupt

    found = solve(machine_of(PEERS / f"{game}.rules"), "win", Limits(progress=interrupt))
    assert (found.stopped, found.exact, found.low, found.high) == ("interrupted", False, -1, 1)


def test_bad_input(cli, write, monkeypatch):
    path = write(NIM.format(heap=3, winner="p"))
    for run in (cli("solve", path, "--for", "score"), cli("play", path, "--bot", "P1=best-score")):
        assert (run.code, "this game has no `score` to play for" in run.err) == (2, True)
    assert cli("solve", path, "--for", "fun").code == cli("solve", path, "--effort", "nan").code == 2
    with pytest.raises(ValueError, match="'win' or 'score'"):
        rulecheck.solve(path, goal="fun")
    run = cli("play", write(FORK.format(safe="tie")), "--bot", "P1=best")
    assert (run.code, "best play is not known, since it depends on a fault" in run.err) == (2, True)
    monkeypatch.setitem(sys.modules, "highspy", None)
    run = cli("solve", PEERS / "kuhn_poker.rules")
    assert (run.code, "needs the `solve` extra" in run.words) == (2, True)


def test_the_best_bot_punishes_a_slip(cli, write):
    run = cli("play", write(NIM.format(heap=7, winner="p")), "--bot", "P2=best", typed="2\n1\n")
    assert (run.code, run.words.count("P2 chooses 2")) == (0, 2)


def test_the_best_bot_follows_a_collection_that_was_offered_in_another_order(cli, write):
    path = write("""
        zone faces[Player] of 1..2 holds 2 seen by owner = all
        play:
            roll mine in faces[P1]
            P1 chooses pair in [[9, mine], [8, mine]]
            P2 chooses guess in 1..2
            win P2 if guess in pair else P1
    """)
    run = cli("play", path, "--bot", "P2=best", "--seed", 1, typed="1\n")
    assert (run.code, "P2 chooses" in run.words) == (0, True)


def test_the_best_bot_mixes_its_picks(write, tmp_path):
    game = load_one(tmp_path / write(THROWS + "            tie"))
    engine = Engine(lower(game, configure(game, {})))
    bots = BestBots(game, engine, {1: "best"}, random.Random(0), Limits())
    replies = Counter(bots.pick([0]) for _ in range(600))
    assert len(replies) == 3 and min(replies.values()) > 160


def test_the_registers_lie_below_the_state():
    assert max(registers().values()) + 8 <= STATE
