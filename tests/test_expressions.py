"""The value of every operator and built-in function, and the faults that each can raise."""

import pytest
from support import start

COMPONENTS = """
    enum Suit: clubs, hearts, spades
    enum Element(beats: Element[], rank: 0..3?):
        fire: [earth, air], 2
        earth: [], none
        air: [earth], 1
    enum Tile: grass, fire
    cards Card(points: 0..9, suit: Suit):
        Ace: 1, spades
        Guard * 3: 2, hearts
        "Wild Card": 5, hearts
    die Loaded: 1, 1, 6
    type Small = 1..3
    grid Cell: 4 by 3
    grid Peg: 2 by 2
    pattern Hook on Peg turned:
        "A ."
        "X X"
    pattern Domino on Cell turned:
        "X X"
    pattern Flag on Peg mirrored:
        "A B"
    pattern Post on Peg:
        "A"
        "B"
    define double(n: 0..7) = 2 * n
    define total(items: Card[]) = sum(c.points for c in items)
    define answer = 42
"""
VARIABLES = {
    "seven": ("-9..9", "7"),
    "two": ("-9..9", "2"),
    "zero": ("-9..9", "0"),
    "yes": ("bool", "true"),
    "no": ("bool", "false"),
    "last": ("Player", "P3"),
    "guard": ("Card", "Guard"),
    "middle": ("Cell", "Cell.b2"),
    "up": ("Direction", "north"),
    "nobody": ("Player?", "none if two == 2 else P1"),
    "no_number": ("-3..3?", "none if two == 2 else 1"),
    "minus_one": ("-3..3?", "-1 if two == 2 else none"),
}
# A constant is worked out by the compiler and state by the compiled game, so each formula is tried both ways.
WORLDS = {
    "constant": "".join(f"let {name} = {value}\n" for name, (_, value) in VARIABLES.items())
    + 'let deck = [Ace, Guard, Guard, Guard, "Wild Card"]',
    "state": "".join(
        f"state {name}: {type} = {value.split(' if ')[0]}\n" for name, (type, value) in VARIABLES.items()
    )
    + "zone deck of Card = all",
}

