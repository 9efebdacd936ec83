"""A rulebook that a game can be learnt from: its opening, its steps, its modes and its Markdown."""

import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from markupsafe import Markup
from test_rulebook import Page, assert_links_land, in_order, inline, read

from rulecheck.publish.rulebook import pages
from rulecheck.publish.rulebook.markdown import Pages
from rulecheck.publish.text.markup import verbatim

MARKET = """
    ## Haggling lets you pay less.
    option haggling: bool = false
    enum Mood(discount: 0..2):
        calm: 0
        keen: 2
    cards Ware(price: 1..9, mood: Mood):
        Apple * 6: 1, calm
        Melon * 6: 3, keen
    display Ware: corner price, body "Coins: {price}\\n{mood}"
    zone deck of Ware hidden = all
    zone hand[Player] of Ware
    zone purse[Player] of Ware seen by owner
    zone sold[Player] of Ware
    state scribbles: 0..99 = 0 unlisted
    score p = sum(w.price for w in sold[p])

    ## A keen buyer pays more.
    define premium(w: Ware) = w.mood.discount

    ## Argue until you are tired.
    rule haggle(p: Player, w: Ware):
        p chooses offer in 0..premium(w)

    ## The market is a noisy place.
    rule sell(p: Player):
        p chooses w in hand[p]
        if haggling:
            haggle(p, w)
        move w from hand[p] to sold[p]

    rule turn(p: Player):
        scribbles += 1
        draw from deck to hand[p]
        p chooses:
            "Sell":
                sell(p)
            "Wait":
                pass

    play:
        for p in Player:
            draw 2 from deck to hand[p]
            draw from deck to purse[p]
        while size(deck) > 1:
            for p in Player:
                turn(p)
        win best(p for p in Player by score(p))
"""


@pytest.fixture(scope="module")
def files():
    return pages(inline(MARKET))


@pytest.fixture(scope="module")
def book(files):
    return Page(files["index.md"])


def rule_words(text, *others):
    """What is told of a game that runs this rule `act` as its turn."""
    frame = """
        cards Card: Ace * 4, King * 4
        zone deck of Card hidden = all
        zone hand[Player] of Card
        zone pile of Card
        state gold: 0..99 = 0
        rule turn(p: Player):
            p chooses side in [true, false]
            act(p)
        play:
            turn(P1)
            tie
    """
    return read(inline(frame, text, *others))["index"].words.partition("How to play")[2]


def test_it_opens_with_the_goal_the_table_a_card_and_a_turn(book):
    in_order(
        book.words,
        "How to win The winner is the player with the highest score.",
        "Setting up Deck, face down: 6. P1. Hand, face up:",
        "Purse, seen only by its owner: 1; Sold: empty.",
        "Hand (face up).",
        "A card. Corner, “1”: Coins. Title, “Apple”: Name.",
        "Mood (only for Haggling)",
        "A sample turn",
        "How to play",
    )


def test_the_sample_turn_shows_the_main_action_and_adds_up(book):
    story = book.words.partition("A sample turn")[2].partition("How to play")[0]
    in_order(story, "Before.", "is drawn from the deck", "chooses “Sell”", "The market is a noisy", "After.")
    seat, ware, coins = re.search(r"(P\d) chooses (\w+) \(coins (\d)\)", story).groups()
    assert f"{ware} (coins {coins}), which goes from {seat}'s hand to {seat}'s sold" in story
    old, new = map(int, re.search(rf"{seat}'s score goes from (\d+) to (\d+)", story).groups())
    assert new - old == int(coins)


@pytest.mark.parametrize("last_step", ["pass", "return"])
def test_the_sample_turn_ends_where_its_rule_does(last_step):
    text = f"""
        state gold: 0..99 = 0
        rule turn(p: Player):
            p chooses amount in 1..2
            gold += amount
            {last_step}
        play:
            for p in Player:
                turn(p)
                gold += 40
            tie
    """
    story = read(inline(text))["index"].words.partition("A sample turn")[2].partition("How to play")[0]
    assert re.search(r"from 0 to [12]\b", story) and not re.search(r"\b4\d", story)


def test_the_same_rules_give_the_same_pages(files):
    assert pages(inline(MARKET)) == files


def test_a_game_that_breaks_down_in_its_set_up_still_has_a_rulebook():
    text = """
        grid Cell: 2 by 2
        state gold: 0..1 = 0
        play:
            gold += 2
            repeat:
                P1 chooses c in Cell
    """
    words = read(inline(text))["index"].words
    assert "The board: empty." in words and "A sample turn" not in words


