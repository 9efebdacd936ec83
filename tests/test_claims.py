"""Claims, the built-in checks that are not faults, `expect`, and worked examples."""

import pytest
from support import by_check, picks_of, verdicts

CLIMB = """
    state height: 0..4 = 0
    play:
        while height < 3:
            P1 chooses stride in 1..2
            height += stride
            check not_past_three: height <= 3
        if height == 3:
            win P1
        lose
"""


@pytest.mark.parametrize(
    ("claim", "status", "picks"),
    [
        ("always it: height <= 4", "proved", []),
        ("always it: height > 0", "violated", []),
        ("always it: height != 4", "violated", [2, 2]),
        ("always it: 4 / (4 - height) >= 0", "violated", [2, 2]),
        ("always it: height >= before(height)", "proved", []),
        ("always it: height - before(height) <= 1", "violated", [2]),
        ("always it: ended == (height >= 3)", "proved", []),
        ("finally it: height >= 3", "proved", []),
        ("finally it: winners == [P1]", "violated", [2, 2]),
        ("finally it: lost == (height == 4)", "proved", []),
        ("possible it: height == 4", "proved", [2, 2]),
        ("possible it: lost and height == 3", "violated", []),
        ("theorem it: all(a * a >= a for a in -5..5)", "proved", []),
        ("theorem it: all(a * a > a for a in -5..5)", "violated", []),
        ("theorem it: all(6 / a >= 0 for a in 0..5)", "violated", []),
    ],
)
def test_a_claim(claim, status, picks):
    result = verdicts(CLIMB, claim, players=1)["it"]
    assert (result["status"], picks_of(result)) == (status, picks)


def test_a_check_is_about_its_own_line():
    result = verdicts(CLIMB, players=1)["not_past_three"]
    assert (result["status"], result["line"], picks_of(result)) == ("violated", 8, [2, 2])


def test_a_claim_is_not_read_between_positions():
    game = "state n: 0..1 = 0\nplay:\n    n = 1\n    n = 0\n    win P1\nalways it: n == 0"
    assert verdicts(game, players=1)["it"]["status"] == "proved"


def test_a_false_theorem_comes_with_values():
    result = verdicts(CLIMB, "theorem it: all(a * b != 35 for a in 1..6 for b in 1..9)", players=1)["it"]
    assert result["values"] == {"a": "5", "b": "7"}


@pytest.mark.parametrize(
    ("pause", "cause"), [("P1 chooses face in 1..6", "by themselves"), ("roll face in 1..6", "luck")]
)
def test_endless_says_whether_it_takes_luck(pause, cause):
    found = verdicts(
        f"play:\n    repeat:\n        {pause}\n        if face == 6:\n            win P1", players=1
    )
    assert [found[name]["status"] for name in ("endless", "trap")] == ["violated", "proved"]
    assert cause in found["endless"]["message"]


def test_a_rule_that_a_setting_switches_off_is_not_dead():
    game = "option quick: bool = false\nplay:\n    if quick:\n        tie\n    win P1"
    assert verdicts(game, players=1, settings={"quick": False})["dead_rule"]["status"] == "proved"


def test_a_rule_that_nothing_calls_is_dead():
    result = verdicts("rule spare:\n    tie\nplay:\n    win P1", players=1)["dead_rule"]
    assert (result["status"], result["line"], result["config"]) == ("violated", 3, None)


JAMS = """
    option jams: bool = true
    rule one:
        P1 chooses k in 1..(0 if jams else 1)
    rule other:
        P1 chooses k in 1..(0 if jams else 1)
    rule safe:
        P1 chooses k in 1..1
    play:
        safe()
        P1 chooses way in 1..2
        if way == 1:
            one()
        other()
        win P1
"""


@pytest.mark.parametrize(
    ("lines", "code", "stale"),
    [
        ("", 1, []),
        ('expect stuck: "Known."', 0, []),
        ('expect stuck when jams:\n    "Known."', 0, []),
        ('expect stuck in one: "Known."', 1, []),
        ('expect stuck in one: "Known."\nexpect stuck in other: "Known."', 0, []),
        ('expect stuck when not jams: "Known."', 1, ["stuck"]),
        ('expect stuck: "Known."\nexpect stuck in safe: "Mended."', 1, ["stuck"]),
        ('expect stuck: "Known."\nexpect range: "Mended."', 1, ["range"]),
    ],
)
def test_expect(lines, code, stale, cli, write):
    run = cli("check", write(JAMS, lines, players=1), "--json")
    assert (run.code, [entry["check"] for entry in run.json["stale"]]) == (code, stale)


def test_an_expected_finding_is_still_violated(cli, write):
    game = write(JAMS, 'expect stuck:\n    "Nobody has mended it."', players=1)
    stuck = by_check(cli("check", game, "--set", "jams=true", "--json").json["results"])["stuck"]
    assert (stuck["status"], stuck["expected"]) == ("violated", True)
    assert "Expected: Nobody has mended it." in cli("check", game).out


BUYING = """
    option price: 1..3 = 1
    state gold: 0..9 = 5
    rule buy(p: Player):
        p chooses amount in 1..2
        roll tax in 0..1
        gold -= amount * price + tax
    play:
        buy(P1)
        win Player
"""


@pytest.mark.parametrize(
    ("picks", "check", "failure"),
    [
        ("P2 cannot pick 3; P2 picks 2; chance picks 0", "gold == 1", None),
        ("P2 picks 2; chance picks 0", "gold == 3", "this `check` is false"),
        ("P2 picks 3", "true", "`3` is not an option"),
        ("P2 cannot pick 2", "true", "`2` is an option"),
        ("P1 picks 2", "true", "it is not for P1 to pick"),
        ("P2 picks 2", "true", "the picks run out"),
        ("P2 picks 1; chance picks 0, 1", "true", "nobody is asked for 1"),
    ],
)
def test_an_example(picks, check, failure, cli, write):
    script = "".join(f"        {line}\n" for line in picks.split("; "))
    example = f'example "Buying" with price = 2:\n    buy(P2):\n{script}    check {check}'
    run = cli("check", write(BUYING, example), "--examples", "--json")
    (result,) = run.json["examples"]
    assert (run.code, result["passed"]) == ((1, False) if failure else (0, True))
    assert failure is None or failure in result["failure"]["message"]


def test_a_fault_fails_an_example_and_the_whole_check(cli, write):
    example = """
        example "In debt":
            gold = 0
            buy(P1):
                P1 picks 1
                chance picks 0
            check true
    """
    run = cli("check", write(BUYING, example), "--defaults")
    assert run.code == 1
    assert 'error: the example "In debt" fails `gold` would be -1, but it must be in 0..9.' in run.words


def test_an_example_can_play_the_whole_game(cli, write):
    example = """
        example "A whole game":
            play:
                P1 picks 1
                chance picks 1
            check gold == 3 and winners == [P1, P2]
    """
    run = cli("check", write(BUYING, example), "--examples")
    assert (run.code, "1 of 1 example passed." in run.out) == (0, True)
