"""Replays an imagined history, with one change, for as long as it agrees with the seat's record.

The change gives the steps `g.changed` and `g.partner` new values. Later steps keep theirs where they can.
"""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.lists import block, forget_kept
from rulecheck.wasm.kernel.looking import is_waiting
from rulecheck.wasm.kernel.memory import at, cpu, g, i32, i64, rules, u8, u16, u32
from rulecheck.wasm.kernel.naming import pick_name, pick_value, scrambled
from rulecheck.wasm.kernel.noticing import look_around
from rulecheck.wasm.kernel.playing import below, option
from rulecheck.wasm.kernel.policy import guessed_place, note_step, share_of
from rulecheck.wasm.kernel.records import FAR, due_entry, forget_hints

WHOLE = 0x4000_0000_0000
"""The progress of a world that gives the whole record."""
AFRESH = 0x7FFF_FFFF_FFFF_FFFF
"""As a step's new value, it is picked at random."""
NOWHERE = 0x7FFF_FFFF
LONGEST_WAIT = 2_000


def save_to(snapshot: int) -> None:
    cpu.copy(snapshot, at.state, at.position_size)
    cpu.copy(snapshot + at.position_size, at.sight, at.sight_size)


def load_from(snapshot: int) -> None:
    cpu.copy(at.state, snapshot, at.position_size)
    cpu.copy(at.sight, snapshot + at.position_size, at.sight_size)


def step_of(world: int, number: int) -> int:
    return world + s.WORLD_HEAD + s.STEP_SIZE * number


def checkpoint(number: int) -> int:
    return at.checkpoints + at.snapshot_size * number


def log_of(number: int) -> int:
    """To base 2, in 256ths."""
    whole = 63 - cpu.leading_zeros(number)
    part = (number << 8 >> whole) - 256
    return (whole << 8) + part + (part * (256 - part) * 88 >> 16)


