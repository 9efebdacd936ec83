"""Card text, copies with state, the order of effects and teams, on the table in a real browser."""

import json
from collections import Counter

import pytest
from browsing import build_tables, click_pick, named, open_table, take_screen
from generated.twins import twins
from support import TESTS, served
from table_probes import OBSERVED, SHOWN
from test_table import random_play, sample_of_twins

from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.python.engine import Engine

HOSTILE = "<img src=x onerror=alert(1)> *and* {more}"
RAID = """
game "Raid"
players 2
grid Cell: 2 by 1
cards Unit(might: 1..3) from "units.csv"
zone camp of Unit = all
zone army[Player] of Unit holds 2 with at: Cell = a1, wounds: 0..3 = 0
zone fort[Cell] of Unit holds 1 with walls: 0..3 = 2
team p = p.seat
play:
    move 2 Scout from camp to army[P1]
    move Ogre from camp to fort[b1]
    P1 chooses scout in army[P1], goal in Cell
    scout.at = goal
    P1 chooses hurt in subsets(army[P1], 1..2)
    for unit in hurt:
        unit.wounds += 1
    P2 chooses keeper in fort
    win 1
"""
DEAL = ["Fox", "Hare", "Fox", "Owl", "Owl", "Hare"]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    root = tmp_path_factory.mktemp("tables")
    (root / "raid.rules").write_text(RAID, encoding="utf-8")
    (root / "units.csv").write_text(
        f"name,copies,might,text\nScout,2,1,{HOSTILE}\nOgre,1,3,\n", encoding="utf-8"
    )
    games = {path.stem: load_one(path) for path in (*(TESTS / "tables").glob("*.rules"), root / "raid.rules")}
    with served(build_tables(root, {name: (game, {}) for name, game in games.items()})) as address:
        yield address, games


def engine_of(game):
    return Engine(lower(game, configure(game, {})))


@pytest.mark.slow
def test_each_seat_sees_what_it_sees_in_python(page, tables):
    address, games = tables
    for name, game in games.items():
        engine = engine_of(game)
        open_table(page, f"{address}{name}/bare.html", "seats=hhh&chance=hand")
        for seed in range(12):
            picks, expected = random_play(engine, seed)
            assert json.loads(page.evaluate(OBSERVED, picks)) == expected, (name, seed)


@pytest.mark.slow
def test_the_page_gives_away_no_hidden_copy_and_no_secret_team(page, tables):
    address, games = tables
    engine, found, compared = (
        engine_of(games["lair"]),
        twins(games["lair"], seed=1, most_positions=80),
        Counter(),
    )
    open_table(page, f"{address}lair/bare.html", "seats=hhh")
    for seat in (1, 2):
        pairs = list(sample_of_twins(engine, found, seat))
        shown = page.evaluate(SHOWN, [seat, [play for pair in pairs for play in pair]])
        assert [one for one, _ in shown] == [other for _, other in shown]
        compared.update(one["isAsked"] for one, _ in pairs)
    assert min(compared[True], compared[False]) >= 2


def cards_in(page, seat, zone):
    things = page.locator(".rc-seats .rc-area").nth(seat).locator(".rc-thing")
    cards = things.filter(has=page.locator(".rc-label", has_text=zone)).locator(".rc-card")
    return [" ".join(words.split()) for words in cards.all_inner_texts()]


@pytest.mark.slow
def test_a_seat_sees_the_copies_of_whoever_is_now_its_teammate(page, tables):
    for friend, seen in (("P2", "tricks 2"), ("P3", "1")):
        page.goto("about:blank")
        open_table(page, f"{tables[0]}lair/play.html", "seats=hhh")
        take_screen(page)
        for pick in ("Hare", 1, friend, "Hare (P1, 1)"):
            click_pick(page, pick)
        take_screen(page)
        (card,) = cards_in(page, 0, "den")
        assert (card.startswith("Hare") and seen in card) if friend == "P2" else card == seen


@pytest.mark.slow
def test_cards_show_their_text_and_state_and_effects_are_put_in_order(page, tables):
    page.set_viewport_size({"width": 360, "height": 700})
    open_table(page, f"{tables[0]}menagerie/play.html", "seats=hhh&chance=hand")
    for pick in (*DEAL, "Pen", "Fox", "Pen", "Hare", "Hide", "Fox", False, False, False):
        click_pick(page, pick)
    take_screen(page)
    assert page.inner_text(".rc-prompt") == "P1, choose which effect to resolve next."
    fox, hare = (" ".join(words.split()) for words in page.locator(".rc-options .rc-card").all_inner_texts())
    assert fox == "Fox (P1, 1) Wakes at dawn, and is fed."
    assert hare == "Hare (P2, 1) On “dawn”, while this beast is in your pen: set the pet to this beast."
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    click_pick(page, "Hare (P2, 1)")
    click_pick(page, "Feed")
    page.locator(f".rc-tabletop {named('data-pick', 'Fox (P1, 1)')}").click()
    take_screen(page)
    assert cards_in(page, 0, "pen") == [
        "Fox 1 Price: 2 meat and 1 hay Diet: 2 meat Wakes at dawn, and is fed. fed 3 #1"
    ]
    assert (
        "pen.card" not in page.inner_text(".rc-play")
        and page.locator(".rc-label", has_text="fed").count() == 0
    )
    for pick in ("Show", "Show"):
        click_pick(page, pick)
    assert page.get_attribute(".rc-ending", "data-result") == "P2+P3"


@pytest.mark.slow
def test_copies_are_picked_on_the_table_in_parts_and_in_groups_and_text_stays_text(page, tables):
    open_table(page, f"{tables[0]}raid/play.html")
    assert "team 2" in page.locator(".rc-seats header").nth(1).inner_text()
    page.locator(f".rc-tabletop {named('data-pick', 'Scout (P1, 2)')}").click()
    click_pick(page, "b1")
    page.locator(f".rc-tabletop {named('data-part', 'Scout (P1, 1)')}").click()
    page.click("[data-confirm]")
    assert cards_in(page, 0, "army") == [
        f"Scout 1 {HOSTILE} at a1 wounds 1 #1",
        f"Scout 1 {HOSTILE} at b1 #2",
    ]
    assert (
        page.locator(".rc-board").count() == 1 and page.locator("[aria-label*='Scout (P1, 2)']").count() == 1
    )
    page.click("summary[name=cards]")
    page.wait_for_selector(".rc-card-list .rc-card")
    assert HOSTILE in page.inner_text(".rc-card-list") and page.locator("rulecheck-play img").count() == 0
    page.locator(f".rc-tabletop {named('data-pick', 'Ogre (b1, 1)')}", has_text="walls 2").click()
    assert page.get_attribute(".rc-ending", "data-result") == "P1"
