"""Lists every position, nearest first. The host lays out the tables and sets their registers.

`g.positions` holds the packed positions, and `g.table` is a hash table of their numbers plus one. If
`g.links` is set, each position has there its parent, the option that led to it, its first edge and its
block.
"""

from rulecheck.wasm.kernel.lists import alike, block, mixed, note
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, rules, u8, u32
from rulecheck.wasm.kernel.playing import outcome
from rulecheck.wasm.kernel.teams import team_outcome


def hashed(packed: int) -> int:
    code = 0
    for offset in range(0, at.last_word, 8):
        code = mixed(code, i64[packed + offset])
    return mixed(code, i64[packed + at.last_word] & at.last_mask) * 0x2545F4914F6CDD1D


def rehash(bits: int) -> None:
    g.bits = bits
    cpu.fill(g.table, 0, 4 << bits)
    for node in range(g.count):
        code = hashed(g.positions + node * at.stride)
        place = code >> (64 - bits)
        while u32[g.table + 4 * place]:
            place = place + 1 & (1 << bits) - 1
        u32[g.table + 4 * place] = (code << g.number_bits | node + 1) & 0xFFFFFFFF


def numbered(packed: int, code: int) -> int:
    """The number of a packed position, which is added if it is new."""
    # The bits that the number leaves spare hold part of the hash, which saves most looks at other positions.
    place, tag, limit = code >> (64 - g.bits), code << g.number_bits & 0xFFFFFFFF, 1 << g.number_bits
    while entry := u32[g.table + 4 * place]:
        if entry ^ tag < limit:
            other = g.positions + ((entry ^ tag) - 1) * at.stride
            difference = (i64[other + at.last_word] ^ i64[packed + at.last_word]) & at.last_mask
            for offset in range(0, at.last_word, 8):
                difference |= i64[other + offset] ^ i64[packed + offset]
            if not difference:
                return (entry ^ tag) - 1
        place = place + 1 & (1 << g.bits) - 1
    node, g.count = g.count, g.count + 1
    u32[g.table + 4 * place] = tag | node + 1
    for offset in range(0, at.last_word + 8, 8):
        i64[g.positions + node * at.stride + offset] = i64[packed + offset]
    return node


def begin_listing() -> int:
    g.moment, status = -1, rules.start()
    if status >= 0:
        rules.pack(g.batch)
        numbered(g.batch, hashed(g.batch))
    elif status == at.faulted:
        note(g.fault)
    return status


def weigh_options(count: int) -> None:
    """Sets each option's weight: the number of ways that it comes up, or 0 if it repeats an earlier one."""
    has_repeats, depth = u8[at.kinds + block()] == at.weighted, u8[at.depths + block()]
    for place in range(count):
        match = place - 1 if has_repeats else -1
        while match >= 0 and not (
            u32[at.weights + 4 * match]
            and alike(i64[at.options + 8 * place], i64[at.options + 8 * match], depth)
        ):
            match -= 1
        u32[at.weights + 4 * place] = 0
        u32[at.weights + 4 * (place if match < 0 else match)] += 1


def add_scaled(target: int, origin: int, factor: int, limbs: int, spare_limbs: int) -> None:
    """Long numbers have 32 bits to a limb, the lowest first."""
    carry = 0
    for offset in range(0, 4 * limbs, 4):
        carry += u32[target + offset] + u32[origin + offset] * factor
        u32[target + offset], carry = carry, carry >> 32
    for offset in range(4 * limbs, 4 * (limbs + spare_limbs), 4):
        carry += u32[target + offset]
        u32[target + offset], carry = carry, carry >> 32
    g.overflow |= carry


def pass_on(target: int, node: int, share: int, spare_limbs: int) -> None:
    """Adds a position's number of plays to `target`, and its chance times `share` to what follows that."""
    origin = g.flows + 8 * g.limbs * (node - g.layer_start)
    add_scaled(target, origin, 1, g.limbs, spare_limbs)
    add_scaled(target + 4 * (g.limbs + spare_limbs), origin + 4 * g.limbs, share, g.limbs, spare_limbs)


def end_play(code: int, node: int, share: int) -> None:
    """An entry of `g.ends` is a play's or a team's outcome plus one, and two long numbers.

    Those have three limbs to spare.
    """
    entry = g.ends
    while i64[entry] and i64[entry] != code + 1:
        entry += 32 + 8 * g.limbs
    if entry + 64 + 16 * g.limbs > g.ends_end:
        g.is_layered = False
    else:
        i64[entry] = code + 1
        pass_on(entry + 8, node, share, 3)


def link(target: int, weight: int) -> None:
    u32[g.edges + 8 * g.edge_count], u32[g.edges + 8 * g.edge_count + 4] = target, weight
    g.edge_count += 1


