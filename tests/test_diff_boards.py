"""`diff` on boards, look-ahead and choices in parts."""

import re
from pathlib import Path

import pytest
from support import TESTS, rules

VOYAGE = (TESTS / "boards/voyage.rules").read_text()
WALK = rules("""
    grid Cell: 3 by 3
    state at: Cell = a1
    play:
        repeat 2 times:
            P1 chooses c in neighbours(at)
            at = c
        tie
""")
AHEAD = rules("""
    state gold: 0..9 = 0
    state debt: 0..9 = 0
    rule earn(n: 0..3):
        gold += n
    rule twice(n: 0..3):
        earn(n)
        if after(earn(1), gold > 3):
            return
        earn(n)
    rule worth(n: 0..3) -> 0..9:
        state total: 0..9 = 0
        for k in 1..n:
            total += k
        return total
    play:
        P1 chooses first in 0..1
        gold = first
        let held = gold
        P1 chooses n in 0..3 where after(twice(n), gold - held < 4) and worth(n) != 1
        tie
""")
PARTS = rules("play:\n    P1 chooses a in 1..2, b in 1..3\n    win P1 if a < b else P2")


@pytest.fixture
def diff(cli):
    def compare(old, new):
        Path("old.rules").write_text(old)
        Path("new.rules").write_text(new)
        return cli(
            "diff", "old.rules", "new.rules", "--json", "--verdicts", "skip", "--plays", 0, "--jobs", 1
        )

    return compare


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (WALK, "3 by 3", "3 by 3 with diagonals"),
        (WALK, "3 by 3", "3 by 3 hexagonal"),
        (WALK, "3 by 3", "3 by 3 wrapped"),
        (WALK.replace("3 by 3", "3 by 3 wrapped"), "wrapped", "wrapped sideways"),
        (VOYAGE, 'hull, "St Ives", 2', 'york, "St Ives", 2'),
        (VOYAGE, 'hull, "St Ives", 2', "hull, skye, 2"),
        (VOYAGE, "return size(exits(c)) == 0", "return size(exits(c)) < 3"),
        (VOYAGE, "after(fence(gap), not is_stranded(p))", "not is_stranded(p)"),
        (
            VOYAGE,
            "town in neighbours(home[p]), way in directions(Cell)",
            "way in directions(Cell), town in neighbours(home[p])",
        ),
        (AHEAD, "gold += n", "debt += n"),
        (AHEAD, "gold > 3", "gold > 4"),
        (AHEAD + "score p = after(earn(1), gold)\n", "after(earn(1), gold)", "after(earn(2), gold)"),
        (AHEAD, "after(earn(1), gold > 3)", "after(earn(0), gold > 3)"),
        (AHEAD, "gold - held", "gold - gold"),
        (AHEAD, "total += k", "total += 2"),
        (AHEAD, "total: 0..9 = 0", "total: 0..9 = 1"),
        (AHEAD, "total: 0..9 = 0", "total: 0..5 = 0"),
        (PARTS, "a in 1..2, b in 1..3", "b in 1..3, a in 1..2"),
        (PARTS, "a in 1..2, b in 1..3", "a in 2..3, b in 2..4"),
        (PARTS.replace("1..3", "1..2"), "a in 1..2, b in 1..2", "b in 1..2, a in 1..2"),
        (PARTS, "a in 1..2, b in 1..3", "a in 1..2\n    P1 chooses b in 1..3"),
    ],
    ids=lambda text: text[:30] if len(text) < 100 else "",
)
def test_a_change_in_play_is_found(diff, text, old, new):
    assert text.count(old) == 1
    run = diff(text, text.replace(old, new))
    assert (run.code, run.json["verdict"]) == (1, "different")


@pytest.mark.parametrize("name", ["breakthrough", "go", "quoridor"])
def test_a_game_too_large_to_play_out_is_proved_the_same_under_new_names(diff, name):
    text = (TESTS.parent / f"examples/classics/{name}/{name}.rules").read_text()
    # One configuration is enough.
    text = re.sub(r"option (\w+): \S+ =", r"let \1 =", text.partition("\nexample ")[0])
    names = r"\b(Cell|Gap|board|source|target|chain|place|build|action|square|blocked|cell)\b"
    assert diff(text, re.sub(names, r"\1_2", text)).json["verdict"] == "equivalent"


def test_where_a_place_is_drawn_makes_no_difference(diff):
    new = VOYAGE.replace("skye: 3, 3", "skye: 5, 3").replace("Town", "City").replace("Road", "Way")
    assert diff(VOYAGE, new).json["verdict"] == "equivalent"


def test_parts_are_matched_by_name_however_they_are_numbered(diff):
    new = PARTS.replace("a in 1..2, b in 1..3", "a in [2, 1], b in -5..9 where b in 1..3")
    assert diff(PARTS, new).json["verdict"] == "equivalent"
