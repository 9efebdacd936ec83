"""Walks the plays of a game with secrets, shortest first, and sums what they pay by each camp's sequence."""

from collections import defaultdict
from collections.abc import Iterator

from rulecheck.budget import Budget
from rulecheck.solving.contests import Contest
from rulecheck.solving.knowledge_graph import Histories, KnowledgeGraph, State
from rulecheck.solving.limits import Limits, Stop
from rulecheck.solving.sequence_form import InformationSet, SequenceForm

Sequences = tuple[int, int]
Layer = dict[tuple[State, Histories, Sequences], float]
"""The plays of one length, with chance's share in each. Those that nobody can tell apart are merged."""

# What a play and a new step take, in instructions and in bytes. A play's bytes allow for the linear program.
_PLAY_WORK, _PLAY_BYTES = 40_000, 900
_STEP_WORK, _SLOT_WORK, _LAP_WORK = 100_000, 2_000, 2_000
_STEP_BYTES, _SLOT_BYTES = 600, 24


class GameTree:
    """A play that faults, or that is cut off at a limit, pays an unknown amount."""

    def __init__(self, graph: KnowledgeGraph, contest: Contest, limits: Limits, budget: Budget) -> None:
        self._graph, self._contest, self._limits, self._budget = graph, contest, limits, budget
        seats = range(contest.machine.players)
        self._camps = [[seat for seat in seats if contest.camp(seat) == camp] for camp in (0, 1)]
        self._worths: dict[State, float] = {}
        self._counted, self._steps, self._laps = 0, graph.steps_made, graph.engine.stepper.laps
        self.forms = SequenceForm(), SequenceForm()
        self.plays = 0
        self.paid: dict[Sequences, float] = defaultdict(float)
        self.unknown: dict[Sequences, float] = defaultdict(float)
        self.misses: tuple[set[Sequences], set[Sequences]] = set(), set()
        """For each camp, where a play may end with less than its best result."""
        self.fault: int | None = None
        self.stop: Stop | None = None
        self._best = float(contest.limits[1]), float(contest.limits[0])
        layer: Layer = defaultdict(float)
        self._arrive(layer, graph.start, graph.first_histories, (0, 0), 1.0)
        while layer:
            layer = self._next(layer)

    def gains(self, camp: int) -> Iterator[tuple[int, int, float]]:
        """What the camp gets if all that is unknown goes its way, with the other camp's sequence first."""
        sign = -1 if camp else 1
        for pair, amount in self.paid.items():
            yield pair[1 - camp], pair[camp], sign * amount
        for pair, chance in self.unknown.items():
            yield pair[1 - camp], pair[camp], sign * self._best[camp] * chance

    def known(self, seat: int, histories: Histories, state: State) -> tuple[object, ...]:
        """What a chooser goes on. Several sides that join forces may pool it, but a team may not."""
        camp = self._contest.camp(seat)
        is_pooled = camp == 1 and self._contest.is_against_all
        return seat, state.names, histories[seat], self._shared(seat, histories, state) if is_pooled else ()

    def _shared(self, seat: int, histories: Histories, state: State) -> tuple[object, ...]:
        """What the rest of its camp knows."""
        others = (other for other in self._camps[self._contest.camp(seat)] if other != seat)
        return tuple(self._graph.knowledge(state, histories, other) for other in others)

    def _next(self, layer: Layer) -> Layer:
        later: Layer = defaultdict(float)
        for (state, histories, sequences), chance in layer.items():
            self.stop = self.stop or self._limit_met()
            if self.stop:
                self._give_up(sequences, chance)
            else:
                self._branch(later, state, histories, sequences, chance)
        return later

    def _branch(
        self, later: Layer, state: State, histories: Histories, sequences: Sequences, chance: float
    ) -> None:
        camp = None if state.seat is None else self._contest.camp(state.seat)
        first = 0 if camp is None else self._information_set(state, histories, sequences[camp]).first
        for place, odds in enumerate(state.odds):
            if camp is not None:
                sequences = (sequences[0], first + place) if camp else (first + place, sequences[1])
            # One choice can be too wide for the limits by itself.
            if place % 64 == 63:
                self.stop = self.stop or self._limit_met()
            if self.stop:
                self._give_up(sequences, chance * odds)
                continue
            step = self._graph.step(state, place)
            self._arrive(later, step.after, self._graph.extended(histories, step), sequences, chance * odds)

    def _information_set(self, state: State, histories: Histories, parent: int) -> InformationSet:
        assert state.seat is not None
        camp = self._contest.camp(state.seat)
        shared = self._shared(state.seat, histories, state)
        return self.forms[camp].enter(
            parent, shared, self.known(state.seat, histories, state), len(state.picks)
        )

    def _arrive(
        self, later: Layer, state: State, histories: Histories, sequences: Sequences, chance: float
    ) -> None:
        self.plays += 1
        if state.picks:
            later[state, histories, sequences] += chance
        elif state.fault is not None:
            self.fault = state.fault if self.fault is None else self.fault
            self._give_up(sequences, chance)
        else:
            if (worth := self._worths.get(state)) is None:
                worth = self._worths[state] = float(self._contest.worth(self._graph.engine, state.position))
            self.paid[sequences] += chance * worth
            for misses, best in zip(self.misses, self._best, strict=True):
                if worth != best:
                    misses.add(sequences)

    def _give_up(self, sequences: Sequences, chance: float) -> None:
        self.unknown[sequences] += chance
        for misses in self.misses:
            misses.add(sequences)

    def _limit_met(self) -> Stop | None:
        graph, machine = self._graph, self._contest.machine
        if self.plays - self._counted < 64:
            return None
        slots, laps = len(machine.initial) * machine.players, graph.engine.stepper.laps
        self._budget.spend(
            (self.plays - self._counted) * _PLAY_WORK
            + (graph.steps_made - self._steps) * (_STEP_WORK * machine.players + _SLOT_WORK * slots)
            + (laps - self._laps) * _LAP_WORK
        )
        self._counted, self._steps, self._laps = self.plays, graph.steps_made, laps
        self._limits.progress(self.plays)
        step_bytes = _STEP_BYTES * machine.players + _SLOT_BYTES * slots
        if self.plays * _PLAY_BYTES + graph.steps_made * step_bytes > self._limits.memory:
            return "memory"
        return "work" if self._budget.is_spent else None
