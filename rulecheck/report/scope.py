"""Says in a few words which configurations something happens in."""

from collections.abc import Sequence

from rulecheck.diagnostics import listing
from rulecheck.machine.program import Settings
from rulecheck.machine.words import spell


def scope(among: Sequence[Settings], checked: Sequence[Settings]) -> str:
    """Such as "with 4 players only". Empty if only one configuration was checked."""
    inside = {frozenset(settings.items()) for settings in among}
    others = [settings for settings in checked if frozenset(settings.items()) not in inside]
    if not others:
        return "in every configuration" if len(checked) > 1 else ""
    alternatives, left = list[str](), list(among)
    while left and len(alternatives) < 3:
        # The widest description that fits none of the others: first try all that are left, then just one.
        terms = _separating(left, others) or _separating(left[:1], others) or {}
        alternatives.append(" and ".join(_term(name, values) for name, values in terms.items()))
        left = [s for s in left if not all(s.get(name) in values for name, values in terms.items())]
    if left:
        return f"in {len(among)} of {len(checked)} configurations"
    return f"with {', or with '.join(alternatives)} only"


def setting_list(settings: Settings, defaults: Settings) -> str:
    """The player count, and each setting that is not at its default."""
    changed = {
        name: value for name, value in settings.items() if name == "players" or value != defaults.get(name)
    }
    return ", ".join(_term(name, [value]) for name, value in changed.items())


def _separating(among: Sequence[Settings], others: Sequence[Settings]) -> dict[str, list[object]] | None:
    values: dict[str, list[object]] = {name: list(dict.fromkeys(s[name] for s in among)) for name in among[0]}
    terms = {}
    while others:
        name = min(values, key=lambda name: (sum(s[name] in values[name] for s in others), len(values[name])))
        fitting = [settings for settings in others if settings[name] in values[name]]
        if len(fitting) == len(others):
            return None
        terms[name], others = values[name], fitting
    return terms


def _term(name: str, values: Sequence[object]) -> str:
    words = listing(map(spell, sorted(values, key=lambda value: (len(str(value)), str(value)))), "or")
    return f"{words} player{'' if words == '1' else 's'}" if name == "players" else f"{name} = {words}"
