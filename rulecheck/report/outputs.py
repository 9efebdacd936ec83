"""Writes the files that commands make. One replaces only an empty file, or an earlier one of its kind."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulecheck.checking.games import GAME_SUFFIXES
from rulecheck.checking.results import FORMAT
from rulecheck.checking.traces import write_text
from rulecheck.diagnostics import Code, RulesError, Source, Span, error


@dataclass(frozen=True)
class Output:
    """A kind of file that a command writes."""

    deed: str
    earlier: str
    """Words for writing one, and for one that may be replaced."""
    recognises: Callable[[bytes], bool]
    suffixes: tuple[str, ...] = ()
    """Those of a game's own files that it may have too."""

    def require_free(self, path: Path) -> None:
        """To be called before the work, so that a refusal does not cost its results."""
        if os.path.isdir(path):
            raise _refusal(path, "this is a folder", "give a file's name")
        if is_stream(path):
            return
        suffixes = {Path(name).suffix.lower() for name in (path, os.path.realpath(path))}
        if suffixes.intersection(GAME_SUFFIXES).difference(self.suffixes):
            message = f"this would {self.deed} over a rule file or sheet"
            raise _refusal(path, message, "give a name with another ending")
        if os.path.exists(path) and not self._may_replace(path):
            message = f"this file exists, and is not {self.earlier}"
            raise _refusal(path, message, "give another name, or move the file away")

    def is_free(self, path: Path) -> bool:
        with suppress(RulesError):
            self.require_free(path)
            return True
        return False

    def require_all_free(self, paths: Iterable[Path]) -> None:
        for path in sorted(paths):
            self.require_free(path)

    def write(self, path: Path, content: str | bytes) -> None:
        self.require_free(path)
        if (descriptor := _standard_stream(path)) is None:
            write_text(path, content)
            return
        # Opening it anew would empty a file that the shell is sending this command's output to.
        sys.stdout.flush()
        data = content if isinstance(content, bytes) else content.encode("utf-8", "backslashreplace")
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)

    def _may_replace(self, path: Path) -> bool:
        with suppress(OSError):
            return path.is_file() and (not (content := path.read_bytes()) or self.recognises(content))
        return False


def is_stream(path: Path) -> bool:
    """Whether writing here passes the bytes on, and replaces nothing."""
    with suppress(OSError):
        return path.is_char_device() or path.is_fifo() or _standard_stream(path) is not None
    return False


def _standard_stream(path: Path) -> int | None:
    for descriptor in (1, 2):
        with suppress(OSError, ValueError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _refusal(path: Path, message: str, help: str) -> RulesError:
    return error(Code.UNWRITABLE_FILE, Span(Source(str(path))), message, help)


def _json(content: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(content)
    return None


def _opening(*texts: bytes) -> Callable[[bytes], bool]:
    """Git may have changed the line ends."""
    return lambda content: content[:1_000].replace(b"\r\n", b"\n").startswith(texts)


def traced_file(content: bytes) -> str | None:
    """The rule file that a trace names, if this is a trace."""
    match _json(content):
        case {"format": number, "file": str(file), "trace": list()} if number == FORMAT:
            return file.replace("\\", "/")
    return None


def _is_sarif(content: bytes) -> bool:
    match _json(content):
        case {"runs": [{"tool": {"driver": {"name": "rulecheck"}}}]}:
            return True
    return False


def _is_compiled(content: bytes) -> bool:
    if content.startswith(b"\0asm"):
        # A module has no heading, so it is known by its exports. Each name has its length before it.
        return all(name in content for name in (b"\x05mover\0", b"\x07outcome\0", b"\x0bforget_kept\0"))
    python = b'"""A game\'s transition functions, written by rulecheck.'
    smt2 = b"; A game's steps as constraints, written by rulecheck."
    return _opening(python, smt2, b"; A game's machine, written by rulecheck.")(content)


TRACE = Output("save a trace", "an earlier trace", lambda content: traced_file(content) is not None)
COMPILED = Output("write compiled code", "code that rulecheck compiled", _is_compiled)
JUNIT = Output(
    "save a report",
    "an earlier JUnit report of rulecheck's",
    _opening(b'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="rulecheck"'),
)
SARIF = Output("save a report", "an earlier SARIF report of rulecheck's", _is_sarif)
CERTIFICATE = Output(
    "save a proof", "an earlier certificate", _opening(b"; A proof by induction, written by rulecheck.")
)
BALANCE = Output(
    "save a report",
    "an earlier balance report",
    _opening(b"configuration,measure,name,count,value,low,high"),
    GAME_SUFFIXES,
)
