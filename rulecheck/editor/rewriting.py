"""Changes the text of a designer's file, and nothing else about it."""

import codecs
import os
import re
import stat
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from rulecheck.diagnostics import Code, RulesError, Source, Span, error
from rulecheck.editor.formatting import formatted
from rulecheck.syntax.files import decode, read_source
from rulecheck.syntax.typography import plain_rules

LINE_END = re.compile(r"\r\n|\r|\n")


def with_line_ends_of(original: str, text: str) -> str:
    """A file that mixes its line ends gets the commonest."""
    ends = Counter(LINE_END.findall(original)).most_common(1)
    return text.replace("\n", ends[0][0]) if ends else text


def format_file(path: Path, only_check: bool) -> bool:
    """Whether the file was not in the standard layout."""
    if path.exists() and not path.is_file():
        raise _refusal(path, "this is not an ordinary file", "name a rule file")
    source = read_source(path)
    text = formatted(source)
    try:
        before = path.read_bytes()
        mark, encoding, written = decoded(before, source)
        after = mark + with_line_ends_of(written, text).encode(encoding)
        if after != before and not only_check:
            _replace(path, before, after)
    except OSError as problem:
        reason = (problem.strerror or str(problem)).lower()
        raise _refusal(path, f"cannot write this file: {reason}", "check its folder's permissions") from None
    return after != before


def decoded(data: bytes, source: Source) -> tuple[bytes, str, str]:
    """The byte order mark, the encoding and the untidied text of the file that gave `source`."""
    match = decode(data)
    if match is None or plain_rules(text := str(match)) != source.text:
        raise _changed(Path(source.path))
    # Without its byte order, the codec would write this machine's, and a mark of its own.
    order = "_le" if data.startswith(codecs.BOM_UTF16_LE) else "_be"
    encoding = match.encoding + (order if match.encoding in ("utf_16", "utf_32") else "")
    return "\ufeff".encode(encoding) if match.bom else b"", encoding, text


def _replace(path: Path, before: bytes, after: bytes) -> None:
    """The file is whole at every moment, and a link to it stays a link."""
    target = path.resolve()
    status = target.stat()
    if not (os.access(target, os.W_OK) and status.st_mode & 0o222):
        raise _refusal(path, "this file is read-only", "make it writable, or leave it out")
    handle, draft = tempfile.mkstemp(dir=target.parent, prefix=".rulecheck-", suffix=".draft")
    try:
        with open(handle, "wb") as file:
            file.write(after)
            file.flush()
            os.fsync(handle)
        for owner in [(status.st_uid, -1), (-1, status.st_gid)] if hasattr(os, "chown") else []:
            with suppress(OSError):
                os.chown(draft, *owner)
        os.chmod(draft, stat.S_IMODE(status.st_mode))
        if target.read_bytes() != before:
            raise _changed(path)
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)


def _changed(path: Path) -> RulesError:
    return _refusal(path, "this file changed while it was being laid out", "run the command again")


def _refusal(path: Path, message: str, help: str) -> RulesError:
    return error(Code.UNWRITABLE_FILE, Span(Source(str(path))), message, help)
