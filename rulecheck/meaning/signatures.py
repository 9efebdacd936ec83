"""Every built-in name: the functions, and the values and forms that the checker knows itself."""

from rulecheck.built_ins import FUNCTIONS
from rulecheck.value_types import BOOL, PLAYER, many

# These three read how the game ended.
ENDING_VALUES = {"winners": many(PLAYER), "ended": BOOL, "lost": BOOL}

# How each function is called, for messages.
USAGE = {
    **{name: function.usage for name, function in FUNCTIONS.items()},
    "before": "before(value)",
    "top": "top(pile, 3)",
    "after": "after(rule(...), formula)",
    "reach": "reach(b for a in starts for b in neighbours(a) where condition)",
    "picture": 'board = picture("P1 .", ". P2")',
    "any": "any(condition for x in items)",
    "all": "all(condition for x in items)",
    "sum": "sum(number for x in items)",
    "count": "count(x for x in items where condition)",
    "the": "the(x for x in items where condition)",
    "first": "first(x for x in items where condition)",
    "best": "best(x for x in items by first_key, second_key)",
}
AGGREGATES = ("any", "all", "count", "sum", "min", "max", "the", "first", "best", "reach")
