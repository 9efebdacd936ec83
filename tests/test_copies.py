"""State on each copy of a piece, teams, and the short forms for costs, lists and piles."""

import pytest
from support import after, start, verdicts

FIELD = """
    cards Card(power: 0..9):
        Imp * 3: 1
        Ogre: 4
    zone stock of Card = all
    zone field[Player] of Card holds 2 with damage: 0..9 = 0
"""


def holds(*declarations, condition, before="pass", players=2):
    """Whether the condition is true after the statements, which are separated by semicolons."""
    lines = [*before.split("; "), f"check it: {condition}", "tie"]
    found = verdicts(*declarations, "\n    ".join(["play:", *lines]), players=players)
    assert not [name for name in ("range", "shortage", "ambiguous") if found[name]["status"] != "proved"]
    return found["it"]["status"] == "proved"


def fault(*declarations, statements):
    found = verdicts(*declarations, "\n    ".join(["play:", *statements.split("; "), "tie"]))
    return next(
        (name, r["message"])
        for name, r in found.items()
        if r["status"] == "violated" and r["level"] == "error"
    )


def test_copies_of_one_card_are_told_apart_and_reset_when_they_leave():
    position = start(
        FIELD,
        """
        play:
            move [Imp, Imp] from stock to field[P2]
            P1 chooses u in field
            u.damage = 3
            P1 chooses v in field where v.damage == 3
            move v from field to field[P1] as w
            P1 chooses x in field where x.damage == 0 and x.owner == w.owner
            tie
        """,
    )
    assert position.options == ["Imp (P2, 1)", "Imp (P2, 2)"]
    assert after(position, "Imp (P2, 2)").options == ["Imp (P2, 2)"]
    assert after(position, "Imp (P2, 2)", "Imp (P2, 2)").options == ["Imp (P1, 1)"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "condition",
    [
        "a == Imp and a != b and a.card == b.card and Imp in field[P1] and Ogre not in field",
        "a not in field and a.power == 1 and a.owner == P1 and b in field[P1] and b not in field[P2]",
        "field == [Imp] and size(field[P1]) == 1 and field[P1] has b and stock has [Ogre, Imp]",
    ],
)
def test_what_can_be_read_of_a_copy(condition):
    moves = (
        "move Imp from stock to field[P1] as a; move Imp from stock to field[P1] as b; remove a from field"
    )
    assert holds(FIELD, before=moves, condition=condition)
    assert not holds(FIELD, before=moves, condition=f"not ({condition})")


@pytest.mark.parametrize(
    ("statements", "check", "message"),
    [
        (
            "move Imp from stock to field[P1] as u; move u from field to stock; u.damage = 1",
            "range",
            "`u` is Imp (P1, 1), which has left `field`",
        ),
        (
            "move Imp from stock to field[P1] as u; move u from field[P2] to stock",
            "shortage",
            "`field[P2]` lacks Imp (P1, 1)",
        ),
        ("move 3 Imp from stock to field[P1]", "range", "would hold 3 pieces, but has room for 2"),
        ("move 3 Ogre from stock to field[P1]", "shortage", "`stock` lacks"),
    ],
)
def test_faults_with_copies(statements, check, message):
    found = fault(FIELD, statements=statements)
    assert found[0] == check and message in found[1]


GOODS = """
    enum Good: wood, stone
    cards Work(cost[Good]: 0..7):
        Hut: [2, 1]
        Keep: [0, 5]
    zone store of Good holds 9
    zone stock of Work = all
    zone pile of Work ordered
    let sizes = [2, 3, 5]
    state n: 0..9 = 2
"""


