"""Compares Z3 with the Python engine step by step. The solver may give up, but may not be wrong."""

from contextlib import suppress

from test_smt_agrees import compare_stretch, equal, stretches

from rulecheck.machine.shapes import collection
from rulecheck.smt.solver import Solver
from rulecheck.smt.state import Anything
from rulecheck.smt.steps import TransitionSystem

_MOST_STRETCHES = 4
_LONGEST_LIST = 80
"""The formula that states a list's order is slow to build for a longer one."""


class _GaveUp(Exception):
    pass


def compare_steps(engine, chance, budget):
    """Yields after each stretch that it has compared."""
    machine, kinds = engine.machine, {}
    for stretch in stretches(engine, chance, 60):
        at, *_, log, end, _ = stretch
        live = [table for n in (at, end) if n in machine.blocks for table in machine.blocks[n].live]
        if all(collection(table.shape).most <= _LONGEST_LIST for table in live):
            kinds[at, getattr(end, "site", end), frozenset(log.ran)] = stretch
    stepper, free = TransitionSystem(machine, is_exact=True), Anything(machine).state
    solver = Solver(budget.charge, 500_000)
    for stretch in chance.sample(list(kinds.values()), min(len(kinds), _MOST_STRETCHES)):
        with suppress(_GaveUp):
            go_between = _GoBetween(stepper, solver, options=stretch[2])
            compare_stretch(machine, go_between, free, go_between, stretch)
            yield


class _GoBetween:
    """Stands in for the stepper and the solver during one stretch.

    A pick from a long mapped collection rests on a further unknown, the item that it was made from. So the
    value alone does not settle `is_option`, which has to be given, as it is in a proof.
    """

    def __init__(self, stepper, solver, options):
        self._stepper, self._solver, self._options, self._asked = stepper, solver, options, 0

    def run(self, *arguments):
        self._step = self._stepper.run(*arguments)
        return self._step

    def ask(self, goal, given):
        """Asked in turn: is the step allowed, is any other, and do the options differ?"""
        self._asked += 1
        step, ask = self._step, self._solver.ask
        answer = ask(goal, given) if self._asked == 3 or not self._options else None
        if answer is None or (self._asked == 3 and not answer.is_no):
            answer = ask(goal, [*given, step.is_option])
            for option in dict.fromkeys(self._options) if self._asked == 3 else ():
                picked = step.declines if option is None else ~step.declines & equal(step.pick, option)
                assert not ask(picked & step.is_option, given).is_no, f"{option} is not on offer"
        # A model that the lemmas left out might forbid is no proof that another step is allowed.
        if answer.verdict == "unsure" or (answer.verdict == "maybe" and self._asked > 1):
            raise _GaveUp
        return answer
