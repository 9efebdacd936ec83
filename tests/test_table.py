"""The published table, in a real browser, against the Python engine."""

import json
import random
from collections import Counter
from contextlib import suppress

import pytest
from browsing import (
    build_tables,
    click_pick,
    click_quickly,
    named,
    open_table,
    result_shown,
    select,
    settled,
    take_screen,
)
from generated.games import generate
from generated.games import write as write_generated
from generated.twins import twins
from support import CASES, SPEC, TESTS, after, served
from table_probes import OBSERVED, SHOWN

import rulecheck
from rulecheck.checking.games import load_one
from rulecheck.checking.viewing import entries, piles
from rulecheck.knowledge import notices
from rulecheck.knowledge.observations import ObservationModel, watched_step
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.runtime import Fault, copies
from rulecheck.publish.text.names import words_of
from rulecheck.python.engine import Engine

GAMES = sorted(folder.name for folder in SPEC.iterdir())
SMALL = [
    *(TESTS / "games").glob("*.rules"),
    *(CASES / "classics" / f"{name}.rules" for name in ("kuhn_poker", "tic_tac_toe")),
]
GENERATED = range(12)
STEERED = [CASES / "wrong" / f"{name}.rules" for name in ("same_question", "secret_branch")]
CLUES = """
game "Clues"
players 2
state guessed[Player]: 0..8 = 0
play:
    P1 secretly chooses code in 1..8
    reveal code > 4
    reveal code mod 4
    together for p in [P2]:
        p chooses guess in 1..8
        guessed[p] = guess
    win P2 if guessed[P2] == code else P1
"""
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
# Each secret changes something that a careless table would show or use.
TELLS = """
game "Tells"
players 2
state mood: 1..2 hidden = 1
state word: 0..9 hidden = 7
play:
    together for p in Player:
        if p == P1:
            p secretly chooses m in 1..2
            mood = m
            if m == 2:
                p secretly chooses extra in 1..2
    P2 chooses door in ([1, 2, 3, 4, 5] if mood == 1 else [5, 3, 4, 1, 2])
    if mood == 1:
        reveal word
        ## Calm.
        P2 chooses guess in 1..5
    else:
        reveal word to P2
        ## Angry.
        P2 secretly chooses guess in 1..5
    tie
"""


