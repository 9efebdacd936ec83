"""`rulecheck solve`."""

import math
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from rulecheck.checking.games import load_one
from rulecheck.cli.exits import Exit, print_json
from rulecheck.cli.flags import GameArgument, JsonFlag, SetFlag, pinned
from rulecheck.cli.terminal import console
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.report.printing import say
from rulecheck.report.scope import setting_list
from rulecheck.report.solution import show_solution
from rulecheck.solving import solver
from rulecheck.solving.contests import Goal
from rulecheck.solving.limits import DEFAULT_MEGABYTES, MOST_MEGABYTES, Limits

_EXITS = {None: Exit.PASSED, "fault": Exit.FAILED, "extra": Exit.BAD_INPUT, "interrupted": Exit.INTERRUPTED}


class Aim(StrEnum):
    WIN = "win"
    SCORE = "score"


def solve(
    path: GameArgument,
    aim: Annotated[Aim, typer.Option("--for", help="Play to win, or for the margin in `score`.")] = Aim.WIN,
    settings: SetFlag = None,
    memory: Annotated[
        int, typer.Option(min=1, max=MOST_MEGABYTES, metavar="MB", help="The most to use for positions.")
    ] = DEFAULT_MEGABYTES,
    effort: Annotated[
        float, typer.Option(min=0.001, max=1_000, help="Work this many times as hard before giving bounds.")
    ] = 1,
    as_json: JsonFlag = False,
) -> None:
    """Work out the value under best play, and the best first picks. It uses one core and no cache."""
    if math.isnan(effort):
        raise typer.BadParameter("`--effort` must be a number")
    game = load_one(path)
    chosen = configure(game, pinned(settings))
    machine = lower(game, chosen)
    goal: Goal = "score" if aim is Aim.SCORE else "win"
    solver.require_goal(game, machine, goal)
    with console(stderr=True).status("Solving") as status:
        limits = Limits(effort, memory << 20, lambda count: status.update(f"{count:,} positions"))
        solution = solver.solve(machine, goal, limits)
    if as_json:
        print_json({"file": game.source.path, "config": chosen} | asdict(solution))
    else:
        out = console()
        say(out, f"{game.title}: {setting_list(chosen, configure(game, {}))}", "bold")
        show_solution(out, solution)
    raise typer.Exit(_EXITS.get(solution.stopped, Exit.UNKNOWN))
