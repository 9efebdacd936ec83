"""The built-in values and functions. A designer's own name hides any of them."""

from rulecheck.value_types import BOOL, DIRECTION, NUMBER, PLAYER, Type, many

# These three read how the game ended.
ENDING_VALUES = {"winners": many(PLAYER), "ended": BOOL, "lost": BOOL}

FIXED: dict[str, tuple[list[Type], Type]] = {
    "next": ([PLAYER], PLAYER),
    "previous": ([PLAYER], PLAYER),
    "seats": ([PLAYER], many(PLAYER)),
    "others": ([PLAYER], many(PLAYER)),
    "left": ([DIRECTION], DIRECTION),
    "right": ([DIRECTION], DIRECTION),
    "opposite": ([DIRECTION], DIRECTION),
    "abs": ([NUMBER], NUMBER),
}

# How each function is called, for messages.
USAGE = {
    **{name: f"{name}({'p' if given == [PLAYER] else 'x'})" for name, (given, _) in FIXED.items()},
    "size": "size(items)",
    "subsets": "subsets(items, 1..3)",
    "most_groups": "most_groups(items, groups)",
    "step": "step(cell, direction)",
    "ray": "ray(cell, direction)",
    "lines": "lines(Grid, 3)",
    "before": "before(value)",
    "picture": 'board = picture("P1 .", ". P2")',
    "min": "min(a, b)",
    "max": "max(a, b)",
    "any": "any(condition for x in items)",
    "all": "all(condition for x in items)",
    "sum": "sum(number for x in items)",
    "count": "count(x for x in items where condition)",
    "the": "the(x for x in items where condition)",
    "first": "first(x for x in items where condition)",
    "best": "best(x for x in items by first_key, second_key)",
}
AGGREGATES = ("any", "all", "count", "sum", "min", "max", "the", "first", "best")
