"""What the table tells the player who is asked, where it lets them pick, and how it keeps their game."""

import json
import shutil
from base64 import b64decode
from urllib.parse import urlparse

import pytest
from browsing import build_tables, click_pick, click_quickly, named, open_table, select, settled, take_screen
from support import TESTS, served

from rulecheck.checking.games import load_one
from rulecheck.checking.run import check_games
from rulecheck.publish import table

PIXEL = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
PHONE = {"width": 390, "height": 844}
DEAL = ["Low", "Mid", "Top", True]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("tasks")
    shutil.copytree(TESTS / "tasks", root / "games")
    (root / "games" / "art").mkdir()
    (root / "games" / "art" / "Ant.png").write_bytes(PIXEL)
    (root / "private.png").write_bytes(b"private")
    (root / "games" / "art" / "Bee.png").symlink_to(root / "private.png")
    return root


@pytest.fixture(scope="module")
def at(folder):
    games = {path.stem: (load_one(path), {}) for path in (folder / "games").glob("*.rules")}
    count = games["count"][0]
    games["count"] += (check_games([count], {}).games[0],)
    with served(build_tables(folder, games)) as address:
        yield address


def words(page, selector):
    return " ".join(page.inner_text(selector).split())


def picks_made(page):
    return page.evaluate("document.querySelector('rulecheck-play').playInProgress.picks")


def on_board(page):
    """For each place that can be clicked, what it picks."""
    pairs = page.locator(".rc-grid [data-pick]").evaluate_all(
        "all => all.map((b) => [b.querySelector('.rc-square').ariaLabel.split(',')[0], b.dataset.pick])"
    )
    return {place: json.loads(pick) for place, pick in pairs}


def click_place(page, place):
    page.click(f".rc-square[aria-label^={place}]")


def test_the_goal_is_the_designers_opening_or_what_their_prose_says_of_winning(folder):
    for name, goal in (("bonds", "Make the most bonds."), ("dare", "The most points win.")):
        page = table.pages(load_one(folder / "games" / f"{name}.rules"), {"players": 2})["play.md"]
        assert f"<b>Goal.</b> <span>{goal}</span>" in page


@pytest.mark.slow
def test_a_selection_has_a_running_total_and_a_reason_for_a_grey_confirm(page, at):
    open_table(page, f"{at}bonds/play.html")
    click_pick(page, "Elk")
    assert words(page, ".rc-prompt") == "P1, choose an offer."
    assert "Take them from any hands." in words(page, ".rc-task")
    assert words(page, ".rc-demands") == "The lure and the offer must come to 8."
    assert words(page, ".rc-facts") == "lure Elk 3"
    assert words(page, ".rc-total") == "Total 3: it must be exactly 8."
    page.click(f".rc-seats {named('data-part', 'Cat')}")
    assert words(page, ".rc-total") == "Total 6: it must be exactly 8." and page.is_disabled("[data-confirm]")
    select(page, "Bee")
    assert words(page, ".rc-total") == "Total 8." and page.locator("[data-met=true]").count() == 1
    page.click("[data-confirm]")
    assert words(page, ".rc-prompt") == "P2, choose an atom whose worth is at most the fuel."
    assert words(page, ".rc-facts") == "fuel 2"
    click_pick(page, "Bee")
    select(page, "Fox")
    assert words(page, ".rc-total") == "Select 1 more."


def test_an_option_adds_its_own_demand(page, at):
    open_table(page, f"{at}bonds/bare.html")
    page.click("summary[name=setup]")
    page.select_option("[name=strict]", "true")
    page.wait_for_selector("[name=strict] [value=true][selected]", state="attached")
    click_pick(page, "Elk")
    met = page.locator(".rc-demands li").evaluate_all(
        "all => all.map((li) => [li.textContent, li.dataset.met])"
    )
    assert met == [["The lure and the offer must come to 8.", "false"], ["Hot atoms never bond.", "true"]]


def test_cards_show_their_faces_and_bookkeeping_stays_off_the_table(page, at, folder):
    open_table(page, f"{at}bonds/play.html")
    cards = [" ".join(each.split()) for each in page.locator(".rc-seats .rc-card").all_inner_texts()]
    assert cards == ["Ant 1", "Bee 2", "Cat 3 hot", "Dog 4"]
    page.wait_for_function("document.querySelector('.rc-art').naturalWidth === 1")
    assert page.locator(".rc-art").count() == 1
    assert [file.read_bytes() for file in (folder / "site" / "bonds" / "table" / "art").iterdir()] == [PIXEL]
    assert "fuel 2" in words(page, ".rc-tabletop")
    assert not {"shift", "laps"} & set(words(page, ".rc-tabletop").split())
    click_quickly(page, ["Elk", ["Bee", "Cat"]])
    assert words(page, ".rc-seats").count("shift 1") == 1


