"""Saves the plays behind a check's findings, or behind a difference, in a folder."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rulecheck.checking.games import GAME_SUFFIXES
from rulecheck.checking.results import GameReport
from rulecheck.checking.traces import trace_text
from rulecheck.comparing.results import Comparison
from rulecheck.comparing.versions import Version
from rulecheck.meaning.game import BUILT_IN_CHECKS, Game
from rulecheck.report.outputs import TRACE, Output, traced_file
from rulecheck.report.summary import merged_findings, witnesses


def require_room_for_traces(games: Sequence[Game], folder: Path) -> None:
    """Which plays will be found is not yet known, so every name that one might get must be free."""
    names = {
        _name(game.source.path, subject).casefold()
        for game in games
        for subject in ("win", *BUILT_IN_CHECKS, *game.claims)
    }
    TRACE.require_all_free(
        path
        for path in _json_files(folder)
        if names & {stem.casefold() for stem in (path.stem, re.sub(r"-\d+$", "", path.stem))}
    )


def save_traces(games: list[GameReport], folder: Path) -> dict[int, Path]:
    """Saves a play for each merged finding and witness. Gives the files by the identity of the finding."""
    saved, names = {}, Counter[str]()

    def next_path(name: str) -> Path:
        names[name.casefold()] += 1
        number = names[name.casefold()]
        return folder / (f"{name}-{number}.json" if number > 1 else f"{name}.json")

    for game in games:
        for result, finding in [*(group[0] for group in merged_findings(game)), *witnesses(game)]:
            if finding.trace is not None:
                name = _name(game.file, "win" if result.check == "unwinnable" else result.check)
                path = next_path(name)
                # No room is set aside for these, since a file in the way would then fail the run.
                while result.is_oversight and not TRACE.is_free(path):
                    path = next_path(name)
                TRACE.write(path, trace_text(result.to_json(finding)))
                saved[id(finding)] = path
    return saved


def require_room_for_plays(versions: Sequence[Version], folder: Path, prefix: str) -> None:
    for version in versions:
        TRACE.require_all_free(_play(version, folder, f"{kind}-{prefix}") for kind in ("diff", "sight"))
        for output, path, _ in _copies(version, folder):
            output.require_free(path)


def save_plays(found: Comparison, versions: Sequence[Version], folder: Path, prefix: str) -> list[Path]:
    """A trace for each version. One from a revision gets a copy of its rules, where `replay` will look."""
    saved = []
    for kind, difference in (("diff", found.difference), ("sight", found.sight)):
        for version, standing in (
            zip(versions, (difference.old, difference.new), strict=True) if difference else ()
        ):
            for output, path, content in _copies(version, folder):
                output.write(path, content)
            saved.append(_play(version, folder, f"{kind}-{prefix}"))
            moves = [move.to_json() for move in standing.trace]
            trace = {"file": version.game.source.path, "config": standing.config, "trace": moves}
            TRACE.write(saved[-1], trace_text(trace))
    return saved


def _name(file: str, subject: str) -> str:
    return re.sub(r"[^\w.-]", "_", f"{Path(file).stem}-{subject}")[:120]


def _play(version: Version, folder: Path, subject: str) -> Path:
    return folder / f"{_name(version.game.source.path, subject + version.label)}.json"


def _copies(version: Version, folder: Path) -> Iterator[tuple[Output, Path, bytes]]:
    """A copy bears no mark, so an earlier one is known by a trace beside it that names its revision."""
    revisions = set[str]()
    for path in _json_files(folder) if version.files else ():
        with suppress(OSError):
            if path.is_file() and (file := traced_file(path.read_bytes())):
                revisions.add(file.partition("/")[0])
    for name, content in version.files.items():
        is_linked = (folder / name).resolve() != folder.resolve() / name
        is_ours = Path(name).parts[0] in revisions and not is_linked
        recognises = bool if is_ours else content.__eq__
        output = Output("copy a revision", "an earlier copy of the revision", recognises, GAME_SUFFIXES)
        yield output, folder / name, content


def _json_files(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(folder.glob("*.json"))
    return []
