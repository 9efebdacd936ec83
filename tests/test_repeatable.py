"""A check gets equally far whatever the cache holds, and wherever rulecheck is installed."""

import os
import subprocess
import sys

import pytest
from support import CASES

from rulecheck.cache import Cache
from rulecheck.checking.games import load_one
from rulecheck.checking.investigation import investigate
from rulecheck.checking.result_cache import Options
from rulecheck.lowering.settings import configure
from rulecheck.smt.solver import Solver

LOCK = CASES / "proofs/combination_lock.rules"


@pytest.mark.slow
def test_the_solver_replies_alike_whichever_questions_the_cache_has_spared_it(tmp_path, monkeypatch):
    game, replies, reply, get = load_one(LOCK), [], Solver._reply, Cache.get
    monkeypatch.setattr(Solver, "_reply", lambda *given: replies.append(reply(*given)) or replies[-1])

    def run():
        replies.clear()
        *_, verdicts = investigate(game, configure(game, {}), Options(tmp_path))
        return list(replies), verdicts

    cold = run()
    assert len(cold[0]) > 10
    # The first look is for the whole result. Of the solver's questions, every other one is remembered.
    looks = iter(range(10**6))
    monkeypatch.setattr(Cache, "get", lambda cache, key: get(cache, key) if next(looks) % 2 else None)
    assert run() == cold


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
