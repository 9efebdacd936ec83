"""What is wrong with a designer's input: where, what, and how to mend it."""

import difflib
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from itertools import accumulate


class Code(Enum):
    """Every kind of bad input. Scripts may match on the values, so a value is never reused."""

    UNREADABLE_FILE = "E001"
    STRAY_CHARACTER = "E002"
    INDENTATION = "E003"
    UNCLOSED = "E004"
    SYNTAX = "E005"
    RESERVED_WORD = "E006"
    OUTSIDE_FOLDER = "E007"
    UNKNOWN_NAME = "E101"
    DUPLICATE_NAME = "E102"
    AMBIGUOUS_NAME = "E103"
    CIRCULAR = "E104"
    MISSING_DECLARATION = "E105"
    MISUSED_NAME = "E106"
    WRONG_TYPE = "E201"
    WRONG_COUNT = "E202"
    UNKNOWN_ATTRIBUTE = "E203"
    NOT_CONSTANT = "E204"
    NOT_CHANGEABLE = "E205"
    MISPLACED = "E206"
    BAD_DECLARATION = "E207"
    BAD_PICTURE = "E208"
    UNSEEN = "E209"
    BAD_WORDING = "E210"
    BAD_CONSTANT = "E301"
    BAD_SHEET = "E302"
    TOO_LARGE = "E303"
    BAD_SETTING = "E401"
    BAD_TRACE = "E402"
    UNWRITABLE_FILE = "E403"
    NO_CLUSTER = "E404"
    NO_PRINTING = "E405"


@dataclass(frozen=True)
class Source:
    """A file's path, as the user gave it, and its text."""

    path: str
    text: str = field(default="", repr=False, compare=False)
    worksheet: str = ""
    """If the file is a workbook, the worksheet that `text` spells out, a row to a line."""

    @cached_property
    def line_starts(self) -> list[int]:
        """Where each line starts, and last where one more would."""
        return list(accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0))

    def line(self, number: int) -> str:
        starts = self.line_starts
        return self.text[starts[number - 1] : starts[number] - 1] if 0 < number < len(starts) else ""

    def span(self, start: int, end: int) -> "Span":
        line = min(bisect_right(self.line_starts, start), len(self.line_starts) - 1)
        return Span(self, line, start - self.line_starts[line - 1] + 1, start, end)


@dataclass(frozen=True)
class Span:
    """A stretch of a file. Line 0 stands for the file as a whole."""

    source: Source
    line: int = 0
    column: int = 0
    start: int = 0
    end: int = 0

    @property
    def file_name(self) -> str:
        return self.source.path.replace("\\", "/").rpartition("/")[2]

    @property
    def text(self) -> str:
        return " ".join(self.source.text[self.start : self.end].split())

    def __str__(self) -> str:
        file = "#".join(filter(None, [self.source.path, self.source.worksheet]))
        return f"{file}:{self.line}:{self.column}" if self.line else file


@dataclass(frozen=True)
class Diagnostic:
    code: Code
    span: Span
    message: str
    help: str

    def __str__(self) -> str:
        lines = [f"{self.span}: error {self.code.value}: {self.message}"]
        if self.span.line:
            lines += _excerpt(self.span)
        return "\n".join(printable(line) for line in [*lines, f"  help: {self.help}"])

    def to_json(self) -> dict[str, object]:
        return {
            "file": self.span.source.path,
            "line": self.span.line or None,
            "column": self.span.column or None,
            "code": self.code.value,
            "message": self.message,
            "help": self.help,
        }


class RulesError(Exception):
    """Bad input. Printing it gives every problem that was found, each with its place and a line of help."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = sorted(
            dict.fromkeys(diagnostics), key=lambda d: (d.span.source.path, d.span.line, d.span.column)
        )

    def __str__(self) -> str:
        pointers = [f"For an example, run `rulecheck explain {d.code.value}`." for d in self.diagnostics[:1]]
        return "\n\n".join([*map(str, self.diagnostics), *pointers])


class PastLimit(Exception):
    """A game outgrew an engine while it ran. The message says how."""


class Contradiction(Exception):
    """Two parts of rulecheck disagree about a game, so neither can be believed."""


def error(code: Code, span: Span, message: str, help: str) -> RulesError:
    return RulesError(Diagnostic(code, span, message, help))


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that this could be a slip for."""
    by_folded = {name.casefold(): name for name in sorted(known)}
    near = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.7)
    return by_folded[near[0]] if near else None


def suggest(word: str, known: Iterable[str], otherwise: str) -> str:
    """A line of help that names the nearest known word, if one is near."""
    near = nearest(word, known)
    return otherwise if near is None else f"did you mean `{near}`?"


def listing(words: Iterable[object], joiner: str = "and") -> str:
    *others, last = [str(word) for word in words] or ["nothing"]
    return f"{', '.join(others)} {joiner} {last}" if others else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Keep control codes in a designer's text from steering the terminal."""
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") and c != "\n" else c for c in text)


def _excerpt(span: Span) -> list[str]:
    line = span.source.line(span.line).replace("\t", " ")
    skipped = max(0, span.column - 100)
    line, column = line[skipped : skipped + 160], span.column - 1 - skipped
    width = max(1, min(span.end - span.start, len(line) - column))
    margin = " " * len(str(span.line))
    return [f"  {span.line} | {line}", f"  {margin} | {' ' * column}{'^' * width}"]
