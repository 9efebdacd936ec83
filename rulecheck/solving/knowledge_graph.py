"""The steps of a game with secrets, each with what every seat makes of it.

Many plays come to the same position and the same views, so each such state is stepped from just once. What a
seat has seen so far is a number, from a trie that all plays share.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from rulecheck.knowledge.observations import ObservationModel, Viewpoint, watched_step
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position, name_key

Histories = tuple[int, ...]
"""For each seat, all that it has seen and picked."""


class _Mind(NamedTuple):
    view: Viewpoint
    untold: tuple[Hashable, ...] = ()
    """What it has noticed in another's part of a `together`, where it cannot tell one step from the next."""


class Step(NamedTuple):
    after: "State"
    sights: tuple[int, ...]
    """For each seat, a number for what it learns, or 0 if it cannot tell that there was a step."""


@dataclass(eq=False)
class State:
    """Once play has stopped it has no picks."""

    position: Position = ()
    minds: tuple[_Mind, ...] = ()
    seat: int | None = None
    picks: list[Value] = field(default_factory=list)
    """In the order of their names, since the rules' order may depend on a secret."""
    names: tuple[str, ...] = ()
    odds: list[float] = field(default_factory=list)
    fault: int | None = None
    steps: dict[int, Step] = field(default_factory=dict)


class KnowledgeGraph:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.model = engine, ObservationModel(engine)
        self.steps_made = 0
        self._states: dict[Hashable, State] = {}
        self._sights: dict[Hashable, int] = {}
        self._histories: dict[tuple[int, int], int] = {}
        seats = range(engine.machine.players)
        first = self._take(None, None, [_Mind(self.model.before_play(seat)) for seat in seats])
        self.start = first.after
        self.first_histories = self.extended((0,) * len(seats), first)

    def step(self, state: State, place: int) -> Step:
        if place not in state.steps:
            minds = list(state.minds)
            if state.seat is not None:
                view, untold = minds[state.seat]
                minds[state.seat] = _Mind(view, (*untold, (state.names, place)))
            state.steps[place] = self._take(state.position, state.picks[place], minds)
        return state.steps[place]

    def extended(self, histories: Histories, step: Step) -> Histories:
        known = self._histories
        return tuple(
            known.setdefault(pair, len(known) + 1) if pair[1] else pair[0]
            for pair in zip(histories, step.sights, strict=False)
        )

    def knowledge(self, state: State, histories: Histories, seat: int) -> tuple[int, int]:
        """All that a seat knows at a pause, even while it waits in a `together`."""
        untold = state.minds[seat].untold
        return histories[seat], self._sights.setdefault((untold,), len(self._sights) + 1) if untold else 0

    def has_loop(self) -> bool:
        """Among the steps that have been made."""
        onward = {state: [step.after for step in state.steps.values()] for state in self._states.values()}
        try:
            TopologicalSorter(onward).prepare()
        except CycleError:
            return True
        return False

    def _take(self, position: Position | None, pick: Value, minds: list[_Mind]) -> Step:
        self.steps_made += 1
        try:
            step = watched_step(self.engine, position, pick)
        except Fault as fault:
            return Step(State(fault=fault.site), ())
        if self.engine.stepper.is_over(step.after):
            return Step(self._states.setdefault(step.after, State(step.after)), ())
        sights = []
        for seat, mind in enumerate(minds):
            view, noticed = self.model.follow(mind.view, step)
            asked, untold = self.model.asked(view, step.after), (*mind.untold, *noticed)
            minds[seat] = _Mind(view, () if asked else untold)
            sight = untold, view.picture, asked
            sights.append(self._sights.setdefault(sight, len(self._sights) + 1) if asked else 0)
        key = step.after, tuple(minds)
        if (state := self._states.get(key)) is None:
            state = self._states[key] = self._paused(*key)
        return Step(state, tuple(sights))

    def _paused(self, position: Position, minds: tuple[_Mind, ...]) -> State:
        try:
            weights, seat = Counter(self.engine.stepper.options(position)), self.engine.seat(position)
        except Fault as fault:
            return State(fault=fault.site)
        names = {pick: name_key(self.engine.name(position, pick)) for pick in weights}
        picks, total = sorted(weights, key=names.__getitem__), weights.total()
        odds = [weights[pick] / total if seat is None else 1.0 for pick in picks]
        return State(position, minds, seat, picks, tuple(names[pick] for pick in picks), odds)
