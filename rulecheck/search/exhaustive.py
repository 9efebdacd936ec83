"""Lists every position that can follow a given one, nearest first."""

from dataclasses import replace
from typing import Literal

from rulecheck.budget import Budget
from rulecheck.goals import ENDLESS, TRAP, Ledger, Sighting
from rulecheck.machine import flow
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position
from rulecheck.python.stepping import StepTooLong
from rulecheck.search import graphs
from rulecheck.search.referee import START, Referee, Trail, picks_of, recorder

_OUT = 0
"""The node that stands for every ending and fault."""
_MOST_SLOTS = 60_000_000


class Atlas:
    """The positions found so far, and the steps between them. It can be extended in stages."""

    def __init__(self, referee: Referee, root: Position, trail: Trail) -> None:
        self.positions: list[Position] = [(), root]
        self.trails = [START, trail]
        self.steps: list[list[int]] = [[]]
        """For each position that is fully explored, where its options lead."""
        self.has_way_out = False
        self._referee = referee
        self._numbers = {root: 1}
        self._picks: list[list[Value]] = [[]]
        self._is_cut_short = False

    @property
    def is_complete(self) -> bool:
        return len(self.steps) == len(self.positions)

    @property
    def depth(self) -> int:
        """Every play of up to this many steps has been tested."""
        return self.trails[min(len(self.steps), len(self.trails) - 1)][0] - (not self.is_complete)

    def extend(self, budget: Budget, until_way_out: bool = False) -> None:
        self._referee.budget = budget
        try:
            while not (self.is_complete or self._is_cut_short or budget.is_spent):
                self._explore(len(self.steps), budget)
                if until_way_out and self.has_way_out:
                    return
        except StepTooLong:
            self._is_cut_short = True

    def trapped(self) -> Trail | None:
        """The way to the nearest position from which no ending or fault can be reached."""
        before = graphs.predecessors(self._graph())
        unexplored = range(len(self.steps), len(self.positions))
        free = set(flow.reachable([_OUT, *unexplored], before.__getitem__))
        return next((self.trails[node] for node in range(len(self.steps)) if node not in free), None)

    def loop(self, method: str) -> Sighting | None:
        """A play that comes back to one of its positions, if possible by the players' will alone."""
        graph, pauses = self._graph(), self._referee.engine.pauses
        is_luck = [bool(p) and p[0] in pauses and pauses[p[0]].kind != "choice" for p in self.positions]
        forced = graphs.staying(graph, is_luck, range(1, len(self.steps)))
        is_whole_game = self.is_complete and not self.trails[1][0]
        needs: Literal["will", "luck", ""] = "will" if forced else "luck" if is_whole_game else ""
        if forced:
            graph = [[t for t in ways if t in forced] if n in forced else [] for n, ways in enumerate(graph)]
        component = min(graphs.components(graph), key=min, default=None)
        if component is None:
            return None
        node = min(component)
        picks = list(picks_of(self.trails[node]))
        for target in graphs.shortest_cycle(graph, node, set(component)):
            picks.append(self._picks[node][self.steps[node].index(target)])
            node = target
        return Sighting(tuple(picks), method, needs=needs)

    def _graph(self) -> list[list[int]]:
        return self.steps + [[] for _ in range(len(self.positions) - len(self.steps))]

    def _explore(self, node: int, budget: Budget) -> None:
        position, trail, targets = self.positions[node], self.trails[node], []
        options = list(dict.fromkeys(self._referee.inspect(position, trail)))
        for count, pick in enumerate(options, 1):
            onward = (trail[0] + 1, trail, pick)
            reached = self._referee.advance(position, onward)
            target = _OUT if reached is None else self._numbers.setdefault(reached, len(self.positions))
            if reached is not None and target == len(self.positions):
                self.positions.append(reached)
                self.trails.append(onward)
            targets.append(target)
            if count % 256 == 0 and budget.is_spent:
                return
        self.steps.append(targets or [_OUT])
        self._picks.append(options)
        self.has_way_out |= _OUT in self.steps[-1]
        self._is_cut_short = len(self.positions) * len(position) > _MOST_SLOTS


class Exhaustive:
    """The search of a whole game, from its start."""

    def __init__(self, engine: Engine, ledger: Ledger) -> None:
        self._ledger = ledger
        referee = Referee(engine, recorder(ledger, "exhaustive"))
        first = referee.advance(None, START)
        self.atlas = None if first is None else Atlas(referee, first, START)

    def extend(self, budget: Budget) -> None:
        ledger, atlas = self._ledger, self.atlas
        if atlas:
            atlas.extend(budget)
            _note_loops(atlas, ledger, "exhaustive")
        is_complete = atlas is None or atlas.is_complete
        ledger.searched(atlas.depth if atlas else 0, len(atlas.positions) - 1 if atlas else 0, is_complete)
        for goal in (ENDLESS, TRAP) if is_complete else ():
            if goal not in ledger.seen:
                ledger.ruled_out(goal, "exhaustive")
            elif goal == TRAP:
                ledger.seen[goal] = replace(ledger.seen[goal], shortest=True)


def probe(engine: Engine, ledger: Ledger, start: tuple[Position, Trail], method: str, budget: Budget) -> None:
    """Search around one position, for a trap or a loop that play could enter there."""
    atlas = Atlas(Referee(engine, recorder(ledger, method)), *start)
    atlas.extend(budget)
    _note_loops(atlas, ledger, method)


def _note_loops(atlas: Atlas, ledger: Ledger, method: str) -> None:
    loop, known = atlas.loop(method), ledger.seen.get(ENDLESS)
    if loop is None:
        return
    if known is None or (not loop.needs, len(loop.picks)) < (not known.needs, len(known.picks)):
        ledger.saw(ENDLESS, loop)
    if (trail := atlas.trapped()) and ledger.improves(TRAP, trail[0]):
        ledger.saw(TRAP, Sighting(picks_of(trail), method))
