"""Assignment, control, rules, choices, rolls and endings."""

import textwrap

import pytest
from support import after, start


def begin(body, declarations="", players=2):
    """A game whose `play` is the body and then a tie. It has a number `n` to write on."""
    lines = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return start("state n: -9..99999 = 0", declarations, f"play:\n{lines}\n    tie", players=players)


RULES = """
    rule note(digit: 0..9):
        n = n * 10 + digit
    rule note_unless(skip: bool):
        if skip:
            return
        note(7)
    rule root(square: 0..99) -> 0..9?:
        for k in 0..9 where k * k == square:
            return k
        return none
    rule remember(old: 0..9):
        n = 5
        note(old)
    rule tally -> 0..9:
        state marks[Player]: 0..9 = 1
        marks[P2] += 2
        return sum(marks[p] for p in Player)
"""
OUTCOMES = {
    "assignment": ("n = 5\nn += 4\nn -= 11", -2),
    "a let keeps its value": ("n = 3\nlet old = n\nn = 8\nnote(old)", 83),
    "an argument keeps its value": ("n = 3\nremember(n)", 53),
    "local state": ("state k: 0..9 = 2\nk += 3\nn = k", 5),
    "local state starts afresh": ("repeat 2 times:\n    state k: 0..9 = 1\n    k += 1\n    note(k)", 22),
    "a local table starts afresh": ("let a = tally()\nlet b = tally()\nnote(a)\nnote(b)", 44),
    "only the first true branch runs": (
        "for k in 1..4:\n    if k == 1:\n        note(5)\n    elif k <= 2:\n        note(6)\n"
        "    elif k <= 3:\n        note(7)\n    else:\n        pass",
        567,
    ),
    "while": ("while n < 100:\n    note(2)", 222),
    "while tests first": ("while n > 0:\n    n = 5", 0),
    "repeat until break": ("repeat:\n    note(1)\n    if n > 10:\n        break", 11),
    "the number of repeats is read once": ("n = 3\nrepeat n times:\n    n += 1", 6),
    "no repeats": ("repeat n times:\n    n = 9", 0),
    "a long step is no fault": ("while n < 99999:\n    n += 1", 99999),
    "a list is walked as written": ("for k in [3, 1, 3, 2]:\n    note(k)", 3132),
    "the items are read once": ("n = 2\nfor k in 1..n:\n    note(k)", 212),
    "where is tested as each item comes up": ("for k in 1..9 where n < 100:\n    note(k)", 123),
    "break leaves the inner loop": (
        "for a in 1..2:\n    for b in 5..9:\n        note(b)\n        break\n    note(a)",
        5152,
    ),
    "return leaves the rule": ("note_unless(true)\nnote(1)\nnote_unless(false)", 17),
    "return from a loop": ("n = root(49)", 7),
    "a result of none": ("let found = root(50)\nn = 1 if found == none else 2", 1),
    "adding a result": ("n = 10\nn += tally()", 14),
    "a line continues inside brackets": ("n = (1 +  # one\n  2)", 3),
    "a later keyword is a name": ("let score = 4\nlet add = 2\nlet size = score + add\nn = size", 6),
}
FAULTS = {
    "n = 100000": "range",
    "n -= 10": "range",
    "state k: 1..3 = n": "range",
    "note(n - 1)": "range",
    "repeat n - 1 times:\n    pass": "range",
    "n = root(50)": "range",
    "state t[1..3]: bool = false\nt[n] = true": "range",
    "state who: Player? = none\nwho chooses k in 1..2": "range",
    "state who: Player? = none\nwin who": "range",
    "P1 chooses k in 0..2 where 4 / k > n": "range",
    'P1 chooses:\n    "Fine":\n        pass\n    "Bad" when 1 / n == 1:\n        pass': "range",
    "P1 chooses k in 1..3 where k < n": "stuck",
    'P1 chooses:\n    "Shut" when n > 0:\n        pass': "stuck",
    'P1 chooses k in 1..n else "Stop" when n > 0': "stuck",
    "roll k in 1..n": "shortage",
    "roll k in 1..6 where k < n": "shortage",
    "win [p for p in Player where n > 0]": "no_result",
    "return": "no_result",
    "repeat:\n    pass": "runaway",
    "while n < 5:\n    n = (n + 1) mod 5": "runaway",
}


@pytest.mark.parametrize(("body", "n"), OUTCOMES.values(), ids=OUTCOMES)
def test_outcome(body, n):
    end = begin(body, RULES)
    assert (end.result, end.state["n"]) == ("tie", n)


@pytest.mark.parametrize(("body", "fault"), FAULTS.items())
def test_a_fault_stops_play(body, fault):
    end = begin(body, RULES)
    assert (end.result, end.violated, end.options, end.mover) == (f"!{fault}", [fault], [], None)


