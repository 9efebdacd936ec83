"""The games in examples/modern, and the same games written without effects in tests/cases/modern."""

import shutil
from math import sqrt
from pathlib import Path

import pytest
from support import CASES, TESTS, by_check, picks_of

FOLDER = TESTS.parent / "examples" / "modern"
NAMES = sorted(path.name for path in FOLDER.iterdir())
STANDARD_ERRORS = 4


def test_every_game_is_listed_and_in_the_standard_layout(cli):
    page = (TESTS.parent / "docs" / "games.md").read_text(encoding="utf-8")
    assert [name for name in NAMES if f"| `{name}` |" not in page] == []
    run = cli("fmt", "--check", "--json", FOLDER)
    assert (run.code, len(run.json["unchanged"])) == (0, len(NAMES))


@pytest.mark.parametrize("name", NAMES)
def test_the_examples_pass(name, cli):
    run = cli("check", FOLDER / name, "--examples", "--json")
    assert (run.code, {example["passed"] for example in run.json["examples"]}) == (0, {True})


def mean_and_variance(summary):
    counts = {int(value): count for value, count in summary["counts"].items()}
    total = sum(counts.values())
    mean = sum(value * count for value, count in counts.items()) / total
    return mean, sum((value - mean) ** 2 * count for value, count in counts.items()) / total


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "players", "settings", "plays"),
    [
        ("duel", 2, [], 20_000),
        ("fiefs", 2, ["--set", "market=basic"], 3_000),
        ("lanterns", 4, [], 20_000),
        ("shires", 4, [], 10_000),
        ("tramways", 2, [], 1_000),
    ],
)
def test_a_game_has_the_rates_of_its_version_without_effects(name, players, settings, plays, cli):
    flags = ["--set", f"players={players}", "--plays", plays, "--skill", 0, "--jobs", 1, "--json"]
    new = cli("simulate", FOLDER / name, *settings, *flags, "--seed", 1).json
    old = cli("simulate", CASES / "modern" / name, *flags, "--seed", 2).json
    assert new["faults"]["count"] == 0
    # A play of fiefs can go on for ever, in both versions, though it hardly ever does.
    assert new["unfinished"]["count"] <= (plays // 1_000 if name == "fiefs" else 0)
    slack = STANDARD_ERRORS * sqrt(2 / plays)
    for result in new["results"] | old["results"]:
        one, other = (report["results"].get(result, 0) / plays for report in (new, old))
        rate = (one + other) / 2
        assert one == pytest.approx(other, abs=slack * sqrt(rate * (1 - rate)) + 2 / plays), result
    pairs = [(new[key], old[key]) for key in ("turns", "length")]
    pairs += [(new["scores"][seat], summary) for seat, summary in (old["scores"] or {}).items()]
    for one, other in pairs:
        (mean, variance), (wanted, _) = mean_and_variance(one), mean_and_variance(other)
        assert mean == pytest.approx(wanted, abs=slack * sqrt(variance) + 1e-9)


@pytest.fixture
def battler(cli):
    """Adds cards to a copy of the battler, each with a row and a block, and gives its verdicts."""

    def with_cards(rows, blocks):
        shutil.copytree(FOLDER / "duel", "duel")
        for name, more in (("cards.csv", rows), ("duel.rules", blocks)):
            file = Path("duel", name)
            file.write_text(file.read_text(encoding="utf-8") + more, encoding="utf-8")
        run = cli("check", "duel", "--defaults", "--effort", 0.1, "--jobs", 1, "--json")
        assert run.code == 1
        return by_check([result for result in run.json["results"] if result["config"]])

    return with_cards


@pytest.mark.slow
def test_two_cards_that_trigger_each_other_for_ever_are_named(battler, replay):
    blocks = """
event healed(p: Player) nests 8
event drained(p: Player)

card Cleric:
    on summoned(u):
        trigger healed(u.owner)
    on drained(p) while in field[next(p)]:
        trigger healed(next(p))

card Leech:
    on healed(p) while in field[p]:
        trigger drained(next(p))
"""
    found = battler("Cleric,2,1,creature,1,1,,\nLeech,2,1,creature,1,1,,\n", blocks)["runaway"]
    assert found["status"] == "violated" and "going round the cards [Cleric, Leech]" in found["message"]
    assert {"Cleric", "Leech"} <= set(picks_of(found))
    assert "runaway" in replay(found)["violated"]


@pytest.mark.slow
def test_an_effect_that_needs_a_target_when_there_is_none_is_named(battler):
    blocks = """
card Smite:
    on played(p):
        p chooses target in field[next(p)]
        target.damage += 1
"""
    found = battler("Smite,2,1,spell,0,0,,\n", blocks)["stuck"]
    assert (found["status"], found["rule"]) == ("violated", "Smite")
    assert "Smite" in picks_of(found)
