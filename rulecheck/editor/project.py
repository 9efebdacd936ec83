"""The designer's files as the editor has them, and the games that they make up."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from rulecheck.diagnostics import Diagnostic, RulesError, Source, Span
from rulecheck.editor.mentions import Mentions
from rulecheck.editor.positions import Document
from rulecheck.editor.reuse import FileParser
from rulecheck.editor.rewriting import decoded
from rulecheck.meaning.game import Game
from rulecheck.meaning.load import FileLoader, allow_deep_trees, read_game
from rulecheck.syntax import nodes as n
from rulecheck.syntax.files import read_beside, read_source

_USE = re.compile(r'^(?:assumed\s+)?use\s*"([^"\n\0]+)"', re.MULTILINE)
_TITLE = re.compile(r'^(?:assumed\s+)?game\s*"', re.MULTILINE)


def real(path: str | Path) -> Path:
    """The one name by which a file is known, however it was reached."""
    return _real(str(path))


@lru_cache(maxsize=4096)
def _real(path: str) -> Path:
    return Path(os.path.realpath(path))


def saved(path: Path) -> Source | None:
    """What is on the disk, if it can be read."""
    with suppress(OSError, RulesError):
        status = path.stat()
        return (
            _saved(path, status.st_mtime_ns, status.st_ctime_ns, status.st_size) if path.is_file() else None
        )
    return None


@lru_cache(maxsize=512)
def _saved(path: Path, *_version: int) -> Source:
    return read_source(path)


@dataclass(eq=False)
class Analysis:
    """One game, as far as it makes sense."""

    main: Path
    game: Game | None = None
    problems: list[Diagnostic] = field(default_factory=list)
    sources: dict[Path, Source] = field(default_factory=dict)
    """Its rule files."""

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.game)

    @cached_property
    def sheets(self) -> set[Path]:
        tables = self.game.all(n.Members) if self.game else []
        named = [row.span for table in tables if table.sheet for row in table.rows[:1]]
        spans = [*named, *(problem.span for problem in self.problems)]
        spans += (Span(trace.source) for trace in (self.game.saved_plays.values() if self.game else ()))
        return {real(span.source.path) for span in spans} - self.sources.keys()


class Project:
    def __init__(self) -> None:
        allow_deep_trees()
        self.encoding = "utf-16"
        self.open: dict[Path, Document] = {}
        self._parsers: dict[Path, FileParser] = defaultdict(FileParser)
        self._analyses: dict[Path, Analysis] = {}
        self._mains: dict[Path, list[Path]] = {}

    def edit(self, path: Path, text: str) -> None:
        self.open[path] = Document.of(str(path), text, self.encoding)
        self._forget(path)

    def close(self, path: Path) -> None:
        self.open.pop(path, None)
        self._forget(path)

    def disk_changed(self) -> None:
        _real.cache_clear()
        self._analyses.clear()
        self._mains.clear()

    def document(self, source: Source) -> Document:
        path = real(source.path)
        if path in self.open:
            return self.open[path]
        with suppress(OSError, RulesError):
            # Its columns are wanted as an editor would show them, before any tidying.
            return Document(source, decoded(path.read_bytes(), source)[2], self.encoding)
        return Document(source, source.text, self.encoding)

    def declarations(self, path: Path) -> list[n.Declaration]:
        source = self._source(path)
        return self._parsers[path].parse(source, []) if source else []

    def games_of(self, path: Path) -> list[Analysis]:
        """Every game that the file is part of."""
        if path not in self._mains:
            self._mains[path] = self._find_mains(path)
        for main in self._mains[path]:
            if main not in self._analyses:
                self._analyses[main] = self.trial(main, {})
        return [self._analyses[main] for main in self._mains[path]]

    def games(self) -> list[Analysis]:
        """The games of all the open files."""
        return list(dict.fromkeys(game for path in self.open for game in self.games_of(path)))

    def trial(self, main: Path, texts: Mapping[Path, str]) -> Analysis:
        """The game as it would be if these files had these texts."""
        edited = {path: document.source.text for path, document in self.open.items()} | dict(texts)
        analysis = Analysis(main)
        try:
            source = Source(str(main), edited[main]) if main in edited else read_source(main)
            analysis.game = read_game(source, _Unsaved(edited, self._parsers, analysis), analysis.problems)
        except RulesError as problem:
            analysis.problems = problem.diagnostics
        analysis.problems = RulesError(*analysis.problems).diagnostics
        return analysis

    def _forget(self, path: Path) -> None:
        self._mains.clear()
        self._analyses = {
            main: game for main, game in self._analyses.items() if game.game and path not in game.sources
        }

    def _source(self, path: Path) -> Source | None:
        return self.open[path].source if path in self.open else saved(path)

    def _find_mains(self, path: Path) -> list[Path]:
        """A game's files lie in or below its main file's folder, so that is one of the folders above."""
        users = {file: self._reach(file) for file in self._files_above(path)}
        users = {file: reach for file, reach in users.items() if path in reach}
        titled = [file for file in users if (source := self._source(file)) and _TITLE.search(source.text)]
        outermost = [file for file in users if not any(file in users[o] for o in users if o != file)]
        return titled or outermost or [path]

    def _files_above(self, path: Path) -> Iterator[Path]:
        yield path
        yield from (file for file in self.open if file.parent in path.parents)
        for folder in path.parents:
            with suppress(OSError):
                names = sorted(name for name in os.listdir(folder) if name.lower().endswith(".rules"))
                yield from (real(folder / name) for name in names)

    def _reach(self, file: Path) -> set[Path]:
        found, waiting = {file}, [file]
        while waiting:
            source = self._source(user := waiting.pop())
            for name in _USE.findall(source.text) if source else []:
                used = real(user.parent / name.replace("\\", "/"))
                if used not in found and used.is_relative_to(file.parent):
                    found.add(used)
                    waiting.append(used)
        return found


class _Unsaved(FileLoader):
    def __init__(
        self, edited: Mapping[Path, str], parsers: dict[Path, FileParser], analysis: Analysis
    ) -> None:
        self._edited, self._parsers, self._analysis = edited, parsers, analysis

    def used(self, name: str, asked_at: Span, folder: Path) -> Source:
        source = read_beside(name, asked_at, folder)
        return Source(source.path, self._edited.get(real(source.path), source.text))

    def parse(self, source: Source, problems: list[Diagnostic]) -> list[n.Declaration]:
        self._analysis.sources[real(source.path)] = source
        return self._parsers[real(source.path)].parse(source, problems)
