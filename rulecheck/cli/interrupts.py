"""Holds Ctrl-C back until it can be acted on.

Python drops a KeyboardInterrupt that is raised in a finalizer or a fork hook, and ctypes turns one into
another error. Z3's and wasmtime's bindings are full of both.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_BINDINGS = ("z3", "wasmtime", "ctypes", "weakref", "_weakrefset")
_FORKING = "multiprocessing.popen_fork", "_launch"


@contextmanager
def never_lost() -> Iterator[None]:
    is_ours = threading.current_thread() is threading.main_thread()
    if not is_ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _interrupt(_: int, frame: FrameType | None) -> None:
    if _is_safe(frame):
        raise KeyboardInterrupt
    sys.setprofile(_interrupt_when_safe)


def _interrupt_when_safe(frame: FrameType, event: str, _: Any) -> None:
    # An error raised here goes to the code being watched, and ends the watching.
    if event in ("call", "c_call") and _is_safe(frame):
        raise KeyboardInterrupt


def _is_safe(frame: FrameType | None) -> bool:
    while frame:
        module, function = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        if function == "__del__" or module.partition(".")[0] in _BINDINGS or (module, function) == _FORKING:
            return False
        frame = frame.f_back
    return True
