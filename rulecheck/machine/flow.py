"""Tidies the control-flow graph, and works out which locals each place still needs."""

from collections import Counter
from collections.abc import Callable, Iterable
from heapq import heappop, heappush

from rulecheck.machine.expr import Expr
from rulecheck.machine.program import (
    Action,
    Assign,
    Block,
    Check,
    Copy,
    Exit,
    Fail,
    Finish,
    Fork,
    Jump,
    Loop,
    Machine,
    Pause,
    Reveal,
    Transfer,
    Turn,
)
from rulecheck.machine.storage import Table


def successors(exit: Exit) -> list[int]:
    match exit:
        case Jump():
            return [exit.target]
        case Fork():
            return [exit.then, exit.otherwise]
        case Pause():
            return [exit.target, exit.decline.target] if exit.decline else [exit.target]
    return []


def expressions(part: Action | Exit) -> list[Expr]:
    """Every expression that an action or exit reads."""
    found: list[Expr | None] = []
    match part:
        case Assign():
            found = [part.index, part.value]
        case Transfer():
            found = [part.pieces, *(place.row for place in (part.origin, part.target) if place)]
        case Check() | Fork():
            found = [part.condition]
        case Turn():
            found = [part.seat]
        case Reveal():
            found = [part.index, part.value, part.audience]
        case Pause():
            found = [part.who, part.items, part.condition, part.decline.condition if part.decline else None]
            found += [place.row for place in part.seen_in]
    return [expr for expr in found if expr is not None]


def reads(part: Action | Exit) -> set[Table]:
    tables = {table for expr in expressions(part) for table in expr.reads}
    if isinstance(part, Reveal) and part.table and not part.table.lasting:
        tables.add(part.table)
    return tables | {part.original} if isinstance(part, Copy) else tables


def sites(part: Action | Exit) -> list[int]:
    """The sites of the faults that can stop play in an action or exit."""
    found: list[int | None] = []
    match part:
        case Check():
            return []
        case Transfer():
            found = [part.missing, part.unclear, part.full]
        case Pause() | Fail():
            found = [part.site]
    for expr in (e for root in expressions(part) if root.can_fault for e in root.walk()):
        found.append(expr.site)
    return [site for site in found if site is not None]


def fault_sites(machine: Machine) -> list[int]:
    found = {site for block in machine.blocks.values() for part in block.parts for site in sites(part)}
    return sorted(found | {loop.runaway for loop in machine.spinning.values() if loop.runaway is not None})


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


def finish(machine: Machine) -> None:
    """Get a freshly lowered machine ready for the back ends."""
    _drop_unreachable(machine)
    loops = dict.fromkeys(loop for block in machine.blocks.values() for loop in block.loops)
    machine.spinning = {loop.head: loop for loop in loops if _spins(machine, loop)}
    _join_chains(machine)
    _drop_unreachable(machine)
    _find_live(machine)
    _find_stale(machine)


def _drop_unreachable(machine: Machine) -> None:
    blocks = machine.blocks
    machine.blocks = {n: blocks[n] for n in sorted(reachable([0], lambda n: successors(blocks[n].exit)))}


def _spins(machine: Machine, loop: Loop) -> bool:
    def onward(number: int) -> list[int]:
        block = machine.blocks[number]
        return successors(block.exit) if loop in block.loops and not is_position(block) else []

    return loop.head in reachable(onward(loop.head), onward)


def _join_chains(machine: Machine) -> None:
    blocks = machine.blocks
    entries = Counter(target for block in blocks.values() for target in successors(block.exit))
    for block in blocks.values():
        while isinstance(block.exit, Jump) and block.exit.target not in machine.spinning:
            following = blocks[block.exit.target]
            only_passes_on = not following.actions and isinstance(following.exit, Jump)
            if is_position(following) or not (entries[block.exit.target] == 1 or only_passes_on):
                break
            if only_passes_on:
                entries.update(successors(following.exit))
            block.actions, block.exit = block.actions + following.actions, following.exit


def _written(part: Action | Exit) -> Table | None:
    return part.store if isinstance(part, Pause) else part.table if isinstance(part, Assign | Copy) else None


def _find_live(machine: Machine) -> None:
    needs: dict[int, set[Table]] = {}
    sets: dict[int, set[Table]] = {}
    for number, block in machine.blocks.items():
        needed = {machine.ending, machine.winners} if isinstance(block.exit, Finish) else set()
        sets[number] = set()
        for part in reversed(block.parts):
            table = _written(part)
            if table and not (isinstance(part, Assign) and part.index is not None and table.size > 1):
                needed.discard(table)
                sets[number].add(table)
            needed |= reads(part)
        needs[number] = {table for table in needed if not table.lasting}
    changed = True
    while changed:
        changed = False
        for number, block in reversed(machine.blocks.items()):
            later = {table for target in successors(block.exit) for table in machine.blocks[target].live}
            live = frozenset(needs[number] | (later - sets[number]))
            changed |= live != block.live
            block.live = live


def _in_flow_order(machine: Machine) -> list[int]:
    """Each block before those that it leads to, apart from the ways back to a loop's head."""
    done, seen, path = [], {0}, [(0, iter(successors(machine.blocks[0].exit)))]
    while path:
        target = next((number for number in path[-1][1] if number not in seen), None)
        if target is None:
            done.append(path.pop()[0])
        else:
            seen.add(target)
            path.append((target, iter(successors(machine.blocks[target].exit))))
    return done[::-1]


def _find_stale(machine: Machine) -> None:
    filled: dict[int, set[Table]] = {0: set()}
    # In this order the branches of an `if` are both done before what follows it.
    order = {number: place for place, number in enumerate(_in_flow_order(machine))}
    pending = [(0, 0)]
    while pending:
        block = machine.blocks[number := heappop(pending)[1]]
        while pending and pending[0][1] == number:
            heappop(pending)
        leaving = filled[number] & block.live if is_position(block) else set(filled[number])
        leaving |= {table for part in block.parts if (table := _written(part)) and not table.lasting}
        for target in successors(block.exit):
            if target not in filled or not leaving <= filled[target]:
                filled.setdefault(target, set()).update(leaving)
                heappush(pending, (order[target], target))
    for number, block in machine.blocks.items():
        if is_position(block):
            block.stale = tuple(sorted(filled[number] - block.live, key=lambda table: table.base))
