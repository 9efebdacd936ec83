"""What a pick is worth at once, in a game with secrets that the players win or lose together.

The policy remembers nothing, so its trial plays waste what a partner is told and throw the game away anyhow.
The bot therefore also counts its own points, its own blunders, and how much it tells. For that it imagines
decoys: positions that the next player could take the present one for. A pick tells much if few of them would
give that player the same notices.
"""

from rulecheck.wasm.kernel import structures as s
from rulecheck.wasm.kernel.imagining import bring_up, pooled, stir
from rulecheck.wasm.kernel.lists import block
from rulecheck.wasm.kernel.looking import seat_sight
from rulecheck.wasm.kernel.memory import at, cpu, g, i32, i64, rules, u8, u32
from rulecheck.wasm.kernel.noticing import look_around
from rulecheck.wasm.kernel.playing import option, outcome
from rulecheck.wasm.kernel.policy import note_step
from rulecheck.wasm.kernel.records import mind_of
from rulecheck.wasm.kernel.replaying import load_from, log_of, place_of, save_to, step_of
from rulecheck.wasm.kernel.rewards import directed, usual
from rulecheck.wasm.kernel.tree_search import pick_for, tree_step

BIT_WORTH = 4_000
"""The reward for each halving of the decoys."""
POINT_WORTH = 49_152
"""The most that points in hand are worth. A usual spread of them earns half."""
RUIN = 6
"""What it costs, in wins, to lose the game by one's own pick."""
DISTRUST = 8
STIRS, BURN_IN = 8, 8
"""The stirs between decoys, and the decoys that are passed over for being too like the bot's own world."""


def decoy(number: int) -> int:
    return at.decoys + at.snapshot_size * number


def imagine_decoys(world: int, count: int) -> None:
    """From one of the bot's own whole worlds, so they owe nothing to what the partner really saw."""
    thinker, mind = g.thinker, g.mind
    g.is_retelling, g.thinker = 1, (thinker + 1) % at.players
    g.mind, g.watched, g.listener = mind_of(g.thinker), 1 << g.thinker, g.thinker
    retell(world, at.decoy_world)
    save_to(at.decoy_source)
    if not i64[g.mind + s.MIND_IS_FULL] and not i64[at.sight + s.SIGHT_PARTS] and bring_up(at.decoy_world, 0):
        for number in range(-BURN_IN, count):
            for _ in range(STIRS):
                stir(at.decoy_world)
            cpu.copy(decoy(max(number, 0)), pooled(s.MOST_POOLED), at.snapshot_size)
        g.decoy_count = count
    g.is_retelling, g.thinker, g.mind, g.watching = 0, thinker, mind, s.UNWATCHED


def retell(world: int, retold: int) -> None:
    """Plays a history again, to make the record that another seat would have of it."""
    cpu.fill(g.mind, 0, s.MIND_HEAD)
    cpu.fill(at.sight, 0, at.sight_size)
    cpu.copy(retold, world, step_of(0, i64[world + s.WORLD_STEPS]))
    g.watching = s.RECORDING
    status = rules.start()
    for step in range(step_of(retold, 0), step_of(retold, i64[world + s.WORLD_STEPS]), s.STEP_SIZE):
        look_around(status, count := rules.options())
        i32[step + s.STEP_CURSOR] = i64[g.mind + s.MIND_ENTRIES]
        pick = option(place_of(i64[step + s.STEP_VALUE], count))
        note_step(status, rules.mover(), pick)
        status = rules.step(pick)
    look_around(status, rules.options())
    g.work += 3 * at.step_work * i64[world + s.WORLD_STEPS]


def heard_after(start: int, end: int) -> int:
    """What the partner notices of the first picks on the trail, from this position. 0 if they do not fit."""
    load_from(start)
    heard, status = seat_sight(g.listener) + s.SEAT_HEARD, block()
    i64[heard] = 1
    for trail in range(at.trail, end, s.TRAIL_SIZE):
        if (
            status < 0
            or u8[at.kinds + status] != at.choice
            or not pick_for(u32[trail + s.TRAIL_EDGE], status, 0)
        ):
            return 0
        status = tree_step(status, g.thinker)
    return i64[heard]


def worth_of_telling(end: int) -> int:
    """For the bot's own run of picks from the root. It leaves the state changed."""
    g.watching, alike = s.KEYING, 1
    heard = heard_after(at.decoy_source, end)
    for number in range(g.decoy_count):
        alike += heard_after(decoy(number), end) == heard
    return BIT_WORTH * (log_of(g.decoy_count + 1) - log_of(alike)) >> 8


def own_score() -> int:
    g.fault = -1
    score = rules.score(g.thinker) if at.scored else 0
    return directed(score) if g.fault < 0 else 0


def worth_at_once(status: int, gain: int) -> int:
    """Of the points that the bot's own picks bring, and of their ending play in a loss."""
    is_ruin = status >= 0 and outcome(status) & 7 == at.lost
    scale = max(gain, -gain) + (i64[g.policy + s.POLICY_SPREAD] >> 8) + 1
    return cpu.quotient(gain * POINT_WORTH, scale) - is_ruin * RUIN * s.ONE


def distrust() -> int:
    """What counts at once counts for more if practice hardly ever won, since trials then say little."""
    record = usual(g.thinker)
    return DISTRUST if 50 * i64[record + s.USUAL_WON] < i64[record + s.USUAL_LOST] else 1
