"""Plays that differ only in what a seat has not seen give it the same view, observation and bot's pick."""

import random

import pytest
from generated.games import generate_quickly, machine_of, write
from generated.twins import twins
from support import after
from test_bots import choice_after, thinker_for

import rulecheck
from rulecheck.checking.games import load_one
from rulecheck.pettingzoo import env

SEEDS = {"wagers": range(30), "telltales": range(14), "secrets": range(200, 225), "intrigue": range(25)}


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """By theme, the path of each game that has twins, with its twins."""
    found, folder = {theme: [] for theme in SEEDS}, tmp_path_factory.mktemp("twins")
    for theme, seeds in SEEDS.items():
        for seed in seeds:
            path = write(generate_quickly(random.Random(seed), theme), folder / f"{theme}-{seed}")
            if machine_of(game := load_one(path)) and (pairs := twins(game, seed, most_positions=50)):
                found[theme].append((path, pairs))
    return found


def some(pairs, count):
    """Spread over long plays and short ones."""
    return pairs[:: -(-len(pairs) // count) or 1]


def told(path, pair):
    return f"{path.read_text(encoding='utf-8')}\n{pair}"


@pytest.mark.slow
@pytest.mark.parametrize("theme", SEEDS)
def test_twins_have_the_same_view(theme, games):
    compared = 0
    for path, pairs in games[theme]:
        start = rulecheck.load(path).start()
        for pair in some(pairs, 20):
            one, other = (after(start, *picks).view(pair.seat) for picks in (pair.one, pair.other))
            assert one == other, told(path, pair)
            compared += 1
    assert compared >= len(SEEDS[theme])


class Script:
    """Stands in for an environment's luck, and finds its agents' actions, so that it makes a given play."""

    def __init__(self, table, names):
        self.table, self.names = table, list(names)

    def choice(self, options):
        return self.table._rules.engine.find(self.table._position, options, self.names.pop(0))[0]

    def observation(self, seat):
        table = self.table
        table._chance = self
        table.reset()
        while self.names:
            pick = self.choice([pick for _, pick in table._spellings])
            for action in next(run for run, spelled in table._spellings if spelled == pick):
                table.step(action)
        seen = table.observe(seat)
        numbers = dict(zip(table.observation_names, seen["observation"].tolist(), strict=True))
        return numbers, seen["action_mask"].tolist()


@pytest.mark.slow
@pytest.mark.parametrize("theme", SEEDS)
def test_twins_have_the_same_observation(theme, games):
    compared = 0
    for path, pairs in games[theme]:
        start, table = rulecheck.load(path).start(), env(path).unwrapped
        for pair in some(pairs, 20):
            plays = pair.one, pair.other
            # An environment never stops where chance is to pick.
            if all(after(start, *picks).mover != "chance" for picks in plays):
                one, other = (Script(table, picks).observation(pair.seat) for picks in plays)
                assert one == other, told(path, pair)
                compared += 1
    assert compared >= len(SEEDS[theme])


@pytest.mark.slow
@pytest.mark.parametrize("theme", ["wagers", "secrets"])
def test_the_search_bot_picks_alike_in_twins(theme, games):
    compared = 0
    for path, pairs in games[theme]:
        if not (asked := [pair for pair in pairs if pair.is_asked]):
            continue
        thinker = thinker_for(path)
        for seed, pair in enumerate(some(asked, 6)):
            seat = int(pair.seat.removeprefix("P")) - 1
            one, other = (choice_after(thinker, picks, seat, seed) for picks in (pair.one, pair.other))
            assert one == other, told(path, pair)
            compared += 1
    assert compared >= len(SEEDS[theme])
