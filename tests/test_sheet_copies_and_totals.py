"""Which column of a sheet gives the copies, and which rows are totals and not cards."""

import zipfile
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

import rulecheck

COST = "(cost: 0..99)"
SUITED = "(cost: 0..99, suit: Suit)"
THREE = "name,cost/A,1/B,5/C,3"
COUNTED = "name,Qty,cost/A,2,1/B,3,5"


@pytest.fixture
def deck(write):
    """Gives the cards of a sheet, each letter as often as it has copies. A `/` ends a row."""

    def read(rows, attributes=COST, more="", word="cards", file="cards.csv"):
        if rows:
            Path(file).write_text(rows.replace("/", "\n"), encoding="utf-8")
        zone = "zone deck of Unit = all" if word == "cards" else ""
        lines = ["enum Suit: red, black", f'{word} Unit{attributes} from "{file}"', zone, more]
        first = rulecheck.load(write("\n".join([*lines, "play:\n    P1 chooses u in Unit\n    tie"]))).start()
        return " ".join(first.state["deck"] if zone else first.options)

    return read


def refusal(deck, *arguments, **options):
    with pytest.raises(rulecheck.RulesError) as caught:
        deck(*arguments, **options)
    (problem,) = caught.value.diagnostics
    assert problem.code.value == "E302"
    return problem.span.line, f"{problem.message}; {problem.help}"


@pytest.mark.parametrize(
    "title",
    [
        "Quantity",
        "Qty",
        "QTY.",
        "Count",
        "# of copies",
        "No. of cards",
        "Number of copies",
        "#Copies",
        "Copies:",
        "numCards",
        "Card count",
        "card_qty",
        "# in deck",
        "Copies per deck",
        "How many?",
        "Total cards",
        "Cards in deck",
        "Anzahl",
        "Quantité",
    ],
)
def test_the_usual_headings_give_the_copies(title, deck):
    assert deck(f"name,{title},cost/A,3,1/B,,2/C,0,2/D,x2,2") == "A A A B D D"


@pytest.mark.parametrize(
    "title",
    [
        "copys",
        "Coppies",
        "copeis",
        "Quanity",
        "Qauntity",
        "coutn",
        "Amount",
        "#",
        "No.",
        "Frequency",
        "Qty (2 players)",
        "Copies 4p",
        "Number of copys",
        "Number of units",
    ],
)
def test_a_heading_that_may_mean_copies_is_refused(title, deck):
    line, said = refusal(deck, f"Deck/name,{title},cost/A,3,1/B,1,2/C,3,2")
    assert line == 2 and f"`{title}` may be the number of copies" in said and "call it `copies`" in said


@pytest.mark.parametrize(
    "title",
    [
        "price",
        "notes",
        "copy text",
        "country",
        "county",
        "counter",
        "coins",
        "cookies",
        "quality",
        "Card no.",
        "Card #",
        "Word count",
        "Player count",
        "Max copies",
        "Total",
        "Deck",
        "Number of players",
    ],
)
def test_other_columns_of_numbers_are_ignored(title, deck):
    assert deck(f"name,{title},cost/A,3,1/B,1,2/C,3,2") == "A B C"


@pytest.mark.parametrize(
    ("rows", "cards"),
    [
        ("name,Count,cost/A,Dracula,1/B,two,2", "A B"),
        ("name,copy,cost/A,Draw 2,1/B,Pass,2", "A B"),
        ("name,#,cost/A,7,1/B,2,2", "A B"),
        ("name,Amount,cost/A,1,1/B,1,2", "A B"),
        ("name,Qty,Count,cost/A,2,2.0,1/B,,1,2", "A A B"),
        ("name,Qty,Count,cost/A,2,Dracula,1/B,1,,2", "A A B"),
        ("name,Qty,Amount,cost/A,2,5,1/B,1,5,2", "A A B"),
        ("name,copies,Count,cost/A,2,5,1/B,,5,2", "A A B"),
        ("name,copies,Qty,cost/A,,2,1/B,,1,2", "A A B"),
    ],
)
def test_a_column_is_judged_by_what_it_holds_and_by_its_rivals(rows, cards, deck):
    assert deck(rows) == cards


