"""Fills the template of one of the three pages."""

import re
from collections import Counter
from collections.abc import Callable

from markupsafe import Markup

from rulecheck.meaning.game import Game
from rulecheck.publish.rulebook import settings
from rulecheck.publish.text.markup import fill
from rulecheck.publish.text.variants import tell_setting


def fill_page(game: Game, template: str, **values: object) -> Markup:
    """A page says what † means only if it turns out to have one."""
    values |= {
        "title": game.title,
        "players": tell_setting(game, "players", list(game.player_counts)),
        "fewest": tell_setting(game, "players", [game.player_counts[0]]),
        "count": settings.player_count(game),
        "menu": settings.menu(game),
        "has_assumed": any(node.assumed for node in game.declarations),
    }
    page = fill(template, has_marks=False, is_new=_novelty(), **values)
    return fill(template, has_marks=True, is_new=_novelty(), **values) if "†" in unfolded(page) else page


def _novelty() -> Callable[[object], bool]:
    """A test that holds only the first time that it meets each thing."""
    met = Counter[object]()

    def is_new(thing: object) -> bool:
        met[thing] += 1
        return met[thing] == 1

    return is_new


def unfolded(page: Markup) -> str:
    """What is read without unfolding anything."""
    return re.sub(r"(?s)<details.*?</details>", "", page)
