"""One round of Monte Carlo tree search over information sets.

It starts from a position in the pool and follows the tree. The policy plays on from there, and learns.
"""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.backing_up import back_up, is_followed_up
from rulecheck.wasm.kernel.imagining import pooled
from rulecheck.wasm.kernel.lists import block, forget_kept, mixed
from rulecheck.wasm.kernel.memory import at, g, i64, rules, u8, u32
from rulecheck.wasm.kernel.naming import pick_name, pick_value
from rulecheck.wasm.kernel.playing import option, seeded
from rulecheck.wasm.kernel.policy import (
    chance_pick,
    guessed_pick,
    learn,
    note_step,
    play_on,
)
from rulecheck.wasm.kernel.proving import prove_trail
from rulecheck.wasm.kernel.replaying import load_from
from rulecheck.wasm.kernel.rewards import judge, update_usuals
from rulecheck.wasm.kernel.telling import distrust, own_score, worth_at_once, worth_of_telling
from rulecheck.wasm.kernel.tree import best_edge, is_sweeping, node_here

LONGEST_RUN = 4
"""The bot's first few picks in a row, such as a menu's line and then a card, are tried as one."""
SETTLING = 4
"""The trials that it takes to know the usual reward in a new position."""


def try_once() -> None:
    edge = best_edge(g.root)
    # The nth trial of each pick meets the same world and the same luck, so that picks differ by less noise.
    number = u32[edge + s.EDGE_VISITS]
    load_from(pooled(number % g.pool_count))
    g.fortune, start = seeded(g.salt, number), i64[at.sight + s.SIGHT_STEPS]
    status = descend(edge)
    is_over, luck, g.luck = status >= 0 and not u8[at.kinds + status], g.luck, seeded(g.salt + 1, number)
    code = play_on(status)
    g.luck, steps = luck, i64[at.sight + s.SIGHT_STEPS] - start
    judge(code, steps)
    back_up((g.at_once + telling()) * distrust() if g.decoy_count else 0)
    if at.is_solvable:
        prove_trail(code if is_over else 0)
    if i64[g.policy + s.POLICY_TRIALS] >= SETTLING:
        learn()
    update_usuals()
    forget_kept(g.floor)


def descend(edge: int) -> int:
    """Follows the tree from this edge of the root to one that is new, and leaves its way in the trail."""
    node, status, is_own_run = g.root, block(), 1
    g.trail_end, g.path, g.watching = at.trail, 0, s.KEYING if at.has_secrets else s.UNWATCHED
    score = own_score() if g.decoy_count else 0
    for depth in range(1, s.DEEPEST):
        trail, steps, g.trail_end = g.trail_end, i64[at.sight + s.SIGHT_STEPS], g.trail_end + s.TRAIL_SIZE
        u32[trail + s.TRAIL_NODE], u32[trail + s.TRAIL_EDGE], u32[trail + s.TRAIL_IS_DIRECT] = node, edge, 0
        if not pick_for(edge, status, at.has_secrets and depth > 1):
            break
        status = to_next_choice(tree_step(status, u32[node + s.NODE_MOVER]))
        u32[trail + s.TRAIL_IS_DIRECT] = i64[at.sight + s.SIGHT_STEPS] == steps + 1
        if is_own_run and g.decoy_count:
            g.at_once = worth_at_once(status, own_score() - score)
        mover = rules.mover() if status >= 0 else -1
        is_own_run = (
            is_own_run and u32[trail + s.TRAIL_IS_DIRECT] and mover == g.thinker and depth < LONGEST_RUN
        )
        is_new = not u32[edge + s.EDGE_VISITS] and u32[node + s.NODE_EDGES] > 1
        if mover < 0 or (is_new and not is_own_run) or not (child := node_here(status, mover, depth)):
            break
        if is_own_run and is_sweeping(node):
            u32[child + s.NODE_BREADTH] = min(u32[node + s.NODE_BREADTH] * u32[child + s.NODE_EDGES], 1 << 30)
        node, edge = child, best_edge(child)
    return status


def pick_for(edge: int, status: int, is_listed: int) -> int:
    """Sets `g.pick`, and gives whether it is on offer. It may not be in a world that is a last resort."""
    g.pick = i64[edge + s.EDGE_PICK]
    if not at.has_secrets and not u8[at.depths + status]:
        return 1
    for place in range(g.listed if is_listed else rules.options()):
        if pick_name(status, option(place)) == i64[edge + s.EDGE_PICK]:
            g.pick = option(place)
            return 1
    return 0


def tree_step(status: int, mover: int) -> int:
    if at.holds_lists:
        g.path = mixed(g.path + 1, pick_value(g.pick, u8[at.depths + status]))
    note_step(status, mover, g.pick)
    g.work += 2 * at.step_work if at.has_secrets else at.step_work
    return rules.step(g.pick)


def to_next_choice(status: int) -> int:
    """The others' secret picks are guessed, as those that they have already made have to be.

    If they were searched instead, whoever is asked first for a sealed bid would play better than the rest.
    Where all win or lose together they are searched, or a partner's wild guess would count as the bot's ruin.
    """
    has_rivals = i64[g.policy + s.POLICY_IS_CONTEST]
    for _ in range(s.LONGEST_TRIAL):
        if status < 0 or not u8[at.kinds + status]:
            break
        mover = rules.mover() if u8[at.kinds + status] == at.choice else -1
        if mover == g.thinker or (mover >= 0 and not (has_rivals and u8[at.guessed + status])):
            break
        count = guessed_pick(status, mover) if mover >= 0 else chance_pick()
        status = tree_step(status, mover) if count > 0 else count
    return status


def telling() -> int:
    """What the bot's first run of picks tells its partner is worked out once, and kept in its last edge."""
    trail = at.trail
    while is_followed_up(trail):
        trail += s.TRAIL_SIZE
    known = u32[trail + s.TRAIL_EDGE] + s.EDGE_TELLING
    if not i64[known]:
        i64[known] = 1 + worth_of_telling(trail + s.TRAIL_SIZE)
    return i64[known]
