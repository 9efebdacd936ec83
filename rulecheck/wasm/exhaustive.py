"""Lists a game's positions inside its module, one layer of steps at a time."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import lcm

from rulecheck.wasm.engine import MOST_BYTES, TOO_MANY_LAPS, NativeEngine, Outgrown, TeamResult, most_bytes
from rulecheck.wasm.layout import (
    BATCH,
    FAULTED,
    FULL,
    NO_FAULT,
    OVERFLOWED,
    PAUSED,
    TEAM_PLAYED,
    UNEVEN,
    WAY_OUT,
)
from rulecheck.wasm.regions import Regions

KERNEL = ("begin_listing", "expand", "spread", "option_to", "outcome_of", "team_outcome")
_ENDS = 1 << 18
_FIRST_ROOM = 64


def _grown(room: int, needed: int, most: int) -> int:
    """Half as much again each time, so that all the moving costs little beside the search."""
    return room if needed <= room else min(most, max(needed, room + room // 2))


class NativeSearch:
    """With `keeps_edges` it keeps the graph. Without, it counts plays and odds while the layers allow."""

    def __init__(self, engine: NativeEngine, memory: int, keeps_edges: bool) -> None:
        """The tables start small, and grow to at most `memory` bytes in all."""
        self._engine, stride = engine, engine.at["stride"]
        self.depth = 0
        """Every position within this many steps has been found."""
        self.is_full = False
        self.was_refused = False
        """Whether it is full because the system has less memory to give than was asked for."""
        self.plays = 0
        self.odds: dict[str, Fraction] = {}
        self.team_odds: dict[TeamResult, Fraction] = {}
        self._scale, self._most_flows = 1, 0
        room = max(1 << 20, most_bytes() - len(engine.bytes) - (8 << 20))
        self._is_cramped, memory = room < memory and most_bytes() < MOST_BYTES, min(memory, room)
        spare = memory // 2 if keeps_edges else memory // 8
        fitting = (
            min((memory - spare - (4 << bits)) // (stride + 17 * keeps_edges), (4 << bits) // 5)
            for bits in range(8, 30)
        )
        self._most = max(1, *fitting)
        self._keeps_edges, self._spare = keeps_edges, spare
        engine.set(batch=engine.reserve(BATCH * (stride + 32)), bits=8, most_positions=0, most_edges=0)
        engine.set(number_bits=self._most.bit_length(), is_layered=not keeps_edges, unit=1, limbs=1)
        if keeps_edges:
            self._regions = Regions(engine, "positions", "links", "edges", "table")
            self._hold_edges(_FIRST_ROOM)
        else:
            engine.set(ends=(ends := engine.reserve(_ENDS)), ends_end=ends + _ENDS, flow_room=0)
            self._regions = Regions(engine, "positions", "table", "flows", "next_flows")
            self._hold_flows(_FIRST_ROOM)
            engine.bytes[engine["flows"]] = engine.bytes[engine["flows"] + 4] = 1
        self._hold_positions(_FIRST_ROOM)
        status = engine.call("begin_listing")
        if status == FAULTED:
            self.plays, self.odds = 1, {engine.result(engine["fault"] << 3 | 4): Fraction(1)}
        elif status < 0:
            raise Outgrown(TOO_MANY_LAPS)
        engine.set(layer_end=engine["count"])

    @property
    def positions(self) -> int:
        return self._engine["count"]

    @property
    def explored(self) -> int:
        return self._engine["next"]

    @property
    def is_complete(self) -> bool:
        return self.explored == self.positions

    @property
    def is_layered(self) -> bool:
        """Whether `plays`, `odds` and `sequences` are right so far."""
        return bool(self._engine["is_layered"])

    @property
    def bytes_used(self) -> int:
        """Of positions, their hash table, and the counts for the widest two layers."""
        engine = self._engine
        return self.positions * engine.at["stride"] + (4 << engine["bits"]) + self._most_flows

    @property
    def sequences(self) -> int:
        """The ways to make exactly `depth` steps."""
        engine = self._engine
        limbs, size = engine["limbs"], 8 * engine["limbs"] * (engine["layer_end"] - engine["layer_start"])
        words = engine.bytes[engine["flows"] : engine["flows"] + size].cast("I")
        return sum(sum(words[limb :: 2 * limbs]) << 32 * limb for limb in range(limbs))

    def extend(self, most_depth: int | None, goes_on: Callable[[], bool], effort: int = 20_000) -> None:
        """`goes_on` is asked after about every `effort` steps."""
        engine = self._engine
        while not (self.is_complete or self.is_full or self.depth == most_depth) and goes_on():
            reason = engine.call("expand", effort)
            while reason == FULL and self._make_room():
                reason = engine.call("expand", effort)
            if reason < 0:
                raise Outgrown(TOO_MANY_LAPS)
            if reason in (UNEVEN, OVERFLOWED):
                self._start_layer_again(reason)
            elif reason == FULL:
                self.is_full = True
            elif reason != PAUSED:
                self._next_layer()

    def route(self, node: int) -> list[int]:
        """The option to pick at each step of a shortest play to a position."""
        picks = []
        while node:
            node, pick = self._engine.numbers(self._engine["links"] + 16 * node, 2, "I")
            picks.append(pick)
        return picks[::-1]

    def loop_within(self, marks: bytes) -> list[int]:
        """The options of a play that comes to the unmarked positions, and keeps to them until one repeats."""
        node, passed = marks.index(0), set[int]()
        picks = self.route(node)
        while node not in passed:
            passed.add(node)
            target = min(t for t, _ in self.steps(node) if isinstance(t, int) and not marks[t])
            picks.append(self._engine.call("option_to", node, target))
            node = target
        return picks

    def steps(self, node: int) -> Iterator[tuple[int | str, int]]:
        """Each different pick's position, or the result if play stops, and its weight."""
        engine = self._engine
        first = engine.numbers(engine["links"] + 16 * node + 8, 1, "I")[0]
        is_last = node + 1 == self.explored
        end = engine["edge_count"] if is_last else engine.numbers(engine["links"] + 16 * node + 24, 1, "I")[0]
        numbers = engine.numbers(engine["edges"] + 8 * first, 2 * (end - first), "I")
        for target, weight in zip(numbers[::2], numbers[1::2], strict=True):
            if target >= WAY_OUT:
                site = target - WAY_OUT
                yield (
                    engine.result(engine.call("outcome_of", node) if site == NO_FAULT else site << 3 | 4),
                    weight,
                )
            else:
                yield target, weight

    def teams_at(self, ending: int) -> list[TeamResult]:
        engine, seats = self._engine, range(self._engine.at["teamed"])
        code = engine.call("outcome_of", ending) if seats else 0
        found = (engine.call("team_outcome", seat, code) for seat in seats)
        return [engine.team_result(fared) for fared in found if fared]

    def escaping(self, every_choice: bool, every_chance: bool, goes_on: Callable[[], bool]) -> bytes | None:
        """For each position of a complete graph, whether play leads out by any or by every pick."""
        marks = self._engine.reserve(self.positions)
        while self._engine.call("spread", marks, every_choice, every_chance):
            if not goes_on():
                return None
        return bytes(self._engine.bytes[marks : marks + self.positions])

    def _make_room(self) -> bool:
        """For the steps from the next position. Gives whether there is room now."""
        engine, count = self._engine, self._engine["awkward"]
        try:
            if not self._hold_positions(self.positions + count) or (
                self._keeps_edges and not self._hold_edges(engine["edge_count"] + count + 1)
            ):
                self.was_refused = self._is_cramped
                return False
            flows = 8 * engine["limbs"] * (self.positions + count - engine["layer_end"])
            engine.set(is_layered=self.is_layered and self._hold_flows(flows))
        except MemoryError:
            self.was_refused = True
            return False
        return True

    def _hold_positions(self, count: int) -> bool:
        engine = self._engine
        room = _grown(engine["most_positions"], count, self._most)
        bits = next(bits for bits in range(8, 30) if 5 * room <= 4 << bits)
        self._regions.grow(positions=engine.at["stride"] * room + 16, links=16 * room + 16, table=4 << bits)
        engine.set(most_positions=room, most_bits=bits)
        return count <= room

    def _hold_edges(self, count: int) -> bool:
        room = _grown(self._engine["most_edges"], count, self._spare // 8)
        self._regions.grow(edges=8 * room)
        self._engine.set(most_edges=room)
        return count <= room

    def _hold_flows(self, size: int) -> bool:
        room = _grown(self._engine["flow_room"], size, self._spare // 2)
        self._regions.grow(flows=room, next_flows=room)
        self._engine.set(flow_room=room)
        return size <= room

    def _flow_sizes(self) -> tuple[int, int]:
        engine = self._engine
        sizes = engine["layer_end"] - engine["layer_start"], self.positions - engine["layer_end"]
        return 8 * engine["limbs"] * sizes[0], 8 * engine["limbs"] * sizes[1]

    def _start_layer_again(self, reason: int) -> None:
        """The shares of this layer need a larger common denominator, or its numbers need more room."""
        engine, (size, next_size) = self._engine, self._flow_sizes()
        engine.clear(engine["next_flows"], next_size)
        engine.clear(engine["ends"], _ENDS)
        unit, limbs = (
            lcm(engine["unit"], engine["awkward"]) if reason == UNEVEN else engine["unit"],
            engine["limbs"],
        )
        if unit >= 2**31 or (reason == OVERFLOWED and not self._hold_flows(2 * max(size, next_size))):
            engine.set(is_layered=False)
            return
        engine.set(next=engine["layer_start"], unit=unit, overflow=0)
        if reason == OVERFLOWED:
            old = engine.bytes[engine["flows"] : engine["flows"] + size].cast("I")
            new = engine.bytes[engine["next_flows"] : engine["next_flows"] + 2 * size].cast("I")
            for limb in range(limbs):
                new[limb :: 2 * limbs] = old[limb::limbs]
            self._swap_flows(size)
            engine.set(limbs=2 * limbs)

    def _swap_flows(self, used: int) -> None:
        self._engine.clear(self._engine["flows"], used)
        self._regions.swap("flows", "next_flows")

    def _next_layer(self) -> None:
        engine = self._engine
        if self.is_layered:
            self._scale *= engine["unit"]
            entry, length = engine["ends"], 4 * engine["limbs"] + 12
            while code := engine.numbers(entry, 1)[0]:
                plays, share = (
                    engine.bytes[start : start + length] for start in (entry + 8, entry + 8 + length)
                )
                chance = Fraction(int.from_bytes(share, "little"), self._scale)
                if code - 1 & 7 >= TEAM_PLAYED:
                    fared = engine.team_result(code - 1)
                    self.team_odds[fared] = self.team_odds.get(fared, 0) + chance
                else:
                    self.plays += int.from_bytes(plays, "little")
                    result = engine.result(code - 1)
                    self.odds[result] = self.odds.get(result, 0) + chance
                entry += 8 + 2 * length
            engine.clear(engine["ends"], entry - engine["ends"])
            self._most_flows = max(self._most_flows, sum(self._flow_sizes()))
            self._swap_flows(self._flow_sizes()[0])
        engine.set(layer_start=engine["layer_end"], layer_end=self.positions, unit=1)
        self.depth += 1
