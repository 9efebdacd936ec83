"""Decides whether plays show an edge. `level` is the risk of a false alarm that one question may take."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from fractions import Fraction
from itertools import combinations, permutations
from math import ceil, floor
from typing import Any

from rulecheck.playtest.significance import fisher_test, sign_test
from rulecheck.playtest.turn_order import Group

_LARGE_EDGE = Fraction(3, 2)
"""Plays that could not show one side winning this many times as often as another are too few."""


class Verdict(StrEnum):
    EDGE = "edge"
    NO_EDGE = "no_edge"
    TOO_FEW = "too_few"


def wins_of(groups: Counter[Group]) -> Counter[int]:
    """Shared wins count for each winner."""
    wins = Counter[int]()
    for group, count in groups.items():
        wins.update(dict.fromkeys(group, count))
    return wins


def edge_among(groups: Counter[Group], names: Sequence[object], level: float) -> dict[str, Any]:
    """Tests each pair of seats or places, on the plays that just one of the two won.

    Of the pairs that differ by more than luck, it names the one with the widest gap.
    """
    wins, together = wins_of(groups), Counter[tuple[int, int]]()
    for group, count in groups.items():
        together.update(dict.fromkeys(permutations(group, 2), count))
    pairs = list(combinations(sorted(range(len(names)), key=lambda side: -wins[side]), 2))
    alone = {(a, b): (wins[a] - together[a, b], wins[b] - together[a, b]) for a, b in pairs}
    level /= len(pairs)
    for ahead, behind in sorted(pairs, key=lambda pair: wins[pair[1]] - wins[pair[0]]):
        if sign_test(*alone[ahead, behind]) <= level:
            return _edge(names[ahead], names[behind])
    decisive = max(map(sum, alone.values()))
    fewer = ceil(decisive / (1 + _LARGE_EDGE))
    return _no_edge(could_tell=sign_test(decisive - fewer, fewer) <= level)


def search_edge(won: int, duels: int, random_rate: Fraction, plays: int, level: float) -> dict[str, Any]:
    """`random_rate` is itself only measured, in `plays` plays.

    It is a mean over several seats, and so varies less than the single count that stands for it here.
    """
    is_ahead = won > random_rate * duels
    random_wins = (ceil if is_ahead else floor)(random_rate * plays)
    if fisher_test(won, duels, random_wins, plays) <= level:
        return _edge("search", "random") if is_ahead else _edge("random", "search")
    # A bot that wins most plays cannot be beaten by half, so there the gain is in fewer losses.
    better = min(random_rate * _LARGE_EDGE, 1 - (1 - random_rate) / _LARGE_EDGE**2)
    return _no_edge(could_tell=fisher_test(floor(better * duels), duels, random_wins, plays) <= level)


def _edge(ahead: object, behind: object) -> dict[str, Any]:
    return {"verdict": Verdict.EDGE, "ahead": ahead, "behind": behind}


def _no_edge(could_tell: bool) -> dict[str, Any]:
    return {"verdict": Verdict.NO_EDGE if could_tell else Verdict.TOO_FEW, "ahead": None, "behind": None}
