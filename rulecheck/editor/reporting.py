"""Keeps an editor's list of errors and findings up to date."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp

from rulecheck.checking.results import Json
from rulecheck.diagnostics import Diagnostic, PastLimit, RulesError, Source
from rulecheck.editor.checks import STAGES, Check, Checked, contents
from rulecheck.editor.findings import remarks
from rulecheck.editor.positions import Document
from rulecheck.editor.project import Analysis, Project, real, saved
from rulecheck.lowering.lower import lower_example
from rulecheck.lowering.settings import configure, setting_names
from rulecheck.syntax import nodes as n

_GATHERING = 0.01
"""Seconds to wait for more keystrokes, so that those which have piled up are read as one edit."""
_PAUSE = 0.5
"""Seconds without an edit before the game's constants are worked out."""


class Reporter:
    def __init__(
        self,
        project: Project,
        send: Callable[[Path, list[lsp.Diagnostic]], None],
        warn: Callable[[str], None],
    ) -> None:
        self.on_save = "full"
        self._project, self._send, self._warn = project, send, warn
        self._shown: dict[Path, list[lsp.Diagnostic]] = {}
        self._edited: set[Path] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._running: dict[Path, Check] = {}
        self._checked: dict[Path, Checked] = {}
        self._bad_values: WeakKeyDictionary[Analysis, list[Diagnostic]] = WeakKeyDictionary()

    def changed(self, path: Path | None = None) -> None:
        """The edited file gets an answer even if its diagnostics stay the same."""
        self._edited |= {path} if path else set()
        self._later(_GATHERING, self._answer)

    def report_on(self, analysis: Analysis) -> Json | None:
        """Only a check of the game as it is now, since any edit can turn a verdict."""
        checked = self._checked.get(analysis.main)
        return checked.report if checked and checked.is_about(analysis) else None

    def check(self, analysis: Analysis) -> None:
        main = analysis.main
        texts = {path: source.text for path in analysis.sources if (source := saved(path))}
        sheets = {path: contents(path) for path in analysis.sheets}
        if main in self._running:
            self._running.pop(main).stop()
        if (earlier := self._checked.get(main)) and (earlier.texts, earlier.sheets) != (texts, sheets):
            del self._checked[main]

        def tell(report: Json | str) -> None:
            if isinstance(report, str):
                self._warn(f"The check of {main.name} did not finish: {report}")
            elif all((now := saved(path)) and now.text == text for path, text in texts.items()):
                self._checked[main] = Checked(report, texts, sheets)
                self.changed()

        if main in texts and not analysis.problems:
            self._running[main] = Check(main, self._stages(analysis), tell)

    def stop(self) -> None:
        while self._running:
            self._running.popitem()[1].stop()

    def _stages(self, analysis: Analysis) -> list[list[str]]:
        game = analysis.game
        varies = game and (len(game.player_counts) > 1 or len(setting_names(game)) > 1)
        return STAGES[self.on_save] if varies or self.on_save != "full" else [[]]

    def _later(self, seconds: float, work: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, work)

    def _answer(self) -> None:
        self._publish()
        self._later(_PAUSE, self._work_out_values)

    def _work_out_values(self) -> None:
        for analysis in self._project.games():
            if analysis not in self._bad_values:
                self._bad_values[analysis] = _bad_values(analysis)
        self._publish()

    def _publish(self) -> None:
        games, found = self._project.games(), defaultdict[Path, list[lsp.Diagnostic]](list)
        for main in self._running.keys() - {analysis.main for analysis in games}:
            self._running.pop(main).stop()
        for analysis in games:
            for path, diagnostic in self._diagnostics(analysis):
                if diagnostic not in found[path]:
                    found[path].append(diagnostic)
        for path in sorted({*found, *self._shown, *self._edited}, key=lambda path: path in self._edited):
            if path in self._edited or found[path] != self._shown.get(path, []):
                self._send(path, found[path])
        self._shown, self._edited = {path: found[path] for path in found if found[path]}, set()

    def _diagnostics(self, analysis: Analysis) -> Iterator[tuple[Path, lsp.Diagnostic]]:
        documents: dict[Source, Document] = {}

        def document(source: Source) -> Document:
            if source not in documents:
                documents[source] = self._project.document(source)
            return documents[source]

        problems = analysis.problems or self._bad_values.get(analysis, [])
        for problem in problems:
            span, message = problem.span, f"{problem.message}\nhelp: {problem.help}"
            where = document(span.source).range_of(span)
            yield (
                real(span.source.path),
                _diagnostic(where, message, lsp.DiagnosticSeverity.Error, problem.code.value),
            )
        checked = self._checked.get(analysis.main)
        if not checked or not checked.has_same_sheets():
            return
        known = {(real(p.span.source.path), p.span.line, p.code.value) for p in problems}
        for remark in remarks(analysis.main, checked.report):
            source = analysis.sources.get(remark.path)
            # Once a file is edited, its findings may be mended and their lines are no longer known.
            is_stale = source is not None and source.text != checked.texts.get(remark.path)
            if not is_stale and (remark.path, remark.line, remark.code) not in known:
                whole = lsp.Range(
                    lsp.Position(max(0, remark.line - 1), 0), lsp.Position(max(1, remark.line), 0)
                )
                where = document(source).line(remark.line) if source else whole
                yield remark.path, _diagnostic(where, remark.message, remark.severity, remark.code)


def _diagnostic(
    where: lsp.Range, message: str, severity: lsp.DiagnosticSeverity, code: str
) -> lsp.Diagnostic:
    return lsp.Diagnostic(range=where, message=message, severity=severity, code=code, source="rulecheck")


def _bad_values(analysis: Analysis) -> list[Diagnostic]:
    """The mistakes that show only when the components are set up, such as a card's value out of range."""
    game = analysis.game
    if game and not analysis.problems:
        span = game.play.span
        try:
            lower_example(game, configure(game, {}), n.Example(span, "", [], n.Block(span, [])))
        except RulesError as problem:
            return problem.diagnostics
        except PastLimit:
            pass  # It has no line to be shown at. The check on saving reports it.
    return []
