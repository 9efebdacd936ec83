"""A pick that is made without listing the options is as even as one from the list."""

from fractions import Fraction
from math import sqrt

import pytest

from rulecheck.wasm.bits import Bits, BitWriter, known

TABLE = """
    cards Card(value: 1..6):
        A * 3: 1
        B * 2: 2
        C: 3
        D: 4
        E: 5
        F: 6
        G: 1
        H: 2
        I: 3
    zone hand of Card = all
    grid Cell: 9 by 9 with diagonals
    state board[Cell]: Player? = none
    rule put(c: Cell):
        board[c] = P1
    define total(some: Card[]) = sum(c.value for c in some)
    define chain(c: Cell) = reach(b for a in [c] for b in neighbours(a) where board[b] == board[c])
"""
SET_UP = "for c in Cell where (c.row * c.row + c.column) mod 5 == 0:;     board[c] = P1"
PLAYS = 20_000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choice", "outcome"),
    [
        ("some in subsets(hand, 0..3)", "A in some"),
        ("some in subsets(hand, 2..4) where size(some) != 3 and B in some", "total(some) > 7"),
        ("some in subsets(hand, 5..5) where all(c.value < 3 for c in some)", "G in some"),
        ('some in subsets(hand, 11..12) else "None"', "size(some) == 0"),
        ("a in Cell where board[a] == P1, b in neighbours(a) where board[b] == none", "b.row > a.row"),
        ("c in Cell where board[c] == none and after(put(c), size(chain(c)) > 2)", "c.row < 4"),
        (
            "c in [b for a in Cell where a.row < 4 for b in neighbours(a) where size(chain(b)) < 9]",
            "c.row == 1",
        ),
        ("pair in [[a, b] for a in 1..4 for b in 1..a + 1]", "4 in pair"),
    ],
)
def test_random_play_has_the_exact_odds(choice, outcome, cli, write):
    lines = f"{SET_UP}; P1 chooses {choice}; win P1 if {outcome} else P2".split("; ")
    game = write(TABLE, "play:\n" + "".join(f"    {line}\n" for line in lines))
    due = float(Fraction(cli("explore", game, "--json").json["odds"]["P1"]))
    won = cli("simulate", game, "--plays", str(PLAYS), "--skill", "0", "--jobs", "1", "--json").json[
        "results"
    ]["P1"]
    assert 0 < due < 1
    assert abs(won / PLAYS - due) < 4 * sqrt(due * (1 - due) / PLAYS)


def test_a_guarded_first_is_read_only_where_there_is_one(cli, write):
    ahead = "first(x for x in ray(c, north) + ray(c, east) where x.row == 9 and x.column > 3)"
    some = "size([x for x in ray(c, north) + ray(c, east) where x.row == 9 and x.column > 3]) > 0"
    near = "size(ray(c, west)) > 0 and first(x for x in ray(c, west)).column * c.row > 9"
    game = write(
        TABLE,
        f"play:\n    P1 chooses c in Cell where {some} and board[{ahead}] == none and {near}\n    tie",
    )
    assert cli("explore", game, "--json").json["plays"] == 45


def test_a_set_that_turns_out_constant_has_exact_bounds():
    writer = BitWriter(function=None)
    mixed = Bits((0b01, "(local.get $v0)"), 0b01 | 1 << 64)
    left = writer.without(known(0b11), mixed)
    assert (left.is_const, left.bound) == (True, 0b10)
