"""Reads a game's files as they were at a revision. It asks git only for objects, so no work tree changes."""

import posixpath
import re
import subprocess
from pathlib import Path

from rulecheck.diagnostics import Code, RulesError, Source, Span, error
from rulecheck.syntax.files import MOST_BYTES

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

    def files(self, place: str) -> dict[str, bytes]:
        """The rule files at a place, with every file that they name in quotes: used files and sheets."""
        found: dict[str, bytes] = {}
        pending = self.rule_files(place)
        if not pending:
            message = f"there is no {'game' if place == '.' else f'`{place}`'} at `{self.name}`"
            help = f"if it had another name then, give that as `{self.name}:PATH`"
            raise refusal(f"{self.name}:{place}", message, help)
        while pending:
            if (name := pending.pop()) not in found and (content := self._read(name)) is not None:
                found[name] = content
                # Without its zero bytes, UTF-16 has the same quotes as UTF-8.
                quoted = _QUOTED.findall(content.replace(b"\0", b"").decode("utf-8", "surrogateescape"))
                beside = (posixpath.normpath(posixpath.join(posixpath.dirname(name), q)) for q in quoted)
                pending += self._names.intersection(beside)
        return found

    def _read(self, name: str) -> bytes | None:
        """None for a link that leads out of the repository, or to a folder."""
        asked = f"{self._commit}:{name}\n".encode("utf-8", "surrogateescape")
        answer = self._git(self.root, "cat-file", "--batch", "--follow-symlinks", given=asked).stdout
        head, _, content = answer.partition(b"\n")
        return content[:-1][: MOST_BYTES + 1] if head.split()[1:2] == [b"blob"] else None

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
