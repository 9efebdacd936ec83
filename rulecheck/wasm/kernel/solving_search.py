"""Null-window alpha-beta search, with a transposition table and the history heuristic.

A pass tries to show that `g.prover` is sure of some worth. It only ever records bounds that are true,
whatever path led to a position: a repeat, a fault and the horizon are all just unknown. Below a roll or draw
there is no window, which is written as a `need` of 0.

A record has at 16 a stamp, from the last pass that searched it, and at 20 the place of its pick plus one.

The steps from each position on the path lie on a stack. An entry has the two sides' guarantees, at 16 its
rank (-1 if there is no more to do), at 24 its option's place and weight, at 32 its hash, at 40 the addresses
of its two counts in `g.history`, and at 48 the packed position.
"""

from rulecheck.wasm.kernel.exhaustive import hashed, numbered, weigh_options
from rulecheck.wasm.kernel.lists import block, mixed
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, rules, u8, u32
from rulecheck.wasm.kernel.solving_values import ending_worth, known_number, note_fault, side_asked, stand_at


def add_here() -> int:
    rules.pack(g.batch)
    return numbered(g.batch, hashed(g.batch))


def is_answered(bounds: int, need: int) -> int:
    own, other = i64[bounds + 8 * g.prover], i64[bounds + 8 - 8 * g.prover]
    return own + other + g.slack >= g.stake or (need != 0 and (own >= need or other > g.stake - need))


def pick_signature(pick: int, depth: int, side: int) -> int:
    """A list lies at a new address each time, so it goes by its items."""
    if not depth or pick <= 0:
        return mixed(side + 1, pick << 2)
    code = side
    for offset in range(8, 8 + 8 * i64[pick] if depth == 1 else 0, 8):
        code = mixed(code, i64[pick + offset] + 1 << 2)
    return code


def rank_step(entry: int, parent: int, signature: int) -> None:
    """A step is recognised elsewhere by its pick, and by the bits that it changes."""
    change = 0
    for offset in range(0, at.last_word, 8):
        change = mixed(change, i64[entry + 48 + offset] ^ i64[parent + offset])
    change = mixed(change, (i64[entry + 48 + at.last_word] ^ i64[parent + at.last_word]) & at.last_mask)
    by_pick, by_change = g.history + 8 * (signature >> 48), g.history + 8 * (change >> 48)
    u32[entry + 40], u32[entry + 44], i64[entry + 16] = by_pick, by_change, i64[by_pick] + i64[by_change]


def list_steps(node: int, count: int, side: int, entry: int) -> int:
    """Gives the end of the entries."""
    weigh_options(count)
    for offset in range(0, at.position_size, 8):
        i64[at.saved + offset] = i64[at.state + offset]
    top, depth = g.top, u8[at.depths + block()]
    for place in range(count):
        if weight := u32[at.weights + 4 * place]:
            g.top, pick = top, i64[at.options + 8 * place]
            signature, status = pick_signature(pick, depth, side), rules.step(pick)
            i64[entry], i64[entry + 8], i64[entry + 16], i64[entry + 32] = 0, 0, -1, 0
            u32[entry + 24], u32[entry + 28] = place, weight
            if status == at.faulted:
                note_fault(g.fault)
            elif status < 0:
                g.halt = at.too_long
            elif u8[at.kinds + status]:
                rules.pack(entry + 48)
                i64[entry + 32] = hashed(entry + 48)
                rank_step(entry, g.positions + node * at.stride, signature)
            else:
                worth = ending_worth()
                i64[entry], i64[entry + 8] = worth, g.stake - worth
            entry += at.last_word + 56
            for offset in range(0, at.position_size, 8):
                i64[at.state + offset] = i64[at.saved + offset]
    return entry


def recall_steps(first: int, end: int) -> None:
    for entry in range(first, end, at.last_word + 56):
        if i64[entry + 16] >= 0 and (node := known_number(entry + 48, i64[entry + 32])) >= 0:
            i64[entry], i64[entry + 8] = i64[g.records + 24 * node], i64[g.records + 24 * node + 8]


