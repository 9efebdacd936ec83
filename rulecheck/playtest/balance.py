"""Turns the counts of a simulation into the figures of a balance report."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate

from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Machine, Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest import contests, effects
from rulecheck.playtest.edges import Verdict, edge_among, search_edge, wins_of
from rulecheck.playtest.effects import Json
from rulecheck.playtest.matches import Bot, Tally, winners
from rulecheck.playtest.readings import Readings
from rulecheck.playtest.significance import FALSE_ALARMS, mean, rate
from rulecheck.playtest.teams import wins_by_team
from rulecheck.playtest.turn_order import Group
from rulecheck.wasm.kernel.kinds import AGREEMENTS, COMEBACKS, LEAD_CHANGES
from rulecheck.wasm.layout import has_turns

_QUESTIONS = ("order", "seats", "search")
_TELLING_SCORE = 0.6
"""The score is taken to show who leads if whoever ends with the best of it wins this often."""


@dataclass
class Played:
    """The matches of one configuration."""

    settings: Settings
    bots: tuple[Bot, ...]
    """The main line-up."""
    rounds: int
    main: Tally = field(default_factory=Tally)
    skilled: Tally | None = None
    """With a search bot in every seat."""
    duel: Tally | None = None
    """With one search bot among random ones."""
    studied: Tally | None = None
    """Random plays that were made for their cards."""
    rungs: list[contests.Pair] = field(default_factory=list)
    ladder: list[Tally] = field(default_factory=list)
    pairs: list[contests.Pair] = field(default_factory=list)
    tournament: list[Tally] = field(default_factory=list)

    @property
    def study(self) -> effects.Study:
        return (self.skilled or self.studied or self.main).study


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


def balance(
    game: Game, played: Played, tables: int = 1, judged_at: Mapping[str, effects.ChoiceKey] | None = None
) -> Json:
    """`tables` is how many of these the reader is shown. Each is one more chance of a false alarm."""
    machine, level = lower(game, played.settings), FALSE_ALARMS / tables / len(_QUESTIONS)
    report, searchers = (
        figures(game, machine, played.main, played.bots, level),
        (Bot("search", played.rounds),),
    )
    if played.duel and played.duel.plays and played.main.plays:
        report["search"], report["edges"]["search"] = _advantage(played.duel, report, level)
    study = played.study
    cards = effects.cards(study, level, judged_at)
    return report | {
        "seconds": round(played.main.seconds, 6),
        "rounds": played.rounds,
        "skilled": played.skilled
        and figures(game, machine, played.skilled, searchers * machine.players, level),
        "cards_by": None if not study.sums else "random" if played.studied else "search",
        "cards": cards,
        "never_worth_picking": [] if played.studied else effects.never_worth_picking(cards),
        "choices": effects.choices(study, level),
        "ladder": contests.ladder(played.rungs, played.ladder, level),
        "tournament": contests.tournament(played.pairs, played.tournament, tables) if played.pairs else None,
    }


def figures(game: Game, machine: Machine, tally: Tally, bots: Sequence[Bot], level: float) -> Json:
    """Of one line-up's plays."""
    plays, seats = tally.plays, range(machine.players)
    by_place, by_seat = tally.orders.winning_places(len(seats)), Counter[Group]()
    for result, count in tally.results.items():
        by_seat[winners(result)] += count
    wins, place_wins, labels = wins_of(by_seat), wins_of(by_place), [f"P{seat + 1}" for seat in seats]
    edges, readings = dict.fromkeys(_QUESTIONS), Readings(machine)
    # Among unlike bots, a gap could be the bots' doing.
    if len(set(bots)) == 1 and any(0 < len(group) < len(seats) for group in by_seat):
        edges |= {"order": edge_among(by_place, seats, level), "seats": edge_among(by_seat, labels, level)}
    scores = [Counter({score: n for (s, score), n in tally.scores.items() if s == seat}) for seat in seats]
    by_team = {team: rate(won, plays) for team, won in wins_by_team(machine, tally.teams, 0).items()}
    return {
        "config": machine.settings,
        "bots": {label: bot.name for label, bot in zip(labels, bots, strict=True)},
        "plays": plays,
        "results": dict(sorted(tally.results.items())),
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
        "measures": readings.measures(tally.readings),
        "roles": readings.roles(tally.readings),
        "leads": _leads(tally),
        "search": None,
        "edges": edges,
    }


def earnest(report: Json) -> Json | None:
    """The figures of bots that try to win, if there are any. With nothing to choose, any bot will do."""
    is_all_luck = not report["options"] or report["options"]["most"] < 2
    found: Json | None = report["skilled"] or (
        report if is_all_luck or "random" not in report["bots"].values() else None
    )
    return found


def _leads(tally: Tally) -> Json | None:
    way = max((0, 1), key=lambda way: tally.leads[AGREEMENTS + way, 1])
    agreed, comebacks = ([tally.leads[kind + way, key] for key in (0, 1)] for kind in (AGREEMENTS, COMEBACKS))
    if not sum(comebacks) or agreed[1] < _TELLING_SCORE * sum(agreed):
        return None
    changes = Counter(
        {key: count for (kind, key), count in tally.leads.items() if kind == LEAD_CHANGES + way}
    )
    return {"changes": distribution(changes), "comebacks": rate(comebacks[1], sum(comebacks))}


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


def _advantage(duel: Tally, report: Json, level: float) -> tuple[Json, Json]:
    """The search bot's win rate beside what the even-handed bot wins from the same seats, and the verdict."""
    duels, plays, wins = duel.plays, report["plays"], [share["count"] for share in report["wins"].values()]
    expected = Fraction(sum(wins[number % len(wins)] for number in range(duels)), duels * plays)
    won = wins_of(duel.bot_wins)[0]
    found = {"plays": duels, **rate(won, duels), "random_rate": round(float(expected), 6)}
    found["unfinished"] = cut = rate(duel.results["unfinished"], duels)
    edge = search_edge(won, duels, expected, plays, level)
    # Plays that were cut off for their work were not lost, so they cannot count against the bot.
    if edge["ahead"] != "search" and cut["rate"] > report["unfinished"]["high"]:
        edge = {"verdict": Verdict.TOO_FEW, "ahead": None, "behind": None}
    return found, edge
