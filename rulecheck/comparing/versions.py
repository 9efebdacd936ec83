"""Finds the two versions of a game that a user names."""

import os
import posixpath
import re
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path

from rulecheck.checking.games import load_one
from rulecheck.comparing.git import Revision, refusal
from rulecheck.meaning.game import Game


@dataclass(frozen=True)
class Version:
    name: str
    """Where it is from, for the reader."""
    game: Game
    label: str = ""
    """What a report calls it: `old`, `new`, or a reading."""
    held: dict[str, object] = field(default_factory=dict)
    """The settings that make it this version."""
    files: dict[str, bytes] = field(default_factory=dict)
    """If it comes from a revision, its files, which are nowhere on the disk."""


def two_versions(arguments: Sequence[str]) -> tuple[Version, Version]:
    """As with `git diff`, what is left out is `HEAD`, the work tree or the current folder."""
    words, path = list(arguments), "."
    if words and ".." in words[0].partition(":")[0] and not _is_path(words[0]):
        if "..." in words[0]:
            raise refusal(words[0], "`...` does not name two versions", "write `OLD..NEW`")
        words[:1] = [f"{end or 'HEAD'}:" for end in words[0].split("..", 1)]
    if len(words) > 3:
        raise refusal(words[3], "there are too many arguments", "give `OLD NEW`, or two revisions and a path")
    if len(words) == 3:
        path = words.pop()
        words = [word if ":" in word else f"{word}:" for word in words]
    elif len(words) < 2:
        only = words[0] if words else "."
        words = ["HEAD:", only] if _is_path(only) else [only, only.partition(":")[2] or "."]
    return _version(words[0], words[1], path, "old"), _version(words[1], words[0], path, "new")


def one_version(argument: str) -> Version:
    return _version(argument, argument, ".", "")


def _is_path(word: str) -> bool:
    """A missing file is better reported as that than as an unknown revision."""
    looks_like_one = word.lower().endswith((".rules", "/")) or word.startswith(("./", "../", "/"))
    return os.path.lexists(word) or (looks_like_one and ":" not in os.path.splitdrive(word)[1])


def _parts(word: str) -> tuple[str, str]:
    """A revision and a path. A colon in braces belongs to a time, as in `main@{10:30}`."""
    name, *place = re.split(r":(?![^{]*\})", word, maxsplit=1)
    return name, "".join(place)


def _version(word: str, other: str, path: str, label: str) -> Version:
    """A revision without a path takes the other version's."""
    if _is_path(word):
        return Version(word, load_one(Path(word)), label)
    name, written = _parts(word)
    beside = Path(other if _is_path(other) else path)
    written = written or ("" if _is_path(other) else _parts(other)[1])
    revision = Revision(name or word, [Path(), beside] if written else [beside])
    place = posixpath.normpath(written) if written else revision.inside(beside)
    # Git reads `REV:PATH` from the top of the repository, but a path from here is as likely to be meant.
    is_from_here = written.split("/")[0] in (".", "..") or not revision.rule_files(place)
    if written and is_from_here and Path.cwd().resolve().is_relative_to(revision.root):
        place = revision.inside(Path(written))
    # The same path on each run lets the cache know the game again.
    folder = "@" + re.sub(r"[^\w.~^-]", "_", name)[:60]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        files = revision.copy(place, Path(folder))
        game = load_one(Path(folder, place))
    return Version(name if place == "." else f"{name}:{place}", game, label, files=files)
