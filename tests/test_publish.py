"""What the published pages say."""

import html
import re
import runpy
import sys
from pathlib import Path

import pytest
from support import TESTS, rules

from rulecheck.checking.configurations import choose
from rulecheck.checking.results import Evidence, Finding, GameReport, Result
from rulecheck.meaning.load import load_game
from rulecheck.publish import publishing
from rulecheck.publish.assembly.frame import folders_for
from rulecheck.publish.reports.readings import companions, compare
from rulecheck.syntax import nodes as n
from rulecheck.work import local

LIGHTHOUSE = TESTS / "games" / "lighthouse.rules"
COUNTING = """
state total: 0..3 = 0
play:
    P1 chooses step in 1..{most}
    total = step
    roll winner in Player
    win winner
always small: total <= 2
"""


@pytest.fixture(autouse=True)
def without_html(monkeypatch):
    """These tests read the Markdown. test_publish_site.py builds it."""

    def build(sources, _):
        return {
            path: part if isinstance(part, bytes) else part.encode() for path, part in sources.items()
        }, []

    monkeypatch.setattr(publishing, "build", build)


def read(page):
    return html.unescape(Path("out/docs", page).read_text(encoding="utf-8"))


def entry(page, check):
    return re.search(rf"\{{: #check-{check} \}}.*?(?=\n#)", page, re.DOTALL)[0]


def words(markup):
    return " ".join(re.sub(r"<[^>]*>", "", markup).split())


def effects(page, reading):
    part = re.search(rf'data-reading="{reading}".*?</ul>', page, re.DOTALL)[0]
    return re.findall(r'data-effect="([^"]+)"(?: data-check="([^"]+)")?', part)


@pytest.mark.slow
def test_an_edit_changes_the_published_verdict(cli, write):
    write(COUNTING.format(most=2))
    assert cli("publish", "game.rules", "--out", "out", "--plays", 1).code == 0
    assert "✓ Proved by exhaustive search" in words(entry(read("test/proofs.md"), "small"))
    write(COUNTING.format(most=3))
    run = cli("publish", "game.rules", "--out", "out", "--plays", 1, "--json")
    assert (run.code, run.json["games"][0]["passed"]) == (0, False)
    # The other is the warning that the second seat is never asked.
    assert run.json["games"][0]["verdicts"]["violated"] == 2
    told = words(entry(read("test/proofs.md"), "small"))
    assert "✗ Violated" in told and "Proved" not in told and "the shortest play (1 step)" in told
    assert "Test: checking" in run.err


@pytest.mark.slow
def test_rulings_show_what_each_reading_changes(cli):
    flags = "--set", "players=2", "--set", "calm=false", "--plays", 10
    assert cli("publish", LIGHTHOUSE, "--out", "out", *flags).code == 0
    page = read("lighthouse-keepers/rulings.md")
    assert effects(page, "empty_store=fetch_anyway") == [("brings", "shortage")]
    assert effects(page, "level_lamps=nobody") == [("none", "")]
    for told in (
        "Game ends Default",
        "Fetch anyway As written",
        "Barrel cards Assumed",
        "The default is off",
    ):
        assert told in words(page)
    shortage = words(entry(read("lighthouse-keepers/proofs.md"), "shortage"))
    assert "Expected flaw in 2 of 4 configurations, with empty store = fetch anyway" in shortage
    assert "Why it is expected: The sixth turn finds no barrel." in shortage
    assert "North Light wins." in words(entry(read("lighthouse-keepers/proofs.md"), "unwinnable"))
    assert "Unofficial edition" in read("index.md") and "After a leaflet" in read("index.md")


@pytest.mark.slow
def test_a_reading_that_was_not_checked_is_not_called_unchanged(cli):
    assert cli("publish", LIGHTHOUSE, "--out", "out", "--defaults", "--plays", 10).code == 0
    for reading in ("empty_store=fetch_anyway", "level_lamps=nobody"):
        assert effects(read("lighthouse-keepers/rulings.md"), reading) == [("unchecked", "")]


@pytest.mark.parametrize(
    ("usual", "other", "changes", "is_unsettled"),
    [
        ("", "", [], False),
        ("", "a", ["brings"], False),
        ("a", "", ["removes"], False),
        ("a", "a", [], False),
        ("a", "b", ["brings", "swaps"], False),
        ("?", "?", [], True),
        ("", "?", [], True),
        ("a", "a?", [], True),
        ("?", "a", ["perhaps brings"], False),
        ("a", "?", ["perhaps removes"], False),
        ("a?", "ab", ["perhaps brings"], False),
    ],
)
def test_an_unknown_is_never_a_sure_answer(usual, other, changes, is_unsettled):
    """A letter is a rule with a finding, and `?` is an unknown."""
    ruling = load_game(LIGHTHOUSE).all(n.Ruling)[0]
    tables = [{"players": 2, "empty_store": reading.name.word} for reading in ruling.readings]
    report = GameReport("", "", tables, tables[0], "")
    for settings, outcome in zip(tables, (usual, other), strict=True):
        findings = tuple(Finding("", "random", ruling.span, (rule,)) for rule in outcome.strip("?"))
        status = "violated" if findings else "unknown" if outcome else "proved"
        evidence = Evidence("hard") if "?" in outcome else None
        report.results.append(
            Result("", settings, "stuck", status, None, "error", 1, findings, None, evidence)
        )
    found = compare(report, ruling, ruling.readings[1])
    assert ([change.effect for change in found.changes], bool(found.unsettled)) == (changes, is_unsettled)


