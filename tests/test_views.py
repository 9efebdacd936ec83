"""What each player can see."""

import pytest
from support import after, start

TABLE = """
    cards Card: Ace, Queen, King
    zone deck of Card hidden = all
    zone hand[Player] of Card seen by owner
    zone table of Card
    state code: 0..9 hidden = 4
    state plan[Player]: 0..9 seen by owner = 1
    state bid[Player]: 0..9 = 0
"""
WAIT = 'P3 chooses:;     "Go":;         pass'


def begin(lines):
    body = "".join(f"    {line}\n" for line in f"{lines}; {WAIT}".split("; "))
    return start(TABLE, f"play:\n{body}    tie", players=3)


def seen(position, name):
    return [position.view(player).state[name] for player in ("P1", "P2", "P3")]


def stories(position):
    return [" / ".join(position.view(player).story) for player in ("P1", "P2", "P3")]


def who_can_tell(one, other):
    return [player for player in ("P1", "P2", "P3") if one.view(player) != other.view(player)]


def test_a_view_shows_public_things_ones_own_things_and_the_size_of_the_rest():
    position = after(begin("draw from deck to hand[P1]; draw from deck to hand[P2]"), "Ace", "King")
    assert position.view("P2").state == {
        "deck": ["?"],
        "hand[P1]": ["?"],
        "hand[P2]": ["King"],
        "hand[P3]": [],
        "table": [],
        "code": "?",
        "plan[P1]": "?",
        "plan[P2]": 1,
        "plan[P3]": "?",
        "bid[P1]": 0,
        "bid[P2]": 0,
        "bid[P3]": 0,
    }
    assert position.state["deck"] == ["Queen"]


def test_only_the_mover_is_shown_the_options():
    position = begin("draw from deck to hand[P1]; P1 chooses card in hand[P1]").apply("Ace")
    assert [position.view(player).options for player in ("P1", "P2")] == [["Ace"], []]


@pytest.mark.parametrize(
    ("lines", "one", "other", "players"),
    [
        ("draw from deck to hand[P2]", ["Ace"], ["King"], ["P2"]),
        ("draw from deck to table", ["Ace"], ["King"], ["P1", "P2", "P3"]),
        ("draw from deck to deck", ["Ace"], ["King"], []),
        ("move all from deck to hand[P1]; draw from hand[P1] to hand[P3]", ["Ace"], ["King"], ["P1", "P3"]),
        ("move all from deck to hand[P1]; P1 chooses card in hand[P1]", ["Ace"], ["King"], ["P1"]),
        ("roll face in 1..6", [1], [2], ["P1", "P2", "P3"]),
        ("P2 chooses k in 1..6", [1], [2], ["P1", "P2", "P3"]),
        ("P2 secretly chooses k in 1..6; plan[P2] = k", [1], [2], ["P2"]),
        ('P2 secretly chooses:;     "A":;         pass;     "B":;         pass', ["A"], ["B"], ["P2"]),
        ('P2 secretly chooses k in 1..6 else "Pass"', [1], ["Pass"], ["P2"]),
        ("P2 secretly chooses k in 1..6; reveal k to P3", [1], [2], ["P2", "P3"]),
        ("P2 secretly chooses k in 1..6; reveal k > 3", [1], [2], ["P2"]),
        ("P2 secretly chooses k in 1..6; reveal k > 3", [1], [5], ["P1", "P2", "P3"]),
    ],
)
def test_who_can_tell_two_plays_apart(lines, one, other, players):
    first = begin(lines)
    assert who_can_tell(after(first, *one), after(first, *other)) == players


PASSING = """
    define mine(p: Player) = [c for c in hand[p] where c != Queen]
    define can_play(p: Player, c: Card) = c != Queen and c in hand[p]
    define lacks(p: Player, c: Card) = c not in hand[p]
    rule ask(p: Player, among: Card[]) -> Card:
        p chooses c in among
        return c
    rule best_of(held: zone of Card) -> Card:
        return first(c for c in held where c == King)
"""


