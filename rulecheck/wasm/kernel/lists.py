"""Collections. A list is its length and then its items, 8 bytes each. Address 0 is the empty list.

`depth` is 0 for a list of numbers, 1 for a list of such lists, and so on.
"""

from rulecheck.wasm.kernel.memory import at, cpu, g, i32, i64, u8, u16, u32


def room(length: int) -> int:
    made = g.top
    g.top = made + 8 + 8 * length
    if g.top > at.arena_end:
        cpu.give_up()
    i64[made] = length
    return made


def sealed(start: int, end: int) -> int:
    made = room((end - start) >> 3)
    for offset in range(0, end - start, 8):
        i64[made + offset + 8] = i64[start + offset]
    return made


def copied(items: int) -> int:
    return sealed(items + 8, items + 8 + 8 * i64[items])


def copied_to(target: int, items: int, most: int) -> int:
    """`items` may lie later in the same place."""
    if i64[items] > most:
        return kept(items, 0)
    for offset in range(0, 8 + 8 * i64[items], 8):
        i64[target + offset] = i64[items + offset]
    return target


def backwards(items: int) -> int:
    made = room(length := i64[items])
    for place in range(length):
        i64[made + 8 * place + 8] = i64[items + 8 * (length - place)]
    return made


def compare(a: int, b: int, depth: int) -> int:
    """Below, at or above 0. Here depth 0 means that they are numbers."""
    if depth == 0:
        return (a > b) - (a < b)
    for place in range(min(i64[a], i64[b])):
        if order := compare(i64[a + 8 * place + 8], i64[b + 8 * place + 8], depth - 1):
            return order
    return i64[a] - i64[b]


def unordered(value: int, depth: int) -> int:
    """As `runtime.unordered`. Here depth 0 means a number."""
    if depth == 0:
        return value
    made = copied(value)
    end = made + 8 + 8 * i64[made]
    if depth > 1:
        for place in range(made + 8, end, 8):
            i64[place] = unordered(i64[place], depth - 1)
    gap = 1
    while gap < i64[made] // 9:
        gap = 3 * gap + 1
    while gap:
        for place in range(made + 8 + 8 * gap, end, 8):
            item, hole = i64[place], place
            while hole - 8 * gap > made and (
                i64[hole - 8 * gap] > item
                if depth == 1
                else compare(i64[hole - 8 * gap], item, depth - 1) > 0
            ):
                i64[hole] = i64[hole - 8 * gap]
                hole -= 8 * gap
            i64[hole] = item
        gap //= 3
    return made


def alike(a: int, b: int, depth: int) -> int:
    """Whether two values are equal, lists in any order. Here depth 0 means that they are numbers."""
    if depth == 0 or i64[a] != i64[b]:
        return a == b
    top, gap = g.top, 0
    for offset in range(8, 8 + 8 * i64[a] if depth == 1 else 0, 8):
        gap += i64[a + offset] - i64[b + offset]
    if gap:
        return 0
    order = compare(unordered(a, depth), unordered(b, depth), depth)
    g.top = top
    return order == 0


def is_among(items: int, table: int, size: int) -> int:
    """Whether a list of numbers is in a hash table of `size` lists. `Layout.hashed` makes it."""
    place = digest(items, 1) % size
    while entry := u32[table + 4 * place]:
        if alike(items, entry, 1):
            return 1
        place = place + 1 if place + 1 < size else 0
    return 0


def minus(items: int, taken: int, depth: int) -> int:
    made, left, kept = room(i64[items]), copied(taken), 0
    for place in range(items + 8, items + 8 + 8 * i64[items], 8):
        match = left + 8 * i64[left]
        while match > left and not alike(i64[place], i64[match], depth):
            match -= 8
        if match > left:
            i64[match] = i64[left + 8 * i64[left]]
            i64[left] -= 1
        else:
            kept += 1
            i64[made + 8 * kept] = i64[place]
    i64[made] = kept
    return made


def minus_small(items: int, taken: int, low: int) -> int:
    """`minus` for numbers from `low` up that fit the table of counts, which is left as zeros."""
    made, kept, counts = room(i64[items]), 0, at.counts - 4 * low
    for place in range(taken + 8, taken + 8 + 8 * i64[taken], 8):
        u32[counts + 4 * i64[place]] += 1
    for place in range(items + 8, items + 8 + 8 * i64[items], 8):
        if u32[counts + 4 * i64[place]]:
            u32[counts + 4 * i64[place]] -= 1
        else:
            kept += 1
            i64[made + 8 * kept] = i64[place]
    for place in range(taken + 8, taken + 8 + 8 * i64[taken], 8):
        u32[counts + 4 * i64[place]] = 0
    i64[made] = kept
    return made


