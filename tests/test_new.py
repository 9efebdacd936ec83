"""`rulecheck new`."""

import shlex
from pathlib import Path

import pytest

import rulecheck


@pytest.mark.slow
@pytest.mark.parametrize("template", ["cards", "effects", "board", "dice"])
def test_each_template_is_proved_with_no_warning(cli, template):
    assert cli("new", "mine", "--template", template).code == 0
    run = cli("check", "mine", "--strict", "--json")
    assert run.code == 0
    assert {result["status"] for result in run.json["results"]} == {"proved"}
    assert [example["passed"] for example in run.json["examples"]] == [True]
    assert Path("mine/cards.csv").exists() == (template in ("cards", "effects"))
    assert cli("fmt", "--check", "mine").code == 0


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("My Game", "My Game"),
        ('Bob\'s "best" #1 {x} $HOME \\', 'Bob\'s "best" #1 {x} $HOME \\'),
        ("\u201cThe\u201d Game \u201d", "\u201cThe\u201d Game \u201d"),
        ("Cafe\u0301 \u68cb", "Caf\u00e9 \u68cb"),
        ("games/2030/duel.v2/", "duel.v2"),
        ("-x", "-x"),
        ("?!", "?!"),
        ("\u68cb" * 80, "\u68cb" * 80),
    ],
)
def test_any_name_stays_text_and_the_advice_can_be_pasted(cli, name, title):
    advice = shlex.split(cli("new", "--", name).out.splitlines()[-1])
    assert rulecheck.load(name).title == title
    assert advice[:2] + advice[3:] == ["rulecheck", "check", "--watch"]
    assert cli("check", advice[2], "--examples").code == 0


def test_control_characters_reach_neither_the_rules_nor_the_terminal(cli):
    name = 'a"\nplayers 9\x1b[31m'
    assert "\x1b" not in cli("new", name).out
    assert rulecheck.load(name).title == 'a" players 9\ufffd[31m'


@pytest.mark.parametrize("name", ["mine", "mine/cards.csv", "mine/cards.csv/inner", "", "x" * 300, "loop"])
def test_nothing_is_overwritten(cli, name):
    Path("mine").mkdir()
    Path("mine/cards.csv").write_text("precious")
    Path("loop").symlink_to("loop")
    run = cli("new", name)
    assert run.code == 2 and "E403" in run.err
    assert sorted(map(str, Path().rglob("*"))) == ["loop", "mine", "mine/cards.csv"]
    assert Path("mine/cards.csv").read_text() == "precious"


def test_a_fresh_repository_counts_as_empty(cli):
    Path(".git").mkdir()
    assert cli("new", ".").code == 0
    assert rulecheck.load(".").title == Path.cwd().name
