"""Runs `rulecheck check` on a saved game, in a process that can be ended at any time."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rulecheck.checking.results import Json
from rulecheck.editor.project import Analysis

STAGES = {
    "full": [["--defaults"], []],
    "defaults": [["--defaults"]],
    "examples": [["--examples"]],
    "off": [],
}
"""The flags of each run that a save starts. One configuration comes first, since it answers soonest."""


@dataclass(frozen=True)
class Checked:
    """The JSON of a check, and what it was a check of."""

    report: Json
    texts: dict[Path, str]
    """The rule files."""
    sheets: dict[Path, bytes]

    def is_about(self, analysis: Analysis) -> bool:
        texts = {path: source.text for path, source in analysis.sources.items()}
        return texts == self.texts and self.has_same_sheets()

    def has_same_sheets(self) -> bool:
        return all(contents(path) == data for path, data in self.sheets.items())


def contents(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes()
    return b""


class Check:
    """One game's check. It starts at once."""

    def __init__(self, main: Path, stages: list[list[str]], tell: Callable[[Json | str], None]) -> None:
        """`tell` gets each report, or the reason why there is none."""
        self._process: subprocess.Popen[bytes] | None = None
        self.task = asyncio.ensure_future(self._run(main, stages, tell))

    def stop(self) -> None:
        self.task.cancel()
        self._end_process()

    async def _run(self, main: Path, stages: list[list[str]], tell: Callable[[Json | str], None]) -> None:
        for flags in stages:
            try:
                out, err = await asyncio.to_thread(self._start(main, flags).communicate)
            except OSError as problem:
                return tell(str(problem))
            finally:
                self._end_process()
            try:
                report = json.loads(out)
            except ValueError:
                return tell(err.decode(errors="replace").strip() or "it was stopped")
            tell(report)
            if "errors" in report:
                break
        return None

    def _start(self, main: Path, flags: list[str]) -> "subprocess.Popen[bytes]":
        jobs = max(1, (os.cpu_count() or 1) - 1)
        # With -P, a Python file in the designer's folder cannot stand in for a library.
        command = [sys.executable, "-P", "-m", "rulecheck", "check", str(main), "--json", f"--jobs={jobs}"]
        self._process = subprocess.Popen(
            [*command, *flags],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid, 10)
        return self._process

    def _end_process(self) -> None:
        """Its workers go with it."""
        process, self._process = self._process, None
        if process and process.returncode is None:
            with suppress(OSError):
                if sys.platform == "win32":
                    subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
                else:
                    os.killpg(process.pid, signal.SIGKILL)
