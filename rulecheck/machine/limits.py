"""How much one step of play may do, in every back end."""

from rulecheck.diagnostics import Code, RulesError, error
from rulecheck.machine.expr import Expr, fixed_items
from rulecheck.machine.program import Forecast, Machine
from rulecheck.machine.shapes import collection

MOST_ITEMS = 100_000
MOST_OPTIONS = 1_000_000
MOST_LAPS = 20_000_000
FEW_LAPS = 64
"""Loops this short stay within `MOST_LAPS` even four deep, so they are not worth counting."""
LISTING_COST = 4
SUBSET_COST = 8
STATEMENT_COST = 4
"""In laps. A listed item takes memory, and a subset or a lap of statements takes time."""


def is_metered(items: Expr) -> bool:
    """Whether play counts its way through these items, since only the state decides if there are too many."""
    most = collection(items.shape).most
    if items.op == "subsets":
        return most > MOST_OPTIONS
    return items.op == "range" and most > FEW_LAPS and fixed_items(items) is None


def place_of(machine: Machine, loop: Expr | Forecast) -> int:
    """Among `machine.spans`. A loop that a pass has made afresh is put down to the first."""
    return next((place for place, known in enumerate(machine.spans) if known is loop), 0)


def too_many_laps(machine: Machine, place: int) -> RulesError:
    message = f"in play, this comes to too many items: one step may go round its loops {MOST_LAPS:,} times"
    help = "narrow what it depends on, or work the answer out by arithmetic"
    return error(Code.TOO_LARGE, list(machine.spans.values())[place], message, help)
