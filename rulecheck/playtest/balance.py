"""Turns the counts of a simulation into the figures of a balance report."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate
from math import sqrt
from typing import Any

from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Machine, Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest.edges import edge_among, search_edge, wins_of
from rulecheck.playtest.significance import FALSE_ALARMS, mean
from rulecheck.playtest.simulation import Tally, winners
from rulecheck.playtest.teams import wins_by_team
from rulecheck.playtest.turn_order import Group
from rulecheck.wasm.layout import has_turns

Json = dict[str, Any]
Z_95 = 1.959964
"""How many standard errors a 95% interval reaches to each side."""
_QUESTIONS = ("order", "seats", "search")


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
        "mean": round(mean(counts), 4),
        "median": next(value for value, seen in running if 2 * seen >= total),
        "least": values[0],
        "most": values[-1],
        "counts": {str(value): counts[value] for value in values},
    }


def balance(game: Game, settings: Settings, tally: Tally, duel: Tally | None, tables: int = 1) -> Json:
    """`duel` is of plays in which one search bot sat among even-handed ones.

    `tables` is how many of these the reader is shown together. Each is one more chance of a false alarm.
    """
    plays, seats = tally.results.total(), range(int(settings["players"]))
    by_place, by_seat = tally.orders.winning_places(len(seats)), Counter[Group]()
    for result, count in tally.results.items():
        by_seat[winners(result)] += count
    wins, place_wins, labels = wins_of(by_seat), wins_of(by_place), [f"P{seat + 1}" for seat in seats]
    level, edges, search = FALSE_ALARMS / tables / len(_QUESTIONS), dict.fromkeys(_QUESTIONS), None
    # Among unlike bots, a gap could be the bots' doing.
    are_alike = len({seat for seat, _ in tally.searchers}) in (0, len(seats))
    if are_alike and any(0 < len(group) < len(seats) for group in by_seat):
        edges |= {"order": edge_among(by_place, seats, level), "seats": edge_among(by_seat, labels, level)}
    if duel and duel.searchers and plays:
        search, edges["search"] = _advantage(wins, plays, duel, level)
    scores = [Counter({score: n for (s, score), n in tally.scores.items() if s == seat}) for seat in seats]
    machine = lower(game, settings)
    by_team = {team: rate(won, plays) for team, won in wins_by_team(machine, tally.teams, 0).items()}
    return {
        "config": settings,
        "plays": plays,
        "results": dict(sorted(tally.results.items())),
        "seconds": round(tally.seconds, 6),
        "order_by": "turn" if has_turns(machine) else "asking",
        "order_is_seating": tally.orders.is_seating,
        "wins_by_order": [rate(place_wins[place], plays) for place in seats],
        "wins": {labels[seat]: rate(wins[seat], plays) for seat in seats},
        **({"wins_by_team": by_team} if game.team else {}),
        "shared": rate(sum(count for result, count in tally.results.items() if "+" in result), plays),
        "ties": rate(tally.results["tie"], plays),
        "losses": rate(tally.results["lose"], plays),
        "faults": rate(
            sum(count for result, count in tally.results.items() if result.startswith("!")), plays
        ),
        "unfinished": rate(tally.results["unfinished"], plays),
        "unbegun": rate(tally.orders.unbegun.total(), plays),
        "turns": distribution(tally.turns),
        "length": distribution(tally.lengths),
        "options": distribution(tally.widths),
        "score_spread": distribution(tally.spreads),
        "scores": {labels[seat]: distribution(scores[seat]) for seat in seats} if tally.scores else None,
        "uses": list(_uses(game, machine, tally)),
        "search": search,
        "edges": edges,
    }


def _uses(game: Game, machine: Machine, tally: Tally) -> Iterator[Json]:
    blocks, names = list(game.blocks.items()), game.procedures
    for number in sorted(machine.marks):
        (block, rule), count = blocks[number], tally.uses[number]
        span = block.span
        yield {
            "rule": names[rule],
            "whole": block is rule.body,
            "file": span.source.path,
            "line": span.line,
            "text": span.source.line(span.line).strip(),
            "count": count,
            "per_play": round(count / max(1, tally.results.total()), 6),
        }


def _advantage(wins: Counter[int], plays: int, duel: Tally, level: float) -> tuple[Json, Json]:
    """The search bot's win rate beside what the even-handed bot wins from the same seats, and the verdict."""
    duels = duel.searchers.total()
    expected = Fraction(sum(count * wins[seat] for (seat, _), count in duel.searchers.items()), duels * plays)
    won = sum(count for (_, has_won), count in duel.searchers.items() if has_won)
    figures = {"plays": duels, **rate(won, duels), "random_rate": round(float(expected), 6)}
    return figures, search_edge(won, duels, expected, plays, level)
