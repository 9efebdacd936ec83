"""The files that `check --junit` and `--sarif` write, however the run ends."""

import os
from pathlib import Path
from typing import Self

import typer

from rulecheck.checking.game_files import game_files
from rulecheck.checking.results import Report
from rulecheck.cli.exits import Exit
from rulecheck.diagnostics import Code, Diagnostic, PastLimit, RulesError, Source, Span, error
from rulecheck.meaning.game import Game
from rulecheck.python.stepping import StepTooLong
from rulecheck.report.junit import junit_xml
from rulecheck.report.outputs import JUNIT, SARIF, is_stream
from rulecheck.report.run_record import RunRecord
from rulecheck.report.sarif import sarif_json


class ResultFiles:
    def __init__(self, paths: list[Path], junit: Path | None, sarif: Path | None) -> None:
        self._subject = paths[0]
        forms = (junit, JUNIT, junit_xml), (sarif, SARIF, sarif_json)
        self._files = [(path, output, form) for path, output, form in forms if path]
        taken = [*game_files(paths)] if self._files else []
        for path, output, _ in self._files:
            # A file that a game uses can have any name, and be empty or missing.
            if any(_is_same(path, file) for file in taken):
                raise _refusal(path, "this would save a report over a rule file or sheet")
            output.require_free(path)
        if junit and sarif and _is_same(junit, sarif) and not is_stream(junit):
            raise _refusal(sarif, "`--junit` and `--sarif` name the same file")

    def __enter__(self) -> Self:
        # A run that is killed must not leave an earlier pass behind. This also finds a bad place early.
        record = RunRecord(self._subject, Exit.INTERRUPTED, mishap="The check did not finish.")
        self._write(record, is_final=False)
        return self

    def __exit__(self, _: object, problem: BaseException | None, __: object) -> None:
        if isinstance(problem, RulesError):
            self._write(RunRecord(self._subject, Exit.BAD_INPUT, mistakes=problem.diagnostics))
        elif isinstance(problem, PastLimit | StepTooLong | typer.BadParameter):
            is_flag = isinstance(problem, typer.BadParameter)
            code, help = (
                (Code.BAD_SETTING, "see `--help`") if is_flag else (Code.TOO_LARGE, "make it smaller")
            )
            mistake = Diagnostic(code, Span(Source(str(self._subject))), str(problem), help)
            self._write(RunRecord(self._subject, Exit.BAD_INPUT, mistakes=[mistake]))
        elif isinstance(problem, Exception):
            mishap = f"rulecheck has a bug, so trust no verdict of this run: {problem}"
            self._write(RunRecord(self._subject, Exit.CONTRADICTION, mishap=mishap))

    def write(self, report: Report, games: list[Game], is_strict: bool, code: Exit) -> None:
        checked = list(zip(games, report.games, strict=True))
        mishap = "The check was interrupted." if report.was_interrupted else ""
        self._write(RunRecord(self._subject, code, checked, is_strict, mishap=mishap))

    def _write(self, record: RunRecord, is_final: bool = True) -> None:
        for path, output, form in self._files:
            # What goes down a pipe cannot be taken back.
            if is_final or not is_stream(path):
                output.write(path, form(record))


def _is_same(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def _refusal(path: Path, message: str) -> RulesError:
    help = "give each report a name of its own, such as `results.xml` or `results.sarif`"
    return error(Code.UNWRITABLE_FILE, Span(Source(str(path))), message, help)
