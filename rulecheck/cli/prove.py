"""`rulecheck prove`."""

from typing import Annotated

import typer
from rich.console import Console

from rulecheck.checking.games import load_one
from rulecheck.checking.one_check import Attempt, attempt
from rulecheck.cli.exits import Exit, print_json
from rulecheck.cli.flags import EffortFlag, GameArgument, JsonFlag, SetFlag, pinned
from rulecheck.cli.terminal import console
from rulecheck.lowering.settings import configure
from rulecheck.report.printing import say, show_table
from rulecheck.report.scope import setting_list
from rulecheck.report.summary import show_evidence

_LEAST_SECONDS = 0.05


def prove(
    path: GameArgument,
    check: Annotated[str, typer.Argument(help="A built-in check, or the name of a claim.")],
    settings: SetFlag = None,
    effort: EffortFlag = 1,
    as_json: JsonFlag = False,
) -> None:
    """Work on one check in one configuration, and show its invariant and where the time went."""
    game = load_one(path)
    chosen = configure(game, pinned(settings))
    with console(stderr=True).status(f"Working on {check}" if check.isidentifier() else "Working"):
        found = attempt(game, chosen, check, effort)
    result = found.result
    if as_json:
        invariant = [
            {"rule": rule or None} | h._asdict() for rule, held in found.invariants.items() for h in held
        ]
        stages = [{"stage": name} | vars(lap) for name, lap in found.laps.items()]
        print_json({"result": result.to_json(), "invariant": invariant, "stages": stages})
    else:
        out = console()
        say(out, f"{game.title}: {setting_list(chosen, configure(game, {}))}", "bold")
        _show(out, found)
    raise typer.Exit(Exit.FAILED if result.fails else Exit.UNKNOWN if result.evidence else Exit.PASSED)


def _show(out: Console, found: Attempt) -> None:
    result = found.result
    say(out, f"{result.check}: {result.status}" + f" ({result.method})" * bool(result.method), "bold")
    for finding in result.findings:
        say(out, f"{finding.span}: {finding.message}. `rulecheck check` shows the play.", indent=2)
    if result.evidence:
        show_evidence(out, result.evidence)
    for rule, holdings in found.invariants.items():
        out.print()
        subject = f"The proof for `{rule}`" if rule else "The proof"
        subject = f"`{rule}` is settled. Its proof" if rule and result.status != "proved" else subject
        say(out, f"{subject} rests on this invariant." if holdings else f"{subject} needs no invariant.")
        for place, statements in holdings:
            say(out, f"{place[:1].upper()}{place[1:]}:", indent=2)
            for statement in statements:
                say(out, statement, indent=4)
    out.print()
    rows = [
        [
            name,
            f"{lap.seconds:.1f}",
            *([f"{lap.questions:,}", f"{lap.solver_seconds:.1f}"] if lap.questions else ["", ""]),
        ]
        for name, lap in found.laps.items()
        if lap.seconds >= _LEAST_SECONDS
    ]
    show_table(out, ["Stage", "Seconds", "Questions to Z3", "Seconds in Z3"], rows)
