"""The ways that a play might have gone, for all that one seat knows."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from rulecheck.knowledge.notices import Asked, Notice
from rulecheck.knowledge.observations import ObservationModel, Picture, Viewpoint, watched_step
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Position
from rulecheck.search.referee import START, Trail

Sight = tuple[tuple[Notice, ...], Picture]
"""All that a seat takes in from one look at the table to the next, apart from who is asked."""


class World(NamedTuple):
    position: Position
    view: Viewpoint
    noticed: tuple[Notice, ...]
    """Since the seat last looked at the table."""
    asked: Asked | None
    """None while it waits for the others in a `together`. It cannot tell how many steps that takes."""
    trail: Trail

    @property
    def sight(self) -> Sight:
        return self.noticed, self.view.picture

    @property
    def identity(self) -> tuple[Position, Viewpoint, tuple[Notice, ...]]:
        """All that its future depends on."""
        return self.position, self.view, () if self.asked else self.noticed


class Worlds:
    def __init__(self, model: ObservationModel, on_step: Callable[[], None] = lambda: None) -> None:
        self.machine = model.engine.machine
        self._model, self._stepper, self._on_step = model, model.engine.stepper, on_step

    def start(self, seat: int) -> World | None:
        """None if play faults, as for `step`."""
        return self._after(None, self._model.before_play(seat), (), None, START)

    def step(self, world: World, pick: Value) -> World | None:
        trail = (world.trail[0] + 1, world.trail, pick)
        return self._after(world.position, world.view, () if world.asked else world.noticed, pick, trail)

    def options(self, world: World) -> list[Value]:
        try:
            return [] if self._stepper.is_over(world.position) else self._stepper.options(world.position)
        except Fault:
            return []

    def looks(self, worlds: Iterable[World | None]) -> Iterator[World]:
        """Every way on from these to where the seat next looks at the table, the shortest first."""
        pending, met = list(filter(None, worlds)), set[object]()
        for world in pending:
            if world.asked:
                yield world
            elif world.identity not in met:
                met.add(world.identity)
                pending += filter(
                    None, (self.step(world, pick) for pick in dict.fromkeys(self.options(world)))
                )

    def _after(
        self,
        position: Position | None,
        view: Viewpoint,
        earlier: tuple[Notice, ...],
        pick: Value,
        trail: Trail,
    ) -> World | None:
        self._on_step()
        try:
            step = watched_step(self._model.engine, position, pick)
        except Fault:
            return None
        view, noticed = self._model.follow(view, step)
        return World(step.after, view, earlier + noticed, self._model.asked(view, step.after), trail)
