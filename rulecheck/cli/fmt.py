"""`rulecheck fmt`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from rulecheck.checking.games import rule_files
from rulecheck.cli.exits import Exit, print_json
from rulecheck.cli.flags import JsonFlag
from rulecheck.diagnostics import Diagnostic, RulesError, counted, printable
from rulecheck.editor.rewriting import format_file


def fmt(
    paths: Annotated[list[Path], typer.Argument(help="Rule files, or folders of them.")],
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit with 1 if a file would change.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Lay rule files out in the standard way."""
    problems: list[Diagnostic] = []
    files: dict[str, Path] = {}
    changed: list[str] = []
    unchanged: list[str] = []
    for path in paths:
        try:
            files |= {os.path.realpath(file): file for file in rule_files(path)}
        except RulesError as problem:
            problems += problem.diagnostics
    for file in files.values():
        try:
            (changed if format_file(file, check) else unchanged).append(str(file))
        except RulesError as problem:
            problems += problem.diagnostics
    if problems:
        print(RulesError(*problems), file=sys.stderr)
    if as_json:
        errors = [problem.to_json() for problem in problems]
        print_json({"changed": changed, "unchanged": unchanged, "errors": errors})
    else:
        verb = "would change" if check else "changed"
        for name in changed:
            print(printable(f"{verb} {name}"))
        refused = len(files) - len(changed) - len(unchanged)
        ending = f", {refused:,} refused." if refused else "."
        print(f"{counted(len(changed), 'file')} {verb}, {len(unchanged):,} already in order{ending}")
    raise typer.Exit(Exit.BAD_INPUT if problems else Exit.FAILED if check and changed else Exit.PASSED)
