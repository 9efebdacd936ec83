"""Each file in tests/bad must be refused with the output beside it. `pytest --refresh` rewrites that."""

import re

import pytest
from support import TESTS

from rulecheck.diagnostics import Code

BAD = TESTS / "bad"


@pytest.mark.parametrize("name", sorted(path.name for path in BAD.glob("*.rules")))
def test_the_messages(name, cli, monkeypatch, request):
    monkeypatch.chdir(BAD)
    run, saved = cli("check", name), (BAD / name).with_suffix(".txt")
    assert (run.code, run.out) == (2, "")
    if request.config.getoption("--refresh"):
        saved.write_text(run.err, encoding="utf-8")
    assert run.err == saved.read_text(encoding="utf-8")


def test_every_error_code_has_a_case():
    shown = "".join(path.read_text(encoding="utf-8") for path in BAD.glob("*.txt"))
    from_commands = (TESTS / "test_bad_commands.py").read_text(encoding="utf-8")
    assert {code.value for code in Code} - set(re.findall(r"E\d{3}", shown + from_commands)) == set()


def test_json_gives_the_same_errors(cli, monkeypatch):
    monkeypatch.chdir(BAD)
    run = cli("check", "several_stages.rules", "--json")
    errors = run.json["errors"]
    assert [(error["line"], error["code"]) for error in errors] == [(5, "E005"), (8, "E201"), (13, "E101")]
    assert errors[-1] | {"message": ""} == {
        "file": "several_stages.rules",
        "line": 13,
        "column": 15,
        "code": "E101",
        "message": "",
        "help": "did you mean `gold`?",
    }
    assert run.code == 2


def test_the_errors_of_several_files_come_in_one_run(cli):
    run = cli("check", BAD / "circular.rules", BAD / "unclosed.rules", "--json")
    assert [error["code"] for error in run.json["errors"]] == ["E104", "E104", "E004", "E004"]
