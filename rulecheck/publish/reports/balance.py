"""The Balance page: what happens when bots play, for each number of players."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from math import ceil

from rulecheck.checking.results import GameReport
from rulecheck.lowering.lower import lower
from rulecheck.meaning.game import Game
from rulecheck.playtest.balance import Played, balance
from rulecheck.playtest.edges import Verdict
from rulecheck.playtest.effects import Json
from rulecheck.playtest.matches import Bot
from rulecheck.publish.reports.narration import ReportNarrator
from rulecheck.publish.reports.trials import MOST_STEPS, Trial
from rulecheck.publish.text.looks import Look, look_of
from rulecheck.publish.text.markup import Files
from rulecheck.report import edges

_MOST_BARS = 20
_USUAL = 0.98
_IN_BRIEF = {Verdict.EDGE: "Yes", Verdict.NO_EDGE: "No sign of it", Verdict.TOO_FEW: "Too few plays"}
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
        bots = (Bot(),) * int(trial.settings["players"])
        figures = (
            balance(game, Played(trial.settings, bots, 0, trial.tally, duel=trial.duel), len(trials))
            if trial.tally
            else None
        )
        vocabulary = lower(game, trial.settings).words
        seats = {f"P{s + 1}": look_of(vocabulary, "Player", s) for s in range(int(trial.settings["players"]))}
        tables.append((trial, figures, seats))
    return ReportNarrator(game, report).page(
        "balance.md",
        tables=tables,
        most_steps=MOST_STEPS,
        bars=bars,
        standing=standing,
        skill=edges.skill,
        unbegun=edges.unbegun,
        by_asking=edges.BY_ASKING,
        order_in_brief=order_in_brief,
        order_rows=order_rows,
        result_rows=result_rows,
        team_rows=team_rows,
        skill_rows=skill_rows,
        percent=edges.percent,
        scale_for=scale_for,
    )


def order_rows(figures: Json) -> list[Row]:
    shares = enumerate(figures["wins_by_order"])
    return [Row(f"{edges.ordinal(place)} player wins", share, "place") for place, share in shares]


def result_rows(figures: Json, seats: Mapping[str, Look]) -> list[Row]:
    """That no play broke down or ran on is worth a line. That none was tied is not."""
    rows = [
        Row(f"{look.label} wins", figures["wins"][seat], "seat", look.colour) for seat, look in seats.items()
    ]
    shown = (key for key in _ENDINGS if figures[key]["count"] or key in ("faults", "unfinished"))
    is_by_team = "wins_by_team" in figures
    return rows + [
        Row(_ENDINGS[key], figures[key], key) for key in shown if key != "shared" or not is_by_team
    ]


def team_rows(figures: Json) -> list[Row]:
    shares = figures.get("wins_by_team", {}).items()
    return [Row(edges.team_wins(team), share, "place") for team, share in shares]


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
    return " ".join(edges.standing(figures, {seat: look.label for seat, look in seats.items()}))


def order_in_brief(figures: Json) -> str:
    """Whether the turn order matters, for a cell of the table that sums the page up."""
    edge = figures["edges"]["order"]
    if edge and edge["verdict"] == Verdict.EDGE and "wins_by_team" in figures:
        return "It or the teams do"
    return _IN_BRIEF[edge["verdict"]] if edge else "-"
