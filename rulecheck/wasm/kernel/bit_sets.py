"""Sets of small numbers, as bits in memory. `size` is in bytes, and a multiple of 8."""

from rulecheck.wasm.kernel.lists import room
from rulecheck.wasm.kernel.memory import cpu, i64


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
