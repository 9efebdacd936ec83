"""Runs jobs on a Dask cluster. A job whose worker is lost is run again, and gives the same result."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from subprocess import PIPE
from typing import Any

from rulecheck.diagnostics import Code, Source, Span, error
from rulecheck.work.jobs import Executor, Job, Outcome, Stop
from rulecheck.work.worker import why_ended

_SCHEMES = ("tcp", "tls", "ws", "wss", "ucx", "inproc")
_PARTS_PER_CORE = 4
_CONNECTING_SECONDS = 10
_NAP_SECONDS = 0.25


class Cluster(Executor):
    def __init__(self, address: str) -> None:
        self._where = Span(Source(f"--cluster {address}"))
        try:
            import distributed
        except ImportError:
            help = 'install rulecheck with its `cluster` extra: `pip install ".[cluster]"`'
            raise error(Code.NO_CLUSTER, self._where, "Dask is not installed", help) from None
        self._dask: Any = distributed
        try:
            # Dask would wait for ever on a kind of address that it does not know.
            if "://" in address and address.partition("://")[0] not in _SCHEMES:
                raise ValueError("the address must begin with `tcp://`, `tls://` or the like")
            self._client = self._dask.Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError) as problem:
            help = "give the address of a running Dask scheduler, such as `tcp://localhost:8786`"
            raise error(Code.NO_CLUSTER, self._where, f"cannot reach a cluster: {problem}", help) from None
        if not (cores := sum(self._client.nthreads().values())):
            raise error(
                Code.NO_CLUSTER, self._where, "the cluster has no workers", "start one with `dask worker`"
            )
        self.parts = _PARTS_PER_CORE * cores

    def _run(
        self, work: list[tuple[Job, Outcome]], most_seconds: int | None, on_done: Callable[[], None]
    ) -> None:
        futures = {
            self._client.submit(_in_own_process, pickle.dumps((job, most_seconds)), pure=False): outcome
            for job, outcome in work
        }
        try:
            for future in self._dask.as_completed(futures, loop=self._client.loop):
                outcome, fetched = futures[future], self._fetched(future)
                outcome.finished, outcome.stop = fetched.finished, fetched.stop
                if fetched.latest is not None:
                    outcome.receive(fetched.latest)
                on_done()
        finally:
            with suppress(OSError):
                self._client.cancel(list(futures))

    def _fetched(self, future: Any) -> Outcome:
        try:
            answer: Outcome | Exception = pickle.loads(future.result())
        except Exception as problem:
            help = "check that its scheduler is up, and that each worker has this version of rulecheck"
            raise error(
                Code.NO_CLUSTER, self._where, f"the cluster failed a job: {problem!r}", help
            ) from None
        if isinstance(answer, Exception):
            raise answer
        if not (answer.finished or answer.stop):
            help = "run the command again"
            raise error(Code.NO_CLUSTER, self._where, "a job was interrupted on the cluster", help)
        return answer


def _in_own_process(task: bytes) -> bytes:
    """A Dask worker has threads and lives long, whereas a job wants a fresh process that can be ended.

    Gives the job's outcome or its error, pickled.
    """
    from distributed import get_worker

    worker: Any = get_worker()
    state, key = worker.state, worker.get_current_task()
    command = [sys.executable, "-P", "-m", "rulecheck.work.remote"]
    with (
        ThreadPoolExecutor(1) as thread,
        subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process,
    ):
        talk = thread.submit(process.communicate, task)
        while not wait([talk], _NAP_SECONDS).done:
            if state.tasks[key].state == "cancelled":
                process.kill()
    answer, said = talk.result()
    if not process.returncode:
        return answer
    end = why_ended(process.returncode, said)
    return pickle.dumps(Outcome(stop=end) if isinstance(end, Stop) else end)
