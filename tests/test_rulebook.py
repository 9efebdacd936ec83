"""The rulebook, the worked examples and the reference page."""

import random
import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from importlib import resources
from pathlib import Path

import markdown
import pytest
from generated.drafts import MAIN, draft
from generated.games import load, machine_of
from generated.statements import GAUGE
from support import CASES, SPEC, TESTS, rules, served

from rulecheck.checking.games import load_one
from rulecheck.publish.english import tell_expression, tell_statement
from rulecheck.publish.reports.rulings import _assumption
from rulecheck.publish.rulebook import pages
from rulecheck.publish.text.names import anchor
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n


class Page(HTMLParser):
    """What a reader gets once Markdown has run."""

    def __init__(self, source):
        super().__init__()
        source = re.sub(r"(?s)\A---.*?---", "", source)
        self.tags, self._pieces, self._folded, self._open = [], [], [], []
        extensions = ["admonition", "attr_list", "md_in_html", "tables", "pymdownx.details"]
        self.html = markdown.markdown(source, extensions=[*extensions, "pymdownx.superfences"])
        self.feed(self.html)
        self.words, self.folded = (" ".join("".join(part).split()) for part in (self._pieces, self._folded))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.handle_data(f" {dict(attributes)['alt']} " if tag == "img" else "")
        self._open += [tag] if tag == "details" else []
        self.handle_data(" " if tag in ("li", "p", "td", "dt", "dd") else "")

    def handle_endtag(self, tag):
        self.handle_data(" " if tag in ("li", "p", "td", "dt", "dd", "text") else "")
        if tag == "details":
            self._open.pop()

    def handle_data(self, data):
        (self._folded if self._open else self._pieces).append(data)

    def values(self, attribute):
        return [found[attribute] for _, found in self.tags if attribute in found]


def read(game):
    return {name[:-3]: Page(source) for name, source in pages(game).items() if name.endswith(".md")}


def inline(*parts, players=2, **others):
    return load({"game.rules": rules(*parts, players=players), **others})


def in_order(words, *wanted):
    at = 0
    for piece in wanted:
        assert piece in words[at:], f"{piece!r} is not in {words[at:]!r}"
        at = words.index(piece, at) + len(piece)


def assert_links_land(book):
    for name, page in book.items():
        ids = page.values("id")
        assert len(ids) == len(set(ids))
        for address in page.values("href"):
            file, _, place = address.partition("#")
            if place and (target := book.get(file.removesuffix(".md") or name)):
                assert place in target.values("id"), address


ORCHARD = """
    option feast: bool = false
    ruling last_fruit "May you shake a bare tree?":
        no_shake: "No."
        may_shake as written: "Yes."
    let share = 6 - players
    assumed cards Fruit(value: 1..3):
        Cherry * (5 if feast else 3): 1
        ## The prize.
        Melon: 3
    die Weather: sun, sun, rain
    zone tree of Fruit hidden = all
    zone basket[Player] of Fruit
    score p = sum(fruit.value for fruit in basket[p])

    ## [OR-1, OR-2] Each player may hold {share} fruits.
    rule pick(p: Player):
        if size(basket[p]) < share:
            draw from tree to basket[p]

    rule turn(p: Player):
        p chooses:
            "Pick":
                pick(p)
            "Shake" when size(tree) > 1 or last_fruit == may_shake:
                roll sky in Weather
                if last_fruit == may_shake:
                    lose
            "Rest" when size(basket[p]) > 0:
                pass

    rule warm_up:
        shuffle_nothing()
    rule shuffle_nothing:
        pass
    rule stage:
        move Cherry from tree to basket[P2]

    ## Leave some for the birds.
    note manners "Be kind"

    play:
        warm_up()
        while size(tree) > 0:
            for p in Player:
                turn(p)
        win best(p for p in Player by score(p))

    example "The Melon":
        stage()
        turn(P1):
            P1 cannot pick "Rest"
            P1 picks "Pick"
            chance picks Melon
        check score(P1) == 3
"""


