"""Shows a balance report as tables and histograms, or as CSV. Several configurations stand side by side."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console

from rulecheck.playtest.bots import BOTS
from rulecheck.playtest.effects import Json
from rulecheck.report import edges
from rulecheck.report.balance_findings import findings, measured, of_differences
from rulecheck.report.balance_tables import tables
from rulecheck.report.edges import share_text
from rulecheck.report.printing import say, show_table

ENDINGS = {
    "shared": "Shared wins",
    "ties": "Ties",
    "losses": "All lose",
    "faults": "Faults",
    "unfinished": "Unfinished",
}
_SPREADS = {
    "turns": "Turns in a play",
    "length": "Steps in a play",
    "options": "Options in a choice",
    "score_spread": "Top score less bottom score",
}
_MOST_BARS = 12
_LONGEST_BAR, _LONGEST_LINE = 40, 44


def _middle(found: Json | None) -> str:
    return f"{found['mean']:,.1f} ({found['least']:,} to {found['most']:,})" if found else "-"


def show_balance(
    console: Console, reports: Sequence[Json], titles: Sequence[str], differences: list[Json] | None
) -> None:
    for sentence in of_differences(differences, titles, len(reports[0]["wins"])):
        say(console, sentence, "bold")
    _show_findings(console, reports, titles)
    if any(report["skilled"] for report in reports):
        columns = [(r["skilled"], title) for r, title in zip(reports, titles, strict=True) if r["skilled"]]
        _show_figures(console, "Search bots", *zip(*columns, strict=True))
    kinds = set(reports[0]["bots"].values())
    seating = ", ".join(f"{seat} {kind}" for seat, kind in reports[0]["bots"].items())
    _show_figures(
        console,
        seating
        if len(kinds) > 1
        else f"{min(kinds).capitalize() if kinds <= set(BOTS) else min(kinds)} bots",
        reports,
        titles,
    )
    say(
        console,
        "Shares and measures come with 95% intervals; other figures are means, with the least and the most.",
        "dim",
    )
    for headings, rows in tables(reports, titles):
        console.print()
        show_table(console, headings, rows)
    for key, words in _SPREADS.items() if len(reports) == 1 else ():
        if (spread := (reports[0]["skilled"] or reports[0])[key]) and len(spread["counts"]) > 1:
            console.print()
            show_table(
                console,
                [words + " (search bots)" * bool(reports[0]["skilled"]), "", ""],
                list(_bars(spread, console.options.ascii_only)),
            )
    console.print()
    show_table(
        console,
        [
            "Rule or branch" + " (random bots)" * any(r["skilled"] for r in reports),
            "Line",
            *(title or "Times a play" for title in titles),
        ],
        _uses(reports),
    )


def _show_figures(console: Console, heading: str, reports: Sequence[Json], titles: Sequence[str]) -> None:
    seats = max((report["wins"] for report in reports), key=len)
    rows = [["Plays", *(f"{report['plays']:,}" for report in reports)]]
    by_team = [report.get("wins_by_team", {}) for report in reports]
    for team in dict.fromkeys(team for shares in by_team for team in shares):
        rows.append(
            [edges.team_wins(team), *(share_text(own[team]) if team in own else "-" for own in by_team)]
        )
    for place in range(len(seats)) if len(seats) > 1 else ():
        shares = (share_text(r["wins_by_order"][place]) if place < len(r["wins"]) else "-" for r in reports)
        rows.append([f"{edges.ordinal(place)} player wins", *shares])
    rows += [
        [f"{seat} wins", *(share_text(r["wins"][seat]) if seat in r["wins"] else "-" for r in reports)]
        for seat in seats
    ]
    for key, words in ENDINGS.items():
        # A team's win is no shared win to its players.
        if key == "shared" and any(by_team):
            continue
        if key in ("ties", "unfinished") or any(report[key]["count"] for report in reports):
            rows.append([words, *(share_text(report[key]) for report in reports)])
    rows += [
        [words, *(_middle(r[key]) for r in reports)]
        for key, words in _SPREADS.items()
        if any(r[key] for r in reports)
    ]
    for seat in seats if any(report["scores"] for report in reports) else ():
        rows.append([f"{seat}'s score", *(_middle((report["scores"] or {}).get(seat)) for report in reports)])
    if any(report["search"] for report in reports):
        duels = [report["search"] for report in reports]
        rows.append(["Search bot wins", *(f"{share_text(d)} of {d['plays']:,}" if d else "-" for d in duels)])
        if any(d and d["unfinished"]["count"] for d in duels):
            rows.append(["Its plays cut off", *(share_text(d["unfinished"]) if d else "-" for d in duels)])
        rows.append(["Random bot in its seats", *(f"{d['random_rate']:.1%}" if d else "-" for d in duels)])
    for name in dict.fromkeys(name for report in reports for name in report["measures"]):
        rows.append([name, *(measured(report["measures"][name]) for report in reports)])
    if any(leads := [report["leads"] for report in reports]):
        rows.append(["Changes of lead", *(_middle(own and own["changes"]) for own in leads)])
        rows.append(["Comebacks", *(share_text(own["comebacks"]) if own else "-" for own in leads)])
    console.print()
    show_table(console, [heading, *titles], rows)


def _show_findings(console: Console, reports: Sequence[Json], titles: Sequence[str]) -> None:
    played = [(report, title) for report, title in zip(reports, titles, strict=True) if report["plays"]]
    for report, title in played:
        sentences = findings(report, {seat: seat for seat in report["wins"]})
        for line in [f"{title}: {' '.join(sentences)}"] if title else sentences:
            say(console, line)
        results = Counter[str](report["results"]) + Counter[str]((report["skilled"] or {}).get("results"))
        if faults := [f"{result[1:]} in {count:,}" for result, count in results.items() if result[0] == "!"]:
            say(
                console,
                f"Faults{title and ', ' + title}: {', '.join(faults)}. `rulecheck check` shows how.",
                "red",
            )
    asking = [title for report, title in played if report["order_by"] == "asking" and len(report["wins"]) > 1]
    if asking:
        where = "" if len(asking) == len(played) else f"{', '.join(asking)}: "
        say(console, f"{where}{edges.BY_ASKING} To mark a rule, write `as turn` before its colon.", "dim")


def _bars(found: Json, is_plain: bool) -> Iterator[list[str]]:
    step = (found["most"] - found["least"]) // _MOST_BARS + 1
    bins = dict.fromkeys(range(found["least"], found["most"] + 1, step), 0)
    for value, count in found["counts"].items():
        bins[int(value) - (int(value) - found["least"]) % step] += count
    for start, count in bins.items():
        bar = ("#" if is_plain else "█") * round(_LONGEST_BAR * count / max(bins.values()))
        yield [
            f"{start}..{start + step - 1}" if step > 1 else str(start),
            f"{count / sum(bins.values()):6.1%}",
            bar,
        ]


def _shortened(line: str) -> str:
    """The end of a line is kept, since the block of a choice is that of its `else`."""
    return (
        line
        if len(line) <= _LONGEST_LINE
        else f"{line[: _LONGEST_LINE // 2]}...{line[3 - _LONGEST_LINE // 2 :]}"
    )


def _uses(reports: Sequence[Json]) -> list[list[str]]:
    rows: dict[tuple[str, int], list[str]] = {}
    for place, report in enumerate(reports):
        for use in report["uses"]:
            name = use["rule"] if use["whole"] else f"  {_shortened(use['text'])}"
            blank = [name, f"{Path(use['file']).name}:{use['line']}", *["-"] * len(reports)]
            times = (
                f"{use['per_play']:,.2f}"
                if use["per_play"] >= 0.01
                else "rarely"
                if use["count"]
                else "never"
            )
            rows.setdefault((use["file"], use["line"]), blank)[2 + place] = times
    return [rows[key] for key in sorted(rows)]


def balance_csv(reports: Sequence[Json], titles: Sequence[str]) -> str:
    """One figure to a row, which suits a pivot table."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["configuration", "measure", "name", "count", "value", "low", "high"])
    for report, title in zip(reports, titles, strict=True):
        rows = [*_figures(report), *_effects(report)]
        rows += (
            [f"skilled {key}", *rest]
            for key, *rest in (_figures(report["skilled"]) if report["skilled"] else ())
        )
        writer.writerows([_inert(cell) for cell in (title, *row, "", "", "")[:7]] for row in rows)
    return text.getvalue()


