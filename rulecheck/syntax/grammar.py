"""Loads the Lark grammar, and keeps its parse table between runs."""

import json
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import lark
from lark import Lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

_OPTIONS: dict[str, Any] = {
    "parser": "lalr",
    "lexer": "basic",
    "start": ["declaration", "formula"],
    "propagate_positions": True,
}


def grammar_text() -> str:
    installed = Path(__file__).with_name("rules.lark")
    in_checkout = Path(__file__).parents[2] / "grammar" / "rules.lark"
    return (installed if installed.exists() else in_checkout).read_text(encoding="utf-8")


@cache
def grammar() -> Lark:
    # Lark's own cache is a pickle in the temporary folder, where anybody could plant one. This is plain
    # data, and lies with the package's bytecode, so whoever can replace it could replace the program.
    return load_grammar(grammar_text(), Path(cache_from_source(__file__)).with_suffix(".json"))


def load_grammar(text: str, table_file: Path) -> Lark:
    """Reads the table from the file if it was made from this text, and otherwise builds and saves it."""

    def seal(table: bytes) -> bytes:
        return sha256(json.dumps([lark.__version__, _OPTIONS, text]).encode() + table).hexdigest().encode()

    # Whatever goes wrong with the file, or with Lark's way of saving, must cost only time.
    with suppress(Exception):
        found, _, table = table_file.read_bytes().partition(b"\n")
        if found == seal(table):
            return Lark.load(json.loads(table, object_hook=_with_number_keys))
    built = Lark(text, **_OPTIONS)
    # The folder is never made: where Python keeps no bytecode, nothing else should be left either.
    with suppress(Exception), table_file.open("wb") as file:
        data, memo = built.memo_serialize([TerminalDef, Rule])
        table = json.dumps({"data": data, "memo": memo}, separators=(",", ":")).encode()
        file.write(seal(table) + b"\n" + table)
    return built


def _with_number_keys(entries: dict[str, object]) -> dict[str | int, object]:
    return {int(key) if key.isdecimal() else key: value for key, value in entries.items()}


@cache
def spellings() -> dict[str, str]:
    """The fixed text of each terminal that has one."""
    return {t.name: t.pattern.value for t in grammar().terminals if t.pattern.type == "str"}