def average_steps(record: int, first: int, end: int, count: int) -> None:
    for side in range(0, 16, 8):
        whole, rest = 0, 0
        for entry in range(first, end, at.last_word + 56):
            whole += i64[entry + side] // count * u32[entry + 28]
            rest += i64[entry + side] % count * u32[entry + 28]
        i64[record + side] = max(i64[record + side], whole + rest // count)


def choose_among_steps(record: int, first: int, end: int, side: int) -> None:
    own, other, best, least = 8 * side, 8 - 8 * side, first, g.stake
    for entry in range(first, end, at.last_word + 56):
        # Of two steps that are as good, one that ends the game is taken.
        if i64[entry + own] + (not i64[entry + 32]) > i64[best + own] + (not i64[best + 32]):
            best = entry
        least = min(least, i64[entry + other])
    i64[record + other] = max(i64[record + other], least)
    if i64[best + own] > i64[record + own]:
        i64[record + own], u32[record + 20] = i64[best + own], u32[best + 24] + 1


def sum_up_steps(record: int, first: int, end: int, side: int, count: int) -> None:
    if side == 2:
        average_steps(record, first, end, count)
    else:
        choose_among_steps(record, first, end, side)


def is_cut_off(entry: int, side: int, need: int) -> int:
    if side == 2:
        return 0
    if not need:
        return i64[entry + 8 * side] + g.slack >= g.stake
    return (i64[entry + 8 * g.prover] >= need) == (side == g.prover)


def search_steps(record: int, first: int, end: int, side: int, depth: int, need: int) -> None:
    size, most_work = at.last_word + 56, 0
    while first < end and not g.halt:
        entry = first
        # The window keeps a very wide choice from costing the square of its width.
        for other in range(first + size, min(end, first + 128 * size), size):
            if i64[other + 16] > i64[entry + 16]:
                entry = other
        if i64[entry + 16] >= 0:
            i64[entry + 16], work = -1, search_step(entry, depth, need, end)
            if g.halt:
                return
            # A side that is sure of nothing may as well make the pick that was hardest to refute.
            if work > most_work and side != 2 and not i64[record + 8 * side]:
                most_work, u32[record + 20] = work, u32[entry + 24] + 1
            if is_cut_off(entry, side, need):
                credit = 64 - cpu.leading_zeros(work + 1)
                i64[u32[entry + 40]] += credit * credit
                i64[u32[entry + 44]] += credit * credit
                return
            # Pausing only after new work means that a pass gets further each time that it is taken up again.
            if work and g.steps >= g.most_steps:
                g.halt = at.paused
        while first < end and i64[first + 16] < 0:
            first += size


def search_step(entry: int, depth: int, need: int, stack: int) -> int:
    """Gives how many steps it took."""
    if is_answered(entry, need):
        return 0
    if g.count == g.most_positions:
        g.halt = at.full
        return 0
    node, before = numbered(entry + 48, i64[entry + 32]), g.steps
    search_position(node, depth, need, stack)
    i64[entry], i64[entry + 8] = i64[g.records + 24 * node], i64[g.records + 24 * node + 8]
    return g.steps - before


def search_position(node: int, depth: int, need: int, stack: int) -> None:
    """`g.moment` numbers the pass. If it is odd, a position is searched again when more depth is left."""
    record = g.records + 24 * node
    stamp = g.moment << 13 | (not need) << 12 | (depth if g.moment & 1 else 4095)
    if is_answered(record, need) or (u32[record + 16] >> 13 == g.moment and u32[record + 16] >= stamp):
        return
    u32[record + 16] = stamp
    stand_at(node)
    count = rules.options()
    if count == at.faulted:
        note_fault(g.fault)
    elif count < 0:
        g.halt = at.too_long
    if count <= 0 or stack + count * (at.last_word + 56) > g.stack_end:
        return
    side = side_asked()
    end, g.steps = list_steps(node, count, side, stack), g.steps + count
    recall_steps(stack, end)
    sum_up_steps(record, stack, end, side, count)
    if depth > 1 and not is_answered(record, need):
        search_steps(record, stack, end, side, depth - 1, 0 if side == 2 else need)
        sum_up_steps(record, stack, end, side, count)
    if g.halt:
        u32[record + 16] = 0
