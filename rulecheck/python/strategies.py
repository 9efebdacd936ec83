"""What one of the designer's strategies wants at a position."""

from rulecheck.machine.evaluate import Evaluator, TooLong
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Bot, Preference
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine, Position


def preferred(engine: Engine, strategy: str, position: Position) -> list[Value] | Bot:
    """The options that it likes best, in the order offered, or the bot that it leaves the choice to."""
    options = engine.stepper.options(position)
    for preference in engine.pauses[position[0]].preferences.get(strategy, ()):
        if not _read(preference.when, position, {}):
            continue
        match preference.wants:
            case "declining":
                found = [option for option in options if option is None]
            case "values":
                found = _best(preference, position, [option for option in options if option is not None])
            case bot:
                return bot
        if found:
            return found
    return engine.machine.strategies[strategy].otherwise


def _best(preference: Preference, position: Position, values: list[Value]) -> list[Value]:
    ranked = []
    for value in values:
        bound: dict[Expr, Value] = {preference.option: value}
        if _read(preference.test, position, bound):
            keys = [_read(key, position, bound) for key in preference.keys]
            ranked += [(keys, value)] * (None not in keys)
    highest = max((keys for keys, _ in ranked), default=None)
    return [value for keys, value in ranked if keys == highest]


def _read(formula: Expr, position: Position, bound: dict[Expr, Value]) -> Value:
    """None if it cannot be worked out."""
    evaluator = Evaluator(position)
    evaluator.bound |= bound
    try:
        return evaluator.value(formula)
    except (Fault, TooLong):
        return None
