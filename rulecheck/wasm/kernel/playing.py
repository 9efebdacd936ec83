"""Whole plays by any mix of bots, with their statistics."""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.branching import study
from rulecheck.wasm.kernel.figures import tally_bot_wins, tally_leads, tally_readings, watch_lead
from rulecheck.wasm.kernel.kinds import FIRST_STRATEGY, LOG_SIZE
from rulecheck.wasm.kernel.lists import block, forget_kept, mixed
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, rules, u8, u32
from rulecheck.wasm.kernel.picking import pick_from_list
from rulecheck.wasm.kernel.teams import team_outcome
from rulecheck.wasm.kernel.thinking import open_play, seat_searcher, think, watched_start, watched_step
from rulecheck.wasm.kernel.turn_order import forget_orders, give_place


def seeded(seed: int, number: int) -> int:
    """A generator for one play, so that a play does not depend on which process makes it."""
    return mixed(mixed(mixed(seed, 0x1F83D9ABFB41BD6B), number), 0x5BE0CD19137E2179)


def below(limit: int) -> int:
    g.luck = g.luck * 6364136223846793005 + 1442695040888963407
    return (g.luck >> 32) * limit >> 32


def outcome(status: int) -> int:
    """How a play stopped: a bit for each winner above the ending, or a fault's site above 4, or else 5."""
    if status == at.faulted:
        return g.fault << 3 | 4
    if status < 0 or u8[at.kinds + block()]:
        return 5
    winners, code = u32[at.winners], u8[at.ending]
    for place in range(winners + 8, winners + 8 + 8 * i64[winners], 8):
        code |= 8 << i64[place]
    return code


def option(place: int) -> int:
    return i64[at.options + 8 * place]


def tally(kind: int, key: int) -> None:
    """Adds 1 to a count. An entry is its count, kind and key."""
    place = mixed(kind, key) >> 48
    while i64[entry := at.tallies + 24 * place] and (i64[entry + 8] != kind or i64[entry + 16] != key):
        place = place + 1 & 0xFFFF
    if not i64[entry]:
        i64[at.tallied + 8 * g.tallied], g.tallied = entry, g.tallied + 1
        i64[entry + 8], i64[entry + 16] = kind, key
    i64[entry] += 1


def tally_scores() -> None:
    low, high = 1 << 61, -(1 << 61)
    for seat in range(at.scored):
        g.fault = -1
        score = rules.score(seat)
        if g.fault >= 0:
            return
        tally(at.seat_scores + seat, score)
        low, high = min(low, score), max(high, score)
    tally(at.spreads, high - low)


def seat_bot(seat: int, kind: int, rounds: int) -> None:
    """For `simulate`. A seat that is never given a bot picks at random."""
    i64[at.bots + 16 * seat], i64[at.bots + 16 * seat + 8] = kind, rounds


def bot_of(seat: int, number: int) -> int:
    """The address of its kind and rounds. If `g.rotates`, the bots move on one seat with each play."""
    return at.bots + 16 * ((seat + at.players - number * g.rotates % at.players) % at.players)


def simulate(seed: int, first: int, end: int, most_steps: int, effort: int) -> int:
    """Makes plays from `first` until `end` or until about `effort` work is spent. Gives the next to make.

    If it stops while a bot is thinking, the next call takes that play up again.
    """
    if not g.tallied and not g.is_midway:
        forget_orders()
    limit = g.work + effort
    while first < end and g.work < limit and g.tallied < 50_000 and g.orders < 50_000 and has_log_room():
        status = block() if g.is_midway else begin_play(seed, first)
        code = play_out(status, first, most_steps, limit)
        if not g.is_midway:
            tally_play(code, first)
            first += 1
    return first


def has_log_room() -> int:
    """Half of the log is kept for the play that is about to begin."""
    return g.log_end - g.log > LOG_SIZE // 2 or not g.study_rate


