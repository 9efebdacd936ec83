"""Proposes a change to an imagined history: a new value for a step that the seat did not see."""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.memory import at, g, i32, i64, u8, u16, u32
from rulecheck.wasm.kernel.playing import below
from rulecheck.wasm.kernel.records import entry_at, is_listed
from rulecheck.wasm.kernel.replaying import AFRESH, NOWHERE, step_of


def list_unseen(world: int) -> None:
    """Lists those steps, and apart the open ones: whose piece or pick has not come to light since.

    Changing any other is nearly always in vain.
    """
    g.unseen_count, g.open_count, steps = 0, 0, i64[world + s.WORLD_STEPS]
    for number in range(steps):
        step = step_of(world, number)
        u8[step + s.STEP_IS_OPEN] = not u8[step + s.STEP_IS_SEEN]
        if not u8[step + s.STEP_IS_SEEN]:
            u32[at.unseen + 4 * g.unseen_count], g.unseen_count = step, g.unseen_count + 1
            u32[at.open + 4 * g.open_count], g.open_count = step, g.open_count + 1
        if g.open_count and number + 1 < steps:
            close_shown(step, 0, i32[step + s.STEP_CURSOR], i32[step + s.STEP_SIZE + s.STEP_CURSOR])
            told = min(i32[step + s.STEP_SIZE + s.STEP_LATE], i64[g.mind + s.MIND_LATE_TOLD])
            close_shown(step, 1, i32[step + s.STEP_LATE], told)


def close_shown(step: int, is_late: int, first: int, end: int) -> None:
    for place in range(first, end):
        entry = entry_at(g.mind, is_late, place)
        values, bag = u32[entry + s.ENTRY_VALUES], u16[entry + s.ENTRY_BAG]
        if u16[entry + s.ENTRY_SORT] == s.SHOWN and bag:
            if (
                u8[step + s.STEP_IS_OPEN]
                and u8[step + s.STEP_MOVER]
                and is_listed(i64[step + s.STEP_VALUE], values)
            ):
                close_latest(0, i64[step + s.STEP_VALUE])
            for piece in range(values + 8, values + 8 + 8 * i64[values], 8):
                close_latest(bag, i64[piece])


def close_latest(bag: int, value: int) -> None:
    end = at.open + 4 * g.open_count
    place = end - 4
    while place >= at.open and (
        u16[u32[place] + s.STEP_BAG] != bag or i64[u32[place] + s.STEP_VALUE] != value
    ):
        place -= 4
    if place >= at.open:
        u8[u32[place] + s.STEP_IS_OPEN], g.open_count = 0, g.open_count - 1
        for later in range(place, end - 4, 4):
            u32[later] = u32[later + 4]


def propose_nothing() -> None:
    g.changed, g.partner, g.is_redealing, g.old_value, g.new_value = NOWHERE, NOWHERE, 0, 0, 0


def propose(world: int, step: int, value: int) -> None:
    propose_nothing()
    g.changed = (step - step_of(world, 0)) // s.STEP_SIZE
    g.old_value, g.new_value = i64[step + s.STEP_VALUE], value


def propose_stir(world: int) -> None:
    """Any change that may well leave the world whole. There must be an unseen step."""
    step = any_unseen() if not g.open_count or not below(16) else u32[at.open + 4 * below(g.open_count)]
    # Secret choices pile up as play goes on, and would crowd out the deal.
    for _ in range(8 * below(2) if g.open_count else 0):
        step = u32[at.open + 4 * below(g.open_count)] if u8[step + s.STEP_MOVER] else step
    propose(world, step, AFRESH)
    g.is_redealing = not below(3)


def any_unseen() -> int:
    """The later are likelier, since they cost less to replay and have been tried less."""
    return u32[at.unseen + 4 * (g.unseen_count - 1 - below(min(g.unseen_count, 1 << below(12))))]


def propose_repair(world: int) -> None:
    """A change that `at.clues` suggest: the hints from the entry at which the world fails."""
    due, lacking, spare = i64[at.clues], at.clues + 8, at.clues + 16 + 8 * s.MOST_HINTS
    wanted = i64[lacking + 8 + 8 * below(i64[lacking])] if i64[lacking] else AFRESH
    if not g.open_count or not below(8):
        propose(world, any_unseen(), wanted if below(2) else AFRESH)
    elif due and u16[due + s.ENTRY_SORT] == s.SEEN_PICK and i64[lacking] and below(8):
        # The piece that the seat saw drawn has gone to somebody else.
        propose(world, suspect(0, lacking), AFRESH)
    else:
        step = suspect(u16[due + s.ENTRY_BAG] if due else 0, spare)
        is_piece = due and u16[due + s.ENTRY_BAG]
        propose(world, step, wanted if below(8 if is_piece else 2) else AFRESH)
        if g.new_value != AFRESH and not u8[step + s.STEP_MOVER] and below(4):
            find_partner(world, step)


def suspect(bag: int, values: int) -> int:
    """An open step, most likely one that put one of these values in this bag."""
    found, total, manner = 0, 0, below(4)
    recent = g.open_count - (1 << below(5)) if manner >= 2 else 0
    for place in range(g.open_count):
        step = u32[at.open + 4 * place]
        is_likely = not u8[step + s.STEP_MOVER] if manner == 1 else place >= recent
        weight = (32 if is_likely else 1) << 4 * is_listed(i64[step + s.STEP_VALUE], values)
        weight <<= 6 * (bag and u16[step + s.STEP_BAG] == bag)
        total += weight
        found = step if below(total) < weight else found
    return found


def find_partner(world: int, step: int) -> None:
    """Another draw that has the wanted piece, to swap with."""
    met = 0
    for place in range(at.open, at.open + 4 * g.open_count, 4):
        other = u32[place]
        if other != step and not u8[other + s.STEP_MOVER] and i64[other + s.STEP_VALUE] == g.new_value:
            met += 1
            g.partner = g.partner if below(met) else (other - step_of(world, 0)) // s.STEP_SIZE
