"""Monte Carlo tree search over information sets.

A node is a choice as its chooser sees it, so nobody in the tree picks by what they could not know. Each round
starts from a position in the pool, and the policy gives the priors and plays on beyond the tree.
"""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.imagining import pooled
from rulecheck.wasm.kernel.lists import block, forget_kept, mixed
from rulecheck.wasm.kernel.memory import at, cpu, g, i32, i64, rules, u8, u16, u32
from rulecheck.wasm.kernel.naming import pick_name, pick_value, trait
from rulecheck.wasm.kernel.noticing import situation_code
from rulecheck.wasm.kernel.playing import below, option, seeded
from rulecheck.wasm.kernel.policy import appeal, chance_pick, contexts, learn, note_step, play_on, shortlist
from rulecheck.wasm.kernel.proving import prove_trail, prove_wins
from rulecheck.wasm.kernel.replaying import load_from
from rulecheck.wasm.kernel.rewards import judge, reward_of, update_usuals

EVEN_SHARE, CURIOSITY, LEARNS, LATER_WEIGHT = 4, 48, 1, 50


def plant(rounds: int) -> None:
    g.bucket_mask = min((1 << 65 - cpu.leading_zeros(rounds)), s.MOST_BUCKETS) - 1
    cpu.fill(at.node_buckets, 0, 4 * (g.bucket_mask + 1))
    g.tree_top, g.node_count, g.salt, g.floor = at.tree, 0, below(1 << 31), g.last_kept
    load_from(pooled(0))
    g.root = new_node(0, g.thinker, rules.options())


def edge_of(node: int, place: int) -> int:
    return node + s.NODE_SIZE + s.EDGE_SIZE * place


def edges_end(node: int) -> int:
    return edge_of(node, u32[node + s.NODE_EDGES])


def new_node(key: int, mover: int, count: int) -> int:
    """For the listed options. Each has a prior from the policy, blended with an even share."""
    node, status, total = g.tree_top, block(), 0
    count = shortlist(count, s.MOST_EDGES) if count > s.MOST_EDGES else count
    g.tree_top, g.node_count, places = edge_of(node, count), g.node_count + 1, contexts(status, mover)
    cpu.fill(node, 0, g.tree_top - node)
    i64[node + s.NODE_KEY], u32[node + s.NODE_EDGES], u32[node + s.NODE_MOVER] = key, count, mover
    u32[node + s.NODE_LINE] = u32[at.statements + 4 * status]
    for place in range(count):
        edge, pick = edge_of(node, place), option(place)
        i64[edge + s.EDGE_PICK] = (
            pick_name(status, pick) if at.has_secrets or u8[at.depths + status] else pick
        )
        u16[edge + s.EDGE_TRAIT] = trait(status, pick)
        u32[edge + s.EDGE_PRIOR] = appeal(places, u16[edge + s.EDGE_TRAIT])
        total += u32[edge + s.EDGE_PRIOR]
    scale, even = (s.ONE * (16 - EVEN_SHARE) << 28) // total, s.ONE * EVEN_SHARE // (16 * count) + 1
    for edge in range(edge_of(node, 0), g.tree_top, s.EDGE_SIZE):
        prior = (u32[edge + s.EDGE_PRIOR] * scale >> 32) + even
        u32[edge + s.EDGE_PRIOR], u32[edge + s.EDGE_PULL], i32[edge + s.EDGE_MEAN] = (
            prior,
            prior << 8,
            s.UNTRIED,
        )
    g.work += 3 * at.option_work * count + at.step_work
    if at.is_solvable:
        prove_wins(node)
    return node


def position_code() -> int:
    code = 0
    for place in range(at.state, at.state + at.position_size, 8):
        code = mixed(code + 1, i64[place])
    return code


