"""On a shared screen, a hand comes into view only by a press that was meant for that."""

from contextlib import contextmanager

import pytest
from browsing import build_tables, click_quickly, named, open_table, settled, take_screen
from support import served

from rulecheck.checking.games import load_one

GAME = """
game "Hands"
players 2..3
cards Card: Ace, King, Queen, Jack, Ten, Nine
zone deck of Card hidden = all
zone hand[Player] of Card seen by owner
zone pile of Card hidden
play:
    for p in Player:
        draw 2 from deck to hand[p]
    repeat 2 times:
        for p in Player:
            p chooses card in hand[p]
            move card from hand[p] to pile
    tie
"""
HANDS = {"P1": ["Ace", "King"], "P2": ["Queen", "Jack"]}
ACE = f".rc-options {named('data-pick', 'Ace')}"
LONG_MS = 5000


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    root = tmp_path_factory.mktemp("hands")
    (root / "hands.rules").write_text(GAME, encoding="utf-8")
    with served(build_tables(root, {"hands": (load_one(root / "hands.rules"), {})})) as served_at:
        yield f"{served_at}hands/play.html"


@contextmanager
def stopped_page(browser, **device):
    """Its clock moves only when a test moves it."""
    with browser.new_context(**device) as context:
        page, crashes = context.new_page(), []
        page.on("pageerror", lambda problem: crashes.append(str(problem)))
        page.clock.install(time=0)
        page.clock.pause_at(10**6)
        yield page
        assert crashes == []


@pytest.fixture(scope="module")
def desk(browser):
    with stopped_page(browser) as page:
        yield page


def deal(page, address):
    """Leaves P1 at the screen."""
    page.goto("about:blank")
    open_table(page, address)
    click_quickly(page, [*HANDS["P1"], *HANDS["P2"]])
    take_screen(page)
    assert in_view(page) == ["P1"]
    return page


@pytest.fixture
def table(desk, address):
    return deal(desk, address)


def in_view(page):
    html = page.inner_html("rulecheck-play")
    return [seat for seat, cards in HANDS.items() if any(card in html for card in cards)]


def waits_for(page):
    """The seat that is offered the screen, once all is quiet. Nothing may be in view meanwhile."""
    page.clock.run_for(LONG_MS)
    assert in_view(page) == [] and page.is_enabled("[data-handover]")
    return page.inner_text(".rc-prompt").removeprefix("Hand the screen to ").removeprefix("You play as ")


def spot(page, selector):
    """Near the top left corner, where the first option and the hand-over's button would overlap."""
    box = page.locator(selector).bounding_box()
    return box["x"] + 15, box["y"] + 15


def set_seat(page, seat, kind):
    page.select_option(f"[name='seat {seat}']", kind, force=True)


@pytest.mark.slow
@pytest.mark.parametrize("gap_ms", [100, LONG_MS])
def test_more_clicks_on_a_card_do_not_take_the_screen(table, gap_ms):
    x, y = spot(table, ACE)
    table.mouse.move(x, y)
    for count in range(1, 4):
        table.mouse.down(click_count=count)
        table.mouse.up(click_count=count)
        table.clock.run_for(gap_ms)
    assert waits_for(table) == "P2"
    table.click("[data-handover]")
    assert in_view(table) == ["P2"]


@pytest.mark.slow
def test_more_taps_do_not_take_the_screen(browser, address):
    with stopped_page(browser, has_touch=True, viewport={"width": 360, "height": 700}) as phone:
        table = deal(phone, address)
        x, y = spot(table, ACE)
        for gap_ms in (100, LONG_MS, 0):
            table.touchscreen.tap(x, y)
            table.clock.run_for(gap_ms)
        assert waits_for(table) == "P2"
        table.tap("[data-handover]")
        assert in_view(table) == ["P2"]


def test_a_flurry_of_clicks_does_not_take_the_screen_wherever_it_lands(table):
    table.click(ACE)
    for _ in range(4):
        table.clock.run_for(400)
        table.mouse.click(*spot(table, "[data-handover]"))
    assert waits_for(table) == "P2"


