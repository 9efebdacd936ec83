"""The search bot, as the play loop and the host see it.

The real play goes through `open_play`, `watched_start` and `watched_step`, which keep each searching seat's
record. In a game with secrets, `think` reads nothing else of it but the names of the options on offer.
"""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.imagining import imagine, pooled, world_of
from rulecheck.wasm.kernel.lists import block, forget_kept
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, rules, u8
from rulecheck.wasm.kernel.naming import pick_name, scrambled
from rulecheck.wasm.kernel.noticing import look_around
from rulecheck.wasm.kernel.playing import below, option, seeded
from rulecheck.wasm.kernel.policy import chance_pick, learn, note_step, play_on
from rulecheck.wasm.kernel.records import mind_of
from rulecheck.wasm.kernel.replaying import load_from, save_to
from rulecheck.wasm.kernel.rewards import approach, judge, recentre, update_usuals, weigh_direction
from rulecheck.wasm.kernel.telling import imagine_decoys
from rulecheck.wasm.kernel.tree import edge_of, edges_end, is_decided, merit, plant
from rulecheck.wasm.kernel.tree_search import try_once

IDLE, PRACTISING, SEARCHING = 0, 1, 2
WARM_UP = 24
"""The first practice plays only take the measure of the game."""
PRACTICE, MOST_CHOICES = 4, 64
"""In 16ths, how many practice plays it makes for each round of each of its choices, up to so many."""


def open_play(seed: int) -> None:
    """Unseats every bot."""
    g.bot_seed, g.searchers, g.practised_rounds, g.stage = seed, 0, 0, IDLE


def seat_searcher(seat: int, rounds: int) -> None:
    mind = mind_of(seat)
    cpu.fill(mind, 0, s.MIND_HEAD)
    i64[mind + s.MIND_ROUNDS], i64[mind + s.MIND_LUCK] = rounds, seeded(g.bot_seed, seat + 1)
    g.searchers, g.mind = g.searchers | 1 << seat, mind
    for number in range(s.MOST_WORLDS if at.has_secrets else 0):
        cpu.fill(world_of(number), 0, s.WORLD_HEAD)


def watched_start() -> int:
    cpu.fill(at.sight, 0, at.sight_size)
    g.watching, g.watched = s.RECORDING if at.has_secrets else s.UNWATCHED, g.searchers
    return watched_look(rules.start())


def watched_step(pick: int) -> int:
    note_step(block(), rules.mover(), pick)
    g.watching, g.watched = s.RECORDING if at.has_secrets else s.UNWATCHED, g.searchers
    return watched_look(rules.step(pick))


def watched_look(status: int) -> int:
    if at.has_secrets and status >= 0 and (count := rules.options()) > 0:
        look_around(status, count)
    g.watching = s.UNWATCHED
    return status


def think(effort: int) -> int:
    """Gives the place of the asked seat's pick among the options, which it leaves listed.

    After about `effort` work it gives -1 instead, and goes on when it is next called.
    """
    if g.stage == IDLE and rules.options() <= 1:
        return 0
    limit = g.work + effort
    set_aside()
    if g.stage == IDLE:
        begin_thought()
    while g.stage == PRACTISING and g.work < limit:
        practise()
    while g.stage == SEARCHING and g.work < limit:
        search_on()
    take_back()
    if g.stage != IDLE:
        return -1
    forget_kept(g.real_kept)
    place = chosen_place(rules.options())
    i64[g.mind + s.MIND_LUCK] = g.luck
    return place


def hurry() -> None:
    """Cuts short the practice, or else the search, of a bot that is thinking."""
    g.is_hurried, g.rounds_done = 1, max(g.rounds_done, i64[g.mind + s.MIND_ROUNDS])


def is_practising() -> int:
    return g.stage == PRACTISING


def set_aside() -> None:
    """Trial plays must leave no trace in the real one, or in its tallies."""
    save_to(at.real)
    cpu.copy(at.real_marks, at.marks, at.marks_end - at.marks)
    i64[at.real_turns], i64[at.real_turns + 8], g.unplaced, g.is_thinking = g.turns, g.unplaced, 0, 1


def take_back() -> None:
    load_from(at.real)
    cpu.copy(at.marks, at.real_marks, at.marks_end - at.marks)
    g.turns, g.unplaced, g.is_thinking = i64[at.real_turns], i64[at.real_turns + 8], 0


