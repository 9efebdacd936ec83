"""What the language server knows of a game: renaming, completion, and parsing after an edit."""

import asyncio
import os
import random
import re
from pathlib import Path

import pytest
from support import SPEC, TESTS

from rulecheck.diagnostics import Source, Span
from rulecheck.editor.checks import Check
from rulecheck.editor.completion import suggestions
from rulecheck.editor.hover import describe
from rulecheck.editor.outline import outline
from rulecheck.editor.positions import Document
from rulecheck.editor.project import Project, real
from rulecheck.editor.renaming import Refusal, rename
from rulecheck.editor.reuse import FileParser
from rulecheck.syntax import nodes
from rulecheck.syntax.parser import parse

GAME = """game "Garden"
players 2
option long: bool = false
ruling edge "Does it wrap?":
    wraps: "Yes."
    stops: "No."
grid Cell: 2 by 2
enum Plant(height: 1..3):
    rose: 1
    "tall fern": 2
enum Hue: rose, blue, Skip
die Coin: heads, tails
cards Seed(kind: Plant) from "seeds.csv"
display Plant:
    rose: "Red"
pattern Pair on Cell:
    "Q Z"
state bed[Cell]: Plant? = picture("rose .", ". rose")
let limit = 2
score p = limit

## Sow {limit + 1} times.
rule sow(p: Player):
    p chooses plant in Plant where plant.height <= limit
    p chooses spot in Pair
    bed[spot.Q] = plant
    roll side in Coin
    check sown: bed[spot.Q] != none
    p chooses hue in Hue else "Skip"

play:
    if long or edge == wraps or bed[a1] == Plant.rose or bed[b1] == "tall fern":
        sow(P1)
    tie

expect sown in sow: "Why not."
example "One" with long = true, edge = stops:
    sow(P1):
        P1 picks "tall fern", "Pair(a1, b1)"
        chance picks heads
        P1 picks "Skip"
    check limit == 2
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("seeds.csv").write_text("name,kind\nHip,tall fern\n")
    return Project()


def open_at(project, marked, text=GAME, name="game.rules"):
    project.disk_changed()
    project.edit(real(name), text)
    return real(name), text.index(marked.replace("|", "")) + marked.index("|")


def renamed(project, marked, new, text=GAME, name="game.rules"):
    path, offset = open_at(project, marked, text, name)
    mention = project.games_of(path)[0].mentions.at(str(path), offset)
    texts = {}
    for span, word in sorted(rename(project, mention, new), key=lambda edit: -edit[0].start):
        old = texts.get(Path(span.source.path).name, span.source.text)
        texts[Path(span.source.path).name] = old[: span.start] + word + old[span.end :]
    return texts


@pytest.mark.parametrize(
    ("marked", "old"),
    [
        ("{|limit", "limit"),
        ("with |long", "long"),
        ("= |stops", "stops"),
        ("picks |heads", "heads"),
        ('"|Pair(', "Pair"),
        ("plant.|height", "height"),
        ("spot.|Q", "Q"),
        ("expect |sown", "sown"),
        ("display |Plant", "Plant"),
        ("chooses |spot", "spot"),
    ],
)
def test_a_rename_reaches_every_mention(project, marked, old):
    assert renamed(project, marked, "fresh") == {"game.rules": GAME.replace(old, "fresh")}


def test_a_rename_leaves_other_things_of_the_same_name(project):
    expected = GAME.replace("rose", "lily").replace("Hue: lily", "Hue: rose")
    assert renamed(project, '("|rose', "lily") == {"game.rules": expected}
    expected = GAME.replace("sow(", "dig(").replace("in sow:", "in dig:")
    assert renamed(project, "in |sow:", "dig") == {"game.rules": expected}
    assert renamed(project, "score |p", "q") == {"game.rules": GAME.replace("score p", "score q")}


@pytest.mark.parametrize("heading", ["(p: Player)", "(\n    p: Player  # whose: anybody's\n)"])
def test_a_turn_stays_one_under_another_name(project, heading):
    plain = GAME.replace("sow(p: Player)", f"sow{heading}")
    marked = GAME.replace("sow(p: Player)", f"sow{heading} as turn")
    for text in (plain, marked):
        named = text.replace("sow(", "turn(").replace("in sow:", "in turn:")
        assert renamed(project, "in |turn:", "sow", named) == {"game.rules": marked}


def test_a_value_may_get_a_name_that_needs_quotes(project):
    assert renamed(project, "|blue", "sky blue") == {"game.rules": GAME.replace("blue", '"sky blue"')}


@pytest.mark.parametrize(
    ("marked", "new", "reason"),
    [
        ("let |limit", "bed", "already"),
        ("let |limit", "spot", "already"),
        ("let |limit", "while", "reserved"),
        ("let |limit", "size", "built in"),
        ("let |limit", "2x", "made of letters"),
        ("let |limit", "a b", "made of letters"),
        ("grid |Cell", "Player", "built in"),
        ("check |sown", "stuck", "built in"),
        ("|tails", "heads", "already means"),
        ("|heads,", "Skip", "would not do"),
        ("|play:", "go", "built in"),
        ("|score p", "points", "built in"),
        ("sow(|P1)", "me", "built in"),
        ("[|a1]", "corner", "built in"),
        ('|"tall fern": 2', "fern", "sheet seeds.csv:2"),
        ("Seed(|kind", "sort", "sheet seeds.csv, as a heading"),
        ("blue, |Skip", "Hop", "could mean another"),
    ],
)
def test_a_rename_is_refused(project, marked, new, reason):
    with pytest.raises(Refusal, match=reason):
        renamed(project, marked, new)


def test_a_rename_may_not_capture_a_name_or_miss_one_in_a_broken_line(project):
    with pytest.raises(Refusal, match="already means"):
        renamed(project, "let |corner", "a1", GAME + "let corner = b2\n")
    with pytest.raises(Refusal, match="errors first"):
        renamed(project, "let |limit", "most", GAME + "let more = limit +\n")


def test_a_rename_follows_a_shared_file_into_every_game(project):
    Path("shared.rules").write_text("let stake = 1\n")
    games = {
        f"{n}.rules": f'game "{n}"\nplayers 2\nuse "shared.rules"\nlet {n} = stake\nplay:\n    tie\n'
        for n in "ab"
    }
    for name, text in games.items():
        Path(name).write_text(text)
    assert renamed(project, "= |stake", "bet", games["a.rules"], "a.rules") == {
        "shared.rules": "let bet = 1\n",
        **{name: text.replace("stake", "bet") for name, text in games.items()},
    }
    with pytest.raises(Refusal, match="already"):
        renamed(project, "= |stake", "b", games["a.rules"], "a.rules")


def offered(project, old, typed):
    text = GAME.replace(old, typed.replace("|", ""), 1)
    path, _ = open_at(project, "|game", text)
    return [each.word for each in suggestions(project, path, GAME.index(old) + typed.index("|"))]


LINE = "bed[spot.Q] = plant"


@pytest.mark.parametrize(
    ("old", "typed", "expected"),
    [
        (LINE, "plant.|", ["height"]),
        (LINE, "bed[spot.|", ["cells", "facing", "Q", "Z"]),
        (LINE, "if bed[spot.Q].h|", ["height"]),
        (LINE, "move next(p).|", ["seat"]),
        (LINE, "let n = sum(c.| for c in spot.cells)", ["column", "row"]),
        (LINE, "p chooses s in Seed where s.|  # soon", ["copies", "kind"]),
        (LINE, "let h = Hue.|", ["rose", "blue", "Skip"]),
        (LINE, "let h = max(\n        1,\n        plant.|\n    )", ["height"]),
        (
            'if long or edge == wraps or bed[a1] == Plant.rose or bed[b1] == "tall fern":',
            "while bed[a1].|",
            ["height"],
        ),
        ("let limit = 2", "define f(s: Seed) = s.kind.|", ["height"]),
        ("{limit + 1}", "{Coin.|", ["heads", "tails"]),
        ("let limit = 2", "zone z of Seed ordered |", ["hidden", "holds", "seen", "unlisted", "with"]),
        ("rule sow(p: Player):", "rule sow(p: Player) |", ["as", "nests"]),
        ("rule sow(p: Player):", "rule sow(p: Player) as |", ["turn"]),
        ("let limit = 2", "zone z of Seed seen |", ["by"]),
        ('expect sown in sow: "Why not."', "expect sown in |", ["sow", "play"]),
        ("let limit = 2", "let |", []),
        (LINE, "# plant.|", []),
        (LINE, 'p chooses x in Hue else "a.|"', []),
    ],
)
def test_completion_gives_just_these(project, old, typed, expected):
    assert offered(project, old, typed) == expected


@pytest.mark.parametrize(
    ("old", "typed", "present", "absent"),
    [
        (LINE, "|", {"spot", "plant", "p", "bed", "sow", "draw", "if"}, {"side", "hue", "rule"}),
        (LINE, "draw 2 from pl|", {"plant", "limit", "size", '"tall fern"'}, {"side", "draw"}),
        (LINE, "move plant |", {"from", "and"}, {"plant", "to"}),
        (LINE, "if any(| for c in Cell)", {"c", "spot"}, {"side"}),
        ("let limit = 2", "ru|", {"rule", "example", "assumed"}, {"draw", "bed"}),
        ("let limit = 2", "state s: |", {"Plant", "bool"}, {"plant"}),
        ('expect sown in sow: "Why not."', "expect |", {"sown", "stuck"}, {"bed"}),
        ("chance picks heads", "chance picks |", {"heads"}, {"side"}),
    ],
)
def test_completion_knows_what_is_in_view(project, old, typed, present, absent):
    words = set(offered(project, old, typed))
    assert present <= words and not absent & words


def dump(tree):
    if isinstance(tree, nodes.Node):
        return type(tree), {name: dump(part) for name, part in vars(tree).items()}
    if isinstance(tree, Span):
        return tree, tree.source.text
    return [dump(part) for part in tree] if isinstance(tree, list) else tree


def test_parsing_after_edits_gives_what_a_fresh_parse_gives():
    chance, parser = random.Random(1), FileParser()
    whole = GAME + "assumed let last = 1\n"
    for _ in range(40):
        place = chance.randrange(len(whole))
        typed = chance.choice(["\n", "\n\n## {x\n", "(", " ", "#", "a", "\nlet limit = 2\n", ""])
        source = Source("game.rules", whole[:place] + typed + whole[place + chance.randrange(3) :])
        reused, fresh = [], []
        assert dump(parser.parse(source, reused)) == dump(parse(source, fresh))
        assert reused == fresh


def test_a_newer_save_can_end_a_check_at_once():
    async def start_and_stop():
        told = []
        check = Check(SPEC / "elemasters" / "elemasters.rules", [[], []], told.append)
        await asyncio.sleep(0)
        process = check._process
        check.stop()
        await asyncio.wait([check.task])
        return told, process

    told, process = asyncio.run(start_and_stop())
    assert told == [] and process.wait() != 0
    with pytest.raises(ProcessLookupError):
        os.kill(process.pid, 0)


VOYAGE = (TESTS / "boards/voyage.rules").read_text() + (
    'example "Off":\n    turn(P1):\n        P1 picks "Travel", [hull, northeast]\n    check wind != east\n'
)


@pytest.mark.parametrize(
    ("marked", "old"),
    [
        ("linked by |Road", "Road"),
        ("map |Town", "Town"),
        ("Gap of |Cell", "Cell"),
        ("links |Gap", "Gap"),
        (", |target in", "target"),
        ("exits(|source)", "source"),
        ("after(|fence(", "fence"),
        ("+ |tolls(", "tolls"),
        ("[|hull, northeast]", "hull"),
    ],
)
def test_a_rename_reaches_boards_parts_and_rules_in_formulas(project, marked, old):
    assert renamed(project, marked, "fresh", VOYAGE) == {"game.rules": re.sub(rf"\b{old}\b", "fresh", VOYAGE)}


@pytest.mark.parametrize("marked", ["r.|ends", "wind: |Compass", "= |east", "= |reach(", "and |after("])
def test_what_boards_bring_cannot_be_renamed(project, marked):
    with pytest.raises(Refusal, match="built in"):
        renamed(project, marked, "fresh", VOYAGE)


@pytest.mark.parametrize(
    ("marked", "told"),
    [
        ("linked by |Road", "enum Road(one: Town"),
        ("gap in |Gap", "links Gap of Cell"),
        ("r.|ends", "an attribute of `Road`: a collection of `Town`"),
        ("wind = |way", "`way` is a fixed value: a `Compass` point"),
        ("sail(source, |target)", "target in exits(source)"),
        ("and |after(", "after(rule(...), formula)"),
        ("= |reach(", "reach(b for a in starts"),
        ("= |east", "a `Compass` point"),
    ],
)
def test_hover_tells_of_boards(project, marked, told):
    path, offset = open_at(project, marked, VOYAGE)
    analysis = project.games_of(path)[0]
    assert told in describe(analysis, analysis.mentions.at(str(path), offset), None)


SAIL = 'p chooses source in Cell where board[source] == p, target in exits(source) else "Stay":'
STEP = "wind = way"


@pytest.mark.parametrize(
    ("old", "typed", "present", "absent"),
    [
        (STEP, "wind = |", {"town", "way", "northeast", "Compass", "neighbours", "after", "reach"}, {"gap"}),
        (STEP, "p chooses one in Cell, two in |", {"one", "Cell"}, {"two"}),
        (STEP, "p chooses one in |, two in Cell", {"Cell"}, {"one", "two"}),
        (STEP, "p chooses one in Cell, two in Cell where |", {"one", "two"}, set()),
        (STEP, "p chooses one in Cell, |", set(), {"one", "Cell", "size"}),
        (STEP, "p chooses one in Gap, two in one.|", {"ends"}, {"column"}),
        (STEP, "let r = link(york, hull).|", {"ends", "toll"}, {"column"}),
        (STEP, "if after(|", {"sail", "fence"}, set()),
        (STEP, "wind = Compass.|", {"north", "southwest"}, {"york"}),
        (SAIL, SAIL.replace('"Stay"', '"Stay" when |'), {"p"}, {"source", "target"}),
        ("links Gap of Cell", "|", {"map", "links", "grid"}, set()),
        ("links Gap of Cell", "links |", set(), {"Cell"}),
        ("links Gap of Cell", "links Gap of |", {"Cell"}, set()),
        ("links Gap of Cell", "map Port |", {"linked", "from"}, {"Cell"}),
        ("links Gap of Cell", "map Port linked by |", {"Road"}, set()),
        ("links Gap of Cell", "grid Sea: |", {"hexagon"}, set()),
        ("links Gap of Cell", "grid Sea: 3 by 3 |", {"hexagonal", "with", "wrapped"}, {"sideways"}),
        ("links Gap of Cell", "grid Sea: 3 by 3 with |", {"diagonals"}, {"Cell"}),
    ],
)
def test_completion_knows_boards_and_parts(project, old, typed, present, absent):
    path, _ = open_at(project, "|game", VOYAGE.replace(old, typed.replace("|", "")))
    words = {each.word for each in suggestions(project, path, VOYAGE.index(old) + typed.index("|"))}
    assert present <= words and not absent & words


def test_a_moved_board_is_reused_as_it_would_be_parsed():
    parser = FileParser()
    for text in (VOYAGE, "\n\n" + VOYAGE, VOYAGE.replace("hexagon 2", "2 by 2 hexagonal wrapped")):
        source = Source("game.rules", text)
        assert dump(parser.parse(source, [])) == dump(parse(source, []))


def test_the_outline_lists_maps_and_links():
    source = Source("game.rules", VOYAGE)
    listed = {entry.name: entry for entry in outline(Document(source, VOYAGE), parse(source, []))}
    assert (listed["Gap"].detail, listed["Gap"].kind) == ("links", listed["Cell"].kind)
    assert [child.name for child in listed["Town"].children] == ["x", "y", "york", "hull", "St Ives", "skye"]
