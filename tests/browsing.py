"""Drives the table in a browser, by the names of picks."""

import json
import re


def settled(page):
    page.wait_for_selector("rulecheck-play[aria-busy=false]")


def open_table(page, address, link="seats=hh&chance=hand"):
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{address}#seed=1&{link}")
    settled(page)


def named(attribute, name):
    """A selector for the buttons of a pick."""
    return f"[{attribute}={json.dumps(json.dumps(name, ensure_ascii=False), ensure_ascii=False)}]"


def select(page, part):
    page.locator(f"{named('data-part', part)}[aria-pressed=false]:enabled").first.click()


def click_pick(page, name):
    """Makes a pick as a player would: with one click, or by selecting its parts and confirming."""
    if page.query_selector("[data-handover]"):
        page.click("[data-handover]")
    if isinstance(name, list):
        for part in name:
            select(page, part)
        page.click("[data-confirm]")
        return
    if isinstance(name, str) and re.fullmatch(r"\w+\(.*\)", name):
        for cell in re.findall(r"\b[a-z]+\d+\b", name.partition("(")[2]):
            select(page, cell)
    page.locator(named("data-pick", name)).first.click()


def result_shown(page):
    return page.get_attribute(".rc-ending", "data-result")
