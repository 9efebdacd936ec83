"""How much one step of play may do, in every back end."""

from rulecheck.diagnostics import Code, RulesError, error
from rulecheck.machine.expr import Expr, fixed_items
from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import collection

MOST_ITEMS = 100_000
MOST_OPTIONS = 1_000_000
MOST_LAPS = 20_000_000
FEW_LAPS = 64
"""Loops this short stay within `MOST_LAPS` even four deep, so they are not worth counting."""


def is_metered(items: Expr) -> bool:
    """Whether play counts its way through these items, since only the state decides if there are too many."""
    most = collection(items.shape).most
    if items.op == "subsets":
        return most > MOST_OPTIONS
    return items.op == "range" and most > FEW_LAPS and fixed_items(items) is None


def too_many_laps(machine: Machine, loop: Expr) -> RulesError:
    """A loop that a pass has made afresh is put down to the first that was written."""
    span = machine.spans.get(loop) or next(iter(machine.spans.values()))
    message = f"in play, this comes to too many items: one step may go round its loops {MOST_LAPS:,} times"
    return error(
        Code.TOO_LARGE, span, message, "narrow what it depends on, or work the answer out by arithmetic"
    )