def test_a_turns_total_shows_but_no_local_or_limit_that_is_hidden(page, at):
    open_table(page, f"{at}dare/play.html")
    click_quickly(page, [*DEAL, "Roll", 3])
    take_screen(page)
    assert words(page, ".rc-facts") == "pot 3"
    assert words(page, ".rc-branch") == "Roll Add a die to the pot."
    click_pick(page, "Hold")
    select(page, "Mid")
    assert words(page, ".rc-total") == "Total 2." and page.locator("[data-met]").count() == 0


def test_questions_that_look_alike_are_told_apart_by_what_the_seat_has_noticed(page, at):
    open_table(page, f"{at}dare/bare.html")
    click_quickly(page, [*DEAL, "Hold", []])
    assert words(page, ".rc-prompt") == "P1, choose a card from your hand."
    assert "Throw a card away." in words(page, ".rc-task")
    click_quickly(page, ["Low", True])
    take_screen(page)
    assert "Keep a card for later." in words(page, ".rc-task")


@pytest.mark.slow
def test_an_only_option_is_picked_unless_that_would_tell_another_person_something(page, at):
    open_table(page, f"{at}count/bare.html", "seats=hh", forced="skip")
    click_quickly(page, [3, 4])
    settled(page)
    assert picks_made(page) == [3, 4, 0]
    page.click("text=Undo")
    assert picks_made(page) == [3]
    for seats, is_asked in (("hh", True), ("hr", False)):
        open_table(page, f"{at}dare/bare.html", f"seats={seats}&chance=hand&picks=00001000", forced="skip")
        page.wait_for_function("document.querySelector('rulecheck-play').playInProgress.picks.length >= 8")
        take_screen(page)
        settled(page)
        assert (len(picks_made(page)) == 8) == is_asked


@pytest.mark.slow
def test_columns_and_directions_are_picked_on_the_board_and_pieces_show_their_state(page, at):
    open_table(page, f"{at}drift/play.html")
    take_screen(page)
    assert on_board(page) == {
        f"{'abcd'[column]}{row}": column + 1 for column in range(4) for row in (1, 2, 3)
    }
    assert page.locator(".rc-landing").count() == 4
    for place in ("a3", "d2"):
        click_place(page, place)
        take_screen(page)
    assert on_board(page) == {"b3": "north", "c2": "east", "b1": "south", "a2": "west"}
    rock, raft = (page.locator(f"[aria-label^={place}] .rc-counter") for place in ("a1", "d1"))
    assert (rock.get_attribute("data-shape"), rock.get_attribute("data-arrow")) == ("block", None)
    assert (raft.get_attribute("data-shape"), raft.get_attribute("data-arrow")) == (None, "←")
    assert "rock" in words(page, ".rc-legend") and "raft, with its heading" in words(page, ".rc-legend")
    assert "wet" not in page.inner_html(".rc-tabletop")
    click_place(page, "c2")
    assert page.locator("[aria-label='c2, pawn of P1']").count() == 1
    click_pick(page, "b3")
    take_screen(page)
    assert on_board(page) == {}, "where the pawn would land gives the mine away"
    click_quickly(page, ["south", "d1"])
    assert on_board(page) == {"d2": "north", "c1": "west"}


@pytest.mark.slow
def test_on_a_phone_the_question_its_cards_and_the_last_result_are_in_view(page, at):
    page.set_viewport_size(PHONE)
    open_table(page, f"{at}bonds/play.html")
    click_pick(page, "Elk")
    for scrolled in (0, 60):
        page.evaluate(f"scrollTo(0, {scrolled})")
        for selector in (
            ".rc-prompt",
            ".rc-facts .rc-card",
            ".rc-pool .rc-card",
            "[data-confirm]",
            ".rc-last-result",
        ):
            assert page.locator(selector).last.evaluate(
                """(element) => {
                  const { x, y, width, height } = element.getBoundingClientRect();
                  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
                }"""
            ), selector