def begin_play(seed: int, number: int) -> int:
    """Chance has luck of its own, so that a seed gives the same rolls and draws whoever plays."""
    forget_kept(0)
    g.turns, g.order, g.unplaced, g.play_steps = 0, 0, (1 << at.players) - 1, 0
    g.chance_luck = seeded(seed, number)
    g.even_luck, g.deadline = seeded(g.chance_luck, 1), g.work + g.play_limit
    g.first_asked, g.laps_kept = 0, 0
    if at.has_bots:
        open_play(seeded(g.chance_luck, 2))
        for seat in range(at.players):
            if rounds := i64[bot_of(seat, number) + 8]:
                seat_searcher(seat, rounds)
        return watched_start()
    return rules.start()


def play_out(status: int, number: int, most_steps: int, limit: int) -> int:
    """The one loop of real play. Gives the outcome, unless it sets `g.is_midway`."""
    steps, chance_luck, even_luck, g.is_midway = g.play_steps, g.chance_luck, g.even_luck, 0
    # Where counting the options costs more than picking one, ever fewer choices are counted.
    rarely = 0 if at.has_bots else min(255, (1 << 63 - cpu.leading_zeros(number + 1)) - 1)
    while status >= 0:
        is_choice = u8[at.kinds + status] == at.choice
        luck = (even_luck if is_choice else chance_luck) * 6364136223846793005 + 1442695040888963407
        is_counted = is_choice and (at.is_counted or not (luck * 0x2545F4914F6CDD1D >> 40) & rarely)
        count = pick_from_list(luck) if is_counted and not at.is_counted else rules.pick(luck)
        if count <= 0 or steps == most_steps:
            status = count
            break
        if at.has_line_up:  # noqa: SIM102
            if is_choice and not bot_pick(bot_of(rules.mover(), number), luck, limit):
                g.is_midway = 1
                break
        if at.studies:  # noqa: SIM102
            if is_choice and u8[g.studied + status] and mixed(luck, 0) >> 48 < g.study_rate:
                study_pick(status, number, luck)
        if at.has_line_up:  # noqa: SIM102
            if at.scored and is_choice:
                watch_lead(rules.mover())
        chance_luck, even_luck = chance_luck if is_choice else luck, luck if is_choice else even_luck
        if is_counted:
            i64[at.widths + 8 * min(count, at.widest)] += 1
        if not at.has_turns and is_choice and g.unplaced and g.unplaced >> (seat := rules.mover()) & 1:
            give_place(seat)
        if at.has_bots:
            status, steps = watched_step(g.pick), steps + 1
            most_steps = steps if g.work > g.deadline else most_steps
        else:
            status, steps = rules.step(g.pick), steps + 1
    g.work += 0 if g.is_midway else (steps + 1) * at.step_work
    g.play_steps, g.chance_luck, g.even_luck = steps, chance_luck, even_luck
    return outcome(status)


def bot_pick(bot: int, luck: int, limit: int) -> int:
    """`g.pick` is an even pick, which this bot may replace. Gives 0 if it has not finished thinking."""
    searches = i64[bot] == s.SEARCH_BOT
    if at.has_strategies:  # noqa: SIM102
        if i64[bot] >= FIRST_STRATEGY:
            if not (answer := rules.preferred(i64[bot] - FIRST_STRATEGY, luck)):
                rules.pick(luck)
            searches = answer == 2
    if at.has_bots:  # noqa: SIM102
        if searches:
            if (place := think(max(limit - g.work, 1))) < 0:
                return 0
            g.pick, g.picked_place = option(place), place
    return 1


def study_pick(status: int, number: int, luck: int) -> None:
    """The plays that are studied have search bots in all seats, or in none."""
    place = g.picked_place if at.has_bots else (luck >> 32) * rules.options() >> 32
    study(status, number, place, luck)
    g.pick = option(place)


def tally_play(code: int, number: int) -> None:
    tally(at.outcomes, code)
    tally(at.lengths, g.play_steps)
    tally(at.orders + g.order, code)
    if at.has_turns:
        tally(at.turns, g.turns)
    if at.scored and code & 7 < 4:
        tally_scores()
    for seat in range(at.teamed if code & 7 < 4 else 0):
        if fared := team_outcome(seat, code):
            tally(at.teams, fared)
    if code & 7 < 4:
        tally_readings()
    if at.has_line_up:
        tally_bot_wins(code, number * g.rotates % at.players)
        if at.scored and code & 7 < 4:
            tally_leads(code)
