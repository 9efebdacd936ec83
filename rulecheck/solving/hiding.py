"""What a game really keeps from its players, whatever lies face down."""

from rulecheck.knowledge.dependence import Dependence
from rulecheck.machine.program import Machine


def hides_something(machine: Machine) -> bool:
    dependence = Dependence(machine)
    return bool(dependence.secret) or dependence.plain != machine.pauses.keys()
