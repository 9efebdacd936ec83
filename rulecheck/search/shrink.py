"""Shortens a play while it still reaches its goal."""

from collections.abc import Iterator
from dataclasses import replace

from rulecheck.budget import Budget
from rulecheck.goals import Goal, Sighting
from rulecheck.machine.shapes import Value
from rulecheck.python.engine import Engine
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.replay import Playback

Script = list[tuple[int, Value]]
"""Picks, each with the pause that it was made at."""
_LOOK_AHEAD = 12


def shrink(engine: Engine, goal: Goal, sighting: Sighting, budget: Budget) -> Sighting:
    best = Playback(engine, [goal.name])
    if not budget.covers(len(sighting.picks) * best.referee.step_cost / 4):
        return sighting
    for pick in sighting.picks:
        best.step(pick)
    is_willed = sighting.needs == "will"
    if is_willed and not _is_willed(best):
        return sighting
    shrunk = True
    while shrunk:
        shrunk = False
        for script in _edits(best):
            if budget.is_spent:
                break
            if trial := _follow(engine, goal, script, len(best.picks), is_willed, budget):
                best, shrunk = trial, True
                break
    return replace(sighting, picks=tuple(best.picks))


def _edits(play: Playback) -> Iterator[Script]:
    """Other plays to try, the boldest cuts first."""
    script = [(position[0], pick) for position, pick in zip(play.positions, play.picks, strict=False)]
    visits: dict[int, list[int]] = {}
    for place, (pause, _) in enumerate(script):
        visits.setdefault(pause, []).append(place)
    # A cut is likeliest to fit if it ends at the pause where it began.
    gaps = (1, 2, 3, 4, 8, 16, 32, 64, 128)
    cuts = [
        cut for places in visits.values() for gap in gaps for cut in zip(places, places[gap:], strict=False)
    ]
    for start, end in sorted(cuts, key=lambda cut: (-(cut[1] - cut[0]).bit_length(), hash(cut))):
        yield script[:start] + script[end:]
    for place, (pause, pick) in reversed(list(enumerate(script))):
        options = list(dict.fromkeys(play.engine.stepper.options(play.positions[place])))
        for other in dict.fromkeys([options[-1], *options[:3]]):
            if other != pick:
                yield [*script[:place], (pause, other), *script[place + 1 :]]


def _follow(
    engine: Engine, goal: Goal, script: Script, steps: int, is_willed: bool, budget: Budget
) -> Playback | None:
    """Play a script loosely, skipping picks that no longer fit. It must reach the goal in fewer steps."""
    try:
        play, done = Playback(engine, [goal.name]), 0
        play.referee.budget = budget
        while len(play.picks) < steps:
            if goal in play.events and (not is_willed or _is_willed(play)):
                return play
            if not play.options:
                break
            at = play.positions[-1][0]
            ahead = range(done, min(len(script), done + _LOOK_AHEAD))
            place = next((i for i in ahead if script[i][0] == at and script[i][1] in play.options), None)
            play.step(play.options[0] if place is None else script[place][1])
            done = done if place is None else place + 1
    except StepTooLong:
        budget.spend(float("inf"))
    return None


def _is_willed(play: Playback) -> bool:
    """Whether the play ends in a loop in which chance has no say."""
    engine = play.engine
    return play.loop_from is not None and all(
        engine.pauses[position[0]].kind == "choice" or len(set(engine.stepper.options(position))) == 1
        for position in play.positions[play.loop_from : -1]
    )
