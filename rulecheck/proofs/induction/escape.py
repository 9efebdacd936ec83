"""Shows that from every position some way of picking, by the players and by chance, ends the game.

It is a ranking with a choice. Each position must have a move that does not raise the measure. Those with a
move that lowers it, or that leaves the cycle, are done with. The rest are held to their level moves, and
ranked again. A fault counts as an ending, since play stops there.
"""

from collections.abc import Callable, Container, Iterator
from functools import partial
from statistics import fmean
from typing import NamedTuple

from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Finish, Pause
from rulecheck.machine.shapes import Scalar, collection
from rulecheck.proofs.induction.candidates import Materials
from rulecheck.proofs.induction.cutpoints import Cutpoint, Edge
from rulecheck.proofs.induction.houdini import Induction
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.proofs.induction.ranking import SURE, WIDE, Direction, Rank, Ranking, cycles
from rulecheck.smt import terms as t
from rulecheck.smt.steps import Forced
from rulecheck.smt.terms import FALSE, TRUE, ZERO, Term
from rulecheck.value_types import NUMBER

_FEW_PICKS = 8
_MOST_TRIES = 4
_SAMPLES_READ = 20


class Move(NamedTuple):
    allowed: Term
    edges: tuple[Edge, ...]
    """Those that stay in the cycle."""


class Node(NamedTuple):
    waiting: Term
    """The states at a cutpoint for which no way on has been shown yet."""
    moves: tuple[Move, ...]


Region = dict[Cutpoint, Node]