VALUES = {
    "seven + two": 9,
    "two - seven": -5,
    "seven * -two": -14,
    "1 + two * seven": 15,
    "(1 + two) * seven": 21,
    "seven - two - 1": 4,
    "seven * 1000000 * 1000000 + 1": 7_000_000_000_001,
    "[seven / two, -seven / two, zero / two]": [3, -4, 0],
    "[seven mod two, -seven mod 3, seven mod seven]": [1, 2, 0],
    "[abs(-seven), abs(two), min(seven, two), max(two, seven, zero)]": [7, 2, 2, 7],
    "[two < 2, two <= 2, two > 2, two >= 2, two == 2, two != 2]": [False, True, False, True, True, False],
    "[two < seven, two > seven, seven <= two, seven >= two]": [True, False, False, True],
    "[yes and no, yes and yes, no or yes, no or no, not no]": [False, True, True, False, True],
    "yes or yes and no": True,
    "not two == seven": True,
    "1 if no else 2 if yes else 3": 2,
    "no and seven / zero == 1": False,
    "yes or seven / zero == 1": True,
    "two if yes else seven / zero": 2,
    "any(seven / n == 3 for n in [two, zero])": True,
    "all(seven / n == 1 for n in [two, zero])": False,
    "[two in 1..3, seven in Small, Ace in deck, two not in [2]]": [True, False, True, False],
    "two..4": [2, 3, 4],
    "seven..two": [],
    "[seven, two] + [two]": [7, 2, 2],
    "[two, seven, two] - [2, 5]": [7, 2],
    "[seven, two] == [2, 7]": True,
    "[two, two, seven] == [2, 7, 7]": False,
    "[two, two] != [2]": True,
    "[[seven, two], []] == [[], [2, 7]]": True,
    "[n * 10 + m for n in 1..two for m in n..3 where m != 2]": [11, 13, 23],
    "[size(row) for row in [[seven, two], [], [zero]]]": [2, 0, 1],
    "[any(n > 0 for n in 1..zero), all(n < 0 for n in 1..zero)]": [False, True],
    "count(c for c in deck where c.suit == hearts)": 4,
    "[sum(c.points for c in deck), sum(n for n in 1..zero)]": [12, 0],
    "[min(c.points for c in deck), max(c.points for c in deck)]": [1, 5],
    "the(c for c in deck where c.points > two)": "Wild Card",
    "first(n for n in [zero, seven, two] where n > 1)": 7,
    "first(c for c in deck where c.suit == hearts)": "Guard",
    "best(p for p in Player by p.seat mod two)": ["P1", "P3"],
    "best(p for p in Player by p.seat mod two, p.seat)": ["P3"],
    "best(p for p in Player by -p.seat, p.seat * seven)": ["P1"],
    "deck": ["Ace", "Guard", "Guard", "Guard", "Wild Card"],
    'deck - [guard, "Wild Card"]': ["Ace", "Guard", "Guard"],
    "Card": ["Ace", "Guard", "Wild Card"],
    "[guard.copies, Ace.copies, size(deck), size(Card)]": [3, 1, 5, 3],
    "Loaded": [1, 1, 6],
    "Suit": ["clubs", "hearts", "spades"],
    "Direction": ["north", "east", "south", "west"],
    "Peg": ["a1", "b1", "a2", "b2"],
    "[e.beats for e in Element]": [["earth", "air"], [], ["earth"]],
    "[e.rank for e in Element]": [2, None, 1],
    "[t == fire for t in Tile]": [False, True],
    "Element.fire.rank": 2,
    "[double(seven), total(deck), answer, players, last.seat]": [14, 12, 42, 3, 3],
    "[next(last), previous(last), previous(P1)]": ["P1", "P2", "P3"],
    "[seats(last), others(last)]": [["P3", "P1", "P2"], ["P1", "P2"]],
    "[nobody == none, nobody == last, nobody != none]": [True, False, False],
    "[no_number == none, minus_one == none, minus_one == no_number]": [True, False, False],
    "minus_one + 1": 0,
    "subsets([Ace, guard, guard, guard], two..two) == [[Ace, Guard], [Guard, Guard]]": True,
    "[size(subsets(deck, zero..seven)), size(subsets(deck, seven..9))]": [16, 0],
    "subsets(deck, zero..zero)": [[]],
    "most_groups(deck, [[Ace, Guard], [Guard, Guard]])": 2,
    "most_groups([1, two, 3, 4], [[2, 3], [1, 2], [3, 4]])": 2,
    "most_groups([seven], [[7, 7]])": 0,
    "[Cell(two, 3), Cell(4, 1)]": ["b3", "d1"],
    "[Cell.d2.column, middle.row]": [4, 2],
    "[step(middle, way) for way in Direction]": ["b3", "c2", "b1", "a2"],
    "step(step(middle, up), up)": None,
    "[ray(middle, way) for way in Direction]": [["b3"], ["c2", "d2"], ["b1"], ["a2"]],
    "[left(up), right(up), opposite(up), right(west)]": ["west", "east", "south", "north"],
    "[size(lines(Cell, n)) for n in two..5]": [29, 14, 3, 0],
    "lines(Peg, two) == subsets(Peg, 2..2)": True,
    "[size(Hook), size(Domino), size(Flag), size(Post)]": [4, 17, 4, 2],
    "[the(h.A for h in Hook where h.facing == way) for way in Direction]": ["a2", "b2", "b1", "a1"],
    "the(h.X for h in Hook where h.facing == up)": ["a1", "b1"],
    "the(h.cells for h in Hook where h.facing == right(up))": ["a1", "a2", "b2"],
    "[[p.A, p.B] for p in Post]": [["a2", "a1"], ["b2", "b1"]],
    "[size(winners) == 0, ended, lost]": [True, False, False],
}

FAULTS = {
    "seven / zero": "range",
    "seven / -two": "range",
    "seven mod zero": "range",
    "seven mod -two": "range",
    "no_number + 1": "range",
    "next(nobody)": "range",
    "nobody.seat": "range",
    "earth.rank + zero": "range",
    "double(seven + 1)": "range",
    "Cell(seven, 1)": "range",
    "Cell(1, zero)": "range",
    "step(step(step(middle, up), up), up)": "range",
    "min(n for n in 1..zero)": "range",
    "max(n for n in 1..zero)": "range",
    "first(n for n in 1..two where n > 2)": "range",
    "subsets(deck, -two..two)": "range",
    "lines(Cell, zero)": "range",
    "yes and seven / zero == 1": "range",
    "any(seven / n == 3 for n in [zero, two])": "range",
    "the(c for c in deck where c.points > seven)": "ambiguous",
    "the(c for c in deck where c == guard)": "ambiguous",
    "the(p for p in others(last))": "ambiguous",
}


def offered(formula, world):
    play = f"play:\n    P1 chooses value in [{formula}]\n    tie"
    return start(COMPONENTS, WORLDS[world], play, players=3)


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("formula", VALUES)
def test_value(formula, world):
    # By `repr`, since True == 1.
    assert repr(offered(formula, world).options) == repr([VALUES[formula]])


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("formula", FAULTS)
def test_fault(formula, world):
    assert offered(formula, world).result == f"!{FAULTS[formula]}"
