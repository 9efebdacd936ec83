"""The site as MkDocs and Zensical build it, and as a browser shows it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter
from html.parser import HTMLParser
from itertools import takewhile
from urllib.parse import unquote, urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
import yaml
from browsing import result_shown
from support import TESTS, rules, served

import rulecheck
from rulecheck.publish.assembly.frame import PAGES

REPOSITORY = TESTS.parent
HOSTILE = "</title><img src=x onerror=window.hacked=1> *a* | {x} &lt; [b](c) zebra"
# Prose is Markdown with constants, so its braces and links are meant.
HOSTILE_PROSE = HOSTILE.partition(" {")[0]
HOSTILE_GAME = f"""
game "{HOSTILE}"
players 2
ruling _odd_one_ "{HOSTILE}":
    usual: "{HOSTILE}"
    other: "{"W" * 90}"
assumed cards Card:
    "{HOSTILE}"
display Player:
    P1: "{HOSTILE}"
zone deck of Card = all
zone pile of Card
play:
    P1 chooses:
        "{HOSTILE}":
            draw 1 if _odd_one_ == usual else 2 from deck to pile
    roll winner in Player
    win winner
## {HOSTILE_PROSE}
measure _odd_share_: size(pile) > 0
## {HOSTILE_PROSE}
strategy _odd_plan_:
    otherwise: random
always __odd__: size(pile) <= 1
always pile_stays_empty: size(pile) == 0
expect shortage when _odd_one_ == other: "{HOSTILE}"
"""
ODD = "title-img-src-x-onerror-window-hacked-1-a-x-lt-b-c-zebra"
GAME = "lighthouse-keepers"
LIGHTHOUSE = TESTS / "games" / "lighthouse.rules"


def run(folder, module, *arguments, **given):
    environment = os.environ | {"RULECHECK_CACHE": str(folder / "cache"), "PYTHONPATH": str(REPOSITORY)}
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.Popen(command, cwd=folder, env=environment, text=True, stdout=subprocess.PIPE, **given)


def finish(process):
    out, _ = process.communicate()
    assert process.returncode == 0, out
    return out


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Made with `--serve`. Gives the folder, the JSON, and the front page as it was served."""
    folder = tmp_path_factory.mktemp("published")
    (folder / "odd.rules").write_text(HOSTILE_GAME, encoding="utf-8")
    games = LIGHTHOUSE, "odd.rules"
    flags = "--set", "calm=false", "--set", "level_lamps=nobody", "--title", f'"{HOSTILE}', "--json"
    flags += "--plays", 20, "--jobs", 1
    flags += "--manual", REPOSITORY / "mkdocs.yml", "--serve", "--port", 0
    with run(folder, "rulecheck", "publish", *games, "--out", "out", *flags) as process:
        try:
            told = json.loads(process.stdout.readline())
            front = build_opener(ProxyHandler({})).open(told["address"]).read()
        finally:
            process.send_signal(signal.SIGINT)
        assert finish(process) == ""
    return folder / "out", told, front


@pytest.fixture(scope="module", params=["publish", "zensical"])
def site(request, published, tmp_path_factory):
    if request.param == "publish":
        return published[0] / "site"
    folder = tmp_path_factory.mktemp("zensical") / "out"
    shutil.copytree(published[0], folder, ignore=shutil.ignore_patterns("site"))
    finish(run(folder, "zensical", "build", "--strict", stderr=subprocess.STDOUT))
    return folder / "site"


@pytest.fixture(scope="module")
def address(site):
    with served(site) as found:
        yield found