@pytest.mark.parametrize(
    ("before", "condition"),
    [
        (
            "add 2 wood + 1 stone to store",
            "store == [wood, wood, stone] and store has 2 wood and not store has 3 wood",
        ),
        ("add n * [wood, stone] to store", "size(store) == 4 and store has stone"),
        ("pass", "sizes[n] == 3 and [7, 8, n][n + 1] == 2 and [x * n for x in sizes][3] == 10"),
        (
            "roll g in Good; draw from stock to pile as w",
            "w.cost[g] == [[2, 1], [0, 5]][1 if w == Hut else 2][1 if g == wood else 2]",
        ),
        (
            "move [Keep, Hut] from stock to pile",
            "top(pile) == Hut and top(pile, 1) == [Hut] and top(pile, 5)[2] == Keep",
        ),
        ("draw up to 3 from stock to pile", "size(pile) == 2"),
    ],
)
def test_short_forms(before, condition):
    assert holds(GOODS, before=before, condition=condition)


@pytest.mark.parametrize(
    ("statements", "check"),
    [
        ("let x = top(pile)", "shortage"),
        ("move all from stock to pile; shuffle pile; let x = top(pile)", "ambiguous"),
        ("n = sizes[n + 2]", "range"),
        ("n = [x for x in sizes where x > n][3]", "range"),
        ("add (n - 3) * wood to store", "range"),
    ],
)
def test_faults_of_the_short_forms(statements, check):
    assert fault(GOODS, statements=statements)[0] == check


def test_match_runs_one_branch():
    position = start(
        GOODS,
        """
        play:
            P1 chooses g in Good else "None"
            match g:
                wood:
                    n = 7
                stone, none:
                    n = 8
            tie
        """,
    )
    assert [after(position, pick).state["n"] for pick in ("wood", "stone", "None")] == [7, 8, 8]


SIDES = """
    state turned: bool = false
    team p = (p.seat + (1 if turned and p == P3 else 0)) mod 2
    state word[Player]: 0..9 seen by team = 1
    state brow[Player]: 0..9 seen by others = 2
    play:
        P1 chooses turning in bool
        turned = turning
        P1 chooses side in 0..1
        win side
"""


def test_a_team_wins_together_and_sees_its_own_as_it_now_stands():
    position = start(SIDES, players=3)

    def seen(position, name):
        return [position.view("P1").state[f"{name}[{seat}]"] for seat in ("P1", "P2", "P3")]

    assert (seen(position, "word"), seen(position, "brow")) == ([1, "?", 1], ["?", 2, 2])
    assert seen(after(position, True), "word") == [1, "?", "?"]
    assert [after(position, turning, 1).result for turning in (False, True)] == ["P1+P3", "P1"]


PEN = """
    cards Card: Imp * 2, Ogre
    zone pen[Player] of Card holds 3 = all with tapped: bool = false
    rule one:
        P1 chooses u in pen[P1] where not u.tapped
    rule pair:
        P1 chooses both in subsets(pen[P1], 2..2)
    play:
        one()
        pair()
        tie
"""


@pytest.mark.parametrize(
    ("rule", "picks", "failure"),
    [
        ("one", "picks Ogre", None),
        ("pair", 'picks [Ogre, "Imp (P1, 2)"]', None),
        ("pair", "picks [Imp, Imp]", None),
        ("one", "picks Imp", 'must pick "Imp (P1, 1)", "Imp (P1, 2)" or "Ogre (P1, 3)"'),
        ("pair", "picks [Imp, Ogre]", "Say which `[Imp, Ogre]`"),
        ("one", "cannot pick Ogre", "`Ogre` is an option"),
        ("pair", "cannot pick [Ogre, Imp]", "`[Ogre, Imp]` is an option"),
        ("one", 'cannot pick "Ogre (P1,3)"', 'Nothing is called "Ogre (P1,3)"'),
    ],
)
def test_in_an_example_a_card_stands_for_its_copies(cli, write, rule, picks, failure):
    example = f'example "It":\n    {rule}():\n        P1 {picks}\n    check size(pen[P1]) == 3'
    run = cli("check", write(PEN, example), "--examples")
    assert run.code == bool(failure) and (failure or "1 of 1") in run.words, run.words + run.err
