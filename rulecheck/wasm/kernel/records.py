"""A seat's record of all that it has noticed. Real play adds to it, and an imagined world is held to it.

What is told late, after a `together`, is a second stream, so that a world can be checked as it goes.
"""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, u16, u32

FAR = 63
"""The greatest distance between two entries."""


def mind_of(seat: int) -> int:
    """There is a spare one, for the record that a bot imagines another seat to have."""
    return at.minds + (at.players if g.is_retelling else seat) * at.mind_size


def describe(sort: int, code: int, clue: int, bag: int, values: int) -> None:
    """Makes the entry that is about to be told."""
    i64[at.entry + s.ENTRY_CODE], i64[at.entry + s.ENTRY_CLUE] = code, clue
    u32[at.entry + s.ENTRY_VALUES], u16[at.entry + s.ENTRY_BAG] = values, bag
    u16[at.entry + s.ENTRY_SORT] = sort


def entry_at(mind: int, is_late: int, place: int) -> int:
    return mind + (at.mind_late if is_late else at.mind_entries) + s.ENTRY_SIZE * place


def append_entry(mind: int, is_late: int) -> None:
    counter, values = mind + (s.MIND_LATE if is_late else s.MIND_ENTRIES), u32[at.entry + s.ENTRY_VALUES]
    count = min(i64[values], s.MOST_HINTS)
    if i64[counter] == at.most_entries or i64[mind + s.MIND_VALUES] + count >= 2 * at.most_entries:
        i64[mind + s.MIND_IS_FULL] = 1
        return
    entry = entry_at(mind, is_late, i64[counter])
    cpu.copy(entry, at.entry, s.ENTRY_SIZE)
    i64[counter], u32[entry + s.ENTRY_VALUES] = i64[counter] + 1, 0
    if count:
        copy = mind + at.mind_values + 8 * i64[mind + s.MIND_VALUES]
        cpu.copy(copy, values, 8 + 8 * count)
        i64[copy], u32[entry + s.ENTRY_VALUES] = count, copy
        i64[mind + s.MIND_VALUES] += count + 1


def due_entry(is_late: int, ahead: int) -> int:
    """The entry that the world must give next, or one further on. 0 if the seat has not been told of it."""
    place = i64[at.sight + (s.SIGHT_LATE if is_late else s.SIGHT_CURSOR)] + ahead
    is_known = place < i64[g.mind + (s.MIND_LATE_TOLD if is_late else s.MIND_ENTRIES)]
    return entry_at(g.mind, is_late, place) if is_known else 0


def check_entry(is_late: int) -> None:
    """At the first entry that differs, it sets `g.miss` and the hints for a repair."""
    if g.miss:
        return
    due = due_entry(is_late, 0)
    if i64[due + s.ENTRY_CODE] == i64[at.entry + s.ENTRY_CODE] if due else is_late:
        i64[at.sight + (s.SIGHT_LATE if is_late else s.SIGHT_CURSOR)] += 1
    elif g.is_lenient:
        overlook(is_late)
    else:
        g.miss = 1 + gap_to(due)


def overlook(is_late: int) -> None:
    """Keeps in step with the record, look for look, whatever else differs."""
    is_look = u16[at.entry + s.ENTRY_SORT] == s.LOOK
    while (due := due_entry(is_late, 0)) and (is_look or u16[due + s.ENTRY_SORT] != s.LOOK):
        i64[at.sight + (s.SIGHT_LATE if is_late else s.SIGHT_CURSOR)] += 1
        if not is_look or u16[due + s.ENTRY_SORT] == s.LOOK:
            return


def gap_to(due: int) -> int:
    """How far off the world is. Leaves in `at.hints` the entry, the values lacking and those to spare."""
    sort = u16[at.entry + s.ENTRY_SORT]
    if not due or u16[due + s.ENTRY_SORT] != sort:
        return FAR - 1
    i64[at.hints] = due
    if sort == s.LOOK:
        gap, unlike = 0, i64[due + s.ENTRY_CLUE] ^ i64[at.entry + s.ENTRY_CLUE]
        for shift in range(0, 64, 8):
            gap += (unlike >> shift & 255) != 0
        return gap
    lacking = surplus(at.hints + 8, u32[due + s.ENTRY_VALUES], u32[at.entry + s.ENTRY_VALUES])
    spare = surplus(
        at.hints + 16 + 8 * s.MOST_HINTS, u32[at.entry + s.ENTRY_VALUES], u32[due + s.ENTRY_VALUES]
    )
    return min(lacking + spare, FAR - 2)


def surplus(target: int, items: int, taken: int) -> int:
    """Lists the items that are left after taking one away for each in `taken`, and gives how many."""
    count = min(i64[items], s.MOST_HINTS)
    cpu.copy(target + 8, items + 8, 8 * count)
    for place in range(taken + 8, taken + 8 + 8 * min(i64[taken], s.MOST_HINTS), 8):
        for own in range(target + 8, target + 8 + 8 * count, 8):
            if i64[own] == i64[place]:
                i64[own], count = i64[target + 8 * count], count - 1
                break
    i64[target] = count
    return count


def forget_hints() -> None:
    i64[at.hints], i64[at.hints + 8], i64[at.hints + 16 + 8 * s.MOST_HINTS] = 0, 0, 0


def is_listed(value: int, items: int) -> int:
    place = items + 8 * i64[items]
    while place > items and i64[place] != value:
        place -= 8
    return place > items