def expand(effort: int) -> int:
    """Explores positions from `g.next` up to `g.layer_end`. Gives a reason from `at` for stopping.

    While `g.is_layered`, every step has led to the next layer, and plays and chances flow along with the
    search. `g.awkward` is left with the number of options for which a table or `g.unit` was too small.
    """
    while g.next < g.layer_end:
        node = g.next
        if effort <= 0:
            return at.paused
        rules.unpack(g.positions + node * at.stride)
        g.moment = node + 1 << 24
        rules.claims()
        count = rules.options()
        if (
            g.count + count > g.most_positions
            or (g.links and g.edge_count + max(count, 0) >= g.most_edges)
            or (g.is_layered and 8 * g.limbs * (g.count + count - g.layer_end) > g.flow_room)
        ):
            g.awkward = max(count, 0)
            return at.full
        if g.is_layered and count > 0 and g.unit % count:
            g.awkward = count
            return at.uneven
        while 5 * (g.count + count) > 4 << g.bits:
            rehash(min(g.most_bits, g.bits + (2 if g.bits < 19 else 1)))
        if g.links:
            u32[g.links + 16 * node + 8], u32[g.links + 16 * node + 12] = g.edge_count, block()
        if count > 0:
            if status := take_steps(node, count):
                return status
        else:
            stop(node, count, g.unit, 0)
        g.next, effort = node + 1, effort - 1 - max(count, 0)
        if g.is_layered and g.overflow:
            return at.overflowed
    return 0


def stop(node: int, status: int, share: int, weight: int) -> None:
    """Play stops at a position, or with a weight during a step from it."""
    if status == at.faulted:
        note(g.fault)
    if g.is_layered:
        end_play(code := outcome(status), node, share)
        for seat in range(at.teamed if code & 7 < 4 else 0):
            if fared := team_outcome(seat, code):
                end_play(fared, node, share)
    if g.links:
        link(at.way_out | (g.fault if status == at.faulted else at.no_fault), weight)


def take_steps(node: int, count: int) -> int:
    weigh_options(count)
    for offset in range(0, at.position_size, 8):
        i64[at.saved + offset] = i64[at.state + offset]
    share, top = g.unit // count if g.is_layered else 0, g.top
    # Steps are made in batches before any is looked up, so that the waits for memory overlap.
    for first in range(0, count, at.batch):
        entry, touched = g.batch, 0
        for place in range(first, min(count, first + at.batch)):
            if weight := u32[at.weights + 4 * place]:
                g.moment, g.top = node + 1 << 24 | place + 1, top
                status = rules.step(i64[at.options + 8 * place])
                if status >= 0:
                    rules.pack(entry + 16)
                    i64[entry], i64[entry + 8] = hashed(entry + 16), place
                    entry += at.last_word + 24
                elif status == at.faulted:
                    stop(node, status, share * weight, weight)
                else:
                    return at.too_long
                for offset in range(0, at.position_size, 8):
                    i64[at.state + offset] = i64[at.saved + offset]
        for ready in range(g.batch, entry, at.last_word + 24):
            touched |= u32[g.table + 4 * (i64[ready] >> (64 - g.bits))]
        g.touched = touched
        for ready in range(g.batch, entry, at.last_word + 24):
            known, weight = g.count, u32[at.weights + 4 * i64[ready + 8]]
            target = numbered(ready + 16, i64[ready])
            g.is_layered &= target >= g.layer_end
            if g.is_layered:
                pass_on(g.next_flows + 8 * g.limbs * (target - g.layer_end), node, share * weight, 0)
            if g.links:
                link(target, weight)
                if target == known:
                    u32[g.links + 16 * target], u32[g.links + 16 * target + 4] = node, i64[ready + 8]
    return 0


def option_to(node: int, target: int) -> int:
    """The first option that leads from one position to another."""
    place = 0
    while True:
        rules.unpack(g.positions + node * at.stride)
        rules.options()
        if rules.step(i64[at.options + 8 * place]) >= 0:
            rules.pack(g.batch)
            if numbered(g.batch, hashed(g.batch)) == target:
                return place
        place += 1


def outcome_of(node: int) -> int:
    rules.unpack(g.positions + node * at.stride)
    return outcome(0)


def spread(marks: int, choices_need_all: int, chances_need_all: int) -> int:
    """One sweep that marks each position of which any, or all, steps lead out or to a marked one.

    Gives how many it marked.
    """
    marked, end = 0, g.edge_count
    for back in range(g.count):
        node = g.count - 1 - back
        start = u32[g.links + 16 * node + 8]
        if not u8[marks + node]:
            hits = 0
            for edge in range(g.edges + 8 * start, g.edges + 8 * end, 8):
                hits += u32[edge] >= at.way_out or u8[marks + u32[edge]]
            is_choice = u8[at.kinds + u32[g.links + 16 * node + 12]] == at.choice
            if hits >= (end - start if (choices_need_all if is_choice else chances_need_all) else 1):
                u8[marks + node], marked = 1, marked + 1
        end = start
    return marked
