"""Looks for two plays that one player cannot tell apart until the rules give the difference away."""

import random
from collections import deque
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from rulecheck.budget import Budget, Spent
from rulecheck.goals import Sighting
from rulecheck.machine.runtime import Fault, unordered
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position
from rulecheck.search.referee import START, Trail, picks_of
from rulecheck.search.views import Outlook, Sights, watched_step

_MOST_TWINS = 3
_LONGEST_PLAY = 400


class World(NamedTuple):
    """One way that things might stand, for all that a player knows."""

    position: Position
    outlook: Outlook
    trail: Trail


class LeakSearch:
    def __init__(self, engine: Engine, budget: Budget) -> None:
        self._engine, self._sights, self._budget = engine, Sights(engine), budget
        self._cost = 3 + len(self._sights.things) / 10

    def exhaust(self) -> Sighting | bool:
        """Follows all that each player can come to know. Gives a leak, or whether it got to the end."""
        try:
            pending = deque(
                [world] for seat in range(self._engine.machine.players) for world in self._first(seat)
            )
            met: set[frozenset[tuple[Position, Outlook]]] = set()
            while pending:
                groups: dict[Hashable, dict[tuple[Position, Outlook], World]] = {}
                for world in pending.popleft():
                    for sight, later in self._onward(world, dict.fromkeys(self._options(world.position))):
                        groups.setdefault(sight, {}).setdefault(later[:2], later)
                for group in groups.values():
                    if leak := self._compare(list(group.values()), "exhaustive"):
                        return leak
                    if frozenset(group) not in met:
                        met.add(frozenset(group))
                        pending.append(list(group.values()))
        except Spent:
            return False
        return True

    def sample(self) -> Sighting | None:
        """Follows random plays, each with a few others that look the same to one player."""
        chance = random.Random(0)
        try:
            while worlds := self._first(chance.randrange(self._engine.machine.players)):
                for _ in range(_LONGEST_PLAY):
                    if not (worlds := self._shadow(worlds, chance)):
                        break
                    if leak := self._compare(worlds, "hypothesis"):
                        return leak
        except Spent:
            pass
        return None

    def confirm(self, picks: tuple[Value, ...], twin: tuple[Value, ...]) -> tuple[int, str] | None:
        """If these plays show a leak, to which seat, and what differs: `mover` or `options`."""
        for seat in range(self._engine.machine.players if len(picks) == len(twin) else 0):
            worlds = self._first(seat) * 2
            for pair in zip(picks, twin, strict=True):
                steps = [
                    found for w, pick in zip(worlds, pair, strict=False) for found in self._onward(w, [pick])
                ]
                worlds = (
                    [world for _, world in steps] if len(steps) == 2 and steps[0][0] == steps[1][0] else []
                )
            if worlds and (difference := self._difference(*worlds)):
                return seat, difference
        return None

    def _shadow(self, worlds: list[World], chance: random.Random) -> list[World]:
        """The first is the real play. A twin stays for as long as some pick keeps it looking the same."""
        options = self._options(worlds[0].position)
        pick = chance.choice(options) if options else None
        real = self._onward(worlds[0], [pick] if options else [])
        found = {later[:2]: later for _, later in real}
        for world in [*worlds[1:], worlds[0]] if real else []:
            choices = self._options(world.position)
            tries = [pick] * (pick in choices and world is not worlds[0]) + chance.sample(
                choices, min(1, len(choices))
            )
            for other in tries:
                if later := next(
                    (w for sight, w in self._onward(world, [other]) if sight == real[0][0]), None
                ):
                    found.setdefault(later[:2], later)
                    break
        first, twins = list(found.values())[:1], list(found.values())[1:]
        return first + chance.sample(twins, min(len(twins), _MOST_TWINS))

    def _first(self, seat: int) -> list[World]:
        self._budget.charge(self._cost)
        try:
            step = watched_step(self._engine, None, None)
        except Fault:
            return []
        return [World(step.after, self._sights.follow(self._sights.before_play(seat), step)[0], START)]

    def _options(self, position: Position) -> list[Value]:
        try:
            return [] if self._engine.stepper.is_over(position) else self._engine.stepper.options(position)
        except Fault:
            return []

    def _onward(self, world: World, picks: Iterable[Value]) -> list[tuple[Hashable, World]]:
        """Where each pick leads, with all that the player sees of it apart from who is asked next."""
        found: list[tuple[Hashable, World]] = []
        for pick in picks:
            self._budget.charge(self._cost)
            try:
                step = watched_step(self._engine, world.position, pick)
            except Fault:
                continue
            outlook, noticed = self._sights.follow(world.outlook, step)
            trail = (world.trail[0] + 1, world.trail, pick)
            found.append(((noticed, outlook.values), World(step.after, outlook, trail)))
        return found

    def _compare(self, worlds: list[World], method: str) -> Sighting | None:
        for other in worlds[1:]:
            if self._difference(worlds[0], other):
                plays = sorted((worlds[0], other), key=lambda world: self._asked(world.position) is None)
                return Sighting(
                    picks_of(plays[0].trail), method, method == "exhaustive", twin=picks_of(plays[1].trail)
                )
        return None

    def _asked(self, position: Position) -> int | None:
        try:
            return self._engine.seat(position)
        except Fault:
            return None

    def _difference(self, one: World, other: World) -> str:
        asked = self._asked(one.position)
        if asked != self._asked(other.position):
            return "mover"
        if asked != one.outlook.seat:
            return ""
        first, second = (
            {repr(self._engine.name(w.position, unordered(pick))) for pick in self._options(w.position)}
            for w in (one, other)
        )
        return "options" if first != second else ""
