"""Reads a game's files as they were at a revision. It asks git only for objects, so no work tree changes."""

import posixpath
import re
import subprocess
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rulecheck.checking.traces import write_text
from rulecheck.diagnostics import Code, RulesError, Source, Span, error
from rulecheck.syntax.files import read_source

_QUOTED = re.compile(r'"([^"\n]+)"')


def refusal(argument: str, message: str, help: str) -> RulesError:
    return error(Code.UNREADABLE_FILE, Span(Source(argument)), message, help)


class Revision:
    def __init__(self, name: str, near: list[Path]) -> None:
        """The repository is the first that holds one of the places `near`."""
        self.name = name
        if name.startswith("-"):
            raise refusal(name, "a revision cannot start with a dash", "give a commit, a branch or a tag")
        self.root = self._repository(near)
        found = self._git(self.root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
        self._commit = found.stdout.decode().strip()
        if found.returncode or not self._commit.isalnum():
            message = f"`{name}` is neither a file nor a revision in {self.root}"
            raise refusal(name, message, "check the name; `git log --oneline` lists the revisions")
        listed = self._git(self.root, "ls-tree", "-r", "-z", "--name-only", self._commit).stdout
        names = listed.decode("utf-8", "surrogateescape").split("\0")
        self._names = {name for name in names if name and "\n" not in name and ".." not in name.split("/")}

    def inside(self, path: Path) -> str:
        """A path of the work tree, as git names it."""
        if not (full := path.resolve()).is_relative_to(self.root):
            message = f"this is outside the repository {self.root}"
            raise refusal(str(path), message, "name a file or folder that git keeps")
        return full.relative_to(self.root).as_posix()

    def rule_files(self, place: str) -> list[str]:
        """The file of this name, or the rule files in and below a folder."""
        below = "" if place == "." else f"{place}/"
        found = [name for name in self._names if name.startswith(below) and name.lower().endswith(".rules")]
        return [place] if place in self._names else sorted(found)

    def copy(self, place: str, folder: Path) -> dict[str, bytes]:
        """Writes out the rule files at a place, and the used files and sheets that they name."""
        found: dict[str, bytes] = {}
        pending = self.rule_files(place)
        if not pending:
            message = f"there is no {'game' if place == '.' else f'`{place}`'} at `{self.name}`"
            help = f"if it had another name then, give that as `{self.name}:PATH`"
            raise refusal(f"{self.name}:{place}", message, help)
        while pending:
            name = pending.pop()
            copy = folder / name
            if str(copy) not in found and (content := self._read(name)) is not None:
                found[str(copy)] = content
                write_text(copy, content)
                # A file that cannot be read is reported if the game turns out to need it.
                with suppress(RulesError):
                    pending += self._named_in(read_source(copy).text, posixpath.dirname(name))
        return found

    def _named_in(self, text: str, folder: str) -> Iterator[str]:
        for quoted in _QUOTED.findall(text):
            # A worksheet's name may follow a workbook's.
            for end in (*(sign.start() for sign in re.finditer("#", quoted)), len(quoted)):
                path = posixpath.normpath(posixpath.join(folder, re.sub(r"\\+", "/", quoted[:end])))
                yield from self._names.intersection([path, unicodedata.normalize("NFD", path)])

    def _read(self, name: str) -> bytes | None:
        """None for a link that leads out of the repository, or to a folder."""
        asked = f"{self._commit}:{name}\n".encode("utf-8", "surrogateescape")
        answer = self._git(self.root, "cat-file", "--batch", "--follow-symlinks", given=asked).stdout
        head, _, content = answer.partition(b"\n")
        return content[:-1] if head.split()[1:2] == [b"blob"] else None

    def _repository(self, near: list[Path]) -> Path:
        complaint = ""
        for place in (path.resolve() for path in near):
            folder = next(folder for folder in (place, *place.parents) if folder.is_dir())
            found = self._git(folder, "rev-parse", "--show-toplevel")
            if not found.returncode:
                return Path(found.stdout.decode("utf-8", "surrogateescape").rstrip("\r\n")).resolve()
            complaint = found.stderr.decode(errors="replace").strip().partition("\n")[0]
        message = f"there is no file `{self.name}`, and no git repository in which it could be a revision"
        raise refusal(self.name, message, f"check the name; git says: {complaint.removeprefix('fatal: ')}")

    def _git(self, folder: Path, *words: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(["git", *words], cwd=folder, input=given, capture_output=True, check=False)
        except OSError:
            message = f"there is no file `{self.name}`, and git, which reads revisions, cannot be run"
            raise refusal(self.name, message, "install git, or compare two files") from None
