"""Reads what is compared from paired blocks of plays: results, lengths, measures and cards."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from rulecheck.checking.results import Json
from rulecheck.comparing.paired_plays import Block, totals
from rulecheck.comparing.paired_tests import Figure, Ratio
from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import none_of
from rulecheck.playtest import effects
from rulecheck.playtest.edges import wins_of
from rulecheck.playtest.matches import Tally, winners
from rulecheck.playtest.significance import mean
from rulecheck.playtest.subjects import Subject
from rulecheck.playtest.teams import wins_by_team
from rulecheck.value_types import BOOL
from rulecheck.wasm.layout import has_turns

_ENDINGS: dict[str, Callable[[str], bool]] = {
    "shared": lambda result: "+" in result,
    "ties": lambda result: result == "tie",
    "losses": lambda result: result == "lose",
    "faults": lambda result: result.startswith("!"),
    "unfinished": lambda result: result == "unfinished",
}
_Key = TypeVar("_Key")


class Figures:
    """Each method's `level` is the risk of a false alarm that all its rows share."""

    def __init__(self, machines: Sequence[Machine], blocks: Sequence[Block]) -> None:
        self._machines, self._blocks, self._totals = machines, blocks, totals(blocks)

    @property
    def has_choices(self) -> bool:
        return any(width > 1 for total in self._totals for width in total.widths)

    @property
    def always_faults(self) -> bool:
        return any(all(map(_ENDINGS["faults"], total.results)) for total in self._totals)

    @property
    def steps_in_a_play(self) -> float:
        return max(mean(total.lengths) for total in self._totals)

    def results(self, level: float) -> Json:
        seats = range(self._machines[1].players)
        order_by = ["turn" if has_turns(machine) else "asking" for machine in self._machines]
        old_teams, new_teams = (self._teams(side, total) for side, total in enumerate(self._totals))
        teams = self._shares([team for team in new_teams if team in old_teams], self._teams)
        # An order of turns and an order of asking are different measures.
        places = self._shares(seats if order_by[0] == order_by[1] else (), self._places)
        wins, endings = self._shares(seats, _seats), self._shares(_ENDINGS, _endings)
        lengths = {"length": self._mean(lambda _, tally: tally.lengths)}
        if all(total.turns for total in self._totals):
            lengths["turns"] = self._mean(lambda _, tally: tally.turns)
        level /= len(teams) + len(places) + len(wins) + len(endings) + len(lengths)
        return {
            "plays": {"old": self._totals[0].plays, "new": self._totals[1].plays},
            "order_by": {"old": order_by[0], "new": order_by[1]},
            "wins_by_order": [figure.shift(level) for figure in places.values()] or None,
            "wins": {f"P{seat + 1}": figure.shift(level) for seat, figure in wins.items()},
            **({"wins_by_team": {team: f.shift(level) for team, f in teams.items()}} if teams else {}),
            "turns": None,
            **{key: figure.shift(level) for key, figure in (endings | lengths).items()},
        }

    def measures(self, level: float) -> list[Json]:
        """Those that both versions have, and that had a value in some play of each."""
        old, new = (machine.measures for machine in self._machines)
        kinds = {name: measure.type.plain == BOOL for name, measure in new.items()}
        shared = [name for name in new if name in old and (old[name].type.plain == BOOL) == kinds[name]]
        known = {name: figure for name in shared if (figure := self._measure(name, kinds[name])).is_known}
        rows = [
            {"name": name, "kind": "share" if kinds[name] else "mean", **figure.shift(level / len(known))}
            for name, figure in known.items()
        ]
        return [row | {"moved": not row["noise"]} for row in rows]

    def cards(self, level: float, studied: float) -> list[Json]:
        """`studied` is the share of the choices that were recorded. Those that moved come first."""
        choices = effects.judged_at([total.study for total in self._totals])
        rows, level = [], level / max(1, 2 * len(choices))
        for name, choice in choices.items():
            effect, picks = self._effect(name, choice), self._picks(name, studied)
            shifts = {"effect": effect and effect.shift(level), "picks": picks.shift(level)}
            moved = any(shift and not shift["noise"] for shift in shifts.values())
            rows.append({"name": name, "rule": choice[0], "moved": moved, **shifts})
        return sorted(rows, key=lambda row: (not row["moved"], -abs(row["picks"]["change"]), row["name"]))

    def _each(self, read: Callable[[int, Tally], _Key]) -> list[list[_Key]]:
        """For each version, what is read from each of its blocks."""
        return [[read(side, block[side]) for block in self._blocks] for side in range(2)]

    def _shares(
        self, keys: Iterable[_Key], read: Callable[[int, Tally], Counter[_Key]]
    ) -> dict[_Key, Figure]:
        both = self._each(lambda side, tally: (read(side, tally), tally.plays))
        ratios = {key: [[(counts[key], plays) for counts, plays in own] for own in both] for key in keys}
        return {key: Figure(old, new) for key, (old, new) in ratios.items()}

    def _mean(self, read: Callable[[int, Tally], Counter[int]], is_share: bool = False) -> Figure:
        both = self._each(read)
        old, new = ([(sum(v * n for v, n in c.items()), c.total()) for c in own] for own in both)
        values = {value for own in both for counts in own for value in counts} or {0}
        return Figure(old, new, max(1, max(values) - min(values)), is_share)

    def _teams(self, side: int, tally: Tally) -> Counter[str]:
        return Counter(wins_by_team(self._machines[side], tally.teams, 0))

    def _places(self, side: int, tally: Tally) -> Counter[int]:
        """Where one play does not show the order, all the others decide, and not just those of its block."""
        usual = self._totals[side].orders
        orders = replace(tally.orders, beginners=usual.beginners, directions=usual.directions)
        return wins_of(orders.winning_places(self._machines[side].players))

    def _measure(self, name: str, is_share: bool) -> Figure:
        def values(side: int, tally: Tally) -> Counter[int]:
            measures = self._machines[side].measures
            place, type = list(measures).index(name), measures[name].type
            none = none_of(type) if type.form == "optional" else None
            return Counter({v: n for (at, v), n in tally.readings.items() if at == place and v != none})

        return self._mean(values, is_share)

    @cached_property
    def _offered(self) -> dict[str, set[Subject]]:
        """Each card at each of its choices, in either version."""
        found = defaultdict[str, set[Subject]](set)
        for subject in (
            s for total in self._totals for s in (*total.study.sums, *total.study.picks) if s.is_card
        ):
            found[subject.name].add(subject)
        return found

    def _effect(self, name: str, choice: effects.ChoiceKey) -> Figure | None:
        keys = [effects.card_choices(total.study) for total in self._totals]

        def sums(side: int, tally: Tally) -> effects.Sums:
            subjects = (s for s in self._offered[name] if keys[side].get(s.place) == choice)
            own = (tally.study.sums.get(subject, effects.Sums()) for subject in subjects)
            return effects.Sums(*map(sum, zip(*own, strict=True)))

        if any(sums(side, total).plays < effects.FEWEST_PLAYS for side, total in enumerate(self._totals)):
            return None
        old, new = ([(s.offers and s.effect * s.offers, s.offers) for s in own] for own in self._each(sums))
        return Figure(old, new, is_share=False)

    def _picks(self, name: str, studied: float) -> Figure:
        """At any choice, so that renaming a rule moves nothing."""

        def picks(_: int, tally: Tally) -> Ratio:
            return sum(tally.study.picks[subject] for subject in self._offered[name]) / studied, tally.plays

        old, new = self._each(picks)
        return Figure(old, new, 1 / studied, is_share=False)


def _seats(_: int, tally: Tally) -> Counter[int]:
    wins = Counter[int]()
    for result, count in tally.results.items():
        wins.update(dict.fromkeys(winners(result), count))
    return wins


def _endings(_: int, tally: Tally) -> Counter[str]:
    results = tally.results.items()
    return Counter({key: sum(n for result, n in results if fits(result)) for key, fits in _ENDINGS.items()})
