"""Has the fast engine suggest plays that may tell two versions apart. They count only once Python agrees."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import replace

from rulecheck.budget import Budget, Spent
from rulecheck.comparing.lockstep import Key, Pair
from rulecheck.comparing.sameness import changed_blocks
from rulecheck.comparing.searches import Hunt
from rulecheck.goals import Ledger, goals_of
from rulecheck.machine import build, flow
from rulecheck.machine.program import Check, Machine, Mark
from rulecheck.python.engine import Engine
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.guided_search import GuidedSearch
from rulecheck.search.plays import LONGEST_PLAY, Explorer
from rulecheck.wasm import layout
from rulecheck.wasm.engine import NativeEngine, Outgrown
from rulecheck.wasm.steps import Records

_FUEL_PER_UNIT = 4_000_000
_MOST_PROBES = 40


def same_luck(hunt: Hunt, seed: int, fuel: Budget, budget: Budget) -> None:
    """Gives both versions the same luck. Their plays then go alike until the edit has an effect."""
    hunt.lockstep.budget = budget
    with suppress(Outgrown, Spent, StepTooLong):
        engines = [
            NativeEngine(side.engine.machine, Records.USES, ["simulate", "seeded", "below"], is_metered=True)
            for side in hunt.lockstep.sides
        ]
        new, first, size = engines[1], 0, 1

        def part(numbers: range) -> bool:
            most = hunt.found.trail[0] if hunt.found else LONGEST_PLAY
            tallies = [_tally(engine, seed, numbers, most) for engine in engines]
            fuel.charge(sum(engine.fuel_since_asked() for engine in engines) / _FUEL_PER_UNIT + 0.2)
            return tallies[0] != tallies[1]

        while not hunt.is_settled:
            numbers = range(first, first + size)
            if part(numbers):
                while len(numbers) > 1:
                    half = len(numbers) // 2
                    numbers = numbers[:half] if part(numbers[:half]) else numbers[half:]
                new.set(luck=new.call("seeded", seed % 2**63, numbers[0]))
                _follow(hunt, lambda pair: pair.keys[new.call("below", len(pair.keys))])
                size = max(1, size // 4)
            else:
                size = min(2 * size, 1 + numbers.stop // 4, 2_000)
            hunt.plays, first = hunt.plays + numbers.stop - first, numbers.stop


def _tally(engine: NativeEngine, seed: int, numbers: range, most_steps: int) -> object:
    """The results, lengths and scores of some plays, and how many options their choices had."""
    engine.call("simulate", seed % 2**63, numbers.start, numbers.stop, most_steps, 2**62)
    found = {
        (count, kind, engine.result(key) if kind == layout.OUTCOMES else key)
        for count, kind, key in engine.take_tallies()
        # Which rules are marked as turns, and what the teams are called, make no difference to play.
        if kind < layout.TURNS
    }
    widths = bytes(engine.bytes[engine.at["widths"] : engine.at["widths"] + 8 * (layout.WIDEST + 1)])
    engine.clear(engine.at["widths"], len(widths))
    return found, widths


def toward_changes(hunt: Hunt, side: int, fuel: Budget, budget: Budget) -> None:
    """Steers one version's plays to its changed rules, its faults and its wins, however rare they are."""
    hunt.lockstep.budget = budget
    mine, other = (hunt.lockstep.sides[place].engine.machine for place in (side, 1 - side))
    engine = Engine(_with_probes(mine, changed_blocks(mine, other)))
    ledger = Ledger(goals_of(engine.machine))
    wanted = {goal for goal in ledger.goals if goal.kind in ("broken", "win")}
    with suppress(Outgrown, StepTooLong):
        GuidedSearch(engine, ledger, Explorer(engine, ledger)).play(fuel, wanted)
    hunt.plays += ledger.plays
    with suppress(Spent, StepTooLong):
        for picks in sorted(
            {sighting.picks for sighting in ledger.seen.values()}, key=lambda p: (len(p), repr(p))
        ):
            hunt.keep(_follow(hunt, _by_picks(side, picks)))


def _by_picks(side: int, picks: tuple[object, ...]) -> Callable[[Pair], Key | None]:
    def pick(pair: Pair) -> Key | None:
        spot, steps = (pair.old, pair.new)[side], pair.trail[0]
        return next((key for key, value in spot.picks.items() if (value,) == picks[steps : steps + 1]), None)

    return pick


def _follow(hunt: Hunt, pick: Callable[[Pair], Key | None]) -> Pair:
    """Gives the last pair from which play could go on."""
    pair = last = hunt.lockstep.start()
    most = hunt.found.trail[0] if hunt.found else LONGEST_PLAY
    while not hunt.note(pair) and pair.keys and pair.trail[0] < most and (key := pick(pair)):
        last, pair = pair, hunt.lockstep.step(pair, key)
    hunt.longest_play = max(hunt.longest_play, pair.trail[0])
    return pair if pair.keys else last


def _with_probes(machine: Machine, changed: list[int]) -> Machine:
    """A copy with a failing `check` at each changed block, and on each way out of one, to seek."""
    around = (place for number in changed for place in (number, *machine.blocks[number].exit.targets))
    probed = [number for number in dict.fromkeys(around) if not flow.is_position(machine.blocks[number])]
    copied = copy(machine)
    copied.sites, copied.blocks = list(machine.sites), {}
    for number, block in machine.blocks.items():
        actions = [action for action in block.actions if not isinstance(action, Mark)]
        if number in probed[:_MOST_PROBES]:
            actions.insert(0, Check(build.FALSE, len(copied.sites)))
            copied.sites.append(replace(machine.sites[0], check=f"block {number}"))
        copied.blocks[number] = replace(block, actions=list(actions))
    return copied
