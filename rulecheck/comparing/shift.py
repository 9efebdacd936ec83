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
from rulecheck.playtest.balance import Played, balance
from rulecheck.playtest.matches import Bot, Match
from rulecheck.playtest.significance import FALSE_ALARMS, Z_95, fisher_test, mean, mean_test
from rulecheck.playtest.simulation import simulate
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
        # The tests need independent samples, so the versions must not share their luck.
        tallies = [
            simulate(*side, Match(plays, seed + place, MOST_STEPS), executor)
            for place, side in enumerate(sides)
        ]
    except Outgrown:
        return None
    if not all(tally.results for tally in tallies):
        return None
    old, new = (
        balance(game, Played(settings, (Bot(),) * int(settings["players"]), 0, tally))
        for (game, settings), tally in zip(sides, tallies, strict=True)
    )
    # An order of turns and an order of asking are different measures.
    is_alike = old["order_by"] == new["order_by"]
    places = list(zip(old["wins_by_order"], new["wins_by_order"], strict=True)) if is_alike else []
    has_turns = bool(old["turns"] and new["turns"])
    by_team = old.get("wins_by_team", {}), new.get("wins_by_team", {})
    teams = [team for team in by_team[1] if team in by_team[0]]
    level = FALSE_ALARMS / (len(places) + len(teams) + len(new["wins"]) + len(_ENDINGS) + has_turns + 1)
    share_shift = partial(_share_shift, plays=(old["plays"], new["plays"]), level=level)
    return {
        "config": both[1],
        "seed": seed,
        "plays": {"old": old["plays"], "new": new["plays"]},
        "order_by": {"old": old["order_by"], "new": new["order_by"]},
        "wins_by_order": [share_shift(*pair) for pair in places] if is_alike else None,
        "wins": {seat: share_shift(old["wins"][seat], new["wins"][seat]) for seat in new["wins"]},
        **({"wins_by_team": {t: share_shift(by_team[0][t], by_team[1][t]) for t in teams}} if teams else {}),
        **{ending: share_shift(old[ending], new[ending]) for ending in _ENDINGS},
        "turns": _mean_shift(tallies[0].turns, tallies[1].turns, level) if has_turns else None,
        "length": _mean_shift(tallies[0].lengths, tallies[1].lengths, level),
    }


def _share_shift(old: Json, new: Json, plays: tuple[int, int], level: float) -> Json:
    """Newcombe's interval, which is built from the two Wilson intervals."""
    change = new["rate"] - old["rate"]
    below = hypot(new["rate"] - new["low"], old["high"] - old["rate"])
    above = hypot(new["high"] - new["rate"], old["rate"] - old["low"])
    is_noise = fisher_test(old["count"], plays[0], new["count"], plays[1]) > level
    return _shift(old["rate"], new["rate"], change - below, change + above, is_noise)


def _mean_shift(old: Counter[int], new: Counter[int], level: float) -> Json:
    before, after, margin = mean(old), mean(new), Z_95 * hypot(_standard_error(old), _standard_error(new))
    return _shift(
        before, after, after - before - margin, after - before + margin, mean_test(old, new) > level
    )


def _standard_error(counts: Counter[int]) -> float:
    total, middle = counts.total(), mean(counts)
    squares = sum((value - middle) ** 2 * count for value, count in counts.items())
    # One play says nothing of the spread.
    return sqrt(squares / (total - 1) / total) if total > 1 else MOST_STEPS


def _shift(old: float, new: float, low: float, high: float, is_noise: bool) -> Json:
    figures = {"old": old, "new": new, "change": new - old, "low": low, "high": high}
    return {name: round(figure, 6) for name, figure in figures.items()} | {"noise": is_noise}


def _affordable(game: Game, settings: Settings) -> Iterator[int]:
    """How many plays take a few seconds. It counts instructions, so every machine gives the same number."""
    engine = NativeEngine(playable(game, settings), kernel=["simulate"], is_metered=True)
    made = engine.call("simulate", 0, 0, _PILOT_PLAYS, MOST_STEPS, MOST_STEPS)
    yield next((n for n in _ROUND_NUMBERS if n * engine.fuel_used <= made * _FUEL), _ROUND_NUMBERS[-1])
