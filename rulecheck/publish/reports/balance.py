"""The Balance page: what happens when bots play, for each number of players."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from math import ceil

from rulecheck.checking.results import GameReport
from rulecheck.lowering.lower import lower
from rulecheck.meaning.game import Game
from rulecheck.playtest.balance import Json, balance
from rulecheck.publish.reports.narration import ReportNarrator
from rulecheck.publish.reports.trials import MOST_STEPS, Trial
from rulecheck.publish.text.looks import Look, look_of
from rulecheck.publish.text.markup import Files

_MOST_BARS = 20
_USUAL = 0.98
_ENDINGS = {
    "shared": "Shared wins",
    "ties": "Ties",
    "losses": "All lose",
    "faults": "Faults",
    "unfinished": "Unfinished",
}


@dataclass(frozen=True)
class Row:
    """A line of a chart of shares."""

    label: str
    share: Json
    kind: str
    colour: str = ""


@dataclass(frozen=True)
class Bar:
    low: int
    high: int
    count: int

    @property
    def label(self) -> str:
        return f"{self.low:,}" if self.low == self.high else f"{self.low:,} to {self.high:,}"


def pages(game: Game, report: GameReport, trials: list[Trial]) -> Files:
    tables = []
    for trial in trials:
        figures = balance(game, trial.settings, trial.tally, trial.duel) if trial.tally else None
        vocabulary = lower(game, trial.settings).words
        seats = {f"P{s + 1}": look_of(vocabulary, "Player", s) for s in range(int(trial.settings["players"]))}
        tables.append((trial, figures, seats))
    return ReportNarrator(game, report).page(
        "balance.md",
        tables=tables,
        most_steps=MOST_STEPS,
        bars=bars,
        standing=standing,
        skill=skill,
        result_rows=result_rows,
        skill_rows=skill_rows,
        percent=percent,
        scale_for=scale_for,
    )


def percent(share: float) -> str:
    """Something that happened is never shown as 0%, nor something that once failed to as 100%."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.1%}"


def result_rows(figures: Json, seats: Mapping[str, Look]) -> list[Row]:
    """That no play broke down or ran on is worth a line. That none was tied is not."""
    rows = [
        Row(f"{look.label} wins", figures["wins"][seat], "seat", look.colour) for seat, look in seats.items()
    ]
    shown = (key for key in _ENDINGS if figures[key]["count"] or key in ("faults", "unfinished"))
    return rows + [Row(_ENDINGS[key], figures[key], key) for key in shown]


def skill_rows(search: Json) -> list[Row]:
    return [
        Row("Thinking bot", search, "search"),
        Row("Random bot", {"rate": search["random_rate"]}, "random"),
    ]


def scale_for(rows: list[Row]) -> float:
    """Where a chart's axis ends: the next fifth above the highest interval."""
    return max(1, ceil(5 * max(float(row.share.get("high") or row.share["rate"]) for row in rows))) / 5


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


def standing(figures: Json, seats: Mapping[str, Look]) -> str:
    """What the wins show of the seats, in a sentence."""
    wins = figures["wins"]
    ranked = sorted(wins, key=lambda seat: -wins[seat]["count"])
    best, last = wins[ranked[0]], wins[ranked[-1]]
    if not best["count"]:
        return "The bots never won, so these plays say nothing of which seat is best."
    if len(wins) == 1:
        return f"The bot won {percent(best['rate'])} of its plays."
    if last["count"] == best["count"] == figures["results"].get("+".join(wins)):
        return f"Every win was shared by all the seats. They won {percent(best['rate'])} of the plays."
    if best["low"] <= last["high"]:
        return "No seat stands out: all the intervals overlap."
    most, least = seats[ranked[0]].label, seats[ranked[-1]].label
    return f"{most} won most often and {least} least, and their intervals do not overlap."


def skill(search: Json) -> str:
    """What the search bot's wins show, in a sentence."""
    if search["low"] > search["random_rate"]:
        return "Thinking ahead pays: it won more often than a random bot does in its place."
    if search["high"] < search["random_rate"]:
        return "It won less often than a random bot does in its place."
    return "These plays show no clear gain from thinking ahead."
