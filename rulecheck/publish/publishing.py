"""Checks and plays the games, writes their pages, and builds the site."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rulecheck.checking.configurations import Breadth, choose
from rulecheck.checking.result_cache import Options
from rulecheck.checking.results import GameReport
from rulecheck.checking.run import check_games
from rulecheck.diagnostics import RulesError, Span
from rulecheck.lowering.settings import setting_names, unknown_setting
from rulecheck.meaning.game import Game
from rulecheck.publish import rulebook, table
from rulecheck.publish.assembly import frame
from rulecheck.publish.assembly.building import build
from rulecheck.publish.assembly.frame import Edition
from rulecheck.publish.assembly.manual import Manual
from rulecheck.publish.assembly.output import PUBLISH, Changes, require_free, write_files
from rulecheck.publish.printing.orders import is_installed
from rulecheck.publish.reports import balance, proofs, rulings
from rulecheck.publish.reports.readings import companions
from rulecheck.publish.reports.trials import run_trials
from rulecheck.work.jobs import Executor

Progress = Callable[[str, int, int], None]
"""Told what is being done, how many parts of that are finished, and how many there are."""


@dataclass(frozen=True)
class Order:
    """What the user asked for."""

    out: Path
    title: str | None
    manual: Manual | None
    pins: Mapping[str, object]
    breadth: Breadth
    options: Options
    plays: int | None
    is_printed: bool = True

    def pins_for(self, game: Game) -> dict[str, object]:
        return {name: value for name, value in self.pins.items() if name in setting_names(game)}


@dataclass(frozen=True)
class Site:
    editions: list[Edition]
    changes: Changes
    warnings: list[str]
    print_warnings: list[str]


def publish_games(games: Sequence[Game], order: Order, executor: Executor, progress: Progress) -> Site:
    folders = frame.folders_for(games)
    _refuse_early(games, folders, order)
    editions = [_edition(*pair, order, executor, progress) for pair in zip(games, folders, strict=True)]
    # Typst starts threads, beside which it is unsafe to fork workers, so it comes after all the checks.
    printed = editions if order.is_printed and is_installed() else []
    print_warnings = [warning for edition in printed for warning in _add_downloads(edition, order, progress)]
    progress("Building the site", 0, 1)
    files, warnings = build(frame.sources(editions, order.title, order.manual), order.out)
    return Site(editions, write_files(PUBLISH, order.out, files), warnings, print_warnings)


def _refuse_early(games: Sequence[Game], folders: list[str], order: Order) -> None:
    """The checks can take minutes, so whatever can be seen to be wrong is said before them."""
    known = list(dict.fromkeys(name for game in games for name in setting_names(game)))
    for name in order.pins.keys() - known:
        raise unknown_setting(name, known, Span(games[0].source))
    for game in games:
        choose(game, order.pins_for(game), order.breadth)
    pages = ["index", *(f"{folder}/{page}" for folder in folders for page in frame.PAGES)]
    require_free(
        PUBLISH,
        order.out,
        ["mkdocs.yml", *(f"docs/{p}.md" for p in pages), *(f"site/{p}.html" for p in pages)],
    )


def _edition(game: Game, folder: str, order: Order, executor: Executor, progress: Progress) -> Edition:
    pins = order.pins_for(game)
    report = _check(game, order, executor, progress)

    def playing(stage: str, done: int, total: int) -> None:
        progress(f"{game.title}: {stage}", done, total)

    trials = run_trials(game, pins, order.plays, executor, order.options, playing)
    _stop_if_interrupted(executor)
    progress(f"{game.title}: writing the pages", 0, 1)
    files = rulebook.pages(game) | table.pages(game, pins, report) | proofs.pages(game, report)
    files |= rulings.pages(game, report, pins) | balance.pages(game, report, trials)
    return Edition(game, folder, report, files)


def _add_downloads(edition: Edition, order: Order, progress: Progress) -> list[str]:
    """Gives what went wrong. No trouble with printing may cost the rest of the site."""

    def printing(_: str, done: int, total: int) -> None:
        progress(f"{edition.game.title}: printing", done, total)

    try:
        from rulecheck.publish.printing import downloads

        files, problems = downloads.pages(edition.game, order.pins_for(edition.game), edition.files, printing)
    except (KeyboardInterrupt, SystemExit):
        raise
    # A panic inside Typst is no `Exception`.
    except BaseException as problem:
        reason = problem.diagnostics[0].message if isinstance(problem, RulesError) else repr(problem)
        return [f"{edition.title} has no Print page, since printing failed: {reason}"]
    edition.files.update(files)
    return [f"{edition.title}: {problem}" for problem in problems]


def _check(game: Game, order: Order, executor: Executor, progress: Progress) -> GameReport:
    pins, checking = order.pins_for(game), partial(progress, f"{game.title}: checking")
    checking(0, 1)
    report = check_games([game], pins, order.breadth, executor, checking, order.options).games[0]
    _stop_if_interrupted(executor)
    extra = companions(game, report.configurations, list(pins)) if order.breadth == "covering" else []
    results = list(report.results)
    for done, settings in enumerate(extra):
        progress(f"{game.title}: comparing readings", done, len(extra))
        more = check_games([game], settings, "defaults", executor, options=order.options)
        _stop_if_interrupted(executor)
        # The verdicts on the game as a whole would be of this one configuration alone.
        results += [result for result in more.results if result.config]
    covered = report.covered + f"; and {len(extra)} more, to compare readings" * bool(extra)
    return replace(report, results=results, configurations=report.configurations + extra, covered=covered)


def _stop_if_interrupted(executor: Executor) -> None:
    if executor.was_interrupted:
        raise KeyboardInterrupt
