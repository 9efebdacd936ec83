"""Runs rulecheck and its peers in turn, on one core, and prints the ratios.

    python benchmarks/compare.py [plays [NAME...]] [search] [games] [effects]

A NAME is a game (`go`), a group (`examples`, `peers`) or both (`peers/go`). `plays` needs OpenSpiel (the
`benchmark` extra), and `search` needs `spin` and a C compiler. Each figure is in processor time, and is the
best of several turns, since other work on the machine can only slow a run down.
"""

import multiprocessing
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from time import process_time

from rulecheck.checking.games import load_one, main_files
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.program import Machine
from rulecheck.playtest.census import take_census
from rulecheck.playtest.matches import Match
from rulecheck.playtest.play_loop import make_plays
from rulecheck.python.engine import Engine

HERE = Path(__file__).parent
ROOT = HERE.parent
TURNS = 3
SECONDS = 0.5
MOST_STEPS = 10_000
DEALS = 100

# OpenSpiel's name for each game, at the default settings of our rule files.
OPEN_SPIEL = {
    "breakthrough": "breakthrough(rows=8,columns=8)",
    "chess": "chess",
    "connect_four": "connect_four",
    "go": "go(board_size=9,komi=7.5,max_game_length=162)",
    "gomoku": "gomoku(size=15,connect=5)",
    "hearts": "hearts",
    "hex": "hex(board_size=11)",
    "kuhn_poker": "kuhn_poker",
    "leduc_poker": "leduc_poker",
    "liars_dice": "liars_dice(numdice=1,dice_sides=6)",
    "mancala": "mancala",
    "othello": "othello",
    "quoridor": "quoridor(board_size=9,wall_count=10)",
}
# The settings at which a modern example has the rules of its version without effects.
SAME_RULES = {"fiefs": {"market": "basic"}}
GROUPS = {
    "examples": main_files(ROOT / "examples" / "classics"),
    "peers": main_files(ROOT / "tests" / "cases" / "peers"),
}


def machine_of(path: Path) -> Machine:
    game = load_one(path)
    return lower(game, configure(game, {}))


class Simulation:
    """Random plays as `simulate` makes them, with all of its statistics kept."""

    def __init__(self, machine: Machine) -> None:
        endless = 2**31 - 1
        self._tallies = make_plays(machine, Match(endless, 1, MOST_STEPS), range(endless))
        # The first, tiny batch takes the compiling with it.
        self._totals = self._next_totals()

    def _next_totals(self) -> tuple[int, int]:
        lengths = next(self._tallies).lengths
        return lengths.total(), sum(length * count for length, count in lengths.items())

    def rates(self) -> tuple[float, float]:
        """Plays and steps a second."""
        (plays, steps), start = self._totals, process_time()
        while (seconds := process_time() - start) < SECONDS:
            self._totals = self._next_totals()
        return (self._totals[0] - plays) / seconds, (self._totals[1] - steps) / seconds


def open_spiel_rates(name: str) -> Iterator[float]:
    """Plays a second, again and again.

    One search of one simulation makes all of its rollouts in C++, which is OpenSpiel's fastest path. It
    cannot start at a chance step, so a game that opens with a deal is dealt many times off the clock, and
    rolled out equally from each deal. Our plays include their deals, so OpenSpiel is charged for each step
    of a deal what its other steps cost on average.
    """
    import pyspiel

    game, chance = pyspiel.load_game(name), random.Random(1)
    starts, share = [game.new_initial_state()], 1.0
    if starts[0].is_chance_node():
        starts, dealt, whole = [], 0, 0
        for _ in range(DEALS):
            state, start = game.new_initial_state(), None
            while not state.is_terminal():
                if state.is_chance_node():
                    state.apply_action(chance.choices(*zip(*state.chance_outcomes(), strict=True))[0])
                else:
                    start = state.clone() if start is None else start
                    state.apply_action(chance.choice(state.legal_actions()))
            starts.append(start)
            dealt, whole = dealt + len(start.history()), whole + len(state.history())
        share = 1 - dealt / whole
    each = 1
    while True:
        rollouts = pyspiel.RandomRolloutEvaluator(each, chance.randrange(2**31))
        bot, began = pyspiel.MCTSBot(game, rollouts, 2.0, 1, 1000, False, 1, False), process_time()
        for start in starts:
            bot.mcts_search(start)
        seconds = process_time() - began
        if seconds > SECONDS / 2:
            yield each * len(starts) * share / seconds
        each = max(1, round(each * SECONDS / max(seconds, SECONDS / 20)))


