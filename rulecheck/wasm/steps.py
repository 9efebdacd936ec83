"""Writes a machine's blocks and pauses as WebAssembly functions."""

from dataclasses import replace
from enum import Enum
from functools import partial
from typing import assert_never

from rulecheck.machine import build, flow
from rulecheck.machine.events import MOST_VALUES
from rulecheck.machine.expr import Call, Expr, Load
from rulecheck.machine.limits import MOST_LAPS, place_of
from rulecheck.machine.program import (
    Action,
    Assign,
    BagRef,
    Block,
    Check,
    Copy,
    Fail,
    Finish,
    Flowgraph,
    Forecast,
    Fork,
    Jump,
    Mark,
    Observe,
    Pause,
    Routine,
    Transfer,
    Turn,
)
from rulecheck.machine.shapes import Many
from rulecheck.machine.storage import Table
from rulecheck.wasm import text as w
from rulecheck.wasm.control import Go, Structure
from rulecheck.wasm.expressions import Function
from rulecheck.wasm.layout import DECLINE, FAULTED, STATE, TOO_LONG, WATCH_SIZE, Layout
from rulecheck.wasm.loops import spend
from rulecheck.wasm.scans import skipping, swept
from rulecheck.wasm.watching import is_noticed, watching
from rulecheck.wasm.writer import Visit

_LONGEST_STEP = 2 * MOST_LAPS
"""The Python engine tests its count only when it doubles, and any step that it follows must end here."""
_UNWATCHED_LAPS = 256


class Records(Enum):
    """What a module keeps track of, beyond playing."""

    NOTHING = "nothing"
    USES = "how often each block runs, and whose turns begin"
    FIRSTS = "the first time that each block runs and each claim fails"
    OBSERVATIONS = "each event that some seat notices, which it tells its host of"


