"""Keeps results between runs. Whatever goes wrong with it, the only cost is that the work is done again."""

import os
import sqlite3
import zlib
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

_MOST_ENTRIES = 20_000
_ONLY_SHOW = ("cli", "comparing", "editor", "publish", "report")
"""Folders that use verdicts and have no part in reaching them."""
# SQLite's complaint about a damaged file can quote bytes that are not text.
_TROUBLE = (sqlite3.Error, OSError, UnicodeDecodeError)


def cache_folder() -> Path:
    """It belongs to the user and not to a project, so that a copied project cannot bring verdicts with it."""
    if given := os.environ.get("RULECHECK_CACHE"):
        return Path(given)
    home = (
        os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    )
    return Path(home, "rulecheck")


@cache
def program_version() -> str:
    """Changes with any edit to how verdicts are reached, or any upgrade of the libraries that reach them."""
    digest = sha256(" ".join(map(version, ("z3-solver", "hypothesis", "wasmtime"))).encode())
    package = Path(__file__).parent
    # In a checkout the grammar lies beside the package, and in a wheel inside it.
    files = [*package.rglob("*.lark"), *package.parent.glob("grammar/*.lark")]
    files += [file for file in package.rglob("*.py") if file.relative_to(package).parts[0] not in _ONLY_SHOW]
    for file in sorted(files):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def key_of(*parts: str) -> bytes:
    return sha256("".join(f"{len(part)}:{part}" for part in parts).encode("utf-8", "surrogatepass")).digest()


class Cache:
    """With no folder it keeps nothing. Each process opens it for itself, on first use."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._connection: sqlite3.Connection | None = None
        self._unwritten: dict[bytes, bytes] = {}

    def get(self, key: bytes) -> bytes | None:
        if not self.folder:
            return None
        if key in self._unwritten:
            return zlib.decompress(self._unwritten[key][32:])
        try:
            row = self._open().execute("select value from answers where key = ?", (key,)).fetchone()
        except _TROUBLE as trouble:
            self._recover(trouble)
            return None
        # The seal covers the key too, so a damaged index cannot hand back another question's answer.
        if row and isinstance(row[0], bytes) and row[0][:32] == sha256(key + row[0][32:]).digest():
            return zlib.decompress(row[0][32:])
        if row:
            self._discard()
        return None

    def put(self, key: bytes, value: bytes) -> None:
        if self.folder:
            packed = zlib.compress(value, 1)
            self._unwritten[key] = sha256(key + packed).digest() + packed

    def close(self) -> None:
        self._write()
        self._disconnect()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _write(self) -> None:
        entries, self._unwritten = list(self._unwritten.items()), {}
        if not (entries and self.folder):
            return
        try:
            with self._open() as database:
                database.executemany("insert or replace into answers (key, value) values (?, ?)", entries)
                oldest = "(select max(rowid) from answers) - ?"
                database.execute(f"delete from answers where rowid < {oldest}", (_MOST_ENTRIES,))
        except _TROUBLE as trouble:
            self._recover(trouble)

    def _recover(self, trouble: Exception) -> None:
        """Unless another run is using it, a file that cannot be read or written is of no use."""
        if getattr(trouble, "sqlite_errorcode", 0) & 0xFF not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            self._discard()

    def _discard(self) -> None:
        assert self.folder
        self._disconnect()
        with suppress(OSError):
            (self.folder / "answers.sqlite").unlink()

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            assert self.folder
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            connection = sqlite3.connect(self.folder / "answers.sqlite", timeout=5)
            try:
                connection.execute("pragma synchronous = off")
                connection.execute("create table if not exists answers (key blob primary key, value blob)")
            except _TROUBLE:
                connection.close()
                raise
            self._connection = connection
        return self._connection
