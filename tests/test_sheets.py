"""Card sheets from spreadsheet programs: what is read, and what is refused with its row and cause."""

import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

import rulecheck
from rulecheck.checking.games import load_one
from rulecheck.checking.result_cache import text_key

HEADER = ["name", "copies", "rank", "wild"]
ROWS = [["Épée", 2, 1, False], ["Old King", None, 9, True]]
FACTS = (["Épée", "Épée", "Old King"], [[1, 1, 19]])


@pytest.fixture
def game(write):
    return lambda sheet="cards.xlsx": write(f"""
        cards Card(rank: 0..9, wild: bool) from "{sheet}"
        zone deck of Card = all
        play:
            P1 chooses facts in [[c.rank + (10 if c.wild else 0) for c in deck]]
            tie
    """)


def save(merged=(), hidden=(), **worksheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in worksheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for area in merged:
            sheet.merge_cells(area)
    book.save("cards.xlsx")


def rewrite(old, new):
    """Changes the first worksheet's markup, to make what openpyxl does not write."""
    with zipfile.ZipFile("cards.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts["xl/worksheets/sheet1.xml"]
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(old, new)
    with zipfile.ZipFile("cards.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


def facts(path):
    first = rulecheck.load(path).start()
    return first.state["deck"], first.options


def refusal(path):
    with pytest.raises(rulecheck.RulesError) as caught:
        rulecheck.load(path)
    return str(caught.value)


WORKBOOKS = {
    "plain": {"Cards": [HEADER, *ROWS]},
    "untidy": {
        "Cards": [
            ["My deck"],
            [],
            [None, " Wild", "Printed", "RANK ", "Name", "Copies"],
            [None, "no", datetime(2024, 1, 2), 0.1 * 3 / 0.3 + 1e-16, "Épée ", "2", None, "a note"],
            [],
            [None, 1, "=1/0", "9.0", "Old\nKing"],
        ],
        "merged": ["A1:F1"],
    },
    "notes first": {"Notes": [["name", "idea"], ["Bo", "more kings"]], "Cards": [HEADER, *ROWS]},
    "a hidden draft": {"Cards": [HEADER, *ROWS], "Draft": [HEADER, ROWS[0]], "hidden": ["Draft"]},
    "a banner over a group": {"Cards": [HEADER, ["Weapons"], *ROWS], "merged": ["A2:D2"]},
}


@pytest.mark.parametrize("parts", WORKBOOKS.values(), ids=WORKBOOKS)
def test_a_workbook_is_read(parts, game):
    save(**parts)
    assert facts(game()) == FACTS


def test_a_cell_merged_downward_counts_for_each_row(game):
    save(Cards=[HEADER, ["A", 2, 4, True], ["B", None, None, False]], merged=["B2:B3", "C2:C3"])
    assert facts(game()) == (["A", "A", "B", "B"], [[14, 14, 4, 4]])


def test_a_formula_gives_its_saved_result(game):
    save(Cards=[HEADER, ["Épée", "=1+1", 1, False], ROWS[1]])
    assert "cards.xlsx#Cards:2:1: error E302: the cell in the column `copies` is a formula" in refusal(game())
    rewrite(b"<f>1+1</f><v />", b"<f>1+1</f><v>2</v>")
    assert facts(game()) == FACTS


def test_a_formula_may_give_an_empty_cell(game):
    save(Cards=[HEADER, ROWS[0], ["Old King", '=""', 9, True]])
    rewrite(b'<c r="B3">', b'<c r="B3" t="str">')
    assert facts(game()) == FACTS


def test_a_worksheet_that_understates_its_size_loses_no_row(game):
    save(Cards=[HEADER, *ROWS])
    rewrite(b'ref="A1:D3"', b'ref="A1:A1"')
    assert facts(game()) == FACTS


def test_two_fitting_worksheets_must_be_told_apart(game):
    save(Old=[HEADER, ROWS[0]], New=[HEADER, *ROWS])
    assert 'as in `from "cards.xlsx#Old"`' in refusal(game())
    assert facts(game("cards.xlsx#new")) == FACTS
    assert "did you mean `New`?" in refusal(game("cards.xlsx#News"))


@pytest.mark.parametrize(
    ("row", "merged", "cause"),
    [
        ([datetime(2024, 3, 1), 1, 1, True], [], "`name` holds the date or time 2024-03-01"),
        (["A", 1, datetime(2024, 1, 2), True], [], "`rank` holds the date"),
        (["#REF!", 1, 1, True], [], "`name` shows the error `#REF!`"),
        (["A", 1, 2.5, True], [], "`2.5` in the column `rank` is not a whole number"),
        (["A", 1, None, True], ["B4:C4"], "`rank` is merged with the one on its left"),
    ],
)
def test_a_doubtful_cell_is_refused(row, merged, cause, game):
    save(Cards=[HEADER, ROWS[0], [], row], merged=merged)
    message = refusal(game())
    assert message.startswith("cards.xlsx#Cards:4:1: error E302") and cause in message


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        ('A,1,1,no,"tip\nB,1,1,no,\nC,1,1,no,', 2, "no closing quote"),
        ('A,1,1,no,"tip\nB,1,1,no,\nC,1,1,no,"more"', 2, "no closing quote"),
        ("A,1.000,1,no", 2, "thousands"),
        ("A,1,02-Jan,no", 2, "made a date of it"),
        ("A,1,1,no\nB,2,1,no\nTotal,3,2,no", 4, "looks like a total"),
        ("A,1,(2),no", 2, "write `-2`"),
        ("A,1,#DIV/0!,no", 2, "mend the formula"),
        ("A,1,1,no\nPrices as of May", 3, "only one cell filled in"),
        ("name,copies,rank,wild,tip", 1, "lists nothing"),
    ],
)
def test_a_doubtful_row_of_text_is_refused(rows, line, cause, game):
    Path("cards.csv").write_text(f"name,copies,rank,wild,tip\n{rows}")
    message = refusal(game("cards.csv"))
    assert message.startswith(f"cards.csv:{line}:1: error E302") and cause in message


def test_an_empty_sheet_is_called_empty(game):
    Path("cards.csv").write_text("\n")
    assert "E302: the sheet is empty" in refusal(game("cards.csv"))


def test_attributes_may_differ_only_in_case(write):
    Path("cards.csv").write_text("name,a,A\nAce,1,2\n")
    game = write(
        'enum E(a: 0..9, A: 0..9) from "cards.csv"\nstate x: 0..99 = Ace.a * 10 + Ace.A\nplay:\n tie'
    )
    assert rulecheck.load(game).start().state == {"x": 12}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"</sheetData>", b" " * 9_000_000 + b"</sheetData>", "E303: `cards.xlsx` unpacks to over 8,000,000"),
        (b'ref="A1:B1"', b'ref="A1:XFD1048576"', "E303: `cards.xlsx` spreads over more than 2,000,000 cells"),
        (b"</sheetData>", b"</sheet", "E001: `cards.xlsx` is not an Excel workbook, or is damaged"),
    ],
    ids=["oversized", "all merged", "damaged"],
)
def test_a_bad_workbook_is_refused(old, new, message, game):
    save(Cards=[["Deck"], HEADER, *ROWS], merged=["A1:B1"])
    rewrite(old, new)
    assert f"game.rules:3:41: error {message}" in refusal(game())


def test_an_edited_workbook_changes_the_cache_key(write):
    game = write('cards A from "cards.xlsx#X"\ncards B from "cards.xlsx#Y"\nplay:\n    tie')
    keys = []
    for x, y in [
        (["a"], ["b"]),
        (["a"], ["c"]),
        (["c"], ["a"]),
        (["a,b", "c"], ["d"]),
        (["a", "b,c"], ["d"]),
    ]:
        save(X=[["name", "tip"], x], Y=[["name", "tip"], y])
        keys.append(text_key(load_one(Path(game))))
    assert len(set(keys)) == len(keys)


def test_a_misspelt_card_of_a_sheet_does_not_pass_for_one_that_is_not_on_offer(cli, write):
    Path("cards.csv").write_text("name\nAce\n", encoding="utf-8")
    game = 'cards Card from "cards.csv"\nplay:\n    P1 chooses c in Card\n    tie'
    example = 'example "It":\n    play:\n        P1 cannot pick Ac\n        P1 picks Ace'
    run = cli("check", write(game, example), "--examples")
    assert run.code == 1 and "Nothing is called Ac:" in run.words