@pytest.fixture(scope="module")
def orchard():
    return read(inline(ORCHARD, players="2..4"))


def test_the_rulebook_follows_the_order_of_play(orchard):
    in_order(
        orchard["index"].words,
        "2 to 4 players",
        "Setting up",
        "Shuffle all the fruits to make the tree, face down. Warm up.",
        "Shuffle nothing Do nothing.",
        "Components",
        "How to play As long as the tree is not empty, repeat: For each "
        "player in turn, that player takes a turn.",
        "Turn Choose one of these: Pick: Each player may hold 4† fruits.",
        "Shake (only if the tree holds more than 1 fruit): Roll the weather die and note the sky.",
        "Ending and scoring Play stops when the tree is empty.",
        "The winner is the player with the highest score.",
        "Your score is the total value of the fruits in your basket.",
        "Table manners: Be kind. Leave some for the birds.",
    )
    assert_links_land(orchard)


def test_numbers_come_from_the_rules(orchard):
    in_order(
        orchard["index"].words,
        "4 fruits (4 fruits with feast off; 6 fruits with feast on). (Assumed.)",
        "sun, sun, rain",
        "Each player may hold 4† fruits. († 4 with 2 players; 3 with 3; 2 with 4.)",
        "Cherry 3 (3 with feast off; 5 with feast on) 1 Melon 1 3 The prize.",
        "Feast (It changes Fruit.)",
    )
    assert "Changes with the number of players." in orchard["index"].folded


def test_other_readings_and_the_source_are_folded_away(orchard):
    page = orchard["index"]
    assert "verybody loses" not in page.words
    assert "Ruling: May you shake a bare tree? No." in page.words
    assert "rulings.md#ruling-last_fruit" in page.values("href")
    in_order(
        page.folded,
        "If the reading “may shake” is in use, everybody loses.",
        'rule turn(p: Player): p chooses: "Pick": pick(p)',
    )
    assert {"rule-play", "rule-turn", "rule-pick", "rule-stage"} <= set(page.values("id"))
    assert "Stage" not in page.words
    assert "OR-1" not in page.words and "[OR-1, OR-2] Each player" in page.folded


def test_an_example_is_pictured_before_and_after(orchard):
    in_order(
        orchard["examples"].words,
        "P1 takes a turn. P1 may not choose “Rest”. P1 chooses “Pick”.",
        "Melon (value 3) is drawn from the tree to P1's basket.",
        "Before. Tree: Cherry (Value 1) ×2, Melon (Value 3).",  # noqa: RUF001
        "P1. Basket: empty. P2. Basket: Cherry (Value 1).",
        "After. Tree: Cherry (Value 1) ×2. P1. Basket: Melon (Value 3). P2. Basket: Cherry (Value 1).",  # noqa: RUF001
        "P1's score is 3.",
    )


def test_a_failing_example_is_not_passed_off_as_true():
    words = read(inline(ORCHARD.replace("score(P1) == 3", "score(P1) == 2")))["examples"].words
    assert "The rules do not play out as this example says" in words
    assert "score is 2" not in words
    words = read(inline(ORCHARD.replace("chance picks Melon", "P2 picks Melon")))["examples"].words
    assert "it is not for P2 to pick: at game.rules:" in words


def test_boards_and_patterns_are_drawn():
    book = read(
        inline("""
            grid Cell: 9 by 9
            pattern Hook on Cell turned:
                "A ."
                "X X"
            state board[Cell]: Player? = picture(". P2")
            rule turn(p: Player):
                p chooses spot in Cell where board[spot] == none
                board[spot] = p
            play:
                turn(P1)
                tie
            example "A corner":
                turn(P1):
                    P1 picks a2
                check board[a2] == P1
        """)
    )
    set_up, *_, hook = book["index"].values("alt")
    assert set_up == "The board: b1 P2. Key: P2."
    assert hook == "Hook: a2 A, a1 X, b1 X. Key: square A, square X, not part of it."
    assert book["examples"].values("alt") == [
        "Before. The board: b1 P2. Key: P2, (part of the board).",
        "After. The board: a2 P1, b1 P2. Key: P1, P2, changed, (part of the board).",
    ]


