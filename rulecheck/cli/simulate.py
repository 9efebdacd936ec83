"""`rulecheck simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from rulecheck.checking.games import load_one
from rulecheck.cli.exits import Exit, print_json
from rulecheck.cli.flags import (
    BotFlag,
    ClusterFlag,
    GameArgument,
    JobsFlag,
    JsonFlag,
    SetFlag,
    bots_by_seat,
    executor_for,
    pinned,
)
from rulecheck.cli.terminal import console, progress_bar
from rulecheck.diagnostics import Code, Source, Span, error
from rulecheck.lowering.settings import configure, setting_names, settings_of, unknown_setting
from rulecheck.machine.program import Settings
from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game
from rulecheck.playtest.balance import earnest
from rulecheck.playtest.differences import differences
from rulecheck.playtest.edges import Verdict
from rulecheck.playtest.effects import Json
from rulecheck.playtest.playtest import MOST_STEPS, Plan, playtest
from rulecheck.report.balance import balance_csv, show_balance
from rulecheck.report.outputs import BALANCE
from rulecheck.report.printing import say
from rulecheck.report.scope import setting_list
from rulecheck.syntax.typography import plain_text

_MOST_COMPARED = 12


def simulate(
    path: GameArgument,
    plays: Annotated[
        int | None, typer.Option(min=1, max=10**15, help="How many plays to make. The default is 10,000.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same plays.")] = 0,
    settings: SetFlag = None,
    compare: Annotated[
        str | None,
        typer.Option(metavar="NAME[=A,B]", help="Set a setting's values side by side: all, or these."),
    ] = None,
    bots: BotFlag = None,
    skill: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="PLAYS", help="Plays in each match of search bots. 0 gives random play alone."
        ),
    ] = None,
    rounds: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=10**7,
            help="The search bot's trial plays for each choice. The default is 200, or fewer in a slow game.",
        ),
    ] = None,
    effort: Annotated[
        float, typer.Option(min=0.01, max=1_000, help="Give the search bots this many times the work.")
    ] = 1,
    tournament: Annotated[
        bool, typer.Option("--tournament", help="Match each of the game's strategies against each other bot.")
    ] = False,
    max_steps: Annotated[
        int, typer.Option(min=0, max=10**9, help="Call a longer play unfinished.")
    ] = MOST_STEPS,
    csv: Annotated[Path | None, typer.Option(help="Also write the figures to this file.")] = None,
    as_json: JsonFlag = False,
    jobs: JobsFlag = None,
    cluster: ClusterFlag = None,
) -> None:
    """Let bots play many times, and report on the game's balance."""
    game = load_one(path)
    if csv:
        BALANCE.require_free(csv)
    compare, compared = _compared(game, pinned(settings), compare and plain_text(compare))
    plan = Plan(
        plays, seed, max_steps, bots_by_seat(bots), skill, rounds, effort, tournament, ladders=not compare
    )
    executor = executor_for(jobs, cluster)
    with progress_bar() as progress:
        reports = playtest(game, compared, plan, executor, progress)
    titles = [f"{compare} = {spell(report['config'][compare])}" if compare else "" for report in reports]
    moved = differences(reports, compare) if compare else None
    if csv:
        BALANCE.write(csv, balance_csv(reports, titles))
    if as_json:
        head = {"file": game.source.path, "seed": seed, "interrupted": executor.was_interrupted}
        print_json(
            head | ({"compare": compare, "reports": reports, "differences": moved} if compare else reports[0])
        )
    else:
        out, shown = console(), {name: value for name, value in compared[0].items() if name != compare}
        say(out, ": ".join(filter(None, [game.title, setting_list(shown, configure(game, {}))])), "bold")
        show_balance(out, reports, titles, moved)
        if skill != 0 and not executor.was_interrupted and any(map(_wants_more_plays, reports)):
            say(
                out,
                "For more plays between search bots, raise `--effort` and `--plays`, or give `--skill`.",
            )
        if executor.was_interrupted:
            say(out, "Interrupted: these figures are of the plays made so far.", "yellow")
    raise typer.Exit(Exit.INTERRUPTED if executor.was_interrupted else Exit.PASSED)


def _compared(game: Game, pins: dict[str, str], asked: str | None) -> tuple[str | None, list[Settings]]:
    first, where = configure(game, pins), Span(Source(f"--compare {asked}"))
    if asked is None:
        return None, [first]
    name, sign, given = (part.strip() for part in asked.partition("="))
    if name not in setting_names(game):
        raise unknown_setting(name, setting_names(game), where)
    if name in pins:
        raise error(
            Code.BAD_SETTING, where, f"`{name}` is also pinned by `--set`", "give only one of the two"
        )
    menus = {setting.name: setting.values for setting in settings_of(game, int(first["players"]))}
    values = [value.strip() for value in given.split(",")] if sign else menus.get(name, game.player_counts)
    if sign and not all(value != "" for value in values):
        raise error(
            Code.BAD_SETTING,
            where,
            "a value is missing",
            f"write `--compare {name}=a,b`, or `--compare {name}`",
        )
    if len(values) > _MOST_COMPARED:
        message = f"`{name}` has {len(values):,} values, and at most {_MOST_COMPARED} fit side by side"
        raise error(
            Code.BAD_SETTING,
            where,
            message,
            f"name the values to compare, as in `--compare {name}={spell(values[0])},{spell(values[-1])}`",
        )
    tables = (configure(game, {**pins, name: value}) for value in values)
    return name, list({table[name]: table for table in tables}.values())


def _wants_more_plays(report: Json) -> bool:
    figures = earnest(report)
    if set(report["bots"].values()) != {"random"} or report["faults"]["count"] == report["plays"]:
        return False
    return not figures or (figures["edges"]["order"] or {}).get("verdict") == Verdict.TOO_FEW
