"""Games at the edges of what the simplifier and the prover may assume. Each claim here is false."""

import pytest
from generated.comparisons import prove_alone
from generated.drafts import MAIN
from generated.games import load, machine_of
from support import rules, verdicts

from rulecheck import RulesError
from rulecheck.goals import Goal

RARE = """
    P1 chooses x in 0..9999
    P1 chooses y in 0..9999
    P1 chooses z in 0..9999
    let is_rare = 3 * x + y == 20011 and z == x + 17
"""


def test_a_side_that_always_faults_does_not_erase_the_other():
    found = verdicts(
        """
        let most = 0
        state yes: bool = true
        state hits: 0..5 = 0
        play:
            let is_hit = (yes or first(i > 0 for i in 1..most)) == true
            P1 chooses x in 0..1
            if is_hit:
                hits = 1
            win P1
        always unhit: hits == 0
        """,
        players=1,
    )
    assert found["unhit"]["status"] == "violated"


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        "crowded[c] = any(stone[d] and d != c for d in 1..19)",
        "crowded[c] = stone[c]",
        "crowded[c] = c > 0 and crowded[(c + 19) mod 20] or c == 0 and stone[1]",
    ],
)
def test_a_loop_over_a_long_table_is_followed_for_every_slot(change):
    game = f"""
type Slot = 0..19
state stone[Slot]: bool = false
state crowded[Slot]: bool = false
play:{RARE}
    stone[1] = is_rare
    for c in Slot:
        {change}
    win P1
always never_crowded: not any(crowded[c] for c in 1..19)
"""
    assert verdicts(game, players=1)["never_crowded"]["status"] == "violated"


def test_a_size_that_changes_back_before_anybody_looks_is_a_secret():
    found = verdicts(
        """
        cards Card: A, B
        zone deck of Card hidden = all
        zone hand of Card hidden
        zone aside of Card hidden
        play:
            draw from deck to hand
            move [c for c in hand where c == A] from hand to aside
            let moved = size(aside)
            move all from aside to hand
            if moved > 0:
                P1 chooses x in 0..1
            else:
                P2 chooses y in 0..1
            win P1
        """
    )
    assert found["leak"]["status"] == "violated"


@pytest.mark.parametrize(
    ("type", "value", "items"),
    [("0..5", "3", "0..5"), ("0..5", "3", "0..3"), ("Player", "P1", "Player"), ("Cell", "b1", "Cell")],
)
def test_none_is_in_no_range_or_type(type, value, items):
    game = f"""
grid Cell: 2 by 2
state held: {type}? = {value}
play:
    P1 chooses x in 0..1
    if x == 1:
        held = none
    win P1
always is_there: held in {items}
always agrees: (held in {items}) == (held != none)
"""
    found = verdicts(game, players=1)
    assert (found["is_there"]["status"], found["agrees"]["status"]) == ("violated", "proved")


def test_declining_gives_none_even_if_the_options_might_have_held_it():
    found = verdicts(
        """
        grid Cell: 3 by 3
        state passed: bool = false
        play:
            P1 chooses c in [step(a1, north), step(a1, east)] else "Pass"
            passed = c == none
            win P1
        always never_passes: not passed
        """,
        players=1,
    )
    assert found["never_passes"]["status"] == "violated"


def proved_with_no_search(game):
    return prove_alone(machine_of(load({MAIN: rules(game, players=1)})), {}, 1_000).never


@pytest.mark.parametrize("word", ["first", "the", "min", "max"])
def test_a_body_that_would_fault_for_one_kind_does_not_rule_that_kind_out(word):
    gems = "".join(f"    gem_{n}: [{5 + n % 3}]\n" for n in range(13))
    game = f"""
enum Gem(tags: 5..9[]):
    plain: []
{gems}
zone bag of Gem holds 3
play:
    P1 chooses g in Gem
    add g to bag
    win P1
always tagged: plain not in bag and sum({word}(n for n in g.tags) for g in bag) != 8
"""
    assert Goal("broken", "tagged") not in proved_with_no_search(game)


@pytest.mark.parametrize(
    "claim", ["held != nobody", "all(held != gap for gap in [none])", "[none] + [none] != [held, held]"]
)
def test_a_none_of_no_known_type_is_not_taken_for_minus_one(claim):
    game = f"""
let nobody = none
state held: -1..5? = none
play:
    win P1
always is_held: {claim}
"""
    with pytest.raises(RulesError, match="write `none` right where it meets the number"):
        verdicts(game, players=1)


def test_a_seat_that_is_only_written_like_the_chooser_is_somebody_else():
    found = verdicts(
        """
        state pin[Player]: 0..1 seen by owner = 0
        state a: Player = P1
        state b: Player = P2
        play:
            P1 secretly chooses x in 0..1
            pin[P1] = x
            (P2 if P2 in [a, b] else P1) chooses y in 0..pin[P2 if P2 in [a] else P1]
            win P1
        """
    )
    assert found["leak"]["status"] == "violated"


@pytest.mark.slow
def test_a_statement_about_every_cell_can_be_false_from_the_start():
    game = """
grid Cell: 4 by 4
state stone[Cell]: bool = true
play:
    P1 chooses c in Cell
    P1 chooses d in Cell
    stone[d] = stone[c]
    win P1
finally low: not any(stone[c] and c.row > 3 for c in Cell)
"""
    assert Goal("broken", "low") not in proved_with_no_search(game)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "use"),
    [
        (
            "rule spin(on: bool) -> bool:\n    while on:\n        pass\n    return on",
            "win [p for p in Player where not spin(is_rare)]",
        ),
        ("rule spin(on: bool) nests 2:\n    if on:\n        spin(on)", "spin(is_rare)\n    win P1"),
    ],
    ids=["a loop in a formula", "nesting too deep"],
)
def test_a_runaway_within_one_step_is_not_ranked_away(rule, use):
    game = f"{rule}\nplay:{RARE}    {use}\n"
    assert Goal("fault", "runaway", "spin") not in proved_with_no_search(game)
    assert verdicts(game, players=1)["runaway"]["status"] != "proved"
