"""Bad flags, paths and traces: exit 2, and a message that names the cause."""

import json
import sys
from pathlib import Path

import pytest

GAME = """
    option quick: bool = false
    play:
        P1 chooses k in 1..2
        win P1
"""
TRACE = {"format": 1, "file": "game.rules", "config": {"players": 2}, "trace": [{"by": "P1", "pick": 1}]}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check absent.rules", "E001: cannot read `absent.rules`"),
        ("check empty", "E001: there is no `.rules` file in this folder"),
        ("check picture.png", "E001: this is not a text file"),
        ("check game.rules --set players=9", "give a number in 2..3"),
        ("check game.rules --set players=two", "E401: `players` cannot be `two`"),
        ("check game.rules --set qiuck=true", "did you mean `quick`?"),
        ("check game.rules --set quick=maybe", "give false or true"),
        ("check game.rules --set quick", "E401: a setting needs a name and a value"),
        ("check game.rules --set quick=true --set quick=false", "E401: `quick` is set twice"),
        ("check game.rules --all --defaults", "not both"),
        ("check game.rules --jobs 0", "--jobs"),
        ("check game.rules --stritc", "--strict"),
        ("chek game.rules", "chek"),
        ("play game.rules --bot P3", "E401: there is no seat `P3`"),
        ("play game.rules --bot P1=genius", "E401: there is no `genius` bot"),
        ("play game.rules --save game.rules", "E403: this would save a trace over"),
        ("play game.rules --save empty", "E403: this is a folder"),
        ("play .", "E001: this folder holds several games"),
        ("compile game.rules --to cobol", "cobol"),
        ("compile game.rules --to python --out game.rules", "E403: this would write compiled code over"),
        ("compile game.rules --to python --out game.rules/out.py", "E403: cannot write this file"),
        ("explore game.rules --depth -1", "--depth"),
        ("explore game.rules --memory 4000", "--memory"),
        ("simulate game.rules --plays 0", "--plays"),
        ("simulate game.rules --bot P3=search", "E401: there is no seat `P3`"),
        ("simulate game.rules --compare qiuck", "did you mean `quick`?"),
        ("simulate game.rules --compare quick --set quick=true", "E401: `quick` is also pinned"),
        ("simulate game.rules --csv game.rules", "E403: this file exists"),
        ("simulate game.rules --csv empty", "E403: this is a folder"),
        ("replay absent.json", "E001: cannot read `absent.json`"),
        ("replay game.rules", "game.rules:1:1: error E402: this is not JSON"),
    ],
)
def test_a_bad_command(command, message, cli, write):
    text = Path(write(GAME, players="2..3")).read_text()
    write(GAME, name="second.rules")
    Path("empty").mkdir()
    Path("picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    run = cli(*command.split())
    assert (run.code, run.out) == (2, "")
    assert message in run.err
    assert Path("game.rules").read_text() == text


@pytest.mark.parametrize(
    ("trace", "message"),
    [
        ([], "E402: this is not a trace"),
        (TRACE | {"format": 2}, "E402: this trace has format 2"),
        ({"format": 1, "results": []}, "E402: this is a whole report"),
        (TRACE | {"file": None}, "E402: the trace names no rule `file`"),
        (TRACE | {"file": "moved.rules"}, "say where it is with `--rules`"),
        (TRACE | {"config": [2]}, "E402: the trace's `config` is not a set of settings"),
        (TRACE | {"config": {"players": 7}}, "E401: `players` cannot be `7`"),
        (TRACE | {"config": {"slow": True}}, "E401: there is no setting called `slow`"),
        (TRACE | {"trace": "1"}, "E402: the trace has no list of moves"),
        (TRACE | {"trace": [{"by": "P1"}]}, "E402: move 1 has no `pick`"),
        (TRACE | {"trace": [{"pick": 3}]}, "P1 can pick 1 or 2"),
        (TRACE | {"trace": [{"pick": True}]}, "E402: move 1, true, is not an option"),
        (TRACE | {"trace": [{"pick": {"k": 1}}]}, "is not an option"),
        (TRACE | {"trace": [{"by": "P2", "pick": 1}]}, "E402: move 1 is by P2, but P1 is to pick"),
        (TRACE | {"trace": [{"pick": 1}, {"pick": 1}]}, "E402: play has stopped before move 2"),
        (TRACE | {"twin": 3}, "E402: the trace's `twin` is not a list of moves"),
    ],
)
def test_a_bad_trace(trace, message, cli, write):
    write(GAME)
    Path("play.json").write_text(json.dumps(trace))
    run = cli("replay", "play.json")
    assert run.code == 2
    assert run.err.startswith("play.json")
    assert message in run.err


def test_a_cluster_needs_dask(cli, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    run = cli("check", write(GAME), "--cluster", "nonsense://")
    assert run.code == 2
    assert "E404: Dask is not installed" in run.err


def test_print_says_how_to_install_its_extra(cli, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    run = cli("print", write(GAME), "--out", "out")
    assert run.code == 2 and "E405" in run.err and 'pip install ".[print]"' in run.err
