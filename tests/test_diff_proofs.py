"""`equivalent` must never be false, and must be reached for a real game that was only tidied."""

import random
import re
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import pytest
from generated.drafts import MAIN
from generated.games import generate, load, machine_of
from generated.mutants import GAMES, files_of, mutate
from support import TESTS, rules

import rulecheck.api
from rulecheck.comparing.families import survey
from rulecheck.comparing.machines import playable
from rulecheck.comparing.sameness import fingerprint
from rulecheck.comparing.settings import Shared
from rulecheck.comparing.trials import try_versions
from rulecheck.comparing.versions import Version
from rulecheck.diagnostics import RulesError
from rulecheck.machine.program import Pause
from rulecheck.meaning.game import Role
from rulecheck.python.engine import Engine

SMALL_GAMES = [TESTS.parent / "docs/tutorial/step4.rules", *(TESTS / "games").glob("[aps]*.rules")]


def shared(*games):
    return Shared(*(Version("", game, label) for game, label in zip(games, ["old", "new"], strict=True)), {})


def outward(position, engine):
    """What a position shows through the public API, which `diff` does not use."""
    names = [repr(sorted(o, key=repr) if isinstance(o, list) else o) for o in position.options]
    odds = Counter()
    for name, weight in zip(names, position.weights, strict=True):
        odds[name] += Fraction(weight, sum(position.weights))
    is_over = position.result and position.result[0] != "!"
    scene = position.mover, odds, position.result, engine.scores(position._slots) if is_over else None
    return scene, dict(zip(names, position.options, strict=True))


def brute_force(games, most=600):
    """The length of the shortest play that tells the games apart, "same", or None if there are too many."""
    engines = [Engine(machine_of(game)) for game in games]
    level, seen, steps = [[rulecheck.api.Game("", engine).start() for engine in engines]], set(), 0
    while level:
        following = []
        for pair in level:
            (old, before), (new, after) = map(outward, pair, engines)
            if old != new:
                return steps
            if (slots := (pair[0]._slots, pair[1]._slots)) not in seen:
                seen.add(slots)
                following += [(pair[0].apply(before[name]), pair[1].apply(after[name])) for name in before]
            if len(seen) + len(following) > most:
                return None
        level, steps = following, steps + 1
    return "same"


def judge_mutants(files, chance, count):
    tally, old = Counter(), load(files)
    for _ in range(count if machine_of(old) else 0):
        try:
            changed, told = mutate(files, chance)
            new = load(changed)
        except (RulesError, IndexError):
            continue
        if not machine_of(new) or (truth := brute_force([old, new])) is None:
            continue
        both = shared(old, new)
        settings = tuple(machine_of(game).settings for game in (old, new))
        *_, trial = try_versions(both.versions, settings, 0, 0.3, is_thorough=True)
        if truth == "same":
            assert trial.same_moves and not trial.difference, told
        else:
            assert not trial.method and len(trial.difference.new.trace) == truth, told
            (families,) = survey(both, settings[0]["players"], False, 1)
            assert not any(f.is_same and f.has(settings[0]) for f in families), told
        tally[trial.method or trial.verdict] += 1
    return tally


@pytest.mark.slow
def test_mutants_agree_with_brute_force():
    tally = Counter()
    for seed in range(7):
        chance = random.Random(seed)
        tally += judge_mutants(generate(chance), chance, 4)
    for path in sorted(SMALL_GAMES):
        tally += judge_mutants({MAIN: path.read_text(encoding="utf-8")}, random.Random(0), 4)
    assert min(tally["static"], tally["exhaustive"], tally["different"]) >= 3, tally


def tidied(files, game):
    """Other comments and names, a named constant, and the body of `play` in a rule at the end."""
    changed = dict(files)
    roles = Role.RULE, Role.STATE, Role.ZONE, Role.DEFINE
    ends = {
        (Path(node.span.source.path).name, node.span.end)
        for node, symbol in game.meanings.items()
        if symbol.role in roles and node.span.text == symbol.name and symbol.name not in ("play", "score")
    }
    for name, end in sorted(ends, reverse=True):
        changed[name] = f"{changed[name][:end]}_x{changed[name][end:]}"
    for name in (name for name in files if name.endswith(".rules")):
        changed[name] = re.sub(r"(?m)^ *#.*\n", "", changed[name]).replace("+= 1\n", "+= just_one\n")
    main = changed[MAIN].replace("\nplay:\n", "\nrule everything:\n")
    return changed | {MAIN: f"{main}\nlet just_one = 1\n## Reworded.\nplay:\n    everything()\n"}


@pytest.mark.slow
@pytest.mark.parametrize("main", GAMES, ids=lambda main: main.stem)
def test_a_tidied_real_game_is_proved_the_same_in_every_configuration(main):
    files = files_of(main) | {"examples.rules": ""}
    both = shared(old := load(files), load(tidied(files, old)))
    players = min(both.menus)
    (families,) = survey(both, players, False, 1)
    assert sum(both.size(f.fixed) for f in families if f.is_same) == both.size({"players": players})


def test_a_field_that_the_machine_gains_is_compared():
    @dataclass(eq=False)
    class Timed(Pause):
        seconds: int = 0

    def with_timer(seconds):
        machine = playable(load({MAIN: rules("play:\n    roll x in 1..2\n    tie")}), {"players": 2})
        number, pause = next(iter(machine.pauses.items()))
        machine.blocks[number] = replace(machine.blocks[number], exit=Timed(**vars(pause), seconds=seconds))
        return fingerprint(machine)

    assert with_timer(1) == with_timer(1) != with_timer(2)
