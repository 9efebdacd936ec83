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
    is_random = any(report["cards_by"] == "random" for report in reports)
    yield from _effects("Card", [report["cards"] for report in reports], titles, is_random)
    judged = {(_place(card), card["name"]) for card in reports[0]["cards"]}
    for choice in reports[0]["choices"] if len(reports) == 1 else ():
        others = [option for option in choice["options"] if (_place(choice), option["name"]) not in judged]
        yield from _effects(_place(choice), [others], titles, is_random)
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


def _effects(
    subject: str, columns: Sequence[list[Json]], titles: Sequence[str], is_random: bool
) -> Iterator[Table]:
    """How often a random bot picks something says nothing, and is left out."""
    by_name = [{row["name"]: row for row in column} for column in columns]
    listed = {name: row for column in by_name for name, row in column.items()}
    has_picks, has_places = len(columns) == 1 and not is_random, any("rule" in row for row in listed.values())
    headings = [
        subject + " (in random play)" * is_random,
        *(title or "Points of win chance" for title in titles),
    ]
    headings += ["Picked"] * has_picks + ["At"] * has_places
    rows = [
        [
            name,
            *(_effect(column[name]) if name in column else "-" for column in by_name),
            *[f"{row['picked']:.0%} of {row['offers']:,}"] * has_picks,
            *([_place(row)] if has_places else []),
        ]
        for name, row in listed.items()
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
