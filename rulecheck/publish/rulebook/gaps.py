"""Judges whether prose can stand for statements, or would leave a player without some of their steps.

Nothing can know what prose means. So it must have a word for each choice, move, draw, roll and branch, and
if it has not, the steps are given too. The worst that comes of that is a step said twice.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rulecheck.meaning.game import Game
from rulecheck.publish.rulebook.voice import Voice
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n

_MOVING = (
    r"put|la(y|id)|mov|plac|discard|tak|g[ai]v|return|go(es)?\b|add|remov|turn|pa(y|id)|play|pass|throw|gain"
    r"|get|keep|bur(y|i)|lose|leav|join|bring|hand|send|swap|exchang|collect|becom|spend|buy|trash"
)
_SIGNS = {
    "choice": r"cho(os|ic|se)|pick|select|nam(e|ing)|decid|may\b|announc|bid|vot|guess|any\b|ask|up to you",
    "refusal": r"may\b|or\b|instead|unless|can\b|if\b",
    "move": _MOVING,
    "draw": r"dr[ae]w|deal|summon|turn(s|ed)? (up|over)|reveal|flip|tak|refill|random|top\b",
    "roll": r"(re)?roll|random|dr[ae]w|shuffl|toss|chance|flip|throw",
    "shuffle": r"shuffl",
    "branch": (
        r"if\b|unless|when|while|until|only|with\b|without|who|once\b|as long|but\b|except|that\b|those\b"
        r"|up to|in\b.{1,24},|each\b|every|any"
    ),
    "alternative": r"otherwise|else\b|instead|or\b|failing",
    "loop": r"until|while|as long|again|repeat|times|each\b|every|all\b|keep|in turn|go(es)? on|round|more\b",
    "show": r"show|reveal|see\b|look|announc|tell",
}
_PATTERNS = {deed: re.compile(rf"(?i)\b(?:{signs})") for deed, signs in _SIGNS.items()}
_ENDING = re.compile(r"(?i)\b(w[io]n|los[est]|tie|draw\b|end|over\b|victor|stop|mate|beat)")
_MOST_DEEDS = 7
"""More than this are easier to follow as a list, whatever the prose says."""


def tells(voice: Voice, prose: n.Prose, parts: Sequence[n.Node]) -> bool:
    nodes, said = list(voice.walk(*parts)), _words(voice.game, prose)
    inside = [node for node in nodes if node not in parts]
    if any(isinstance(node, n.Menu) or _has_own_words(node, prose) for node in inside):
        return False
    deeds = Counter(deed for node in nodes for deed in _deeds(voice, node))
    rules = {
        rule.name
        for node in nodes
        if isinstance(node, n.Call) and (rule := voice.game.called_rule(node.call))
    }
    if len(re.findall(r"(?i)\b(if|unless|when|whoever)\b", said)) > deeds["branch"]:
        del deeds["alternative"]
    # A link to one rule says where the rest is. With several, the prose must say when each comes.
    is_ordered = len(rules) < 2 or all(_mentions(said, name) for name in rules)
    has_ending = not any(isinstance(node, n.End) for node in nodes) or _ENDING.search(said)
    return (
        is_ordered
        and bool(has_ending)
        and deeds.total() <= _MOST_DEEDS
        and all(len(_PATTERNS[deed].findall(said)) >= count for deed, count in deeds.items())
    )


def speaks_of_the_end(game: Game, prose: n.Prose | None) -> bool:
    return bool(_ENDING.search(_words(game, prose)))


def speaks_of_stopping(game: Game, prose: n.Prose | None) -> bool:
    return bool(re.search(r"(?i)\b(stops?|ends?|over|nothing|skips?|finished)\b", _words(game, prose)))


def restates(game: Game, prose: n.Prose, other: n.Prose | None) -> bool:
    """Whether it has every word of the other that matters."""
    ours, theirs = (
        {word[:4] for word in re.findall(r"\w{4,}|\d+", _words(game, p).lower())} for p in (prose, other)
    )
    return bool(theirs) and theirs <= ours


def is_conditional(game: Game, prose: n.Prose | None) -> bool:
    """Whether an "otherwise" can follow it."""
    last = re.split(r"(?<=[.!?]) +", _words(game, prose))[-1]
    return bool(re.match(r"(?i)(if|when|unless|with)\b", last) or re.search(r"\bif\b", last))


def is_worth_listing(block: n.Block) -> bool:
    """Whether it has a menu, or prose or a picture of its own."""
    return any(isinstance(node, n.Menu) or _has_own_words(node, None) for node in block.walk())


def _has_own_words(node: n.Node, outer: n.Prose | None) -> bool:
    if isinstance(node, n.Described) and not isinstance(node, n.Check):
        return node.prose not in (None, outer)
    return isinstance(node, n.Apply) and node.name.word == "picture"


def _deeds(voice: Voice, node: n.Node) -> Iterator[str]:
    match node:
        case n.Choose():
            yield "choice"
            yield from ["refusal"] * bool(node.decline and not voice.is_closed(node.decline))
        case n.Move():
            yield "move"
        case n.Draw():
            yield "draw"
        case n.Roll():
            yield "roll"
        case n.Shuffle():
            yield "shuffle"
        case n.Reveal():
            yield "show"
        case n.If() if voice.decided(node.condition) is None:
            yield "branch"
            other = node.otherwise
            yield from ["alternative"] * bool(
                other and (isinstance(other, n.If) or voice.told(other.statements))
            )
        case n.Case():
            yield "branch"
        case n.While() | n.Repeat():
            yield "loop"


def _mentions(said: str, name: str) -> bool:
    return any(word[:4] in said.lower() for word in words_of(name).lower().split() if len(word) > 2)


def _words(game: Game, prose: n.Prose | None) -> str:
    return prose_html(game, prose, is_noted=False).replace("</p>", " ").striptags()
