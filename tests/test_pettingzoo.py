"""`rulecheck.pettingzoo.env`: PettingZoo's own tests, and what an agent can do and see."""

import copy
import json
import pickle
import random
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from support import CASES, SPEC, TESTS

import rulecheck
from rulecheck.pettingzoo import env

# PettingZoo's test gives advice, on naming agents and the like, as warnings.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
GAMES = [*sorted((CASES / "classics").glob("*.rules")), *sorted(p for p in SPEC.iterdir() if p.is_dir())]
ODD_GAMES = [
    *sorted((TESTS / "games").glob("*.rules")),
    TESTS / "boards/voyage.rules",
    *(TESTS.parent / "examples/modern" / name for name in ("duel", "wreckers")),
]


@pytest.fixture
def begin(write):
    def make(text, seed=0, players=2, **options):
        game = env(write(text, players=players), **options)
        game.reset(seed=seed)
        return game

    return make


def legal(game):
    mask = game.observe(game.agent_selection)["action_mask"]
    return [game.action_names[place] for place in np.flatnonzero(mask)]


def take(game, *names):
    for name in names:
        game.step(game.action_names.index(name))
    return game


def seen(game, agent):
    numbers = game.observe(agent)["observation"]
    return {name: number for name, number in zip(game.observation_names, numbers, strict=True) if number}


def picks(game):
    return [move["pick"] for move in game.trace()["trace"]]


def passes_pettingzoos_tests(path):
    game = env(path, max_steps=300)
    api_test(game, num_cycles=100)
    seed_test(lambda: copy.deepcopy(game), num_cycles=30)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("path", GAMES + ODD_GAMES, ids=lambda path: path.stem)
def test_it_passes_pettingzoos_own_tests(path):
    passes_pettingzoos_tests(path)


@pytest.mark.parametrize("template", ["cards", "board", "dice", "effects"])
def test_so_do_the_templates(cli, template):
    cli("new", "mine", "--template", template)
    passes_pettingzoos_tests("mine")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("path", [*ODD_GAMES, SPEC / "elemasters"], ids=lambda path: path.stem)
def test_a_play_is_one_that_the_rules_allow(path):
    game, rules, chance = env(path, max_steps=200), rulecheck.load(path), random.Random(0)
    for seed in range(3):
        game.reset(seed=seed)
        while not game.infos["P1"]:
            take(game, chance.choice(legal(game)))
            assert all(game.observation_space(a).contains(game.observe(a)) for a in game.agents)
        position = rules.start()
        for pick in picks(game):
            position = position.apply(pick)
        assert game.infos["P1"]["result"] == (position.result or "unfinished")


@pytest.mark.parametrize(
    "options",
    [
        'subsets([1, 1, 2, 3], 0..3) where size(x) != 2 else "Pass"',
        "subsets([[1], [], [1, 2], [2]], 0..2)",
        "[-20000, -2, 0, 2, 20, 200, 20000]",
        "subsets([1, 11, 111, 5000], 0..2)",
        '[none, P1] else "none"',
        "[none, 3]",
        "subsets([true, false], 0..2)",
        "[[]]",
        "[none]",
    ],
)
def test_the_masks_lead_to_each_option_by_just_one_way(begin, options):
    def reached(game):
        if game.infos["P1"]:
            return picks(game)
        return [pick for name in legal(game) for pick in reached(take(copy.deepcopy(game), name))]

    game = begin(f"play:\n    P1 chooses x in {options}\n    tie")
    assert sorted(map(repr, reached(game))) == sorted(map(repr, rulecheck.load("game.rules").start().options))


def test_a_collection_is_picked_item_by_item_out_of_sight(begin):
    game = begin(f"""
        cards Card:{"".join(f"{chr(10)}            c{n}x" for n in range(60))}
        zone deck of Card hidden = all
        zone hand of Card
        play:
            draw 5 from deck to hand
            P1 secretly chooses some in subsets(hand, 2..5)
            tie
    """)
    assert len(game.action_names) == 61
    watching, first = seen(game, "P2"), legal(game)[0]
    take(game, first)
    assert game.agent_selection == "P1" and "done" not in legal(game) and len(legal(game)) == 4
    assert seen(game, "P1")[f"taken: {first}"] == 1
    assert seen(game, "P2") == watching and not game.observe("P2")["action_mask"].any()
    take(game, legal(game)[0], "done")
    assert len(picks(game)[-1]) == 2


def test_the_actions_are_in_the_documented_order(begin):
    game = begin("""
        enum Suit: spades, hearts
        play:
            P1 chooses suit in Suit else "Pass"
            P1 chooses n in 9..10
            P2 chooses:
                "Fold":
                    tie
            lose
    """)
    assert game.action_names == ["done", '"Fold"', '"Pass"', "9", "10", "Suit.spades", "Suit.hearts"]


