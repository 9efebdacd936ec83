"""How a worker ends: at its job's end, by a crash, for want of time or memory, or with its parent."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import mishaps
import pytest
from distributed import LocalCluster
from support import CASES, TESTS, by_check

from rulecheck.checking import run as checking
from rulecheck.checking.investigation import Investigation
from rulecheck.diagnostics import Contradiction
from rulecheck.work import local
from rulecheck.work.cluster import Cluster
from rulecheck.work.jobs import Outcome, Stop

KUHN = CASES / "classics/kuhn_poker.rules"
GAME = """
    play:
        P1 chooses k in 1..{most}
        if k == 1:
            win P1
        win P2
    example "Low":
        check 1 < 2
"""
SEARCH_PATH = os.pathsep.join([str(TESTS), str(TESTS.parent)])


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path_factory.mktemp("dask")),
        env={"PYTHONPATH": SEARCH_PATH},
    ) as started:
        yield started.scheduler_address


@pytest.fixture(params=["fork", "spawn", "cluster"])
def outcome_of(request, monkeypatch):
    if request.param == "cluster":
        executor = Cluster(request.getfixturevalue("scheduler"))
    else:
        monkeypatch.setattr(local, "START_METHOD", request.param)
        executor = local.Local(1)
    return lambda mishap, seconds=None: executor.run([partial(mishaps.job, mishap)], seconds)[0]


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (mishaps.segfault, r"(?s)crashed \(SIGSEGV\).*in segfault"),
        (mishaps.abort, r"crashed \(SIGABRT\)"),
        (mishaps.leave_quietly, r"crashed \(exit code 0\)"),
        (mishaps.leave, r"crashed \(exit code 3\)"),
        (mishaps.overflow, "OverflowError"),
    ],
)
def test_a_crash_is_a_bug(outcome_of, mishap, words):
    with pytest.raises(Contradiction, match=words):
        outcome_of(mishap)


@pytest.mark.parametrize("mishap", [mishaps.be_killed, mishaps.ask_too_much, mishaps.abort_as_rust_does])
def test_a_job_that_lacks_memory_keeps_its_results(outcome_of, mishap):
    assert outcome_of(mishap) == Outcome("so far", stop=Stop.MEMORY)


@pytest.mark.slow
def test_the_time_limit_needs_no_help_from_the_system(outcome_of):
    assert outcome_of(mishaps.spin_as_on_windows, 2) == Outcome("so far", stop=Stop.TIME)


@pytest.mark.slow
def test_the_time_limit_holds_within_one_long_call():
    jobs = [partial(mishaps.job, mishaps.spin_in_one_call)]
    assert local.Local(1).run(jobs, 1) == [Outcome("so far", stop=Stop.TIME)]


def test_a_worker_that_writes_much_is_not_held_up(capsys):
    assert local.Local(1).run([partial(mishaps.job, mishaps.chatter)], None) == [Outcome("all", True)]
    assert capsys.readouterr().err.endswith("the end")


@pytest.mark.parametrize(
    ("command", "place"),
    [
        ("check game.rules", "checking.investigation.lower"),
        ("check game.rules", "checking.run.run_example"),
        ("simulate game.rules", "playtest.simulation.lower"),
        ("diff game.rules new.rules", "comparing.trials.playable"),
        ("publish game.rules --out book --plays 10", "publish.reports.trials.lower"),
    ],
)
def test_every_command_reports_a_crash(command, place, cli, write, monkeypatch):
    write(GAME.format(most=2))
    write(GAME.format(most=3), name="new.rules")
    monkeypatch.setattr(f"rulecheck.{place}", lambda *_, **__: mishaps.abort())
    run = cli(*command.split())
    assert run.code == 4 and "Passed" not in run.out
    assert "rulecheck has a bug" in run.err and "crashed (SIGABRT)" in run.err


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["__init__", "stages"])
@pytest.mark.parametrize(("mishap", "lacked"), [(mishaps.be_killed, "memory"), (mishaps.spin, "time")])
def test_check_says_what_ran_out_and_remembers_nothing(stage, mishap, lacked, cli, write):
    game = write(GAME.format(most=2), "state n: 0..1 = 0\nalways small: n < 1")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checking, "_MOST_SECONDS", 1)
        patch.setattr(Investigation, stage, lambda *_: mishap())
        run = cli("check", game, "--strict", "--json")
    assert run.code == 3
    assert by_check(run.json["results"])["small"]["evidence"]["reason"].startswith(f"the {lacked} ran out")
    assert ("time ran out" in run.out) == (lacked == "time")
    assert by_check(cli("check", game, "--json").json["results"])["small"]["status"] == "proved"


def test_simulate_says_that_the_memory_ran_out(cli, monkeypatch):
    monkeypatch.setattr("rulecheck.playtest.simulation.lower", lambda *_, **__: mishaps.be_killed())
    run = cli("simulate", KUHN)
    assert (run.code, run.out) == (2, "") and "the memory ran out" in run.err


ORPHANING = """
import sys, mishaps
from functools import partial
from rulecheck.work import jobs, local

local.START_METHOD = sys.argv[1]
jobs.Outcome.receive = lambda *_: print("under way", flush=True)
local.Local(2).run([partial(mishaps.job, mishaps.spin)] * 2, 200)
"""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_end_with_their_parent(method):
    command, env = [sys.executable, "-c", ORPHANING, method], os.environ | {"PYTHONPATH": SEARCH_PATH}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as parent:
        assert [parent.stdout.readline(), parent.stdout.readline()] == ["under way\n"] * 2
        parent.kill()
        # The workers share the output, so it ends only when they have.
        assert parent.communicate(timeout=120)[0] == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "check game.rules --no-cache",
        "simulate game.rules --plays 400",
        "diff game.rules new.rules --no-cache --skill 0",
    ],
)
def test_spawned_workers_give_what_forked_ones_do(command, cli, write, monkeypatch):
    write(GAME.format(most=2))
    write(GAME.format(most=3), name="new.rules")
    forked = cli(*command.split(), "--json")
    monkeypatch.setattr(local, "START_METHOD", "spawn")
    spawned = cli(*command.split(), "--json")
    assert forked.code in (0, 1)
    assert (spawned.code, spawned.json | {"seconds": 0}) == (forked.code, forked.json | {"seconds": 0})


@pytest.mark.slow
def test_spawned_workers_publish_the_balance_of_every_game(cli, write, monkeypatch):
    monkeypatch.setattr(local, "START_METHOD", "spawn")
    for most, name in enumerate(["first", "second"], 2):
        write(GAME.format(most=most), name=f"games/{name}/{name}.rules")
    assert cli("publish", "games", "--out", "book", "--plays", 87).code == 0
    pages = list(Path("book").rglob("balance.md"))
    assert len(pages) == 2 and all("87 plays" in page.read_text() for page in pages)


@pytest.mark.slow
def test_a_spawned_worker_runs_neither_the_script_nor_the_designers_files(tmp_path):
    script, folder = tmp_path / "script.py", tmp_path / "designer"
    script.write_text(
        "import rulecheck, rulecheck.work.local as local\n"
        "local.START_METHOD = 'spawn'\n"
        f"print(rulecheck.check({str(KUHN)!r}).passed)\n"
    )
    folder.mkdir()
    (folder / "multiprocessing.py").write_text("raise SystemExit(9)")
    done = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True\n", "")
