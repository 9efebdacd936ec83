"""What scripts see of a command: its exit code and its JSON."""

import json
from enum import IntEnum
from typing import Any


class Exit(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    CONTRADICTION = 4
    INTERRUPTED = 130


def print_json(body: dict[str, Any]) -> None:
    # Every command loads this file, and most never need the checker's results.
    from rulecheck.checking.results import FORMAT

    print(json.dumps({"format": FORMAT} | body))
