"""What picking a card or an option does to the chooser's chance to win, beside what else was on offer.

Both sides of the comparison start from the same position. So a card that only a leader can afford gets no
credit for the lead.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

from rulecheck.playtest.significance import Z_95
from rulecheck.playtest.subjects import Place, Subject, Trial

Json = dict[str, Any]
ChoiceKey = tuple[str, str, int]
"""A rule, the name of a pick, and how many earlier choices of the rule have that name."""
_UNIT = 10_000
"""Gains are whole numbers of these parts, so that the sums do not depend on who added them up."""
FEWEST_PLAYS = 20
_SELDOM = 0.05


class Sums(NamedTuple):
    """The choices of one play are not independent, so the interval takes each play as one observation."""

    plays: int = 0
    offers: int = 0
    picks: int = 0
    gain: int = 0
    gain_squared: int = 0
    offers_squared: int = 0
    product: int = 0

    @property
    def effect(self) -> float:
        return self.gain / self.offers / _UNIT

    def margin(self, z: float) -> float:
        """Its last term keeps an interval open when a few plays happen to agree."""
        mean = self.gain / self.offers
        spread = self.gain_squared - 2 * mean * self.product + mean**2 * self.offers_squared
        return z * sqrt(max(0, spread)) / self.offers / _UNIT + z**2 / self.plays


@dataclass
class Study:
    sums: dict[Subject, Sums] = field(default_factory=dict)
    picks: Counter[Subject] = field(default_factory=Counter)
    """Every real pick, even one that was not among the options tried."""
    _play: int = -1
    _in_play: dict[Subject, list[int]] = field(default_factory=dict)

    def add(self, trial: Trial) -> None:
        if trial.play != self._play:
            self.end_play()
            self._play = trial.play
        self.picks.update(trial.picked)
        for subject in frozenset[Subject]().union(*(subjects for subjects, _ in trial.tried)):
            if others := [won for subjects, won in trial.tried if subject not in subjects]:
                gain = fmean(won for subjects, won in trial.tried if subject in subjects) - fmean(others)
                counts = self._in_play.setdefault(subject, [0, 0, 0])
                counts[:] = (
                    counts[0] + 1,
                    counts[1] + (subject in trial.picked),
                    counts[2] + round(gain * _UNIT),
                )

    def end_play(self) -> None:
        for subject, (offers, picks, gain) in self._in_play.items():
            self._include(subject, Sums(1, offers, picks, gain, gain**2, offers**2, gain * offers))
        self._in_play = {}

    def update(self, other: "Study") -> None:
        self.picks.update(other.picks)
        for subject, sums in other.sums.items():
            self._include(subject, sums)

    def _include(self, subject: Subject, sums: Sums) -> None:
        self.sums[subject] = Sums(*map(sum, zip(self.sums.get(subject, Sums()), sums, strict=True)))


def choices(study: Study, level: float) -> list[Json]:
    """Each choice that was tried, in the order of the files, with its options from the strongest down."""
    places = sorted({subject.place for subject in study.sums})
    options = ([subject for subject in study.sums if subject.place == place] for place in places)
    return [
        {**_where(place), "options": _ranked(study, own, level / len(places))}
        for place, own in zip(places, options, strict=True)
    ]


def card_choices(study: Study) -> dict[Place, ChoiceKey]:
    """Each choice that offers cards, with a key that an edit elsewhere in the file leaves alone."""
    found, earlier = {}, Counter[tuple[str, str]]()
    for place in sorted({subject.place for subject in study.sums if subject.is_card}):
        found[place] = place.rule, place.part, earlier[place.rule, place.part]
        earlier[place.rule, place.part] += 1
    return found


def judged_at(studies: Sequence[Study]) -> dict[str, ChoiceKey]:
    """A card may be vital to buy and all one to pay with, so each is judged at one choice.

    Of those that offer it, that is the one where the cards differ most beyond luck, or else that comes up
    most. Studies that are shown side by side share the answer.
    """
    stakes, offers = defaultdict[ChoiceKey, float](float), Counter[ChoiceKey]()
    offered = set[tuple[str, ChoiceKey]]()
    for study in studies:
        keys = card_choices(study)
        for subject, sums in sorted(item for item in study.sums.items() if item[0].is_card):
            stakes[key := keys[subject.place]] += max(0, abs(sums.effect) - sums.margin(Z_95)) ** 2
            offers[key] += sums.offers
            offered.add((subject.name, key))
    return dict(sorted(offered, key=lambda pair: (stakes[pair[1]], offers[pair[1]], pair[1], pair[0])))


def cards(study: Study, level: float, chosen: Mapping[str, ChoiceKey] | None = None) -> list[Json]:
    keys, chosen = card_choices(study), judged_at([study]) if chosen is None else chosen
    subjects = [s for s in study.sums if s.is_card and keys[s.place] == chosen[s.name]]
    return _ranked(study, subjects, level, with_places=True)


def _ranked(study: Study, subjects: list[Subject], level: float, with_places: bool = False) -> list[Json]:
    """`level` is the risk of a false alarm that they share. One that was seldom offered comes last."""
    z, rows = NormalDist().inv_cdf(1 - level / 2 / max(1, len(subjects))), []
    for subject in sorted(
        subjects, key=lambda s: (study.sums[s].plays < FEWEST_PLAYS, -study.sums[s].effect, s.name)
    ):
        sums = study.sums[subject]
        is_clear = sums.plays >= FEWEST_PLAYS and abs(sums.effect) > sums.margin(z)
        rows.append(
            {
                "name": subject.name,
                "effect": round(sums.effect, 6),
                "low": round(max(-1, sums.effect - sums.margin(Z_95)), 6),
                "high": round(min(1, sums.effect + sums.margin(Z_95)), 6),
                "verdict": ("better" if sums.effect > 0 else "worse") if is_clear else "unclear",
                "offers": sums.offers,
                "picked": round(sums.picks / sums.offers, 6),
                **(_where(subject.place) if with_places else {}),
            }
        )
    return rows


def never_worth_picking(rows: list[Json]) -> list[str]:
    """Clearly worse than the rest, and all but never picked by bots that could have found a use for it."""
    return [row["name"] for row in rows if row["verdict"] == "worse" and row["picked"] < _SELDOM]


def _where(place: Place) -> Json:
    return {"rule": place.rule, "file": place.file, "line": place.line, "pick": place.part}
