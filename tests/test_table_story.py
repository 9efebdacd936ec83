"""The story that the table tells, in a real browser."""
# The page writes apostrophes as a printer would.
# ruff: noqa: RUF001

import json
import random

import pytest
from browsing import build_tables, click_pick, click_quickly, open_table, take_screen
from generated.twins import twins
from support import TESTS, served

from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.publish import table
from rulecheck.python.engine import Engine

STORIES = TESTS / "stories"
WITH_SECRETS = sorted(path.stem for path in (STORIES / "secret").glob("*.rules"))

# Gives a seat's story after each play, as the entries from which all its words and motion are made.
ENTRIES = """([seat, plays]) => {
  const play = document.querySelector("rulecheck-play").playInProgress;
  play.seats = [...play.seats].map((_, at) => (at === seat ? "h" : "r")).join("");
  // How a pick in parts is packed is never shown.
  const withoutTypes = (key, value) => (key === "type" && value?.parts ? null : value);
  return plays.map((picks) => {
    play.replay(picks);
    const { entries } = play.onlookers.get(seat).story;
    return JSON.stringify([play.engine.ending?.winners, entries], withoutTypes);
  });
}"""


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    games = {path.stem: load_one(path) for path in STORIES.rglob("*.rules")}
    site = build_tables(
        tmp_path_factory.mktemp("stories"), {name: (game, {}) for name, game in games.items()}
    )
    with served(site) as address:
        yield address, games, site


def played(page, tables, name, picks, page_name="bare"):
    open_table(page, f"{tables[0]}{name}/{page_name}.html")
    click_quickly(page, picks)
    take_screen(page)


def story(page):
    """From first to last."""
    turns = [
        turn.locator(".rc-turn-heading, li").all_text_contents()
        for turn in page.locator(".rc-told-turn").all()
    ]
    return [line.strip() for turn in reversed(turns) for line in turn]


def places_of(engine, names):
    position, places = engine.stepper.start(), []
    for name in names:
        options = engine.stepper.options(position)
        (pick,) = engine.find(position, options, name)
        places.append(options.index(pick))
        position = engine.stepper.step(position, pick)
    return places


def leaks(page, game, found):
    """The twins whose stories differ, though nothing else does."""
    engine = Engine(lower(game, configure(game, {})))
    for seat in range(engine.machine.players):
        pairs = [pair for pair in found if pair.seat == f"P{seat + 1}"]
        plays = [places_of(engine, names) for pair in pairs for names in (pair.one, pair.other)]
        told = list(map(json.loads, page.evaluate(ENTRIES, [seat, plays])))
        for pair, one, other in zip(pairs, told[::2], told[1::2], strict=True):
            if one[0] == other[0] and one != other:
                yield pair, one[1], other[1]


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_SECRETS)
def test_plays_that_a_seat_cannot_tell_apart_get_the_same_story(page, tables, name):
    address, games, _ = tables
    found = twins(games[name], seed=1, most_positions=120)
    assert len(found) >= 4
    open_table(page, f"{address}{name}/bare.html", "seats=hh")
    assert list(leaks(page, games[name], random.Random(1).sample(found, min(len(found), 80)))) == []


BLAST = ["a1", "d1", "b1"]
LINE = ["a1", "d1", "a2", "d3", "a3"]


def test_a_pattern_is_told_with_its_victims_and_bookkeeping_is_not(page, tables):
    played(page, tables, "blast", BLAST)
    assert story(page)[-3:] == [
        "P1’s turn",
        "P1 puts a piece on b1.",
        "Cannon (a1, b1): P2’s piece on d1 is removed. The shot clears the rest of the row.",
    ]
    assert "P2’s piece on d1 is removed" in page.inner_text(".rc-last-result")
    assert "newest" not in " ".join(story(page))


def test_the_winning_line_is_marked_and_explained(page, tables):
    played(page, tables, "blast", LINE)
    marked = page.locator("[data-won] .rc-square").evaluate_all("all => all.map(square => square.title)")
    assert sorted(title[:2] for title in marked) == ["a1", "a2", "a3"]
    assert page.inner_text(".rc-why") == "Three in a line <b>win</b>."


def test_a_failed_attack_a_turn_with_no_trade_a_vote_and_its_points_are_told(page, tables):
    played(page, tables, "realm", ["Conquer", "Trade", "Vote", "For", "For"])
    told = story(page)
    assert told[2] == "Conquer: P1’s attack is not more than P2’s defence (2 against 3)."
    assert told[3:6] == ["P2’s turn", "P2 chooses “Trade”.", "Trade: P2 cannot trade."]
    assert "The ayes are more than the noes (2 against 0). P1’s gold rises to 3." in told[8]
    assert told[-1] == "P1 scores 6 points (now 6)."
    assert page.inner_text(".rc-why") == "Score: P1 6, P2 0. The richest player wins."


