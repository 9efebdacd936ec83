"""Keeps a folder of certificates in step with the last check of each game."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rulecheck.checking.results import GameReport
from rulecheck.diagnostics import Code, Source, Span, error
from rulecheck.machine.program import premise_name
from rulecheck.meaning.game import BUILT_IN_CHECKS, Game
from rulecheck.report.outputs import CERTIFICATE

_SEAL = b"; While this seal fits, a later check of the game may remove the file: "


def require_room_for_certificates(games: Sequence[Game], folder: Path) -> None:
    """Which goals will be proved is not yet known, so every name that one might get must be free."""
    for game, stem in zip(games, _stems(game.source.path for game in games), strict=True):
        goals = ["win", "block", *BUILT_IN_CHECKS, *game.claims, *map(premise_name, game.claims)]
        cards = {ability.card.name for abilities in game.abilities.values() for ability in abilities}
        rules = ["", *(f"-{name}" for name in (*game.procedures.values(), *cards, "score"))]
        names = {_file_name(goal + rule).casefold() for goal in goals for rule in rules}
        with suppress(OSError):
            CERTIFICATE.require_all_free(
                path
                for path in (folder / stem).glob("*/*.smt2")
                if path.parent.name.isdecimal() and re.sub(r"-\d+\.", ".", path.name).casefold() in names
            )


def save_certificates(games: list[GameReport], folder: Path) -> None:
    """One folder for each configuration, numbered in the order of the report."""
    fresh = set[Path]()
    for game, stem in zip(games, _stems(game.file for game in games), strict=True):
        for number, proofs in enumerate(game.certificates, 1):
            # Cards' names may differ only in case or punctuation, from one another or from a rule's.
            taken = Counter[str]()
            for name, text in sorted(proofs.items()):
                taken[key := _file_name(name).casefold()] += 1
                path = folder / stem / str(number) / _file_name(name)
                path = path.with_stem(f"{path.stem}-{taken[key]}") if taken[key] > 1 else path
                CERTIFICATE.write(path, _sealed(text.encode("utf-8", "backslashreplace"), game, folder, path))
                fresh.add(path)
    for path in set(folder.glob("*/*/*.smt2")) - fresh:
        if any(_was_made_for(game, folder, path) for game in games):
            _remove(path)


def _stems(files: Iterable[str]) -> Iterator[str]:
    names = Counter[str]()
    for file in files:
        names[(stem := Path(file).stem).casefold()] += 1
        yield stem + f"-{names[stem.casefold()]}" * (names[stem.casefold()] > 1)


def _file_name(goal: str) -> str:
    return re.sub(r"[^\w-]", "_", goal)[:120] + ".smt2"


def _sealed(proof: bytes, game: GameReport, folder: Path, path: Path) -> bytes:
    """The seal fits no copy, no edited file, and no certificate of another game with the same name."""
    rules = Path(game.file).resolve()
    # Only the way from the folder to the game counts, so that a project can be moved as a whole.
    way = next((rules.relative_to(p) for p in rules.parents if folder.resolve().is_relative_to(p)), rules)
    origin = ascii((way.parts, path.relative_to(folder).parts)).encode()
    return proof + _SEAL + hashlib.sha256(origin + proof).hexdigest()[:32].encode() + b"\n"


def _was_made_for(game: GameReport, folder: Path, path: Path) -> bool:
    with suppress(OSError):
        if path.parts[-3].startswith(Path(game.file).stem) and path.is_file() and not path.is_symlink():
            content = path.read_bytes()
            return content == _sealed(content.rpartition(_SEAL)[0], game, folder, path)
    return False


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as problem:
        message = f"cannot remove this stale certificate: {str(problem.strerror).lower()}"
        raise error(Code.UNWRITABLE_FILE, Span(Source(str(path))), message, "name another folder") from None
    # Only a folder that is now empty can be removed.
    with suppress(OSError):
        path.parent.rmdir()
        path.parent.parent.rmdir()
