"""Limits on work, and a record of where the time went."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import process_time

_REFUSALS = re.compile(
    r"memory allocation of \d+ bytes failed|bad_alloc|out[ _]of[ _]memory|cannot allocate memory"
    r"|failed to map segment|can't start new thread|\(os error (8|12|1455)\)",
    re.IGNORECASE,
)


def tells_of_no_memory(words: str) -> bool:
    """Rust, C++, Z3, the loader and Python each say in words of their own that the system refused memory."""
    return bool(_REFUSALS.search(words))


class Spent(Exception):
    """The budget ran out in the middle of something."""


class Budget:
    """Counts work, so that runs repeat exactly. Processor time is a net for games with very slow steps."""

    timeouts = 0
    """How often, in this process, the clock or the memory has stopped work that had budget left."""

    def __init__(self, work: float, seconds: float) -> None:
        self._work = work
        self._deadline = process_time() + seconds
        self._whole: Budget | None = None

    def part(self, work: float) -> "Budget":
        """A budget of at most this much, which is spent from this one too."""
        part = Budget(min(work, self._work), self._deadline - process_time())
        part._whole = self
        return part

    @property
    def left(self) -> float:
        return self._work

    def covers(self, work: float) -> bool:
        return work <= self._work

    def spend(self, work: float) -> None:
        self._work -= work
        if self._whole:
            self._whole.spend(work)

    def charge(self, work: float) -> None:
        """Spend, and stop whatever is going on if nothing is left."""
        self.spend(work)
        if self.is_spent:
            raise Spent

    @property
    def is_spent(self) -> bool:
        is_late = self._work > 0 and process_time() > self._deadline
        Budget.timeouts += is_late
        return self._work <= 0 or is_late


@dataclass
class Lap:
    seconds: float = 0
    questions: int = 0
    solver_seconds: float = 0


class Stopwatch:
    """Only for people to read: no result depends on it."""

    def __init__(self) -> None:
        self.laps: dict[str, Lap] = {}
        self._running = Lap()

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        """The time of a stage inside another counts only for the inner one."""
        outer, start = self._running, process_time()
        self._running = lap = self.laps.setdefault(name, Lap())
        try:
            yield
        finally:
            taken, self._running = process_time() - start, outer
            lap.seconds += taken
            outer.seconds -= taken

    @contextmanager
    def solving(self) -> Iterator[None]:
        start = process_time()
        yield
        self._running.questions += 1
        self._running.solver_seconds += process_time() - start


STOPWATCH = Stopwatch()
