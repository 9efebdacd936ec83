"""Lets `for x in items where test` jump to the next item that may pass, since the laps between do nothing."""

from rulecheck.machine import build, flow
from rulecheck.machine.expr import Expr, Var
from rulecheck.machine.program import Assign, Flowgraph, Fork
from rulecheck.machine.shapes import scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.wasm import placements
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
    is_steady = test.reads.isdisjoint(changed) and not any(map(flow.is_position, inside))
    # The first lap is known by the counter's value, so the loop must start at its lowest.
    is_steady &= all(
        isinstance(last := block.actions[-1] if block.actions else None, Assign)
        and last.value is build.const(shape.low)
        for block in graph.blocks.values()
        if head in block.exit.targets and loop not in block.loops
    )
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
        (counter, variable, build.rewrite(test, {counter: variable}))
        if scalar(counter.shape).count >= _FEWEST_LAPS
        else None
    )
