"""What a measure reads at an ending."""

import pytest
from support import _on_disk, rules

from rulecheck.comparing.machines import playable
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.evaluate import Evaluator
from rulecheck.machine.printing import machine_text
from rulecheck.machine.runtime import Fault
from rulecheck.meaning.load import load_game
from rulecheck.python.engine import Engine
from rulecheck.value_types import BOOL, NUMBER
from rulecheck.wasm.engine import NativeEngine

GAME = """
    option limit: 1..5 = 3
    enum Side: loyal, plotters
    state got: 0..2? = none
    team p = plotters if p == P3 else loyal
    rule double:
        got = 2 * got
    play:
        P1 chooses n in 0..2
        if n == 0:
            tie
        got = n
        win plotters if n == 1 else loyal
"""
MEASURES = """
    ## Out of {limit}.
    measure plotters_win: winners == plotters
    measure loyal_lose: loyal != winners
    measure got: got
    measure doubled: after(double(), got + limit)
"""


def load(*parts):
    with _on_disk(rules(*parts, players=3)) as path:
        game = load_game(path)
    return game, configure(game, {})


@pytest.mark.parametrize(
    ("pick", "expected"), [(0, [0, 1, None, None]), (1, [1, 1, 1, 5]), (2, [0, 0, 2, None])]
)
def test_both_engines_read_them_and_fault_where_a_play_is_left_out(pick, expected):
    machine = lower(*load(GAME, MEASURES))
    values, stepper = [measure.value for measure in machine.measures.values()], Engine(machine).stepper
    native = NativeEngine(machine, kernel=["goal_features"], headings=[[value] for value in values])
    native.start()
    native.step(native.options().index(pick))
    for place, (value, wanted) in enumerate(zip(values, expected, strict=True)):
        native.set(fault=-1)
        found = native.call("goal_features", place)
        assert (found if native["fault"] < 0 else None) == wanted
        try:
            assert Evaluator(stepper.step(stepper.start(), pick)).value(value) == wanted
        except Fault:
            assert wanted is None


def test_they_have_a_type_and_prose_and_leave_the_rules_alone():
    game, settings = load(GAME, MEASURES)
    machine, plain = lower(game, settings), lower(*load(GAME))
    assert game.measures == list(machine.measures) == ["plotters_win", "loyal_lose", "got", "doubled"]
    described = [(measure.type, measure.text) for measure in machine.measures.values()]
    assert described == [(BOOL, "Out of 3."), (BOOL, ""), (NUMBER, ""), (NUMBER, "")]
    assert (machine.consulted, machine.fault_sites) == (plain.consulted, plain.fault_sites)
    assert machine_text(playable(game, settings)) == machine_text(playable(*load(GAME)))
