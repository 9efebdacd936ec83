"""Writes syntaxes/rules.tmLanguage.json from the language's own words. Run it after changing the grammar."""

import json
from pathlib import Path

from rulecheck.syntax import highlighting as h
from rulecheck.syntax.words import RESERVED

TARGET = Path(__file__).parent / "syntaxes" / "rules.tmLanguage.json"
NAME = r"[^\W\d]\w*"
KEYWORD = {"name": "keyword.control.rules"}


def any_of(words):
    return rf"\b(?:{'|'.join(sorted(words))})\b"


def scoped(scope, pattern):
    return {"name": f"{scope}.rules", "match": pattern}


def phrase(word):
    """The keyword, with those that carry it on, as in `seen by owner`."""
    if word in h.MARKS:
        return rf"{word}(?=\s*:)"
    if word == "linked":
        return r"linked\b(?:\s+by\b)?"
    if word == "diagonals":
        return r"diagonals\b(?!\s*=)" + rf"(?:\s+{phrase('wrapped')})?"
    goes_on = "|".join(map(phrase, sorted(h.FOLLOWERS.get(word, ()))))
    return rf"{word}\b(?:\s+(?:{goes_on}))?" if goes_on else rf"{word}\b"


def grammar():
    # A word after a keyword is a name, even if it could be a keyword elsewhere: `move from from a to b`.
    then_name = rf"(?:\s+{any_of(h.UNRESERVED - h.MARKS)})?"
    # Only `seen by` goes on to `owner`.
    infix = "|".join(
        word + r"\b" if word == "by" else phrase(word) for word in sorted(h.UNRESERVED - h.OPENERS - h.MARKS)
    )
    openers = "|".join(map(phrase, sorted(h.OPENERS - {"assumed"})))
    operand = r'(?=\s+(?!(?:secretly\s+)?chooses\b)[\w"(\[])'
    reserved = "|".join(map(phrase, sorted(RESERVED - h.CONSTANTS - {"players", "zone", "play"})))
    assumed = r"^\s*(?:(assumed)\s+)?"

    def naming(words, scope):
        captures = {"1": KEYWORD, "2": KEYWORD, "3": {"name": f"entity.name.{scope}.rules"}}
        return {
            "match": rf"{assumed}({any_of(words)})\s+(?!(?:secretly\s+)?chooses\b)({NAME})",
            "captures": captures,
        }

    escapes = [scoped("constant.character.escape", r'\\["\\]')]
    formulas = [{"match": r"\{\{|\}\}|`[^`]*`"}, scoped("variable.other.formula", r"\{[^{}]+\}")]
    patterns = [
        {
            "name": "comment.block.documentation.rules",
            "begin": r"^\s*##(?!#)",
            "end": "$",
            "patterns": formulas,
        },
        scoped("comment.line.number-sign", "#.*"),
        {"name": "string.quoted.double.rules", "begin": '"', "end": '"|$', "patterns": escapes},
        {
            "match": rf"{assumed}(grid)\s+({NAME})\s*:\s*({h.HEXAGON})",
            "captures": {"1": KEYWORD, "2": KEYWORD, "3": {"name": "entity.name.type.rules"}, "4": KEYWORD},
        },
        naming(h.NAMING_TYPES, "type"),
        naming(h.NAMING_FUNCTIONS, "function"),
        {"match": rf"{assumed}({openers}){operand}{then_name}", "captures": {"1": KEYWORD, "2": KEYWORD}},
        {"match": rf"{assumed}(players|zone|play)\b{then_name}", "captures": {"1": KEYWORD, "2": KEYWORD}},
        {"match": rf"^(assumed)\b{operand}", "captures": {"1": KEYWORD}},
        {"match": rf"\b({reserved}|{phrase('zone')}|play\b){then_name}", "captures": {"1": KEYWORD}},
        {"match": rf'(?<=[\w)\]"?])\s+({infix}){then_name}', "captures": {"1": KEYWORD}},
        {"match": r'^\s+(where|by)(?=\s+[\w"(-])(?!\s+chooses\b)', "captures": {"1": KEYWORD}},
        scoped("constant.language", any_of(h.CONSTANTS | {"players"})),
        scoped("constant.numeric", r"\b[0-9]+\b"),
        scoped("entity.name.function", rf"\b{NAME}(?=\()"),
        scoped("keyword.operator", r"->|\.\.|[-+=!<>]=|[-+*/<>=?]"),
    ]
    return {"name": "Rules", "scopeName": "source.rules", "patterns": patterns}


def text():
    return json.dumps(grammar(), indent=2) + "\n"


if __name__ == "__main__":
    TARGET.write_text(text(), encoding="utf-8")
