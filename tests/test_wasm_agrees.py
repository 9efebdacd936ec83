"""The WebAssembly engine must play every rule file exactly as the Python engine does."""

import random
from pathlib import Path

import pytest

from rulecheck.checking.configurations import choose
from rulecheck.checking.games import load_one, main_files
from rulecheck.lowering.lower import lower
from rulecheck.machine.runtime import Fault
from rulecheck.python.engine import Engine
from rulecheck.wasm.engine import NativeEngine

ROOT = Path(__file__).parents[1]
FILES = [
    file
    for folder in ("spec", "examples", "tests/cases", "tests/games")
    if (ROOT / folder).exists()
    for file in main_files(ROOT / folder)
    # These cannot be played: their first step is past a limit.
    if not file.stem.endswith("_from_state")
]


def outcome(action, *arguments):
    try:
        return action(*arguments)
    except Fault as fault:
        return ("fault", fault.site)


def compare_plays(machine, seed, most_steps):
    """Gives the number of steps compared."""
    python, native, chance, steps = Engine(machine), NativeEngine(machine), random.Random(seed), 0
    while steps < most_steps:
        steps += 1
        position = outcome(python.stepper.start)
        assert (outcome(native.start) or native.position()) == position
        while position[0] != "fault" and steps < most_steps:
            options = [] if python.stepper.is_over(position) else outcome(python.stepper.options, position)
            assert outcome(native.options) == options
            if not options:
                scores = python.scores(position)
                assert all(score in (None, native.call("score", seat)) for seat, score in enumerate(scores))
            if not options or options[0] == "fault":
                break
            seat = python.seat(position)
            assert native.call("mover") == (-1 if seat is None else seat)
            index, steps = chance.randrange(len(options)), steps + 1
            position = outcome(python.stepper.step, position, options[index])
            assert (outcome(native.step, index) or native.position()) == position
    return steps


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_both_engines_agree_at_every_step(file):
    game = load_one(file)
    configurations = choose(game, {}, "covering")[0]
    picked = [
        configurations[0],
        *random.Random(1).sample(configurations[1:], min(2, len(configurations) - 1)),
    ]
    for seed, settings in enumerate(picked):
        steps = (
            30 if "lock" in file.stem or "cellar" in file.stem else 60 if "examples" in file.parts else 1_200
        )
        assert compare_plays(lower(game, settings), seed, steps) == steps
