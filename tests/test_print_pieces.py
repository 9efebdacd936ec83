"""The boards, tokens and rulebook that `rulecheck print` makes."""

import re
from pathlib import Path

import pytest
from printouts import END, words
from pypdf import PdfReader

from rulecheck.meaning.load import load_game
from rulecheck.publish.printing.boards import board_pages, boards_of, place_widths
from rulecheck.publish.printing.booklet import Booklet
from rulecheck.publish.printing.decks import seatings
from rulecheck.publish.printing.orders import Paper
from rulecheck.publish.printing.tokens import tokens_of
from rulecheck.publish.printing.typesetting import Typesetter

FARM = """
enum Crop: rye, oats
die Weather: 0, 0, 3
die Plain: 1, 2, 3
grid Cell: 2 by 2
links Gap of Cell
state soil[Cell]: Crop? = picture("rye oats", ". rye")
state owner[Cell]: Player? = none
state fence[Gap]: bool = false
state farmer[Player]: Cell = a1
state gold[Player]: 0..250 = 0
state seen[Cell]: bool = false unlisted
zone barn of Crop holds 9 = 5 rye + 4 oats
## Sow, and *reap* #panic("x").
rule sow(p: Player):
    p chooses c in Cell
    p chooses g in Gap
    owner[c] = p
    fence[g] = true
    farmer[p] = c
    seen[c] = true
    gold[p] += 1
play:
    for p in Player:
        sow(p)
    tie
"""


def tables_of(write, *parts, players=2):
    return seatings(load_game(Path(write(*parts, players=players))), {})


def test_a_game_with_no_cards_prints_what_it_has(cli, write):
    run = cli("print", write(FARM), "--out", "out", "--json")
    assert run.json["files"] == ["boards.pdf", "reference.pdf", "rulebook.pdf", "tokens.pdf"]
    assert (run.json["decks"], run.json["warnings"], run.json["pages"]["reference.pdf"]) == ([], [], 1)
    assert [words("out/boards.pdf").count(crop) for crop in ("rye", "oats")] == [2, 1]
    assert "Keep a marker on each row" in words("out/tokens.pdf")
    book = words("out/rulebook.pdf")
    assert 'Sow, and reap #panic("x").' in book
    assert not [sign for sign in ("rule sow", "Exact rule", "{:", "<", "](", "Play it here") if sign in book]


def test_the_tokens_follow_the_state(write):
    tables = tables_of(write, FARM, players="2..3")
    groups = {group.title: group for group in tokens_of(tables, {"Cell": 20})}
    assert {title: [(t.words, t.count) for t in group.tokens] for title, group in groups.items()} == {
        "Owner: on the board": [("P1", 4), ("P2", 4), ("P3", 3)],
        "Fence: on the links": [("Fence", 4)],
        "Farmer": [("Farmer\nP1", 1), ("Farmer\nP2", 1), ("Farmer\nP3", 1)],
        "Gold": [("P1", 3), ("P2", 3), ("P3", 3)],
        "Crop tokens": [("rye", 5), ("oats", 4)],
        "Weather": [("0", 1), ("0", 1), ("3", 1)],
    }
    assert [row[-1] for row in groups["Gold"].track] == ["200", "90", "9"]
    assert groups["Owner: on the board"].tokens[0].width < 20


@pytest.mark.parametrize(
    ("grid", "pages"), [("8 by 8", 1), ("14 by 4", 1), ("19 by 19", 4), ("hexagon 4", 1)]
)
@pytest.mark.parametrize("paper", Paper)
def test_a_board_is_large_enough_to_play_on_and_fits_its_pages(write, grid, pages, paper):
    boards = boards_of(tables_of(write, f"grid Cell: {grid}", END))
    (laid,) = board_pages(boards, paper)["boards"]
    width, height = paper.size[::-1] if laid["turned"] else paper.size
    assert laid["unit"] >= 16 and laid["across"] * laid["down"] == pages
    assert laid["box"].width * laid["unit"] <= laid["across"] * (width - 20)
    assert laid["box"].height * laid["unit"] <= laid["down"] * (height - 20)


def test_each_size_of_a_board_is_printed_at_one_scale(write):
    boards = boards_of(tables_of(write, "grid Cell: 4 by (4 if players < 4 else 12)", END, players="2..4"))
    assert [board.caption for board in boards] == ["Test · for 2 or 3 players", "Test · for 4 players"]
    assert place_widths(boards, Paper.a4) == place_widths(boards[1:], Paper.a4)


def test_a_map_shows_its_names_and_figures(cli, write):
    towns = "map Town(tax: 0..9) linked by Road:\n    Ash: 7\n    Elm: 8"
    write(towns, "enum Road(a: Town, b: Town, toll: 0..99):\n    Pike: Ash, Elm, 42", END)
    assert cli("print", "game.rules", "--out", "out").code == 0
    assert all(part in words("out/boards.pdf") for part in ("Ash", "Elm", "Tax: 7", "42", "links: toll"))


def test_the_rulebook_takes_any_markdown(tmp_path):
    deep = "".join(f"{'    ' * level}1. level{level}\n" for level in range(14))
    table = "| a | b | c | d | e |\n" + "| --- " * 5 + "|\n" + "| incomprehensibilities " * 5 + "|\n"
    page = (
        "# T {: #t }\n\n[Goal](#t) \\{: \\#kept \\} [web](https://example.org) [gone](#nowhere) `a`\n\n"
        f"{deep}\n{table}\n> aside\n\n***\n\n```\ncode\n```\n\n![wide](p.svg)\n\n*caption*\n\n"
        "<details><summary>Source</summary>\n\nfolded\n\n</details>\n\nlast"
    )
    picture = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="9000"><text y="20">label</text></svg>'
    )
    typesetter = Typesetter(tmp_path, "T")
    data = Booklet({"a.md": page, "p.svg": picture}, "a.md", typesetter).data
    (pdf := tmp_path / "a.pdf").write_bytes(
        typesetter.pdf("booklet", data | {"part": "rulebook", "size": 10, "paper": Paper.a4.size}, True)
    )
    told = words(pdf)
    wanted = ("{: #kept }", "level13", "incomprehensibilities", "aside", "code", "label", "caption", "last")
    assert [part for part in wanted if part not in told] == [] and "folded" not in told
    links = [link.get_object() for page in PdfReader(pdf).pages for link in page.annotations or []]
    assert [link["/A"]["/URI"] for link in links if "/A" in link] == ["https://example.org"]
    assert "caption" in words(pdf, int(re.search(r"larger on page (\d)", told)[1]) - 1)
