"""The cache saves work, and whatever happens to it or to the rules, it never changes a verdict."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support import CASES, by_check

import rulecheck
from rulecheck import cache
from rulecheck.budget import Budget
from rulecheck.cache import Cache, key_of, program_version
from rulecheck.checking.investigation import Investigation
from rulecheck.smt.sessions import Exchange

LOCK = (CASES / "proofs" / "combination_lock.rules").read_text(encoding="utf-8")
# There are too many positions to list, so only the solver can prove the claim.
PURSE = """
    state bank: 0..9999 = 9999
    state purse: 0..9999 = 0
    play:
        P1 chooses a in 0..9999
        P1 chooses b in 0..9999 where b <= a
        bank -= a - b
        purse += max(a, b) - min(a, b)
        win P1
    always conserved: bank + purse == 9999
"""
SMALL = """
    state coins: 0..3 = 0
    play:
        P1 chooses k in 1..3
        coins += k
        win Player
    always modest: coins <= 2
"""


@pytest.fixture(autouse=True)
def _same_program():
    """Read here, so that the forked workers agree on it."""
    program_version()


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Watches a method, in the workers too. The function given back counts its calls since it last looked."""

    def watch(owner, name):
        log, method = tmp_path / f"{name}.log", getattr(owner, name)

        def logged(*arguments):
            with log.open("a") as file:
                file.write(".")
            return method(*arguments)

        def count():
            found = len(log.read_text())
            log.write_text("")
            return found

        log.touch()
        monkeypatch.setattr(owner, name, logged)
        return count

    return watch


@pytest.fixture
def worked(calls):
    """How many configurations were worked on."""
    return calls(Investigation, "stages")


@pytest.fixture
def status(cli):
    def status_of(check, game, *flags):
        return by_check(cli("check", game, "--json", *flags).json["results"])[check]["status"]

    return status_of


@pytest.fixture
def giving_up(monkeypatch):
    """Z3 answers `unknown` to everything, until the patch given back is undone."""
    with monkeypatch.context() as patch:
        patch.setattr(Exchange, "check", lambda *_: "unknown")
        yield patch


def edit(name, old, new):
    text = Path(name).read_text(encoding="utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), encoding="utf-8")


def test_a_second_run_gives_the_same_json_without_the_work(cli, write, worked):
    game = write(SMALL, players="2..3")
    first = cli("check", game, "--json")
    assert (first.code, worked()) == (1, 2)
    assert (cli("check", game, "--json"), worked()) == (first, 0)


def test_a_remembered_finding_is_reported_and_saved_like_a_new_one(cli, write):
    game, trace = write(SMALL), Path(".rulecheck/traces/game-modest.json")
    first = cli("check", game)
    trace.unlink()
    assert cli("check", game) == first
    assert cli("replay", trace, "--json").json["violated"] == ["modest"]


@pytest.mark.slow
def test_a_wider_check_works_only_on_the_new_configurations(cli, write, worked):
    game = write(SMALL, players="2..4")
    cli("check", game, "--defaults")
    assert worked() == 1
    wider = cli("check", game, "--json")
    assert worked() == 2
    assert wider == cli("check", game, "--json", "--no-cache")


@pytest.mark.slow
def test_a_fault_planted_after_a_proof_is_found(write, status):
    game = write(PURSE, players=1)
    assert status("conserved", game) == "proved"
    edit(
        game,
        "purse += max(a, b) - min(a, b)",
        "purse += max(a, b) - min(a, b) - (1 if a == 7777 and b == 1234 else 0)",
    )
    assert status("conserved", game) == "violated"


def test_an_edit_to_a_used_file_is_seen(write, status):
    Path("limits.rules").write_text("let most = 3\n")
    game = write('use "limits.rules"', SMALL.replace("<= 2", "<= most"), "theorem roomy: most >= 3")
    assert (status("modest", game), status("roomy", game)) == ("proved", "proved")
    edit("limits.rules", "3", "2")
    assert (status("modest", game), status("roomy", game)) == ("violated", "violated")


@pytest.mark.parametrize(("old", "new"), [("Ox,3", "Ox,4"), ("Ox,3\n", "Ox,3\nYak,4\n")], ids=["cell", "row"])
def test_an_edit_to_a_sheet_is_seen(old, new, write, status):
    Path("units.csv").write_text("name,cost\nHen,1\nOx,3\n")
    game = write("""
        cards Unit(cost: 0..9) from "units.csv"
        state spent: 0..3 = 0
        play:
            P1 chooses unit in Unit
            spent += unit.cost
            win Player
        theorem cheap: all(unit.cost <= 3 for unit in Unit)
    """)
    assert (status("range", game), status("cheap", game)) == ("proved", "proved")
    edit("units.csv", old, new)
    assert (status("range", game), status("cheap", game)) == ("violated", "violated")


def test_after_an_edit_the_report_is_that_of_a_run_with_no_cache(cli, write, worked):
    cli("check", game := write(PURSE, players=1))
    assert worked() == 1
    edit(game, "play:", "# Every line below has moved.\nplay:")
    warm = cli("check", game, "--json")
    assert worked() == 1
    assert warm == cli("check", game, "--json", "--no-cache")


def test_another_version_of_the_program_starts_afresh(cli, write, worked, monkeypatch):
    cli("check", game := write(SMALL))
    for module in ("run", "result_cache"):
        monkeypatch.setattr(f"rulecheck.checking.{module}.program_version", lambda: "next")
    cli("check", game)
    assert worked() == 2


DAMAGE = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "junk": lambda data: b"junk" * 5_000,
    "flipped bytes": lambda data: bytes(b ^ (n > 4_096 and n % 97 == 0) for n, b in enumerate(data)),
}


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_cache_costs_time_and_then_mends(damage, cli, write, worked, cache_folder):
    game, file = write(SMALL), cache_folder / "answers.sqlite"
    first = cli("check", game, "--json")
    file.write_bytes(damage(file.read_bytes()))
    assert (cli("check", game, "--json"), worked()) == (first, 2)
    assert (cli("check", game, "--json"), worked()) == (first, 0)


