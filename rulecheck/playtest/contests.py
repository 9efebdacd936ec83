"""Matches between unlike bots: the ladder of search budgets, and the tournament."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, pairwise, permutations

from rulecheck.playtest.edges import edge_among, wins_of
from rulecheck.playtest.effects import Json
from rulecheck.playtest.matches import Bot, Match, Tally
from rulecheck.playtest.significance import FALSE_ALARMS, rate
from rulecheck.playtest.turn_order import Group

Pair = tuple[Bot, Bot]
"""One bot, and the bot that has every other seat."""
_RUNGS = (16, 4, 1)


def contest(match: Match, pair: Pair, players: int) -> Match:
    return replace(match, bots=(pair[0], *[pair[1]] * (players - 1)), rotates=True, studied=0)


def rungs(rounds: int) -> list[Pair]:
    """Each has four times the trial plays of the one below."""
    budgets = dict.fromkeys(rounds // share for share in _RUNGS if rounds // share > 1 or share == 1)
    return [(upper, lower) for lower, upper in pairwise([Bot(), *(Bot("search", n) for n in budgets)])]


def ladder(pairs: Sequence[Pair], tallies: Sequence[Tally], level: float) -> list[Json]:
    return [
        {
            "rounds": upper.rounds,
            "against": lower.rounds * (lower.name == "search"),
            **_result(tally, level / len(pairs)),
        }
        for (upper, lower), tally in zip(pairs, tallies, strict=True)
    ]


def pairings(bots: Sequence[Bot], players: int) -> list[Pair]:
    """With more than two seats, being the odd one out is not the same as being in the crowd."""
    return list((combinations if players == 2 else permutations)(bots, 2))


def tournament(pairs: Sequence[Pair], tallies: Sequence[Tally], tables: int) -> Json:
    """A bot is dominant if it clearly wins every match that it is in."""
    level, rows = FALSE_ALARMS / tables / len(pairs), []
    for (one, other), tally in zip(pairs, tallies, strict=True):
        rows.append({"bot": one.name, "against": other.name, **_result(tally, level)})
    names = list(dict.fromkeys(bot.name for pair in pairs for bot in pair))
    beats_all = (
        name
        for name in names
        if all(
            row["ahead"] == ("bot" if row["bot"] == name else "rival")
            for row in rows
            if name in (row["bot"], row["against"])
        )
    )
    return {"bots": names, "matches": rows, "dominant": next(beats_all, None)}


def _result(tally: Tally, level: float) -> Json:
    """The lone bot is tested against the one on its left, which has had each seat as often."""
    both = Counter[Group]()
    for group, count in tally.bot_wins.items():
        both[tuple(place for place in group if place < 2)] += count
    wins, edge = wins_of(both), edge_among(both, ("bot", "rival"), level)
    shares = {"wins": rate(wins[0], tally.plays), "rival_wins": rate(wins[1], tally.plays)}
    shares["unfinished"] = rate(tally.results["unfinished"], tally.plays)
    return {"plays": tally.plays, **shares, "verdict": edge["verdict"], "ahead": edge["ahead"]}
