"""The policy of trial plays: a softmax over a few weights for each pick, learned by policy gradient.

A pick has a weight in each of four contexts, all within its statement: always; for this seat and team, having
been made so often; at this stage of play; and after the last pick.
None of them holds anything that the chooser could not know.
"""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.lists import mixed
from rulecheck.wasm.kernel.looking import look_code, seat_sight
from rulecheck.wasm.kernel.memory import at, cpu, g, i32, i64, rules, u8, u16, u32
from rulecheck.wasm.kernel.naming import pause_at, trait
from rulecheck.wasm.kernel.playing import below, option, outcome
from rulecheck.wasm.kernel.rewards import reward_of, usual

TRIED = 3
"""How many candidates are weighed, where listing all the options would cost too much."""
TEMPERATURE = 3
"""In 256ths of the usual surprise, the lead in reward that makes a pick e times as likely as another.

Without it the weights run away, and the policy stops trying what it once found wanting.
"""


def line_start(statement: int) -> int:
    return statement * 0x9E3779B97F4A7C15 >> 48


def contexts(status: int, mover: int) -> int:
    """Where the weights of each context start, in 16 bits each."""
    line, steps = u32[at.statements + 4 * status] << 32, i64[at.sight + s.SIGHT_STEPS] + 8
    scale = 62 - cpu.leading_zeros(steps)
    stage, own = scale << 2 | steps >> scale, mover
    if u8[at.guessed + status]:
        # The seats of a sealed bid are at the same stage, though the later ones are some steps on.
        stage = min(i64[seat_sight(mover) + s.SEAT_SECRET_PICKS], 63)
    if at.teamed:
        own += rules.team(mover) << 6
    if at.has_small_views and not u8[at.veiled + status]:
        own += look_code(mover, at.state)
    is_following_up = i64[at.sight + s.SIGHT_LAST_MOVER] == mover + 1
    last = i64[at.sight + (s.SIGHT_LAST_PICK if is_following_up else s.SIGHT_OPEN_PICK)]
    found = line_start(line >> 32)
    found |= mixed(line + 1, own << 2) * 0x2545F4914F6CDD1D >> 48 << 16
    found |= mixed(line + 2, stage << 2) * 0x2545F4914F6CDD1D >> 48 << 32
    return found | mixed(line + 3, (last << 6 | mover) << 2) * 0x2545F4914F6CDD1D >> 48 << 48


def feature(start: int, of: int) -> int:
    """The address of a weight, which is followed by how often it has been changed."""
    return g.policy + at.policy_weights + 8 * (start + of & s.FEATURES - 1)


def with_times(of: int) -> int:
    """Above a trait's 16 bits lies how often that pick has been made already."""
    return of + (of >> 16) * 131


def times_at(status: int) -> int:
    """Where the picks of this pause are counted, by their traits. 0 if they are not."""
    start = i64[pause_at(status) + s.PAUSE_TIMES]
    return at.sight + s.SIGHT_TIMES + start if start >= 0 else 0


def timed(times: int, of: int) -> int:
    return of | u8[times + of] << 16 if times and of < s.FEW_PICKS else of


def logit(places: int, of: int) -> int:
    total = i32[feature(places, of)] + i32[feature(places >> 16, with_times(of))]
    return total + i32[feature(places >> 32, of)] + i32[feature(places >> 48, of)]


def appeal(places: int, of: int) -> int:
    return u32[at.exponentials + 4 * (min(max(logit(places, of) + (8 << 16), 0), (16 << 16) - 1) >> 12)]


def weigh_listed(status: int, places: int, count: int) -> int:
    """Leaves each option's trait and running total in `at.appeals`, and gives the total."""
    total, is_plain, times = 0, u8[at.plain + status], times_at(status)
    for offset in range(0, 8 * count, 8):
        pick = i64[at.options + offset]
        of = timed(times, pick if is_plain and pick >= 0 else trait(status, pick))
        total += appeal(places, of)
        u32[at.appeals + offset], u32[at.appeals + offset + 4] = total, of
    g.work += at.option_work * count
    return total


