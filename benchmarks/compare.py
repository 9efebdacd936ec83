"""Runs rulecheck and its peers in turn, on one core, and prints the ratios.

    python benchmarks/compare.py [plays] [search] [games]

`plays` needs OpenSpiel (the `benchmark` extra), and `search` needs `spin` and a C compiler. Each figure is
the best of several turns, since other work on the machine can only slow a run down.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from rulecheck.checking.games import load_one, main_files
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.program import Machine
from rulecheck.playtest.census import take_census
from rulecheck.playtest.simulation import Match, evenly
from rulecheck.python.engine import Engine
from rulecheck.wasm.engine import NativeEngine
from rulecheck.wasm.steps import Records

HERE = Path(__file__).parent
TURNS = 5
MOST_STEPS = 10_000


def machine_of(path: Path) -> Machine:
    game = load_one(path)
    return lower(game, configure(game, {}))


def timed(action: Callable[[], object]) -> float:
    start = perf_counter()
    action()
    return perf_counter() - start


def our_rates(machine: Machine, plays: int) -> tuple[float, float]:
    """Plays and steps a second, with all of `simulate`'s statistics kept."""
    *_, tally = evenly(machine, Match(plays, 1, MOST_STEPS), range(plays))
    steps = sum(length * count for length, count in tally.lengths.items())
    return plays / tally.seconds, steps / tally.seconds


def open_spiel_rate(name: str, plays: int) -> float:
    """One search of one simulation makes all of its rollouts in C++, which is OpenSpiel's fastest path."""
    import pyspiel

    game = pyspiel.load_game(name)
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(plays, 1), 2.0, 1, 1000, False, 1, False)
    return plays / timed(lambda: bot.mcts_search(game.new_initial_state()))


def compare_plays() -> None:
    for name, plays in (("tic_tac_toe", 300_000), ("connect_four", 50_000)):
        machine = machine_of(HERE.parent / "tests" / "cases" / "classics" / f"{name}.rules")
        turns = [(our_rates(machine, 8 * plays)[0], open_spiel_rate(name, plays)) for _ in range(TURNS)]
        ours, theirs = map(max, zip(*turns, strict=True))
        print(f"{name}: {ours:,.0f} plays a second, OpenSpiel {theirs:,.0f}: {ours / theirs:.1f}x")


def compare_search() -> None:
    machine, ours, theirs = machine_of(HERE / "tic_tac_toe_4.rules"), [], []
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(HERE / "tic_tac_toe_4.pml", folder)
        for command in (
            "spin -a tic_tac_toe_4.pml",
            "cc -O2 -DSAFETY -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -o pan pan.c",
        ):
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        for _ in range(3):
            start = perf_counter()
            census = take_census(machine, None, 2_000 << 20, lambda _: None)
            ours.append(perf_counter() - start)
            output = subprocess.run(
                ["./pan", "-w24"], cwd=folder, check=True, capture_output=True, text=True
            ).stdout
            theirs.append(perf_counter() - start - ours[-1])
    states, megabytes = (
        re.findall(rf"([\d.]+)\s+{words}", output)[0] for words in ("states, stored", "total actual")
    )
    for name, count, seconds, size in (
        ("rulecheck", census.positions, min(ours), census.bytes),
        ("Spin", int(states), min(theirs), float(megabytes) * 2**20),
    ):
        print(
            f"4x4 tic-tac-toe, {name}: {count:,} positions in {seconds:.1f} s, {size / count:.1f} bytes each"
        )
    print(f"4x4 tic-tac-toe: {min(theirs) / min(ours):.1f}x")


def python_rate(machine: Machine) -> float:
    stepper, chance, steps, start = Engine(machine).stepper, random.Random(1), 0, perf_counter()
    while perf_counter() - start < 1:
        position, first = stepper.start(), steps
        while not stepper.is_over(position) and steps - first < MOST_STEPS:
            position, steps = stepper.step(position, chance.choice(stepper.options(position))), steps + 1
    return steps / (perf_counter() - start)


def compare_games() -> None:
    for file in main_files(HERE.parent / "spec"):
        seconds = timed(lambda file=file: NativeEngine(machine_of(file), Records.USES, ["simulate"]))
        machine = machine_of(file)
        plays = int(our_rates(machine, 50)[0] / 2) + 50
        turns = [(our_rates(machine, plays)[1], python_rate(machine)) for _ in range(3)]
        ours, python = map(max, zip(*turns, strict=True))
        rates = f"{ours:,.0f} steps a second, Python {python:,.0f}: {ours / python:.0f}x"
        print(f"{machine.title}: {rates}; read and compiled in {seconds:.2f} s")


if __name__ == "__main__":
    parts = {"plays": compare_plays, "search": compare_search, "games": compare_games}
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(__doc__)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for part in sys.argv[1:] or parts:
        parts[part]()
