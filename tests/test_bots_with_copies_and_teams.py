"""The search bot and PettingZoo with hidden copies, `seen by others`, changing teams and nested rules."""

import random

import pytest
from support import by_check
from test_bots import choice_after, seated_after, thinker_for, turns_of
from test_noninterference import Script

from rulecheck.machine.evaluate import Evaluator
from rulecheck.machine.runtime import copies
from rulecheck.pettingzoo import env

PACK = "cards Card(rank: 1..12):\n" + "".join(f"    C{rank} * 2: {rank}\n" for rank in range(1, 13))
TRAPS = """
    zone deck of Card hidden = all
    zone traps[Player] of Card holds 3 seen by owner with age: 0..9 = 0
    zone sprung[Player] of Card
    rule spring(p: Player, left: 0..1) nests 2:
        p chooses trap in traps[p]
        if left == 1:
            spring(next(p), 0)
        move trap from traps[p] to sprung[p]
        draw from deck to traps[p]
    play:
        for p in Player:
            draw 3 from deck to traps[p]
        repeat 2 times:
            for p in Player:
                for u in traps[p]:
                    u.age += 1
                spring(p, 1)
            reveal traps[P2]
        win best(p for p in Player by sum(c.rank for c in sprung[p]))
"""
CAMPS = """
    zone deck of Card hidden = all
    zone hand[Player] of Card seen by team
    zone crown[Player] of Card seen by others
    zone played[Player] of Card
    state camp[Player]: bool hidden = false
    team p = camp[p]
    play:
        for p in Player:
            draw 3 from deck to hand[p]
            draw from deck to crown[p]
        repeat 3 times:
            for p in Player:
                p secretly chooses joins in bool
                camp[p] = joins
                p chooses c in hand[p]
                move c from hand[p] to played[p]
        win team(the(p for p in best(q for q in Player by sum(c.rank for c in played[q] + crown[q]), q.seat)))
"""


def teammates(machine, seat, position):
    teams = [Evaluator(position).value(team) for team in machine.teams]
    return tuple(other for other, team in enumerate(teams) if team == teams[seat])


@pytest.mark.parametrize("game", [TRAPS, CAMPS], ids=["traps", "camps"])
def test_what_it_imagines_is_whole_and_fits_what_it_sees(game, write):
    thinker = thinker_for(write(PACK, game, players=3))
    machine, model, turns = thinker.engine.machine, thinker.model, 0
    for real, imagined in (turn for seed in range(2) for turn in turns_of(thinker, seed, seed)):
        seat, turns = thinker.engine.seat(real), turns + 1
        mates = teammates(machine, seat, real) if machine.teams else ()
        assert imagined
        for position in imagined:
            assert not mates or teammates(machine, seat, position) == mates
            assert all(t.read(position) == t.read(real) for t in model.things if t.is_seen_by(seat, mates))
            for zone in (zone for zone in machine.zones if zone.cards):
                for row in range(zone.rows):
                    places = position[zone.cards.base + 3 * row :][:3]
                    held = copies(zone.kinds, [position[slot] for slot in zone.count_slots(row)])
                    assert sorted(card for card in places if card >= 0) == list(held)
    assert turns >= 8


TRAP_DEAL = ["C1", "C2", "C3", "C4", "C5", "C6"]
CAMP_DEAL = ["C1", "C2", "C3", "C4", "C5", "C6", "C7", "C8", "C9", "C10", "C11", "C12"]


def swapped(deal, place, card):
    return [*deal[:place], card, *deal[place + 1 :]]


# The players, two plays after which P2 is asked, and whether P2 can tell them apart.
TWINS = {
    "another's copy": (
        TRAPS,
        2,
        [*TRAP_DEAL, "C1 (P1, 1)"],
        [*swapped(TRAP_DEAL, 1, "C9"), "C9 (P1, 2)"],
        False,
    ),
    "its own copy": (
        TRAPS,
        2,
        [*TRAP_DEAL, "C1 (P1, 1)"],
        [*swapped(TRAP_DEAL, 4, "C9"), "C1 (P1, 1)"],
        True,
    ),
    "its own crown": (CAMPS, 3, [*CAMP_DEAL, True, "C1"], [*swapped(CAMP_DEAL, 7, "C1"), True, "C1"], False),
    "another's crown": (CAMPS, 3, [*CAMP_DEAL, True, "C1"], [*swapped(CAMP_DEAL, 3, "C1"), True, "C1"], True),
}


@pytest.mark.parametrize("name", TWINS)
def test_agents_and_bots_tell_apart_only_what_they_saw(name, write):
    game, players, *plays, is_seen = TWINS[name]
    table, thinker = env(path := write(PACK, game, players=players)).unwrapped, thinker_for(path)
    one, other = (Script(table, play).observation("P2") for play in plays)
    assert (one != other) == is_seen
    one, other = (seated_after(thinker, play, 1, 0).imagined() for play in plays)
    assert one and (one != other) == is_seen


DEFECTOR = """
    state camp[Player]: bool = false
    state note[Player]: 0..2 seen by team = 0
    team p = camp[p]
    play:
        P1 chooses leaves in bool
        camp[P1] = leaves
        P1 secretly chooses k in 1..2
        note[P1] = k
        P2 chooses guess in 1..2
        win team(P2 if guess == k else P3) if leaves else guess != k
"""


def test_a_player_who_changes_sides_takes_their_secrets_along(write):
    table = env(write(DEFECTOR, players=3)).unwrapped
    for leaves in (False, True):
        one, other = (Script(table, [leaves, k]).observation("P2") for k in (1, 2))
        assert (one == other) == leaves


@pytest.mark.parametrize(
    ("mark", "status"), [("team", "violated"), ("owner", "violated"), ("others", "proved")]
)
def test_options_from_anothers_note_leak_unless_it_is_always_seen(mark, status, cli, write):
    game = DEFECTOR.replace("guess in 1..2", "guess in 1..note[P1]").replace("by team", f"by {mark}")
    game = game.replace("win team(P2 if guess == k else P3) if leaves else guess != k", "tie")
    results = cli("check", write(game, players=3), "--json", "--jobs", "1").json["results"]
    assert by_check(results)["leak"]["status"] == status


def test_the_bot_gives_the_point_to_the_teammate_that_it_was_dealt(write):
    game = """
        state camp[Player]: bool seen by team = false
        team p = camp[p]
        play:
            roll outsider in [P2, P3]
            camp[outsider] = true
            P1 chooses hero in [P2, P3]
            win team(hero)
    """
    thinker = thinker_for(write(game, players=3))
    assert [choice_after(thinker, [outsider], 0, 0) for outsider in ("P2", "P3")] == ["P3", "P2"]


def test_an_agent_picks_copies_and_orders_effects(write):
    from test_copies_in_commands import FIELD

    table = env(write(FIELD.replace("0..2", "0..3")))
    table.reset(seed=0)
    chance, taken = random.Random(0), []
    for _ in table.agent_iter():
        seen, _, is_over, _, _ = table.last()
        action = None if is_over else chance.choice(seen["action_mask"].nonzero()[0].tolist())
        taken += [] if is_over else [table.action_names[action].split(".")[0]]
        table.step(action)
    assert taken == ["field", "listener to dawn"]
    assert len(set(table.observation_names)) == len(table.observation_names)
