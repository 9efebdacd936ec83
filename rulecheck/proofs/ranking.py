"""Shows that play cannot go round for ever, by finding numbers that never rise on the way and must fall.

Every measure is bounded. So a play that stays in one cycle of places for ever must, from some point on,
leave unchanged each measure that never rises there. If no cycle is left once that is assumed, there is none.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from rulecheck.proofs.induction import Edge, Induction
from rulecheck.proofs.measures import Measure, Measures
from rulecheck.proofs.places import Place
from rulecheck.search import graphs
from rulecheck.smt import terms as t
from rulecheck.smt.expressions import Reader
from rulecheck.smt.solver import Solver
from rulecheck.smt.terms import FALSE, Term, Tier

Direction = tuple[Measure, int]
"""A measure, and 1 if it is hoped never to rise or -1 if never to fall."""


def cycles(edges: Iterable[Edge]) -> list[list[Edge]]:
    """The edges that lie on a cycle, by strongly connected component."""
    edges = list(edges)
    places = sorted({edge.source for edge in edges} | {edge.target for edge in edges})
    numbers = {place: number for number, place in enumerate(places)}
    graph: list[list[int]] = [[] for _ in places]
    for edge in edges:
        graph[numbers[edge.source]].append(numbers[edge.target])
    groups = [{places[number] for number in group} for group in graphs.components(graph)]
    return [[edge for edge in edges if edge.source in group and edge.target in group] for group in groups]


class Ranking:
    def __init__(self, induction: Induction, measures: Measures, solver: Solver) -> None:
        self._induction, self._measures, self._solver = induction, measures, solver

    def unranked(self, allowed: Callable[[Place], bool]) -> set[Place]:
        """The allowed places that a play, keeping to allowed places, might pass for ever."""
        edges = (edge for group in self._induction.edges.values() for edge in group.values())
        inside = cycles(edge for edge in edges if allowed(edge.source) and allowed(edge.target))
        pending: list[tuple[list[Edge], frozenset[Measure]]] = [(cycle, frozenset()) for cycle in inside]
        left: set[Place] = set()
        while pending:
            cycle, used = pending.pop()
            tiers = dict.fromkeys([Tier.OUTLINE, self._induction.tiers.items])
            steady = next(filter(None, (self._one_way(cycle, used, tier) for tier in tiers)), [])
            if not steady:
                left |= {edge.source for edge in cycle}
                continue
            level = (
                replace(edge, when=edge.when & t.every(self._change(edge, m).equals(0) for m in steady))
                for edge in cycle
            )
            possible = [e for e, old in zip(level, cycle, strict=True) if self._can_happen(e, old)]
            pending += [(smaller, used.union(steady)) for smaller in cycles(possible)]
        return left

    def _can_happen(self, edge: Edge, old: Edge) -> bool:
        if edge.when is old.when:
            return True
        given, top = self._induction.given(edge.source), self._induction.tiers.items
        return not self._solver.refute(edge.when, given, top).is_no

    def _change(self, edge: Edge, measure: Measure) -> Term:
        return measure.read(edge.after) - measure.read(Reader(self._induction.places.state(edge.source)))

    def _one_way(self, cycle: list[Edge], used: frozenset[Measure], tier: Tier) -> list[Measure]:
        """The measures that move on some edge, and only ever in one direction."""
        blocks = sorted({edge.source.block for edge in cycle})
        everywhere = set.intersection(*(set(self._measures.at(block)) for block in blocks))
        moving = [
            measure
            for measure in [*self._measures.at(blocks[0]), *self._measures.totals]
            if (measure in everywhere or measure in self._measures.totals) and measure not in used
            if any(self._change(edge, measure) is not t.ZERO for edge in cycle)
        ]
        hopes: list[Direction] = [(measure, sign) for measure in moving for sign in (1, -1)]
        for edge in cycle:
            while hopes:
                rises = {hope: self._change(edge, hope[0]) * hope[1] > 0 for hope in hopes}
                tests = [test for test in rises.values() if test is not FALSE]
                answer = self._solver.ask(
                    edge.when & t.some(tests), self._induction.given(edge.source), tier, tests
                )
                if answer.is_no:
                    break
                hopes = [hope for hope in hopes if rises[hope] is FALSE or answer.model.get(rises[hope]) == 0]
        return list(dict.fromkeys(measure for measure, _ in hopes))