def saved_win(game):
    return json.loads((TESTS / "plays" / f"{game}-win-2.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """Gives the pages' address, their games and their folder."""
    root = tmp_path_factory.mktemp("tables")
    paths = {name: SPEC / name for name in GAMES} | {path.stem: path for path in SMALL + STEERED}
    for name, source in {"secrets": SECRETS, "clues": CLUES, "tells": TELLS}.items():
        paths[name] = root / f"{name}.rules"
        paths[name].write_text(source, encoding="utf-8")
    for seed in GENERATED:
        paths[f"generated{seed}"] = write_generated(generate(random.Random(seed)), root / str(seed))
    games = {name: load_one(path) for name, path in paths.items()}
    pins = {name: saved_win(name)["config"] for name in GAMES} | {"secrets": {}}
    pinned = {
        name: (game, pins[name] if name in pins else configure(game, {})) for name, game in games.items()
    }
    with served(build_tables(root, pinned)) as address:
        yield address, games, root / "site"


@pytest.mark.slow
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


def told(model, notice):
    words = model.engine.machine.words

    def bag(end):
        return end and [end[0].name, end[1]]

    def contents(thing, slots):
        if not thing.zone:
            return words.name(slots[0], thing.table.type)
        return [words.name(piece, thing.zone.piece.type) for piece in copies(thing.zone.kinds, slots)]

    match notice:
        case notices.Late():
            return [True, *told(model, notice.notice)[1:]]
        case notices.Pick(seat, route, pause, is_seen, label, value, type):
            subject = None if pause is None else words_of(model.engine.pauses[pause].subject)
            name = None if value is None else words.name(value, type)
            return [False, "pick", [seat, [*map(bag, route)], subject, is_seen, label, name]]
        case notices.Move(pieces, origin, target):
            return [False, "move", [pieces, bag(origin), bag(target)]]
        case notices.Announcement(_, value, type):
            return [False, "announcement", [words.name(value, type)]]
        case notices.Exposure(shown):
            return [False, "exposure", [contents(model.things[place], slots) for place, slots in shown]]


def observed(model, view, noticed, position):
    asked = model.asked(view, position)
    return [
        [entry.value for entry in entries(model, view.picture)],
        list(piles(model, view.picture).values()),
        [told(model, notice) for notice in noticed],
        asked and asked.seat,
    ]


def random_play(engine, seed):
    """The places of its picks, and what each seat has before each."""
    model, chance, picks, found = ObservationModel(engine), random.Random(seed), [], []
    views = [model.before_play(seat) for seat in range(engine.machine.players)]
    with suppress(Fault):
        step = watched_step(engine, None, None)
        while len(picks) < 150 and not engine.stepper.is_over(step.after):
            followed = [model.follow(view, step) for view in views]
            views = [view for view, _ in followed]
            options = engine.stepper.options(step.after)
            found.append([observed(model, view, noticed, step.after) for view, noticed in followed])
            picks.append(chance.randrange(len(options)))
            step = watched_step(engine, step.after, options[picks[-1]])
    return picks, json.loads(json.dumps(found))


@pytest.mark.slow
def test_each_seat_sees_what_it_sees_in_python(page, tables):
    address, games, _ = tables
    for name in ["orbit-master", *(name for name in games if name not in GAMES)]:
        engine = Engine(lower(games[name], configure(games[name], {})))
        open_table(page, f"{address}{name}/bare.html")
        for seed in range(1 if name in GAMES else 5):
            picks, expected = random_play(engine, seed)
            assert json.loads(page.evaluate(OBSERVED, picks)) == expected, (name, seed)


def by_places(engine, names, seat):
    """A play as `SHOWN` takes it."""
    position, picks, movers = engine.stepper.start(), [], []
    for name in names:
        options = engine.stepper.options(position)
        (pick,) = engine.find(position, options, name)
        picks.append(options.index(pick))
        movers.append(engine.seat(position))
        position = engine.stepper.step(position, pick)
    result = engine.result(position) if engine.stepper.is_over(position) else None
    is_asked = result is None and engine.seat(position) == seat
    return {"picks": picks, "firstAsked": [*movers, seat].index(seat), "isAsked": is_asked, "result": result}


def sample_of_twins(engine, found, seat):
    """Some after which the seat is asked, and some after which it is not. Everybody sees who has won."""
    for is_asked in (True, False):
        own = [pair for pair in found if (pair.seat, pair.is_asked) == (f"P{seat + 1}", is_asked)]
        for pair in random.Random(1).sample(own, min(len(own), 8)):
            one, other = by_places(engine, pair.one, seat), by_places(engine, pair.other, seat)
            if one["result"] == other["result"]:
                yield one, other


@pytest.mark.slow
def test_plays_that_a_seat_cannot_tell_apart_give_it_the_same_page_and_its_bot_the_same_pick(page, tables):
    address, games, _ = tables
    compared = Counter()
    for name in [name for name in games if name not in GAMES]:
        if not (found := twins(games[name], seed=1, most_positions=80)):
            continue
        engine = Engine(lower(games[name], configure(games[name], {})))
        open_table(page, f"{address}{name}/bare.html", "seats=hh")
        for seat in range(engine.machine.players):
            pairs = list(sample_of_twins(engine, found, seat))
            shown = page.evaluate(SHOWN, [seat, [play for pair in pairs for play in pair]]) if pairs else []
            for pair, (one, other) in zip(pairs, shown, strict=True):
                assert one == other, (name, seat, pair)
            compared.update(one["isAsked"] for one, _ in pairs)
    assert min(compared[True], compared[False]) >= 30


def test_plays_that_a_seat_can_tell_apart_give_it_different_pages(page, tables):
    address, games, _ = tables
    engine = Engine(lower(games["secrets"], configure(games["secrets"], {})))
    open_table(page, f"{address}secrets/bare.html", "seats=hh")
    plays = [by_places(engine, [card, "King"], 0) for card in ("Ace", "Queen")]
    ((one, other),) = page.evaluate(SHOWN, [0, plays])
    assert "Ace" in one and "Queen" in other


def test_the_rule_is_shown_only_where_no_secret_can_have_steered_play(page, tables):
    open_table(page, f"{tables[0]}same_question/play.html")
    take_screen(page)
    assert page.locator(".rc-rule").count() == 1
    click_pick(page, 1)
    take_screen(page)
    assert page.inner_text(".rc-prompt") == "P2, choose a guess."
    assert page.locator(".rc-rule").count() == 0


def table_text(page):
    return page.inner_html(".rc-play")


@pytest.mark.slow
def test_the_screen_is_handed_over_and_holds_no_other_seats_secrets(page, tables):
    open_table(page, f"{tables[0]}secrets/play.html")
    click_pick(page, "Ace")
    click_pick(page, "King")
    assert "Hand the screen to P1" in page.inner_text(".rc-turn")
    assert "Ace" not in table_text(page) and "King" not in table_text(page)
    take_screen(page)
    assert "Ace" in table_text(page) and "King" not in table_text(page)
    assert page.inner_text(".rc-prompt") == "P1, choose an amount."
    assert "Bid up to 2 coins." in page.inner_text(".rc-rule")
    click_pick(page, 2)
    take_screen(page)
    assert "King" in table_text(page) and "Ace" not in table_text(page)
    assert page.locator(".rc-thing", has_text="bid").first.inner_text().split() == ["bid", "0"]
    click_pick(page, 1)
    click_pick(page, "Show")
    assert "Ace" not in table_text(page)
    take_screen(page)
    assert "Ace" in table_text(page)
    click_pick(page, "Grab")
    click_pick(page, "Jack")
    click_pick(page, "Queen")
    assert result_shown(page) == "!shortage"
    page.click("text=Copy link")
    page.reload()
    assert result_shown(page) == "!"
    page.click("text=Show the reason")
    assert result_shown(page) == "!shortage"
    assert "deck has nothing left to draw" in page.inner_text(".rc-ending")


def test_options_start_a_game_under_those_settings(page, tables):
    open_table(page, f"{tables[0]}secrets/play.html", "seats=hr")
    take_screen(page)
    page.click("text=Options and players")
    page.select_option("[name=players]", "3")
    page.wait_for_selector("[name='seat 3']")
    page.select_option("[name=rich]", "true")
    page.wait_for_selector(named("data-pick", 9))
    assert page.locator(".rc-seats .rc-area").count() == 3
    assert "thinking" in page.inner_text(".rc-setup")


@pytest.mark.slow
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


@pytest.mark.parametrize("code", [2, 5])
def test_the_thinking_bot_works_out_a_secret_from_its_clues(code, page, tables):
    open_table(page, f"{tables[0]}clues/bare.html", "seats=hs")
    click_pick(page, code)
    page.wait_for_selector(".rc-ending")
    assert result_shown(page) == "P2"


def test_a_game_is_played_by_keyboard_from_a_folder(browser, tables):
    page = browser.new_page()
    open_table(page, (tables[2] / "tic_tac_toe" / "play.html").as_uri(), "seats=hh")
    page.focus("text=Options and players")
    page.keyboard.press("Tab")
    # After each move the focus is still on the square that was played.
    for arrow, cell in (("Left", "a3"), ("Down", "a2"), ("Right", "b2"), ("Up", "b3"), (None, "c1")):
        if arrow:
            page.keyboard.press(f"Arrow{arrow}")
        else:
            page.focus(named("data-pick", cell))
        page.keyboard.press("Enter")
        assert page.get_attribute(":focus", "aria-label").startswith(f"{cell}, board")
    assert result_shown(page) == "P1"
    page.close()


@pytest.mark.slow
def test_collections_shapes_and_numbers_are_picked_in_parts_and_names_stay_text(page, tables):
    hostile = "<img src=x onerror=alert(1)>"
    page.set_viewport_size({"width": 360, "height": 700})
    open_table(page, f"{tables[0]}odd_choices/play.html")
    assert page.inner_text("h1") == "Play <b>Odd</b> choices"
    take_screen(page)
    assert page.locator(".rc-options [data-part]").count() == 3
    assert hostile in page.inner_text(".rc-options") and page.locator(".rc-play img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    click_pick(page, [hostile, hostile])
    assert page.locator(".rc-area .rc-card:not(.rc-back)").all_inner_texts() == ["a | b {x}\n2"]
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
