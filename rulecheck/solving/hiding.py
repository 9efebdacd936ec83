"""What a game really keeps from its players, whatever lies face down."""

from rulecheck.knowledge.dependence import Dependence
from rulecheck.machine.program import Machine


def hides_something(machine: Machine) -> bool:
    dependence = Dependence(machine)
    return bool(dependence.secret) or dependence.plain != machine.pauses.keys()


def filled_by_open_rolls(machine: Machine) -> list[str]:
    """The private zones and state that get a roll which all saw. A designer may take them for secrets."""
    rolls = {pause.store for pause in machine.pauses.values() if pause.kind == "roll" and pause.is_open}
    filled = {table for action in machine.actions if action.reads & rolls for table in action.writes}
    names = {zone.counts: zone.name for zone in machine.zones}
    known = filled - Dependence(machine).secret
    return sorted(
        {names.get(t, t.name) for t in known if t.audiences and any(t.audiences) and machine.players > 1}
    )
