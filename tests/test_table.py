"""The published table, in a real browser, against the Python engine."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from browsing import click_pick, click_quickly, named, open_table, result_shown, select, settled
from generated.games import generate
from generated.games import write as write_generated
from support import CASES, SPEC, TESTS, after, served

import rulecheck
from rulecheck.checking.games import load_one
from rulecheck.checking.viewing import Onlooker, entries
from rulecheck.knowledge.observations import Sights, watched_step
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.runtime import Fault
from rulecheck.publish import table
from rulecheck.python.engine import Engine

GAMES = sorted(folder.name for folder in SPEC.iterdir())
SMALL = [
    *(TESTS / "games").glob("*.rules"),
    *(CASES / "classics" / f"{name}.rules" for name in ("kuhn_poker", "tic_tac_toe")),
]
GENERATED = range(12)
SECRETS = """
game "Secrets"
players 2..3
option rich: bool = false
cards Card: Ace, King, Queen, Jack
zone deck of Card hidden = all
zone hand[Player] of Card seen by owner
state bid[Player]: 0..9 = 0
play:
    for p in Player:
        draw from deck to hand[p]
    together for p in Player:
        ## Bid up to {9 if rich else 2} coins.
        p chooses amount in 1..(9 if rich else 2)
        bid[p] = amount
    P1 chooses:
        "Show":
            reveal hand[P1] to P2
        "Keep":
            pass
    P2 chooses:
        "Stop":
            win best(p for p in Player by bid[p])
        "Grab":
            draw 3 from deck to hand[P2]
            tie
"""


def saved_win(game):
    return json.loads((TESTS / "plays" / f"{game}-win-2.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """The play pages alone, since the other pages would wait for proofs. Gives their address and games."""
    root = tmp_path_factory.mktemp("tables")
    (root / "secrets.rules").write_text(SECRETS, encoding="utf-8")
    paths = {name: SPEC / name for name in GAMES} | {path.stem: path for path in SMALL}
    paths["secrets"] = root / "secrets.rules"
    for seed in GENERATED:
        paths[f"generated{seed}"] = write_generated(generate(random.Random(seed)), root / str(seed))
    games = {name: load_one(path) for name, path in paths.items()}
    for name, game in games.items():
        pins = (
            {} if name == "secrets" else saved_win(name)["config"] if name in GAMES else configure(game, {})
        )
        for path, content in table.pages(game, pins).items():
            (root / "docs" / name / path).parent.mkdir(parents=True, exist_ok=True)
            (root / "docs" / name / path).write_text(content, encoding="utf-8")
    style = Path(table.__file__).parents[1] / "static" / "table.css"
    (root / "docs" / "table.css").write_bytes(style.read_bytes())
    settings = {"site_name": "Tables", "use_directory_urls": False, "extra_css": ["table.css"], "plugins": []}
    (root / "mkdocs.yml").write_text(json.dumps(settings | {"theme": {"name": "material", "font": False}}))
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q"], cwd=root, check=True)
    with served(root / "site") as address:
        yield address, games, root / "site"


@pytest.mark.parametrize("name", GAMES)
def test_each_game_is_played_to_its_end_by_clicking_on_a_phone(page, tables, name):
    trace = saved_win(name)
    position = rulecheck.load(SPEC / name, trace["config"]).start()
    page.set_viewport_size({"width": 360, "height": 700})
    open_table(page, f"{tables[0]}{name}/play.html")
    picks = [move["pick"] for move in trace["trace"]]
    for pick in picks[:4]:
        click_pick(page, pick)
    click_quickly(page, picks[4:-4])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for pick in picks[-4:]:
        click_pick(page, pick)
    position = after(position, *picks)
    assert result_shown(page) == position.result
    assert position.result.startswith("P")


# Gives each seat's view after each pick, in the form of `viewing.entries`.
VIEWS = """picks => {
  const { sitting } = document.querySelector("rulecheck-play");
  const { kit } = sitting.engine;
  const name = (value, { kind, isBool }) =>
    value === null ? null : kind ? kit.kinds[kind].values[value].name : isBool ? value === 1 : value;
  const views = () => sitting.people.map((seat) => kit.things.map(({ table, place }) => {
    const { value, size, isHidden } = sitting.onlookers.get(seat).view[place];
    if (!table.zone) return isHidden ? "?" : name(value, table.type);
    return isHidden ? Array(size).fill("?") : value.map((item) => name(item, table.type));
  }));
  sitting.replay([]);
  const found = picks.map((pick) => [views(), sitting.step(pick)][0]);
  const stories = sitting.people.map((seat) => sitting.onlookers.get(seat).story);
  const unseen = stories.map((story) => story.filter((sight) => sight.isUnseen).length);
  return JSON.stringify([found, unseen]);
}"""


def random_play(engine, seed):
    """The places of its picks, each seat's view before each, and how many picks each seat has missed."""
    sights, chance, picks, views = Sights(engine), random.Random(seed), [], []
    onlookers = [Onlooker(engine, sights, seat) for seat in range(engine.machine.players)]
    try:
        step = watched_step(engine, None, None)
        while True:
            for onlooker in onlookers:
                onlooker.follow(step)
            if len(picks) == 150 or engine.stepper.is_over(step.after):
                break
            options = engine.stepper.options(step.after)
            seen = [[entry.value for entry in entries(engine, sights, o.outlook.values)] for o in onlookers]
            step = watched_step(engine, step.after, options[place := chance.randrange(len(options))])
            picks.append(place)
            views.append(seen)
    except Fault:
        pass
    return picks, views, [sum("(hidden)" in line for line in onlooker.story) for onlooker in onlookers]


