"""`check --watch`: runs the check again whenever a game's files are saved.

Each run is a new program. This one has watchdog's threads, beside which it is unsafe to fork workers,
and a program of its own can be ended at any moment. Its workers see that, and end too.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from rulecheck.checking.game_files import game_files
from rulecheck.cli.terminal import console
from rulecheck.diagnostics import counted
from rulecheck.report.printing import say

Stamps = dict[Path, tuple[int, str | None] | None]
"""When each file was saved, and its text. None if it is missing."""

_MOMENT, _QUIET_SECONDS, _LONGEST_NAP = 0.05, 0.15, 2
_LONGEST_BURST = 20


def watch(paths: list[Path], arguments: list[str]) -> NoReturn:
    """Runs rulecheck with these arguments, again and again, until Ctrl-C."""
    out, stops = console(), list[int]()
    # A signal is only noted: acting on it while a run is being started would leave that run behind.
    for number in filter(
        None, (getattr(signal, f"SIG{name}", None) for name in ("INT", "TERM", "HUP", "QUIT"))
    ):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: stops.append(number))
    with closing(_Saves(paths)) as saves:
        while not stops:
            changed: list[Path] = []
            with _running(arguments) as run:
                while run.poll() is None and not (changed or stops):
                    changed = saves.look()
            if not (changed or stops):
                say(out, f"Watching {counted(len(saves.stamps), 'file')}. Press Ctrl-C to stop.", "dim")
            while not (changed or stops):
                changed = saves.look()
            if not stops:
                saves.settle()
                out.clear()
                more = f" and {counted(len(changed) - 1, 'other file')}" if len(changed) > 1 else ""
                say(out, f"{changed[0]}{more} changed at {time.strftime('%H:%M:%S')}. Checking again.", "dim")
    sys.exit(128 + stops[0])


@contextmanager
def _running(arguments: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    # `-P` and the path make it import what this program did, whatever lies in the current folder.
    run = subprocess.Popen(
        [sys.executable, "-P", "-m", "rulecheck", *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        # Ctrl-C is for this program alone. Each system ignores the other's way of saying so.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    try:
        yield run
    finally:
        if run.poll() is None:
            run.kill()
            run.wait()
            # Its progress bar had hidden the cursor.
            console(stderr=True).show_cursor()


class _Saves(FileSystemEventHandler):
    """An event is only a reason to look at the game's files, so it is all one how an editor saves them.

    They are also looked at now and then without one, for new folders and for drives that send no events.
    """

    def __init__(self, paths: list[Path]) -> None:
        self._paths, self._stirred = paths, threading.Event()
        self._observer = Observer()
        self._observer.start()
        self.settle()

    def on_any_event(self, event: FileSystemEvent) -> None:
        # Reading a file is an event too.
        if event.event_type not in ("opened", "closed_no_write"):
            self._stirred.set()

    def look(self) -> list[Path]:
        """Waits a moment for an event. Gives the files that differ from `stamps`."""
        if not self._stirred.wait(_MOMENT) and time.monotonic() < self._due:
            return []
        time.sleep(_MOMENT)
        now = self._read()
        return sorted(f for f in now.keys() | self.stamps.keys() if now.get(f, 0) != self.stamps.get(f, 0))

    def settle(self) -> None:
        """Waits for a burst of saves to end, and takes the files as they then are for the new `stamps`."""
        self.stamps = self._read()
        for _ in range(_LONGEST_BURST):
            time.sleep(_QUIET_SECONDS)
            earlier, self.stamps = self.stamps, self._read()
            if earlier == self.stamps:
                break
        # A folder may have been replaced, so even the old ones are watched afresh.
        self._observer.unschedule_all()
        files = [*self.stamps, *(Path(os.path.realpath(file)) for file in self.stamps)]
        for folder in {*(file.parent for file in files), *self._paths}:
            if os.path.isdir(folder):
                with suppress(OSError):
                    self._observer.schedule(self, os.path.realpath(folder))
        self._stirred.set()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def _read(self) -> Stamps:
        self._stirred.clear()
        self._due = time.monotonic() + _LONGEST_NAP
        stamps: Stamps = {}
        for file, text in game_files(self._paths).items():
            try:
                stamps[file] = file.stat().st_mtime_ns, text
            except (OSError, ValueError):
                stamps[file] = None
        return stamps
