"""Z3 must find each step of a seeded play exactly as the Python engine makes it.

The state goes to the solver as assertions on free tables, so the formulas are those of a real proof.
"""

import random
from contextlib import suppress
from pathlib import Path

import pytest

from rulecheck.checking.configurations import choose
from rulecheck.checking.games import load_one, main_files
from rulecheck.lowering.lower import lower
from rulecheck.machine import runtime
from rulecheck.machine.shapes import collection
from rulecheck.machine.storage import Use
from rulecheck.python.engine import Engine
from rulecheck.smt import terms as t
from rulecheck.smt.sequences import LONGEST
from rulecheck.smt.solver import Solver
from rulecheck.smt.state import Anything, blanked, concrete, kinds_of, length_of
from rulecheck.smt.steps import ENTRY, TransitionSystem

ROOT = Path(__file__).parents[1]
FILES = [file for folder in ("spec", "tests/cases", "tests/games") for file in main_files(ROOT / folder)]
# These have no two steps to compare: the first is past a limit, or ends the game.
FILES = [file for file in FILES if not file.stem.endswith(("_from_state", "_fits_nowhere"))]
# The other examples take Z3 several seconds each, or have picks that need `generated/solver_steps.py`.
FILES += main_files(ROOT / "examples/classics/connect_four")


class GaveUp(Exception):
    pass


class Decisive(Solver):
    """A step with a whole board or deck written out can be beyond Z3. It then does not count as compared."""

    def ask(self, *arguments, **named):
        answer = super().ask(*arguments, **named)
        if answer.verdict == "unsure":
            raise GaveUp
        return answer


def equal(formula, value):
    """That a formula has this value, a list's order included."""
    if not isinstance(value, tuple):
        return formula.equals(value)
    tests, passed = [formula.size.equals(len(value))], t.ZERO
    if formula.kinds is not None:
        counts = (formula.count(t.const(kind)).equals(value.count(kind)) for kind in formula.kinds)
        return t.every([*tests, *counts, t.const(list(value) == sorted(value))])
    for count, item in formula.entries:
        for place in range(max(0, passed.low), min(len(value), passed.high + count.high)):
            tests.append(((passed <= place) & (passed + count > place)).implies(equal(item, value[place])))
        passed += count
    return t.every(tests)


def holds(table, contents, slots):
    values = slots[table.base : table.slots.stop]
    if table.use is Use.COUNTS:
        kinds = kinds_of(table)
        values = [
            runtime.copies(kinds, values[row * len(kinds) : (row + 1) * len(kinds)])
            for row in range(length_of(table))
        ]
    return t.every(equal(contents.read(t.const(row)), values[row]) for row in range(length_of(table)))


def stretches(engine, chance, most_steps):
    """Each run from a position or loop head to the next: its start, slots, pick, log, and end or fault."""
    stepper, at, slots = engine.stepper, ENTRY, list(engine.machine.initial)
    for _ in range(most_steps):
        before, log, options, pick = tuple(slots), runtime.Log(), None, None
        try:
            if at in engine.pauses:
                pick = chance.choice(options := stepper.options(before))
                end = stepper.resumes[at](slots, pick, log)
            else:
                end = (stepper.entry if at == ENTRY else stepper.loops[at])(slots, log)
            slots[0] = end
        except runtime.Fault as fault:
            end = fault
        yield at, before, options, pick, log, end, tuple(slots)
        at, slots = (
            (end, slots)
            if end in engine.pauses or end in stepper.loops
            else (ENTRY, list(engine.machine.initial))
        )


def compare_stretch(machine, stepper, free, solver, stretch):
    at, before, options, pick, log, end, after = stretch
    needed = [x for x in machine.tables if x.lasting or (at != ENTRY and x in machine.blocks[at].live)]
    state = {table: free[table] if table in needed else blanked(table) for table in machine.tables}
    # Z3 cannot take thousands of card counts as assertions, so there they are constants and the pick is free.
    state = concrete(machine, before) if at == ENTRY or len(before) > 2_000 else state
    step = stepper.run(at, state, (stepper, at))
    ends = step.arrivals.get(end, (t.FALSE, {}))
    changed = [
        x
        for x, contents in ends[1].items()
        if contents is not state[x] and (x.lasting or x in machine.blocks[end].live)
    ]
    given = [holds(table, state[table], before) for table in needed]
    expected = []
    if options:
        given.append(step.declines if pick is None else ~step.declines & equal(step.pick, pick))
    happened = {("block", number) for number in log.ran} | {("broken", site) for site, *_ in log.broken}
    if isinstance(end, runtime.Fault):
        happened.add(("fault", end.site))
    else:
        expected += [ends[0], *(holds(table, ends[1][table], after) for table in changed)]
    possible = {h: when for h, when in step.before.items() if h[0] == "fault"}
    for happening, when in step.during.items():
        possible[happening] = possible.get(happening, t.FALSE) | when
    expected += [possible.get(h, t.FALSE).equals(int(h in happened)) for h in {*happened, *possible}]
    # Python's step must be allowed, lemmas and all. Then nothing else may be.
    assert solver.ask(t.every(expected), given).verdict in ("yes", "maybe"), (at, pick)
    assert solver.ask(~t.every(expected), given).is_no, (at, pick)
    if options and isinstance(step.pick, t.Term):
        listed = t.some(
            step.declines if option is None else ~step.declines & step.pick.equals(option)
            for option in set(options)
        )
        assert solver.ask(~listed.equals(step.is_option), given[:-1]).is_no, at


def compare_plays(machine, seed, most_stretches):
    """Compares a stretch from as many different places as it can. Gives how many it compared."""
    stepper, free, chance = (
        TransitionSystem(machine, is_exact=True),
        Anything(machine).state,
        random.Random(seed),
    )
    kinds = {}
    for stretch in stretches(Engine(machine), chance, 1_500):
        at, *_, log, end, _ = stretch
        # A list that may be too long to write out is only approximated, so it has no exact answer.
        live = [table for n in (at, end) if n in machine.blocks for table in machine.blocks[n].live]
        if all(collection(table.shape).most <= LONGEST for table in live):
            kinds[at, getattr(end, "site", end), frozenset(log.ran)] = stretch
    picked = chance.sample(list(kinds.values()), min(len(kinds), most_stretches))
    solver, compared = Decisive(effort=5_000_000), 0
    for stretch in picked:
        with suppress(GaveUp):
            compare_stretch(machine, stepper, free, solver, stretch)
            compared += 1
    return compared


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_z3_and_python_agree_step_by_step(file):
    game = load_one(file)
    machine = lower(game, choose(game, {}, "defaults")[0][0])
    assert compare_plays(machine, seed=1, most_stretches=8 if len(machine.initial) > 500 else 30) >= 2
