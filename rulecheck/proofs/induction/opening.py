"""The set-up before the first pick always goes the same way, so it is played and needs no invariant."""

from rulecheck.machine.runtime import Fault, Log
from rulecheck.python.engine import Engine
from rulecheck.python.stepping import StepTooLong
from rulecheck.smt.state import blanked, concrete
from rulecheck.smt.steps import Transition
from rulecheck.smt.terms import TRUE


def opening(engine: Engine) -> Transition | None:
    """None if something goes wrong in it, which is left to the formulas."""
    machine = engine.machine
    try:
        position = engine.stepper.start(log := Log())
    except (Fault, StepTooLong):
        return None
    if log.broken:
        return None
    live = machine.blocks[position[0]].live
    state = {
        x: held if x.lasting or x in live else blanked(x) for x, held in concrete(machine, position).items()
    }
    return Transition({position[0]: (TRUE, state)}, during={("block", number): TRUE for number in log.ran})
