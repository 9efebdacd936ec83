"""The turns of a play, and the order in which its seats first come up.

The orders met so far form a trie, so that one number names an order of any length. Node 0 is the empty order.
A node's link is its parent times the number of players, plus its last seat.
"""

from rulecheck.wasm.kernel.memory import at, cpu, g, u32


def begin_turn(seat: int) -> None:
    g.turns += 1
    if g.unplaced >> seat & 1:
        give_place(seat)


def give_place(seat: int) -> None:
    link = g.order * at.players + seat
    if not u32[child := at.order_children + 4 * link]:
        g.orders += 1
        u32[child], u32[at.order_links + 4 * g.orders] = g.orders, link
    g.order, g.unplaced = u32[child], g.unplaced ^ 1 << seat


def forget_orders() -> None:
    cpu.fill(at.order_children, 0, 4 * at.players * (g.orders + 1))
    g.orders = 0
