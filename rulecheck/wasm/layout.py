"""Where everything lies in a module's memory."""

import struct
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import comb, perm

from rulecheck.machine import flow
from rulecheck.machine.program import LOST, WON, Machine, Routine, Turn
from rulecheck.machine.shapes import Many, Scalar, Shape, Value, collection, none_of, scalar
from rulecheck.machine.storage import Table
from rulecheck.optimiser import optimised

STATE = 2_048
"""Below it lie the empty list and the registers."""
DECLINE = -(2**63) + 1
SHORT_NONE = -128
OPTION_ROOM = 1 << 20
"""A little over the most options that a choice may have."""
SMALL_SPREAD = 1 << 14
"""Numbers that span no more than this are counted in a table, not compared one by one."""
WATCH_SIZE = 32
"""The numbers that `watch_loop` keeps before its snapshot."""
_MEGABYTE = 1 << 20
_LONGEST_BUFFER = 1_024
_SCRATCH = 4 * _MEGABYTE
_NTH_BITS = b"".join(bytes(k for k in range(8) if byte >> k & 1).ljust(8, b"\0") for byte in range(256))
_LARGEST_STORE = 96 * _MEGABYTE
FORMATS = {1: "b", 2: "h", 4: "i", 8: "q"}

# The numbers that the kernel and the host agree on.
FAULTED, TOO_LONG = -1, -2
CHOICE, CHANCE, WEIGHTED = 1, 2, 3
PAUSED, FULL, UNEVEN, OVERFLOWED = 1, 2, 3, 4
OUTCOMES, LENGTHS, SPREADS, SEAT_SCORES = range(4)
TURNS, TEAMS, ORDERS = 100, 101, 102
"""Kinds of tally, like those above. A seat is added to `SEAT_SCORES`, and a turn order's node to `ORDERS`."""
TEAM_PLAYED, TEAM_WON = 6, 7
"""The low bits of a team's outcome, which those of a play never are."""
WAY_OUT, NO_FAULT = 1 << 31, (1 << 31) - 1
STEP_WORK = 50
"""What a step counts for, until it has been measured. A unit of work is about a nanosecond."""
WIDEST, BATCH, LONGEST_TRAIL, MOST_CELLS = 4_096, 32, 1 << 16, 60_000


def fits_a_byte(shape: Shape) -> bool:
    """With `SHORT_NONE` for a `none` that does not."""
    return isinstance(shape, Scalar) and shape.low > SHORT_NONE and shape.high < 128


def buffer_length(table: Table) -> int:
    return min(collection(table.shape).most, _LONGEST_BUFFER)


def depth_of(shape: Shape) -> int:
    """0 for a number, 1 for a list of numbers, and so on."""
    return 1 + depth_of(shape.item) if isinstance(shape, Many) else 0


def width_for(low: int, high: int) -> int:
    return next(width for width in FORMATS if -(1 << 8 * width - 1) <= low and high < 1 << 8 * width - 1)


def has_turns(machine: Machine) -> bool:
    """Without them, the turn order is that in which seats are first asked."""
    return any(isinstance(action, Turn) for block in machine.blocks.values() for action in block.actions)


def _aligned(size: int) -> int:
    return (size + 7) // 8 * 8


def _store_size(machine: Machine) -> int:
    """Room for every list that the state can hold. It is doubled, since sampling stops at half way."""
    needed = sum(_all_values(shape)[1] for shape in {table.shape for table in machine.tables})
    return min(_LARGEST_STORE, _MEGABYTE + 2 * needed)


def _all_values(shape: Shape) -> tuple[int, int]:
    """How many values have a shape, and the bytes to keep them all. It stops counting at a full store."""
    if not isinstance(shape, Many):
        return shape.count, 0
    kinds, size = _all_values(shape.item)
    count = 1
    for length in range(1, shape.most + 1):
        lists = kinds**length if shape.copies > 1 else (comb if shape.ascending else perm)(kinds, length)
        count, size = count + lists, size + lists * (24 + 8 * length)
        if not lists or size >= _LARGEST_STORE:
            break
    return count, size


@dataclass(frozen=True)
class Field:
    """A table's slots. Each is a signed number, or the address of a kept list."""

    address: int
    width: int
    none: int | None = None
    """If given, `SHORT_NONE` stands for it."""

    def encoded(self, values: Sequence[int]) -> Sequence[int]:
        return values if self.none is None else [max(value, SHORT_NONE) for value in values]

    def decoded(self, numbers: Sequence[int]) -> Sequence[int]:
        return numbers if self.none is None else [self.none if n == SHORT_NONE else n for n in numbers]


