"""Memory is asked for as it is needed. Windows counts all that is asked for, and so does `ulimit -d`."""

import json
import subprocess
import sys

import pytest
from support import CASES

from rulecheck.checking.games import load_one
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.wasm import engine as engine_module
from rulecheck.wasm.engine import NativeEngine
from rulecheck.wasm.exhaustive import KERNEL
from rulecheck.wasm.regions import Regions

CLASSICS = CASES / "classics"
needs_limits = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")


def within(megabytes, *arguments):
    command = ["sh", "-c", f'ulimit -d {megabytes << 10}; exec "$@"', "sh", sys.executable, "-m", "rulecheck"]
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)


@pytest.mark.slow
@needs_limits
@pytest.mark.parametrize(
    "command", ["explore kuhn_poker", "simulate kuhn_poker --skill 2", "check pig --defaults --no-cache"]
)
def test_a_small_game_needs_little_memory(command, cli):
    name, game, *flags = command.split()
    arguments = [name, CLASSICS / f"{game}.rules", *flags, "--json"]
    limited = within(220, *arguments)
    assert (limited.returncode, limited.stderr) == (0, "")
    assert json.loads(limited.stdout) | {"seconds": 0} == cli(*arguments).json | {"seconds": 0}


@needs_limits
def test_explore_does_not_blame_its_cap_for_the_systems():
    done = within(160, "explore", CLASSICS / "connect_four.rules")
    assert done.returncode == 3 and "positions so far" in done.stdout
    assert "the system has no more memory" in done.stdout and "--memory" not in done.stdout


@needs_limits
@pytest.mark.parametrize("command", ["explore", "simulate"])
def test_too_little_memory_to_start_is_not_called_a_bug(command):
    done = within(80, command, CLASSICS / "kuhn_poker.rules")
    assert done.returncode == 2 and done.stderr.startswith("error: the memory ran out")


def test_regions_keep_their_contents_and_gain_only_zeros():
    game = load_one(CLASSICS / "kuhn_poker.rules")
    engine = NativeEngine(lower(game, configure(game, {})), kernel=KERNEL)
    held = {"positions": b"", "flows": b"", "next_flows": b""}
    regions = Regions(engine, *held)
    for mark, name in enumerate(["flows", "positions", "next_flows", "flows", "positions", "next_flows"], 1):
        size = 64 * 5**mark
        regions.grow(**{name: size})
        held[name] = held[name].ljust(size, b"\0")
        assert {each: bytes(engine.bytes[engine[each] :][: len(held[each])]) for each in held} == held
        engine.bytes[engine[name] : engine[name] + size] = held[name] = bytes([mark, 255]) * (size // 2)
        regions.swap("flows", "next_flows")
        held["flows"], held["next_flows"] = held["next_flows"], held["flows"]


@pytest.mark.parametrize("memory", [1, 2, 3, 5])
def test_a_cap_changes_no_figure_that_it_leaves_room_for(memory, cli):
    game = CLASSICS / "connect_four.rules"
    depth = cli("explore", game, "--memory", memory, "--json").json["depth"]
    found = cli("explore", game, "--memory", memory, "--depth", depth - 1, "--json").json
    assert found["positions"] == [1, 8, 57, 295, 1415, 5678, 22100, 76959][depth - 1]
    assert found["sequences"] == [1, 7, 49, 343, 2401, 16807, 117649, 823536][depth - 1]


def test_the_store_holds_every_list_that_a_state_can(cli, write):
    game = write("""
        zone bag of 1..16 holds 16 = all
        play:
            P1 chooses taken in subsets(bag, 0..16)
            P2 chooses guess in 0..1
            win P2 if size(taken) == guess else P1
    """)
    assert cli("explore", game, "--json").json["plays"] == 2 * 2**16


def test_assembling_text_starts_no_engine(monkeypatch):
    monkeypatch.setattr(engine_module, "_wasmtime", None)
    assert engine_module.assembled("(module)") == b"\0asm\1\0\0\0"
