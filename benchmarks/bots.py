"""Measures how well the search bot plays.

    python benchmarks/bots.py [connect_four] [hex] [leduc_poker] [fiefs] [lanterns] [duel]

The first three need OpenSpiel (the `benchmark` extra). Its bot's simulations are set after every play so that
it has as much processor time a move as ours has taken, practice included. Seats alternate throughout.
"""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean, stdev
from time import process_time
from typing import Any

from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.program import Machine
from rulecheck.machine.runtime import Log
from rulecheck.playtest.bots import ROUNDS, SearchBots
from rulecheck.playtest.matches import Bot, Match, Tally
from rulecheck.playtest.play_loop import make_plays
from rulecheck.python.engine import Engine

ROOT = Path(__file__).parent.parent
MOST_STEPS = 10_000
PLAN = ("Shire", "Crown", "Shilling", "Done", "Blight", "Croft", "Penny")
"""What the plan picks, best first. It buys no actions, so its only other choice is what to discard."""


def machine_of(path: str, **settings: Any) -> Machine:
    game = load_one(ROOT / path)
    return lower(game, configure(game, settings))


def with_error(values: list[float], digits: int = 2) -> str:
    """Their mean, with its 95% interval."""
    return f"{mean(values):.{digits}f} ± {1.96 * stdev(values) / len(values) ** 0.5:.{digits}f}"


@dataclass
class Clock:
    seconds: float = 0
    moves: int = 0

    def timed(self, choose: Callable[[], int]) -> int:
        start, pick = process_time(), choose()
        self.seconds, self.moves = self.seconds + process_time() - start, self.moves + 1
        return pick

    @property
    def per_move(self) -> float:
        return self.seconds / max(1, self.moves)


class Table:
    """A play in which the search bot has one seat, and all other picks are given by name."""

    def __init__(self, machine: Machine) -> None:
        self.engine, self.bots, self.clock = Engine(machine), SearchBots(machine), Clock()

    def start(self, seat: int, rounds: int, seed: int) -> None:
        self.bots.start({seat: rounds}, seed)
        self.position = self.engine.stepper.start(Log())

    @property
    def names(self) -> list[Any]:
        return [self.engine.name(self.position, pick) for pick in self.engine.stepper.options(self.position)]

    def bots_pick(self) -> Any:
        return self.names[self.clock.timed(self.bots.choose)]

    def step(self, name: Any) -> None:
        self.bots.follow(place := self.names.index(name))
        pick = self.engine.stepper.options(self.position)[place]
        self.position = self.engine.stepper.step(self.position, pick, Log())


@dataclass(frozen=True)
class Rivalry:
    path: str
    settings: dict[str, int]
    their_game: str
    name: Callable[[Any, int], Any]
    """Our name for one of OpenSpiel's actions in a state."""
    rounds: int
    plays: int


