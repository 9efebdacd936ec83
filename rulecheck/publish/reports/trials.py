"""Has bots play for the Balance page, as often as a few seconds allow.

The cost is counted in instructions and not by the clock, so that any machine gives the same figures.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from rulecheck.cache import Cache
from rulecheck.checking.result_cache import Options, remembered, text_key
from rulecheck.diagnostics import Code, PastLimit, RulesError
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.program import Machine, Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest.bots import ROUNDS
from rulecheck.playtest.matches import Bot, Match, Tally
from rulecheck.playtest.play_loop import make_plays
from rulecheck.playtest.simulation import simulate
from rulecheck.python.stepping import StepTooLong
from rulecheck.wasm.engine import NativeEngine
from rulecheck.wasm.steps import Records
from rulecheck.work.jobs import Executor

MOST_STEPS = 10_000
_PLAYS = (10_000, 5_000, 2_000, 1_000, 500, 200, 100, 50, 20)
_DUELS = (60, 40, 20)
_METERED_PLAYS = 100
_FUEL = 20_000_000_000
"""WebAssembly instructions for each number of players."""
_DUEL_FUEL = 100_000_000_000
_THINKING = 5
"""How many times as much a step of the search bot's trials costs as one of random play, with its practice."""


@dataclass(frozen=True)
class Trial:
    """The plays for one number of players."""

    settings: Settings
    tally: Tally | None = None
    fuel_per_play: float = 0
    refusal: str = ""
    duel: Tally | None = None
    """The plays of one search bot among random ones."""


def run_trials(
    game: Game,
    pins: Mapping[str, object],
    plays: int | None,
    executor: Executor,
    options: Options,
    progress: Callable[[int, int], None],
) -> list[Trial]:
    """Without `plays`, a game that is slow to play gets fewer of them."""
    tables, options = list(_tables(game, pins)), Options(options.cache)
    keys = (repr(("trial", text_key(game), s, plays, MOST_STEPS, _PLAYS, _FUEL)) for s in tables)
    jobs = [
        partial(remembered, key, options, bool, partial(_trial, game, settings, plays))
        for key, settings in zip(keys, tables, strict=True)
    ]
    done, total = iter(range(1, 2 * len(jobs) + 1)), 2 * len(jobs)
    progress(0, total)
    outcomes = executor.run(jobs, None, lambda: progress(next(done), total))
    lost, trials = "the plays could not be finished, perhaps for want of memory", []
    for settings, outcome in zip(tables, outcomes, strict=True):
        trial = Trial(settings, *(outcome.latest or (None, 0, lost)))
        if duels := _affordable_duels(trial):
            match = Match(duels, 0, MOST_STEPS, (Bot("search"),), rotates=True)
            work = partial(_duel, game, settings, match, executor)
            for duel in remembered(repr((text_key(game), settings, match)), options, bool, work):
                trial = replace(trial, duel=duel)
        trials.append(trial)
        progress(next(done, total), total)
    return trials


def _tables(game: Game, pins: Mapping[str, object]) -> Iterator[Settings]:
    for players in [pins["players"]] if "players" in pins else game.player_counts:
        try:
            yield configure(game, {**pins, "players": players})
        except RulesError as refusal:
            # An option's range can depend on the number of players, and so rule some numbers out.
            if refusal.diagnostics[0].code is not Code.BAD_SETTING:
                raise


def _trial(
    game: Game, settings: Settings, plays: int | None, _: Cache
) -> Iterator[tuple[Tally | None, float, str]]:
    machine = lower(game, settings)
    try:
        fuel = _fuel_per_play(machine)
        plays = plays or next((count for count in _PLAYS if count * fuel <= _FUEL), _PLAYS[-1])
        tally = list(make_plays(machine, Match(plays, 0, MOST_STEPS), range(plays)))[-1]
    except PastLimit as limit:
        yield None, 0, str(limit)
    else:
        yield tally, fuel, ""


def _fuel_per_play(machine: Machine) -> float:
    engine, made = NativeEngine(machine, Records.USES, ["simulate"], is_metered=True), 0
    while made < _METERED_PLAYS and engine.fuel_used < _FUEL / 10:
        made = engine.call("simulate", 0, made, made + 1, MOST_STEPS, 1)
    return engine.fuel_used / max(1, made)


def _affordable_duels(trial: Trial) -> int:
    """At each of its choices the search bot tries the rest of the play, on average half, in every round."""
    if not trial.tally or not (choices := sum(n for width, n in trial.tally.widths.items() if width > 1)):
        return 0
    if all(result.startswith("!") for result in trial.tally.results):
        return 0
    plays = trial.tally.results.total()
    thinking = choices / int(trial.settings["players"]) * ROUNDS * trial.fuel_per_play / 2
    fuel = _THINKING * thinking / plays
    return next((count for count in _DUELS if count <= plays and count * fuel <= _DUEL_FUEL), 0)


def _duel(game: Game, settings: Settings, match: Match, executor: Executor, _: Cache) -> Iterator[Tally]:
    with suppress(PastLimit, StepTooLong):
        duel = simulate(game, settings, match, executor)
        # The plays made before a Ctrl-C must not be remembered as the whole match.
        if not executor.was_interrupted:
            yield duel
