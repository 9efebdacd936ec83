"""What each error code and built-in check means, with a wrong and a right example."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Example:
    files: dict[str, str]
    command: str


@dataclass(frozen=True)
class Explanation:
    code: str
    kind: str
    """`error` for an error code, `check` for a built-in check."""
    title: str
    cause: str
    fix: str
    wrong: Example
    right: Example


@cache
def explanations() -> dict[str, Explanation]:
    found = {}
    for kind in ("error", "check"):
        text = files(__name__).joinpath(f"{kind}s.toml").read_text(encoding="utf-8")
        for code, entry in tomllib.loads(text).items():
            wrong, right = _example(entry["wrong"]), _example(entry["right"])
            found[code] = Explanation(code, kind, entry["title"], entry["cause"], entry["fix"], wrong, right)
    return found


def _example(entry: dict[str, Any]) -> Example:
    return Example(
        {"game.rules": entry["rules"], **entry.get("files", {})},
        entry.get("command", "rulecheck check game.rules"),
    )