def distinct(start: int, count: int, depth: int) -> int:
    """Keeps the first of each value among `count` items, and gives how many are left."""
    bits = 65 - cpu.leading_zeros(count | 1)
    table, end = room(1 << bits - 1) + 8, start
    for place in range(table, table + (4 << bits), 8):
        i64[place] = 0
    for place in range(start, start + 8 * count, 8):
        item = i64[place]
        slot = (digest(item, depth) if depth else item) * 0x2545F4914F6CDD1D >> 64 - bits
        while (
            (seen := u32[table + 4 * slot])
            and i64[seen] != item
            and not (depth and alike(item, i64[seen], depth))
        ):
            slot = slot + 1 & (1 << bits) - 1
        if not seen:
            u32[table + 4 * slot], i64[end] = end, item
            end += 8
    return (end - start) >> 3


def digest(items: int, depth: int) -> int:
    """A hash that takes no account of order."""
    code = 0
    for place in range(items + 8, items + 8 + 8 * i64[items], 8):
        item = digest(i64[place], depth - 1) if depth > 1 else i64[place]
        code += (item + 3) * (item + 1_009) * (item + 65_537)
    return code


def mixed(code: int, value: int) -> int:
    code = (code ^ value) * 0x2545F4914F6CDD1D
    return code ^ (code >> 29)


def kept(items: int, depth: int) -> int:
    """The one lasting copy of a list, so that equal states have equal bytes.

    Before each lie the previous entry, the next in its bucket, and the address of that bucket.
    """
    if i64[items] == 0:
        return 0
    if depth:
        items = copied(items)
        for place in range(items + 8, items + 8 + 8 * i64[items], 8):
            i64[place] = kept(i64[place], depth - 1)
    size, code = 8 + 8 * i64[items], 0
    for place in range(items, items + size, 8):
        code = code * 1_000_003 + i64[place]
    bucket = at.buckets + 4 * (mixed(0, code) >> 48)
    entry = u32[bucket]
    while entry:
        if same_bytes(entry, items, size):
            return entry
        entry = u32[entry - 8]
    entry = (g.last_kept + 8 + 8 * i64[g.last_kept] if g.last_kept else at.store) + 16
    if entry + size > at.store_end:
        cpu.give_up()
    u32[entry - 12], u32[entry - 8], u32[entry - 4] = g.last_kept, u32[bucket], bucket
    u32[bucket], g.last_kept = entry, entry
    for offset in range(0, size, 8):
        i64[entry + offset] = i64[items + offset]
    return entry


def forget_kept(last: int) -> None:
    while g.last_kept != last:
        u32[u32[g.last_kept - 4]] = u32[g.last_kept - 8]
        g.last_kept = u32[g.last_kept - 12]


def same_bytes(a: int, b: int, size: int) -> int:
    """`size` is a multiple of 8."""
    offset = 0
    while offset < size and i64[a + offset] == i64[b + offset]:
        offset += 8
    return offset >= size


def most_groups(items: int, kinds: int, needs: int, weights: int, depth: int) -> int:
    held = room(i64[kinds])
    for kind in range(8, 8 + 8 * i64[kinds], 8):
        i64[held + kind] = 0
        for place in range(items + 8, items + 8 + 8 * i64[items], 8):
            i64[held + kind] += alike(i64[place], i64[kinds + kind], depth)
    return packed_groups(held, needs, weights)


