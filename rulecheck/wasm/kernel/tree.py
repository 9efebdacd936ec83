"""The search tree: its nodes, and which edge to try next.

A node is a choice as its chooser sees it, so plays that a player cannot tell apart share one.
"""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.imagining import pooled
from rulecheck.wasm.kernel.lists import block, mixed
from rulecheck.wasm.kernel.memory import at, cpu, g, i32, i64, rules, u8, u16, u32
from rulecheck.wasm.kernel.naming import pick_name, trait
from rulecheck.wasm.kernel.noticing import situation_code
from rulecheck.wasm.kernel.playing import below, option
from rulecheck.wasm.kernel.policy import appeal, contexts, shortlist, timed, times_at
from rulecheck.wasm.kernel.proving import prove_wins
from rulecheck.wasm.kernel.replaying import load_from
from rulecheck.wasm.kernel.telling import distrust

EVEN_SHARE = 4
"""In 16ths, how much of the priors is even."""
CURIOSITY = 40
"""In 16ths, the constant of exploration, for each unit by which rewards usually stray."""


def plant(rounds: int) -> None:
    g.bucket_mask = min((1 << 65 - cpu.leading_zeros(rounds)), s.MOST_BUCKETS) - 1
    cpu.fill(at.node_buckets, 0, 4 * (g.bucket_mask + 1))
    g.tree_top, g.node_count, g.salt, g.floor = at.tree, 0, below(1 << 31), g.last_kept
    load_from(pooled(0))
    g.root = new_node(0, g.thinker, rules.options())
    u32[g.root + s.NODE_BREADTH] = u32[g.root + s.NODE_EDGES]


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
        u32[edge + s.EDGE_PRIOR] = appeal(places, timed(times_at(status), u16[edge + s.EDGE_TRAIT]))
        total += u32[edge + s.EDGE_PRIOR]
    # The policy knows nothing of what a pick tells a partner.
    evenness = 16 if g.decoy_count else EVEN_SHARE
    scale, even = (s.ONE * (16 - evenness) << 28) // total, s.ONE * evenness // (16 * count) + 1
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


def mean_of(node: int) -> int:
    return cpu.quotient(i64[node + s.NODE_TOTAL], max(u32[node + s.NODE_VISITS], 1))


def is_sweeping(node: int) -> int:
    """Whether every option is to be tried once, before any is tried again."""
    return u32[node + s.NODE_BREADTH] and 2 * u32[node + s.NODE_BREADTH] <= i64[g.mind + s.MIND_ROUNDS]


def best_edge(node: int) -> int:
    """By its mean reward, plus a pull that grows with its prior and fades with its visits."""
    visits = u32[node + s.NODE_VISITS]
    if not visits and not i64[node + s.NODE_PROOF]:
        return likely_edge(node)
    if node == g.root and (edge := neglected_edge()):
        return edge
    untried = mean_of(node)
    if is_sweeping(node):
        untried = 32 * s.ONE
    doubt = max(i64[g.policy + s.POLICY_DOUBT], s.ONE // 32 if at.scored else s.ONE // 6)
    if g.decoy_count:
        doubt = max(doubt, distrust() * s.ONE // 10)
    best, best_bound, urge = 0, -(1 << 62), doubt * cpu.root(visits << 8) * CURIOSITY >> 8
    for edge in range(edge_of(node, 0), edges_end(node), s.EDGE_SIZE):
        mean = i32[edge + s.EDGE_MEAN]
        bound = (untried if mean == s.UNTRIED else mean) + (urge * u32[edge + s.EDGE_PULL] >> 24)
        best, best_bound = edge if bound > best_bound else best, max(bound, best_bound)
    g.work += at.option_work * (8 + u32[node + s.NODE_EDGES] // 2)
    return best


def neglected_edge() -> int:
    """An eighth of the rounds are shared evenly, so that one unlucky trial does not rule a pick out."""
    least = u32[g.root + s.NODE_VISITS] // (8 * u32[g.root + s.NODE_EDGES])
    for edge in range(edge_of(g.root, 0), edges_end(g.root) if least else 0, s.EDGE_SIZE):
        if u32[edge + s.EDGE_VISITS] < least and not i64[edge + s.EDGE_PROOF]:
            return edge
    return 0


def likely_edge(node: int) -> int:
    edge, mark = edge_of(node, 0), below(s.ONE)
    while mark >= u32[edge + s.EDGE_PRIOR] and edge + s.EDGE_SIZE < edges_end(node):
        edge, mark = edge + s.EDGE_SIZE, mark - u32[edge + s.EDGE_PRIOR]
    return edge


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
