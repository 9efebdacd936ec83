"""The flags and exit codes that the commands share."""

import json
from enum import IntEnum
from typing import Annotated, Any

import typer
from rich.console import Console

from rulecheck.diagnostics import Code, Source, Span, error


class Exit(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    CONTRADICTION = 4


SetFlag = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Pin `players`, an option or a ruling. Repeatable."),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def pinned(flags: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for flag in flags or []:
        name, sign, value = (part.strip() for part in flag.partition("="))
        where = Span(Source(f"--set {flag}"))
        if not (name and sign and value):
            raise error(
                Code.BAD_SETTING, where, "a setting needs a name and a value", "write `--set players=3`"
            )
        if found.setdefault(name, value) != value:
            raise error(Code.BAD_SETTING, where, f"`{name}` is set twice", "give each setting one value")
    return found


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    return (
        made
        if made.is_terminal
        else Console(stderr=stderr, highlight=False, markup=False, emoji=False, width=110)
    )


def print_json(value: Any) -> None:
    print(json.dumps(value))
