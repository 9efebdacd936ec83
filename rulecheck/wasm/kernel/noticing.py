"""Delivers the machine's events to the seats, as `knowledge.observations` does.

A code may tell less than a notice does, but never more. That is what keeps secrets from the bots.
"""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.lists import count_at, mixed, unordered
from rulecheck.wasm.kernel.looking import is_waiting, look_code, picture_of, seat_sight, signed_at
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, rules, u8
from rulecheck.wasm.kernel.naming import bag_code, ordered_code, pause_at, pick_name, scrambled
from rulecheck.wasm.kernel.records import append_entry, check_entry, describe, mind_of


def tell_seat(seat: int, is_late: int) -> None:
    heard = seat_sight(seat) + (s.SEAT_HELD if is_late else s.SEAT_HEARD)
    i64[heard] = mixed(i64[heard] + 1, i64[at.entry + s.ENTRY_CODE])
    enter(seat, is_late)


def enter(seat: int, is_late: int) -> None:
    if g.watched >> seat & 1:
        if g.watching == s.RECORDING:
            append_entry(mind_of(seat), is_late)
        elif g.watching == s.CHECKING:
            check_entry(is_late)


def tell_all(audience: int) -> None:
    for place in range(audience + 8, audience + 8 + 8 * i64[audience], 8):
        tell_seat(i64[place], is_waiting(i64[place]))


def single(value: int) -> int:
    i64[at.shown], i64[at.shown + 8] = 1, value
    return at.shown


def notice_pick(audience: int, chooser: int, origin: int, target: int, status: int, pick: int) -> None:
    """`origin` and `target` are the bags of a draw, or 0. `status` is below 0 if the pick is unseen."""
    code, name = (
        mixed(scrambled(chooser), origin << 32 | target),
        pick_name(status, pick) if status >= 0 else 0,
    )
    values = single(pick) if status >= 0 and target and pick != at.decline else 0
    describe(s.SEEN_PICK if status >= 0 else s.UNSEEN_PICK, mixed(code, name), name, target, values)
    for place in range(audience + 8, audience + 8 + 8 * i64[audience], 8):
        seat = i64[place]
        is_late = seat != chooser and is_waiting(seat)
        if g.watched >> seat & 1:
            g.last_route = target << 1 | (status >= 0)
        # How many secret steps another's part took is a secret too.
        if not is_late or status >= 0 or target:
            tell_seat(seat, is_late)


def notice_move(audience: int, pieces: int, origin: int, target: int) -> None:
    if i64[pieces]:
        # Sorted, since the order in which they were named is not seen.
        code = mixed(bag_code(pieces, 1), origin << 32 | target)
        describe(s.SHOWN, code, 0, origin, in_order(pieces) if g.watching == s.RECORDING else pieces)
        tell_all(audience)


def in_order(pieces: int) -> int:
    top = g.top
    made = unordered(pieces, 1)
    g.top = top
    return made


def notice_value(audience: int, label: int, value: int, depth: int) -> None:
    values = single(value) if not depth else value if depth == 1 else 0
    describe(s.SHOWN, mixed(scrambled(label), ordered_code(value, depth)), 0, 0, values)
    tell_all(audience)


def notice_entries(audience: int, address: int, width: int, first: int, end: int) -> None:
    """Each is an entry of the record, so that a world can be brought to agree with one at a time."""
    for place in range(address + width * first, address + width * end, width):
        value = signed_at(place, width)
        describe(s.SHOWN, mixed(scrambled(place), value), 0, 0, single(value))
        tell_all(audience)


def notice_bags(audience: int, zone: int, first: int, end: int) -> None:
    """`zone` lists its first bag's number, the address and width of its counts, its kinds and the lowest."""
    width, kinds = i64[zone + 16], i64[zone + 24]
    for row in range(first, end):
        code, count = scrambled(i64[zone] + row), 0
        for kind in range(kinds):
            copies = count_at(i64[zone + 8] + width * (row * kinds + kind), width)
            code = mixed(code + 1, copies)
            for _ in range(min(copies, s.MOST_HINTS - count)):
                count += 1
                i64[at.shown + 8 * count] = i64[zone + 32] + kind
        i64[at.shown] = count
        describe(s.SHOWN, code, 0, i64[zone] + row, at.shown)
        tell_all(audience)


def notice_allies(audience: int, allies: int) -> None:
    seats = 0
    for place in range(allies + 8, allies + 8 + 8 * i64[allies], 8):
        seats |= 1 << i64[place]
    for place in range(audience + 8, audience + 8 + 8 * i64[audience], 8):
        if not i64[at.sight + s.SIGHT_PARTS]:
            i64[seat_sight(i64[place]) + s.SEAT_ALLIES] = seats


def draw_veil() -> None:
    """The parts under way are a byte each: 1 before the first part, and then 2 more than its seat."""
    for seat in range(0 if i64[at.sight + s.SIGHT_PARTS] else at.players):
        i64[seat_sight(seat) + s.SEAT_FROZEN] = look_code(seat, at.state)
        if g.watched >> seat & 1 and g.watching != s.KEYING:
            cpu.copy(picture_of(seat), at.state, at.position_size)
    i64[at.sight + s.SIGHT_PARTS] = i64[at.sight + s.SIGHT_PARTS] << 8 | 1


def begin_part(seat: int) -> None:
    u8[at.sight + s.SIGHT_PARTS] = seat + 2


def lift_veil() -> None:
    i64[at.sight + s.SIGHT_PARTS] >>= 8
    for seat in range(0 if i64[at.sight + s.SIGHT_PARTS] else at.players):
        sight, mind = seat_sight(seat), mind_of(seat)
        i64[sight + s.SEAT_HEARD], i64[sight + s.SEAT_HELD] = (
            i64[sight + s.SEAT_HEARD] + i64[sight + s.SEAT_HELD],
            0,
        )
        i64[at.sight + s.SIGHT_LATE_TOLD] = i64[at.sight + s.SIGHT_LATE]
        if g.watching == s.RECORDING:
            i64[mind + s.MIND_LATE_TOLD] = i64[mind + s.MIND_LATE]


def look_around(status: int, count: int) -> None:
    """The watched seats look at the table, where play has paused with these options listed."""
    mover, seats = rules.mover(), g.watched
    while seats:
        seat, seats = cpu.trailing_zeros(seats), seats & seats - 1
        if seat == mover or not is_waiting(seat):
            code = look_code(seat, picture_of(seat) if i64[at.sight + s.SIGHT_PARTS] else at.state)
            told = i64[
                mind_of(seat) + s.MIND_LATE_TOLD
                if g.watching == s.RECORDING
                else at.sight + s.SIGHT_LATE_TOLD
            ]
            code = mixed(code, told << 8 | mover + 1) + (question_code(status, count) if seat == mover else 0)
            describe(s.LOOK, code, g.sketch + mover, 0, 0)
            enter(seat, 0)


def question_code(status: int, count: int) -> int:
    code = i64[pause_at(status) + s.PAUSE_SUBJECT]
    for place in range(at.options, at.options + 8 * count, 8):
        code += scrambled(pick_name(status, i64[place]))
    return code


def situation_code(seat: int, status: int, count: int) -> int:
    """Equal where the seat that is asked cannot tell two plays apart, by its notices and its present view."""
    sight = seat_sight(seat)
    view = i64[sight + s.SEAT_FROZEN] if i64[at.sight + s.SIGHT_PARTS] else look_code(seat, at.state)
    return mixed(i64[sight + s.SEAT_HEARD] + seat, view) + question_code(status, count)
