"""Analyses the control-flow graph: what can be reached, which loops can spin, and which locals are needed."""

from collections.abc import Callable, Iterable
from itertools import compress, repeat
from typing import TypeVar

from rulecheck.machine import build
from rulecheck.machine.expr import Call, Const, Load
from rulecheck.machine.program import (
    Assign,
    Block,
    Cycle,
    Exit,
    Finish,
    Flowgraph,
    Fork,
    Jump,
    Machine,
    Pause,
)
from rulecheck.machine.shapes import Scalar, scalar
from rulecheck.machine.storage import Table, Use

_Node = TypeVar("_Node")


def is_position(block: Block) -> bool:
    return isinstance(block.exit, Pause | Finish)


def reachable(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    found = dict.fromkeys(starts)
    pending = list(found)
    while pending:
        for number in following(pending.pop()):
            if number not in found:
                found[number] = None
                pending.append(number)
    return list(found)


def drop_unreachable(machine: Flowgraph) -> None:
    blocks = machine.blocks
    machine.blocks = {n: blocks[n] for n in sorted(reachable([0], lambda n: blocks[n].exit.targets))}


def find_spinning(machine: Flowgraph) -> None:
    loops = dict.fromkeys(loop for block in machine.blocks.values() for loop in block.loops)
    machine.spinning = {loop.head: loop for loop in loops if _spins(machine, loop)}


def find_needs(machine: Machine) -> None:
    for number, live in live_on_entry(machine, {machine.ending, machine.winners}).items():
        machine.blocks[number].live = live
    _find_stale(machine)


def _spins(machine: Flowgraph, loop: Cycle) -> bool:
    def onward(number: int) -> list[int]:
        block = machine.blocks[number]
        return block.exit.targets if loop in block.loops and not is_position(block) else []

    return loop.head in reachable(onward(loop.head), onward)


class _Bits:
    """Sets of locals as numbers, since a graph with subroutines takes many rounds to settle."""

    def __init__(self) -> None:
        self._places: dict[Table, int] = {}
        self._sets: dict[int, frozenset[Table]] = {}

    def of(self, tables: Iterable[Table]) -> int:
        places = self._places
        return sum(1 << places.setdefault(table, len(places)) for table in set(tables) if not table.lasting)

    def tables(self, bits: int) -> frozenset[Table]:
        if bits not in self._sets:
            self._sets[bits] = frozenset(compress(self._places, map("1".__eq__, reversed(f"{bits:b}"))))
        return self._sets[bits]


def _spread(
    found: dict[int, int], order: list[int], onward: Callable[[int], Iterable[tuple[int, int]]]
) -> None:
    """Adds to `found` until nothing changes. `onward` gives the blocks that one passes bits to."""
    pending = set(order)
    while pending:
        for number in order:
            if number in pending:
                pending.remove(number)
                for other, bits in onward(number):
                    if bits & ~found[other]:
                        found[other] |= bits
                        pending.add(other)


def live_on_entry(machine: Flowgraph, at_finish: set[Table]) -> dict[int, frozenset[Table]]:
    bits, live, sets = _Bits(), dict[int, int](), dict[int, int]()
    sources: dict[int, list[int]] = {number: [] for number in machine.blocks}
    for number, block in machine.blocks.items():
        needed, written = set(at_finish) if isinstance(block.exit, Finish) else set(), set[Table]()
        for part in reversed(block.parts):
            if not (isinstance(part, Assign) and part.index is not None and part.table.size > 1):
                needed -= part.writes
                written |= part.writes
            needed |= part.reads
        live[number], sets[number] = bits.of(needed), bits.of(written)
        for target in block.exit.targets:
            sources[target].append(number)
    order = list({**ranks(machine), **sources})[::-1]
    _spread(live, order, lambda number: ((other, live[number] & ~sets[other]) for other in sources[number]))
    return {number: bits.tables(each) for number, each in live.items()}


def in_flow_order(start: _Node, following: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """Each block before those that it leads to, apart from the ways back to a loop's head."""
    done, seen, path = [], {start}, [(start, iter(following(start)))]
    while path:
        target = next((number for number in path[-1][1] if number not in seen), None)
        if target is None:
            done.append(path.pop()[0])
        else:
            seen.add(target)
            path.append((target, iter(following(target))))
    return done[::-1]


def ranks(graph: Flowgraph) -> dict[int, int]:
    return {n: rank for rank, n in enumerate(in_flow_order(0, lambda n: graph.blocks[n].exit.targets))}


def _find_stale(machine: Machine) -> None:
    bits, blocks, filled = _Bits(), machine.blocks, dict.fromkeys(machine.blocks, 0)
    kept = {number: bits.of(block.live) if is_position(block) else -1 for number, block in blocks.items()}
    written = {
        n: bits.of(table for part in block.parts for table in part.writes) for n, block in blocks.items()
    }

    def onward(number: int) -> Iterable[tuple[int, int]]:
        return zip(blocks[number].exit.targets, repeat(filled[number] & kept[number] | written[number]))

    _spread(filled, list(ranks(machine)), onward)
    for number, block in blocks.items():
        if is_position(block):
            stale = bits.tables(filled[number] & ~kept[number])
            block.stale = tuple(sorted(stale, key=lambda table: table.base))


def counted_up(machine: Flowgraph, head: int, exit: Exit) -> Table | None:
    """The counter, if this is `if counter < its highest: counter += 1, and go round`."""
    match exit:
        case Fork(condition=Call(op="lt", args=(Load(table=counter), Const(value=last)))):
            again = machine.blocks[exit.then]
        case _:
            return None
    if counter.use is not Use.COUNTER or counter.shape != Scalar(scalar(counter.shape).low, last):
        return None
    match again.actions, again.exit:
        case [Assign(table=table, value=value)], Jump(target=target):
            is_increment = table is counter and value is build.make("add", build.load(counter), build.ONE)
            return counter if is_increment and target == head else None
    return None
