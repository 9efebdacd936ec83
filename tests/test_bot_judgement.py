"""What the search bot believes, plays for and learns, and how its plays are counted."""

from collections import Counter

import pytest
from support import CASES, TESTS
from test_bots import PACK, TIC_TAC_TOE, choice_after, held, seated_after, thinker_for, turns_of

from rulecheck.playtest.matches import Bot, Match, Tally
from rulecheck.playtest.play_loop import make_plays

RANKS = "cards Card(rank: 1..3):\n    Jack * 2: 1\n    Queen * 2: 2\n    King * 2: 3\n"


def first_choices(path, names=(), seat=0):
    thinker = thinker_for(path)
    return {choice_after(thinker, names, seat, seed) for seed in range(6)}


def tally_of(machine, match, numbers=None):
    *_, tally = make_plays(machine, match, numbers or range(match.plays))
    return tally


def test_it_never_forgets_that_a_player_could_not_follow_suit(write):
    pack = "cards Card(suit: 0..2):\n" + "".join(f"    C{n}: {n % 3}\n" for n in range(27))
    game = """
        zone deck of Card hidden = all
        zone hand[Player] of Card seen by owner
        zone played of Card
        state lacks[Player, Suit]: bool hidden = false
        type Suit = 0..2
        define follows(p: Player, led: Card) = any(c.suit == led.suit for c in hand[p])
        play:
            for p in Player:
                draw 8 from deck to hand[p]
            repeat 7 times:
                P1 chooses lead in hand[P1]
                move lead from hand[P1] to played
                for p in others(P1):
                    p chooses c in hand[p] where c.suit == lead.suit or not follows(p, lead)
                    move c from hand[p] to played
                    if c.suit != lead.suit:
                        lacks[p, lead.suit] = true
            win best(p for p in Player by sum(c.suit for c in hand[p]))
    """
    thinker, clues = thinker_for(write(pack, game, players=3)), 0
    lacks = next(table for table in thinker.engine.machine.tables if table.name == "lacks")
    for true, imagined in (turn for seed in range(6) for turn in turns_of(thinker, 0, seed)):
        voids = [divmod(place, 3) for place, slot in enumerate(lacks.slots) if true[slot]]
        assert len(set(imagined)) > 1
        for position in imagined:
            hands, clues = held(thinker, position, "hand"), clues + len(voids)
            assert not any(any(hands[seat][suit::3]) for seat, suit in voids)
    assert clues > 500


def test_it_imagines_each_world_about_as_often_as_it_is_likely(write):
    game = """
        zone deck of Card hidden = all
        zone hand[Player] of Card seen by owner
        play:
            for p in Player:
                draw from deck to hand[p]
            P2 chooses guess in Card
            win P2 if guess in hand[P1] else P1
    """
    thinker, kings = thinker_for(write(RANKS, game)), []
    for seed in range(30):
        imagined = seated_after(thinker, ["Jack", "King"], 1, seed).imagined()
        kings += [held(thinker, position, "hand")[0][2] for position in imagined]
    assert sum(kings) / len(kings) == pytest.approx(1 / 5, abs=0.05)


def test_it_sees_what_its_own_part_of_a_together_does(write):
    game = """
        state secret: 1..6 hidden = 1
        state told[Player]: 0..6 seen by owner = 0
        state guessed[Player]: 0..6 = 0
        play:
            P1 secretly chooses k in 1..6
            secret = k
            together for p in Player:
                told[p] = secret
                p chooses guess in 1..6
                guessed[p] = guess
            win P2 if guessed[P2] == secret else P1
    """
    thinker = thinker_for(write(game))
    assert [choice_after(thinker, [k, 1], 1, 0) for k in (2, 3, 5)] == [2, 3, 5]


POINTS = "state points[Player]: 0..200 = 0\nscore p = points[p]\n"


@pytest.mark.parametrize("ending", ["win P1", "win P2", "lose"])
def test_where_the_result_is_settled_it_plays_for_points(ending, write):
    game = f"play:\n    P1 chooses n in [3, 9, 1, 5]\n    points[P1] = n\n    {ending}\n"
    assert first_choices(write(POINTS, game)) == {9}


def test_it_finds_out_that_the_lowest_score_wins(write):
    game = """
        play:
            roll handicap in [P1, P2]
            points[handicap] = 20
            P1 chooses n in [3, 9, 1, 5]
            points[P1] += n
            win best(p for p in Player by -score(p))
    """
    assert first_choices(write(POINTS, game), ["P2"]) == {1}


