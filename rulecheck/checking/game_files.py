"""Lists the files that games are made of, even while some of them are missing or have mistakes."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rulecheck.diagnostics import RulesError
from rulecheck.syntax.files import read_source

_MENTION = re.compile(r'^[^#\n]*\b(?:use|from|witness)[ \t]*"((?:[^"\\\n\0]|\\.)+)"', re.MULTILINE)


def game_files(paths: Iterable[Path]) -> dict[Path, str | None]:
    """Each rule file at these paths, and each file that one names, with its text if that can be read."""
    found: dict[Path, str | None] = {}
    waiting, followed = [file for path in paths for file in _rule_files(path)], set[str]()
    while waiting:
        file = waiting.pop()
        found[file] = text = _text(file)
        if text and (real := os.path.realpath(file)) not in followed:
            followed.add(real)
            waiting += (_beside(file, name) for name in _MENTION.findall(text))
    return found


def _beside(file: Path, written: str) -> Path:
    name = re.sub(r"(?i)(\.xls[xm])#.+", r"\1", re.sub(r'\\(["\\])', r"\1", written))
    portable = name.replace("\\", "/")
    paths = [file.parent / spelling for spelling in (name, portable, unicodedata.normalize("NFD", portable))]
    return next(filter(os.path.lexists, paths), paths[1])


def _rule_files(path: Path) -> Iterator[Path]:
    if not os.path.isdir(path):
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(folder, n) for n in names if n.lower().endswith(".rules") and not n.startswith("."))


def _text(file: Path) -> str | None:
    with suppress(RulesError):
        return read_source(file).text if os.path.isfile(file) else None
    return None
