"""Puts a solution into sentences that claim no more than is known."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from rulecheck.diagnostics import counted, listing
from rulecheck.solving.limits import Stop
from rulecheck.solving.solution import Side, Solution

_STOPS: dict[Stop, str] = {
    "interrupted": "Solving was interrupted.",
    "extra": 'A game with secrets needs the `solve` extra: `pip install ".[solve]"`.',
    "memory": "Solving stopped at its cap on memory, after {}.",
    "work": "Solving stopped at its limit on work, after {}.",
    "team_secrets": "Teammates who cannot see each other's secrets are beyond this solver. The bounds "
    "come from a way of playing that it found, and from letting them share what they see.",
}


def number(value: float) -> str:
    return f"{round(value, 6) + 0.0:,.6f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    """A chance that is not quite nothing or certainty is not rounded to those."""
    text = f"{round(100 * share, 4) + 0.0:.4f}".rstrip("0").rstrip(".")
    if text in ("0", "100", "-100") and share not in (0, 1, -1):
        return f"almost {text}%"
    return f"{text}%"


class Circumstances(NamedTuple):
    is_luck: bool
    can_loop: bool
    is_blank: bool
    """Whether the bounds are only those of any play at all."""
    obstacle: str | None


def sentences(solution: Solution, circumstances: Circumstances) -> Iterator[str]:
    is_luck, can_loop, is_blank, obstacle = circumstances
    if is_blank and solution.goal == "score" and not solution.exact:
        yield "The scores that come of best play are not known."
    else:
        yield from _values(solution, is_luck)
    yield from _first_picks(solution)
    if can_loop:
        yield f"Positions can repeat. A play that never ends counts as {_endless(solution)}."
    if can_loop and solution.secrets:
        yield "With secrets, plays are followed only up to some length. What comes after is unknown."
    if fault := solution.fault:
        place = f"Some play runs into the fault `{fault['check']}`, at {fault['file']}:{fault['line']}"
        yield f"{place}. `rulecheck check` shows how."
        rest = "but the value is the same whatever it is" if solution.exact else "which could be any"
        yield f"A fault counts as an unknown result, {rest}."
    if solution.stopped == "memory" and obstacle:
        yield f"Solving stopped early: {obstacle}."
    elif solution.stopped in _STOPS:
        yield _STOPS[solution.stopped].format(counted(solution.positions, "position"))


def _endless(solution: Solution) -> str:
    if solution.goal == "win":
        return "no win for anybody"
    return "level" if len(solution.sides) > 1 else "a score of 0, or the lowest of any ending if that is less"


def _name(side: Side) -> str:
    return listing(side.name.split("+"))


def _amount(side: Side, is_share: bool) -> str:
    show = percent if is_share else number
    if side.high - side.low < 2e-7:
        return show(round((side.low + side.high) / 2, 9))
    low, high = floor(Fraction(str(side.low)) * 10**6), ceil(Fraction(str(side.high)) * 10**6)
    return f"between {show(low / 10**6)} and {show(high / 10**6)}"


def _values(solution: Solution, is_luck: bool) -> Iterator[str]:
    sides = solution.sides
    if len(sides) == 1:
        yield _alone(solution, sides[0], is_luck)
    elif len(sides) == 2:
        yield from (_duel_for_wins if solution.goal == "win" else _duel_for_score)(solution, is_luck)
    else:
        yield from _against_all(solution, is_luck)


def _alone(solution: Solution, side: Side, is_luck: bool) -> str:
    name = _name(side)
    if solution.goal == "score":
        return f"With best play the score of {name} is {_amount(side, False)}{' on average' * is_luck}."
    if side.forces_win:
        return f"{name} can force a win."
    if (side.low, side.high) == (0, 1):
        return f"Whether {name} can win is not known."
    if not side.high:
        return f"{name} cannot win."
    return f"With best play the chance that {name} will win is {_amount(side, True)}."


def _duel_for_wins(solution: Solution, is_luck: bool) -> Iterator[str]:
    first, second = solution.sides
    if winners := [side for side in solution.sides if side.forces_win]:
        yield f"{_name(winners[0])} can force a win."
    elif solution.exact and not is_luck:
        yield "Best play is a draw: neither side can force a win of its own."
    elif solution.value == 0:
        yield "With best play the game is even: each side is as likely to win as the other."
    elif solution.exact:
        ahead = first if first.low > 0 else second
        lead = _amount(ahead, True)
        yield f"Best play favours {ahead.name}: the gap between the two sides' chances to win is {lead}."
    elif (first.low, first.high) == (-1, 1):
        yield "Who wins with best play is not known."
    elif not is_luck:
        ahead, behind = (first, second) if first.high > 0 else (second, first)
        yield f"{_name(behind)} cannot force a win. Whether {_name(ahead)} can is not known."
    else:
        lead = _amount(first, True)
        yield f"With best play the chance that {first.name} wins, less that of {second.name}, is {lead}."


def _duel_for_score(solution: Solution, is_luck: bool) -> Iterator[str]:
    first, second = solution.sides
    margin = _amount(first, False) + " on average" * is_luck
    yield f"With best play the score of {first.name}, less that of {second.name}, is {margin}."


def _against_all(solution: Solution, is_luck: bool) -> Iterator[str]:
    sides, pooling = solution.sides, " and share what they see" * solution.secrets
    if solution.goal == "win":
        if winners := [side.name for side in sides if side.forces_win]:
            yield f"{listing(winners)} can {'each ' * (len(winners) > 1)}force a win."
        elif all(side.forces_win is False for side in sides):
            yield "Nobody can force a win if the others join forces."
        if unknown := [side.name for side in sides if (side.low, side.high) == (0, 1)]:
            yield f"Whether {listing(unknown, 'or')} can force a win is not known."
    for side in sides:
        against = f"If the others join forces{pooling}, {side.name} can make sure of"
        if solution.goal == "score":
            lead = f"a lead of {_amount(side, False)} over the best of them"
            yield f"{against} {lead}{', on average' * is_luck}."
        elif is_luck and not side.forces_win and (side.low, side.high) != (0, 1):
            yield f"{against} a chance to win of {_amount(side, True)}."


def _first_picks(solution: Solution) -> Iterator[str]:
    openings = solution.openings
    if not any(opening.best for opening in openings):
        return
    if not solution.depends_on_chance:
        verb = "A best way to begin" if solution.secrets else "The best first picks"
        yield f"{verb} for {openings[0].seat}: {openings[0].text}."
    else:
        yield "The best first picks go by what chance does before them."
