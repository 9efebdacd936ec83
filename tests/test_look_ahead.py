"""Rules inside formulas, and choices in parts."""

import pytest
from support import start, verdicts

MARKING = """
    type I = 1..9
    state n[I]: 0..9 = 0
    rule mark(a: I):
        for c in [c + 4 for c in 1..5 where n[c] == 0]:
            n[c] = a
    rule spin:
        while n[1] == 0:
            n[2] = 1 - n[2]
    rule finish(p: Player):
        win p
    rule doubled(a: I) -> 0..18:
        state total: 0..18 = 0
        repeat a times:
            total += 2
        return total
    define unchanged(old: 0..9) = after(mark(3), old == n[9])
"""


def play(lines):
    return "play:\n" + "".join(f"    {line}\n" for line in lines.split("; "))


def odds(cli, write, lines):
    return cli("explore", write(MARKING, play(lines)), "--json").json["odds"]


@pytest.mark.parametrize(
    "truth",
    [
        "after(mark(2), n[9] == 2) and n[9] == 0",
        "after(mark(2), after(finish(P1), n[9] == 2 and ended) and not ended)",
        "[b for b in I where b < 4 and after(mark(b), n[9] > 0)] == [1, 2, 3]",
        "not unchanged(n[9])",
        "after(finish(P2), ended and P2 in winners) and not ended",
        "sum(doubled(a) for a in 1..3) + doubled(doubled(2)) == 20",
    ],
)
def test_both_engines_look_ahead_and_change_nothing(truth, cli, write):
    lines = f"P1 chooses x in 1..1; win P1 if {truth} else P2"
    assert start(MARKING, play(lines)).apply(1).result == "P1"
    assert odds(cli, write, lines) == {"P1": "1"}


@pytest.mark.parametrize(
    ("formula", "fault"), [("after(spin(), true)", "runaway"), ("after(mark(1), 1 / n[1] > 0)", "range")]
)
def test_a_fault_while_looking_ahead_stops_play(formula, fault, cli, write):
    lines = f"P1 chooses x in 1..2 where x == 1 or {formula}; tie"
    assert verdicts(MARKING, play(lines))[fault]["status"] == "violated"
    assert odds(cli, write, lines) == {f"!{fault}": "1"}
    assert cli("simulate", write(MARKING, play(lines)), "--plays", "500", "--json").json["results"] == {
        f"!{fault}": 500
    }


@pytest.mark.slow
def test_the_prover_sees_through_a_look_ahead():
    found = verdicts("""
        state gold: 0..1000000 = 0
        state turns: 0..1000000 = 0
        rule earn(n: 1..9):
            gold = min(gold + n, 1000000)
        always below_the_cap: gold <= 900000
        always far_below_the_cap: gold <= 20
        play:
            while turns < 1000000:
                P1 chooses n in 1..9 where after(earn(n), gold <= 900000) else "Stop":
                    tie
                earn(n)
                turns += 1
            tie
    """)
    assert found["below_the_cap"]["method"] == "induction"
    assert found["far_below_the_cap"]["status"] == "violated"


def test_a_rule_that_only_formulas_use_is_not_dead():
    found = verdicts(
        "rule half(a: 0..9) -> 0..9:\n    return a / 2", play("P1 chooses x in 0..9 where half(x) > 1; tie")
    )
    assert found["dead_rule"]["status"] == "proved"


def test_a_pick_in_parts_is_one_step_and_keeps_its_order():
    first = start(play("P1 chooses a in 1..3, b in 1..3 where a != b; win P1 if a > b else P2"))
    assert first.options == [[1, 2], [1, 3], [2, 1], [2, 3], [3, 1], [3, 2]]
    assert (first.apply([2, 1]).result, first.apply([1, 2]).result) == ("P1", "P2")


def test_a_check_that_only_a_look_ahead_passes_is_reported():
    rule = "state n: 0..1 = 0\nrule put:\n    n = 1\n    check never_true: false"
    found = verdicts(rule, play("P1 chooses c in bool where after(put(), n == 1); tie"))["dead_rule"]
    assert (found["status"], "`check` is never tested" in found["message"]) == ("violated", True)


def test_a_fault_while_looking_ahead_names_the_option_and_the_state_ahead():
    found = verdicts(MARKING, play("P1 chooses x in I where after(mark(x), 6 / (4 - n[9]) > 0); tie"))[
        "range"
    ]
    assert found["message"].endswith("while looking ahead")
    assert (found["values"]["x"], found["values"]["n[9]"]) == ("4", "4")