@pytest.mark.parametrize(
    ("lines", "players"),
    [
        ("let held = hand[P1]; P1 chooses c in held", ["P1"]),
        ("let c = ask(P1, hand[P1])", ["P1"]),
        ("let c = ask(P2, mine(P1))", ["P1", "P2"]),
        ("P1 chooses c in mine(P1) + table", ["P1"]),
        ("P1 chooses c in Card where c != Queen and c in hand[P1]", ["P1"]),
        ("P1 chooses c in Card where can_play(P1, c)", ["P1"]),
        ("P1 chooses c in Card where not lacks(P1, c)", ["P1"]),
        ("P1 chooses c in Card where lacks(P2, c)", ["P1", "P2", "P3"]),
        ("P1 chooses c in Card where c in hand[P1] or c in table", ["P1"]),
        ("P1 chooses c in Card where any(x == c for x in hand[P1])", ["P1"]),
        ("P1 chooses c in Card where count(x for x in hand[P1] where x == c) > 0", ["P1"]),
        ("P1 chooses k in subsets(Card, 1..1) where all(x in hand[P1] for x in k)", ["P1"]),
        ("P1 chooses c in [Ace, best_of(hand[P1])]", ["P1"]),
        ("let top = best_of(hand[P1]); P1 chooses c in [Ace, top]", ["P1"]),
        ("state kept: Card = Ace; kept = best_of(hand[P1]); P1 chooses c in [Ace, kept]", ["P1"]),
        (
            "state kept: Card = best_of(hand[P1]); kept = King; P1 chooses c in [Ace, kept]",
            ["P1", "P2", "P3"],
        ),
        ("state q: Player = P1; let held = hand[q]; q = P3; P2 chooses c in held", ["P1", "P2"]),
        ("for held in subsets(hand[P1], 3..3):;     P1 chooses c in held", ["P1"]),
        ("P2 chooses c in [c for q in Player for c in hand[q]]", ["P2"]),
        ("P1 chooses c in Card - hand[P2]", ["P1", "P2", "P3"]),
    ],
)
def test_a_pick_is_as_hidden_as_its_options_however_they_reach_it(lines, players):
    body = "".join(f"    {line}\n" for line in f"move all from deck to hand[P1]; {lines}; {WAIT}".split("; "))
    first = start(TABLE, PASSING, f"play:\n{body}    tie", players=3)
    picks = ("Ace", "King") if "Ace" in first.options else (["Ace"], ["King"])
    assert who_can_tell(*map(first.apply, picks)) == players


@pytest.mark.parametrize(
    ("one_way", "other_way"),
    [
        ("roll a in 1..2", "roll b in 1..2"),
        ("P1 chooses a in 1..2", "P1 chooses b in 1..3"),
        ("P2 chooses a in [1, 2]", "P2 chooses a in [2, 1]"),
        ("P1 secretly chooses a in 1..2", "P1 secretly chooses b in [1, 7]"),
    ],
)
def test_a_view_does_not_say_which_line_ran(one_way, other_way):
    first = begin(f"P1 secretly chooses k in 1..2; if k == 1:;     {one_way}; else:;     {other_way}")
    assert who_can_tell(first.apply(1), first.apply(2)) == ["P1"]
    assert who_can_tell(after(first, 1, 1), after(first, 2, 1)) == ["P1"]


def test_a_piece_that_is_seen_to_pass_is_in_the_story():
    lines = "draw from deck to hand[P1]; move all from hand to table; move all from table to hand[P2]"
    assert begin(lines).apply("Ace").view("P3").story[1:] == [
        "moved from hand to table: Ace",
        "moved from table to hand[P2]: Ace",
    ]


def test_any_write_ends_a_reveal():
    assert seen(begin("reveal code; code = 4"), "code") == ["?"] * 3
    lines = "move Ace from deck to hand[P1]; reveal hand[P1]; move Ace from hand[P1] to hand[P1]"
    assert seen(begin(lines), "hand[P1]") == [["Ace"], ["?"], ["?"]]


def test_the_story_names_a_card_only_to_those_who_saw_it():
    position = begin("draw from deck to hand[P1]").apply("Queen")
    assert ["Queen" in story for story in stories(position)] == [True, False, False]
    assert ["(hidden)" in story for story in stories(position)] == [False, True, True]