class Links(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.ids, self.links, self.loads = set(), [], []
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.ids.add(given.get("id"))
        (self.links if tag == "a" else self.loads).extend(filter(None, map(given.get, ("href", "src"))))


@pytest.mark.slow
def test_serve_shows_the_site_on_this_machine(published):
    out, told, front = published
    assert told["address"].startswith("http://127.0.0.1:")
    assert front == (out / "site/index.html").read_bytes()
    assert [game["folder"] for game in told["games"]] == [GAME, ODD]
    assert told["warnings"] == []


@pytest.mark.slow
def test_serve_builds_again_after_a_save_and_outlasts_a_mistake(tmp_path):
    def save(prose, ending):
        (tmp_path / "game.rules").write_text(rules(f"## {prose}\nplay:\n    {ending}"), encoding="utf-8")

    def rulebook_once_built():
        told.append("".join(takewhile(lambda line: "Watching" not in line, process.stdout)))
        address = re.search(r"Serving at (\S+)", told[0])[1]
        return build_opener(ProxyHandler({})).open(f"{address}test/index.html").read().decode()

    told, flags = [], ("--out", "out", "--serve", "--port", 0, "--plays", 1, "--jobs", 1)
    save("First edition", "tie")
    with run(tmp_path, "rulecheck", "publish", "game.rules", *flags, stderr=subprocess.STDOUT) as process:
        try:
            assert "First edition" in rulebook_once_built()
            save("Second edition", "win nobody_at_all")
            assert "First edition" in rulebook_once_built() and "error E101" in told[1]
            save("Second edition", "tie")
            assert "Second edition" in rulebook_once_built()
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait() == 130


@pytest.mark.slow
def test_mkdocs_builds_the_same_site_strictly_with_no_plugin(published, tmp_path):
    out = published[0]
    assert not {"plugins", "hooks", "INHERIT"} & yaml.safe_load((out / "mkdocs.yml").read_bytes()).keys()
    finish(run(out, "mkdocs", "build", "--strict", "--site-dir", tmp_path, stderr=subprocess.STDOUT))
    for file in (file for file in (out / "site").rglob("*") if file.is_file()):
        assert file.read_bytes() == (tmp_path / file.relative_to(out / "site")).read_bytes(), file


def test_the_manual_lists_all_its_pages(published):
    docs = published[0] / "docs"
    listed = (published[0] / "mkdocs.yml").read_text(encoding="utf-8")
    assert [page.name for page in (docs / "manual").glob("*.md") if f"manual/{page.name}" not in listed] == []


@pytest.mark.slow
def test_every_link_leads_somewhere_and_nothing_loads_from_another_host(site):
    pages = {file.resolve(): Links(file) for file in site.rglob("*.html") if file.name != "404.html"}
    assert {site.resolve() / GAME / f"{name}.html" for name in PAGES} < pages.keys()
    for file, page in pages.items():
        assert not [load for load in page.loads if urlsplit(load).netloc], file
        for link in map(urlsplit, page.links + page.loads):
            if not link.scheme:
                target = (file.parent / unquote(link.path)).resolve() if link.path else file
                target = target / "index.html" if target.is_dir() else target
                assert target.is_file() and target.is_relative_to(site.resolve()), (file, link)
                if link.fragment and target in pages:
                    assert unquote(link.fragment) in pages[target].ids, (file, link)


@pytest.mark.slow
def test_no_page_scrolls_sideways_on_a_phone_and_hostile_text_stays_text(page, address):
    page.set_viewport_size({"width": 360, "height": 700})
    own = [f"{game}/{name}" for game in (GAME, ODD) for name in ("rulings", "proofs", "balance")]
    for path in ["index", *own]:
        page.goto(f"{address}{path}.html")
        page.evaluate("document.querySelectorAll('details.rs-fold').forEach(fold => fold.open = true)")
        parts = "[...document.querySelectorAll('article > :not(.rs-scroll)')]"
        edges = f"{parts}.map(part => part.offsetLeft + part.scrollWidth)"
        assert page.evaluate(f"Math.max(document.documentElement.scrollWidth, ...{edges})") <= 360, path
        assert page.locator("img[src=x]").count() == 0
        assert HOSTILE in page.locator(".md-nav--primary").text_content()
        assert f'"{HOSTILE}' in page.title()
        if not path.startswith(GAME):
            assert HOSTILE in page.locator("article").inner_text()
    assert page.title().startswith(f"{HOSTILE}: Balance")


@pytest.mark.slow
def test_a_finding_is_stepped_through_as_the_python_engine_plays_it(page, address):
    page.goto(f"{address}{GAME}/proofs.html")
    page.click("[data-check=shortage] .rs-play > summary")
    steps = page.locator("[data-check=shortage] rulecheck-steps")
    steps.scroll_into_view_if_needed()
    steps.locator("[name=Start]").click()
    players = steps.locator(".rc-seats .rc-area").count()
    game = rulecheck.load(LIGHTHOUSE, {"empty_store": "fetch_anyway", "players": players})
    position = game.start()
    for place in steps.get_attribute("data-picks"):
        ways = list(Counter(dict(zip(position.options, position.weights, strict=True))).elements())
        position = position.apply(ways[int(place, 36)])
        steps.locator("[name=Next]").press("Enter")
        lamps = steps.locator(".rc-thing", has_text="lamp").locator(".rc-word").all_inner_texts()
        assert lamps == [str(position.state[f"lamp[{seat}]"]) for seat in game.players]
        assert steps.locator(".rc-thing", has_text="burnt").locator(".rc-card, .rc-token").count() == len(
            position.state["burnt"]
        )
    assert result_shown(page) == position.result == "!shortage"
    steps.locator("[name=Back]").click()
    assert steps.locator(".rc-ending").count() == 0


@pytest.mark.slow
def test_search_results_show_hostile_text_as_text(page, address):
    page.goto(address)
    page.locator(".md-search__input, .md-search__button").first.click()
    page.keyboard.type("zebra", delay=30)
    page.locator("a:has(mark)", has_text=HOSTILE).first.wait_for()
    assert page.locator("img[src=x]").count() == 0 and page.evaluate("window.hacked") is None


@pytest.mark.slow
def test_dark_mode_follows_the_system_and_the_keyboard_can_change_it(page, published):
    page.emulate_media(color_scheme="dark")
    with served(published[0] / "site") as address:
        page.goto(f"{address}{GAME}/proofs.html")
        assert page.get_attribute("body", "data-md-color-scheme") == "slate"
        for _ in range(5):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.name") == "__palette":
                break
        page.keyboard.press("Enter")
        page.wait_for_selector("body[data-md-color-scheme=default]")
        fold = page.locator("[data-check=shortage] details.rs-play")
        fold.locator("> summary").focus()
        page.keyboard.press("Enter")
        assert fold.evaluate("fold => fold.open")
