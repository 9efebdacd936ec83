"""The product plays and judges games as the reference interpreter does, which knows only the manual."""

import ast
import random
import tomllib
from collections import Counter
from fractions import Fraction
from itertools import permutations
from pathlib import Path

import pytest
from generated.against_reference import compare_aids, compare_plays
from generated.aids import with_aids
from generated.comparisons import compare
from generated.drafts import MAIN
from generated.games import generate_quickly, load, machine_of, write
from generated.verdicts import compare_verdicts
from reference import built_ins, zones
from reference.components import Components
from reference.exploration import Tree
from support import CASES, SPEC, TESTS, rules

from rulecheck.checking.games import load_one
from rulecheck.meaning.signatures import USAGE

CORNERS, CARD_CORNERS, AID_CORNERS = (
    tomllib.loads((TESTS / "reference" / name).read_text(encoding="utf-8"))
    for name in ("corners.toml", "card_corners.toml", "aid_corners.toml")
)
# The tutorial's first step has a mistake for the reader to find.
FILES = [
    *CASES.rglob("*.rules"),
    *TESTS.glob("games/*.rules"),
    *TESTS.parent.glob("examples/*/*/*.rules"),
    *TESTS.parent.glob("docs/tutorial/step[2-9].rules"),
]

# The reference is too slow for these. The first two count to a thousand million before they pause.
TOO_LONG = {"count_from_state", "list_from_state", "chess", "go", "quoridor"}


def compare_file(path, most_positions, most_steps=40):
    game = load_one(path)
    tree = Tree(Components(game), random.Random(0), most_positions, most_steps, patience=10**7)
    compare_plays(game, machine := machine_of(game), tree)
    if game.aids:
        compare_aids(game, machine.settings, tree)
    assert tree.is_whole or len(tree.positions) > 2
    return tree


@pytest.mark.parametrize(
    "path", sorted(p for p in FILES if p.stem not in TOO_LONG), ids=lambda path: path.stem
)
def test_a_rule_file_plays_as_the_manual_says(path):
    compare_file(path, *((10, 12) if "examples" in path.parts else (60, 30)))


@pytest.mark.slow
def test_written_measures_and_strategies_answer_as_the_manual_says_to_the_end_of_a_play():
    game = load_one(TESTS.parent / "examples/modern/wreckers/wreckers.rules")
    counts = compare_aids(game, machine_of(game).settings, Tree(Components(game), random.Random(0), 1, 200))
    assert counts["measures read"] and counts["strategies that name options"]


@pytest.mark.parametrize("template", ["board", "cards", "dice", "effects"])
def test_a_template_plays_as_the_manual_says(cli, template):
    assert cli("new", "fresh", "--template", template).code == 0
    compare_file(Path("fresh"), 60)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["elemasters", "elements", "planet-masters"])
def test_a_real_game_plays_as_the_manual_says(name):
    compare_file(SPEC / name, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [*map(rules, CORNERS.values()), *(rules(text, players=3) for text in CARD_CORNERS.values())],
    ids=[*CORNERS, *CARD_CORNERS],
)
def test_a_corner_of_the_manual(text, tmp_path):
    path = write({MAIN: text}, tmp_path)
    tree = compare_file(path, 1_000)
    assert tree.is_whole
    assert "leak" in compare_verdicts(path, tree)


@pytest.mark.parametrize("name", AID_CORNERS)
def test_a_corner_of_measures_and_strategies(name):
    game = load({MAIN: rules(AID_CORNERS[name], players=3)})
    tree = Tree(Components(game), random.Random(0), 1_000)
    assert compare_aids(game, machine_of(game).settings, tree) and tree.is_whole


def compare_seeds(theme, seeds, comparison):
    counts = Counter()
    for seed in seeds:
        files = generate_quickly(random.Random(seed), theme)
        if comparison == "aids":
            files, _, _ = with_aids(files, random.Random(seed))
        report = compare(files, seed, comparison)
        assert not report.disagreements, "\n".join([files[MAIN], *report.disagreements.values()])
        counts.update(report.counts)
    return counts


@pytest.mark.slow
@pytest.mark.parametrize(
    ("theme", "games"),
    [
        *(
            ("anything", 25),
            ("piles", 20),
            ("secrets", 50),
            ("scores", 12),
            ("boards", 15),
            ("foresight", 15),
        ),
        *(("cards", 20), ("mixed", 10), ("intrigue", 20), ("cups", 5)),
    ],
)
def test_generated_games_play_as_the_manual_says(theme, games):
    assert compare_seeds(theme, range(games), "reference")["reference positions"] > 5 * games


@pytest.mark.slow
def test_generated_measures_and_strategies_answer_as_the_manual_says():
    counts = compare_seeds(None, range(5), "aids")
    assert min(counts["measures read"], counts["strategies that name options"]) >= 10, counts


@pytest.mark.slow
@pytest.mark.parametrize(
    ("theme", "games", "check"), [("telltales", 30, "leak"), ("secrets", 5, "leak"), ("scores", 12, "range")]
)
def test_generated_games_get_the_verdicts_that_their_plays_call_for(theme, games, check):
    counts = compare_seeds(theme, range(games), "verdicts")
    assert min(counts[f"verdicts of {check} {status}"] for status in ("proved", "violated")) >= games // 6


def test_drawing_from_a_batch_is_dealing_from_each_of_its_permutations():
    def deals(layers):
        tops = zones.possible_tops(layers)
        found = Counter({(): Fraction(1)} if not tops else {})
        for top in tops:
            for rest, odds in deals(zones.without_top(layers, top)).items():
                found[top, *rest] += odds / len(tops)
        return found

    orders = Counter((*a, 3, *b) for a in permutations([1, 1, 2]) for b in permutations([1, 2, 4]))
    layers = (*zones.batch([1, 1, 2]), 3, *zones.batch([1, 2, 4]))
    assert deals(layers) == {order: Fraction(ways, orders.total()) for order, ways in orders.items()}


def test_the_reference_has_every_built_in_function():
    assert {*built_ins.FUNCTIONS, *built_ins.AGGREGATES, "before", "after", "picture", "top"} == set(USAGE)


def test_the_reference_takes_only_the_checked_tree_from_the_product():
    imported = set()
    for file in TESTS.glob("reference/*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported |= {getattr(node, "module", None) or alias.name for alias in node.names}
    assert {name for name in imported if "rulecheck" in name} == {
        "rulecheck.syntax",
        "rulecheck.meaning.game",
    }