def test_a_reveal_lasts_until_the_value_changes():
    first = begin(f"reveal code; {WAIT}; {WAIT}; code = 5; {WAIT}; code = 4")
    assert [after(first, *["Go"] * steps).view("P1").state["code"] for steps in range(4)] == [4, 4, "?", "?"]


@pytest.mark.parametrize(
    ("local", "shown", "told"),
    [("x", "x", "x = 2"), ("x[Player]", "x[P2]", "x[P2] = 2"), ("x[Player]", "x", "x = [2, 2, 2]")],
)
def test_a_local_that_is_only_revealed_keeps_its_value_over_a_pause(local, shown, told):
    position = begin(f"state {local}: 0..3 = 2; {WAIT}; reveal {shown}").apply("Go")
    assert position.view("P2").story[-1] == f"revealed: {told}"


def test_a_revealed_hand_is_hidden_again_when_it_changes():
    position = begin("draw from deck to hand[P1]; reveal hand[P1]; draw from deck to hand[P1]").apply("Ace")
    assert seen(position, "hand[P1]") == [["Ace"], ["Ace"], ["Ace"]]
    assert position.view("P2").story[-1] == "revealed: hand[P1] = [Ace]"
    assert seen(position.apply("King"), "hand[P1]") == [["Ace", "King"], ["?", "?"], ["?", "?"]]


@pytest.mark.parametrize(
    ("line", "name", "values"),
    [
        ("reveal code to P2", "code", ["?", 4, "?"]),
        ("reveal code to others(P2)", "code", [4, "?", 4]),
        ("reveal plan[P1] to P3", "plan[P1]", [1, "?", 1]),
        ("reveal plan[P1]", "plan[P2]", ["?", 1, "?"]),
        ("reveal plan", "plan[P2]", [1, 1, 1]),
    ],
)
def test_a_reveal_shows_just_that_value_to_just_those_players(line, name, values):
    assert seen(begin(line), name) == values


BIDDING = "together for p in Player:;     p chooses amount in 1..9;     bid[p] = amount"


def test_simultaneous_choices_do_not_see_each_other():
    first = begin(BIDDING)
    assert who_can_tell(first.apply(7), first.apply(2)) == ["P1"]
    assert who_can_tell(after(first, 7, 3), after(first, 7, 5)) == ["P2"]
    assert seen(after(first, 7, 3), "bid[P1]") == [7, 0, 0]


def test_simultaneous_choices_are_shown_once_all_are_made():
    position = after(begin(BIDDING), 7, 3, 5)
    assert [seen(position, f"bid[P{seat}]") for seat in (1, 2, 3)] == [[7] * 3, [3] * 3, [5] * 3]


def test_secret_simultaneous_choices_stay_secret():
    first = begin("together for p in Player:;     p secretly chooses k in 1..9;     plan[p] = k")
    assert who_can_tell(after(first, 7, 3, 5), after(first, 2, 3, 5)) == ["P1"]


def test_the_number_of_secret_steps_in_anothers_part_does_not_show():
    lines = "together for p in Player:;     p secretly chooses k in 0..1;     repeat k times:"
    first = begin(f"{lines};         p secretly chooses m in 1..2")
    for rest in ([], [0], [0, 0]):
        assert who_can_tell(after(first, 0, *rest), after(first, 1, 2, *rest)) == ["P1"]


def test_ones_own_change_to_shared_state_does_not_show_the_others():
    lines = (
        "together for p in Player:;     p chooses k in 1..3;     bid[P3] += k;     bid[P1] = max(bid[P1], k)"
    )
    first = begin(lines)
    assert who_can_tell(after(first, 1, 2), after(first, 3, 2)) == ["P1"]
    assert seen(after(first, 3, 2), "bid[P3]") == [3, 2, 0]


def test_a_card_drawn_in_ones_own_part_is_seen_before_one_chooses():
    first = begin("together for p in Player:;     draw from deck to hand[p];     p chooses card in hand[p]")
    assert seen(after(first, "Ace", "Ace", "King"), "hand[P2]") == [[], ["King"], []]


def test_breaking_out_of_simultaneous_choices_shows_them():
    position = begin(f"{BIDDING};     break").apply(7)
    assert seen(position, "bid[P1]") == [7, 7, 7]
