"""`reads`, `unlisted` and the layout of a face: what they show, and that they change nothing else."""

import random
import re

import pytest
from generated.drafts import MAIN, draft
from generated.games import GAUGE, load, machine_of
from generated.marks import with_marks
from support import rules
from test_editor import open_at, project, renamed  # noqa: F401

from rulecheck.diagnostics import Source
from rulecheck.editor.completion import suggestions
from rulecheck.editor.formatting import formatted
from rulecheck.machine.printing import machine_text
from rulecheck.publish.text.faces import face_of
from rulecheck.publish.text.variants import variants
from rulecheck.syntax import nodes as n

CARDS = """
    enum Tone(heat: 0..9):
        dark_red: 7
        blue: 1
    cards Card(cost: 0..9, power: 0..9, is_hot: bool, tone: Tone?):
        ## Draw *two* cards.
        Old_King * 2: 1, 2, true, dark_red
        Imp: 3, 0, false, none
    display Card:
        Old_King: "<b>King</b>"
    zone field of Card holds 2 with damage: 0..3 = 0, is_used: bool = false unlisted
    play:
        tie
"""
GAME = rules(
    CARDS,
    """
    display Card: title name, corner cost, foot "{power} {{x}} {tone.heat}", art "{power}.png"
    let limit = 3
    state spent: 0..9 = 0 unlisted
    zone deck of Card = all unlisted
    define playable(who: Player, card: Card) reads "{who} can pay {limit} for {card}" = card.cost <= limit
    """,
)


def faces(layout, kind="Card"):
    parts = variants(load({MAIN: rules(CARDS, layout)})).parts()
    return [face_of(parts, kind, index) for index in (0, 1)]


@pytest.mark.parametrize(
    ("slot", "shown", "expected"),
    [
        ("corner", "cost", ["1", "3"]),
        ("corner", "power", ["2", "0"]),
        ("title", '"{copies} × {name}"', ["2 × <b>King</b>", "1 × Imp"]),  # noqa: RUF001
        ("corner", "tone.heat", ["7", ""]),
        ("foot", '"{cost} · {power}/{power}"', ["1 · 2/2", "3"]),
        ("foot", "is_hot", ["hot", ""]),
        ("foot", '"{tone}, {is_hot}, {power}/{cost} · {is_hot}"', ["dark red, hot, 2/1 · hot", "0/3"]),
        ("foot", r'"{{\"{cost}\"}} ({tone})"', ['{"1"} (dark red)', '{"3"}']),
        ("body", r'"{text}\nPower {power}"', ["Draw two cards.\nPower 2", "Power 0"]),
        ("art", '"art/{name}.png"', ["art/Old_King.png", "art/Imp.png"]),
        ("art", '"{tone}.png"', ["dark_red.png", ""]),
    ],
)
def test_a_slot_shows(slot, shown, expected):
    assert [getattr(face, slot) for face in faces(f"display Card: {slot} {shown}")] == expected


def test_the_name_and_the_text_show_once_unless_told_otherwise():
    king, _ = faces("display Card: corner cost")
    assert (king.title, king.body, king.fields) == ("<b>King</b>", "Draw two cards.", (("Cost", "1"),))
    king, _ = faces('display Card: foot text, title ""')
    assert (king.title, king.body, king.foot) == ("", "", "Draw two cards.")


def test_a_card_with_no_layout_shows_all_that_it_has():
    king, imp = faces("")
    assert (king.corner, king.body, king.foot) == ("1", "Draw two cards.", "Power: 2 · Hot · Tone: dark red")
    assert (imp.title, imp.foot, imp.fields) == ("Imp", "Power: 0", (("Cost", "3"), ("Power", "0")))
    assert faces("", "field") == [king, imp]


def test_unlisted_marks_what_it_follows():
    nodes = (node for declaration in load({MAIN: GAME}).declarations for node in declaration.walk())
    marked = [
        node.name.word for node in nodes if isinstance(node, n.State | n.Zone | n.Field) and node.is_unlisted
    ]
    assert marked == ["is_used", "spent", "deck"]


def test_the_new_words_are_still_names():
    game = load(
        {
            MAIN: rules("""
                enum art(foot: 0..3):
                    title: 1
                    corner: 2
                display art:
                    title: "Title"
                let unlisted = 2
                state body: 0..3 = unlisted
                zone pile of art holds unlisted
                define reads(n: 0..3) = n + title.foot
                play:
                    body = reads(unlisted)
                    tie
            """)
        }
    )
    assert not any(node.is_unlisted for node in (*game.all(n.State), *game.all(n.Zone)))
    assert machine_of(game)


@pytest.mark.slow
def test_marks_change_no_machine():
    compared = 0
    for seed in range(6):
        files = draft(random.Random(seed))
        files[MAIN] += f"let {GAUGE} = 1\n"
        plain, marked = machine_of(load(files)), machine_of(load(with_marks(files)))
        assert (plain and machine_text(plain)) == (marked and machine_text(marked))
        compared += bool(plain)
    assert compared > 3


def test_diff_finds_no_change(cli, write):
    game = "cards Card(cost: 0..9):\n    Imp: 1\nstate gold: 0..9 = 0\ndefine price(c: Card) = c.cost\n"
    game += "play:\n    P1 chooses c in Card\n    gold += price(c)\n    win P1\n"
    paths = write(game, name="old.rules"), write(with_marks({MAIN: game})[MAIN])
    run = cli("diff", *paths, "--verdicts", "skip", "--plays", "0", "--jobs", "1")
    assert run.code == 0
    assert "equivalent" in run.out.lower()


def test_the_formatter_leaves_the_words_alone():
    untidy = GAME.replace("title name, ", "title name ,").replace(') reads "', ')reads"')
    assert formatted(Source("game.rules", untidy)) == GAME


@pytest.mark.parametrize(
    ("marked", "old"),
    [
        ("{|who}", "who"),
        ("(|cost", "cost"),
        ('"{|power}', "power"),
        ("let |limit", "limit"),
        (".|heat", "heat"),
    ],
)
def test_a_rename_reaches_the_holes(project, marked, old):  # noqa: F811
    assert renamed(project, marked, "fresh", GAME) == {"game.rules": re.sub(rf"\b{old}\b", "fresh", GAME)}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('display Tone: title name, foot "a, body", co|', "corner body art"),
        ("display Card: corner |", "cost power is_hot tone name text copies"),
        ('display Card: foot "{cost}/{p|', "cost power is_hot tone name text copies"),
        ('display Card: foot "{tone.|', "heat name text"),
        ('display Card: foot "{cost} p|', ""),
        ('define f(p: Player, n: 0..3) reads "{p} has {|', "p n players"),
        ("define f(p: Player) |", "reads"),
    ],
)
def test_completion_knows_the_marks(project, line, expected):  # noqa: F811
    path, offset = open_at(project, line, rules(CARDS, line.replace("|", "")))
    assert " ".join(each.word for each in suggestions(project, path, offset)) == expected