def test_a_flaw_that_needs_two_readings_is_compared_on_each(write):
    rulings = [f'ruling r{at} "?":\n    no{at}: "No."\n    yes{at}: "Yes."' for at in range(7)]
    expect = 'expect stuck when r0 == yes0 and r1 == yes1 and r2 == yes2: "All three."'
    game = load_game(Path(write(*rulings, "play:\n    tie", expect)))
    checked, _ = choose(game, {}, "covering")
    extra = companions(game, checked, [])
    assert sorted(sorted(v for v in s.values() if "yes" in str(v)) for s in extra) == [
        ["yes0", "yes1"],
        ["yes0", "yes2"],
        ["yes1", "yes2"],
    ]


def test_failed_examples_stale_expectations_and_values_show(cli, write, tmp_path):
    write(
        COUNTING.format(most=2),
        """
        rule spare:
            total = 0
        theorem all_small: all(number < 3 for number in 1..3)
        expect stuck: "It might."
        example "Too far":
            play:
                P1 picks 3
            check total == 3
        """,
    )
    assert cli("publish", tmp_path / "game.rules", "--out", "out", "--plays", 1).code == 0
    page = read("test/proofs.md")
    assert "Too far 3 is not an option: at game.rules:" in words(page)
    assert "expect stuck" in page.partition("Stale expectations")[2]
    assert "<dt>number</dt><dd>3</dd>" in entry(page, "all_small")
    assert re.search("The rule spare never runs.* rule spare:", words(entry(page, "dead_rule")))
    assert str(tmp_path) not in page
    assert "1 of its examples fails" in read("index.md")


def test_a_leak_has_two_plays(cli):
    assert cli("publish", TESTS / "games" / "secret_pass.rules", "--out", "out", "--plays", 1).code == 0
    assert entry(read("secret-pass/proofs.md"), "leak").count("<summary>Step through") == 2


def test_an_unknown_carries_its_evidence(cli, write, monkeypatch):
    monkeypatch.setattr("rulecheck.checking.investigation.Investigation.stages", lambda _: iter(()))
    write(COUNTING.format(most=2))
    assert cli("publish", "game.rules", "--out", "out", "--plays", 1).code == 0
    told = words(entry(read("test/proofs.md"), "small"))
    assert "? Unknown" in told and "Why it is unknown: The time ran out" in told and "Proved" not in told


def test_any_titles_get_distinct_safe_folders(tmp_path):
    titles = [
        "Café Noir",
        "cafe-noir",
        "Cafe Noir 2",
        "../..",
        "围棋",
        "Assets",
        "NUL",
        "Templates",
        "x" * 300,
    ]
    games = []
    for title in titles:
        text = rules("play:\n    tie").replace("Test", title)
        (tmp_path / "game.rules").write_text(text, encoding="utf-8")
        games.append(load_game(tmp_path / "game.rules"))
    assert folders_for(games) == [
        *("cafe-noir", "cafe-noir-2", "cafe-noir-2-2", "game", "game-2"),
        *("assets-game", "nul-game", "templates-game", "x" * 60),
    ]


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        (["--set", "colour=red"], "no setting called `colour`"),
        (["--set", "players=9"], "`players` cannot be `9`"),
        (["--all", "--defaults"], "not both"),
        (["--port", "8001"], "without `--serve`"),
        (["missing.rules"], "cannot read"),
        (["--manual", "missing.yml"], "cannot read"),
        (["--manual", "game.rules"], "YAML"),
        (["--manual", "."], "would hold each other"),
        (["--manual", "wrong.yml"], "`nav` lists `../game.rules`"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, write, flags, told):
    write(COUNTING.format(most=2))
    Path("docs").mkdir()
    Path("docs/index.md").write_text("# Hello\n")
    Path("wrong.yml").write_text("nav:\n  - Rules: ../game.rules\n")
    run = cli("publish", "game.rules", "--out", "out", *flags)
    assert run.code == 2 and told in " ".join(run.err.split()) and "checking" not in run.err
    assert not Path("out").exists()


def test_workers_are_not_forked_on_macos_where_wasmtime_would_abort_them(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert runpy.run_path(local.__file__)["START_METHOD"] == "spawn"
