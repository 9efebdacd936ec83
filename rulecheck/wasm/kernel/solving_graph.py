"""Interval iteration over the graph that `expand` has listed, one strongly connected component at a time.

Both sides' guarantees rise from nothing by Bellman updates. That alone never counts on play that does not
end, so it is interleaved with a safety game for each side, which finds where that side can keep play going
for ever unless the other leaves by a way that is no worse for it. Between them they converge on the value,
also in end components, and they are true bounds at every sweep.

A record has at 16 the side that is asked, or 3 if there is no step to take, at 17 whether it is in the
component in hand, and at 20 the position to go to, plus one. A position also has 8 bytes in `g.cells`: its
low link and its next edge during Tarjan's search, and its worth in the safety game after that.
"""

from rulecheck.wasm.kernel.memory import at, g, i64, u8, u32
from rulecheck.wasm.kernel.solving_values import ending_worth, note_fault, side_asked, stand_at


def first_edge(node: int) -> int:
    """For a position that has been explored, or the first that has not."""
    return g.edges + 8 * (u32[g.links + 16 * node + 8] if node < g.next else g.edge_count)


def label_positions(first: int, end: int, lowest: int) -> int:
    """Gives the lowest worth of an ending so far."""
    for node in range(first, end):
        record, start = g.records + 24 * node, first_edge(node)
        u8[record + 16] = 3
        if node < g.next:
            for edge in range(start, first_edge(node + 1), 8):
                if u32[edge] >= at.way_out and u32[edge] != at.way_out | at.no_fault:
                    note_fault(u32[edge] - at.way_out)
            stand_at(node)
            if u32[start + 4]:
                u8[record + 16] = side_asked()
            elif u32[start] == at.way_out | at.no_fault:
                worth = ending_worth()
                i64[record], i64[record + 8], lowest = worth, g.stake - worth, min(lowest, worth)
    return lowest


def guarantee_after(edge: int, side: int) -> int:
    return i64[g.records + 24 * u32[edge] + 8 * side] if u32[edge] < at.way_out else 0


