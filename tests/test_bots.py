"""The search bot plays well, and from its own view alone."""

import json
import random
from pathlib import Path

import pytest
from support import CASES

from rulecheck.checking.games import load_one
from rulecheck.knowledge.observations import ObservationModel, watched_step
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.playtest.bots import ROUNDS, SearchBots
from rulecheck.python.engine import Engine

TIC_TAC_TOE = CASES / "classics/tic_tac_toe.rules"
CARDS = """
    cards Card(rank: 1..4):
        A: 1
        B: 2
        C: 3
        D: 4
"""
GUESS = """
    P2 chooses guess in 1..4
    win P2 if guess == {} else P1
"""


def guessing(declarations, play, secret):
    """P2 wins by guessing `secret`, after the lines of `play`."""
    return CARDS, declarations, "play:\n" + "".join(f"    {line}\n" for line in play) + GUESS.format(secret)


# For each game, two plays that look the same to P2, though the right guess differs.
TWINS = {
    "a hidden hand": (
        guessing(
            "zone deck of Card hidden = all\nzone hand[Player] of Card seen by owner",
            ["for p in Player:", "    draw from deck to hand[p]"],
            "sum(c.rank for c in hand[P1])",
        ),
        ["A", "D"],
        ["C", "D"],
    ),
    "a secret pick in a local": (guessing("", ["P1 secretly chooses k in 1..4"], "k"), [1], [4]),
    "a secret branch": (
        guessing(
            "state mark: 1..4 hidden = 1",
            ["P1 secretly chooses:", '    "Up":', "        mark = 4", '    "Stay":', "        pass"],
            "mark",
        ),
        ["Up"],
        ["Stay"],
    ),
    "a secret branch that sets a local": (
        guessing(
            "",
            ["state mark: 1..4 = 1", "P1 secretly chooses k in 1..2", "if k == 2:", "    mark = 4"],
            "mark",
        ),
        [1],
        [2],
    ),
    "a secret branch that moves a card": (
        guessing(
            "zone deck of Card hidden = all\nzone box of Card hidden",
            [
                'P1 secretly chooses k in 1..1 else "Pass":',
                "    move A from deck to box",
                "if size(box) == 0:",
                "    move D from deck to box",
            ],
            "sum(c.rank for c in box)",
        ),
        [1],
        ["Pass"],
    ),
    "public state under together": (
        (
            """
            state bid[Player]: 0..4 = 0
            play:
                together for p in Player:
                    p chooses amount in 1..4
                    bid[p] = amount
                win P2 if bid[P1] == bid[P2] else P1
            """,
        ),
        [1],
        [3],
    ),
    "a public pile under together": (
        (
            CARDS,
            """
            zone hand[Player] of Card = all
            zone pile[Player] of Card ordered
            play:
                together for p in Player:
                    p chooses some in subsets(hand[p], 1..2)
                    move some from hand[p] to pile[p]
                win P2 if pile[P1] == pile[P2] else P1
            """,
        ),
        [["A"]],
        [["B", "C"]],
    ),
    "the order of a hidden pile": (
        guessing(
            "zone deck of Card hidden = all\nzone pile of Card ordered hidden\nzone shown of Card",
            ["draw 4 from deck to pile", "P2 chooses bet in 1..4", "draw from pile to shown as top"],
            "top.rank * bet",
        ),
        ["A", "B", "C", "D"],
        ["D", "C", "B", "A"],
    ),
    "a card slid under a hidden pile": (
        guessing(
            "zone hand[Player] of Card seen by owner = all\nzone pile of Card ordered hidden = [B]",
            ["P1 chooses card in hand[P1]", "move card from hand[P1] under pile"],
            "card.rank",
        ),
        ["A"],
        ["D"],
    ),
}


class Thinker:
    """A game's search bots, beside the Python engine that makes the real play."""

    def __init__(self, engine):
        self.engine, self.model, self.bots = engine, ObservationModel(engine), SearchBots(engine.machine)

    def start(self, seat, seed):
        self.bots.start({seat: ROUNDS}, seed)
        self.position = watched_step(self.engine, None, None).after

    @property
    def options(self):
        return self.engine.stepper.options(self.position)

    def step(self, pick):
        self.bots.follow(self.options.index(pick))
        self.position = watched_step(self.engine, self.position, pick).after

    def choice(self):
        return self.engine.name(self.position, self.options[self.bots.choose()])

    def imagined(self):
        """The positions that the asked bot searches from."""
        native = self.bots.native
        native.set(pool_count=0)
        self.bots.choose()
        starts = (native.at["pool"] + native.at["snapshot_size"] * n for n in range(native["pool_count"]))
        tables = native.layout.in_positions
        return [native.state_at(start, native.numbers(start, 1, "i")[0], tables) for start in starts]


