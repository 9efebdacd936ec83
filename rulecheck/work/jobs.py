"""What a job is, and what runs jobs."""

import gc
import signal
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulecheck.diagnostics import Contradiction, PastLimit, RulesError
from rulecheck.meaning.load import RECURSION_LIMIT
from rulecheck.python.stepping import StepTooLong

Job = Callable[[], Iterator[Any]]
"""Yields ever better results. The last one to arrive counts. It must be picklable and repeatable."""
_MOST_BYTES = 8 * 2**30
_SIZES = Path("/proc/self/statm")


@dataclass
class Outcome:
    latest: Any = None
    finished: bool = False

    def receive(self, message: Any) -> None:
        if isinstance(message, Exception):
            raise message
        if message is None:
            self.finished = True
        else:
            self.latest = message


class Executor(ABC):
    """Gives each job a process of its own, so that one that overruns can be ended and keep its results."""

    parts: int
    """Into how many jobs it is best to split work that can be split at will."""
    was_interrupted = False

    def run(
        self, jobs: Sequence[Job], most_seconds: int | None, on_done: Callable[[], None] = lambda: None
    ) -> list[Outcome]:
        """`most_seconds` is of processor time, for each job. After Ctrl-C it gives what has arrived."""
        outcomes = [Outcome() for _ in jobs]
        try:
            if not self.was_interrupted:
                self._run(list(zip(jobs, outcomes, strict=True)), most_seconds, on_done)
        except KeyboardInterrupt:
            self.was_interrupted = True
        return outcomes

    @abstractmethod
    def _run(
        self, work: list[tuple[Job, Outcome]], most_seconds: int | None, on_done: Callable[[], None]
    ) -> None: ...


def do_job(job: Job, most_seconds: int | None, send: Callable[[Any], None]) -> None:
    """What the job's own process does. It sends each result, and then None or an exception."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    # A job makes millions of objects that it keeps, and the collector would go through them again and again.
    gc.freeze()
    gc.set_threshold(50_000)
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if most_seconds:
            resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds + 1))
        # A fork starts with all that its parent has mapped, which is not the job's doing.
        inherited = int(_SIZES.read_text().split()[5]) * resource.getpagesize() if _SIZES.exists() else 0
        resource.setrlimit(resource.RLIMIT_DATA, (inherited + _MOST_BYTES, inherited + _MOST_BYTES))
    try:
        for result in job():
            send(result)
        send(None)
    except (MemoryError, OverflowError):
        pass
    except (RulesError, Contradiction, PastLimit, StepTooLong) as problem:
        # Once Dask is imported, an error is pickled with what led to it, which may hold a native pointer.
        problem.__context__ = problem.__cause__ = None
        send(problem.with_traceback(None))
    except Exception:
        send(Contradiction(f"rulecheck itself failed:\n{traceback.format_exc(-20)}"))
