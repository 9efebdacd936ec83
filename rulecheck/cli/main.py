"""The entry point. Whatever goes wrong leaves by an exit code, with a message."""

import io
import os
import sys
import traceback
from pkgutil import resolve_name
from typing import Annotated

import typer

from rulecheck.budget import tells_of_no_memory
from rulecheck.cli import interrupts
from rulecheck.cli.exits import Exit, print_json
from rulecheck.diagnostics import Contradiction, PastLimit, RulesError
from rulecheck.python.stepping import StepTooLong

COMMANDS = {
    "new": ("new:new", "Start a small working game."),
    "check": ("check:check", "Run the examples, explore with Hypothesis and prove with Z3."),
    "prove": ("prove:prove", "Work on one check, and show its invariant and where the time went."),
    "play": ("play:play", "Play in the terminal, against people or bots."),
    "replay": ("replay:replay", "Step through a saved play."),
    "explore": ("explore:explore", "List every position, and work out the exact odds."),
    "solve": ("solve:solve", "Work out the value under best play, and the best first picks."),
    "simulate": ("simulate:simulate", "Let bots play, and report on the game's balance."),
    "diff": ("diff:diff", "Say what an edit did to the game."),
    "publish": ("publish:publish", "Build a site with each game's rulebook, proofs and table."),
    "print": ("print:print_game", "Make the cards, boards, tokens and rulebook, ready to print."),
    "fmt": ("fmt:fmt", "Lay rule files out in the standard way."),
    "explain": ("explain:explain", "Show a wrong and a right example for an error code."),
    "compile": ("compile:compile_game", "Write out what the rules compile to."),
    "lsp": ("lsp:lsp", "Serve an editor, by the Language Server Protocol."),
}
"""Each command's function and summary. Only the one that is asked for is imported, to start quickly."""


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"rulecheck {version('rulecheck')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Write a tabletop game's rules once, then play them, test them and prove things about them."""


def _app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_options)
    wanted = next((word for word in arguments if not word.startswith("-")), None)
    for name, (place, summary) in COMMANDS.items():
        app.command(name, short_help=summary)(
            resolve_name(f"rulecheck.cli.{place}") if name == wanted else lambda: None
        )
    return app


def _is_want_of_memory(problem: Exception) -> bool:
    is_native = not isinstance(problem, Contradiction) and tells_of_no_memory(str(problem))
    return is_native or isinstance(problem, MemoryError)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Exact odds can run to thousands of digits.
    sys.set_int_max_str_digits(0)
    try:
        with interrupts.never_lost():
            _app(sys.argv[1:])()
    except RulesError as problem:
        print(problem, file=sys.stderr)
        if "--json" in sys.argv:
            print_json({"errors": [diagnostic.to_json() for diagnostic in problem.diagnostics]})
        sys.exit(Exit.BAD_INPUT)
    except (PastLimit, StepTooLong) as problem:
        print(f"error: {problem}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(Exit.FAILED)
    except Exception as problem:
        if _is_want_of_memory(problem):
            print("error: the memory ran out", file=sys.stderr)
            sys.exit(Exit.BAD_INPUT)
        cause = str(problem) if isinstance(problem, Contradiction) else traceback.format_exc(-20)
        print(f"rulecheck has a bug, so trust no verdict of this run: {cause}", file=sys.stderr)
        sys.exit(Exit.CONTRADICTION)
