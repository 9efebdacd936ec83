"""No command replaces a file that rulecheck did not make for the same purpose."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import CASES

from rulecheck.checking.traces import trace_text

GAME = """
play:
    P1 chooses x in 1..2
    if x == 1:
        win P1
    win P2
"""
PLAY = ["play", "game.rules", "--bot", "P1", "--bot", "P2", "--save"]
FILES = {
    "save": PLAY,
    "python": ["compile", "game.rules", "--to", "python", "--out"],
    "smt2": ["compile", "game.rules", "--to", "smt2", "--out"],
    "wasm": ["compile", "game.rules", "--to", "wasm", "--out"],
    "junit": ["check", "game.rules", "--junit"],
    "sarif": ["check", "game.rules", "--sarif"],
    "csv": ["simulate", "game.rules", "--plays", "5", "--skill", "0", "--csv"],
}
FOREIGN = [
    b"my notes\n",
    b'{"format": 1, "file": "mine"}',
    b'{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "ruff"}}}]}',
    b'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="pytest"/>',
    b"\0asm\1\0\0\0",
    b"configuration,measure,mine\n",
    b"\xff\xfe" + b"[" * 100_001,
]
each_file = pytest.mark.parametrize("command", FILES.values(), ids=FILES)


@pytest.fixture(autouse=True)
def game(write):
    write(GAME)


def forbid_work(monkeypatch):
    monkeypatch.setattr("rulecheck.work.jobs.Executor.run", lambda *_: pytest.fail("the work began"))


@each_file
def test_another_file_is_refused_before_the_work(command, cli, monkeypatch):
    forbid_work(monkeypatch)
    Path("link").symlink_to("mine")
    for content in FOREIGN:
        Path("mine").write_bytes(content)
        for name in ("mine", "link"):
            run = cli(*command, name)
            assert (run.code, run.out) == (2, "")
            assert "this file exists" in run.err
        assert Path("mine").read_bytes() == content


@each_file
def test_an_empty_file_and_then_its_own_are_replaced_through_a_link(command, cli):
    Path("made").touch()
    Path("link").symlink_to("made")
    Path(".made.draft").write_text("mine")
    assert cli(*command, "link").code == 0
    earlier = Path("made").read_bytes() + b"\n\n"
    Path("made").write_bytes(earlier)
    assert cli(*command, "link").code == 0
    assert Path("made").read_bytes() not in (earlier, b"")
    assert Path("link").is_symlink()
    assert Path(".made.draft").read_text() == "mine"


def test_one_kind_of_output_does_not_replace_another(cli):
    cli(*PLAY, "made")
    assert [cli(*FILES[kind], "made").code for kind in ("python", "junit", "sarif", "csv")] == [2] * 4


@each_file
def test_the_null_device_takes_anything(command, cli):
    assert cli(*command, os.devnull).code == 0


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no /dev/stdout")
def test_standard_output_may_be_a_log_that_has_lines_already():
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        command = [sys.executable, "-m", "rulecheck", *FILES["junit"], "/dev/stdout"]
        subprocess.run(command, stdout=log, check=True)
    text = Path("log").read_text()
    assert text.startswith("earlier\n<?xml")
    assert text.count("<testsuites") == text.count("Passed") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ["check", "game.rules", "--traces"],
        ["check", CASES / "proofs/treasury.rules", "--defaults", "--certificates"],
        ["diff", "game.rules", "other.rules", "--verdicts", "skip", "--plays", "0", "--traces"],
    ],
    ids=["traces", "certificates", "diff"],
)
def test_each_file_in_a_folder_is_guarded(command, cli, write, monkeypatch):
    write(GAME.replace("x == 1", "x == 2"), name="other.rules")
    code = cli(*command, "out").code
    made = [path for path in Path("out").rglob("*") if path.is_file()]
    made[0].with_stem("notes").write_text("mine")
    assert cli(*command, "out").code == code != 2
    forbid_work(monkeypatch)
    for path in made:
        path.write_text("mine")
        run = cli(*command, "out", "--no-cache")
        assert (run.code, path.read_text()) == (2, "mine")
        assert str(path) in run.err
        path.unlink()


def test_a_copy_of_a_revision_replaces_only_an_earlier_copy(cli, write):
    def commit():
        for words in (["init"], ["add", "game.rules"], ["commit", "-m", "Rules"]):
            git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
            subprocess.run([*git, *words], check=True, capture_output=True)

    command = ["diff", "game.rules", "--verdicts", "skip", "--plays", "0", "--traces", "out"]
    commit()
    write(GAME.replace("1..2", "1..3"))
    copy = Path(write(GAME, "# mine", name="out/@HEAD/game.rules"))
    assert cli(*command).code == 2
    assert "# mine" in copy.read_text()
    copy.unlink()
    assert cli(*command).code == 1
    commit()
    write(GAME)
    assert cli(*command).code == 1
    assert "1..3" in copy.read_text()


def test_a_trace_is_written_with_forward_slashes(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "sep", "\\")
        text = trace_text({"file": "games\\game.rules", "source": "games\\part.rules", "trace": []})
    assert json.loads(text) == {
        "format": 1,
        "file": "games/game.rules",
        "source": "games/part.rules",
        "trace": [],
    }


def test_a_trace_with_backslashes_replays(cli, write):
    write(GAME, name="games/other.rules")
    trace = {"format": 1, "file": "games\\other.rules", "trace": [{"pick": 2}]}
    Path("saved.json").write_text(json.dumps(trace))
    assert cli("replay", "saved.json", "--json").json["result"] == "P2"
