"""What the Play page gives as the goal of a game."""

import re
from functools import lru_cache

from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.publish.rulebook.endings import Endings
from rulecheck.publish.rulebook.entries import Entries
from rulecheck.publish.rulebook.instructions import Instruction
from rulecheck.publish.rulebook.modes import Modes
from rulecheck.publish.rulebook.outline import Outline
from rulecheck.publish.text.markup import plain_lines
from rulecheck.publish.text.prose import prose_html, sentences
from rulecheck.syntax import nodes as n

_LONGEST = 140
_OF_WINNING = re.compile(r"(?i)\b(wins?|winner)\b")


def goal_of(game: Game, settings: Settings) -> str:
    """The designer's opening, or what their prose says of winning, or else a step that wins."""

    def paragraphs(prose: n.Prose | None) -> list[str]:
        return plain_lines(prose_html(game, prose, settings))

    if opening := paragraphs(game.all(n.Title)[0].prose):
        return opening[0]
    ending = (rule for rule in game.all(n.Rule) if any(isinstance(node, n.End) for node in rule.walk()))
    proses = (node.prose for rule in ending for node in rule.walk() if isinstance(node, n.Described))
    told = (sentence for prose in proses for each in paragraphs(prose) for sentence in sentences(each))
    return next(filter(_OF_WINNING.search, told), None) or _winning_step(game)


def _in_one_line(step: Instruction) -> str:
    """Nothing if it branches."""
    words, inner = step.brief.striptags(), [_in_one_line(each) for each in step.inner]
    if not inner:
        return words
    return f"{words} {inner[0]}" if len(inner) == 1 and inner[0] else ""


@lru_cache(maxsize=8)
def _winning_step(game: Game) -> str:
    """Nothing unless it is short, and has no number that the settings change."""
    steps = Endings(Entries(Outline(game), Modes(game).basic), only_wins=True).goal()
    told = map(_in_one_line, steps[:1])
    return next((words for words in told if len(words) <= _LONGEST and "†" not in words), "")