@pytest.mark.parametrize(
    "name", ["orbit-master", "secrets", *(path.stem for path in SMALL), *(f"generated{n}" for n in GENERATED)]
)
def test_each_seat_sees_what_it_sees_in_python(page, tables, name):
    address, games, _ = tables
    engine = Engine(lower(games[name], configure(games[name], {})))
    open_table(page, f"{address}{name}/play.html")
    for seed in range(1 if name in GAMES else 5):
        picks, views, unseen = random_play(engine, seed)
        assert json.loads(page.evaluate(VIEWS, picks)) == [views, unseen]


def table_text(page):
    return page.inner_html(".rc-play")


def test_the_screen_is_handed_over_and_holds_no_other_seats_secrets(page, tables):
    open_table(page, f"{tables[0]}secrets/play.html")
    click_pick(page, "Ace")
    click_pick(page, "King")
    assert "Hand the screen to P1" in page.inner_text(".rc-turn")
    assert "Ace" not in table_text(page) and "King" not in table_text(page)
    page.click("[data-handover]")
    assert "Ace" in table_text(page) and "King" not in table_text(page)
    assert page.inner_text(".rc-prompt") == "P1 chooses an amount"
    assert "Bid up to 2 coins." in page.inner_text(".rc-rule")
    click_pick(page, 2)
    page.click("[data-handover]")
    assert "King" in table_text(page) and "Ace" not in table_text(page)
    assert page.locator(".rc-thing", has_text="bid").first.inner_text().split() == ["bid", "0"]
    click_pick(page, 1)
    click_pick(page, "Show")
    assert "Ace" not in table_text(page)
    page.click("[data-handover]")
    assert "Ace" in table_text(page)
    click_pick(page, "Grab")
    click_pick(page, "Jack")
    click_pick(page, "Queen")
    assert result_shown(page) == "!shortage"
    assert "deck has nothing left to draw" in page.inner_text(".rc-ending")


def test_options_start_a_game_under_those_settings(page, tables):
    open_table(page, f"{tables[0]}secrets/play.html", "seats=hr")
    page.click("text=Options and players")
    page.select_option("[name=players]", "3")
    page.wait_for_selector("[name='seat 3']")
    page.select_option("[name=rich]", "true")
    page.wait_for_selector(named("data-pick", 9))
    assert page.locator(".rc-seats .rc-area").count() == 3
    assert "thinking" not in page.inner_text(".rc-setup"), "such a bot would read hidden cards"


def test_undo_goes_back_to_the_last_choice_and_the_link_restores_the_play(page, tables):
    open_table(page, f"{tables[0]}tic_tac_toe/play.html", "seats=hr")
    click_pick(page, "b2")
    settled(page)
    board = page.inner_html(".rc-grid")
    page.locator(".rc-grid button").first.click()
    settled(page)
    assert page.locator(".rc-counter").count() == 4
    page.click("text=Undo")
    assert page.inner_html(".rc-grid") == board
    page.click("text=Copy link")
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    settled(page)
    assert page.inner_html(".rc-grid") == board
    page.goto(link.replace("picks=4", "picks=3"))
    assert "made under other rules" in page.inner_text(".rc-notice")
    assert page.locator(".rc-counter").count() == 0


def test_the_thinking_bot_blocks_a_line(page, tables):
    open_table(page, f"{tables[0]}tic_tac_toe/play.html", "seats=hh")
    for cell in ("a1", "b2", "b1"):
        click_pick(page, cell)
    page.click("text=Options and players")
    page.select_option("[name='seat 2']", "s")
    settled(page)
    assert page.locator("[aria-label='c1, board: P2']").count() == 1


def test_a_game_is_played_by_keyboard_from_a_folder(browser, tables):
    page = browser.new_page()
    open_table(page, (tables[2] / "tic_tac_toe" / "play.html").as_uri(), "seats=hh")
    page.focus("text=Options and players")
    # After each move the focus is on the first free square, reading from the top left.
    for key in ("Tab", "Enter", "ArrowDown", "Enter", "Enter", "ArrowDown", "Enter", "Enter"):
        page.keyboard.press(key)
    assert result_shown(page) == "P1"
    page.close()


def test_collections_shapes_and_numbers_are_picked_in_parts_and_names_stay_text(page, tables):
    hostile = "<img src=x onerror=alert(1)>"
    page.set_viewport_size({"width": 360, "height": 700})
    open_table(page, f"{tables[0]}odd_choices/play.html")
    assert page.inner_text("h1") == "Play <b>Odd</b> choices"
    page.click("[data-handover]")
    assert page.locator(".rc-options [data-part]").count() == 3
    assert hostile in page.inner_text(".rc-options") and page.locator(".rc-play img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    click_pick(page, [hostile, hostile])
    assert page.locator(".rc-area .rc-card:not(.rc-back)").all_inner_texts() == ["a | b {x}\nworth 2"]
    select(page, "a1")
    assert page.locator(f"{named('data-part', 'c3')}:enabled").count() == 0
    page.locator(named("data-pick", "Domino(a1 b1)")).or_(page.locator("text=Domino(b1 a1)")).click()
    click_pick(page, ["a1", "b2", "c3"])
    page.fill(".rc-options input", "7")
    page.keyboard.press("Enter")
    assert "amount" in page.inner_text(".rc-prompt")
    page.fill(".rc-options input", "8")
    page.keyboard.press("Enter")
    assert page.locator(".rc-options .rc-pips").count() == 6
    click_pick(page, 6)
    assert result_shown(page) == "P2"