def thinker_for(path, **settings):
    game = load_one(Path(path))
    return Thinker(Engine(lower(game, configure(game, settings))))


def seated_after(thinker, names, seat, seed):
    """The thinker, with a bot in this seat that has watched these picks."""
    thinker.start(seat, seed)
    for name in names:
        thinker.step(thinker.engine.find(thinker.position, thinker.options, name)[0])
    return thinker


def choice_after(thinker, names, seat, seed):
    assert thinker.engine.seat(seated_after(thinker, names, seat, seed).position) == seat
    return thinker.choice()


def assert_alike(thinker, twins, seat, seed):
    here, there = (seated_after(thinker, twin, seat, seed).position for twin in twins)
    assert here != there
    one, other = (seated_after(thinker, twin, seat, seed).imagined() for twin in twins)
    assert one == other != []
    assert choice_after(thinker, twins[0], seat, seed) == choice_after(thinker, twins[1], seat, seed)


def test_it_takes_a_win_in_one_and_blocks_one():
    thinker = thinker_for(TIC_TAC_TOE)
    assert {choice_after(thinker, ["a1", "a2", "b1", "b2"], 0, seed) for seed in range(10)} == {"c1"}
    assert {choice_after(thinker, ["a1", "b2", "b1"], 1, seed) for seed in range(10)} == {"c1"}


@pytest.mark.slow
def test_it_beats_the_random_bot(cli):
    search = cli("simulate", TIC_TAC_TOE, "--json").json["search"]
    assert search["plays"] == 60
    assert search["random_rate"] == pytest.approx((737 / 1260 + 121 / 420) / 2, abs=0.01)
    assert search["low"] > 0.75


@pytest.mark.parametrize("name", TWINS)
def test_it_cannot_tell_apart_plays_that_look_the_same(name, write):
    parts, *twins = TWINS[name]
    thinker = thinker_for(write(*parts))
    for seed in range(8):
        assert_alike(thinker, twins, 1, seed)


def test_it_deals_only_cards_that_it_has_not_seen(write):
    parts, twin, _ = TWINS["a hidden hand"]
    thinker = thinker_for(write(*parts))
    assert {choice_after(thinker, twin, 1, seed) for seed in range(30)} == {1, 2, 3}


def test_it_uses_what_is_revealed(write):
    play = ["P1 secretly chooses k in 1..4", "mark = k", "reveal mark to P2"]
    thinker = thinker_for(write(*guessing("state mark: 1..4 hidden = 1", play, "mark")))
    assert [choice_after(thinker, [k], 1, 0) for k in (1, 2, 3, 4)] == [1, 2, 3, 4]


def test_it_remembers_what_has_gone_out_of_view(write):
    play = [
        "P1 secretly chooses k in 1..4",
        "mark = k",
        "reveal mark to P2",
        "mark = 5 - k",
        "roll r in 1..2",
    ]
    thinker = thinker_for(write(*guessing("state mark: 1..4 hidden = 1", play, "mark")))
    assert [choice_after(thinker, [k, 1], 1, 0) for k in (1, 2, 3, 4)] == [4, 3, 2, 1]


def test_it_puts_clues_together(write):
    play = ["P1 secretly chooses k in 1..4", "reveal k > 2", "roll r in 1..2", "reveal k mod 2"]
    thinker = thinker_for(write(*guessing("", play, "k")))
    assert [choice_after(thinker, [k, 1], 1, 0) for k in (1, 2, 3, 4)] == [1, 2, 3, 4]


def test_it_hears_which_question_it_is_asked(write):
    game = """
        play:
            P1 secretly chooses k in 1..2
            if k == 1:
                P2 chooses low in 1..4
                win P2 if low == 1 else P1
            P2 chooses high in 1..4
            win P2 if high == 4 else P1
    """
    thinker = thinker_for(write(game))
    assert [{choice_after(thinker, [k], 1, seed) for seed in range(8)} for k in (1, 2)] == [{1}, {4}]


