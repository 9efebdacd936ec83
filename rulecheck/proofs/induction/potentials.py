"""Finds weighted sums that no step raises, by linear programming.

A sum has one weight for each feature, and a level for each cutpoint. Conservation laws, "so many laps add at
most so much" and rankings are all of this form. The program is fitted to steps that the solver offers against
the last answer, until it has none. Nothing here is trusted: the result is only a candidate.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import floor, gcd, lcm
from typing import NamedTuple

from rulecheck.proofs.induction.candidates import Candidate, Materials, Slots
from rulecheck.proofs.induction.context import ProofContext
from rulecheck.proofs.induction.cutpoints import START, Cutpoint, Edge
from rulecheck.proofs.induction.facts import is_usable
from rulecheck.proofs.induction.linear import compared
from rulecheck.smt import terms as t
from rulecheck.smt.expressions import Reader
from rulecheck.smt.lemmas import TABLES_ONLY
from rulecheck.smt.linear_programs import cheapest
from rulecheck.smt.solver import Model
from rulecheck.smt.terms import FALSE, TRUE, Term, Tier

_MOST_FITS = 30
_LARGEST_WEIGHT = 10**9
MOST_FEATURES = 250
_STEPS_TO_START_FROM = 4
Vector = dict[int, int]
"""By the number of each feature. One that means nothing at a cutpoint is left out."""


class Step(NamedTuple):
    edge: Edge
    before: Vector
    after: Vector

    @property
    def change(self) -> Vector:
        return {n: self.after.get(n, 0) - self.before.get(n, 0) for n in self.before | self.after}


@dataclass
class Potential:
    weights: Vector
    levels: dict[Cutpoint, int]
    """The sum's height at a cutpoint is how far it is above this."""


