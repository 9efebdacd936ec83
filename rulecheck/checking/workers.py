"""Runs jobs in processes of their own, so that one that overruns can be ended without losing its results."""

import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from rulecheck.diagnostics import RulesError
from rulecheck.meaning.load import RECURSION_LIMIT
from rulecheck.search.goals import Contradiction

Job = Callable[[], Iterator[Any]]
"""Yields ever better results. The last one to arrive counts."""
MOST_SECONDS = 100
_MOST_BYTES = 6 * 2**30


@dataclass
class Outcome:
    latest: Any = None
    finished: bool = False


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(jobs: Sequence[Job], processes: int, on_done: Callable[[], None]) -> list[Outcome]:
    context: Any = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
    outcomes = [Outcome() for _ in jobs]
    waiting = list(enumerate(jobs))[::-1]
    running: dict[Any, tuple[int, BaseProcess]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < processes:
                number, job = waiting.pop()
                reader, writer = context.Pipe(duplex=False)
                process = context.Process(target=_work, args=(job, writer), daemon=True)
                process.start()
                writer.close()
                running[reader] = number, process
            for reader in wait(list(running)):
                if not _receive(reader, outcomes[running[reader][0]]):
                    running.pop(reader)[1].join()
                    on_done()
    finally:
        for _, process in running.values():
            process.kill()
            process.join()
    return outcomes


def _receive(reader: Any, outcome: Outcome) -> bool:
    """Gives false once the worker is gone."""
    try:
        message = reader.recv()
    except (EOFError, OSError):
        reader.close()
        return False
    if isinstance(message, Exception):
        raise message
    if message is None:
        outcome.finished = True
    else:
        outcome.latest = message
    return True


def _work(job: Job, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS + 1))
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    try:
        for result in job():
            pipe.send(result)
        pipe.send(None)
    except (MemoryError, OverflowError):
        pass
    except (RulesError, Contradiction) as problem:
        pipe.send(problem)
    except Exception:
        pipe.send(Contradiction(f"rulecheck itself failed:\n{traceback.format_exc(-20)}"))
