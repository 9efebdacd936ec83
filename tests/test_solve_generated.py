"""The solver against brute force, on random games."""

import os
import random
from collections import Counter
from fractions import Fraction
from functools import partial

import pytest
from generated.bluffs import best_reply, generate_bluff
from generated.drafts import MAIN
from generated.games import generate_quickly, load, machine_of
from generated.mazes import FAULT, Ending, generate_maze, has_won
from reference.components import Components
from reference.exploration import Tree

from rulecheck.python.engine import Engine
from rulecheck.solving.contests import contests_of
from rulecheck.solving.findings import Findings
from rulecheck.solving.limits import Limits
from rulecheck.solving.open_games import OpenGame
from rulecheck.solving.solver import solver_for
from rulecheck.solving.spots import Spot

TIMES = int(os.environ.get("RULECHECK_SOLVE_TIMES", "1"))
near = partial(pytest.approx, abs=1e-9)


def solved(machine, goal):
    engine = Engine(machine)
    for contest in contests_of(machine, goal):
        solver = solver_for(engine, contest, Limits(), Findings(*contest.limits))
        solver.solve(Limits().budget())
        yield contest, solver


def worth_in(contest):
    def points(ending, side):
        if contest.goal == "win":
            return any(has_won(ending, seat) for seat in side)
        return Fraction(sum(ending.scores[seat] for seat in side), len(side))

    return lambda end: points(end, contest.side) - max((points(end, r) for r in contest.rivals), default=0)


def rooms_of(maze, start):
    found = {0: start}
    for room in (waiting := [0]):
        for way, target in enumerate(maze.exits[room]):
            if isinstance(target, int) and target not in found:
                found[target] = found[room].after(way)
                waiting.append(target)
    return found


def compare_maze(maze, contest, solver, counts):
    found, worth, (least, most) = solver.findings, worth_in(contest), contest.limits
    endless = min([0, *map(worth, maze.endings)]) if contest.is_for_own_score else 0
    value = partial(maze.value, contest.side, worth, endless=endless)
    low, high = value(fault=least), value(fault=most)
    assert found.low <= low and high <= found.high
    assert (found.low, found.high, found.is_exact) == (near(low), near(high), low == high)
    assert found.forces[0] in (None, low == most) and found.forces[1] in (None, high == least)
    assert found.stop == (None if low == high else "fault")
    counts.update(loops=found.can_loop, open=low != high, fractions=low.denominator > 1)

    # Each camp's picks must really make sure of its bound, and not go round in circles.
    rooms = rooms_of(maze, solver.start)
    picks = {
        room: solver.pick(spot, Limits().budget()) for room, spot in rooms.items() if spot.seat is not None
    }
    own, other = ({r: way for r, way in picks.items() if contest.camp(maze.movers[r]) == c} for c in (0, 1))
    assert (value(fault=least, fixed=own), value(fault=most, fixed=other)) == (near(low), near(high))

    if found.is_exact and maze.movers[0] is not None and not any(FAULT in exits for exits in maze.exits):
        solver.describe(Limits().budget())
        after = [worth(to) if isinstance(to, Ending) else value(fault=0, start=to) for to in maze.exits[0]]
        for choice in found.first_choices:
            assert (choice.best, choice.undecided) == ([w for w, v in enumerate(after) if v == low], [])
            counts["first choices"] += 1


@pytest.mark.slow
def test_games_with_loops_dice_and_faults_have_the_values_and_strategies_that_brute_force_gives():
    counts = Counter()
    for seed in range(18 * TIMES):
        chance = random.Random(seed)
        maze = generate_maze(chance, players=chance.choice([1, 2, 2, 2, 3]))
        for contest, solver in solved(machine_of(load({MAIN: maze.text})), chance.choice(["win", "score"])):
            try:
                compare_maze(maze, contest, solver, counts)
            except AssertionError as failure:
                raise AssertionError(f"seed {seed}, for the {contest.goal}:\n{maze.text}") from failure
    assert min(counts[kind] for kind in ("loops", "open", "fractions", "first choices")) >= 2, counts


def compare_replies(tree, contest, solver):
    """Each bound must be what the best reply gets against a strategy that goes only by what its seat sees."""
    spots, seen = {(): Spot(solver.start.engine)}, {}

    def spot_of(position):
        if position.picks not in spots:
            earlier = tree.positions[position.picks[:-1]]
            spot = spot_of(earlier)
            spots[position.picks] = spot.after(pick_of(spot, earlier.options[position.picks[-1]]))
        return spots[position.picks]

    def pick_of(spot, name):
        return spot.engine.find(spot.position, list(spot.weights), name)[0]

    def strategy(position):
        spot = spot_of(position)
        if isinstance(solver, OpenGame):
            mix = {solver.pick(spot, Limits().budget()): 1}
        else:
            mix = dict(zip(*solver.mix(spot), strict=True))
        shares = {key: mix.get(pick_of(spot, name), 0) for key, name in position.options.items()}
        if not (isinstance(solver, OpenGame) or (contest.is_against_all and contest.camp(spot.seat))):
            known = position.mover, position.knowledge[position.mover].history
            assert seen.setdefault(known, shares) == shares, "a strategy goes by a secret"
        return shares

    def gain(camp, result):
        if result.startswith("!"):
            return (contest.limits[1], -contest.limits[0])[camp]
        own, *rivals = (
            any(f"P{seat + 1}" in result.split("+") for seat in side)
            for side in (contest.side, *contest.rivals)
        )
        return (own - sum(rivals)) * (-1 if camp else 1)

    seats = range(contest.machine.players)
    high, loss = (
        best_reply(tree, [f"P{s + 1}" for s in seats if contest.camp(s) == c], strategy, partial(gain, c))
        for c in (0, 1)
    )
    assert (solver.findings.low, solver.findings.high) == (near(-loss), near(high))


@pytest.mark.slow
def test_strategies_with_secrets_cannot_be_beaten_in_the_reference_interpreter():
    mixed = 0
    for seed in range(10 * TIMES):
        chance = random.Random(seed)
        game = load({MAIN: (text := generate_bluff(chance, players=chance.choice([2, 2, 2, 3])))})
        tree = Tree(Components(game), chance, 2_000)
        assert tree.is_whole
        for contest, solver in solved(machine_of(game), "win"):
            assert solver.findings.is_exact, text
            compare_replies(tree, contest, solver)
            mixed += round(solver.findings.low, 6) % 1 != 0
    assert mixed >= 3


@pytest.mark.slow
def test_games_that_use_the_whole_language_agree_with_the_reference_interpreter():
    compared = 0
    for seed in range(10 * TIMES):
        chance = random.Random(seed)
        game = load(generate_quickly(chance, ["secrets", "anything", "scores", "piles"][seed % 4]))
        if (machine := machine_of(game)) and (tree := Tree(Components(game), chance, 100)).is_whole:
            for contest, solver in solved(machine, "win"):
                if (solver.findings.low, solver.findings.high) != contest.limits:
                    compare_replies(tree, contest, solver)
                    compared += 1
    assert compared >= 3
