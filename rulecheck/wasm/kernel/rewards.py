"""What the end of a trial play is worth to each seat: a win first, and then the margin by `score`."""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.memory import at, cpu, g, i64, rules

LARGEST_SCORE = 0x1_0000_0000
HASTE = 64
"""A win is worth up to one part in this many more for coming soon, and a loss for coming late."""
MARGIN_SCALE = 24
"""In 16ths of the usual spread, the margin that earns half of what a margin can."""


def usual(seat: int) -> int:
    return g.policy + s.POLICY_SEATS + s.USUAL_SIZE * seat


def reward_of(seat: int) -> int:
    return i64[at.rewards + 8 * seat]


def has_won(code: int, seat: int) -> int:
    return code & 7 == at.won and code >> seat + 3 & 1


def read_margins(code: int) -> None:
    """Each seat's side's mean score less the others', in 256ths. With no rivals, it is the side's own."""
    if code & 7 == at.won and code >> 3 != (1 << at.players) - 1:
        i64[g.policy + s.POLICY_IS_CONTEST] = 1
    g.fault = -1
    for seat in range(at.scored):
        i64[at.scores + 8 * seat] = 256 * min(max(rules.score(seat), -LARGEST_SCORE), LARGEST_SCORE)
    if g.fault >= 0:
        cpu.fill(at.scores, 0, 8 * at.players)
    for seat in range(at.players if at.scored else 0):
        team = rules.team(seat) if at.teamed else at.no_team
        i64[at.sides + 8 * seat] = (1 << 62) + seat if team == at.no_team else team
    total = 0
    for seat in range(at.scored):
        i64[at.margins + 8 * seat], total = margin_of(seat), total + i64[at.scores + 8 * seat]
    i64[g.policy + s.POLICY_HAS_TOTAL] |= total != 0


def margin_of(seat: int) -> int:
    own, others, allies = 0, 0, 0
    for other in range(at.players):
        if i64[at.sides + 8 * other] == i64[at.sides + 8 * seat]:
            own, allies = own + i64[at.scores + 8 * other], allies + 1
        else:
            others += i64[at.scores + 8 * other]
    has_rivals = allies < at.players and i64[g.policy + s.POLICY_IS_CONTEST]
    return cpu.quotient(own, allies) - (cpu.quotient(others, at.players - allies) if has_rivals else 0)


def judge(code: int, steps: int) -> None:
    """Sets `at.rewards`."""
    read_margins(code)
    lateness = s.ONE * steps // (steps + (i64[g.policy + s.POLICY_LENGTH] >> 8) + 64)
    for seat in range(at.players):
        if has_won(code, seat):
            reward = s.ONE - lateness // HASTE
        elif code & 7 == at.lost and not at.scored and not i64[g.policy + s.POLICY_IS_CONTEST]:
            # Where wins are rare, how long the players last is all that there is to go on.
            reward = lateness >> 1
        elif code & 7 == at.won or code & 7 == at.lost:
            reward = lateness // HASTE
        else:
            reward = s.ONE // max(at.players, 2)
        if at.scored:
            reward = with_margin(reward, i64[at.margins + 8 * seat] - i64[usual(seat) + s.USUAL_CENTRE])
        i64[at.rewards + 8 * seat] = reward


def with_margin(reward: int, gain: int) -> int:
    """The margin's part is bounded, so that no loss is worth more than a win.

    But scores that always add up to 0 are stakes. They count in full, or it would never fold.
    """
    gain, spread = directed(gain), i64[g.policy + s.POLICY_SPREAD]
    if i64[g.policy + s.POLICY_IS_CONTEST] and not i64[g.policy + s.POLICY_HAS_TOTAL]:
        return cpu.quotient(reward, 16) + min(
            max(cpu.quotient(gain * s.ONE, 3 * spread + 256), -16 * s.ONE), 16 * s.ONE
        )
    return reward + cpu.quotient(
        gain * (s.ONE * 15 // 32), max(gain, -gain) + spread * MARGIN_SCALE // 16 + 64
    )


def approach(address: int, value: int, trials: int) -> None:
    i64[address] += cpu.quotient(value - i64[address], trials)


def update_usuals() -> None:
    """Running means, which later trials soon outweigh."""
    i64[g.policy + s.POLICY_TRIALS] += 1
    trials, doubt, spread = min(i64[g.policy + s.POLICY_TRIALS], 48), 0, 0
    for seat in range(at.players):
        surprise = reward_of(seat) - i64[usual(seat) + s.USUAL_REWARD]
        stray = i64[at.margins + 8 * seat] - i64[usual(seat) + s.USUAL_MARGIN]
        doubt, spread = doubt + max(surprise, -surprise), spread + max(stray, -stray)
        approach(usual(seat) + s.USUAL_REWARD, reward_of(seat), trials)
        approach(usual(seat) + s.USUAL_MARGIN, i64[at.margins + 8 * seat], trials)
    if trials > 1:
        approach(g.policy + s.POLICY_DOUBT, doubt // at.players, 32)
        approach(g.policy + s.POLICY_STRAY, spread // at.players, 32)


def recentre() -> None:
    """Margins count from a centre that stays put during a search, so that its trials can be compared."""
    i64[g.policy + s.POLICY_TRIALS], i64[g.policy + s.POLICY_SPREAD] = 0, i64[g.policy + s.POLICY_STRAY]
    for seat in range(at.players):
        i64[usual(seat) + s.USUAL_CENTRE] = i64[usual(seat) + s.USUAL_MARGIN]


def weigh_direction(code: int) -> None:
    """Compares each seat's margins when it wins and when it does not, since the lowest score may win."""
    lead, evidence = 0, 0
    for seat in range(at.scored if code & 7 < 4 else 0):
        lost, won = usual(seat) + s.USUAL_LOST, usual(seat) + s.USUAL_WON
        group = won if has_won(code, seat) else lost
        i64[group] += 1
        approach(group + 8, i64[at.margins + 8 * seat], i64[group])
        weight = min(min(i64[lost], i64[won]), 64)
        lead, evidence = lead + weight * (i64[won + 8] - i64[lost + 8]), evidence + weight
    if evidence >= 4:
        i64[g.policy + s.POLICY_IS_REVERSED] = 2 * lead < -evidence * i64[g.policy + s.POLICY_STRAY]


def directed(points: int) -> int:
    return -points if i64[g.policy + s.POLICY_IS_REVERSED] else points
