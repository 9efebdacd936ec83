"""`rulecheck compile`: what it writes must work without rulecheck."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import z3
from support import CASES, TESTS

TIC_TAC_TOE = CASES / "classics" / "tic_tac_toe.rules"
COUNT_POSITIONS = """
import sys
sys.path.insert(0, ".")
import game

seen, waiting = set(), [game.start()]
while waiting:
    position = waiting.pop()
    if position not in seen:
        seen.add(position)
        if not game.is_over(position):
            waiting += [game.step(position, option) for option in game.options(position)]
print(len(seen), ascii(game.TITLE))
"""
AWKWARD_TITLE = "'''); print('ran') # {0} |) (assert false) é"
AWKWARD = f"""
game "{AWKWARD_TITLE}"
players 1
cards Card: "\\"\\"\\"; print('ran')", "|) (assert false) ;", lambda
zone import of Card = all
zone log of Card
state s: 0..1 = 0
state größe: 0..1 = 0
rule class(None: Card):
    move None from import to log
play:
    P1 chooses self in import else "' + print('ran') + '":
        tie
    class(self)
    s = 1
    größe = s
    win P1
always assert: s == größe
"""


def explore_alone():
    """Runs game.py where no installed package can be imported."""
    done = subprocess.run([sys.executable, "-I", "-S", "-c", COUNT_POSITIONS], capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout


def satisfiable(script):
    solver = z3.Solver()
    solver.set(rlimit=20_000_000)
    solver.from_string(script)
    answer = solver.check()
    assert answer != z3.unknown
    return answer == z3.sat


def test_the_python_plays_the_game_by_itself(cli):
    run = cli("compile", TIC_TAC_TOE, "--to", "python", "--out", "game.py")
    assert (run.code, run.out) == (0, "")
    assert explore_alone() == "5478 'Tic-tac-toe'\n"


def test_awkward_names_stay_text_in_python(cli):
    Path("game.rules").write_text(AWKWARD, encoding="utf-8")
    assert cli("compile", "game.rules", "--to", "python", "--out", "game.py").code == 0
    assert explore_alone() == f"5 {AWKWARD_TITLE!a}\n"


def test_awkward_names_stay_text_in_smt(cli):
    Path("game.rules").write_text(AWKWARD, encoding="utf-8")
    run = cli("compile", "game.rules", "--to", "smt2")
    assert (run.code, satisfiable(run.out)) == (0, True)


@pytest.mark.parametrize("path", sorted(TESTS.glob("games/*.rules")), ids=lambda path: path.stem)
def test_z3_reads_the_smt(path, cli):
    run = cli("compile", path, "--to", "smt2")
    assert (run.code, "(define-fun |at start: to " in run.out) == (0, True)
    assert len(z3.parse_smt2_string(run.out)) > 0


@pytest.mark.parametrize(("most", "can_fault"), [(3, False), (4, True)])
def test_the_smt_says_whether_a_step_can_fault(most, can_fault, cli, write):
    play = f"play:\n    P1 chooses k in 1..6 where k <= {most}\n    gold = k\n    tie"
    script = cli("compile", write("state gold: 0..3 = 0", play), "--to", "smt2").out
    faults = re.findall(r"define-fun (\|[^|]*fault range[^|]*\|)", script)
    assert satisfiable(script)
    assert satisfiable(f"{script}(assert (or false {' '.join(faults)}))") == can_fault


def test_the_output_is_the_same_by_every_route(cli):
    command = ["compile", CASES / "classics" / "pig.rules", "--to", "python", "--set", "target=10"]
    printed, report = cli(*command).out, cli(*command, "--json", "--out", "new/pig.py").json
    assert printed == report["code"] == Path("new/pig.py").read_text(encoding="utf-8")
    assert report["config"] == {"players": 2, "target": 10}
