"""The entry point. Whatever goes wrong leaves by an exit code, with a message."""

import io
import os
import sys
import traceback
from importlib.metadata import version
from typing import Annotated

import typer

from rulecheck.cli.check import check
from rulecheck.cli.common import Exit, print_json
from rulecheck.cli.compile import compile_game
from rulecheck.cli.explore import explore
from rulecheck.cli.play import play
from rulecheck.cli.replay import replay
from rulecheck.cli.simulate import simulate
from rulecheck.diagnostics import RulesError
from rulecheck.python.stepping import LONGEST_STEP, StepTooLong
from rulecheck.search.goals import Contradiction
from rulecheck.wasm.engine import Outgrown

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(check)
app.command()(play)
app.command()(replay)
app.command()(explore)
app.command()(simulate)
app.command("compile")(compile_game)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rulecheck {version('rulecheck')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Write a tabletop game's rules once, then play them, test them and prove things about them."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Exact odds can run to thousands of digits.
    sys.set_int_max_str_digits(0)
    try:
        app()
    except RulesError as problem:
        print(problem, file=sys.stderr)
        if "--json" in sys.argv:
            print_json({"format": 1, "errors": [diagnostic.to_json() for diagnostic in problem.diagnostics]})
        sys.exit(Exit.BAD_INPUT)
    except StepTooLong:
        print(f"error: one step went round its loops over {LONGEST_STEP:,} times", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    except Outgrown as problem:
        print(f"error: {problem}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(Exit.FAILED)
    except Exception as problem:
        cause = str(problem) if isinstance(problem, Contradiction) else traceback.format_exc(-20)
        print(f"rulecheck has a bug, so trust no verdict of this run: {cause}", file=sys.stderr)
        sys.exit(Exit.CONTRADICTION)
