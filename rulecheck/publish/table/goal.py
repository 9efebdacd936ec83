"""What the Play page gives as the goal of a game."""

import re

from rulecheck.meaning.game import Game
from rulecheck.publish.rulebook.endings import Endings
from rulecheck.publish.rulebook.entries import Entries
from rulecheck.publish.rulebook.modes import Modes
from rulecheck.publish.rulebook.outline import Outline
from rulecheck.publish.text.markup import plain_lines
from rulecheck.publish.text.prose import prose_html, sentences
from rulecheck.syntax import nodes as n

_LONGEST = 140
_OF_WINNING = re.compile(r"(?i)\b(wins?|winner)\b")


def goal_of(game: Game) -> str:
    """The designer's opening, or what their prose says of winning, or else a step that wins."""
    if opening := _paragraphs(game, game.all(n.Title)[0].prose):
        return opening[0]
    winning = (rule for rule in game.all(n.Rule) if any(isinstance(node, n.End) for node in rule.walk()))
    proses = (node.prose for rule in winning for node in rule.walk() if isinstance(node, n.Described))
    told = (sentence for prose in proses for each in _paragraphs(game, prose) for sentence in sentences(each))
    if found := next(filter(_OF_WINNING.search, told), None):
        return found
    steps = (step.brief.striptags().replace("†", "") for step in Endings(Entries(Outline(game), Modes(game).basic), only_wins=True).goal()[:1] if not step.inner)
    return next((words for words in steps if len(words) <= _LONGEST), "")


def _paragraphs(game: Game, prose: n.Prose | None) -> list[str]:
    return [words.replace("†", "") for words in plain_lines(prose_html(game, prose, is_noted=False))]
