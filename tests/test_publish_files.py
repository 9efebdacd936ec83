"""`publish` loses nothing of the user's, and leaves no half-written site."""

import json
from hashlib import sha256
from pathlib import Path

import pytest

from rulecheck.diagnostics import RulesError
from rulecheck.publish.assembly import output
from rulecheck.publish.assembly.output import PUBLISH, write_files

MANIFEST = PUBLISH.manifest

FIRST = {"mkdocs.yml": b"1", "docs/a/index.md": b"1", "docs/b/index.md": b"1", "site/index.html": b"1"}
SECOND = {"mkdocs.yml": b"2", "docs/a/index.md": b"2", "docs/c/index.md": b"2", "site/index.html": b"2"}


def contents(folder):
    return {f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


@pytest.fixture
def out(tmp_path):
    write_files(PUBLISH, tmp_path / "out", FIRST)
    return tmp_path / "out"


def refusal(out):
    before = contents(out.parent)
    with pytest.raises(RulesError) as problem:
        write_files(PUBLISH, out, SECOND)
    assert contents(out.parent) == before
    return str(problem.value)


def test_its_own_stale_files_go_and_the_users_stay(out):
    added = {"site/CNAME": b"mine", "docs/notes.md": b"mine", "game.rules": b"mine"}
    for path, content in added.items():
        (out / path).write_bytes(content)
    assert write_files(PUBLISH, out, SECOND).removed == ["docs/b/index.md"]
    assert contents(out) == SECOND | added | {MANIFEST: (out / MANIFEST).read_bytes()}
    assert not (out / "docs/b").exists()


def test_a_stale_file_that_was_edited_stays(out):
    (out / "docs/b/index.md").write_bytes(b"mine")
    assert write_files(PUBLISH, out, SECOND).kept == ["docs/b/index.md"]
    assert (out / "docs/b/index.md").read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("path", "told"),
    [
        ("mkdocs.yml", "has changed"),
        ("site/index.html", "has changed"),
        ("docs/c/index.md", "did not make"),
        ("docs/c/index.md/inside", "did not make"),
        ("docs/c", "needs a folder"),
        (MANIFEST, "damaged"),
    ],
)
def test_a_file_in_the_way_stops_everything(out, path, told):
    (out / path).parent.mkdir(parents=True, exist_ok=True)
    (out / path).write_bytes(b"mine")
    assert told in refusal(out)


@pytest.mark.parametrize("path", ["site", "docs/a", "docs/a/index.md", MANIFEST])
def test_it_does_not_write_through_a_link(out, path):
    (out / path).rename(out.parent / "elsewhere")
    (out / path).symlink_to(out.parent / "elsewhere")
    assert str(out / path) in refusal(out)


def test_it_does_not_delete_through_a_link(out):
    (out / "docs/b").rename(out.parent / "elsewhere")
    (out / "docs/b").symlink_to(out.parent / "elsewhere")
    write_files(PUBLISH, out, SECOND)
    assert (out / "docs/b/index.md").read_bytes() == b"1"


@pytest.mark.parametrize("path", ["../mine", "docs/../../mine", "mine", "{outside}", "docs\\..\\mine"])
def test_the_manifest_cannot_name_other_files(out, path):
    for folder in (out, out.parent):
        (folder / "mine").write_bytes(b"mine")
    manifest = json.loads((out / MANIFEST).read_text())
    manifest["files"][path.format(outside=out.parent / "mine")] = [sha256(b"mine").hexdigest()]
    (out / MANIFEST).write_text(json.dumps(manifest))
    assert "damaged" in refusal(out)


def fail_at(monkeypatch, step, problem):
    replace, steps = Path.replace, iter(range(1_000))

    def failing(self, target):
        if next(steps) == step:
            raise problem
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", failing)


@pytest.mark.parametrize("step", range(6))
def test_a_failure_at_any_step_leaves_the_earlier_site(out, monkeypatch, step):
    fail_at(monkeypatch, step, OSError(28, "No space left on device"))
    assert "no space left" in refusal(out)


@pytest.mark.parametrize("step", range(6))
def test_the_next_run_mends_one_that_was_killed(out, monkeypatch, step):
    with monkeypatch.context() as killed, pytest.raises(KeyboardInterrupt):
        killed.setattr(output, "_restore", lambda *_: None)
        fail_at(killed, step, KeyboardInterrupt())
        write_files(PUBLISH, out, SECOND)
    write_files(PUBLISH, out, FIRST)
    assert contents(out) == FIRST | {MANIFEST: (out / MANIFEST).read_bytes()}


@pytest.mark.slow
def test_a_game_can_be_published_into_its_own_folder(cli, write):
    write("play:\n    roll winner in Player\n    win winner")
    Path("docs").mkdir()
    Path("docs/index.md").write_text("Mine")
    run = cli("publish", ".", "--plays", 1, "--out", ".")
    assert run.code == 2 and "did not make" in run.err and "checking" not in run.err
    Path("docs/index.md").rename("docs/mine.md")
    mine = contents(Path())
    assert cli("publish", ".", "--plays", 1, "--out", ".").code == 0
    Path("game.rules").write_bytes(mine["game.rules"].replace(b"Test", b"Renamed"))
    assert (
        "site/test/proofs.html" in cli("publish", ".", "--plays", 1, "--out", ".", "--json").json["removed"]
    )
    assert Path("site/renamed/proofs.html").is_file() and not Path("site/test").exists()
    assert Path("docs/mine.md").read_text() == "Mine"
    assert cli("publish", ".", "--out", "game.rules/inside").code == 2


def test_ctrl_c_during_the_checks_publishes_nothing(cli, write, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("rulecheck.work.local.Local._run", interrupt)
    run = cli("publish", write("play:\n    tie"), "--out", "out", "--json")
    assert (run.code, run.json) == (130, {"format": 1, "interrupted": True})
    assert not Path("out").exists()
