"""Reads the attributes that have an entry for each value of another type, such as `cost[Colour]`."""

from rulecheck.lowering.components import Components
from rulecheck.machine.shapes import Value, none_of
from rulecheck.publish.text.variants import tell_value
from rulecheck.value_types import BOOL, Type


def _filled_entries(value: Value, type: Type) -> list[tuple[int, Value]]:
    """Those that are not 0, `false` or `none`, each with its index."""
    blank = (
        none_of(type.inner) if type.inner.form == "optional" else None if type.inner.form == "named" else 0
    )
    return [(index, entry) for index, entry in enumerate(value) if entry != blank]


def tell_attribute(parts: Components, kind: str, word: str, value: Value) -> str:
    type = parts.game.kinds[kind].attributes[word]
    if not (axis := parts.game.kinds[kind].indexed_by.get(word)):
        return tell_value(parts, value, type)
    told = []
    for index, entry in _filled_entries(value, type):
        name, amount = tell_value(parts, index, axis), tell_value(parts, entry, type.inner)
        is_counted = type.inner.plain.form == "number"
        told.append(name if type.inner == BOOL else f"{amount} {name}" if is_counted else f"{name}: {amount}")
    return ", ".join(told) or "nothing"
