"""Analyses the control-flow graph: what can be reached, which loops can spin, and which locals are needed."""

from collections.abc import Callable, Iterable
from heapq import heappop, heappush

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


def is_position(block: Block) -> bool:
    return isinstance(block.exit, Pause | Finish)


def reachable(starts: Iterable[int], following: Callable[[int], Iterable[int]]) -> list[int]:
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


def live_on_entry(machine: Flowgraph, at_finish: set[Table]) -> dict[int, frozenset[Table]]:
    needs: dict[int, set[Table]] = {}
    sets: dict[int, set[Table]] = {}
    for number, block in machine.blocks.items():
        needed = set(at_finish) if isinstance(block.exit, Finish) else set()
        sets[number] = set()
        for part in reversed(block.parts):
            if not (isinstance(part, Assign) and part.index is not None and part.table.size > 1):
                needed -= part.writes
                sets[number] |= part.writes
            needed |= part.reads
        needs[number] = {table for table in needed if not table.lasting}
    changed, found = True, dict.fromkeys(machine.blocks, frozenset[Table]())
    while changed:
        changed = False
        for number, block in reversed(machine.blocks.items()):
            later = {table for target in block.exit.targets for table in found[target]}
            live = frozenset(needs[number] | (later - sets[number]))
            changed |= live != found[number]
            found[number] = live
    return found


def in_flow_order(start: int, following: Callable[[int], Iterable[int]]) -> list[int]:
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
    filled: dict[int, set[Table]] = {0: set()}
    # In this order the branches of an `if` are both done before what follows it.
    order = ranks(machine)
    pending = [(0, 0)]
    while pending:
        block = machine.blocks[number := heappop(pending)[1]]
        while pending and pending[0][1] == number:
            heappop(pending)
        leaving = filled[number] & block.live if is_position(block) else set(filled[number])
        leaving |= {table for part in block.parts for table in part.writes if not table.lasting}
        for target in block.exit.targets:
            if target not in filled or not leaving <= filled[target]:
                filled.setdefault(target, set()).update(leaving)
                heappush(pending, (order[target], target))
    for number, block in machine.blocks.items():
        if is_position(block):
            block.stale = tuple(sorted(filled[number] - block.live, key=lambda table: table.base))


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