def rewind() -> int:
    """Goes to the last checkpoint before the change, and gives the number of options there."""
    g.miss, g.watching, g.fresh_odds = 0, s.CHECKING, 0
    forget_hints()
    if g.checkpoints:
        load_from(checkpoint(min(min(g.changed, g.partner) // g.gap, g.checkpoints - 1)))
        return rules.options()
    cpu.fill(at.sight, 0, at.sight_size)
    return arrive(rules.start())


def arrive(status: int) -> int:
    count = rules.options() if status >= 0 and not g.miss else 0
    if count > 0:
        look_around(status, count)
    elif not g.miss:
        g.miss = FAR
    g.work += 3 * at.step_work
    return count


def replay(world: int) -> int:
    """Gives how far it gets. The steps from `g.draft_start` on are left in `at.draft`."""
    count, shared = rewind(), min(min(g.changed, g.partner), i64[world + s.WORLD_STEPS])
    number = i64[at.sight + s.SIGHT_STEPS]
    g.draft_start, g.former = number, number
    waited, cursor = 0, 0
    while not g.miss and due_entry(0, 0):
        if number <= shared and number == g.checkpoints * g.gap and g.checkpoints < s.MOST_CHECKPOINTS:
            save_to(checkpoint(g.checkpoints))
            g.checkpoints, g.floor = g.checkpoints + 1, g.last_kept
        waited, cursor = (
            waited + 1 if cursor == i64[at.sight + s.SIGHT_CURSOR] else 0,
            i64[at.sight + s.SIGHT_CURSOR],
        )
        if number == at.most_history or waited > LONGEST_WAIT:
            g.miss = FAR
        else:
            count, number = imagine_step(world, step_of(at.draft, number), count), number + 1
    g.replayed += number - g.draft_start + 1
    reached = i64[at.sight + s.SIGHT_CURSOR] + min(
        i64[at.sight + s.SIGHT_LATE], i64[g.mind + s.MIND_LATE_TOLD]
    )
    i64[at.draft + s.WORLD_STEPS], i64[at.draft + s.WORLD_ODDS] = number, i64[at.sight + s.SIGHT_ODDS]
    i64[at.draft + s.WORLD_PROGRESS] = (reached + 1) * (FAR + 1) - g.miss if g.miss else WHOLE
    return i64[at.draft + s.WORLD_PROGRESS]


def adopt(world: int) -> None:
    """Makes the last replay the world's history."""
    start, shared = g.draft_start, min(g.changed, g.partner)
    cpu.copy(world, at.draft, s.WORLD_HEAD)
    cpu.copy(
        step_of(world, start), step_of(at.draft, start), s.STEP_SIZE * (i64[world + s.WORLD_STEPS] - start)
    )
    g.checkpoints, g.floor = min(g.checkpoints, shared // g.gap + 1), g.last_kept


def discard() -> None:
    forget_kept(g.floor)


def imagine_step(world: int, step: int, count: int) -> int:
    status, mover = block(), rules.mover()
    i32[step + s.STEP_CURSOR], i32[step + s.STEP_LATE] = (
        i64[at.sight + s.SIGHT_CURSOR],
        i64[at.sight + s.SIGHT_LATE],
    )
    u32[step + s.STEP_BLOCK], u8[step + s.STEP_MOVER] = status, mover + 1
    former = counterpart(world, step)
    place = foreseen(world, former, count, mover)
    is_fresh = place < 0
    if is_fresh:
        place = (
            guessed_place(status, mover, count) if mover >= 0 and u8[at.guessed + status] else below(count)
        )
    pick, odds = option(place), odds_of(status, mover, place, count)
    i64[step + s.STEP_VALUE], i32[step + s.STEP_ODDS] = pick_value(pick, u8[at.depths + status]), odds
    i64[at.sight + s.SIGHT_ODDS] += odds
    g.fresh_odds += odds - (i32[former + s.STEP_ODDS] if former else 0) if is_fresh else 0
    if former and former == step_of(world, g.changed):
        g.new_value = i64[step + s.STEP_VALUE]
    note_step(status, mover, pick)
    status = rules.step(pick)
    u16[step + s.STEP_BAG], u8[step + s.STEP_IS_SEEN] = g.last_route >> 1, g.last_route & 1
    return arrive(status)


def counterpart(world: int, step: int) -> int:
    """The same step in the old history, or 0. In another's part, a change may add steps or drop some."""
    end, cursor = i64[world + s.WORLD_STEPS], i32[step + s.STEP_CURSOR]
    while g.former < end and i32[step_of(world, g.former) + s.STEP_CURSOR] < cursor:
        g.former += 1
    for number in range(g.former, end):
        former = step_of(world, number)
        if i32[former + s.STEP_CURSOR] != cursor:
            break
        if u8[former + s.STEP_MOVER] == u8[step + s.STEP_MOVER] and is_same_line(former, step):
            g.former = number + 1
            return former
    return 0


def is_same_line(one: int, other: int) -> int:
    return (
        u32[at.statements + 4 * u32[one + s.STEP_BLOCK]] == u32[at.statements + 4 * u32[other + s.STEP_BLOCK]]
    )


def foreseen(world: int, former: int, count: int, mover: int) -> int:
    """The place of the option that the change, the record or the old history calls for, or -1."""
    is_late = is_waiting(g.thinker) and mover != g.thinker
    if former and former == step_of(world, g.partner):
        return place_of(g.old_value, count)
    if former and former == step_of(world, g.changed):
        return place_of(g.new_value, count)
    if not former or (g.former == i64[world + s.WORLD_STEPS] and i64[world + s.WORLD_PROGRESS] < WHOLE):
        place = recorded_place(count, is_late, mover)
        if place >= 0 or not former:
            return place
    if g.is_redealing and u8[former + s.STEP_IS_OPEN] and former > step_of(world, g.changed):
        return -1
    place = place_of(i64[former + s.STEP_VALUE], count)
    place = traded_place(i64[former + s.STEP_VALUE], count) if place < 0 else place
    return recorded_place(count, is_late, mover) if place < 0 else place


def place_of(value: int, count: int) -> int:
    depth = u8[at.depths + block()]
    for place in range(count):
        if (pick_value(option(place), depth) if depth else i64[at.options + 8 * place]) == value:
            return place
    return -1


def traded_place(value: int, count: int) -> int:
    """Where two pieces have changed places, a pick of one becomes a pick of the other."""
    if u8[at.depths + block()]:
        trade = scrambled(g.new_value) - scrambled(g.old_value)
        place = place_of(value + trade, count)
        return place_of(value - trade, count) if place < 0 else place
    is_traded = value == g.old_value or value == g.new_value
    return place_of(g.old_value + g.new_value - value, count) if is_traded else -1


def recorded_place(count: int, is_late: int, mover: int) -> int:
    """The pick that the seat saw here, or else a choice of what it is about to be shown."""
    due = due_entry(is_late, 0)
    if due and u16[due + s.ENTRY_SORT] == s.SEEN_PICK:
        for place in range(count):
            if pick_name(block(), option(place)) == i64[due + s.ENTRY_CLUE]:
                return place
        return -1
    shown = due_entry(is_late, not is_late)
    if not shown or mover < 0 or u16[shown + s.ENTRY_SORT] != s.SHOWN or not u16[shown + s.ENTRY_BAG]:
        return -1
    values = u32[shown + s.ENTRY_VALUES]
    if u8[at.depths + block()]:
        return place_of(pick_value(values, 1), count)
    return place_of(i64[values + 8], count) if i64[values] == 1 else -1


def odds_of(status: int, mover: int, place: int, count: int) -> int:
    """The logarithm of a pick's probability."""
    if mover == g.thinker:
        return 0
    if (at.reads_picks or u8[at.guessed + status]) and mover >= 0 and count > 1 and count <= s.MOST_WEIGHED:
        return log_of(share_of(status, mover, place, count)) - log_of(s.ONE)
    copies = 1
    if u8[at.kinds + status] == at.weighted and not u8[at.depths + status]:
        copies, pick = 0, option(place)
        for other in range(at.options, at.options + 8 * count, 8):
            copies += i64[other] == pick
    return log_of(copies) - log_of(count)
