"""`rulecheck new`."""

import re
import shlex
import unicodedata
from contextlib import suppress
from enum import StrEnum
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from rulecheck.diagnostics import Code, RulesError, Source, Span, error, printable

# Under its real ending, `rulecheck check .` would take a template in a virtual environment for a game.
_RULES = "game.rules.in"
_LONGEST_STEM = 50


class Template(StrEnum):
    CARDS = "cards"
    EFFECTS = "effects"
    BOARD = "board"
    DICE = "dice"


def new(
    name: Annotated[str, typer.Argument(help="The folder to make. Its last part is the game's title.")],
    template: Annotated[Template, typer.Option(help="The kind of game to start from.")] = Template.CARDS,
) -> None:
    """Start a small working game."""
    if not name.strip():
        raise _refusal("NAME", "the name is empty", "write, say, `rulecheck new harvest`")
    folder = Path(name)
    try:
        contents = _contents(template, folder.resolve().name)
        _make(folder, contents)
    except (OSError, ValueError, RuntimeError) as problem:
        reason = str(getattr(problem, "strerror", None) or problem).lower()
        raise _refusal(name, f"cannot make this folder: {reason}", "give another name") from None
    # A leading hyphen would be read as a flag.
    word = shlex.quote(f"./{folder}" if str(folder).startswith("-") else str(folder))
    lines = [
        *(f"Made {folder / file}" for file in contents),
        "",
        "Play it, then edit the rules and have them checked each time that you save:",
        f"  rulecheck play {word} --bot P2",
        f"  rulecheck check {word} --watch",
    ]
    print(printable("\n".join(lines)))


def _contents(template: Template, name: str) -> dict[str, str]:
    """The text of each file, by its name, the rule file first."""
    title = printable(" ".join(unicodedata.normalize("NFC", name).split())) or "Game"
    stem = "-".join(re.findall(r"\w+", title.lower()))[:_LONGEST_STEM].strip("-") or "game"
    texts = {
        file.name: file.read_text(encoding="utf-8")
        for file in files("rulecheck").joinpath("templates", template.value).iterdir()
    }
    rules = texts.pop(_RULES).replace("{title}", re.sub(r'(["\\])', r"\\\1", title))
    return {f"{stem}.rules": rules, **texts}


def _make(folder: Path, contents: dict[str, str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise _refusal(str(folder), "there is already a file of this name", "give another name")
    # A fresh repository holds only `.git`, and is a fine place to start.
    if folder.is_dir() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise _refusal(str(folder), "this folder is not empty", "name a new folder, or an empty one")
    folder.mkdir(parents=True, exist_ok=True)
    made = []
    try:
        for name, text in contents.items():
            with (folder / name).open("x", encoding="utf-8", newline="\n") as file:
                made.append(folder / name)
                file.write(text)
    except OSError:
        for path in made:
            with suppress(OSError):
                path.unlink()
        raise


def _refusal(place: str, message: str, help: str) -> RulesError:
    return error(Code.UNWRITABLE_FILE, Span(Source(place)), message, help)