class Escape:
    """Gives the obligations that make its argument a proof."""

    def __init__(self, induction: Induction, materials: Materials) -> None:
        self._induction, self._materials, self._cutpoints = induction, materials, induction.cutpoints
        self._ranking = Ranking(induction, materials.measures)

    def obligations(self) -> list[Obligation] | None:
        edges = (edge for group in self._cutpoints.leaving.values() for edge in group)
        looping = dict.fromkeys(edge.source for cycle in cycles(edges) for edge in cycle)
        return self._solve_parts({cutpoint: self._node(cutpoint) for cutpoint in looping}, frozenset())

    def _node(self, cutpoint: Cutpoint) -> Node:
        """The first move is a pick that we have no say in, so that there always is one."""
        cutpoints, pause = self._cutpoints, self._cutpoints.machine.pauses.get(cutpoint.block)
        forced = (cutpoints.forced(cutpoint, pick) for pick in _picks(pause)) if pause else ()
        moves = [Move(TRUE, tuple(cutpoints.leaving[cutpoint]))]
        moves += (Move(is_option, tuple(edges)) for is_option, edges in forced if is_option is not FALSE)
        return Node(cutpoints.step(cutpoint).is_option, tuple(moves))

    def _solve_parts(self, region: Region, used: frozenset[Expr]) -> list[Obligation] | None:
        found: list[Obligation] = []
        for cycle in cycles(_edges(region)):
            inside = dict.fromkeys(edge.source for edge in cycle)
            # A cycle with no pause in it is left, or is a `runaway` fault.
            if any(cutpoint.block in self._cutpoints.machine.pauses for cutpoint in inside):
                part = {at: _kept(region[at], set(cycle)) for at in inside}
                if (obligations := self._solve(part, used)) is None:
                    return None
                found += obligations
        return found

    def _solve(self, region: Region, used: frozenset[Expr]) -> list[Obligation] | None:
        level, cuts = self._narrowed(region, lambda _: ZERO)
        if cuts:
            rest = self._solve_parts(level, used)
            return None if rest is None else cuts + rest
        for hopes in self._ranks(region, used):
            rank = partial(self._ranking.joint_change, hopes)
            level, cuts = self._narrowed(region, rank)
            if (rest := self._solve_parts(level, used.union(measure for measure, _ in hopes))) is not None:
                return [Obligation(at, _must_rise(node, rank)) for at, node in region.items()] + cuts + rest
        return None

    def _narrowed(self, region: Region, rank: Rank) -> tuple[Region, list[Obligation]]:
        """What is left once each state that can has lowered the rank, and the steps that are then cut."""
        left, cuts = Region(), list[Obligation]()
        for at, node in region.items():
            stays = (move.allowed.implies(_when(move, rank, lambda by: by >= 0)) for move in node.moves)
            waiting = node.waiting & t.every(stays)
            moves = [Move(m.allowed & _when(m, rank, lambda by: by.equals(0)), m.edges) for m in node.moves]
            events = {edge: waiting & move.allowed & edge.when for move in moves for edge in move.edges}
            never = self._never(at, list(events.values()))
            gone = {edge for edge, event in events.items() if event in never}
            cuts += [Obligation(at, t.some(events[edge] for edge in events if edge in gone))] * bool(gone)
            left[at] = _kept(Node(waiting, tuple(moves)), events.keys() - gone)
        return left, cuts

    def _ranks(self, region: Region, used: frozenset[Expr]) -> Iterator[list[Direction]]:
        """Measures that no move raises cost nothing, so if there are any, nothing else is tried."""
        ranking = self._ranking
        hopes = ranking.directions(list(_edges(region)), used, WIDE)
        for at, node in region.items():
            rises = {hope: _must_rise(node, partial(ranking.change, hope)) for hope in hopes}
            never = self._never(at, list(rises.values()))
            hopes = [hope for hope in hopes if rises[hope] in never]
        changes: dict[Direction, set[int]] = {hope: set() for hope in hopes}
        for at, node in region.items():
            events = {
                (hope, way): node.waiting & _can_move(node, partial(ranking.change, hope), way)
                for hope in hopes
                for way in (1, -1)
                if way not in changes[hope]
            }
            never = self._never(at, list(events.values()))
            for (hope, way), event in events.items():
                changes[hope] |= set() if event in never else {way}
        if free := [hope for hope in hopes if changes[hope] == {-1}]:
            yield free
        else:
            falling = (hope for hope in hopes if -1 in changes[hope])
            yield from (
                [hope] for hope in sorted(falling, key=lambda hope: self._trend(hope, region))[:_MOST_TRIES]
            )

    def _trend(self, hope: Direction, region: Region) -> float:
        """Below zero if the measure is lower where the sampled plays ended than on the way there."""
        (measure, sign), samples, blocks = hope, self._materials.samples, self._cutpoints.machine.blocks
        ends = [block for block in samples if isinstance(blocks[block].exit, Finish)]
        sides = [
            [self._materials.readings[measure](s) for b in group for s in samples.get(b, [])[:_SAMPLES_READ]]
            for group in (ends, sorted({cutpoint.block for cutpoint in region}))
        ]
        if not (all(sides) and all(table.lasting for table in measure.reads)):
            return 0
        values = sides[0] + sides[1]
        return sign * (fmean(sides[0]) - fmean(sides[1])) / max(1.0, float(max(values) - min(values)))

    def _never(self, cutpoint: Cutpoint, events: list[Term]) -> set[Term]:
        return self._ranking.never(
            Edge(cutpoint, cutpoint, TRUE, self._induction.candidates(cutpoint).reader), events, SURE
        )


def _picks(pause: Pause) -> list[Forced]:
    """Those worth telling apart. The top card of an ordered pile is not a matter of chance."""
    shape, picks = collection(pause.items.shape).item, list[Forced]()
    if isinstance(shape, Scalar) and not pause.any_order:
        is_few = shape.count <= _FEW_PICKS or bool(pause.labels)
        picks += shape.values if is_few else [shape.low, shape.high] if pause.type == NUMBER else []
    return [*picks, "decline", "accept"] if pause.decline else picks


def _edges(region: Region) -> Iterator[Edge]:
    return (edge for node in region.values() for move in node.moves for edge in move.edges)


def _kept(node: Node, edges: Container[Edge]) -> Node:
    moves = (Move(move.allowed, tuple(edge for edge in move.edges if edge in edges)) for move in node.moves)
    return Node(node.waiting, tuple(moves))


def _when(move: Move, rank: Rank, test: Callable[[Term], Term]) -> Term:
    """That the move stays in the cycle, and changes the rank in such a way."""
    return t.some(edge.when & test(rank(edge)) for edge in move.edges)


def _must_rise(node: Node, rank: Rank) -> Term:
    return node.waiting & t.every(m.allowed.implies(_when(m, rank, lambda by: by > 0)) for m in node.moves)


def _can_move(node: Node, rank: Rank, way: int) -> Term:
    return t.some(move.allowed & _when(move, rank, lambda by: by * way > 0) for move in node.moves)
