"""The saved parse table saves time, and whatever happens to it, files are read the same."""

import pickle

import pytest
from lark import Lark

from rulecheck.syntax import grammar
from rulecheck.syntax.grammar import grammar_text, load_grammar

SMALL = 'declaration: "win" NAME\nformula: NAME\nNAME: /P[0-9]/\n%ignore " "'


@pytest.fixture
def table(tmp_path):
    return tmp_path / "table.json"


def was_saved(loaded):
    return loaded.source_path == "<deserialized>"


def winner(loaded, text="win P1"):
    return loaded.parse(text, start="declaration").children


def test_the_saved_table_is_the_one_that_was_built(table):
    def contents(loaded):
        moves = loaded.parser.parser._parse_table
        rules = [
            (rule, rule.alias, rule.options.expand1, list(rule.options.empty_indices))
            for rule in loaded.rules
        ]
        kept = [[getattr(part, "filter_out", None) for part in rule.expansion] for rule in loaded.rules]
        terminals = [(t.name, t.pattern.to_regexp(), t.priority) for t in loaded.terminals]
        return moves.states, moves.start_states, moves.end_states, rules, kept, terminals

    built, saved = load_grammar(grammar_text(), table), load_grammar(grammar_text(), table)
    assert (was_saved(built), was_saved(saved)) == (False, True)
    assert contents(saved) == contents(built)
    assert saved.options.propagate_positions


def test_a_table_of_another_grammar_is_not_used(table):
    load_grammar(SMALL, table)
    assert winner(load_grammar(SMALL.replace("win", "beat"), table), "beat P2") == ["P2"]


def test_a_table_of_another_lark_is_not_used(table, monkeypatch):
    load_grammar(SMALL, table)
    monkeypatch.setattr(grammar.lark, "__version__", "0.1")
    assert not was_saved(load_grammar(SMALL, table))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b'"win"', b'"won"'),
        lambda data: pickle.dumps(Lark),
    ],
)
def test_a_damaged_table_is_built_again_and_mended(damage, table):
    load_grammar(SMALL, table)
    table.write_bytes(damage(table.read_bytes()))
    again = load_grammar(SMALL, table)
    assert (was_saved(again), winner(again)) == (False, ["P1"])
    assert was_saved(load_grammar(SMALL, table))


def test_a_table_that_cannot_be_saved_is_not_needed(table):
    assert winner(load_grammar(SMALL, table / "table.json")) == ["P1"]
    assert not table.exists()
