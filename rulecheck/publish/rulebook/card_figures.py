"""The figures that a card is known by, under the names that its own face gives them."""

import re
from itertools import pairwise

from rulecheck.meaning.game import Game
from rulecheck.publish.text.faces import Face
from rulecheck.publish.text.names import title_of
from rulecheck.syntax import nodes as n

_MOST_FIGURES = 2


def label_of(word: str) -> str:
    return title_of(word.removeprefix("is_") or word)


def printed_labels(game: Game, kind: str) -> dict[str, str]:
    """Where the card says `Lives: {hp}`, players know `hp` as Lives."""
    layout, found = game.layout_of(kind), {}
    for slot in layout.slots if layout else []:
        for before, hole in pairwise(slot.wording.parts):
            label = re.search(r"(?:^|\n)([^\W\d][\w ]*): $", before) if isinstance(before, str) else None
            if label and isinstance(hole, n.Hole):
                found[label_of(hole.names[-1].word)] = label[1]
    return found


def figures_of(game: Game, kind: str, face: Face) -> list[tuple[str, str]]:
    """The one in its corner, or else its numbers if they are few. Each comes with its label."""
    labels = printed_labels(game, kind)
    fields = [(labels.get(label, label), told) for label, told in face.fields]
    if face.corner:
        return [field for field in fields if field[1] == face.corner][:1]
    numbers = [field for field in fields if re.fullmatch(r"-?\d+", field[1])]
    return numbers if len(numbers) <= _MOST_FIGURES else []
