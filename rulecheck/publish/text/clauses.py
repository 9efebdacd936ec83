"""Takes a designer's clause ids out of what players read, since they have no numbered text to look in."""

import re
from functools import lru_cache

from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n


def without_tags(prose: n.Prose, words: str) -> str:
    """Such as `[EM-03, EM-G4]`."""
    if not (ids := "|".join(map(re.escape, prose.clauses))):
        return words
    tag = rf"\[(?:{ids})(?:, *(?:{ids}))*\](?!\()"
    return re.sub(rf"^{tag} *| *{tag}", "", words, flags=re.MULTILINE)


def without_references(game: Game, words: str) -> str:
    """Such as `(EM-Q4)`, in a game whose tags begin `EM-`. In any other it could be the name of a piece."""
    if not (series := _series(game)):
        return words
    one = rf"(?:{series})-[A-Za-z]*\d+[a-z]?"
    return re.sub(rf"(?:\n *| +)\({one}(?:,\s*{one})*\)", "", words)


@lru_cache(maxsize=8)
def _series(game: Game) -> str:
    nodes = (node for declaration in game.declarations for node in declaration.walk())
    proses = (node.prose for node in nodes if isinstance(node, n.Described) and node.prose)
    return "|".join({clause.partition("-")[0] for prose in proses for clause in prose.clauses})
