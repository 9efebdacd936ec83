"""Each how-to page holds a whole game that passes, and the mistakes that the pages warn of are found."""

import re
from pathlib import Path

import pytest
from support import TESTS

FOLDER = TESTS.parent / "docs" / "how-to"
PAGES = sorted(page.stem for page in FOLDER.glob("*.md") if page.stem != "index")


def game_on(page):
    text = (FOLDER / f"{page}.md").read_text(encoding="utf-8")
    [game] = re.findall(r"^```rules\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return game


def check(cli, game):
    Path("try.rules").write_text(game, encoding="utf-8")
    return cli("check", "try.rules", "--jobs", 1, "--json").json


def not_proved(report):
    return {result["check"]: result["status"] for result in report["results"] if result["status"] != "proved"}


def test_the_index_lists_every_page():
    index = (FOLDER / "index.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"\]\(([\w-]+)\.md\)", index)) == PAGES != []


@pytest.mark.parametrize("page", PAGES)
def test_the_game_on_a_page_is_formatted_and_proved(cli, page):
    report = check(cli, game_on(page))
    assert "errors" not in report, report
    assert report["examples"] and [e["failure"] for e in report["examples"] if not e["passed"]] == []
    assert report["results"] and not_proved(report) == {}
    assert cli("fmt", "--check", "try.rules").code == 0


@pytest.mark.parametrize(
    ("page", "right", "wrong", "finding"),
    [
        ("nesting", "nests Double.copies + 1", "nests 2", "runaway"),
        ("hidden-roles", "together for", "for", "leak"),
        ("others-hands", "p chooses slot in Slot", "p chooses c in hand[p, near], slot in Slot", "leak"),
        ("piles", "draw from deck to looking[p] as c", "let c = top(deck)", "ambiguous"),
    ],
)
def test_a_mistake_that_a_page_warns_of_is_found(cli, page, right, wrong, finding):
    game = game_on(page)
    assert game.count(right) == 1
    assert not_proved(check(cli, game.replace(right, wrong)))[finding] == "violated"
