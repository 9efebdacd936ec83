"""`rulecheck check`."""

import os
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rulecheck.cache import cache_folder
from rulecheck.checking.games import load_games
from rulecheck.checking.result_cache import Options
from rulecheck.checking.results import Report
from rulecheck.checking.run import check_examples, check_games
from rulecheck.cli.exits import Exit, print_json
from rulecheck.cli.flags import (
    AllFlag,
    ClusterFlag,
    DefaultsFlag,
    EffortFlag,
    GamesArgument,
    JobsFlag,
    JsonFlag,
    NoCacheFlag,
    SetFlag,
    breadth_of,
    executor_for,
    pinned,
)
from rulecheck.cli.result_files import ResultFiles
from rulecheck.cli.terminal import console, progress_bar, saving_traces
from rulecheck.report.certificates import require_room_for_certificates, save_certificates
from rulecheck.report.printing import say
from rulecheck.report.summary import show_game
from rulecheck.report.trace_files import require_room_for_traces, save_traces

TRACES = Path(".rulecheck", "traces")


def check(
    paths: GamesArgument,
    settings: SetFlag = None,
    as_json: JsonFlag = False,
    every: AllFlag = False,
    defaults: DefaultsFlag = False,
    examples: Annotated[bool, typer.Option("--examples", help="Only run the examples.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 3 if anything is unknown or left out.")
    ] = False,
    jobs: JobsFlag = None,
    cluster: ClusterFlag = None,
    traces: Annotated[
        Path | None, typer.Option(help=f"Where to save plays. The default is {TRACES}.")
    ] = None,
    no_cache: NoCacheFlag = False,
    effort: EffortFlag = 1,
    certificates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each inductive proof here, as SMT-LIB.")
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")
    ] = None,
    sarif: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the findings as SARIF.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever a file is saved.")] = False,
) -> None:
    """Run the examples, explore with Hypothesis and prove with Z3."""
    result_files = ResultFiles(paths, junit, sarif)

    def require_sound_flags() -> None:
        if pinned(settings) and examples:
            raise typer.BadParameter(
                "an example takes its settings from its own `with`, so `--set` would do nothing"
            )
        breadth_of(every, defaults)
        if watch and as_json:
            raise typer.BadParameter("`--json` prints a single object, so it cannot be used with `--watch`")

    if watch:
        from rulecheck.cli import watching

        require_sound_flags()
        watching.watch(paths, [word for word in sys.argv[1:] if word != "--watch"])
    with result_files:
        require_sound_flags()
        breadth = breadth_of(every, defaults)
        pins, games, executor = pinned(settings), load_games(paths), executor_for(jobs, cluster)
        options = Options(None if no_cache else cache_folder(), effort, strict, certificates is not None)
        if (traces or not as_json) and not examples:
            require_room_for_traces(games, traces or TRACES)
        if certificates and not examples:
            require_room_for_certificates(games, certificates)
        with progress_bar() as show:
            report = (
                check_examples(games)
                if examples
                else check_games(games, pins, breadth, executor, partial(show, "Checking"), options)
            )
        if certificates and not examples:
            save_certificates(report.games, certificates)
        is_unsettled = not report.is_settled
        code = Exit.FAILED if not report.passed else Exit.UNKNOWN if strict and is_unsettled else Exit.PASSED
        code = Exit.INTERRUPTED if executor.was_interrupted else code
        result_files.write(report, games, strict, code)
    if as_json:
        if traces:
            save_traces(report.games, traces)
        print_json(report.to_json())
    else:
        is_first = not os.path.lexists(TRACES.parent)
        _show(report, traces or TRACES, code)
        if is_first and not traces:
            _keep_out_of_git(TRACES.parent)
    raise typer.Exit(code)


def _keep_out_of_git(folder: Path) -> None:
    """The plays change with every edit, and nobody asked for the folder."""
    with suppress(OSError), (folder / ".gitignore").open("x", encoding="utf-8") as file:
        file.write("*\n")


def _show(report: Report, folder: Path, code: Exit) -> None:
    out, saved = console(), {}
    with saving_traces(folder):
        saved = save_traces(report.games, folder)
    for game in report.games:
        show_game(out, game, saved)
        out.print()
    counts = Counter("expected" if result.expected else result.status for result in report.results)
    tally = ", ".join(f"{counts[word]:,} {word}" for word in ("proved", "violated", "expected", "unknown"))
    if warned := sum(r.status == "violated" and not r.expected and not r.fails for r in report.results):
        tally += (
            f". Of those violated, {warned:,} {'is only a warning' if warned == 1 else 'are only warnings'}"
        )
    endings = {Exit.PASSED: ("Passed", "green"), Exit.INTERRUPTED: ("Interrupted", "yellow")}
    word, colour = endings.get(code, ("Failed", "red"))
    say(out, f"{word}: {tally}.{_omissions(report)}" if report.results else f"{word}.", f"bold {colour}")


def _omissions(report: Report) -> str:
    sampled = [game for game in report.games if game.left_out]
    if len(report.games) == 1:
        return "".join(f" {game.omission}." for game in sampled)
    return "".join(f" In {game.title}, {game.omission}." for game in sampled)
