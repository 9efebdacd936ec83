"""Intervals, and two-sided tests of whether a gap could be luck. Each test gives a p-value."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import erfc, exp, lgamma, log, sqrt
from typing import Any

FALSE_ALARMS = 0.03
"""The most that a whole report may risk of calling luck a finding. Its tests share this (Bonferroni)."""
Z_95 = 1.959964
"""How many standard errors a 95% interval reaches to each side."""
_NEGLIGIBLE = 1e-12
_FEWEST_FOR_A_TREND = 30


def rate(count: int, total: int) -> dict[str, Any]:
    """A share with its 95% Wilson interval."""
    if not total:
        return {"count": 0, "rate": None, "low": 0.0, "high": 1.0}
    middle = (count + Z_95**2 / 2) / (total + Z_95**2)
    margin = Z_95 * sqrt(count * (total - count) / total + Z_95**2 / 4) / (total + Z_95**2)
    low, high = (round(min(1.0, max(0.0, end)), 6) for end in (middle - margin, middle + margin))
    return {"count": count, "rate": round(count / total, 6), "low": low, "high": high}


def sign_test(one: int, other: int) -> float:
    """The exact test that two outcomes, seen this often, are equally likely."""
    total, most = one + other, max(one, other)
    first = _log_choose(total, most) - total * log(2)
    return _doubled_tail(first, range(most, total), lambda k: (total - k) / (k + 1))


def fisher_test(count: int, total: int, other_count: int, other_total: int) -> float:
    """Fisher's exact test that two independent samples have the same rate."""
    if count * other_total < other_count * total:
        count, total, other_count, other_total = other_count, other_total, count, total
    both = count + other_count
    first = _log_choose(total, count) + _log_choose(other_total, other_count)
    return _doubled_tail(
        first - _log_choose(total + other_total, both),
        range(count, min(total, both)),
        lambda k: (total - k) * (both - k) / ((k + 1) * (other_total - both + k + 1)),
    )


def trend_test(counts: Sequence[tuple[int, int]], values: Sequence[int]) -> float:
    """The Cochran-Armitage test that a rate does not follow a number. Each count comes with its total."""
    hits, total = map(sum, zip(*counts, strict=True))
    middle = sum(plays * value for (_, plays), value in zip(counts, values, strict=True)) / total
    gaps = [value - middle for value in values]
    slope = sum(count * gap for (count, _), gap in zip(counts, gaps, strict=True))
    spread = sum(plays * gap**2 for (_, plays), gap in zip(counts, gaps, strict=True))
    # The normal tail is too thin where one outcome is rare.
    if min(hits, total - hits) < _FEWEST_FOR_A_TREND:
        return 1.0
    return erfc(abs(slope) / sqrt(2 * spread * hits * (total - hits) / total**2))


def mean(counts: Counter[int]) -> float:
    return sum(value * count for value, count in counts.items()) / counts.total()


def _log_choose(total: int, count: int) -> float:
    return lgamma(total + 1) - lgamma(count + 1) - lgamma(total - count + 1)


def _doubled_tail(log_first: float, onward: range, ratio: Callable[[int], float]) -> float:
    """`ratio(k)` is the chance of `k + 1` over that of `k`."""
    term = tail = 1.0
    for k in onward:
        term *= ratio(k)
        tail += term
        if term < _NEGLIGIBLE * tail:
            break
    return min(1.0, 2 * tail * exp(log_first))
