"""The larger games can be won, their known flaws replay, and steered play reaches their late rules."""

import pytest
from support import SPEC, TESTS

from rulecheck.budget import Budget
from rulecheck.checking.games import load_one
from rulecheck.goals import Goal, Ledger, goals_of
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.python.engine import Engine
from rulecheck.search.guided_search import GuidedSearch
from rulecheck.search.plays import Explorer

PLAYS = TESTS / "plays"
WINNABLE = {
    "elemasters": range(2, 9),
    "planet-masters": range(2, 5),
    "elements": range(2, 5),
    "elemental": range(2, 5),
    "orbit-master": range(2, 10),
}


@pytest.mark.slow
@pytest.mark.parametrize(("game", "players"), [(game, n) for game in WINNABLE for n in WINNABLE[game]])
def test_a_saved_play_wins(cli, game, players):
    found = cli("replay", PLAYS / f"{game}-win-{players}.json", "--rules", SPEC / game, "--json").json
    assert set(found["violated"]) <= {"endless"}
    assert found["result"].startswith("P")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "flaw"), [("elements", "stuck"), ("orbit-master", "shortage"), ("elemental", "endless")]
)
def test_a_saved_play_shows_a_known_flaw(cli, game, flaw):
    run = cli("replay", PLAYS / f"{game}-{flaw}.json", "--rules", SPEC / game, "--json")
    assert (run.code, run.json["violated"]) == (0, [flaw])


def block_starting(game, text):
    (number,) = (
        n for n, block in enumerate(game.blocks) if block.span.source.line(block.span.line).strip() == text
    )
    return Goal("block", number=number)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings", "claims", "blocks"),
    [
        ("orbit-master", {}, ["black_hole_forms", "retrograde_begins"], []),
        ("elements", {}, ["team_can_win"], []),
        # Only a Wave that a rival's Mountain has stopped wears it away.
        ("elemental", {"erosion": True, "side": 6}, [], ["if mountain[ahead] and board[ahead] != p:"]),
    ],
)
def test_steered_play_reaches_the_late_rules(name, settings, claims, blocks):
    game = load_one(SPEC / name)
    engine = Engine(lower(game, configure(game, settings)))
    ledger = Ledger(goals_of(engine.machine))
    wanted = {
        *(Goal("possible", claim) for claim in claims),
        *(block_starting(game, text) for text in blocks),
    }
    GuidedSearch(engine, ledger, Explorer(engine, ledger)).play(Budget(20_000, float("inf")), wanted)
    assert wanted <= ledger.seen.keys()
