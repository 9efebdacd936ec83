"""What positions are worth, in a zero-sum contest between sides 0 and 1. Chance counts as side 2.

Each position has 24 bytes in `g.records`. The first two numbers are what each side is known to be sure of, in
fixed point, from 0 for its worst to `g.stake` for its best. So a blank record knows nothing, and the value is
known once the two add up to the stake. Averages are rounded down, which keeps both of them true.

The last four bytes say how the side that is asked makes sure of its number. They change only when that number
rises, so following them makes progress even where play could go round in a circle.
"""

from rulecheck.wasm.kernel.exhaustive import hashed
from rulecheck.wasm.kernel.lists import block
from rulecheck.wasm.kernel.memory import at, g, i64, rules, u8, u32
from rulecheck.wasm.kernel.playing import outcome


def side_points(entry: int) -> int:
    """An entry of `g.sides` is a bit for each seat, and the weight of their scores, or 0 to count a win."""
    seats, weight = i64[entry], i64[entry + 8]
    if not weight:
        return outcome(0) >> 3 & seats != 0
    total = 0
    for seat in range(at.scored):
        if seats >> seat & 1:
            g.metered = 0
            total += rules.score(seat)
    return total * weight


def ending_worth() -> int:
    """To side 0: its points, less those of the best of the rivals that follow it in `g.sides`."""
    entry = g.sides + 16
    rival = side_points(entry) if i64[entry] else 0
    while i64[entry] and i64[entry + 16]:
        entry += 16
        rival = max(rival, side_points(entry))
    return (side_points(g.sides) - rival) * g.scale + g.level


def side_asked() -> int:
    if u8[at.kinds + block()] != at.choice:
        return 2
    return 1 - (i64[g.sides] >> rules.mover() & 1)


def note_fault(site: int) -> None:
    """`g.met` is the site of the first fault that was met, plus one."""
    if not g.met:
        g.met = site + 1


def known_number(packed: int, code: int) -> int:
    """The number of a packed position, or -1. Unlike `numbered`, it adds none.

    The two share no helper, since a call would be paid for at every step of a listing.
    """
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
    return -1


def number_here() -> int:
    rules.pack(g.batch)
    return known_number(g.batch, hashed(g.batch))


def stand_at(node: int) -> None:
    rules.unpack(g.positions + node * at.stride)
    g.top, g.metered = at.arena, 0
