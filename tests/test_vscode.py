"""The VS Code extension agrees with the language and with the server."""

import json
import re
import runpy

from support import TESTS

from rulecheck.editor.checks import STAGES
from rulecheck.syntax.grammar import spellings

EXTENSION = TESTS.parent / "editors" / "vscode"
GRAMMAR = (EXTENSION / "syntaxes" / "rules.tmLanguage.json").read_text(encoding="utf-8")


def test_the_highlighting_is_made_from_todays_grammar():
    made = runpy.run_path(str(EXTENSION / "write_grammar.py"))["text"]()
    assert made == GRAMMAR, "run `python editors/vscode/write_grammar.py`"


def test_it_colours_every_keyword_and_no_other_word():
    patterns = " ".join(rule.get("match", "") for rule in json.loads(GRAMMAR)["patterns"])
    words = set(re.findall("[a-z]+", re.sub(r"\\.", " ", patterns)))
    assert words == {word for word in spellings().values() if word.isalpha()}


def test_its_setting_offers_what_the_server_takes():
    contributes = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))["contributes"]
    assert contributes["configuration"]["properties"]["rulecheck.checkOnSave"]["enum"] == list(STAGES)