@pytest.mark.parametrize(
    ("ending", "result"),
    [
        ("win P2", "P2"),
        ("win [P3, P1, P3]", "P1+P3"),
        ("win Player", "P1+P2+P3"),
        ("tie", "tie"),
        ("lose", "lose"),
    ],
)
def test_an_ending_stops_every_rule(ending, result):
    end = begin("finish()\nn = 1", f"rule finish:\n    {ending}", players=3)
    assert (end.result, end.state["n"]) == (result, 0)


def test_a_table_has_an_entry_for_each_index():
    end = begin("t[P2, 3] = 4\nt[P1, 2] += 1", "state t[Player, 2..3]: 0..9 = 1")
    assert end.state == {"n": 0, "t[P1, 2]": 2, "t[P1, 3]": 1, "t[P2, 2]": 1, "t[P2, 3]": 4}


def test_a_picture_is_drawn_from_the_top_row_down():
    board = 'grid Cell: 2 by 2\nstate at[Cell]: Player? = picture("P1 .", "P2 P2")'
    first = begin(
        """
        P1 chooses same in [at == picture("P1 .", "P2 P2"), at == picture("P2 P2", "P1 .")]
        at = picture("P1")
        """,
        board,
    )
    assert first.state == {"n": 0, "at[a1]": "P2", "at[b1]": "P2", "at[a2]": "P1", "at[b2]": None}
    assert first.options == [True, False]
    assert first.apply(True).state == {"n": 0, "at[a1]": "P1", "at[b1]": None, "at[a2]": None, "at[b2]": None}


def test_a_player_picks_among_distinct_values():
    first = begin("P2 chooses k in [3, 1, 3, 8] where k < 5\nn = k")
    assert (first.mover, first.options, first.weights) == ("P2", [3, 1], [1, 1])
    assert first.apply(3).state["n"] == 3


def test_lists_in_a_different_order_are_one_option():
    assert len(begin("P1 chooses pair in [[1, 2], [2, 1], [2, 2]]").options) == 2


def test_a_single_option_still_pauses():
    first = begin("P1 chooses k in [4]")
    assert (first.options, first.result, first.apply(4).result) == ([4], None, "tie")


def test_a_menu_offers_its_open_branches():
    first = begin("""
        repeat 2 times:
            P1 chooses:
                "Earn":
                    n += 3
                "Spend" when n > 0:
                    n -= 1
    """)
    assert first.options == ["Earn"]
    assert first.apply("Earn").options == ["Earn", "Spend"]
    assert after(first, "Earn", "Spend").state["n"] == 2


def test_declining_gives_none():
    first = begin('P1 chooses k in 0..1 else "Stop"\nn = 9 if k == none else k')
    assert first.options == [0, 1, "Stop"]
    assert [first.apply(option).state["n"] for option in first.options] == [0, 1, 9]


def test_declining_runs_its_block_when_it_is_open():
    first = begin("""
        repeat:
            P1 chooses k in 1..2 else "Stop" when n > 0:
                break
            n += k
    """)
    assert first.options == [1, 2]
    end = after(first, 2, 1, "Stop")
    assert (end.result, end.state["n"]) == ("tie", 3)


def test_repeated_faces_add_weight():
    first = begin("roll face in D where face < 6\nn = face", "die D: 1, 2, 2, 2, 6")
    assert (first.mover, first.options, first.weights) == ("chance", [1, 2], [1, 3])
    assert first.apply(2).state["n"] == 2


def test_locals_outlive_a_pause_in_another_rule():
    ask = "rule ask(p: Player) -> 1..3:\n    p chooses k in 1..3\n    return k"
    first = begin(
        "for p in seats(P2):\n    let a = ask(p)\n    let b = ask(p)\n    n = n * 100 + a * 10 + b", ask
    )
    assert [first.mover, after(first, 1, 2).mover] == ["P2", "P1"]
    assert after(first, 1, 2, 3, 1).state["n"] == 1231


def test_a_broken_check_is_recorded_and_play_goes_on():
    first = begin("P1 chooses k in 1..2\ncheck is_one: k == 1\nn = k")
    assert first.apply(1).violated == []
    assert (first.apply(2).violated, first.apply(2).result) == (["is_one"], "tie")


def test_settings_are_constants():
    game = """
        enum Pace: slow, fast
        option pace: Pace = slow
        option bonus: 1..5 = 2
        option doubled: bool = false
        ruling ties "Who takes a tie?":
            nobody: "Nobody."
            dealer as written: "The dealer."
        let pot = (bonus + players) * (2 if doubled else 1)
        play:
            P1 chooses all_four in [[pot, 1 if pace == fast else 0, 1 if ties == dealer else 0]]
            tie
    """
    assert start(game, players="2..4").options == [[4, 0, 0]]
    settings = {"players": 4, "pace": "fast", "bonus": 5, "doubled": True, "ties": "dealer"}
    assert start(game, players="2..4", settings=settings).options == [[18, 1, 1]]
