"""Random strategies in random games: the engines agree, and one that is let through acts on no secret."""

import os
import random
from collections import Counter
from contextlib import suppress

import pytest
from generated.aids import with_aids
from generated.drafts import MAIN
from generated.games import generate_quickly, load, machine_of
from strategy_checks import compare_engines

from rulecheck.knowledge.observations import ObservationModel, watched_step
from rulecheck.lowering.lower import lower
from rulecheck.machine.runtime import Fault
from rulecheck.machine.validation import problems
from rulecheck.python.engine import Engine, name_key
from rulecheck.python.strategies import preferred

THEMES = ["secrets", "cups", "intrigue", "secrets", "telltales", "anything", "cards", "rumours", "boards"]
GAMES = 9 * int(os.environ.get("RULECHECK_AIDS_TIMES", "1"))


def compare_look_alikes(machine, chance, plays=40, steps=25):
    """Gives how often the chooser could not tell two different positions apart."""
    engine, first, twins = Engine(machine), {}, 0
    model = ObservationModel(engine)
    for _ in range(plays):
        views = [model.before_play(seat) for seat in range(machine.players)]
        stories, position, pick = [() for _ in views], None, None
        with suppress(Fault):
            for _ in range(steps):
                step = watched_step(engine, position, pick)
                position = step.after
                for seat, view in enumerate(views):
                    views[seat], noticed = model.follow(view, step)
                    stories[seat] += (noticed, views[seat].picture, model.asked(views[seat], position))
                if engine.stepper.is_over(position):
                    break
                pick = chance.choice(engine.stepper.options(position))
                if (seat := engine.seat(position)) is not None:
                    site = machine.sites[engine.pauses[position[0]].site]
                    wanted = [_wanted(engine, name, position) for name in machine.strategies]
                    twin, expected = first.setdefault(
                        (seat, site.span, site.rule, stories[seat]), (position, wanted)
                    )
                    assert wanted == expected, f"line {site.span.line}"
                    twins += twin != position
    return twins


def _wanted(engine, strategy, position):
    found = preferred(engine, strategy, position)
    return found if isinstance(found, str) else {name_key(engine.name(position, pick)) for pick in found}


@pytest.mark.slow
def test_random_strategies():
    counts = Counter()
    for seed in range(GAMES):
        chance = random.Random(seed)
        files = generate_quickly(chance, THEMES[seed % len(THEMES)])
        if not (plain := machine_of(load(files))):
            continue
        files, game, unseen = with_aids(files, chance)
        machine = lower(game, plain.settings, strategies=game.strategies)
        try:
            assert problems(machine) == []
            named = sum(compare_engines(machine, steps=25).values())
            counts.update(named=named, twins=compare_look_alikes(machine, chance), unseen=unseen)
        except AssertionError as problem:
            raise AssertionError(f"seed {seed}:\n{files[MAIN]}") from problem
    assert min(counts[name] for name in ("named", "twins", "unseen")) >= 20, counts
