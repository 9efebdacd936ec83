"""The rulebook and the printed pieces of games that have no prose and few marks."""

import pytest
from test_rulebook import in_order, inline, read

from rulecheck.publish.english import tell_expression
from rulecheck.publish.printing.decks import seatings
from rulecheck.publish.printing.tokens import tokens_of
from rulecheck.publish.text.faces import face_of
from rulecheck.publish.text.looks import piece_look
from rulecheck.publish.text.variants import variants
from rulecheck.syntax import nodes as n

HILL = """
    grid Cell: 3 by 2
    die D2: 1, 2
    enum Soil: turf, rock
    state soil[Cell]: Soil = picture("turf rock turf", "turf turf turf")
    state turnip[Cell]: bool = picture("true . true", ". true .")
    state flooded[Cell]: bool = false
    state pig[Player]: Cell = a1
    state eaten[Player]: 0..3 = 0
    rule turn(p: Player):
        roll n in D2
        p chooses d in Direction where step(pig[p], d) != none and soil[step(pig[p], d)] != rock
        repeat n times:
            let c = step(pig[p], d)
            if c == none or soil[c] == rock:
                break
            pig[p] = c
        for q in others(p) where pig[q] == pig[p]:
            pig[q] = a1
        if turnip[pig[p]] and not flooded[pig[p]]:
            turnip[pig[p]] = false
            eaten[p] += 1
            flooded[a1] = true
    play:
        pig[P2] = c1
        repeat 3 times:
            for p in Player:
                turn(p)
        win best(p for p in Player by eaten[p])
    always dry: all(soil[pig[p]] != rock for p in Player)
"""

SHOP = """
    enum Good: leaf, honey
    cards Card(cost: 0..3, points: 0..6) from "cards.csv"
    display Card: corner cost, foot "{points} points"
    zone tray of Card = all
    zone purse[Player] of Card
    zone bank of Good holds 5 = 3 leaf + 2 honey
    zone pantry[Player] of Good holds 5
    event played(p: Player)
    define stock(g: Good) reads "the {g} left in the bank" = count(x for x in bank where x == g)
    rule gather(p: Player, g: Good):
        move min(1, stock(g)) * g from bank to pantry[p]
    card Picker:
        on played(p):
            gather(p, leaf)
    play:
        P1 chooses scrap in tray
        move scrap from tray to purse[P1]
        trigger played(P1) on scrap
        tie
"""
SHEET = "name,cost,points,text\nPicker,0,0,Take a leaf.\nGossip,0,1,Chat.\nCake,2,3,Eat.\n"


@pytest.fixture(scope="module")
def hill():
    game = inline(HILL)
    return game, read(game)


@pytest.fixture(scope="module")
def shop():
    game = inline(SHOP, **{"cards.csv": SHEET})
    return game, read(game)["index"]


@pytest.mark.parametrize(
    "sentence",
    [
        "whose pig is on the same cell as your pig",
        "If your pig's cell has a turnip, and your pig's cell is not flooded",
        "Remove any turnip from your pig's cell.",
        "Roll the D2. Choose a direction in which there is a next cell from your pig and where this cell",
        "Do this as many times as the number rolled",
        "Add 1 to your eaten total.",
        "Each cell holds turf or rock.",
        "Each player's pig starts on a1. The steps for setting up may change that.",
        "Turnip. 3 markers. Pig. One pawn for each player.",
        "2 players · One-page reference · Play it here How to win",
    ],
)
def test_pawns_markers_and_rolls_are_told_as_such(hill, sentence):
    assert sentence in hill[1]["index"].words


def test_a_pawn_stands_on_terrain(hill):
    game = hill[0]
    claim = next(node for node in game.declarations[-1].walk() if isinstance(node, n.Comprehension))
    assert "no player's pig is on rock" in tell_expression(game, claim).lower()


def test_a_start_that_the_set_up_always_replaces_is_not_given():
    book = read(inline(HILL.replace("pig[P2] = c1", "for q in Player:\n            pig[q] = c1")))
    assert "Pig (one each). The steps for setting up say how it starts." in book["index"].words
    assert "starts on a1" not in book["reference"].words


def test_the_reference_shows_what_starts_on_the_board(hill):
    in_order(hill[1]["reference"].words, "b2 rock", "Turnip: a2 marked", "pig starts on a1", "Move P2's pig")


def test_the_flow_chart_has_the_main_action(hill):
    chart = next(alt for alt in hill[1]["index"].values("alt") if alt.startswith("The flow"))
    in_order(chart, "Note the cell", "Stop repeating", "Move your pig to the cell", "Remove any turnip")


def test_a_marker_is_drawn_as_a_piece_and_taken_after_the_pawn_arrives(hill):
    page = hill[1]["index"]
    assert "a2 turf with Turnip" in page.values("alt")[0]
    in_order(page.words, "A sample turn", "pig goes from", "The turnip comes off")


def test_terrain_is_pale_and_has_no_seats_colour(hill):
    parts = variants(hill[0]).parts()
    soils, seats = ([piece_look(parts, kind, at) for at in range(2)] for kind in ("Soil", "Player"))
    assert len({look.colour for look in soils + seats}) == 4
    assert all(int(look.colour[at : at + 2], 16) > 160 for look in soils for at in (1, 3, 5))


@pytest.mark.parametrize(("write", "count"), [("false", 3), ("true", 6)])
def test_markers_that_no_rule_adds_are_counted(write, count):
    game = inline(HILL.replace("turnip[pig[p]] = false", f"turnip[pig[p]] = {write}"))
    groups = tokens_of(seatings(game, {}), {"Cell": 20})
    assert [t.count for group in groups if "Turnip" in group.title for t in group.tokens] == [count]


def test_a_move_to_a_zone_that_is_not_pictured_is_still_a_move(shop):
    assert "from the tray to P1's purse" in shop[1].words and "is removed" not in shop[1].words


def test_an_article_is_never_doubled(shop):
    assert "The good left in the bank is" in f"{shop[1].words} {shop[1].folded}"
    assert "the the" not in f"{shop[1].words} {shop[1].folded}".lower()


def test_goods_are_components_and_a_rule_behind_card_text_is_folded(shop):
    page = shop[1]
    assert "Goods. 3 leaf and 2 honey." in page.words
    assert "Gather" not in page.words and "Gather" in page.folded
    assert "chooses the scrap: a card from the tray" in page.words


def test_a_cards_numbers_are_labelled_and_agree(shop):
    game, page = shop
    feet = [face_of(variants(game).parts(), "Card", at).foot for at in range(3)]
    assert feet == ["0 points", "1 point", "3 points"]
    assert "Picker (Cost 0)" in page.words and "Picker (cost 0; points 0)" in page.words
