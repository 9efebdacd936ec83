"""Finds the games at the paths that a user names."""

import re
from collections.abc import Iterable
from os.path import realpath
from pathlib import Path

from rulecheck.diagnostics import Code, Diagnostic, RulesError, Source, Span, error, listing
from rulecheck.meaning.game import Game
from rulecheck.meaning.load import load_game
from rulecheck.syntax.files import is_within, read_source

GAME_SUFFIXES = (".rules", ".csv", ".tsv", ".xlsx", ".xlsm")
"""Of the files that a game is made of, which no command writes over."""
_USE = re.compile(r'^(?:assumed[ \t]+)?use[ \t]*"([^"\n\0]+)"', re.MULTILINE)


def rule_files(path: Path) -> list[Path]:
    """The file itself, or the rule files in and below a folder."""
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() == ".rules"
        and is_within(file, path)
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not files:
        message = "there is no `.rules` file in this folder"
        raise error(Code.UNREADABLE_FILE, Span(Source(str(path))), message, "name a game's file or folder")
    return files


def main_files(path: Path) -> list[Path]:
    """The file itself, or the rule files in and below a folder that no other uses."""
    if not path.is_dir():
        return [path]
    files = rule_files(path)
    texts = {file: read_source(file).text for file in files}
    used = {
        realpath(file.parent / name.replace("\\", "/"))
        for file in files
        for name in _USE.findall(texts[file])
    }
    return [
        f for f in files if realpath(f) not in used or re.search(r'^game[ \t]*"', texts[f], re.MULTILINE)
    ] or files


def load_games(paths: Iterable[Path]) -> list[Game]:
    games, problems, files = [], list[Diagnostic](), dict[str, Path]()
    for path in paths:
        try:
            files |= {realpath(file): file for file in main_files(path)}
        except RulesError as problem:
            problems += problem.diagnostics
    for file in files.values():
        try:
            games.append(load_game(file))
        except RulesError as problem:
            problems += problem.diagnostics
    if problems:
        raise RulesError(*problems)
    return games


def load_one(path: Path) -> Game:
    files = main_files(path)
    if len(files) > 1:
        help = f"name one of them: {listing(files, 'or')}"
        raise error(Code.UNREADABLE_FILE, Span(Source(str(path))), "this folder holds several games", help)
    return load_game(files[0])
