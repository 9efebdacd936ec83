"""`check --junit` and `--sarif`, read back with other people's parsers; and stale certificates."""

import json
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest
from junitparser import JUnitXml
from sarif_pydantic import Sarif
from support import CASES

from rulecheck.checking.results import Evidence, GameReport, Report, Result

MIXED = """
    use "claims.rules"
    state gold: 0..2 = 0
    play:
        P1 chooses amount in 1..3
        gold += amount
        win P1
    expect unwinnable: "P2 only watches."
    expect stuck: "No longer so."
    example "Same":
        check gold == 0
    example "Same":
        check gold == 1
"""


@pytest.fixture
def report(cli):
    def run(*arguments):
        done = cli("check", *arguments, "--junit", "out/r.xml", "--sarif", "out/r.sarif")
        text = Path("out/r.sarif").read_text(encoding="utf-8")
        assert Sarif.model_validate_json(text).version == "2.1.0"
        log, xml = json.loads(text)["runs"][0], JUnitXml.fromfile("out/r.xml")
        assert log["invocations"][0]["exitCode"] == done.code
        assert all(
            log["tool"]["driver"]["rules"][r["ruleIndex"]]["id"] == r["ruleId"] for r in log["results"]
        )
        cases = {c.name: [(type(r).__name__, r.type) for r in c.result] for suite in xml for c in suite}
        kinds = [kind for outcome in cases.values() for kind, _ in outcome]
        counts = len(cases), *map(kinds.count, ("Failure", "Error", "Skipped"))
        assert (xml.tests, xml.failures, xml.errors, xml.skipped) == counts
        return done.code, cases, log

    return run


def place(location):
    physical = location["physicalLocation"]
    return unquote(physical["artifactLocation"]["uri"]), physical["region"]["startLine"]


def alerts(log):
    return sorted((r["ruleId"], r["level"], *place(r["locations"][0])) for r in log["results"])


def test_each_kind_of_outcome_is_told_apart(report, write):
    write(MIXED)
    Path("claims.rules").write_text("\nalways poor: gold < 2\nalways idle: not lost or gold == 0\n")
    code, cases, log = report("game.rules")
    assert code == 1
    assert {name: outcome for name, outcome in cases.items() if outcome} == {
        'example "Same" (2)': [("Failure", "example")],
        "expect stuck": [("Failure", "stale")],
        "range (2 players)": [("Failure", "violated")],
        "poor (2 players)": [("Failure", "violated")],
        "unwinnable (2 players)": [("Skipped", "expected")],
        "idle_seat (2 players)": [("Skipped", "warning")],
        "vacuous": [("Skipped", "warning")],
    }
    assert cases["stuck (2 players)"] == cases['example "Same"'] == []
    assert 'name="poor (2 players)" file="claims.rules" line="2"' in Path("out/r.xml").read_text()
    assert [alert for alert in alerts(log) if alert[0] != "unwinnable"] == [
        ("failed-example", "error", "game.rules", 14),
        ("idle_seat", "warning", "game.rules", 5),
        ("poor", "error", "claims.rules", 2),
        ("range", "error", "game.rules", 7),
        ("stale-expect", "error", "game.rules", 10),
        ("vacuous", "warning", "claims.rules", 3),
    ]
    results = {result["ruleId"]: result for result in log["results"]}
    assert [name for name, result in results.items() if "suppressions" in result] == ["unwinnable"]
    assert results["unwinnable"]["suppressions"] == [
        {"kind": "inSource", "justification": "P2 only watches."}
    ]
    [step] = results["range"]["codeFlows"][0]["threadFlows"][0]["locations"]
    assert place(step["location"]) == ("game.rules", 6)
    assert step["location"]["message"]["text"] == "P1 chooses 3 as amount"
    assert "1. P1 chooses 3 as amount (line 6)" in Path("out/r.xml").read_text()


@pytest.mark.parametrize(
    ("flags", "code", "kind", "level"), [([], 0, "Skipped", "warning"), (["--strict"], 3, "Failure", "error")]
)
def test_an_unknown_is_never_a_pass(report, write, monkeypatch, flags, code, kind, level):
    # Which real claims stay unknown changes as the prover improves.
    settings = {"players": 2}
    unknown = Result(
        "game.rules", settings, "hard", "unknown", None, "error", 5, evidence=Evidence("too hard")
    )
    checked = Report([GameReport("Test", "game.rules", [settings], settings, "1 configuration", [unknown])])
    monkeypatch.setattr("rulecheck.cli.check.check_games", lambda *_: checked)
    found, cases, log = report(write("play:\n    tie\nalways hard: true"), *flags)
    assert (found, cases) == (code, {"hard (2 players)": [(kind, "unknown")]})
    assert alerts(log) == [("hard", level, "game.rules", 5)]
    assert log["results"][0]["message"]["text"] == "`hard` is unknown. Too hard."