def test_an_attribute_or_a_column_of_an_enum_gives_no_copies(deck):
    assert deck("name,Quantity/A,3/B,2", "(quantity: 0..9)") == "A B"
    assert deck("name,Quantity,Count/A,3,1/B,2,2", "(quantity: 0..9)") == "A B B"
    assert deck("name,Quantity,copys/A,3,3/B,2,3", "", word="enum") == "A B"


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        ("name,Qty,Count,cost/A,2,2,1/B,3,4,2", 3, "`Qty` says 3 and `Count` says 4"),
        ("name,Qty,Count,cost/A,2,2,1/B,3,,2", 3, "`Count` is empty"),
        ("name,Qty,cost/A,2,1/B,some,2", 3, "`some` in the column `Qty` is not a whole number"),
        ("name,Qty,cost/A,two,1/B,,2", 2, "`two` in the column `Qty`"),
        ("name,Qty,cost/A,about 2,1/B,,2", 2, "`about 2` in the column `Qty`"),
        ("name,Count,cost/A,#REF!,1/B,,2", 2, "mend the formula"),
        ("name,Qty,cost/A,2,1/B,?,2/Total,5,3", 3, "`?` in the column `Qty`"),
        ("name,Count,cost/A,1,1/B,-1,2", 3, "give it another heading"),
        (f"{THREE}/Grand total,8", 5, "not the sums"),
        (f"{THREE}/Total spells,9", 5, "could also be a card"),
        (f"{THREE}/,8", 5, "no name"),
        (f"{COUNTED}/Total,5,7", 4, "could also be a card"),
        (f"{COUNTED}/Total,5,6/C,1,1", 4, "could also be a card"),
        ("name,cost/A,1/B,2/,3/C,4", 4, "no name"),
        ("name,cost/A,4/Total,4", 3, "could also be a card"),
        ("name,cost/Total,6/A,4/B,2", 2, "could also be a card"),
        ("name,cost/A,1/B,2/Total,3/C,4/D,4/Total,9", 7, "not the sums"),
    ],
)
def test_a_doubtful_sheet_is_refused_at_its_row(rows, line, cause, deck):
    found, said = refusal(deck, rows)
    assert found == line and cause in said


@pytest.mark.parametrize("word", ["cards", "enum"])
@pytest.mark.parametrize(
    "label",
    [
        "Total",
        "Totals",
        "TOTAL:",
        "Grand total",
        "Subtotal",
        "Sub-total",
        "Sum",
        "Total cost",
        "Total units",
        "",
    ],
)
def test_a_row_of_totals_is_skipped(label, word, deck):
    assert deck(f"{THREE}/{label},9", word=word) == "A B C"


@pytest.mark.parametrize(
    ("rows", "cards"),
    [
        (f"{COUNTED}/Total,5,6", "A A B B B"),
        (f"{COUNTED}/Total,5,17", "A A B B B"),
        (f"{COUNTED}/Total,5,3.4", "A A B B B"),
        (f"{COUNTED}/Total,5 cards,-", "A A B B B"),
        (f"{COUNTED}//,5,", "A A B B B"),
        (f"{COUNTED}/,Total,6", "A A B B B"),
        (f"{COUNTED}/Total: 5 cards,,", "A A B B B"),
        (f"{THREE}/Total,9/Average,3", "A B C"),
        (f"{THREE}/Average,3/Total,9", "A B C"),
        ("name,cost/Poor,1/Good,3/Average,2/Total,6", "Poor Good Average"),
        ("id,name,cost/1,A,1/2,B,5/Total,,6", "A B"),
        ("name,cost/Totals,6/A,1/B,5", "A B"),
        ("name,cost/A,1/B,5/Subtotal,6/C,3/Subtotal,3/Total,9", "A B C"),
        ("name,cost/A,1/B,5/Total,6/C,3/D,4/Total,7/Grand total,13", "A B C D"),
        ("name,Qty,cost/A,1,1/B,1,5/Spells total,2,/C,1,3", "A B C"),
        ("name,cost/A,1/B,2/Sum,3/Total,6", "A B Sum"),
        ("name,cost/A,1/Total,7/B,2/Total,10", "A Total B"),
    ],
)
def test_totals_are_skipped_in_any_layout(rows, cards, deck):
    assert deck(rows) == cards


