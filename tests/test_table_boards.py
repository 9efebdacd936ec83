"""Hexes, maps, links and picks in parts, on the published table."""

import pytest
from browsing import build_tables, click_pick, named, open_table, result_shown, settled, take_screen
from support import TESTS, after, served

import rulecheck
from rulecheck.checking.games import load_one
from rulecheck.lowering.settings import configure
from rulecheck.publish import table

BOARDS = {name: TESTS / "boards" / f"{name}.rules" for name in ("railways", "meadow", "torus")}
PARTS = """
game "Parts"
players 2
cards Card: Ace, King, Queen
zone hand[Player] of Card = [Ace, King]
zone market of Card = [King, Queen]
play:
    P1 chooses deal in 7..7, give in hand[P1], take in market where take != give, fee in [0] else "Pass"
    P2 chooses high in [1, 999999999], low in [1, 999999998, 999999999]
    P1 chooses first_part in 1..1, last_part in [true]
    win (P1 if high == low else P2)
"""


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    root = tmp_path_factory.mktemp("boards")
    (root / "parts.rules").write_text(PARTS, encoding="utf-8")
    paths = BOARDS | {"parts": root / "parts.rules", "ambush": TESTS / "games" / "ambush.rules"}
    games = {name: load_one(path) for name, path in paths.items()}
    torus = games["torus"]
    element, _ = table.stepper(torus, configure(torus, {}), ["a1-d1", ["a1", "a3"], "b2-c2"])
    (root / "docs" / "torus").mkdir(parents=True)
    (root / "docs" / "torus" / "steps.md").write_text(element, encoding="utf-8")
    with served(
        build_tables(root, {name: (game, configure(game, {})) for name, game in games.items()})
    ) as at:
        yield at


def offered(page, within=".rc-grid"):
    picks = page.locator(f"{within} [data-pick]").evaluate_all(
        "all => all.map((b) => JSON.parse(b.dataset.pick))"
    )
    return set(picks)


MOVED = "P1 moves a piece from a1 to a3."


def steps_taken(page):
    return page.evaluate("document.querySelector('rulecheck-play').playInProgress.picks.length")


def story(page):
    return [" ".join(line.split()) for line in page.locator(".rc-story li").all_inner_texts()]


def centre(page, selector):
    box = page.locator(selector).bounding_box()
    return complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


@pytest.mark.slow
def test_a_map_is_played_by_touch_on_a_phone(browser, tables):
    page = browser.new_page(has_touch=True, viewport={"width": 360, "height": 700})
    open_table(page, f"{tables}railways/play.html")
    assert "<img src=x> Skye" in page.inner_text(".rc-grid") and page.locator(".rc-play img").count() == 0
    assert page.locator("[aria-label='bath, goods: coal \N{MULTIPLICATION SIGN}2, goods: wool']").count() == 1
    page.tap(named("data-pick", "Claim"))
    assert offered(page) == {"coast", "wolds", "vale", "ferry"}
    # A tap fails if something else lies on top, as the parallel link would.
    for pick in ("wolds", "Claim", "coast", "Drive", "leeds", 3):
        page.tap(named("data-pick", pick))
    colours = page.locator(".rc-built").evaluate_all(
        "all => all.map((line) => getComputedStyle(line).stroke)"
    )
    assert colours == ["rgb(213, 94, 0)", "rgb(0, 114, 178)"]
    assert page.locator("[aria-label='leeds, depots of P1: 3, train of P1']").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()


@pytest.mark.slow
def test_a_hexagon_is_played_to_its_end_with_the_mouse(page, tables):
    open_table(page, f"{tables}meadow/play.html")
    c3, d3, c4 = (centre(page, f".rc-square[aria-label^={cell}]") for cell in ("c3", "d3", "c4"))
    assert page.locator(".rc-square").count() == 19
    assert (c4 - c3) / (d3 - c3) == pytest.approx(0.5 - 0.866j, abs=0.02)
    assert "↗ northeast" in page.inner_text(".rc-options")
    click_pick(page, "east")
    assert offered(page) == {"d2-d3", "e2-d3", "c3-d3", "d3-e3", "d3-c4", "d3-d4"}
    assert centre(page, named("data-pick", "c3-d3")) == pytest.approx((c3 + d3) / 2, abs=1)
    for pick in ("c3-d3", "Fence", ["b3-c3", "c3-c4"], "west", "c2-c3", "southwest", "b2-c2"):
        click_pick(page, pick)
    shapes = {
        tuple(round(line[side]) > 0 for side in ("width", "height"))
        for line in page.locator(".rc-built").evaluate_all(
            "all => all.map((l) => ({ width: 9 * l.getBBox().width, height: 9 * l.getBBox().height }))"
        )
    }
    assert shapes == {(True, False), (False, True), (True, True)}, (
        "a road runs east, and a fence bars the way"
    )
    picks = [["east", "c3-d3"], "Fence", ["b3-c3", "c3-c4"], ["west", "c2-c3"], ["southwest", "b2-c2"]]
    bend = after(rulecheck.load(BOARDS["meadow"]).start(), *picks).options[-1]
    click_pick(page, bend)
    assert result_shown(page) == "P1"


