"""Turns findings into a solution, with the names of seats and picks."""

from dataclasses import replace
from math import ceil, floor
from typing import Any, get_args

from rulecheck.checking.narration import tell_move
from rulecheck.checking.results import Move
from rulecheck.checking.viewing import Onlooker
from rulecheck.diagnostics import listing
from rulecheck.knowledge.observations import ObservationModel, watched_step
from rulecheck.machine.program import Site
from rulecheck.python.engine import Engine, name_key
from rulecheck.solving import wording
from rulecheck.solving.contests import Contest, has_chance
from rulecheck.solving.findings import Findings, FirstChoice
from rulecheck.solving.hiding import hides_something
from rulecheck.solving.limits import Stop
from rulecheck.solving.sides import side_name
from rulecheck.solving.solution import Opening, Side, Solution
from rulecheck.solving.spots import Spot

_DIGITS = 10**10


def solution_of(engine: Engine, contests: list[Contest], found: list[Findings]) -> Solution:
    machine, first, is_single = engine.machine, found[0], len(contests) == 1
    sides = [side for pair in zip(contests, found, strict=True) for side in _sides(*pair)]
    model = ObservationModel(engine)
    openings = [_opening(model, choice) for findings in found for choice in findings.first_choices]
    has_all = all(findings.has_all_first_choices for findings in found)
    line = first.line if is_single else next((f.line for f in found if f.forces[0]), None)
    fault = next((machine.sites[f.fault] for f in found if f.fault is not None), None)
    solution = Solution(
        goal=contests[0].goal,
        sides=sides,
        value=float(round((first.low + first.high) / 2, 9)) if is_single and first.is_exact else None,
        low=sides[0].low if is_single else None,
        high=sides[0].high if is_single else None,
        exact=all(findings.is_exact for findings in found),
        best=_always_best(openings) if has_all else [],
        openings=openings,
        all_openings=has_all,
        line=[move.to_json() for move in _moves(line)],
        line_text=[*map(str, _moves(line)), _ending(line)] if line and line.earlier else [],
        secrets=hides_something(machine),
        stopped=_stop(found),
        fault=_place(fault) if fault else None,
        positions=max(findings.positions for findings in found),
    )
    circumstances = wording.Circumstances(
        is_luck=solution.secrets or has_chance(machine),
        can_loop=any(findings.can_loop for findings in found),
        is_blank=[(f.low, f.high) for f in found] == [contest.limits for contest in contests],
        obstacle=next((findings.obstacle for findings in found if findings.obstacle), None),
    )
    return replace(solution, sentences=list(wording.sentences(solution, circumstances)))


def _sides(contest: Contest, found: Findings) -> list[Side]:
    low, high = floor(found.low * _DIGITS), ceil(found.high * _DIGITS)
    forces = found.forces if contest.goal == "win" else (None, None)
    own = Side(side_name(contest.side), low / _DIGITS, high / _DIGITS, forces[0])
    if contest.is_against_all or not contest.rivals:
        return [own]
    return [own, Side(side_name(contest.rivals[0]), -high / _DIGITS, -low / _DIGITS, forces[1])]


def _stop(found: list[Findings]) -> Stop | None:
    stops = {findings.stop for findings in found}
    return next((stop for stop in get_args(Stop) if stop in stops), None)


def _place(site: Site) -> dict[str, Any]:
    return {"check": site.check, "file": site.span.source.path, "line": site.span.line}


def _opening(model: ObservationModel, choice: FirstChoice) -> Opening:
    engine, spot = model.engine, choice.spot
    assert spot.seat is not None
    onlooker = Onlooker(model, spot.seat)
    for passed in spot.history:
        onlooker.follow(
            watched_step(engine, passed.earlier.position if passed.earlier else None, passed.pick)
        )
    best, undecided = (
        [engine.name(spot.position, p) for p in picks] for picks in (choice.best, choice.undecided)
    )
    shares = choice.shares and [round(share, 9) for share in choice.shares]
    return Opening(f"P{spot.seat + 1}", onlooker.story, best, shares, undecided, _told(choice))


def _told(choice: FirstChoice) -> str:
    spot = choice.spot
    best, undecided = (
        [spot.engine.show(spot.position, pick) for pick in picks] for picks in (choice.best, choice.undecided)
    )
    if choice.shares and len(best) > 1:
        return listing(
            f"{name} {share:.1%} of the time" for name, share in zip(best, choice.shares, strict=True)
        )
    if not best:
        return "not known"
    if len(best) == len(spot.weights) > 1:
        return "all are as good"
    return _some(best) + (f", and perhaps {_some(undecided)}" if undecided else "")


def _some(names: list[str], most: int = 20) -> str:
    return listing(names if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"], "or")


def _always_best(openings: list[Opening]) -> list[Any]:
    keys = [set(map(name_key, opening.best)) for opening in openings]
    return [name for name in openings[0].best if all(name_key(name) in k for k in keys)] if openings else []


def _moves(line: Spot | None) -> list[Move]:
    return [
        tell_move(spot.engine, spot.earlier.position, spot.pick)
        for spot in (line.history if line else [])
        if spot.earlier
    ]


def _ending(line: Spot) -> str:
    if line.fault is not None:
        return f"It ends in the fault `{line.engine.machine.sites[line.fault].check}`."
    if line.weights:
        is_repeat = any(spot.position == line.position for spot in line.history[:-1])
        return "This position has come up before." if is_repeat else "Play goes on from here."
    result, scores = line.engine.result(line.position), line.engine.scores(line.position)
    words = {"tie": "It is a tie", "lose": "Everybody loses"}.get(result, f"It is won by {result}")
    return (
        f"{words}, with {'scores' if len(scores) > 1 else 'a score'} of {listing(scores)}."
        if scores
        else f"{words}."
    )