def test_a_game_written_wholly_in_play():
    words = read(load_one(CASES / "classics/tic_tac_toe.rules"))["index"].words
    in_order(
        words,
        "How to play Repeat until the game ends: For each player in turn: "
        "That player chooses a cell that is empty.",
        "Ending and scoring",
        "where every cell in that line holds that player's piece, that player wins.",
        "If no cell is empty, the game ends in a tie.",
    )


def test_an_ending_keeps_the_condition_under_which_its_rule_is_run():
    words = read(
        inline("""
            state oil: 0..3 = 3
            rule finish:
                tie
            play:
                repeat:
                    P1 chooses amount in 0..oil
                    oil -= amount
                    if oil == 0:
                        finish()
        """)
    )["index"].words
    assert (
        "Ending and scoring If the oil is 0: The game ends. Finish. Finish The game ends in a tie." in words
    )


def test_the_reference_tells_a_rule_once_and_explains_only_the_marks_that_it_uses(orchard):
    book = read(
        inline("## Give out the cards.\nrule deal:\n    pass\nplay:\n    deal()\n    tie", players="2..3")
    )
    assert book["reference"].words.count("Deal") == 1
    assert "Deal. Give out the cards." in book["reference"].words
    for name in ("index", "reference"):
        assert "marked †" in orchard[name].words and "†" not in book[name].words


def test_the_reference_never_gives_part_of_a_menu():
    words = read(load_one(SPEC / "planet-masters"))["reference"].words
    in_order(words, "Conquer: Attack", "Invasion", "Destruction", "Pressure", "Take nothing")


def test_a_designers_headings_become_chapters():
    book = read(
        inline("""
            rule turn(p: Player):
                p chooses side in [true, false]
                trade()
                fight()

            # Fighting

            ## Roll high.
            rule fight:
                pass

            # TODO later

            # Trading

            ## Swap freely.
            rule trade:
                pass
            play:
                turn(P1)
                tie
        """)
    )
    in_order(book["index"].words, "Fighting Fight. Roll high.", "Trading Trade. Swap freely.")
    assert "TODO" not in book["index"].words


NASTY = "<script>x</script> | {x} *a* [b](c) `d` {: #e }"


def test_names_and_cells_stay_text():
    game = inline(
        f"""
        cards Unit(cost: 0..9) from "units.csv"
        die _d_: "{NASTY}"
        zone deck of Unit = all
        note "{NASTY}"
        rule _a_(p: Player):
            p chooses:
                "{NASTY}":
                    move "{NASTY}" from deck to deck
                    win p
        play:
            _a_(P1)
        example "{NASTY}":
            _a_(P1):
                P1 picks "{NASTY}"
            check ended
        """,
        **{"units.csv": f"name,cost\n{NASTY},1\n"},
    )
    book = read(game)
    assert_links_land(book)
    for page in book.values():
        assert NASTY in page.words
        assert "script" not in dict(page.tags) and "<em>a<" not in page.html
        assert "c" not in page.values("href") and "e" not in page.values("id")


@pytest.mark.parametrize(
    ("written", "html"),
    [
        ("*Now* <b onclick=x>", "<p><em>Now</em> &#60;b onclick&#61;x&#62;</p>"),
        ("[go](https://example.org)", '<p><a href="https&#58;//example.org">go</a></p>'),
        ("[go](vbscript:x) [on](tel:1)", "<p>&#91;go&#93;(vbscript&#58;x) <a>on</a></p>"),
        ("[go](javascript:alert(1))", "<p>&#91;go&#93;(javascript&#58;alert(1))</p>"),
        ("[go]({javascript}:x)", "<p><a>go</a></p>"),
        ("![a map](https://example.org/a.png)", "<p>a map</p>"),
        ("[AB-1] Take {2 + 1} {{of them}}.", "<p>Take 3 &#123;of them&#125;.</p>"),
        ("[AB-1] Take one (AB-Q2, AB-3) plane (B-52).", "<p>Take one plane (B-52).</p>"),
        ('Find {"*x*"}.', "<p>Find &#42;x&#42;.</p>"),
    ],
)
def test_prose_is_markdown_without_html_scripts_or_images(written, html):
    game = inline('enum Word: javascript, "*x*"', f"## {written}\nplay:\n    tie")
    assert prose_html(game, game.play.prose) == html


