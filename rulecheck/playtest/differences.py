"""Says whom a setting helps, from the reports of its values."""

from collections.abc import Sequence
from itertools import combinations

from rulecheck.playtest.balance import earnest
from rulecheck.playtest.effects import Json
from rulecheck.playtest.significance import fisher_test, trend_test

_FALSE_ALARMS = 0.02


def differences(reports: Sequence[Json], setting: str) -> list[Json] | None:
    """For each place in the turn order and each team, the two columns that differ most, beyond luck.

    None if bots that try to win have not played them all, or the numbers of players differ.
    """
    columns = [figures for figures in map(earnest, reports) if figures and figures["plays"]]
    if len(columns) < max(2, len(reports)) or len({len(column["wins"]) for column in columns}) > 1:
        return None
    shares = [{**dict(enumerate(c["wins_by_order"])), **c.get("wins_by_team", {})} for c in columns]
    sides = [side for side in shares[0] if all(side in own for own in shares)]
    values, found = [report["config"][setting] for report in reports], list[Json]()
    for side in sides:
        counts = [(own[side]["count"], column["plays"]) for own, column in zip(shares, columns, strict=True)]
        if pair := _furthest_apart(counts, values, _FALSE_ALARMS / len(sides)):
            better, worse = sorted(pair, key=lambda column: -shares[column][side]["rate"])
            rates = [shares[column][side]["rate"] for column in (better, worse)]
            whose = "place" if isinstance(side, int) else "team"
            found.append({whose: side, "better": better, "worse": worse, "rates": rates})
    return found


def _furthest_apart(
    counts: list[tuple[int, int]], values: list[object], level: float
) -> tuple[int, int] | None:
    """A steady climb through several numbers can be clear when no two of them are."""
    rates, pairs = [count / plays for count, plays in counts], list(combinations(range(len(counts)), 2))
    numbers = [value for value in values if isinstance(value, int)]
    has_scale = len(numbers) == len(values) > 2
    level /= 1 + has_scale
    clear = [(a, b) for a, b in pairs if fisher_test(*counts[a], *counts[b]) <= level / len(pairs)]
    if has_scale and trend_test(counts, numbers) <= level:
        clear.append((numbers.index(min(numbers)), numbers.index(max(numbers))))
    return max(clear, key=lambda pair: abs(rates[pair[0]] - rates[pair[1]]), default=None)
