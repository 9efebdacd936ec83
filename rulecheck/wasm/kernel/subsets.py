"""A walk through the subsets of a list, in the order of `runtime.subsets`."""

from rulecheck.wasm.kernel.lists import compare, room
from rulecheck.wasm.kernel.memory import i64


def subsets(items: int, depth: int, fewest: int, most: int, weights: int, limit: int, totals: int) -> int:
    """Starts a walk over sorted items. Each `next_subset` puts one in the list at the walk's start.

    Unless `totals` is -1, its bits are the only total weights that matter. An entry of the pool is an item,
    its weight, the offset of the next entry with a different item, and then for each number of items the
    totals that so many can make from here on.
    """
    most = max(-1, min(most, i64[items]))
    stride, end = 24 if totals == -1 else 32 + 8 * max(most, 0), 0
    pool = room((stride >> 3) * (i64[items] + 1))
    for place in range(items + 8, items + 8 + 8 * i64[items], 8):
        weight = i64[weights + 8 * i64[place] + 8] if weights else 0
        i64[pool + end], i64[pool + end + 8], i64[pool + end + 16] = i64[place], weight, end + stride
        end += stride * (weight <= limit)
    for offset in range(24, stride, 8):
        i64[pool + end + offset] = offset == 24
    for back in range(stride, end + stride, stride):
        entry, later = pool + end - back, pool + end - back + stride
        if back > stride and (
            i64[entry] == i64[later] or (depth and not compare(i64[entry], i64[later], depth))
        ):
            i64[entry + 16] = i64[later + 16]
        fewer = 0
        for offset in range(24, stride, 8):
            i64[entry + offset], fewer = i64[later + offset] | fewer << i64[entry + 8], i64[later + offset]
    walk = room(8)
    i64[walk], i64[walk + 8], i64[walk + 16] = room(most + 1), room(most + 1), pool
    i64[walk + 24], i64[walk + 32], i64[walk + 40] = most, end, 0
    i64[walk + 48], i64[walk + 56], i64[walk + 64] = limit, totals, stride
    i64[i64[walk]], i64[i64[walk + 8]] = fewest, -1
    return walk


def next_subset(walk: int) -> int:
    subset, places, pool, end = i64[walk], i64[walk + 8], i64[walk + 16], i64[walk + 32]
    limit, totals, stride = i64[walk + 48], i64[walk + 56], i64[walk + 64]
    # `level` items are in place. It is -1 before the first subset.
    size, level, used, offset = i64[subset], i64[places], i64[walk + 40], 0
    is_backing, level = level >= 0, max(level, 0)
    while size <= i64[walk + 24]:
        if is_backing and level:
            entry, level = pool + i64[places + 8 * level], level - 1
            used, offset = used - i64[entry + 8], i64[entry + 16]
        elif is_backing:
            size, offset, is_backing = size + 1, 0, False
            continue
        while level < size:
            last, sums = end - stride * (size - level), pool + 24 + 8 * (size - level)
            if totals == -1:
                while offset <= last and used + i64[pool + offset + 8] > limit:
                    offset += stride
            elif offset <= last and i64[sums + offset] << used & totals:
                while not i64[sums + offset + stride - 8] << used << i64[pool + offset + 8] & totals:
                    offset += stride
            else:
                break
            if offset > last:
                break
            level += 1
            i64[places + 8 * level], i64[subset + 8 * level] = offset, i64[pool + offset]
            used, offset = used + i64[pool + offset + 8], offset + stride
        if level == size:
            i64[subset], i64[places], i64[walk + 40] = size, level, used
            return 1
        is_backing = True
    return 0


def count_subsets(items: int, fewest: int, most: int) -> int:
    """Prepares `nth_subset` for sorted numbers, and gives a record that starts with how many there are.

    It goes on with the items and the sizes, and then has a row for each place in the items: the next place
    with a different item, and how many subsets of each size can be made from here on.
    """
    length, most = i64[items], max(-1, min(most, i64[items]))
    stride = 16 + 8 * max(most, 0)
    record = room(3 + (stride >> 3) * (length + 1))
    row, total = record + 32 + stride * length, 0
    for size in range(most + 1):
        i64[row + 8 + 8 * size] = size == 0
    for back in range(length):
        place, later, row = length - 1 - back, row, row - stride
        is_repeated = back and i64[items + 8 * place + 8] == i64[items + 8 * place + 16]
        i64[row], i64[row + 8] = i64[later] if is_repeated else place + 1, 1
        other = record + 32 + stride * i64[row]
        for offset in range(16, 16 + 8 * most, 8):
            i64[row + offset] = min(1 << 40, i64[later + offset - 8] + i64[other + offset])
    for size in range(fewest, most + 1):
        total += i64[row + 8 + 8 * size]
    i64[record], i64[record + 8], i64[record + 16], i64[record + 24] = total, items, fewest, stride
    return record


def nth_subset(record: int, before: int) -> int:
    items, size, stride, rows = i64[record + 8], i64[record + 16], i64[record + 24], record + 32
    while before >= i64[rows + 8 + 8 * size]:
        before, size = before - i64[rows + 8 + 8 * size], size + 1
    made, place = room(size), 0
    for taken in range(size):
        while before >= (with_it := i64[rows + stride * (place + 1) + 8 * (size - taken)]):
            before, place = before - with_it, i64[rows + stride * place]
        i64[made + 8 + 8 * taken], place = i64[items + 8 + 8 * place], place + 1
    return made