def share_of(status: int, mover: int, place: int, count: int) -> int:
    """The probability of a listed option, for a player who mostly follows the policy."""
    total = weigh_listed(status, contexts(status, mover), count)
    own = u32[at.appeals + 8 * place] - (u32[at.appeals + 8 * place - 8] if place else 0)
    return (3 * s.ONE * own // total + s.ONE // count) >> 2


def guessed_place(status: int, mover: int, count: int) -> int:
    """One of the listed options, with the odds of `share_of`."""
    if count > s.MOST_WEIGHED or not below(4):
        return below(count)
    return drawn_place(weigh_listed(status, contexts(status, mover), count))


def guessed_pick(status: int, mover: int) -> int:
    """Sets `g.pick` by chance's luck. Gives what `rules.options` does."""
    if (count := rules.options()) > 0:
        luck, g.luck = g.luck, g.fortune
        g.pick = option(guessed_place(status, mover, count))
        g.luck, g.fortune = luck, g.luck
    return count


def drawn_place(total: int) -> int:
    mark, place = below(total), at.appeals
    while u32[place] <= mark:
        place += 8
    return (place - at.appeals) >> 3


def weigh_candidates(status: int, places: int) -> int:
    """As `weigh_listed`, for a few even picks. Gives 0 or below where `rules.pick` does."""
    total = 0
    for offset in range(0, 8 * TRIED, 8):
        luck = below(1 << 31) << 33
        if (count := rules.pick(luck)) <= 0:
            return count
        of = trait(status, g.pick)
        total += appeal(places, of)
        u32[at.appeals + offset], u32[at.appeals + offset + 4] = total, of
        # A list does not outlast the next pick, so it is made again from its luck.
        i64[at.candidates + offset] = luck if u8[at.depths + status] else g.pick
    g.work += TRIED * (at.option_work + at.step_work // 4)
    return total


def policy_pick(status: int, mover: int) -> int:
    """Sets `g.pick`, and keeps a lesson. Gives 0 or below where `rules.options` does."""
    is_wide = i64[pause_at(status) + s.PAUSE_IS_WIDE]
    count = TRIED if is_wide else rules.options()
    if count <= 1:
        g.pick = option(0)
        return count
    if count > s.MOST_WEIGHED:
        count = shortlist(count, 16)
    places = contexts(status, mover)
    total = weigh_candidates(status, places) if is_wide else weigh_listed(status, places, count)
    if total <= 0:
        return total
    place = drawn_place(total)
    keep_lesson(mover, places, u32[at.appeals + 8 * place + 4], u32[at.appeals + 8 * drawn_place(total) + 4])
    g.pick = i64[at.candidates + 8 * place] if is_wide else option(place)
    return rules.pick(g.pick) if is_wide and u8[at.depths + status] else 1


def shortlist(count: int, most: int) -> int:
    """Moves so many of the listed options, at random, to the front."""
    for place in range(most):
        one, other = at.options + 8 * place, at.options + 8 * (place + below(count - place))
        i64[one], i64[other] = i64[other], i64[one]
    return most


def keep_lesson(mover: int, places: int, taken: int, rival: int) -> None:
    """The rival is a second draw from the policy. The gap between the two is a sample of the gradient."""
    lesson = at.lessons + s.LESSON_SIZE * g.lesson_count
    i64[lesson + s.LESSON_PLACES], u32[lesson + s.LESSON_MOVER] = places, mover
    u32[lesson + s.LESSON_TAKEN], u32[lesson + s.LESSON_RIVAL] = taken, rival
    g.lesson_count += 1


def note_step(status: int, mover: int, pick: int) -> None:
    """Keeps the contexts up to date."""
    i64[at.sight + s.SIGHT_STEPS] += 1
    if mover >= 0:
        of = pick if u8[at.plain + status] and pick >= 0 else trait(status, pick)
        last = u32[at.statements + 4 * status] << 16 | of
        i64[at.sight + s.SIGHT_LAST_PICK], i64[at.sight + s.SIGHT_LAST_MOVER] = last, mover + 1
        if u8[at.guessed + status]:
            i64[seat_sight(mover) + s.SEAT_SECRET_PICKS] += 1
        if i64[pause_at(status) + s.PAUSE_IS_PUBLIC]:
            i64[at.sight + s.SIGHT_OPEN_PICK] = last
            if (times := times_at(status)) and of < s.FEW_PICKS:
                u8[times + of] = min(u8[times + of] + 1, 15)


def chance_pick() -> int:
    """Chance has its own luck, so that trials of different picks can meet the same rolls and draws."""
    g.fortune = g.fortune * 6364136223846793005 + 1442695040888963407
    return rules.pick(g.fortune)


def play_on(status: int) -> int:
    """Plays on from the present state by `g.policy`, and gives the outcome.

    The players' luck is `g.luck`, and chance's is `g.fortune`. Nothing is learned unless `learn` is called.
    """
    g.watching, g.lesson_count, steps = s.UNWATCHED, 0, 0
    while status >= 0 and steps < s.LONGEST_TRIAL:
        mover = rules.mover() if u8[at.kinds + status] == at.choice else -1
        count = policy_pick(status, mover) if mover >= 0 else chance_pick()
        if count <= 0:
            status = count
            break
        note_step(status, mover, g.pick)
        status, steps = rules.step(g.pick), steps + 1
    g.work += (steps + 2) * at.step_work
    return outcome(status)


def learn() -> None:
    """Moves each pick of the last trial toward or away from its rival, by how well its seat then did."""
    doubt = i64[g.policy + s.POLICY_DOUBT] + s.ONE // 64
    for seat in range(at.players):
        surprise = reward_of(seat) - i64[usual(seat) + s.USUAL_REWARD]
        i64[at.surprises + 8 * seat] = min(max(cpu.quotient(surprise << 8, doubt), -1_024), 1_024)
    for lesson in range(at.lessons, at.lessons + s.LESSON_SIZE * g.lesson_count, s.LESSON_SIZE):
        if u32[lesson + s.LESSON_TAKEN] != u32[lesson + s.LESSON_RIVAL]:
            learn_lesson(lesson)
    g.work += 4 * at.option_work * g.lesson_count


def learn_lesson(lesson: int) -> None:
    places, taken, rival = (
        i64[lesson + s.LESSON_PLACES],
        u32[lesson + s.LESSON_TAKEN],
        u32[lesson + s.LESSON_RIVAL],
    )
    surprise = i64[at.surprises + 8 * u32[lesson + s.LESSON_MOVER]]
    surprise -= cpu.quotient((logit(places, taken) - logit(places, rival)) * TEMPERATURE, s.ONE)
    for shift in range(0, 64, 16):
        nudge(feature(places >> shift, with_times(taken) if shift == 16 else taken), surprise)
        nudge(feature(places >> shift, with_times(rival) if shift == 16 else rival), -surprise)


def nudge(weight: int, surprise: int) -> None:
    """By a step that shrinks with the root of how many it has had."""
    changes = min(u32[weight + 4] + 1, 16 * 256 - 1)
    u32[weight + 4] = changes
    i32[weight] += cpu.quotient(surprise * u16[at.paces + 2 * (changes >> 4)], 256)
