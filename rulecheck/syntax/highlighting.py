"""A Pygments lexer. It colours fragments and broken files too, so it looks at neighbours and never parses."""

import re
from collections.abc import Iterator
from typing import ClassVar

from pygments.lexer import Lexer
from pygments.token import Comment, Error, Keyword, Name, Number, Operator, Punctuation, String, Whitespace
from pygments.token import _TokenType as Kind

from rulecheck.syntax.grammar import grammar_text
from rulecheck.syntax.words import EXPRESSION_WORDS, RESERVED, SLOTS

_GRAMMAR = re.sub(r"(?m)^//.*", "", grammar_text())
UNRESERVED = frozenset(re.findall(r'"([a-z]+)"', _GRAMMAR)) - RESERVED
"""The keywords that may also be names."""
OPENERS = frozenset(
    {"assumed", "use", "note", "pattern", "map", "links", "display", "score", "team", "example"}
    | {"event", "bonus", "card", "on", "adds", "witness", "measure", "strategy"}
    | {"add", "remove", "shuffle", "together", "match", "trigger"}
)
"""Those of them that begin a line. The others follow a value, or one of the words below."""
AUDIENCES = frozenset({"owner", "team", "others"})
"""These are keywords only after `seen by`."""
FOLLOWERS = {
    **{word: {"with"} for word in ["hidden", *sorted(AUDIENCES)]},
    "as": {"turn", "written"},
    "by": set(AUDIENCES),
    "cannot": {"pick"},
    "draw": {"from", "up"},
    "diagonals": {"wrapped"},
    "hexagonal": {"wrapped"},
    "linked": {"by"},
    "note": {"advice", "manners"},
    "ordered": {"holds", "hidden", "seen", "by"},
    "secretly": {"chooses"},
    "seen": {"by"},
    "turn": {"nests"},
    "turned": {"mirrored"},
    "up": {"to"},
    "with": {"diagonals"},
    "wrapped": {"sideways"},
    "zone": {"of"},
}
MARKS = frozenset(FOLLOWERS["as"])
"""These are keywords only in a heading. After the `as` of a `draw` they are names."""
MARK_END = r"\s*(?::|nests\b)"
TACTICS = frozenset({"prefer", "random", "search", "otherwise"})
"""These are keywords only beside the colon of a strategy's line."""
INFIXES = (UNRESERVED - OPENERS - MARKS - AUDIENCES - TACTICS - {"up", "cancelled"}) | {"on"}
"""Those that can follow a value. Any other word after a number is the piece of an amount."""
CONSTANTS = frozenset({"true", "false", "none"})
OPERATOR_WORDS = EXPRESSION_WORDS - CONSTANTS - {"if", "else", "for", "players"} | {"has"}
NAMING_TYPES = frozenset({"type", "enum", "die", "grid", "cards", "map", "links", "pattern"})
NAMING_FUNCTIONS = frozenset(
    {"rule", "define", "event", "bonus", "measure", "strategy"} | {"always", "finally", "possible", "theorem"}
)

_KINDS = {
    "prose": String.Doc,
    "comment": Comment.Single,
    "space": Whitespace,
    "text": String.Double,
    "number": Number.Integer,
    "word": Name,
    "operator": Operator,
    "punctuation": Punctuation,
    "stray": Error,
}
_VALUES = (
    Name,
    Name.Class,
    Name.Function,
    Name.Builtin.Pseudo,
    Keyword.Constant,
    Number.Integer,
    String.Double,
)
_TOKEN = re.compile(
    r"""(?P<prose>\#\#(?!\#)[^\n]*) | (?P<comment>\#[^\n]*) | (?P<space>\s+)
      | (?P<text>"(?:[^"\\\n]|\\.)*"? | \u201c[^\n\u201d]*\u201d) | (?P<number>[0-9]+)
      | (?P<word>[^\W\d][\w\u0300-\u1fff\u200c\u200d]*)  # `\w` lacks accents and vowel signs.
      | (?P<operator>->|\.\.|[-+=!<>]=|[-+*/<>=?]) | (?P<punctuation>[][(),.:]) | (?P<stray>.)""",
    re.VERBOSE,
)
AFTER_A_NAME = r"(?:secretly +)?chooses\b|as +written\b"
"""What shows that the first word of a line is a name."""
_OPERAND = re.compile(rf'[^\S\n]+(?!{AFTER_A_NAME})-?[\w"\u201c(\[]')
_LINE_END = re.compile(r"[^\S\n]*(?:#|$)", re.MULTILINE)
HEXAGON = r"hexagon\b(?=\s*\(|\s+(?!(?:by|mod)\b)\w)"
"""It follows the colon of a `grid`, and is a name if a sign or `by` comes next."""
_HEXAGON = re.compile(HEXAGON)
_FORMULA = re.compile(r"(\{\{|\}\}|`[^`]*`)|\{[^{}]+\}")
_HOLE = re.compile(r"(\{\{|\}\})|\{[^{}]+\}")


