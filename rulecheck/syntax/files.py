"""Reading a designer's files."""

import codecs
import unicodedata
from pathlib import Path

from rulecheck.diagnostics import Code, Source, Span, error

MOST_BYTES = 2_000_000


def read_source(path: Path, asked_at: Span | None = None) -> Source:
    where = asked_at or Span(Source(str(path)))
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as problem:
        reason = getattr(problem, "strerror", None) or str(problem)
        raise error(
            Code.UNREADABLE_FILE,
            where,
            f"cannot read `{path}`: {reason.lower()}",
            "check the name and folder",
        ) from None
    if len(data) > MOST_BYTES:
        raise error(Code.TOO_LARGE, where, f"`{path}` is over {MOST_BYTES:,} bytes", "is it the right file?")
    text = _decode(data, path).replace("\r\n", "\n").replace("\r", "\n")
    return Source(str(path), unicodedata.normalize("NFC", text))


def read_beside(name: str, asked_at: Span, game_folder: Path) -> Source:
    """Read a file that a rule file names. A rule file is data, so it may not reach outside its folder."""
    path = Path(asked_at.source.path).parent / name
    if "\0" in name or not path.resolve().is_relative_to(game_folder.resolve()):
        raise error(
            Code.OUTSIDE_FOLDER,
            asked_at,
            f"`{name}` is outside the game's folder",
            "keep a game's files in the folder of its main rule file, or below it",
        )
    return read_source(path, asked_at)


def _decode(data: bytes, path: Path) -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if wide else ["utf-8-sig", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text
    raise error(Code.UNREADABLE_FILE, Span(Source(str(path))), "this is not a text file", "save it as UTF-8")
