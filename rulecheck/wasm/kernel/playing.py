"""Whole plays by the even-handed bot, with their statistics."""

from rulecheck.wasm.kernel.lists import block, forget_kept, mixed
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, rules, u8, u32
from rulecheck.wasm.kernel.picking import pick_from_list
from rulecheck.wasm.kernel.teams import team_outcome
from rulecheck.wasm.kernel.turn_order import forget_orders, give_place


def seeded(seed: int, number: int) -> int:
    """A generator for one play, so that a play does not depend on which process makes it."""
    return mixed(mixed(mixed(seed, 0x1F83D9ABFB41BD6B), number), 0x5BE0CD19137E2179)


def below(limit: int) -> int:
    g.luck = g.luck * 6364136223846793005 + 1442695040888963407
    return (g.luck >> 32) * limit >> 32


def outcome(status: int) -> int:
    """How a play stopped: a bit for each winner above the ending, or a fault's site above 4, or else 5."""
    if status == at.faulted:
        return g.fault << 3 | 4
    if status < 0 or u8[at.kinds + block()]:
        return 5
    winners, code = u32[at.winners], u8[at.ending]
    for place in range(winners + 8, winners + 8 + 8 * i64[winners], 8):
        code |= 8 << i64[place]
    return code


def option(place: int) -> int:
    return i64[at.options + 8 * place]


def tally(kind: int, key: int) -> None:
    """Adds 1 to a count. An entry is its count, kind and key."""
    place = mixed(kind, key) >> 48
    while i64[entry := at.tallies + 24 * place] and (i64[entry + 8] != kind or i64[entry + 16] != key):
        place = place + 1 & 0xFFFF
    if not i64[entry]:
        i64[at.tallied + 8 * g.tallied], g.tallied = entry, g.tallied + 1
        i64[entry + 8], i64[entry + 16] = kind, key
    i64[entry] += 1


def tally_scores() -> None:
    low, high = 1 << 61, -(1 << 61)
    for seat in range(at.scored):
        g.fault = -1
        score = rules.score(seat)
        if g.fault >= 0:
            return
        tally(at.seat_scores + seat, score)
        low, high = min(low, score), max(high, score)
    tally(at.spreads, high - low)


def simulate(seed: int, first: int, end: int, most_steps: int, effort: int) -> int:
    """Makes plays from `first` until `end` or until about `effort` steps are spent.

    Gives the next to make.
    """
    if not g.tallied:
        forget_orders()
    while first < end and effort > 0 and g.tallied < 50_000 and g.orders < 50_000:
        forget_kept(0)
        g.turns, g.order, g.unplaced = 0, 0, (1 << at.players) - 1
        luck, steps, status = seeded(seed, first), 0, rules.start()
        # Where counting the options costs more than picking one, ever fewer choices are counted.
        rarely = min(255, (1 << 63 - cpu.leading_zeros(first + 1)) - 1)
        while status >= 0:
            luck = luck * 6364136223846793005 + 1442695040888963407
            is_choice = u8[at.kinds + status] == at.choice
            is_counted = is_choice and (at.is_counted or not (luck * 0x2545F4914F6CDD1D >> 40) & rarely)
            count = pick_from_list(luck) if is_counted and not at.is_counted else rules.pick(luck)
            if count <= 0 or steps == most_steps:
                status = count
                break
            if is_counted:
                i64[at.widths + 8 * min(count, at.widest)] += 1
            if not at.has_turns and is_choice and g.unplaced and g.unplaced >> (seat := rules.mover()) & 1:
                give_place(seat)
            status, steps = rules.step(g.pick), steps + 1
        code = outcome(status)
        tally(at.outcomes, code)
        tally(at.lengths, steps)
        tally(at.orders + g.order, code)
        if at.has_turns:
            tally(at.turns, g.turns)
        if at.scored and code & 7 < 4:
            tally_scores()
        for seat in range(at.teamed if code & 7 < 4 else 0):
            if fared := team_outcome(seat, code):
                tally(at.teams, fared)
        first, effort = first + 1, effort - steps - 1
    return first
