"""`rulecheck explain`."""

import re
import textwrap
from dataclasses import asdict
from typing import Annotated

import typer

from rulecheck.cli.exits import print_json
from rulecheck.diagnostics import Code, Source, Span, error, suggest
from rulecheck.explanations import Example, Explanation, explanations

_HEADINGS = {"error": "Mistakes in a file or a command", "check": "Flaws that `rulecheck check` looks for"}


def explain(
    code: Annotated[
        str | None, typer.Argument(help="Such as `E101` or `stuck`. Without one, they are all listed.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")] = False,
) -> None:
    """Show a wrong and a right example for an error code or a built-in check."""
    if code is not None and as_json:
        print_json(asdict(_find(code)))
    elif code is not None:
        _show(_find(code))
    elif as_json:
        codes = [{"code": e.code, "kind": e.kind, "title": e.title} for e in explanations().values()]
        print_json({"codes": codes})
    else:
        _list()


def _find(typed: str) -> Explanation:
    known, word = explanations(), re.sub("[- ]", "_", typed.strip(" :").lower())
    if number := re.fullmatch("e?([0-9]{1,3})", word):
        word = f"E{int(number[1]):03}"
    if word not in known:
        listed = "`rulecheck explain` lists them all"
        help = listed if number else suggest(word, known, listed)
        message = f"there is no error code or built-in check called `{typed}`"
        raise error(Code.BAD_SETTING, Span(Source(f"explain {typed}")), message, help)
    return known[word]


def _list() -> None:
    for kind, heading in _HEADINGS.items():
        entries = [entry for entry in explanations().values() if entry.kind == kind]
        width = max(len(entry.code) for entry in entries)
        print(f"{heading}:", *(f"  {entry.code:{width}}  {entry.title}" for entry in entries), "", sep="\n")
    print("For a wrong and a right example, name one: `rulecheck explain E101`.")


def _show(entry: Explanation) -> None:
    parts = [f"{entry.code}: {entry.title}", textwrap.fill(entry.cause, 100), textwrap.fill(entry.fix, 100)]
    print(*parts, "Wrong:", _shown(entry.wrong), "Right:", _shown(entry.right), sep="\n\n")


def _shown(example: Example) -> str:
    files = [f"# {name}\n{text}" for name, text in example.files.items()]
    return textwrap.indent("\n".join([*files, f"$ {example.command}"]), "    ")
