"""Passes the rewards of a trial play back up the tree."""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.memory import at, cpu, g, i32, i64, u16, u32
from rulecheck.wasm.kernel.policy import (
    line_start,
)
from rulecheck.wasm.kernel.rewards import reward_of, usual
from rulecheck.wasm.kernel.tree import edge_of, edges_end, is_sweeping, mean_of

LATER_WEIGHT = 50
"""However many they are, the times that a pick was made later count for no more visits than this."""
CAUTION = 2
"""The visits that a follow-up needs for its own mean to count for half."""


def back_up(bonus: int) -> None:
    if not at.has_secrets:
        stamp_lessons()
    trail = g.trail_end
    while (trail := trail - s.TRAIL_SIZE) >= at.trail:
        node, edge = u32[trail + s.TRAIL_NODE], u32[trail + s.TRAIL_EDGE]
        reward = reward_of(u32[node + s.NODE_MOVER]) + bonus
        count_visit(node, edge, reward)
        if not at.has_secrets:
            credit_later_picks(node, edge, reward)
        if is_followed_up(trail) and not i64[edge + s.EDGE_PROOF]:
            i32[edge + s.EDGE_MEAN] = best_follow_up(node, u32[trail + s.TRAIL_SIZE + s.TRAIL_NODE])


def count_visit(node: int, edge: int, reward: int) -> None:
    u32[node + s.NODE_VISITS] += 1
    i64[node + s.NODE_TOTAL] += reward
    u32[edge + s.EDGE_VISITS] += 1
    i64[edge + s.EDGE_TOTAL] += reward
    u32[edge + s.EDGE_PULL] = (u32[edge + s.EDGE_PRIOR] << 8) // (u32[edge + s.EDGE_VISITS] + 1)
    revalue(edge)


def is_followed_up(trail: int) -> int:
    """Whether the same seat picked again at once."""
    after = trail + s.TRAIL_SIZE
    if after == g.trail_end or not u32[trail + s.TRAIL_IS_DIRECT]:
        return 0
    return u32[u32[after + s.TRAIL_NODE] + s.NODE_MOVER] == u32[u32[trail + s.TRAIL_NODE] + s.NODE_MOVER]


def best_follow_up(parent: int, node: int) -> int:
    """A menu's line is worth its best pick, and not the mean of all those tried.

    A pick with few visits is taken to be nearly as good as the menu itself.
    """
    best, base = -s.SURE, max(mean_of(parent), i64[usual(u32[node + s.NODE_MOVER]) + s.USUAL_REWARD])
    for edge in range(edge_of(node, 0), edges_end(node), s.EDGE_SIZE):
        visits, mean = u32[edge + s.EDGE_VISITS], i32[edge + s.EDGE_MEAN]
        if mean == s.UNTRIED and (visits or is_sweeping(node)):
            return s.UNTRIED
        # A proved mean is no reward, and the proof will reach the menu by itself.
        mean = base if i64[edge + s.EDGE_PROOF] else mean
        best = max(best, base + cpu.quotient((mean - base) * visits, visits + CAUTION))
    return best


def stamp_of(start: int, mover: int, of: int) -> int:
    return at.stamps + 4 * (start + 0x1357 * mover + of & s.FEATURES - 1)


def stamp_lessons() -> None:
    """Marks the picks of the trial play as made in this round."""
    g.stamp = g.stamp + 1 & 0xFFFF_FFFF
    for lesson in range(at.lessons, at.lessons + s.LESSON_SIZE * g.lesson_count, s.LESSON_SIZE):
        u32[
            stamp_of(
                u16[lesson + s.LESSON_PLACES], u32[lesson + s.LESSON_MOVER], u16[lesson + s.LESSON_TAKEN]
            )
        ] = g.stamp


def credit_later_picks(node: int, taken: int, reward: int) -> None:
    """Rapid action value estimation: in a wide choice, a pick made later counts a little as made now."""
    start, mover = line_start(u32[node + s.NODE_LINE]), u32[node + s.NODE_MOVER]
    u32[stamp_of(start, mover, u16[taken + s.EDGE_TRAIT])] = g.stamp
    if u32[node + s.NODE_EDGES] >= s.WIDE:
        for edge in range(edge_of(node, 0), edges_end(node), s.EDGE_SIZE):
            if u32[stamp_of(start, mover, u16[edge + s.EDGE_TRAIT])] == g.stamp:
                u32[edge + s.EDGE_LATER_VISITS] += 1
                i64[edge + s.EDGE_LATER_TOTAL] += reward
                revalue(edge)
        g.work += 2 * at.option_work * u32[node + s.NODE_EDGES]


def revalue(edge: int) -> None:
    if i64[edge + s.EDGE_PROOF]:
        return
    later = u32[edge + s.EDGE_LATER_VISITS]
    total = i64[edge + s.EDGE_TOTAL] * (later + LATER_WEIGHT) + i64[edge + s.EDGE_LATER_TOTAL] * LATER_WEIGHT
    i32[edge + s.EDGE_MEAN] = cpu.quotient(
        total, u32[edge + s.EDGE_VISITS] * (later + LATER_WEIGHT) + later * LATER_WEIGHT
    )
