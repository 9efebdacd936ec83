"""Games as they come from editors and spreadsheets, and games split over files."""

from pathlib import Path

import pytest
from support import rules

import rulecheck
from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure

DECK = """
    cards Card(rank: 0..9, wild: bool) from "cards.csv"
    zone deck of Card = all
    play:
        P1 chooses facts in [[c.rank + (10 if c.wild else 0) for c in deck]]
        tie
"""
SHEET = "name,copies,rank,wild\nÉpée,2,1,false\nOld King,,9,true\n"
SHEETS = {
    "plain": SHEET.encode(),
    "byte order mark": SHEET.encode("utf-8-sig"),
    "utf-16 with tabs": SHEET.replace(",", "\t").encode("utf-16"),
    "windows": SHEET.replace("\n", "\r\n").replace(",", ";").encode("cp1252"),
    "untidy": 'Deck\n\nWild, Tip ,Rank,Name,Copies\nNO,"a,b",1.0,Épée ,2\n,,,,\nYes,,9,Old  King\n'.encode(),
}


@pytest.mark.parametrize("sheet", SHEETS.values(), ids=SHEETS)
def test_a_sheet_is_read(sheet, write):
    Path("cards.csv").write_bytes(sheet)
    first = rulecheck.load(write(DECK)).start()
    assert (first.state["deck"], first.options) == (["Épée", "Épée", "Old King"], [[1, 1, 19]])


def test_a_sheet_holds_sets_and_optional_values(write):
    Path("faces.csv").write_text('name,suits,bonus\nboth,"red, black",3\nblank,,\n')
    game = write("""
        enum Suit: red, black
        enum Face(suits: Suit[], bonus: 0..3?) from "faces.csv"
        play:
            P1 chooses suits in [f.suits for f in Face]
            P1 chooses bonus in [f.bonus for f in Face]
            tie
    """)
    first = rulecheck.load(game).start()
    assert (first.options, first.apply([]).options) == ([["red", "black"], []], [3, None])


def test_a_colour_column_colours_the_cards(write):
    Path("cards.csv").write_text("name,rank,wild,colour\nAce,1,no,#aa0000\nKing,2,no,\n")
    game = load_one(Path(write(DECK)))
    assert lower(game, configure(game, {})).words.colours == {("Card", "Ace"): "#aa0000"}


def test_a_colour_column_may_be_an_attribute(write):
    Path("cards.csv").write_text("name,colour\nAce,red\nKing,black\n")
    game = write("""
        enum Colour: red, black
        cards Card(colour: Colour) from "cards.csv"
        play:
            P1 chooses card in Card where card.colour == black
            tie
    """)
    assert rulecheck.load(game).start().options == ["King"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip(),
        lambda text: text + "    # the end",
    ],
    ids=["windows line ends", "tabs", "byte order mark", "no last line end", "a last comment"],
)
def test_an_editors_habits_change_nothing(change, tmp_path):
    text = rules("let notx = 2\nplay:\n    P1 chooses k in 1..notx\n    win P1")
    (tmp_path / "game.rules").write_bytes(change(text).encode())
    first = rulecheck.load(tmp_path / "game.rules").start()
    assert (first.options, first.apply(2).result) == ([1, 2], "P1")


def test_a_used_file_is_read_once_and_is_not_a_game_of_its_own(write, cli):
    write('use "parts/sizes.rules"\nuse "parts/turn.rules"\nplay:\n    turn()', name="box/main.rules")
    Path("box/parts").mkdir()
    Path("box/parts/sizes.rules").write_text("let most = 0\n")
    Path("box/parts/turn.rules").write_text('use "sizes.rules"\nrule turn:\n    P1 chooses k in 1..most\n')
    results = cli("check", "box", "--json").json["results"]
    assert {result["file"] for result in results} == {"box/main.rules"}
    stuck = next(result for result in results if result["check"] == "stuck")
    assert (stuck["status"], stuck["source"], stuck["line"]) == ("violated", "box/parts/turn.rules", 3)
