"""Write a tabletop game's rules once, then play them, test them and prove things about them.

The public interface is the names here, `rulecheck.strategies` and `rulecheck.pettingzoo`. Every other module
may change.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulecheck.api import Game, Position, Report, View, check, load, simulate, solve
    from rulecheck.diagnostics import RulesError
    from rulecheck.solving.solution import Solution

__all__ = [
    "Game",
    "Position",
    "Report",
    "RulesError",
    "Solution",
    "View",
    "check",
    "load",
    "simulate",
    "solve",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts quickly.
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(f"module 'rulecheck' has no attribute {name!r}")
    return getattr(import_module("rulecheck.diagnostics" if name == "RulesError" else "rulecheck.api"), name)
