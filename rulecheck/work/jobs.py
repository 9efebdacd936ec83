"""What a job is, and what runs jobs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from typing import Any

Job = Callable[[], Iterator[Any]]
"""Yields ever better results. The last one to arrive counts. It must be picklable and repeatable."""


class Stop(Enum):
    """Why a job was stopped before its end. A crash is no such reason: it raises `Contradiction`."""

    TIME = "the time ran out"
    MEMORY = "the memory ran out"


@dataclass
class Outcome:
    latest: Any = None
    finished: bool = False
    stop: Stop | None = None
    """A job that neither finished nor was stopped met a Ctrl-C."""
    on_news: Callable[[], None] | None = field(default=None, repr=False, compare=False)

    def receive(self, message: Any) -> None:
        if isinstance(message, Exception):
            raise message
        if message is None:
            self.finished = True
        elif isinstance(message, Stop):
            self.stop = message
        else:
            self.latest = message
            if self.on_news:
                self.on_news()


class Executor(ABC):
    """Gives each job a process of its own, so that one that overruns can be ended and keep its results."""

    parts: int
    """Into how many jobs it is best to split work that can be split at will."""
    was_interrupted = False

    def run(
        self,
        jobs: Sequence[Job],
        most_seconds: int | None,
        on_done: Callable[[], None] = lambda: None,
        on_news: Callable[[Sequence[Outcome]], None] | None = None,
    ) -> list[Outcome]:
        """`most_seconds` is of processor time, for each job. After Ctrl-C it gives what has arrived."""
        outcomes = [Outcome() for _ in jobs]
        for outcome in outcomes:
            outcome.on_news = partial(on_news, outcomes) if on_news else None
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
