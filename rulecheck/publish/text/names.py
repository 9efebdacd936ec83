"""How a designer's names and files appear on a page: as words, and as places to link to."""

import os
import re
from pathlib import Path

from markupsafe import Markup

from rulecheck.diagnostics import Span
from rulecheck.meaning.game import Game

# Markdown would take an underscore at the edge of a word for emphasis.
_UNSAFE_IN_ANCHOR = r"[^A-Za-z0-9_]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])"


def words_of(name: str) -> str:
    """`hand_size` and `HouseCard` as `hand size` and `house card`. `D6` stays as it is."""
    parts = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("_", " ").split()
    return " ".join(part.lower() if part[1:].islower() else part for part in parts) or name


def title_of(name: str) -> str:
    words = words_of(name)
    return words[:1].upper() + words[1:]


def anchor(kind: str, name: str) -> Markup:
    """Such as `rule-turn`. Different names never share one.

    It is not escaped again, since Zensical takes a link with an escaped underscore for a broken one.
    """
    return Markup(f"{kind}-" + re.sub(_UNSAFE_IN_ANCHOR, lambda found: f"-{ord(found[0]):x}-", name))


def place_of(game: Game, span: Span) -> str:
    return f"{_file_name(game, span.source.path)}, line {span.line}"


def without_folders(game: Game, message: str) -> str:
    """Where the designer keeps the files is no business of a reader's."""
    for path in sorted({node.span.source.path for node in game.declarations}, key=len, reverse=True):
        message = message.replace(path, _file_name(game, path))
    return message


def _file_name(game: Game, path: str) -> str:
    name = Path(os.path.relpath(path, Path(game.source.path).parent))
    return name.name if os.pardir in name.parts else name.as_posix()