class Steps:
    def __init__(self, layout: Layout, records: Records) -> None:
        self._layout, self._machine, self._records = layout, layout.machine, records
        self._positioned = set(layout.in_positions)
        if records in (Records.NOTHING, Records.USES):
            layout.give_buffers()
        self._structure = Structure(self._machine, "block")
        self._is_watched = layout.at["has_bots"] and self._machine.has_secrets
        self.functions: list[str] = []

    def write_blocks(self) -> None:
        for number in self._structure.functions:
            f = Function(self._layout)
            code = self._structure.tree(number, partial(self._block, f))
            self.functions.append(f.finish(f"block_{number}", "", code))
        for place, routine in enumerate(self._machine.routines):
            f, name = Function(self._layout, is_called=True), f"routine_{place}"
            laps, watch = (
                f.local(),
                self._layout.scratch(WATCH_SIZE + self._layout.at["state_size"] if routine.spinning else 0),
            )
            write = partial(self._routine_block, f, routine, laps, watch)
            code = Structure(routine, name).as_one_function(write, f.local())
            self.functions.append(f.finish(name, "pile", code))

    def reading(self, expr: Expr) -> str:
        """A call that gives the expression's value, or `FAULTED` with the fault's site set."""
        f, name = Function(self._layout), f"reading_{len(self.functions)}"
        self.functions.append(f.finish(name, "", f"{f.sharing([expr])} (return {f.value(expr)})"))
        return w.call(name)

    def note(self, event: int) -> str:
        return w.when(
            w.op("eqz", w.load(8, self._layout.at["firsts"] + 8 * event)), f"(drop {w.call('note', event)})"
        )

    def resume(self, f: Function, pause: Pause) -> str:
        pick = w.get("$pick")
        code = (
            w.when(w.op("eq", pick, DECLINE), self._enter(f, pause.decline.target)) if pause.decline else ""
        )
        code += w.store(*f.slot(pause.store, build.ZERO), f.lasting(pause.store, pick))
        return code + self._enter(f, pause.target)

    def _lap(self, number: int) -> str:
        loop = self._machine.spinning.get(number)
        if loop is None:
            return ""
        code = w.set_register("laps", w.op("add", w.register("laps"), 1))
        code += w.when(w.op("gt_u", w.register("laps"), _LONGEST_STEP), f"(return {w.const(TOO_LONG)})")
        if self._records is Records.FIRSTS:
            sample = w.call("sample", self._layout.stops.index(number))
            code += w.when(w.op("ne", w.register("samples"), 0), f"(drop {sample})")
        if loop.runaway is None:
            return code
        has_repeated = w.call(
            "watch_loop",
            self._layout.at["watch"],
            number,
            len(self._machine.blocks[number].loops),
            loop.runaway,
        )
        watch = w.when(w.op("ne", has_repeated, 0), f"(return {w.const(FAULTED)})")
        code += w.set_register("spins", w.op("add", w.register("spins"), 1))
        return code + w.when(w.op("gt_u", w.register("spins"), _UNWATCHED_LAPS), watch)

    def _enter(self, f: Function, number: int) -> str:
        return self._structure.entered(number, partial(self._block, f))

    def _block(self, f: Function, number: int, go: Go) -> str:
        block = self._machine.blocks[number]
        if not flow.is_position(block):
            if self._records in (Records.NOTHING, Records.USES) and (
                sweep := self._sweep(f, self._machine, number, go)
            ):
                return sweep
            skip = skipping(f, self._machine, number)
            if skip and self._records is Records.FIRSTS:
                # The prover wants samples from every lap.
                skip = w.when(w.op("eqz", w.register("samples")), skip)
            return self._lap(number) + skip + self._body(f, block, go)
        blanks = (
            self._fill(
                f,
                table,
                w.const(0) if isinstance(table.shape, Many) else f.lasting(table, w.const(table.shape.least)),
            )
            for table in block.stale
            if table in self._positioned
        )
        return f"{''.join(blanks)} {w.store(4, STATE, None, number)} (return {w.const(number)})"

    def _routine_block(
        self, f: Function, routine: Routine, laps: str, watch: int, number: int, go: Go
    ) -> str:
        if sweep := self._sweep(f, routine, number, go):
            return sweep
        block, code = routine.blocks[number], ""
        if loop := routine.spinning.get(number):
            code = w.bump(laps, 1) + w.when(w.op("gt_u", w.get(laps), _LONGEST_STEP), "(unreachable)")
        if loop and loop.runaway is not None:
            has_repeated = w.call("watch_loop", watch, number, len(block.loops), loop.runaway)
            code += w.when(
                w.op("gt_u", w.get(laps), _UNWATCHED_LAPS), w.when(w.op("ne", has_repeated, 0), f.escape())
            )
        return (
            (w.store(8, watch, None, 0) if number == 0 and routine.spinning else "")
            + code
            + skipping(f, routine, number)
            + self._body(f, block, go)
        )

    def _sweep(self, f: Function, graph: Flowgraph, head: int, go: Go) -> str:
        is_noticeable = self._is_watched and any(map(is_noticed, graph.blocks[head].actions))
        if is_noticeable or not (found := swept(f, graph, head)):
            return ""
        (code, laps), block = found, graph.blocks[head]
        for mark in (action for action in block.actions if isinstance(action, Mark)):
            code += self._count(mark, laps) if self._records is Records.USES else ""
        # The counter is at its last value, so the loop's own test leaves it.
        return code + self._body(f, replace(block, actions=[]), go)

    def _count(self, mark: Mark, times: int) -> str:
        address = self._layout.at["marks"] + 8 * mark.number
        return w.store(8, address, None, w.op("add", w.load(8, address), times))

    def _body(self, f: Function, block: Block, go: Go) -> str:
        code = "\n".join(
            f.sharing(action.expressions if isinstance(action, Assign | Transfer) else ())
            + f.tidily(partial(self._action, f, action))
            for action in block.actions
        )
        f.sharing(())
        match exit := block.exit:
            case Jump():
                return code + go(exit.target)
            case Fork():
                test = f"{f.sharing([exit.condition])} {f.test(exit.condition)} {f.sharing(())}"
                return f"{code} {test} if {go(exit.then)} end {go(exit.otherwise)}"
            case Fail():
                return code + f.fail(exit.site)
            case Pause() | Finish():
                return f"{code} (return {w.const(0)})"
        assert_never(exit)

    def _fill(self, f: Function, table: Table, value: str) -> str:
        field, held, offset = self._layout.fields[table], f.local(), f.local()
        if table.size * field.width > 256 and field.width == 1:
            return (
                f"(memory.fill (i32.const {field.address}) (i32.wrap_i64 {value}) (i32.const {table.size}))"
            )
        if table.size > 16 and field.width == 1:
            starts = (min(start, table.size - 16) + field.address for start in range(0, table.size, 16))
            vector = f"(i8x16.splat (i32.wrap_i64 {w.get(held)}))"
            return w.put(held, value) + "".join(
                f"(v128.store (i32.const {start}) {vector})" for start in starts
            )
        if table.size <= 16:
            slots = (w.store(*f.slot(table, build.const(slot)), w.get(held)) for slot in range(table.size))
            return w.put(held, value) + "".join(slots)
        body = w.store(field.width, field.address, w.get(offset), w.get(held)) + w.bump(offset, field.width)
        loop = w.repeat(f.label(), w.op("lt_u", w.get(offset), field.width * table.size), body)
        return w.put(held, value) + w.put(offset, 0) + loop

    def _action(self, f: Function, action: Action) -> str:
        fields = self._layout.fields
        match action:
            case Assign(value=Call(op="rest", args=(Load(table=table),))) if (
                table is action.table and table in self._layout.buffers
            ):
                # The item that is dropped makes room for the new length.
                slot, items = f.slot(table, build.ZERO), f.local()
                shorter = w.store(8, 8, w.get(items), w.op("sub", w.load(8, 0, w.get(items)), 1))
                in_place = shorter + w.store(*slot, w.op("add", w.get(items), 8))
                # A list that was too long for the buffer was kept instead, and must not be changed.
                is_kept = w.op("lt_u", w.get(items), self._layout.at["store_end"])
                afresh = w.store(*slot, f.lasting(table, f.value(action.value)))
                return w.put(items, w.load(*slot)) + w.when(is_kept, afresh, in_place)
            case Assign():
                if action.index is None:
                    return self._fill(f, action.table, f.lasting(action.table, f.value(action.value)))
                slot = f.slot(action.table, action.index)
                return w.store(*slot, f.lasting(action.table, f.value(action.value)))
            case Copy() if self._records is Records.FIRSTS:
                copy, original = fields[action.table], fields[action.original]
                return w.copy(copy.address, original.address, copy.width * action.table.size)
            case Transfer():
                return self._transfer(f, action)
            case Check() if self._records is Records.FIRSTS:
                # Plays that are made for their samples go faster without.
                is_new = w.op(
                    "eqz",
                    w.op("or", w.load(8, self._layout.at["firsts"] + 8 * action.site), w.register("samples")),
                )
                return w.when(
                    is_new, w.when(w.op("ne", self.reading(action.condition), 1), self.note(action.site))
                )
            case Mark() if self._records is Records.FIRSTS:
                return self.note(self._layout.block_event(action.number))
            case Mark() if self._records is Records.USES:
                return self._count(action, 1)
            case Turn() if self._records is Records.USES:
                return f"(drop {w.call('begin_turn', f.value(action.seat))})"
            case Forecast():
                return spend(
                    f.value(build.make("max", action.laps, build.ZERO)), place_of(self._machine, action)
                )
            case Observe():
                return self._tell_host(f, action) + (watching(f, action) if self._is_watched else "")
            case Copy() | Check() | Mark() | Turn():
                return ""
        assert_never(action)

    def _tell_host(self, f: Function, action: Observe) -> str:
        if self._records is not Records.OBSERVATIONS:
            return ""
        values = [*map(f.value, action.values), *[w.const(0)] * (MOST_VALUES - len(action.values))]
        call = w.call("host_observe", self._machine.events[action.event], f.value(action.audience), *values)
        return w.when(w.op("eqz", w.register("is_thinking")), call)

    def _transfer(self, f: Function, move: Transfer) -> str:
        is_single = (
            move.pieces.op == "list" and len(move.pieces.args) == 1 and (not move.origin or move.origin.row)
        )
        held = build.var(move.pieces.args[0].shape if is_single else move.pieces.shape)
        code = f.bind(held, f.value(move.pieces.args[0] if is_single else move.pieces))
        pieces = build.make("list", held) if is_single else held
        if move.origin and not move.origin.row and move.missing is None:
            code += "".join(
                self._fill(f, t, w.const(0)) for t in (move.origin.zone.counts, move.origin.zone.sizes)
            )
        elif move.origin and not move.origin.row:
            zone, trouble = move.origin.zone, f.local()
            counts, sizes = self._layout.fields[zone.counts], self._layout.fields[zone.sizes]
            shape = (counts.width, zone.rows, len(zone.kinds), sizes.address, sizes.width)
            first = counts.address - counts.width * zone.kinds.start
            code += w.put(trouble, w.call("take", f.value(pieces), first, *shape))
            for number, site in ((1, move.missing), (2, move.unclear)):
                code += w.when(w.op("eq", w.get(trouble), number), f.fail(site)) if site is not None else ""
        elif move.origin:
            code += self._shift(f, move.origin, pieces, -1, move.missing)
        return code + (self._shift(f, move.target, pieces, 1, move.full) if move.target else "")

    def _shift(self, f: Function, place: BagRef, pieces: Expr, sign: int, site: int | None) -> str:
        assert place.row
        zone, piece, row = place.zone, build.item_var(pieces), build.var(place.row.shape)
        size = build.make(
            "add" if sign > 0 else "sub", build.load(zone.sizes, row), build.make("size", pieces)
        )
        code = f.bind(row, f.value(place.row))
        if sign > 0 and site is not None:
            code += w.when(w.op("gt_s", f.value(size), zone.capacity), f.fail(site))

        def shift(item: str) -> str:
            binding, offset = f.bind(piece, item), f.local()
            field, kind = self._layout.fields[zone.counts], w.op("sub", f.value(piece), zone.kinds.start)
            binding += w.put(
                offset, w.scaled(w.op("add", w.scaled(f.value(row), len(zone.kinds)), kind), field.width)
            )
            count = w.load(field.width, field.address, w.get(offset))
            if sign < 0 and site is not None:
                binding += w.when(w.op("eqz", count), f.fail(site))
            return binding + w.store(field.width, field.address, w.get(offset), w.op("add", count, sign))

        return code + f.loops.each(pieces, Visit(shift)) + w.store(*f.slot(zone.sizes, row), f.value(size))
