"""A choice whose size shows only in play is refused at its place, before it fills the memory."""

import mmap
import subprocess
import sys
from pathlib import Path

import pytest
from support import CASES, TESTS
from tblib import pickling_support

from rulecheck.wasm.engine import Outgrown

WIDE = {
    "range": "state gold: 0..1000000000 = 1000000000\nplay:\n    P1 chooses k in 0..gold\n    tie",
    "subsets": "zone z of 1..52 holds 52 = all\nplay:\n    P1 chooses s in subsets(z, 1..20)\n    tie",
}


@pytest.mark.parametrize("rules", WIDE.values(), ids=WIDE)
@pytest.mark.parametrize("command", ["check --jobs 1", "play", "explore", "simulate --jobs 1"])
def test_a_wide_choice_is_refused(rules, command, cli, write):
    run = cli(*command.split(), write(rules))
    assert run.code == 2 and "game.rules:5:5" in run.err and "over 1,000,000 options" in run.err


def test_the_refusal_leaves_its_process_when_dask_is_loaded(cli, write):
    # This is what importing Dask does to every kind of error that exists by then.
    pickling_support.install(Outgrown)
    assert "over 1,000,000 options" in cli("simulate", write(WIDE["range"]), "--jobs", 1).err


@pytest.mark.skipif(not Path("/proc").exists(), reason="only Linux enforces the cap")
def test_a_job_is_not_charged_for_what_its_parent_has_mapped(cli):
    with mmap.mmap(-1, 4 << 30, mmap.MAP_PRIVATE), mmap.mmap(-1, 4 << 30, mmap.MAP_PRIVATE):
        assert cli("simulate", CASES / "classics" / "tic_tac_toe.rules", "--plays", 10).code == 0


@pytest.mark.skipif(not Path("/proc").exists(), reason="only Linux enforces the cap")
def test_the_fast_engine_runs_with_few_addresses():
    game = CASES / "classics" / "tic_tac_toe.rules"
    command = [
        "sh",
        "-c",
        'ulimit -v 1048576; exec "$@"',
        "sh",
        sys.executable,
        "-m",
        "rulecheck",
        "explore",
        game,
    ]
    assert "255,168" in subprocess.run(command, capture_output=True, text=True, cwd=TESTS.parent).stdout
