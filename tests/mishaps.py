"""Jobs that end badly. They have a module of their own, so that a fresh process can import them."""

import ctypes
import os
import signal
import sys


def segfault():
    ctypes.string_at(0)


def abort():
    os.abort()


def leave_quietly():
    os._exit(0)


def leave():
    sys.exit(3)


def overflow():
    float(10**400)


def be_killed():
    os.kill(os.getpid(), signal.SIGKILL)


def ask_too_much():
    bytes(2**60)


def abort_as_rust_does():
    os.write(2, b"memory allocation of 4096 bytes failed\n")
    os.abort()


def spin():
    while True:
        pass


def spin_in_one_call():
    sum(range(10**18))


def spin_as_on_windows():
    """Without the system's own limit."""
    import resource

    hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
    resource.setrlimit(resource.RLIMIT_CPU, (hard, hard))
    spin()


def chatter():
    os.write(2, b"." * 300_000 + b"the end")


def job(mishap):
    yield "so far"
    mishap()
    yield "all"
