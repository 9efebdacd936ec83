"""Plays steps, and tests every claim and fault on the way. All searches go through here."""

from collections.abc import Callable, Container
from typing import Any

from rulecheck.budget import Budget
from rulecheck.goals import Goal, Ledger, Sighting, site_goal
from rulecheck.machine.runtime import Fault, Log
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position

Trail = tuple[int, Any, Value]
"""The picks so far: how many, the trail before the last, and the last."""
START: Trail = (0, None, None)


def picks_of(trail: Trail) -> tuple[Value, ...]:
    picks = []
    while trail[0]:
        _, trail, pick = trail
        picks.append(pick)
    return tuple(reversed(picks))


Witness = Callable[[Goal, Trail, int | None, Fault | None, Position], None]
"""Told of each goal as it happens, with its site, any fault, and the slots at that moment."""


def recorder(ledger: Ledger, method: str) -> Witness:
    def record(goal: Goal, trail: Trail, *_: object) -> None:
        if ledger.improves(goal, trail[0]):
            # Nobody reads the play that ran a block, and long ones are slow to list.
            ledger.saw(goal, Sighting(() if goal.kind == "block" else picks_of(trail), method))

    return record


class Referee:
    def __init__(self, engine: Engine, witness: Witness, budget: Budget | None = None) -> None:
        self.engine = engine
        self.budget = budget or Budget(float("inf"), float("inf"))
        self.log = Log()
        self._witness = witness
        self._stepper = engine.stepper
        self._blocks_seen: set[int] = set()
        self.step_cost = 1 + len(engine.machine.initial) / 100

    def advance(self, position: Position | None, trail: Trail) -> Position | None:
        """Make the trail's last pick, or with no position start the game. Gives None after a fault."""
        stepper, log, machine = self._stepper, self.log, self.engine.machine
        slots, laps, reached = list(position or stepper.initial), stepper.laps, None
        try:
            reached = stepper.run(slots, position[0] if position else None, trail[2], log)
        except Fault as fault:
            self._witness(site_goal(machine, fault.site, "fault"), trail, fault.site, fault, tuple(slots))
        finally:
            self.budget.spend(self.step_cost + (stepper.laps - laps) / 4)
            for site, cause, moment in log.broken:
                self._witness(site_goal(machine, site, "broken"), trail, site, cause, moment)
            log.broken.clear()
            if len(log.ran) > len(self._blocks_seen):
                for number in log.ran - self._blocks_seen:
                    self._witness(Goal("block", number=number), trail, None, None, ())
                self._blocks_seen |= log.ran
        return reached

    def inspect(self, position: Position, trail: Trail, claims: Container[str] | None = None) -> list[Value]:
        """Test the claims here, or those named. Gives the options: none at an ending or a fault."""
        is_over = self._stepper.is_over(position)
        for claim, holds in self.engine.claims:
            if (is_over or claim.kind != "finally") and (claims is None or claim.name in claims):
                try:
                    if bool(holds(position)) == (claim.kind == "possible"):
                        goal = Goal("possible" if claim.kind == "possible" else "broken", claim.name)
                        self._witness(goal, trail, claim.site, None, position)
                except Fault as fault:
                    self._witness(Goal("broken", claim.name), trail, claim.site, fault, position)
        if is_over:
            for seat in self.engine.winners(position):
                self._witness(Goal("win", number=seat), trail, None, None, position)
            return []
        try:
            options = self._stepper.options(position)
        except Fault as fault:
            goal = site_goal(self.engine.machine, fault.site, "fault")
            self._witness(goal, trail, fault.site, fault, position)
            return []
        self.budget.spend(len(options) / 50)
        return options
