"""The WebAssembly engine can pick an option at random without listing them. It must pick as if it had."""

import random
from collections import Counter
from math import sqrt

from rulecheck.machine.runtime import Fault
from rulecheck.wasm.engine import NativeEngine
from rulecheck.wasm.steps import Records

_EXTREMES = [0, 1, -1, 2**63 - 1, -(2**63)]
_EACH = 20
"""Picks for each option. One that is as likely as it should be is then missed once in 500 million times."""
_MOST = 2_000


def compare_picks(machine, seed, most_steps):
    """Along seeded plays, every position gets a few picks, and the first few at each pause get very many."""
    engine, chance = NativeEngine(machine, Records.USES, ["simulate", "pick"]), random.Random(seed)
    counts, visits, is_playing = Counter(), Counter(), False
    for _ in range(most_steps):
        try:
            if not is_playing:
                engine.start()
            position = engine.position()
            visits[position[0]] += 1
            count = _compare_here(engine, chance, visits[position[0]] <= 2, counts)
            assert engine.position() == position, "a pick changes the position"
            if is_playing := count > 0:
                engine.step(chance.randrange(len(engine.options())))
        except Fault:
            is_playing = False
    return counts


def _compare_here(engine, chance, is_thorough, counts):
    """Gives the number of options, or the status of a fault."""
    count = engine.call("options")
    if count == 0:
        return count
    tries = min(count * _EACH, _MOST) if is_thorough and count > 1 else 10
    lucks = [chance.getrandbits(64) - 2**63 for _ in range(tries)]
    if count < 0:
        statuses = {engine.call("pick", luck) for luck in lucks + _EXTREMES}
        assert statuses == {count}, f"listing the options gives {count}, but picks give {statuses}"
        counts["picks at a fault"] += 1
        return count
    listed = Counter(engine.options())
    picked = Counter(_pick(engine, luck) for luck in lucks)
    strays = {*picked, *(_pick(engine, luck) for luck in _EXTREMES)} - set(listed)
    assert not strays, f"{strays} picked, but the options are {listed}"
    counts["picks"] += tries
    if tries >= count * _EACH:
        assert set(picked) == set(listed), f"{set(listed) - set(picked)} never picked, of {listed}"
    if tries > 10:
        assert _is_even(picked, listed), f"picked {picked}, but the options are {listed}"
        counts["choices picked evenly"] += 1
    return count


def _pick(engine, luck):
    assert (status := engine.call("pick", luck)) > 0, f"there are options, but a pick gives {status}"
    return engine.decoded([engine["pick"]])[0]


def _is_even(picked, listed):
    """Pearson's test, with a bound that fair picks pass all but about once in ten million times."""
    due = {option: picked.total() * weight / listed.total() for option, weight in listed.items()}
    spread = sum((picked[option] - n) ** 2 / n for option, n in due.items())
    freedom, rarity = len(listed) - 1, 16
    return spread <= freedom + 2 * sqrt(freedom * rarity) + 2 * rarity