def test_the_basic_game_comes_before_anything_of_a_mode(book):
    basic, _, modes = book.words.partition("Optional modes")
    assert not re.search("[Hh]aggle|[Pp]remium|Discount", basic)
    in_order(modes, "Haggling lets you pay less.", "In Sell, after step 1:", "Haggle", "Discount")
    in_order(modes, "Argue until you are tired.", "Choose an offer")
    assert "A keen buyer pays more." in modes
    assert_links_land({"index": book})


def test_what_a_mode_changes_behind_prose_is_still_told():
    words = rule_words("""
        option rain: bool = false
        rule act(p: Player):
            ## Take your pay.
            gold += 9 if rain else 1
            draw from deck to pile
    """)
    in_order(words, "Take your pay.", "Optional modes", "In place of Act: Add 9 to the gold.")


def test_a_step_that_needs_two_modes_is_told_after_both():
    words = rule_words("""
        option rain: bool = false
        option wind: bool = false
        rule act(p: Player):
            gold += 1
            if rain and wind:
                gold += 7
    """)
    basic, _, together = words.partition("Several modes together")
    assert "7" not in basic
    in_order(together, "In place of Act:", "rain", "wind", "add 7 to the gold")


def test_a_rule_that_is_only_part_of_a_turn_is_not_passed_off_as_one():
    game = inline("""
        state paid[Player]: 0..2 = 1
        rule answer(p: Player):
            p chooses k in 1..2
            paid[p] = k
        play:
            for p in Player:
                p chooses:
                    "Bet":
                        paid[p] = 2
                        answer(next(p))
            tie
    """)
    in_order(read(game)["index"].words, "P1. Paid: 1. P2. Paid: 1.", "A sample turn", "chooses “Bet”")


def test_a_game_with_no_loop_is_pictured_after_its_deal():
    game = inline("""
        cards Card: Ace * 4
        zone deck of Card hidden = all
        zone hand of Card
        play:
            draw 3 from deck to hand
            P1 chooses c in hand
            move c from hand to deck
            tie
    """)
    in_order(read(game)["index"].words, "Deck, face down: 1;", "A sample turn", "P1 chooses Ace")


def test_bookkeeping_is_only_for_unfolding(book, files):
    assert "cribbles" not in book.words + Page(files["reference.md"]).words
    assert "Add 1 to the scribbles." in book.folded


@pytest.mark.parametrize(
    ("rule", "wanted"),
    [
        (
            """
            ## This is where it gets tense.
            rule act(p: Player):
                draw from deck to hand[p]
                p chooses c in hand[p]
                move c from hand[p] to pile
            """,
            ["gets tense.", "Draw a card from the deck", "Choose a card from your hand", "to the pile"],
        ),
        (
            """
            rule act(p: Player):
                ## Aces are worth keeping.
                p chooses prize in pile
                move prize from pile to hand[p]
            """,
            ["Aces are worth keeping. Choose the prize: a card from the pile.", "Move the prize"],
        ),
        (
            """
            rule act(p: Player):
                ## The poor are helped.
                if gold == 0:
                    gold += 5
                else:
                    draw from deck to pile
            """,
            ["The poor are helped. If ", "add 5 to the gold. Otherwise, draw a card"],
        ),
        (
            """
            rule act(p: Player):
                ## Name anybody else.
                p chooses victim in others(p)
                move all from hand[victim] to pile
            """,
            ["Name anybody else. This is the victim.", "the victim's hand"],
        ),
        (
            """
            rule act(p: Player):
                ## Everybody bids.
                for q in Player:
                    q chooses:
                        "High":
                            gold += 1
                        "Low":
                            gold += 2
            """,
            ["Everybody bids. For each player in turn:", "That player chooses one of these:"],
        ),
        (
            """
            rule act(p: Player):
                ## If you are poor, take a coin.
                if gold == 0:
                    gold += 1
                    return
                draw from deck to pile
            """,
            ["take a coin. In that case, skip the rest. Draw a card"],
        ),
    ],
)
def test_prose_that_does_not_tell_the_steps_is_followed_by_them(rule, wanted):
    in_order(rule_words(rule), *wanted)


def test_prose_that_tells_the_steps_stands_alone_and_leaves_no_otherwise():
    words = rule_words("""
        rule act(p: Player):
            ## Choose a card, and put it on the pile.
            p chooses c in hand[p]
            ## If you are rich, take a coin. Otherwise, take two.
            if gold > 5:
                gold += 1
            else:
                gold += 2
    """)
    in_order(words, "Act Choose a card, and put it on the pile. If you are rich", "take two. Ending")


def test_an_ending_is_not_told_by_prose_that_is_about_something_else():
    words = rule_words("""
        rule act(p: Player):
            ## Go round the table.
            for q in Player:
                if gold > 5:
                    win q
    """)
    assert (
        "scoring For each player in turn: If the gold is more than 5, that player wins. (See Act.)" in words
    )


