"""`rulecheck compile`."""

import sys
from base64 import b64encode
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rulecheck.checking.games import load_one
from rulecheck.cli.exits import print_json
from rulecheck.cli.flags import GameArgument, JsonFlag, SetFlag, pinned
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.printing import machine_text
from rulecheck.machine.program import Machine
from rulecheck.python.module import standalone_source
from rulecheck.report.outputs import COMPILED
from rulecheck.smt.export import script
from rulecheck.wasm.engine import binary


class Target(StrEnum):
    python = "python"
    smt2 = "smt2"
    wasm = "wasm"
    machine = "machine"


_WRITERS: dict[Target, Callable[[Machine], str | bytes]] = {
    Target.python: standalone_source,
    Target.smt2: script,
    Target.wasm: binary,
    Target.machine: machine_text,
}


def compile_game(
    path: GameArgument,
    to: Annotated[Target, typer.Option(help="What to write.")],
    settings: SetFlag = None,
    out: Annotated[Path | None, typer.Option(help="Write to this file, not to standard output.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write out what the rules compile to."""
    if out:
        COMPILED.require_free(out)
    game = load_one(path)
    machine = lower(game, configure(game, pinned(settings)))
    code: str | bytes = _WRITERS[to](machine)
    if out:
        COMPILED.write(out, code)
    if as_json:
        text = code if isinstance(code, str) else b64encode(code).decode()
        print_json({"file": game.source.path, "config": machine.settings, "to": to, "code": text})
    elif not out and isinstance(code, str):
        print(code, end="")
    elif not out and isinstance(code, bytes):
        if sys.stdout.isatty():
            raise typer.BadParameter("a WebAssembly module is not text: give `--out game.wasm`")
        sys.stdout.buffer.write(code)
