"""Reads a game's files and checks them."""

import sys
from pathlib import Path

from rulecheck.diagnostics import Code, Diagnostic, RulesError, Source, Span, error
from rulecheck.meaning.declarations import Checker
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes
from rulecheck.syntax.files import read_beside, read_source
from rulecheck.syntax.parser import parse

# Every stage walks trees by recursion. The reader's limits keep them within this depth.
RECURSION_LIMIT = 30_000
_MOST_FILES = 500
_OTHER_FILES = {
    **dict.fromkeys([".csv", ".tsv", ".xlsx", ".xlsm"], ("a sheet", "name the `.rules` file that reads it")),
    ".json": ("JSON", "to see a saved play, use `rulecheck replay`"),
}


class FileLoader:
    """Gets a game's rule files from the disk. An editor has its own, for text that is not saved yet."""

    def used(self, name: str, asked_at: Span, folder: Path) -> Source:
        return read_beside(name, asked_at, folder)

    def parse(self, source: Source, problems: list[Diagnostic]) -> list[nodes.Declaration]:
        return parse(source, problems)


def allow_deep_trees() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))


def load_game(path: Path) -> Game:
    if path.suffix.lower() in _OTHER_FILES:
        what, help = _OTHER_FILES[path.suffix.lower()]
        raise error(Code.UNREADABLE_FILE, Span(Source(str(path))), f"this is {what}, not a rule file", help)
    problems: list[Diagnostic] = []
    game = read_game(read_source(path), FileLoader(), problems)
    if problems:
        raise RulesError(*problems)
    return game


def read_game(source: Source, reader: FileLoader, problems: list[Diagnostic]) -> Game:
    """As much of the game as makes sense. Mistakes go to `problems`, but a failed `use` is raised."""
    allow_deep_trees()
    path = Path(source.path)
    written = _declarations(source, reader, path.parent, {path.resolve()}, problems)
    aids = [node for node in written if isinstance(node, nodes.Aid)]
    game = Game(source, [node for node in written if not isinstance(node, nodes.Aid)], aids)
    Checker(game, problems).run()
    return game


def _declarations(
    source: Source, reader: FileLoader, folder: Path, read: set[Path], problems: list[Diagnostic]
) -> list[nodes.Declaration]:
    """The file's declarations, with those of each file that it uses in place of the `use`."""
    found = []
    for declaration in reader.parse(source, problems):
        found.append(declaration)
        if isinstance(declaration, nodes.Use):
            try:
                used = reader.used(declaration.file.value, declaration.file.span, folder)
            except RulesError as problem:
                # Without the file most names would be unknown, and the one real mistake would be buried.
                raise RulesError(*problems, *problem.diagnostics) from None
            if Path(used.path).resolve() not in read:
                if len(read) >= _MOST_FILES:
                    message = f"this game has more than {_MOST_FILES} rule files"
                    raise error(Code.TOO_LARGE, declaration.file.span, message, "join some of them")
                read.add(Path(used.path).resolve())
                found += _declarations(used, reader, folder, read, problems)
    return found