def average_edges(start: int, end: int, side: int) -> int:
    # The halves are summed apart, since a whole product would not fit.
    count, high, low = 0, 0, 0
    for edge in range(start, end, 8):
        worth, weight = guarantee_after(edge, side), u32[edge + 4]
        count, high, low = count + weight, high + (worth >> 32) * weight, low + (worth & 0xFFFFFFFF) * weight
    return (high // count << 32) + ((high % count << 32) + low) // count


def bellman_update(node: int) -> int:
    """Gives the most by which a guarantee rose."""
    record, start, end, rise = g.records + 24 * node, first_edge(node), first_edge(node + 1), 0
    asked = u8[record + 16]
    for side in range(2 if asked < 3 else 0):
        worth, best = g.stake if asked == 1 - side else 0, start
        if asked == 2:
            worth = average_edges(start, end, side)
        for edge in range(start, start if asked == 2 else end, 8):
            after = guarantee_after(edge, side)
            if after > worth if asked == side else after < worth:
                worth, best = after, edge
        if worth > i64[record + 8 * side]:
            rise, i64[record + 8 * side] = max(rise, worth - i64[record + 8 * side]), worth
            if asked == side:
                u32[record + 20] = u32[best] + 1
    return rise


def member(place: int) -> int:
    return u32[g.pending + 4 * place]


def safety_after(edge: int, side: int) -> int:
    if u32[edge] < at.way_out and u8[g.records + 24 * u32[edge] + 17]:
        return i64[g.cells + 8 * u32[edge]]
    return guarantee_after(edge, side)


def safest_edge(node: int, side: int) -> int:
    """The best for the side if it is asked. Otherwise the worst, which chance is taken to pick too."""
    best, is_asked = first_edge(node), u8[g.records + 24 * node + 16] == side
    for edge in range(best + 8, first_edge(node + 1), 8):
        gain = safety_after(edge, side) - safety_after(best, side)
        if gain > 0 if is_asked else gain < 0:
            best = edge
    return best


def begin_safety_game(side: int) -> None:
    endless = g.endless_for_1 if side else g.endless_for_0
    for place in range(g.first_member, g.pending_count):
        i64[g.cells + 8 * member(place)] = max(endless, i64[g.records + 24 * member(place) + 8 * side])


def sweep_safety_game(side: int) -> int:
    """Gives whether anything fell."""
    has_fallen = 0
    for place in range(g.first_member, g.pending_count):
        node = member(place)
        sure = i64[g.records + 24 * node + 8 * side]
        if i64[g.cells + 8 * node] > sure:
            worth = max(sure, safety_after(safest_edge(node, side), side))
            if worth < i64[g.cells + 8 * node]:
                i64[g.cells + 8 * node], has_fallen = worth, 1
    return has_fallen


def end_safety_game(side: int) -> None:
    for place in range(g.first_member, g.pending_count):
        node = member(place)
        record, worth = g.records + 24 * node, i64[g.cells + 8 * node]
        if (rise := worth - i64[record + 8 * side]) > 0:
            i64[record + 8 * side], g.rise = worth, max(g.rise, rise)
            if rise > g.grain:
                g.safety_due = 0
            if u8[record + 16] == side:
                u32[record + 20] = u32[safest_edge(node, side)] + 1


def sweep_component() -> int:
    """Gives whether it is done. `g.phase` is 0 for Bellman updates, or one more than a safety game's side."""
    if g.phase == 0:
        g.rise, g.sweeps = 0, g.sweeps + 1
        for place in range(g.first_member, g.pending_count):
            g.rise = max(g.rise, bellman_update(member(place)))
        if g.rise <= g.grain or g.sweeps >= g.safety_due:
            # The safety games are played ever more rarely, for as long as they find nothing.
            g.phase, g.safety_due = 1, 4 * g.sweeps
            begin_safety_game(0)
    elif not sweep_safety_game(g.phase - 1):
        end_safety_game(g.phase - 1)
        g.phase = (g.phase + 1) % 3
        if g.phase == 0:
            return g.rise <= g.grain
        begin_safety_game(1)
    return 0


def visit_position(node: int) -> None:
    """A frame of `g.frames` is a position and the order in which it was first visited."""
    g.visits += 1
    u32[g.frames + 8 * g.frame_count], u32[g.frames + 8 * g.frame_count + 4] = node, g.visits
    u32[g.cells + 8 * node], u32[g.cells + 8 * node + 4] = g.visits, first_edge(node)
    g.frame_count += 1


def follow_edges(node: int) -> int:
    """Gives whether all have been followed. If not, it has gone on to a new position."""
    cell = g.cells + 8 * node
    for edge in range(u32[cell + 4], first_edge(node + 1), 8):
        if (target := u32[edge]) < at.way_out and u8[g.records + 24 * target + 16] < 3:
            if not u32[g.cells + 8 * target]:
                u32[cell + 4] = edge
                visit_position(target)
                return 0
            u32[cell] = min(u32[cell], u32[g.cells + 8 * target])
            # The flag is free until the component is whole, and tells a loop of one step from no loop.
            u8[g.records + 24 * node + 17] |= target == node
    return 1


def leave_position(node: int, order: int) -> None:
    """If it is the root of a component, that is taken in hand."""
    u32[g.pending + 4 * g.pending_count], g.pending_count = node, g.pending_count + 1
    has_loop, u8[g.records + 24 * node + 17] = u8[g.records + 24 * node + 17], 0
    if u32[g.cells + 8 * node] < order:
        return
    first = g.pending_count - 1
    while first and u32[g.cells + 8 * member(first - 1)] >= order:
        first, has_loop = first - 1, 1
    g.first_member = first
    if has_loop:
        g.phase, g.sweeps, g.safety_due, g.can_loop = 0, 0, 4, 1
        for place in range(first, g.pending_count):
            u8[g.records + 24 * member(place) + 17] = 1
    else:
        bellman_update(node)
        put_component_away()


def put_component_away() -> None:
    for place in range(g.first_member, g.pending_count):
        u32[g.cells + 8 * member(place)], u8[g.records + 24 * member(place) + 17] = 0xFFFFFFFF, 0
    g.pending_count, g.first_member = g.first_member, -1


def settle_graph(effort: int, is_hurried: int) -> int:
    """Gives whether it is done. In a hurry, each component gets a single sweep."""
    while effort > 0:
        if g.first_member >= 0:
            effort -= g.pending_count - g.first_member
            if sweep_component() or is_hurried:
                put_component_away()
        elif g.frame_count:
            frame, effort = g.frames + 8 * g.frame_count - 8, effort - 1
            if follow_edges(u32[frame]):
                g.frame_count -= 1
                leave_position(u32[frame], u32[frame + 4])
        else:
            return 1
    return 0
