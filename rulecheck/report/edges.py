"""Puts the findings of a balance report into sentences, for the terminal and for the Balance page."""

from collections.abc import Iterator, Mapping

from rulecheck.diagnostics import counted
from rulecheck.playtest.edges import Verdict
from rulecheck.playtest.effects import Json

BY_ASKING = (
    "No rule that is played is a turn, so the order is that in which the seats are first asked to choose."
)


def ordinal(place: int) -> str:
    """Place 0 is the 1st."""
    number = place + 1
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def percent(share: float) -> str:
    """Something that happened is never shown as 0%, nor something that once failed to as 100%."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.1%}"


def share_text(rate: Json) -> str:
    """With its interval."""
    return "-" if rate["rate"] is None else f"{rate['rate']:.1%} ({rate['low']:.1%} to {rate['high']:.1%})"


def team_wins(team: str) -> str:
    return "A player with no team wins" if team == "none" else f"Team {team} wins"


def standing(report: Json, labels: Mapping[str, str]) -> Iterator[str]:
    """What the wins show of the turn order and of the seats. `labels` has the name to give each seat."""
    wins, edges = report["wins"], report["edges"]
    best = max(wins.values(), key=lambda share: share["count"])
    if len(wins) == 1:
        yield f"The bot won {percent(best['rate'] or 0)} of its plays."
    elif not best["count"]:
        yield "The bots never won, so these plays say nothing of the turn order or the seats."
    elif best["count"] == report["results"].get("+".join(wins)):
        yield f"Every win was shared by all the seats. They won {percent(best['rate'])} of the plays."
    elif not edges["order"]:
        yield "The seats had different bots, so these plays do not show whether the game itself is fair."
    else:
        asked = [edges["order"], *[edges["seats"]] * (not report["order_is_seating"])]
        yield _order(report, edges["order"])
        if len(asked) > 1 and all(edge["verdict"] == Verdict.TOO_FEW for edge in asked):
            yield "The same goes for the seats."
        elif not report["order_is_seating"]:
            yield _seats(report, edges["seats"], labels)
        if "wins_by_team" in report and any(edge["verdict"] == Verdict.EDGE for edge in asked):
            yield "Players win with their teams, so the cause may be which team they are on."


def _order(report: Json, edge: Json) -> str:
    if edge["verdict"] == Verdict.TOO_FEW:
        return "There are too few plays to tell whether the turn order matters."
    if edge["verdict"] == Verdict.NO_EDGE:
        return "No place in the turn order stands out by more than luck could explain."
    ahead, behind, shares = edge["ahead"], edge["behind"], report["wins_by_order"]
    gap = _against(shares[ahead], shares[behind])
    opening = "The" if "wins_by_team" in report else "Turn order matters: the"
    return f"{opening} {ordinal(ahead)} player wins more often than the {ordinal(behind)}, {gap}."


def _seats(report: Json, edge: Json, labels: Mapping[str, str]) -> str:
    if edge["verdict"] == Verdict.TOO_FEW:
        return "There are too few plays to tell whether the seat matters."
    if edge["verdict"] == Verdict.NO_EDGE:
        return "Counted by seat, whoever begins, the wins differ by no more than luck could explain."
    ahead, behind = edge["ahead"], edge["behind"]
    gap = _against(report["wins"][ahead], report["wins"][behind])
    opening = "" if "wins_by_team" in report else "The seat matters: "
    return f"{opening}{labels[ahead]} wins more often than {labels[behind]}, {gap}."


def _against(ahead: Json, behind: Json) -> str:
    return f"{percent(ahead['rate'])} against {percent(behind['rate'])}"


def unbegun(report: Json) -> Iterator[str]:
    """How the plays that had no order of their own were counted, if there were any."""
    count, plays = report["unbegun"]["count"], report["plays"]
    nobody = "nobody took a turn" if report["order_by"] == "turn" else "nobody was asked to choose"
    if count and len(report["wins"]) > 1:
        order = "the order of the seats" if count == plays else "the usual order of the other plays"
        yield f"In {counted(count, 'play')} {nobody}, and {order} stands in."


def skill(edge: Json) -> str:
    """What the search bot's wins show."""
    if edge["verdict"] == Verdict.TOO_FEW:
        return "There are too few plays to tell whether thinking ahead pays."
    if edge["verdict"] == Verdict.NO_EDGE:
        return "These plays show no clear gain from thinking ahead."
    if edge["ahead"] == "search":
        return "Thinking ahead pays: the bot that does so wins more often than a random bot in its place."
    return "The bot that thinks ahead wins less often than a random bot in its place."
