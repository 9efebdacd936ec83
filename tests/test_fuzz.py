"""Damaged rule files and sheets are compiled or refused, and never end in a traceback.

For a longer run with other files each time: `FUZZ_EXAMPLES=5000 pytest tests/test_fuzz.py`.
"""

import os
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from support import TESTS, rules

from rulecheck.diagnostics import RulesError
from rulecheck.explanations import explanations
from rulecheck.lowering.lower import lower, lower_example
from rulecheck.lowering.settings import configure, configure_example
from rulecheck.meaning.load import load_game
from rulecheck.python.engine import Engine
from rulecheck.syntax import nodes
from rulecheck.syntax.words import RESERVED

# Loading a game raises the limit, which Hypothesis would put back.
pytestmark = pytest.mark.filterwarnings("ignore:The recursion limit will not be reset")

FILES = [*sorted(TESTS.rglob("*.rules")), *sorted((TESTS.parent / "docs").rglob("*.rules"))]
GAMES = [path.read_text(encoding="utf-8") for path in FILES if path.stat().st_size < 3_500]
GAMES += [entry.right.files["game.rules"] for entry in explanations().values()]
SHEET = (
    'name,copies,rank,suits,wild,colour\nAce,2,1,"red, black",no,#aa0000\nOld King,,,,yes,\nTwo,1,2,red,1,\n'
)
SHEET_GAME = rules("""
    enum Suit: red, black
    cards Card(rank: 0..9?, suits: Suit[], wild: bool) from "cards.csv"
    zone deck of Card = all
    play:
        P1 chooses card in deck where card.wild or red in card.suits
        tie
""")
TOKEN = re.compile(r'"[^"\n]*"|\w+|\.\.|[=!<>+-]=|\s+|.')
VALUES = [
    *[
        "0",
        "1",
        "-1",
        "999999999999999",
        "none",
        "true",
        "[]",
        "[[]]",
        "[none]",
        "(1..0)",
        "(0..3)",
        "P1",
        "P9",
    ],
    *["Player", "Direction", "north", "a1", "z99", "players", "winners", "ended", "all", "bool", "(1 / 0)"],
    *[
        "size",
        "subsets",
        "picture",
        "before",
        "lines",
        "best",
        "first",
        "the",
        "step",
        "most_groups",
        "score",
    ],
]
ODDITIES = [*sorted(RESERVED), *'()[],:.?=*#"\\{}\t\n;\u201c\u0301\u200b\u00b2', "##", "..", '""', "->"]
FORMS = ["[{}]", "size({})", "-{}", "{}?", "{}[]", "{}()", "({} if true else none)", "[{} for i_ in []]"]
FORMS += ["first(i_ for i_ in {})", "({} + [])", "subsets({}, 0..1)", "{}.seat", "the({} for i_ in 0..1)"]


def change_token(text, random):
    tokens = TOKEN.findall(text) or [""]
    words = [i for i, token in enumerate(tokens) if token.isalnum() and token not in RESERVED] or [0]
    anywhere, word = random.randrange(len(tokens)), random.choice(words)
    # Most changes keep the syntax, or few would get past the parser.
    match random.randrange(8):
        case 0:
            tokens[anywhere] = random.choice(["", *ODDITIES])
        case 1:
            tokens.insert(anywhere, random.choice(tokens))
        case 2 | 3:
            tokens[word] = tokens[random.choice(words)]
        case 4 | 5:
            tokens[word] = random.choice(VALUES)
        case _:
            tokens[word] = random.choice(FORMS).format(tokens[word])
    return "".join(tokens)


def change_line(text, random):
    lines = text.split("\n")
    one, other = random.randrange(len(lines)), random.randrange(len(lines))
    margin = re.match(" *", lines[one])[0]
    match random.randrange(6):
        case 0:
            del lines[one]
        case 1:
            lines[one], lines[other] = lines[other], lines[one]
        case 2:
            lines[one] = " " * random.randrange(9) + lines[one].lstrip()
        case 3:
            lines.insert(one, f"{margin}## {{{random.choice(VALUES + TOKEN.findall(text))}}}")
        case _:
            lines.insert(one, margin + lines[other].lstrip())
    return "\n".join(lines)


def damaged(text, random):
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        text = random.choice([change_token, change_token, change_line])(text, random)
    return text


def compile_all(files):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        game = load_game(Path(folder, "game.rules"))
    Engine(lower(game, configure(game, {})))
    for example in game.all(nodes.Example):
        Engine(lower_example(game, configure_example(game, example), example))


def assert_compiled_or_refused(files):
    try:
        compile_all(files)
    except RulesError as refusal:
        assert "help: " in str(refusal)
        for found in refusal.diagnostics:
            assert found.message and found.span.line <= found.span.source.text.count("\n") + 1


RANDOMS = st.randoms(use_true_random=True)
fuzzing = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)),
    derandomize="FUZZ_EXAMPLES" not in os.environ,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.too_slow],
)


@pytest.mark.slow
@fuzzing
@given(RANDOMS.map(lambda random: damaged(random.choice(GAMES), random)))
def test_a_damaged_rule_file(text):
    assert_compiled_or_refused({"game.rules": text})


@fuzzing
@given(RANDOMS.map(lambda random: damaged(SHEET, random)))
def test_a_damaged_sheet(text):
    assert_compiled_or_refused({"game.rules": SHEET_GAME, "cards.csv": text})
