"""A theorem is tried for only one of the items that it cannot tell apart."""

from pathlib import Path

import pytest

from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import components, lower_theorem
from rulecheck.proofs.symmetry import unlike_items

CARDS = """
    cards Card(value: 1..2, red: bool):
        A: 1, true
        B: 1, false
        C: 2, true
        D: 1, true
    play:
        tie
"""


@pytest.mark.parametrize(
    ("test", "tried"),
    [
        ("any(sum(o.value for o in s) == c.value for s in subsets(Card - [c], 1..2))", "AC"),
        ("c.red and c.value == 1", "ABC"),
        ("c.value == 1 and c != D", "ACD"),
        ("size([A, B, B, D] - [c, c]) == c.value", "ABC"),
        ("first(o for o in Card where o.value == c.value) == c", "ABCD"),
        ("any(c in pair for pair in [[A, C], [B, D]] where C in pair)", "ABCD"),
    ],
)
def test_items_are_alike_only_if_nothing_tells_them_apart(test, tried, write):
    game = load_one(Path(write(CARDS, f"theorem it: any({test} for c in [A, B, C, D])")))
    theorem = lower_theorem(components(game, {"players": 2}, passes=()), game.claims["it"])
    loop = next(expr for expr in theorem.walk() if expr.op == "any")
    assert "".join("ABCD"[item] for item in unlike_items(loop)) == tried
