"""Reads a trace file: a play saved by the names of its moves."""

import json
from dataclasses import dataclass
from typing import Any

from rulecheck.diagnostics import Code, RulesError, Source, Span, error

TRACE_FORMAT = 1
_AGAIN = "a trace is written by `rulecheck check` or `rulecheck play --save`"


@dataclass(frozen=True)
class Trace:
    source: Source
    file: str
    config: dict[str, Any]
    check: str
    moves: list[dict[str, Any]]
    twin: list[dict[str, Any]] | None

    def refuse(self, message: str, help: str) -> RulesError:
        return error(Code.BAD_TRACE, Span(self.source), message, help)


def parse_trace(source: Source) -> Trace:
    try:
        data = json.loads(source.text)
    except json.JSONDecodeError as problem:
        where = source.span(problem.pos, problem.pos + 1)
        raise error(Code.BAD_TRACE, where, f"this is not JSON: {problem.msg.lower()}", _AGAIN) from None
    except (ValueError, RecursionError):
        data = None

    def require(condition: object, message: str, help: str = _AGAIN) -> None:
        if not condition:
            raise error(Code.BAD_TRACE, Span(source), message, help)

    require(isinstance(data, dict) and "format" in data, "this is not a trace")
    require(
        data["format"] == TRACE_FORMAT,
        f"this trace has format {data['format']!r}",
        f"this rulecheck reads format {TRACE_FORMAT}; a later one needs an upgrade",
    )
    require(
        "results" not in data, "this is a whole report", 'save one of its results, with `"format": 1` added'
    )
    require(isinstance(data.get("file"), str), "the trace names no rule `file`")
    require(isinstance(data.get("config") or {}, dict), "the trace's `config` is not a set of settings")
    require(isinstance(data.get("trace"), list), "the trace has no list of moves under `trace`")
    require(isinstance(twin := data.get("twin"), list | None), "the trace's `twin` is not a list of moves")
    for moves in (data["trace"], twin or []):
        for number, move in enumerate(moves, 1):
            require(isinstance(move, dict) and "pick" in move, f"move {number} has no `pick`")
    check = str(data.get("check") or "")
    return Trace(source, data["file"], data.get("config") or {}, check, data["trace"], twin)
