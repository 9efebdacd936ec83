"""`rulecheck compile`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rulecheck.checking.games import load_one
from rulecheck.checking.traces import write_text
from rulecheck.cli.common import JsonFlag, SetFlag, pinned, print_json
from rulecheck.diagnostics import Code, Source, Span, error
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.python.module import standalone_source


class Target(StrEnum):
    python = "python"
    smt2 = "smt2"


def compile_game(
    path: Annotated[Path, typer.Argument(help="A rule file, or a game's folder.")],
    to: Annotated[Target, typer.Option(help="What to write.")],
    settings: SetFlag = None,
    out: Annotated[Path | None, typer.Option(help="Write to this file, not to standard output.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write out what the rules compile to."""
    if out and out.suffix.lower() in (".rules", ".csv"):
        message = "this would write compiled code over a game's own kind of file"
        raise error(
            Code.UNWRITABLE_FILE, Span(Source(str(out))), message, "end the name with `.py` or `.smt2`"
        )
    game = load_one(path)
    machine = lower(game, configure(game, pinned(settings)))
    if to is Target.python:
        text = standalone_source(machine)
    else:
        from rulecheck.smt.export import script

        text = script(machine)
    if out:
        write_text(out, text)
    if as_json:
        print_json(
            {"format": 1, "file": game.source.path, "config": machine.settings, "to": to, "code": text}
        )
    elif not out:
        print(text, end="")
