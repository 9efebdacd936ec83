"""A bot's beliefs: a few imagined histories that give its whole record, and positions drawn from them.

Nothing here reads the real position or the real picks.
"""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.changing import (
    list_unseen,
    propose,
    propose_nothing,
    propose_repair,
    propose_stir,
)
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, rules, u8, u32
from rulecheck.wasm.kernel.playing import below
from rulecheck.wasm.kernel.replaying import AFRESH, WHOLE, adopt, discard, log_of, replay, save_to, step_of

REPAIR_STEPS, RESCUE_STEPS = 3_000, 60_000
"""What one world may spend on a repair: if another is whole, and if none is."""
RIVALS_STIRS, PARTNERS_STIRS = 2, 24
"""In 16ths, the stirs for each round. Partners act on what seems certain, so their worlds must vary more."""
MOST_GUESSES = 8
PATIENCE = 40
"""After this many changes that do not help, a repair takes one that sets it back."""


def world_of(number: int) -> int:
    return g.mind + at.mind_worlds + at.world_size * number


def pooled(number: int) -> int:
    return at.pool + at.snapshot_size * number


def imagine(rounds: int) -> int:
    """Fills the pool, and gives a whole world, or 0. The pool stays empty if no world has the seat asked."""
    worlds, share = min(max(rounds // 48, 2), s.MOST_WORLDS), min(max(rounds // 4, 8), s.MOST_POOLED)
    effort = rounds * RIVALS_STIRS // share
    if not i64[g.policy + s.POLICY_IS_CONTEST]:
        worlds, effort = min(2 * worlds, s.MOST_WORLDS), rounds * PARTNERS_STIRS // share
    g.pool_count, g.watched, g.is_lenient, whole, first = 0, 1 << g.thinker, 0, 0, below(worlds)
    for number in range(0 if i64[g.mind + s.MIND_IS_FULL] else worlds):
        world = world_of((first + number) % worlds)
        if bring_up(world, REPAIR_STEPS if whole else RESCUE_STEPS >> number):
            whole = world
        elif whole:
            copy_world(world, whole)
            bring_up(world, 0)
        if whole:
            draw_positions(world, share * (number + 1) // worlds - g.pool_count, effort)
    for number in range(0 if whole or i64[g.mind + s.MIND_IS_FULL] else worlds):
        make_do(world_of(number))
    g.watching = s.UNWATCHED
    return whole


def take_draft(world: int) -> None:
    adopt(world)
    list_unseen(world)
    cpu.copy(at.clues, at.hints, at.hints_end - at.hints)
    if i64[world + s.WORLD_PROGRESS] == WHOLE:
        save_to(pooled(s.MOST_POOLED))


def has_room() -> int:
    return g.last_kept < (at.store + at.store_end) >> 1


def copy_world(target: int, world: int) -> None:
    cpu.copy(target, world, step_of(0, i64[world + s.WORLD_STEPS]))


def take_up(world: int) -> None:
    g.checkpoints, g.floor = 0, g.last_kept
    propose_nothing()
    replay(world)
    take_draft(world)


def bring_up(world: int, effort: int) -> int:
    """Replays a world to the present, repairing it by local search. Gives whether it is then whole."""
    g.replayed, g.gap = 0, 4 + i64[g.mind + s.MIND_ENTRIES] // (2 * s.MOST_CHECKPOINTS)
    take_up(world)
    patience, effort = PATIENCE, effort + effort * g.replayed // 200
    while not climb(world, patience, effort) and g.unseen_count and g.replayed < effort and has_room():
        # Some repairs need a change that breaks an earlier entry first.
        copy_world(at.best_world, world)
        propose_repair(world)
        replay(world)
        take_draft(world)
        climb(world, PATIENCE, effort)
        if i64[world + s.WORLD_PROGRESS] < i64[at.best_world + s.WORLD_PROGRESS]:
            copy_world(world, at.best_world)
            take_up(world)
        patience += patience >> 2
    return i64[world + s.WORLD_PROGRESS] == WHOLE


def climb(world: int, patience: int, effort: int) -> int:
    """Takes changes that do no harm, until so many in a row do no good. Gives whether the world is whole."""
    idle = 0
    while i64[world + s.WORLD_PROGRESS] < WHOLE:
        if idle == patience or not g.unseen_count or g.replayed >= effort or not has_room():
            return 0
        propose_repair(world)
        gain = replay(world) - i64[world + s.WORLD_PROGRESS]
        idle = 0 if gain > 0 else idle + 1
        if gain >= 0:
            take_draft(world)
        else:
            discard()
    return 1


def draw_positions(world: int, count: int, effort: int) -> None:
    """Adds them to the pool."""
    end = g.pool_count + count
    while g.pool_count < end:
        for _ in range(stirs(effort)):
            stir(world)
        guess_again(world)
        # Shuffled, since a pick that gets few trials meets only the first few.
        place = pooled(below(g.pool_count + 1))
        cpu.copy(pooled(g.pool_count), place, at.snapshot_size)
        cpu.copy(place, pooled(s.MOST_POOLED), at.snapshot_size)
        g.pool_count += 1


def stirs(effort: int) -> int:
    """Between two positions. Fewer will do where little is unknown."""
    return 1 + effort * min(g.open_count, 6) // (6 * 16)


def stir(world: int) -> None:
    if g.unseen_count and has_room():
        propose_stir(world)
        take_or_discard(world)


def take_or_discard(world: int) -> None:
    """A Metropolis-Hastings step, so that worlds come up about as often as they are likely."""
    is_whole = replay(world) == WHOLE
    gain = i64[at.draft + s.WORLD_ODDS] - i64[world + s.WORLD_ODDS] - g.fresh_odds
    if is_whole and log_of(1 + below(s.ONE)) - log_of(s.ONE) <= gain:
        take_draft(world)
    else:
        discard()


def guess_again(world: int) -> None:
    """Draws afresh the secret picks that others have just made, as search does for those to come."""
    first, end = i64[world + s.WORLD_STEPS], i64[world + s.WORLD_STEPS]
    while first and end - first < MOST_GUESSES and is_guessed_step(step_of(world, first - 1)):
        first -= 1
    for number in range(first, end):
        if number < i64[world + s.WORLD_STEPS] and has_room():
            propose(world, step_of(world, number), AFRESH)
            take_or_discard(world)


def is_guessed_step(step: int) -> int:
    return u8[at.guessed + u32[step + s.STEP_BLOCK]] and u8[step + s.STEP_MOVER] != g.thinker + 1


def make_do(world: int) -> None:
    """The last resort: the world is played on past the entries that it does not give."""
    g.checkpoints, g.is_lenient = 0, 1
    propose_nothing()
    if replay(world) == WHOLE and rules.mover() == g.thinker:
        save_to(pooled(g.pool_count))
        g.pool_count += 1
    g.is_lenient = 0
