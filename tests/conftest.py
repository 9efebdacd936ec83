import io
import json
import shutil
import signal
import sys
from pathlib import Path

import pytest
from support import Run, rules

from rulecheck.cli.main import main


def pytest_addoption(parser):
    parser.addoption("--refresh", action="store_true", help="Rewrite the expected output in tests/bad.")
    parser.addoption("--slow", action="store_true", help="Also run the tests that are marked slow.")


def pytest_collection_modifyitems(config, items):
    """A slow test that is asked for by name is run."""
    if not (config.getoption("--slow") or any("::" in argument for argument in config.args)):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_configure():
    # A background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the `rulecheck` command in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["rulecheck", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert "Traceback" not in out + err, err
        return Run(int(stop.value.code or 0), out, err)

    return run


@pytest.fixture
def write(cli):
    """Writes a game into the folder that `cli` runs from, and gives its name."""

    def write_game(*parts, players=2, name="game.rules"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(rules(*parts, players=players), encoding="utf-8")
        return name

    return write_game


@pytest.fixture
def replay(cli):
    """Saves one result of `check --json` as a trace, and gives what `replay --json` says of it."""

    def replay_result(result):
        Path("saved.json").write_text(json.dumps({"format": 1, **result}), encoding="utf-8")
        return cli("replay", "saved.json", "--json").json

    return replay_result


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache of its own, and leaves the user's alone."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("RULECHECK_CACHE", str(folder))
    return folder


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        running = driver.chromium.launch(executable_path=program)
        yield running
        running.close()


@pytest.fixture
def page(browser):
    """A tab that fails the test if a script crashes, a file is missing or another host is called."""
    context, mishaps = browser.new_context(), []
    context.route(
        lambda address: not address.startswith("http://127.0.0.1:"),
        lambda route: (mishaps.append(f"asked for {route.request.url}"), route.abort()),
    )
    tab = context.new_page()
    tab.on("pageerror", lambda problem: mishaps.append(str(problem)))
    tab.on(
        "response", lambda answer: answer.status >= 400 and mishaps.append(f"{answer.status} {answer.url}")
    )
    yield tab
    context.close()
    assert mishaps == []
