"""Has bots play for the Balance page, and solves the game if it is small."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from rulecheck.checking.result_cache import Options, remembered, text_key
from rulecheck.diagnostics import Code, PastLimit, RulesError, counted
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest.effects import Json
from rulecheck.playtest.playtest import Plan, Progress, playtest
from rulecheck.python.stepping import StepTooLong
from rulecheck.solving.solution import Solution
from rulecheck.solving.solver import solve_briefly
from rulecheck.work.jobs import Executor

_LARGER_TABLES = 2
"""The tables that are larger than the main one share this many times its work."""


@dataclass(frozen=True)
class Trial:
    """What was found for one number of players."""

    settings: Settings
    is_main: bool
    """That of the fewest players who have a rival. The page opens with it, and it alone has contests."""
    report: Json | None = None
    refusal: str = ""
    """Why there is no report, or why it is of random play alone."""
    solution: Solution | None = None
    """Only an exact one is kept."""


def run_trials(
    game: Game,
    pins: Mapping[str, object],
    plays: int | None,
    executor: Executor,
    options: Options,
    progress: Progress,
) -> list[Trial]:
    """Each table is played by itself, so that a slow or refused one costs the smaller ones nothing."""
    tables, trials, store = list(_tables(game, pins)), list[Trial](), Options(options.cache)
    main = next((place for place, settings in enumerate(tables) if settings["players"] != 1), 0)
    for place, settings in enumerate(tables):
        share = 1 if place <= main else min(1, _LARGER_TABLES / (len(tables) - main - 1))
        plan = Plan(
            plays,
            effort=options.effort * share,
            tournament=place == main and settings["players"] != 1 and bool(game.strategies),
            ladders=place == main,
            limits_random=True,
            other_tables=len(tables) - 1,
        )
        told = partial(_tell, progress, counted(int(settings["players"]), "player"))
        told("", 0, 1)
        trial = _played(game, Trial(settings, place == main), plan, executor, store, told)
        # A game that is too large to solve is no smaller with more players.
        if _has_choices(trial) and all(earlier.solution or not _has_choices(earlier) for earlier in trials):
            progress("looking for best play", 0, 1)
            trial = replace(trial, solution=_solved(game, settings, executor, store))
        trials.append(trial)
    return trials


def _tables(game: Game, pins: Mapping[str, object]) -> Iterator[Settings]:
    for players in [pins["players"]] if "players" in pins else game.player_counts:
        try:
            yield configure(game, {**pins, "players": players})
        except RulesError as refusal:
            # An option's range can depend on the number of players, and so rule some numbers out.
            if refusal.diagnostics[0].code is not Code.BAD_SETTING:
                raise


def _tell(progress: Progress, table: str, _: str, done: int, total: int) -> None:
    """The stages share a name, since without a terminal each name is a line of output."""
    progress(f"bots are playing, with {table}", done, total)


def _has_choices(trial: Trial) -> bool:
    return bool(trial.report and trial.report["options"] and trial.report["options"]["most"] > 1)


def _played(
    game: Game, trial: Trial, plan: Plan, executor: Executor, store: Options, progress: Progress
) -> Trial:
    """Search bots go where random ones do not, and may be alone in outgrowing the engine."""
    for attempt in (plan, replace(plan, skill=0, tournament=False)):
        key = repr(("playtest", text_key(game), trial.settings, attempt))
        work = partial(
            _report, partial(playtest, game, [trial.settings], attempt, executor, progress), executor
        )
        try:
            reports = list(remembered(key, store, bool, work))
        except (PastLimit, StepTooLong) as limit:
            trial = replace(trial, refusal=str(limit) or "a step of the game is too long to follow")
        else:
            return replace(trial, report=next(iter(reports), None))
    return trial


def _report(play: Callable[[], list[Json]], executor: Executor) -> Iterator[Json]:
    (report,) = play()
    # The plays made before a Ctrl-C must not be remembered as the whole.
    if not executor.was_interrupted:
        yield report


def _solved(game: Game, settings: Settings, executor: Executor, store: Options) -> Solution | None:
    key = repr(("solution", text_key(game), settings))
    (outcome,) = executor.run(
        [partial(remembered, key, store, _is_exact, partial(_solve, game, settings))], None
    )
    return outcome.latest if outcome.latest and _is_exact(outcome.latest) else None


def _is_exact(solution: Solution) -> bool:
    return solution.exact


def _solve(game: Game, settings: Settings) -> Iterator[Solution]:
    with suppress(PastLimit, StepTooLong):
        solution = solve_briefly(lower(game, settings))
        # The extra may be installed by the next run.
        if solution.stopped != "extra":
            yield solution
