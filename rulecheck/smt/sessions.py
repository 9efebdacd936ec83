"""Runs scripts in Z3, remembers the replies, and charges for them."""

import ctypes
import json
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache as once
from typing import NamedTuple

from rulecheck.budget import STOPWATCH
from rulecheck.cache import Cache, key_of
from rulecheck.smt.terms import Term
from rulecheck.smt.text import Writer

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_VALUES_AT_ONCE = 100
# Z3's older arithmetic solver takes about two thirds of the time on these small, bounded problems.
OPTIONS = "(set-option :produce-unsat-cores true)(set-option :smt.arith.solver 2)"


class Reply(NamedTuple):
    verdict: str
    numbers: list[int]
    """The watched values, or the places of the hints that were used."""
    work: int


@once
def _keep_freed_memory() -> None:
    """Each question has a context of its own, whose megabytes glibc would hand back and fault in again."""
    if sys.platform == "linux" and (tune := getattr(ctypes.CDLL(None), "mallopt", None)):
        tune(_M_TRIM_THRESHOLD, 256 << 20)
        tune(_M_MMAP_THRESHOLD, 32 << 20)


class Sessions:
    def __init__(self, spend: Callable[[float], None], cache: Cache) -> None:
        import z3

        _keep_freed_memory()
        self._z3, self._spend, self._cache = z3, spend, cache
        self._replies: dict[bytes, Reply] = {}

    def remembered(
        self, question: Sequence[str], lines: int, work_out: Callable[[], Reply], earlier: int = 0
    ) -> Reply:
        """`earlier` is how many lines the context held already, which slow the search like the new ones."""
        key = key_of(self._z3.get_full_version(), OPTIONS, *question)
        if key in self._replies:
            self._spend(lines / 200)
            return self._replies[key]
        if known := self._cache.get(key):
            reply = Reply(*json.loads(known))
        else:
            with STOPWATCH.solving():
                reply = work_out()
            if reply.verdict != "unknown":
                self._cache.put(key, json.dumps(reply).encode())
        self._replies[key] = reply
        # An answer from another run is charged like a new one, so that the cache never changes a verdict.
        self._spend(1 + lines / 60 + reply.work / 20_000 * (1 + (earlier + lines) / 1_500))
        return reply

    def open(self) -> Callable[[str], str]:
        # Earlier questions in a context change Z3's work and its models, even after `pop` or `reset`, and
        # a cache skips some of them.
        context = self._z3.Context()

        def run(commands: str) -> str:
            reply: str = self._z3.Z3_eval_smtlib2_string(context.ref(), commands)
            return reply

        return run


class Dialogue:
    """Questions that build on one another in one context. Each is remembered under all those before it."""

    def __init__(self, sessions: Sessions) -> None:
        self._sessions, self._so_far, self._lines = sessions, "", 0
        self._run: Callable[[str], str] | None = None
        self._unsaid: list[Callable[[Callable[[str], str]], Reply]] = []

    def ask(
        self, question: Sequence[str], lines: int, work_out: Callable[[Callable[[str], str]], Reply]
    ) -> Reply:
        self._so_far = key_of(self._so_far, *question).hex()
        self._unsaid.append(work_out)
        earlier, self._lines = self._lines, self._lines + lines
        return self._sessions.remembered([self._so_far], lines, self._catch_up, earlier)

    def _catch_up(self) -> Reply:
        """Z3 is asked the remembered questions too, since they steer its answer to this one."""
        self._run = self._run or self._sessions.open()
        replies = [work_out(self._run) for work_out in self._unsaid]
        self._unsaid = []
        return replies[-1]


def work_done(run: Callable[[str], str]) -> int:
    return int(re.findall(r"\d+", run("(get-info :rlimit)"))[-1])


def values_of(terms: Sequence[Term], writer: Writer, run: Callable[[str], str]) -> list[int]:
    """Each request sets the model up afresh, so many values are asked for as the digits of one number."""
    starts = range(0, len(terms), _VALUES_AT_ONCE)
    return [value for at in starts for value in _digits(terms[at : at + _VALUES_AT_ONCE], writer, run)]


def _digits(terms: Sequence[Term], writer: Writer, run: Callable[[str], str]) -> list[int]:
    code, values = "0", []
    for term in reversed(terms):
        code = f"(+ {writer.number(term)} (* {term.high - term.low + 1} {code}))"
    number = int(re.sub(r"[()\s]", "", run(f"(eval {code} :completion true)")))
    for term in terms:
        number, digit = divmod(number - term.low, term.high - term.low + 1)
        values.append(term.low + digit)
    assert number == 0, "a term has left its bounds"
    return values
