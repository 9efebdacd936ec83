"""Says in sentences what a balance report shows, for the terminal and for the Balance page."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from rulecheck.diagnostics import counted, listing
from rulecheck.playtest.balance import earnest
from rulecheck.playtest.edges import Verdict
from rulecheck.playtest.effects import Json
from rulecheck.report import edges
from rulecheck.report.edges import percent

NO_EARNEST = "No bots that try to win have played, so these figures do not show whether the game is fair."
_OFTEN = 0.05


def findings(report: Json, labels: Mapping[str, str], card: Callable[[str], str] = str) -> list[str]:
    """`labels` has the name to give each seat, and `card` gives a card's."""
    figures = earnest(report) or report
    return [
        *fairness(report, labels),
        *edges.unbegun(figures),
        *of_cards(report, card),
        *of_measures(figures),
        *of_leads(figures),
        *of_skill(report),
        *of_tournament(report["tournament"]),
    ]


def fairness(report: Json, labels: Mapping[str, str]) -> Iterator[str]:
    figures = earnest(report)
    if not figures:
        is_mixed = len(set(report["bots"].values())) > 1
        yield from edges.standing(report, labels) if is_mixed or len(report["wins"]) == 1 else [NO_EARNEST]
        return
    if report["skilled"]:
        who, plays = "A search bot" if len(figures["wins"]) == 1 else "Search bots", figures["plays"]
        yield f"{who} made {counted(plays, 'play')}, with {rung_name(report['rounds'])} for each choice."
    yield from edges.standing(figures, labels)
    if "wins_by_team" not in figures and figures["edges"]["order"] and figures["shared"]["rate"] >= _OFTEN:
        yield f"Wins were shared in {percent(figures['shared']['rate'])} of plays, and count for each winner."
    if teams := {name: share for name, share in figures.get("wins_by_team", {}).items() if name != "none"}:
        shares = (f"team {name} won {percent(share['rate'] or 0)}" for name, share in teams.items())
        yield f"Of those plays, {listing(shares, 'and')}."


def points(effect: float) -> str:
    return f"{100 * effect:+z.1f}"


def of_cards(report: Json, card: Callable[[str], str]) -> Iterator[str]:
    if not (cards := report["cards"]):
        return
    best, setting = cards[0], " in random play" * (report["cards_by"] == "random")
    if best["verdict"] == "better":
        yield (
            f"The strongest card{setting} is {card(best['name'])}. Picking it in `{best['rule']}` adds "
            f"{100 * best['effect']:.1f} points to the chance of winning "
            f"({100 * best['low']:.1f} to {100 * best['high']:.1f})."
        )
        rivals = [row for row in cards[1:4] if row["high"] > best["low"] and row["verdict"] == "better"]
        yield from [f"{listing((card(row['name']) for row in rivals), 'or')} may be as strong."] * bool(
            rivals
        )
    else:
        yield f"No card is clearly a better pick{setting} than what else is on offer."
    if useless := report["never_worth_picking"]:
        verb, them = ("is", "it") if len(useless) == 1 else ("are", "them")
        yield (
            f"{listing(map(card, useless), 'and')} {verb} never worth picking: "
            f"other options win more, and the bots pass {them} over."
        )


def measured(measure: Json) -> str:
    """With its interval."""
    value, low, high = measure["value"], measure["low"], measure["high"]
    if value is None:
        return "-"
    if measure["kind"] == "share":
        return f"{percent(value)} ({low:.1%} to {high:.1%})"
    return f"{value:z,.2f}" + (f" ({low:z,.2f} to {high:z,.2f})" if low is not None else "")


def of_measures(figures: Json) -> Iterator[str]:
    for name, measure in figures["measures"].items():
        if plays := measure["plays"]:
            verb, link = ("holds in", "of") if measure["kind"] == "share" else ("averages", "over")
            yield f"`{name}` {verb} {measured(measure)} {link} {counted(plays, 'play')}."


def of_leads(figures: Json) -> Iterator[str]:
    if leads := figures["leads"]:
        yield (
            f"The lead changes hands {leads['changes']['mean']:.1f} times a play. "
            f"Whoever leads at half time goes on to lose {percent(leads['comebacks']['rate'])} of the time."
        )


def rung_name(rounds: int) -> str:
    return counted(rounds, "trial play") if rounds else "random"


def of_skill(report: Json) -> Iterator[str]:
    if report["search"]:
        # The ladder's lowest step asks the same question, with many more plays.
        edge, lowest = report["edges"]["search"], next(iter(report["ladder"]), None)
        if edge["verdict"] != Verdict.EDGE and lowest and lowest["ahead"] == "bot":
            edge = {"verdict": Verdict.EDGE, "ahead": "search"}
        yield edges.skill(edge)
    if len(steps := report["ladder"]) > 1:
        top = steps[-1]
        gap = f"{percent(top['wins']['rate'] or 0)} against {percent(top['rival_wins']['rate'] or 0)}"
        bots = f"{rung_name(top['rounds'])} a choice", f"{top['against']:,}"
        if top["ahead"] == "bot":
            yield f"Thinking more still pays: a bot with {bots[0]} beats one with {bots[1]}, {gap}."
        elif top["verdict"] == Verdict.NO_EDGE:
            yield f"A bot with {bots[0]} does no better than one with {bots[1]}, {gap}."


def of_tournament(tournament: Json | None) -> Iterator[str]:
    if not tournament:
        return
    if tournament["dominant"] not in (None, "search"):
        yield f"`{tournament['dominant']}` is a dominant strategy: it beats every other bot."
        yield from ["The search bot did not take part."] * ("search" not in tournament["bots"])
    elif tournament["dominant"]:
        yield "No strategy is dominant: the search bot beats them all."
    elif any(match["verdict"] == Verdict.TOO_FEW for match in tournament["matches"]):
        yield "No strategy is shown to be dominant, but some matches had too few plays to tell."
    else:
        yield "No strategy is dominant: none beats every other bot."


def of_differences(differences: Sequence[Json] | None, titles: Sequence[str], players: int) -> Iterator[str]:
    """What a setting changes. With two players, one's gain is the other's loss, and is said once."""
    if differences is None:
        return
    places = [found for found in differences if "place" in found]
    for found in (found for found in differences if players > 2 or found not in places[:-1]):
        who = f"team {found['team']}" if "team" in found else f"the {edges.ordinal(found['place'])} player"
        gap = " against ".join(map(percent, found["rates"]))
        better, worse = titles[found["better"]], titles[found["worse"]]
        yield f"With {better}, {who} wins more often than with {worse}, {gap}."
    if not differences:
        yield "Between bots that try to win, no share of the wins differs between columns by more than luck."
