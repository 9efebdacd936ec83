"""Reads a game's files and checks them."""

import sys
from pathlib import Path

from rulecheck.diagnostics import Diagnostic, RulesError, Source
from rulecheck.meaning.declarations import Checker
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes
from rulecheck.syntax.files import read_beside, read_source
from rulecheck.syntax.parser import parse

# Every stage walks trees by recursion. The reader's limits keep them within this depth.
RECURSION_LIMIT = 30_000


def load_game(path: Path) -> Game:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    source = read_source(path)
    problems: list[Diagnostic] = []
    game = Game(source, _declarations(source, path.parent, {path.resolve()}, problems))
    Checker(game, problems).run()
    if problems:
        raise RulesError(*problems)
    return game


def _declarations(
    source: Source, folder: Path, read: set[Path], problems: list[Diagnostic]
) -> list[nodes.Declaration]:
    """The file's declarations, with those of each file that it uses in place of the `use`."""
    found = []
    for declaration in parse(source, problems):
        found.append(declaration)
        if isinstance(declaration, nodes.Use):
            try:
                used = read_beside(declaration.file.value, declaration.file.span, folder)
            except RulesError as problem:
                # Without the file most names would be unknown, and the one real mistake would be buried.
                raise RulesError(*problems, *problem.diagnostics) from None
            if Path(used.path).resolve() not in read:
                read.add(Path(used.path).resolve())
                found += _declarations(used, folder, read, problems)
    return found