PACK = "cards Card(rank: 1..30):\n" + "".join(f"    C{rank}: {rank}\n" for rank in range(1, 31))
DRAFT = """
    zone deck of Card hidden = all
    zone hand[Player] of Card seen by owner
    zone gift[Player] of Card seen by owner
    zone kept[Player] of Card
    play:
        for p in Player:
            draw 7 from deck to hand[p]
        repeat 7 times:
            together for p in Player:
                p chooses card in hand[p]
                move card from hand[p] to kept[p]
            for p in Player:
                move all from hand[p] to gift[next(p)]
            for p in Player:
                move all from gift[p] to hand[p]
        win best(p for p in Player by sum(c.rank for c in kept[p]))
"""


def turns_of(thinker, seat, seed):
    """For each of the seat's choices in a random play, the true position and those that its bot imagines."""
    engine, chance = thinker.engine, random.Random(seed)
    thinker.start(seat, seed)
    while not engine.stepper.is_over(thinker.position):
        if engine.seat(thinker.position) == seat and len(thinker.options) > 1:
            yield thinker.position, thinker.imagined()
        thinker.step(chance.choice(thinker.options))


def held(thinker, position, *zones):
    """The counts in the bags of these zones."""
    tables = [zone.counts for zone in thinker.engine.machine.zones if zone.name in zones]
    return [thing.read(position) for thing in thinker.model.things if thing.table in tables]


@pytest.mark.parametrize("seat", range(3))
def test_it_counts_cards_in_a_draft_with_too_many_deals_to_list(seat, write):
    thinker = thinker_for(write(PACK, DRAFT, players=3))
    turns = list(turns_of(thinker, seat, seat))
    assert len(turns) == 6
    for number, (true, imagined) in enumerate(turns):
        assert imagined
        for position in imagined:
            assert held(thinker, position, "hand")[seat] == held(thinker, true, "hand")[seat]
            every_bag = held(thinker, position, "deck", "hand", "gift", "kept")
            assert set(map(sum, zip(*every_bag, strict=True))) == {1}
            # By its third choice it has held every hand, and so knows which cards were never dealt.
            assert (held(thinker, position, "deck") == held(thinker, true, "deck")) == (number >= 2)


def test_it_cannot_tell_apart_large_deals_that_look_the_same(write):
    thinker = thinker_for(write(PACK, DRAFT, players=3))
    names = [f"C{rank}" for rank in range(1, 31)]
    twins = [[*names[:21], "C1"], [*names[23:], *names[7:14], *names[:7], "C30"]]
    for seed in range(4):
        assert_alike(thinker, twins, 1, seed)


def test_it_follows_sealed_bids_with_too_many_outcomes_to_list(write):
    game = """
        state bid[Player]: 0..9 seen by owner = 0
        state total: 0..99 hidden = 0
        play:
            together for p in Player:
                p secretly chooses amount in 1..9
                bid[p] = amount
                total += amount
            reveal bid
            P1 chooses guess in 5..45
            win P1 if guess == total else P2
    """
    thinker = thinker_for(write(game, players=5))
    for seed in range(5):
        true, imagined = list(turns_of(thinker, 0, seed))[-1]
        assert set(imagined) == {true}


def test_with_no_world_that_fits_it_still_picks_from_its_own_view(write):
    game = """
        play:
            P1 secretly chooses k in 1..4
            P1 secretly chooses a in 1..900
            P1 secretly chooses b in 1..900
            P2 chooses guess in a * 1000 + b + 1..a * 1000 + b + 4
            win P2 if guess == a * 1000 + b + k else P1
    """
    thinker = thinker_for(write(game))
    imagined = seated_after(thinker, [1, 123, 456], 1, 0).imagined()
    assert thinker.options not in map(thinker.engine.stepper.options, imagined)
    one, other = ([choice_after(thinker, [k, 123, 456], 1, seed) for seed in range(6)] for k in (1, 4))
    assert one == other
    assert len(set(one)) > 1


def test_play_seats_it(cli, write):
    write("""
        play:
            P1 chooses k in 1..20
            P2 chooses answer in 1..20
            win P2 if k + answer == 21 else P1
    """)
    assert cli("play", "game.rules", "--bot", "P2=search", "--save", "play.json", typed="8\n").code == 0
    assert [move["pick"] for move in json.loads(Path("play.json").read_text())["trace"]] == [8, 13]
