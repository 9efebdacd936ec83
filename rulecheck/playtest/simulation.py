"""Has bots make many plays, and counts what happens. Each play's luck comes from the seed and its number."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import partial
from itertools import pairwise, repeat
from time import perf_counter

from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Machine, Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest.bots import MOST_ROUNDS, ROUNDS
from rulecheck.playtest.turn_order import Group, TurnOrders
from rulecheck.wasm import layout
from rulecheck.wasm.engine import NativeEngine, Outgrown, TeamResult
from rulecheck.wasm.kernel.structures import SEARCH_BOT
from rulecheck.wasm.steps import Records
from rulecheck.work.jobs import Executor

_REPORT_EVERY = 0.2
_METERED_PLAYS = range(1_000, 1_020)
"""Not the first ones, which also count the options of every choice."""
_METERED_STEPS, _METERED_FUEL = 2_000, 50_000_000
_FUEL_PER_WORK, _STEP_OVERHEAD = 8, 20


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
    budgets: tuple[int, ...] = ()
    """If given, the rounds of each of the search bots, in place of `rounds`."""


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
    work: int = 0
    """The same on any machine; a unit is about a nanosecond. With no search bot, all steps count alike."""
    seconds: float = 0

    def add(self, other: "Tally") -> None:
        for part in fields(self):
            if part.name not in ("work", "seconds"):
                getattr(self, part.name).update(getattr(other, part.name))
        self.work += other.work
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
    return make_plays(lower(game, settings), match, numbers)


def step_work(machine: Machine) -> int:
    """What a step of this game counts for. It is measured in instructions, so any machine gives the same."""
    engine, plays = NativeEngine(machine, Records.USES, ["simulate"], is_metered=True), _METERED_PLAYS.start
    while plays in _METERED_PLAYS and engine.fuel_used < _METERED_FUEL:
        plays = engine.call("simulate", 0, plays, plays + 1, _METERED_STEPS, 1)
    return _STEP_OVERHEAD + engine.fuel_used * layout.STEP_WORK // (engine["work"] * _FUEL_PER_WORK)


def _seated(machine: Machine, match: Match) -> NativeEngine:
    if not match.searchers:
        return NativeEngine(machine, Records.USES, ["simulate"])
    kernel = ["simulate", "seat_bot", "think"]
    engine = NativeEngine(machine, Records.USES, kernel, step_work=step_work(machine))
    for seat, rounds in zip(match.searchers, match.budgets or repeat(match.rounds), strict=False):
        engine.call("seat_bot", seat, SEARCH_BOT, min(rounds, MOST_ROUNDS))
    engine.set(rotates=match.rotates)
    return engine


def make_plays(machine: Machine, match: Match, numbers: range) -> Iterator[Tally]:
    """Yields the tally so far, now and then."""
    engine, tally = _seated(machine, match), Tally()
    number, effort = numbers.start, 1_000 * layout.STEP_WORK
    while number < numbers.stop:
        start = perf_counter()
        number = engine.call("simulate", match.seed % 2**63, number, numbers.stop, match.most_steps, effort)
        tally.seconds += (seconds := perf_counter() - start)
        effort *= 4 if seconds < _REPORT_EVERY / 4 else 1
        tally.work = engine["work"]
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
        elif kind == layout.SEARCHERS:
            tally.searchers[key >> 1, bool(key & 1)] += count
        elif kind == layout.TEAMS:
            tally.teams[engine.team_result(key)] += count
        elif kind >= layout.ORDERS:
            tally.orders.add(orders[kind - layout.ORDERS], winners(engine.result(key)), players, count)
        else:
            tally.scores[kind - layout.SEAT_SCORES, key] += count
