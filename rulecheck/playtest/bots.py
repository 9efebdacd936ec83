"""The search bot. It deals out what it cannot see, and runs Monte Carlo tree search on each such deal."""

import random
from collections import Counter
from contextlib import suppress
from typing import Any

from rulecheck.machine.runtime import Fault, copies, unordered
from rulecheck.machine.shapes import Many, Scalar, Shape, Value, none_of
from rulecheck.machine.storage import Table, Use, Zone
from rulecheck.playtest.secrets import Secrets
from rulecheck.python.engine import Engine, Position
from rulecheck.search.views import UNSEEN, Pick, Sights, Step, Thing, has_secrets
from rulecheck.syntax.nodes import Visibility
from rulecheck.wasm.engine import NativeEngine

BOTS = ("random", "search")
ROUNDS = 200
_DEALS = 8
_LONGEST_ROLLOUT = 2_000
_TREE_BYTES = 64 << 20
_ROUNDS_AT_ONCE = 5_000


class Thinker:
    """The compiled search, which the search bots of one table share."""

    def __init__(self, engine: Engine, rounds: int = ROUNDS) -> None:
        self.engine, self.sights, self.rounds = engine, Sights(engine), rounds
        self.has_secrets, self.secrets = has_secrets(engine.machine), Secrets(engine.machine)
        self._native = NativeEngine(engine.machine, kernel=["search"])
        self._tree = self._native.reserve(_TREE_BYTES)

    def visits(self, position: list[Any], seed: int, rounds: int) -> dict[Value, int]:
        """How often the search tries each option. The best is tried most."""
        native = self._native
        native.take_up(position)
        options = native.options()
        native.call("search", seed, rounds, _LONGEST_ROLLOUT, self._tree, self._tree + _TREE_BYTES)
        children = native.numbers(self._tree + 8, 1, "I")[0]
        counts = native.numbers(children, 4 * len(options), "I")[::4]
        return dict(zip(map(unordered, options), counts, strict=True))


class SearchBot:
    def __init__(self, thinker: Thinker, seat: int, chance: random.Random) -> None:
        self._thinker, self._machine, self._chance = thinker, thinker.engine.machine, chance
        self._outlook = thinker.sights.before_play(seat)
        self._unseen: set[Table] = set()
        """Where the picks that it has missed are kept."""

    def follow(self, step: Step) -> None:
        if self._thinker.has_secrets:
            self._outlook, noticed = self._thinker.sights.follow(self._outlook, step)
            if step.before and any(isinstance(sight, Pick) and sight.value == UNSEEN for sight in noticed):
                self._unseen.add(self._thinker.engine.pauses[step.before[0]].store)

    def pick(self, position: Position, options: list[Value]) -> Value:
        rounds, visits = self._thinker.rounds, Counter[Value]()
        deals = max(min(_DEALS, rounds) if self._unseen else 1, rounds // _ROUNDS_AT_ONCE)
        for _ in range(deals if len(options) > 1 else 0):
            # A deal may be one that play could never give, and then its own options can fault.
            with suppress(Fault):
                visits.update(
                    self._thinker.visits(
                        self.imagine(position), self._chance.getrandbits(62), rounds // deals
                    )
                )
        return max(self._chance.sample(options, len(options)), key=lambda option: visits[unordered(option)])

    def imagine(self, position: Position) -> list[Any]:
        """A position that looks like this one from its seat, and owes nothing to what it has not seen."""
        slots, secret = list(position), self._thinker.secrets.given(frozenset(self._unseen))
        hidden: list[Thing] = []
        for thing, value in zip(self._thinker.sights.things, self._outlook.values, strict=True):
            if value is not None:
                slots[thing.slots] = value
            elif thing.table in secret:
                hidden.append(thing)
        for table in secret & self._machine.blocks[position[0]].live:
            slots[table.base : table.slots.stop] = [self._any(table.shape) for _ in table.slots]
        for thing in hidden:
            slots[thing.slots] = [0 if thing.table.use is Use.COUNTS else self._any(thing.table.shape)] * len(
                slots[thing.slots]
            )
        pools: dict[Zone, list[int]] = {}
        for supply in self._machine.supplies:
            held = (
                slots[zone.count_slots(r).start : zone.count_slots(r).stop]
                for zone in supply.zones
                for r in range(zone.rows)
            )
            missing = [there - sum(counts) for there, *counts in zip(supply.copies, *held, strict=True)]
            pool = list(copies(range(len(missing)), missing))
            self._chance.shuffle(pool)
            pools |= dict.fromkeys(supply.zones, pool)
        for zone in self._machine.zones:
            self._deal(
                slots, zone, [thing.index for thing in hidden if thing.table is zone.counts], pools.get(zone)
            )
        return slots

    def _deal(self, slots: list[Any], zone: Zone, rows: list[int], pool: list[int] | None) -> None:
        for row in rows:
            size = slots[zone.sizes.base + row]
            pieces = (
                [pool.pop() for _ in range(min(size, len(pool)))]
                if pool is not None
                else self._chance.choices(zone.kinds, k=size)
            )
            slots[zone.sizes.base + row] = len(pieces)
            for piece in pieces:
                slots[zone.count_slots(row)[piece - zone.kinds.start]] += 1
        is_unsure = zone.sizes.visibility is not Visibility.PUBLIC or self._outlook.veils
        for row in range(zone.rows) if zone.order and self._unseen and is_unsure else ():
            assert zone.order
            slots[zone.order.base + row] = (none_of(zone.piece.type),) * slots[zone.sizes.base + row]

    def _any(self, shape: Shape) -> Value:
        if isinstance(shape, Many):
            return tuple(self._any(shape.item) for _ in range(shape.fewest))
        assert isinstance(shape, Scalar)
        value = self._chance.randint(shape.low - (shape.none is not None), max(shape.low, shape.high))
        return value if shape.low <= value <= shape.high else shape.least
