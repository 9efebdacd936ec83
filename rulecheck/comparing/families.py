"""Proves many configurations the same at once, by comparing machines with settings left open."""

from collections.abc import Iterator
from dataclasses import dataclass

from rulecheck.budget import Budget
from rulecheck.comparing.machines import with_open_settings
from rulecheck.comparing.sameness import fingerprint
from rulecheck.comparing.settings import Shared
from rulecheck.diagnostics import RulesError
from rulecheck.lowering.components import ValueNeeded
from rulecheck.lowering.settings import Setting
from rulecheck.machine.program import Settings

_WORK = 40_000
_LEAST_COST = 20


@dataclass(frozen=True)
class Family:
    """The configurations that have some settings in common."""

    fixed: Settings
    is_same: bool
    is_one_game: bool = False
    """Whether the rules consult none of the other settings, so that any one member stands for all."""

    def has(self, settings: Settings) -> bool:
        return self.fixed.items() <= settings.items()


def survey(shared: Shared, players: int, splits: bool, effort: float) -> Iterator[list[Family]]:
    """Families that do not overlap, as far as the budget goes.

    With `splits`, one whose machines differ is divided until each part is the same or is one game.
    """
    found, budget = list[Family](), Budget(_WORK * effort, 100 * effort)

    def visit(fixed: Settings) -> None:
        is_same, setting, is_forced = _compare(shared, fixed, budget)
        if is_same or not setting or not (splits or is_forced):
            found.append(Family(fixed, is_same, is_one_game=not setting))
            return
        for value in setting.values:
            if budget.is_spent or not (splits or all(family.is_same for family in found)):
                break
            visit(fixed | {setting.name: value})

    visit({"players": players})
    yield found


def _compare(shared: Shared, fixed: Settings, budget: Budget) -> tuple[bool, Setting | None, bool]:
    """Whether the machines are the same, a setting to divide by, and whether there is no other way."""
    unfixed = {setting.name: setting for setting in shared.left_open(fixed)}
    left_open = unfixed.keys() & shared.alike(int(fixed["players"]))
    budget.spend(_LEAST_COST)
    try:
        lowered = [
            with_open_settings(version.game, settings, left_open)
            for version, settings in zip(shared.versions, shared.both(fixed), strict=True)
        ]
    except ValueNeeded as needed:
        return False, unfixed[needed.name], True
    except RulesError:
        # Rules that no one configuration has together may be too large, or name a cell that is not there.
        if not left_open:
            raise
        return False, unfixed[min(left_open)], True
    read = set[str]()
    for machine, tables in lowered:
        budget.spend(len(machine.blocks))
        if taken := machine.consulted & unfixed.keys():
            return False, unfixed[min(taken)], True
        read |= set(tables.values())
    is_same = fingerprint(*lowered[0]) == fingerprint(*lowered[1])
    return is_same, next((setting for name, setting in unfixed.items() if name in read), None), False
