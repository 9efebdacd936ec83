"""Turns the counts of a simulation into the figures of a balance report."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from math import sqrt
from typing import Any

from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest.simulation import Tally

Json = dict[str, Any]
Z_95 = 1.959964
"""How many standard errors a 95% interval reaches to each side."""


def rate(count: int, total: int) -> Json:
    """A share with its 95% Wilson interval."""
    if not total:
        return {"count": 0, "rate": None, "low": 0.0, "high": 1.0}
    middle = (count + Z_95**2 / 2) / (total + Z_95**2)
    margin = Z_95 * sqrt(count * (total - count) / total + Z_95**2 / 4) / (total + Z_95**2)
    low, high = (round(min(1.0, max(0.0, end)), 6) for end in (middle - margin, middle + margin))
    return {"count": count, "rate": round(count / total, 6), "low": low, "high": high}


def distribution(counts: Counter[int]) -> Json | None:
    if not (total := counts.total()):
        return None
    values = sorted(counts)
    running = zip(values, accumulate(counts[value] for value in values), strict=True)
    return {
        "mean": round(sum(value * count for value, count in counts.items()) / total, 4),
        "median": next(value for value, seen in running if 2 * seen >= total),
        "least": values[0],
        "most": values[-1],
        "counts": {str(value): counts[value] for value in values},
    }


def wins(tally: Tally, seat: int) -> int:
    """Shared wins count for each winner."""
    return sum(count for result, count in tally.results.items() if f"P{seat + 1}" in result.split("+"))


def balance(game: Game, settings: Settings, tally: Tally, duel: Tally | None) -> Json:
    """`duel` is of plays in which one search bot sat among even-handed ones."""
    plays, seats = tally.results.total(), range(int(settings["players"]))
    scores = [Counter({score: n for (s, score), n in tally.scores.items() if s == seat}) for seat in seats]
    return {
        "config": settings,
        "plays": plays,
        "results": dict(sorted(tally.results.items())),
        "seconds": round(tally.seconds, 6),
        "wins": {f"P{seat + 1}": rate(wins(tally, seat), plays) for seat in seats},
        "shared": rate(sum(count for result, count in tally.results.items() if "+" in result), plays),
        "ties": rate(tally.results["tie"], plays),
        "losses": rate(tally.results["lose"], plays),
        "faults": rate(
            sum(count for result, count in tally.results.items() if result.startswith("!")), plays
        ),
        "unfinished": rate(tally.results["unfinished"], plays),
        "length": distribution(tally.lengths),
        "options": distribution(tally.widths),
        "score_spread": distribution(tally.spreads),
        "scores": {f"P{seat + 1}": distribution(scores[seat]) for seat in seats} if tally.scores else None,
        "uses": list(_uses(game, settings, tally)),
        "search": _advantage(tally, duel) if duel and duel.searchers and plays else None,
    }


def _uses(game: Game, settings: Settings, tally: Tally) -> Iterator[Json]:
    blocks = list(game.blocks.items())
    for number in sorted(lower(game, settings).marks):
        (block, rule), count = blocks[number], tally.uses[number]
        span = block.span
        yield {
            "rule": rule.name.word,
            "whole": block is rule.body,
            "file": span.source.path,
            "line": span.line,
            "text": span.source.line(span.line).strip(),
            "count": count,
            "per_play": round(count / max(1, tally.results.total()), 6),
        }


def _advantage(tally: Tally, duel: Tally) -> Json:
    """The search bot's win rate, beside what the even-handed bot wins from the same seats."""
    plays = duel.searchers.total()
    expected = sum(count * wins(tally, seat) for (seat, _), count in duel.searchers.items())
    won = sum(count for (_, has_won), count in duel.searchers.items() if has_won)
    return {
        "plays": plays,
        **rate(won, plays),
        "random_rate": round(expected / plays / tally.results.total(), 6),
    }
