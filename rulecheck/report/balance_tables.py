"""The tables of a balance report that go beyond results: cards, options, roles and contests between bots."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rulecheck.playtest.balance import earnest
from rulecheck.playtest.effects import Json
from rulecheck.report.balance_findings import points, rung_name
from rulecheck.report.edges import share_text

Table = tuple[list[str], list[list[str]]]
"""Its headings and its rows."""
_MOST_ROWS = 16
"""A longer list of cards or options keeps its two ends. The JSON and the CSV have them all."""


def tables(reports: Sequence[Json], titles: Sequence[str]) -> Iterator[Table]:
    yield from _effects("Card", [report["cards"] for report in reports], titles)
    places = {_place(choice): None for report in reports for choice in report["choices"]}
    judged = {(_place(card), card["name"]) for report in reports for card in report["cards"]}
    for place in places if len(reports) == 1 else ():
        (options,) = (choice["options"] for choice in reports[0]["choices"] if _place(choice) == place)
        if any((place, option["name"]) not in judged for option in options):
            yield from _effects(place, [options], titles)
    roles = [(earnest(report) or report)["roles"] for report in reports]
    for role in dict.fromkeys(name for own in roles for name in own):
        shares = [own.get(role, {}) for own in roles]
        names = dict.fromkeys(name for own in shares for name in own)
        rows = [[name, *(share_text(own[name]) if name in own else "-" for own in shares)] for name in names]
        yield [f"By {role}", *(title or "Wins" for title in titles)], rows
    for report, title in zip(reports, titles, strict=True):
        if report["ladder"]:
            rows = [[rung_name(r["rounds"]), rung_name(r["against"]), *_contest(r)] for r in report["ladder"]]
            yield [title or "Search bot", "Against", "Plays", "It wins", "A rival wins"], rows
        if report["tournament"]:
            yield _crosstable(report["tournament"], title, len(report["wins"]))


def _place(row: Json) -> str:
    return f"{row['rule']}, {Path(row['file']).name}:{row['line']}" + (
        f" ({row['pick']})" if row["pick"] else ""
    )


def _effects(heading: str, columns: Sequence[list[Json]], titles: Sequence[str]) -> Iterator[Table]:
    by_name = [{row["name"]: row for row in column} for column in columns]
    names = list(dict.fromkeys(name for column in by_name for name in column))
    rows = [
        [name, *(_effect(column[name]) if name in column else "-" for column in by_name)] for name in names
    ]
    headings = [heading, *(title or "Points of win chance" for title in titles)]
    if len(columns) == 1:
        headings += ["Picked", *["At"] * (heading == "Card")]
        for row, figures in zip(rows, columns[0], strict=True):
            row += [
                f"{figures['picked']:.0%} of {figures['offers']:,}",
                *([_place(figures)] if heading == "Card" else []),
            ]
    if len(rows) > _MOST_ROWS + 1:
        gap = [f"and {len(rows) - _MOST_ROWS:,} more", *[""] * (len(headings) - 1)]
        rows = [*rows[: _MOST_ROWS // 2], gap, *rows[-_MOST_ROWS // 2 :]]
    yield from [(headings, rows)] * bool(rows)


def _effect(row: Json) -> str:
    return f"{points(row['effect'])} ({points(row['low'])} to {points(row['high'])})"


def _contest(row: Json) -> list[str]:
    return [f"{row['plays']:,}", share_text(row["wins"]), share_text(row["rival_wins"])]


def wins_against(tournament: Json, players: int) -> dict[tuple[str, str], Json]:
    """The share of plays that one bot won, with the other in the rest of the seats."""
    found = {(row["bot"], row["against"]): row["wins"] for row in tournament["matches"]}
    turned = {(row["against"], row["bot"]): row["rival_wins"] for row in tournament["matches"]}
    return found | turned if players == 2 else found


def _crosstable(tournament: Json, title: str, players: int) -> Table:
    names, shares = tournament["bots"], wins_against(tournament, players)
    rows = [
        [one, *(share_text(shares[one, other]) if one != other else "" for other in names)] for one in names
    ]
    return [f"{title}{title and ': '}Wins against", *names], rows
