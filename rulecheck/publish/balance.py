"""The Balance page: what happens when bots play at random, for each number of players."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from math import ceil

from rulecheck.cache import Cache
from rulecheck.checking.remembering import Options, remembered, text_key
from rulecheck.checking.results import GameReport
from rulecheck.diagnostics import Code, PastLimit, RulesError, counted
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.program import Machine, Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest.balance import Json, balance
from rulecheck.playtest.simulation import Match, Tally, evenly
from rulecheck.publish import verdicts as words
from rulecheck.publish.looks import Look, look_of
from rulecheck.publish.markup import Files, fill
from rulecheck.publish.prose import anchor
from rulecheck.publish.verdicts import Teller
from rulecheck.wasm.engine import NativeEngine
from rulecheck.wasm.steps import Records
from rulecheck.work.jobs import Executor

MOST_STEPS = 10_000
_PLAYS = (10_000, 5_000, 2_000, 1_000, 500, 200, 100, 50, 20)
_TRIAL_PLAYS = 100
_FUEL = 20_000_000_000
"""WebAssembly instructions for each number of players: a few seconds' worth."""
_MOST_BARS = 20


@dataclass(frozen=True)
class Trial:
    """The plays for one number of players."""

    settings: Settings
    tally: Tally | None
    refusal: str = ""


@dataclass(frozen=True)
class Bar:
    low: int
    high: int
    count: int

    @property
    def label(self) -> str:
        return f"{self.low:,}" if self.low == self.high else f"{self.low:,} to {self.high:,}"


def run_trials(
    game: Game,
    pins: Mapping[str, object],
    plays: int | None,
    executor: Executor,
    options: Options,
    progress: Callable[[int, int], None],
) -> list[Trial]:
    """Without `plays`, a game that is slow to play gets fewer of them."""
    tables = list(_tables(game, pins))
    keys = (repr(("plays", text_key(game), s, plays, MOST_STEPS, _PLAYS, _FUEL)) for s in tables)
    jobs = [
        partial(remembered, key, Options(options.cache), bool, partial(_trial, game, settings, plays))
        for key, settings in zip(keys, tables, strict=True)
    ]
    done = iter(range(1, len(jobs) + 1))
    progress(0, len(jobs))
    outcomes = executor.run(jobs, None, lambda: progress(next(done), len(jobs)))
    lost = "the plays could not be finished, perhaps for want of memory"
    return [
        Trial(settings, *(outcome.latest or (None, lost)))
        for settings, outcome in zip(tables, outcomes, strict=True)
    ]


def _tables(game: Game, pins: Mapping[str, object]) -> Iterator[Settings]:
    for players in [pins["players"]] if "players" in pins else game.player_counts:
        try:
            yield configure(game, {**pins, "players": players})
        except RulesError as refusal:
            # An option's range can depend on the number of players, and so rule some numbers out.
            if refusal.diagnostics[0].code is not Code.BAD_SETTING:
                raise


def _trial(game: Game, settings: Settings, plays: int | None, _: Cache) -> Iterator[tuple[Tally | None, str]]:
    machine = lower(game, settings)
    try:
        plays = plays or _affordable(machine)
        tally = list(evenly(machine, Match(plays, 0, MOST_STEPS), range(plays)))[-1]
    except PastLimit as limit:
        yield None, str(limit)
    else:
        yield tally, ""


def _affordable(machine: Machine) -> int:
    """Goes by the instructions that the first plays take, so that any machine gives the same figures."""
    engine, made = NativeEngine(machine, Records.USES, ["simulate"], is_metered=True), 0
    while made < _TRIAL_PLAYS and engine.fuel_used < _FUEL / 10:
        made = engine.call("simulate", 0, made, made + 1, MOST_STEPS, 1)
    return next((count for count in _PLAYS if count * engine.fuel_used <= _FUEL * made), _PLAYS[-1])


def pages(game: Game, report: GameReport, trials: list[Trial]) -> Files:
    tables = []
    for trial in trials:
        figures = balance(game, trial.settings, trial.tally, None) if trial.tally else None
        vocabulary = lower(game, trial.settings).words
        seats = {f"P{s + 1}": look_of(vocabulary, "Player", s) for s in range(int(trial.settings["players"]))}
        tables.append((trial, figures, seats))
    return {
        "balance.md": fill(
            "balance.md",
            title=game.title,
            tables=tables,
            most_steps=MOST_STEPS,
            bars=bars,
            standing=standing,
            percent=percent,
            scale_for=scale_for,
            tell=Teller(game, report),
            words=words,
            anchor=anchor,
            counted=counted,
        )
    }


def percent(share: float) -> str:
    """Something that happened is never shown as 0%, nor something that once failed to as 100%."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.1%}"


def scale_for(shares: list[Json]) -> float:
    """Where a chart's axis ends: the next fifth above the highest interval."""
    return max(1, ceil(5 * max(float(share["high"]) for share in shares))) / 5


def bars(spread: Json) -> list[Bar]:
    least, most = spread["least"], spread["most"]
    widths = (digit * 10**power for power in range(30) for digit in (1, 2, 5))
    width = next(width for width in widths if most // width - least // width < _MOST_BARS)
    counts = dict.fromkeys(range(least // width, most // width + 1), 0)
    for value, count in spread["counts"].items():
        counts[int(value) // width] += count
    return [Bar(max(least, at * width), min(most, (at + 1) * width - 1), n) for at, n in counts.items()]


def standing(figures: Json, seats: Mapping[str, Look]) -> str:
    """What the wins show of the seats, in a sentence."""
    wins = figures["wins"]
    ranked = sorted(wins, key=lambda seat: -wins[seat]["count"])
    best, last = wins[ranked[0]], wins[ranked[-1]]
    if not best["count"]:
        return "The bots never won, so these plays say nothing of which seat is best."
    if len(wins) == 1:
        return f"The bot won {percent(best['rate'])} of its plays."
    if last["count"] == best["count"] == figures["results"].get("+".join(wins)):
        return f"Every win was shared by all the seats. They won {percent(best['rate'])} of the plays."
    if best["low"] <= last["high"]:
        return "No seat stands out: all the intervals overlap."
    most, least = seats[ranked[0]].label, seats[ranked[-1]].label
    return f"{most} won most often and {least} least, and their intervals do not overlap."