@pytest.mark.slow
def test_a_pick_in_parts_can_be_taken_back_undone_and_shared(page, tables):
    open_table(page, f"{tables}railways/bare.html")
    click_pick(page, "Drive")
    assert page.inner_text(".rc-prompt") == "P1, choose a town."
    for go_back in (
        lambda: page.click(".rc-options [data-back]"),
        lambda: page.locator(".rc-grid [data-back]").dispatch_event("click"),
        lambda: page.keyboard.press("Escape"),
    ):
        page.locator(named("data-pick", "hull")).press("Enter")
        assert (offered(page), offered(page, ".rc-options"), steps_taken(page)) == (set(), {1, 2, 3}, 1)
        go_back()
        assert offered(page) == {"hull", "leeds", "skye"}
    page.locator(named("data-pick", "leeds")).press("Enter")
    click_pick(page, 2)
    assert "P1 chooses “Drive”, leeds and 2 (number)." in story(page)[0]
    page.click("text=Copy link")
    page.reload()
    settled(page)
    assert "P1 chooses “Drive”, leeds and 2 (number)." in story(page)[0]
    page.click("text=Undo")
    assert offered(page) == {"hull", "leeds", "skye"}


def test_only_parts_with_several_options_are_asked(page, tables):
    open_table(page, f"{tables}parts/bare.html")
    assert "7" in page.inner_text(".rc-so-far")
    assert offered(page, ".rc-options") == {"Ace", "King", "Pass"}
    assert offered(page, ".rc-seats") == {"Ace", "King"} and offered(page, ".rc-tabletop > .rc-area") == set()
    click_pick(page, "Ace")
    assert offered(page, ".rc-seats") == set() and offered(page, ".rc-tabletop > .rc-area") == {
        "King",
        "Queen",
    }
    page.click("text=Back")
    click_pick(page, "King")
    assert story(page) == ["P1 chooses 7 (deal), King (give), Queen (take) and 0 (fee)."]
    # Packed into one number, these two are past what a float can tell apart.
    click_pick(page, 999999999)
    assert offered(page, ".rc-options") == {1, 999999998, 999999999}
    click_pick(page, 999999999)
    assert steps_taken(page) == 2, "an only option still waits for its player"
    click_pick(page, True)
    assert result_shown(page) == "P1"


def test_links_and_wrapped_edges_are_reached_by_keyboard_and_bots_pick_in_parts(page, tables):
    open_table(page, f"{tables}torus/play.html", "seats=hs")
    assert "Opposite edges meet" in page.inner_text(".rc-legend") and page.locator(".rc-seam").count() == 1
    page.focus(named("data-pick", "a2-b2"))
    for key in ("ArrowDown", "ArrowDown", "ArrowLeft", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    assert story(page) == ["P1 puts a wall on a1-d1."]
    assert offered(page) == {"b1", "a2", "a3"}
    assert page.get_attribute(":focus", "aria-label").startswith("a1-d1")
    page.press(named("data-pick", "a3"), "Enter")
    settled(page)
    assert MOVED in story(page)
    assert story(page)[1].startswith("P2 moves a piece from d1 to ") and result_shown(page) == "tie"


def test_a_recorded_play_with_picks_in_parts_is_stepped_through(page, tables):
    page.goto(f"{tables}torus/steps.html")
    assert page.inner_text(".rc-prompt") == "Next: P2 chooses the source cell and the target cell"
    assert MOVED in story(page)
    assert page.locator(".rc-built").count() == 2
    page.click("button[name=Back]")
    assert (
        page.locator(".rc-built").count() == 1 and page.locator("[aria-label='a3, board: P1']").count() == 1
    )


@pytest.mark.slow
def test_half_a_secret_pick_goes_with_the_view(page, tables):
    open_table(page, f"{tables}ambush/play.html", "seats=hh")
    covered = page.inner_text(".rc-play")
    take_screen(page)
    click_pick(page, "b1")
    assert page.locator("[data-settled]").count() == 1
    page.evaluate("dispatchEvent(new Event('pagehide'))")
    assert page.inner_text(".rc-play") == covered and page.locator("[data-settled]").count() == 0
    take_screen(page)
    click_pick(page, "b1")
    click_pick(page, 2)
    take_screen(page)
    assert story(page) == ["P1 chooses in secret (cell, force)."]
