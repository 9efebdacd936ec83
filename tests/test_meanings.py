"""Piles, dice, scores and long ranges mean what the manual says. Each figure is worked out by hand."""

from collections import Counter
from fractions import Fraction

import pytest
from support import after, start, verdicts

PILES = """
    cards Card: A, B, C, D, E
    zone deck of Card ordered hidden = [A, B]
    zone discard of Card ordered = [C, D]
    zone aside of Card ordered = [E]
    zone table of Card
    rule stack(top: zone of Card, bottom: zone of Card):
        move all from top to bottom
"""
BOTH = "shuffle deck; shuffle discard"


def play(lines):
    return "play:\n" + "".join(f"    {line}\n" for line in f"{lines}; tie".split("; "))


def orders(position, drawn="", odds=Fraction(1)):
    if position.mover is None:
        return Counter({drawn: odds})
    ways = zip(position.options, position.weights, strict=True)
    total = sum(position.weights)
    return sum((orders(position.apply(card), drawn + card, odds * n / total) for card, n in ways), Counter())


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (f"{BOTH}; move all from discard to deck", "CDAB CDBA DCAB DCBA"),
        (f"{BOTH}; move all from discard under deck", "ABCD ABDC BACD BADC"),
        (f"{BOTH}; stack(discard, deck)", "CDAB CDBA DCAB DCBA"),
        (f"{BOTH}; move E from aside to deck; move all from discard to deck", "CDEAB CDEBA DCEAB DCEBA"),
        (
            f"{BOTH}; move all from discard to aside; move all from aside under deck",
            "ABCDE ABDCE BACDE BADCE",
        ),
        (f"{BOTH}; move all from discard to deck; move [C, A] from deck to aside", "DB"),
        (f"{BOTH}; move all from discard to deck; move C from deck under deck", "DABC DBAC"),
        ("shuffle discard; move all from discard to deck", "CDAB DCAB"),
        ("move all from discard to deck", "DCAB"),
    ],
)
def test_a_shuffled_batch_stays_together(lines, wanted):
    found = orders(start(PILES, play(f"{lines}; draw size(deck) from deck to table")))
    assert found == dict.fromkeys(wanted.split(), Fraction(1, len(wanted.split())))


def test_a_view_has_the_known_places_of_the_piles_that_it_sees():
    lines = "shuffle discard; move all from discard to aside; move A from deck to aside; P1 chooses k in 1..2"
    assert start(PILES, play(lines)).view("P2").piles == {"discard": [], "aside": ["A", "?", "?", "E"]}


DICE = """
    die Even: 2, 4, 4, 6
    enum Face: hit, miss, block
    die Attack: hit, block
    zone bag of Even holds 9 = all
    zone blows of Attack holds 9 = all
    zone tray[Even] of Face holds 1 = [miss]
    state last: Even? = none
    rule note(face: Attack) -> Even:
        return 2 if face == hit else 5
"""


def test_a_die_as_a_type_has_only_its_faces():
    state = start(DICE, play("P1 chooses k in 1..2")).state
    assert (state["bag"], state["blows"]) == ([2, 4, 6], ["hit", "block"])
    assert [name for name in state if name.startswith("tray")] == ["tray[2]", "tray[4]", "tray[6]"]


@pytest.mark.parametrize(
    ("line", "face", "gap"),
    [
        ("add {} to bag", "4", "3"),
        ("add {} to blows", "block", "miss"),
        ("last = {}", "6", "5"),
        ("last = 2; last += {}", "2", "1"),
        ("remove miss from tray[{}]", "6", "3"),
        ("let x = note({})", "hit", "miss"),
        ("let x = note({})", "hit", "block"),
    ],
)
def test_what_lies_between_the_faces_is_a_fault(line, face, gap):
    assert [start(DICE, play(line.format(value))).result for value in (face, gap)] == ["tie", "!range"]


def test_a_zone_cannot_start_with_what_is_no_face(cli, write):
    run = cli("check", write("die Even: 2, 4", "zone bag of Even holds 2 = [3]", play("pass")))
    assert (run.code, "3 is not a face of `Even`" in run.out + run.err) == (2, True)


@pytest.mark.parametrize(
    ("score", "fault"),
    [
        ("6 / coins[p]", "range"),
        ("max(k for k in 1..coins[p])", "range"),
        ("the(k for k in 0..1 where k >= coins[p])", "ambiguous"),
        ("bonus if coins[p] == 0 else 1", "range"),
    ],
)
def test_a_score_that_faults_is_a_fault(score, fault):
    game = "state coins[Player]: 0..1 = 1", "state bonus: 0..3? = none", f"score p = {score}"
    game += (play("P2 chooses k in 0..1; coins[P2] = k"),)
    assert [after(start(*game), k).result for k in (0, 1)] == [f"!{fault}", "tie"]
    assert verdicts(*game)[fault]["status"] == "violated"


def test_bool_is_a_collection():
    position = start("state n: 0..2 = size(bool)", play("P1 chooses x in bool; roll y in bool where y != x"))
    assert (position.options, position.state["n"], position.apply(True).options) == (
        [False, True],
        2,
        [False],
    )


NOWHERE = (
    'grid C: 2 by 2\npattern A on C:\n    "X X X"\nzone z of A ordered holds 2 = all\nstate t[A]: 0..1 = 0'
)


def test_a_pattern_that_fits_nowhere_is_an_empty_type(cli, write):
    for target in ("python", "smt2", "wasm", "machine"):
        assert cli("compile", write(NOWHERE, play("draw from z to z")), "--to", target, "--json").code == 0
    assert start(NOWHERE, play("for f in A:;     t[f] = 1; shuffle z")).state == {"z": []}
    assert verdicts(NOWHERE, play("draw from z to z"))["shortage"]["status"] == "violated"


LONG = "state n: 0..1000000000 = {}\nstate m: 0..1000000000 = 0"


@pytest.mark.parametrize(
    "lines",
    [
        "m = count(i for i in 1..n where i mod 2 == 0)",
        "m = max(i for i in 1..n)",
        "let numbers = 1..n; m = size(numbers)",
        "for i in 1..n:;     m = i",
        "repeat n times:;     m = 1 - m",
    ],
)
def test_a_range_from_the_state_is_refused_only_if_it_is_too_long(lines, cli, write):
    assert start(LONG.format(100), play(lines)).result == "tie"
    game = write(LONG.format(10**9), play(lines))
    for command in ("check", "explore", "simulate"):
        run = cli(command, game)
        assert (run.code, "game.rules:6" in run.out + run.err) == (2, True), command


def test_a_long_range_that_need_not_be_walked_is_not_refused():
    lines = "m = size(1..n) if 7 in 1..n and any(i > m + 2 for i in 1..n) else 0"
    assert start(LONG.format(10**9), play(f"{lines}; for i in 1..n:;     break")).state["m"] == 10**9
