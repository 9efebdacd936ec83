"""A play of the designer's settles what no search finds."""

import json
from pathlib import Path

import pytest
from support import by_check, picks_of

from rulecheck.checking.game_files import game_files
from rulecheck.checking.games import load_one
from rulecheck.goals import Goal, Ledger, goals_of
from rulecheck.lowering.lower import lower
from rulecheck.python.engine import Engine
from rulecheck.search.given_plays import try_given_plays

CODE = [2, 7, 1, 8, 2, 8, 1, 8, 2, 8, 4, 5, 9, 0] * 3
MIXED = 0
for digit in CODE:
    MIXED = (MIXED * MIXED + 31 * digit + 7) % 999_999_937
LOCK = f"""
    state mixed: 0..999999936 = 0
    state witness: bool = false
    possible opened: witness
    play:
        repeat {len(CODE)} times:
            P1 chooses digit in 0..9
            mixed = (mixed * mixed + 31 * digit + 7) mod 999999937
        witness = mixed == {MIXED}
        if witness:
            win P1
        lose
"""
WITNESS = 'witness "open.json"'


@pytest.fixture
def check(cli, write):
    def run(*more, flags=("--json",)):
        return cli("check", write(LOCK, *more, players=1), "--jobs", "1", "--effort", "0.1", *flags)

    return run


def save(picks, **more):
    trace = {"format": 1, "file": "game.rules", "trace": [{"pick": pick} for pick in picks], **more}
    Path("open.json").write_text(json.dumps(trace), encoding="utf-8")


@pytest.mark.slow
def test_a_saved_play_is_replayed_each_time_that_it_changes(check):
    save(CODE)
    run = check(WITNESS, flags=("--json", "--strict"))
    found = by_check(run.json["results"])
    assert [(found[name]["status"], picks_of(found[name])) for name in ("opened", "unwinnable")] == [
        ("proved", CODE)
    ] * 2
    assert run.code == 0 and Path("open.json") in game_files([Path("game.rules")])
    save([*CODE[:-1], 1])
    run = check(WITNESS)
    found = by_check(run.json["results"])
    assert run.code == 1 and "nobody wins" in run.json["examples"][0]["failure"]["message"]
    assert all('witness "play.json"' in found[name]["evidence"]["help"] for name in ("opened", "unwinnable"))


def test_an_example_of_the_whole_game_is_a_witness(write):
    example = f'example "Open":\n    play:\n        P1 picks {", ".join(map(str, CODE))}\n    check witness'
    engine = Engine(lower(load_one(Path(write(LOCK, example, players=1))), {"players": 1}))
    try_given_plays(engine, ledger := Ledger(goals_of(engine.machine)))
    assert ledger.seen[Goal("possible", "opened")].picks == tuple(CODE)


def test_the_scene_of_an_example_proves_nothing(cli, write):
    game = "state gold: 0..1 = 0\npossible rich: gold == 1\nplay:\n    roll w in Player\n    win w"
    example = 'example "Rich":\n    gold = 1\n    play:\n        chance picks P1\n    check gold == 1'
    assert (
        by_check(cli("check", write(game, example), "--json").json["results"])["rich"]["status"] == "violated"
    )


@pytest.mark.parametrize(
    ("picks", "more", "words"),
    [
        ([2, 7, 11], {}, "Move 3, 11, is not an option."),
        ([*CODE, 1], {}, f"Play has stopped before move {len(CODE) + 1}."),
        (CODE, {"config": {"hard": True}}, "Its settings no longer fit"),
        ([2], {"check": "opened"}, "`opened` does not come true"),
    ],
)
def test_a_play_that_no_longer_fits_says_where(picks, more, words, check):
    save(picks, **more)
    run = check(WITNESS, flags=("--examples",))
    assert run.code == 1 and 'the witness "open.json" fails' in run.words and words in run.words


def test_a_file_that_is_no_trace_is_refused(check):
    assert "cannot read" in check(WITNESS).json["errors"][0]["message"]
    Path("open.json").write_text("{", encoding="utf-8")
    assert [(e["file"], e["message"][:16]) for e in check(WITNESS).json["errors"]] == [
        ("open.json", "this is not JSON")
    ]
