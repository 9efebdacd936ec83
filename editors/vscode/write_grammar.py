"""Writes syntaxes/rules.tmLanguage.json from the language's own words. Run it after changing the grammar."""

import json
from pathlib import Path

from rulecheck.syntax import highlighting as h
from rulecheck.syntax.words import RESERVED, SLOTS

TARGET = Path(__file__).parent / "syntaxes" / "rules.tmLanguage.json"
NAME = r"[^\W\d]\w*"
KEYWORD = {"name": "keyword.control.rules"}


def any_of(words):
    return rf"\b(?:{'|'.join(sorted(words))})\b"


def scoped(scope, pattern):
    return {"name": f"{scope}.rules", "match": pattern}


def phrase(word, before=""):
    """The keyword, with those that carry it on, as in `seen by owner`."""
    head = rf"{word}\b"
    if word in h.MARKS:
        head += rf"(?={h.MARK_END})"
    elif word == "diagonals":
        head += r"(?!\s*[=:])"
    elif word == "up":
        head += r"(?=\s+to\b)"
    # Only `seen by` goes on to an audience.
    followers = () if word == "by" and before != "seen" else sorted(h.FOLLOWERS.get(word, ()))
    goes_on = "|".join(phrase(follower, word) for follower in followers)
    return rf"{head}(?:\s+(?:{goes_on}))?" if goes_on else head


def grammar():
    # A word after a keyword is a name, even if it could be a keyword elsewhere: `move from from a to b`.
    then_name = rf"(?:\s+{any_of(h.UNRESERVED - h.MARKS)})?"
    infix = "|".join(map(phrase, sorted(h.INFIXES)))
    # `team` goes on to `with` only as an audience.
    openers = "|".join(w + r"\b" if w == "team" else phrase(w) for w in sorted(h.OPENERS - {"assumed"}))
    operand = rf'(?=\s+(?!{h.AFTER_A_NAME})-?[\w"(\[])'
    reserved = "|".join(map(phrase, sorted(RESERVED - h.CONSTANTS - {"players", "zone", "play"})))
    assumed = r"^\s*(?:(assumed)\s+)?"

    def naming(words, scope):
        captures = {"1": KEYWORD, "2": KEYWORD, "3": {"name": f"entity.name.{scope}.rules"}}
        return {
            "match": rf"{assumed}({any_of(words)})\s+(?!{h.AFTER_A_NAME})({NAME})",
            "captures": captures,
        }

    escapes = [scoped("constant.character.escape", r'\\["\\]')]
    formulas = [{"match": r"\{\{|\}\}|`[^`]*`"}, scoped("variable.other.formula", r"\{[^{}]+\}")]
    holes = [*escapes, {"match": r"\{\{|\}\}"}, formulas[1]]
    wording = {"contentName": "string.quoted.double.rules", "end": '"|$', "patterns": holes}
    patterns = [
        {
            "name": "comment.block.documentation.rules",
            "begin": r"^\s*##(?!#)",
            "end": "$",
            "patterns": formulas,
        },
        scoped("comment.line.number-sign", "#.*"),
        {"begin": r'(?<=[\w)])\s+(reads)\s*"(?=.*"\s*=)', "beginCaptures": {"1": KEYWORD}, **wording},
        {
            "begin": rf"^(?:(assumed)\s+)?(display)\s+{NAME}\s*(?=:)",
            "beginCaptures": {"1": KEYWORD, "2": KEYWORD},
            "end": r"(?=#)|$",
            "patterns": [
                {"match": rf"[:,]\s*({any_of(SLOTS)})", "captures": {"1": KEYWORD}},
                {"begin": '"', **wording},
            ],
        },
        {"name": "string.quoted.double.rules", "begin": '"', "end": '"|$', "patterns": escapes},
        {
            "match": rf"{assumed}(grid)\s+({NAME})\s*:\s*({h.HEXAGON})",
            "captures": {"1": KEYWORD, "2": KEYWORD, "3": {"name": "entity.name.type.rules"}, "4": KEYWORD},
        },
        {
            "begin": rf"^(?:(assumed)\s+)?(card){operand}{then_name}",
            "beginCaptures": {"1": KEYWORD, "2": KEYWORD},
            "end": r"^(?=[^\s#])",
            "patterns": [
                {"match": r"^\s+(cancel)(?=\s*(?:#|$))", "captures": {"1": KEYWORD}},
                scoped("variable.language", r"(?<!\.)\bthis\b"),
                {"include": "$self"},
            ],
        },
        {
            "begin": rf"^(?:(assumed)\s+)?(strategy)\s+({NAME})\s*:",
            "beginCaptures": {"1": KEYWORD, "2": KEYWORD, "3": {"name": "entity.name.function.rules"}},
            "end": r"^(?=[^\s#])",
            "patterns": [
                {"match": r"^\s+(otherwise)\b", "captures": {"1": KEYWORD}},
                {
                    "match": rf":\s*({any_of(h.TACTICS - {'otherwise'})}){then_name}",
                    "captures": {"1": KEYWORD},
                },
                {"include": "$self"},
            ],
        },
        {"match": r'(?<=[\w)\]"])\s+(if\s+(?:not\s+)?cancelled)(?=\s*:)', "captures": {"1": KEYWORD}},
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
