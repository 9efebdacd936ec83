"""Moments of a play, and the first choices of a game."""

from collections import Counter, deque
from collections.abc import Callable, Hashable
from functools import cached_property

from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position

MOST_OPENINGS = 200
_MOST_STEPS = 5_000


class Spot:
    """A position, with a way to it. A play that has faulted has none."""

    def __init__(self, engine: Engine, earlier: "Spot | None" = None, pick: Value = None) -> None:
        self.engine, self.earlier, self.pick = engine, earlier, pick
        self.position: Position = ()
        self.weights = Counter[Value]()
        """Of the options, of which there are none once play has stopped."""
        self.fault: int | None = None
        try:
            position = engine.stepper.step(earlier.position, pick) if earlier else engine.stepper.start()
            if not engine.stepper.is_over(position):
                self.weights.update(engine.stepper.options(position))
            self.position = position
        except Fault as fault:
            self.fault = fault.site

    @cached_property
    def seat(self) -> int | None:
        return self.engine.seat(self.position) if self.weights else None

    def after(self, pick: Value) -> "Spot":
        return Spot(self.engine, self, pick)

    @property
    def history(self) -> list["Spot"]:
        """From the start, and with this one last."""
        found = [self]
        while earlier := found[-1].earlier:
            found.append(earlier)
        return found[::-1]


def first_choices(
    start: Spot, knowledge: Callable[[Spot], Hashable] = lambda spot: None
) -> tuple[list[Spot], bool]:
    """The positions that chance can lead to before anybody picks, and whether those are all of them.

    Two ways to one position are told apart if they leave the players with different `knowledge`.
    """
    found: list[Spot] = []
    seen, steps = {(start.position, knowledge(start))}, 0
    waiting = deque([start])
    while waiting and len(found) < MOST_OPENINGS:
        spot = waiting.popleft()
        if spot.seat is not None:
            found.append(spot)
            continue
        if (steps := steps + len(spot.weights)) > _MOST_STEPS:
            return found, False
        for after in map(spot.after, spot.weights):
            if after.weights and (key := (after.position, knowledge(after))) not in seen:
                seen.add(key)
                waiting.append(after)
    return found, not waiting
