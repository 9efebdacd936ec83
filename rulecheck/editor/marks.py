"""What could be typed in a `display` line, or in the braces of a `reads`."""

import re

from rulecheck.meaning.game import Game, Role
from rulecheck.meaning.marks import fillers_of, kind_behind
from rulecheck.syntax.words import SLOTS

_TEXT = r'"(?:[^"\\]|\\.)*"'
_IN_BRACES = r'"(?:[^"\\{]|\\.|\{\{|\{[^{}"]*\})*\{ *'
_LAYOUT = re.compile(
    rf"(?:assumed +)?display +(?P<type>\w+) *:(?P<done>(?: *\w+ *(?:[\w.]+|{_TEXT}) *,)*+)"
    rf" *(?P<slot>\w+ +|\w+ *{_IN_BRACES})?(?P<path>(?:\w+\.)*)"
)
_READS = re.compile(rf"(?:assumed +)?define +\w+ *(?P<parameters>\(.*\))? *reads *{_IN_BRACES}", re.DOTALL)


def is_in_a_mark(before: str) -> bool:
    return bool(_LAYOUT.fullmatch(before) or _READS.fullmatch(before))


def words_for_mark(game: Game, before: str) -> dict[str, str]:
    """Each word with what it is. `before` is the line up to the cursor."""
    if layout := _LAYOUT.fullmatch(before):
        if not layout["slot"]:
            filled = re.findall(r"(?:^|,) *(\w+)", re.sub(_TEXT, " ", layout["done"]))
            return {slot: "a part of the face" for slot in SLOTS if slot not in filled}
        kind = game.kinds.get(layout["type"])
        for word in layout["path"].split(".")[:-1]:
            kind = kind and kind_behind(game, kind, word)
        return dict.fromkeys(fillers_of(kind), f"of {kind.name}") if kind else {}
    reads = _READS.fullmatch(before)
    given = re.findall(r"(\w+) *:", reads["parameters"] or "") if reads else []
    constants = (symbol for symbol in game.symbols.values() if symbol.role in (Role.CONSTANT, Role.SETTING))
    return dict.fromkeys(given, "a parameter") | {symbol.name: symbol.role.value for symbol in constants}
