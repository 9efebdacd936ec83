"""Games as they come from editors and spreadsheets, and games split over files."""

import re
import unicodedata
from pathlib import Path

import pytest
from support import rules

import rulecheck
from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.syntax.files import read_source
from rulecheck.syntax.typography import plain_rules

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
    "named separator": ("sep=:\n" + SHEET.replace(",", ":")).encode(),
    "scientific numbers": SHEET.replace("9", "9.00E+00").encode(),
    "full-width digits": SHEET.replace("2", "\uff12").encode(),
    "decomposed": unicodedata.normalize("NFD", SHEET).encode(),
    "numbers for truth": SHEET.replace("false", "0.0").replace("true", "1.0").encode(),
    "a note of two lines": SHEET.replace("wild", "wild,tip").replace("false", 'false,"a\n""b"""').encode(),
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


WORDY = rules("""
    cards Carte(prix: 0..9):
        "Old King" * 2: 3
        Épée: 1
    ## [A-1, A-2] Pay {Épée.prix}.
    play:
        P1 chooses:
            "Rest # here":
                P1 chooses carte in ["Old King", Épée]
            "Café":
                pass
        win P1
""")


def quoted(text, opening, closing):
    return re.sub('"(.*?)"', rf"{opening}\1{closing}", text)


SAVED = {
    "bare returns": WORDY.replace("\n", "\r").encode(),
    "utf-16": WORDY.replace("\n", "\r\n").encode("utf-16"),
    "utf-16, big end first": ("\ufeff" + WORDY).encode("utf-16-be"),
    "utf-32": WORDY.encode("utf-32"),
    "windows-1252 with curly quotes": quoted(WORDY, "\u201c", "\u201d").encode("cp1252"),
    "german quotes": quoted(WORDY, "\u201e", "\u201c").encode(),
    "only the opening quote curled": quoted(WORDY, "\u201c", '"').encode(),
    "only closing quotes": quoted(WORDY, "\u201d", "\u201d").encode(),
    "no-break spaces": WORDY.replace(" ", "\u00a0").encode(),
    "tabs between words": WORDY.replace(" chooses", "\tchooses").encode(),
    "decomposed accents": unicodedata.normalize("NFD", WORDY).encode(),
    "invisible characters": WORDY.replace("play", "\ufeffpl\u00aday").replace("P1", "P1\u200b").encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_rule_file_is_read_however_it_was_saved(data, tmp_path):
    (path := tmp_path / "game.rules").write_bytes(data)
    game = rulecheck.load(path)
    assert (game.title, game.start().options) == ("Test", ["Rest # here", "Café"])
    assert game.start().apply("Rest # here").options == ["Old King", "Épée"]
    prose = load_one(path).play.prose
    assert (prose.clauses, prose.parts[0][0]) == (["A-1", "A-2"], "[")


TEXTS = {
    "empty": "",
    "one letter": "é",
    "one symbol": "€",
    "suits": "# ♠♥♦♣ ★★★ →←↑↓ ½¼¾ §§§",
    "a box picture": "# ┌─┬─┐\n# │●│○│\n# └─┴─┘\n" * 200,
    "mixed scripts": "# aд長ßطकΩ🎲 ÀÉÎÕÜ",
    "accents only": "# ÀÀÀ ééé ÿÿÿ ¿¡«»",
    "a comment that names another encoding": "# coding: cp1252\n# é",
    "one accent far down": "# plain\n" * 20_000 + "# é",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_text_that_looks_like_noise_is_read_as_it_was_saved(text, encoding, tmp_path):
    (path := tmp_path / "game.rules").write_bytes(data := text.encode(encoding, "ignore"))
    assert read_source(path).text == data.decode(encoding)


@pytest.mark.parametrize(
    "data",
    [WORDY.encode("utf-16-le"), WORDY.encode("utf-16")[:-1], b"# \x81\x8d"],
    ids=["utf-16 with no mark", "utf-16 cut short", "in no encoding"],
)
def test_other_bytes_are_refused(data, tmp_path):
    (path := tmp_path / "game.rules").write_bytes(data)
    with pytest.raises(rulecheck.RulesError, match="E001: this is not a text file"):
        read_source(path)


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ('"The \u201cBig\u201d One"', "The \u201cBig\u201d One"),
        ('"Six\u201d # nails"', "Six\u201d # nails"),
        ("\u201cThe \u201cBig\u201d One\u201d", "The \u201cBig\u201d One"),
        ('\u201cThe "Big" One\u201d', 'The "Big" One'),
        ("\u201cA \\\u201cB\\\u201d \\\\\u201d # \u201cc", 'A "B" \\'),
        ('"Half\u201d', "Half"),
    ],
)
def test_quotes_within_text_are_text(written, title, tmp_path):
    (tmp_path / "game.rules").write_text(f"game {written}\nplayers 1\nplay:\n    tie", encoding="utf-8")
    assert rulecheck.load(tmp_path / "game.rules").title == title


def test_curly_quotes_and_no_break_spaces_move_no_column():
    typed = quoted(WORDY, "\u201c", "\u201d").replace(" ", "\u00a0")
    assert list(map(len, plain_rules(typed).split("\n"))) == list(map(len, WORDY.split("\n")))


def test_mixed_tabs_are_named_as_the_cause(write, cli):
    Path("game.rules").write_text(rules("play:\n    if true:\n\ttie"))
    assert "mixes tabs with spaces" in cli("check", "game.rules").err


@pytest.mark.parametrize(
    "names",
    [
        "été pièces Größe naïve",
        "長 金 銀 銅",
        "लंबा सिक्के2 हाथी घोड़ा",
        "ยาว เหรียญ ช้าง ม้า",
        "طَوِيل پول\u200cخرد فيل حصان",
        "\ufb01 fi \u212a_ \uff2b_",
    ],
)
def test_names_in_any_script_reach_every_back_end(names, write, cli):
    long, coins, first, second = unicodedata.normalize("NFC", names).split()
    game = write(f"""
        option {long}: bool = false
        enum Beast: {first}, {second}
        state {coins}: 0..3 = 0
        always few: {coins} <= (2 if {long} else 1)
        play:
            P1 chooses beast in Beast
            {coins} = 2 if {long} else 1
            win P1 if beast == {first} and {coins} == 2 else P2
    """)
    setting = ("--set", f"{long}=true")
    assert rulecheck.load(game, {long: True}).start().apply(first).state == {coins: 2}
    assert cli("explore", game, "--json", *setting).json["odds"] == {"P1": "1/2", "P2": "1/2"}
    module = {}
    exec(cli("compile", game, "--to", "python", *setting).out, module)
    assert module["NAMES"]["Beast"] == [first, second]


def test_a_file_is_found_under_the_name_that_another_system_gave_it(write):
    Path("parts").mkdir()
    Path("parts", unicodedata.normalize("NFD", "règles.rules")).write_text("let most = 2\n")
    game = write('use "parts\\règles.rules"\nplay:\n    P1 chooses k in 1..most\n    tie')
    assert rulecheck.load(game).start().options == [1, 2]
