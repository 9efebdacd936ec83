"""Shows that play cannot go round for ever, by finding numbers that never rise on the way and must fall.

Every measure is bounded. So a play that stays in one cycle of cutpoints for ever must, from some point on,
leave unchanged each measure that never rises there. If no cycle is left once that is assumed, there is none.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from functools import partial, reduce
from operator import or_
from typing import NamedTuple

from rulecheck.machine import build
from rulecheck.machine.expr import Expr
from rulecheck.machine.shapes import Scalar, scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.cutpoints import Cutpoint, Edge
from rulecheck.proofs.induction.facts import is_usable
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.measures import Measures
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.search import graphs
from rulecheck.smt import terms as t
from rulecheck.smt.lemmas import NO_SLICE, TABLES_ONLY, Slice
from rulecheck.smt.solver import Answer
from rulecheck.smt.terms import FALSE, TRUE, Term, Tier

_MOST_LOOPS = 3
_MOST_SUMS = 8
_MOST_CASES = 4
Direction = tuple[Expr, int]
"""A measure, and 1 if it is hoped never to rise or -1 if never to fall."""
Rank = Callable[[Edge], Term]
"""By how much a step raises a number that is hoped never to rise."""


class Look(NamedTuple):
    tier: Tier
    tables: frozenset[Table] = frozenset()
    """If there are any, all other state is ignored."""
    is_by_form: bool = False
    """Whether to go only by the counters of loops."""
    is_sure: bool = False
    """Whether to assume only what is proved. Then every measure that never rises can be used at once."""
    is_wide: bool = False
    """Whether to try the features that the rules do not name, which make for harder questions."""


SURE = Look(Tier.SUPPLY, is_sure=True)
WIDE = SURE._replace(is_wide=True)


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
        self._looks = [Look(Tier.OUTLINE, is_by_form=True, is_sure=True), SURE]
        self._looks += [Look(Tier.OUTLINE, sizes)] if sizes and machine.words.grids else []
        self._looks += [WIDE] if induction.effort.sums else []
        self._looks += map(Look, dict.fromkeys([Tier.OUTLINE, top] if induction.effort.guesses else []))
        self._sums_left = _MOST_SUMS if induction.effort.sums else 0
        self.unranked: list[Edge] = []
        """The last cycle that was worked on."""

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
            self.unranked = cycle
            for look, measures, rank in self._ranks(cycle, used):
                level = [replace(e, when=e.when & rank(e).equals(0)) for e in cycle] if rank else cycle
                cut = [edge for edge in level if self.ask(edge, edge.when, look).is_no]
                if rank or cut:
                    obligations += (
                        Obligation(e.source, rank(e) > 0, e.when, about=look.tables) for e in cycle if rank
                    )
                    obligations += (Obligation(edge.source, edge.when, about=look.tables) for edge in cut)
                    onward = used.union(measures)
                    pending += [(rest, onward) for rest in cycles(edge for edge in level if edge not in cut)]
                    break
            else:
                if (exits := self._soon_left(cycle, matters)) is not None:
                    obligations += exits
                elif split := self._by_cases(cycle):
                    obligations += split[0]
                    pending += [(rest, used) for rest in split[1]]
                else:
                    return None
        return obligations

    def _ranks(
        self, cycle: list[Edge], used: frozenset[Expr]
    ) -> Iterator[tuple[Look, list[Expr], Rank | None]]:
        """The plainest first. With no rank, a closer look may still show that some step is never taken."""
        for look in self._looks:
            steady = self._never_rising(cycle, self.directions(cycle, used, look), look)
            if hopes := self._moving(cycle, steady, look):
                yield look, [measure for measure, _ in hopes], partial(self.joint_change, hopes)
            elif not look.is_by_form:
                yield look, [], None
        potentials = self._induction.potentials
        if self._sums_left and (potential := potentials.falling(cycle)):
            self._sums_left -= 1
            yield Look(Tier.SUPPLY), [], partial(potentials.change, potential)

    def _by_cases(self, cycle: list[Edge]) -> tuple[list[Obligation], list[list[Edge]]] | None:
        """A flag that no step changes has one value all round the cycle, and each may rule a step out."""
        cutpoints, candidates = self._induction.cutpoints, self._induction.candidates
        live = frozenset.intersection(*(cutpoints.machine.blocks[edge.source.block].live for edge in cycle))
        tested = cutpoints.tables_in(reduce(or_, (edge.when.marks for edge in cycle)))
        for table in (x for x in cutpoints.machine.tables if x in tested and _is_flag(x)):
            if not is_usable(flag := build.load(table), live):
                continue
            changes = {edge: ~self.change((flag, 1), edge).equals(0) for edge in cycle}
            if not all(self.ask(edge, change, SURE).is_no for edge, change in changes.items()):
                continue
            obligations, rest = [Obligation(e.source, change, e.when) for e, change in changes.items()], []
            for value in scalar(table.shape).values:
                case = [
                    replace(e, when=e.when & candidates(e.source).reader.number(flag).equals(value))
                    for e in cycle
                ]
                if not (cut := [edge for edge in case if self.ask(edge, edge.when, SURE).is_no]):
                    break
                obligations += (Obligation(edge.source, edge.when) for edge in cut)
                rest += cycles(edge for edge in case if edge not in cut)
            else:
                return obligations, rest
        return None

    def _soon_left(self, cycle: list[Edge], matters: Callable[[Cutpoint], bool]) -> list[Obligation] | None:
        """A loop that seeks the next player still in has no falling number, but ends within a round."""
        cutpoints, blocks = self._induction.cutpoints, {edge.source.block for edge in cycle}
        if len(blocks) > _MOST_LOOPS or not blocks <= cutpoints.machine.spinning.keys():
            return None
        obligations, most = [], (cutpoints.machine.players + 1) * len(blocks)
        for cutpoint, edge in {edge.source: edge for edge in cycle if matters(edge.source)}.items():
            stays = cutpoints.stays(cutpoint, blocks, most)
            if not self.ask(replace(edge, when=TRUE), stays, Look(Tier.OUTLINE)).is_no:
                return None
            obligations.append(Obligation(cutpoint, stays))
        return obligations

    def ask(self, edge: Edge, goal: Term, look: Look) -> Answer:
        if goal is FALSE:
            return Answer("no")
        given, sliced = self._setting(edge, goal, look)
        return self._induction.solver.ask(goal, given, look.tier, sliced=sliced)

    def _setting(self, edge: Edge, goal: Term, look: Look) -> tuple[list[Term], Slice]:
        induction = self._induction
        sliced = induction.cutpoints.slice_for(look.tables) if look.tables else NO_SLICE
        marks = (goal.marks | edge.when.marks) & ~sliced.far
        if look.is_sure:
            offered = induction.candidates(edge.source).proved(induction.cutpoints.tables_in(marks))
        else:
            offered = induction.offered(edge.source, marks)
        return [
            edge.when,
            *(each.term for each in offered),
        ], TABLES_ONLY if look.tier is Tier.SUPPLY else sliced

    def change(self, hope: Direction, edge: Edge) -> Term:
        (measure, sign), before = hope, self._induction.candidates(edge.source).reader
        return (edge.after.number(measure) - before.number(measure)) * sign

    def joint_change(self, hopes: list[Direction], edge: Edge) -> Term:
        return t.total(self.change(hope, edge) for hope in hopes)

    def _moving(self, cycle: list[Edge], hopes: list[Direction], look: Look) -> list[Direction]:
        """Those that really move. Where guesses must be proved for each, only the plainest."""
        moving = [(measure, sign) for measure, sign in hopes if (measure, -sign) not in hopes]
        moving.sort(key=lambda hope: sum(self.change(hope, edge).high > 0 for edge in cycle))
        return moving if look.is_sure else moving[:1]

    def directions(self, cycle: list[Edge], used: Container[Expr], look: Look) -> list[Direction]:
        """Both ways for each measure that means something all round the cycle, and that some step touches."""
        blocks, measures = sorted({edge.source.block for edge in cycle}), self._measures
        live = frozenset.intersection(*(self._induction.cutpoints.machine.blocks[b].live for b in blocks))
        known = [*measures.at(blocks[0]), *measures.totals, *(measures.features if look.is_wide else ())]
        return [
            (measure, sign)
            for measure in dict.fromkeys(known)
            if measure not in used and is_usable(measure, live) and _is_in_view(measure, look)
            if any(self.change((measure, 1), edge) is not t.ZERO for edge in cycle)
            for sign in (1, -1)
        ]

    def never(self, edge: Edge, events: list[Term], look: Look) -> set[Term]:
        """Those that cannot happen on the step."""
        given, sliced = self._setting(edge, t.some(events), look)
        models, is_sure = self._induction.solver.examples(events, given, look.tier, (), sliced)
        return {e for e in events if e is FALSE or (is_sure and not any(model[e] for model in models))}

    def _never_rising(self, cycle: list[Edge], hopes: list[Direction], look: Look) -> list[Direction]:
        for edge in cycle:
            rises = {hope: self.change(hope, edge) > 0 for hope in hopes}
            never = self.never(edge, list(rises.values()), look)
            hopes = [hope for hope in hopes if rises[hope] in never]
        return hopes


def _is_flag(table: Table) -> bool:
    is_small = isinstance(table.shape, Scalar) and 1 < table.shape.count <= _MOST_CASES
    return is_small and table.size == 1 and table.use in (Use.STATE, Use.LOCAL)


def _is_in_view(measure: Expr, look: Look) -> bool:
    if look.is_by_form:
        return measure.op in ("load", "size") and all(table.use is Use.COUNTER for table in measure.reads)
    tables = (table for table in measure.reads if table.lasting and table.use is not Use.COUNTS)
    return not look.tables or look.tables.issuperset(tables)
