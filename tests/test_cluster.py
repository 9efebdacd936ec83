"""Work on a real Dask cluster on this machine, and work that Ctrl-C cuts short."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from distributed import LocalCluster
from support import CASES

from rulecheck.cli import interrupts
from rulecheck.work import cluster as cluster_module

CONNECT_FOUR = CASES / "classics/connect_four.rules"
LOOPBACK = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}


def wait_for(find):
    for _ in range(12_000):
        if found := find():
            return found
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("dask"))
    # Without an address of its own, the scheduler's status page would listen on every interface.
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, local_directory=folder, scheduler_kwargs=quiet, **LOOPBACK
    ) as started:
        yield started


@contextmanager
def one_worker_ended(cluster):
    """Kills a worker while it has a job, and makes sure that the job was then run again."""
    scheduler = cluster.scheduler

    def busy():
        for nanny in cluster.workers.values():
            worker = scheduler.workers.get(nanny.worker_address)
            if worker and (tasks := list(worker.processing)):
                return nanny.pid, tasks
        return None

    def end():
        pid, tasks = wait_for(busy)
        os.kill(pid, signal.SIGKILL)
        return tasks

    wait_for(lambda: len(scheduler.workers) == 2 and not scheduler.tasks)
    with ThreadPoolExecutor(1) as thread:
        ending = thread.submit(end)
        yield
    assert any(task.suspicious for task in ending.result())


@pytest.mark.slow
def test_simulate_loses_nothing_with_a_worker(cluster, cli):
    command = ["simulate", CASES / "classics/kuhn_poker.rules", "--plays", 600, "--skill", 2, "--json"]
    local = cli(*command).json
    with one_worker_ended(cluster):
        remote = cli(*command, "--cluster", cluster.scheduler_address).json
    assert remote | {"seconds": None} == local | {"seconds": None}
    assert remote["plays"] == 600


@pytest.mark.slow
def test_check_loses_nothing_with_a_worker(cluster, cli):
    command = ["check", CASES / "faults/forced_hint.rules", "--set", "eager=true", "--no-cache", "--json"]
    local = cli(*command)
    with one_worker_ended(cluster):
        remote = cli(*command, "--cluster", cluster.scheduler_address)
    assert (remote.code, remote.json) == (local.code, local.json)
    assert {result["status"] for result in remote.json["results"]} == {"proved", "violated"}


@pytest.mark.slow
def test_diff_finds_the_same_on_a_cluster(cluster, cli, write):
    text = "play:\n    roll x in 1..4\n    win P1 if x <= {} else P2"
    versions = [write(text.format(most), name=f"{most}.rules") for most in (1, 2)]
    command = ["diff", *versions, "--verdicts", "skip", "--plays", 2_000, "--json"]
    local = cli(*command).json
    assert cli(*command, "--cluster", cluster.scheduler_address).json == local
    assert local["shift"]["fairness"] == "moved"


def test_a_cluster_that_is_not_there(cli, monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECTING_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    for address in (f"tcp://127.0.0.1:{port}", "nonsense://", "tcp://127.0.0.1:port"):
        run = cli("simulate", CONNECT_FOUR, "--cluster", address)
        assert (run.code, run.out) == (2, "")
        assert "E404: cannot reach a cluster" in run.err


# Runs the command, and says on standard error when a function has been called so many times.
ANNOUNCING = """
import itertools, pkgutil, sys
from rulecheck.cli.main import main

owner, name, times = pkgutil.resolve_name(sys.argv.pop(1)), sys.argv.pop(1), int(sys.argv.pop(1))
original, calls = getattr(owner, name), itertools.count(1)

def announcing(*arguments):
    found = original(*arguments)
    if next(calls) == times:
        print("under way", file=sys.stderr, flush=True)
    return found

setattr(owner, name, announcing)
main()
"""


def interrupted(folder, moment, *arguments):
    """Like a terminal, it signals the command together with the processes that the command has started."""
    command = [sys.executable, "-c", ANNOUNCING, *map(str, (*moment, *arguments)), "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, text=True, start_new_session=True, **pipes) as process:
        try:
            assert process.stderr.readline() == "under way\n"
            os.killpg(process.pid, signal.SIGINT)
            out, err = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, err) == (130, "")
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    return json.loads(out)


def test_ctrl_c_in_explore(tmp_path):
    found = interrupted(
        tmp_path, ("rulecheck.wasm.exhaustive:NativeSearch", "_next_layer", 8), "explore", CONNECT_FOUR
    )
    assert (found["stopped"], found["complete"], found["plays"]) == ("interrupted", False, None)
    assert found["depth"] >= 8
    assert found["positions"] >= 261_234


def test_ctrl_c_in_simulate(tmp_path):
    moment = "rulecheck.work.jobs:Outcome", "receive", 2
    found = interrupted(tmp_path, moment, "simulate", CONNECT_FOUR, "--plays", 10**12, "--jobs", 2)
    assert found["interrupted"] is True
    assert 0 < found["plays"] == sum(found["length"]["counts"].values()) < 10**12


def test_ctrl_c_in_check(tmp_path):
    # The first message ends the job that runs the examples. The second has the static verdicts.
    moment = "rulecheck.work.jobs:Outcome", "receive", 2
    found = interrupted(tmp_path, moment, "check", CONNECT_FOUR, "--jobs", 1)
    assert found["interrupted"] is True
    assert {result["status"] for result in found["results"]} == {"proved", "unknown"}


@pytest.mark.parametrize("place", ["finalizer", "binding"])
def test_ctrl_c_is_held_back_where_it_would_be_lost(place):
    class Dropped:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)
            finished.append("finalizer")

    binding = {"__name__": "wasmtime.probe", "signal": signal, "finished": (finished := [])}
    exec("def call():\n signal.raise_signal(signal.SIGINT)\n finished.append('binding')", binding)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), interrupts.never_lost():
            Dropped() if place == "finalizer" else binding["call"]()
            finished.append("carried on")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert finished == [place]
