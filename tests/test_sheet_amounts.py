"""A sheet's costs, in the ways that designers type them, and its card text."""

from pathlib import Path

import pytest

import rulecheck

GOODS = 'enum Good: wood, stone, "Salt & Pepper"'


@pytest.fixture
def value(write):
    def read(sheet, attributes, type, formula):
        Path("cards.csv").write_text(sheet, encoding="utf-8")
        cards = f'cards Card({attributes}) from "cards.csv"'
        game = write(GOODS, cards, type.format(formula), "play:\n    P1 chooses c in Card\n    tie")
        return rulecheck.load(game).start().state["found"]

    return read


@pytest.mark.parametrize(
    "cell",
    [
        "2 wood + 1 stone",
        "2 wood, stone",
        "2 wood 1 stone",
        "2x wood; 1x stone",
        "wood x2, stone",
        "wood: 2, stone: 1",
        "2 wood and 1 stone",
        "2 wood & stone",
        "wood wood stone",
    ],
)
def test_an_amount(value, cell):
    found = value(f'name,cost\nHut,"{cell}"\n', "cost: Good[]", "zone found of Good holds 9 = {}", "Hut.cost")
    assert found == ["wood", "wood", "stone"]


@pytest.mark.parametrize(
    ("cell", "goods"), [("", []), ("-", []), ("0", []), ("2 Salt & Pepper", ["Salt & Pepper"] * 2)]
)
def test_no_amount_and_a_name_with_a_sign(value, cell, goods):
    sheet = f"name,cost\nHut,{cell}\n"
    assert value(sheet, "cost: Good[]", "zone found of Good holds 9 = {}", "Hut.cost") == goods


@pytest.mark.parametrize("form", ["cost {}", "{} cost", "cost[{}]", "Cost ({})", "cost: {}", "{}"])
def test_a_column_for_each_entry(value, form):
    headings = ",".join(form.format(good) for good in ("stone", "Salt & Pepper", "wood"))
    formula = '100 * Hut.cost[wood] + 10 * Hut.cost[stone] + Hut.cost["Salt & Pepper"]'
    assert (
        value(f"name,{headings}\nHut,2,,3\n", "cost[Good]: 0..9", "state found: 0..999 = {}", formula) == 320
    )


def test_a_bare_heading_that_two_attributes_could_mean_is_refused(value):
    sheet, attributes = "name,wood,stone,Salt & Pepper\nHut,1,2,3\n", "cost[Good]: 0..9, gives[Good]: 0..9"
    with pytest.raises(rulecheck.RulesError, match="cost wood"):
        value(sheet, attributes, "state found: 0..9 = {}", "Hut.gives[wood]")