def test_a_hidden_card_cannot_be_read():
    game, views = env(CASES / "classics" / "kuhn_poker.rules"), {}
    for seed in range(40):
        game.reset(seed=seed)
        take(game, '"Check"', '"Bet"')
        views[tuple(picks(game)[:2])] = {agent: str(seen(game, agent)) for agent in game.agents}
        other = picks(game)[1]
        assert seen(take(game, '"Call"'), "P1")[f"hand[P2] has {other}"] == 1
    assert len(views) == 6
    for seat, agent in enumerate(["P1", "P2"]):
        by_own_card = {(deal[seat], view[agent]) for deal, view in views.items()}
        assert len(by_own_card) == len({view for _, view in by_own_card}) == 3


@pytest.mark.parametrize(
    "secret",
    [
        "P1 secretly chooses n in 1..2\nlet m = n + 1\nP2 chooses k in 1..2\nkept = m",
        "state m: 0..3 = 0\nP1 secretly chooses n in 1..2\nif n == 1:\n m = 3\nP2 chooses k in [1]\nkept = m",
        "P1 secretly chooses n in 1..2\nif n == 1:\n  P2 chooses k in 1..2\nelse:\n  P2 chooses k in 1..2",
        "P1 secretly chooses n in 1..2\nkept = n\nreveal kept to P1\nP2 chooses k in 1..2",
        "together for p in Player:\n  p chooses n in 1..2\n  shown[p] = n",
    ],
    ids=["local", "branch", "place in the rules", "private reveal", "together"],
)
def test_a_secret_pick_cannot_be_read(begin, secret):
    body = "".join(f"    {line}\n" for line in secret.splitlines())
    text = f"state kept: 0..3 hidden = 0\nstate shown[Player]: 0..2 = 0\nplay:\n{body}    tie"
    one, two = (take(begin(text), pick) for pick in "12")
    assert one.agent_selection == "P2"
    assert seen(one, "P2") == seen(two, "P2")
    assert seen(one, "P1") != seen(two, "P1")


def test_an_agent_knows_the_question_the_open_locals_and_what_happened(begin):
    game = begin("""
        play:
            state pot: 0..9 = 0
            P1 chooses stake in 3..4
            pot += stake
            P2 chooses guess in 3..4
            win P2 if guess == pot else P1
    """)
    view = seen(take(game, "4"), "P2")
    assert game.event_names[int(view.pop("history[0].event"))] == "play: choose stake"
    assert game.place_names[int(view.pop("history[0].source"))] == "P1"
    assert view == {
        "I am P2": 1,
        "P2 is asked": 1,
        "asked in play: choose guess, line 7": 1,
        "local pot": 4,
        "history[0].form": 1,
        "history[0].value": 4,
    }


def test_chance_keeps_its_weights_and_follows_the_seed(begin):
    game = begin("die D: 1, 1, 1, 2\nplay:\n    repeat 2000 times:\n        roll x in D\n    tie", seed=5)
    first = picks(game)
    assert 1400 < Counter(first)[1] < 1600
    game.reset()
    assert picks(game) != first
    game.reset(seed=np.int64(5))
    assert picks(game) == first


@pytest.mark.parametrize(
    ("ending", "result", "rewards"),
    [
        ("win P2", "P2", [-1, 1, -1]),
        ("win [P1, P3]", "P1+P3", [1, -1, 1]),
        ("tie", "tie", [0] * 3),
        ("lose", "lose", [-1] * 3),
    ],
)
def test_a_game_without_a_choice_pays_out_after_one_done(begin, ending, result, rewards):
    game, paid = begin(f"score p = p.seat\nplay:\n    {ending}", players=3), {}
    assert legal(game) == ["done"]
    take(game, "done")
    for agent in game.agent_iter():
        _, paid[agent], is_over, is_cut, info = game.last()
        assert (is_over, is_cut, info) == (
            True,
            False,
            {"result": result, "scores": {"P1": 1, "P2": 2, "P3": 3}},
        )
        game.step(None)
    assert [paid[agent] for agent in game.possible_agents] == rewards
    api_test(game)


@pytest.mark.parametrize("step", ["P1 chooses x in 1..1", "roll x in 1..2"])
def test_an_endless_play_is_truncated(begin, step):
    game = begin(f"play:\n    repeat:\n        {step}", max_steps=7)
    while not game.truncations["P2"]:
        take(game, *legal(game))
    assert (len(picks(game)), game.last()[1:]) == (7, (0, False, True, {"result": "unfinished"}))


