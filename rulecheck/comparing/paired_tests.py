"""Says how far a figure moved between paired blocks of plays, and whether luck could explain that."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, hypot, sqrt

from rulecheck.checking.results import Json
from rulecheck.playtest.significance import Z_95

Ratio = tuple[float, int]
"""A block's total, and how many plays or offers it is a total of."""


@dataclass(frozen=True)
class Figure:
    """A share or a mean, block by block, in each version."""

    old: Sequence[Ratio]
    new: Sequence[Ratio]
    reach: float = 1
    """How far apart the values of two single plays can be, as far as is known."""
    is_share: bool = True

    @property
    def is_known(self) -> bool:
        return all(any(count for _, count in side) for side in (self.old, self.new))

    def shift(self, level: float) -> Json:
        """`level` is the risk of a false alarm that this figure may take."""
        old, new, margin = _mean(self.old), _mean(self.new), self._margin()
        low, high = new - old - margin, new - old + margin
        low, high = (max(-1, low), min(1, high)) if self.is_share else (low, high)
        figures = {"old": old, "new": new, "change": new - old, "low": low, "high": high}
        return {name: round(figure, 6) for name, figure in figures.items()} | {"noise": self._luck() > level}

    def _luck(self) -> float:
        """Hoeffding's bound on the chance of so large a sum, if each block's gap were as likely reversed.

        Versions with the same mean can have many small gaps one way and a rare large gap the other, as when
        a die's faces are renumbered. So a mean is allowed one such gap that has not come up.
        """
        both = _mean([*self.old, *self.new])
        gaps = [b - a - both * (n - m) for (a, m), (b, n) in zip(self.old, self.new, strict=True)]
        squares = sum(gap**2 for gap in gaps) + (0 if self.is_share else self.reach**2)
        return 2 * exp(-(sum(gaps) ** 2) / (2 * squares)) if squares else 1

    def _margin(self) -> float:
        """Of a 95% interval. Its second part keeps it open when a few plays happen to agree."""
        errors = [b - a for a, b in zip(_errors(self.old), _errors(self.new), strict=True)]
        freedom = max(1, sum(bool(m or n) for (_, m), (_, n) in zip(self.old, self.new, strict=True)) - 1)
        student = Z_95 * (1 + (Z_95**2 + 1) / (4 * freedom))
        fewest = min(sum(count for _, count in side) for side in (self.old, self.new))
        spread = sqrt(sum(error**2 for error in errors) * (freedom + 1) / freedom)
        return hypot(student * spread, Z_95**2 * self.reach / fewest)


def _mean(blocks: Sequence[Ratio]) -> float:
    return sum(total for total, _ in blocks) / sum(count for _, count in blocks)


def _errors(blocks: Sequence[Ratio]) -> list[float]:
    """What each block adds to the error of the mean."""
    mean, whole = _mean(blocks), sum(count for _, count in blocks)
    return [(total - mean * count) / whole for total, count in blocks]