def names_of(group: str, file: Path) -> set[str]:
    return {group, file.stem, f"{group}/{file.stem}"}


def compare_plays(names: set[str]) -> None:
    for group, files in GROUPS.items():
        ratios = []
        for file in (file for file in files if not names or names & names_of(group, file)):
            simulation, rates = Simulation(machine_of(file)), open_spiel_rates(OPEN_SPIEL[file.stem])
            turns = [(simulation.rates()[0], next(rates)) for _ in range(TURNS)]
            ours, theirs = map(max, zip(*turns, strict=True))
            ratios.append(ours / theirs)
            figures = f"{ours:>12,.0f} plays a second, OpenSpiel {theirs:>10,.0f}: {ratios[-1]:.3g}x"
            print(f"{group + '/' + file.stem:22}{figures}", flush=True)
        if len(ratios) > 1:
            print(f"{group}: geometric mean of {len(ratios)}: {geometric_mean(ratios):.3g}x", flush=True)


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare_search() -> None:
    machine, ours, theirs = machine_of(HERE / "tic_tac_toe_4.rules"), [], []
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(HERE / "tic_tac_toe_4.pml", folder)
        for command in (
            "spin -a tic_tac_toe_4.pml",
            "cc -O2 -DSAFETY -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -o pan pan.c",
        ):
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        for _ in range(TURNS):
            start = process_time()
            census = take_census(machine, None, 2_000 << 20, lambda _: None)
            ours.append(process_time() - start)
            start = children_time()
            output = subprocess.run(
                ["./pan", "-w24"], cwd=folder, check=True, capture_output=True, text=True
            ).stdout
            theirs.append(children_time() - start)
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
    stepper, chance, steps, start = Engine(machine).stepper, random.Random(1), 0, process_time()
    while process_time() - start < SECONDS:
        position, first = stepper.start(), steps
        while not stepper.is_over(position) and steps - first < MOST_STEPS:
            position, steps = stepper.step(position, chance.choice(stepper.options(position))), steps + 1
    return steps / (process_time() - start)


def measure_game(file: Path) -> str:
    """The peak memory is that of the whole process, up to the end of its first turn of compiled plays."""
    start = process_time()
    simulation = Simulation(machine := machine_of(file))
    seconds = process_time() - start
    simulation.rates()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    turns = [(simulation.rates()[1], python_rate(machine)) for _ in range(TURNS)]
    ours, python = map(max, zip(*turns, strict=True))
    rates = f"{ours:,.0f} steps a second, Python {python:,.0f}: {ours / python:.0f}x"
    return f"{machine.title}: {rates}; read and compiled in {seconds:.2f} s; peak {peak / 2**20:.0f} MB"


def compare_games() -> None:
    # Each game gets a process that inherits no peak from this one or from another game.
    with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:
        for line in pool.imap(measure_game, [*main_files(ROOT / "spec"), *main_files(ROOT / "examples")]):
            print(line, flush=True)


def compare_effects() -> None:
    for old in main_files(ROOT / "tests" / "cases" / "modern"):
        game = load_one(ROOT / "examples" / "modern" / old.stem)
        new = lower(game, configure(game, SAME_RULES.get(old.stem, {})))
        simulations = Simulation(new), Simulation(machine_of(old))
        turns = [[simulation.rates()[0] for simulation in simulations] for _ in range(2 * TURNS)]
        ours, theirs = map(max, zip(*turns, strict=True))
        print(f"{old.stem}: {ours:,.0f} plays a second, {theirs:,.0f} without effects: {ours / theirs:.2f}x")


def main(words: list[str]) -> None:
    known = {name for group, files in GROUPS.items() for file in files for name in names_of(group, file)}
    names = known.intersection(words)
    parts = {"plays": lambda: compare_plays(names), "search": compare_search}
    parts |= {"games": compare_games, "effects": compare_effects}
    if not set(words) - names <= parts.keys() or (names and "plays" not in words):
        sys.exit(__doc__)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for part in [word for word in words if word in parts] or parts:
        parts[part]()


if __name__ == "__main__":
    main(sys.argv[1:])
