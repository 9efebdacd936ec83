"""The search bot's Monte Carlo tree search."""

from rulecheck.wasm.kernel.lists import forget_kept
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, rules, u32
from rulecheck.wasm.kernel.playing import below, outcome, seeded


def search(seed: int, rounds: int, most_steps: int, tree: int, tree_end: int) -> None:
    """Monte Carlo tree search from the current state.

    A node is its visits, its reward in halves for whoever picked it, its children, and who picks among those.
    """
    cpu.copy(at.saved, at.state, at.state_size)
    cpu.fill(tree, 0, 16)
    g.luck, last_kept, free = seeded(seed, 0), g.last_kept, tree + 16
    for _ in range(rounds):
        node, depth, steps, status = tree, 0, 0, 0
        while status >= 0:
            # Beyond the tree, the options need not be listed.
            count = rules.options() if node else rules.pick(below(1 << 31) << 33)
            if count <= 0 or steps == most_steps:
                status = count
                break
            if not node:
                status, steps = rules.step(g.pick), steps + 1
                continue
            if not u32[node + 8] and (u32[node] or node == tree) and free + 16 * count <= tree_end:
                u32[node + 8], u32[node + 12] = free, rules.mover() + 1
                cpu.fill(free, 0, 16 * count)
                free += 16 * count
            u32[at.trail + 4 * depth], depth, pick = node, depth + 1, below(count)
            pick = most_promising(node, count, pick) if u32[node + 8] and u32[node + 12] else pick
            node = u32[node + 8] + 16 * pick if u32[node + 8] and depth < at.longest_trail - 1 else 0
            status, steps = rules.step(i64[at.options + 8 * pick]), steps + 1
        if node:
            u32[at.trail + 4 * depth], depth = node, depth + 1
        code, picker = outcome(status), 0
        for place in range(at.trail, at.trail + 4 * depth, 4):
            node = u32[place]
            u32[node] += 1
            u32[node + 4] += 2 * (code >> (picker + 2) & 1) if code & 7 == at.won else code & 7 != at.lost
            picker = u32[node + 12]
        cpu.copy(at.state, at.saved, at.state_size)
        forget_kept(last_kept)


def most_promising(node: int, count: int, start: int) -> int:
    """The child with the best upper confidence bound, in thousandths. An untried one comes first."""
    best, best_bound, doubt = start, -1, 1_000_000 * (64 - cpu.leading_zeros(u32[node]))
    for step in range(count):
        pick = start + step - (count if start + step >= count else 0)
        child = u32[node + 8] + 16 * pick
        if not u32[child]:
            return pick
        bound = 500 * u32[child + 4] // u32[child] + cpu.root(doubt // (2 * u32[child]))
        if bound > best_bound:
            best, best_bound = pick, bound
    return best
