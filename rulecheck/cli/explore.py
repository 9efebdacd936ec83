"""`rulecheck explore`."""

from fractions import Fraction
from typing import Annotated

import typer
from rich.console import Console

from rulecheck.checking.games import load_one
from rulecheck.cli.exits import Exit, print_json
from rulecheck.cli.flags import GameArgument, JobsFlag, JsonFlag, NoCacheFlag, SetFlag, pinned
from rulecheck.cli.terminal import console
from rulecheck.diagnostics import counted
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.playtest.census import Census, take_census
from rulecheck.report.edges import team_wins
from rulecheck.report.printing import say, show_table
from rulecheck.report.scope import setting_list

_LONGEST_FRACTION = 50


def explore(
    path: GameArgument,
    depth: Annotated[int | None, typer.Option(min=0, help="Stop after this many steps.")] = None,
    memory: Annotated[
        int, typer.Option(min=1, max=3_900, metavar="MB", help="The most to use for positions.")
    ] = 2_000,
    settings: SetFlag = None,
    as_json: JsonFlag = False,
    jobs: JobsFlag = None,
    no_cache: NoCacheFlag = False,
) -> None:
    """List every position, count the plays and work out the exact odds. It uses one core and no cache."""
    game = load_one(path)
    chosen = configure(game, pinned(settings))
    with console(stderr=True).status("Exploring") as status:
        census = take_census(
            lower(game, chosen), depth, memory << 20, lambda n: status.update(f"{n:,} positions")
        )
    odds = (
        None if census.odds is None else {result: str(odds) for result, odds in sorted(census.odds.items())}
    )
    by_team = odds and {team: str(share) for team, share in census.wins_by_team.items()}
    if as_json:
        print_json(
            {"file": game.source.path, "config": chosen, "positions": census.positions}
            | {"plays": census.plays, "odds": odds}
            | ({"wins_by_team": by_team} if game.team else {})
            | ({} if depth is None else {"sequences": census.sequences})
            | {"depth": census.depth, "complete": census.is_whole, "stopped": census.stopped}
            | {"bytes": census.bytes, "seconds": round(census.seconds, 6)}
        )
    else:
        out = console()
        say(out, f"{game.title}: {setting_list(chosen, configure(game, {}))}", "bold")
        _show(out, census, depth, memory)
    codes = {None: Exit.PASSED, "memory": Exit.UNKNOWN, "interrupted": Exit.INTERRUPTED}
    raise typer.Exit(codes[census.stopped])


def _show_odds(out: Console, heading: str, odds: dict[str, Fraction]) -> None:
    rows = [
        [name, f"{float(share):.4%}", str(share) if len(str(share)) <= _LONGEST_FRACTION else "see --json"]
        for name, share in odds.items()
    ]
    show_table(out, [heading, "Odds", "Exactly"], rows)


def _show(out: Console, census: Census, depth: int | None, memory: int) -> None:
    found = counted(census.positions, "position")
    if census.is_whole:
        say(out, f"{found} in all.")
    elif census.stopped:
        say(out, f"{found} so far, among them all those within {counted(census.depth, 'step')}.")
    else:
        say(out, f"{found} within {counted(census.depth, 'step')}.")
    if depth is not None and census.sequences is not None:
        say(out, f"{counted(census.sequences, 'way')} to make exactly {counted(depth, 'step')}.")
    if census.can_loop:
        say(
            out,
            "A play can loop, so the plays cannot be counted. `rulecheck simulate` gives the odds.",
        )
    if census.plays is not None and census.odds:
        say(out, f"{counted(census.plays, 'different play')}. If every player picks evenly:")
        _show_odds(out, "Result", dict(sorted(census.odds.items())))
    if census.wins_by_team:
        out.print()
        _show_odds(out, "By team", {team_wins(team): share for team, share in census.wins_by_team.items()})
    if census.obstacle:
        say(out, f"Stopped early: {census.obstacle}. A `--depth` may keep it within bounds.", "yellow")
    elif census.stopped == "memory":
        say(
            out,
            f"Stopped at the cap of {memory:,} MB. Raise it with `--memory`, or give a `--depth`.",
            "yellow",
        )
    elif census.stopped:
        say(out, "Interrupted.", "yellow")
