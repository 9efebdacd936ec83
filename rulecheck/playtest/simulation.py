"""Has bots make many plays, and counts what happens. Each play's luck comes from the seed and its number."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import partial
from itertools import pairwise
from time import perf_counter

from rulecheck.knowledge.observations import WatchedStep
from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Machine, Settings
from rulecheck.machine.runtime import Fault, Log
from rulecheck.meaning.game import Game
from rulecheck.playtest.bots import ROUNDS, SearchBot, Thinker
from rulecheck.playtest.teams import team_results
from rulecheck.playtest.turn_order import Group, TurnOrders
from rulecheck.python.engine import Engine
from rulecheck.wasm import layout
from rulecheck.wasm.engine import NativeEngine, Outgrown, TeamResult
from rulecheck.wasm.steps import Records
from rulecheck.work.jobs import Executor

_REPORT_EVERY = 0.2


@dataclass(frozen=True)
class Match:
    plays: int
    seed: int
    most_steps: int
    searchers: tuple[int, ...] = ()
    """The seats of the search bots. The even-handed bot has the others."""
    rotates: bool = False
    """Whether the search bots move on one seat with each play."""
    rounds: int = ROUNDS


@dataclass
class Tally:
    results: Counter[str] = field(default_factory=Counter)
    teams: Counter[TeamResult] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    """In steps."""
    turns: Counter[int] = field(default_factory=Counter)
    """The lengths in turns, if the game has any."""
    orders: TurnOrders = field(default_factory=TurnOrders)
    widths: Counter[int] = field(default_factory=Counter)
    """How many choices had each number of options."""
    spreads: Counter[int] = field(default_factory=Counter)
    """The gap between the highest and the lowest score at each ending."""
    scores: Counter[tuple[int, int]] = field(default_factory=Counter)
    """By seat and score."""
    uses: Counter[int] = field(default_factory=Counter)
    """How often each block ran."""
    searchers: Counter[tuple[int, bool]] = field(default_factory=Counter)
    """By a search bot's seat, and whether it won."""
    seconds: float = 0

    def add(self, other: "Tally") -> None:
        for part in fields(self):
            if part.name != "seconds":
                getattr(self, part.name).update(getattr(other, part.name))
        self.seconds += other.seconds


def winners(result: str) -> Group:
    return tuple(int(seat[1:]) - 1 for seat in result.split("+")) if result.startswith("P") else ()


def simulate(game: Game, settings: Settings, match: Match, executor: Executor) -> Tally:
    """If the executor is interrupted, the tally is of the plays made so far."""
    least = 1 if match.searchers else 200
    parts = max(1, min(executor.parts, match.plays // least))
    ends = [match.plays * part // parts for part in range(parts + 1)]
    jobs = [partial(_play, game, settings, match, range(*pair)) for pair in pairwise(ends)]
    tally = Tally()
    for outcome in executor.run(jobs, most_seconds=None):
        if outcome.stop:
            raise Outgrown(f"{outcome.stop.value} before the plays were made")
        tally.add(outcome.latest or Tally())
    return tally


def _play(game: Game, settings: Settings, match: Match, numbers: range) -> Iterator[Tally]:
    return (_with_search if match.searchers else evenly)(lower(game, settings), match, numbers)


def evenly(machine: Machine, match: Match, numbers: range) -> Iterator[Tally]:
    """Yields the tally so far, now and then."""
    engine, tally = NativeEngine(machine, Records.USES, ["simulate"]), Tally()
    number, effort = numbers.start, 1_000
    while number < numbers.stop:
        start = perf_counter()
        number = engine.call("simulate", match.seed % 2**63, number, numbers.stop, match.most_steps, effort)
        tally.seconds += (seconds := perf_counter() - start)
        effort *= 4 if seconds < _REPORT_EVERY / 4 else 1
        _take_tallies(engine, tally)
        tally.widths = +Counter(dict(enumerate(engine.numbers(engine.at["widths"], layout.WIDEST + 1))))
        tally.uses = +Counter(dict(enumerate(engine.numbers(engine.at["marks"], engine.layout.events))))
        yield tally


def _take_tallies(engine: NativeEngine, tally: Tally) -> None:
    players, orders = engine.machine.players, list[tuple[int, ...]]([()])
    for link in engine.numbers(engine.at["order_links"] + 4, engine["orders"], "I"):
        orders.append((*orders[link // players], link % players))
    plain = {layout.LENGTHS: tally.lengths, layout.TURNS: tally.turns, layout.SPREADS: tally.spreads}
    for count, kind, key in engine.take_tallies():
        if kind in plain:
            plain[kind][key] += count
        elif kind == layout.OUTCOMES:
            tally.results[engine.result(key)] += count
        elif kind == layout.TEAMS:
            tally.teams[engine.team_result(key)] += count
        elif kind >= layout.ORDERS:
            tally.orders.add(orders[kind - layout.ORDERS], winners(engine.result(key)), players, count)
        else:
            tally.scores[kind - layout.SEAT_SCORES, key] += count


class _CountedMarks(set[int]):
    def __init__(self, uses: Counter[int]) -> None:
        self._uses = uses

    def add(self, number: int) -> None:
        self._uses[number] += 1


def _with_search(machine: Machine, match: Match, numbers: range) -> Iterator[Tally]:
    thinker, tally = Thinker(Engine(machine), match.rounds), Tally()
    has_turns = layout.has_turns(machine)
    for number in numbers:
        start, chance = perf_counter(), random.Random(f"{match.seed} {number}")
        seats = [(seat + number * match.rotates) % machine.players for seat in match.searchers]
        bots = {seat: SearchBot(thinker, seat, random.Random(chance.random())) for seat in seats}
        log, asked = Log(), list[int]()
        result = _one_play(thinker.engine, bots, chance, match.most_steps, tally, log, asked)
        tally.results[result] += 1
        tally.turns.update([len(log.turns)] if has_turns else [])
        order = list(dict.fromkeys(log.turns if has_turns else asked))
        tally.orders.add(order, winners(result), machine.players)
        tally.searchers.update((seat, seat in winners(result)) for seat in seats)
        tally.seconds += perf_counter() - start
        yield tally


def _one_play(
    engine: Engine,
    bots: dict[int, SearchBot],
    chance: random.Random,
    most_steps: int,
    tally: Tally,
    log: Log,
    asked: list[int],
) -> str:
    """Leaves the turns in `log`, and in `asked` the seat that made each choice."""
    steps, before, pick = 0, None, None
    log.ran = _CountedMarks(tally.uses)
    try:
        while True:
            log.shown, log.broken = [], []
            position = engine.stepper.step(before, pick, log) if before else engine.stepper.start(log)
            for bot in bots.values():
                bot.follow(WatchedStep(log.shown, position))
            if engine.stepper.is_over(position):
                break
            options, seat = engine.stepper.options(position), engine.seat(position)
            if steps == most_steps:
                return "unfinished"
            if seat is not None:
                tally.widths[min(len(options), layout.WIDEST)] += 1
                asked.append(seat)
            pick = bots[seat].pick(position, options) if seat in bots else chance.choice(options)
            before, steps = position, steps + 1
    except Fault as fault:
        return f"!{engine.machine.sites[fault.site].check}"
    finally:
        tally.lengths[steps] += 1
    tally.teams.update(team_results(engine, position))
    scores = [score for score in engine.scores(position) if score is not None]
    if len(scores) == engine.machine.players:
        tally.scores.update(enumerate(scores))
        tally.spreads[max(scores) - min(scores)] += 1
    return engine.result(position)
