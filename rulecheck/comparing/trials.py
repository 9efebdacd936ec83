"""Compares two versions in one configuration, the cheap ways first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rulecheck.budget import Budget
from rulecheck.comparing.guided_search import same_luck, toward_changes
from rulecheck.comparing.knowledge import Twins, Watched, compare_knowledge, may_show_other_things
from rulecheck.comparing.lockstep import Lockstep, Side
from rulecheck.comparing.machines import playable
from rulecheck.comparing.narration import DifferenceNarrator
from rulecheck.comparing.results import Trial
from rulecheck.comparing.sameness import fingerprint
from rulecheck.comparing.searches import Hunt
from rulecheck.comparing.settings import Both
from rulecheck.comparing.versions import Version
from rulecheck.knowledge.dependence import has_secrets
from rulecheck.machine.program import Machine
from rulecheck.python.engine import Engine

_MOST_BLOCKS, _MOST_SLOTS = 60, 200
_GLANCE = 0.05


def is_large(machine: Machine) -> bool:
    return len(machine.blocks) > _MOST_BLOCKS or len(machine.initial) > _MOST_SLOTS


def try_versions(
    versions: Sequence[Version], both: Both, seed: int, effort: float, is_thorough: bool
) -> Iterator[Trial]:
    machines = [playable(version.game, settings) for version, settings in zip(versions, both, strict=True)]
    trial = Trial(*both, is_large=any(map(is_large, machines)))
    if fingerprint(machines[0]) == fingerprint(machines[1]):
        yield replace(trial, method="static", same_moves=True)
        return

    def budget(work: float) -> Budget:
        return Budget(work * effort * (1 if is_thorough else _GLANCE), 40 * max(1, effort))

    sides = [Side(Engine(machine)) for machine in machines]
    hunt = Hunt(Lockstep(*sides), seed)
    for _ in _stages(hunt, seed, budget, is_thorough, trial.is_large):
        trial = replace(
            trial,
            same_moves=hunt.is_complete,
            depth=hunt.depth,
            positions=hunt.positions,
            plays=hunt.plays,
            longest_play=hunt.longest_play,
        )
        yield trial
    if hunt.found:
        trial = replace(
            trial, difference=DifferenceNarrator(versions, sides).difference(hunt.found, hunt.is_shortest)
        )
        yield trial

    is_settled = hunt.is_complete
    if may_show_other_things(*machines):
        watch = Hunt(Watched(*sides), seed)
        watch.nearest_first(budget(600_000 if hunt.is_complete else 10_000))
        watch.wander(budget(20_000))
        watch.shrink(budget(20_000))
        if watch.found:
            yield replace(
                trial, sight=DifferenceNarrator(versions, sides).sight(watch.found, watch.is_shortest)
            )
            return
        is_settled &= watch.is_complete
    if any(map(has_secrets, machines)) and not hunt.found:
        known = compare_knowledge(Watched(*sides), budget(1_000_000 if is_settled else 20_000))
        if isinstance(known, Twins):
            yield replace(trial, sight=DifferenceNarrator(versions, sides).twins(known))
            return
        is_settled &= known
    yield replace(trial, method="exhaustive" if is_settled else None)


def _stages(
    hunt: Hunt, seed: int, budget: Callable[[float], Budget], is_thorough: bool, is_large: bool
) -> Iterator[None]:
    """A unit of work is about a step of a small game; for the fast engine, a thousandth of a second."""
    hunt.nearest_first(budget(30_000))
    yield
    hunt.wander(budget(20_000))
    if hunt.may_get_there(is_large):
        hunt.nearest_first(budget(100_000))
    yield
    if is_thorough and not hunt.is_settled:
        same_luck(hunt, seed, budget(1_500), budget(60_000))
        for side in (1, 0):
            if not hunt.found:
                toward_changes(hunt, side, budget(1_500), budget(60_000))
                hunt.wander(budget(20_000))
            yield
    hunt.shrink(budget(80_000))
    for _ in range(5):
        if hunt.may_get_there(is_large):
            hunt.nearest_first(budget(100_000))
        yield