def test_prose_for_one_configuration():
    game = inline("## Deal {9 - players}.\nplay:\n    tie", players="2..4")
    assert prose_html(game, game.play.prose, {"players": 4}) == "<p>Deal 5.</p>"


def test_anchors_are_distinct_and_plain():
    found = {anchor("rule", name) for name in ("a b", "a-b", "a_b", "a-20-b", "A_b", "_a", "é", "è", "")}
    assert len(found) == 9
    assert all(re.fullmatch(r"rule-[\w-]*", name, re.ASCII) for name in found)


@pytest.mark.slow
def test_generated_games_all_have_a_rulebook():
    drafts = (draft(random.Random(seed)) for seed in range(25))
    loaded = (load(files | {MAIN: f"{files[MAIN]}state {GAUGE}: -9999..9999 = 0\n"}) for files in drafts)
    games = list(filter(machine_of, loaded))
    assert len(games) > 15
    for game in games:
        book = read(game)
        assert_links_land(book)
        assert {anchor("rule", rule.name.word) for rule in game.all(n.Rule)} <= set(
            book["index"].values("id")
        )
        told = [book["index"].words, book["reference"].words]
        told += [tell_expression(game, claim.condition) for claim in game.all(n.Claim)]
        nodes = (node for rule in game.all(n.Rule) for node in rule.walk())
        told += [tell_statement(game, node) for node in nodes if isinstance(node, n.Statement)]
        assert not re.search(r"[\ue000-\uf8ff\[\]]|==|!=|Phrase\(", " ".join(told))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Four sample games, and one with far more rules than a page can hold."""
    folder = tmp_path_factory.mktemp("rulebook")
    many = [
        f"## Step {at} takes a good many words to explain, as steps do.\nrule step_{at}:\n    pass"
        for at in range(150)
    ]
    long = inline(
        *many,
        "play:\n  repeat:\n    P1 chooses k in 1..2\n" + "".join(f"    step_{at}()\n" for at in range(150)),
    )
    games = {
        "planets": load_one(SPEC / "planet-masters"),
        "garden": load_one(TESTS / "games/garden.rules"),
        "long": long,
    }
    for name in ("elemasters", "orbit-master"):
        # Their examples would take most of the time.
        whole = load_one(SPEC / name)
        kept = [node for node in whole.declarations if not isinstance(node, n.Example)]
        games[name] = replace(whole, declarations=kept)
    for name, game in games.items():
        (folder / "docs" / name).mkdir(parents=True)
        rulings = "".join(f"# R {{: #{anchor('ruling', r.name.word)} }}\n" for r in game.all(n.Ruling))
        for file, source in (pages(game) | {"play.md": "# Play", "rulings.md": rulings}).items():
            (folder / "docs" / name / file).parent.mkdir(exist_ok=True)
            (folder / "docs" / name / file).write_text(source, encoding="utf-8")
    publish = resources.files("rulecheck.publish")
    for asset in ("site.css", "rulebook.css", "rulebook.js"):
        (folder / "docs" / asset).write_bytes((publish / "static" / asset).read_bytes())
    own = "site_name: Test\nplugins: []\nextra_javascript: [rulebook.js]\n"
    own += "extra_css: [rulebook.css, site.css]\n"
    Path(folder, "mkdocs.yml").write_text(own + (publish / "theme.yml").read_text(), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict", "-q"], cwd=folder, check=True)
    with served(folder / "site") as address:
        yield address


@pytest.mark.slow
def test_a_reader_picks_a_player_count_and_unfolds_a_rule_by_keyboard(site, page):
    page.goto(f"{site}planets/index.html")
    red_dice = page.locator("li:has(> #term-red_dice) [data-value]")
    assert red_dice.inner_text() == "4"
    page.get_by_label("Players").select_option("4")
    assert red_dice.inner_text() == "8"
    page.goto(f"{site}planets/reference.html")
    assert "Red dice: 8" in page.inner_text("article") and "is for 4 players" in page.inner_text("article")
    page.get_by_label("Players").select_option("3")
    page.go_back()
    assert red_dice.inner_text() == "6"
    source = page.locator("#rule-vote ~ details").first
    assert not source.locator("code").first.is_visible()
    source.locator("summary").press("Enter")
    assert "rule" in source.locator("code .k").all_inner_texts()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "most"), [("elemasters", 4), ("orbit-master", 10)])
def test_a_rulebook_prints_on_few_pages_and_its_reference_on_one(site, page, name, most):
    for file, limit in (("index", most), ("reference", 1)):
        page.goto(f"{site}{name}/{file}.html")
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="Letter"))) <= limit


@pytest.mark.slow
def test_a_large_game_shows_its_main_action_and_its_reference_has_every_bonus(site, page):
    page.goto(f"{site}orbit-master/index.html")
    in_order(page.inner_text("article"), "A sample turn", "chooses “Challenge”", "How to play")
    page.goto(f"{site}orbit-master/reference.html")
    assert page.locator("h2:has-text('What each bonus does') + ul > li").count() == 13


@pytest.mark.slow
def test_pages_fit_a_phone_and_the_reference_fits_a_sheet(site, page):
    page.set_viewport_size({"width": 340, "height": 700})
    for game in ("planets", "garden", "long"):
        for name in ("index", "examples", "reference"):
            page.goto(f"{site}{game}/{name}.html")
            assert page.evaluate("document.documentElement.scrollWidth") <= 340, (game, name)
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1, (game, paper)
    assert "Left out here: How play goes" in page.inner_text("article")


def test_a_rule_that_is_a_condition_is_told_and_charted_with_what_follows():
    book = read(
        inline("""
            rule turn(p: Player) -> bool:
                p chooses bid in 1..2, rival in others(p)
                return bid == 1
            play:
                while turn(P1):
                    if not turn(P2):
                        win P1
                tie
        """)
    )
    in_order(
        book["index"].words,
        "P1 takes a turn. If it succeeds, do the following and repeat this step:",
        "P2 takes a turn. If it fails, P1 wins.",
        "The flow of play: Repeat",
        "P1 takes a turn",
        "Choose a bid and a rival",
        "If it fails",
        "Stop repeating",
        "If it fails",
        "P1 wins",
    )
    assert_links_land(book)


def test_a_rule_that_is_only_tried_out_does_not_end_the_game():
    text = """
        state gold: 0..9 = 0
        rule splurge:
            gold += 5
            if gold > 6:
                lose
        rule richest -> Player:
            return P1
        play:
            repeat:
                P1 chooses n in 1..2 where not after(splurge(), lost)
                if n == 2:
                    win richest()
    """
    book = read(inline(text))
    ending = book["reference"].words.partition("The end")[2]
    assert "wins" in ending and "everybody loses" not in ending
    assert "the richest player wins" in book["index"].words.partition("Ending and scoring")[2]
    assert_links_land(book)


def test_assumed_maps_and_links_are_called_so():
    game = inline("""
        grid Cell: 2 by 2
        assumed links Gap of Cell
        assumed map Town linked by Road: york, hull
        enum Road(one: Town, other: Town):
            coast: york, hull
        play:
            tie
    """)
    assert [_assumption(d).kind for d in game.declarations if d.assumed] == ["links between cells", "map"]
