"""Shows that play cannot go round for ever, by finding numbers that never rise on the way and must fall.

Every measure is bounded. So a play that stays in one cycle of cutpoints for ever must, from some point on,
leave unchanged each measure that never rises there. If no cycle is left once that is assumed, there is none.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rulecheck.machine.expr import Expr
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.cutpoints import Cutpoint, Edge
from rulecheck.proofs.induction.facts import is_usable
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.measures import Measures
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.search import graphs
from rulecheck.smt import terms as t
from rulecheck.smt.lemmas import NO_SLICE
from rulecheck.smt.solver import Answer
from rulecheck.smt.terms import FALSE, TRUE, Term, Tier

_MOST_LOOPS = 3
_MOST_SUMS = 8
Direction = tuple[Expr, int]
"""A measure, and 1 if it is hoped never to rise or -1 if never to fall."""
Rank = Callable[[Edge], Term]
"""By how much a step raises a number that is hoped never to rise."""


class Look(NamedTuple):
    tier: Tier
    tables: frozenset[Table] = frozenset()
    """If there are any, all other state is ignored."""
    is_by_form: bool = False
    """Whether to go only by the counters of loops, and with no guesses."""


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
        self._looks = [Look(Tier.OUTLINE, is_by_form=True)]
        self._looks += [Look(Tier.OUTLINE, sizes)] if sizes and machine.words.grids else []
        self._looks += map(Look, dict.fromkeys([Tier.OUTLINE, top]))
        self._sums_left = _MOST_SUMS if induction.effort.sums else 0
        self.unranked: list[Edge] = []
        """The cycle for which nothing was found."""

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
            for look, measure, rank in self._ranks(cycle, used):
                level = [replace(e, when=e.when & rank(e).equals(0)) for e in cycle] if rank else cycle
                cut = [edge for edge in level if self.ask(edge, edge.when, look).is_no]
                if rank or cut:
                    obligations += (
                        Obligation(e.source, rank(e) > 0, e.when, about=look.tables) for e in cycle if rank
                    )
                    obligations += (Obligation(edge.source, edge.when, about=look.tables) for edge in cut)
                    onward = used.union([measure] if measure else [])
                    pending += [(rest, onward) for rest in cycles(edge for edge in level if edge not in cut)]
                    break
            else:
                if (exits := self._soon_left(cycle, matters)) is None:
                    self.unranked = cycle
                    return None
                obligations += exits
        return obligations

    def _ranks(
        self, cycle: list[Edge], used: frozenset[Expr]
    ) -> Iterator[tuple[Look, Expr | None, Rank | None]]:
        """The plainest first. With no rank, a closer look may still show that some step is never taken."""
        for look in self._looks:
            if hope := self._moving(cycle, self._one_way(cycle, used, look), look):
                yield look, hope[0], partial(self.change, hope)
            elif not look.is_by_form:
                yield look, None, None
        potentials = self._induction.potentials
        if self._sums_left and (potential := potentials.falling(cycle)):
            self._sums_left -= 1
            yield Look(Tier.SUPPLY), None, partial(potentials.change, potential)

    def _soon_left(self, cycle: list[Edge], matters: Callable[[Cutpoint], bool]) -> list[Obligation] | None:
        """A loop that seeks the next player still in has no falling number, but ends within a round."""
        cutpoints, blocks = self._induction.cutpoints, {edge.source.block for edge in cycle}
        if len(blocks) > _MOST_LOOPS or not blocks <= cutpoints.machine.spinning.keys():
            return None
        obligations, most = [], (cutpoints.machine.players + 1) * len(blocks)
        for cutpoint, edge in {edge.source: edge for edge in cycle if matters(edge.source)}.items():
            stays = cutpoints.stays(cutpoint, blocks, most, self._induction.solver.pace)
            if not self.ask(replace(edge, when=TRUE), stays, Look(Tier.OUTLINE)).is_no:
                return None
            obligations.append(Obligation(cutpoint, stays))
        return obligations

    def ask(self, edge: Edge, goal: Term, look: Look, watched: Iterable[Term] = ()) -> Answer:
        if goal is FALSE:
            return Answer("no")
        induction = self._induction
        sliced = induction.cutpoints.slice_for(look.tables) if look.tables else NO_SLICE
        marks = (goal.marks | edge.when.marks) & ~sliced.far
        offered = [] if look.is_by_form else induction.offered(edge.source, marks)
        given = [edge.when, *(candidate.term for candidate in offered)]
        return induction.solver.ask(goal, given, look.tier, list(watched), sliced=sliced)

    def change(self, hope: Direction, edge: Edge) -> Term:
        (measure, sign), before = hope, self._induction.candidates(edge.source).reader
        return (edge.after.number(measure) - before.number(measure)) * sign

    def _moving(self, cycle: list[Edge], hopes: list[Direction], look: Look) -> Direction | None:
        """One measure that really moves, the plainest first, since each one used must be proved."""
        for hope in sorted(hopes, key=lambda hope: sum(self.change(hope, e).high > 0 for e in cycle)):
            if any(not self.ask(edge, self.change(hope, edge) < 0, look).is_no for edge in cycle):
                return hope
        return None

    def directions(self, cycle: list[Edge], used: Container[Expr], look: Look) -> list[Direction]:
        """Both ways for each measure that means something all round the cycle, and that some step touches."""
        blocks, measures = sorted({edge.source.block for edge in cycle}), self._measures
        live = frozenset.intersection(*(self._induction.cutpoints.machine.blocks[b].live for b in blocks))
        known = [*measures.at(blocks[0]), *measures.totals, *measures.features]
        return [
            (measure, sign)
            for measure in dict.fromkeys(known)
            if measure not in used and is_usable(measure, live) and _is_in_view(measure, look)
            if any(self.change((measure, 1), edge) is not t.ZERO for edge in cycle)
            for sign in (1, -1)
        ]

    def _one_way(self, cycle: list[Edge], used: frozenset[Expr], look: Look) -> list[Direction]:
        hopes = self.directions(cycle, used, look)
        for edge in cycle:
            while hopes:
                rises = {hope: self.change(hope, edge) > 0 for hope in hopes}
                answer = self.ask(edge, t.some(rises.values()), look, rises.values())
                if answer.is_no:
                    break
                hopes = [hope for hope in hopes if rises[hope] is FALSE or answer.model.get(rises[hope]) == 0]
        return hopes


def _is_in_view(measure: Expr, look: Look) -> bool:
    if look.is_by_form:
        return measure.op in ("load", "size") and all(table.use is Use.COUNTER for table in measure.reads)
    tables = (table for table in measure.reads if table.lasting and table.use is not Use.COUNTS)
    return not look.tables or look.tables.issuperset(tables)