def _figures(report: Json) -> Iterator[list[Any]]:
    yield ["plays", "", report["plays"]]
    yield from (["result", result, count] for result, count in report["results"].items())
    shares = [("wins", seat, share) for seat, share in report["wins"].items()]
    shares += [
        ("wins_by_order", edges.ordinal(at), share) for at, share in enumerate(report["wins_by_order"])
    ]
    shares += [("wins_by_team", team, share) for team, share in report.get("wins_by_team", {}).items()]
    shares += [(key, "", report[key]) for key in (*ENDINGS, "search") if report[key]]
    shares += [
        (f"wins by {role}", name, s) for role, own in report["roles"].items() for name, s in own.items()
    ]
    shares += [("comebacks", "", report["leads"]["comebacks"])] if report["leads"] else []
    for name, own in report["measures"].items():
        yield ["measure", name, own["plays"], own["value"], own["low"], own["high"]]
    yield from ([key, name, s["count"], s["rate"], s["low"], s["high"]] for key, name, s in shares)
    spreads = {key: report[key] for key in _SPREADS} | {
        f"score {s}": d for s, d in (report["scores"] or {}).items()
    }
    for key, found in spreads.items():
        yield from ([key, int(value), count] for value, count in (found["counts"].items() if found else ()))
    for use in report["uses"]:
        yield [
            "uses",
            f"{use['rule']}, {Path(use['file']).name}:{use['line']}",
            use["count"],
            use["per_play"],
        ]


def _effects(report: Json) -> Iterator[list[Any]]:
    groups = [("card", report["cards"])]
    groups += ((f"{c['rule']}, {Path(c['file']).name}:{c['line']}", c["options"]) for c in report["choices"])
    for key, rows in groups:
        yield from ([key, row["name"], row["offers"], row["effect"], row["low"], row["high"]] for row in rows)
    contests = [("ladder", f"{row['rounds']} against {row['against']}", row) for row in report["ladder"]]
    matches = (report["tournament"] or {}).get("matches", ())
    contests += (("tournament", f"{row['bot']} against {row['against']}", row) for row in matches)
    yield from (
        [key, name, *(row["wins"][part] for part in ("count", "rate", "low", "high"))]
        for key, name, row in contests
    )


def _inert(cell: Any) -> Any:
    """A spreadsheet must not take text for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
