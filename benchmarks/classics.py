"""Compares the games in examples/classics with OpenSpiel, and records its figures for tests/test_classics.py.

    python benchmarks/classics.py [NAME...]

It needs the `benchmark` extra. Along random plays, both sides must have the same legal moves at every step,
and the same result. What is written to tests/classics/ comes from OpenSpiel alone.
"""

import json
import random
import sys
from collections import Counter
from dataclasses import dataclass
from statistics import fmean, stdev

import pyspiel
from compare import OPEN_SPIEL, ROOT
from translations import PLAYS, Step

import rulecheck


@dataclass(frozen=True)
class Effort:
    depth: int | None
    """Of the count of move sequences."""
    compared: int
    """Plays that are compared step by step."""
    sampled: int
    """Plays behind the rates."""


EFFORTS = {
    "breakthrough": Effort(4, 100, 50_000),
    "chess": Effort(4, 40, 5_000),
    "connect_four": Effort(7, 1_000, 200_000),
    "go": Effort(2, 100, 20_000),
    "hearts": Effort(None, 500, 50_000),
    "hex": Effort(2, 100, 30_000),
    "othello": Effort(7, 300, 10_000),
    "quoridor": Effort(2, 12, 3_000),
}


@dataclass(frozen=True)
class Play:
    steps: list[Step]
    result: str | None
    """`None` if OpenSpiel ended it for a repetition, where our rules play on."""


def result_of(name: str, returns: list[float]) -> str:
    # OpenSpiel numbers White second.
    returns = returns[::-1] if name == "chess" else returns
    best = [f"P{seat}" for seat, value in enumerate(returns, 1) if value == max(returns)]
    return "+".join(best) if any(returns) else "tie"


def random_play(name: str, game: pyspiel.Game, chance: random.Random) -> Play:
    state = game.new_initial_state()
    steps = list(PLAYS[name](state, chance))
    result = None if "repetition" in steps[-1].shows else result_of(name, state.returns())
    steps[-1].shows |= {f"result {result}"} if result and "+" not in result else set()
    return Play(steps, result)


def compare(ours: rulecheck.Game, play: Play) -> None:
    position = ours.start()
    for step in play.steps:
        mine, theirs = (Counter(map(str, options)) for options in (position.options, step.options))
        if mine != theirs:
            sys.exit(f"Only ours: {mine - theirs}. Only theirs: {theirs - mine}.\n{position.trace}")
        position = position.apply(step.pick)
    if position.violated or (play.result and position.result != play.result):
        sys.exit(f"Ours: {position.result} {position.violated}. Theirs: {play.result}.\n{position.trace}")


def shortest_showings(plays: list[Play]) -> list[dict[str, object]]:
    """For each rare rule, the play that meets it soonest, as far as two steps later."""
    soonest: dict[str, tuple[int, int]] = {}
    for number, play in enumerate(plays):
        for at, step in enumerate(play.steps):
            for rule in step.shows - {"repetition"}:
                soonest[rule] = min(soonest.get(rule, (at, number)), (at, number))
    records: list[dict[str, object]] = []
    for _, number in sorted(soonest.values(), reverse=True):
        rules = [rule for rule, (_, where) in soonest.items() if where == number]
        if rules:
            play = plays[number]
            steps = play.steps[: max(soonest[rule][0] for rule in rules) + 3]
            shown = sorted(rule for rule in soonest if any(rule in step.shows for step in steps))
            soonest = {rule: place for rule, place in soonest.items() if rule not in shown}
            is_whole = len(steps) == len(play.steps)
            records.append(
                {
                    "shows": shown,
                    "result": play.result if is_whole else None,
                    "options": [len(step.options) for step in steps],
                    "picks": [step.pick for step in steps],
                }
            )
    return records


def sequences(state: pyspiel.State, depth: int) -> int:
    if depth == 1:
        return len(state.legal_actions())
    return sum(sequences(state.child(action), depth - 1) for action in state.legal_actions())


def sample(name: str, game: pyspiel.Game, plays: int) -> dict[str, object]:
    bots = [pyspiel.make_uniform_random_bot(seat, seat + 1) for seat in range(game.num_players())]
    results, lengths = Counter[str](), []
    for number in range(plays):
        state = game.new_initial_state()
        results[result_of(name, pyspiel.evaluate_bots(state, bots, number))] += 1
        steps = len(state.history())
        # Our four passes are one step each, not three.
        lengths.append(steps - 8 if name == "hearts" and state.history()[0] else steps)
    length = {"mean": round(fmean(lengths), 3), "deviation": round(stdev(lengths), 3)}
    return {"plays": plays, "results": dict(sorted(results.items())), "length": length}


def record(name: str) -> None:
    game, effort, chance = pyspiel.load_game(OPEN_SPIEL[name]), EFFORTS[name], random.Random(1)
    ours = rulecheck.load(ROOT / "examples" / "classics" / name)
    plays = [random_play(name, game, chance) for _ in range(effort.compared)]
    for play in plays:
        compare(ours, play)
    met = Counter(rule for play in plays for step in play.steps for rule in step.shows)
    print(f"{name}: the same at {sum(len(play.steps) for play in plays):,} steps; {dict(met)}", flush=True)
    depths = [effort.depth] if effort.depth else []
    figures = {
        "source": f"OpenSpiel {pyspiel.__version__}, {OPEN_SPIEL[name]}",
        "sequences": {depth: sequences(game.new_initial_state(), depth) for depth in depths},
        "sample": sample(name, game, effort.sampled),
    }
    lines = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in figures.items())
    showings = ",\n".join(f"    {json.dumps(showing)}" for showing in shortest_showings(plays))
    text = f'{{\n{lines}  "plays": [\n{showings}\n  ]\n}}\n'
    (ROOT / "tests" / "classics" / f"{name}.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= EFFORTS.keys():
        sys.exit(__doc__)
    for name in sys.argv[1:] or EFFORTS:
        record(name)
