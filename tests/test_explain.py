"""`rulecheck explain`, and that its examples do what it says."""

import re
import sys
from pathlib import Path

import pytest
from support import TESTS

from rulecheck.diagnostics import Code
from rulecheck.explanations import explanations
from rulecheck.meaning.game import BUILT_IN_CHECKS, MISSING_EFFECT, OVERSIGHTS

CODES = [code.value for code in Code]
CHECKS = [*BUILT_IN_CHECKS, MISSING_EFFECT, *OVERSIGHTS]


def run_example(cli, code, side):
    example = cli("explain", code, "--json").json[side]
    for name, text in example["files"].items():
        Path(name).write_text(text, encoding="utf-8")
    words = example["command"].split()[1:]
    return cli(*words, "--json", *(["--jobs", "1"] if words[0] == "check" else []))


def flaws(run):
    return {r["check"] for r in run.json.get("results", []) if r["status"] != "proved" and not r["expected"]}


@pytest.mark.parametrize("code", CODES)
def test_the_wrong_example_gives_just_that_error(code, cli, monkeypatch):
    # Without Dask, the example for `--cluster` fails before it calls any address.
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setitem(sys.modules, "typst", None)
    run = run_example(cli, code, "wrong")
    assert (run.code, [error["code"] for error in run.json["errors"]]) == (2, [code])


@pytest.mark.parametrize("check", CHECKS)
def test_the_wrong_example_has_just_that_flaw(check, cli):
    run = run_example(cli, check, "wrong")
    assert flaws(run) == {check}
    assert "unknown" not in {result["status"] for result in run.json["results"]}


@pytest.mark.parametrize("code", [*CODES, *CHECKS])
def test_the_right_example_passes(code, cli):
    run = run_example(cli, code, "right")
    assert (run.code, flaws(run)) == (0, set())


def test_every_code_is_listed(cli):
    assert [entry["code"] for entry in cli("explain", "--json").json["codes"]] == [*CODES, *CHECKS]
    assert re.findall(r"^  (\w+)", cli("explain").out, re.MULTILINE) == [*CODES, *CHECKS]


@pytest.mark.parametrize(("typed", "code"), [("e101", "E101"), ("7", "E007"), ("No-Result", "no_result")])
def test_a_code_may_be_typed_loosely(typed, code, cli):
    out = cli("explain", typed).out
    assert out.startswith(f"{code}: ") and out.index("Wrong:") < out.index("Right:") < out.rindex("play:")


@pytest.mark.parametrize(("typed", "help"), [("E999", "lists them all"), ("stuk", "did you mean `stuck`?")])
def test_an_unknown_code_is_refused(typed, help, cli):
    run = cli("explain", typed)
    assert (run.code, run.out) == (2, "") and help in run.err


def test_a_report_of_several_errors_points_to_explain_once(cli):
    err = cli("check", TESTS / "bad" / "several_stages.rules").err
    assert re.findall(r"rulecheck explain \w+", err) == ["rulecheck explain E005"]


def test_the_manual_has_the_same_words(request):
    page = TESTS.parent / "docs" / "errors.md"
    rows = "".join(
        f"| {e.code} | {e.cause} | {e.fix} |\n" for e in explanations().values() if e.kind == "error"
    )
    wanted = re.sub(r"(?m)(^\| E\d+ .*\n)+", lambda _: rows, page.read_text(encoding="utf-8"))
    if request.config.getoption("--refresh"):
        page.write_text(wanted, encoding="utf-8")
    assert rows in page.read_text(encoding="utf-8")
