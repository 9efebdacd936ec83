"""Writes each `Observe` as a call to the kernel, and lists what each seat sees of a position."""

from itertools import accumulate
from typing import assert_never
from zlib import crc32

from rulecheck.machine import build, events
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Observe
from rulecheck.machine.shapes import scalar
from rulecheck.machine.storage import Table, Use, Zone
from rulecheck.wasm import text as w
from rulecheck.wasm.expressions import Function
from rulecheck.wasm.layout import DECLINE, Layout

_EVERYBODY = -1


def is_noticed(action: object) -> bool:
    """A revealed thing cannot change while it stays in view, so the end of a reveal is not kept."""
    return isinstance(action, Observe) and not isinstance(action.event, events.Covered | events.Narrated)


def watching(f: Function, action: Observe) -> str:
    """Trial plays pay only for the test."""
    if not is_noticed(action):
        return ""
    return w.when(w.op("ne", w.register("watching"), 0), _Telling(f, action).code())


class _Telling:
    def __init__(self, f: Function, action: Observe) -> None:
        self._f, self._action, self._layout = f, action, f.layout

    def code(self) -> str:
        f, values = self._f, self._action.values
        match event := self._action.event:
            case events.Picked():
                return self._picked(event, *values)
            case events.Moved():
                bags = self._bag(event.origin, values[1]), self._bag(event.target, values[2])
                return self._tell("notice_move", f.value(values[0]), *bags)
            case events.Announced():
                label = crc32(event.label.encode())
                return self._tell("notice_value", label, f.value(values[0]), event.type.depth)
            case events.Exposed():
                return self._exposed(event.table, values[0])
            case events.Allied():
                return self._tell("notice_allies", f.value(values[0]))
            case events.VeilDrawn():
                return f"(drop {w.call('draw_veil')})"
            case events.PartBegun():
                return f"(drop {w.call('begin_part', f.value(values[0]))})"
            case events.VeilLifted():
                return f"(drop {w.call('lift_veil')})"
            case events.Rewritten():
                value = f.lasting(event.table, f.value(values[1]))
                return self._tell("rewrite_picture", *self._slot(event.table, values[0]), value)
            case events.Adjusted():
                slot, shape = self._slot(event.table, values[0]), scalar(event.table.shape)
                return self._tell("adjust_picture", *slot, f.value(values[1]), shape.low, shape.high)
            case events.Restocked():
                return self._restocked(event, *values)
            case events.Covered() | events.Narrated():
                return ""
        assert_never(event)

    def _tell(self, name: str, *operands: str | int) -> str:
        return f"(drop {w.call(name, self._f.value(self._action.audience), *operands)})"

    def _picked(self, event: events.Picked, chooser: Expr, origin: Expr, target: Expr, *pick: Expr) -> str:
        route = self._layout.machine.pauses[event.pause].route
        bags = (self._bag(route[0].zone, origin), self._bag(route[1].zone, target)) if route else (0, 0)
        seen = (event.pause, self._f.value(pick[0]) if pick else DECLINE) if event.is_seen else (-1, 0)
        return self._tell("notice_pick", self._f.value(chooser), *bags, *seen)

    def _first_bag(self, zone: Zone) -> int:
        """Bags are numbered from 1. The number before a zone's first stands for whichever of them it is."""
        zones = self._layout.machine.zones
        return list(accumulate((each.rows + 1 for each in zones), initial=2))[zones.index(zone)]

    def _bag(self, zone: Zone | None, row: Expr) -> str | int:
        return w.op("add", self._f.value(row), self._first_bag(zone)) if zone else 0

    def _slot(self, table: Table, row: Expr) -> tuple[str, int]:
        field = self._layout.fields[table]
        return w.op("add", w.scaled(self._f.value(row), field.width), field.address), field.width

    def _exposed(self, table: Table, row: Expr) -> str:
        layout, field = self._layout, self._layout.fields[table]
        zone = next((zone for zone in layout.machine.zones if zone.counts is table), None)
        rows: tuple[str | int, ...] = (0, zone.rows if zone else table.size)
        if not (row.op == "const" and row.value < 0):
            rows = self._f.value(row), self._f.value(build.make("add", row, build.ONE))
        if not zone:
            return self._tell("notice_entries", field.address, field.width, *rows)
        about = [self._first_bag(zone), field.address, field.width, len(zone.kinds), zone.kinds.start]
        return self._tell("notice_bags", layout.array(about, 8), *rows)

    def _restocked(self, event: events.Restocked, row: Expr, pieces: Expr) -> str:
        zone, field = event.zone, self._layout.fields[event.zone.counts]
        start = w.scaled(self._f.value(row), field.width * len(zone.kinds))
        counts = w.op("add", start, field.address - field.width * zone.kinds.start)
        code = self._tell("restock_picture", counts, field.width, self._f.value(pieces), event.sign)
        return code + (self._tell("rewrite_picture", *self._slot(zone.order, row), 0) if zone.order else "")


def spans_in_view(layout: Layout, seat: int) -> list[list[int]]:
    """As `structures` lays them out. Those that the seat may see through a teammate say whose they are."""
    machine, spans = layout.machine, list[list[int]]()
    zones = {table: zone for zone in machine.zones for table in (zone.counts, zone.order)}
    tables = (t for t in machine.tables if t.lasting and t not in (machine.winners, machine.ending))
    for table in sorted(tables, key=lambda table: layout.fields[table].address):
        field, zone = layout.fields[table], zones.get(table)
        rows = zone.rows if zone else table.size
        for row in range(rows):
            size, seats = field.width * table.size // rows, _viewers(table, row, seat)
            address = field.address + row * size
            if seats and zone and table.use is Use.ORDER:
                spans.append([address, 0, seats, zone.kinds.start, zone.kinds.stop - 1])
            elif seats and spans and spans[-1][1:3] == [address - spans[-1][0], seats]:
                spans[-1][1] += size
            elif seats and size:
                spans.append([address, size, seats, 0, 0])
    return spans


def _viewers(table: Table, row: int, seat: int) -> int:
    if table.audiences is None or seat in table.audiences[row]:
        return _EVERYBODY
    return sum(1 << other for other in table.audiences[row]) if table.is_shared_with_team else 0
