"""Settles the parts of the tree where the result is certain, in games with no secrets and no scores.

A proof is the outcome that best play gives, and its delay is how many choices away that is.
"""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.lists import block
from rulecheck.wasm.kernel.memory import at, cpu, g, i32, i64, rules, u8, u16, u32
from rulecheck.wasm.kernel.playing import outcome
from rulecheck.wasm.kernel.rewards import has_won
from rulecheck.wasm.kernel.tree import edge_of, edges_end


def prove_wins(node: int) -> None:
    """Tries each option of a narrow choice for an ending at once."""
    if u32[node + s.NODE_EDGES] < s.WIDE and not u8[at.depths + block()]:
        cpu.copy(at.saved, at.state, at.position_size)
        for edge in range(edge_of(node, 0), edges_end(node), s.EDGE_SIZE):
            status = rules.step(i64[edge + s.EDGE_PICK])
            if status >= 0 and not u8[at.kinds + status]:
                prove_edge(node, edge, outcome(status), 0)
            cpu.copy(at.state, at.saved, at.position_size)
        g.work += at.step_work * u32[node + s.NODE_EDGES]


def prove_edge(node: int, edge: int, code: int, delay: int) -> None:
    i64[edge + s.EDGE_PROOF], u16[edge + s.EDGE_DELAY] = code, delay
    if has_won(code, u32[node + s.NODE_MOVER]):
        i32[edge + s.EDGE_MEAN] = s.SURE - delay * s.ONE
    elif code & 7 == at.won or code & 7 == at.lost:
        i32[edge + s.EDGE_MEAN] = delay * s.ONE - s.SURE
    else:
        i32[edge + s.EDGE_MEAN] = s.ONE // max(at.players, 2)
    best, is_open = edge, u32[node + s.NODE_EDGES] == s.MOST_EDGES
    for other in range(edge_of(node, 0), edges_end(node), s.EDGE_SIZE):
        if not i64[other + s.EDGE_PROOF]:
            is_open = True
        elif i32[other + s.EDGE_MEAN] > i32[best + s.EDGE_MEAN]:
            best = other
    if not is_open or i32[best + s.EDGE_MEAN] > s.SURE // 2:
        i64[node + s.NODE_PROOF], u32[node + s.NODE_DELAY] = (
            i64[best + s.EDGE_PROOF],
            u16[best + s.EDGE_DELAY] + 1,
        )


def prove_trail(code: int) -> None:
    """`code` is the outcome if play ended within the tree. A proof does not pass through a step by chance."""
    trail, delay = g.trail_end, 0
    while (trail := trail - s.TRAIL_SIZE) >= at.trail:
        node, edge = u32[trail + s.TRAIL_NODE], u32[trail + s.TRAIL_EDGE]
        if code and u32[trail + s.TRAIL_IS_DIRECT] and not i64[edge + s.EDGE_PROOF]:
            prove_edge(node, edge, code, delay)
        code, delay = i64[node + s.NODE_PROOF], u32[node + s.NODE_DELAY]
