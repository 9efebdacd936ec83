"""`rulecheck simulate`."""

from dataclasses import replace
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
    executor_for,
    pinned,
    seated,
)
from rulecheck.cli.terminal import console
from rulecheck.diagnostics import Code, Source, Span, error
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure, setting_names, settings_of, unknown_setting
from rulecheck.machine.program import Settings
from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game
from rulecheck.playtest import simulation
from rulecheck.playtest.balance import balance
from rulecheck.playtest.bots import ROUNDS
from rulecheck.playtest.simulation import Match, Tally
from rulecheck.report.balance import balance_csv, show_balance
from rulecheck.report.outputs import BALANCE
from rulecheck.report.printing import say
from rulecheck.report.scope import setting_list
from rulecheck.syntax.typography import plain_text

_MOST_COMPARED = 12
_SKILL_PLAYS = 60
_QUICK_GAME = 100_000


def simulate(
    path: GameArgument,
    plays: Annotated[int, typer.Option(min=1, max=10**15, help="How many plays to make.")] = 10_000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same plays.")] = 0,
    settings: SetFlag = None,
    compare: Annotated[
        str | None, typer.Option(metavar="NAME", help="Set each value of a setting side by side.")
    ] = None,
    bots: BotFlag = None,
    skill: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="PLAYS", help="Plays for the search bot against random ones. Short games get 60."
        ),
    ] = None,
    rounds: Annotated[
        int, typer.Option(min=1, max=10**7, help="The search bot's trial plays for each choice.")
    ] = ROUNDS,
    max_steps: Annotated[int, typer.Option(min=0, max=10**9, help="Call a longer play unfinished.")] = 10_000,
    csv: Annotated[Path | None, typer.Option(help="Also write the figures to this file.")] = None,
    as_json: JsonFlag = False,
    jobs: JobsFlag = None,
    cluster: ClusterFlag = None,
) -> None:
    """Let bots play many times, and report on the game's balance."""
    game, compare = load_one(path), compare and plain_text(compare)
    if csv:
        BALANCE.require_free(csv)
    compared, reports = _compared(game, pinned(settings), compare), []
    executor = executor_for(jobs, cluster)
    for chosen in compared:
        searchers = tuple(
            seat for seat, kind in seated(bots, int(chosen["players"])).items() if kind == "search"
        )
        match = Match(plays, seed, max_steps, searchers, rounds=rounds)
        tally = simulation.simulate(game, chosen, match, executor)
        duels = (
            0 if searchers else skill if skill is not None else _SKILL_PLAYS * _is_quick(game, chosen, tally)
        )
        duel = replace(match, plays=duels, searchers=(0,), rotates=True)
        duelled = simulation.simulate(game, chosen, duel, executor) if duels else None
        reports.append(balance(game, chosen, tally, duelled, tables=len(compared)))
        if executor.was_interrupted:
            break
    titles = [f"{compare} = {spell(report['config'][compare])}" if compare else "" for report in reports]
    if csv:
        BALANCE.write(csv, balance_csv(reports, titles))
    if as_json:
        head = {"file": game.source.path, "seed": seed, "interrupted": executor.was_interrupted}
        print_json(head | ({"compare": compare, "reports": reports} if compare else reports[0]))
    else:
        out, shown = console(), {name: value for name, value in compared[0].items() if name != compare}
        say(out, ": ".join(filter(None, [game.title, setting_list(shown, configure(game, {}))])), "bold")
        show_balance(out, reports, titles)
        if skill is None and not (bots or executor.was_interrupted or any(r["search"] for r in reports)):
            say(out, "To see how much a search bot beats the random one, add `--skill 20`.")
        if executor.was_interrupted:
            say(out, "Interrupted: these figures are of the plays made so far.", "yellow")
    raise typer.Exit(Exit.INTERRUPTED if executor.was_interrupted else Exit.PASSED)


def _compared(game: Game, pins: dict[str, str], name: str | None) -> list[Settings]:
    first, where = configure(game, pins), Span(Source(f"--compare {name}"))
    if name is None:
        return [first]
    if name not in setting_names(game):
        raise unknown_setting(name, setting_names(game), where)
    if name in pins:
        raise error(
            Code.BAD_SETTING, where, f"`{name}` is also pinned by `--set`", "give only one of the two"
        )
    menus = {setting.name: setting.values for setting in settings_of(game, int(first["players"]))}
    values = menus.get(name, game.player_counts)
    if len(values) > _MOST_COMPARED:
        message = f"`{name}` has {len(values):,} values, and at most {_MOST_COMPARED} fit side by side"
        raise error(Code.BAD_SETTING, where, message, f"run once for each value, with `--set {name}=...`")
    return [configure(game, {**pins, name: value}) for value in values]


def _is_quick(game: Game, settings: Settings, tally: Tally) -> bool:
    """The search bot's work grows with the square of a play's length, and with the size of the state."""
    length = sum(steps * count for steps, count in tally.lengths.items()) / max(1, tally.lengths.total())
    return (
        length**2 * len(lower(game, settings).initial) <= _QUICK_GAME and max(tally.widths, default=0) <= 100
    )
