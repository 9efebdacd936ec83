"""How much work and memory solving may take."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from rulecheck.budget import Budget

Stop = Literal["interrupted", "extra", "memory", "work", "fault", "team_secrets"]
"""Why a figure is not exact, with the reasons that hide others first."""

DEFAULT_MEGABYTES, MOST_MEGABYTES = 2_000, 3_900
_WORK = 4e11
"""In WebAssembly instructions, or their rough equal in Python."""
_SECONDS, _FEWEST_SECONDS = 200, 20


@dataclass(frozen=True)
class Limits:
    effort: float = 1
    memory: int = DEFAULT_MEGABYTES << 20
    progress: Callable[[int], None] = field(default=lambda positions: None)
    """It is told now and then how many positions have been found."""

    @property
    def seconds(self) -> float:
        """A net for what cannot be counted."""
        return max(_FEWEST_SECONDS, _SECONDS * self.effort)

    def budget(self) -> Budget:
        return Budget(_WORK * self.effort, self.seconds)