class Potentials:
    def __init__(self, context: ProofContext, materials: Materials) -> None:
        self._context, self._materials, self._solver = context, materials, context.solver
        self.features = list(dict.fromkeys(materials.measures.features))
        self.at = cache(self._features_at)
        self._numbers = {cutpoint: number for number, cutpoint in enumerate(context.cutpoints.arriving)}
        self._steps: dict[bool, list[Step]] = {False: [], True: []}
        """Those met so far, without and with the help of guesses."""
        self._costs: Vector = {}
        """The features that the sum being sought may use, each with the price of a unit of weight."""
        self._kept: set[tuple[Edge, Term, bool]] = set()

    def forget(self) -> None:
        """What has been proved since may rule some of the steps out."""
        self._steps, self._kept = {False: [], True: []}, set()

    def falling(self, cycle: Sequence[Edge]) -> Potential | None:
        """A sum that none of these steps raises, and that some step lowers."""
        if any(len(self.at(edge.source)) > MOST_FEATURES for edge in cycle):
            return None
        steps = [step for edge in cycle for step in self._varied(edge)]
        self._costs = dict.fromkeys(range(len(self.features)), 1)
        for _ in range(_MOST_FITS):
            rises = [self._rise(step) for step in steps]
            lines = [
                *(f"(assert (<= {rise} 0))" for rise in rises),
                f"(assert (<= (+ 0 0 {' '.join(rises)}) (- 1)))",
            ]
            if not (found := self._fit(lines, (step.change for step in steps))):
                return None
            changes = {edge: self.change(found, edge) for edge in cycle}
            against = (self._step(edge, change > 0, change, True) for edge, change in changes.items())
            if not (fresh := [step for step in against if step]):
                return found
            steps += fresh
        return None

    def change(self, potential: Potential, edge: Edge) -> Term:
        before = self.height(potential, edge.source, self._context.candidates(edge.source).reader)
        return self.height(potential, edge.target, edge.after) - before

    def bound(
        self,
        edges: list[Edge],
        cutpoint: Cutpoint,
        excluded: Vector,
        costs: Vector,
        is_guessing: bool = False,
        may_reset: bool = True,
    ) -> Potential | None:
        """No step may raise the sum, except that one which may reset it can leave it within its level."""
        self._costs, self._kept = costs, {kept for kept in self._kept if not kept[2]}
        steps, wanted, points = self._steps[is_guessing], set(edges), list[tuple[Cutpoint, Vector]]()
        cutpoints = list(dict.fromkeys(edge.target for edge in edges))
        aim, is_level = (
            [f"(assert (>= {self._written_height(excluded, cutpoint)} 1))", "(assert (= k0 0))"],
            True,
        )
        for _ in range(_MOST_FITS):
            known = [step for step in steps if step.edge in wanted]
            lines = [f"(assert (<= {self._written_height(point, at)} 0))" for at, point in points]
            vectors = [excluded, *(point for _, point in points), *(v for s in known for v in s[1:])]
            level = [f"(assert (<= {self._rise(step)} 0))" for step in known]
            found = self._fit([*aim, *lines, *level], vectors) if is_level else None
            is_level = bool(found)
            if not found and may_reset:
                found = self._fit([*aim, *lines, *self._either(known)], vectors)
            if not found:
                return None
            # A state that play has reached says as much as a question would, and costs less.
            if reached := [(at, point) for at in cutpoints if (point := self._above(found, at)) is not None]:
                points += reached
                continue
            fresh = []
            for edge in edges:
                rise, height = self.change(found, edge), self.height(found, edge.target, edge.after)
                wrong = (rise > 0) & (height > 0) if may_reset else rise > 0
                if step := self._step(edge, wrong, rise if is_level else rise + height, is_guessing):
                    fresh.append(step)
            if not fresh:
                return found
            steps += fresh
        return None

    def _either(self, steps: list[Step]) -> Iterable[str]:
        """A sum that rises along few edges is the less likely to fit these steps by luck."""
        names = {edge: f"e{n}" for n, edge in enumerate(dict.fromkeys(step.edge for step in steps))}
        yield from (f"(declare-const {name} Bool)(assert-soft (not {name}))" for name in names.values())
        for step in steps:
            within = f"(<= {self._written_height(step.after, step.edge.target)} 0)"
            yield f"(assert (or (<= {self._rise(step)} 0) (and {names[step.edge]} {within})))"

    def _above(self, potential: Potential, cutpoint: Cutpoint) -> Vector | None:
        samples, readings = self._context.candidates(cutpoint).own, self._materials.readings
        weighed = [
            (readings[self.features[n]], w) for n in self.at(cutpoint) if (w := potential.weights.get(n))
        ]
        samples = samples[:: 1 + len(samples) // 60]
        self._solver.spend(len(samples) * len(weighed) / 1_000)
        heights = [sum(weight * read(sample) for read, weight in weighed) for sample in samples]
        if not heights or max(heights) <= potential.levels[cutpoint]:
            return None
        return self.point(samples[heights.index(max(heights))], cutpoint)

    def point(self, sample: Slots, cutpoint: Cutpoint) -> Vector:
        return {n: int(self._materials.readings[self.features[n]](sample)) for n in self.at(cutpoint)}

    def _varied(self, edge: Edge) -> Iterable[Step]:
        """A few steps along the edge, each of which moves a feature that the earlier ones left alone."""
        before = self.terms(edge.source, self._context.candidates(edge.source).reader)
        after = self.terms(edge.target, edge.after)
        still, wanted = [n for n in after if n in before and after[n] is not before[n]], TRUE
        for _ in range(_STEPS_TO_START_FROM):
            if not (step := self._step(edge, wanted, None, True)):
                return
            yield step
            still = [n for n in still if not step.change[n]]
            wanted = t.some(~after[n].equals(before[n]) for n in still)

    def _step(self, edge: Edge, wanted: Term, highest: Term | None, is_guessing: bool) -> Step | None:
        if wanted is FALSE or (edge, wanted, is_guessing) in self._kept:
            return None
        context, marks = self._context, wanted.marks | edge.when.marks
        candidates = context.candidates(edge.source)
        known = (
            context.offered(edge.source, marks)
            if is_guessing
            else candidates.trusted(context.cutpoints.tables_in(marks))
        )
        given = [edge.when, *(candidate.term for candidate in known)]
        before, after = self.terms(edge.source, candidates.reader), self.terms(edge.target, edge.after)
        watched = list(dict.fromkeys([*before.values(), *after.values()]))
        model = self._solver.ask(wanted, given, Tier.SUPPLY, watched, (), TABLES_ONLY, highest).model
        if not model:
            self._kept.add((edge, wanted, is_guessing))
        return Step(edge, _read(before, model), _read(after, model)) if model else None

    def _fit(self, lines: list[str], vectors: Iterable[Vector]) -> Potential | None:
        """The lightest sum that meets the assertions, since that is the likeliest to hold of other steps."""
        used = sorted({n for vector in vectors for n, value in vector.items() if value and n in self._costs})
        weights, levels = [f"w{n}" for n in used], [f"k{n}" for n in self._numbers.values()]
        head = [f"(declare-const {name} Real)" for name in (*weights, *levels, *(f"a{n}" for n in used))]
        head += (f"(assert (and (<= w{n} a{n}) (<= (- w{n}) a{n})))" for n in used)
        cost = " ".join(f"(* {self._costs[n]} a{n})" for n in used)
        values = cheapest(
            self._solver.spend, [*head, *dict.fromkeys(lines)], f"(+ 0 0 {cost})", [*weights, *levels]
        )
        if values is None:
            return None
        scale = Fraction(lcm(*(value.denominator for value in values[: len(used)])))
        scale /= gcd(*(int(value * scale) for value in values[: len(used)])) or 1
        whole = [floor(value * scale) for value in values]
        found = {n: weight for n, weight in zip(used, whole, strict=False) if weight}
        if any(abs(weight) > _LARGEST_WEIGHT for weight in found.values()):
            return None
        return Potential(found, dict(zip(self._numbers, whole[len(used) :], strict=True)))

    def _written_height(self, point: Vector, cutpoint: Cutpoint) -> str:
        return f"(- {self._dot(point)} k{self._numbers[cutpoint]})"

    def _rise(self, step: Step) -> str:
        source, target = self._numbers[step.edge.source], self._numbers[step.edge.target]
        return f"(+ {self._dot(step.change)} (- k{source} k{target}))"

    def _dot(self, vector: Vector) -> str:
        factors = ((n, v if v > 0 else f"(- {-v})") for n, v in vector.items() if v and n in self._costs)
        return f"(+ 0 0 {' '.join(f'(* {factor} w{n})' for n, factor in factors)})"

    def adopt(self, potential: Potential, cutpoint: Cutpoint) -> Candidate | None:
        parts = ((self.features[n], potential.weights.get(n, 0)) for n in self.at(cutpoint))
        return self._context.candidates(cutpoint).learn(compared("le", parts, potential.levels[cutpoint]))

    def height(self, potential: Potential, cutpoint: Cutpoint, reader: Reader) -> Term:
        weighed = ((potential.weights.get(n), self.features[n]) for n in self.at(cutpoint))
        parts = ((weight, reader.number(feature)) for weight, feature in weighed if weight)
        return t.linear(parts, -potential.levels[cutpoint])

    def terms(self, cutpoint: Cutpoint, reader: Reader) -> dict[int, Term]:
        return {number: reader.number(self.features[number]) for number in self.at(cutpoint)}

    def _features_at(self, cutpoint: Cutpoint) -> list[int]:
        if cutpoint == START:
            return []
        live = self._context.cutpoints.machine.blocks[cutpoint.block].live
        return [n for n, feature in enumerate(self.features) if feature.reads and is_usable(feature, live)]


def _read(terms: dict[int, Term], model: Model) -> Vector:
    return {number: model[term] for number, term in terms.items()}
