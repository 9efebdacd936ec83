"""Chooses which weighted sums to look for, so that one way for an event to happen is ruled out."""

from collections.abc import Collection, Iterable, Sequence

from rulecheck.machine import flow
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Machine, Transfer
from rulecheck.machine.shapes import scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.candidates import Candidate
from rulecheck.proofs.induction.context import ProofContext
from rulecheck.proofs.induction.cutpoints import START, Cutpoint
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.proofs.induction.potentials import MOST_FEATURES, Potentials, Vector
from rulecheck.smt import terms as t
from rulecheck.smt.lemmas import NO_SLICE, TABLES_ONLY, Slice
from rulecheck.smt.terms import Tier
from rulecheck.value_types import NUMBER, PLAYER

_FAR = 200
_FEW_SLOTS = 4
_FAR_OUT = 1_000
_CLOSELY = ((Tier.DETAIL, NO_SLICE), (Tier.LINKS, NO_SLICE))
"""A counterexample should be as real as the solver can afford, or it may lie among the reachable states."""
_ROUGHLY = ((Tier.SUPPLY, TABLES_ONLY),)


class Bounding:
    def __init__(self, context: ProofContext, potentials: Potentials) -> None:
        self._context, self._potentials, self._features = context, potentials, potentials.features
        self._clocks = {n: cost for n, feature in enumerate(self._features) if (cost := _as_clock(feature))}
        self.clock_tables = {table for n in self._clocks for table in self._features[n].reads}
        self._unclocked: set[Table] = set()

    def forget(self) -> None:
        """What has been proved since may rule some of the steps out."""
        self._potentials.forget()
        self._unclocked = set()

    def by_clocks(self, obligation: Obligation, offered: Sequence[Candidate]) -> Candidate | None:
        """Most often a number stays in range because only so many laps can add to it."""
        table, cutpoint = obligation.bounded, obligation.cutpoint
        if not table or table in self._unclocked:
            return None
        slots = self._slots(table)
        point, odd = self._counterexample(obligation, offered, {*slots, *self._clocks}, _ROUGHLY)
        own = {n: 1 for n in slots if n in odd}
        tiers = dict.fromkeys(sorted(self._clocks.values()) or [0]) if own else {}
        tries = [
            ({n: cost for n, cost in self._clocks.items() if cost <= most} | own, False) for most in tiers
        ]
        found = self._first(cutpoint, point, tries, _is_reset(table, self._context.cutpoints.machine))
        self._unclocked |= set() if found else {table}
        return found

    def against(self, obligation: Obligation, offered: Sequence[Candidate]) -> Candidate | None:
        """A bound, with its kin at the other cutpoints, that rules out one way for the event to happen."""
        if len(known := self._potentials.at(obligation.cutpoint)) > MOST_FEATURES:
            return None
        point, odd = self._counterexample(obligation, offered, known, _CLOSELY)
        tables = {table for n in odd for table in self._features[n].reads if table.lasting}
        costs = {n: _cost(feature, tables) for n, feature in enumerate(self._features)}
        near = {n: c for n, c in costs.items() if c < _FAR and not _is_one_of_many(self._features[n])}
        tries = [(near, False), (costs, self._context.effort.guesses)] * bool(point)
        return self._first(obligation.cutpoint, point, tries)

    def reach(self, table: Table, cutpoint: Cutpoint, sign: int) -> int | None:
        """How high, or with sign -1 how low, the laps could take the table's slots if it had no range."""
        potentials, context, limits = self._potentials, self._context, list[int]()
        cutpoints = [at for at in context.cutpoints.arriving if at != START]
        edges = [edge for at in cutpoints for edge in context.cutpoints.arriving[at]]
        for slot in self._slots(table):
            far_out = {slot: sign * _FAR_OUT * scalar(table.shape).count}
            found = potentials.bound(edges, cutpoint, far_out, self._clocks | {slot: 1}, may_reset=False)
            if not found or (weight := sign * found.weights.pop(slot, 0)) <= 0:
                return None
            others = (potentials.height(found, at, context.candidates(at).reader) for at in cutpoints)
            limits.append(max(-height.low for height in others) // weight)
        return sign * max(limits) if limits else None

    def _slots(self, table: Table) -> list[int]:
        return [n for n, e in enumerate(self._features) if e.op == "load" and e.table is table]

    def _counterexample(
        self,
        obligation: Obligation,
        offered: Sequence[Candidate],
        features: Collection[int],
        looks: Iterable[tuple[Tier, Slice]],
    ) -> tuple[Vector, set[int]]:
        """Also gives the features in which it differs from a state that play has reached.

        They are as few as can be, so that a sum cannot rule it out for something that is beside the point.
        """
        cutpoint, potentials = obligation.cutpoint, self._potentials
        candidates = self._context.candidates(cutpoint)
        terms = {
            n: term for n, term in potentials.terms(cutpoint, candidates.reader).items() if n in features
        }
        usual = potentials.point(candidates.own[-1], cutpoint) if candidates.own else {}
        likeness = t.total(term.equals(usual[n]) for n, term in terms.items() if usual)
        given = [obligation.when, *(candidate.term for candidate in offered)]
        for tier, sliced in looks if terms else ():
            answer = self._context.solver.ask(
                obligation.bad, given, tier, [*terms.values()], (), sliced, likeness
            )
            if answer.model:
                point = {n: answer.model[term] for n, term in terms.items()}
                return point, {n for n in point if point[n] != usual.get(n)}
        return {}, set()

    def _first(
        self, cutpoint: Cutpoint, point: Vector, tries: Iterable[tuple[Vector, bool]], may_reset: bool = True
    ) -> Candidate | None:
        """Each try has the features to use, with their costs, and whether guesses may help."""
        arriving, potentials = self._context.cutpoints.arriving, self._potentials
        earlier = flow.reachable([cutpoint], lambda target: (edge.source for edge in arriving[target]))
        edges = [edge for target in earlier for edge in arriving[target]]
        for costs, is_guessing in tries:
            if found := potentials.bound(edges, cutpoint, point, costs, is_guessing, may_reset):
                kin = {at: potentials.adopt(found, at) for at in earlier if at != START}
                for candidate in filter(None, kin.values()):
                    candidate.kin = kin
                return kin[cutpoint]
        return None


def _as_clock(feature: Expr) -> int:
    """If it may say how far play has got, a cost that is lower for the likelier."""
    if all(table.use is Use.COUNTER for table in feature.reads):
        return 1 if feature.op in ("load", "size") else 2
    is_lone = all(table.size == 1 and table.use is not Use.COUNTS for table in feature.reads)
    return 2 * is_lone


def _is_reset(table: Table, machine: Machine) -> bool:
    """Whether some lap may start it afresh."""
    actions = (action for block in machine.blocks.values() if block.loops for action in block.actions)
    return any(
        table in action.writes
        and (action.pieces.op == "bag" if isinstance(action, Transfer) else table not in action.reads)
        for action in actions
    )


def _is_one_of_many(feature: Expr) -> bool:
    """Such as one place in a hand. These are mostly alike, and their totals make for far fewer fits."""
    is_entry = feature.op == "load" and feature.table.size > _FEW_SLOTS
    return is_entry and any(axis.type != PLAYER for table in feature.reads for axis in table.axes)


def _cost(feature: Expr, odd: set[Table]) -> int:
    """How far the loops have got is the likeliest thing to hold a number down, and then a lone count."""
    lasting = {table for table in feature.reads if table.lasting}
    if feature.op == "load" and feature.table.size == 1 and feature.table.type == NUMBER:
        return {Use.COUNTER: 1, Use.STATE: 10, Use.FIXED: 40}.get(feature.table.use, 20)
    return 1 if not lasting else 20 if lasting & odd else _FAR
