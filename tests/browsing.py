"""Drives the table in a browser, by the names of picks."""

import json
import re
import subprocess
import sys
from pathlib import Path

from rulecheck.publish import table


def build_tables(root, games):
    """The play pages alone, since the others would wait for proofs. `games` has each name's arguments."""
    for name, arguments in games.items():
        for path, content in table.pages(*arguments).items():
            (root / "docs" / name / path).parent.mkdir(parents=True, exist_ok=True)
            (root / "docs" / name / path).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        # The table without the theme around it, which takes most of the time to load.
        element = re.search(r"<div>.*</div>", (root / "docs" / name / "play.md").read_text(encoding="utf-8"))
        head = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">'
        (root / "docs" / name / "bare.html").write_text(head + element[0], encoding="utf-8")
    styles = sorted((Path(table.__file__).parents[1] / "static").glob("t*.css"))
    (root / "docs" / "table.css").write_bytes(b"".join(map(Path.read_bytes, styles)))
    settings = {"site_name": "Tables", "use_directory_urls": False, "extra_css": ["table.css"], "plugins": []}
    (root / "mkdocs.yml").write_text(json.dumps(settings | {"theme": {"name": "material", "font": False}}))
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q"], cwd=root, check=True)
    return root / "site"


def settled(page):
    page.wait_for_selector("rulecheck-play[aria-busy=false]")


def open_table(page, address, link="seats=hh&chance=hand", forced="ask"):
    """By default even an only option waits for a click, so that every pick of a trace can be clicked."""
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{address}#seed=1&forced={forced}&{link}")
    settled(page)


def named(attribute, name):
    """A selector for the buttons of a pick."""
    return f"[{attribute}={json.dumps(json.dumps(name, ensure_ascii=False), ensure_ascii=False)}]"


def select(page, part):
    page.locator(f"{named('data-part', part)}[aria-pressed=false]:enabled").first.click()


def parts_of(name):
    """The items of a collection, or the cells of a pattern."""
    is_pattern = isinstance(name, str) and re.fullmatch(r"\w+\(.*\)", name)
    cells = re.findall(r"\b[a-z]+\d+\b", name.partition("(")[2]) if is_pattern else []
    return name if isinstance(name, list) else cells


_TAKE_SCREEN = """
  const handover = document.querySelector("[data-handover]");
  if (handover) Object.assign(handover, { disabled: false }).click();
"""
"""Spares the wait before the button can be pressed, which has tests of its own."""


def take_screen(page):
    page.evaluate(f"() => {{ {_TAKE_SCREEN} }}")


def click_pick(page, name):
    """Makes a pick as a player would: with one click, or by selecting its parts and confirming."""
    take_screen(page)
    for part in parts_of(name):
        select(page, part)
    page.locator("[data-confirm]" if isinstance(name, list) else named("data-pick", name)).first.click()


_CLICK_ALL = """picks => {
  const find = (key, name, more = "") =>
    document.querySelector(`[${key}="${CSS.escape(JSON.stringify(name))}"]${more}:enabled`);
  // Laying the table out after each click would take most of the time.
  document.body.style.display = "none";
  for (const [name, parts] of picks) {
    TAKE_SCREEN
    for (const part of parts) find("data-part", part, "[aria-pressed=false]").click();
    const confirm = document.querySelector("[data-confirm]:enabled");
    (Array.isArray(name) ? confirm : find("data-pick", name)).click();
  }
  document.body.style.display = "";
}""".replace("TAKE_SCREEN", _TAKE_SCREEN)


def click_quickly(page, names):
    """Presses the same buttons from inside the page, which spares the wait for the mouse."""
    page.evaluate(_CLICK_ALL, [(name, parts_of(name)) for name in names])


def result_shown(page):
    return page.get_attribute(".rc-ending", "data-result")