class Layout:
    def __init__(self, machine: Machine, is_compact: bool = False) -> None:
        """Unless it is compact, a host can read every number as it lies."""
        self._is_compact = is_compact
        self.machine = machine = optimised(machine)
        needed = {
            table for block in machine.blocks.values() if flow.is_position(block) for table in block.live
        }
        self.in_positions = [table for table in machine.tables if table.lasting or table in needed]
        """The tables that a position can hold. They come first, so a position is one run of bytes."""
        self.fields: dict[Table, Field] = {}
        self._end = STATE + 4
        position_size = self._place(self.in_positions)
        state_size = self._place([table for table in machine.tables if table not in self.fields])
        self.events = 2 * len(machine.sites) + machine.players + max(machine.marks, default=0) + 1
        self.at = {"state": STATE, "position_size": position_size, "state_size": state_size}
        self._reserve(
            watch=WATCH_SIZE + state_size,
            saved=state_size,
            firsts=8 * self.events,
            claims=len(machine.claims),
        )
        self._reserve(marks=8 * self.events, headings=4_096, widths=8 * WIDEST + 8, counts=4 * SMALL_SPREAD)
        self._reserve(
            buckets=4 << 16, tallies=24 << 16, tallied=8 << 16, memos=64 << 16, trail=4 * LONGEST_TRAIL
        )
        self._reserve(bots=16 * machine.players)
        self._reserve(order_links=4 << 16, order_children=4 * machine.players << 16)
        self._reserve(options=8 * OPTION_ROOM + 8, weights=4 * OPTION_ROOM, pile=16 * _MEGABYTE)
        self._reserve(arena=32 * _MEGABYTE, store=_store_size(machine), scratch=_SCRATCH)
        self.at |= {"faulted": FAULTED, "too_long": TOO_LONG, "choice": CHOICE, "weighted": WEIGHTED}
        self.at |= {
            "paused": PAUSED,
            "full": FULL,
            "uneven": UNEVEN,
            "overflowed": OVERFLOWED,
            "batch": BATCH,
        }
        self.at |= {"outcomes": OUTCOMES, "lengths": LENGTHS, "spreads": SPREADS, "seat_scores": SEAT_SCORES}
        self.at |= {"turns": TURNS, "orders": ORDERS, "players": machine.players}
        self.at |= {"step_work": STEP_WORK, "has_bots": 0}
        self.at |= {"has_turns": int(has_turns(machine)), "has_strategies": int(bool(machine.strategies))}
        self.at |= {"teams": TEAMS, "team_played": TEAM_PLAYED, "team_won": TEAM_WON}
        self.at |= {"teamed": len(machine.teams), "no_team": none_of(machine.team_type)}
        self.at |= {"lowest_team": min((scalar(team.shape).low for team in machine.teams), default=0)}
        self.at |= {"way_out": WAY_OUT, "no_fault": NO_FAULT, "won": WON, "lost": LOST, "widest": WIDEST}
        self.at |= {"longest_trail": LONGEST_TRAIL, "most_cells": MOST_CELLS, "scored": len(machine.scores)}
        self.at |= {
            "winners": self.fields[machine.winners].address,
            "ending": self.fields[machine.ending].address,
        }
        self.stops = [
            n for n, block in machine.blocks.items() if flow.is_position(block) or n in machine.spinning
        ]
        self.pool_start = self._end
        self.pool = bytearray()
        self._pooled: dict[object, int] = {}
        self._tables: dict[tuple[Value, ...], tuple[int, int]] = {}
        self._scratch_used = 0
        self.functions: list[str] = []
        """Those that expressions have called for."""
        self.remembered: dict[Hashable, tuple[int, int]] = {}
        """For each of those, by what it works out: its number, and the address of its answers."""
        self.buffers: dict[Table, int] = {}
        """Where each local list lies that need not be `kept`."""
        self.at["nth_bits"] = self.data(_NTH_BITS)

    # An event is something whose first moment is recorded. A fault or broken claim has its site's number.

    def possible_event(self, site: int) -> int:
        return len(self.machine.sites) + site

    def win_event(self, seat: int) -> int:
        return 2 * len(self.machine.sites) + seat

    def block_event(self, number: int) -> int:
        return self.win_event(self.machine.players) + number

    def place_of(self, routine: Routine) -> int:
        """A heading may run it as it was before optimising, which kept its tables."""
        routines = enumerate(self.machine.routines)
        return next(place for place, each in routines if each.parameters is routine.parameters)

    def constant(self, value: Value) -> int:
        """A number as it is, or the address of a list."""
        if not isinstance(value, tuple):
            return int(value)
        if value not in self._pooled:
            self._pooled[value] = self.array([len(value), *map(self.constant, value)], 8) if value else 0
        return self._pooled[value]

    def table(self, values: tuple[Value, ...]) -> tuple[int, int]:
        """Its address, and the width of an entry."""
        if values not in self._tables:
            numbers = list(map(self.constant, values))
            width = width_for(min(numbers, default=0), max(numbers, default=0))
            self._tables[values] = self.array(numbers, width), width
        return self._tables[values]

    def array(self, numbers: Sequence[int], width: int) -> int:
        return self.data(struct.pack(f"<{len(numbers)}{FORMATS[width]}", *numbers))

    def data(self, content: bytes) -> int:
        if content not in self._pooled:
            self._pooled[content] = self.pool_start + len(self.pool)
            self.pool += content.ljust(_aligned(len(content)), b"\0")
        return self._pooled[content]

    def give_buffers(self) -> None:
        """A buffer is overwritten, so it will not do where states are saved or compared."""
        machine = self.machine
        compared = set(self.in_positions).union(
            *(
                machine.blocks[head].live
                for head, loop in machine.spinning.items()
                if loop.runaway is not None
            ),
            *(
                r.locals
                for r in machine.routines
                if any(loop.runaway is not None for loop in r.spinning.values())
            ),
        )
        for table in machine.tables:
            if depth_of(table.shape) == 1 and table.size == 1 and table not in compared:
                self.buffers[table] = self.scratch(8 + 8 * buffer_length(table))

    def hashed(self, lists: tuple[tuple[int, ...], ...]) -> tuple[int, int]:
        """The address and size of a table for `is_among`. Its hash is `digest`."""
        if (key := ("hashed", lists)) not in self._pooled:
            table = [0] * (3 * len(lists) | 1)
            for items in lists:
                place = sum((x + 3) * (x + 1_009) * (x + 65_537) for x in items) % 2**64 % len(table)
                while table[place]:
                    place = (place + 1) % len(table)
                table[place] = self.constant(items)
            self._pooled[key] = self.array(table, 4)
        return self._pooled[key], 3 * len(lists) | 1

    def spans_of(self, tables: Iterable[Table]) -> list[tuple[int, int]]:
        """The start and size of each run of bytes that the tables fill."""
        spans: list[tuple[int, int]] = []
        for start, size in sorted((self.fields[t].address, self.fields[t].width * t.size) for t in tables):
            is_joined = spans and sum(spans[-1]) == start
            spans.append((spans[-1][0], spans.pop()[1] + size) if is_joined else (start, size))
        return spans

    def scratch(self, size: int) -> int:
        """Zeroed bytes for one place in the code. Nothing is recursive, so no two uses overlap."""
        size = _aligned(size)
        if self._scratch_used + size > _SCRATCH:
            self.pool += bytes(size)
            return self.pool_start + len(self.pool) - size
        self._scratch_used += size
        return self.at["scratch"] + self._scratch_used - size

    def numbers(self, slots: Sequence[Value]) -> bytearray:
        """A state's bytes, with every list left empty."""
        content = bytearray(self.at["state_size"])
        struct.pack_into("<i", content, 0, slots[0])
        for table, field in self.fields.items():
            if not isinstance(table.shape, Many):
                values = field.encoded(slots[table.base : table.slots.stop])
                struct.pack_into(
                    f"<{table.size}{FORMATS[field.width]}", content, field.address - STATE, *values
                )
        return content

    def reserve_after_pool(self, **sizes: int) -> None:
        self._end = self.size
        self._reserve(**sizes)

    @property
    def size(self) -> int:
        return max(self._end, self.pool_start + len(self.pool))

    def _place(self, tables: list[Table]) -> int:
        widths = {
            t: 4 if isinstance(t.shape, Many) else width_for(t.shape.least, t.shape.high) for t in tables
        }
        short = {
            t for t in tables if self._is_compact and widths[t] == 8 and t.size > 1 and fits_a_byte(t.shape)
        }
        widths |= dict.fromkeys(short, 1)
        for table in sorted(tables, key=lambda table: -widths[table]):
            self._end += -self._end % widths[table]
            self.fields[table] = Field(
                self._end, widths[table], scalar(table.shape).none if table in short else None
            )
            self._end += widths[table] * table.size
        self._end = _aligned(self._end)
        return self._end - STATE

    def _reserve(self, **sizes: int) -> None:
        for name, size in sizes.items():
            self.at[name], self._end = self._end, self._end + _aligned(size)
            self.at[f"{name}_end"] = self._end
