"""`rulecheck publish`."""

import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from rulecheck.cache import cache_folder
from rulecheck.checking.games import load_games
from rulecheck.checking.result_cache import Options
from rulecheck.checking.results import Json, Report
from rulecheck.cli.exits import Exit, print_json
from rulecheck.cli.flags import (
    AllFlag,
    DefaultsFlag,
    EffortFlag,
    GamesArgument,
    JobsFlag,
    JsonFlag,
    NoCacheFlag,
    SetFlag,
    breadth_of,
    pinned,
)
from rulecheck.cli.terminal import console, progress_bar
from rulecheck.diagnostics import counted, printable
from rulecheck.publish import publishing
from rulecheck.publish.assembly.frame import Edition
from rulecheck.publish.assembly.manual import read_manual
from rulecheck.publish.assembly.preview import address_of, open_preview
from rulecheck.publish.reports.verdicts import VERDICTS, verdict_of
from rulecheck.work.local import Local


def publish(
    paths: GamesArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write. The HTML goes in DIR/site.")],
    title: Annotated[str | None, typer.Option(help="The site's name.")] = None,
    manual: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Add your own pages: a folder of Markdown, or its mkdocs.yml."),
    ] = None,
    serve: Annotated[
        bool,
        typer.Option(
            "--serve", help="Show the site on 127.0.0.1, and build it again whenever a game is saved."
        ),
    ] = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65_535, help="For `--serve`. The default is 8000, if it is free.")
    ] = None,
    settings: SetFlag = None,
    every: AllFlag = False,
    defaults: DefaultsFlag = False,
    effort: EffortFlag = 1,
    plays: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=10**15,
            help="Random plays for each player count. Search bots make up to a tenth as many.",
        ),
    ] = None,
    no_print: Annotated[
        bool, typer.Option("--no-print", help="Leave out the Print page and its files.")
    ] = False,
    jobs: JobsFlag = None,
    no_cache: NoCacheFlag = False,
    as_json: JsonFlag = False,
    served_at: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Build a site with each game's rulebook, rulings, proofs, balance report and a table to play at."""
    breadth = breadth_of(every, defaults)
    if port is not None and not serve:
        raise typer.BadParameter("`--port` does nothing without `--serve`")
    if serve and not (as_json or served_at):
        _serve_while_editing(paths, out, port)
    games, options = load_games(paths), Options(None if no_cache else cache_folder(), effort)
    pages = read_manual(manual, out) if manual else None
    order = publishing.Order(out, title, pages, pinned(settings), breadth, options, plays, not no_print)
    with ExitStack() as closing:
        server = closing.enter_context(open_preview(out / "site", port)) if serve and not served_at else None
        try:
            with _progress() as progress:
                site = publishing.publish_games(games, order, Local(jobs), progress)
        except KeyboardInterrupt:
            print("Interrupted: the site was not published.", file=sys.stderr)
            if as_json:
                print_json({"interrupted": True})
            raise typer.Exit(Exit.INTERRUPTED) from None
        with suppress(KeyboardInterrupt):
            _tell(site, out, address_of(server) if server else served_at, as_json)
            if server:
                server.serve_forever()


def _serve_while_editing(paths: list[Path], out: Path, port: int | None) -> NoReturn:
    """Each build is this same command in a program of its own, told that the site is already served."""
    from rulecheck.cli.watching import watch

    with open_preview(out / "site", port) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        given = sys.argv[sys.argv.index("publish") + 1 :]
        try:
            watch(paths, ["publish", "--served-at", address_of(server), *given])
        finally:
            server.shutdown()


@contextmanager
def _progress() -> Iterator[publishing.Progress]:
    """A bar on a terminal, and otherwise a line for each stage."""
    is_terminal, told = console(stderr=True).is_terminal, set[str]()
    with progress_bar() as bar:

        def show(stage: str, done: int, total: int) -> None:
            bar(stage, done, total)
            if not is_terminal and stage not in told:
                told.add(stage)
                print(printable(stage), file=sys.stderr, flush=True)

        yield show


def _tell(site: publishing.Site, out: Path, address: str | None, as_json: bool) -> None:
    games = [_summary(edition) for edition in site.editions]
    notes = [f"MkDocs: {warning}" for warning in site.warnings] + site.print_warnings
    notes += [f"{out / path} is no longer needed, but was edited and is left" for path in site.changes.kept]
    for note in notes:
        print(printable(f"warning: {note}"), file=sys.stderr)
    if as_json:
        found: Json = {"interrupted": False, "site": str(out / "site"), "address": address}
        found |= {"print_warnings": site.print_warnings}
        print_json(found | {"games": games, **vars(site.changes), "warnings": site.warnings})
    else:
        for game in games:
            counts = ", ".join(f"{count:,} {word}" for word, count in game["verdicts"].items())
            failing = "" if game["passed"] else " `rulecheck check` fails, and the site shows why."
            print(printable(f"{game['title']}: {counts}.{failing}"))
        print(printable(f"Published {counted(len(games), 'game')} in {out / 'site'}."))
        print(f"Serving at {address} until Ctrl-C." if address else "To look at it, add `--serve`.")
    sys.stdout.flush()


def _summary(edition: Edition) -> Json:
    counts = Counter(map(verdict_of, edition.report.results))
    return {
        "title": edition.game.title,
        "file": edition.game.source.path,
        "folder": edition.folder,
        "passed": Report([edition.report]).passed,
        "configurations": len(edition.report.configurations),
        "verdicts": {verdict.name: counts[verdict] for verdict in reversed(VERDICTS)},
    }
