"""`rulecheck diff`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rulecheck.cache import cache_folder
from rulecheck.checking.result_cache import Options
from rulecheck.checking.results import Json
from rulecheck.cli.exits import Exit, print_json
from rulecheck.cli.flags import (
    ClusterFlag,
    EffortFlag,
    JobsFlag,
    JsonFlag,
    NoCacheFlag,
    SetFlag,
    executor_for,
    pinned,
)
from rulecheck.cli.terminal import console, progress_bar, saving_traces
from rulecheck.comparing.paired_plays import Side
from rulecheck.comparing.results import Comparison
from rulecheck.comparing.run import compare
from rulecheck.comparing.settings import Both, Shared, readings
from rulecheck.comparing.shift import Wanted, measure_shifts
from rulecheck.comparing.verdicts import compare_verdicts
from rulecheck.comparing.versions import one_version, two_versions
from rulecheck.report.comparison import ComparisonReport
from rulecheck.report.printing import say
from rulecheck.report.trace_files import require_room_for_plays, save_plays

_EXITS = {"different": Exit.FAILED, "unknown": Exit.UNKNOWN, "equivalent": Exit.PASSED}
"""In the order in which they decide for several comparisons."""


class Depth(StrEnum):
    SKIP = "skip"
    QUICK = "quick"
    FULL = "full"


def diff(
    versions: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="OLD NEW", help="Each a rule file, a game's folder, REVISION or REVISION:PATH."
        ),
    ] = None,
    ruling: Annotated[
        str | None,
        typer.Option(
            "--ruling",
            "--option",
            metavar="NAME[=A,B]",
            help="Compare the readings of one game's ruling, or an option's values.",
        ),
    ] = None,
    settings: SetFlag = None,
    verdicts: Annotated[
        Depth, typer.Option(help="How much of `check` to run on each version.")
    ] = Depth.QUICK,
    plays: Annotated[
        int | None,
        typer.Option(
            min=0, max=10**15, help="Random plays of each version; 0 for no bots. Up to 10,000 by default."
        ),
    ] = None,
    skill: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=10**15,
            metavar="PLAYS",
            help="Plays of each version by search bots. 0 gives random play alone.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same plays.")] = 0,
    effort: EffortFlag = 1,
    traces: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Save the plays here, for `replay`.")
    ] = None,
    as_json: JsonFlag = False,
    jobs: JobsFlag = None,
    cluster: ClusterFlag = None,
    no_cache: NoCacheFlag = False,
) -> None:
    """Say what an edit did to the game: a play that shows it, changed verdicts, win rates and cards."""
    pins, named, executor = pinned(settings), versions or [], executor_for(jobs, cluster)
    if plays == 0 and skill:
        raise typer.BadParameter("`--plays 0` lets no bots play, so `--skill` can only be 0 with it")
    if ruling is not None and len(named) > 1:
        raise typer.BadParameter("`--ruling` compares one game with itself, so name only one")
    pairs = [two_versions(named)] if ruling is None else readings(one_version([*named, "."][0]), ruling, pins)
    reports: list[Json] = []
    prefixes = [f"{number + 1}-" * (len(pairs) > 1) for number in range(len(pairs))]
    if traces:
        for pair, prefix in zip(pairs, prefixes, strict=True):
            require_room_for_plays(pair, traces, prefix)
    for shared, prefix in zip([Shared(old, new, pins) for old, new in pairs], prefixes, strict=True):
        found = compare(shared, executor, seed, effort)
        if found.total and verdicts is not Depth.SKIP and not executor.was_interrupted:
            options = Options(None if no_cache else cache_folder(), effort)
            found.verdicts = compare_verdicts(
                shared, _focus(shared, found), verdicts is Depth.FULL, executor, options
            )
        wanted = Wanted(plays, skill, seed, effort)
        if _is_worth_playing(found, wanted):
            sides = [Side(v.game, s) for v, s in zip(shared.versions, _focus(shared, found), strict=True)]
            with progress_bar() as progress:
                found.shifts = measure_shifts(sides, wanted, executor, progress)
        saved: list[Path] = []
        if traces:
            with saving_traces(traces):
                saved = save_plays(found, shared.versions, traces, prefix)
        old, new = ({"name": v.name, "file": v.game.source.path} for v in shared.versions)
        if not as_json:
            console().print(end="\n" * bool(reports))
            ComparisonReport(console(), shared.versions, found).show(saved)
        reports.append({"old": old, "new": new, **found.to_json(), "traces": list(map(str, saved))})
    verdict = next(word for word in _EXITS if any(report["verdict"] == word for report in reports))
    if as_json:
        body = reports[0] if len(reports) == 1 else {"verdict": verdict, "comparisons": reports}
        print_json({"interrupted": executor.was_interrupted, **body})
    elif executor.was_interrupted:
        say(console(), "Interrupted: this is what was known by then.", "yellow")
    raise typer.Exit(Exit.INTERRUPTED if executor.was_interrupted else _EXITS[verdict])


def _is_worth_playing(found: Comparison, wanted: Wanted) -> bool:
    """With the same moves, random bots could show only noise. Search bots also go by what they see."""
    if not found.total or wanted.plays == 0:
        return False
    if wanted.plays or wanted.skill or (found.sight and wanted.skill is None):
        return True
    return not all(trial.same_moves for trial in found.trials)


def _focus(shared: Shared, found: Comparison) -> Both:
    """The configuration nearest to the defaults in which the edit matters, or else may matter."""
    trials = [
        trial for verdict in ("different", "unknown") for trial in found.trials if trial.verdict == verdict
    ]
    return (trials[0].old, trials[0].new) if trials else shared.both({"players": min(shared.menus)})
