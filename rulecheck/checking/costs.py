"""Counts what checking a configuration takes. The unit is a step of the Python engine, never the clock."""

from dataclasses import dataclass

from rulecheck.budget import Budget
from rulecheck.machine.program import Machine

HEAVY_UNIT = 40
"""How many steps take as long as one unit of the solver's budget, or of the WebAssembly engine's."""
OVERHEAD = 15_000
"""What a process and the start of the heavy engines take, which no budget counts."""


@dataclass(frozen=True)
class Cost:
    setup: float = 0
    """Of lowering the rules and making an engine."""
    total: float = 0
    quick: float | None = None
    """What it takes if the first exhaustive search settles everything, and otherwise None."""


def setup_cost(machine: Machine) -> int:
    return 50 + 20 * sum(len(block.parts) for block in machine.blocks.values()) + 4 * len(machine.initial)


class Meter:
    """Adds up what is spent from the budgets that it hands out."""

    def __init__(self) -> None:
        self.total = 0.0

    def budget(self, work: float, seconds: float, unit: int = 1) -> Budget:
        return _Metered(work, seconds, self, unit)


class _Metered(Budget):
    def __init__(self, work: float, seconds: float, meter: Meter, unit: int) -> None:
        super().__init__(work, seconds)
        self._meter, self._unit = meter, unit

    def spend(self, work: float) -> None:
        # A search gives up by spending without limit.
        self._meter.total += self._unit * max(0, min(work, self._work))
        super().spend(work)
