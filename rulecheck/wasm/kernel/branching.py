"""Tries each option of a real choice, and plays on from it with the same luck, to see what the pick is worth.

The log gets the play's number, the block, how many options were tried and the real pick; then for each of
those options, how often the chooser won and the option. A pick is its length and its items.
"""

from rulecheck.wasm.kernel.figures import winning_seats
from rulecheck.wasm.kernel.kinds import MOST_TRIED
from rulecheck.wasm.kernel.lists import forget_kept, mixed
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, rules, u8
from rulecheck.wasm.kernel.playing import option, outcome
from rulecheck.wasm.kernel.policy import note_step, play_on
from rulecheck.wasm.kernel.thinking import set_aside, take_back


def study(status: int, number: int, place: int, luck: int) -> None:
    """`place` is that of the real pick. The options are left listed."""
    count, mover, kept = rules.options(), rules.mover(), g.last_kept
    tried = min(count, MOST_TRIED)
    if count <= 1 or g.log >= g.log_end:
        return
    i64[g.log], i64[g.log + 8], i64[g.log + 16], g.log = number, status, tried, g.log + 24
    log_pick(status, option(place))
    offset = (mixed(luck, 1) >> 33) % count
    for step in range(tried):
        wins, other = 0, (offset + step * count // tried) % count
        for again in range(g.branches):
            code = branch(status, other, mixed(mixed(luck, 2), again) * 0x2545F4914F6CDD1D)
            wins += winning_seats(code) >> mover & 1
            forget_kept(kept)
        i64[g.log], g.log = wins, g.log + 8
        rules.options()
        log_pick(status, option(other))


def log_pick(status: int, pick: int) -> None:
    if u8[at.depths + status] and pick != g.declining:
        cpu.copy(g.log, pick, 8 + 8 * i64[pick])
    else:
        i64[g.log], i64[g.log + 8] = 1, pick
    g.log += 8 + 8 * i64[g.log]


def branch(status: int, place: int, luck: int) -> int:
    """Between search bots, play goes on by the policy that they learned in practice."""
    rules.options()
    if at.has_bots:
        set_aside()
        g.policy, g.luck, g.fortune = at.practised, luck, mixed(luck, 3)
        note_step(status, rules.mover(), option(place))
        code = play_on(rules.step(option(place)))
        take_back()
        return code
    cpu.copy(g.fork, at.state, at.position_size)
    code = play_evenly(rules.step(option(place)), luck)
    cpu.copy(at.state, g.fork, at.position_size)
    return code


def play_evenly(status: int, luck: int) -> int:
    steps, fortune = 0, mixed(luck, 3)
    while status >= 0 and steps < g.longest_branch:
        if u8[at.kinds + status] == at.choice:
            count = rules.pick(luck := luck * 6364136223846793005 + 1442695040888963407)
        else:
            count = rules.pick(fortune := fortune * 6364136223846793005 + 1442695040888963407)
        if count <= 0:
            status = count
            break
        status, steps = rules.step(g.pick), steps + 1
    g.work += (steps + 2) * at.step_work
    return outcome(status)