def begin_thought() -> None:
    g.thinker, g.real_kept = rules.mover(), g.last_kept
    g.mind = mind_of(g.thinker)
    if i64[g.mind + s.MIND_HAS_PRACTISED] or g.practised_rounds == i64[g.mind + s.MIND_ROUNDS]:
        begin_search()
        return
    g.stage, g.policy, g.luck, g.rounds_done = PRACTISING, at.practised, seeded(g.bot_seed, 0), 0
    g.fortune, g.choices_met, g.is_hurried, g.practice_plays = seeded(g.luck, 1), 0, 0, WARM_UP
    cpu.fill(at.practised, 0, at.policy_size)


def practise() -> None:
    """One play against itself from the start. It owes nothing to the real play, so seats can share it."""
    cpu.fill(at.sight, 0, at.sight_size)
    g.watching = s.UNWATCHED
    code = play_on(
        stray(rules.start(), 0 if below(3) else 1 + below(2 + (i64[g.policy + s.POLICY_LENGTH] >> 11)))
    )
    steps, rounds = i64[at.sight + s.SIGHT_STEPS], i64[g.mind + s.MIND_ROUNDS]
    judge(code, steps)
    weigh_direction(code)
    if g.rounds_done >= WARM_UP:
        learn()
    update_usuals()
    approach(g.policy + s.POLICY_LENGTH, steps << 8, min(g.rounds_done + 1, WARM_UP))
    forget_kept(g.real_kept)
    g.rounds_done += 1
    g.choices_met += g.lesson_count
    if g.rounds_done % WARM_UP == 0:
        recentre()
    if g.rounds_done >= WARM_UP:
        # It never falls, or a policy that has learned to end play early would stop learning.
        choices = min(g.choices_met // (g.rounds_done * at.players) + 1, MOST_CHOICES)
        g.practice_plays = max(g.practice_plays, WARM_UP + rounds * choices * PRACTICE // 16)
    if g.is_hurried or g.rounds_done >= g.practice_plays:
        g.practised_rounds = rounds
        begin_search()


def stray(status: int, steps: int) -> int:
    """Some practice plays open at random, so that a line which the policy has given up is still learned."""
    for _ in range(steps):
        if status < 0 or (count := chance_pick()) == 0:
            break
        if count > 0:
            note_step(status, rules.mover(), g.pick)
        status = rules.step(g.pick) if count > 0 else count
    return status


def begin_search() -> None:
    g.policy, g.luck, g.rounds_done = g.mind + at.mind_policy, i64[g.mind + s.MIND_LUCK], 0
    if not i64[g.mind + s.MIND_HAS_PRACTISED]:
        cpu.copy(g.policy, at.practised, at.policy_size)
        i64[g.mind + s.MIND_HAS_PRACTISED] = 1
        g.work += at.policy_size >> 3
    recentre()
    if at.has_secrets:
        world, g.decoy_count = imagine(i64[g.mind + s.MIND_ROUNDS]), 0
        if world and at.players > 1 and not i64[g.policy + s.POLICY_IS_CONTEST]:
            imagine_decoys(world, min(i64[g.mind + s.MIND_ROUNDS] // 8, s.MOST_DECOYS))
    else:
        cpu.copy(pooled(0), at.real, at.snapshot_size)
        g.pool_count = 1
    g.stage, g.root = SEARCHING if g.pool_count else IDLE, 0
    if g.pool_count:
        plant(i64[g.mind + s.MIND_ROUNDS])


def search_on() -> None:
    try_once()
    g.rounds_done += 1
    left = i64[g.mind + s.MIND_ROUNDS] - g.rounds_done
    if left <= 0 or (g.rounds_done & 7 == 0 and is_decided(left)):
        g.stage = IDLE


def chosen_place(count: int) -> int:
    """The options' order may depend on a secret, so only their names count, even in settling a tie."""
    status, salt, best, best_merit, best_lot = block(), below(1 << 31), 0, -(1 << 62), 0
    for place in range(count):
        name = pick_name(status, option(place))
        found = merit_of(name if at.has_secrets or u8[at.depths + status] else option(place))
        lot = scrambled(name + salt)
        if found > best_merit or (found == best_merit and lot > best_lot):
            best, best_merit, best_lot = place, found, lot
    return best


def merit_of(pick: int) -> int:
    for edge in range(edge_of(g.root, 0), edges_end(g.root) if g.root else 0, s.EDGE_SIZE):
        if i64[edge + s.EDGE_PICK] == pick:
            return merit(edge)
    return -s.ONE
