"""Reading a designer's files."""

import os
import re
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

from rulecheck.diagnostics import Code, Source, Span, error, nearest
from rulecheck.syntax.typography import plain_rules, plain_text
from rulecheck.syntax.workbooks import MOST_WORKBOOK_BYTES, read_workbook

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MOST_BYTES = 2_000_000
_WORKBOOK = re.compile(r"(?P<file>.*?\.xls[xm])(?:#(?P<worksheet>.+))?", re.IGNORECASE)
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_source(path: Path, asked_at: Span | None = None) -> Source:
    return Source(str(path), plain_rules(_read_text(path, asked_at or Span(Source(str(path))))))


def read_beside(name: str, asked_at: Span, game_folder: Path) -> Source:
    """Read a file that a rule file names. A rule file is data, so it may not reach outside its folder."""
    workbook = _WORKBOOK.fullmatch(name)
    path = _path_beside(workbook["file"] if workbook else name, asked_at, game_folder)
    if os.path.exists(path) and not os.path.isfile(path):
        # Opening a pipe would wait for ever.
        what = "a folder" if os.path.isdir(path) else "not an ordinary file"
        raise error(Code.UNREADABLE_FILE, asked_at, f"`{name}` is {what}", "name a file")
    if workbook:
        data = _read_bytes(path, asked_at, MOST_WORKBOOK_BYTES)
        return read_workbook(str(path), data, workbook["worksheet"], asked_at)
    if path.suffix.lower() == ".rules":
        return read_source(path, asked_at)
    return Source(str(path), plain_text(_read_text(path, asked_at)))


def path_in(folder: Path, name: str) -> Path:
    """The file that `name` stands for, also if it was named on Windows or saved on a Mac."""
    spellings = [name, name.replace("\\", "/"), unicodedata.normalize("NFD", name.replace("\\", "/"))]
    paths = [folder / spelling for spelling in spellings]
    return next(filter(os.path.lexists, paths), paths[1])


def _path_beside(name: str, asked_at: Span, game_folder: Path) -> Path:
    path = path_in(Path(asked_at.source.path).parent, name)
    if not is_within(path, game_folder):
        raise error(
            Code.OUTSIDE_FOLDER,
            asked_at,
            f"`{name}` is outside the game's folder",
            "keep a game's files in the folder of its main rule file, or below it",
        )
    return path


def is_within(path: Path, folder: Path) -> bool:
    """Whether the path is in or below the folder once every link is followed."""
    try:
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
    except ValueError:
        return False


def _read_bytes(path: Path, where: Span, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except (OSError, ValueError) as problem:
        reason = getattr(problem, "strerror", None) or str(problem)
        near = isinstance(problem, FileNotFoundError) and _nearest_file(path)
        help = f"did you mean `{near}`?" if near else "check the name and folder"
        raise error(Code.UNREADABLE_FILE, where, f"cannot read `{path}`: {reason.lower()}", help) from None
    if len(data) > most:
        raise error(Code.TOO_LARGE, where, f"`{path}` is over {most:,} bytes", "is it the right file?")
    return data


def _nearest_file(path: Path) -> str | None:
    """One of the same kind in its folder. With no ending, it may be a rule file or a game's folder."""
    endings = {path.suffix.lower()} if path.suffix else {".rules", ""}
    try:
        beside = [p for p in sorted(path.parent.iterdir()) if p.suffix.lower() in endings and p != path]
    except OSError:
        return None
    # The ending is left out, or it would make any two names look alike.
    names = {p.stem: p.name for p in beside}
    return names.get(nearest(path.stem, names) or "")


def decode(data: bytes) -> "CharsetMatch | None":
    """The text and its encoding: the one that a byte order mark names, or UTF-8, or else Windows-1252."""
    from charset_normalizer import from_bytes

    # With an empty sample the library scores nothing, and takes the first encoding that fits every byte.
    # Its score for "mess" would turn UTF-8 that is rich in symbols into Windows-1252, and so would a
    # comment that mentions a `coding`, if the library were left to look for one.
    return from_bytes(data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()


def _read_text(path: Path, where: Span) -> str:
    match = decode(_read_bytes(path, where, MOST_BYTES))
    if match is not None and "\0" not in (text := str(match)):
        return text
    is_spreadsheet = path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers")
    help = "save it as `.xlsx` or `.csv`" if is_spreadsheet else "save it as UTF-8"
    cause = "it is in no encoding that rulecheck reads" if match is None else "it holds a zero byte (NUL)"
    message = "this is not a text file" if is_spreadsheet else f"this is not a text file: {cause}"
    raise error(Code.UNREADABLE_FILE, Span(Source(str(path))), message, help)
