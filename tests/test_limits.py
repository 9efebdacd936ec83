"""What a designer might write by accident is refused at its line, with a limit that the manual lists."""

import re
from pathlib import Path

import pytest
from support import TESTS

import rulecheck

MANUAL = (TESTS.parent / "docs" / "limits.md").read_text(encoding="utf-8")
PLAY = "\nplay:\n    tie"
X = "state x: 0..9 = 0\n"
BILLION = 10**9


def chain(first, step, count=40):
    return "\n".join([first, *(step.format(this=i, last=i - 1) for i in range(1, count))])


def doubled(leaf, count=40):
    rules = chain(f"rule r0:\n    {leaf}", "rule r{this}:\n    r{last}()\n    r{last}()", count)
    return f"{X}{rules}\nplay:\n    r{count - 1}()\n    tie"


def playing(*lines):
    return X + "play:\n" + "".join(f"    {line}\n" for line in lines) + "    tie"


NESTED = [" " * depth + f"for i{depth} in 1..10:" for depth in range(9)]
DEFINES = chain("define d0 = x", "define d{this} = d{last} + d{last}")
TOO_LARGE = {
    "rules that double": (doubled("x = 1 - x"), "50,000 statements"),
    "long rules that double": (doubled("x = " + " + ".join(["x * x"] * 100)), "500,000 parts"),
    "defines that double": (f"{DEFINES}\n{playing('x = d39')}", "50,000 parts"),
    "a long chain": (chain("let a0 = a150", "let a{this} = a{last}", 151) + PLAY, "100 declarations"),
    "a number squared": (chain("let a0 = 9", "let a{this} = a{last} * a{last}") + PLAY, "1,152,921,504"),
    "a long number": (f"let a = {10**15}{PLAY}", "15 digits"),
    "a list that doubles": (chain("let a0 = [1]", "let a{this} = a{last} + a{last}") + PLAY, "100,000 items"),
    "lists in lists": (chain("let a0 = [1]", "let a{this} = [a{last}, a{last}]") + PLAY, "10 deep"),
    "slow constants": (chain("", "let a{this} = sum(i for i in 1..200000)") + PLAY, "1,000,000 steps"),
    "all the subsets": (playing("P1 chooses s in subsets(1..52, 7..7)"), "1,000,000 options"),
    "subsets of a range": (playing(f"roll s in subsets(1..{BILLION}, 1..99)"), "100,000 items"),
    "a wide choice": (playing(f"P1 chooses k in 1..{BILLION}"), "1,000,000 options"),
    "a long collection": (playing(f"let a = (1..{BILLION}) - [x]"), "1,000,000 items"),
    "nested loops": (playing(*NESTED, " " * 9 + "x = 1"), "20,000,000 times"),
    "nested clauses": (playing(f"x = sum(x {' '.join(NESTED).replace(':', '')})"), "20,000,000 times"),
    "deep blocks": (playing(*(" " * i + "if true:" for i in range(41)), " " * 41 + "pass"), "40 deep"),
    "deep brackets": (f"let a = {'(' * 41}1{')' * 41}{PLAY}", "40 deep"),
    "a long sum": (f"let a = 1{' + 1' * 400}{PLAY}", "300 parts"),
    "a long line": (f"let a = [1{', 1' * 2500}]{PLAY}", "5,000 words"),
    "a grid": (f"grid C: 60 by 60{PLAY}", "2,500 cells"),
    "rays": ("grid C: 1 by 2500\n" + playing("x = size(ray(a1, north))"), "1,000,000 cells"),
    "a pattern": (
        "grid C: 50 by 50\npattern A on C turned:" + f'\n  "{"X " * 25}"' * 25 + PLAY,
        "1,000,000 cells",
    ),
    "a deck": (f"cards C: a * 9000, b * 9000\nzone z of C = all{PLAY}", "10,000 cards"),
    "kinds": (f"zone z of 1..{BILLION} holds 3 = all{PLAY}", "10,000 kinds"),
    "a table": (playing(f"state t[1..{BILLION}]: bool = false"), "200,000 parts"),
}


@pytest.mark.parametrize(("rules", "limit"), TOO_LARGE.values(), ids=TOO_LARGE)
def test_it_is_refused_with_its_place_and_limit(rules, limit, write, cli):
    run = cli("compile", write(rules), "--to", "python")
    assert run.code == 2
    assert re.search(rf"game\.rules:\d+:\d+: error E303: .*{limit}", run.err), run.err[:300]
    assert limit.split()[0] in MANUAL


@pytest.mark.parametrize("command", ["check --jobs 1", "play", "explore", "simulate --jobs 1"])
def test_each_command_refuses_alike(command, write, cli):
    run = cli(*command.split(), write(TOO_LARGE["a wide choice"][0]))
    assert run.code == 2 and "game.rules:5:21: error E303: this makes over 1,000,000 options" in run.err


def test_a_long_file_or_sheet_is_refused(write, cli):
    assert "is over 2,000,000 bytes" in cli("play", write("#" * 2_000_000 + PLAY)).err
    Path("cards.csv").write_text("name\n" + "".join(f"c{i}\n" for i in range(10_001)))
    run = cli("play", write(f'cards C from "cards.csv"{PLAY}'))
    assert "cards.csv:10002:1: error E303: this sheet has more than 10,000 rows" in run.err


WITHIN = {
    "a loop with a way out": playing(f"for i in 1..{BILLION}:", "    break"),
    "a loop that a rule ends": "rule stop:\n    tie\n" + playing(f"repeat {BILLION} times:", "    stop()"),
    "an inner loop seldom run": playing("for i in 1..9000:", " if i == x:", "  for j in 1..9000:", "   pass"),
    "a search that stops early": playing(f"x = 1 if any(i > x for i in 1..{BILLION}) else 0"),
    "a wide range of state": f"state gold: 0..{BILLION} = 0\n" + playing("let a = 0..gold"),
    "what a setting cuts away": "option vast: bool = false\n"
    + doubled("pass").replace(":\n    r39", ":\n    if vast:\n        r39"),
}


@pytest.mark.parametrize("rules", WITHIN.values(), ids=WITHIN)
def test_what_only_looks_large_is_played(rules, write):
    assert rulecheck.load(write(rules)).start().result == "tie"
