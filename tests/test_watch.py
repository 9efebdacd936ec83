"""`check --watch`, as a program of its own. The waits are only a net: nothing is timed."""

import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from rulecheck.checking.game_files import game_files

GAME = """
    use "parts/limit.rules"
    cards Card(value: 1..9) from "cards.txt"
    play:
        P1 chooses card in Card
        win Player
    example "Low":
        check Ace.value <= limit
"""


class Watcher:
    def __init__(self, *arguments):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "rulecheck", "check", "--watch", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._lines = queue.Queue()
        threading.Thread(
            target=lambda: [*map(self._lines.put, self.process.stdout), self._lines.put("")]
        ).start()

    def until(self, start="Watching"):
        said = ""
        while (line := self._lines.get(timeout=120)) and not line.startswith(start):
            said += line
        return said + line

    def stop(self, number=signal.SIGINT):
        """Gives the exit code and the last words. The output ends only once every run has ended too."""
        self.process.send_signal(number)
        return self.process.wait(120), self.until("\0")


@pytest.fixture
def watch(write):
    write(GAME, name="game/main.rules")
    Path("game/parts").mkdir()
    Path("game/parts/limit.rules").write_text("let limit = 5\n")
    Path("game/cards.txt").write_text("name,value\nAce,1\n")
    started = []
    yield lambda *arguments: started.append(Watcher(*arguments)) or started[0]
    for watcher in started:
        watcher.process.terminate()


@pytest.mark.slow
def test_it_follows_every_file_through_renames_mistakes_and_absences(watch):
    watcher = watch("game/main.rules", "--examples", "--junit", "game/results.xml")
    assert watcher.until().endswith("Passed.\nWatching 3 files. Press Ctrl-C to stop.\n")

    Path("game/.draft").write_text("name,value\nAce,9\n")
    Path("game/.draft").replace("game/cards.txt")
    said = watcher.until()
    assert said.startswith("game/cards.txt changed") and 'the example "Low" fails' in said
    assert "<failure" in Path("game/results.xml").read_text()

    shutil.rmtree("game/parts")
    assert "E001" in watcher.until()
    Path("game/parts").mkdir()
    Path("game/parts/limit.rules").write_text("let limit = nine\n")
    assert "E101" in watcher.until()
    Path("game/parts/limit.rules").write_text("let limit = 9\n")
    assert "Passed." in watcher.until()
    assert watcher.stop() == (130, "")


@pytest.mark.slow
def test_in_a_folder_it_sees_a_new_game_but_not_its_own_files(watch, write):
    watcher = watch("game", "--traces", "game", "--sarif", "game/out.sarif", "--jobs", "1")
    assert "Passed: " in watcher.until() and Path("game/main-win.json").exists()
    Path("game/notes.txt").write_text("not part of the game")
    write("play:\n    win Player", name="game/more/other.rules")
    said = watcher.until()
    assert said.startswith("game/more/other.rules changed") and "Watching 4 files" in said
    assert watcher.stop() == (130, "")


@pytest.mark.slow
def test_a_save_or_a_signal_ends_a_run_that_would_never_finish(watch):
    # A run that has a pipe for its report waits there for a reader.
    os.mkfifo("pipe")
    watcher = watch("game", "--examples", "--junit", "pipe", "--sarif", "out.sarif")
    while not Path("out.sarif").exists():
        assert watcher.process.poll() is None
        threading.Event().wait(0.05)
    for limit in range(50):
        Path("game/parts/limit.rules").write_text(f"let limit = {limit}\n")
    assert "changed" in watcher.until("game/parts/limit.rules")
    code, said = watcher.stop(signal.SIGTERM)
    assert code == 143 and "Passed" not in said and "Traceback" not in said


# Runs at the start of every Python. Workers are spawned, and while a file says so a job never ends.
AS_ON_WINDOWS = """
import os, time
from rulecheck.checking import run
from rulecheck.work import local

def run_example(*arguments, original=run.run_example):
    if os.path.exists("stall"):
        print("stalled", flush=True)
        time.sleep(300)
    return original(*arguments)

del os.killpg
local.START_METHOD, run.run_example = "spawn", run_example
"""


@pytest.mark.slow
def test_a_save_leaves_no_spawned_worker_behind(watch, monkeypatch, tmp_path):
    Path("sitecustomize.py").write_text(AS_ON_WINDOWS)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    Path("stall").touch()
    watcher = watch("game", "--jobs", "1")
    assert watcher.until("stalled").endswith("stalled\n")
    Path("stall").unlink()
    Path("game/parts/limit.rules").write_text("let limit = 6\n")
    assert "Passed: " in watcher.until()
    assert watcher.stop() == (130, "")


def test_it_cannot_print_one_json_object(cli, write):
    assert cli("check", write("play:\n    tie"), "--watch", "--json").code == 2


def test_the_files_of_a_game_are_found_however_they_are_named(write):
    write(
        r"""
        assumed use"game.rules"
        use "parts\\more.rules"  # use "commented.rules"
        cards Card from "book.xlsx#Spring"
        """
    )
    assert set(map(str, game_files([Path()]))) == {"game.rules", "parts/more.rules", "book.xlsx"}
