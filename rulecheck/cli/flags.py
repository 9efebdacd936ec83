"""The flags that the commands share, and what their values mean."""

from pathlib import Path
from typing import Annotated

import typer

from rulecheck.checking.configurations import Breadth
from rulecheck.diagnostics import Code, Source, Span, error
from rulecheck.syntax.typography import plain_text
from rulecheck.work.cluster import Cluster
from rulecheck.work.jobs import Executor
from rulecheck.work.local import Local

SetFlag = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Pin `players`, an option or a ruling. Repeatable."),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
GameArgument = Annotated[Path, typer.Argument(help="A rule file, or a game's folder.")]
JobsFlag = Annotated[
    int | None, typer.Option("--jobs", min=1, help="How many cores to use. The default is all.")
]
ClusterFlag = Annotated[
    str | None,
    typer.Option("--cluster", metavar="ADDRESS", help="Do the work on this Dask scheduler's cluster."),
]
NoCacheFlag = Annotated[bool, typer.Option("--no-cache", help="Reuse no earlier result, and store none.")]
GamesArgument = Annotated[list[Path], typer.Argument(help="Rule files, games' folders, or folders of games.")]
AllFlag = Annotated[bool, typer.Option("--all", help="Check every configuration, however many.")]
DefaultsFlag = Annotated[bool, typer.Option("--defaults", help="Check one configuration only.")]
EffortFlag = Annotated[
    float, typer.Option(min=0.1, max=1_000, help="Work this many times as hard before saying unknown.")
]
BotFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--bot",
        metavar="SEAT[=KIND]",
        help="Seat `random`, `search` or a strategy: `P2=search`, `all=search`. Repeatable.",
    ),
]


def executor_for(jobs: int | None, cluster: str | None) -> Executor:
    return Local(jobs) if cluster is None else Cluster(cluster)


def breadth_of(every: bool, defaults: bool) -> Breadth:
    if every and defaults:
        raise typer.BadParameter("give `--all` or `--defaults`, not both")
    return "all" if every else "defaults" if defaults else "covering"


def bots_by_seat(flags: list[str] | None) -> dict[str, str]:
    return {seat.strip(): kind.strip() for seat, _, kind in (flag.partition("=") for flag in flags or [])}


def pinned(flags: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for flag in flags or []:
        name, sign, value = (part.strip() for part in plain_text(flag).partition("="))
        where = Span(Source(f"--set {flag}"))
        if not (name and sign and value):
            raise error(
                Code.BAD_SETTING, where, "a setting needs a name and a value", "write `--set players=3`"
            )
        if found.setdefault(name, value) != value:
            raise error(Code.BAD_SETTING, where, f"`{name}` is set twice", "give each setting one value")
    return found