@pytest.mark.slow
def test_on_a_phone_the_board_stays_where_it_is(page, at):
    page.set_viewport_size(PHONE)
    open_table(page, f"{at}drift/play.html")
    board = page.locator(".rc-grid").bounding_box()
    for pick in (1, 4, "east", "b3", "south", "d1", "north", "a2"):
        click_quickly(page, [pick])
        assert page.locator(".rc-grid").bounding_box() == board
    page.click("text=Copy link")
    page.wait_for_selector(".rc-notice")
    assert page.locator(".rc-grid").bounding_box() == board


@pytest.mark.slow
def test_the_keyboard_stays_on_its_button_while_a_bot_moves(page, at):
    open_table(page, f"{at}count/bare.html", "seats=hr", forced="skip")
    page.emulate_media(reduced_motion="no-preference")
    page.press(named("data-pick", 17), "Enter")
    assert page.locator(".rc-turn:focus").count() == 1
    settled(page)
    assert page.get_attribute(":focus", "data-pick") == "17" and len(picks_made(page)) == 3
    page.keyboard.press("Enter")
    page.focus(".rc-story")
    settled(page)
    assert page.locator(".rc-story:focus").count() == 1 and len(picks_made(page)) == 6


@pytest.mark.slow
def test_a_game_outlasts_a_new_game_another_page_the_skip_link_and_the_themes_keys(page, at):
    address = f"{at}count/play.html"
    open_table(page, address)
    click_quickly(page, [3, 38])
    for key in "np.,":
        page.keyboard.press(key)
    page.locator(".md-skip").press("Enter")
    page.wait_for_url("**picks=3.12.*")
    assert page.url.startswith(address) and page.locator("h1:focus").count() == 1
    page.goto(f"{at}bonds/bare.html")
    page.goto(address)
    settled(page)
    assert picks_made(page) == [3, 38]
    page.dblclick("text=New game")
    page.click("[name=resume]")
    settled(page)
    assert picks_made(page) == [3, 38]
    page.click("text=New game")
    click_pick(page, 5)
    page.click("summary[name=setup]")
    page.click("[data-resume]")
    settled(page)
    assert picks_made(page) == [3, 38] and page.locator("[data-resume]").count() == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "link", "picks"),
    [
        ("count", "seal=1m67pyj&picks=3.12.", [3, 38]),
        ("count", "seal=1m67pyj&picks=3.12", [3, 38]),
        ("dare", "seal=1bphsie&picks=000002", [0, 0, 0, 0, 0, 2]),
    ],
)
def test_links_of_the_first_release_open_and_new_ones_end_in_a_letter_or_digit(page, at, name, link, picks):
    page.goto(f"{at}{name}/bare.html#game=18411fb221cb&seats=hh&chance=hand&seed=1&{link}")
    settled(page)
    assert picks_made(page)[: len(picks)] == picks
    page.click("text=Copy link")
    copied = page.url
    assert copied[-1].isalnum()
    page.goto("about:blank")
    page.goto(f"{copied}.")
    settled(page)
    assert picks_made(page)[: len(picks)] == picks


@pytest.mark.slow
def test_a_new_game_has_the_players_picked_in_the_rulebook_but_one_under_way_is_kept(page, at):
    def players_after_picking(count):
        page.goto(f"{at}bonds/bare.html")
        entry = [f"rulecheck-settings:{urlparse(at).path}count/", json.dumps({"players": count})]
        page.evaluate("entry => localStorage.setItem(...entry)", entry)
        page.goto(f"{at}count/bare.html")
        settled(page)
        return page.evaluate("document.querySelector('rulecheck-play').playInProgress.seats.length")

    assert [players_after_picking(count) for count in (3, 2)] == [3, 2]
    click_pick(page, 5)
    assert players_after_picking(3) == 2 and picks_made(page)[0] == 5


def test_a_yes_or_no_is_asked_in_the_words_of_its_prose_and_a_route_has_its_suits_colour(page, at):
    open_table(page, f"{at}ferry/play.html")
    assert words(page, ".rc-prompt") == "P1, choose whether to take the ferry."
    strokes = page.locator(".rc-way").evaluate_all("all => all.map(way => getComputedStyle(way).stroke)")
    assert strokes.count("rgb(255, 0, 0)") == 1 and len(strokes) == 2


@pytest.mark.slow
def test_a_number_of_players_that_breaks_down_is_warned_of(page, at):
    open_table(page, f"{at}count/bare.html")
    assert page.locator("[data-breakdown]").count() == 0
    page.click("summary[name=setup]")
    assert page.locator("[name=players] option").all_inner_texts() == ["2", "3 (can break down)"]
    page.select_option("[name=players]", "3")
    assert words(page, "[data-breakdown]").startswith("With 3 players the rules can break down: ")