def test_it_takes_a_narrow_win_over_a_chance_of_a_wide_one(write):
    game = """
        play:
            points[P2] = 5
            P1 chooses:
                "Gamble":
                    roll n in [4, 4, 200]
                    points[P1] = n
                "Settle":
                    points[P1] = 6
            win best(p for p in Player by score(p))
    """
    assert first_choices(write(POINTS, game)) == {"Settle"}


def test_with_stakes_it_folds_a_hand_that_seldom_wins(write):
    game = """
        state stake: 1..9 = 1
        score p = stake if p in winners else -stake
        play:
            P1 chooses:
                "Fold":
                    win P2
                "Call":
                    stake = 9
                    roll n in 1..5
                    win P1 if n == 1 else P2
    """
    assert first_choices(write(game)) == {"Fold"}


def test_it_learns_picks_that_lie_far_beyond_its_tree(write):
    game = """
        play:
            P1 chooses is_bold in bool
            repeat 30 times:
                roll weather in 1..50
                P1 chooses path in 1..5
                points[P1] += 1 if path == 4 else 0
            roll is_lucky in bool
            win P1 if (points[P1] >= 20 if is_bold else is_lucky) else P2
    """
    # At random it would get about 6 points, and so had better trust to luck.
    assert first_choices(write(POINTS, game)) == {True}


def test_it_tells_a_partner_what_they_do_not_know(write):
    game = """
        zone deck of Card hidden = all
        zone crown of Card hidden
        play:
            draw from deck to crown as worn
            reveal worn to P1
            reveal worn.rank > 10
            P1 chooses:
                "Say it again":
                    reveal worn.rank > 10
                "Say more":
                    reveal worn.rank mod 8
                "Say nothing":
                    pass
            repeat 40 times:
                roll weather in 1..50
            P2 chooses guess in Card
            if guess == worn:
                win Player
            lose
    """
    assert first_choices(write(PACK, game), ["C17"]) == {"Say more"}


@pytest.mark.parametrize("name", ["auction", "odd_choices", "piles", "stacks", "workshop"])
def test_all_that_it_imagines_has_the_real_options_and_table(name):
    thinker, compared = thinker_for(TESTS / "games" / f"{name}.rules"), 0
    engine, model = thinker.engine, thinker.model
    for seat in range(engine.machine.players):
        for true, imagined in turns_of(thinker, seat, seat):
            # Inside a `together`, the seat does not see the table as it is.
            seen = [] if engine.pauses[true[0]].is_veiled else [t for t in model.things if t.is_seen_by(seat)]
            for position in set(imagined):
                assert model.asked(view := model.before_play(seat), position) == model.asked(view, true)
                assert all(thing.read(position) == thing.read(true) for thing in seen)
                compared += 1
    assert compared


def test_plays_are_the_same_however_they_are_shared_out():
    machine = thinker_for(CASES / "peers/leduc_poker.rules").engine.machine
    match, parts = Match(30, 7, 100, (Bot("search", 300), Bot("search", 20)), rotates=True), Tally()
    for numbers in (range(11, 30), range(11)):
        parts.add(tally_of(machine, match, numbers))
    whole = tally_of(machine, match)
    assert (whole.scores, whole.lengths, whole.uses, whole.work) == (
        parts.scores,
        parts.lengths,
        parts.uses,
        parts.work,
    )


def test_more_rounds_win_more_and_count_as_more_work():
    machine = thinker_for(TIC_TAC_TOE).engine.machine
    line_ups = ((Bot("search", 2), Bot("search", rounds)) for rounds in (2, 1_000))
    weak, mixed = (tally_of(machine, Match(40, 0, 100, bots)) for bots in line_ups)
    assert weak.results["P1"] > 10 and mixed.results["P1"] == 0 and mixed.work > 3 * weak.work


def test_the_dice_fall_alike_whoever_plays_and_trials_are_not_counted(write):
    game = """
        rule turn(p: Player):
            p chooses n in 1..3
            repeat n times:
                p chooses m in 1..2
            roll face in 1..40
            points[p] = face
        play:
            for p in Player:
                turn(p)
            win best(p for p in Player by score(p))
    """
    machine = thinker_for(write(POINTS, game)).engine.machine
    plain, searched = (tally_of(machine, Match(25, 3, 100, (Bot("search", 30),) * seats)) for seats in (0, 2))
    assert plain.scores == searched.scores and plain.lengths != searched.lengths
    assert searched.turns == Counter({2: 25}) and max(searched.uses.values()) <= 25 * 6