@pytest.mark.parametrize(
    ("arguments", "alert"),
    [
        (["typo.rules"], ("E101", "error", "typo.rules", 4)),
        (["nope.rules"], ("E001", "error", "nope.rules", 1)),
        (["game.rules", "--set", "players"], ("E401", "error", "game.rules", 1)),
        (["game.rules", "--all", "--defaults"], ("E401", "error", "game.rules", 1)),
    ],
)
def test_bad_input_replaces_an_earlier_pass(report, write, arguments, alert):
    write("play:\n    win nobody", name="typo.rules")
    assert report(write("play:\n    win Player"), "--examples")[0] == 0
    code, cases, log = report(*arguments)
    assert (code, [*cases.values()], alerts(log)) == (2, [[("Error", alert[0])]], [alert])
    assert log["invocations"][0]["executionSuccessful"]


@pytest.mark.parametrize(("problem", "code"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 4)])
def test_a_run_that_breaks_off_is_no_pass(cli, write, monkeypatch, problem, code):
    def broken(*_):
        raise problem

    monkeypatch.setattr("rulecheck.cli.check.load_games", broken)
    monkeypatch.setattr("traceback.format_exc", lambda _: "")
    assert cli("check", write("play:\n    tie"), "--junit", "r.xml", "--sarif", "r.sarif").code == code
    invocation = json.loads(Path("r.sarif").read_text())["runs"][0]["invocations"][0]
    assert (invocation["executionSuccessful"], invocation["exitCode"]) == (False, code)
    assert JUnitXml.fromfile("r.xml").errors == 1


def test_odd_text_stays_valid_text(report, write):
    name = "a b#%&<\u00e9\x01.rules"
    write('play:\n    tie\nexample "<b>]]>&\x1b\uffff{0}[a](1)":\n    check false', name=name)
    _, cases, log = report(name, "--examples")
    assert [*cases] == ['example "<b>]]>&\ufffd\ufffd{0}[a](1)"']
    assert '"<b>]]>&\ufffd\ufffd{{0}}[a] (1)"' in log["results"][0]["message"]["text"]
    uri = log["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert uri == "a%20b%23%25%26%3C%C3%A9%01.rules"


def test_files_are_named_from_the_root_of_the_repository(report, write, monkeypatch):
    write("play:\n    win nobody", name="games/game.rules")
    Path(".git").mkdir()
    monkeypatch.chdir("games")
    assert alerts(report(Path("game.rules").resolve())[2]) == [("E101", "error", "games/game.rules", 4)]


@pytest.mark.parametrize("flag", ["--junit", "--sarif"])
@pytest.mark.parametrize("name", ["game.rules", "sheet.txt", "other.CSV", "link.xml", ".", "sheet.txt/x"])
def test_a_games_files_are_never_overwritten(cli, write, flag, name):
    write('cards Card from "sheet.txt"\nplay:\n    win (')
    Path("sheet.txt").write_text("name\nAce\n")
    Path("other.CSV").write_text("name\nKing\n")
    Path("link.xml").symlink_to("other.CSV")
    before = {file: file.read_text() for file in Path().iterdir()}
    run = cli("check", "game.rules", flag, name, "--json")
    assert (run.code, run.json["errors"][0]["code"]) == (2, "E403")
    assert {file: file.read_text() for file in Path().iterdir()} == before


def test_the_two_reports_need_two_names(cli, write):
    assert "same file" in cli("check", write("play:\n    tie"), "--junit", "r", "--sarif", "./r").err


@pytest.mark.slow
def test_only_the_games_own_stale_certificates_are_removed(cli, write):
    def kept(*arguments):
        assert cli("check", *arguments, "--defaults", "--certificates", "out").code in (0, 1)
        return {str(path.relative_to("out")) for path in Path("out").rglob("*.smt2")}

    shutil.copy(CASES / "proofs" / "treasury.rules", "game.rules")
    made = kept("game.rules")
    assert "game/1/one_majority.smt2" in made and len(made) > 2
    edited = Path("out", max(made - {"game/1/one_majority.smt2"}))
    edited.write_text(f"; My notes\n{edited.read_text()}")
    shutil.copy("out/game/1/one_majority.smt2", "out/game/1/copy.smt2")
    mine = {"game/1/copy.smt2", str(edited.relative_to("out"))}
    assert kept(write("play:\n    win Player", name="other/game.rules")) == made | mine
    assert kept(write("play:\n    win Player"), "--examples") == made | mine
    assert kept("game.rules") == mine
