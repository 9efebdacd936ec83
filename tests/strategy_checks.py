"""Holds the two engines' strategies to each other, and to what the chooser has seen."""

import random

from rulecheck.machine.runtime import Fault
from rulecheck.python.engine import Engine
from rulecheck.python.strategies import preferred
from rulecheck.wasm.engine import NativeEngine
from rulecheck.wasm.strategies import EVENLY, PICKED, SEARCH


def native_preferred(native, place, ties):
    """Tries a luck from the middle of each tie's share."""
    found = []
    for share in range(ties):
        luck = ((2 * share + 1) * 2**63 // ties + 2**63) % 2**64 - 2**63
        if (answer := native.call("preferred", place, luck)) != PICKED:
            return {EVENLY: "random", SEARCH: "search"}[answer]
        found += native.decoded([native["pick"]])
    return found


def compare_engines(machine, plays=3, steps=150):
    """Gives how often each strategy named some options."""
    engine, native = Engine(machine), NativeEngine(machine, kernel=["preferred"])
    chance, named = random.Random(0), dict.fromkeys(machine.strategies, 0)
    for _ in range(plays):
        try:
            position = engine.stepper.start()
            native.start()
            for _ in range(steps):
                if engine.stepper.is_over(position):
                    break
                options = engine.stepper.options(position)
                for place, name in enumerate(machine.strategies):
                    wanted = preferred(engine, name, position)
                    assert native_preferred(native, place, len(wanted)) == wanted, (name, position)
                    named[name] += isinstance(wanted, list)
                position = engine.stepper.step(position, pick := chance.choice(options))
                native.step(native.options().index(pick))
        except Fault:
            continue
    return named
