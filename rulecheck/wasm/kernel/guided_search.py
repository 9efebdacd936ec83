"""Makes many plays in search of things that have not been seen, and stops after a play that has news.

It is steered by an archive. For each heading, a few numbers of the state name a cell; the archive keeps the
shortest known play to each cell, and plays go on from the cells that have been tried least.
"""

from rulecheck.wasm.kernel.lists import block, forget_kept, mixed, note
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, rules, u8, u32
from rulecheck.wasm.kernel.playing import below, seeded


def record_cell(heading: int, steps: int) -> None:
    """A cell is its code, heading, tries, play and that play's length.

    `g.cell_table` hashes their addresses.
    """
    code = mixed(heading + 1, rules.goal_features(heading))
    place = code >> 47
    while (cell := u32[g.cell_table + 4 * place]) and i64[cell] != code:
        place = place + 1 & 0x1FFFF
    if cell and u32[cell + 20] <= steps:
        return
    if not cell:
        if g.cell_count == at.most_cells or g.archive + 4 * steps > g.archive_end:
            return
        cell, g.cell_count = g.cells + 24 * g.cell_count, g.cell_count + 1
        u32[g.cell_table + 4 * place], i64[cell], u32[cell + 8], u32[cell + 16] = (
            cell,
            code,
            heading,
            g.archive,
        )
        g.archive += 4 * steps
    u32[cell + 12], u32[cell + 20] = 0, steps
    cpu.copy(u32[cell + 16], at.trail, 4 * steps)


def sample(place: int) -> None:
    """Keeps a fair sample of the states met at a place.

    Each has a count in `g.met`, and a row of `g.samples`.
    """
    met = i64[g.met + 8 * place]
    i64[g.met + 8 * place], entry = (
        met + 1,
        met if met < g.sample_size else mixed(mixed(met, place), g.plays) % met,
    )
    if entry < g.sample_size:
        cpu.copy(g.samples + at.state_size * (place * g.sample_size + entry), at.state, at.state_size)


def least_tried() -> int:
    best = 0
    for _ in range(12 if g.cell_count else 0):
        cell = g.cells + 24 * below(g.cell_count)
        if u8[at.headings + u32[cell + 8]] and (not best or u32[cell + 12] < u32[best + 12]):
            best = cell
    return best


def comes_round(steps: int) -> int:
    """Whether the position has probably come up before in this play. The host's replay makes sure."""
    code = g.plays
    for offset in range(0, at.position_size, 8):
        code = (code + i64[at.state + offset]) * 0x2545F4914F6CDD1D
        code ^= code >> 32
    entry = g.visits + 8 * (mixed(code, 0) >> 48)
    if i64[entry] == code and steps < g.shortest_loop:
        return 1
    i64[entry] = code
    return 0


def habitual(count: int, strength: int) -> int:
    """A play may favour one place in the list of options at each statement, as even picks rarely would."""
    if below(10) >= strength:
        return below(count)
    taste = mixed(g.tastes, u32[at.statements + 4 * block()]) * 0x2545F4914F6CDD1D
    return 0 if taste & 3 == 0 else count - 1 if taste & 3 == 1 else (taste >> 32) * count >> 32


def scout(seed: int, effort: int) -> int:
    """Gives the effort that is left. The last play's picks are in `at.trail`."""
    g.news = 0
    while effort > 0 and not g.news:
        g.plays += 1
        g.luck = seeded(seed, g.plays)
        g.tastes, g.reads_all = g.luck, g.plays % 16 == 0 and not g.samples
        # Strengths in tenths, one to a hexadecimal digit.
        will, luck = 0xAA960000 >> 4 * below(8) & 15, 0xA9700000 >> 4 * below(8) & 15
        will, luck = will * (g.plays & 2 > 0 or not g.samples), luck * (g.plays % 8 == 0 or not g.samples)
        cell, heading = least_tried() if g.plays & 1 else 0, below(at.heading_count)
        known, most_steps = u32[cell + 20] if cell else 0, g.most_steps
        if cell:
            cpu.copy(at.trail, u32[cell + 16], 4 * known)
            heading, most_steps = u32[cell + 8], min(most_steps, known + (16 << below(5)))
            u32[cell + 12] += 1
        # A sample refers to the lists that were kept during its play.
        g.samples *= g.last_kept < (at.store + at.store_end) // 2
        forget_kept(g.last_kept if g.samples else g.last_sampled)
        g.last_sampled = g.last_kept
        g.moment, steps, watches_loops = 1, 0, g.shortest_loop and (will or luck or g.plays % 8 < 2)
        status = rules.start()
        while status >= 0:
            if steps >= known:
                rules.claims()
                if g.samples:
                    sample(u32[at.stops + 4 * status])
                if u8[at.headings + heading]:
                    record_cell(heading, steps)
            if watches_loops and comes_round(steps):
                g.shortest_loop, g.news = steps, 1
                break
            count = rules.options()
            if count <= 0 or steps == most_steps:
                status = count
                break
            if steps >= known:
                u32[at.trail + 4 * steps] = habitual(
                    count, will if u8[at.kinds + status] == at.choice else luck
                )
            g.moment = steps + 2
            status, steps = rules.step(i64[at.options + 8 * u32[at.trail + 4 * steps]]), steps + 1
        if status == at.faulted:
            note(g.fault)
        if status < at.faulted:
            return 0
        g.longest, g.steps, effort = max(g.longest, steps), steps, effort - steps - 1
    return effort