def test_a_list_in_prose_stays_apart_from_the_steps_below_it():
    game = inline("""
        state gold: 0..9 = 0
        ## Remember:
        ##
        ## - be quick
        rule turn(p: Player):
            p chooses k in 1..2
            gold += k
        play:
            turn(P1)
            tie
    """)
    html = Page(pages(game)["index.md"]).html
    assert re.search(r"(?s)<li>be quick</li>\s*</ul>.{0,20}<ol>\s*<li>Choose", html)


def test_a_shape_that_is_a_list_of_cells_is_pictured_and_discs_have_a_key():
    book = read(
        inline("""
            display Player:
                P1: "Water"
                P2: "Walnut"
            grid Cell: 4 by 1
            state board[Cell]: Player? = picture("P1 P2")
            ## Two counters with one square between them.
            let gaps = [[a, b] for a in Cell for b in ray(a, east) where distance(a, b) == 2]
            play:
                repeat:
                    P1 chooses spot in gaps
                    tie
        """)
    )
    alts = book["index"].values("alt")
    assert alts[0] == "The board: a1 Water, b1 Walnut. Key: Water, Walnut."
    assert "Gaps: a1 marked, c1 marked. Key: part of the shape, not part of it." in alts


def test_discs_whose_names_begin_alike_get_different_letters():
    game = inline("""
        display Player:
            P1: "Water"
            P2: "Walnut"
        grid Cell: 2 by 1
        state board[Cell]: Player? = picture("P1 P2")
        play:
            repeat:
                P1 chooses spot in Cell
    """)
    assert {"Wa", "Wt"} <= set(ElementTree.fromstring(pages(game)["pictures/set-up.svg"]).itertext())


def test_the_reference_gives_a_rule_whole_or_names_it_as_left_out():
    steps = "".join(f"    gold += {at}\n" for at in range(1, 41))
    rules = [f"rule part_{at}:\n{steps}" for at in range(8)]
    calls = "".join(f"    part_{at}()\n" for at in range(8))
    turn = f"rule turn(p: Player):\n    p chooses k in 1..2\n{calls}"
    words = read(inline("state gold: 0..9999 = 0", *rules, turn, "play:\n    turn(P1)\n    tie"))[
        "reference"
    ].words
    given, left_out = (re.findall(r"Part (\d)" + end, words.partition(after)[2]) for end, after in
                       ((":", "Rules in brief"), ("", "Left out here:")))  # fmt: skip
    assert given and left_out and sorted(given + left_out) == list("01234567")
    assert words.count("Add 1 to the gold.") == words.count("Add 40 to the gold.") == len(given)


def test_the_markdown_has_html_only_for_folds_and_its_pictures_stand_alone(files):
    for name in ("index.md", "examples.md", "reference.md"):
        tokens = MarkdownIt("commonmark").enable("table").parse(files[name])
        tokens += [child for token in tokens for child in token.children or []]
        html = "".join(token.content for token in tokens if token.type.startswith("html"))
        assert set(re.findall(r"<(\w+)", html)) <= {"details", "summary"}
        assert all(token.attrs["src"] in files for token in tokens if token.type == "image")
        assert "&#" not in files[name]
    assert {"heading_open", "ordered_list_open", "table_open"} <= {
        token.type for token in MarkdownIt("commonmark").enable("table").parse(files["index.md"])
    }
    pictures = [ElementTree.fromstring(svg) for name, svg in files.items() if name.endswith(".svg")]
    assert len(pictures) >= 4
    for svg in pictures:
        assert svg.tag == "{http://www.w3.org/2000/svg}svg"
        assert not any({"class", "style"} & element.attrib.keys() for element in svg.iter())


@pytest.mark.parametrize(
    "words",
    [
        *("1. one", "12) two", "- dash", "+ plus", "> quote", "# hash #", "---", "===", ": colon", "[TOC]"),
        *('!!! note "x"', '??? note "x"', "~~~", "```", "a | b \\| c", "&amp; &#42; & x", "<b>x</b> <!-- y"),
        *("*a* _b_ `c`", "[a](b) ![c](d) [e]: f", "x {: #id onclick=y }", "back\\", "<http://x.org>", "wow!"),
    ],
)
def test_a_designers_words_mean_the_same_to_both_readers_of_markdown(words):
    places = '<h2 id="a">{0}</h2><p>{0}</p><ul><li>{0}</li></ul><p>{0}<a href="#a">{0}</a></p>'
    places += "<table><tr><th>{0}</th></tr><tr><td>{0}</td></tr></table>"
    found = Pages()
    found.add("page.md", Markup(places).format(verbatim(words)))
    source, wanted = found.files["page.md"], " ".join([words] * 3 + [words * 2] + [words] * 2)
    assert Page(source).words == wanted
    html = MarkdownIt("commonmark").enable("table").render(source.replace(" {: #a }", ""))
    assert Markup(html).striptags() == wanted
