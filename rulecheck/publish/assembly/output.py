"""Puts files into a folder, touching only those that an earlier run made and nobody has changed."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path, PurePosixPath

from rulecheck.diagnostics import Code, Diagnostic, RulesError, Source, Span, counted

_BELOW = r"(/[^./\\:\0][^/\\:\0]*)+"
_MOST_REFUSALS = 5
_ELSEWHERE = "move it away, or give another `--out`"
Hashes = dict[str, list[str]]
"""For each path, the contents that are ours. There are two while a run is replacing one with the other."""
Content = bytes | Path
"""A file's bytes, or a spare file that holds them, so that they need not all be in memory at once."""


@dataclass(frozen=True)
class Maker:
    """A command that writes to a folder. Each has paths and a manifest of its own, so they can share one."""

    command: str
    product: str
    paths: re.Pattern[str]

    @property
    def manifest(self) -> str:
        return f".rulecheck-{self.command}.json"

    def may_write(self, path: str) -> bool:
        """Whether a path stays inside its own folders on every system, and is not hidden."""
        return bool(self.paths.fullmatch(path))


PUBLISH = Maker("publish", "site", re.compile(rf"mkdocs\.yml|(docs|site){_BELOW}"))
PRINT = Maker("print", "print-out", re.compile(rf"[a-z]+\.pdf|(cards|tabletop-simulator){_BELOW}"))


@dataclass(frozen=True)
class Changes:
    removed: list[str]
    kept: list[str]
    """Files that are no longer needed, but were edited and so are left where they are."""


def require_free(maker: Maker, folder: Path, paths: Iterable[str]) -> None:
    """Refuses if writing these would cost the user a file."""
    with _reported(maker, folder):
        nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
        if not nearest.is_dir():
            raise RulesError(_refusal(nearest, "this is not a folder", "give a folder for `--out`"))
        if not os.access(nearest, os.W_OK):
            raise RulesError(_refusal(nearest, "this folder cannot be written to", "give another `--out`"))
        ours = _read_manifest(maker, folder)
        refusals = list(dict.fromkeys(filter(None, (_obstacle(maker, folder, path, ours) for path in paths))))
    if more := refusals[_MOST_REFUSALS:]:
        message = f"`{maker.command}` would also overwrite {counted(len(more), 'other file')} here"
        refusals[_MOST_REFUSALS:] = [_refusal(folder, message, "move them away, or give another `--out`")]
    if refusals:
        raise RulesError(*refusals)


def write_files(maker: Maker, folder: Path, files: Mapping[str, Content]) -> Changes:
    """All of it, or nothing."""
    assert all(map(maker.may_write, files))
    require_free(maker, folder, files)
    with _reported(maker, folder):
        earlier = _read_manifest(maker, folder)
        hashes = {path: [sha256(_bytes_of(content)).hexdigest()] for path, content in files.items()}
        left_over = [path for path in earlier if path not in files and os.path.lexists(folder / path)]
        stale = [path for path in left_over if not _obstacle(maker, folder, path, earlier)]
        changed = {path: files[path] for path in files if _hash_of(folder / path) not in hashes[path]}
        folder.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".rulecheck-draft-", dir=folder))
        try:
            # If the process is killed half-way, the next run must know both the old files and the new.
            either = {path: [*earlier.get(path, []), *hashes.get(path, [])] for path in earlier | hashes}
            removals = [(path, None) for path in stale]
            before, after = (maker.manifest, _manifest(either)), (maker.manifest, _manifest(hashes))
            _swap(folder, draft, [before, *changed.items(), *removals, after])
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    for path in stale:
        for parent in PurePosixPath(path).parents[:-1]:
            with suppress(OSError):
                (folder / parent).rmdir()
    return Changes(stale, [path for path in left_over if path not in stale])


def _swap(folder: Path, draft: Path, contents: list[tuple[str, Content | None]]) -> None:
    """Writes everything aside first, then only renames. If a step fails, those before it are undone."""
    for number, (path, content) in enumerate(contents):
        if content is not None:
            (draft / f"new-{number}").write_bytes(_bytes_of(content))
        if (folder / path).exists():
            shutil.copy2(folder / path, draft / f"old-{number}")
    with ExitStack() as undoing:
        for number, (path, content) in enumerate(contents):
            undoing.callback(_restore, draft / f"old-{number}", folder / path)
            if content is None:
                (folder / path).unlink()
            else:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (draft / f"new-{number}").replace(folder / path)
        undoing.pop_all()


def _restore(old: Path, place: Path) -> None:
    with suppress(OSError):
        if old.exists():
            old.replace(place)
        else:
            place.unlink()


def _obstacle(maker: Maker, folder: Path, path: str, ours: Hashes) -> Diagnostic | None:
    for step in (*reversed(PurePosixPath(path).parents[:-1]), PurePosixPath(path)):
        place = folder / step
        if place.is_symlink():
            return _refusal(place, f"this is a link, and `{maker.command}` does not write through links")
        if not place.exists():
            return None
        if str(step) != path and not place.is_dir():
            return _refusal(place, f"this file is where the {maker.product} needs a folder")
    if _hash_of(folder / path) in ours.get(path, []):
        return None
    command = f"`{maker.command}`"
    message = f"this has changed since {command} made it" if path in ours else f"{command} did not make this"
    help = "if another build wrote it, delete the `site` folder; otherwise " * path.startswith("site/")
    return _refusal(folder / path, f"{message}, and will not be overwritten", help + _ELSEWHERE)


def _bytes_of(content: Content) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else content


def _hash_of(file: Path) -> str | None:
    return sha256(file.read_bytes()).hexdigest() if file.is_file() else None


def _manifest(hashes: Hashes) -> bytes:
    return json.dumps({"format": 1, "files": hashes}, indent=1, sort_keys=True).encode()


def _read_manifest(maker: Maker, folder: Path) -> Hashes:
    file = folder / maker.manifest
    if not os.path.lexists(file):
        return {}
    with suppress(ValueError, RecursionError):
        match json.loads(file.read_bytes()) if file.is_file() and not file.is_symlink() else None:
            case {"format": 1, "files": dict(files)} if all(
                maker.may_write(path) and isinstance(hashes, list) and all(isinstance(h, str) for h in hashes)
                for path, hashes in files.items()
            ):
                return files
    message = f"this list of the files that `{maker.command}` made is damaged"
    help = f"delete it with the earlier {maker.product}, or give another `--out`"
    raise RulesError(_refusal(file, message, help))


def _refusal(place: Path, message: str, help: str = _ELSEWHERE) -> Diagnostic:
    return Diagnostic(Code.UNWRITABLE_FILE, Span(Source(str(place))), message, help)


@contextmanager
def _reported(maker: Maker, folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as problem:
        place = getattr(problem, "filename2", None) or getattr(problem, "filename", None) or folder
        reason = str(getattr(problem, "strerror", None) or problem).lower()
        message = f"cannot write the {maker.product}: {reason}"
        raise RulesError(_refusal(Path(place), message, "mend that, or give another `--out`")) from None
