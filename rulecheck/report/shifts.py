"""Prints what moved when bots played both versions: wins, lengths, measures and cards."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from rulecheck.checking.results import Json
from rulecheck.comparing.results import Shifts
from rulecheck.diagnostics import counted, listing
from rulecheck.report.balance import ENDINGS
from rulecheck.report.balance_findings import NO_EARNEST, rung_name
from rulecheck.report.edges import BY_ASKING, ordinal, percent, team_wins
from rulecheck.report.printing import say, show_table

_MORE_PLAYS = "For more plays between search bots, raise `--effort`, or give their number with `--skill`."
_MOST_CARDS = 12
Row = list[str | Text]


def show_shifts(out: Console, found: Shifts, labels: Sequence[str], settings: str) -> None:
    shift, skilled = found.shift, found.shift["skilled"]
    out.print()
    say(out, f"Win rates and length ({settings})", "bold")
    for sentence in (*_of_fairness(shift, labels), *_of_cards(found), *_of_measures(found)):
        say(out, sentence, indent=2)
    tables = {}
    if skilled:
        tables[f"{counted(skilled['plays']['new'], 'search-bot play')} of each"] = _results(skilled)
    if moved := [card for card in found.cards if card["moved"]][:_MOST_CARDS]:
        tables["Cards that moved"] = [row for card in moved for row in _card(card)]
    if found.measures:
        tables["Measures"] = [
            _share(row["name"], row) if row["kind"] == "share" else _row(row["name"], row, digits=2)
            for row in found.measures
        ]
    tables[f"{counted(shift['plays']['new'], 'random play')} of each"] = _results(shift)
    for heading, rows in tables.items():
        out.print()
        show_table(out, [heading, *labels, "Shift", "95% interval", ""], rows)
    if len(shift["wins"]) > 1 and shift["wins_by_order"] is None:
        say(out, "Only one version has turns, so the turn orders are not compared.", "dim")
    elif len(shift["wins"]) > 1 and not shift["turns"]:
        say(out, BY_ASKING, "dim")
    if moved:
        say(out, "Picks are counted at every choice that had another option.", "dim")
    if any(row[-1] for rows in tables.values() for row in rows):
        say(out, "`within noise`: too small to tell from luck in this many plays and rows.", "dim")


def _of_fairness(shift: Json, labels: Sequence[str]) -> Iterator[str]:
    if not shift["fairness"]:
        yield from (NO_EARNEST, _MORE_PLAYS)
        return
    results = shift["skilled"] or shift
    if shift["skilled"]:
        plays, rounds = counted(results["plays"]["new"], "play"), rung_name(results["rounds"])
        yield f"Search bots made {plays} of each version, with the same luck and {rounds} for each choice."
    if shift["fairness"] == "too_few":
        yield "There are too few plays to tell whether the edit changes who wins."
        yield from [_MORE_PLAYS] * bool(shift["skilled"])
    elif shift["fairness"] == "steady":
        yield "No share of the wins moved by more than luck could explain."
    else:
        moved = {words: share for words, share in _wins(results).items() if not share["noise"]}
        words, share = max(moved.items(), key=lambda pair: round(abs(pair[1]["change"]), 4))
        gap = f"{percent(share['old'])} ({labels[0]}), {percent(share['new'])} ({labels[1]})"
        way = "more" if share["change"] > 0 else "less"
        yield f"{'The ' * words[0].isdigit()}{words} {way} often: {gap}."
        if not (shared := results["shared"])["noise"] and "wins_by_team" not in results:
            gap = f"{percent(shared['old'])} ({labels[0]}), {percent(shared['new'])} ({labels[1]})"
            yield f"Shared wins, which count for each winner, moved too: {gap}."


def _of_cards(found: Shifts) -> Iterator[str]:
    if names := [card["name"] for card in found.cards if card["moved"]]:
        rest = [f"{len(names) - _MOST_CARDS:,} more"] * (len(names) > _MOST_CARDS)
        yield f"Cards that moved{_setting(found)}: {listing([*names[:_MOST_CARDS], *rest], 'and')}."
    elif found.cards:
        yield f"These plays show no card that moved{_setting(found)}."


def _of_measures(found: Shifts) -> Iterator[str]:
    if names := [f"`{measure['name']}`" for measure in found.measures if measure["moved"]]:
        yield f"Measures that moved{_setting(found)}: {listing(names, 'and')}."
    elif found.measures:
        yield f"These plays show no measure that moved{_setting(found)}."


def _setting(found: Shifts) -> str:
    return " in random play" * (found.by == "random")


def _wins(results: Json) -> dict[str, Json]:
    places = results["wins_by_order"] if len(results["wins"]) > 1 else None
    shares = {team_wins(team): share for team, share in results.get("wins_by_team", {}).items()}
    shares |= {f"{ordinal(place)} player wins": share for place, share in enumerate(places or [])}
    return shares | {f"{seat} wins": share for seat, share in results["wins"].items()}


def _results(results: Json) -> list[Row]:
    endings = {words: results[key] for key, words in ENDINGS.items()}
    shares = _wins(results) | {words: s for words, s in endings.items() if s["old"] or s["new"]}
    rows = [_share(words, share) for words, share in shares.items()]
    rows += [_row("Turns in a play", results["turns"])] if results["turns"] else []
    return [*rows, _row("Steps in a play", results["length"])]


def _card(card: Json) -> Iterator[Row]:
    yield _row(f"{card['name']}: picks in a play", card["picks"], digits=2)
    if card["effect"]:
        yield _row(f"{card['name']}: points of win chance in {card['rule']}", card["effect"], 100)


def _share(words: str, shift: Json) -> Row:
    return _row(words, shift, 100, "%", " points")


def _row(words: str, shift: Json, scale: int = 1, sign: str = "", unit: str = "", digits: int = 1) -> Row:
    old, new, change, low, high = (shift[key] * scale for key in ("old", "new", "change", "low", "high"))
    return [
        words,
        f"{old:z,.{digits}f}{sign}",
        f"{new:z,.{digits}f}{sign}",
        Text(f"{change:+z,.{digits}f}{unit}", "" if shift["noise"] else "bold"),
        f"{low:+z,.{digits}f} to {high:+z,.{digits}f}",
        "within noise" * shift["noise"],
    ]
