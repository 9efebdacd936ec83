"""Drawing, moving, making and stacking pieces."""

import pytest
from support import after, start

TABLE = """
    cards Card: Ace, Guard * 2, King
    enum Gem: ruby, pearl
    zone deck of Card = all
    zone hand[Player] of Card
    zone slot of Card holds 1
    zone pile of Card ordered
    zone other of Card ordered
    zone purse of Gem holds 3 = [pearl]
    rule hand_over(giver: zone of Card, taker: zone of Card):
        move all from giver to taker
"""
STACK = "move Ace from deck to pile; move King from deck to pile; move Guard from deck to pile"


def begin(lines):
    body = "".join(f"    {line}\n" for line in lines.split("; "))
    return start(TABLE, f"play:\n{body}    tie")


def filled(position):
    return {name: pieces for name, pieces in position.state.items() if pieces and name != "purse"}


def odds(position):
    return dict(zip(position.options, position.weights, strict=True))


def top_down(position):
    """The cards that come off a pile whose order is known."""
    found = []
    while position.options:
        (card,) = position.options
        found.append(card)
        position = position.apply(card)
    assert position.result == "tie"
    return found


def test_a_draw_pauses_for_each_card_and_weighs_its_copies():
    first = begin("draw 2 from deck to hand[P2]")
    assert (first.mover, odds(first)) == ("chance", {"Ace": 1, "Guard": 2, "King": 1})
    assert odds(first.apply("Guard")) == {"Ace": 1, "Guard": 1, "King": 1}
    assert filled(after(first, "King", "Ace")) == {"deck": ["Guard", "Guard"], "hand[P2]": ["Ace", "King"]}


def test_drawing_no_cards_does_not_pause():
    assert begin("draw 0 from slot to deck").result == "tie"


def test_a_drawn_card_can_be_named():
    end = begin("draw from deck to slot as card; move card from slot to hand[P1]").apply("King")
    assert filled(end) == {"deck": ["Ace", "Guard", "Guard"], "hand[P1]": ["King"]}


def test_a_short_draw_takes_what_there_is_and_then_faults():
    end = after(begin("draw 5 from deck to hand[P1]"), "Ace", "Guard", "Guard", "King")
    assert end.result == "!shortage"


@pytest.mark.parametrize(
    ("lines", "table"),
    [
        ("move Guard from deck to slot", {"deck": ["Ace", "Guard", "King"], "slot": ["Guard"]}),
        (
            "move [King, Guard, Guard] from deck to pile",
            {"deck": ["Ace"], "pile": ["Guard", "Guard", "King"]},
        ),
        ("move all from deck to hand[P1]", {"hand[P1]": ["Ace", "Guard", "Guard", "King"]}),
        ("move all from deck to deck", {"deck": ["Ace", "Guard", "Guard", "King"]}),
        ("hand_over(deck, hand[P2])", {"hand[P2]": ["Ace", "Guard", "Guard", "King"]}),
        ("remove [Guard, Ace] from deck", {"deck": ["Guard", "King"]}),
        (
            "move Ace from deck to hand[P1]; move all from deck to hand[P2]; "
            "move [Ace, King] from hand to deck",
            {"deck": ["Ace", "King"], "hand[P2]": ["Guard", "Guard"]},
        ),
    ],
)
def test_moving(lines, table):
    end = begin(lines)
    assert (end.result, filled(end)) == ("tie", table)


def test_a_zone_without_its_index_is_all_of_its_cards():
    first = begin("move King from deck to hand[P1]; move Ace from deck to hand[P2]; P1 chooses card in hand")
    assert first.options == ["Ace", "King"]


@pytest.mark.parametrize(
    ("lines", "purse"),
    [
        ("add ruby to purse", ["ruby", "pearl"]),
        ("add [pearl, pearl] to purse", ["pearl", "pearl", "pearl"]),
        ("add [ruby, pearl] to purse; remove pearl from purse", ["ruby", "pearl"]),
        ("add ruby to purse; remove all from purse", []),
    ],
)
def test_making_and_removing_pieces(lines, purse):
    end = begin(lines)
    assert (end.result, end.state["purse"]) == ("tie", purse)


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ("draw from slot to deck", "shortage"),
        ("draw from pile to deck", "shortage"),
        ("move Ace from slot to deck", "shortage"),
        ("move [Ace, Ace] from deck to pile", "shortage"),
        ("move Ace from hand to slot", "shortage"),
        ("remove ruby from purse", "shortage"),
        ("draw size(slot) - 1 from deck to pile", "range"),
        ("move [Ace, King] from deck to slot", "range"),
        ("add [ruby, ruby, ruby] to purse", "range"),
        (
            "move Guard from deck to hand[P1]; move all from deck to hand[P2]; move Guard from hand to slot",
            "ambiguous",
        ),
    ],
)
def test_faults(lines, fault):
    assert begin(lines).result == f"!{fault}"


@pytest.mark.parametrize(
    ("lines", "order"),
    [
        ("pass", ["Guard", "King", "Ace"]),
        ("move Guard from deck under pile", ["Guard", "King", "Ace", "Guard"]),
        ("move King from pile to deck", ["Guard", "Ace"]),
        ("move Guard from deck under pile; move Guard from pile to deck", ["King", "Ace", "Guard"]),
        (
            "move [Guard, Ace] from pile to deck; move [Guard, Ace] from deck to pile",
            ["Ace", "Guard", "King"],
        ),
        ("move Ace from pile to pile", ["Ace", "Guard", "King"]),
    ],
)
def test_a_pile_keeps_its_order(lines, order):
    assert top_down(begin(f"{STACK}; {lines}; draw size(pile) from pile to deck")) == order


def test_dealing_one_pile_onto_another_turns_it_over():
    first = begin(f"{STACK}; draw 3 from pile to other; draw 3 from other to deck")
    assert top_down(first) == ["Guard", "King", "Ace", "Ace", "King", "Guard"]


def test_a_card_drawn_under_its_own_pile_comes_round_again():
    first = begin(f"{STACK}; draw 4 from pile under pile")
    assert top_down(first) == ["Guard", "King", "Ace", "Guard"]


def test_a_shuffle_forgets_the_order_but_not_what_is_laid_afterwards():
    first = begin(
        "move [Ace, Guard, Guard] from deck to pile; shuffle pile; move King from deck under pile; "
        "draw 4 from pile to deck"
    )
    assert odds(first) == {"Ace": 1, "Guard": 2}
    assert odds(after(first, "Guard", "Guard")) == {"Ace": 1}
    assert odds(after(first, "Guard", "Guard", "Ace")) == {"King": 1}


@pytest.mark.parametrize(("contents", "top"), [("all", ["Ace", "King"]), ("[King, Ace]", ["King"])])
def test_a_pile_starts_shuffled_unless_it_is_listed(contents, top):
    zones = f"cards Card: Ace, King\nzone pile of Card ordered = {contents}\nzone hand of Card"
    assert start(zones, "play:\n    draw from pile to hand\n    tie").options == top


def test_a_subset_is_picked_in_any_order():
    first = begin("P1 chooses pair in subsets(deck, 2..2); move pair from deck to hand[P1]")
    assert sorted(first.options) == [["Ace", "Guard"], ["Ace", "King"], ["Guard", "Guard"], ["Guard", "King"]]
    assert first.apply(["King", "Ace"]).state["hand[P1]"] == ["Ace", "King"]
