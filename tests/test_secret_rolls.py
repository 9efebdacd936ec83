"""A roll that the next line puts away is seen only by those who see where it goes."""

import pytest
from support import _on_disk, after, rules, start, verdicts

from rulecheck.meaning.load import load_game
from rulecheck.publish.english import tell_statement

TABLE = """
    zone cup[Player] of 1..2 holds 2 seen by owner
    zone tray of 1..2 holds 2
    state slip[Player]: 0..4 seen by owner = 0
    state safe: 0..2 hidden = 0
    rule shake(place: zone of 1..2):
        roll inner in 1..2
        add inner to place
"""


def game(*lines):
    return TABLE, "play:\n" + "".join(f"    {line}\n" for line in [*lines, "P1 chooses go in [0]", "tie"])


def who_can_tell(lines, *more):
    one, other = (after(start(*game(*lines)), face, *(face for _ in more)) for face in (1, 2))
    return [seat for seat in ("P1", "P2") if one.view(seat) != other.view(seat)]


ROLL = "roll face in 1..2"


@pytest.mark.parametrize(
    ("lines", "seats"),
    [
        ([ROLL, "add face to cup[P2]"], ["P2"]),
        ([ROLL, "slip[P1] = face"], ["P1"]),
        ([ROLL, "safe = face"], []),
        (["shake(cup[P1])"], ["P1"]),
        (["state mine: 0..2 hidden = 0", ROLL, "mine = face"], []),
        (["shake(tray)"], ["P1", "P2"]),
        (["state pot: 0..2 = safe", ROLL, "pot = face"], ["P1", "P2"]),
        ([ROLL, "safe = face", "reveal face"], ["P1", "P2"]),
        ([ROLL, "pass", "safe = face"], ["P1", "P2"]),
        ([ROLL, "safe += face"], ["P1", "P2"]),
        ([ROLL, "safe = 3 - face"], ["P1", "P2"]),
        ([ROLL, "slip[P1 if face > 0 else P2] = face"], ["P1"]),
    ],
)
def test_who_sees_it(lines, seats):
    assert who_can_tell(lines) == seats


def test_it_stays_secret_when_it_is_offered_later():
    assert who_can_tell([ROLL, "add face to cup[P1]", "P1 chooses again in [face]"], "again") == ["P1"]


def test_options_that_depend_on_it_are_a_leak():
    found = verdicts(*game(ROLL, "add face to cup[P1]", "P2 chooses n in 0..face"))
    assert found["leak"]["status"] != "proved" and found["leak"]["trace"]


@pytest.mark.parametrize(("home", "is_secret"), [("cup[P1]", True), ("tray", False)])
def test_the_rulebook_says_so(home, is_secret):
    with _on_disk(rules(*game(ROLL, f"add face to {home}"))) as path:
        loaded = load_game(path)
    assert ("secretly" in str(tell_statement(loaded, loaded.play.body.statements[0])).lower()) == is_secret
