"""What the language server knows of effects, copies and teams."""

import re

import pytest
from test_editor import dump, open_at, project, renamed  # noqa: F401

from rulecheck.diagnostics import Source
from rulecheck.editor.completion import suggestions
from rulecheck.editor.hover import describe
from rulecheck.editor.outline import outline
from rulecheck.editor.positions import Document
from rulecheck.editor.reuse import FileParser
from rulecheck.syntax.parser import parse

GAME = """game "Lair"
players 2
cards Beast(might: 0..3):
    Fox * 2: 1
    Owl: 2
enum Site: den, wood
zone wild of Beast = all
zone pen[Player] of Beast holds 2 with hunger: 0..9 = 0
team q = q.seat mod 2
## The sun comes up.
event dawn(p: Player) nests 2
event tamed(p: Player)
bonus extra(u: pen)

card Fox:
    on dawn(p) while in pen[keeper] where keeper == p:
        this.hunger = extra(this)
    on tamed(p):
        pass

card Owl:
    adds 1 to extra(u) while in pen where u != this

rule turn(p: Player):
    p chooses site in Site
    match site:
        den:
            move Fox from wild to pen[p] as pet
            trigger tamed(p) on pet
        wood:
            p chooses friend in pen
    trigger dawn(p)

play:
    turn(P1)
    tie

example "Two":
    move Fox from wild to pen[P1]
    turn(P1):
        P1 picks wood, "Fox (P1, 1)"
    check size(pen) == 1
"""
STEP = "this.hunger = extra(this)"


@pytest.mark.parametrize(
    ("marked", "old"),
    [
        ("on |dawn", "dawn"),
        ("trigger |tamed", "tamed"),
        ("to |extra", "extra"),
        ("this.|hunger", "hunger"),
        ("card |Fox", "Fox"),
        ("pen[|keeper]", "keeper"),
        ("as |pet", "pet"),
        ("(u: |pen)", "pen"),
        ("        |den:", "den"),
    ],
)
def test_a_rename_reaches_effects_and_the_names_of_copies(project, marked, old):  # noqa: F811
    assert renamed(project, marked, "fresh", GAME) == {"game.rules": re.sub(rf"\b{old}\b", "fresh", GAME)}


@pytest.mark.parametrize(
    ("marked", "told"),
    [
        ("trigger |dawn", "The sun comes up."),
        ("trigger |dawn", "Effects: `Fox`."),
        ("= |extra(", "Added to by: `Owl`."),
        ("this.|hunger", "0..9"),
        ("move |Fox", "on dawn(p)"),
    ],
)
def test_hover_tells_of_effects(project, marked, told):  # noqa: F811
    path, offset = open_at(project, marked, GAME)
    analysis = project.games_of(path)[0]
    assert told in describe(analysis, analysis.mentions.at(str(path), offset), None)


@pytest.mark.parametrize(
    ("old", "typed", "present", "absent"),
    [
        (STEP, "this.|", {"hunger", "might", "owner", "card"}, {"seat"}),
        (STEP, "this.hunger = |", {"this", "keeper", "extra"}, {"site"}),
        (STEP, "trigger |", {"dawn", "tamed"}, {"turn", "extra"}),
        ("on tamed(p):", "on |", {"dawn", "tamed"}, {"extra"}),
        ("adds 1 to extra(u) while in pen where u != this", "adds 1 to |", {"extra"}, {"dawn"}),
        ("card Owl:", "card |", {"Owl"}, {"wild"}),
    ],
)
def test_completion_knows_effects(project, old, typed, present, absent):  # noqa: F811
    path, _ = open_at(project, "|game", GAME.replace(old, typed.replace("|", "")))
    words = {each.word for each in suggestions(project, path, GAME.index(old) + typed.index("|"))}
    assert present <= words and not absent & words


def test_a_moved_card_is_reused_as_it_would_be_parsed():
    parser = FileParser()
    for text in (GAME, "\n\n" + GAME, GAME.replace("adds 1", "adds 2")):
        source = Source("game.rules", text)
        assert dump(parser.parse(source, [])) == dump(parse(source, []))


def test_the_outline_lists_events_bonuses_and_cards():
    source = Source("game.rules", GAME)
    listed = {entry.name: entry.detail for entry in outline(Document(source, GAME), parse(source, []))}
    assert (listed["dawn"], listed["extra"], listed["Fox"]) == ("event", "bonus", "card")