def packed_groups(held: int, needs: int, weights: int) -> int:
    """As `runtime.most_groups_by_count`. Answers are remembered in a table that holds each whole question."""
    last, code = 8 * i64[held], needs
    while last and not i64[held + last]:
        last -= 8
    if not last:
        return 0
    for kind in range(8, last + 8, 8):
        code = mixed(code, i64[held + kind])
    memo, fits = at.memos + 64 * (code >> 48), last <= 8 * 26
    is_known = fits and u32[memo] == needs and u32[memo + 4] == last
    for kind in range(8, last + 8 if is_known else 0, 8):
        is_known = is_known and u16[memo + (kind >> 2) + 10] == i64[held + kind]
    if is_known:
        return u32[memo + 8]
    best, weight = 0, 0
    for kind in range(8, last + 8, 8):
        weight += i64[held + kind] * i64[weights + kind]
    ceiling = weight // i64[weights + 8 * i64[weights]]
    for entry in range(needs + 8, needs + 8 + 8 * i64[needs], 8):
        if best < ceiling and i64[i64[entry] + last]:
            if shifted(held, i64[entry], -1):
                best = max(best, 1 + packed_groups(held, needs, weights))
            shifted(held, i64[entry], 1)
    if best < ceiling:
        spare, i64[held + last] = i64[held + last], 0
        best = max(best, packed_groups(held, needs, weights))
        i64[held + last] = spare
    for kind in range(8, last + 8 if fits else 0, 8):
        u16[memo + (kind >> 2) + 10] = i64[held + kind]
        fits = fits and i64[held + kind] < 65_536
    u32[memo], u32[memo + 4], u32[memo + 8] = needs if fits else 0, last, best
    return best


def shifted(held: int, need: int, sign: int) -> int:
    """Gives whether no count is then below 0."""
    signs = 0
    for kind in range(8, 8 + 8 * i64[held], 8):
        i64[held + kind] += sign * i64[need + kind]
        signs |= i64[held + kind]
    return signs >= 0


def count_at(address: int, width: int) -> int:
    return u8[address] if width == 1 else u16[address]


def lessen(address: int, width: int) -> None:
    if width == 1:
        u8[address] -= 1
    else:
        u16[address] -= 1


def all_bags(counts: int, width: int, rows: int, kinds: int, low: int, size: int) -> int:
    """A zone's bags together, in order."""
    made = room(size)
    end = made + 8
    for kind in range(kinds if size else 0):
        for row in range(rows):
            for _ in range(count_at(counts + width * (row * kinds + kind), width)):
                i64[end] = low + kind
                end += 8
    return made


def take(pieces: int, counts: int, width: int, rows: int, kinds: int, sizes: int, size_width: int) -> int:
    """As `runtime.take`. `counts` is where piece 0 would be counted. Gives 1 if short and 2 if unclear."""
    end, trouble = pieces + 8 + 8 * i64[pieces], 0
    for place in range(pieces + 8, end, 8):
        wanted, held, holders = 0, 0, 0
        for other in range(pieces + 8, end, 8):
            wanted += i64[other] == i64[place]
        for row in range(rows):
            count = count_at(counts + width * (row * kinds + i64[place]), width)
            held, holders = held + count, holders + (count > 0)
        if held < wanted:
            return 1
        trouble |= 2 * (holders > 1 and wanted < held)
    for place in range(pieces + 8, pieces if trouble else end, 8):
        row = 0
        while not count_at(counts + width * (row * kinds + i64[place]), width):
            row += 1
        lessen(counts + width * (row * kinds + i64[place]), width)
        lessen(sizes + size_width * row, size_width)
    return trouble


def floor_divided(a: int, b: int) -> int:
    return a // b if a >= 0 else -((b - 1 - a) // b)


def watch_loop(watch: int, head: int, nesting: int, site: int) -> int:
    """As `runtime.LoopWatch`. Gives whether the state has come round, and sets the fault.

    `watch` holds the laps, when a snapshot is due, its head, the outermost loop since, and the snapshot.
    """
    if i64[watch] == 0:
        i64[watch + 8], i64[watch + 16] = 16, -1
    if head == i64[watch + 16] and same_bytes(at.state, watch + 32, at.state_size):
        g.fault = i64[watch + 24] & 0xFFFFFFFF
        return 1
    i64[watch] += 1
    if i64[watch] == i64[watch + 8]:
        i64[watch + 8], i64[watch + 16], i64[watch + 24] = 2 * i64[watch], head, 1 << 60
        cpu.copy(watch + 32, at.state, at.state_size)
    i64[watch + 24] = min(i64[watch + 24], nesting << 32 | site)
    return 0


def note(event: int) -> None:
    """Record the first moment at which something happens."""
    if not i64[at.firsts + 8 * event]:
        i64[at.firsts + 8 * event], g.news = g.moment, 1


def block() -> int:
    return i32[at.state]
