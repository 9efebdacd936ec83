"""The games in tests/games, which between them use every construct."""

import random

import pytest
from support import TESTS, by_check

import rulecheck

GAMES = TESTS / "games"
FAULTS = ["ambiguous", "no_result", "range", "runaway", "shortage", "stuck"]


@pytest.mark.parametrize("name", ["auction", "garden", "piles", "workshop"])
def test_random_plays_end_and_break_nothing(name):
    first, chance = rulecheck.load(GAMES / f"{name}.rules").start(), random.Random(1)
    for _ in range(100):
        position = first
        while position.options:
            position = position.apply(chance.choice(position.options))
        assert position.violated == [], position
        assert position.result is not None


@pytest.mark.slow
def test_every_kind_of_fault_is_found_and_replays(cli, replay):
    run = cli("check", GAMES / "hazards.rules", "--json")
    results = by_check(run.json["results"])
    for name in [*FAULTS, "stays_small", "claim_that_faults"]:
        assert (name, results[name]["status"], results[name]["expected"]) == (name, "violated", True)
        assert name in replay(results[name])["violated"]
    assert run.code == 0
