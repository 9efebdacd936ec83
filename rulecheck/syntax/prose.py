"""Reads `##` lines: clause ids in [square brackets], and constants in {braces}."""

import re
from collections.abc import Callable

from lark import Token

from rulecheck.diagnostics import Diagnostic, Source
from rulecheck.syntax.lines import span_of
from rulecheck.syntax.nodes import Expr, Prose

_ID = r"[A-Za-z]+-[A-Za-z]*\d+[a-z]?"
_CLAUSES = re.compile(rf"\[({_ID}(?:,\s*{_ID})*)\](?!\()")
_BRACES = re.compile(r"\{\{|\}\}|`[^`]*`|\{(?!\s*\})([^{}]+)\}")

FormulaParser = Callable[[Source, int, int, list[Diagnostic]], Expr | None]


def read_prose(source: Source, lines: list[Token], parse: FormulaParser, problems: list[Diagnostic]) -> Prose:
    parts: list[str | Expr] = []
    for line in lines:
        offset, done = line.start_pos or 0, 3 if line[2:3].isspace() else 2
        for match in _BRACES.finditer(line):
            parts.append(line[done : match.start()])
            done = match.end()
            if match[1] is None:
                parts.append(match[0] if match[0].startswith("`") else match[0][0])
            elif formula := parse(source, offset + match.start(1), offset + match.end(1), problems):
                parts.append(formula)
        parts.append(line[done:].rstrip() + "\n")
    clauses = [name.strip() for line in lines for ids in _CLAUSES.findall(line) for name in ids.split(",")]
    return Prose(span_of(source, lines[0]), clauses, parts)