def test_the_cards_and_the_winner_of_a_secret_contest_are_told_and_so_is_a_cards_effect(page, tables):
    played(page, tables, "joust", ["Fireball", "Ward", "Page", "Knight", "Fireball", "Knight"])
    told = " ".join(story(page))
    assert "Knight goes from P2’s picked cards to their played cards. Strength: P1 4, P2 3." in told
    assert "The winner is P1. Fireball: P2’s life falls by 2 to 3." in told
    assert "Page" not in told


@pytest.mark.slow
@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_pieces_move_unless_the_reader_asks_for_less_motion(page, tables, motion, moves):
    played(page, tables, "blast", BLAST[:2], "play")
    page.emulate_media(reduced_motion=motion)
    # An animation that is already over would not be found afterwards.
    page.evaluate("""() => {
      const { animate } = Element.prototype;
      window.moved = [];
      Element.prototype.animate = function (...given) {
        moved.push(this.textContent);
        return animate.apply(this, given);
      };
    }""")
    click_pick(page, "b1")
    assert ({"1", "P2"} <= set(page.evaluate("moved"))) == moves
    page.wait_for_selector(".rc-ghost", state="detached")


def step_through(page, tables, name, picks, loop_from=None):
    address, games, site = tables
    element, _ = table.stepper(games[name], configure(games[name], {}), picks, loop_from)
    (site / name / "steps.html").write_text(
        f'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">{element}', encoding="utf-8"
    )
    page.goto(f"{address}{name}/steps.html")
    page.wait_for_selector(".rc-told-turn")


def test_a_finding_is_stepped_through_with_the_same_telling_and_nothing_hidden(page, tables):
    step_through(page, tables, "joust", ["Fireball", "Ward", "Page", "Knight", "Fireball", "Knight"])
    told = " ".join(story(page))
    assert (
        "P2 draws Page and Knight from the deck." in told and "Fireball: P2’s life falls by 2 to 3." in told
    )
    page.click("[name=Back]")
    assert "Strength" not in " ".join(story(page))


def test_a_step_that_a_secret_makes_long_is_told_like_a_short_one(page, tables):
    open_table(page, f"{tables[0]}toil/bare.html", "seats=hh")
    short, long = page.evaluate(ENTRIES, [1, [[0, 0], [1, 0]]])
    assert short == long and "Reward" in long


def test_the_turns_of_an_endless_play_that_come_round_again_are_marked(page, tables):
    step_through(page, tables, "blast", BLAST, loop_from=1)
    turns = page.locator(".rc-told-turn").all()
    assert [turn.locator(".rc-in-loop").is_visible() for turn in turns] == [True, True, False]
    assert "same position as after step 1" in page.inner_text(".rc-turn")


@pytest.mark.slow
def test_a_step_with_too_many_events_is_told_by_its_outcome(page, tables):
    played(page, tables, "churn", [1, 2])
    assert story(page) == [
        "P1 chooses 1 (stake). The pot rises to 1.",
        "P2 chooses 2 (stake). The pot rises by 2 to 3.",
    ]


PEEK = ["Ace", "King", "Ace"]


def test_a_private_look_says_who_sees_what_and_only_to_them(page, tables):
    played(page, tables, "peek", PEEK)
    assert "P1 sees P2’s hand: King." in " ".join(story(page))
    assert "exposure" not in page.evaluate(ENTRIES, [1, [[0, 0, 0]]])[0]


def test_a_face_up_score_runs_in_a_game_with_secrets_and_one_hidden_card_is_counted(page, tables):
    played(page, tables, "peek", PEEK)
    assert page.locator(".rc-area header small").all_text_contents() == ["in view · score 1", "score 0"]
    assert page.locator(".rc-back").first.text_content() == "1"


def test_somebody_who_plays_alone_is_not_told_to_hand_over_the_screen(page, tables):
    open_table(page, f"{tables[0]}peek/bare.html", "seats=hr")
    assert page.text_content(".rc-prompt") == "You play as P1"


def test_the_last_result_says_on_whose_turn_a_die_was_rolled(page, tables):
    played(page, tables, "pasture", [1, 1, 2])
    assert "On P2’s turn, the D2 rolls" in page.text_content(".rc-last-result")


def test_a_flag_leaves_the_ground_its_name(page, tables):
    played(page, tables, "pasture", [1], "play")
    assert [cell.split() for cell in page.locator(".rc-square").all_inner_texts()] == [
        ["grass", "C"],
        ["grass"],
    ]
    assert page.locator("[data-chip]").count() == 1


def test_a_win_inside_a_loop_is_the_goal(tables):
    page = (tables[2].parent / "docs" / "pasture" / "play.md").read_text(encoding="utf-8")
    assert "<b>Goal.</b>" in page and "is at least 5, that player wins." in page