@pytest.mark.slow
def test_no_flipped_byte_gives_a_wrong_answer_or_a_cache_that_stays_broken(tmp_path):
    answers = {key_of(word): word.encode() for word in ("sat", "unsat")}

    def fill():
        with closing(Cache(tmp_path)) as store:
            for key, value in answers.items():
                store.put(key, value)

    def read():
        with closing(Cache(tmp_path)) as store:
            return {key: found for key in answers if (found := store.get(key)) is not None}

    fill()
    file = tmp_path / "answers.sqlite"
    whole = file.read_bytes()
    for place in (n for n, byte in enumerate(whole) if byte or n < 120):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0x81]) + whole[place + 1 :])
        assert read().items() <= answers.items(), place
        # Damage may come to light only on a write, or on the read after it.
        for _ in range(3):
            fill()
            found = read()
        assert found == answers, place


def test_an_answer_filed_under_another_question_is_not_used(tmp_path):
    with closing(Cache(tmp_path)) as store:
        store.put(key_of("easy"), b"unsat")
    with closing(sqlite3.connect(tmp_path / "answers.sqlite")) as database, database:
        database.execute("update answers set key = ?", (key_of("hard"),))
    with closing(Cache(tmp_path)) as store:
        assert store.get(key_of("hard")) is None


@pytest.mark.parametrize("folder", ["file", "file/below", "taken"])
def test_an_unusable_folder_changes_nothing(folder, cli, write, monkeypatch):
    first = cli("check", game := write(SMALL), "--json")
    Path("file").write_text("mine")
    Path("taken/answers.sqlite").mkdir(parents=True)
    monkeypatch.setenv("RULECHECK_CACHE", folder)
    assert cli("check", game, "--json") == first
    assert Path("file").read_text() == "mine"


@pytest.mark.slow
def test_two_runs_at_once_agree(cli, write):
    command = [sys.executable, "-m", "rulecheck", "check", write(PURSE, players=1), "--json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(2)]
    said = [(json.loads(out), err) for out, err in (run.communicate() for run in runs)]
    alone = cli(*command[3:], "--no-cache").json
    assert said == [(alone, b"")] * 2
    assert cli(*command[3:]).json == alone


@pytest.mark.slow
def test_no_cache_reads_and_writes_nothing(cli, write, worked, cache_folder):
    game = write(SMALL, "theorem sums: 1 + 1 == 2")
    cli("check", game, "--no-cache")
    assert list(cache_folder.iterdir()) == []
    cli("check", game)
    stored = (cache_folder / "answers.sqlite").read_bytes()
    cli("check", game, "--no-cache")
    assert (worked(), (cache_folder / "answers.sqlite").read_bytes()) == (3, stored)


def test_the_python_api_uses_no_cache(write, cache_folder):
    assert not rulecheck.check(write(SMALL)).passed
    assert list(cache_folder.iterdir()) == []


def test_the_folder_is_the_users_unless_one_is_named(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "caches")
    monkeypatch.setenv("RULECHECK_CACHE", "named")
    assert cache.cache_folder() == Path("named")
    monkeypatch.delenv("RULECHECK_CACHE")
    assert cache.cache_folder() == Path("caches/rulecheck")


@pytest.mark.parametrize("flags", [["--strict"], ["--effort", "2"]], ids=["strict", "effort"])
def test_an_unknown_is_remembered_until_more_is_asked(flags, cli, write, status, giving_up):
    game = write(PURSE, players=1)
    assert "Nothing has changed" not in cli("check", game).words
    giving_up.undo()
    again = cli("check", game).words
    assert "unknown: conserved" in again
    assert "Nothing has changed since the last check. To try again, use `--effort 3` or `--strict`." in again
    # The same questions are put again, so this also shows that Z3's `unknown` was not stored.
    assert status("conserved", game, *flags) == "proved"


def test_strict_works_again_on_an_unknown_dead_rule(cli, status, giving_up):
    Path("lock.rules").write_text(LOCK.replace("always stays_shut: not opened", ""), encoding="utf-8")
    edit("lock.rules", "        win P1\n    lose", "        opened = false\n    win P1")
    assert status("dead_rule", "lock.rules") == "unknown"
    giving_up.undo()
    assert status("dead_rule", "lock.rules", "--strict") == "proved"


def test_strict_does_not_repeat_what_is_settled(cli, write, worked):
    cli("check", game := write(SMALL))
    cli("check", game, "--strict")
    assert worked() == 1


@pytest.mark.slow
def test_a_result_that_the_clock_cut_short_is_not_stored(write, status, monkeypatch):
    game = write(PURSE, players=1)
    with monkeypatch.context() as patch:
        patch.setattr(
            Investigation, "_budget", lambda self, stage: Budget(stage.work, -1 if stage.grows else 100)
        )
        assert status("conserved", game) == "unknown"
    assert status("conserved", game) == "proved"


def test_a_job_that_did_not_finish_is_not_stored(write, status, monkeypatch):
    game = write(SMALL)
    with monkeypatch.context() as patch:
        patch.setattr("rulecheck.checking.scheduling.investigate", lambda *_: iter(()))
        assert status("modest", game) == "unknown"
    assert status("modest", game) == "violated"
