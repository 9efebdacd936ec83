"""A choice in parts, as each command and the Python API take it, show it and hide it."""

import json
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from support import TESTS, after, by_check, picks_of, start, verdicts
from test_bots import thinker_for, turns_of

import rulecheck
from rulecheck.checking.games import load_one
from rulecheck.knowledge.observations import ObservationModel, watched_step
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.python.engine import Engine
from rulecheck.strategies import plays

MOVE = """
    grid Cell: 2 by 2
    play:
        P1 chooses source in Cell, target in neighbours(source) else "Pass":
            tie
        check southward: source.row >= target.row
        win P1
"""
VOYAGE = TESTS / "boards/voyage.rules"


def saved():
    return picks_of(json.loads(Path("play.json").read_text()))


def test_the_api_takes_the_parts_in_their_order():
    position = start(MOVE)
    assert position.options[:3] == [["a1", "b1"], ["a1", "a2"], ["b1", "a1"]]
    assert position.apply(("a2", "a1")).violated == []
    assert position.apply(["a1", "a2"]).violated == ["southward"]
    assert position.apply(["a2", "a1"]).view("P2").story == ["P1 chooses [a2, a1] as source, target"]
    for wrong in (["a1"], "a1", ["a1", "b2"], ["a1", "a2", "a1"]):
        with pytest.raises(ValueError, match="is not an option"):
            position.apply(wrong)


@settings(max_examples=10, deadline=None)
@given(plays(rulecheck.load(VOYAGE)))
def test_a_drawn_play_can_be_followed_from_its_trace(positions):
    picks = picks_of(json.loads(json.dumps(positions[-1].trace)))
    assert after(positions[0], *picks).state == positions[-1].state


def test_a_finding_replays_and_reaches_sarif(cli, write, replay):
    run = cli("check", write(MOVE), "--json", "--sarif", "out.sarif")
    result = by_check(run.json["results"])["southward"]
    assert picks_of(result) in ([["a1", "a2"]], [["b1", "b2"]])
    assert replay(result)["violated"] == ["southward"]
    assert (
        "P1 chooses [{}, {}] as source, target".format(*picks_of(result)[0]) in Path("out.sarif").read_text()
    )
    result["trace"][0]["pick"].reverse()
    assert replay(result)["violated"] == []


@pytest.mark.parametrize(
    "typed",
    ["a2\na1\n", "a2 a1\n", "[A2, a1]\n", "3\n1\n", "b1\nback\na2\na1\n", "b1\na2 a1\n", "a2\nb1\na1\n"],
)
def test_it_is_typed_part_by_part_or_whole(typed, cli, write):
    assert cli("play", write(MOVE), "--save", "play.json", typed=typed).code == 0
    assert saved() == [["a2", "a1"]]


def test_each_part_is_asked_for_with_its_own_options(cli, write):
    run = cli("play", write(MOVE), typed="b2\n")
    assert 'P1, choose source: 1) a1 2) b1 3) a2 4) b2 5) "Pass" >' in run.words
    assert "P1, choose target for b2: 1) b1 2) a2 >" in run.words
    cli("play", write(MOVE), "--save", "play.json", typed="pass\n")
    assert saved() == ["Pass"]


def test_parts_typed_together_need_no_last_part_if_it_is_forced(cli, write):
    game = write(
        'enum Town: "St Ives", york',
        "play:\n    P1 chooses town in Town, n in 1..2, m in 1..n\n"
        "    P1 chooses a in 1..2, b in 1..2, c in 1..b\n    tie",
    )
    cli("play", game, "--save", "play.json", typed="st ives 1\n1 2\n2\n")
    assert saved() == [["St Ives", 1, 1], [1, 2, 2]]


def test_the_terminal_staggers_the_rows_of_a_hexagon(cli):
    lines = cli("play", VOYAGE).out.splitlines()
    top = lines.index("  board:") + 1
    assert lines[top : top + 4] == [
        "         3 P1  .",
        "       2 .   .   .",
        "     1     .   P2",
        "     a   b   c",
    ]


def kept(engine, position, name):
    return next(position[table.base] for table in engine.machine.tables if table.name == name)


@pytest.mark.parametrize("seed", range(3))
def test_a_bot_works_out_a_secret_pick_in_parts_from_what_it_does(seed, write):
    game = write("""
        grid Cell: 7 by 7
        state marks[Cell]: 0..2 = 0
        state last: Cell hidden = a1
        define free = [c for c in Cell where marks[c] == 0]
        play:
            repeat:
                P1 secretly chooses one in free, two in free - [one]
                marks[one] = 1
                marks[two] = 1
                last = two
                P2 chooses n in 1..2, way in Compass
    """)
    engine = (thinker := thinker_for(game)).engine
    for position, believed in islice(turns_of(thinker, 1, seed), 4):
        marks = next(table for table in engine.machine.tables if table.name == "marks")
        assert believed
        for world in believed:
            assert [world[slot] for slot in marks.slots] == [position[slot] for slot in marks.slots]
            assert kept(engine, world, "last") == 0 or world[marks.base + kept(engine, world, "last")] == 1


def test_the_same_parts_look_the_same_from_any_line(write):
    game = write("""
        play:
            P1 secretly chooses way in 1..2
            if way == 1:
                P1 chooses n in 1..3, heading in Direction
            else:
                P1 chooses n in 2..9, heading in Compass
            P2 chooses guess in 1..2
            win P2 if guess == way else P1
    """)
    rules = load_one(Path(game))
    engine = Engine(lower(rules, configure(rules, {})))
    model, looks = ObservationModel(engine), []
    for way in (1, 2):
        position = engine.stepper.step(engine.stepper.start(), way)
        (pick,) = engine.find(position, engine.stepper.options(position), [2, "west"])
        looks.append(model.follow(model.before_play(1), watched_step(engine, position, pick))[1])
    assert looks[0] == looks[1] != ()


def test_looking_ahead_to_another_seats_secret_is_a_leak():
    found = verdicts("""
        state code[Player]: 0..1 seen by owner = 0
        state mover: Player = P1
        rule hand_over:
            mover = next(mover)
        play:
            P2 secretly chooses own in 0..1
            code[P2] = own
            mover chooses n in 0..1 where after(hand_over(), code[mover] == n)
            tie
    """)
    assert found["leak"]["status"] == "violated"
