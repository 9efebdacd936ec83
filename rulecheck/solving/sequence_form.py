"""A camp's choices in sequence form, and its strategies.

A sequence is a run of the camp's own picks, and number 0 is the empty one. A plan gives each sequence the
chance that the camp makes all of its picks. The camp's players are supposed to share what they see, which
gives it perfect recall; `Behaviour` takes that back.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

Plan = list[float]
Behaviour = dict[Hashable, list[float]]
"""The chance of each pick, by what the chooser knows."""
Terms = Iterable[tuple[int, int, float]]
"""A sequence of the camp with a plan, one of the camp that replies, and what the latter gets from both."""
_NOISE = 1e-10


class InformationSet(NamedTuple):
    parent: int
    first: int
    end: int
    """Its picks are the sequences from `first` up to this."""
    known: Hashable
    """What the chooser has to go on."""


class SequenceForm:
    def __init__(self) -> None:
        self.size = 1
        self.sets: dict[Hashable, InformationSet] = {}
        """Each comes after the one that leads to it."""

    def enter(self, parent: int, shared: Hashable, known: Hashable, picks: int) -> InformationSet:
        if (found := self.sets.get(key := (parent, shared, known))) is None:
            found = self.sets[key] = InformationSet(parent, self.size, self.size + picks, known)
            self.size += picks
        return found

    def behaviour(self, plan: Sequence[float]) -> Behaviour:
        """A strategy that can really be played, even if the plan is only roughly one."""
        totals: Behaviour = {}
        for _, first, end, known in self.sets.values():
            earlier = totals.get(known) or [0.0] * (end - first)
            totals[known] = [
                sum_ + max(0.0, part) for sum_, part in zip(earlier, plan[first:end], strict=True)
            ]
        return {known: _shares(weights) for known, weights in totals.items()}

    def plan(self, behaviour: Behaviour) -> Plan:
        plan = [1.0] * self.size
        for parent, first, end, known in self.sets.values():
            plan[first:end] = [plan[parent] * share for share in behaviour[known]]
        return plan

    def replies(self, terms: Terms, plan: Plan) -> list[float]:
        """For each sequence, the most that this camp gets from there on, against the other's plan."""
        gains = [0.0] * self.size
        for theirs, own, payment in terms:
            gains[own] += payment * plan[theirs]
        for parent, first, end, _ in reversed(self.sets.values()):
            gains[parent] += max(gains[first:end])
        return gains

    def best_reply(self, terms: Terms, plan: Plan, tolerance: float) -> Plan:
        """It plays evenly among picks that are as good as each other."""
        gains, reply = self.replies(terms, plan), [1.0] * self.size
        for parent, first, end, _ in self.sets.values():
            most = max(gains[first:end])
            shares = _shares([float(gain >= most - tolerance * abs(most)) for gain in gains[first:end]])
            reply[first:end] = [reply[parent] * share for share in shares]
        return reply


def _shares(weights: list[float]) -> list[float]:
    if not (total := sum(weights)):
        return [1 / len(weights)] * len(weights)
    kept = [weight if weight > _NOISE * total else 0.0 for weight in weights]
    total = sum(kept)
    return [weight / total for weight in kept]
