"""Runs jobs on this machine."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from multiprocessing.connection import Connection, wait
from types import ModuleType
from typing import Any

from rulecheck.work.jobs import Executor, Job, Outcome
from rulecheck.work.worker import do_job, why_ended

START_METHOD = "fork" if sys.platform == "linux" else "spawn"
"""Windows cannot fork, and on macOS neither wasmtime nor the system's own libraries survive a fork."""
_MOST_ON_WINDOWS = 60
"""It can wait for only so many pipes at once."""
_LAST_WORDS = 8_000


class Local(Executor):
    def __init__(self, processes: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.parts = processes or cores or 1
        if sys.platform == "win32":
            self.parts = min(self.parts, _MOST_ON_WINDOWS)

    def _run(
        self, work: list[tuple[Job, Outcome]], most_seconds: int | None, on_done: Callable[[], None]
    ) -> None:
        waiting, running = work[::-1], list[_Worker]()
        try:
            while waiting or running:
                while waiting and len(running) < self.parts:
                    running.append(_Worker(*waiting.pop(), most_seconds))
                ready = wait([pipe for worker in running for pipe in worker.pipes])
                for worker in running[:]:
                    worker.read(ready)
                    if not worker.pipes:
                        worker.conclude()
                        running.remove(worker)
                        on_done()
        finally:
            for worker in running:
                worker.process.kill()
                worker.process.join()


class _Worker:
    def __init__(self, job: Job, outcome: Outcome, most_seconds: int | None) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
        self._outcome, self._said = outcome, b""
        self._results, results = context.Pipe(duplex=False)
        self.pipes: list[Connection] = [self._results]
        """Those that the process has not yet closed."""
        errors = None
        # On Windows such a pipe is no file descriptor, so there standard error stays as it is.
        if sys.platform != "win32":
            reader, errors = context.Pipe(duplex=False)
            self.pipes.append(reader)
        self.process = context.Process(target=_work, args=(job, most_seconds, results, errors), daemon=True)
        with results, errors or nullcontext(), _only_our_code() if START_METHOD == "spawn" else nullcontext():
            self.process.start()

    def read(self, ready: list[Any]) -> None:
        for pipe in [pipe for pipe in self.pipes if pipe in ready]:
            if pipe is self._results:
                try:
                    message = pipe.recv()
                except (EOFError, OSError):
                    self._close(pipe)
                else:
                    self._outcome.receive(message)
            elif said := os.read(pipe.fileno(), _LAST_WORDS):
                self._said = (self._said + said)[-_LAST_WORDS:]
            else:
                self._close(pipe)

    def conclude(self) -> None:
        self.process.join()
        if self._outcome.finished:
            sys.stderr.write(self._said.decode(errors="replace"))
        else:
            self._outcome.receive(why_ended(self.process.exitcode, self._said))

    def _close(self, pipe: Connection) -> None:
        self.pipes.remove(pipe)
        pipe.close()


@contextmanager
def _only_our_code() -> Iterator[None]:
    """A spawned Python would run the caller's script again, and look for modules in the designer's folder."""
    script, setting = sys.modules["__main__"], os.environ.get("PYTHONSAFEPATH")
    sys.modules["__main__"], os.environ["PYTHONSAFEPATH"] = ModuleType("__main__"), "1"
    try:
        yield
    finally:
        sys.modules["__main__"] = script
        if setting is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = setting


def _work(job: Job, most_seconds: int | None, results: Connection, errors: Connection | None) -> None:
    if errors:
        os.dup2(errors.fileno(), 2)
    do_job(job, most_seconds, results.send)
