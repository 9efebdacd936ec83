"""`rulecheck print`: the cards, the saved object, and the folder that they go in."""

import csv
import json
import os
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import pytest
from PIL import Image
from printouts import END, contents, is_near, places, words
from pypdf import PdfReader
from support import Run, rules

from rulecheck.publish.printing import cards, simulator
from rulecheck.publish.printing.decks import Card, Deck
from rulecheck.publish.printing.file_names import file_names
from rulecheck.publish.text.faces import Face
from rulecheck.publish.text.looks import Look

MARKUP = '#panic("x") *b* _i_ $x$ <l> @r \\ `c` [b] // ]'
DECKS = """
cards Card(cost: 0..9, power: 0..9) from "cards.csv"
display Card: title name, corner cost, body text, foot "Power {power}", art "art/{name}.png"
cards Role: Chief
zone deck of Card hidden = all
"""
ROWS = [
    ("Archer", 7, 1, 2, "Shoots.\nTwice.", "#008000"),
    ("Scribe", 1, 2, 0, MARKUP, "#0000c0"),
    ("Bore", 1, 3, 0, "On and on. " * 300, ""),
    ("Ghost", 1, 4, 0, "Its sign is \U0010ff00.", ""),
    ("Spy", 1, 5, 0, "W" * 80, ""),
    ("Nobody", 0, 0, 0, "", ""),
]
ONE_CARD = 'cards Card: Ace\ndisplay Card: title name, art "{}"'
RED = (255, 0, 0)
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{}</svg>'


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("printed")
    (folder / "game/art").mkdir(parents=True)
    (folder / "game/game.rules").write_text(rules(DECKS, END))
    with (folder / "game/cards.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("name", "copies", "cost", "power", "text", "colour"), *ROWS])
    for name in ("Archer", "Scribe", "Bore"):
        Image.new("RGB", (40, 30), RED).save(folder / f"game/art/{name}.png")
    Image.new("RGB", (40, 30), RED).save(folder / "game/art/ghost.jpg")
    command = [sys.executable, "-m", "rulecheck", "print", folder / "game", "--out", folder / "out", "--json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return folder / "out", Run(done.returncode, done.stdout, done.stderr)


@pytest.mark.slow
def test_each_copy_is_printed_with_its_own_back_behind_it(printed):
    out, run = printed
    pages = PdfReader(out / "cards.pdf").pages
    assert run.json["pages"]["cards.pdf"] == len(pages) == 4
    width, height = map(float, pages[0].mediabox[2:])
    assert (round(width), round(height)) == (595, 842)

    def slots(page, text):
        """Counted from the middle of the page, in poker cards."""
        spots = places(pages[page])[text]
        return sorted((round((x - width / 2) / 180), round((y - height / 2) / 252)) for x, y in spots)

    assert len(set(slots(0, "Power 2"))) == 7
    assert len(set(slots(1, "Card"))) == 9
    assert set(slots(2, "Chief")) == {(1, 1)}
    assert (slots(3, "Role"), slots(3, "Card")) == ([(-1, 1)], [(0, 1), (1, 1)])
    assert "Nobody" not in words(out / "cards.pdf")


def test_a_cards_text_stays_text(printed):
    out, _ = printed
    assert MARKUP.replace(" ", "") in words(out / "cards.pdf", 0).replace(" ", "")
    assert MARKUP.replace(" ", "") in words(out / "rulebook.pdf").replace(" ", "")


def test_each_card_has_a_picture_whose_colour_fills_the_bleed(printed):
    out, run = printed
    deck = run.json["decks"][0]
    assert [(card["name"], card["copies"]) for card in deck["cards"]] == [row[:2] for row in ROWS[:-1]]
    for path in [deck["back"], *(card["picture"] for card in deck["cards"])]:
        with Image.open(out / path) as picture:
            assert (picture.size, round(picture.info["dpi"][0])) == ((825, 1125), 300)
    with Image.open(out / "cards/card/archer.png") as archer:
        assert archer.getpixel((0, 0))[:3] == archer.getpixel((824, 1124))[:3] == (0, 128, 0)
        assert is_near(archer.getpixel((412, 400)), RED)


def test_problems_are_reported_by_card(printed):
    _, run = printed
    found = {(w["card"], w["kind"]): w["message"] for w in run.json["warnings"] if w["part"] == "Card"}
    assert set(found) == {
        ("Bore", "overflow"),
        ("Spy", "overflow"),
        ("Spy", "art"),
        ("Ghost", "glyph"),
        ("Ghost", "art"),
    }
    assert "U+10FF00" in found["Ghost", "glyph"]
    assert "warning: Card `Ghost`: the art `art/Ghost.png` is missing; did you mean `ghost.jpg`?" in run.err


def test_the_saved_object_cuts_each_card_from_its_sheet(printed):
    out, _ = printed
    deck, lone = json.loads((out / "tabletop-simulator/test.json").read_text())["ObjectStates"]
    assert (deck["Name"], lone["Name"], lone["CardID"], [*lone["CustomDeck"]]) == (
        "DeckCustom",
        "Card",
        200,
        ["2"],
    )
    assert (
        deck["DeckIDs"] == [c["CardID"] for c in deck["ContainedObjects"]] == [100] * 7 + [101, 102, 103, 104]
    )
    assert "(b)" in deck["ContainedObjects"][7]["Description"]
    assert (lone["CustomDeck"]["2"]["NumWidth"], lone["CustomDeck"]["2"]["NumHeight"]) == (2, 2)
    sheet = deck["CustomDeck"]["1"]
    assert Path(sheet["BackURL"].removeprefix("file://")).is_file()
    with Image.open(sheet["FaceURL"].removeprefix("file://")) as picture:
        width, height = picture.width / sheet["NumWidth"], picture.height / sheet["NumHeight"]
        assert (picture.mode, width / height) == ("RGB", 2.5 / 3.5)
        assert is_near(picture.getpixel((width + 10, height / 2)), (0, 0, 192))


def test_a_large_deck_takes_several_sheets_with_the_last_place_kept_free(tmp_path, monkeypatch):
    monkeypatch.setattr(simulator, "trimmed", lambda file, size: Image.new("RGB", size, file))
    face = Face("A", "", "", "", "", Look("A", "#ffffff"), ())
    deck = Deck("Card", "card", [Card(str(number), str(number), face, 1) for number in range(70)], False)
    pictures = {"Card": ["red"] * 70 + ["blue"]}
    files = dict(simulator.saved_object("T", "t", [deck], pictures, "https://example.org/"))
    (found,) = json.loads(files["t.json"])["ObjectStates"]
    assert found["DeckIDs"] == [*range(100, 169), 200]
    full = found["CustomDeck"]["1"]
    assert (full["NumWidth"], full["NumHeight"]) == (10, 7)
    (tmp_path / "sheet").write_bytes(files[full["FaceURL"].removeprefix("https://example.org/")])
    with Image.open(tmp_path / "sheet") as sheet:
        assert 3900 < min(sheet.size) <= max(sheet.size) <= 4096
        assert is_near(sheet.getpixel((sheet.width - 50, sheet.height - 50)), (0, 0, 255))


def test_a_game_with_no_display_line_prints_usable_cards_on_letter(cli, write, monkeypatch):
    monkeypatch.setattr(cards, "_CARDS_TO_A_RUN", 9)
    write("cards Card(cost: 0..9, speed: 0..9):\n    Hare * 10: 3, 8", END)
    run = cli("print", "game.rules", "--out", "out", "--paper", "Letter", "--strict")
    assert (run.code, run.err) == (0, "") and "10 cards with backs, on 4 pages" in run.out
    assert list(PdfReader("out/cards.pdf").pages[2].mediabox) == pytest.approx([0, 0, 612, 792])
    assert all(part in words("out/cards.pdf", 2) for part in ("Hare", "Cost: 3", "Speed: 8"))


@pytest.mark.parametrize(("flags", "copies"), [([], [4, 4, 3]), (["--set", "players=2"], [2, 2, 3])])
def test_there_are_enough_copies_for_any_number_of_players(cli, write, flags, copies):
    roles = "enum Role: Spy\ndisplay Role: title name\nzone roles of Role holds 9 = 3 Spy"
    decks = "cards Coin: Penny * players\ncards Plan: Attack\nzone plans[Player] of Plan = all"
    run = cli("print", write(decks, roles, END, players="2..4"), "--out", "out", "--json", *flags)
    assert [deck["cards"][0]["copies"] for deck in run.json["decks"]] == copies


@pytest.mark.parametrize(
    ("art", "message"),
    [
        ("../secret.png", "is outside the game's folder"),
        ("{folder}/secret.png", "is outside the game's folder"),
        ("link.png", "is outside the game's folder"),
        ("linking.svg", "refers to another file"),
        ("pipe.png", "is not an ordinary file"),
        ("game.rules", "is not a PNG"),
        ("cut.png", "is damaged"),
    ],
)
def test_art_comes_only_from_pictures_in_the_games_folder(cli, write, tmp_path, art, message):
    write(ONE_CARD.format(art.format(folder=tmp_path)), END, name="game/game.rules")
    Image.new("RGB", (9, 9), RED).save("secret.png")
    Path("game/link.png").symlink_to(tmp_path / "secret.png")
    Path("game/linking.svg").write_text(SVG.format('<image href="secret.png" width="9" height="9"/>'))
    Path("game/cut.png").write_bytes(Path("secret.png").read_bytes()[:45])
    os.mkfifo("game/pipe.png")
    run = cli("print", "game", "--out", "out", "--strict")
    assert run.code == 1 and "Card `Ace`: the art" in run.err and message in run.err
    with Image.open("out/cards/card/ace.png") as picture:
        assert not is_near(picture.getpixel((412, 300)), RED)


def test_art_may_be_a_drawing_and_a_back_may_have_its_own(cli, write):
    write(ONE_CARD.format("ace.svg"), END)
    Path("ace.svg").write_text(SVG.format('<rect width="9" height="9" fill="red"/>'))
    Image.new("CMYK", (9, 9), (0, 255, 255, 0)).save("back.jpg")
    assert cli("print", "game.rules", "--out", "out", "--strict").code == 0
    for name, spot in (("ace", (412, 500)), ("back", (0, 0))):
        with Image.open(f"out/cards/card/{name}.png") as picture:
            assert is_near(picture.getpixel(spot), RED)


def test_a_drawing_inside_a_drawing_cannot_reach_a_file_either(cli, write, tmp_path):
    write(ONE_CARD.format("ace.svg"), END, name="game/game.rules")
    Image.new("RGB", (9, 9), RED).save("secret.png")
    link = SVG.format('<image href="{}" width="9" height="9"/>')
    inner = b64encode(link.format(tmp_path / "secret.png").encode()).decode()
    Path("game/ace.svg").write_text(link.format(f"data:image/svg+xml;base64,{inner}"))
    assert cli("print", "game", "--out", "out").code == 0
    with Image.open("out/cards/card/ace.png") as picture:
        assert not is_near(picture.getpixel((412, 500)), RED)


def test_odd_names_make_safe_and_distinct_files():
    names = ["../Up", "up", "UP", "up 2", "CON", "???", "!!!", "Back", "Épée", "火の玉", "x" * 300, ".git"]
    wanted = [
        "up",
        "up-2",
        "up-3",
        "up-2-2",
        "con-card",
        "card",
        "card-2",
        "back-2",
        "epee",
        "火の玉",
        "x" * 80,
        "git",
    ]
    assert file_names(names, taken=["back"]) == wanted


def test_it_replaces_only_its_own_files_and_gives_the_same_bytes(cli, write):
    hosted = ("--sheets-at", "https://example.org/sheets")
    write("cards Card: Ace, Two", END)
    assert cli("print", "game.rules", "--out", "out", *hosted).code == 0
    assert cli("print", "game.rules", "--out", "again", *hosted).code == 0
    assert contents("out") == contents("again")
    assert b'"https://example.org/sheets/card-1-' in contents("out")["tabletop-simulator/test.json"]
    Path("out/cards/card/mine.png").write_text("mine")
    Path("out/cards/card/two.png").write_text("edited")
    before = contents("out")
    run = cli("print", "game.rules", "--out", "out")
    assert run.code == 2 and "two.png: error E403: this has changed since `print` made it" in run.err
    assert contents("out") == before
    write(END)
    run = cli("print", "game.rules", "--out", "out", "--json")
    assert run.json["kept"] == ["cards/card/two.png"] and "cards.pdf" in run.json["removed"]
    left = [
        ".rulecheck-print.json",
        "cards/card/mine.png",
        "cards/card/two.png",
        "reference.pdf",
        "rulebook.pdf",
    ]
    assert sorted(contents("out")) == left


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out", "out", "--set", "players=9"], "E401"),
        (["--out", "out", "--set", "speed=9"], "there is no setting called `speed`"),
        (["--out", "out", "--sheets-at", "sheets"], "`--sheets-at` needs an address"),
        (["--out", "game.rules"], "this is not a folder"),
    ],
)
def test_bad_input_writes_nothing(cli, write, flags, message):
    run = cli("print", write(END), *flags)
    assert run.code == 2 and message in run.err and os.listdir() == ["game.rules"]


def test_a_slip_in_the_copies_does_not_print_for_ever(cli, write):
    run = cli("print", write("cards Card: Ace * 9000, Two * 9000", END), "--out", "out")
    assert run.code == 2 and "this would print over 10,000 cards" in run.err