def test_a_fault_ends_the_play_with_a_warning_and_a_trace(begin, cli):
    game = begin("state gold: 0..1 = 0\nplay:\n    P1 chooses n in 1..2\n    gold += n\n    tie")
    with pytest.warns(RuntimeWarning, match=r"game.rules:6:\d+: range: `gold` would be 2"):
        take(game, "2")
    assert game.last()[1:4] == (0, True, False) and game.infos["P2"]["result"] == "!range"
    Path("play.json").write_text(json.dumps(game.trace()))
    assert cli("replay", "play.json", "--json").json["violated"] == ["range"]


@pytest.mark.parametrize("action", [0, 99, -1, None, "1", 1.5])
def test_an_illegal_action_is_refused_and_changes_nothing(begin, action):
    game = begin("play:\n    P1 chooses n in 1..2\n    tie")
    with pytest.raises(ValueError, match=r"P1 cannot take action .*; the mask allows 1 \(1\), 2 \(2\)"):
        game.step(action)
    assert picks(take(game, "2")) == [2]


def test_it_renders_and_survives_pickling():
    game = env(CASES / "classics" / "tic_tac_toe.rules", render_mode="ansi")
    game.reset()
    twin = pickle.loads(pickle.dumps(take(game, "Cell.b2")))
    assert twin.render() == game.render()
    assert " ".join(twin.render().split()).endswith("3 . . . 2 . P1 . 1 . . . P2 is to choose.")


def test_without_pettingzoo_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ImportError, match="pip install pettingzoo"):
        env("game.rules")


IN_PARTS = """
    grid Cell: 2 by 2
    play:
        P1 chooses one in Cell, two in Cell, way in Compass where step(two, way) == one else "Pass"
        P2 chooses n in 1..1
        tie
"""


def test_a_pick_in_parts_takes_an_action_for_each(begin):
    game = begin(IN_PARTS)
    assert legal(game) == ['"Pass"', "Cell.a1", "Cell.b1", "Cell.a2", "Cell.b2"]
    assert legal(take(game, "Cell.b2")) == ["Cell.a1", "Cell.b1", "Cell.a2"]
    assert legal(take(game, "Cell.a1")) == ["Compass.northeast"]
    assert picks(take(game, "Compass.northeast")) == [["b2", "a1", "northeast"]]
    numbers = seen(game, "P2")
    rows = [[numbers.get(f"history[{row}].{column}", 0) for column in ("form", "value")] for row in range(4)]
    assert rows == [[5, 0], [1, 4], [1, 0], [1, 3]]
    assert picks(take(begin(IN_PARTS), '"Pass"')) == ["Pass"]


def test_only_the_chooser_sees_which_action_was_for_which_part(begin):
    games = [take(begin(IN_PARTS), *cells) for cells in (["Cell.a1", "Cell.b2"], ["Cell.b2", "Cell.a1"])]
    assert {name for name in seen(games[0], "P1") if "part" in name} == {"part 1: Cell.a1", "part 2: Cell.b2"}
    assert seen(games[0], "P1") != seen(games[1], "P1")
    assert seen(games[0], "P2") == seen(games[1], "P2") == seen(begin(IN_PARTS), "P2")


def test_a_part_may_be_none_or_a_wide_number(begin):
    game = begin("play:\n    P1 chooses bid in -2000..2000, who in [P2, none], n in 1..2\n    tie")
    take(game, "minus", "digit 1", "digit 2", "done", "none")
    assert seen(game, "P1")["part 1: number"] == 12
    assert picks(take(game, "2")) == [[-12, None, 2]]


def test_parts_do_not_give_away_the_line_that_asked_for_them(begin):
    text = """
        play:
            P1 secretly chooses way in 1..2
            if way == 1:
                P1 chooses n in 1..3, heading in Direction, who in [P1, none]
            else:
                P1 chooses n in 2..9, heading in Compass, who in [P2, none]
            P2 chooses guess in 1..2
            tie
    """
    one, other = (seen(take(begin(text), way, "2", "Compass.west", "none"), "P2") for way in "12")
    assert one == other != seen(take(begin(text), "1", "3", "Compass.west", "none"), "P2")


def test_the_built_in_compass_is_told_from_a_designers(begin):
    game = begin(
        "enum Compass: east\ngrid Cell: hexagon 2\n"
        "play:\n    P1 chooses a in Compass, b in directions(Cell)\n    tie"
    )
    assert len(set(game.action_names)) == len(game.action_names)
    assert picks(take(game, "Compass.east", "compass point.west")) == [["east", "west"]]
