"""The shapes of the Balance page's charts: shares, effects either side of zero, and histograms."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import ceil
from statistics import median

from rulecheck.playtest.effects import Json

_MOST_BARS = 20
_USUAL = 0.98
_EFFECT_SCALES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1)
_AT_EACH_END = 8
_WIDEST = 0.3


@dataclass(frozen=True)
class Row:
    """A line of a chart of shares."""

    label: str
    share: Json
    kind: str = "place"
    colour: str = ""


@dataclass(frozen=True)
class Bar:
    low: int
    high: int
    count: int

    @property
    def label(self) -> str:
        return f"{self.low:,}" if self.low == self.high else f"{self.low:,} to {self.high:,}"


def scale_for(rows: list[Row]) -> float:
    """Where a chart's axis ends: the next fifth above the highest interval."""
    return max(1, ceil(5 * max(float(row.share.get("high") or row.share["rate"]) for row in rows))) / 5


def effect_scale(rows: Sequence[Json]) -> float:
    """How far the axis reaches to each side. The interval of a rare option may run off it."""
    usual = 2 * median(row["high"] - row["low"] for row in rows)
    ends = [abs(row[end]) for row in rows if row["high"] - row["low"] <= usual for end in ("low", "high")]
    reach = max(*ends, *(abs(row["effect"]) for row in rows))
    return next(scale for scale in _EFFECT_SCALES if scale >= reach)


def stretch(one: float, other: float, scale: float) -> str:
    """The style that lays something between two points of an axis that has zero in its middle."""
    left, right = (50 + 50 * max(-1, min(1, end / scale)) for end in sorted((one, other)))
    return f"left: {left:.2f}%; width: {right - left:.2f}%"


def is_telling(rows: Sequence[Json]) -> bool:
    """Whether there were plays enough for a chart of these effects to show anything."""
    return any(row["verdict"] != "unclear" or row["high"] - row["low"] <= _WIDEST for row in rows)


def notable(rows: Sequence[Json]) -> list[Json]:
    """Of a long list, the strongest and those that are clearly the weakest."""
    if len(rows) <= 2 * _AT_EACH_END:
        return list(rows)
    weak = [row for row in rows[_AT_EACH_END:] if row["verdict"] == "worse"]
    return [*rows[:_AT_EACH_END], *weak[-_AT_EACH_END:]]


def bars(spread: Json) -> list[Bar]:
    """If a few stray values would squeeze the rest into one corner, they share the last bar."""
    least, top = spread["least"], spread["most"]
    ordered = sorted((int(value), count) for value, count in spread["counts"].items())
    totals = list(accumulate(count for _, count in ordered))
    usual = ordered[bisect_left(totals, _USUAL * totals[-1])][0]
    most = usual if top - least > max(_MOST_BARS, 3 * (usual - least)) else top
    widths = (digit * 10**power for power in range(30) for digit in (1, 2, 5))
    width = next(width for width in widths if most // width - least // width < _MOST_BARS)
    counts = dict.fromkeys(range(least // width, most // width + 1), 0)
    for value, count in ordered:
        if value <= most:
            counts[value // width] += count
    found = [Bar(max(least, at * width), min(most, (at + 1) * width - 1), n) for at, n in counts.items()]
    return found + [Bar(most + 1, top, totals[-1] - sum(counts.values()))] * (most < top)