@pytest.mark.parametrize(
    ("rows", "attributes", "more"),
    [
        ("name,cost/A,1/B,2/Total,3/C,4", COST, ""),
        (f"{THREE}/Total,4", COST, ""),
        (f"{THREE}/Sum,20", COST, ""),
        (f"{THREE}/Total War,4", COST, ""),
        (f"{THREE}/Average,3", COST, ""),
        (f"{THREE}/Total,9", COST, "let dearest = Total.cost"),
        (f"{THREE}/Total,9", COST, "## It costs {Total.cost}.\nlet x = 1"),
        (f"{THREE}/Grand total,9", COST, 'display Unit:\n    "Grand total": "GT"'),
        ("name,cost/A,0/B,0/Total,0", COST, ""),
        ("name,copies,cost/A,1,1/B,1,2/Total,1,3", COST, ""),
        ("name,cost,suit/A,1,red/B,2,red/Sum,3,black", SUITED, ""),
        ("name,cost,beats/A,1,Sum/B,2,/Sum,3,", "(cost: 0..9, beats: Unit?)", ""),
        ("name,cost,effect/A,1,Add/B,2,Add/C,3,Sum", COST, ""),
        ("name,id/Plus,1/Minus,2/Sum,3", "", ""),
        ("name/Part/Subtotal/Total", "", ""),
    ],
)
def test_a_card_that_only_resembles_a_total_stays(rows, attributes, more, deck):
    assert deck(rows, attributes, more) == " ".join(row.split(",")[0] for row in rows.split("/")[1:])


def test_a_value_that_another_sheet_names_stays(deck):
    Path("spells.csv").write_text("name,calls\nZap,Total\n")
    assert deck(f"{THREE}/Total,9", more='enum Spell(calls: Unit) from "spells.csv"') == "A B C Total"


def test_the_same_word_in_another_role_does_not_keep_a_total(deck):
    more = "let total = sum(u.cost for u in Unit)\nlet twice = total * 2"
    assert deck(f"{THREE}/total,9", more=more) == deck(f"{THREE}/sum,9", more=more) == "A B C"


def save(*rows, result=None):
    book = openpyxl.Workbook()
    for row in [["name", "Qty", "cost"], ["A", 2, 1], ["B", 1, 5], *rows]:
        book.active.append(row)
    book.save("cards.xlsx")
    with zipfile.ZipFile("cards.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile("cards.xlsx", "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data.replace(b"<v />", b"<v>%d</v>" % result) if result else data)


@pytest.mark.parametrize("result", [None, 3], ids=["no saved result", "a saved result"])
@pytest.mark.parametrize(
    "row",
    [
        ["Total", "=SUM(B2:B3)", "=SUM(C2:C3)"],
        [None, "=SUM($B$2:$B$3)"],
        ["Everything", "=SUBTOTAL(109,Cards[Qty])"],
        ["Sum", None, "=SUMPRODUCT(B2:B3,C2:C3)"],
    ],
)
def test_a_formula_marks_a_total_wherever_it_stands(row, result, deck):
    save(row, ["C", 1, 1], result=result)
    assert Counter(deck("", file="cards.xlsx").split()) == {"A": 2, "B": 1, "C": 1}


def test_a_card_may_be_worked_out_by_a_formula(deck):
    save(["Total", 1, "=SUM(D4:E4)", 1, 2], result=3)
    assert deck("", file="cards.xlsx") == "A A B Total"
    save(["Boss", 1, "=SUM(C2:C3)"], result=6)
    assert refusal(deck, "", file="cards.xlsx")[0] == 4
    assert deck("", more="let most = Boss.cost", file="cards.xlsx") == "A A B Boss"
