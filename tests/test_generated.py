"""Random rule files: every engine must play them alike, and the prover must prove only what is true."""

import random
from collections import Counter
from pathlib import Path
from typing import get_args

import hypothesis
import pytest
from generated.aids import with_aids
from generated.comparisons import compare
from generated.drafts import MAIN, draft
from generated.games import generate, generate_quickly, load, machine_of, rule_files
from generated.large_games import generate_large
from generated.marks import with_marks
from generated.statements import GAUGE

from rulecheck.machine.expr import Call, Expr, Operator
from rulecheck.machine.program import Action, Exit
from rulecheck.meaning.game import FAULTS
from rulecheck.meaning.signatures import ENDING_VALUES, USAGE
from rulecheck.syntax import nodes
from rulecheck.syntax.builder import Builder
from rulecheck.syntax.grammar import grammar


def told(files, report):
    return "\n".join([files[MAIN], *report.disagreements.values()])


def compare_themes(themes):
    counts = Counter()
    for seed, theme in enumerate(themes):
        report = compare(files := generate(random.Random(seed), theme), seed)
        assert not report.disagreements, told(files, report)
        counts.update(report.counts)
    return counts


@pytest.mark.slow
def test_seeded_games_with_effects_agree():
    counts = compare_themes(["cards", "mixed", "intrigue"] * 3)
    assert counts["too large"] + counts["refused"] <= 2, counts
    assert min(counts["goals proved"], counts["shortest plays"], counts["z3 steps"]) >= 10, counts


@pytest.mark.slow
def test_seeded_games_agree_and_the_prover_proves_most_of_what_holds():
    counts = compare_themes(
        ["anything"] * 14 + ["piles", "secrets", "secrets", "scores", "boards", "foresight"]
    )
    assert counts["too large"] + counts["refused"] <= 6, counts
    assert counts["goals proved"] >= counts["goals that hold"] / 2 >= 50, counts
    assert counts["claims proved"] >= 20, counts
    assert counts["z3 steps"] >= 40, counts
    assert counts["shortest plays"] >= 20, counts
    assert min(counts[name] for name in ("listings", "leak proofs", "theorems solved")) >= 3, counts


@pytest.mark.slow
def test_the_engines_agree_on_large_boards_and_random_picks_are_fair():
    counts = Counter()
    for seed in range(12):
        report = compare(files := generate_large(random.Random(seed)), seed, "large")
        assert not report.disagreements, told(files, report)
        counts.update(report.counts)
    assert min(counts["optimised steps"], counts["unoptimised steps"]) >= 800, counts
    assert counts["choices picked evenly"] >= 40 and counts["picks at a fault"] >= 3, counts


@pytest.mark.slow
@hypothesis.settings(
    max_examples=3,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[hypothesis.Phase.generate],
    suppress_health_check=list(hypothesis.HealthCheck),
)
@hypothesis.given(rule_files(), hypothesis.strategies.integers(0, 3))
def test_games_that_hypothesis_draws_agree(files, seed):
    report = compare(files, seed)
    assert not report.disagreements, told(files, report)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["no_subsets", "secret_pass"])
def test_games_that_once_disagreed(name):
    files = {MAIN: (Path(__file__).parent / "games" / f"{name}.rules").read_text(encoding="utf-8")}
    report = compare(files, seed=0)
    assert not report.disagreements, told(files, report)


@pytest.mark.slow
def test_the_generator_uses_every_construct(monkeypatch):
    used, build = set(), Builder.declaration

    def noting(builder, tree):
        used.update(str(branch.data) for branch in tree.iter_subtrees())
        return build(builder, tree)

    monkeypatch.setattr(Builder, "declaration", noting)
    # Lark leaves out of the tree the rules whose names begin with `_`, and those that only pass a child on.
    rules = {
        rule.alias or rule.origin.name for rule in grammar().rules if rule.alias or not rule.options.expand1
    }
    # A witness has no bearing on how a game plays, so no back end has anything to agree on.
    in_text = {str(name) for name in rules if not name.startswith("_")} - {"formula", "witness"}
    in_text |= {f"word {word}" for word in [*USAGE, *ENDING_VALUES]}
    in_machine = {*get_args(Action), *get_args(Exit), *get_args(Expr)}
    in_machine |= {f"op {op}" for op in get_args(Operator)} | {f"fault {name}" for name in FAULTS}
    for seed in range(600):
        if used >= in_text | in_machine:
            break
        files = draft(random.Random(seed))
        game = load(files := files | {MAIN: f"{files[MAIN]}let {GAUGE} = 1\n"})
        if not used >= {"measure", "strategy", "preference", "delegation", "fallback"}:
            with_aids(files, random.Random(seed))
        if not used >= {"layout", "slot", "hole"}:
            load(with_marks(files))
        used |= {f"word {word}" for word in _words(game)}
        if in_machine - used and (machine := machine_of(game)):
            parts = machine.parts
            exprs = [expr for part in parts for root in part.expressions for expr in root.walk()]
            used |= {*map(type, parts), *map(type, exprs)}
            used |= {f"op {expr.op}" for expr in exprs if isinstance(expr, Call)}
            used |= {f"fault {machine.sites[site].check}" for site in machine.fault_sites}
    assert sorted(map(str, (in_text | in_machine) - used)) == []


def _words(game):
    return {node.word for root in game.declarations for node in root.walk() if isinstance(node, nodes.Name)}


@pytest.mark.slow
def test_no_game_that_is_a_line_from_a_leak_is_wrongly_proved_and_twins_find_the_leaks():
    counts = Counter()
    for seed in range(40):
        report = compare(files := generate_quickly(random.Random(seed), "rumours"), seed, "leak")
        assert not report.disagreements, told(files, report)
        counts.update(report.counts)
    assert counts["leak proofs"] >= 2 * counts["leak proofs missed"] + 5, counts
    assert counts["leaks found by twins"] >= 3 * counts["leaks missed by twins"] + 3, counts