def node_here(status: int, mover: int, depth: int) -> int:
    """Finds or makes it. 0 if the tree is full, or play faults here."""
    count = rules.options() if at.has_secrets else 1
    g.listed = count
    if at.has_secrets:
        key = situation_code(mover, status, count)
    else:
        key = g.path if at.holds_lists else mixed(position_code(), depth)
    slot = key >> 20 & g.bucket_mask
    while (node := u32[at.node_buckets + 4 * slot]) and i64[node + s.NODE_KEY] != key:
        slot = slot + 1 & g.bucket_mask
    if node and count > 0:
        return node
    count = count if at.has_secrets else rules.options()
    if count <= 0 or 2 * g.node_count > g.bucket_mask or edge_of(g.tree_top, s.MOST_EDGES) > at.tree_end:
        return 0
    u32[at.node_buckets + 4 * slot] = g.tree_top
    return new_node(key, mover, count)


def best_edge(node: int) -> int:
    """By its mean reward, plus a pull that grows with its prior and fades with its visits."""
    visits = u32[node + s.NODE_VISITS]
    if not visits and not i64[node + s.NODE_PROOF]:
        return likely_edge(node)
    untried = cpu.quotient(i64[node + s.NODE_TOTAL], max(visits, 1))
    if node == g.root and 2 * u32[node + s.NODE_EDGES] <= i64[g.mind + s.MIND_ROUNDS]:
        untried = 2 * s.ONE
    doubt = max(i64[g.policy + s.POLICY_DOUBT], s.ONE // 32 if at.scored else s.ONE // 4)
    best, best_bound, urge = 0, -(1 << 62), doubt * cpu.root(visits << 8) * CURIOSITY >> 8
    for edge in range(edge_of(node, 0), edges_end(node), s.EDGE_SIZE):
        mean = i32[edge + s.EDGE_MEAN]
        bound = (untried if mean == s.UNTRIED else mean) + (urge * u32[edge + s.EDGE_PULL] >> 24)
        best, best_bound = edge if bound > best_bound else best, max(bound, best_bound)
    g.work += at.option_work * (8 + u32[node + s.NODE_EDGES] // 2)
    return best


def likely_edge(node: int) -> int:
    edge, mark = edge_of(node, 0), below(s.ONE)
    while mark >= u32[edge + s.EDGE_PRIOR] and edge + s.EDGE_SIZE < edges_end(node):
        edge, mark = edge + s.EDGE_SIZE, mark - u32[edge + s.EDGE_PRIOR]
    return edge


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


def try_once() -> None:
    node, edge, depth, start = g.root, best_edge(g.root), 0, 0
    # The nth trial of each pick meets the same world and the same luck, so that picks differ by less noise.
    load_from(pooled(u32[edge + s.EDGE_VISITS] % g.pool_count))
    g.fortune, g.path = seeded(g.salt, u32[edge + s.EDGE_VISITS]), 0
    status, start, g.watching = (
        block(),
        i64[at.sight + s.SIGHT_STEPS],
        s.KEYING if at.has_secrets else s.UNWATCHED,
    )
    while node:
        trail, steps = at.trail + 16 * depth, i64[at.sight + s.SIGHT_STEPS]
        u32[trail], u32[trail + 4], u32[trail + 8], depth = node, edge, 0, depth + 1
        if not pick_for(edge, status, at.has_secrets and depth > 1):
            break
        status = to_next_choice(tree_step(status, u32[node + s.NODE_MOVER]))
        u32[trail + 8] = i64[at.sight + s.SIGHT_STEPS] == steps + 1
        is_leaf = not u32[edge + s.EDGE_VISITS] and u32[node + s.NODE_EDGES] > 1
        if is_leaf or depth == s.DEEPEST or status < 0 or u8[at.kinds + status] != at.choice:
            break
        mover = rules.mover()
        node = node_here(status, mover, depth) if mover >= 0 else 0
        edge = best_edge(node) if node else 0
    is_over = status >= 0 and not u8[at.kinds + status]
    code = play_on(status)
    judge(code, i64[at.sight + s.SIGHT_STEPS] - start)
    back_up(depth)
    if at.is_solvable:
        prove_trail(depth, code if is_over else 0)
    if LEARNS and i64[g.policy + s.POLICY_TRIALS] >= 4:
        learn()
    update_usuals(i64[at.sight + s.SIGHT_STEPS] - start)
    forget_kept(g.floor)


def tree_step(status: int, mover: int) -> int:
    if at.holds_lists:
        g.path = mixed(g.path + 1, pick_value(g.pick, u8[at.depths + status]))
    note_step(status, mover, g.pick)
    g.work += 2 * at.step_work if at.has_secrets else at.step_work
    return rules.step(g.pick)


def to_next_choice(status: int) -> int:
    for _ in range(s.LONGEST_TRIAL):
        if status < 0 or u8[at.kinds + status] <= at.choice:
            break
        count = chance_pick()
        status = tree_step(status, -1) if count > 0 else count
    return status


def back_up(depth: int) -> None:
    if not at.has_secrets:
        stamp_lessons()
    trail = at.trail + 16 * depth
    while (trail := trail - 16) >= at.trail:
        node, edge = u32[trail], u32[trail + 4]
        reward = reward_of(u32[node + s.NODE_MOVER])
        u32[node + s.NODE_VISITS], i64[node + s.NODE_TOTAL] = (
            u32[node + s.NODE_VISITS] + 1,
            i64[node + s.NODE_TOTAL] + reward,
        )
        u32[edge + s.EDGE_VISITS], i64[edge + s.EDGE_TOTAL] = (
            u32[edge + s.EDGE_VISITS] + 1,
            i64[edge + s.EDGE_TOTAL] + reward,
        )
        u32[edge + s.EDGE_PULL] = (u32[edge + s.EDGE_PRIOR] << 8) // (u32[edge + s.EDGE_VISITS] + 1)
        revalue(edge)
        if not at.has_secrets:
            credit_later_picks(node, edge, reward)


def stamp_of(start: int, mover: int, of: int) -> int:
    return at.stamps + 4 * (start + 0x1357 * mover + of & s.FEATURES - 1)


def stamp_lessons() -> None:
    """Marks the picks of the trial play as made in this round."""
    g.stamp = g.stamp + 1 & 0xFFFF_FFFF
    for lesson in range(at.lessons, at.lessons + s.LESSON_SIZE * g.lesson_count, s.LESSON_SIZE):
        u32[stamp_of(u16[lesson], u16[lesson + 12], u16[lesson + 10])] = g.stamp


def credit_later_picks(node: int, taken: int, reward: int) -> None:
    """Rapid action value estimation: in a wide choice, a pick made later counts a little as made now."""
    start, mover = (u32[node + s.NODE_LINE] << 32) * 0x2545F4914F6CDD1D >> 48, u32[node + s.NODE_MOVER]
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
    # However many they are, the later picks count for no more than `LATER_WEIGHT` visits.
    total = i64[edge + s.EDGE_TOTAL] * (later + LATER_WEIGHT) + i64[edge + s.EDGE_LATER_TOTAL] * LATER_WEIGHT
    i32[edge + s.EDGE_MEAN] = cpu.quotient(
        total, u32[edge + s.EDGE_VISITS] * (later + LATER_WEIGHT) + later * LATER_WEIGHT
    )


def merit(edge: int) -> int:
    """Of a pick at the root, when the search is over: its visits, unless it is proved to win or to lose."""
    mean = i32[edge + s.EDGE_MEAN]
    if i64[edge + s.EDGE_PROOF] and max(mean, -mean) > s.SURE // 2:
        return mean << 32
    if i64[edge + s.EDGE_PROOF] and i64[g.root + s.NODE_PROOF]:
        return 1 << 56
    return (u32[edge + s.EDGE_VISITS] << 20) + (0 if mean == s.UNTRIED else mean)


def is_decided(left: int) -> int:
    """Whether so many more rounds could not change the pick."""
    most, second, open_edges = 0, 0, 0
    for edge in range(edge_of(g.root, 0), edges_end(g.root), s.EDGE_SIZE):
        if not i64[edge + s.EDGE_PROOF] or i32[edge + s.EDGE_MEAN] > -(s.SURE // 2):
            visits, open_edges = u32[edge + s.EDGE_VISITS], open_edges + 1
            most, second = max(most, visits), max(second, min(most, visits))
    return most - second > left or open_edges == 1 or i64[g.root + s.NODE_PROOF] != 0