@pytest.mark.parametrize("key", ["Enter", "Space"])
def test_a_key_that_is_held_or_pressed_again_does_not_take_the_screen(table, key):
    table.focus(ACE)
    for press in [table.keyboard.down] * 3 + [table.keyboard.up] + [table.keyboard.press] * 2:
        press(key)
        table.clock.run_for(1000)
    assert waits_for(table) == "P2"
    table.keyboard.press("Tab")
    table.keyboard.press(key)
    assert in_view(table) == ["P2"]


@pytest.mark.parametrize("how", ["double click", "held key"])
def test_the_press_that_takes_the_screen_makes_no_move(table, how):
    click_quickly(table, ["Ace"])
    assert waits_for(table) == "P2"
    if how == "double click":
        table.mouse.dblclick(*spot(table, "[data-handover]"))
    else:
        table.focus("[data-handover]")
        table.keyboard.down("Enter")
        table.keyboard.down("Enter")
        table.keyboard.up("Enter")
    assert in_view(table) == ["P2"] and table.locator(".rc-options [data-pick]").count() == 2


def test_undo_does_not_show_the_last_player(table):
    click_quickly(table, ["Ace"])
    take_screen(table)
    table.click("text=Undo")
    assert waits_for(table) == "P1"


def test_making_a_seat_a_bot_does_not_show_the_one_who_is_left(table):
    set_seat(table, 1, "r")
    assert waits_for(table) == "P2"
    table.click("text=New game")
    table.select_option("[name='by chance']", "auto", force=True)
    assert waits_for(table) == "P2"


def test_making_a_bot_a_person_does_not_show_its_hand(table):
    set_seat(table, 2, "r")
    assert waits_for(table) == "P1"
    table.click("[data-handover]")
    table.emulate_media(reduced_motion="no-preference")
    table.click(ACE)
    set_seat(table, 2, "h")
    assert waits_for(table) == "P2"


def test_the_end_of_a_bots_move_covers_the_screen_from_clicks_that_go_on(table):
    table.select_option("[name=players]", "3", force=True)
    table.wait_for_selector("[name='seat 3']", state="attached")
    set_seat(table, 2, "r")
    click_quickly(table, [*HANDS["P1"], "Ten", "Nine", *HANDS["P2"]])
    take_screen(table)
    table.emulate_media(reduced_motion="no-preference")
    x, y = spot(table, ACE)
    table.mouse.click(x, y)
    assert in_view(table) == ["P1"]
    for _ in range(3):
        table.clock.run_for(1000)
        table.mouse.click(x, y)
    assert waits_for(table) == "P3"


@pytest.mark.slow
@pytest.mark.parametrize("way", ["reload", "link", "link in the same tab", "back"])
def test_a_play_comes_back_covered_even_with_one_person_in_it(table, way):
    set_seat(table, 2, "r")
    take_screen(table)
    table.clock.run_for(LONG_MS)
    link = table.url
    if way == "reload":
        table.reload()
    elif way == "link in the same tab":
        table.goto(f"{link}&again")
        table.wait_for_selector("[data-handover]")
    else:
        table.goto("about:blank")
        table.go_back() if way == "back" else table.goto(link)
    settled(table)
    assert waits_for(table) == "P1"
    table.click("[data-handover]")
    assert in_view(table) == ["P1"]


@pytest.mark.slow
def test_a_first_visit_starts_covered_and_one_who_plays_alone_then_keeps_the_screen(page, address):
    page.goto(address)
    settled(page)
    cards = page.locator(".rc-area .rc-card:not(.rc-back)")
    assert cards.count() == 0
    page.click("[data-handover]")
    page.locator(".rc-options [data-pick]").first.click()
    for tool in ("Undo", "New game"):
        page.click(f"text={tool}")
        settled(page)
        assert cards.count() == 2
