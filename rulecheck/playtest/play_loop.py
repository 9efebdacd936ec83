"""Has the module make plays, and reads off its counts. A play's luck comes from the seed and its number."""

from collections import Counter
from collections.abc import Iterator, Sequence
from time import perf_counter

from rulecheck.machine.program import Machine
from rulecheck.playtest.bots import MOST_ROUNDS
from rulecheck.playtest.matches import Bot, Match, Tally, winners
from rulecheck.playtest.readings import Readings
from rulecheck.playtest.subjects import Subjects
from rulecheck.wasm import layout
from rulecheck.wasm.engine import NativeEngine
from rulecheck.wasm.kernel import kinds
from rulecheck.wasm.kernel.structures import LONGEST_TRIAL, RANDOM_BOT, SEARCH_BOT
from rulecheck.wasm.steps import Records

LONGEST_PLAY = 8
"""In a match with a limit on its work, a play is cut off when it has had one part in this many."""
_REPORT_EVERY = 0.2
_METERED_PLAYS = range(1_000, 1_020)
"""Not the first ones, which also count the options of every choice."""
_METERED_STEPS, _METERED_FUEL = 2_000, 50_000_000
_FUEL_PER_WORK, _STEP_OVERHEAD = 8, 20
_BRANCHES = 2
_NO_LIMIT = 1 << 61


def step_work(machine: Machine) -> int:
    """What a step of this game counts for. It is measured in instructions, so any machine gives the same."""
    engine, plays = NativeEngine(machine, Records.USES, ["simulate"], is_metered=True), _METERED_PLAYS.start
    _reserve_leads(engine)
    while plays in _METERED_PLAYS and engine.fuel_used < _METERED_FUEL:
        plays = engine.call("simulate", 0, plays, plays + 1, _METERED_STEPS, 1)
    return _STEP_OVERHEAD + engine.fuel_used * layout.STEP_WORK // (engine["work"] * _FUEL_PER_WORK)


def _reserve_leads(engine: NativeEngine) -> None:
    """With strategies or search bots the module notes who leads. Without room it writes over the state."""
    engine.set(leads=engine.reserve(16 * kinds.MOST_LAPS_KEPT + 16))


def make_plays(machine: Machine, match: Match, numbers: range) -> Iterator[Tally]:
    return PlayLoop(machine, [match]).plays(match, numbers)


class PlayLoop:
    """One module, with just the parts that these matches need."""

    def __init__(self, machine: Machine, matches: Sequence[Match]) -> None:
        self._machine, self._subjects = machine, Subjects(machine)
        searches = any(self._may_search(bot) for match in matches for bot in match.bots)
        studies = any(match.studied for match in matches)
        kernel = ["simulate", "seat_bot", *["think"] * searches, *["study"] * studies]
        is_priced = searches or any(match.work for match in matches)
        self._engine = engine = NativeEngine(
            machine,
            Records.USES,
            kernel,
            [[reading] for reading in Readings(machine).numbers],
            step_work=step_work(machine) if is_priced else layout.STEP_WORK,
        )
        _reserve_leads(engine)
        self._log = engine.reserve(kinds.LOG_SIZE + kinds.LOG_RESERVE) if studies else 0
        if studies:
            engine.set(
                studied=engine.reserve(max(machine.blocks) + 1), fork=engine.reserve(engine.at["state_size"])
            )
            engine.set(branches=_BRANCHES, longest_branch=LONGEST_TRIAL, declining=layout.DECLINE)
            for block in self._subjects.blocks:
                engine.bytes[engine["studied"] + block] = 1

    def plays(self, match: Match, numbers: range, most_work: int = _NO_LIMIT) -> Iterator[Tally]:
        """Yields the tally so far, now and then. No play is begun once `most_work` is spent."""
        engine, tally = self._engine, Tally()
        self._seat(match)
        number, effort = numbers.start, 1_000 * layout.STEP_WORK
        while number < numbers.stop and (tally.work < most_work or engine["is_midway"]):
            engine.set(log=self._log, log_end=self._log + kinds.LOG_SIZE)
            end, allowed = numbers.stop, min(effort, most_work - tally.work)
            end, allowed = (end, allowed) if allowed > 0 else (number + 1, effort)
            start = perf_counter()
            number = engine.call("simulate", match.seed % 2**63, number, end, match.most_steps, allowed)
            tally.seconds += (seconds := perf_counter() - start)
            effort *= 4 if seconds < _REPORT_EVERY / 4 else 1
            self._read(tally)
            yield tally

    def _may_search(self, bot: Bot) -> bool:
        strategy = self._machine.strategies.get(bot.name)
        return strategy.may_search if strategy else bot.name == "search"

    def _seat(self, match: Match) -> None:
        engine, players = self._engine, self._machine.players
        names = {"random": RANDOM_BOT, "search": SEARCH_BOT}
        names |= {name: kind for kind, name in enumerate(self._machine.strategies, kinds.FIRST_STRATEGY)}
        for seat, bot in enumerate([*match.bots, *[Bot()] * players][:players]):
            engine.call(
                "seat_bot", seat, names[bot.name], min(bot.rounds, MOST_ROUNDS) * self._may_search(bot)
            )
        engine.set(rotates=match.rotates, study_rate=round(match.studied * 65_536), work=0)
        engine.set(play_limit=match.work // LONGEST_PLAY if match.work else _NO_LIMIT)
        engine.clear(engine.at["widths"], 8 * layout.WIDEST + 8)
        engine.clear(engine.at["marks"], 8 * engine.layout.events)

    def _read(self, tally: Tally) -> None:
        engine = self._engine
        tally.work = engine["work"]
        tally.widths = +Counter(dict(enumerate(engine.numbers(engine.at["widths"], layout.WIDEST + 1))))
        tally.uses = +Counter(dict(enumerate(engine.numbers(engine.at["marks"], engine.layout.events))))
        log = engine.numbers(self._log, (engine["log"] - self._log) // 8)
        for trial in self._subjects.trials(log, _BRANCHES):
            tally.study.add(trial)
        if not engine["is_midway"]:
            tally.study.end_play()
        self._take_tallies(tally)

    def _take_tallies(self, tally: Tally) -> None:
        engine, players, orders = self._engine, self._machine.players, list[tuple[int, ...]]([()])
        for link in engine.numbers(engine.at["order_links"] + 4, engine["orders"], "I"):
            orders.append((*orders[link // players], link % players))
        plain = {layout.LENGTHS: tally.lengths, layout.TURNS: tally.turns, layout.SPREADS: tally.spreads}
        for count, kind, key in engine.take_tallies():
            if kind < 0:
                tally.readings[-1 - kind, key] += count
            elif kind in plain:
                plain[kind][key] += count
            elif kind == layout.OUTCOMES:
                tally.results[engine.result(key)] += count
            elif kind == kinds.BOT_WINS:
                tally.bot_wins[tuple(place for place in range(players) if key >> place & 1)] += count
            elif kinds.LEAD_CHANGES <= kind < kinds.BOT_WINS:
                tally.leads[kind, key] += count
            elif kind == layout.TEAMS:
                tally.teams[engine.team_result(key)] += count
            elif kind >= layout.ORDERS:
                tally.orders.add(orders[kind - layout.ORDERS], winners(engine.result(key)), players, count)
            else:
                tally.scores[kind - layout.SEAT_SCORES, key] += count
