"""What a job's own process does, and what the way in which it ends means."""

import faulthandler
import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from time import process_time
from typing import Any

from rulecheck.budget import tells_of_no_memory
from rulecheck.diagnostics import Contradiction, PastLimit, RulesError
from rulecheck.meaning.load import RECURSION_LIMIT
from rulecheck.python.stepping import StepTooLong
from rulecheck.work.jobs import Job, Stop

_MOST_BYTES = 8 * 2**30
_GRACE_SECONDS = 2
_NAP_SECONDS = 0.25
_STACK_BYTES = 256 << 10
_OUT_OF_TIME, _OUT_OF_MEMORY = 124, 125
"""Exit codes. A process that is short of either cannot be relied on to send a message."""


def do_job(job: Job, most_seconds: int | None, send: Callable[[Any], None]) -> None:
    """Sends each result, and then None or an exception."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.enable(2)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    sys.set_int_max_str_digits(0)
    # A job makes millions of objects that it keeps, and the collector would go through them again and again.
    gc.freeze()
    gc.set_threshold(50_000)
    threading.stack_size(_STACK_BYTES)
    threading.Thread(target=_keep_watch, args=(most_seconds,), daemon=True).start()
    threading.stack_size(0)
    _set_limits(most_seconds)
    try:
        for result in job():
            send(result)
        send(None)
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
    except (RulesError, Contradiction, PastLimit, StepTooLong) as problem:
        # Once Dask is imported, an error is pickled with what led to it, which may hold a native pointer.
        problem.__context__ = problem.__cause__ = None
        send(problem.with_traceback(None))
    except Exception as problem:
        if tells_of_no_memory(str(problem)):
            os._exit(_OUT_OF_MEMORY)
        send(Contradiction(f"rulecheck itself failed:\n{traceback.format_exc(-20)}"))


def why_ended(code: int, last_words: bytes) -> Stop | Contradiction:
    """For a process that ended before its job, from its exit code and its standard error."""
    said = last_words.decode(errors="replace").strip()
    cause = next((each.name for each in signal.Signals if each == -code), f"exit code {code}")
    if code == _OUT_OF_TIME or cause == "SIGXCPU":
        return Stop.TIME
    # SIGKILL is how a system or a container takes its memory back.
    if code == _OUT_OF_MEMORY or cause == "SIGKILL" or tells_of_no_memory(said):
        return Stop.MEMORY
    return Contradiction(f"a worker process crashed ({cause})\n{said}".strip())


def _keep_watch(most_seconds: int | None) -> None:
    """Ends this process when its time is up, or when nobody is left to take its results."""
    parent = multiprocessing.parent_process()
    assert parent
    while parent.is_alive() and not (most_seconds and process_time() > most_seconds):
        parent.join(_NAP_SECONDS)
    os._exit(_OUT_OF_TIME)


def _set_limits(most_seconds: int | None) -> None:
    if sys.platform == "win32":
        return
    import resource

    def lower(kind: int, limit: int) -> None:
        soft, hard = resource.getrlimit(kind)
        resource.setrlimit(kind, (limit if soft == resource.RLIM_INFINITY else min(limit, soft), hard))

    lower(resource.RLIMIT_CORE, 0)
    if most_seconds:
        # The watching thread cannot run during one long call that holds Python's lock.
        lower(resource.RLIMIT_CPU, min(most_seconds + _GRACE_SECONDS, 2**31))
    if (most := resource.getrlimit(resource.RLIMIT_CPU)[1]) > 1:
        # At the hard limit of `ulimit -t` comes SIGKILL, which would be taken for a want of memory.
        lower(resource.RLIMIT_CPU, most - 1)
    if sys.platform == "linux":
        # A fork starts with all that its parent has mapped, which is not the job's doing.
        inherited = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        lower(resource.RLIMIT_DATA, inherited + _MOST_BYTES)
