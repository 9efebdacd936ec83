"""What the editor knows of measures and strategies."""

import pytest

from rulecheck.diagnostics import Source
from rulecheck.editor.completion import suggestions
from rulecheck.editor.formatting import formatted
from rulecheck.editor.hover import describe
from rulecheck.editor.outline import outline
from rulecheck.editor.project import Project, real
from rulecheck.editor.renaming import Refusal, rename

GAME = """game "Market"
players 2
cards Card(cost: 0..9):
    Crown: 6
    Hut: 2
rule buy(p: Player):
    roll coins in 0..9
    if coins > 5:
        p chooses c in Card else "Done"
    else:
        p chooses c in [Hut]
play:
    buy(P1)
    tie
## Spend it all.
strategy dear:
    in buy when coins > 0: prefer c by -c.cost
    in buy: prefer Crown, "Done"
    otherwise: search
measure dear: size(winners)
"""


def opened(tmp_path, marked, text=GAME):
    """The cursor is at the `|` in `marked`, which is otherwise a part of the text."""
    editor, path = Project(), real(tmp_path / "game.rules")
    editor.edit(path, text)
    offset = text.index(marked.replace("|", "")) + marked.index("|")
    (analysis,) = editor.games_of(path)
    return editor, path, offset, analysis, analysis.mentions.at(str(path), offset)


@pytest.mark.parametrize(
    ("marked", "count"),
    [("roll |coins", 3), ("in |buy:", 4), ("prefer |Crown", 2), ("-c.|cost", 2), ("gy |dear", 1)],
)
def test_a_rename_reaches_the_strategy(tmp_path, marked, count):
    editor, *_, mention = opened(tmp_path, marked)
    assert len(rename(editor, mention, "fresh")) == count


def test_a_name_that_a_line_uses_for_two_choices_is_not_renamed(tmp_path):
    editor, *_, mention = opened(tmp_path, "chooses |c in Card")
    with pytest.raises(Refusal, match="also means another `c`"):
        rename(editor, mention, "fresh")


def test_hover_and_outline(tmp_path):
    editor, path, _, analysis, mention = opened(tmp_path, "strategy |dear")
    told = describe(analysis, mention, None)
    assert "`dear` is a strategy." in told and "Spend it all." in told and "otherwise: search" in told
    entries = outline(editor.open[path], editor.declarations(path))
    assert [(entry.detail, entry.name) for entry in entries[-2:]] == [
        ("strategy", "dear"),
        ("measure", "dear"),
    ]


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("in ", {"buy"}, {"Crown", "play"}),
        ("in buy: ", {"prefer", "random", "search"}, {"Crown"}),
        ("in buy when ", {"coins", "p"}, {"c"}),
        ("in buy: prefer ", {"c", "Crown", '"Done"'}, set()),
        ("in buy: prefer c by c.", {"cost"}, {"seat"}),
    ],
)
def test_completion(tmp_path, typed, wanted, unwanted):
    text = GAME.replace("    otherwise", f"    {typed}\n    otherwise")
    editor, path, offset, *_ = opened(tmp_path, f"{typed}|\n", text)
    words = {suggestion.word for suggestion in suggestions(editor, path, offset)}
    assert wanted <= words and not unwanted & words


def test_formatting():
    untidy = GAME.replace("by -c", "by - c").replace('Crown, "', 'Crown ,"').replace("dear:", "dear :")
    assert formatted(Source("game.rules", untidy)) == formatted(Source("game.rules", GAME)) == GAME
