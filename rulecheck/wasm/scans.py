"""Speeds up a `for` over a whole type: it skips the laps that do nothing, or makes sixteen at a time."""

from rulecheck.machine import build, flow
from rulecheck.machine.expr import Expr, Var
from rulecheck.machine.program import Assign, Flowgraph, Fork, Mark, Observe
from rulecheck.machine.shapes import scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.optimiser.formulas import replaced
from rulecheck.wasm import lanes, placements
from rulecheck.wasm import text as w
from rulecheck.wasm.bits import MOST_BITS, known, words_in
from rulecheck.wasm.expressions import Function

_FEWEST_LAPS = 12


def skipping(f: Function, graph: Flowgraph, head: int) -> str:
    """Code for the head of a loop. It may leave the counter at its last value, whose lap is then made."""
    if not f.sets.are_used or not (found := _scan(graph, head)):
        return ""
    counter, variable, test = found
    shape, slot, bits = scalar(counter.shape), f.slot(counter, build.ZERO), f.bits
    loop = graph.blocks[head].loops[-1]
    inside = [block for block in graph.blocks.values() if loop in block.loops]
    changed = {table for block in inside for part in block.parts for table in part.writes}
    is_steady = test.reads.isdisjoint(changed) and not (loop.calls or any(map(flow.is_position, inside)))
    # The first lap is known by the counter's value, so the loop must start at its lowest.
    is_steady &= _starts_lowest(graph, head, counter)
    is_due = w.op("eq", w.load(*slot), shape.low) if is_steady else "(i32.const 1)"
    if groups := placements.candidates(f, variable, test):
        (marking, marks, size), has_any = groups, f.layout.scratch(8)
        onward = w.call("next_bit", marks, size, w.load(*slot))
        place = f.local()
        jump = w.put(place, shape.high) + w.when(w.op("ne", w.load(8, has_any), 0), w.put(place, onward))
        limited = w.select(w.op("lt_u", w.get(place), shape.high), w.get(place), shape.high)
        return w.when(is_due, w.store(8, has_any, None, marking)) + jump + w.store(*slot, limited)
    if shape.high >= MOST_BITS:
        return ""
    every = (2 << shape.high) - (1 << shape.low)
    with bits.apart() as code:
        possible = f.sets.predicates.sieve(variable, known(every), test).possible
    if possible.is_const and possible.bound == every:
        return ""
    with bits.apart() as jumping:
        if is_steady:
            marks = f.layout.scratch(8 * words_in(possible.bound))
            code += [w.store(8, marks + 8 * place, None, word) for place, word in enumerate(possible.words)]
            possible = bits.loaded(marks, None, possible.bound)
        ahead = bits.both(possible, bits.from_on(w.load(*slot), every))
        jumping.append(w.store(*slot, bits.lowest(ahead, shape.high)))
    return (w.when(is_due, "".join(code)) if is_steady else "".join(code)) + "".join(jumping)


def swept(f: Function, graph: Flowgraph, head: int) -> tuple[str, int] | None:
    """If each lap only sets its own slot of a table: code for all of them, and their number."""
    block = graph.blocks[head]
    counter = flow.counted_up(graph, head, block.exit) if f.sets.are_used and head in graph.spinning else None
    deeds = [action for action in block.actions if not isinstance(action, Mark | Observe)]
    if counter is None or len(deeds) != 1 or not isinstance(change := deeds[0], Assign) or not change.index:
        return None
    shape, field, variable = scalar(counter.shape), f.layout.fields[change.table], build.var(counter.shape)
    if shape.count < 16 or field.width > 1 or change.sites or change.table in change.reads:
        return None
    if any(part.op == "run" for root in change.expressions for part in root.walk()) or not _starts_lowest(
        graph, head, counter
    ):
        return None
    index, value = (build.rewrite(root, {counter: variable}) for root in (change.index, change.value))
    with f.bits.apart() as code:
        start, values = lanes.start_of(index, variable), lanes.vector_of(f, value, variable)
        if not (start and values):
            return None
        base = f.bits.held(w.op("add", f.value(start), field.address))
    for first in (min(first, shape.high - 15) for first in range(shape.low, shape.high + 1, 16)):
        code.append(f"(v128.store offset={first} (i32.wrap_i64 {base}) {values(first)})")
    return "".join(code) + w.store(*f.slot(counter, build.ZERO), shape.high), shape.count


def _starts_lowest(graph: Flowgraph, head: int, counter: Table) -> bool:
    loop, lowest = graph.blocks[head].loops[-1], build.const(scalar(counter.shape).low)
    entries = (b for b in graph.blocks.values() if head in b.exit.targets and loop not in b.loops)
    lasts = [block.actions[-1] if block.actions else None for block in entries]
    return lowest.value >= 0 and all(
        isinstance(a, Assign) and a.table is counter and a.value is lowest for a in lasts
    )


def _scan(graph: Flowgraph, head: int) -> tuple[Table, Var, Expr] | None:
    block = graph.blocks[head]
    if not (block.loops and block.loops[-1].head == head and isinstance(block.exit, Fork)) or block.actions:
        return None
    latch = graph.blocks[block.exit.otherwise]
    counter = None if latch.actions else flow.counted_up(graph, head, latch.exit)
    if counter is None or counter.use is not Use.COUNTER or scalar(counter.shape).low < 0:
        return None
    variable, test = build.var(counter.shape), block.exit.condition
    return (
        (counter, variable, replaced(test, {build.load(counter): variable}))
        if scalar(counter.shape).count >= _FEWEST_LAPS
        else None
    )
