"""Runs jobs on this machine."""

import multiprocessing
import os
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from rulecheck.work.jobs import Executor, Job, Outcome, do_job


class Local(Executor):
    def __init__(self, processes: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.parts = processes or cores or 1

    def _run(
        self, work: list[tuple[Job, Outcome]], most_seconds: int | None, on_done: Callable[[], None]
    ) -> None:
        context: Any = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
        waiting = work[::-1]
        running: dict[Any, tuple[Outcome, BaseProcess]] = {}
        try:
            while waiting or running:
                while waiting and len(running) < self.parts:
                    job, outcome = waiting.pop()
                    reader, writer = context.Pipe(duplex=False)
                    process = context.Process(target=_work, args=(job, most_seconds, writer), daemon=True)
                    process.start()
                    writer.close()
                    running[reader] = outcome, process
                ready: list[Any] = wait(list(running))
                for reader in ready:
                    try:
                        running[reader][0].receive(reader.recv())
                    except (EOFError, OSError):
                        reader.close()
                        running.pop(reader)[1].join()
                        on_done()
        finally:
            for _, process in running.values():
                process.kill()
                process.join()


def _work(job: Job, most_seconds: int | None, pipe: Connection) -> None:
    do_job(job, most_seconds, pipe.send)
