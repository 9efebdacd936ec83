"""Numbers that stand for picks and lists, whichever line of the rules offered them and wherever they lie."""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.lists import mixed
from rulecheck.wasm.kernel.memory import at, i64, u8, u32


def pause_at(status: int) -> int:
    return u32[at.pauses + 4 * status]


def scrambled(number: int) -> int:
    return mixed(mixed(0x1F83D9ABFB41BD6B, number), 0x5BE0CD19137E2179)


def bag_code(items: int, depth: int) -> int:
    """A sum over the items, so that order does not count and one item can be traded for another."""
    code = 0
    for place in range(items + 8, items + 8 + 8 * i64[items], 8):
        code += scrambled(bag_code(i64[place], depth - 1) if depth > 1 else i64[place])
    return code


def ordered_code(value: int, depth: int) -> int:
    if not depth:
        return value
    code = 1
    for place in range(value + 8, value + 8 + 8 * i64[value], 8):
        code = mixed(code * 31, ordered_code(i64[place], depth - 1))
    return code


def pick_value(pick: int, depth: int) -> int:
    """It outlasts the list that a pick may be, but means something only at that pause."""
    return bag_code(pick, depth) if depth and pick != at.decline else pick


def pick_name(status: int, pick: int) -> int:
    """Equal for picks that are written alike."""
    pause = pause_at(status)
    if pick == at.decline:
        return i64[pause + s.PAUSE_DECLINE]
    return value_name(pause + s.PAUSE_PARTS, pick, u8[at.depths + status])


def value_name(part: int, value: int, depth: int) -> int:
    name = depth and 1
    if depth:
        for place in range(value + 8, value + 8 + 8 * i64[value], 8):
            name += scrambled(value_name(part, i64[place], depth - 1))
        return name
    if i64[part + s.PART_RADIX] < 0:
        return part_name(part, value)
    while radix := i64[part + s.PART_RADIX]:
        digit, value = value % radix, value // radix
        is_none = i64[part + s.PART_HAS_NONE] and not digit
        number = i64[part + s.PART_NONE] if is_none else digit + i64[part + s.PART_OFFSET]
        name, part = mixed(name + 2, part_name(part, number)), part + s.PART_SIZE
    return name


def part_name(part: int, value: int) -> int:
    if value == i64[part + s.PART_NONE]:
        return 2
    return i64[i64[part + s.PART_NAMES] + 8 * value] if i64[part + s.PART_NAMES] else scrambled(value)


def trait(status: int, pick: int) -> int:
    """What is learned about, in 16 bits. Of a copy it is the card, wherever that lies."""
    if pick == at.decline:
        return 0x5555
    if depth := u8[at.depths + status]:
        return bag_code(pick, depth) >> 48
    if kinds := i64[pause_at(status) + s.PAUSE_KINDS]:
        return pick % kinds
    return pick + (pick >> 15) * 0x9E37 & 0xFFFF
