"""The public Python interface and its Hypothesis strategy."""

import pytest
from hypothesis import Phase, find, given, settings
from support import CASES, TESTS, after, by_check, start

import rulecheck
from rulecheck.strategies import plays

TIC_TAC_TOE = CASES / "classics" / "tic_tac_toe.rules"
FORCED_HINT = CASES / "faults" / "forced_hint.rules"
REPEATABLE = settings(database=None, deadline=None, derandomize=True, max_examples=200)


def test_a_game_takes_the_defaults_and_the_fewest_players():
    game = rulecheck.load(str(TESTS / "games" / "workshop.rules"), {"rounds": 2})
    assert (game.title, game.players) == ("Workshop", ["P1", "P2"])
    assert game.settings == {"players": 2, "rounds": 2, "scrap": "destroyed"}


def test_a_position_never_changes():
    first = rulecheck.load(TIC_TAC_TOE).start()
    second = first.apply("b2")
    second.options.clear()
    second.state.clear()
    assert (first.mover, len(first.options), first.state["board[b2]"]) == ("P1", 9, None)
    assert (second.mover, len(second.options), second.state["board[b2]"]) == ("P2", 8, "P1")
    assert repr(second) == "<Tic-tac-toe after [b2]>"


def test_a_wrong_option_or_player_is_refused():
    first = rulecheck.load(FORCED_HINT).start()
    with pytest.raises(ValueError, match=r"Pass is not an option; the options are \[Hint, Play\]"):
        first.apply("Pass")
    with pytest.raises(ValueError, match="not an option"):
        after(first, "Play", "Play", "Play")
    with pytest.raises(ValueError, match="there is no player 'P3'"):
        first.view("P3")


def test_a_positions_trace_replays(replay):
    jam = rulecheck.load(FORCED_HINT, {"eager": True}).start().apply("Hint")
    assert (jam.result, jam.trace["trace"]) == ("!stuck", [{"by": "P1", "pick": "Hint", "line": 13}])
    assert replay(jam.trace)["violated"] == ["stuck"]


def test_a_broken_claim_stays_on_record():
    first = rulecheck.load(CASES / "faults" / "lost_coin.rules", {"discards": "nowhere"}).start()
    picks = ["Take", "Discard", "Stop"]
    assert [after(first, *picks[:steps]).violated for steps in (1, 2, 3)] == [
        [],
        ["coins_kept"],
        ["coins_kept"],
    ]


def test_the_result_names_the_fault_and_not_a_check_that_failed_in_the_same_step():
    ended = start("state x: 0..1 = 1\nplay:\n    check low: x == 0\n    x += 1\n    tie")
    assert (ended.result, set(ended.violated)) == ("!range", {"low", "range"})


@pytest.mark.parametrize("function", [rulecheck.load, rulecheck.check])
def test_bad_input_raises_rules_error(function):
    with pytest.raises(rulecheck.RulesError, match="did you mean `gold`"):
        function(TESTS / "bad" / "several_stages.rules")
    with pytest.raises(rulecheck.RulesError, match="`players` cannot be `3`"):
        function(TIC_TAC_TOE, {"players": 3})


@pytest.mark.parametrize(("eager", "passed", "status"), [(False, True, "proved"), (True, False, "violated")])
def test_check_gives_what_the_command_gives(eager, passed, status, cli):
    report = rulecheck.check(FORCED_HINT, {"eager": eager})
    assert (report.passed, by_check(report.results)["stuck"]["status"]) == (passed, status)
    printed = cli("check", FORCED_HINT, "--set", f"eager={str(eager).lower()}", "--json").json
    assert report.results == printed["results"]


def test_each_generated_position_is_one_move_on():
    results = set()

    @REPEATABLE
    @given(plays(rulecheck.load(TIC_TAC_TOE)))
    def follow(play):
        marks = [sum(mark is not None for mark in position.state.values()) for position in play]
        assert marks == list(range(len(play)))
        results.add(play[-1].result)

    follow()
    assert results == {None, "P1", "P2", "tie"}


def test_a_failing_play_is_cut_where_it_first_fails():
    game = rulecheck.load(TIC_TAC_TOE)
    play = find(plays(game), lambda play: play[-1].state["board[c3]"] is not None, settings=REPEATABLE)
    assert play[-2].state["board[c3]"] is None


def test_plays_go_on_past_the_drawn_opening(write):
    game = rulecheck.load(write("play:\n    repeat 60 times:\n        roll face in 1..6\n    tie"))
    unshrunk = settings(REPEATABLE, phases=[Phase.generate])
    play = find(plays(game), lambda play: play[-1].result == "tie", settings=unshrunk)
    assert len(play) == 61


@settings(REPEATABLE, max_examples=30)
@given(plays(rulecheck.load(TIC_TAC_TOE), max_steps=3))
def test_plays_stop_at_max_steps(play):
    assert 1 <= len(play) <= 4
