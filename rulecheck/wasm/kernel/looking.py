"""What a seat sees of the table. Inside a `together` it sees a picture that only its own part changes."""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.lists import mixed
from rulecheck.wasm.kernel.memory import at, g, i32, i64, u8, u16, u32
from rulecheck.wasm.kernel.records import is_listed, mind_of


def seat_sight(seat: int) -> int:
    return at.sight + s.SIGHT_SEATS + s.SEAT_SIZE * seat


def is_waiting(seat: int) -> int:
    """Whether this is another's part of a `together`."""
    part = u8[at.sight + s.SIGHT_PARTS]
    return part != 0 and part != seat + 2


def picture_of(seat: int) -> int:
    return mind_of(seat) + at.mind_picture if g.watching == s.RECORDING else at.picture


def look_code(seat: int, position: int) -> int:
    """It also sets `g.sketch`, in which two views that differ little differ in few bytes."""
    span, viewers = u32[at.views + 4 * seat], i64[seat_sight(seat) + s.SEAT_ALLIES] | 1 << seat
    code, sketch = 0, 0
    while i64[span + s.SPAN_ADDRESS]:
        start, size = i64[span + s.SPAN_ADDRESS] - at.state + position, i64[span + s.SPAN_BYTES]
        if i64[span + s.SPAN_SEATS] & viewers:
            code += span
            if not size:
                code = mixed(code, order_code(u32[start], i64[span + s.SPAN_LOW], i64[span + s.SPAN_HIGH]))
            for offset in range(0, size, 8):
                word = i64[start + offset]
                word &= (1 << 8 * (size - offset)) - 1 if size - offset < 8 else -1
                code, sketch = mixed(code + 1, word), (sketch << 24 | sketch >> 40) + word
        span += s.SPAN_SIZE
    g.sketch = sketch
    return code


def order_code(order: int, low: int, high: int) -> int:
    """The pieces whose places are known."""
    code = 0
    for place in range(i64[order]):
        piece = i64[order + 8 + 8 * place]
        if piece >= low and piece <= high:
            code = mixed(code + place + 1, piece)
    return code


def signed_at(address: int, width: int) -> int:
    if width >= 4:
        return i64[address] if width == 8 else i32[address]
    sign = 1 << 8 * width - 1
    return ((u16[address] if width == 2 else u8[address]) ^ sign) - sign


def put_at(address: int, width: int, value: int) -> None:
    for place in range(width):
        u8[address + place] = value >> 8 * place


def pictured(audience: int, address: int) -> int:
    """Where this lies in the picture of the seat whose part it is. 0 if that seat is not to be shown it."""
    seat = u8[at.sight + s.SIGHT_PARTS] - 2
    is_shown = seat >= 0 and g.watching != s.KEYING and g.watched >> seat & 1 and is_listed(seat, audience)
    return picture_of(seat) + address - at.state if is_shown else 0


def rewrite_picture(audience: int, address: int, width: int, value: int) -> None:
    if place := pictured(audience, address):
        put_at(place, width, value)


def adjust_picture(audience: int, address: int, width: int, amount: int, low: int, high: int) -> None:
    if (place := pictured(audience, address)) and signed_at(place, width) >= low:
        put_at(place, width, min(max(signed_at(place, width) + amount, low), high))


def restock_picture(audience: int, counts: int, width: int, pieces: int, sign: int) -> None:
    """`counts` is where piece 0 would be counted."""
    for place in range(pieces + 8, pieces + 8 + 8 * i64[pieces], 8):
        adjust_picture(audience, counts + width * i64[place], width, sign, 0, (1 << 8 * width - 1) - 1)
