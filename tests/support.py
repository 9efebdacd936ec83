"""Helpers that let a test write a small game inline and use it as a designer would."""

import json
import tempfile
import textwrap
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import rulecheck

TESTS = Path(__file__).parent
SPEC = TESTS.parent / "spec"
CASES = TESTS / "cases"


def rules(*parts, players=2):
    """A whole rule file. The title and the player count take lines 1 and 2."""
    body = "\n".join(textwrap.dedent(part).strip("\n") for part in parts if part)
    return f'game "Test"\nplayers {players}\n{body}\n'


@contextmanager
def _on_disk(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.rules")
        path.write_text(text, encoding="utf-8")
        yield path


def start(*parts, players=2, settings=None):
    with _on_disk(rules(*parts, players=players)) as path:
        return rulecheck.load(path, settings).start()


def after(position, *picks):
    for pick in picks:
        position = position.apply(pick)
    return position


def verdicts(*parts, players=2, settings=None):
    """The result of each check in a game of one configuration, by name."""
    with _on_disk(rules(*parts, players=players)) as path:
        return by_check(rulecheck.check(path, settings).results)


def by_check(results):
    named = {result["check"]: result for result in results}
    assert len(named) == len(results), "more than one configuration was checked"
    return named


def picks_of(result):
    return [move["pick"] for move in result["trace"]]


@dataclass(frozen=True)
class Run:
    """What one command did."""

    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def words(self):
        """Standard output, however its lines were wrapped."""
        return " ".join(self.out.split())


@contextmanager
def served(folder):
    """Gives the folder's address. It is a sub-path, so that a link from the root breaks."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        finally:
            server.shutdown()
