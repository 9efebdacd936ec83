"""The five games: their examples pass, and every clause and gap of each rulebook is accounted for."""

import pytest
from support import SPEC

from rulecheck.checking.games import load_one
from rulecheck.syntax import nodes

# The prefix of each game's ids, and how many clauses and gaps its rulebook has.
RULEBOOKS = {
    "elemasters": ("EM", 37, 19),
    "elemental": ("ET", 31, 19),
    "elements": ("EL", 37, 23),
    "orbit-master": ("OM", 67, 24),
    "planet-masters": ("PM", 28, 20),
}


def cited(folder):
    """Each id in square brackets, with the declarations and statements whose prose cites it."""
    found = {}
    for declaration in load_one(SPEC / folder).declarations:
        for node in declaration.walk():
            for name in node.prose.clauses if getattr(node, "prose", None) else []:
                found.setdefault(name, []).append(declaration)
    return found


def carries_a_rule(declaration):
    if isinstance(declaration, nodes.Note):
        return declaration.kind in ("advice", "manners")
    return not isinstance(declaration, nodes.Title | nodes.Use | nodes.Example | nodes.Expect | nodes.Claim)


def test_every_game_has_its_rulebook_listed():
    assert sorted(path.name for path in SPEC.iterdir() if path.is_dir()) == list(RULEBOOKS)


@pytest.mark.slow
@pytest.mark.parametrize("folder", RULEBOOKS)
def test_the_examples_pass(folder, cli):
    run = cli("check", SPEC / folder, "--examples", "--json")
    examples = run.json["examples"]
    assert [example for example in examples if not example["passed"]] == []
    written = sum(path.read_text("utf-8").count('\nexample "') for path in (SPEC / folder).glob("*.rules"))
    assert 0 < written <= len(examples)
    assert run.code == 0


@pytest.mark.parametrize("folder", RULEBOOKS)
def test_every_clause_is_traced_and_every_gap_has_a_ruling(folder):
    prefix, clause_count, gap_count = RULEBOOKS[folder]
    clauses = [f"{prefix}-{number:02}" for number in range(1, clause_count + 1)]
    gaps = [f"{prefix}-G{number}" for number in range(1, gap_count + 1)]
    places = cited(folder)
    assert [name for name in clauses if not any(map(carries_a_rule, places.get(name, [])))] == []
    settings = nodes.Ruling | nodes.Option
    assert [name for name in gaps if not any(isinstance(d, settings) for d in places.get(name, []))] == []
    assert [name for name in places if name not in clauses + gaps and "-Q" not in name] == []
