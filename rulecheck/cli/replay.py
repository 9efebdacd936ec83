"""`rulecheck replay`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from rulecheck.checking.narration import table_values, tell_move
from rulecheck.checking.results import Finding
from rulecheck.checking.traces import breaches, follow, open_game, read_trace
from rulecheck.cli.exits import Exit, print_json
from rulecheck.cli.flags import JsonFlag
from rulecheck.cli.terminal import console
from rulecheck.lowering.settings import configure
from rulecheck.meaning.game import Game
from rulecheck.report.findings import show_finding, show_heading
from rulecheck.report.printing import say
from rulecheck.report.scope import setting_list
from rulecheck.search.replay import Playback

_LONGEST_CHANGE = 100


def replay(
    path: Annotated[Path, typer.Argument(help="A trace file.")],
    rules: Annotated[
        Path | None, typer.Option(help="Use this rule file, not the one that the trace names.")
    ] = None,
    step: Annotated[bool, typer.Option("--step", help="Wait for Enter after each move.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Step through a saved play, and say what it breaks."""
    trace, out = read_trace(path), console()
    game, engine = open_game(trace, rules)
    if not as_json:
        say(out, f"{game.title}: {setting_list(engine.machine.settings, configure(game, {}))}", "bold")
    play = follow(trace, engine, lambda play: None if as_json else _show_step(out, play, step))
    found = breaches(game, play, trace)
    is_over = not play.options and not play.fault
    if as_json:
        print_json(
            {
                "violated": list(dict.fromkeys(name for name, _ in found)),
                "reached": [goal.name for goal in play.events if goal.kind == "possible"],
                "steps": len(play.picks),
                "result": engine.result(play.positions[-1]) if is_over else None,
            }
        )
    else:
        show_ending(out, game, play, found)
    raise typer.Exit(exit_code(game, found))


def exit_code(game: Game, found: list[tuple[str, Finding]]) -> Exit:
    fails = any(not game.is_warning(name) and finding.expected is None for name, finding in found)
    return Exit.FAILED if fails else Exit.PASSED


def show_ending(out: Console, game: Game, play: Playback, found: list[tuple[str, Finding]]) -> None:
    for name, finding in found:
        show_heading(
            out,
            "expected" if finding.expected is not None else "warning" if game.is_warning(name) else "error",
            name,
        )
        show_finding(out, finding, most_lines=0)
    out.print()
    for goal, event in play.events.items():
        if goal.kind == "possible":
            say(out, f"`{goal.name}` is true after step {event.steps}.")
    if play.fault:
        say(out, "Play stops at the fault.")
    elif play.options:
        say(out, f"The game is not over: {play.engine.mover(play.positions[-1])} is to pick.")
    else:
        result = play.engine.result(play.positions[-1])
        endings = {"tie": "The game is a tie.", "lose": "Everybody loses."}
        scores = ", ".join(
            f"P{seat} {score}" for seat, score in enumerate(play.engine.scores(play.positions[-1]), 1)
        )
        say(out, endings.get(result) or f"Won by {result.replace('+', ' and ')}.", "bold")
        if scores:
            say(out, f"Scores: {scores}.")


def _show_step(out: Console, play: Playback, waits: bool) -> None:
    machine, steps = play.engine.machine, len(play.picks)
    move = tell_move(play.engine, play.positions[steps - 1], play.picks[-1])
    say(out, f"{steps:>4}. {move} (line {move.line})")
    if len(play.positions) > steps:
        state = [table for table in machine.tables if table.lasting]
        before, after = (
            dict(table_values(machine, state, slots, whole=True)) for slots in play.positions[-2:]
        )
        places = tuple(f"{zone.name}[" for zone in machine.zones if zone.cards)
        for name, value in after.items():
            if before[name] != value and (len(value) <= _LONGEST_CHANGE or name.startswith(places)):
                say(out, f"{name} = {value}", "dim", 8)
    if waits:
        try:
            input()
        except EOFError:
            return
