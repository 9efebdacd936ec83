"""The Print page of a published site."""

import json
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from printouts import END, contents
from support import served

from rulecheck.publish import publishing
from rulecheck.publish.printing.kit import Kit

GAME = 'cards Card: Ace, Two\ndisplay Card: title name, art "{name}.png"'
QUICK = ("--out", "out", "--plays", 1, "--jobs", 1, "--json")


@pytest.mark.slow
def test_the_site_offers_what_print_makes_and_can_share_its_folder(cli, write, page, tmp_path):
    assert cli("print", write(GAME, END), "--out", "out").code == 0
    printed = contents("out")
    run = cli("publish", "game.rules", *QUICK)
    assert (run.code, run.json["warnings"], run.json["removed"]) == (0, [], [])
    assert "Test: Card `Ace`: the art `Ace.png` is missing" in run.json["print_warnings"]
    both = contents("out")
    assert printed.items() <= both.items() and both["site/test/print/cards-a4.pdf"] == printed["cards.pdf"]
    assert (
        ZipFile("out/site/test/print/cards.zip").read("cards/card/ace.png") == printed["cards/card/ace.png"]
    )
    assert str(tmp_path).encode() not in both["site/test/print/tabletop-simulator/test.json"]
    assert cli("print", "game.rules", "--out", "out").code == 0 and contents("out") == both
    with served(tmp_path / "out/site") as address:
        page.goto(address + "index.html")
        page.locator(".rs-links").get_by_text("Print").click()
        page.wait_for_url("**/print.html")
        links = page.locator("article a[download]").evaluate_all("links => links.map((a) => a.href)")
        assert len(links) == 8 and all(page.request.get(link).ok for link in links)
        with page.expect_download() as download:
            page.get_by_text("the saved object").click()
        sheet = json.loads(Path(download.value.path()).read_text())["ObjectStates"][0]["CustomDeck"]["1"]
        assert sheet["FaceURL"].startswith(address) and page.request.get(sheet["FaceURL"]).ok


def test_the_site_is_whole_without_printing(cli, write, monkeypatch):
    monkeypatch.setattr(
        publishing, "build", lambda files, _: ({p: str(files[p]).encode() for p in files}, [])
    )

    def published(*flags):
        run = cli("publish", write(GAME, END), *QUICK, *flags)
        assert run.code == 0 and Path("out/docs/test/index.md").exists()
        assert (
            "print.md" not in Path("out/mkdocs.yml").read_text()
            and "print.html" not in Path("out/docs/index.md").read_text()
        )
        return run.json["print_warnings"]

    monkeypatch.setattr(Kit, "print", lambda *_: 1 / 0)
    assert "Test has no Print page, since printing failed" in published()[0]
    assert published("--no-print") == []
    monkeypatch.setitem(sys.modules, "typst", None)
    assert published() == []
