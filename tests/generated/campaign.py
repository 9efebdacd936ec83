"""Compares many random games, or mutants of the real ones: `python -m tests.generated.campaign --help`."""

import argparse
import multiprocessing
import random
import sys
import tempfile
import traceback
from collections import Counter
from multiprocessing.connection import wait
from pathlib import Path
from time import monotonic, process_time

from rulecheck.syntax.grammar import grammar

from .aids import with_aids
from .comparisons import COMPARISONS, METHODS, WITH_REFERENCE, Report, compare
from .drafts import THEMES
from .games import generate, generate_quickly, write
from .large_games import generate_large
from .mutants import compare_mutant
from .shrink import shrink

_BATCHES = {"game": 25, "mutant": 2}
"""The solver's terms are never freed, so each batch has a process of its own."""
_PATIENCE = 600


def compare_game(seed, only=None, theme=None):
    """The reference alone has no use for a game that is cut to size for a search, which is slow to make."""
    started = process_time()
    needs_no_search = only in (*WITH_REFERENCE, "leak", "aids")
    make = generate_large if only == "large" else generate_quickly if needs_no_search else generate
    files = make(random.Random(seed), theme) if theme else make(random.Random(seed))
    if only == "aids":
        files, _, _ = with_aids(files, random.Random(seed))
    spent, report = process_time() - started, compare(files, seed, only)
    report.seconds["generate"] = spent
    return files, report


def _work(kind, only, theme, seeds, pipe):
    for seed in seeds:
        started = process_time()
        try:
            files, report = compare_game(seed, only, theme) if kind == "game" else compare_mutant(seed)
        except Exception:
            files, report = {}, Report(disagreements={"generate": traceback.format_exc()})
        report.seconds["all"] = process_time() - started
        pipe.send((files, report))


def results(kind, only, theme, seeds, jobs):
    """Each seed with its files and report. A seed that kills or hangs its process is a disagreement."""
    context, size, running = multiprocessing.get_context("fork"), _BATCHES[kind], {}
    waiting = [list(seeds[start : start + size]) for start in range(0, len(seeds), size)]
    while waiting or running:
        while waiting and len(running) < jobs:
            batch, (inlet, outlet) = waiting.pop(0), context.Pipe(duplex=False)
            (process := context.Process(target=_work, args=(kind, only, theme, batch, outlet))).start()
            outlet.close()
            running[inlet] = (process, batch, monotonic())
        ready = wait(list(running), timeout=10)
        for inlet, (process, batch, heard) in list(running.items()):
            if inlet not in ready:
                if monotonic() > heard + _PATIENCE:
                    process.kill()
                continue
            try:
                yield batch[0], *inlet.recv()
                running[inlet] = (process, batch[1:], monotonic())
                if batch[1:]:
                    continue
            except EOFError:
                yield batch[0], {}, Report(disagreements={"crash": "the process died or hung\n"})
                waiting += [batch[1:]] if batch[1:] else []
            process.join()
            del running[inlet]


def run(kind, only, theme, seeds, jobs, folder):
    """Gives the number of seeds with a disagreement."""
    counts, seconds, failed = Counter(), Counter(), 0
    for done, (seed, files, report) in enumerate(results(kind, only, theme, seeds, jobs), 1):
        counts.update(report.counts)
        seconds.update(report.seconds)
        failed += bool(report.disagreements)
        for name, told in report.disagreements.items():
            path = write(files | {f"{name}.txt": told}, folder / f"{kind}-{seed}").parent
            print(f"{path}: {name}: {told.splitlines()[-1][:160]}", flush=True)
        if done % 500 == 0:
            print(f"{done} done, {failed} with a disagreement", flush=True)
    print(*(f"{count:>9,} {name}" for name, count in sorted(counts.items())), sep="\n")
    print(f"{failed:>9,} with a disagreement")
    print("seconds a seed:", ", ".join(f"{name} {n / len(seeds):.3f}" for name, n in seconds.most_common()))
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=0, help="how many random games to compare")
    parser.add_argument("--mutants", type=int, default=0, help="how many broken mutants to look for")
    parser.add_argument(
        "--only",
        choices=[*COMPARISONS, *METHODS, "large", "aids"],
        help="the one comparison to make; `large` and `aids` have games of their own",
    )
    parser.add_argument("--theme", choices=THEMES, help="the one kind of game to make")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--shrink", type=int, metavar="SEED", help="print that game, cut down")
    default = Path(tempfile.gettempdir(), "rulecheck-campaign")
    parser.add_argument("--out", type=Path, default=default, help="where to save disagreeing games")
    given = parser.parse_args()
    if given.theme and given.only == "large":
        parser.error("`large` has games of its own, so it takes no theme")
    if given.shrink is not None:
        files, report = compare_game(given.shrink, given.only, given.theme)
        for name in report.disagreements:
            print(f"# {name}\n{shrink(files, given.shrink, name)}")
        return bool(report.disagreements)
    if not (given.games > 0 or given.mutants > 0) or given.jobs < 1:
        parser.error("give --games, --mutants or --shrink, and at least one job")
    grammar()
    kinds = [(kind, n) for kind, n in (("game", given.games), ("mutant", given.mutants)) if n > 0]
    failures = [
        run(kind, given.only, given.theme, range(given.first, given.first + n), given.jobs, given.out)
        for kind, n in kinds
    ]
    return any(failures)


if __name__ == "__main__":
    sys.exit(main())