class RulesLexer(Lexer):
    """For the rules language of rulecheck."""

    name = "Rules"
    aliases: ClassVar[list[str]] = ["rules"]
    filenames: ClassVar[list[str]] = ["*.rules"]
    mimetypes: ClassVar[list[str]] = ["text/x-rules"]

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Kind, str]]:
        keywords: list[str] = []
        depth, starts_line, after_value = 0, True, False
        line: list[str] = []
        in_card = in_strategy = False
        for match in _TOKEN.finditer(text):
            word, kind = match[0], _KINDS[match.lastgroup or ""]
            if kind is String.Doc and starts_line:
                yield from _with_holes(match.start(), word, kind, _FORMULA)
                continue
            if kind in (Whitespace, String.Doc, Comment.Single):
                if "\n" in word and not depth:
                    keywords, line, starts_line, after_value = [], [], True, False
                yield match.start(), Whitespace if kind is Whitespace else Comment.Single, word
                continue
            if kind is Name:
                opens = starts_line and word in OPENERS and bool(_OPERAND.match(text, match.end()))
                follows = after_value and word in INFIXES
                is_keyword = word in RESERVED or opens or follows or _goes_on(keywords, word, match)
                is_keyword |= line[-3::2] == ["grid", ":"] and bool(_HEXAGON.match(text, match.start()))
                is_keyword |= _ends_a_trigger(line, match)
                is_keyword |= word in SLOTS and _is_a_display(line) and line[-1] in (":", ",")
                if starts_line and (line or text[match.start() - 1 : match.start()] in ("", "\n")):
                    in_card = opens and word == "card"
                    in_strategy = opens and word == "strategy"
                if in_strategy and word in TACTICS:
                    is_keyword = starts_line if word == "otherwise" else line[-1:] == [":"]
                if in_card and starts_line and word == "cancel":
                    is_keyword = bool(_LINE_END.match(text, match.end()))
                kind = _keyword(word, starts_line) if is_keyword else _name(keywords, match)
                if in_card and word == "this" and line[-1:] != ["."]:
                    kind = Name.Builtin.Pseudo
            if kind is String.Double and (keywords[-1:] == ["reads"] or _is_a_display(line)):
                yield from _with_holes(match.start(), word, kind, _HOLE)
            else:
                yield match.start(), kind, word
            line.append(word)
            is_word = kind in (Keyword, Keyword.Constant, Operator.Word)
            keywords = [*keywords, word] if is_word else []
            depth = max(0, depth + (word in ("(", "[")) - (word in (")", "]")))
            starts_line = is_word and word == "assumed"
            after_value = kind in _VALUES
            after_value |= word in (")", "]", "?", "play")


def _goes_on(keywords: list[str], word: str, match: re.Match[str]) -> bool:
    """Whether the word carries on a phrase such as `seen by owner`."""
    if not keywords or word not in FOLLOWERS.get(keywords[-1], ()):
        return False
    rest = match.string[match.end() : match.end() + 40].lstrip(" ")
    if word in AUDIENCES:
        return keywords[-2:] == ["seen", "by"]
    if word == "diagonals":
        return not rest.startswith(("=", ":"))
    if word == "up":
        return bool(re.match(r"to\b", rest))
    if word in MARKS:
        return bool(re.match(MARK_END, rest))
    return word != "of" or not re.match(r"of\b|\[", rest)


def _is_a_display(line: list[str]) -> bool:
    return line[line[:1] == ["assumed"] :][:3:2] == ["display", ":"]


def _ends_a_trigger(line: list[str], match: re.Match[str]) -> bool:
    return (
        match[0] == "cancelled"
        and line[:1] == ["trigger"]
        and (line[-1] == "if" or line[-2:] == ["if", "not"])
    )


def _keyword(word: str, starts_line: bool) -> Kind:
    if word in CONSTANTS or (word == "players" and not starts_line):
        return Keyword.Constant
    return Operator.Word if word in OPERATOR_WORDS else Keyword


def _name(keywords: list[str], match: re.Match[str]) -> Kind:
    before = keywords[-1] if keywords else ""
    if before in NAMING_TYPES:
        return Name.Class
    return Name.Function if before in NAMING_FUNCTIONS or match.string.startswith("(", match.end()) else Name


def _with_holes(start: int, words: str, kind: Kind, hole: re.Pattern[str]) -> Iterator[tuple[int, Kind, str]]:
    done = 0
    for match in hole.finditer(words):
        if match[1] is None:
            yield start + done, kind, words[done : match.start()]
            yield start + match.start(), String.Interpol, match[0]
            done = match.end()
    yield start + done, kind, words[done:]
