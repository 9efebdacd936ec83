"""Card text, effects, copies, teams and `match` in the rulebook."""

from pathlib import Path

import pytest
from support import TESTS
from test_rulebook import assert_links_land, in_order, inline, read

from rulecheck.checking.games import load_one
from rulecheck.publish.reports.rulings import _assumption


@pytest.fixture(scope="module")
def book():
    return read(load_one(TESTS / "tables" / "menagerie.rules"))


def test_a_card_shows_its_prose_or_else_its_effects_and_unfolds_the_steps(book):
    in_order(
        book["index"].words,
        "Fox (copies 2; might 1; price 2 meat and 1 hay; diet 2 meat). Wakes at dawn, and is fed. Hare",
        "On “dawn”, while this beast is in your pen: set the pet to this beast.",
        "Owl (copies 2; might 2). On “called” for a player",
    )
    in_order(book["index"].folded, "Add 1 to this beast's fed total.", "card Fox:")
    in_order(book["reference"].words, "What each beast does", "Fox: Wakes at dawn, and is fed.", "Hare:")
    assert_links_land(book)


def test_the_order_of_listeners_is_told_once_and_teams_and_nesting_are_told(book):
    words = book["index"].words
    assert words.count("round the table by owner") == 1
    in_order(
        words,
        "Your team is 1 if you are the rebel",
        "Only its owner and their team may look at it.",
        "Everybody but its owner may look at it.",
        "its own fed total. A beast arrives asleep, with its fed total at 0",
        "Ending and scoring",
        "P2's team wins.",
        "Unless a player chooses the order",
        "before it has finished. On Owl.",
    )


def test_an_example_shows_each_copy_with_its_state(book):
    in_order(
        book["examples"].words,
        "P1 chooses the effect of Hare (P2, 1)",
        "Fox (1) place 1, asleep",
        "Pet: Hare (P2, 1)",
        "Fox (1) place 1, fed 1, not asleep",
    )


def test_a_sheets_text_is_shown_as_text_in_a_game_with_no_effects():
    hostile = "<script>x()</script> *bold* {1 + 1} [a](b)"
    sheet = f'name,text\nAce,"{hostile}\nA second line."\nKing,\n'
    book = read(inline('cards Card from "cards.csv"\nplay:\n    tie', **{"cards.csv": sheet}))
    for page in (book["index"], book["reference"]):
        in_order(page.words, "Ace", f"{hostile} A second line.")
        assert "script" not in dict(page.tags)
    assert "Card effects" not in book["index"].words


def test_match_follows_the_default_reading_and_endings_inside_it_and_on_cards_are_listed():
    game = inline("""
        ruling pace "How fast?":
            slow: "Slowly."
            fast: "Quickly."
        enum Site: farm, road, ferry
        state steps: 0..9 = 0
        assumed event visited(p: Player)
        assumed card ferry:
            on visited(p) where steps > 3:
                win p
        rule again nests 2:
            again()
        rule turn(p: Player):
            p chooses site in Site
            trigger visited(p) on site
            match site:
                farm, ferry:
                    match pace:
                        slow:
                            steps += 1
                        fast:
                            steps += 2
                else:
                    lose
        play:
            while steps < 5:
                turn(P1)
            again()
            tie
    """)
    book = read(game)
    in_order(
        book["index"].words,
        "Depending on the chosen site: Farm or ferry: Add 1 to the steps. Anything else: Everybody loses.",
        "Ending and scoring",
        "If the chosen site is other than farm or ferry, everybody loses.",
        "On “visited”, if there are more than 3 steps: You win. (See ferry.)",
    )
    assert "Add 2" not in book["index"].words and "Fast: Add 2 to the steps." in book["index"].folded
    assert "round the table" not in book["index"].words
    assumed = [_assumption(each) for each in game.declarations if each.assumed]
    assert [(each.name, each.kind) for each in assumed] == [("Visited", "event"), ("ferry", "card effects")]
    assert_links_land(book)


def test_both_ways_on_from_a_trigger_are_told(write):
    game = """
        cards Card: Veto
        zone hand of Card = all
        state coins: 0..9 = 0
        event announced
        card Veto:
            on announced while in hand where coins > 0:
                cancel
        rule turn(p: Player):
            trigger announced() if not cancelled:
                coins += 7
            else:
                coins += 1
            trigger announced() if not cancelled:
                win p
        play:
            turn(P1)
            tie
    """
    words = read(load_one(Path(write(game))))["index"].words
    in_order(
        words, "If one of them cancels, add 1", "If none of them cancels, add 7", "If none of them cancels"
    )
