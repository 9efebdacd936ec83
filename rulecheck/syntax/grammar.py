"""Loads the Lark grammar."""

from functools import cache
from pathlib import Path

from lark import Lark


def grammar_text() -> str:
    installed = Path(__file__).with_name("rules.lark")
    in_checkout = Path(__file__).parents[2] / "grammar" / "rules.lark"
    return (installed if installed.exists() else in_checkout).read_text(encoding="utf-8")


@cache
def grammar() -> Lark:
    # Lark's own cache is left off: it unpickles a file with a predictable name from the temporary folder.
    return Lark(
        grammar_text(),
        parser="lalr",
        lexer="basic",
        start=["declaration", "formula"],
        propagate_positions=True,
    )


@cache
def spellings() -> dict[str, str]:
    """The fixed text of each terminal that has one."""
    return {t.name: t.pattern.value for t in grammar().terminals if t.pattern.type == "str"}
