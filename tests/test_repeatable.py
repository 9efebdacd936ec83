"""A check gets equally far on every run, and wherever rulecheck is installed."""

import gc
import os
import subprocess
import sys

import pytest
from support import CASES

from rulecheck.checking.games import load_one
from rulecheck.checking.investigation import investigate
from rulecheck.checking.result_cache import Options
from rulecheck.lowering.settings import configure
from rulecheck.smt.sessions import Exchange

LOCK = CASES / "proofs/combination_lock.rules"


@pytest.mark.slow
def test_the_solver_replies_alike_whenever_python_collects_its_garbage(monkeypatch):
    game, replies, check = load_one(LOCK), [], Exchange.check

    def recorded(exchange, effort):
        replies.append((check(exchange, effort), exchange.work))
        return replies[-1][0]

    def run():
        replies.clear()
        # So little work that proofs are cut short, by exceptions whose tracebacks hold Z3's terms.
        *_, verdicts = investigate(game, configure(game, {}), Options(effort=0.02))
        return list(replies), verdicts

    monkeypatch.setattr(Exchange, "check", recorded)
    usual = run()
    assert len(usual[0]) > 10
    gc.disable()
    try:
        assert run() == usual
    finally:
        gc.enable()


# Prints the plays that a check draws. Hypothesis would gather the numbers in any module of the user's.
DRAWING = """
import sys, hypothesis, rulecheck
from hypothesis import strategies as st
from rulecheck.search.plays import Explorer

def play(explorer, opening, chance, original=Explorer._play):
    print(opening, chance.random(), flush=True)
    return original(explorer, opening, chance)

Explorer._play = play
if sys.argv[2:]:
    import numbers_of_mine

    hypothesis.settings.register_profile("mine", derandomize=True, max_examples=300, database=None)
    hypothesis.settings.load_profile("mine")
rulecheck.check(sys.argv[1])
"""
OWN_TEST = """
drawn = set()
hypothesis.given(st.integers(0, 2**32))(lambda number: drawn.add(number))()
assert len(drawn) == 300 and drawn & set(numbers_of_mine.NUMBERS)
"""


@pytest.mark.slow
def test_hypothesis_neither_reads_the_users_files_nor_leaves_any(tmp_path):
    def plays(script, *flags):
        command = [sys.executable, "-B", "-c", script, CASES / "classics/kuhn_poker.rules", *flags]
        return subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout.splitlines()

    plain = plays(DRAWING)
    assert len(set(plain)) >= 100 and os.listdir(tmp_path) == []
    (tmp_path / "numbers_of_mine.py").write_text(f"NUMBERS = {[*range(101, 250), *range(7001, 7500)]}")
    assert plays(DRAWING + OWN_TEST, "mine") == plain
