"""Runs generated functions from one position to the next. Generated Python carries a copy of this file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rulecheck.machine.runtime import Items, Log, LoopWatch, Meter

LONGEST_STEP = 20_000_000


class StepTooLong(Exception):
    """A step went round its loops too often to follow. It may still end, so this is no fault."""


@dataclass
class Stepper:
    initial: Items
    entry: Callable[[list[Any], Log], int]
    offers: dict[int, Callable[[Items], list[Any]]]
    resumes: dict[int, Callable[[list[Any], Any, Log], int]]
    loops: dict[int, Callable[[list[Any], Log], int]]
    runaways: dict[int, tuple[int, int | None]]
    """For each loop, how deeply it is nested and the site of its fault."""
    meter: Meter
    watcher: Callable[[int, list[Any]], None] | None = None
    """Called at the head of each loop."""
    laps: int = 0
    """How many times loops have gone round so far: a measure of work that does not depend on the clock."""

    def is_over(self, position: Items) -> bool:
        return position[0] not in self.offers

    def options(self, position: Items) -> list[Any]:
        self.meter.reset()
        return self.offers[position[0]](position)

    def start(self, log: Log | None = None) -> Items:
        return self.run(list(self.initial), None, None, log or Log())

    def step(self, position: Items, pick: Any, log: Log | None = None) -> Items:
        return self.run(list(position), position[0], pick, log or Log())

    def run(self, slots: list[Any], pause: int | None, pick: Any, log: Log) -> Items:
        """Changes `slots` in place, so that after a fault they show how things stood."""
        self.meter.reset()
        at = self.entry(slots, log) if pause is None else self.resumes[pause](slots, pick, log)
        if at in self.loops:
            at = go_round(slots, at, log, self.loops, watch := LoopWatch(self.runaways), self.watcher)
            self.laps += watch.laps
        slots[0] = at
        return tuple(slots)


def go_round(
    slots: list[Any],
    at: int,
    log: Log,
    loops: dict[int, Callable[[list[Any], Log], int]],
    watch: LoopWatch,
    watcher: Callable[[int, list[Any]], None] | None = None,
) -> int:
    while at in loops:
        if watcher:
            watcher(at, slots)
        watch.lap(at, slots)
        if watch.laps > LONGEST_STEP:
            raise StepTooLong(f"one step went round its loops over {LONGEST_STEP:,} times")
        at = loops[at](slots, log)
    return at
