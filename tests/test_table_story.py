"""The story that the table tells, in a real browser."""

import json
import random

import pytest
from browsing import build_tables, click_quickly, open_table, take_screen
from generated.twins import twins
from support import TESTS, served

from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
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
    return JSON.stringify([play.engine.ending?.winners, play.onlookers.get(seat).story.entries], withoutTypes);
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


@pytest.mark.parametrize("name", WITH_SECRETS)
def test_plays_that_a_seat_cannot_tell_apart_get_the_same_story(page, tables, name):
    address, games, _ = tables
    found = twins(games[name], seed=1, most_positions=120)
    assert len(found) >= 4
    open_table(page, f"{address}{name}/bare.html", "seats=hh")
    assert list(leaks(page, games[name], random.Random(1).sample(found, min(len(found), 80)))) == []
