"""Looks for two plays that one player cannot tell apart until the rules give the difference away."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import NamedTuple

from rulecheck.budget import Budget, Spent
from rulecheck.goals import Sighting
from rulecheck.knowledge.notices import Asked, Notice
from rulecheck.knowledge.observations import ObservationModel
from rulecheck.knowledge.worlds import Sight, World, Worlds
from rulecheck.machine.program import Machine, Pause
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine
from rulecheck.search.referee import picks_of


class Leak(NamedTuple):
    seat: int
    asked: tuple[Asked, Asked]
    """What the seat finds at the end of each play."""


class LeakSearch:
    def __init__(self, engine: Engine, budget: Budget) -> None:
        model = ObservationModel(engine)
        self._sees_each_step = not any(pause.is_veiled for pause in engine.pauses.values())
        """If so, the search by looks at the table is also one by steps, and finds a shortest leak."""
        cost = step_cost(model)
        self._seats, self._worlds = range(engine.machine.players), Worlds(model, lambda: budget.charge(cost))

    def exhaust(self) -> Sighting | bool:
        """Follows all that each player can come to know. Gives a leak, or whether it got to the end."""
        worlds = self._worlds
        try:
            pending: deque[Iterable[World | None]] = deque([worlds.start(seat)] for seat in self._seats)
            met: set[frozenset[object]] = set()
            while pending:
                groups: dict[Sight, dict[object, World]] = {}
                for world in worlds.looks(pending.popleft()):
                    groups.setdefault(world.sight, {}).setdefault(world.identity, world)
                if found := _asked_differently(groups) or self._interrupted(groups):
                    return Sighting(
                        picks_of(found[0].trail),
                        "exhaustive",
                        self._sees_each_step,
                        twin=picks_of(found[1].trail),
                    )
                for group in groups.values():
                    if frozenset(group) not in met:
                        met.add(frozenset(group))
                        pending.append(self._onward(list(group.values())))
        except Spent:
            return False
        return True

    def confirm(self, picks: Sequence[Value], twin: Sequence[Value]) -> Leak | None:
        for seat in self._seats:
            one, other = self._looks_along(seat, picks), self._looks_along(seat, twin)
            if one and other and [world.sight for world in one[:-1]] == [world.sight for world in other[:-1]]:
                first, second = one[-1].asked, other[-1].asked
                if first and second and telltale(self._worlds, one[-1], other[-1]):
                    return Leak(seat, (first, second))
        return None

    def _interrupted(self, groups: dict[Sight, dict[object, World]]) -> tuple[World, World] | None:
        """Within each group, the same player is asked."""
        seats: dict[tuple[Notice, ...], set[int | None]] = {}
        for (noticed, _), group in groups.items():
            for length in range(len(noticed) + 1):
                seats.setdefault(noticed[:length], set()).add(_asked_seat(next(iter(group.values()))))
        for (noticed, _), group in groups.items():
            for world in group.values() if len(seats[noticed]) > 1 else ():
                for sight in _sights_once_answered(self._worlds, world):
                    for ahead in groups.get(sight, {}).values():
                        if _has_gone_past(self._worlds, world, ahead):
                            return world, ahead
        return None

    def _onward(self, group: list[World]) -> Iterable[World | None]:
        worlds = self._worlds
        return (worlds.step(world, pick) for world in group for pick in dict.fromkeys(worlds.options(world)))

    def _looks_along(self, seat: int, picks: Sequence[Value]) -> list[World]:
        """Nothing unless the seat looks at the table at the end."""
        met = [self._worlds.start(seat)]
        for pick in picks:
            met.append(met[-1] and self._worlds.step(met[-1], pick))
        return [world for world in met if world and world.asked] if met[-1] and met[-1].asked else []


def step_cost(model: ObservationModel) -> float:
    """Of a step that a seat watches."""
    return 3 + len(model.things) / 10


def telltale(worlds: Worlds, one: World, other: World) -> tuple[World, World] | None:
    """The two looks, with that of the telling question first, if they are a leak after like pasts.

    Either they show the same and ask differently, or one play stops at a question, the other has gone on to
    ask somebody else on another line, and some answer would make the two show the same.
    """
    if one.sight == other.sight:
        return _in_order(one, other) if one.asked != other.asked else None
    for stopped, ahead in permutations((one, other)) if _has_gone_past(worlds, one, other) else ():
        is_behind = ahead.noticed[: len(stopped.noticed)] == stopped.noticed
        if is_behind and ahead.sight in _sights_once_answered(worlds, stopped):
            return stopped, ahead
    return None


def is_one_question(machine: Machine, one: object, other: object) -> bool:
    """Whether they are pauses that were written in the same place, however often it was lowered."""
    if not (isinstance(one, Pause) and isinstance(other, Pause)):
        return False
    return str(machine.sites[one.site].span) == str(machine.sites[other.site].span)


def _has_gone_past(worlds: Worlds, stopped: World, ahead: World) -> bool:
    exits = (worlds.machine.blocks[world.position[0]].exit for world in (stopped, ahead))
    return _asked_seat(stopped) != _asked_seat(ahead) and not is_one_question(worlds.machine, *exits)


def _sights_once_answered(worlds: Worlds, world: World) -> Iterable[Sight]:
    """What the seat would have taken in by its next look, had it missed this question and the answer."""
    if _asked_seat(world) is not None and not world.view.parts:
        for pick in dict.fromkeys(worlds.options(world)):
            if (after := worlds.step(world, pick)) and after.asked:
                yield world.noticed + after.noticed[1:], after.view.picture


def _asked_differently(groups: dict[Sight, dict[object, World]]) -> tuple[World, World] | None:
    for first, *others in (group.values() for group in groups.values()):
        if other := next((world for world in others if world.asked != first.asked), None):
            return _in_order(first, other)
    return None


def _in_order(one: World, other: World) -> tuple[World, World]:
    return (other, one) if _asked_seat(one) is None else (one, other)


def _asked_seat(world: World) -> int | None:
    return world.asked.seat if world.asked else None
