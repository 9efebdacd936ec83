"""What the plays show beyond their results: who led on the way, and the readings at the end."""

from rulecheck.wasm.kernel.kinds import AGREEMENTS, BOT_WINS, COMEBACKS, LEAD_CHANGES, MOST_LAPS_KEPT
from rulecheck.wasm.kernel.memory import at, g, i64, rules
from rulecheck.wasm.kernel.playing import tally


def tally_readings() -> None:
    """The measures and roles, each a heading of one number. Their kinds count down from -1."""
    for heading in range(at.heading_count):
        g.fault = -1
        value = rules.goal_features(heading)
        if g.fault < 0:
            tally(-1 - heading, value)


def winning_seats(code: int) -> int:
    return code >> 3 if code & 7 == at.won else 0


def tally_bot_wins(code: int, shift: int) -> None:
    """The winners by their places in the line-up, which has moved on by `shift` seats."""
    seats = winning_seats(code)
    tally(BOT_WINS, (seats >> shift | seats << at.players - shift) & (1 << at.players) - 1)


def leaders(sign: int) -> int:
    """A bit for each seat with the highest score, or with a sign of -1 the lowest. 0 if all are level."""
    found, best = 0, -(1 << 62)
    for seat in range(at.scored):
        g.fault = -1
        score = sign * rules.score(seat)
        if g.fault >= 0:
            return 0
        if score >= best:
            found, best = (found if score == best else 0) | 1 << seat, score
    return 0 if found == (1 << at.players) - 1 else found


def watch_lead(mover: int) -> None:
    """Looks once a lap, as play comes back to the seat that was first asked, so all have had their go."""
    if not g.first_asked:
        g.first_asked = mover + 1
    elif mover + 1 == g.first_asked and mover != g.last_asked and g.laps_kept < MOST_LAPS_KEPT:
        keep_lead()
    g.last_asked = mover


def keep_lead() -> None:
    i64[g.leads + 16 * g.laps_kept], i64[g.leads + 16 * g.laps_kept + 8] = leaders(1), leaders(-1)
    g.laps_kept += 1


def tally_leads(code: int) -> None:
    """Both ways up, since only the endings tell whether a high score is a good one."""
    keep_lead()
    winners = winning_seats(code)
    for way in range(2):
        ahead, changes = 0, 0
        for lap in range(g.laps_kept):
            if now := i64[g.leads + 16 * lap + 8 * way]:
                changes, ahead = changes + (ahead != 0 and not ahead & now), now
        tally(LEAD_CHANGES + way, changes)
        if winners and (last := i64[g.leads + 16 * (g.laps_kept - 1) + 8 * way]):
            tally(AGREEMENTS + way, last & winners != 0)
        if winners and g.laps_kept > 1 and (midway := i64[g.leads + 16 * (g.laps_kept // 2 - 1) + 8 * way]):
            tally(COMEBACKS + way, not midway & winners)
