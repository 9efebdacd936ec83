"""Shows that play cannot go round for ever, by finding numbers that never rise on the way and must fall.

Every measure is bounded. So a play that stays in one cycle of cutpoints for ever must, from some point on,
leave unchanged each measure that never rises there. If no cycle is left once that is assumed, there is none.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from rulecheck.machine.expr import Expr
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.cutpoints import Cutpoint, Edge
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.measures import Measures
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.search import graphs
from rulecheck.smt import terms as t
from rulecheck.smt.lemmas import NO_SLICE
from rulecheck.smt.solver import Answer
from rulecheck.smt.terms import FALSE, TRUE, Term, Tier

_MOST_LOOPS = 3
Direction = tuple[Expr, int]
"""A measure, and 1 if it is hoped never to rise or -1 if never to fall."""


class Look(NamedTuple):
    tier: Tier
    tables: frozenset[Table] = frozenset()
    """If there are any, all other state is ignored."""


def cycles(edges: Iterable[Edge]) -> list[list[Edge]]:
    """The edges that lie on a cycle, by strongly connected component."""
    edges = list(edges)
    cutpoints = sorted({edge.source for edge in edges} | {edge.target for edge in edges})
    numbers = {cutpoint: number for number, cutpoint in enumerate(cutpoints)}
    graph: list[list[int]] = [[] for _ in cutpoints]
    for edge in edges:
        graph[numbers[edge.source]].append(numbers[edge.target])
    groups = [{cutpoints[number] for number in group} for group in graphs.components(graph)]
    return [[edge for edge in edges if edge.source in group and edge.target in group] for group in groups]


class Ranking:
    """Finds an argument that holds if the candidates do, and gives the obligations that make it a proof."""

    def __init__(self, induction: Induction, measures: Measures) -> None:
        self._induction, self._measures = induction, measures
        # Writing loops out helps to show that a board fills up, but is only a burden where cards run out.
        machine = induction.cutpoints.machine
        top = induction.effort.guessed if machine.words.grids else Tier.LINKS
        sizes = frozenset(zone.sizes for zone in machine.zones)
        self._looks = [Look(Tier.OUTLINE, sizes)] if sizes and machine.words.grids else []
        self._looks += map(Look, dict.fromkeys([Tier.OUTLINE, top]))

    def obligations(
        self, allowed: Callable[[Cutpoint], bool], matters: Callable[[Cutpoint], bool]
    ) -> list[Obligation] | None:
        """That no play keeps to allowed cutpoints for ever and passes one that matters again and again."""
        edges = (edge for group in self._induction.cutpoints.arriving.values() for edge in group)
        inside = cycles(edge for edge in edges if allowed(edge.source) and allowed(edge.target))
        pending: list[tuple[list[Edge], frozenset[Expr]]] = [(cycle, frozenset()) for cycle in inside]
        obligations: list[Obligation] = []
        while pending:
            cycle, used = pending.pop()
            if not any(matters(edge.source) for edge in cycle):
                continue
            for look in self._looks:
                steady = self._fewest(cycle, self._one_way(cycle, used, look), look)
                level = [self._level(edge, steady) for edge in cycle]
                cut = [edge for edge in level if self._ask(edge, edge.when, look).is_no]
                if steady or cut:
                    break
            else:
                if (exits := self._soon_left(cycle, matters)) is None:
                    return None
                obligations += exits
                continue
            obligations += (
                Obligation(e.source, self._rise(e, hope), e.when, about=look.tables)
                for e in cycle
                for hope in steady
            )
            obligations += (Obligation(edge.source, edge.when, about=look.tables) for edge in cut)
            onward = used.union(measure for measure, _ in steady)
            pending += [(smaller, onward) for smaller in cycles(edge for edge in level if edge not in cut)]
        return obligations

    def _soon_left(self, cycle: list[Edge], matters: Callable[[Cutpoint], bool]) -> list[Obligation] | None:
        """A loop that seeks the next player still in has no falling number, but ends within a round."""
        cutpoints, blocks = self._induction.cutpoints, {edge.source.block for edge in cycle}
        if len(blocks) > _MOST_LOOPS or not blocks <= cutpoints.machine.spinning.keys():
            return None
        obligations, most = [], (cutpoints.machine.players + 1) * len(blocks)
        for cutpoint, edge in {edge.source: edge for edge in cycle if matters(edge.source)}.items():
            stays = cutpoints.stays(cutpoint, blocks, most, self._induction.solver.pace)
            if not self._ask(replace(edge, when=TRUE), stays, Look(Tier.OUTLINE)).is_no:
                return None
            obligations.append(Obligation(cutpoint, stays))
        return obligations

    def _ask(self, edge: Edge, goal: Term, look: Look, watched: Iterable[Term] = ()) -> Answer:
        if goal is FALSE:
            return Answer("no")
        induction = self._induction
        sliced = induction.cutpoints.slice_for(look.tables) if look.tables else NO_SLICE
        offered = induction.offered(edge.source, (goal.marks | edge.when.marks) & ~sliced.far)
        given = [edge.when, *(candidate.term for candidate in offered)]
        return induction.solver.ask(goal, given, look.tier, list(watched), sliced=sliced)

    def _change(self, edge: Edge, measure: Expr) -> Term:
        return edge.after.number(measure) - self._induction.candidates(edge.source).reader.number(measure)

    def _rise(self, edge: Edge, hope: Direction) -> Term:
        return self._change(edge, hope[0]) * hope[1] > 0

    def _level(self, edge: Edge, steady: list[Direction]) -> Edge:
        return replace(edge, when=edge.when & t.every(self._change(edge, m).equals(0) for m, _ in steady))

    def _fewest(self, cycle: list[Edge], hopes: list[Direction], look: Look) -> list[Direction]:
        """One measure that really moves, the plainest first, since each one used must be proved."""
        for hope in sorted(
            hopes, key=lambda hope: sum(self._rise(edge, hope) is not FALSE for edge in cycle)
        ):
            if any(not self._ask(e, self._change(e, hope[0]) * hope[1] < 0, look).is_no for e in cycle):
                return [hope]
        return []

    def _one_way(self, cycle: list[Edge], used: frozenset[Expr], look: Look) -> list[Direction]:
        blocks = sorted({edge.source.block for edge in cycle})
        everywhere = set.intersection(*(set(self._measures.at(block)) for block in blocks))
        known = [m for m in self._measures.at(blocks[0]) if m in everywhere] + self._measures.totals
        known = [
            m
            for m in known
            if not look.tables
            or all(x in look.tables or not x.lasting for x in m.reads if x.use is not Use.COUNTS)
        ]
        moving = [m for m in known if m not in used and any(self._change(e, m) is not t.ZERO for e in cycle)]
        hopes = [(measure, sign) for measure in moving for sign in (1, -1)]
        for edge in cycle:
            while hopes:
                rises = {hope: self._rise(edge, hope) for hope in hopes}
                answer = self._ask(edge, t.some(rises.values()), look, rises.values())
                if answer.is_no:
                    break
                hopes = [hope for hope in hopes if rises[hope] is FALSE or answer.model.get(rises[hope]) == 0]
        return hopes
