"""What every proof of one configuration draws on: the hunches at each place, and a solver."""

from functools import cache
from typing import NamedTuple

from rulecheck.diagnostics import Contradiction
from rulecheck.proofs.clauses import ClauseFinder
from rulecheck.proofs.hunches import Hunch, Hunches, Materials, Slots
from rulecheck.proofs.places import START, Place, Places
from rulecheck.proofs.twins import borrowed
from rulecheck.smt.solver import Solver
from rulecheck.smt.terms import Tier

SHORT_HUNCH = 30
FEWEST_SAMPLES = 24


class Effort(NamedTuple):
    guessed: Tier
    """The most lemmas for a duty that serves a mere hunch."""
    claimed: Tier
    """The most for a goal's own duty, or one that serves a claim."""
    lessons: int
    """How many times one duty may learn clauses from a counterexample."""
    doubts_places: bool = False
    """Whether to work hard at showing that a place which play has not reached cannot be reached."""


class Groundwork:
    def __init__(self, places: Places, materials: Materials, solver: Solver) -> None:
        self.places, self._materials, self.solver = places, materials, solver
        self.effort = Effort(Tier.OUTLINE, Tier.OUTLINE, 0)
        self._samples = self._by_place(materials.samples)
        if missed := self._samples.keys() - places.arriving.keys():
            raise Contradiction(f"a play reaches block {min(missed).block}, to which no step seems to lead")
        blocks = places.keys.keys() - {START.block}
        self._borrowed = self._by_place(borrowed(places.machine, materials.samples, blocks, FEWEST_SAMPLES))
        self.hunches, self.clauses = cache(self._hunches), ClauseFinder(materials)

    def begin(self, effort: Effort) -> None:
        """With more effort than before, the hunches that failed are tried again."""
        for place in self.places.arriving if effort != self.effort else ():
            self.hunches(place).forgive()
        self.effort = effort

    def offered(self, place: Place, marks: int, is_generous: bool = True) -> list[Hunch]:
        """Unless it is generous, only those that are short or in use, since they are the easiest to prove."""
        hunches, tables = self.hunches(place), self.places.tables_in(marks)
        unpaid, self._materials.unpaid = self._materials.unpaid, 0
        self.solver.spend(unpaid)
        if unreached := hunches.unreached():
            return [unreached]
        guessed = sorted(hunches.guessed(tables), key=lambda hunch: (not hunch.is_claimed, hunch.expr.weight))
        short = [hunch for hunch in guessed if hunch.expr.weight <= SHORT_HUNCH or hunch.is_claimed]
        more = [*hunches.numeric(tables), *guessed] if is_generous else []
        return list(dict.fromkeys([*hunches.in_use(tables), *short, *more]))

    def _hunches(self, place: Place) -> Hunches:
        samples = self._samples.get(place, []), self._borrowed.get(place, [])
        return Hunches(place, self.places, self._materials, *samples)

    def _by_place(self, samples: dict[int, list[Slots]]) -> dict[Place, list[Slots]]:
        found: dict[Place, list[Slots]] = {}
        for block, states in samples.items():
            for slots in states if block in self.places.keys else ():
                found.setdefault(self.places.of(block, slots), []).append(slots)
        return found
