"""Sets of small numbers, as bits in memory. `size` is in bytes, and a multiple of 8."""

from rulecheck.wasm.kernel.lists import room
from rulecheck.wasm.kernel.memory import at, cpu, i64, u8, u32


def next_wave(found: int, size: int) -> int:
    """Behind `found` lie the wave, and what it led to. That becomes the wave. Gives whether there is one."""
    some = 0
    for place in range(found, found + size, 8):
        fresh = i64[place + 2 * size] & (i64[place] ^ -1)
        i64[place], i64[place + size], i64[place + 2 * size] = i64[place] | fresh, fresh, 0
        some |= fresh
    return some != 0


def listed_bits(bits: int, size: int) -> int:
    count = 0
    for place in range(bits, bits + size, 8):
        count += cpu.ones(i64[place])
    made = room(count)
    end = made
    for offset in range(0, size, 8):
        word = i64[bits + offset]
        while word:
            end += 8
            i64[end], word = 8 * offset + cpu.trailing_zeros(word), word & word - 1
    return made


def set_bit(bits: int, number: int) -> None:
    i64[bits + (number >> 6 << 3)] |= 1 << (number & 63)


def next_bit(bits: int, size: int, start: int) -> int:
    """The lowest member from `start` on, or else `8 * size`."""
    offset = start >> 6 << 3
    word = i64[bits + offset] >> (start & 63) << (start & 63) if offset < size else 0
    while not word:
        offset += 8
        if offset >= size:
            return 8 * size
        word = i64[bits + offset]
    return 8 * offset + cpu.trailing_zeros(word)


def mark_groups(marks: int, corners: int, numbers: int) -> None:
    while corners:
        set_bit(marks, u32[numbers + 4 * cpu.trailing_zeros(corners)])
        corners &= corners - 1


def nth_bit(word: int, below: int) -> int:
    """The place of the bit that has so many below it. It counts within all eight bytes at once."""
    counts = word - (word >> 1 & 0x5555555555555555)
    counts = (counts & 0x3333333333333333) + (counts >> 2 & 0x3333333333333333)
    totals = ((counts + (counts >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101
    start = 8 * cpu.ones((below * 0x0101010101010101 | 0x8080808080808080) - totals & 0x8080808080808080)
    return start + u8[at.nth_bits + 8 * (word >> start & 255) + below - (totals << 8 >> start & 255)]