def _poker_name(state: Any, action: int) -> str:
    is_dealt = state.is_chance_node()
    return ("Jack", "Queen", "King")[action // 2] if is_dealt else ("Fold", "Call", "Raise")[action]


RIVALRIES = {
    "connect_four": Rivalry(
        "examples/classics/connect_four/connect_four.rules",
        {},
        "connect_four",
        lambda _, a: a + 1,
        8_000,
        200,
    ),
    "hex": Rivalry(
        "examples/classics/hex/hex.rules",
        {"side": 7},
        "hex(board_size=7)",
        lambda _, action: f"{'abcdefg'[action % 7]}{action // 7 + 1}",
        1_500,
        200,
    ),
    "leduc_poker": Rivalry(
        "tests/cases/peers/leduc_poker.rules", {}, "leduc_poker", _poker_name, 12_000, 2_000
    ),
}


def their_bot(game: Any, simulations: int, seed: int) -> Any:
    import pyspiel

    rollouts, exploring = pyspiel.RandomRolloutEvaluator(1, seed), 1.4 * game.max_utility()
    if game.get_type().information == pyspiel.GameType.Information.PERFECT_INFORMATION:
        return pyspiel.MCTSBot(game, rollouts, exploring, simulations, 1_000, True, seed, False)
    most_tried = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    return pyspiel.ISMCTSBot(seed, rollouts, exploring, simulations, -1, most_tried)


def against_open_spiel(rivalry: Rivalry) -> str:
    import pyspiel

    game, table = pyspiel.load_game(rivalry.their_game), Table(machine_of(rivalry.path, **rivalry.settings))
    clock, simulations, simulated, returns = Clock(), 1_000, 0, []
    for number in range(rivalry.plays):
        # Each deal is played from both seats.
        seat, chance, moves = number % 2, random.Random(number // 2), clock.moves
        state, rival = game.new_initial_state(), their_bot(game, simulations, number)
        table.start(seat, rivalry.rounds, number)
        while not state.is_terminal():
            actions = {rivalry.name(state, action): action for action in state.legal_actions()}
            if state.is_chance_node():
                action = chance.choice(state.legal_actions())
            elif state.current_player() == seat:
                action = actions[table.bots_pick()]
            else:
                action = clock.timed(partial(rival.step, state))
            table.step(rivalry.name(state, action))
            state.apply_action(action)
        returns.append(state.returns()[seat])
        simulated += simulations * (clock.moves - moves)
        simulations = max(10, round(table.clock.per_move * simulated / clock.seconds))
    won, lost = (sum(sign * value > 0 for value in returns) for sign in (1, -1))
    return (
        f"won {won} and lost {lost} of {rivalry.plays}, mean return {with_error(returns)}; "
        f"{1e3 * table.clock.per_move:.1f} ms a move at {rivalry.rounds} rounds, against "
        f"{1e3 * clock.per_move:.1f} ms at {simulated // clock.moves} simulations"
    )


def against_the_plan(
    plays: int = 60, rounds: int = ROUNDS, path: str = "examples/modern/fiefs/fiefs.rules"
) -> str:
    table, won, margins = Table(machine_of(path)), 0, []
    for number in range(plays):
        seat, chance = number % 2, random.Random(number)
        table.start(seat, rounds, number)
        while not table.engine.stepper.is_over(table.position):
            mover, names = table.engine.seat(table.position), table.names
            if mover is None:
                table.step(chance.choice(names))
            else:
                table.step(table.bots_pick() if mover == seat else _planned(names))
        scores = table.engine.scores(table.position)
        won += table.engine.winners(table.position) == (seat,)
        margins.append(scores[seat] - scores[1 - seat])
    return (
        f"won {won} of {plays} outright, by {with_error(margins, 1)} points; "
        f"{1e3 * table.clock.per_move:.1f} ms a move at {rounds} rounds"
    )


def _planned(names: list[str]) -> str:
    wanted = PLAN if "Done" in names else (*PLAN[4:], "Shire", "Shilling", "Crown")
    return next((name for name in wanted if name in names), names[0])


def among_themselves(machine: Machine, plays: int) -> tuple[Tally, str]:
    start, match = process_time(), Match(plays, 0, MOST_STEPS, (Bot("search"),) * machine.players)
    *_, tally = make_plays(machine, match, range(plays))
    return tally, f"{plays} plays in {process_time() - start:.1f} s, for {tally.work / 1e9:.1f} billion work"


def lanterns() -> str:
    tally, cost = among_themselves(machine_of("examples/modern/lanterns/lanterns.rules"), 60)
    return f"scored {with_error([score for seat, score in tally.scores.elements() if not seat], 1)}; {cost}"


def duel() -> str:
    lines = []
    for cards in (0, 3):
        tally, cost = among_themselves(machine_of("examples/modern/duel/duel.rules", second_cards=cards), 200)
        lines.append(f"with {cards} extra cards P2 won {tally.results['P2']} of {cost}")
    return "\n      ".join(lines)


def main(names: list[str]) -> None:
    measures = {name: partial(against_open_spiel, rivalry) for name, rivalry in RIVALRIES.items()}
    for name, measure in (measures | {"fiefs": against_the_plan, "lanterns": lanterns, "duel": duel}).items():
        if name in names or not names:
            print(f"{name}: {measure()}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
