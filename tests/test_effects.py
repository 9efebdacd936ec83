"""Events, listeners, responses, bonuses and nesting, as docs/cards.md gives them."""

import pytest
from support import after, picks_of, rules, start, verdicts

import rulecheck
from rulecheck.lowering.lower import lower
from rulecheck.meaning.load import load_game
from rulecheck.python.engine import Engine
from rulecheck.search.replay import replayed

LOG = """
    cards Card:
        Ant * 2
        Bee * 2
        Cat
    zone stock of Card = all
    zone hand[Player] of Card
    state log: 0..999999999 = 0
    rule jot(digit: 1..9):
        log = log * 10 + digit
"""
WAIT = """
    rule wait:
        P1 chooses:
            "Stop":
                tie
"""


def log_of(position):
    return position.state["log"]


def test_listeners_run_by_seat_then_card_then_copy_then_line():
    position = start(
        LOG,
        WAIT,
        """
        event dawn(p: Player)
        card Bee:
            on dawn(p) while in hand[q]:
                jot(q.seat)
            on dawn(p) once while in hand:
                jot(9)
        card Ant:
            on dawn(p) while in hand[p]:
                jot(5)
            on dawn(p) while in stock:
                jot(7)
        play:
            move [Bee, Bee, Ant] from stock to hand[P2]
            trigger dawn(P2)
            wait()
        """,
    )
    assert log_of(position) == 52927


def test_a_listener_that_arrives_late_or_has_left_does_not_run():
    position = start(
        LOG,
        WAIT,
        """
        event dawn
        card Ant:
            on dawn while in hand[q]:
                jot(1)
                move Bee from hand[q] to stock
                move Cat from stock to hand[q]
        card Bee, Cat:
            on dawn while in hand:
                jot(2)
        play:
            move [Ant, Bee] from stock to hand[P1]
            trigger dawn()
            wait()
        """,
    )
    assert log_of(position) == 1


def test_a_player_orders_only_the_listeners_that_differ():
    position = start(
        LOG,
        WAIT,
        """
        event dawn
        card Ant:
            on dawn while in hand:
                jot(1)
        card Bee:
            on dawn while in hand:
                jot(2)
        card Cat:
            on dawn while in hand where log > 1000:
                jot(3)
        play:
            move [Ant, Ant, Bee, Cat] from stock to hand[P1]
            trigger dawn() ordered by P2
            wait()
        """,
    )
    assert (position.mover, position.options) == ("P2", ["Ant in hand[P1]", "Bee in hand[P1]"])
    assert log_of(after(position, "Bee in hand[P1]")) == 211


@pytest.mark.parametrize(("answers", "log"), [(["Allow"], 1), (["Veto", "Allow"], 2), (["Veto", "Veto"], 1)])
def test_a_response_can_itself_be_answered(answers, log):
    position = start(
        LOG,
        WAIT,
        """
        event announced(p: Player) nests 3
        card Bee:
            on announced(p) while in hand[q] where q != p:
                q chooses:
                    "Veto":
                        move this from hand[q] to stock
                        trigger announced(q) if cancelled:
                            return
                        cancel
                    "Allow":
                        pass
        play:
            move Bee from stock to hand[P1]
            move Bee from stock to hand[P2]
            trigger announced(P1) if cancelled:
                jot(2)
                wait()
            jot(1)
            wait()
        """,
    )
    assert log_of(after(position, *answers)) == log


def test_a_bonus_is_the_sum_of_what_the_cards_add():
    position = start(
        LOG,
        WAIT,
        """
        bonus luck(p: Player)
        card Ant:
            adds 1 to luck(p) while in hand[p]
            adds 10 to luck(p) once while in hand[q] where q != p
        card Cat:
            adds 100 to luck(p) where p == P2
        play:
            move [Ant, Ant] from stock to hand[P1]
            log = luck(P1) * 1000 + luck(P2)
            wait()
        """,
    )
    assert log_of(position) == 2110


def test_each_run_of_a_rule_keeps_its_own_locals_across_pauses():
    position = start(
        LOG,
        WAIT,
        """
        rule dig(p: Player, level: 1..9) -> 0..99 nests 3:
            p chooses digit in 1..9
            state below: 0..99 = 0
            if level < 3:
                below = dig(next(p), level + 1)
            jot(digit)
            return below + digit
        play:
            let total = dig(P1, 1)
            log = log * 100 + total
            wait()
        """,
    )
    assert log_of(after(position, 4, 5, 6)) == 65415


def test_a_rule_that_nests_works_out_a_formula_with_a_growing_collection():
    position = start(
        WAIT,
        """
        state log: 0..99 = 0
        rule longest(used: Direction[]) -> 0..9 nests 5:
            state most: 0..9 = size(used)
            for d in Direction where d not in used:
                let onward = longest(used + [d])
                most = max(most, onward)
            return most
        play:
            roll first_way in Direction
            log = 1 + longest([first_way])
            wait()
        """,
    )
    assert log_of(after(position, "east")) == 5


ECHOES = """
    event rung(p: Player) nests {depth}
    card Ant:
        on rung(p) once while in hand[p] where log < 4:
            log += 1
            trigger rung(next(p))
    card Bee:
        on rung(p) once while in hand[p]:
            trigger rung(next(p))
    play:
        draw from stock to hand[P1]
        draw from stock to hand[P2]
        trigger rung(P1)
        tie
"""


def test_going_too_deep_names_the_cards_in_the_loop():
    found = verdicts(
        LOG,
        ECHOES.format(depth=3)
        .replace("draw from stock to hand[P1]", "move Ant from stock to hand[P1]")
        .replace("draw from stock to hand[P2]", "move Bee from stock to hand[P2]"),
    )
    assert found["runaway"]["status"] == "violated"
    assert (
        "`rung` would nest more than 3 deep, going round the cards [Ant, Bee]" in found["runaway"]["message"]
    )


def test_a_depth_that_is_enough_for_all_but_one_deal_is_not_proved():
    found = verdicts(LOG, ECHOES.format(depth=20))
    assert (found["runaway"]["status"], picks_of(found["runaway"])) == ("violated", ["Bee", "Bee"])


def test_a_call_that_is_over_leaves_nothing_in_the_position(tmp_path):
    path = tmp_path / "game.rules"
    text = """
        rule dig(level: 0..2) nests 3:
            P1 chooses deeper in bool
            if deeper and level < 2:
                dig(level + 1)
                check level_is_kept: level < 2
        play:
            dig(0)
            wait()
    """
    path.write_text(rules(WAIT, text))
    engine = Engine(lower(load_game(path), {"players": 2}))
    ends = set()
    for picks in ([0], [1, 0], [1, 1, 1]):
        ends.add(replayed(engine, tuple(picks)).positions[-1])
    assert len(ends) == 1


def test_a_circle_with_no_depth_is_refused():
    with pytest.raises(rulecheck.RulesError, match="nests 4"):
        start(LOG, ECHOES.format(depth=3).replace(" nests 3", ""))


@pytest.mark.parametrize(("test", "log"), [("cancelled", 12), ("not cancelled", 21)])
def test_a_trigger_takes_one_of_two_blocks(test, log):
    position = start(
        LOG,
        WAIT,
        f"""
        event dawn(is_early: bool)
        card Cat:
            on dawn(is_early) while in stock where is_early:
                cancel
        rule wake(is_early: bool) -> 1..2:
            trigger dawn(is_early) if {test}:
                return 1
            else:
                return 2
        play:
            let early = wake(true)
            let late = wake(false)
            log = early * 10 + late
            wait()
        """,
    )
    assert log_of(position) == log
