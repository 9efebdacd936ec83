"""What every proof of one configuration draws on: the candidates at each cutpoint, and a solver."""

from functools import cache
from typing import NamedTuple

from rulecheck.diagnostics import Contradiction
from rulecheck.proofs.induction.candidates import Candidate, Candidates, Materials, Slots
from rulecheck.proofs.induction.clauses import ClauseFinder
from rulecheck.proofs.induction.cubes import Cube
from rulecheck.proofs.induction.cutpoints import START, Cutpoint, Cutpoints
from rulecheck.proofs.induction.generalising import excluding
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.proofs.induction.preconditions import is_untouched
from rulecheck.proofs.induction.sample_sharing import borrowed
from rulecheck.smt.solver import Solver
from rulecheck.smt.terms import Tier

SHORT_CANDIDATE = 30
FEWEST_SAMPLES = 24
_BLOCKS_PER_UNIT = 5


class Effort(NamedTuple):
    guessed: Tier
    """The most lemmas for an obligation that serves a mere candidate."""
    claimed: Tier
    """The most for a goal's own obligation, or one that serves a claim."""
    lessons: int
    """How many times one obligation may learn clauses from a counterexample."""
    tests_reachability: bool = False
    """Whether to work hard at showing that a cutpoint which play has not reached cannot be reached."""
    sums: int = 0
    """How many weighted sums may be sought for one of a goal's own obligations."""
    guesses: bool = True
    """Whether to offer what is only true of the samples."""
    works_back: bool = False
    """Whether to offer nothing new but what the text of a step calls for."""


class ProofContext:
    def __init__(self, cutpoints: Cutpoints, materials: Materials, solver: Solver) -> None:
        self.cutpoints, self._materials, self.solver = cutpoints, materials, solver
        self.effort = Effort(Tier.OUTLINE, Tier.OUTLINE, 0)
        self._samples = self._by_cutpoint(materials.samples)
        # A loop of the set-up has samples too, and no cutpoint.
        missed = {
            at
            for at in self._samples.keys() - cutpoints.arriving.keys()
            if at.block not in cutpoints.machine.spinning
        }
        if missed:
            raise Contradiction(f"a play reaches block {min(missed).block}, to which no step seems to lead")
        blocks = cutpoints.keys.keys() - {START.block}
        self._lent = borrowed(cutpoints.machine, materials.samples, blocks, FEWEST_SAMPLES)
        self._borrowed = self._by_cutpoint(self._lent)
        self.candidates, self.clauses = cache(self._candidates), ClauseFinder(materials)

    def begin(self, effort: Effort) -> None:
        """With more effort than before, the candidates that failed are tried again."""
        for cutpoint in self.cutpoints.arriving if effort != self.effort else ():
            self.candidates(cutpoint).forgive(even_loose=effort.tests_reachability or not effort.guesses)
        self.effort = effort

    def offered(self, cutpoint: Cutpoint, marks: int, is_generous: bool = True) -> list[Candidate]:
        """Unless it is generous, only those that are short or in use, since they are the easiest to prove."""
        candidates, tables = self.candidates(cutpoint), self.cutpoints.tables_in(marks)
        self._pay()
        if unreached := candidates.unreached():
            return [unreached]
        if not self.effort.guesses:
            return list(dict.fromkeys([*candidates.trusted(tables), *candidates.sums(tables)]))
        guessed = sorted(
            candidates.guessed(tables),
            key=lambda candidate: (not candidate.is_claimed, candidate.expr.weight),
        )
        short = [
            candidate
            for candidate in guessed
            if candidate.expr.weight <= SHORT_CANDIDATE or candidate.is_claimed
        ]
        more = [*candidates.numeric(tables), *guessed] if is_generous else []
        return list(dict.fromkeys([*candidates.in_use(tables), *short, *more]))

    def needed(self, obligation: Obligation) -> list[Candidate]:
        """What rules out the states that lead to the event, going by the text of the step."""
        cutpoint, serves, preconditions = (
            obligation.cutpoint,
            obligation.serves,
            self._materials.preconditions,
        )
        if cutpoint == START:
            return []
        before, cubes = preconditions.work, dict[int, list[Cube]]()
        if serves:
            cubes = preconditions.of_breach(serves.expr, serves.cutpoint.block)
        elif obligation.site is not None:
            cubes = preconditions.of_site(obligation.site)
        self._materials.unpaid += (preconditions.work - before) / _BLOCKS_PER_UNIT
        candidates, leading = self.candidates(cutpoint), cubes.get(cutpoint.block, [])
        if serves and candidates.has_failed(serves.expr):
            # It went wrong where the statement was cut short. Splitting it here by a test cannot mend that.
            leading = [cube for cube in leading if not is_untouched(cube, serves.expr)]
        found = excluding(leading, candidates, self._materials.atoms)
        self._pay()
        return found

    def _pay(self) -> None:
        unpaid, self._materials.unpaid = self._materials.unpaid, 0
        self.solver.spend(unpaid)

    def _candidates(self, cutpoint: Cutpoint) -> Candidates:
        own, lent = self._samples.get(cutpoint, []), self._borrowed.get(cutpoint, [])
        # The lender may lie in no loop like the one whose laps tell these cutpoints apart.
        lent = lent if lent or own else self._lent.get(cutpoint.block, [])
        return Candidates(cutpoint, self.cutpoints, self._materials, own, lent)

    def _by_cutpoint(self, samples: dict[int, list[Slots]]) -> dict[Cutpoint, list[Slots]]:
        found: dict[Cutpoint, list[Slots]] = {}
        for block, states in samples.items():
            for slots in states if block in self.cutpoints.keys else ():
                found.setdefault(self.cutpoints.of(block, slots), []).append(slots)
        return found
