"""Looks for two plays that one player cannot tell apart until the rules give the difference away."""

import random
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulecheck.budget import Budget, Spent
from rulecheck.goals import Sighting
from rulecheck.knowledge.notices import Asked
from rulecheck.knowledge.observations import ObservationModel
from rulecheck.knowledge.worlds import Sight, World, Worlds
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine
from rulecheck.search.referee import picks_of

_MOST_TWINS = 3
_LONGEST_PLAY = 400


class Leak(NamedTuple):
    seat: int
    asked: tuple[Asked, Asked]
    """What the seat finds at the end of each play."""


class LeakSearch:
    def __init__(self, engine: Engine, budget: Budget) -> None:
        model = ObservationModel(engine)
        self._sees_each_step = not any(pause.is_veiled for pause in engine.pauses.values())
        """If so, the search by looks at the table is also one by steps, and finds a shortest leak."""
        cost = 3 + len(model.things) / 10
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
                for group in groups.values():
                    if leak := _compared(list(group.values()), "exhaustive", self._sees_each_step):
                        return leak
                    if frozenset(group) not in met:
                        met.add(frozenset(group))
                        pending.append(self._onward(list(group.values())))
        except Spent:
            return False
        return True

    def sample(self) -> Sighting | None:
        """Follows random plays, each with a few others that look the same to one player."""
        chance = random.Random(0)
        try:
            while first := self._worlds.start(chance.choice(self._seats)):
                worlds = [first]
                for _ in range(_LONGEST_PLAY):
                    if not (worlds := self._shadow(worlds, chance)):
                        break
                    if leak := _compared(worlds, "hypothesis"):
                        return leak
        except Spent:
            pass
        return None

    def confirm(self, picks: Sequence[Value], twin: Sequence[Value]) -> Leak | None:
        for seat in self._seats:
            one, other = self._looks_along(seat, picks), self._looks_along(seat, twin)
            if one and [world.sight for world in one] == [world.sight for world in other]:
                first, second = one[-1].asked, other[-1].asked
                if first and second and first != second:
                    return Leak(seat, (first, second))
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

    def _shadow(self, worlds: list[World], chance: random.Random) -> list[World]:
        """The first is the real play. A twin stays for as long as some picks keep it looking the same."""
        real, picks = self._to_next_look(worlds[0], [], chance)
        if real is None:
            return []
        found = {real.identity: real}
        for world in [*worlds[1:], worlds[0]]:
            # The real picks, but for one of them; a twin first tries them as they are.
            changed = chance.randrange(len(picks))
            for hints in [picks] * (world is not worlds[0]) + [[*picks[:changed], (), *picks[changed + 1 :]]]:
                later = self._to_next_look(world, hints, chance)[0]
                if later and later.sight == real.sight:
                    found.setdefault(later.identity, later)
                    break
        twins = list(found.values())[1:]
        return [real, *chance.sample(twins, min(len(twins), _MOST_TWINS))]

    def _to_next_look(
        self, start: World, hints: Sequence[tuple[Value, ...]], chance: random.Random
    ) -> tuple[World | None, list[tuple[Value, ...]]]:
        """Each hint holds a pick to make if it is on offer, or is empty. Gives the picks made, as hints."""
        world: World | None = start
        made: list[tuple[Value, ...]] = []
        while world and len(made) < _LONGEST_PLAY and (options := self._worlds.options(world)):
            hinted = [pick for hint in hints[len(made) : len(made) + 1] for pick in hint if pick in options]
            made.append((chance.choice(hinted or options),))
            if (world := self._worlds.step(world, *made[-1])) and world.asked:
                return world, made
        return None, made


def _compared(worlds: list[World], method: str, is_shortest: bool = False) -> Sighting | None:
    for other in worlds[1:]:
        if other.asked != worlds[0].asked:
            first, twin = sorted((worlds[0], other), key=lambda world: world.asked == Asked(None))
            return Sighting(picks_of(first.trail), method, is_shortest, twin=picks_of(twin.trail))
    return None
