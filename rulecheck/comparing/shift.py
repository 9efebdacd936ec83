"""Has random bots play both versions, and measures how the results and the length moved."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from math import hypot, sqrt

from rulecheck.checking.results import Json
from rulecheck.comparing.machines import playable
from rulecheck.comparing.settings import Both
from rulecheck.comparing.versions import Version
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.playtest.balance import Z_95, balance
from rulecheck.playtest.simulation import Match, simulate
from rulecheck.wasm.engine import NativeEngine, Outgrown
from rulecheck.work.jobs import Executor

MOST_STEPS = 10_000
_ROUND_NUMBERS = (10_000, 5_000, 2_000, 1_000, 500, 200)
_FUEL = 8_000_000_000
_PILOT_PLAYS = 20
_ENDINGS = ("shared", "ties", "losses", "faults", "unfinished")


def measure_shift(
    versions: Sequence[Version], both: Both, plays: int | None, seed: int, executor: Executor
) -> Json | None:
    """None if there is nothing to go by: the game is beyond the fast engine, or Ctrl-C came first."""
    sides = [(version.game, settings) for version, settings in zip(versions, both, strict=True)]
    try:
        if plays is None:
            pilots = executor.run([partial(_affordable, *side) for side in sides], most_seconds=None)
            plays = min(pilot.latest or _ROUND_NUMBERS[-1] for pilot in pilots)
        tallies = [simulate(*side, Match(plays, seed, MOST_STEPS), executor) for side in sides]
    except Outgrown:
        return None
    if not all(tally.results for tally in tallies):
        return None
    old, new = (balance(*side, tally, None) for side, tally in zip(sides, tallies, strict=True))
    return {
        "config": both[1],
        "seed": seed,
        "plays": {"old": old["plays"], "new": new["plays"]},
        "wins": {seat: _share_shift(old["wins"][seat], new["wins"][seat]) for seat in new["wins"]},
        **{ending: _share_shift(old[ending], new[ending]) for ending in _ENDINGS},
        "length": _mean_shift(tallies[0].lengths, tallies[1].lengths),
    }


def _share_shift(old: Json, new: Json) -> Json:
    """Newcombe's interval, which is built from the two Wilson intervals."""
    change = new["rate"] - old["rate"]
    below = hypot(new["rate"] - new["low"], old["high"] - old["rate"])
    above = hypot(new["high"] - new["rate"], old["rate"] - old["low"])
    return _shift(old["rate"], new["rate"], change - below, change + above)


def _mean_shift(old: Counter[int], new: Counter[int]) -> Json:
    (before, first), (after, second) = _mean_and_error(old), _mean_and_error(new)
    margin = Z_95 * hypot(first, second)
    return _shift(before, after, after - before - margin, after - before + margin)


def _mean_and_error(counts: Counter[int]) -> tuple[float, float]:
    total = counts.total()
    mean = sum(value * count for value, count in counts.items()) / total
    squares = sum((value - mean) ** 2 * count for value, count in counts.items())
    # One play says nothing of the spread.
    return mean, sqrt(squares / (total - 1) / total) if total > 1 else MOST_STEPS


def _shift(old: float, new: float, low: float, high: float) -> Json:
    figures = {"old": old, "new": new, "change": new - old, "low": low, "high": high}
    return {name: round(figure, 6) for name, figure in figures.items()} | {"noise": low <= 0 <= high}


def _affordable(game: Game, settings: Settings) -> Iterator[int]:
    """How many plays take a few seconds. It counts instructions, so every machine gives the same number."""
    engine = NativeEngine(playable(game, settings), kernel=["simulate"], is_metered=True)
    made = engine.call("simulate", 0, 0, _PILOT_PLAYS, MOST_STEPS, MOST_STEPS)
    yield next((n for n in _ROUND_NUMBERS if n * engine.fuel_used <= made * _FUEL), _ROUND_NUMBERS[-1])
